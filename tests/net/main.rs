//! Servers and clients on virtual time, joined by simulated links.

#[cfg(feature = "physics")]
mod abilities;
mod budget;
mod connections;
mod cues;
mod formats;
#[path = "../common/hex.rs"]
mod hex;
mod interest;
mod interpolation;
mod levels;
mod matches;
#[cfg(feature = "physics")]
mod physics;
mod prediction;
mod replays;
mod replication;
mod rpcs;
mod snapshots;
mod support;
