//! Timers: things that happen on a later tick.
//!
//! The state is a `Slab` of timers, each with the tick that it waits for. The `Wheel` is only an index that says
//! which of them to look at on a tick: it may name timers that were cancelled, and it can be rebuilt from the slab.
//! Before a tick's systems run, and again after them, the timers that are due are sorted into a queue. Rust
//! handlers and the host take them from it one at a time, so that a cancelled one is passed by.
//!
//! Transient timers have a slab of their own. They therefore change neither the ids of the others, nor a save, a
//! hash or a rollback. This module imports only `schema` and `ecs`.

mod api;
mod delivery;
mod payloads;
mod rollback;
mod save;
mod slab;
mod timers;
mod wheel;

pub use api::{TimerDesc, TimerId};
pub use delivery::DueTimer;

use crate::ecs::World;

pub(crate) fn install(world: &mut World) {
    world.install(timers::Timers::new(world.time.tick));
    world.install(delivery::Delivery::default());
}
