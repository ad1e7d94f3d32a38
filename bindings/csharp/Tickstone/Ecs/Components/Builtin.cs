#nullable enable
using System;

// The native library registers these in every world, and their fields here must match its own.
namespace Tickstone
{
    /// <summary>Where an entity is, in world space.</summary>
    [Networkable, Serializable]
    public partial struct Position
    {
        /// <summary>The point.</summary>
        [Networked, Accuracy(100)]
        public Vec3 Value;

        /// <summary>Wraps a point.</summary>
        public Position(Vec3 value) => Value = value;

        /// <summary>Makes a position from its coordinates.</summary>
        public Position(float x, float y, float z) => Value = new Vec3(x, y, z);
    }

    /// <summary>How an entity is turned, in world space.</summary>
    [Networkable, Serializable]
    public partial struct Rotation
    {
        /// <summary>The rotation.</summary>
        [Networked, Accuracy(1000)]
        public Quat Value;

        /// <summary>Wraps a rotation.</summary>
        public Rotation(Quat value) => Value = value;

        /// <summary>No rotation.</summary>
        public static Rotation Default => new Rotation(Quat.Identity);
    }

    /// <summary>How fast an entity moves. It is data only: a system applies it.</summary>
    [Networkable, Serializable]
    public partial struct Velocity
    {
        /// <summary>Units per second.</summary>
        [Networked, Accuracy(100)]
        public Vec3 Value;

        /// <summary>Wraps a velocity.</summary>
        public Velocity(Vec3 value) => Value = value;

        /// <summary>Makes a velocity from its coordinates.</summary>
        public Velocity(float x, float y, float z) => Value = new Vec3(x, y, z);
    }

    /// <summary>Where a child is in its parent's space. Its <see cref="Position"/> follows from it.</summary>
    [Networkable, Serializable]
    public partial struct LocalPosition
    {
        /// <summary>The offset.</summary>
        [Networked, Accuracy(100)]
        public Vec3 Value;

        /// <summary>Wraps an offset.</summary>
        public LocalPosition(Vec3 value) => Value = value;

        /// <summary>Makes an offset from its coordinates.</summary>
        public LocalPosition(float x, float y, float z) => Value = new Vec3(x, y, z);
    }

    /// <summary>How a child is turned in its parent's space. Its <see cref="Rotation"/> follows from it.</summary>
    [Networkable, Serializable]
    public partial struct LocalRotation
    {
        /// <summary>The rotation.</summary>
        [Networked, Accuracy(1000)]
        public Quat Value;

        /// <summary>Wraps a rotation.</summary>
        public LocalRotation(Quat value) => Value = value;

        /// <summary>No rotation.</summary>
        public static LocalRotation Default => new LocalRotation(Quat.Identity);
    }

    /// <summary>Makes an entity the child of another. It cannot be written in place: add or set it.</summary>
    [Networkable, Serializable]
    public partial struct Parent
    {
        /// <summary>The parent, which takes its children along when it is destroyed.</summary>
        [Networked]
        public Entity Value;

        /// <summary>Names the parent.</summary>
        public Parent(Entity value) => Value = value;
    }

    /// <summary>Marks a template for <see cref="World.Instantiate(Entity)"/>, and its descendants. Queries that do not name it skip them.</summary>
    [Component, Serializable]
    public partial struct Prefab
    {
    }

    /// <summary>Keys an entity's random streams in place of its id, which differs between peers.</summary>
    [Networkable(Storage.Sparse), Serializable]
    public partial struct RandomKey
    {
        /// <summary>The key.</summary>
        [Networked]
        public ulong Value;

        /// <summary>Wraps a key.</summary>
        public RandomKey(ulong value) => Value = value;
    }
}
