#nullable enable
using System;
using System.Collections.Generic;
using Tickstone;

namespace Arena
{
    /// <summary>A walled field of ruins. Every peer generates the same one, and the server bakes its navmesh from the colliders.</summary>
    public static class Level
    {
        private const float HalfWidth = 72;
        private const float Plot = 12;
        private const float CampRing = 34;

        public static IEnumerable<(Vec3 Centre, Vec3 Size)> Blocks()
        {
            const float Width = 2 * HalfWidth;
            yield return (new Vec3(0, -0.5f, 0), new Vec3(Width, 1, Width));
            foreach (float side in new[] { -HalfWidth, HalfWidth })
            {
                yield return (new Vec3(side, 2, 0), new Vec3(1, 4, Width));
                yield return (new Vec3(0, 2, side), new Vec3(Width, 4, 1));
            }

            // Each plot has a wall, a pillar or a step. Whole numbers come out the same on every runtime.
            var random = new RandomStream(seed: 7);
            for (float x = Plot - HalfWidth; x < HalfWidth; x += Plot)
            {
                for (float z = Plot - HalfWidth; z < HalfWidth; z += Plot)
                {
                    Vec3 size = random.NextBelow(4) switch
                    {
                        0 => new Vec3(random.NextInt(4, 9), 3, 1),
                        1 => new Vec3(1, 3, random.NextInt(4, 9)),
                        2 => new Vec3(2, random.NextInt(3, 7), 2),
                        _ => new Vec3(6, 0.25f, 6),
                    };
                    yield return (new Vec3(x + random.NextInt(-1, 2), size.Y / 2, z + random.NextInt(-1, 2)), size);
                }
            }
        }

        public static void Build(World world)
        {
            foreach ((Vec3 centre, Vec3 size) in Blocks())
            {
                world.Spawn(new Position(centre), new PhysicsCollider(CollisionShape.Box(size.X, size.Y, size.Z)));
            }
        }

        public static void Bake(World world)
        {
            (Vec3[] vertices, int[] indices) = world.Physics.StaticTriangles(1u << Layer.Level);
            using NavigationMesh mesh = NavigationMesh.Bake(vertices, indices, new BakeSettings { AgentClimb = 0.4f, CellHeight = 0.1f });
            world.SetNavMesh(mesh);
        }

        /// <summary>Where a player starts: a crossing between four plots, which nothing covers.</summary>
        public static Vec3 Camp(ulong player)
        {
            static float Snap(double along) => (MathF.Floor((float)along * CampRing / Plot) + 0.5f) * Plot;
            double angle = player % 1000 * 2.4;
            return new Vec3(Snap(Math.Cos(angle)), 1, Snap(Math.Sin(angle)));
        }

        /// <summary>A random place near the outer wall.</summary>
        public static Vec3 Lair(World world, ref RandomStream random)
        {
            (float along, float edge) = (random.NextFloat(-1, 1) * (HalfWidth - 3), random.NextFloat(HalfWidth - 6, HalfWidth - 2) * (random.Chance(0.5f) ? 1 : -1));
            return world.NavMesh!.Nearest(random.Chance(0.5f) ? new Vec3(along, 0, edge) : new Vec3(edge, 0, along)).Position;
        }

        public static Vec3 Flat(Vec3 direction) => new Vec3(direction.X, 0, direction.Z);
    }
}
