using System;
using System.IO;
using System.Linq;
using Demos;

namespace Arena
{
    /// <summary>The server's cost, on virtual time. The bots run between its ticks, so it finds the caches as cold as a busy machine leaves them.</summary>
    internal static class Benchmark
    {
        private const int WarmSeconds = 20;
        private const int Seconds = 30;

        public static bool Run(TextWriter output)
        {
            var report = new Report(Type.GetType("Mono.Runtime") == null ? "" : "mono_");
            bool passed = Measure(8, report, output) & Measure(64, report, output);
            report.Print(output);
            report.MergeInto(Path.Combine("target", "bench", "arena.json"));
            return passed;
        }

        private static bool Measure(int bots, Report report, TextWriter output)
        {
            using var stage = new Stage(Options.Parse($"--bots={bots}"));
            double Sent() => stage.Server!.Clients.Average(client => stage.Server.StatsOf(client).WireBytesSent);
            double Rollbacks() => stage.Bots.Average(bot => bot.Stats.Rollbacks);

            stage.Step(WarmSeconds * Match.TickRate);
            stage.ServerTimes.Clear();
            (double sent, double rollbacks, double monsters) = (Sent(), Rollbacks(), 0);
            for (int tick = 0; tick < Seconds * Match.TickRate; tick++)
            {
                stage.Step();
                monsters += stage.Monsters;
            }

            report.Add($"monsters_{bots}", monsters / stage.ServerTimes.Count);
            report.Add($"tick_ms_{bots}", stage.ServerTimes.Mean);
            report.Add($"tick_p99_ms_{bots}", stage.ServerTimes.Percentile(99));
            report.Add($"matches_per_core_{bots}", 1000.0 / Match.TickRate / stage.ServerTimes.Mean);
            report.Add($"client_kBps_{bots}", (Sent() - sent) / Seconds / 1000);
            report.Add($"corrections_per_s_{bots}", (Rollbacks() - rollbacks) / Seconds);
            output.WriteLine($"{bots} bots: {stage.Audit}");
            return stage.Audit.Passed && stage.Server!.Clients.Count == bots;
        }
    }
}
