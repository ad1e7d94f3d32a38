//! Colliders, bodies, joints, characters and queries.
//!
//! The components are the state, and this module imports only `ecs` and `geometry`. Without the `physics` feature
//! they are all that there is. With it, `engine` acts on them.

mod components;
#[cfg(feature = "physics")]
mod engine;

pub(crate) use components::register;
pub use components::{
    AngularVelocity, BodyKind, CharacterMotor, CollisionShape, Hitbox, JointKind, LockedAxes, PhysicsBody,
    PhysicsCollider, PhysicsJoint, PhysicsSettings, ShapeKind,
};
#[cfg(feature = "physics")]
pub(crate) use engine::install;
#[cfg(feature = "physics")]
pub use engine::{
    CompoundPart, HeightField, PhysicsEvent, PhysicsEventKind, PhysicsFilter, PhysicsHit, Push, PushKind,
    RayCast, ShapeCast,
};
#[cfg(all(feature = "inspect", feature = "physics"))]
pub(crate) use engine::{Sketch, StoredShapes};
