using System;
using Demos;

namespace Bees.Bench
{
    /// <summary>One contender's measurements.</summary>
    internal sealed class Trial
    {
        public const int Rounds = 12;

        /// <summary>Long enough for births to balance deaths, and for the JIT to finish.</summary>
        private const int WarmUpTicks = 900;
        private const int TicksPerRound = 20;

        private readonly IContender contender;
        private readonly Settings settings;
        private readonly Action tick;
        private long garbage;
        private int ticks;

        /// <summary>Warms up a contender that was made just after the managed heap held <paramref name="heapBefore"/> bytes.</summary>
        public Trial(string name, IContender contender, Settings settings, long heapBefore)
        {
            (Name, this.contender, this.settings) = (name, contender, settings);
            tick = contender.Tick;
            Console.Error.WriteLine($"Warming up: {name}");
            for (int done = 0; done < WarmUpTicks; done++)
            {
                tick();
            }

            BytesPerBee = (double)(GC.GetTotalMemory(forceFullCollection: true) - heapBefore + contender.NativeBytes) / contender.Count().Bees;
        }

        public string Name { get; }

        public TickTimes Times { get; } = new TickTimes(Rounds * TicksPerRound);

        /// <summary>The mean milliseconds per tick of its fastest round.</summary>
        public double Best { get; private set; } = double.PositiveInfinity;

        /// <summary>All that it holds, managed and native, divided by its bees.</summary>
        public double BytesPerBee { get; }

        public double GarbagePerTick => (double)garbage / ticks;

        /// <summary>The furthest that its bees or resources strayed from their number while timed, as a share of that.</summary>
        public double Drift { get; private set; }

        public Headcount Last { get; private set; }

        public void RunRound()
        {
            double total = 0;
            for (int done = 0; done < TicksPerRound; done++, ticks++)
            {
                long allocated = AllocatedBytes();
                double time = TickTimes.Measure(tick);
                garbage += AllocatedBytes() - allocated;
                total += time;
                Times.Add(time);

                Last = contender.Count();
                Drift = Math.Max(Drift, Math.Max(Gap(Last.Bees, settings.Bees), Gap(Last.Resources, settings.Resources)));
            }

            Best = Math.Min(Best, total / TicksPerRound);
        }

        /// <summary>How far a number is from another, as a share of that.</summary>
        public static double Gap(double number, double expected) => Math.Abs((number / expected) - 1);

        // Mono counts only the calling thread's. On one thread, that is everything.
        private static long AllocatedBytes() =>
#if NET
            GC.GetTotalAllocatedBytes(precise: true);
#else
            GC.GetAllocatedBytesForCurrentThread();
#endif
    }
}
