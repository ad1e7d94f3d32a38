#nullable enable
using System;
using System.Runtime.InteropServices;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>An unmanaged member of a managed component.</summary>
    internal sealed class ValueShape<T> : FieldShape<T>
        where T : unmanaged
    {
        public ValueShape(FieldType type) => Mirror = type;

        internal override FieldType Mirror { get; }

        internal override void Copy(ref T from, ref T to, bool shareTransient) => to = from;

        internal override void Save(ref T value, SaveWriter writer) => ValueSaver.Save(Mirror, Raw.Bytes(ref value), writer);

        internal override void Load(ref T value, SavedValue saved, Conversion conversion) => ValueSaver.Load(Mirror, Raw.Bytes(ref value), saved, conversion);

        internal override bool MapEntities(ref T value, Func<Entity, Entity> map) => Mirror.MapEntities(Raw.Bytes(ref value), map);

        internal override bool ToMirror(ref T value, Span<byte> mirror)
        {
            Raw.Bytes(ref value).CopyTo(mirror);
            return true;
        }

        internal override void FromMirror(ref T value, ReadOnlySpan<byte> mirror) => value = MemoryMarshal.Read<T>(mirror);
    }
}
