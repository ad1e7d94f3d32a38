//! The components that describe physics. Every world has them, so that their ids do not depend on Cargo features.

use bytemuck::Zeroable;

use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::schema::{Bool, Quat, Storage, Vec3, open_enum};

open_enum! {
    /// What a [`CollisionShape`] is.
    ShapeKind {
        /// No shape, which is a fault.
        NONE = 0,
        /// `size` holds the lengths of its sides.
        BOX = 1,
        /// `size.x` is its radius.
        SPHERE = 2,
        /// Upright: `size.x` is its radius, and `size.y` its whole height.
        CAPSULE = 3,
        /// `id` names a hull, mesh, height field or compound that was added to the world.
        STORED = 4,
    }

    /// What moves a [`PhysicsBody`].
    BodyKind {
        /// Gravity, contacts, joints and forces.
        DYNAMIC = 0,
        /// The game, through its velocity or its pose. It pushes dynamic bodies, and carries characters.
        KINEMATIC = 1,
        /// Nothing. It is like a collider without a body, but joints can hold on to it.
        STATIC = 2,
    }

    /// What a [`PhysicsJoint`] leaves free.
    JointKind {
        /// Nothing.
        FIXED = 0,
        /// Turning about the axis.
        HINGE = 1,
        /// All turning about the anchor.
        BALL = 2,
        /// Moving along the axis.
        SLIDER = 3,
    }
}

