using System;
using System.Diagnostics;
using System.Text.Json;
using Demos;
using Tickstone;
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
                Console.WriteLine($"Replicating {motion.EntityTicks:N0} positions in {motion.Ticks.Count:N0} ticks to {options.Clients} client(s), at {options.Loss:0.#%} loss and lag {options.Lag}");
                var clock = Stopwatch.StartNew();
                Outcome outcome = Run.Replicate(motion, options, done => ShowProgress(done, motion.Ticks.Count));
                Report(outcome, clock.Elapsed, options.Json);
                return outcome.Mismatches == 0 ? 0 : 1;
            }
            catch (TickstoneException fault)
            {
                Console.Error.WriteLine($"error: {fault.Message}");
                return 1;
            }
            catch (InputException fault)
            {
                Console.Error.WriteLine($"error: {fault.Message}");
                return BadInput;
            }
        }

        /// <summary>A terminal gets one line that counts up, and a log gets a line for each quarter.</summary>
        private static void ShowProgress(int done, int total)
        {
            int steps = Console.IsErrorRedirected ? 4 : 100;
            if ((long)done * steps / total != (done - 1L) * steps / total)
            {
                Console.Error.Write($"{100L * done / total,4}% of {total:N0} ticks{(Console.IsErrorRedirected || done == total ? Environment.NewLine : "\r")}");
            }
        }

        private static void Report(Outcome outcome, TimeSpan taken, bool asJson)
        {
            double bytes = (double)outcome.Bytes / outcome.EntityTicks, wordDeltaBytes = (double)outcome.WordDeltaBytes / outcome.EntityTicks;
            foreach (string mismatch in outcome.FirstMismatches)
            {
                Console.Error.WriteLine($"mismatch: {mismatch}");
            }

            Console.WriteLine($"States checked  {outcome.CheckedStates:N0} in {taken.TotalSeconds:0.0} s");
            Console.WriteLine($"Mismatches      {outcome.Mismatches:N0}");
            Console.WriteLine($"Sent            {bytes:0.00} bytes per entity per tick to one client, with headers, before encryption");
            Console.WriteLine($"As word deltas  {wordDeltaBytes:0.00} ({WordDelta.Simd})");
            if (asJson)
            {
                Console.WriteLine(JsonSerializer.Serialize(new
                {
                    entity_ticks = outcome.EntityTicks,
                    mismatches = outcome.Mismatches,
                    bytes_per_entity_tick = bytes,
                    word_delta_bytes_per_entity_tick = wordDeltaBytes,
                    simd = WordDelta.Simd,
                }));
            }
        }

        private static Motion Load(Options options) => options.File is null
            ? Agents.Generate(count: 1000, ticks: 30 * Agents.TicksPerSecond)
            : TrackFile.Read(options.File, options.Scale, note => Console.Error.WriteLine($"note: {note}"));
    }
}
