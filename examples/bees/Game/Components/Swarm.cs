#nullable enable
using System;
using System.Runtime.CompilerServices;
using Tickstone;

namespace Bees
{
    /// <summary>One team's part of the <see cref="Census"/>.</summary>
    public sealed class Swarm
    {
        private Entity[] bees = Array.Empty<Entity>();
        private Position[] positions = Array.Empty<Position>();

        public int Count { get; private set; }

        /// <summary>What its idle bees are drawn to.</summary>
        public Urges Urges { get; set; }

        /// <summary>Replaces its bees with those that a query matches.</summary>
        public void CopyFrom(SharedQuery<Team> team)
        {
            Count = team.Count;
            if (Count > bees.Length)
            {
                bees = new Entity[Count + (Count / 2)];
                positions = new Position[bees.Length];
            }

            team.CopyTo(bees);
            team.CopyTo<Position>(positions);
        }

        /// <summary>One of its bees, of which there must be one.</summary>
        public Entity RandomBee(ref RandomStream random) => bees[random.NextBelow(Count)];

        /// <summary>Where one of its bees was, of which there must be one.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref readonly Vec3 RandomPosition(ref RandomStream random) => ref positions[random.NextBelow(Count)].Value;
    }
}
