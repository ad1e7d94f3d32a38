using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Tickstone;

namespace Arena
{
    /// <summary>A long match on virtual time, in which the oldest bot gives way to a new player every ten seconds.</summary>
    internal static class Soak
    {
        public const int LeastTicks = Parts * Turnover;

        private const int Parts = 10;
        private const int Turnover = 10 * Match.TickRate;
        private const double AllowedGrowth = 1.05;

        public static bool Run(Options options, TextWriter output)
        {
            using var stage = new Stage(options);
            var megabytes = new double[Parts];
            ulong player = options.FirstPlayer + (ulong)options.Bots;
            int dropped = 0;
            for (int part = 0, tick = 0; part < Parts; part++)
            {
                for (; tick < (long)options.Soak * (part + 1) / Parts; tick += Turnover)
                {
                    stage.ServerTimes.Clear();
                    stage.Step(Turnover);
                    dropped += stage.Bots.Count(bot => bot.State != ClientState.Connected);
                    if (stage.Bots.Count > 0)
                    {
                        stage.RemoveBot(stage.Bots[0]);
                        stage.AddBot(player++);
                    }
                }

                megabytes[part] = ResidentMegabytes();
                output.WriteLine($"tick {tick,9:N0}  {megabytes[part],6:F1} MB  {Summary.Status(stage)}");
            }

            double growth = megabytes[Parts - 1] / megabytes.Take(Parts / 2).Max();
            output.WriteLine($"{stage.Audit}\n{dropped} bots lost their connection. Memory ends at {growth:F3} of its peak in the first half, and may be {AllowedGrowth}.");
            return stage.Audit.Passed && dropped == 0 && growth <= AllowedGrowth;
        }

        private static double ResidentMegabytes()
        {
            GC.Collect();
            using Process process = Process.GetCurrentProcess();
            return process.WorkingSet64 / 1e6;
        }
    }
}
