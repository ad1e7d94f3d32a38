#nullable enable
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using Tickstone;

namespace Bees
{
    /// <summary>What one instanced draw call needs: a matrix and a colour for each copy of a mesh that fills a unit cube.</summary>
    public sealed class InstanceBuffer
    {
        private Matrix4x4[] matrices = Array.Empty<Matrix4x4>();
        private uint[] colours = Array.Empty<uint>();

        public int Count { get; private set; }

        /// <summary>Sixteen floats each: the x, y and z axes and then the position. Unity's Matrix4x4 has the same layout.</summary>
        public ReadOnlySpan<Matrix4x4> Matrices => matrices.AsSpan(0, Count);

        /// <summary>As 0xRRGGBB.</summary>
        public ReadOnlySpan<uint> Colours => colours.AsSpan(0, Count);

        /// <summary>Sets the count, after which every instance must be set. It keeps room to spare, so a wavering count makes no garbage.</summary>
        public void Resize(int count)
        {
            Count = count;
            if (count > matrices.Length)
            {
                matrices = new Matrix4x4[count + (count / 2)];
                colours = new uint[matrices.Length];
            }
        }

        /// <summary>Sets an instance that is not turned.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Set(int index, Vec3 position, Vec3 scale, uint colour) =>
            Set(index, new Vec3(scale.X, 0, 0), new Vec3(0, scale.Y, 0), new Vec3(0, 0, scale.Z), position, colour);

        /// <summary>Sets an upright instance whose z axis points along a heading.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void SetFacing(int index, Vec3 position, Vec3 heading, Vec3 scale, uint colour)
        {
            // The nudge gives a direction to a heading that is zero or vertical.
            heading.Z += 1e-9f;
            Vec3 forward = heading * (1 / heading.Length);
            Vec3 right = new Vec3(heading.Z, 0, -heading.X) * (1 / MathF.Sqrt((heading.X * heading.X) + (heading.Z * heading.Z)));
            Set(index, right * scale.X, Vec3.Cross(forward, right) * scale.Y, forward * scale.Z, position, colour);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Set(int index, Vec3 x, Vec3 y, Vec3 z, Vec3 position, uint colour)
        {
            ref Matrix4x4 matrix = ref matrices[index];
            (matrix.M11, matrix.M12, matrix.M13, matrix.M14) = (x.X, x.Y, x.Z, 0);
            (matrix.M21, matrix.M22, matrix.M23, matrix.M24) = (y.X, y.Y, y.Z, 0);
            (matrix.M31, matrix.M32, matrix.M33, matrix.M34) = (z.X, z.Y, z.Z, 0);
            (matrix.M41, matrix.M42, matrix.M43, matrix.M44) = (position.X, position.Y, position.Z, 1);
            colours[index] = colour;
        }
    }
}
