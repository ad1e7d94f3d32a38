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
        public void Set(int index, in Vec3 position, in Vec3 scale, uint colour)
        {
            ref Matrix4x4 matrix = ref Place(index, position, colour);
            (matrix.M11, matrix.M12, matrix.M13) = (scale.X, 0, 0);
            (matrix.M21, matrix.M22, matrix.M23) = (0, scale.Y, 0);
            (matrix.M31, matrix.M32, matrix.M33) = (0, 0, scale.Z);
        }

        /// <summary>Sets an upright instance whose z axis points along a heading.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void SetFacing(int index, in Vec3 position, in Vec3 heading, in Vec3 scale, uint colour)
        {
            // The nudge gives a direction to a heading that is zero or vertical.
            float x = heading.X, y = heading.Y, z = heading.Z + 1e-9f;
            float levelSquared = (x * x) + (z * z);
            float perLevel = 1 / MathF.Sqrt(levelSquared), perLength = 1 / MathF.Sqrt(levelSquared + (y * y));

            // The axes lie along (z, 0, -x), the heading, and their cross product. These bring each to its scale.
            float right = scale.X * perLevel, up = scale.Y * perLevel * perLength, forward = scale.Z * perLength;
            ref Matrix4x4 matrix = ref Place(index, position, colour);
            (matrix.M11, matrix.M12, matrix.M13) = (z * right, 0, -x * right);
            (matrix.M21, matrix.M22, matrix.M23) = (-x * y * up, levelSquared * up, -z * y * up);
            (matrix.M31, matrix.M32, matrix.M33) = (x * forward, y * forward, z * forward);
        }

        /// <summary>Sets all of an instance but its axes.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ref Matrix4x4 Place(int index, in Vec3 position, uint colour)
        {
            colours[index] = colour;
            ref Matrix4x4 matrix = ref matrices[index];
            (matrix.M41, matrix.M42, matrix.M43, matrix.M44) = (position.X, position.Y, position.Z, 1);
            return ref matrix;
        }
    }
}
