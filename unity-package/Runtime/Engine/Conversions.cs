#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Converts between Tickstone's vectors and Unity's, which have the same axes and units.</summary>
    public static class Conversions
    {
        /// <summary>The same value as Unity's type.</summary>
        public static Vector2 ToUnity(this Vec2 value) => new Vector2(value.X, value.Y);

        /// <summary>The same value as Tickstone's type.</summary>
        public static Vec2 ToTickstone(this Vector2 value) => new Vec2(value.x, value.y);

        /// <summary>The same value as Unity's type.</summary>
        public static Vector3 ToUnity(this Vec3 value) => new Vector3(value.X, value.Y, value.Z);

        /// <summary>The same value as Tickstone's type.</summary>
        public static Vec3 ToTickstone(this Vector3 value) => new Vec3(value.x, value.y, value.z);

        /// <summary>The same value as Unity's type.</summary>
        public static Vector4 ToUnity(this Vec4 value) => new Vector4(value.X, value.Y, value.Z, value.W);

        /// <summary>The same value as Tickstone's type.</summary>
        public static Vec4 ToTickstone(this Vector4 value) => new Vec4(value.x, value.y, value.z, value.w);

        /// <summary>The same value as Unity's type.</summary>
        public static Quaternion ToUnity(this Quat value) => new Quaternion(value.X, value.Y, value.Z, value.W);

        /// <summary>The same value as Tickstone's type.</summary>
        public static Quat ToTickstone(this Quaternion value) => new Quat(value.x, value.y, value.z, value.w);
    }
}
