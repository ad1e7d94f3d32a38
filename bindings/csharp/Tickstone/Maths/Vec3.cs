#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Tickstone
{
    /// <summary>A point or direction in space. Y is up.</summary>
    [Serializable]
    public struct Vec3 : IEquatable<Vec3>
    {
        /// <summary>The x coordinate.</summary>
        public float X;

        /// <summary>The y coordinate.</summary>
        public float Y;

        /// <summary>The z coordinate.</summary>
        public float Z;

        /// <summary>Makes a vector from its coordinates.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>All zeros.</summary>
        public static Vec3 Zero => default;

        /// <summary>All ones.</summary>
        public static Vec3 One
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => new Vec3(1, 1, 1);
        }

        /// <summary>The unit vector along x.</summary>
        public static Vec3 Right
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => new Vec3(1, 0, 0);
        }

        /// <summary>The unit vector along y.</summary>
        public static Vec3 Up
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => new Vec3(0, 1, 0);
        }

        /// <summary>The unit vector along z.</summary>
        public static Vec3 Forward
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => new Vec3(0, 0, 1);
        }

        /// <summary>The square of the length.</summary>
        public readonly float LengthSquared
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => Dot(this, this);
        }

        /// <summary>The length.</summary>
        public readonly float Length
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => MathF.Sqrt(LengthSquared);
        }

        /// <summary>This direction at length one, or zero if the vector is too short to have a direction.</summary>
        public readonly Vec3 Normalized
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => LengthSquared > 1e-30f ? this * (1 / Length) : default;
        }

        /// <summary>The sum.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        /// <summary>The difference.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        /// <summary>The opposite vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator -(Vec3 a) => new Vec3(-a.X, -a.Y, -a.Z);

        /// <summary>The product, coordinate by coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator *(Vec3 a, Vec3 b) => new Vec3(a.X * b.X, a.Y * b.Y, a.Z * b.Z);

        /// <summary>The scaled vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator *(Vec3 a, float scale) => new Vec3(a.X * scale, a.Y * scale, a.Z * scale);

        /// <summary>The scaled vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator *(float scale, Vec3 a) => a * scale;

        /// <summary>The vector with each coordinate divided.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator /(Vec3 a, float divisor) => new Vec3(a.X / divisor, a.Y / divisor, a.Z / divisor);

        /// <summary>Exact equality.</summary>
        public static bool operator ==(Vec3 a, Vec3 b) => a.X == b.X && a.Y == b.Y && a.Z == b.Z;

        /// <summary>Exact inequality.</summary>
        public static bool operator !=(Vec3 a, Vec3 b) => !(a == b);

        /// <summary>Converts to System.Numerics.</summary>
        public static implicit operator System.Numerics.Vector3(Vec3 v) => new System.Numerics.Vector3(v.X, v.Y, v.Z);

        /// <summary>Converts from System.Numerics.</summary>
        public static implicit operator Vec3(System.Numerics.Vector3 v) => new Vec3(v.X, v.Y, v.Z);

        /// <summary>The dot product.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static float Dot(Vec3 a, Vec3 b) => (a.X * b.X) + (a.Y * b.Y) + (a.Z * b.Z);

        /// <summary>The cross product.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 Cross(Vec3 a, Vec3 b) => new Vec3((a.Y * b.Z) - (a.Z * b.Y), (a.Z * b.X) - (a.X * b.Z), (a.X * b.Y) - (a.Y * b.X));

        /// <summary>The distance between two points.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static float Distance(Vec3 a, Vec3 b) => (a - b).Length;

        /// <summary>This vector, shortened if it is longer than <paramref name="most"/>. One that is not finite becomes zero.</summary>
        public readonly Vec3 ClampLength(float most)
        {
            float length = Length;
            return length <= most ? this : float.IsFinite(length) ? this * (most / length) : Zero;
        }

        /// <summary>The point a fraction <paramref name="t"/> of the way from one point to another. It is not clamped.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 Lerp(Vec3 from, Vec3 to, float t) => from + ((to - from) * t);

        /// <summary>The smaller of each coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 Min(Vec3 a, Vec3 b) => new Vec3(a.X < b.X ? a.X : b.X, a.Y < b.Y ? a.Y : b.Y, a.Z < b.Z ? a.Z : b.Z);

        /// <summary>The larger of each coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 Max(Vec3 a, Vec3 b) => new Vec3(a.X > b.X ? a.X : b.X, a.Y > b.Y ? a.Y : b.Y, a.Z > b.Z ? a.Z : b.Z);

        /// <summary>The nearest point of the box from <paramref name="min"/> to <paramref name="max"/>.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 Clamp(Vec3 point, Vec3 min, Vec3 max) => Min(Max(point, min), max);

        /// <inheritdoc/>
        public readonly bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Vec3 other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
