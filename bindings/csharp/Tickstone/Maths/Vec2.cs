#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Tickstone
{
    /// <summary>A point or direction in a plane.</summary>
    [Serializable]
    public struct Vec2 : IEquatable<Vec2>
    {
        /// <summary>The x coordinate.</summary>
        public float X;

        /// <summary>The y coordinate.</summary>
        public float Y;

        /// <summary>Makes a vector from its coordinates.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec2(float x, float y)
        {
            X = x;
            Y = y;
        }

        /// <summary>All zeros.</summary>
        public static Vec2 Zero => default;

        /// <summary>All ones.</summary>
        public static Vec2 One
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => new Vec2(1, 1);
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
        public readonly Vec2 Normalized
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => LengthSquared > 1e-30f ? this * (1 / Length) : default;
        }

        /// <summary>The sum.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 operator +(Vec2 a, Vec2 b) => new Vec2(a.X + b.X, a.Y + b.Y);

        /// <summary>The difference.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 operator -(Vec2 a, Vec2 b) => new Vec2(a.X - b.X, a.Y - b.Y);

        /// <summary>The opposite vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 operator -(Vec2 a) => new Vec2(-a.X, -a.Y);

        /// <summary>The product, coordinate by coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 operator *(Vec2 a, Vec2 b) => new Vec2(a.X * b.X, a.Y * b.Y);

        /// <summary>The scaled vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 operator *(Vec2 a, float scale) => new Vec2(a.X * scale, a.Y * scale);

        /// <summary>The scaled vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 operator *(float scale, Vec2 a) => a * scale;

        /// <summary>The vector with each coordinate divided.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 operator /(Vec2 a, float divisor) => new Vec2(a.X / divisor, a.Y / divisor);

        /// <summary>Exact equality.</summary>
        public static bool operator ==(Vec2 a, Vec2 b) => a.X == b.X && a.Y == b.Y;

        /// <summary>Exact inequality.</summary>
        public static bool operator !=(Vec2 a, Vec2 b) => !(a == b);

        /// <summary>Converts to System.Numerics.</summary>
        public static implicit operator System.Numerics.Vector2(Vec2 v) => new System.Numerics.Vector2(v.X, v.Y);

        /// <summary>Converts from System.Numerics.</summary>
        public static implicit operator Vec2(System.Numerics.Vector2 v) => new Vec2(v.X, v.Y);

        /// <summary>The dot product.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static float Dot(Vec2 a, Vec2 b) => (a.X * b.X) + (a.Y * b.Y);

        /// <summary>The distance between two points.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static float Distance(Vec2 a, Vec2 b) => (a - b).Length;

        /// <summary>The point a fraction <paramref name="t"/> of the way from one point to another. It is not clamped.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 Lerp(Vec2 from, Vec2 to, float t) => from + ((to - from) * t);

        /// <summary>The smaller of each coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 Min(Vec2 a, Vec2 b) => new Vec2(a.X < b.X ? a.X : b.X, a.Y < b.Y ? a.Y : b.Y);

        /// <summary>The larger of each coordinate.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 Max(Vec2 a, Vec2 b) => new Vec2(a.X > b.X ? a.X : b.X, a.Y > b.Y ? a.Y : b.Y);

        /// <summary>The nearest point of the box from <paramref name="min"/> to <paramref name="max"/>.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec2 Clamp(Vec2 point, Vec2 min, Vec2 max) => Min(Max(point, min), max);

        /// <inheritdoc/>
        public readonly bool Equals(Vec2 other) => X.Equals(other.X) && Y.Equals(other.Y);

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Vec2 other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y})");
    }
}
