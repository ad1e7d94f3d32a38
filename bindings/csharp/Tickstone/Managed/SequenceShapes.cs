#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>An array or a list. Its elements are always made anew, so none is shared with an earlier value.</summary>
    internal abstract class SequenceShape<TSequence, T> : FieldShape<TSequence>
        where TSequence : class
    {
        private readonly FieldShape<T> element;

        protected SequenceShape(FieldShape<T> element, int capacity)
        {
            this.element = element;
            Mirror = FieldType.List(element.Mirror, capacity);
        }

        internal override FieldType Mirror { get; }

        internal override bool CanResetTo(ref TSequence fresh)
        {
            bool can = true;
            for (int index = 0; index < Count(fresh); index++)
            {
                T item = Get(fresh, index);
                can &= element.CanResetTo(ref item);
            }

            return can;
        }

        internal override void Copy(ref TSequence from, ref TSequence to, bool shareTransient)
        {
            int count = Count(from);
            to = Resized(to, count);
            for (int index = 0; index < count; index++)
            {
                T item = Get(from, index), copy = default!;
                element.Copy(ref item, ref copy, shareTransient);
                Set(to, index, copy);
            }
        }

        internal override void Save(ref TSequence value, SaveWriter writer)
        {
            int start = writer.Begin(FieldKind.List);
            for (int index = 0; index < Count(value); index++)
            {
                T item = Get(value, index);
                element.Save(ref item, writer);
            }

            writer.End(start);
        }

        internal override void Load(ref TSequence value, SavedValue saved, Conversion conversion)
        {
            if (!conversion.Accepts(saved, FieldKind.List))
            {
                return;
            }

            value = Resized(value, saved.Count);
            int index = 0;
            foreach (SavedValue savedItem in saved)
            {
                T item = default!;
                element.Load(ref item, savedItem, conversion);
                Set(value, index++, item);
            }
        }

        internal override bool MapEntities(ref TSequence value, Func<Entity, Entity> map)
        {
            bool changed = false;
            for (int index = 0; index < Count(value); index++)
            {
                T item = Get(value, index);
                if (element.MapEntities(ref item, map))
                {
                    Set(value, index, item);
                    changed = true;
                }
            }

            return changed;
        }

        internal override bool ToMirror(ref TSequence value, Span<byte> mirror)
        {
            int count = Math.Min(Count(value), Mirror.Capacity);
            bool fits = count == Count(value);
            MemoryMarshal.Write(mirror, ref count);
            for (int index = 0; index < count; index++)
            {
                T item = Get(value, index);
                fits &= element.ToMirror(ref item, mirror.Slice(Mirror.OffsetOf(index)));
            }

            return fits;
        }

        internal override void FromMirror(ref TSequence value, ReadOnlySpan<byte> mirror)
        {
            int count = Mirror.CountIn(mirror);
            value = Resized(value, count);
            for (int index = 0; index < count; index++)
            {
                T item = default!;
                element.FromMirror(ref item, mirror.Slice(Mirror.OffsetOf(index)));
                Set(value, index, item);
            }
        }

        // Not IList<T>: an array's generic interfaces are made at run time, which players without a JIT cannot always do.
        protected abstract int Count(TSequence sequence);

        protected abstract T Get(TSequence sequence, int index);

        protected abstract void Set(TSequence sequence, int index, T item);

        protected abstract TSequence Resized(TSequence? sequence, int count);
    }

    internal sealed class ArrayShape<T> : SequenceShape<T[], T>
    {
        public ArrayShape(FieldShape<T> element, int capacity)
            : base(element, capacity)
        {
        }

        protected override int Count(T[] sequence) => sequence.Length;

        protected override T Get(T[] sequence, int index) => sequence[index];

        protected override void Set(T[] sequence, int index, T item) => sequence[index] = item;

        protected override T[] Resized(T[]? sequence, int count) => sequence?.Length == count ? sequence : new T[count];
    }

    internal sealed class ListShape<T> : SequenceShape<List<T>, T>
    {
        public ListShape(FieldShape<T> element, int capacity)
            : base(element, capacity)
        {
        }

        protected override int Count(List<T> sequence) => sequence.Count;

        protected override T Get(List<T> sequence, int index) => sequence[index];

        protected override void Set(List<T> sequence, int index, T item) => sequence[index] = item;

        protected override List<T> Resized(List<T>? sequence, int count)
        {
            sequence ??= new List<T>(count);
            sequence.Clear();
            while (sequence.Count < count)
            {
                sequence.Add(default!);
            }

            return sequence;
        }
    }
}
