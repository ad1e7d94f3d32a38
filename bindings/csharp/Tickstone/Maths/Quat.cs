#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Tickstone
{
    /// <summary>A rotation, as a unit quaternion. Angles are in radians.</summary>
    [Serializable]
    public struct Quat : IEquatable<Quat>
    {
        /// <summary>The x of the vector part.</summary>
        public float X;

        /// <summary>The y of the vector part.</summary>
        public float Y;

        /// <summary>The z of the vector part.</summary>
        public float Z;

        /// <summary>The scalar part.</summary>
        public float W;

        /// <summary>Makes a quaternion from its parts.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Quat(float x, float y, float z, float w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        /// <summary>No rotation.</summary>
        public static Quat Identity
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => new Quat(0, 0, 0, 1);
        }

        /// <summary>The rotation that undoes this one.</summary>
        public readonly Quat Inverse => new Quat(-X, -Y, -Z, W);

        /// <summary>This quaternion at length one, or the identity if it is zero.</summary>
        public readonly Quat Normalized => FromParts(Parts.Normalized);

        private readonly Vec4 Parts => new Vec4(X, Y, Z, W);

        /// <summary>Rotates by <paramref name="b"/>, then by <paramref name="a"/>.</summary>
        public static Quat operator *(Quat a, Quat b) => new Quat(
            (a.W * b.X) + (a.X * b.W) + (a.Y * b.Z) - (a.Z * b.Y),
            (a.W * b.Y) + (a.Y * b.W) + (a.Z * b.X) - (a.X * b.Z),
            (a.W * b.Z) + (a.Z * b.W) + (a.X * b.Y) - (a.Y * b.X),
            (a.W * b.W) - (a.X * b.X) - (a.Y * b.Y) - (a.Z * b.Z));

        /// <summary>Rotates a vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator *(Quat rotation, Vec3 v)
        {
            var axis = new Vec3(rotation.X, rotation.Y, rotation.Z);
            Vec3 twice = Vec3.Cross(axis, v) * 2;
            return v + (twice * rotation.W) + Vec3.Cross(axis, twice);
        }

        /// <summary>Exact equality of the four parts.</summary>
        public static bool operator ==(Quat a, Quat b) => a.Parts == b.Parts;

        /// <summary>Exact inequality of the four parts.</summary>
        public static bool operator !=(Quat a, Quat b) => !(a == b);

        /// <summary>Converts to System.Numerics.</summary>
        public static implicit operator System.Numerics.Quaternion(Quat q) => new System.Numerics.Quaternion(q.X, q.Y, q.Z, q.W);

        /// <summary>Converts from System.Numerics.</summary>
        public static implicit operator Quat(System.Numerics.Quaternion q) => new Quat(q.X, q.Y, q.Z, q.W);

        /// <summary>A rotation about an axis, which need not have length one.</summary>
        public static Quat FromAxisAngle(Vec3 axis, float radians)
        {
            Vec3 part = axis.Normalized * MathF.Sin(radians / 2);
            return new Quat(part.X, part.Y, part.Z, MathF.Cos(radians / 2)).Normalized;
        }

        /// <summary>A rotation about the up axis.</summary>
        public static Quat FromYaw(float radians) => FromAxisAngle(Vec3.Up, radians);

        /// <summary>
        /// The rotation that turns <see cref="Vec3.Forward"/> to a direction without rolling, or the identity if the direction is zero.
        /// </summary>
        public static Quat LookAlong(Vec3 direction)
        {
            float level = new Vec2(direction.X, direction.Z).Length;
            return FromYaw(MathF.Atan2(direction.X, direction.Z)) * FromAxisAngle(Vec3.Right, -MathF.Atan2(direction.Y, level));
        }

        /// <summary>The angle of the shortest turn from one rotation to another.</summary>
        public static float Angle(Quat a, Quat b)
        {
            Quat turn = a.Inverse * b;
            return 2 * MathF.Atan2(new Vec3(turn.X, turn.Y, turn.Z).Length, MathF.Abs(turn.W));
        }

        /// <summary>The rotation a fraction <paramref name="t"/> along the shortest turn from one to another.</summary>
        public static Quat Slerp(Quat from, Quat to, float t) => System.Numerics.Quaternion.Slerp(from, to, t);

        /// <inheritdoc/>
        public readonly bool Equals(Quat other) => Parts.Equals(other.Parts);

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Quat other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => Parts.GetHashCode();

        /// <inheritdoc/>
        public override readonly string ToString() => Parts.ToString();

        private static Quat FromParts(Vec4 parts) => parts == default ? Identity : new Quat(parts.X, parts.Y, parts.Z, parts.W);
    }
}
