#nullable enable
using System;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>One system in one world.</summary>
    internal sealed unsafe class SystemRunner
    {
        private const int DefaultBatchRows = 1024;

        private readonly Store[] singletons;
        private OpenQuery open;
        private ulong previousVisit;

        public SystemRunner(World world, IEcsSystem system)
        {
            World = world;
            Instance = system;
            Type = system.Describe();
            singletons = Type.Singletons.ConvertAll(world.StoreOf).ToArray();
            Term[] terms = Array.Empty<Term>();
            foreach (SystemType.Demand term in Type.Terms)
            {
                terms = Term.Merge(terms, world.StoreOf(term.Component), term.Flags);
            }

            Query = new Query(world, terms);
        }

        public World World { get; }

        public IEcsSystem Instance { get; }

        public SystemType Type { get; }

        public Query Query { get; }

        /// <summary>Its native id.</summary>
        public uint Id { get; set; }

        /// <summary>Whether it has thrown in this turn, which is then cut short.</summary>
        public bool HasFailed { get; private set; }

        /// <summary>Whether the singletons that it takes exist.</summary>
        public bool CanRun()
        {
            foreach (Store singleton in singletons)
            {
                if (World.FindHolder(singleton).IsNull)
                {
                    return false;
                }
            }

            return true;
        }

        /// <summary>Does what precedes the jobs, and returns how many of those there are.</summary>
        public int Begin(Commands? commands)
        {
            HasFailed = false;
            previousVisit = Query.LastVisit;
            if (!Type.HasEach)
            {
                return 1;
            }

            try
            {
                if (Type.HasRun)
                {
                    Instance.Run(new SystemContext(this, commands));
                }

                if (Type.HasRun && !CanRun())
                {
                    return 0;
                }

                open = Query.Open(!Type.Parallel ? 0 : Type.BatchRows > 0 ? Type.BatchRows : DefaultBatchRows);
                return open.PartCount;
            }
            catch (Exception fault)
            {
                Fail(fault);
                return 0;
            }
        }

        /// <summary>Runs one batch of Each or, if there is no Each, Run. Returns what it threw, if anything.</summary>
        public Exception? RunJob(int index, Commands? commands)
        {
            try
            {
                if (Type.HasEach)
                {
                    Instance.Each(new SystemContext(this, commands), new MaskedBatch(open.Iteration.Batches + index, this));
                }
                else
                {
                    Instance.Run(new SystemContext(this, commands));
                }

                return null;
            }
            catch (Exception fault)
            {
                return fault;
            }
        }

        public void CloseQuery() => open.Dispose();

        public void Finish(Commands? commands)
        {
            try
            {
                if (Type.HasFinish && !HasFailed)
                {
                    Instance.Finish(new SystemContext(this, commands));
                }
            }
            catch (Exception fault)
            {
                Fail(fault);
            }
        }

        /// <summary>The changes that it was to see are still new to it next time.</summary>
        public void Fail(Exception fault)
        {
            HasFailed = true;
            Query.LastVisit = previousVisit;
            World.Faults.Add(this, fault);
        }
    }
}
