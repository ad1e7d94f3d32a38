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
// Other systems allow a process too few sockets by default.
#[cfg(target_os = "linux")]
mod scale;
mod snapshots;
mod support;
