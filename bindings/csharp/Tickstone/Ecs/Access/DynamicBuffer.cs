#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>
    /// One entity's growable list, in native memory. The struct finds the list anew each time, so it is good for as long as
    /// the entity has it. Spans and refs to the elements last only until the list next grows.
    /// </summary>
    /// <typeparam name="T">The element.</typeparam>
    [DebuggerDisplay("Count = {Count}"), DebuggerTypeProxy(typeof(ItemsView))]
    public readonly unsafe struct DynamicBuffer<T> : IReadOnlyList<T>
        where T : unmanaged, IBufferElement
    {
        private readonly Store store;
        private readonly Entity entity;

        internal DynamicBuffer(Store store, Entity entity)
        {
            this.store = store;
            this.entity = entity;
        }

        /// <inheritdoc/>
        public int Count => AsReadOnlySpan().Length;

        /// <summary>The element at an index. The buffer now counts as changed.</summary>
        public ref T this[int index]
        {
            get
            {
                Span<T> elements = AsSpan();
                return ref elements[(uint)index < (uint)elements.Length ? index : throw Errors.Index(index, elements.Length)];
            }
        }

        T IReadOnlyList<T>.this[int index] => AsReadOnlySpan()[index];

        /// <summary>The elements, for writing. The buffer now counts as changed.</summary>
        public Span<T> AsSpan() => ElementsOf(store.GetForWriting(entity));

        /// <summary>The elements.</summary>
        public ReadOnlySpan<T> AsReadOnlySpan() => ElementsOf(store.Get(entity));

        /// <summary>Appends an element.</summary>
        public void Add(T element) => Lengthen(1)[0] = element;

        /// <summary>Appends elements, which may be this buffer's own.</summary>
        public void AddRange(ReadOnlySpan<T> elements)
        {
            // Growing would give away the memory that they are in.
            bool areOwn = AsReadOnlySpan().Overlaps(elements, out int first);
            Span<T> added = Lengthen(elements.Length);
            (areOwn ? AsReadOnlySpan().Slice(first, elements.Length) : elements).CopyTo(added);
        }

        /// <summary>Inserts an element before the one at an index.</summary>
        public void Insert(int index, T element)
        {
            int count = Count;
            Lengthen((uint)index <= (uint)count ? 1 : throw Errors.Index(index, count));
            Span<T> elements = AsSpan();
            elements.Slice(index, count - index).CopyTo(elements.Slice(index + 1));
            elements[index] = element;
        }

        /// <summary>Removes an element, keeping the order of the rest.</summary>
        public void RemoveAt(int index)
        {
            _ = this[index];
            Span<T> elements = AsSpan();
            elements.Slice(index + 1).CopyTo(elements.Slice(index));
            Truncate(elements.Length - 1);
        }

        /// <summary>Removes an element by moving the last into its place.</summary>
        public void SwapRemoveAt(int index)
        {
            int last = Count - 1;
            this[index] = this[last];
            Truncate(last);
        }

        /// <summary>Removes the last element, if there is one.</summary>
        public bool TryPop(out T element)
        {
            ReadOnlySpan<T> elements = AsReadOnlySpan();
            element = elements.IsEmpty ? default : elements[elements.Length - 1];
            if (!elements.IsEmpty)
            {
                Truncate(elements.Length - 1);
            }

            return !elements.IsEmpty;
        }

        /// <summary>Keeps at most this many elements.</summary>
        public void Truncate(int count)
        {
            var header = (TksBuffer*)store.GetForWriting(entity);
            header->length = Math.Min(header->length, (uint)(count >= 0 ? count : throw new ArgumentOutOfRangeException(nameof(count), count, "A count cannot be negative.")));
        }

        /// <summary>Removes every element, and keeps the memory.</summary>
        public void Clear() => Truncate(0);

        /// <summary>Walks the elements without allocating. The buffer must not grow meanwhile.</summary>
        public ReadOnlySpan<T>.Enumerator GetEnumerator() => AsReadOnlySpan().GetEnumerator();

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => new List<T>(AsReadOnlySpan().ToArray()).GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => AsReadOnlySpan().ToArray().GetEnumerator();

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static Span<T> ElementsOf(byte* header) => new Span<T>(((TksBuffer*)header)->data, (int)((TksBuffer*)header)->length);

        /// <summary>Adds elements, and returns them for the caller to fill.</summary>
        private Span<T> Lengthen(int more)
        {
            var header = (TksBuffer*)store.GetForWriting(entity);
            long length = header->length;
            if ((length + more) * sizeof(T) > header->capacity_bytes)
            {
                Errors.Check(Native.tks_buffer_reserve(store.View, header, (nuint)(length + more)));
            }

            header->length = (uint)(length + more);
            return new Span<T>((T*)header->data + length, more);
        }
    }
}
