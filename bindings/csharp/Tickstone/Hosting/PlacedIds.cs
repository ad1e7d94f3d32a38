#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone.Hosting
{
    /// <summary>Gives the objects of one level ids that every peer derives alike from the level's file, so that none need be stored.</summary>
    public sealed class PlacedIds
    {
        private readonly HashSet<ulong> taken = new HashSet<ulong>();

        /// <summary>The id of the next object. Those that have the same path and position are numbered in turn.</summary>
        /// <param name="path">Its name, with those of its ancestors.</param>
        /// <param name="authoredPosition">A position that is read from the file and not computed, so that it is the same on every platform.</param>
        public ulong Next(string path, Vec3 authoredPosition)
        {
            ulong id = NameHash.Of(path);
            foreach (float coordinate in stackalloc[] { authoredPosition.X, authoredPosition.Y, authoredPosition.Z })
            {
                // Adding zero turns -0 into 0.
                id = NameHash.Mix(id, (uint)BitConverter.SingleToInt32Bits(coordinate + 0f));
            }

            while (id == 0 || !taken.Add(id))
            {
                id++;
            }

            return id;
        }
    }

    /// <summary>FNV-1a over UTF-16 units. Unlike a string's own hash, it is the same on every runtime.</summary>
    internal static class NameHash
    {
        public static ulong Of(string name)
        {
            ulong hash = 0xCBF29CE484222325;
            foreach (char unit in name ?? throw new ArgumentNullException(nameof(name)))
            {
                hash = Mix(hash, unit);
            }

            return hash;
        }

        public static ulong Mix(ulong hash, uint value) => unchecked((hash ^ value) * 0x100000001B3);
    }
}
