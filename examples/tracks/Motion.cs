using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone;

namespace Tracks
{
    /// <summary>What exists on each tick, and where.</summary>
    internal sealed record Motion(IReadOnlyList<Sample[]> Ticks)
    {
        public long EntityTicks => Ticks.Sum(samples => (long)samples.Length);
    }

    /// <summary>Where one thing is on one tick, in metres.</summary>
    internal readonly struct Sample
    {
        public Sample(long id, Vec3 position) => (Id, Position) = (id, position);

        public long Id { get; }

        public Vec3 Position { get; }
    }
}
