//! Navigation, through the Rust API.
#![cfg(feature = "nav")]

mod baking;
mod changes;
#[path = "../ecs/counting.rs"]
mod counting;
mod crowds;
mod detour;
mod files;
mod levels;
mod memory;
mod queries;
mod support;
