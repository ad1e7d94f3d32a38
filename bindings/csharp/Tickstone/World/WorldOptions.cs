#nullable enable
using System;

namespace Tickstone
{
    /// <summary>How a world runs.</summary>
    public sealed class WorldOptions
    {
        /// <summary>Fixed ticks per second, from 1 to 1,000.</summary>
        public int TickRate { get; set; } = 60;

        /// <summary>The most ticks that one frame runs after a stall. The rest of the time is dropped.</summary>
        public int MaxCatchUp { get; set; } = 8;

        /// <summary>The number of the tick before the first.</summary>
        public ulong StartTick { get; set; }

        /// <summary>The seed of every random stream.</summary>
        public ulong Seed { get; set; }

        /// <summary>The assets that the world starts with.</summary>
        public AssetSet? Assets { get; set; }

        /// <summary>How many threads run parallel systems, the caller's included. The results do not depend on it.</summary>
        public int Threads { get; set; } = Math.Min(Environment.ProcessorCount, World.MostThreads);

        /// <summary>An engine's job system, to use in place of threads of the world's own.</summary>
        public IJobRunner? JobRunner { get; set; }

        /// <summary>Chooses among the program's systems. Null takes all but those marked <see cref="EcsSystemAttribute.Manual"/>.</summary>
        public Func<Type, bool>? Systems { get; set; }

        /// <summary>Chooses the components to register at the start; null takes all. Others are registered when first used.</summary>
        public Func<Type, bool>? Components { get; set; }

        /// <summary>
        /// Whether each frame first looks for writes through a <c>ref</c> or span whose whole column or buffer had moved, and throws if it finds one.
        /// It cannot see a write to a row that one entity has left. It is on in debug builds and in Unity's editor.
        /// </summary>
        public bool CheckReferences { get; set; }
#if DEBUG || UNITY_EDITOR
            = true;
#endif
    }
}
