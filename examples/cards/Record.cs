using System.Collections.Generic;
using System.IO;
using Tickstone;

namespace Cards
{
    /// <summary>All that a server needs to check a duel that a client says it has played.</summary>
    public sealed class Record
    {
        private const int MostTurns = 200;

        public Record(ulong seed, IReadOnlyList<byte> moves, ulong hash) => (Seed, Moves, Hash) = (seed, moves, hash);

        public ulong Seed { get; }

        public IReadOnlyList<byte> Moves { get; }

        /// <summary>The world's hash after the last move.</summary>
        public ulong Hash { get; }

        /// <summary>Plays a duel between two bots, who try most of their cards.</summary>
        public static Record OfBots(AssetSet assets, ulong seed, TextWriter log)
        {
            using var duel = new Duel(assets, seed);
            var (narrator, whims, moves) = (new Narrator(duel, log), new RandomStream(seed, channel: 1), new List<byte>());
            while (!duel.IsOver && moves.Count < MostTurns)
            {
                narrator.AnnounceTurn();
                moves.Add((byte)(whims.NextBelow(1 << Draw.HandSize) | whims.NextBelow(1 << Draw.HandSize) | 1));
                duel.Play(moves[^1]);
            }

            narrator.AnnounceResult();
            return new Record(seed, moves, duel.World.Hash());
        }

        /// <summary>The hash that a new world reaches from the seed and the moves alone.</summary>
        public ulong Replay(AssetSet assets)
        {
            using var duel = new Duel(assets, Seed);
            foreach (byte move in Moves)
            {
                duel.Play(move);
            }

            return duel.World.Hash();
        }

        /// <summary>A forgery, in which a duellist passes on one turn.</summary>
        public Record WithPass(int turn) => new Record(Seed, new List<byte>(Moves) { [turn - 1] = 0 }, Hash);
    }
}
