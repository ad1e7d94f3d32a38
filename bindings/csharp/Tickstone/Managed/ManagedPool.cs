#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>
    /// One world's values of one managed component. The native library decides which entities have the component, and the
    /// pool follows its events. So commands, prefabs, the hierarchy and replication all work without knowing of the pool.
    /// </summary>
    internal abstract class ManagedPool
    {
        protected ManagedPool(Store store) => Store = store;

        public Store Store { get; }

        /// <summary>How often a networked member was longer than its capacity when it was mirrored.</summary>
        public long Truncations { get; protected set; }

        public abstract bool IsEmpty { get; }

        public abstract bool HasOnRelease { get; }

        /// <summary>Whether entities that gain the component get what <see cref="Prepare"/> made for them.</summary>
        public bool UsesPrepared { get; set; }

        /// <summary>Gives an entity a value, made as its native value says. No hook runs yet.</summary>
        public abstract void Attach(Entity entity, ReadOnlySpan<byte> native);

        /// <summary>Takes an entity's value away. No hook runs yet.</summary>
        public abstract void Detach(Entity entity);

        /// <summary>Removes the component from every entity. The values are detached when the events arrive.</summary>
        public abstract void RemoveAll();

        /// <summary>Runs the hooks that are due, and returns whether there were any.</summary>
        public abstract bool RunHooks(Faults faults);

        /// <summary>Forgets a staged value, whose command was played or discarded.</summary>
        public abstract void Unstage(int ticket);

        /// <summary>Replaces the entity references in a staged value.</summary>
        public abstract void MapStaged(int ticket, Func<Entity, Entity> map);

        public abstract void Trim(bool now);

        /// <summary>Copies the networked members into the native values, for them to be sent.</summary>
        public abstract void WriteMirrors();

        /// <summary>Does so for one entity, which has a value.</summary>
        public abstract void WriteMirror(Entity entity);

        /// <summary>Copies every native value into the networked members.</summary>
        public abstract void ReadMirrors();

        /// <summary>Copies an entity's native value into the networked members, if it has one.</summary>
        public abstract void ReadMirror(Entity entity);

        /// <summary>Writes each entity and its value, in order of index.</summary>
        public abstract void Save(SaveWriter writer);

        /// <summary>Makes the value that an entity will have after a restore.</summary>
        public abstract void Prepare(Entity entity, SavedValue saved, Conversion conversion);

        /// <summary>Ends a restore, and lets go of the values that no entity took.</summary>
        public abstract void DiscardPrepared();
    }

    internal sealed unsafe class ManagedPool<T> : ManagedPool
        where T : IManagedComponent
    {
        private const int PageBits = 6;
        private const int PageSize = 1 << PageBits;
        private const int MirrorOffset = ManagedComponentType<T>.MirrorOffset;

        private readonly ManagedComponentType<T> type;

        /// <summary>It is also the lock for staging, which any thread may do.</summary>
        private readonly Recycler<T> recycler;

        /// <summary>The values that commands will add, by ticket. The owner is whoever got the value itself, and not a copy.</summary>
        private readonly List<Entry> staged = new List<Entry> { default };
        private readonly Stack<int> freeTickets = new Stack<int>();
        private readonly Queue<Entity> toLoad = new Queue<Entity>();
        private readonly Queue<Entry> toRelease = new Queue<Entry>();
        private readonly byte[] mirror;

        /// <summary>The values by entity index. They never move, so a <c>ref</c> to one survives growth.</summary>
        private Entry[]?[] pages = Array.Empty<Entry[]?>();
        private int count;
        private Dictionary<ulong, Entry>? prepared;

        /// <summary>The most hooks that were due at once: since the queues were last trimmed, and since the last call of Trim.</summary>
        private int mostDue, mostDueLately;

        public ManagedPool(Store store, ManagedComponentType<T> type)
            : base(store)
        {
            this.type = type;
            recycler = new Recycler<T>(type.Shape);
            mirror = new byte[type.Shape.Mirror.Size];
        }

        public override bool IsEmpty => count == 0;

        public override bool HasOnRelease => type.OnRelease != null;

        /// <summary>The value of an entity that is known to have one.</summary>
        public ref T this[Entity entity]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref EntryOf(entity).Item.Value;
        }

        /// <summary>Keeps a value for a command, fills the command's native value, and returns the ticket that it names.</summary>
        public int Stage(T value, Span<byte> native)
        {
            native.Clear();
            type.Shape.ToMirror(ref value, native.Slice(MirrorOffset));
            lock (recycler)
            {
                if (!freeTickets.TryPop(out int ticket))
                {
                    ticket = staged.Count;
                    staged.Add(default);
                }

                staged[ticket] = new Entry { Item = recycler.Adopt(value) };
                Raw.Write(native, (ulong)ticket);
                return ticket;
            }
        }

        public override void Unstage(int ticket)
        {
            lock (recycler)
            {
                recycler.Return(staged[ticket].Item);
                staged[ticket] = default;
                freeTickets.Push(ticket);
            }
        }

        public override void MapStaged(int ticket, Func<Entity, Entity> map)
        {
            lock (recycler)
            {
                Entry entry = staged[ticket];
                type.Shape.MapEntities(ref entry.Item.Value, map);
                staged[ticket] = entry;
            }
        }

        public override void Attach(Entity entity, ReadOnlySpan<byte> native)
        {
            int page = (int)(entity.Index >> PageBits);
            if (page >= pages.Length)
            {
                Array.Resize(ref pages, Math.Max(page + 1, pages.Length * 2));
            }

            pages[page] ??= new Entry[PageSize];
            lock (recycler)
            {
                EntryOf(entity) = new Entry { Item = Make(entity, native), Owner = entity };
            }

            count++;
            if (type.OnLoad != null)
            {
                toLoad.Enqueue(entity);
            }

            // Copies of this entity will carry its native value, and find their original through it.
            var source = (Entity*)Store.Find(entity);
            if (source != null)
            {
                *source = entity;
            }
        }

        public override void Detach(Entity entity)
        {
            if (Holds(entity))
            {
                toRelease.Enqueue(EntryOf(entity));
                EntryOf(entity) = default;
                count--;
            }
        }

        public override void RemoveAll()
        {
            for (uint index = 0; TryNext(ref index, out Entity entity); index++)
            {
                Errors.Check(Interop.Native.tks_remove(Store.World.Handle, entity.Bits, Store.Id));
            }
        }

        public override bool RunHooks(Faults faults)
        {
            bool any = toRelease.Count + toLoad.Count > 0;
            mostDueLately = Math.Max(mostDueLately, toRelease.Count + toLoad.Count);
            while (toRelease.TryDequeue(out Entry gone))
            {
                // A value that came and went between two calls still hears of both.
                Call(gone.IsLoaded ? null : type.OnLoad, ref gone, faults);
                Call(type.OnRelease, ref gone, faults);
                lock (recycler)
                {
                    recycler.Return(gone.Item);
                }
            }

            while (toLoad.TryDequeue(out Entity entity))
            {
                if (Holds(entity) && !EntryOf(entity).IsLoaded)
                {
                    EntryOf(entity).IsLoaded = true;
                    Call(type.OnLoad, ref EntryOf(entity), faults);
                }
            }

            return any;
        }

        public override void Trim(bool now)
        {
            lock (recycler)
            {
                recycler.Trim(now);
            }

            // An empty page may be needed again next tick, so a ticking world keeps some.
            int allowed = now ? 0 : 256;
            for (int page = 0; page < pages.Length; page++)
            {
                if (pages[page] is Entry[] entries && IsVacant(entries) && allowed-- <= 0)
                {
                    pages[page] = null;
                }
            }

            mostDue = Math.Max(mostDue, mostDueLately);
            if (now || mostDue > Math.Max(mostDueLately * 4, EventQueues.Burst))
            {
                toLoad.TrimExcess();
                toRelease.TrimExcess();
                mostDue = 0;
            }

            mostDueLately = 0;
        }

        public override void WriteMirrors()
        {
            for (uint index = 0; mirror.Length > 0 && TryNext(ref index, out Entity entity); index++)
            {
                WriteMirror(entity);
            }
        }

        public override void WriteMirror(Entity entity)
        {
            Truncations += FillMirror(entity) ? 0 : 1;
            if (!NativeMirror(Store.Get(entity)).SequenceEqual(mirror))
            {
                mirror.CopyTo(NativeMirror(Store.GetForWriting(entity)));
            }
        }

        public override void ReadMirrors()
        {
            for (uint index = 0; mirror.Length > 0 && TryNext(ref index, out Entity entity); index++)
            {
                ReadMirror(entity);
            }
        }

        public override void ReadMirror(Entity entity)
        {
            if (!Holds(entity))
            {
                return;
            }

            // Reading a string or a list allocates, so members that are the same are left alone.
            FillMirror(entity);
            ValueField[] fields = type.Shape.Mirror.Fields;
            Span<byte> native = NativeMirror(Store.Get(entity));
            for (int field = 0; field < fields.Length; field++)
            {
                Span<byte> member = native.Slice(fields[field].Offset, fields[field].Type.Size);
                if (!member.SequenceEqual(mirror.AsSpan(fields[field].Offset, member.Length)))
                {
                    type.Shape.Mirrored[field].FromMirror(ref this[entity], member);
                }
            }
        }

        public void RaiseReplicated(ReplicatedHook<T> hook, Entity entity, int field, ReadOnlySpan<byte> oldMirror)
        {
            if (!Holds(entity))
            {
                return;
            }

            Pooled<T> old;
            lock (recycler)
            {
                old = recycler.Take();
            }

            try
            {
                type.Shape.Mirrored[field].FromMirror(ref old.Value, oldMirror.Slice(type.Shape.Mirror.Fields[field].Offset));
                hook(in old.Value, ref this[entity], entity, Store.World);
            }
            finally
            {
                lock (recycler)
                {
                    recycler.Return(old);
                }
            }
        }

        public override void Save(SaveWriter writer)
        {
            int start = writer.Begin(FieldKind.List);
            for (uint index = 0; TryNext(ref index, out Entity entity); index++)
            {
                writer.Leaf(FieldKind.Entity, Raw.Bytes(ref entity));
                type.Shape.Save(ref this[entity], writer);
            }

            writer.End(start);
        }

        public override void Prepare(Entity entity, SavedValue saved, Conversion conversion)
        {
            Entry entry = default;
            lock (recycler)
            {
                entry.Item = recycler.TakeUnshared();
            }

            try
            {
                type.Shape.Load(ref entry.Item.Value, saved, conversion);
            }
            finally
            {
                (prepared ??= new Dictionary<ulong, Entry>())[entity.Bits] = entry;
            }
        }

        public override void DiscardPrepared()
        {
            Dictionary<ulong, Entry>? unused = prepared;
            (prepared, UsesPrepared) = (null, false);
            if (unused == null)
            {
                return;
            }

            lock (recycler)
            {
                foreach (Entry entry in unused.Values)
                {
                    recycler.Return(entry.Item);
                }
            }
        }

        private static bool IsVacant(Entry[] entries)
        {
            for (int index = 0; index < entries.Length; index++)
            {
                if (!entries[index].Owner.IsNull)
                {
                    return false;
                }
            }

            return true;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ref Entry EntryOf(Entity entity) => ref pages[entity.Index >> PageBits]![entity.Index & (PageSize - 1)];

        private bool Holds(Entity entity) =>
            !entity.IsNull && entity.Index >> PageBits < pages.Length && pages[entity.Index >> PageBits] != null && EntryOf(entity).Owner == entity;

        /// <summary>Finds the first entity with a value at or after an index.</summary>
        private bool TryNext(ref uint index, out Entity entity)
        {
            for (; index >> PageBits < pages.Length; index++)
            {
                if (pages[index >> PageBits] is not Entry[] page)
                {
                    index |= PageSize - 1;
                }
                else if (!(entity = page[index & (PageSize - 1)].Owner).IsNull)
                {
                    return true;
                }
            }

            entity = Entity.Null;
            return false;
        }

        /// <summary>The source is a ticket, or the entity that this one is a copy of, or zero.</summary>
        private Pooled<T> Make(Entity entity, ReadOnlySpan<byte> native)
        {
            if (UsesPrepared && prepared != null && prepared.Remove(entity.Bits, out Entry restored))
            {
                return restored.Item;
            }

            Entity source = Raw.Read<Entity>(native);
            if (source.IsPlaceholder && source.Index < staged.Count)
            {
                Entry waiting = staged[(int)source.Index];
                if (waiting.Owner.IsNull)
                {
                    staged[(int)source.Index] = new Entry { Owner = entity };
                    return waiting.Item;
                }

                source = waiting.Owner;
            }

            if (Holds(source))
            {
                return type.Shape.HasEntities ? CopyWithEntities(entity, source) : recycler.Copy(ref this[source]);
            }

            Pooled<T> fresh = recycler.Take();
            if (!native.Slice(MirrorOffset).SequenceEqual(type.Default.AsSpan(MirrorOffset)))
            {
                type.Shape.FromMirror(ref fresh.Value, native.Slice(MirrorOffset));
            }

            return fresh;
        }

        private Pooled<T> CopyWithEntities(Entity entity, Entity source)
        {
            // When one buffer copies a copy, the source is still the first original.
            Copies copies = Store.World.Pools.Copies;
            Entity original = copies.Select(entity);
            Pooled<T> copy = recycler.Copy(ref this[Holds(original) ? original : source]);
            type.Shape.MapEntities(ref copy.Value, copies.Map);
            return copy;
        }

        private bool FillMirror(Entity entity)
        {
            mirror.AsSpan().Clear();
            return type.Shape.ToMirror(ref this[entity], mirror);
        }

        private Span<byte> NativeMirror(byte* native) => new Span<byte>(native + MirrorOffset, mirror.Length);

        private void Call(LifetimeHook<T>? hook, ref Entry entry, Faults faults)
        {
            try
            {
                hook?.Invoke(ref entry.Item.Value, entry.Owner, Store.World);
            }
            catch (Exception fault)
            {
                faults.Add(hook!, fault);
            }
        }

        private struct Entry
        {
            public Pooled<T> Item;
            public Entity Owner;
            public bool IsLoaded;
        }
    }
}
