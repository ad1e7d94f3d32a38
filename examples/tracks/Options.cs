using System;
using System.Collections.Generic;
using Demos;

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
            var line = new CommandLine(arguments);
            while (line.MoveNext())
            {
                options = line.Name switch
                {
                    "--scale" => options with { Scale = ParseScale(line.Text()) },
                    "--clients" => options with { Clients = line.Whole(1, 256) },
                    "--loss" => options with { Loss = line.Loss() },
                    // An acknowledgement cannot be younger than one tick, so "no lag" means that.
                    "--lag" => options with { Lag = Math.Max(1, line.Whole(0, 60)) },
                    "--json" when line.IsBare => options with { Json = true },
                    "--help" or "-h" => options with { Help = true },
                    _ when line.Name.StartsWith('-') => throw line.Unknown(),
                    _ when options.File is null => options with { File = line.Argument },
                    _ => throw new InputException($"give one file, not both {options.File} and {line.Argument}"),
                };
            }

            return options.File is null && options.Scale != 1
                ? throw new InputException("--scale converts the unit of a file, but no file was given")
                : options;
        }

        private static double ParseScale(string text) =>
            CommandLine.ParseNumber(text) is double scale and > 0 and < double.PositiveInfinity
                ? scale
                : throw new InputException($"--scale takes a number above zero, such as 0.01, not '{text}'");
    }
}
