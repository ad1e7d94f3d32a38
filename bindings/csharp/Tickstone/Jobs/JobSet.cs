#nullable enable
using System;
using System.Threading;

namespace Tickstone
{
    /// <summary>Lends a world the threads of an engine's own job system, in place of the world's pool.</summary>
    public interface IJobRunner
    {
        /// <summary>
        /// Has other threads call <see cref="JobSet.Work()"/>, and returns without waiting for them. The world's own thread works
        /// too, and waits for the jobs that were taken; a call that comes late, or never, does no harm.
        /// </summary>
        void Start(JobSet jobs);
    }

    /// <summary>The batches that a world wants run now, which any number of threads may take.</summary>
    /// <remarks>
    /// The jobs are dealt into one lane for each thread. A thread takes from the front of its own and then from the back of
    /// the others, so from one system to the next it meets mostly the same entities, which are still in its cache.
    /// </remarks>
    public sealed class JobSet
    {
        /// <summary>The distance between lanes, in longs, that keeps each on a cache line of its own.</summary>
        private const int Spacing = 16;

        private readonly Action<int> execute;
        private readonly int laneCount;

        /// <summary>For each lane, the next job in the low half and the end in the high half.</summary>
        private readonly long[] lanes;
        private int visitors;
        private int unfinished;

        /// <param name="threads">How many threads are expected, the world's own included.</param>
        /// <param name="execute">Runs the job with this index. It must not throw.</param>
        internal JobSet(int threads, Action<int> execute)
        {
            this.execute = execute;
            laneCount = threads;
            lanes = new long[(threads + 1) * Spacing];
        }

        /// <summary>How many jobs there are, and so the most threads that can help.</summary>
        public int Count { get; private set; }

        internal bool HasUntaken
        {
            get
            {
                for (int lane = 0; lane < laneCount; lane++)
                {
                    if (!IsEmpty(Volatile.Read(ref Lane(lane))))
                    {
                        return true;
                    }
                }

                return false;
            }
        }

        /// <summary>Runs jobs until none is left to take.</summary>
        public void Work() => Work((int)((uint)Interlocked.Increment(ref visitors) % laneCount));

        internal void Work(int home)
        {
            int done = 0;
            try
            {
                for (int step = 0; step < laneCount; step++)
                {
                    while (TryTake((home + step) % laneCount, fromFront: step == 0, out int job))
                    {
                        done++;
                        execute(job);
                    }
                }
            }
            finally
            {
                Interlocked.Add(ref unfinished, -done);
            }
        }

        /// <summary>Runs this many jobs, and returns when every one has ended, even if the runner throws.</summary>
        internal void Run(int count, IJobRunner? runner)
        {
            Count = count;
            visitors = 0;
            Interlocked.Add(ref unfinished, count);
            for (int lane = 0; lane < laneCount; lane++)
            {
                Interlocked.Exchange(ref Lane(lane), (FirstOf(lane + 1) << 32) | FirstOf(lane));
            }

            try
            {
                if (count > 1)
                {
                    runner?.Start(this);
                }
            }
            finally
            {
                Work(0);
                var wait = default(SpinWait);
                while (Volatile.Read(ref unfinished) > 0)
                {
                    WorkerPool.Pause(ref wait);
                }
            }
        }

        private static bool IsEmpty(long lane) => (int)lane >= (int)(lane >> 32);

        private long FirstOf(int lane) => (((long)Count * lane) + laneCount - 1) / laneCount;

        private ref long Lane(int lane) => ref lanes[(lane + 1) * Spacing];

        private bool TryTake(int lane, bool fromFront, out int job)
        {
            for (long seen; !IsEmpty(seen = Volatile.Read(ref Lane(lane)));)
            {
                if (Interlocked.CompareExchange(ref Lane(lane), fromFront ? seen + 1 : seen - (1L << 32), seen) == seen)
                {
                    job = fromFront ? (int)seen : (int)(seen >> 32) - 1;
                    return true;
                }
            }

            job = 0;
            return false;
        }
    }
}
