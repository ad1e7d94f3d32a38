#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What is known about a component type. It is the same for every world.</summary>
    public abstract class ComponentType
    {
        private static int lastIndex = -1;

        private protected ComponentType(Type type, int index, string name, Storage storage)
        {
            Type = type;
            Index = index;
            Name = name;
            Storage = storage;
        }

        /// <summary>The C# type.</summary>
        public Type Type { get; }

        /// <summary>The name that saves and peers match it by.</summary>
        public string Name { get; }

        /// <summary>Where its values live.</summary>
        public Storage Storage { get; }

        /// <summary>Its number in this process, by which worlds find their store of it.</summary>
        internal int Index { get; }

        /// <summary>The bytes of a native value, or of one element of a buffer. A tag has none.</summary>
        internal int Size { get; set; }

        internal int Alignment { get; set; } = 1;

        internal bool IsBuffer { get; set; }

        internal IReadOnlyList<ValueField> Fields { get; set; } = Array.Empty<ValueField>();

        /// <summary>The native value that it starts with. Empty means all zero.</summary>
        internal byte[] Default { get; set; } = Array.Empty<byte>();

        internal string[] FormerNames { get; set; } = Array.Empty<string>();

        /// <summary>Set for a replicator, which a networkable singleton is too.</summary>
        internal ReplicatorDescription? Replicator { get; set; }

        /// <summary>Set for an RPC or a cue.</summary>
        internal TksRpcDesc? Rpc { get; set; }

        internal bool IsInput { get; set; }

        /// <summary>Whether its values live in a pool, and C# saves them.</summary>
        internal virtual bool IsManaged => false;

        /// <summary>Whether it has entity references that the native library cannot reach.</summary>
        internal virtual bool HasManagedEntities => false;

        internal virtual bool HasPostWrite => false;

        /// <summary>The positions in <see cref="Fields"/> of those that have an OnRep hook.</summary>
        internal IReadOnlyList<int> HookedFields { get; set; } = Array.Empty<int>();

        /// <summary>Whether it is a <see cref="ReplicatorAttribute">[Replicator]</see>.</summary>
        public bool IsReplicator => typeof(IReplicator).IsAssignableFrom(Type);

        /// <summary>The program's components, replicators and RPCs, in the order of their C# names.</summary>
        public static IEnumerable<ComponentType> All() => TypeRegistry.ComponentTypes(null);

        /// <summary>The type with this <see cref="Name"/>. Throws if the program has none.</summary>
        public static ComponentType Named(string name) => All().FirstOrDefault(type => type.Name == name)
            ?? throw new TickstoneException(ErrorKind.NotFound, $"No component or replicator is named '{name}'. A name includes its namespace.");

        /// <summary>The description of a component type.</summary>
        public static ComponentType Of<T>()
            where T : IEcsComponent => TypeOf<T>.Type;

        /// <summary>The name.</summary>
        public override string ToString() => Name;

        internal static int NextIndex() => Interlocked.Increment(ref lastIndex);

        /// <summary>The pool that a world keeps this type's values in, if they are managed.</summary>
        internal virtual ManagedPool? CreatePool(Store store) => null;

        /// <summary>Calls the OnRep hooks of one field, if the entity still has the component.</summary>
        /// <param name="store">The world's store of this type.</param>
        /// <param name="entity">The entity whose field changed.</param>
        /// <param name="field">The field's position in <see cref="Fields"/>.</param>
        /// <param name="old">The whole native value from before the change.</param>
        internal virtual void RaiseReplicated(Store store, Entity entity, int field, ReadOnlySpan<byte> old)
        {
        }

        /// <summary>Calls the OnPostWrite hook of an entity that has the component.</summary>
        internal abstract void RaisePostWrite(Store store, Entity entity);

        /// <summary>A copy of an entity's value or of its buffer's elements, for people to look at. Null for a tag.</summary>
        internal abstract object? Box(Store store, Entity entity);

        /// <summary>An empty place for a service's copy of a value.</summary>
        internal abstract StoredSlot CreateSlot();

        /// <summary>Calls the hooks and the handlers of an RPC or a cue.</summary>
        internal virtual void RaiseCall(World world, in TksRpcCall call, Delegate? handlers)
        {
        }
    }

    /// <summary>The operations that need the type, for callers that do not know which kind of component it is.</summary>
    internal abstract unsafe class ComponentType<T> : ComponentType
        where T : IEcsComponent
    {
        protected ComponentType(string name, Storage storage)
            : base(typeof(T), TypeOf<T>.Index, name, storage)
        {
        }

        /// <summary>The OnRep hooks, by position in the fields.</summary>
        public ReplicatedHook<T>?[] OnReplicated { get; set; } = Array.Empty<ReplicatedHook<T>?>();

        public LifetimeHook<T>? OnPostWrite { get; set; }

        internal override bool HasPostWrite => OnPostWrite != null;

        /// <summary>The value of an entity that has one. With <paramref name="write"/> it counts as changed.</summary>
        public virtual ref T ValueOf(Store store, Entity entity, bool write) => throw store.Misuse("has no value.");

        internal override object? Box(Store store, Entity entity) => Size == 0 ? null : (object?)ValueOf(store, entity, write: false);

        internal override void RaisePostWrite(Store store, Entity entity) => OnPostWrite!(ref ValueOf(store, entity, write: true), entity, store.World);

        /// <summary>Records the adding of a value.</summary>
        public abstract void RecordAdd(Commands commands, Entity entity, in T value);

        /// <summary>The value that these native bytes hold, or the default if it does not live there.</summary>
        public virtual T FromNative(byte* value) => default!;

        /// <summary>A new value with the component's defaults.</summary>
        public virtual T CreateDefault() => default!;

        /// <summary>The bytes that a service keeps for a value.</summary>
        public virtual byte[] ToStored(ref T value) => Array.Empty<byte>();

        public virtual T FromStored(ReadOnlySpan<byte> bytes) => default!;

        internal override StoredSlot CreateSlot() => new Stored<T>();
    }

    /// <summary>A type's number and description, found without a dictionary.</summary>
    internal static class TypeOf<T>
        where T : IEcsComponent
    {
        public static readonly int Index = ComponentType.NextIndex();

        private static ComponentType<T>? type;

        public static ComponentType<T> Type => LazyInitializer.EnsureInitialized(ref type, () => (ComponentType<T>)(default(T) ?? Activator.CreateInstance<T>()).Describe())!;
    }

    /// <summary>A component without references, or a buffer's element.</summary>
    internal sealed unsafe class ValueComponentType<T> : ComponentType<T>
        where T : unmanaged, IEcsComponent
    {
        public ValueComponentType(string name, Storage storage)
            : base(name, storage)
        {
        }

        public override void RecordAdd(Commands commands, Entity entity, in T value) => commands.Record(Operation.Add, entity, in value);

        public override ref T ValueOf(Store store, Entity entity, bool write) => ref *store.As<T>(write ? store.GetForWriting(entity) : store.Get(entity));

        public override T FromNative(byte* value) => Size == 0 || IsBuffer ? default : Raw.Read<T>(new ReadOnlySpan<byte>(value, Size));

        public override T CreateDefault() => FromStored(Default);

        public override byte[] ToStored(ref T value) => Raw.Bytes(ref value).Slice(0, Size).ToArray();

        public override T FromStored(ReadOnlySpan<byte> bytes) => bytes.IsEmpty ? default : Raw.Read<T>(bytes);

        internal override object? Box(Store store, Entity entity)
        {
            var buffer = (TksBuffer*)store.Get(entity);
            return IsBuffer ? new ReadOnlySpan<T>(buffer->data, (int)buffer->length).ToArray() : base.Box(store, entity);
        }

        internal override void RaiseReplicated(Store store, Entity entity, int field, ReadOnlySpan<byte> old)
        {
            if (OnReplicated[field] is ReplicatedHook<T> hook && store.Find(entity) != null)
            {
                T before = Raw.Read<T>(old);
                hook(in before, ref *(T*)store.Find(entity), entity, store.World);
            }
        }
    }

    /// <summary>A replicator: a tag that names a list of components.</summary>
    internal sealed class ReplicatorType<T> : ComponentType<T>
        where T : IReplicator
    {
        public ReplicatorType(string name)
            : base(name, Storage.Table)
        {
        }

        public override void RecordAdd(Commands commands, Entity entity, in T value) => commands.Add<T>(entity);
    }
}
