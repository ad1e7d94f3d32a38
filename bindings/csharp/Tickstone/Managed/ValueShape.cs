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

        internal override void Load(ref T value, SavedValue saved) => ValueSaver.Load(Mirror, Raw.Bytes(ref value), saved);

        internal override bool ToMirror(ref T value, Span<byte> mirror)
        {
            Raw.Bytes(ref value).CopyTo(mirror);
            return true;
        }

        internal override void FromMirror(ref T value, ReadOnlySpan<byte> mirror) => value = MemoryMarshal.Read<T>(mirror);
    }

    /// <summary>Saves unmanaged values field by field, so that padding never counts.</summary>
    internal static class ValueSaver
    {
        public static void Save(FieldType type, ReadOnlySpan<byte> value, SaveWriter writer)
        {
            value = value.Slice(0, type.Size);
            if (type.Kind == FieldKind.Struct)
            {
                int start = writer.Begin(SavedKind.Object);
                foreach (ValueField field in type.Fields)
                {
                    if (!field.Transient)
                    {
                        writer.Text(field.Name);
                        Save(field.Type, value.Slice(field.Offset), writer);
                    }
                }

                writer.End(start);
            }
            else if (type.Element is FieldType element)
            {
                int start = writer.Begin(SavedKind.List);
                long count = type.Kind == FieldKind.List ? Math.Min(MemoryMarshal.Read<uint>(value), type.Capacity) : type.Capacity;
                for (int index = 0; index < count; index++)
                {
                    Save(element, value.Slice(type.First + (index * element.Size)), writer);
                }

                writer.End(start);
            }
            else
            {
                SaveLeaf(type, value, writer);
            }
        }

        /// <summary>Reads what the saved value has in common with the type, and leaves the rest as it is.</summary>
        public static void Load(FieldType type, Span<byte> value, SavedValue saved)
        {
            value = value.Slice(0, type.Size);
            if (type.Kind == FieldKind.Struct)
            {
                foreach (ValueField field in type.Fields)
                {
                    if (saved.TryFind(field, out SavedValue member))
                    {
                        Load(field.Type, value.Slice(field.Offset), member);
                    }
                }
            }
            else if (type.Element != null)
            {
                LoadElements(type, value, saved);
            }
            else if (type.Kind == FieldKind.String)
            {
                InlineText.Write(value, saved.Kind == SavedKind.Text ? saved.Text : "");
            }
            else if (saved.IsNumber)
            {
                long bits = type.Kind == FieldKind.F32 ? BitConverter.SingleToInt32Bits((float)saved.Real)
                    : type.Kind == FieldKind.F64 ? BitConverter.DoubleToInt64Bits(saved.Real)
                    : type.Kind == FieldKind.Bool ? (saved.Integer == 0 ? 0 : 1)
                    : saved.Integer;
                Raw.Bytes(ref bits).Slice(0, type.Size).CopyTo(value);
            }
        }

        private static void SaveLeaf(FieldType type, ReadOnlySpan<byte> value, SaveWriter writer)
        {
            if (type.Kind == FieldKind.String)
            {
                writer.Leaf(SavedKind.Text, InlineText.Utf8(value));
            }
            else if (type.Kind is FieldKind.F32 or FieldKind.F64)
            {
                writer.Real(type.Kind == FieldKind.F32 ? MemoryMarshal.Read<float>(value) : MemoryMarshal.Read<double>(value));
            }
            else
            {
                long bits = 0;
                value.CopyTo(Raw.Bytes(ref bits));
                int unused = type.Kind is FieldKind.I8 or FieldKind.I16 or FieldKind.I32 ? 64 - (8 * type.Size) : 0;
                writer.Integer(bits << unused >> unused);
            }
        }

        private static void LoadElements(FieldType type, Span<byte> value, SavedValue saved)
        {
            if (saved.Kind != SavedKind.List)
            {
                return;
            }

            int count = 0;
            for (SavedValue.Children items = saved.GetEnumerator(); count < type.Capacity && items.MoveNext(); count++)
            {
                Load(type.Element!, value.Slice(type.First + (count * type.Element!.Size)), items.Current);
            }

            if (type.Kind == FieldKind.List)
            {
                MemoryMarshal.Write(value, ref count);
            }
        }
    }
}
