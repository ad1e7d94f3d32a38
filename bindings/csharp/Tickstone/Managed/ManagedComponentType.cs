#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>
    /// A class, or a struct that holds references. Its native value is a source, which tells the pool what a newly
    /// added value is made from, followed by the mirror of its networked members.
    /// </summary>
    internal sealed class ManagedComponentType<T> : ComponentType<T>
        where T : IManagedComponent
    {
        public const int MirrorOffset = sizeof(ulong);

        public ManagedComponentType(string name, Storage storage, ObjectShape<T> shape, LifetimeHook<T>? onLoad, LifetimeHook<T>? onRelease)
            : base(name, storage)
        {
            Shape = shape;
            OnLoad = onLoad;
            OnRelease = onRelease;
            Alignment = sizeof(ulong);
            Size = checked(MirrorOffset + shape.Mirror.Size + Alignment - 1) & -Alignment;
            Default = new byte[Size];
            T fresh = shape.Create();
            shape.ToMirror(ref fresh, Default.AsSpan(MirrorOffset));
        }

        public ObjectShape<T> Shape { get; }

        public LifetimeHook<T>? OnLoad { get; }

        public LifetimeHook<T>? OnRelease { get; }

        internal override bool IsManaged => true;

        internal override bool HasManagedEntities => Shape.HasEntities;

        /// <summary>The mirror's fields, in the order of <see cref="ObjectShape{T}.Mirrored"/>, and then the source.</summary>
        public IEnumerable<ValueField> NativeFields()
        {
            foreach (ValueField field in Shape.Mirror.Fields)
            {
                yield return new ValueField(field.Name, field.Type, MirrorOffset + field.Offset) { Networked = true, OwnerOnly = field.OwnerOnly, Accuracy = field.Accuracy };
            }

            yield return new ValueField("(source)", FieldType.U64, 0) { Transient = true };
        }

        public override void RecordAdd(Commands commands, Entity entity, in T value) => commands.RecordManaged(entity, value);

        public override ref T ValueOf(Store store, Entity entity, bool write) => ref write ? ref new ManagedLookup<T>(store)[entity] : ref ((ManagedPool<T>)store.Pool!)[entity];

        public override T CreateDefault() => Shape.Create();

        public override byte[] ToStored(ref T value) => StoredTree.Save(Shape, ref value);

        public override T FromStored(ReadOnlySpan<byte> bytes) => StoredTree.Load(Shape, Shape.Create(), bytes, Name);

        internal override ManagedPool CreatePool(Store store) => new ManagedPool<T>(store, this);

        internal override void RaiseReplicated(Store store, Entity entity, int field, ReadOnlySpan<byte> old)
        {
            if (OnReplicated[field] is ReplicatedHook<T> hook)
            {
                ((ManagedPool<T>)store.Pool!).RaiseReplicated(hook, entity, field, old.Slice(MirrorOffset));
            }
        }
    }
}