crate::component! {
    /// A shape, centred on its origin unless it is stored.
    #[derive(Default)]
    pub struct CollisionShape {
        /// What it is.
        pub kind: ShapeKind [name("Kind")],
        /// See [`ShapeKind`].
        pub size: Vec3 [name("Size")],
        /// A hash of a stored shape's contents, and so the same in every world.
        pub id: u64 [name("Id")],
    }

    /// Makes an entity solid, or a trigger. It belongs to the nearest body or character that it moves with.
    pub struct PhysicsCollider [name("Tickstone.PhysicsCollider"), default(Self::default())] {
        /// Its shape.
        pub shape: CollisionShape [name("Shape"), networked],
        /// Where the shape's origin is in the entity's space.
        pub offset: Vec3 [name("Offset"), networked],
        /// Zero is ice. A pair uses the mean.
        pub friction: f32 [name("Friction"), networked],
        /// How much speed a bounce keeps, from 0 to 1. A pair uses the greater.
        pub restitution: f32 [name("Restitution"), networked],
        /// From 0 to 31.
        pub layer: u32 [name("Layer"), networked],
        /// A bit for each layer that it passes through. Queries see it all the same.
        pub ignored_layers: u32 [name("IgnoredLayers"), networked],
        /// Whether it only reports what enters it.
        pub is_trigger: Bool [name("IsTrigger"), networked],
        #[doc(hidden)]
        pub _padding: [u8; 3],
    }

    /// Lets an entity and its colliders move.
    #[derive(Default)]
    pub struct PhysicsBody [name("Tickstone.PhysicsBody")] {
        /// What moves it.
        pub kind: BodyKind [name("Kind"), networked],
        /// In kilograms, spread evenly through its colliders. Zero means 1.
        pub mass: f32 [name("Mass"), networked],
        /// How fast it loses speed, per second.
        pub linear_damping: f32 [name("LinearDamping"), networked],
        /// How fast it loses spin, per second.
        pub angular_damping: f32 [name("AngularDamping"), networked],
        /// The share of gravity that it does not feel: at 1 it floats.
        pub buoyancy: f32 [name("Buoyancy"), networked],
        /// Bits 0 to 2 forbid moving along the world's x, y and z, and bits 3 to 5 turning about them.
        pub locked_axes: LockedAxes [name("LockedAxes"), networked],
        /// Whether it is swept against other bodies when it is fast. All are swept against what is static.
        pub continuous: Bool [name("Continuous"), networked],
        #[doc(hidden)]
        pub _padding: [u8; 3],
    }

    /// How fast a body turns.
    #[derive(Default)]
    pub struct AngularVelocity [name("Tickstone.AngularVelocity")] {
        /// The axis, in world space, times radians per second.
        pub value: Vec3 [name("Value"), networked, accuracy(100)],
    }

    /// Ties two bodies together as they stand when it is first simulated.
    pub struct PhysicsJoint [name("Tickstone.PhysicsJoint")] {
        /// One body. Null is the joint's own entity.
        pub body: Entity [name("Body"), networked],
        /// The other. Null is the world.
        pub other: Entity [name("Other"), networked],
        /// What it leaves free.
        pub kind: JointKind [name("Kind"), networked],
        /// Where they meet, in the space of `body`.
        pub anchor: Vec3 [name("Anchor"), networked],
        /// Of a hinge or slider, in the space of `body`. Zero means x.
        pub axis: Vec3 [name("Axis"), networked],
        /// The lowest angle in radians, or distance. There are no limits if `min` and `max` are both zero.
        pub min: f32 [name("Min"), networked],
        /// The highest.
        pub max: f32 [name("Max"), networked],
        /// The speed that a motor aims for.
        pub motor_speed: f32 [name("MotorSpeed"), networked],
        /// The most force or torque that it uses. Zero means no motor.
        pub motor_force: f32 [name("MotorForce"), networked],
        /// The anchor in the space of `other`.
        pub other_anchor: Vec3 [name("OtherAnchor"), networked],
        /// The joint's frame in the space of `other`. While it is all zero, the next tick sets it and `other_anchor`.
        pub other_rotation: Quat [name("OtherRotation"), networked],
        /// Whether the two bodies still collide with each other.
        pub collide: Bool [name("Collide"), networked],
        #[doc(hidden)]
        pub _padding: [u8; 7],
    }

    /// Walks an entity, whose collider is a capsule or a sphere, after each tick's systems. Up is +y.
    ///
    /// For each setting, zero means the default and a negative number means none.
    #[derive(Default)]
    pub struct CharacterMotor [name("Tickstone.CharacterMotor")] {
        /// The velocity that it wants in this tick, after which it is zero again. Its y flies, or climbs a ladder.
        pub walk: Vec3 [name("Walk")],
        /// The speed at which to leave the ground in this tick, if it is on the ground.
        pub jump: f32 [name("Jump")],
        /// The velocity that it has from gravity, jumps and platforms. Write it to knock the character away.
        pub flight: Vec3 [name("Flight"), networked, accuracy(1000)],
        /// The highest step that it climbs. The default is 0.35.
        pub step_height: f32 [name("StepHeight"), networked],
        /// The steepest slope that it stands on, in degrees. The default is 46.
        pub max_slope: f32 [name("MaxSlope"), networked],
        /// How far it is pulled down to stay on the ground. The default is the step height.
        pub snap: f32 [name("Snap"), networked],
        /// Its acceleration downwards. The default is the world's.
        pub gravity: f32 [name("Gravity"), networked],
        /// The most force with which it pushes dynamic bodies. The default is 500.
        pub push_force: f32 [name("PushForce"), networked],
        /// Whether it stood on something after its last move.
        pub is_grounded: Bool [name("IsGrounded"), networked],
        #[doc(hidden)]
        pub _padding: [u8; 7],
        /// The collider that it stood on, or null.
        pub ground: Entity [name("Ground")],
        /// The last collider that stopped it from the side or from above in that move, or null.
        pub touched: Entity [name("Touched")],
    }

    /// Keeps the past poses of the entity's collider, for queries that ask about an earlier moment.
    pub struct Hitbox [name("Tickstone.Hitbox")] {}

    /// The singleton that tunes physics. A world without one has the default.
    pub struct PhysicsSettings [name("Tickstone.PhysicsSettings"), storage(Storage::Singleton), default(Self::default())] {
        /// In units per second squared.
        pub gravity: Vec3 [name("Gravity")],
        /// No dynamic body or character is faster. Zero means 400.
        pub max_speed: f32 [name("MaxSpeed")],
        /// How many seconds of the past hitboxes keep, up to 10. Zero means 1.
        pub history: f32 [name("History")],
        /// More make stacks and joints stiffer, up to 64. Zero means 4.
        pub solver_iterations: u32 [name("SolverIterations")],
    }
}

