using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone;

namespace Tracks
{
    /// <summary>Measures what the same motion would cost as plain word deltas of a block of positions, with no headers and no loss.</summary>
    internal sealed class WordDeltaMeter
    {
        private readonly int lag;
        private readonly Dictionary<uint, int> slots = new Dictionary<uint, int>();
        private readonly SortedSet<int> freeSlots = new SortedSet<int>();
        private readonly Queue<uint[]> blocks = new Queue<uint[]>();
        private byte[] delta = Array.Empty<byte>();

        public WordDeltaMeter(int lag) => this.lag = lag;

        public long Bytes { get; private set; }

        public void Add(Dictionary<uint, Vec3> positions)
        {
            foreach (uint gone in slots.Keys.Where(id => !positions.ContainsKey(id)).ToList())
            {
                slots.Remove(gone, out int slot);
                freeSlots.Add(slot);
            }

            foreach (uint id in positions.Keys.Where(id => !slots.ContainsKey(id)))
            {
                slots[id] = freeSlots.Count > 0 ? freeSlots.Min : slots.Count;
                freeSlots.Remove(slots[id]);
            }

            uint[] block = new uint[(slots.Count + freeSlots.Count) * Centimetres.Words];
            foreach ((uint id, Vec3 position) in positions)
            {
                Centimetres.Write(position, block.AsSpan(slots[id] * Centimetres.Words));
            }

            Array.Resize(ref delta, WordDelta.MaxSize(block.Length));
            Bytes += WordDelta.Encode(blocks.Count == lag ? blocks.Dequeue() : null, block, delta);
            blocks.Enqueue(block);
        }
    }
}
