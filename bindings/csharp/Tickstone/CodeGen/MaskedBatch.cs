#nullable enable
using System;
using System.Runtime.CompilerServices;
using Tickstone.Interop;

// These types check no bounds and no term's type: the generator writes the only code that uses them.
namespace Tickstone.CodeGen
{
    /// <summary>Consecutive rows of one table, of which those in the mask match a system's query.</summary>
    public readonly unsafe ref struct MaskedBatch
    {
        private readonly TksBatch* batch;
        private readonly SystemRunner system;

        internal MaskedBatch(TksBatch* batch, SystemRunner system)
        {
            this.batch = batch;
            this.system = system;
        }

        /// <summary>How many rows there are.</summary>
        public int Count => (int)batch->count;

        /// <summary>Whether every row matches, and so there is no mask.</summary>
        public bool IsDense => batch->mask == null;

        /// <summary>How many entities match in the batches before this one.</summary>
        public int FirstIndex => (int)batch->matched_before;

        /// <summary>The entity in each row.</summary>
        public DenseColumn<Entity> Entities => new DenseColumn<Entity>((Entity*)batch->entities);

        /// <summary>The position of the lowest set bit.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static int LowestBit(ulong bits) => Raw.LowestBit(bits);

        /// <summary>A bit for each of the 64 rows from a multiple of 64, set if it matches.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ulong MaskAt(int firstRow) => batch->mask[firstRow >> 6];

        /// <summary>The values of a required term in Table or Toggle storage.</summary>
        public DenseColumn<T> Dense<T>(int term)
            where T : unmanaged => new DenseColumn<T>((T*)batch->columns[term].data);

        /// <summary>The values of any term without references.</summary>
        public ValueColumn<T> Column<T>(int term)
            where T : unmanaged, IValueComponent => new ValueColumn<T>(batch->columns + term, (Entity*)batch->entities, StoreOf(term).IsTag);

        /// <summary>The value of a required term in Shared storage.</summary>
        public T Shared<T>(int term)
            where T : unmanaged => *(T*)batch->columns[term].data;

        /// <summary>The values of a required term that holds references.</summary>
        public ManagedColumn<T> ManagedColumn<T>(int term)
            where T : IManagedComponent => new ManagedColumn<T>((ManagedPool<T>)StoreOf(term).Pool!, (Entity*)batch->entities);

        /// <summary>The buffers of a required term.</summary>
        public BufferColumn<T> BufferColumn<T>(int term)
            where T : unmanaged, IBufferElement => new BufferColumn<T>(StoreOf(term), (Entity*)batch->entities);

        /// <summary>Each row's random stream for this tick and system.</summary>
        public RandomColumn RandomColumn() => new RandomColumn(system.World, system.Type.Channel, (Entity*)batch->entities);

        private Store StoreOf(int term) => system.Query.Terms[term].Store;
    }

    /// <summary>An array of values, one for each row.</summary>
    /// <typeparam name="T">The value.</typeparam>
    public readonly unsafe ref struct DenseColumn<T>
        where T : unmanaged
    {
        private readonly T* values;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal DenseColumn(T* values) => this.values = values;

        /// <summary>A row's value.</summary>
        public ref T this[nint row]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref values[row];
        }
    }

    /// <summary>Values that may lie in a sparse set, and that some rows may lack.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly unsafe ref struct ValueColumn<T>
        where T : unmanaged, IValueComponent
    {
        private readonly TksBatchColumn* column;
        private readonly Entity* entities;
        private readonly byte* data;

        internal ValueColumn(TksBatchColumn* column, Entity* entities, bool isTag)
        {
            this.column = column;
            this.entities = entities;
            data = isTag && column->data != null ? Store.TagValue : (byte*)column->data;
        }

        /// <summary>The value of a row that has one.</summary>
        public ref T this[nint row]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref *Address(row);
        }

        /// <summary>A row's value, if it has one.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Optional<T> Optional(nint row) => new Optional<T>(Has(row) ? Address(row) : null);

        /// <summary>A row's value, if it has one.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ReadOnlyOptional<T> ReadOnlyOptional(nint row) => new ReadOnlyOptional<T>(Has(row) ? Address(row) : null);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private bool Has(nint row) => data != null && (column->present == null || Raw.IsSet(column->present, (uint)row));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private T* Address(nint row) => (T*)(data + ((column->index == null ? (nuint)row : column->index[entities[row].Index]) * column->stride));
    }

    /// <summary>Values that hold references.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly unsafe ref struct ManagedColumn<T>
        where T : IManagedComponent
    {
        private readonly ManagedPool<T> pool;
        private readonly Entity* entities;

        internal ManagedColumn(ManagedPool<T> pool, Entity* entities)
        {
            this.pool = pool;
            this.entities = entities;
        }

        /// <summary>A row's value.</summary>
        public ref T this[nint row]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref pool[entities[row]];
        }
    }

    /// <summary>A buffer for each row.</summary>
    /// <typeparam name="T">The buffer's element.</typeparam>
    public readonly unsafe ref struct BufferColumn<T>
        where T : unmanaged, IBufferElement
    {
        private readonly Store store;
        private readonly Entity* entities;

        internal BufferColumn(Store store, Entity* entities)
        {
            this.store = store;
            this.entities = entities;
        }

        /// <summary>A row's elements.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ReadOnlySpan<T> Read(nint row) => DynamicBuffer<T>.ElementsOf(store.Get(entities[row]));

        /// <summary>A row's buffer.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public DynamicBuffer<T> Write(nint row) => new DynamicBuffer<T>(store, entities[row]);
    }

    /// <summary>A random stream for each row.</summary>
    public readonly unsafe ref struct RandomColumn
    {
        private readonly Entity* entities;
        private readonly ulong ofTick;
        private readonly ulong ofChannel;

        /// <summary>Null if no entity has a <see cref="RandomKey"/>.</summary>
        private readonly Store? keys;

        internal RandomColumn(World world, uint channel, Entity* entities)
        {
            this.entities = entities;
            ofTick = RandomStream.OfTick(world.Seed, world.Time.Tick);
            ofChannel = RandomStream.OfChannel(channel);
            keys = world.StoreOf<RandomKey>() is { MayHaveMembers: true } store ? store : null;
        }

        /// <summary>A row's stream.</summary>
        public RandomStream this[nint row]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => RandomStream.Start(ofTick, keys == null ? entities[row].Bits : KeyOf(keys, entities[row]), ofChannel);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        internal static ulong KeyOf(Store keys, Entity entity) => keys.TryGet(entity, out RandomKey key) ? key.Value : entity.Bits;
    }
}
