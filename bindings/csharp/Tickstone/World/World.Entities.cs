#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Tickstone.Interop;

// Spawning, destroying, prefabs and the hierarchy.
namespace Tickstone
{
    public sealed unsafe partial class World
    {
        /// <summary>Whether the entity exists.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool IsAlive(Entity entity)
        {
            TksSlot* slot = view->slots + entity.Index;
            return entity.Index < view->slot_count && slot->generation == entity.Generation && slot->table != Native.TKS_NO_TABLE;
        }

        /// <summary>Spawns an entity. Inside a query it is alive at once, and gets its components when the query ends.</summary>
        public Entity Spawn()
        {
            ulong entity;
            Errors.Check(Native.tks_spawn(Handle, null, 0, &entity));
            return Entity.FromBits(entity);
        }

        /// <summary>Spawns a copy of an entity and its descendants, without <see cref="Prefab"/>. References among them point to the copies.</summary>
        public Entity Instantiate(Entity prefab)
        {
            ulong instance;
            Settle(Native.tks_instantiate(Handle, prefab.Bits, &instance, 1));
            return Entity.FromBits(instance);
        }

        /// <summary>Fills a span with copies of an entity. It is much faster than copying one at a time.</summary>
        public void Instantiate(Entity prefab, Span<Entity> instances)
        {
            fixed (Entity* first = instances)
            {
                Settle(Native.tks_instantiate(Handle, prefab.Bits, (ulong*)first, (nuint)instances.Length));
            }
        }

        /// <summary>Destroys an entity and its descendants. Throws if it is not alive.</summary>
        public void Destroy(Entity entity) => Settle(Native.tks_destroy(Handle, entity.Bits));

        /// <summary>Destroys those of the entities that are alive, and their descendants.</summary>
        public void Destroy(ReadOnlySpan<Entity> entities)
        {
            fixed (Entity* first = entities)
            {
                Settle(Native.tks_destroy_many(Handle, (ulong*)first, (nuint)entities.Length));
            }
        }

        /// <summary>Makes an entity the last child of another, or with <see cref="Entity.Null"/> a root.</summary>
        public void SetParent(Entity child, Entity parent) => Settle(Native.tks_set_parent(Handle, child.Bits, parent.Bits));

        /// <summary>An entity's parent, or <see cref="Entity.Null"/>.</summary>
        public Entity ParentOf(Entity child) => TryGet(child, out Parent parent) ? parent.Value : Entity.Null;

        /// <summary>Replaces the contents of a list with an entity's children, in the order attached.</summary>
        public void GetChildren(Entity parent, List<Entity> children)
        {
            const int MostOnStack = 256;
            ulong* few = stackalloc ulong[MostOnStack];
            nuint count;
            int status = Native.tks_children(Handle, parent.Bits, few, MostOnStack, &count);
            using NativeArena? arena = status == Native.TKS_ERROR_BUFFER_TOO_SMALL ? new NativeArena() : null;
            ulong* found = arena == null ? few : arena.Allocate<ulong>((int)count);
            Errors.Check(arena == null ? status : Native.tks_children(handle, parent.Bits, found, count, &count));
            Replace(children, found, count);
        }

        /// <summary>Sets the position and rotation of each child that has a local one. Every phase of a frame ends with this.</summary>
        public void UpdatePoses() => Settle(Native.tks_update_poses(Handle));

        /// <summary>The C# components that an entity has, enabled or not, in a new list.</summary>
        public List<ComponentType> ComponentsOf(Entity entity)
        {
            nuint count = 0;
            int status = Native.tks_components_of(Handle, entity.Bits, null, 0, &count);
            using var arena = new NativeArena();
            uint* ids = arena.Allocate<uint>((int)count);
            Errors.Check(count == 0 ? status : Native.tks_components_of(handle, entity.Bits, ids, count, &count));
            var types = new List<ComponentType>();
            for (nuint index = 0; index < count; index++)
            {
                if (StoreOf(ids[index]) is Store store)
                {
                    types.Add(store.Type);
                }
            }

            return types;
        }

        /// <summary>An entity's random stream for this tick. Code that must not draw the same numbers uses different channels.</summary>
        public RandomStream Random(Entity entity, uint channel = 0) =>
            new RandomStream(Seed, Time.Tick, CodeGen.RandomColumn.KeyOf(StoreOf<RandomKey>(), entity), channel);

        private static void Replace(List<Entity> list, ulong* entities, nuint count)
        {
            list.Clear();
            for (nuint index = 0; index < count; index++)
            {
                list.Add(Entity.FromBits(entities[index]));
            }
        }
    }
}
