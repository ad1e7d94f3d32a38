//! What the codec and net benchmarks share: recorded motions, and a match that replicates one.

mod agents;
mod driver;
mod motions;
mod track;

pub use agents::agents;
pub use driver::{Link, Match};
pub use motions::{bob, swing, wander};
pub use track::{Facing, Pose, Track};
