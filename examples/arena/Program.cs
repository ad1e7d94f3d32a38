using System;
using System.IO;
using Demos;
using Tickstone;

namespace Arena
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

            try
            {
                bool passed = options.Bench ? Benchmark.Run(Console.Out) : options.Soak > 0 ? Soak.Run(options, Console.Out) : Demo.Run(options, Console.Out);
                return passed ? 0 : 1;
            }
            catch (Exception fault) when (fault is TickstoneException or AssetLoadException or IOException or UnauthorizedAccessException)
            {
                throw new InputException(fault.Message);
            }
        });
    }
}
