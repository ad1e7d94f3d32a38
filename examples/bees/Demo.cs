using System;
using System.IO;
using Bees.Picture;
using Demos;
using Tickstone;

namespace Bees
{
    /// <summary>Runs one battle as fast as it goes, and reports on it.</summary>
    internal static class Demo
    {
        private const int MostRows = 30;

        public static void Run(Options options, TextWriter output)
        {
            // A path that cannot be written is refused before the battle, not after it.
            WritePicture(options.Png, _ => { });

            using var world = new World(new WorldOptions { Threads = options.Threads, Seed = options.Seed });
            Battle.Start(world, options.Settings);
            output.WriteLine($"{options.Settings.Bees:N0} bees, {options.Settings.Resources:N0} resources, threads: {options.Threads}, seed: {options.Seed}\n");

            TickTimes times = Fight(world, options.Ticks, output);
            output.WriteLine($"\nA tick with its matrices took {times.Median:F2} ms at the median and {times.Percentile(99):F2} ms at the 99th percentile.");
            output.WriteLine($"A frame at 60 fps has {TickTimes.FrameBudget:F1} ms. The world's hash is {world.Hash():x16}.");

            if (options.Png != null)
            {
                WritePicture(options.Png, file => Png.Write(FieldPicture.Paint(world), file));
                output.WriteLine($"Wrote {options.Png}: bees are yellow and blue, resources green and blood red.");
            }
        }

        private static TickTimes Fight(World world, int ticks, TextWriter output)
        {
            int ticksPerRow = world.Time.TickRate * (1 + ((ticks - 1) / (world.Time.TickRate * MostRows)));
            var all = new TickTimes(ticks);
            var recent = new TickTimes(ticksPerRow);
            Action tick = () => world.Tick();

            output.WriteLine("   tick    yellow      blue  hunting  stacked  carried  particles      kills  deliveries  median ms  worst ms");
            for (int done = 1; done <= ticks; done++)
            {
                double time = TickTimes.Measure(tick);
                all.Add(time);
                recent.Add(time);
                if (done % ticksPerRow == 0 || done == ticks)
                {
                    var now = Headcount.Of(world);
                    output.WriteLine($"{done,7} {now.Yellow,9} {now.Blue,9} {now.Hunters,8} {now.Stacked,8} {now.Carried,8} {now.Particles,10} "
                        + $"{now.Tally.Kills,10} {now.Tally.Deliveries,11} {recent.Median,10:F2} {recent.Percentile(100),9:F2}");
                    recent.Clear();
                }
            }

            return all;
        }

        private static void WritePicture(string? path, Action<Stream> write)
        {
            try
            {
                if (path != null)
                {
                    using FileStream file = File.Create(path);
                    write(file);
                }
            }
            catch (Exception fault) when (fault is IOException or UnauthorizedAccessException)
            {
                throw new InputException($"cannot write {path}: {fault.Message}");
            }
        }
    }
}
