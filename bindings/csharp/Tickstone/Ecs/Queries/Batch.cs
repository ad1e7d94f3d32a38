#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Matching entities whose values lie side by side. It and its spans are good until its query ends.</summary>
    public readonly unsafe struct Batch
    {
        private readonly OpenQuery query;
        private readonly int part;
        private readonly int start;
        private readonly int matchedBefore;

        internal Batch(OpenQuery query, int part, int start, int count, int matchedBefore)
        {
            this.query = query;
            this.part = part;
            this.start = start;
            this.matchedBefore = matchedBefore;
            Count = count;
        }

        /// <summary>How many entities it has, which is the length of each span.</summary>
        public int Count { get; }

        /// <summary>How many of the query's entities come before it.</summary>
        public int FirstIndex => (int)Rows->matched_before + matchedBefore;

        /// <summary>The entities.</summary>
        public ReadOnlySpan<Entity> Entities => new ReadOnlySpan<Entity>((Entity*)Rows->entities + start, Count);

        private TksBatch* Rows => query.Iteration.Batches + part;

        /// <summary>The values of a component that the query reads or writes; empty if it is optional and these entities lack it.</summary>
        public ReadOnlySpan<T> Read<T>()
            where T : unmanaged, IValueComponent => Values<T>(TermFlags.Read);

        /// <summary>The values of a component that the query writes; empty if it is optional and these entities lack it.</summary>
        public Span<T> Write<T>()
            where T : unmanaged, IValueComponent => Values<T>(TermFlags.Write);

        /// <summary>The value of a <see cref="Storage.Shared"/> component that the query reads.</summary>
        public ref readonly T Shared<T>()
            where T : unmanaged, IValueComponent
        {
            TksBatchColumn* column = Column<T>(TermFlags.Read, out Term term);
            if (term.Store.Type.Storage != Storage.Shared)
            {
                throw Misuse($"'{term.Store.Type}' does not have Shared storage. Use Read<{typeof(T).Name}>().");
            }

            return ref *term.Store.As<T>(column->data != null ? (byte*)column->data : Errors.ThrowNoValue(typeof(T)));
        }

        /// <summary>Whether these entities have one of the query's components, enabled. All of them do, or none.</summary>
        public bool Has<T>()
            where T : IEcsComponent => IsPresent(Column<T>(TermFlags.None, out _));

        /// <summary>Where the span of <see cref="Read{T}"/> starts, for an engine's own array type. It never moves while the query is open.</summary>
        public IntPtr Address<T>()
            where T : unmanaged, IValueComponent
        {
            fixed (T* first = Read<T>())
            {
                return (IntPtr)first;
            }
        }

        private static TickstoneException Misuse(string message) => new TickstoneException(ErrorKind.InvalidArgument, message);

        private bool IsPresent(TksBatchColumn* column) => column->data != null && (column->present == null || Raw.IsSet(column->present, (uint)start));

        private Span<T> Values<T>(TermFlags access)
            where T : unmanaged, IValueComponent
        {
            TksBatchColumn* column = Column<T>(access, out Term term);
            if (column->stride == 0)
            {
                throw Misuse(term.Store.IsTag
                    ? $"'{term.Store.Type}' is a tag, which has no value. Use Has<{typeof(T).Name}>()."
                    : $"'{term.Store.Type}' is shared, so a batch has one value of it. Use Shared<{typeof(T).Name}>().");
            }

            if (term.Has(TermFlags.Optional) && !IsPresent(column))
            {
                return default;
            }

            long row = column->index == null ? start : (long)column->index[Entities[0].Index];
            return new Span<T>((T*)column->data + row, Count);
        }

        private TksBatchColumn* Column<T>(TermFlags access, out Term term)
            where T : IEcsComponent
        {
            Query owner = query.Iteration.Query;
            int index = Term.IndexOf(owner.Terms, owner.World.StoreOf<T>());
            if (index < 0 || (owner.Terms[index].Flags & access) != access)
            {
                string call = access == TermFlags.None ? "ReadOptional" : access.ToString();
                throw Misuse($"{owner} does not allow that use of '{typeof(T).Name}'. Add .{call}<{typeof(T).Name}>() to it.");
            }

            term = owner.Terms[index];
            return Rows->columns + index;
        }
    }
}
