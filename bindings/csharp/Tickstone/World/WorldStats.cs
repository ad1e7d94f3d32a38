#nullable enable
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Counts that describe a world at one moment.</summary>
    public readonly struct WorldStats
    {
        private readonly TksWorldStats native;

        internal WorldStats(TksWorldStats native, long truncations)
        {
            this.native = native;
            Truncations = truncations;
        }

        /// <summary>Living entities, prefabs included.</summary>
        public long Entities => (long)native.entities;

        /// <summary>Combinations of components and shared values.</summary>
        public long Tables => (long)native.tables;

        /// <summary>Distinct queries.</summary>
        public long Queries => (long)native.queries;

        /// <summary>Resident native bytes of entities, values and events.</summary>
        public long MemoryBytes => (long)native.memory_bytes;

        /// <summary>Commands that could not be played, mostly because their entity was gone.</summary>
        public long DroppedCommands => (long)native.dropped_commands;

        /// <summary>Ticks that <see cref="WorldOptions.MaxCatchUp"/> has skipped.</summary>
        public long DroppedTicks => (long)native.dropped_ticks;

        /// <summary>How often a value was cut to its <see cref="CapacityAttribute">[Capacity]</see> to be sent.</summary>
        public long Truncations { get; }
    }
}
