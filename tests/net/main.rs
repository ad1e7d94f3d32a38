//! Servers and clients on virtual time, joined by simulated links.

mod budget;
mod connections;
mod cues;
mod formats;
mod interest;
mod interpolation;
mod levels;
mod matches;
mod prediction;
mod replays;
mod replication;
mod rpcs;
mod snapshots;
mod support;
