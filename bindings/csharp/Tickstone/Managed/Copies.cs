#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>The trees that were last instantiated, for pointing the references in copied objects to the copied entities.</summary>
    internal sealed unsafe class Copies
    {
        private const int AlwaysKept = 4096;

        private readonly Dictionary<ulong, int> byCopy = new Dictionary<ulong, int>();
        private TksCopied[] entries = Array.Empty<TksCopied>();
        private TksCopied selected;
        private int peak;

        public Copies() => Map = CopyOf;

        /// <summary>Gives the copy of an entity in the selected tree, and any other entity as it is.</summary>
        public Func<Entity, Entity> Map { get; }

        public void Take(ulong world)
        {
            TksCopied* taken;
            nuint size;
            Errors.Check(Native.tks_take_copies(world, &taken, &size));
            int count = checked((int)size);
            peak = Math.Max(peak, count);
            if (count > entries.Length)
            {
                entries = new TksCopied[Math.Max(count, entries.Length * 2)];
            }

            byCopy.Clear();
            for (int index = 0; index < count; index++)
            {
                entries[index] = taken[index];
                byCopy[taken[index].copy] = index;
            }
        }

        /// <summary>Selects the tree of a copy, and returns its original. That is null if the entity is no copy.</summary>
        public Entity Select(Entity copy)
        {
            selected = byCopy.TryGetValue(copy.Bits, out int index) ? entries[index] : default;
            return Entity.FromBits(selected.original);
        }

        public void Trim(bool now)
        {
            if (now || entries.Length > Math.Max(peak * 4, AlwaysKept))
            {
                entries = Array.Empty<TksCopied>();
                byCopy.Clear();
                byCopy.TrimExcess();
            }

            peak = 0;
        }

        private Entity CopyOf(Entity original)
        {
            for (int low = (int)selected.tree_start, high = low + (int)selected.tree_size; low < high;)
            {
                int middle = low + ((high - low) / 2);
                if (entries[middle].original == original.Bits)
                {
                    return Entity.FromBits(entries[middle].copy);
                }

                (low, high) = entries[middle].original < original.Bits ? (middle + 1, high) : (low, middle);
            }

            return original;
        }
    }
}
