#nullable enable
using System;
using System.Runtime.CompilerServices;
using Tickstone.Interop;

// One entity's components. Reading and writing make no native call; adding and removing make one.
namespace Tickstone
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Adds a component with its default value, an object from the pool, or an empty buffer. It replaces and enables one
        /// that the entity has. Inside a query, it waits for the query to end.
        /// </summary>
        public void Add<T>(Entity entity)
            where T : IEcsComponent => Add(entity, StoreOf<T>());

        /// <summary>Adds a component or a replicator that is known only at run time, as <see cref="Add{T}(Entity)"/> does.</summary>
        public void AddDefault(Entity entity, ComponentType type) => Add(entity, StoreOf(type ?? throw new ArgumentNullException(nameof(type))));

        private void Add(Entity entity, Store store)
        {
            if (store.Pool != null)
            {
                Errors.Check(Native.tks_remove(Handle, entity.Bits, store.Id));
            }

            Settle(Native.tks_add(Handle, entity.Bits, store.Id, null, 0));
        }

        /// <summary>Adds a component, or replaces and enables the one that the entity has. Inside a query, it waits.</summary>
        public void Add<T>(Entity entity, in T value)
            where T : unmanaged, IValueComponent
        {
            Store store = StoreOf<T>();
            T copy = value;
            Settle(Native.tks_add(Handle, entity.Bits, store.Id, &copy, (nuint)store.Type.Size));
        }

        /// <summary>Gives an entity a buffer with these elements, in place of any that it has. Inside a query, it waits.</summary>
        public void AddBuffer<T>(Entity entity, ReadOnlySpan<T> elements)
            where T : unmanaged, IBufferElement
        {
            fixed (T* first = elements)
            {
                Settle(Native.tks_add(Handle, entity.Bits, StoreOf<T>().Id, first, (nuint)elements.Length * (nuint)sizeof(T)));
            }
        }

        /// <summary>Removes a component, enabled or not, if the entity has it. Inside a query, it waits.</summary>
        public void Remove<T>(Entity entity)
            where T : IEcsComponent => Settle(Native.tks_remove(Handle, entity.Bits, StoreOf<T>().Id));

        /// <summary>Enables or disables a component in <see cref="Storage.Toggle"/> storage, which keeps its value. Inside a query, it waits.</summary>
        public void SetEnabled<T>(Entity entity, bool enabled)
            where T : IEcsComponent => Settle(Native.tks_set_enabled(Handle, entity.Bits, StoreOf<T>().Enableable().Id, enabled ? (byte)1 : (byte)0));

        /// <summary>Whether the entity is alive and has the component, enabled.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Has<T>(Entity entity)
            where T : IEcsComponent => StoreOf<T>().FindEnabled(entity) != null;

        /// <summary>Whether the entity is alive and has the component, disabled.</summary>
        public bool IsDisabled<T>(Entity entity)
            where T : IEcsComponent => !Has<T>(entity) && StoreOf<T>().Find(entity) != null;

        /// <summary>An entity's value, enabled or not, for writing: it now counts as changed. Throws if there is none.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref T Get<T>(Entity entity)
            where T : unmanaged, IValueComponent => ref Lookup<T>()[entity];

        /// <summary>An entity's value, enabled or not. Throws if there is none.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref readonly T Read<T>(Entity entity)
            where T : unmanaged, IValueComponent => ref ReadOnlyLookup<T>()[entity];

        /// <summary>Copies the value, if the entity is alive and has it, enabled.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool TryGet<T>(Entity entity, out T value)
            where T : unmanaged, IValueComponent => StoreOf<T>().TryGet(entity, out value);

        /// <summary>Replaces a value that the entity has, and leaves it enabled or disabled. Only a shared value or a parent waits for a query to end.</summary>
        public void Set<T>(Entity entity, in T value)
            where T : unmanaged, IValueComponent
        {
            Store store = StoreOf<T>();
            T copy = value;
            if (store.IsGuarded)
            {
                Settle(Native.tks_set(Handle, entity.Bits, store.Id, &copy, (nuint)store.Type.Size));
            }
            else
            {
                *store.As<T>(store.GetForWriting(entity)) = copy;
            }
        }

        /// <summary>An entity's buffer. Throws if there is none.</summary>
        public DynamicBuffer<T> Buffer<T>(Entity entity)
            where T : unmanaged, IBufferElement => BufferLookup<T>()[entity];

        /// <summary>The value of a <see cref="Storage.Singleton"/> component, for writing: it now counts as changed. Throws if there is none.</summary>
        public ref T Singleton<T>()
            where T : unmanaged, IValueComponent => ref Get<T>(HolderOf(StoreOf<T>()));

        /// <summary>The value of a <see cref="Storage.Singleton"/> component. Throws if there is none.</summary>
        public ref readonly T ReadSingleton<T>()
            where T : unmanaged, IValueComponent => ref Read<T>(HolderOf(StoreOf<T>()));

        /// <summary>Replaces a singleton's value, or spawns an entity to hold it, and returns that entity.</summary>
        public Entity SetSingleton<T>(in T value)
            where T : unmanaged, IValueComponent
        {
            Store store = AsSingleton(StoreOf<T>());
            T copy = value;
            ulong holder;
            Settle(Native.tks_set_singleton(Handle, store.Id, &copy, (nuint)store.Type.Size, &holder));
            return Entity.FromBits(holder);
        }

        /// <summary>The entity that holds a singleton, or <see cref="Entity.Null"/>.</summary>
        public Entity SingletonEntity<T>()
            where T : IEcsComponent => FindHolder(StoreOf<T>());

        /// <summary>Reads and writes a component of any entity, faster than <see cref="Get{T}"/> in a loop. It is good as long as the world.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Lookup<T> Lookup<T>()
            where T : unmanaged, IValueComponent => new Lookup<T>(StoreOf<T>());

        /// <summary>Reads a component of any entity. It is good as long as the world.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ReadOnlyLookup<T> ReadOnlyLookup<T>()
            where T : unmanaged, IValueComponent => new ReadOnlyLookup<T>(StoreOf<T>());

        /// <summary>Reads and writes a class component of any entity. It is good as long as the world.</summary>
        public ManagedLookup<T> ManagedLookup<T>()
            where T : IManagedComponent => new ManagedLookup<T>(StoreOf<T>());

        /// <summary>Reads and writes a buffer of any entity. It is good as long as the world.</summary>
        public BufferLookup<T> BufferLookup<T>()
            where T : unmanaged, IBufferElement => new BufferLookup<T>(StoreOf<T>());

        /// <summary>Reads a buffer of any entity. It is good as long as the world.</summary>
        public ReadOnlyBufferLookup<T> ReadOnlyBufferLookup<T>()
            where T : unmanaged, IBufferElement => new ReadOnlyBufferLookup<T>(StoreOf<T>());

        /// <summary>Starts to queue a component's events. They pile up until they are read, or the observer is disposed of.</summary>
        public Observer<T> Observe<T>()
            where T : IEcsComponent => new Observer<T>(StoreOf<T>());

        /// <summary>The holder of a singleton, or null. The scheduler asks before it starts jobs, so they find the answer kept.</summary>
        internal Entity FindHolder(Store store)
        {
            if (AsSingleton(store).Find(store.LastHolder) == null)
            {
                ulong holder;
                Errors.Check(Native.tks_singleton_entity(Handle, store.Id, &holder));
                store.LastHolder = Entity.FromBits(holder);
            }

            return store.LastHolder;
        }

        internal Entity HolderOf(Store store) => FindHolder(store) is { IsNull: false } holder
            ? holder
            : throw new TickstoneException(ErrorKind.NotFound, $"No entity holds the singleton '{store.Type}'. Call SetSingleton first.");

        private static Store AsSingleton(Store store) =>
            store.Type.Storage == Storage.Singleton ? store : throw store.Misuse("is no singleton. Give it [Component(Storage.Singleton)].");
    }
}
