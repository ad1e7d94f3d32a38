using System.IO;
using System.Linq;
using Tickstone;

namespace Arena
{
    /// <summary>What a stage has measured, as text.</summary>
    internal static class Summary
    {
        public static string Status(Stage stage) => stage.Server == null
            ? $"{stage.Bots.Count(bot => bot.State == ClientState.Connected)} bots connected, and the first sees {stage.Monsters} monsters"
            : stage.Server.World.Inspector is { IsPaused: true } ? "paused from the inspector".PadRight(56)
            : $"{stage.Match!.Heroes.Count} heroes, {stage.Monsters} monsters, {stage.Gold} gold, {(stage.ServerTimes.Count > 0 ? stage.ServerTimes.Mean : 0):F2} ms a tick";

        /// <summary>Returns whether every bot played to the end, and agreed with a server in this process.</summary>
        public static bool Print(Stage stage, TextWriter output)
        {
            if (stage.Server != null && stage.ServerTimes.Count > 0)
            {
                output.WriteLine($"Server tick: {stage.ServerTimes.Mean:F2} ms on average, and {stage.ServerTimes.Percentile(99):F2} ms at the 99th percentile.");
            }

            Client[] lost = stage.Bots.Where(bot => bot.State != ClientState.Connected && bot.Ending?.Kind != DisconnectKind.ServerClosed).ToArray();
            foreach (Client bot in lost)
            {
                output.WriteLine($"Player {bot.LocalPlayer} is not connected: {bot.Ending?.Message ?? "the server does not answer"}"
                    + (bot.Ending?.Kind == DisconnectKind.IdInUse ? ". Give each process its own --first-player." : ""));
            }

            if (stage.Bots.Any(bot => bot.Ending?.Kind == DisconnectKind.ServerClosed))
            {
                output.WriteLine("The server has ended the match.");
            }

            NetStats[] links = stage.Bots.Except(lost).Select(bot => bot.Stats).ToArray();
            if (links.Length == 0)
            {
                return lost.Length == 0;
            }

            double PerSecond(double amount) => amount / stage.Seconds;
            output.WriteLine($"Each bot: {PerSecond(links.Average(link => link.WireBytesReceived)) / 1000:F1} kB/s down, "
                + $"{PerSecond(links.Average(link => link.WireBytesSent)) / 1000:F1} kB/s up, and {PerSecond(links.Average(link => link.Rollbacks)):F2} corrections a second.");
            output.WriteLine(stage.Server == null ? "The server is in another process, so its states were not compared." : stage.Audit.ToString());
            return lost.Length == 0 && (stage.Server == null || stage.Audit.Passed);
        }
    }
}
