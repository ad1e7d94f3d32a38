#nullable enable
using System;

namespace Tickstone.Hosting
{
    /// <summary>Shapes for colliders that an engine has scaled. As in Unity, spheres and capsules stay round.</summary>
    public static class ScaledShapes
    {
        /// <summary>Engines allow a box with no thickness.</summary>
        private const float Thinnest = 0.001f;

        /// <summary>A box.</summary>
        public static CollisionShape Box(Vec3 size, Vec3 scale) => CollisionShape.Box(Extents(size * scale));

        /// <summary>A sphere, scaled by the largest part.</summary>
        public static CollisionShape Sphere(float radius, Vec3 scale)
        {
            Vec3 radii = Extents(scale * radius);
            return CollisionShape.Sphere(Math.Max(radii.X, Math.Max(radii.Y, radii.Z)));
        }

        /// <summary>An upright capsule, and the turn that lays it along an axis: 0, 1 or 2 for X, Y or Z.</summary>
        public static (CollisionShape Shape, Quat Turn) Capsule(float radius, float height, int axis, Vec3 scale)
        {
            (Vec3 upright, Quat turn) = axis switch
            {
                0 => (new Vec3(scale.Y, scale.X, scale.Z), Quat.FromAxisAngle(Vec3.Forward, MathF.PI / 2)),
                2 => (new Vec3(scale.X, scale.Z, scale.Y), Quat.FromAxisAngle(Vec3.Right, MathF.PI / 2)),
                _ => (scale, Quat.Identity),
            };
            Vec3 size = Extents(upright * new Vec3(radius, height, radius));
            radius = Math.Max(size.X, size.Z);
            return (CollisionShape.Capsule(radius, Math.Max(size.Y, radius * 2)), turn);
        }

        /// <summary>Scales a mesh in place. Its triangles keep facing outwards if the scale mirrors it.</summary>
        public static void Scale(Span<Vec3> vertices, Span<int> indices, Vec3 scale)
        {
            foreach (ref Vec3 vertex in vertices)
            {
                vertex *= scale;
            }

            for (int first = 0; scale.X * scale.Y * scale.Z < 0 && first + 2 < indices.Length; first += 3)
            {
                (indices[first], indices[first + 1]) = (indices[first + 1], indices[first]);
            }
        }

        private static Vec3 Extents(Vec3 size) => Vec3.Max(Vec3.Max(size, -size), Vec3.One * Thinnest);
    }
}
