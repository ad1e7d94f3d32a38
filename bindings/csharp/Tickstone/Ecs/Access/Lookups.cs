#nullable enable
using System;
using System.Runtime.CompilerServices;

// Lookups read the native location table on every access, so they make no native call and never go stale.
namespace Tickstone
{
    /// <summary>Reads and writes one component of any entity. A system takes it as a parameter; elsewhere use <see cref="World.Lookup{T}"/>.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly unsafe struct Lookup<T>
        where T : unmanaged, IValueComponent
    {
        private readonly Store store;

        internal Lookup(Store store) => this.store = store.Writable();

        /// <summary>An entity's value, enabled or not, which now counts as changed. Throws if there is none.</summary>
        public ref T this[Entity entity]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref *store.As<T>(store.GetForWriting(entity));
        }

        /// <summary>An entity's value, enabled or not, without counting it as changed. Throws if there is none.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref readonly T Read(Entity entity) => ref *store.As<T>(store.Get(entity));

        /// <summary>Whether the entity is alive and has the component, enabled.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Has(Entity entity) => store.FindEnabled(entity) != null;

        /// <summary>Copies the value, if the entity is alive and has it, enabled.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool TryGet(Entity entity, out T value) => store.TryGet(entity, out value);
    }

    /// <summary>Reads one component of any entity.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly unsafe struct ReadOnlyLookup<T>
        where T : unmanaged, IValueComponent
    {
        private readonly Store store;

        internal ReadOnlyLookup(Store store) => this.store = store;

        /// <summary>An entity's value, enabled or not. Throws if there is none.</summary>
        public ref readonly T this[Entity entity]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref *store.As<T>(store.Get(entity));
        }

        /// <inheritdoc cref="Lookup{T}.Has"/>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Has(Entity entity) => store.FindEnabled(entity) != null;

        /// <inheritdoc cref="Lookup{T}.TryGet"/>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool TryGet(Entity entity, out T value) => store.TryGet(entity, out value);
    }

    /// <summary>Reads and writes one class component, or struct that holds references, of any entity.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly unsafe struct ManagedLookup<T>
        where T : IManagedComponent
    {
        private readonly ManagedPool<T> pool;

        internal ManagedLookup(Store store) => pool = (ManagedPool<T>)store.Pool!;

        /// <inheritdoc cref="Lookup{T}.this"/>
        public ref T this[Entity entity]
        {
            get
            {
                pool.Store.GetForWriting(entity);
                return ref pool[entity];
            }
        }

        /// <inheritdoc cref="Lookup{T}.Read"/>
        public ref readonly T Read(Entity entity)
        {
            pool.Store.Get(entity);
            return ref pool[entity];
        }

        /// <inheritdoc cref="Lookup{T}.Has"/>
        public bool Has(Entity entity) => pool.Store.FindEnabled(entity) != null;

        /// <summary>Gets the value, if the entity is alive and has it, enabled.</summary>
        public bool TryGet(Entity entity, out T value)
        {
            bool has = Has(entity);
            value = has ? pool[entity] : default!;
            return has;
        }
    }

    /// <summary>Reads and writes one buffer of any entity.</summary>
    /// <typeparam name="T">The buffer's element.</typeparam>
    public readonly unsafe struct BufferLookup<T>
        where T : unmanaged, IBufferElement
    {
        private readonly Store store;

        internal BufferLookup(Store store) => this.store = store;

        /// <summary>An entity's buffer. Throws if there is none.</summary>
        public DynamicBuffer<T> this[Entity entity]
        {
            get
            {
                store.Get(entity);
                return new DynamicBuffer<T>(store, entity);
            }
        }

        /// <inheritdoc cref="Lookup{T}.Has"/>
        public bool Has(Entity entity) => store.FindEnabled(entity) != null;
    }

    /// <summary>Reads one buffer of any entity.</summary>
    /// <typeparam name="T">The buffer's element.</typeparam>
    public readonly unsafe struct ReadOnlyBufferLookup<T>
        where T : unmanaged, IBufferElement
    {
        private readonly Store store;

        internal ReadOnlyBufferLookup(Store store) => this.store = store;

        /// <summary>The elements of an entity's buffer. Throws if there is none.</summary>
        public ReadOnlySpan<T> this[Entity entity]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => DynamicBuffer<T>.ElementsOf(store.Get(entity));
        }

        /// <inheritdoc cref="Lookup{T}.Has"/>
        public bool Has(Entity entity) => store.FindEnabled(entity) != null;
    }
}
