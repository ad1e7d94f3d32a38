#nullable enable
using System;
using Tickstone.Interop;

// The native library registers these in every world, and their fields here must match its own.
namespace Tickstone
{
    /// <summary>What moves a <see cref="PhysicsBody"/>.</summary>
    public enum BodyKind : uint
    {
        /// <summary>Gravity, contacts, joints and forces.</summary>
        Dynamic = Native.TKS_BODY_DYNAMIC,

        /// <summary>The game, through its velocity or its pose. It pushes dynamic bodies, and carries characters.</summary>
        Kinematic = Native.TKS_BODY_KINEMATIC,

        /// <summary>Nothing. It is like a collider without a body, but joints can hold on to it.</summary>
        Static = Native.TKS_BODY_STATIC,
    }

    /// <summary>The world's axes along or about which a dynamic body cannot move.</summary>
    [Flags]
    public enum LockedAxes : uint
    {
        /// <summary>None.</summary>
        None = 0,

        /// <summary>Moving along X.</summary>
        X = 1,

        /// <summary>Moving along Y.</summary>
        Y = 2,

        /// <summary>Moving along Z.</summary>
        Z = 4,

        /// <summary>Turning about X.</summary>
        TurnX = 8,

        /// <summary>Turning about Y.</summary>
        TurnY = 16,

        /// <summary>Turning about Z.</summary>
        TurnZ = 32,

        /// <summary>All turning.</summary>
        Turning = TurnX | TurnY | TurnZ,
    }

    /// <summary>What a <see cref="PhysicsJoint"/> leaves free.</summary>
    public enum JointKind : uint
    {
        /// <summary>Nothing.</summary>
        Fixed = Native.TKS_JOINT_FIXED,

        /// <summary>Turning about the axis.</summary>
        Hinge = Native.TKS_JOINT_HINGE,

        /// <summary>All turning about the anchor.</summary>
        Ball = Native.TKS_JOINT_BALL,

        /// <summary>Moving along the axis.</summary>
        Slider = Native.TKS_JOINT_SLIDER,
    }

    /// <summary>Makes an entity solid, or a trigger. It belongs to the nearest body or character that it moves with.</summary>
    [Networkable, Serializable]
    public partial struct PhysicsCollider
    {
        /// <summary>Its shape.</summary>
        [Networked]
        public CollisionShape Shape;

        /// <summary>Where the shape's origin is in the entity's space.</summary>
        [Networked]
        public Vec3 Offset;

        /// <summary>Zero is ice. A pair uses the mean.</summary>
        [Networked]
        public float Friction;

        /// <summary>How much speed a bounce keeps, from 0 to 1. A pair uses the greater.</summary>
        [Networked]
        public float Restitution;

        /// <summary>From 0 to 31.</summary>
        [Networked]
        public uint Layer;

        /// <summary>A bit for each layer that it passes through. Queries see it all the same.</summary>
        [Networked]
        public uint IgnoredLayers;

        /// <summary>Whether it only reports what enters it.</summary>
        [Networked]
        public bool IsTrigger;

        /// <summary>A solid collider on layer 0, with a friction of 0.5.</summary>
        public PhysicsCollider(CollisionShape shape)
            : this() => (Shape, Friction) = (shape, 0.5f);

        /// <summary>One that has no shape yet.</summary>
        public static PhysicsCollider Default => new PhysicsCollider(default);
    }

    /// <summary>Lets an entity and its colliders move.</summary>
    [Networkable, Serializable]
    public partial struct PhysicsBody
    {
        /// <summary>What moves it.</summary>
        [Networked]
        public BodyKind Kind;

        /// <summary>In kilograms, spread evenly through its colliders. Zero means 1.</summary>
        [Networked]
        public float Mass;

        /// <summary>How fast it loses speed, per second.</summary>
        [Networked]
        public float LinearDamping;

        /// <summary>How fast it loses spin, per second.</summary>
        [Networked]
        public float AngularDamping;

        /// <summary>The share of gravity that it does not feel: at 1 it floats.</summary>
        [Networked]
        public float Buoyancy;

        /// <summary>How it cannot move.</summary>
        [Networked]
        public LockedAxes LockedAxes;

        /// <summary>Whether it is swept against other bodies when it is fast. All are swept against what is static.</summary>
        [Networked]
        public bool Continuous;

        /// <summary>A body of this kind, with the default for all else.</summary>
        public PhysicsBody(BodyKind kind)
            : this() => Kind = kind;
    }

    /// <summary>How fast a body turns.</summary>
    [Networkable, Serializable]
    public partial struct AngularVelocity
    {
        /// <summary>The axis, in world space, times radians per second.</summary>
        [Networked, Accuracy(100)]
        public Vec3 Value;

