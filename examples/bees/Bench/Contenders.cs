using System;
using Tickstone;

namespace Bees.Bench
{
    /// <summary>A battle that the benchmark can time.</summary>
    internal interface IContender
    {
        /// <summary>The memory that it holds outside the managed heap.</summary>
        long NativeBytes { get; }

        /// <summary>Runs every rule once, and fills the instance buffers.</summary>
        void Tick();

        Headcount Count();
    }

    /// <summary>The battle as the demo runs it.</summary>
    internal sealed class EcsBattle : IContender, IDisposable
    {
        public EcsBattle(Settings settings, ulong seed, int threads)
        {
            World = new World(new WorldOptions { Seed = seed, Threads = threads });
            Battle.Start(World, settings);
        }

        public World World { get; }

        public long NativeBytes => World.Stats.MemoryBytes;

        public void Tick() => World.Tick();

        public Headcount Count() => Headcount.Of(World);

        public void Dispose() => World.Dispose();
    }
}
