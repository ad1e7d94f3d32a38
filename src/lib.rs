//! The simulation and netcode of a multiplayer game.
//!
//! The goals, in order: never take the host's process down, give the same result everywhere, be fast, and be
//! pleasant to use. A [`World`](ecs::World) owns all state. Hosts in other languages reach it through the C ABI
//! in `include/tickstone.h`.
//!
//! ```
//! use tickstone::ecs::{Phase, Position, SystemDesc, Velocity, World, WorldOptions};
//! use tickstone::schema::Vec3;
//!
//! let mut world = World::new(WorldOptions::default())?;
//! let ball = world.spawn((Position::default(), Velocity { value: Vec3::new(60.0, 0.0, 0.0) }))?;
//!
//! let moving = world.query::<(&mut Position, &Velocity), ()>()?;
//! world.add_each_system(SystemDesc::new("Move", Phase::FixedUpdate), moving, |context, (position, velocity)| {
//!     position.value += velocity.value * context.time().delta;
//! })?;
//!
//! world.tick()?;
//! assert!((world.get::<Position>(ball)?.value.x - 1.0).abs() < 1e-6);
//! # Ok::<(), tickstone::Error>(())
//! ```

// Lets `component!` name this crate from inside it.
extern crate self as tickstone;

pub mod ability;
pub mod ai;
pub mod asset;
pub mod codec;
pub mod ecs;
mod error;
mod ffi;
pub mod geometry;
#[cfg(feature = "inspect")]
pub mod inspect;
#[cfg(feature = "nav")]
pub mod nav;
pub mod net;
pub mod physics;
pub mod schema;
#[cfg(feature = "service")]
pub mod service;
mod setup;
pub mod snapshot;
pub mod timer;

#[doc(hidden)]
pub use bytemuck;
pub use error::{Error, ErrorKind, Result};

/// The examples in the manual run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/ecs.md")]
    struct Ecs;
    #[doc = include_str!("../docs/systems.md")]
    struct Systems;
    #[doc = include_str!("../docs/replication.md")]
    struct Replication;
    #[doc = include_str!("../docs/saves.md")]
    struct Saves;
}
