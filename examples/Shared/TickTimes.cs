using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;

namespace Demos
{
    /// <summary>How long some ticks took, in milliseconds.</summary>
    internal sealed class TickTimes
    {
        /// <summary>What one frame may take at 60 frames a second.</summary>
        public const double FrameBudget = 1000.0 / 60;

        private readonly List<double> times;

        public TickTimes(int capacity) => times = new List<double>(capacity);

        public double Median => Percentile(50);

        public double Mean => times.Average();

        public int Count => times.Count;

        /// <summary>Runs a tick, and returns how long it took.</summary>
        public static double Measure(Action tick)
        {
            long start = Stopwatch.GetTimestamp();
            tick();
            return (Stopwatch.GetTimestamp() - start) * 1000.0 / Stopwatch.Frequency;
        }

        public void Add(double milliseconds) => times.Add(milliseconds);

        public void Clear() => times.Clear();

        /// <summary>The time that this percentage of the ticks did not exceed.</summary>
        public double Percentile(int percent)
        {
            times.Sort();
            return times[(((times.Count * percent) + 99) / 100) - 1];
        }
    }
}
