//! Entities, components, queries, systems and the tick.
//!
//! This module owns all gameplay state and imports only `schema`. Values live in `storage`. The [`World`]
//! changes their structure at once or, while a query is open, through [`Commands`]. Queries hand out batches of
//! rows, systems run over them, and the frame decides which systems run when. Other modules take part in
//! frames, saves and hashes through the `Module` trait.

mod access;
mod builtin;
pub(crate) mod commands;
mod entity;
mod events;
pub(crate) mod frame;
mod hierarchy;
pub(crate) mod manifest;
pub(crate) mod module;
mod playback;
pub(crate) mod prefab;
mod profile;
pub(crate) mod query;
pub(crate) mod random;
pub(crate) mod save;
mod scan;
pub(crate) mod storage;
pub(crate) mod structure;
pub(crate) mod system;
mod time;
mod typed;
pub(crate) mod world;

pub use builtin::{LocalPosition, LocalRotation, Parent, Position, Prefab, RandomKey, Rotation, Velocity};
pub use commands::Commands;
pub use entity::Entity;
pub use events::{Event, EventKind, Events, Observer};
pub use frame::{Phase, Step, StepKind};
pub use query::{Buffer, BufferMut, Changed, Filter, Query, QueryData, SpanData, With, Without};
pub use random::RandomStream;
pub use save::{RestoreOptions, RestoreReport, host_section};
pub(crate) use scan::each_written;
pub use storage::BufferWriter;
pub use system::{Peers, SystemContext, SystemDesc, SystemId};
pub use time::{TickPoint, TickTime};
pub use typed::{Bundle, Columns};
pub use world::{ComponentId, World, WorldOptions, WorldStats};
