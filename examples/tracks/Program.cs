using System;
using Tracks.Reading;

namespace Tracks
{
    internal static class Program
    {
        private const int BadInput = 2;

        private static int Main(string[] arguments)
        {
            try
            {
                Options options = Options.Parse(arguments);
                if (options.Help)
                {
                    Console.WriteLine(Options.Usage);
                    return 0;
                }

                Motion motion = Load(options);
                Console.WriteLine($"{motion.EntityTicks:N0} positions in {motion.Ticks.Count:N0} ticks");
                Console.Error.WriteLine("error: the C# library has no server and client yet, so nothing was replicated");
                return 1;
            }
            catch (InputException fault)
            {
                Console.Error.WriteLine($"error: {fault.Message}");
                return BadInput;
            }
        }

        private static Motion Load(Options options) => options.File is null
            ? Agents.Generate(count: 1000, ticks: 30 * Agents.TicksPerSecond)
            : TrackFile.Read(options.File, options.Scale, note => Console.Error.WriteLine($"note: {note}"));
    }
}
