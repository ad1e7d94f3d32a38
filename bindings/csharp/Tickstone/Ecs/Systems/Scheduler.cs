#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone
{
    /// <summary>
    /// Runs the stages that the native schedule hands out. The outcome is always that of running their systems one after
    /// another on one thread: a system that takes commands ends a group, and its batches' commands play in batch order.
    /// </summary>
    internal sealed class Scheduler : IDisposable
    {
        private readonly World world;
        private readonly JobSet jobSet;
        private readonly IJobRunner? runner;
        private readonly WorkerPool? pool;
        private readonly List<SystemRunner> group = new List<SystemRunner>();

        /// <summary>The buffers of the system that is running: its Run's, one for each batch, and its Finish's.</summary>
        private readonly List<Commands> buffers = new List<Commands>();
        private int buffersInUse;
        private Job[] jobs = new Job[16];
        private int jobCount;

        public Scheduler(World world, int threads, IJobRunner? engineRunner)
        {
            this.world = world;
            jobSet = new JobSet(threads, RunJob);
            runner = engineRunner ?? (pool = threads > 1 ? new WorkerPool(threads - 1) : null);
        }

        /// <summary>Whether jobs are running, so that the caller may be one of several threads.</summary>
        public bool IsParallel { get; private set; }

        /// <summary>Runs a stage's next system, or holds it back to run beside those that follow.</summary>
        public void Offer(SystemRunner system)
        {
            if (!system.Type.Parallel)
            {
                Flush();
            }

            if (!system.CanRun())
            {
                return;
            }

            if (!system.Type.Parallel)
            {
                RunAlone(system);
                return;
            }

            group.Add(system);
            if (system.Type.HasCommands)
            {
                Flush();
            }
        }

        /// <summary>Runs the systems that were held back.</summary>
        public void Flush()
        {
            if (group.Count == 0)
            {
                return;
            }

            foreach (SystemRunner system in group)
            {
                AddJobs(system, system.Begin(NextBuffer(system)));
            }

            RunJobs();
            foreach (SystemRunner system in group)
            {
                system.CloseQuery();
            }

            foreach (SystemRunner system in group)
            {
                system.Finish(NextBuffer(system));
            }

            SystemRunner last = group[group.Count - 1];
            group.Clear();
            Play(last);
        }

        public void Trim(bool now)
        {
            foreach (Commands buffer in buffers)
            {
                buffer.Trim(now);
            }
        }

        public void Dispose()
        {
            pool?.Dispose();
            foreach (Commands buffer in buffers)
            {
                buffer.Dispose();
            }
        }

        private void RunAlone(SystemRunner system)
        {
            Commands? commands = NextBuffer(system);
            for (int index = 0, count = system.Begin(commands); index < count && !system.HasFailed; index++)
            {
                if (system.RunJob(index, commands) is Exception fault)
                {
                    system.Fail(fault);
                }
            }

            system.CloseQuery();
            system.Finish(commands);
            Play(system);
        }

        private void AddJobs(SystemRunner system, int count)
        {
            if (jobCount + count > jobs.Length)
            {
                Array.Resize(ref jobs, (jobCount + count) * 2);
            }

            for (int index = 0; index < count; index++)
            {
                jobs[jobCount++] = new Job { System = system, Index = index, Commands = NextBuffer(system) };
            }
        }

        private void RunJobs()
        {
            IsParallel = true;
            try
            {
                jobSet.Run(jobCount, runner);
            }
            catch (Exception fault)
            {
                // The engine's runner threw, and this thread has done the jobs.
                world.Faults.Add(jobSet, fault);
            }

            IsParallel = false;
            for (int index = 0; index < jobCount; index++)
            {
                if (jobs[index].Fault is Exception fault)
                {
                    jobs[index].System.Fail(fault);
                }
            }

            Array.Clear(jobs, 0, jobCount);
            jobCount = 0;
        }

        private void RunJob(int index)
        {
            ref Job job = ref jobs[index];
            if (job.System.RunJob(job.Index, job.Commands) is Exception fault)
            {
                job.Fault = fault;
            }
        }

        private Commands? NextBuffer(SystemRunner system)
        {
            if (!system.Type.HasCommands)
            {
                return null;
            }

            // With some to spare, so that a population that wavers makes no garbage.
            for (int wanted = buffersInUse == buffers.Count ? (buffersInUse * 2) + 4 : 0; buffers.Count < wanted;)
            {
                buffers.Add(new Commands(world));
            }

            return buffers[buffersInUse++];
        }

        /// <summary>Plays a system's commands, unless it threw: half of what it meant to do is seldom right.</summary>
        private void Play(SystemRunner system)
        {
            world.CloseAllQueries();
            for (int index = 0; index < buffersInUse; index++)
            {
                try
                {
                    if (!system.HasFailed && !buffers[index].IsEmpty)
                    {
                        world.Play(buffers[index]);
                    }
                }
                catch (TickstoneException fault)
                {
                    system.Fail(new TickstoneException(fault.Kind, $"The commands of the system '{system.Type}' were refused. {fault.Message}"));
                }

                buffers[index].Clear();
            }

            buffersInUse = 0;
        }

        private struct Job
        {
            public SystemRunner System;
            public int Index;
            public Commands? Commands;
            public Exception? Fault;
        }
    }
}
