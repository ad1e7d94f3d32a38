#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Tickstone
{
    /// <summary>Four floats, such as a colour.</summary>
    [Serializable]
    public struct Vec4 : IEquatable<Vec4>
    {
        /// <summary>The x coordinate.</summary>
        public float X;

        /// <summary>The y coordinate.</summary>
        public float Y;

        /// <summary>The z coordinate.</summary>
        public float Z;

        /// <summary>The w coordinate.</summary>
        public float W;

        /// <summary>Makes a vector from its coordinates.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec4(float x, float y, float z, float w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        /// <summary>All zeros.</summary>
        public static Vec4 Zero => default;

        /// <summary>All ones.</summary>
        public static Vec4 One
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => new Vec4(1, 1, 1, 1);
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
        public readonly Vec4 Normalized
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => LengthSquared > 1e-30f ? this * (1 / Length) : default;
        }

        /// <summary>The sum.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 operator +(Vec4 a, Vec4 b) => new Vec4(a.X + b.X, a.Y + b.Y, a.Z + b.Z, a.W + b.W);

        /// <summary>The difference.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 operator -(Vec4 a, Vec4 b) => new Vec4(a.X - b.X, a.Y - b.Y, a.Z - b.Z, a.W - b.W);

        /// <summary>The opposite vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 operator -(Vec4 a) => new Vec4(-a.X, -a.Y, -a.Z, -a.W);

        /// <summary>The product, coordinate by coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 operator *(Vec4 a, Vec4 b) => new Vec4(a.X * b.X, a.Y * b.Y, a.Z * b.Z, a.W * b.W);

        /// <summary>The scaled vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 operator *(Vec4 a, float scale) => new Vec4(a.X * scale, a.Y * scale, a.Z * scale, a.W * scale);

        /// <summary>The scaled vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 operator *(float scale, Vec4 a) => a * scale;

        /// <summary>The vector with each coordinate divided.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 operator /(Vec4 a, float divisor) => new Vec4(a.X / divisor, a.Y / divisor, a.Z / divisor, a.W / divisor);

        /// <summary>Exact equality.</summary>
        public static bool operator ==(Vec4 a, Vec4 b) => a.X == b.X && a.Y == b.Y && a.Z == b.Z && a.W == b.W;

        /// <summary>Exact inequality.</summary>
        public static bool operator !=(Vec4 a, Vec4 b) => !(a == b);

        /// <summary>Converts to System.Numerics.</summary>
        public static implicit operator System.Numerics.Vector4(Vec4 v) => new System.Numerics.Vector4(v.X, v.Y, v.Z, v.W);

        /// <summary>Converts from System.Numerics.</summary>
        public static implicit operator Vec4(System.Numerics.Vector4 v) => new Vec4(v.X, v.Y, v.Z, v.W);

        /// <summary>The dot product.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static float Dot(Vec4 a, Vec4 b) => (a.X * b.X) + (a.Y * b.Y) + (a.Z * b.Z) + (a.W * b.W);

        /// <summary>The distance between two points.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static float Distance(Vec4 a, Vec4 b) => (a - b).Length;

        /// <summary>The point a fraction <paramref name="t"/> of the way from one point to another. It is not clamped.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 Lerp(Vec4 from, Vec4 to, float t) => from + ((to - from) * t);

        /// <summary>The smaller of each coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 Min(Vec4 a, Vec4 b) => new Vec4(a.X < b.X ? a.X : b.X, a.Y < b.Y ? a.Y : b.Y, a.Z < b.Z ? a.Z : b.Z, a.W < b.W ? a.W : b.W);

        /// <summary>The larger of each coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 Max(Vec4 a, Vec4 b) => new Vec4(a.X > b.X ? a.X : b.X, a.Y > b.Y ? a.Y : b.Y, a.Z > b.Z ? a.Z : b.Z, a.W > b.W ? a.W : b.W);

        /// <summary>The nearest point of the box from <paramref name="min"/> to <paramref name="max"/>.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec4 Clamp(Vec4 point, Vec4 min, Vec4 max) => Min(Max(point, min), max);

        /// <inheritdoc/>
        public readonly bool Equals(Vec4 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z) && W.Equals(other.W);

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Vec4 other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z, W);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");
    }
}
