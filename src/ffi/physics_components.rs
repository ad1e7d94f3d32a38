//! The layouts of the physics components.
#![allow(dead_code)]

use super::args::mirrors;
use super::component::{TksQuat, TksVec3};
use super::entity::TksEntity;
use crate::physics::{
    CharacterMotor, CollisionShape, PhysicsBody, PhysicsCollider, PhysicsJoint, PhysicsSettings,
};

/// `size` holds the lengths of its sides.
pub const TKS_SHAPE_BOX: u32 = 1;
/// `size.x` is its radius.
pub const TKS_SHAPE_SPHERE: u32 = 2;
/// Upright: `size.x` is its radius, and `size.y` its whole height.
pub const TKS_SHAPE_CAPSULE: u32 = 3;
/// What a `tks_shape_add_` function gives.
pub const TKS_SHAPE_STORED: u32 = 4;

/// A shape, centred on its origin unless it is stored.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksCollisionShape {
    /// A `TKS_SHAPE_` constant.
    pub kind: u32,
    pub size: TksVec3,
    /// A hash of a stored shape's contents, and so the same in every world.
    pub id: u64,
}

/// Makes an entity solid, or a trigger. It belongs to the nearest body or character that it moves with.
#[repr(C)]
pub struct TksPhysicsCollider {
    pub shape: TksCollisionShape,
    /// Where the shape's origin is in the entity's space.
    pub offset: TksVec3,
    /// Zero is ice, and 0.5 is usual. A pair uses the mean.
    pub friction: f32,
    /// How much speed a bounce keeps, from 0 to 1. A pair uses the greater.
    pub restitution: f32,
    /// From 0 to 31.
    pub layer: u32,
    /// A bit for each layer that it passes through. Queries see it all the same.
    pub ignored_layers: u32,
    /// Whether it only reports what enters it.
    pub is_trigger: u8,
}

/// Gravity, contacts, joints and forces move it.
pub const TKS_BODY_DYNAMIC: u32 = 0;
/// The game moves it, through its velocity or its pose. It pushes dynamic bodies, and carries characters.
pub const TKS_BODY_KINEMATIC: u32 = 1;
/// It is like a collider without a body, but joints can hold on to it.
pub const TKS_BODY_STATIC: u32 = 2;

/// Lets an entity and its colliders move.
#[repr(C)]
pub struct TksPhysicsBody {
    /// A `TKS_BODY_` constant.
    pub kind: u32,
    /// In kilograms, spread evenly through its colliders. Zero means 1.
    pub mass: f32,
    /// How fast it loses speed, per second.
    pub linear_damping: f32,
    /// How fast it loses spin, per second.
    pub angular_damping: f32,
    /// The share of gravity that it does not feel: at 1 it floats.
    pub buoyancy: f32,
    /// Bits 0 to 2 forbid moving along the world's x, y and z, and bits 3 to 5 turning about them.
    pub locked_axes: u32,
    /// Whether it is swept against other bodies when it is fast. All are swept against what is static.
    pub continuous: u8,
}

pub const TKS_JOINT_FIXED: u32 = 0;
/// It turns about the axis.
pub const TKS_JOINT_HINGE: u32 = 1;
/// It turns freely about the anchor.
pub const TKS_JOINT_BALL: u32 = 2;
/// It moves along the axis.
pub const TKS_JOINT_SLIDER: u32 = 3;

/// Ties two bodies together as they stand when it is first simulated.
#[repr(C)]
pub struct TksPhysicsJoint {
    /// Zero is the joint's own entity.
    pub body: TksEntity,
    /// Zero is the world.
    pub other: TksEntity,
    /// A `TKS_JOINT_` constant.
    pub kind: u32,
    /// Where they meet, in the space of `body`.
    pub anchor: TksVec3,
    /// Of a hinge or slider, in the space of `body`. Zero means x.
    pub axis: TksVec3,
    /// The lowest angle in radians, or distance. There are no limits if `min` and `max` are both zero.
    pub min: f32,
    pub max: f32,
    pub motor_speed: f32,
    /// The most force or torque that the motor uses. Zero means no motor.
    pub motor_force: f32,
    /// The anchor in the space of `other`.
    pub other_anchor: TksVec3,
    /// The joint's frame in the space of `other`. While it is all zero, the next tick sets it and `other_anchor`.
    pub other_rotation: TksQuat,
    /// Whether the two bodies still collide with each other.
    pub collide: u8,
}

/// Walks an entity, whose collider is a capsule or a sphere, after each tick's systems. Up is +y. For each setting,
/// zero means the default and a negative number means none.
#[repr(C)]
pub struct TksCharacterMotor {
    /// The velocity that it wants in this tick, after which it is zero again.
    pub walk: TksVec3,
    /// The speed at which to leave the ground in this tick, if it is on the ground.
    pub jump: f32,
    /// The velocity that it has from gravity, jumps and platforms. Write it to knock the character away.
    pub flight: TksVec3,
    /// The default is 0.35.
    pub step_height: f32,
    /// In degrees. The default is 46.
    pub max_slope: f32,
    /// How far it is pulled down to stay on the ground. The default is the step height.
    pub snap: f32,
    /// Its acceleration downwards. The default is the world's.
    pub gravity: f32,
    /// The most force with which it pushes dynamic bodies. The default is 500.
    pub push_force: f32,
    /// Whether it stood on something after its last move.
    pub is_grounded: u8,
    /// The collider that it stood on, or zero.
    pub ground: TksEntity,
    /// The last collider that stopped it from the side or from above in that move, or zero.
    pub touched: TksEntity,
}

/// The singleton that tunes physics. Without one, gravity is 9.81 along -y.
#[repr(C)]
pub struct TksPhysicsSettings {
    pub gravity: TksVec3,
    /// No dynamic body or character is faster. Zero means 400.
    pub max_speed: f32,
    /// How many seconds of the past hitboxes keep, up to 10. Zero means 1.
    pub history: f32,
    /// More make stacks and joints stiffer, up to 64. Zero means 4.
    pub solver_iterations: u32,
}

mirrors! {
    TksCollisionShape = CollisionShape { kind, size, id }
    TksPhysicsCollider = PhysicsCollider { shape, offset, friction, restitution, layer, ignored_layers, is_trigger }
    TksPhysicsBody = PhysicsBody { kind, mass, linear_damping, angular_damping, buoyancy, locked_axes, continuous }
    TksPhysicsJoint = PhysicsJoint {
        body, other, kind, anchor, axis, min, max, motor_speed, motor_force, other_anchor, other_rotation, collide
    }
    TksCharacterMotor = CharacterMotor {
        walk, jump, flight, step_height, max_slope, snap, gravity, push_force, is_grounded, ground, touched
    }
    TksPhysicsSettings = PhysicsSettings { gravity, max_speed, history, solver_iterations }
}