open_enum! {
    /// The world's axes along or about which a dynamic body cannot move. Combine them with `|`.
    LockedAxes {
        /// None.
        NONE = 0,
        /// Moving along x.
        X = 1,
        /// Moving along y.
        Y = 2,
        /// Moving along z.
        Z = 4,
        /// Turning about x.
        TURN_X = 8,
        /// Turning about y.
        TURN_Y = 16,
        /// Turning about z.
        TURN_Z = 32,
        /// All turning.
        TURNING = 56,
    }
}

impl std::ops::BitOr for LockedAxes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl CollisionShape {
    /// A box with these lengths of sides.
    pub const fn cuboid(size: Vec3) -> Self {
        Self { kind: ShapeKind::BOX, size, id: 0 }
    }

    /// A sphere.
    pub const fn sphere(radius: f32) -> Self {
        Self { kind: ShapeKind::SPHERE, size: Vec3::new(radius, 0.0, 0.0), id: 0 }
    }

    /// An upright capsule. `height` includes both caps.
    pub const fn capsule(radius: f32, height: f32) -> Self {
        Self { kind: ShapeKind::CAPSULE, size: Vec3::new(radius, height, 0.0), id: 0 }
    }
}

impl PhysicsCollider {
    /// A solid collider on layer 0, with a friction of 0.5.
    pub fn new(shape: CollisionShape) -> Self {
        Self { shape, friction: 0.5, ..Self::zeroed() }
    }

    /// A trigger on layer 0.
    pub fn trigger(shape: CollisionShape) -> Self {
        Self { is_trigger: true.into(), ..Self::new(shape) }
    }
}

impl Default for PhysicsCollider {
    fn default() -> Self {
        Self::new(CollisionShape::default())
    }
}

impl PhysicsBody {
    /// A body of this kind, with the default for all else.
    pub fn new(kind: BodyKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl Default for PhysicsJoint {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self { gravity: Vec3::new(0.0, -9.81, 0.0), ..Self::zeroed() }
    }
}

impl ComponentId {
    pub(crate) const PHYSICS_COLLIDER: Self = Self(15);
    pub(crate) const PHYSICS_BODY: Self = Self(16);
    pub(crate) const ANGULAR_VELOCITY: Self = Self(17);
    pub(crate) const PHYSICS_JOINT: Self = Self(18);
    pub(crate) const CHARACTER_MOTOR: Self = Self(19);
    pub(crate) const HITBOX: Self = Self(20);
    pub(crate) const PHYSICS_SETTINGS: Self = Self(21);
}

pub(crate) fn register(world: &mut World) -> Result<()> {
    assert_eq!(world.register::<PhysicsCollider>()?, ComponentId::PHYSICS_COLLIDER);
    assert_eq!(world.register::<PhysicsBody>()?, ComponentId::PHYSICS_BODY);
    assert_eq!(world.register::<AngularVelocity>()?, ComponentId::ANGULAR_VELOCITY);
    assert_eq!(world.register::<PhysicsJoint>()?, ComponentId::PHYSICS_JOINT);
    assert_eq!(world.register::<CharacterMotor>()?, ComponentId::CHARACTER_MOTOR);
    assert_eq!(world.register::<Hitbox>()?, ComponentId::HITBOX);
    assert_eq!(world.register::<PhysicsSettings>()?, ComponentId::PHYSICS_SETTINGS);
    Ok(())
}