        /// <summary>Wraps a spin.</summary>
        public AngularVelocity(Vec3 value) => Value = value;

        /// <summary>Makes a spin from its coordinates.</summary>
        public AngularVelocity(float x, float y, float z) => Value = new Vec3(x, y, z);
    }

    /// <summary>Ties two bodies together as they stand when it is first simulated.</summary>
    [Networkable, Serializable]
    public partial struct PhysicsJoint
    {
        /// <summary>One body. Null is the joint's own entity.</summary>
        [Networked]
        public Entity Body;

        /// <summary>The other. Null is the world.</summary>
        [Networked]
        public Entity Other;

        /// <summary>What it leaves free.</summary>
        [Networked]
        public JointKind Kind;

        /// <summary>Where they meet, in the space of <see cref="Body"/>.</summary>
        [Networked]
        public Vec3 Anchor;

        /// <summary>Of a hinge or slider, in the space of <see cref="Body"/>. Zero means X.</summary>
        [Networked]
        public Vec3 Axis;

        /// <summary>The lowest angle in radians, or distance. There are no limits if this and <see cref="Max"/> are both zero.</summary>
        [Networked]
        public float Min;

        /// <summary>The highest.</summary>
        [Networked]
        public float Max;

        /// <summary>The speed that a motor aims for.</summary>
        [Networked]
        public float MotorSpeed;

        /// <summary>The most force or torque that it uses. Zero means no motor.</summary>
        [Networked]
        public float MotorForce;

        /// <summary>The anchor in the space of <see cref="Other"/>.</summary>
        [Networked]
        public Vec3 OtherAnchor;

        /// <summary>The joint's frame in the space of <see cref="Other"/>. While it is all zero, the next tick sets it and <see cref="OtherAnchor"/>.</summary>
        [Networked]
        public Quat OtherRotation;

        /// <summary>Whether the two bodies still collide with each other.</summary>
        [Networked]
        public bool Collide;
    }

    /// <summary>
    /// Walks an entity, whose collider is a capsule or a sphere, after each tick's systems. Up is +Y. For each setting, zero means the
    /// default and a negative number means none.
    /// </summary>
    [Networkable, Serializable]
    public partial struct CharacterMotor
    {
        /// <summary>The velocity that it wants in this tick, after which it is zero again. Its Y flies, or climbs a ladder.</summary>
        public Vec3 Walk;

        /// <summary>The speed at which to leave the ground in this tick, if it is on the ground.</summary>
        public float Jump;

        /// <summary>The velocity that it has from gravity, jumps and platforms. Write it to knock the character away.</summary>
        [Networked, Accuracy(1000)]
        public Vec3 Flight;

        /// <summary>The highest step that it climbs. The default is 0.35.</summary>
        [Networked]
        public float StepHeight;

        /// <summary>The steepest slope that it stands on, in degrees. The default is 46.</summary>
        [Networked]
        public float MaxSlope;

        /// <summary>How far it is pulled down to stay on the ground. The default is the step height.</summary>
        [Networked]
        public float Snap;

        /// <summary>Its acceleration downwards. The default is the world's.</summary>
        [Networked]
        public float Gravity;

        /// <summary>The most force with which it pushes dynamic bodies. The default is 500.</summary>
        [Networked]
        public float PushForce;

        /// <summary>Whether it stood on something after its last move.</summary>
        [Networked]
        public bool IsGrounded;

        /// <summary>The collider that it stood on, or null.</summary>
        public Entity Ground;

        /// <summary>The last collider that stopped it from the side or from above in that move, or null.</summary>
        public Entity Touched;
    }

    /// <summary>Keeps the past poses of the entity's collider, for queries with a <see cref="PhysicsFilter.Moment"/>.</summary>
    [Networkable, Serializable]
    public partial struct Hitbox
    {
    }

    /// <summary>The singleton that tunes physics. It is not replicated. A world without one has the <see cref="Default"/>.</summary>
    [Component(Storage.Singleton), Serializable]
    public partial struct PhysicsSettings
    {
        /// <summary>In units per second squared.</summary>
        public Vec3 Gravity;

        /// <summary>No dynamic body or character is faster. Zero means 400.</summary>
        public float MaxSpeed;

        /// <summary>How many seconds of the past hitboxes keep, up to 10. Zero means 1.</summary>
        public float History;

        /// <summary>More make stacks and joints stiffer, up to 64. Zero means 4.</summary>
        public uint SolverIterations;

        /// <summary>The Earth's gravity.</summary>
        public static PhysicsSettings Default => new PhysicsSettings { Gravity = new Vec3(0, -9.81f, 0) };
    }
}
