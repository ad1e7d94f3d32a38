#nullable enable
using System;
using System.Runtime.InteropServices;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>Saves unmanaged values field by field, so that padding never counts.</summary>
    internal static class ValueSaver
    {
        public static void Save(FieldType type, ReadOnlySpan<byte> value, SaveWriter writer)
        {
            value = value.Slice(0, type.Size);
            if (type.Kind != FieldKind.Struct && type.Element == null)
            {
                writer.Leaf(type.Kind, type.Kind == FieldKind.String ? InlineText.Utf8(value) : value);
                return;
            }

            int start = writer.Begin(type.Kind);
            foreach (ValueField field in type.Fields)
            {
                if (!field.Transient)
                {
                    writer.Text(field.Name);
                    Save(field.Type, value.Slice(field.Offset), writer);
                }
            }

            for (int index = 0, count = type.CountIn(value); index < count; index++)
            {
                Save(type.Element!, value.Slice(type.OffsetOf(index)), writer);
            }

            writer.End(start);
        }

        /// <summary>Reads a saved value over a default one.</summary>
        public static void Load(FieldType type, Span<byte> value, SavedValue saved, Conversion conversion)
        {
            value = value.Slice(0, type.Size);
            if (saved.IsNull && type.Kind is FieldKind.String or FieldKind.List)
            {
                value.Clear();
            }

            if (!conversion.Accepts(saved, type.Kind))
            {
                return;
            }

            if (type.Kind == FieldKind.Struct)
            {
                LoadFields(type, value, saved, conversion);
            }
            else if (type.Element != null)
            {
                LoadElements(type, value, saved, conversion);
            }
            else if (type.Kind == FieldKind.String)
            {
                if (!InlineText.Write(value, saved.Text))
                {
                    conversion.Cut(saved.Payload.Length, type.Capacity);
                }
            }
            else if (type.Kind == saved.Kind)
            {
                saved.Payload.CopyTo(value);
            }
            else
            {
                var number = new SavedNumber(saved);
                conversion.Notes.Add($"{conversion.Member} was converted from {saved.Kind} to {type.Kind}");
                if (!number.Write(type.Kind, value))
                {
                    conversion.Lose($"is {number}, which {type.Kind} cannot hold", $"was clamped to the range of {type.Kind}");
                }
            }
        }

        private static void LoadFields(FieldType type, Span<byte> value, SavedValue saved, Conversion conversion)
        {
            SavedValue.Children members = saved.GetEnumerator();
            foreach (int taker in conversion.Match(saved, type.Fields))
            {
                if (members.MoveToValue() && taker >= 0)
                {
                    ValueField field = type.Fields[taker];
                    conversion.Enter(field.Name);
                    Load(field.Type, value.Slice(field.Offset), members.Current, conversion);
                    conversion.Leave();
                }
            }
        }

        private static void LoadElements(FieldType type, Span<byte> value, SavedValue saved, Conversion conversion)
        {
            int count = 0;
            bool isLost = false;
            foreach (SavedValue item in saved)
            {
                if (count < type.Capacity)
                {
                    Load(type.Element!, value.Slice(type.OffsetOf(count++)), item, conversion);
                }
                else
                {
                    // Zeros at the end of an array or vector are no information; in a list they are.
                    isLost |= saved.Kind == FieldKind.List || !item.IsZero;
                }
            }

            if (isLost)
            {
                conversion.Cut(saved.Count, type.Capacity);
            }

            if (type.Kind == FieldKind.List)
            {
                MemoryMarshal.Write(value, ref count);
            }
        }
    }
}
