using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;
using Tickstone;

namespace Arena
{
    /// <summary>A match in real time, which is inspected, recorded and paid out.</summary>
    internal static class Demo
    {
        public static bool Run(Options options, TextWriter output)
        {
            using var stage = new Stage(options);
            if (stage.Server == null)
            {
                Play(stage, options.Seconds, output);
                return Summary.Print(stage, output);
            }

            string replay = Path.Combine(Directory.CreateDirectory(options.Data).FullName, $"{DateTime.UtcNow:yyyyMMdd-HHmmss-fff}.replay");
            using var bank = new Bank(Path.Combine(options.Data, "gold.db"), stage.Match!);
            stage.Server.RecordingFailed += why => output.WriteLine($"The recording has stopped: {why}");
            stage.Server.StartRecording(replay);
            output.WriteLine($"Inspector: {stage.Server.World.StartInspector(new InspectorOptions { Title = "Arena", AllowEditing = true, Quiet = true }).Url}");
            output.WriteLine($"Serving on UDP port {stage.Server.Port} for {options.Seconds} s, with {options.Bots} bots of its own.");

            Play(stage, options.Seconds, output);
            bool passed = Summary.Print(stage, output);

            ulong[] players = stage.Match!.Heroes.Keys.OrderBy(player => player).Take(8).ToArray();
            output.WriteLine($"Gold won: {string.Join(", ", players.Select(player => stage.Server.World.Read<Loot>(stage.Match.Heroes[player]).Gold))}.");
            stage.Match.End();
            output.WriteLine($"In the bank, with that of earlier runs: {string.Join(", ", players.Select(player => bank.SavingsOf(player).Result))}.");
            output.WriteLine($"Watch it again with: tickstone replay view \"{replay}\" {WriteScenery(stage.Server.World, options.Data)}");
            return passed;
        }

        /// <summary>Writes what a replay does not hold, and returns the options that name it.</summary>
        private static string WriteScenery(World world, string folder)
        {
            (string assets, string level, string navmesh) = (Path.Combine(folder, "replay-assets"), Path.Combine(folder, "arena.level"), Path.Combine(folder, "arena.navmesh"));
            Directory.CreateDirectory(assets);
            foreach (string file in Directory.GetFiles(Stage.AssetFolder))
            {
                File.WriteAllBytes(Path.Combine(assets, Path.GetFileName(file)), File.ReadAllBytes(file));
            }

            File.WriteAllText(Path.Combine(assets, "arena.types.json"), new AssetTypes().ToTypesFile());
            File.WriteAllBytes(navmesh, world.NavMesh!.Save());
            using var empty = new World();
            Level.Build(empty);
            File.WriteAllBytes(level, empty.Physics.SaveCollisionLevel());
            return $"--assets \"{assets}\" --level \"{level}\" --navmesh \"{navmesh}\"";
        }

        /// <summary>Ctrl+C ends the match early, and still pays the players.</summary>
        private static void Play(Stage stage, int seconds, TextWriter output)
        {
            bool isInterrupted = false;
            void Interrupt(object? sender, ConsoleCancelEventArgs key) => key.Cancel = isInterrupted = true;
            Console.CancelKeyPress += Interrupt;

            var clock = Stopwatch.StartNew();
            for (int tick = 1; tick <= seconds * Match.TickRate && !isInterrupted && (stage.Server != null || stage.Bots.Any(bot => bot.Ending == null)); tick++)
            {
                Thread.Sleep(TimeSpan.FromSeconds(Math.Max(((double)tick / Match.TickRate) - clock.Elapsed.TotalSeconds, 0)));
                stage.Step();
                if (tick % Match.TickRate == 0)
                {
                    output.Write($"{tick / Match.TickRate,4} s  {Summary.Status(stage)}{(Console.IsOutputRedirected ? "\n" : "   \r")}");
                }
            }

            Console.CancelKeyPress -= Interrupt;
            output.WriteLine();
            while (TickstoneRuntime.TryTakeLog(out string message, out _))
            {
                output.WriteLine(message);
            }
        }
    }
}
