//! The networked state of a world as blocks of 32-bit words.
//!
//! This module owns the replicators and what is compiled from them, and knows no connection. A
//! [`ReplicatorDesc`] becomes a `Layout`, which gives each of its entities one fixed-size row of words. `capture`
//! keeps a block of such rows up to date with a world, visiting only what was written, and `apply` turns a row
//! back into components. Servers and clients are built on those two, and so is the public [`Snapshot`].

mod apply;
mod block;
mod capture;
mod changes;
mod components;
mod identities;
mod layout;
mod replicator;
mod whole;

pub(crate) use apply::{Applier, Scope, Update, despawn};
pub(crate) use block::{CHUNK, CapturedBlock};
pub(crate) use capture::{Capture, FormatJob, Spot};
pub use changes::{Change, ChangeKind, Changes};
pub use components::{InLevel, Owner, Teleport};
pub(crate) use layout::{Layout, Member, Row, Schema, describe_fields};
pub use replicator::{Formatter, ReplicatorDesc};
pub(crate) use replicator::{Replicators, Setting};
pub use whole::Snapshot;

/// The most entities of one replicator.
pub(crate) const MAX_SLOTS: usize = 1 << 24;
/// The most words in one entity's row.
pub(crate) const MAX_WIDTH: usize = 4096;
