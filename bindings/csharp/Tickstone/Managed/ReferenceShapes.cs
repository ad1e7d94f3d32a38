#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>Lets a reference be null, so that the shape inside is only ever asked about real sources.</summary>
    internal sealed class OrNullShape<T> : FieldShape<T>
    {
        private readonly FieldShape<T> inner;

        public OrNullShape(FieldShape<T> inner)
        {
            this.inner = inner;
            Mirror = FieldType.Struct(1 + inner.Mirror.Size, new ValueField("HasValue", FieldType.Bool, 0), new ValueField("Value", inner.Mirror, 1));
        }

        internal override FieldType Mirror { get; }

        internal override bool CanResetTo(ref T fresh) => fresh == null || inner.CanResetTo(ref fresh);

        internal override void Copy(ref T from, ref T to, bool shareTransient)
        {
            if (Keep(ref to, from != null))
            {
                inner.Copy(ref from, ref to, shareTransient);
            }
        }

        internal override void Save(ref T value, SaveWriter writer)
        {
            if (value == null)
            {
                writer.Null();
            }
            else
            {
                inner.Save(ref value, writer);
            }
        }

        internal override void Load(ref T value, SavedValue saved, Conversion conversion)
        {
            if (Keep(ref value, !saved.IsNull))
            {
                inner.Load(ref value, saved, conversion);
            }
        }

        internal override bool MapEntities(ref T value, Func<Entity, Entity> map) => value != null && inner.MapEntities(ref value, map);

        internal override bool ToMirror(ref T value, Span<byte> mirror)
        {
            mirror[0] = value == null ? (byte)0 : (byte)1;
            return value == null || inner.ToMirror(ref value, mirror.Slice(1));
        }

        internal override void FromMirror(ref T value, ReadOnlySpan<byte> mirror)
        {
            if (Keep(ref value, mirror[0] != 0))
            {
                inner.FromMirror(ref value, mirror.Slice(1));
            }
        }

        private static bool Keep(ref T value, bool isPresent)
        {
            value = isPresent ? value : default!;
            return isPresent;
        }
    }

    internal sealed class StringShape : FieldShape<string>
    {
        public StringShape(int capacity) => Mirror = FieldType.String(capacity);

        internal override FieldType Mirror { get; }

        internal override void Copy(ref string from, ref string to, bool shareTransient) => to = from;

        internal override void Save(ref string value, SaveWriter writer) => writer.Text(value);

        internal override void Load(ref string value, SavedValue saved, Conversion conversion) => value = conversion.Accepts(saved, FieldKind.String) ? saved.Text : value;

        internal override bool ToMirror(ref string value, Span<byte> mirror) => InlineText.Write(mirror.Slice(0, Mirror.Size), value);

        internal override void FromMirror(ref string value, ReadOnlySpan<byte> mirror) => value = InlineText.Read(mirror.Slice(0, Mirror.Size));
    }

    /// <summary>A transient member. It is copied as it is; the field that owns it never asks to save or mirror it.</summary>
    internal sealed class OpaqueShape<T> : FieldShape<T>
    {
        internal override FieldType Mirror { get; } = FieldType.Struct(0);

        internal override bool CanResetTo(ref T fresh) => !IsOwnObject(fresh);

        internal override void Copy(ref T from, ref T to, bool shareTransient) => to = shareTransient || !IsOwnObject(to) ? from : to;

        internal override void Save(ref T value, SaveWriter writer) => throw new NotSupportedException();

        internal override void Load(ref T value, SavedValue saved, Conversion conversion) => throw new NotSupportedException();

        internal override bool ToMirror(ref T value, Span<byte> mirror) => throw new NotSupportedException();

        internal override void FromMirror(ref T value, ReadOnlySpan<byte> mirror) => throw new NotSupportedException();

        private static bool IsOwnObject(T value) =>
            RuntimeHelpers.IsReferenceOrContainsReferences<T>() && value is not string && !EqualityComparer<T>.Default.Equals(value, default!);
    }
}
