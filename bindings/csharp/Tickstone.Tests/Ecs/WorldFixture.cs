using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Tickstone.Tests.Ecs
{
    [Component] public partial struct InTable { public int Value; }

    [Component(Storage.Toggle)] public partial struct InToggle { public int Value; }

    [Component(Storage.Sparse)] public partial struct InSparse { public int Value; }

    [Component(Storage.Shared)] public partial struct Side { public int Value; }

    [Component(Storage.Singleton)] public partial struct Wind { public int Value; }

    [Component] public partial struct Marked { }

    [Buffer] public partial struct Note { public int Value; }

    /// <summary>Gives each test a world with no systems, and disposes of every world that it made.</summary>
    public abstract class WorldFixture
    {
        private readonly List<World> worlds = new List<World>();

        protected World World { get; private set; } = null!;

        [SetUp]
        public void CreateWorld() => World = NewWorld();

        [TearDown]
        public void DisposeWorlds()
        {
            worlds.ForEach(world => world.Dispose());
            worlds.Clear();
        }

        protected static void Refused(ErrorKind kind, string advice, TestDelegate call)
        {
            TickstoneException refusal = Assert.Throws<TickstoneException>(call);
            Assert.AreEqual(kind, refusal.Kind, refusal.Message);
            StringAssert.Contains(advice, refusal.Message);
        }

        /// <summary>The bytes that this thread allocates in a second run of some work.</summary>
        protected static long Garbage(Action work)
        {
            work();
            long before = GC.GetAllocatedBytesForCurrentThread();
            work();
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        protected World NewWorld(int threads = 1, Action<WorldOptions>? configure = null)
        {
            var options = new WorldOptions { Threads = threads, Systems = _ => false, Components = type => type.DeclaringType == null };
            configure?.Invoke(options);
            worlds.Add(new World(options));
            return worlds[worlds.Count - 1];
        }

        /// <summary>Spawns entities whose <see cref="InTable"/> values count from zero.</summary>
        protected Entity[] SpawnNumbered(int count) => Enumerable.Range(0, count).Select(number => World.Spawn(new InTable { Value = number })).ToArray();
    }
}
