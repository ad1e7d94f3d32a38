#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tickstone
{
    /// <summary>Walks a copy of a fixed list.</summary>
    /// <typeparam name="TList">The list's type.</typeparam>
    /// <typeparam name="T">The elements' type.</typeparam>
    public struct FixedListEnumerator<TList, T> : IEnumerator<T>
        where TList : unmanaged, IReadOnlyList<T>
    {
        private TList list;
        private int index;

        internal FixedListEnumerator(in TList list)
        {
            this.list = list;
            index = -1;
        }

        /// <inheritdoc/>
        public T Current => list[index];

        object? IEnumerator.Current => Current;

        /// <inheritdoc/>
        public bool MoveNext() => ++index < list.Count;

        /// <inheritdoc/>
        public void Reset() => index = -1;

        readonly void IDisposable.Dispose()
        {
        }
    }

    /// <summary>
    /// The one implementation of the fixed lists: a 32-bit count, then <typeparamref name="TRoom"/> cut into elements.
    /// It hands out no span, because C# 9 would let a span outlive a list on the stack.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct InlineList<T, TRoom>
        where T : unmanaged
        where TRoom : unmanaged
    {
        private uint count;
        private TRoom room;

        public static int Capacity => sizeof(TRoom) / sizeof(T);

        /// <summary>The stored count is clamped, since memory can hold anything.</summary>
        public readonly int Count => (int)Math.Min(count, (uint)Capacity);

        public readonly ReadOnlySpan<T> Items => Slots.Slice(0, Count);

        private readonly Span<T> Slots
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get
            {
                fixed (TRoom* first = &room)
                {
                    return MemoryMarshal.CreateSpan(ref *(T*)first, Capacity);
                }
            }
        }

        public readonly ref T At(int index) => ref Slots[(uint)index < (uint)Count ? index : throw Errors.Index(index, Count)];

        public bool TryInsert(int index, T item)
        {
            int length = Count;
            if ((uint)index > (uint)length)
            {
                throw Errors.Index(index, length);
            }

            if (length == Capacity)
            {
                return false;
            }

            Slots.Slice(index, length - index).CopyTo(Slots.Slice(index + 1));
            Slots[index] = item;
            count = (uint)length + 1;
            return true;
        }

        public void Insert(int index, T item)
        {
            if (!TryInsert(index, item))
            {
                throw new InvalidOperationException($"The list is full at {Capacity} elements. Use a larger FixedList, or TryAdd.");
            }
        }

        public void RemoveAt(int index)
        {
            At(index) = default;
            int last = Count - 1;
            Slots.Slice(index + 1, last - index).CopyTo(Slots.Slice(index));
            Slots[last] = default;
            count = (uint)last;
        }

        public bool Remove(T item)
        {
            int index = IndexOf(item);
            if (index >= 0)
            {
                RemoveAt(index);
            }

            return index >= 0;
        }

        public readonly int IndexOf(T item)
        {
            ReadOnlySpan<T> items = Items;
            for (int index = 0; index < items.Length; index++)
            {
                if (EqualityComparer<T>.Default.Equals(items[index], item))
                {
                    return index;
                }
            }

            return -1;
        }
    }

    /// <summary>Room for two values; nested, for any power of two.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal struct Two<T>
        where T : unmanaged
    {
        private T first;
        private T second;
    }
}
