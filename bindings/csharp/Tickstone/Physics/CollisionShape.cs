#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What a <see cref="CollisionShape"/> is.</summary>
    public enum ShapeKind : uint
    {
        /// <summary>No shape, which is a fault.</summary>
        None = 0,

        /// <summary>The size holds the lengths of its sides.</summary>
        Box = Native.TKS_SHAPE_BOX,

        /// <summary>The size's X is its radius.</summary>
        Sphere = Native.TKS_SHAPE_SPHERE,

        /// <summary>Upright: the size's X is its radius, and Y its whole height.</summary>
        Capsule = Native.TKS_SHAPE_CAPSULE,

        /// <summary>A hull, mesh, height field or compound that was added to <see cref="World.Physics"/>.</summary>
        Stored = Native.TKS_SHAPE_STORED,
    }

    /// <summary>A shape, centred on its origin unless it is stored.</summary>
    [Serializable]
    public struct CollisionShape
    {
        /// <summary>What it is.</summary>
        public ShapeKind Kind;

        /// <summary>See <see cref="ShapeKind"/>.</summary>
        public Vec3 Size;

        /// <summary>A hash of a stored shape's contents, and so the same in every world.</summary>
        public ulong Id;

        /// <summary>A box with these lengths of sides.</summary>
        public static CollisionShape Box(Vec3 size) => new CollisionShape { Kind = ShapeKind.Box, Size = size };

        /// <summary>A box with these lengths of sides.</summary>
        public static CollisionShape Box(float x, float y, float z) => Box(new Vec3(x, y, z));

        /// <summary>A sphere.</summary>
        public static CollisionShape Sphere(float radius) => new CollisionShape { Kind = ShapeKind.Sphere, Size = new Vec3(radius, 0, 0) };

        /// <summary>An upright capsule, whose height includes both caps.</summary>
        public static CollisionShape Capsule(float radius, float height) => new CollisionShape { Kind = ShapeKind.Capsule, Size = new Vec3(radius, height, 0) };
    }

    /// <summary>A box, sphere, capsule or hull, with its pose in a compound.</summary>
    public readonly struct CompoundPart
    {
        /// <summary>Places a shape. The default rotation is none.</summary>
        public CompoundPart(CollisionShape shape, Vec3 position = default, Quat rotation = default) => (Shape, Position, Rotation) = (shape, position, rotation);

        /// <summary>The shape.</summary>
        public CollisionShape Shape { get; }

        /// <summary>Where it is.</summary>
        public Vec3 Position { get; }

        /// <summary>How it is turned.</summary>
        public Quat Rotation { get; }
    }
}
