using System;
using Bees.Bench;
using Demos;

namespace Bees
{
    internal static class Program
    {
        private static int Main(string[] arguments) => CommandLine.Run(() =>
        {
            Options options = Options.Parse(arguments);
            if (options.Help)
            {
                Console.WriteLine(Options.Usage);
                return 0;
            }

            if (options.Bench)
            {
                return Benchmark.Run(options.Seed) ? 0 : 1;
            }

            Demo.Run(options, Console.Out);
            return 0;
        });
    }
}
