#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;

// C# has no integer type parameters, so each size is a type of its own that forwards to InlineList.
namespace Tickstone
{
    /// <summary>Up to 4 elements, stored inline so that a component stays unmanaged.</summary>
    /// <typeparam name="T">The elements' type.</typeparam>
    [DebuggerDisplay("Count = {Count}"), DebuggerTypeProxy(typeof(ItemsView))]
    public struct FixedList4<T> : IReadOnlyList<T>
        where T : unmanaged
    {
        private InlineList<T, Two<Two<T>>> list;

        /// <summary>The most elements that it holds.</summary>
        public readonly int Capacity => 4;

        /// <inheritdoc/>
        public readonly int Count => list.Count;

        /// <summary>The element at an index.</summary>
        public T this[int index] { readonly get => list.At(index); set => list.At(index) = value; }

        /// <summary>Appends an element, or throws if the list is full.</summary>
        public void Add(T item) => list.Insert(Count, item);

        /// <summary>Appends an element, unless the list is full.</summary>
        public bool TryAdd(T item) => list.TryInsert(Count, item);

        /// <summary>Inserts an element, or throws if the list is full.</summary>
        public void Insert(int index, T item) => list.Insert(index, item);

        /// <summary>Removes the first element that equals this one, if any does.</summary>
        public bool Remove(T item) => list.Remove(item);

        /// <summary>Removes an element, keeping the order of the rest.</summary>
        public void RemoveAt(int index) => list.RemoveAt(index);

        /// <summary>Removes every element.</summary>
        public void Clear() => list = default;

        /// <summary>The index of the first element that equals this one, or -1.</summary>
        public readonly int IndexOf(T item) => list.IndexOf(item);

        /// <summary>Copies the elements.</summary>
        public readonly void CopyTo(Span<T> destination) => list.Items.CopyTo(destination);

        /// <summary>Walks the elements without allocating.</summary>
        public readonly FixedListEnumerator<FixedList4<T>, T> GetEnumerator() => new FixedListEnumerator<FixedList4<T>, T>(in this);

        readonly IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        readonly IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>Up to 8 elements, stored inline so that a component stays unmanaged.</summary>
    /// <typeparam name="T">The elements' type.</typeparam>
    [DebuggerDisplay("Count = {Count}"), DebuggerTypeProxy(typeof(ItemsView))]
    public struct FixedList8<T> : IReadOnlyList<T>
        where T : unmanaged
    {
        private InlineList<T, Two<Two<Two<T>>>> list;

        /// <summary>The most elements that it holds.</summary>
        public readonly int Capacity => 8;

        /// <inheritdoc/>
        public readonly int Count => list.Count;

        /// <summary>The element at an index.</summary>
        public T this[int index] { readonly get => list.At(index); set => list.At(index) = value; }

        /// <summary>Appends an element, or throws if the list is full.</summary>
        public void Add(T item) => list.Insert(Count, item);

        /// <summary>Appends an element, unless the list is full.</summary>
        public bool TryAdd(T item) => list.TryInsert(Count, item);

        /// <summary>Inserts an element, or throws if the list is full.</summary>
        public void Insert(int index, T item) => list.Insert(index, item);

        /// <summary>Removes the first element that equals this one, if any does.</summary>
        public bool Remove(T item) => list.Remove(item);

        /// <summary>Removes an element, keeping the order of the rest.</summary>
        public void RemoveAt(int index) => list.RemoveAt(index);

        /// <summary>Removes every element.</summary>
        public void Clear() => list = default;

        /// <summary>The index of the first element that equals this one, or -1.</summary>
        public readonly int IndexOf(T item) => list.IndexOf(item);

        /// <summary>Copies the elements.</summary>
        public readonly void CopyTo(Span<T> destination) => list.Items.CopyTo(destination);

        /// <summary>Walks the elements without allocating.</summary>
        public readonly FixedListEnumerator<FixedList8<T>, T> GetEnumerator() => new FixedListEnumerator<FixedList8<T>, T>(in this);

        readonly IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        readonly IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>Up to 16 elements, stored inline so that a component stays unmanaged.</summary>
    /// <typeparam name="T">The elements' type.</typeparam>
    [DebuggerDisplay("Count = {Count}"), DebuggerTypeProxy(typeof(ItemsView))]
    public struct FixedList16<T> : IReadOnlyList<T>
        where T : unmanaged
    {
        private InlineList<T, Two<Two<Two<Two<T>>>>> list;

        /// <summary>The most elements that it holds.</summary>
        public readonly int Capacity => 16;

        /// <inheritdoc/>
        public readonly int Count => list.Count;

        /// <summary>The element at an index.</summary>
        public T this[int index] { readonly get => list.At(index); set => list.At(index) = value; }

        /// <summary>Appends an element, or throws if the list is full.</summary>
        public void Add(T item) => list.Insert(Count, item);

        /// <summary>Appends an element, unless the list is full.</summary>
        public bool TryAdd(T item) => list.TryInsert(Count, item);

        /// <summary>Inserts an element, or throws if the list is full.</summary>
        public void Insert(int index, T item) => list.Insert(index, item);

        /// <summary>Removes the first element that equals this one, if any does.</summary>
        public bool Remove(T item) => list.Remove(item);

        /// <summary>Removes an element, keeping the order of the rest.</summary>
        public void RemoveAt(int index) => list.RemoveAt(index);

        /// <summary>Removes every element.</summary>
        public void Clear() => list = default;

        /// <summary>The index of the first element that equals this one, or -1.</summary>
        public readonly int IndexOf(T item) => list.IndexOf(item);

        /// <summary>Copies the elements.</summary>
        public readonly void CopyTo(Span<T> destination) => list.Items.CopyTo(destination);

        /// <summary>Walks the elements without allocating.</summary>
        public readonly FixedListEnumerator<FixedList16<T>, T> GetEnumerator() => new FixedListEnumerator<FixedList16<T>, T>(in this);

        readonly IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        readonly IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>Up to 32 elements, stored inline so that a component stays unmanaged.</summary>
    /// <typeparam name="T">The elements' type.</typeparam>
    [DebuggerDisplay("Count = {Count}"), DebuggerTypeProxy(typeof(ItemsView))]
    public struct FixedList32<T> : IReadOnlyList<T>
        where T : unmanaged
    {
        private InlineList<T, Two<Two<Two<Two<Two<T>>>>>> list;

        /// <summary>The most elements that it holds.</summary>
        public readonly int Capacity => 32;

        /// <inheritdoc/>
        public readonly int Count => list.Count;

        /// <summary>The element at an index.</summary>
        public T this[int index] { readonly get => list.At(index); set => list.At(index) = value; }

        /// <summary>Appends an element, or throws if the list is full.</summary>
        public void Add(T item) => list.Insert(Count, item);

        /// <summary>Appends an element, unless the list is full.</summary>
        public bool TryAdd(T item) => list.TryInsert(Count, item);

        /// <summary>Inserts an element, or throws if the list is full.</summary>
        public void Insert(int index, T item) => list.Insert(index, item);

        /// <summary>Removes the first element that equals this one, if any does.</summary>
        public bool Remove(T item) => list.Remove(item);

        /// <summary>Removes an element, keeping the order of the rest.</summary>
        public void RemoveAt(int index) => list.RemoveAt(index);

        /// <summary>Removes every element.</summary>
        public void Clear() => list = default;

        /// <summary>The index of the first element that equals this one, or -1.</summary>
        public readonly int IndexOf(T item) => list.IndexOf(item);

        /// <summary>Copies the elements.</summary>
        public readonly void CopyTo(Span<T> destination) => list.Items.CopyTo(destination);

        /// <summary>Walks the elements without allocating.</summary>
        public readonly FixedListEnumerator<FixedList32<T>, T> GetEnumerator() => new FixedListEnumerator<FixedList32<T>, T>(in this);

        readonly IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        readonly IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>Up to 64 elements, stored inline so that a component stays unmanaged.</summary>
    /// <typeparam name="T">The elements' type.</typeparam>
    [DebuggerDisplay("Count = {Count}"), DebuggerTypeProxy(typeof(ItemsView))]
    public struct FixedList64<T> : IReadOnlyList<T>
        where T : unmanaged
    {
        private InlineList<T, Two<Two<Two<Two<Two<Two<T>>>>>>> list;

        /// <summary>The most elements that it holds.</summary>
        public readonly int Capacity => 64;

        /// <inheritdoc/>
        public readonly int Count => list.Count;

        /// <summary>The element at an index.</summary>
        public T this[int index] { readonly get => list.At(index); set => list.At(index) = value; }

        /// <summary>Appends an element, or throws if the list is full.</summary>
        public void Add(T item) => list.Insert(Count, item);

        /// <summary>Appends an element, unless the list is full.</summary>
        public bool TryAdd(T item) => list.TryInsert(Count, item);

        /// <summary>Inserts an element, or throws if the list is full.</summary>
        public void Insert(int index, T item) => list.Insert(index, item);

        /// <summary>Removes the first element that equals this one, if any does.</summary>
        public bool Remove(T item) => list.Remove(item);

        /// <summary>Removes an element, keeping the order of the rest.</summary>
        public void RemoveAt(int index) => list.RemoveAt(index);

        /// <summary>Removes every element.</summary>
        public void Clear() => list = default;

        /// <summary>The index of the first element that equals this one, or -1.</summary>
        public readonly int IndexOf(T item) => list.IndexOf(item);

        /// <summary>Copies the elements.</summary>
        public readonly void CopyTo(Span<T> destination) => list.Items.CopyTo(destination);

        /// <summary>Walks the elements without allocating.</summary>
        public readonly FixedListEnumerator<FixedList64<T>, T> GetEnumerator() => new FixedListEnumerator<FixedList64<T>, T>(in this);

        readonly IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        readonly IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
