using System;
using System.Collections.Generic;
using Demos;

namespace Bees
{
    /// <summary>The command line.</summary>
    internal sealed class Options
    {
        public const string Usage = @"Two teams of bees fight over resources. Prints what each second of the battle cost.

Usage: cargo xtask demo bees [OPTIONS]

  --bees N        Bees at the start, from 0 to 2000000 (default 100000)
  --resources N   Resources on the field, from 0 to 200000 (default a tenth of the bees)
  --ticks N       Ticks to run, at 60 to the second, from 1 to 1000000 (default 900)
  --threads N     Threads, from 1 to 256 (default one for each core)
  --seed N        The seed of every random choice (default 0)
  --png FILE      Write a picture of the field after the last tick
  --bench         Run the benchmark instead. It takes no other option but --seed

Exit code: 0 on success, 1 if the benchmark's checks failed, 2 for bad input.";

        private const int MostThreads = 256;

        private int bees = 100_000;
        private int? resources;

        public Settings Settings => new Settings(bees, resources ?? (bees + 9) / 10);

        public int Ticks { get; private set; } = 900;

        public int Threads { get; private set; } = Math.Min(Environment.ProcessorCount, MostThreads);

        public ulong Seed { get; private set; }

        public string? Png { get; private set; }

        public bool Bench { get; private set; }

        public bool Help { get; private set; }

        public static Options Parse(IEnumerable<string> arguments)
        {
            var options = new Options();
            var line = new CommandLine(arguments);
            string? demoOption = null;
            while (line.MoveNext())
            {
                switch (line.Name)
                {
                    case "--bees":
                        options.bees = line.Whole(0, 2_000_000);
                        break;
                    case "--resources":
                        options.resources = line.Whole(0, 200_000);
                        break;
                    case "--ticks":
                        options.Ticks = line.Whole(1, 1_000_000);
                        break;
                    case "--threads":
                        options.Threads = line.Whole(1, MostThreads);
                        break;
                    case "--png":
                        options.Png = line.Text();
                        break;
                    case "--seed":
                        options.Seed = line.Whole(0, ulong.MaxValue);
                        break;
                    case "--bench" when line.IsBare:
                        options.Bench = true;
                        break;
                    case "--help" or "-h":
                        options.Help = true;
                        break;
                    default:
                        throw line.Unknown();
                }

                demoOption ??= line.Name is "--bench" or "--seed" or "--help" or "-h" ? null : line.Name;
            }

            return options.Bench && demoOption != null
                ? throw new InputException($"the benchmark's workload is fixed, so {demoOption} cannot go with --bench")
                : options;
        }
    }
}
