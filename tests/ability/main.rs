//! Attributes, effects, abilities and triggers in one world. Those that need a network are in `tests/net`.

mod abilities;
mod attributes;
mod checks;
mod effects;
#[path = "../common/hex.rs"]
mod hex;
mod motions;
#[cfg(feature = "physics")]
mod projectiles;
mod reactions;
mod saves;
mod support;
mod triggers;
