#nullable enable
using System;
using System.Diagnostics;
using System.Threading;

namespace Tickstone
{
    /// <summary>One world's worker threads. They start with its first parallel work, and sleep between ticks.</summary>
    internal sealed class WorkerPool : IJobRunner, IDisposable
    {
        // Waking a thread takes longer than the gap between two systems, so workers stay awake this long.
        private static readonly long AwakeTime = Stopwatch.Frequency / 5000;

        private readonly object gate = new object();
        private readonly Thread?[] threads;
        private int sleepers;
        private volatile bool stopping;

        public WorkerPool(int workers) => threads = new Thread?[workers];

        /// <summary>Spins, then yields. Left to itself, a SpinWait goes on to sleep for a whole millisecond.</summary>
        public static void Pause(ref SpinWait wait)
        {
            if (wait.NextSpinWillYield)
            {
                Thread.Yield();
            }
            else
            {
                wait.SpinOnce();
            }
        }

        public void Start(JobSet jobs)
        {
            int wanted = Math.Min(threads.Length, jobs.Count - 1);
            for (int index = 0; index < wanted; index++)
            {
                threads[index] ??= StartThread(jobs, index);
            }

            if (Volatile.Read(ref sleepers) > 0)
            {
                WakeAll();
            }
        }

        public void Dispose()
        {
            stopping = true;
            WakeAll();
            foreach (Thread? thread in threads)
            {
                thread?.Join();
            }
        }

        private Thread StartThread(JobSet jobs, int index)
        {
            var thread = new Thread(() => Serve(jobs, index + 1)) { IsBackground = true, Name = $"Tickstone worker {index + 1}" };
            thread.Start();
            return thread;
        }

        private void WakeAll()
        {
            lock (gate)
            {
                Monitor.PulseAll(gate);
            }
        }

        private void Serve(JobSet jobs, int lane)
        {
            while (!stopping)
            {
                jobs.Work(lane);
                long bedtime = Stopwatch.GetTimestamp() + AwakeTime;
                var wait = default(SpinWait);
                while (!jobs.HasUntaken && Stopwatch.GetTimestamp() < bedtime)
                {
                    Pause(ref wait);
                }

                lock (gate)
                {
                    Interlocked.Increment(ref sleepers);
                    while (!jobs.HasUntaken && !stopping)
                    {
                        Monitor.Wait(gate);
                    }

                    Interlocked.Decrement(ref sleepers);
                }
            }
        }
    }
}
