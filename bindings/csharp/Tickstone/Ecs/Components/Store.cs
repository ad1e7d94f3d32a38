#nullable enable
using System;
using System.Runtime.CompilerServices;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>One world's values of one component, found by reading the native library's own tables, without a call.</summary>
    internal sealed unsafe class Store
    {
        /// <summary>What a <c>ref</c> to a tag points at: C# gives an empty struct one byte, and the native library none.</summary>
        public static readonly byte* TagValue = Raw.AllocateZeroed(1);

        private static readonly TksComponentView* NoView = (TksComponentView*)Raw.AllocateZeroed(sizeof(TksComponentView));

        private readonly bool isSparse;
        private TksWorldView* worldView;
        private TksComponentView* view;

        public Store(World world, ComponentType type, uint id, TksComponentView* view)
        {
            World = world;
            Type = type;
            Id = id;
            IsTag = type.Size == 0;
            isSparse = type.Storage is Storage.Sparse or Storage.Singleton;
            worldView = world.View;
            this.view = view;
            Pool = type.CreatePool(this);
        }

        public World World { get; }

        public ComponentType Type { get; }

        /// <summary>The component's native id in this world.</summary>
        public uint Id { get; }

        public bool IsTag { get; }

        /// <summary>Null unless the values are managed.</summary>
        public ManagedPool? Pool { get; }

        /// <summary>For a singleton, the entity that held it when last asked.</summary>
        public Entity LastHolder { get; set; }

        public TksComponentView* View => view;

        /// <summary>False if no entity is in this sparse set.</summary>
        public bool MayHaveMembers => view->index_count != 0;

        /// <summary>Whether the world must see each change, so that values cannot be written in place.</summary>
        public bool IsGuarded => view->is_guarded != 0;

        /// <summary>Leaves the native memory, which is about to go. From now on no entity has a value.</summary>
        public void Abandon()
        {
            worldView = World.NoView;
            view = NoView;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public T* As<T>(byte* value)
            where T : unmanaged => (T*)(sizeof(T) == 1 && IsTag ? TagValue : value);

        /// <summary>An entity's value, enabled or not, or null.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public byte* Find(Entity entity)
        {
            TksColumn* column = Locate(entity, out uint row);
            return column != null && IsHeld(column, row) ? Address(column, row) : null;
        }

        /// <summary>An entity's value, if it is enabled, or null.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public byte* FindEnabled(Entity entity)
        {
            TksColumn* column = Locate(entity, out uint row);
            return column != null && IsEnabled(column, row) ? Address(column, row) : null;
        }

        /// <summary>An entity's value, enabled or not. Throws if there is none.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public byte* Get(Entity entity)
        {
            TksColumn* column = Locate(entity, out uint row);
            return column != null && IsHeld(column, row) ? Address(column, row) : throw Missing(entity);
        }

        /// <summary>Like <see cref="Get"/>, and the value counts as changed.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public byte* GetForWriting(Entity entity)
        {
            TksColumn* column = Locate(entity, out uint row);
            if (column == null || !IsHeld(column, row))
            {
                throw Missing(entity);
            }

            column->stamps[row >> 6] = worldView->version;
            return Address(column, row);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool TryGet<T>(Entity entity, out T value)
            where T : unmanaged
        {
            TksColumn* column = Locate(entity, out uint row);
            if (column != null && IsEnabled(column, row))
            {
                value = *As<T>(Address(column, row));
                return true;
            }

            value = default;
            return false;
        }

        /// <summary>This store, if its values can be written in place.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Store Writable() => IsGuarded ? throw Misuse("cannot be written in place. Use Read to read it, and Set to change it.") : this;

        /// <summary>This store, if its values can be disabled.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Store Enableable() => Type.Storage == Storage.Toggle ? this : throw Misuse("cannot be enabled or disabled. Give it [Component(Storage.Toggle)].");

        [MethodImpl(MethodImplOptions.NoInlining)]
        public Exception Misuse(string why) => new TickstoneException(ErrorKind.InvalidArgument, $"'{Type}' {why}");

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static bool IsEnabled(TksColumn* column, uint row) => column->enabled == null || Raw.IsSet(column->enabled, row);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static bool IsHeld(TksColumn* column, uint row) => IsEnabled(column, row) || Raw.IsSet(column->enabled + ((column->capacity + 63) >> 6), row);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private byte* Address(TksColumn* column, uint row) => (byte*)column->data + ((nuint)row * view->stride);

        /// <summary>The column that has room for a living entity's value, or null.</summary>
        /// <remarks>A free slot needs no test of its own: its table is beyond every count of columns, and it is in no sparse set.</remarks>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private TksColumn* Locate(Entity entity, out uint row)
        {
            TksWorldView* world = worldView;
            TksComponentView* store = view;
            uint index = entity.Index;
            row = 0;
            if (index >= world->slot_count)
            {
                return null;
            }

            TksSlot* slot = world->slots + index;
            if (slot->generation != entity.Generation)
            {
                return null;
            }

            TksColumn* column = store->columns;
            if (isSparse)
            {
                row = index < store->index_count ? store->index[index] : Native.TKS_NO_ROW;
            }
            else if (slot->table < store->column_count)
            {
                column += slot->table;
                row = slot->row;
            }
            else
            {
                return null;
            }

            return row < column->capacity ? column : null;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private Exception Missing(Entity entity)
        {
            if (World.IsDisposed)
            {
                return World.Unusable();
            }

            string advice = World.IsDeferring ? "What is added inside a query arrives when the query ends." : "Add it first, or test with Has or TryGet.";
            return World.IsAlive(entity) ? new TickstoneException(ErrorKind.NotFound, $"Entity {entity} has no '{Type}'. {advice}") : Errors.DeadEntity(entity);
        }
    }
}
