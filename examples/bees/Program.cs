using System;
using System.Globalization;
using Bees.Bench;

namespace Bees
{
    internal static class Program
    {
        private const int BadInput = 2;

        private static int Main(string[] arguments)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            try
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
            }
            catch (InputException fault)
            {
                Console.Error.WriteLine($"error: {fault.Message}");
                return BadInput;
            }
        }
    }
}
