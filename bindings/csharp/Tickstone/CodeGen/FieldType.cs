#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Tickstone.CodeGen
{
    /// <summary>What a field of an unmanaged value holds.</summary>
    public sealed unsafe class FieldType
    {
        private FieldType(FieldKind kind, int size)
        {
            Kind = kind;
            Size = size;
            HasEntities = kind == FieldKind.Entity;
        }

        /// <summary>A bool.</summary>
        public static FieldType Bool { get; } = new FieldType(FieldKind.Bool, 1);

        /// <summary>An sbyte.</summary>
        public static FieldType I8 { get; } = new FieldType(FieldKind.I8, 1);

        /// <summary>A byte.</summary>
        public static FieldType U8 { get; } = new FieldType(FieldKind.U8, 1);

        /// <summary>A short.</summary>
        public static FieldType I16 { get; } = new FieldType(FieldKind.I16, 2);

        /// <summary>A ushort or char.</summary>
        public static FieldType U16 { get; } = new FieldType(FieldKind.U16, 2);

        /// <summary>An int.</summary>
        public static FieldType I32 { get; } = new FieldType(FieldKind.I32, 4);

        /// <summary>A uint.</summary>
        public static FieldType U32 { get; } = new FieldType(FieldKind.U32, 4);

        /// <summary>A long.</summary>
        public static FieldType I64 { get; } = new FieldType(FieldKind.I64, 8);

        /// <summary>A ulong.</summary>
        public static FieldType U64 { get; } = new FieldType(FieldKind.U64, 8);

        /// <summary>A float.</summary>
        public static FieldType F32 { get; } = new FieldType(FieldKind.F32, 4);

        /// <summary>A double.</summary>
        public static FieldType F64 { get; } = new FieldType(FieldKind.F64, 8);

        /// <summary>Two floats.</summary>
        public static FieldType Vec2 { get; } = Floats(FieldKind.Vec2, 2);

        /// <summary>Three floats.</summary>
        public static FieldType Vec3 { get; } = Floats(FieldKind.Vec3, 3);

        /// <summary>Four floats.</summary>
        public static FieldType Vec4 { get; } = Floats(FieldKind.Vec4, 4);

        /// <summary>A rotation.</summary>
        public static FieldType Quat { get; } = Floats(FieldKind.Quat, 4);

        /// <summary>A reference to an entity.</summary>
        public static FieldType Entity { get; } = new FieldType(FieldKind.Entity, 8);

        /// <summary>The id of an asset.</summary>
        public static FieldType Asset { get; } = new FieldType(FieldKind.Asset, 8);

        internal FieldKind Kind { get; }

        internal int Size { get; }

        internal bool IsEnum { get; private set; }

        /// <summary>Whether it is or holds an entity reference that is not transient.</summary>
        internal bool HasEntities { get; private set; }

        /// <summary>The elements of a list, array or vector.</summary>
        internal FieldType? Element { get; private set; }

        internal int Capacity { get; private set; }

        /// <summary>The offset of the first element. The elements always end the value.</summary>
        internal int First => Size - (Capacity * Element!.Size);

        internal ValueField[] Fields { get; private set; } = Array.Empty<ValueField>();

        /// <summary>An enum that is stored as this integer.</summary>
        public static FieldType Enum(FieldType integer) => new FieldType(integer.Kind, integer.Size) { IsEnum = true };

        /// <summary>A 32-bit length, then room for UTF-8.</summary>
        public static FieldType String(int capacity) => new FieldType(FieldKind.String, checked(sizeof(uint) + capacity)) { Capacity = capacity };

        /// <summary>One of the fixed lists.</summary>
        public static FieldType List<TList>(FieldType element, int capacity)
            where TList : unmanaged => Sequence(FieldKind.List, sizeof(TList), element, capacity);

        /// <summary>An inline array.</summary>
        public static FieldType InlineArray<TArray>(FieldType element, int length)
            where TArray : unmanaged => Sequence(FieldKind.Array, sizeof(TArray), element, length);

        /// <summary>A nested struct.</summary>
        public static FieldType Struct<T>(params ValueField[] fields)
            where T : unmanaged => Struct(sizeof(T), fields);

        /// <summary>A value of which only the size is known.</summary>
        public static FieldType Bytes<T>()
            where T : unmanaged => Sequence(FieldKind.Array, sizeof(T), U8, sizeof(T));

        /// <summary>A value without padding, taken as 32-bit words.</summary>
        public static FieldType Words<T>()
            where T : unmanaged => Sequence(FieldKind.Array, sizeof(T), U32, sizeof(T) / sizeof(uint));

        internal static FieldType Struct(int size, params ValueField[] fields) =>
            new FieldType(FieldKind.Struct, size) { Fields = fields, HasEntities = Array.Exists(fields, field => !field.Transient && field.Type.HasEntities) };

        internal static FieldType List(FieldType element, int capacity) => Sequence(FieldKind.List, checked(sizeof(uint) + (capacity * element.Size)), element, capacity);

        /// <summary>How many elements of a value are in use. The stored count is clamped, since memory can hold anything.</summary>
        internal int CountIn(ReadOnlySpan<byte> value) => Kind == FieldKind.List ? (int)Math.Min(MemoryMarshal.Read<uint>(value), Capacity) : Element == null ? 0 : Capacity;

        internal int OffsetOf(int element) => First + (element * Element!.Size);

        /// <summary>Replaces each entity reference in a value, and returns whether any changed.</summary>
        internal bool MapEntities(Span<byte> value, Func<Entity, Entity> map)
        {
            if (Kind == FieldKind.Entity)
            {
                Entity before = MemoryMarshal.Read<Entity>(value), after = map(before);
                MemoryMarshal.Write(value, ref after);
                return after != before;
            }

            bool changed = false;
            foreach (ValueField field in Fields)
            {
                changed |= field.Type.HasEntities && !field.Transient && field.Type.MapEntities(value.Slice(field.Offset), map);
            }

            for (int index = 0; HasEntities && index < CountIn(value); index++)
            {
                changed |= Element!.MapEntities(value.Slice(OffsetOf(index)), map);
            }

            return changed;
        }

        private static FieldType Floats(FieldKind kind, int count) => Sequence(kind, count * sizeof(float), F32, count);

        private static FieldType Sequence(FieldKind kind, int size, FieldType element, int capacity) =>
            new FieldType(kind, size) { Element = element, Capacity = capacity, HasEntities = element.HasEntities };
    }
}
