#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.Interop;

// Adding, finding and removing systems. The native library decides their order.
namespace Tickstone
{
    public sealed unsafe partial class World
    {
        /// <summary>By native id.</summary>
        private readonly List<SystemRunner?> systems = new List<SystemRunner?>();

        internal bool HasPredictedSystems => systems.Exists(system => system?.Type.Predicted == true);

        /// <summary>Adds a system, which starts with the next frame, and returns it. One that would close a cycle is refused.</summary>
        public T AddSystem<T>(T system)
            where T : class, IEcsSystem
        {
            var runner = new SystemRunner(this, system ?? throw new ArgumentNullException(nameof(system)));
            SystemType type = runner.Type;
            if (type.HasEach)
            {
                NativeQuery(runner.Query, writes: true);
            }

            using var arena = new NativeArena();
            var desc = new TksSystemDesc
            {
                size = (uint)sizeof(TksSystemDesc),
                flags = (type.Exclusive ? Native.TKS_SYSTEM_EXCLUSIVE : 0) | (type.Predicted ? Native.TKS_SYSTEM_PREDICTED : 0) | (uint)type.RunsOn,
                name = arena.Text(type.Name),
                phase = (uint)type.Phase,
                order = type.Order,
                before = arena.Texts(type.Before),
                before_count = (nuint)type.Before.Count,
                after = arena.Texts(type.After),
                after_count = (nuint)type.After.Count,
                reads = arena.Copy<uint>(type.Reads.Select(component => StoreOf(component).Id).ToArray()),
                read_count = (nuint)type.Reads.Count,
                writes = arena.Copy<uint>(type.Writes.Select(component => StoreOf(component).Id).ToArray()),
                write_count = (nuint)type.Writes.Count,
            };
            uint id;
            Errors.Check(Native.tks_system_add(Handle, &desc, &id));
            runner.Id = id;
            systems.AddRange(new SystemRunner?[id + 1 - systems.Count]);
            systems[(int)id] = runner;
            return system;
        }

        /// <summary>This world's instance of a system. Throws if it has none.</summary>
        public T GetSystem<T>()
            where T : class, IEcsSystem => (T)RunnerOf<T>().Instance;

        /// <summary>Pauses or resumes a system, from its next turn.</summary>
        public void SetSystemEnabled<T>(bool enabled)
            where T : class, IEcsSystem => Errors.Check(Native.tks_system_set_enabled(Handle, RunnerOf<T>().Id, enabled ? (byte)1 : (byte)0));

        /// <summary>Removes a system and returns it. It does not run again, and is no longer the world's to dispose of.</summary>
        public T RemoveSystem<T>()
            where T : class, IEcsSystem
        {
            SystemRunner runner = RunnerOf<T>();
            Errors.Check(Native.tks_system_remove(Handle, runner.Id));
            systems[(int)runner.Id] = null;
            return (T)runner.Instance;
        }

        private SystemRunner RunnerOf<T>()
        {
            foreach (SystemRunner? runner in systems)
            {
                if (runner?.Instance is T)
                {
                    return runner;
                }
            }

            throw IsDisposed ? Unusable() : new TickstoneException(
                ErrorKind.NotFound, $"This world has no system '{typeof(T).Name}'. If it is Manual, or WorldOptions.Systems left it out, pass it to AddSystem.");
        }

        private void RunSystems(TksStep step)
        {
            var due = (uint*)step.items;
            for (nuint index = 0; index < step.count; index++)
            {
                if (due[index] < systems.Count && systems[(int)due[index]] is SystemRunner system)
                {
                    scheduler.Offer(system);
                }
            }

            scheduler.Flush();
        }
    }
}
