//! Recording a match on the server, and playing it as a client.
//!
//! A replay holds whole snapshots as word deltas, and not the wire codec, so the protocol can change without
//! touching it. `format` frames and checks the records, the `Recorder` writes them, and the `Player` hands their
//! rows to the same tracks that a connection would fill.

mod format;
mod player;
mod recorder;

pub use format::ReplayInfo;
pub(super) use player::Player;
pub(super) use recorder::Recorder;
