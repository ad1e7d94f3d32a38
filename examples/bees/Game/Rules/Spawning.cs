#nullable enable
using System;
using Tickstone;

namespace Bees
{
    /// <summary>How many things appear, how they start out, and how fast they go again.</summary>
    public static class Spawning
    {
        public const int BeesPerResource = 4;
        public const int BloodPerKill = 3;
        public const int DebrisPerKill = 2;

        /// <summary>The metres that blood on a surface shrinks by in a second.</summary>
        public const float DryingRate = 0.15f;

        /// <summary>The metres that debris shrinks by in a second.</summary>
        public const float CrumblingRate = 0.06f;

        /// <summary>How many resources appear in a tick. An empty field takes two seconds to fill.</summary>
        public static int NewResources(in Settings settings, int present, float delta) =>
            Math.Min(settings.Resources - present, 1 + (int)(settings.Resources * delta / 2));

        /// <summary>The velocity of a bee that bursts from a resource.</summary>
        public static Vec3 Burst(ref RandomStream random) => (random.NextInCube() + Vec3.Up) * 8;

        /// <summary>The velocity of a particle, after a sting by a bee that had this one.</summary>
        public static Vec3 Spray(Vec3 blow, ref RandomStream random) => (blow * 0.3f) + (random.NextInCube() * 6);

        public static float BloodSize(ref RandomStream random) => random.NextFloat(0.1f, 0.25f);

        public static float DebrisSize(ref RandomStream random) => random.NextFloat(0.06f, 0.12f);
    }
}
