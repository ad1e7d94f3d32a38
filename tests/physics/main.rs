//! Bodies, queries and characters in one world. Those that need a network are in `tests/net`.
#![cfg(feature = "physics")]

mod bodies;
mod characters;
mod events;
#[path = "../common/hex.rs"]
mod hex;
mod joints;
mod levels;
mod queries;
mod saves;
mod support;
