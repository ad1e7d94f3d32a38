#nullable enable

namespace Tickstone.CodeGen
{
    /// <summary>Where a system's generated code gets the arguments that are the same for every entity.</summary>
    public readonly unsafe ref struct SystemContext
    {
        private readonly SystemRunner system;

        internal SystemContext(SystemRunner system, Commands? commands)
        {
            this.system = system;
            Commands = commands!;
        }

        /// <summary>The buffer of this batch, if the system said that it takes one.</summary>
        public Commands Commands { get; }

        /// <summary>The world.</summary>
        public World World => system.World;

        /// <summary>The time.</summary>
        public TickTime Time => World.Time;

        /// <summary>The query that the system's Each visits.</summary>
        public Query Query => system.Query;

        /// <summary>The system's own stream for this tick. Each of its methods has a different one.</summary>
        public RandomStream Random(uint method) => new RandomStream(World.Seed, Time.Tick, 0, system.Type.Channel + method);

        /// <summary>A singleton without references.</summary>
        public ref T Singleton<T>(bool write)
            where T : unmanaged, IValueComponent
        {
            Store store = World.StoreOf<T>();
            Entity holder = World.HolderOf(store);
            return ref *store.As<T>(write ? store.GetForWriting(holder) : store.Get(holder));
        }

        /// <summary>A singleton that holds references.</summary>
        public ref T ManagedSingleton<T>(bool write)
            where T : IManagedComponent
        {
            Store store = World.StoreOf<T>();
            Entity holder = World.HolderOf(store);
            return ref write ? ref new ManagedLookup<T>(store)[holder] : ref ((ManagedPool<T>)store.Pool!)[holder];
        }
    }
}
