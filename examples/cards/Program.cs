using System;
using Tickstone;

namespace Cards
{
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            ulong seed = 1;
            if (arguments.Length > 0 && !(arguments.Length == 2 && arguments[0] == "--seed" && ulong.TryParse(arguments[1], out seed)))
            {
                Console.Error.WriteLine($"error: expected nothing, or --seed and a whole number, but got '{string.Join(" ", arguments)}'");
                return 2;
            }

            try
            {
                return PlayAndCheck(Duel.LoadAssets(), seed) ? 0 : 1;
            }
            catch (AssetLoadException refusal)
            {
                Console.Error.WriteLine(refusal.Message);
                return 2;
            }
        }

        private static bool PlayAndCheck(AssetSet assets, ulong seed)
        {
            Record record = Record.OfBots(assets, seed, Console.Out);
            (ulong replayed, ulong forged) = (record.Replay(assets), record.WithPass(turn: 1).Replay(assets));
            Console.WriteLine($"\nSeed {seed} and the moves {string.Join(" ", record.Moves)} ended in the hash {record.Hash:x16}.");
            Console.WriteLine($"A second world that replays them reaches {replayed:x16}: {(replayed == record.Hash ? "accepted" : "REJECTED")}.");
            Console.WriteLine($"With the first move altered, it reaches {forged:x16}: {(forged == record.Hash ? "NOT DETECTED" : "detected")}.");
            return replayed == record.Hash && forged != record.Hash;
        }
    }
}
