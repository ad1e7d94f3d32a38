#nullable enable
using System.Collections.Generic;
using Tickstone;

namespace Bees
{
    /// <summary>
    /// The field as the tick began, in plain arrays, from which any thread can pick a random bee or stack.
    /// It is worked out anew each tick, so saves and hashes leave it out.
    /// </summary>
    [Component(Storage.Singleton)]
    public sealed partial class Census
    {
        /// <summary>By <see cref="Side"/>.</summary>
        [Transient]
        public readonly Swarm[] Swarms = { new Swarm(), new Swarm() };

        /// <summary>By <see cref="Tile.Index"/>.</summary>
        [Transient]
        public readonly Entity[] Tiles = new Entity[Field.TileCount];

        /// <summary>The indices of the tiles that hold a resource.</summary>
        [Transient]
        public readonly List<int> Stacks = new List<int>(Field.TileCount);

        /// <summary>How many resources those tiles hold.</summary>
        [Transient]
        public int Stock;

        public Swarm Of(Side side) => Swarms[(int)side];

        /// <summary>The tile of a random stack, of which there must be one.</summary>
        public int RandomStack(ref RandomStream random) => Stacks[random.NextBelow(Stacks.Count)];
    }
}
