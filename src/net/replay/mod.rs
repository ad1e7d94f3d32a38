//! Recording a match on the server, and playing it as a client.
//!
//! A replay holds whole snapshots as word deltas, and not the wire codec, so the protocol can change without
//! touching it. `format` frames and checks the records, the `Recorder` writes them, and the `Player` hands their
//! rows to the same tracks that a connection would fill. A tool that lacks the game's types gets a `stand_in` for each.

mod format;
mod player;
mod recorder;
pub(super) mod stand_in;

pub use format::ReplayInfo;
pub(super) use player::Player;
pub(super) use recorder::Recorder;
