using System;
using System.Collections.Generic;
using System.Globalization;

namespace Tracks
{
    /// <summary>The command line.</summary>
    internal sealed record Options
    {
        public const string Usage = @"Replicates motion from a server to clients over loopback UDP, and checks every state that arrives.

Usage: cargo xtask demo tracks [FILE] [OPTIONS]

  FILE          Rows of `id frame x y [z]`. Without it, 1,000 agents walk over hills
  --scale S     Metres per unit of FILE: 0.01 for centimetres (default 1)
  --clients N   Clients, from 1 to 256 (default 2)
  --loss P      Share of packets lost each way: 0.2 or 20%, at most 0.9 (default 0)
  --lag TICKS   Age of the newest acknowledgement at the server, from 1 to 60 (default 1)
  --json        End with one line of JSON

Exit code: 0 if every state matched, 1 if one did not, 2 for bad input.";

        public string? File { get; init; }

        public double Scale { get; init; } = 1;

        public int Clients { get; init; } = 2;

        public double Loss { get; init; }

        public int Lag { get; init; } = 1;

        public bool Json { get; init; }

        public bool Help { get; init; }

        public static Options Parse(IEnumerable<string> arguments)
        {
            var options = new Options();
            var rest = new Queue<string>(arguments);
            while (rest.TryDequeue(out string? argument))
            {
                string[] parts = argument.Split('=', 2);
                string name = parts[0];
                string Value() => parts.Length == 2 ? parts[1]
                    : rest.TryDequeue(out string? next) ? next
                    : throw new InputException($"{name} needs a value");

                options = name switch
                {
                    "--scale" => options with { Scale = ParseScale(Value()) },
                    "--clients" => options with { Clients = ParseWhole(name, Value(), 1, 256) },
                    "--loss" => options with { Loss = ParseLoss(Value()) },
                    // An acknowledgement cannot be younger than one tick, so "no lag" means that.
                    "--lag" => options with { Lag = Math.Max(1, ParseWhole(name, Value(), 0, 60)) },
                    "--json" when parts.Length == 1 => options with { Json = true },
                    "--help" or "-h" => options with { Help = true },
                    _ when name.StartsWith('-') => throw new InputException($"there is no option {argument}; try --help"),
                    _ when options.File is null => options with { File = argument },
                    _ => throw new InputException($"give one file, not both {options.File} and {argument}"),
                };
            }

            return options.File is null && options.Scale != 1
                ? throw new InputException("--scale converts the unit of a file, but no file was given")
                : options;
        }

        private static double ParseScale(string text) =>
            ParseNumber(text) is double scale and > 0 and < double.PositiveInfinity
                ? scale
                : throw new InputException($"--scale takes a number above zero, such as 0.01, not '{text}'");

        private static double ParseLoss(string text) =>
            (text.EndsWith('%') ? ParseNumber(text[..^1]) / 100 : ParseNumber(text)) is double loss and >= 0 and <= 0.9
                ? loss
                : throw new InputException($"--loss takes a share from 0 to 0.9, written like 0.2 or 20%, not '{text}'");

        private static int ParseWhole(string name, string text, int least, int most) =>
            int.TryParse(text, CultureInfo.InvariantCulture, out int value) && value >= least && value <= most
                ? value
                : throw new InputException($"{name} takes a whole number from {least} to {most}, not '{text}'");

        private static double? ParseNumber(string text) =>
            double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double value) ? value : null;
    }
}
