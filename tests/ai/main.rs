//! Behaviour trees and utility choices, through the Rust API.

mod abilities;
mod blackboards;
mod checks;
#[cfg(all(feature = "nav", feature = "physics"))]
mod guards;
#[path = "../common/hex.rs"]
mod hex;
mod host;
#[cfg(feature = "nav")]
#[path = "../nav/levels.rs"]
#[allow(dead_code)]
mod levels;
mod lifetime;
mod model;
mod support;
mod trees;
mod utility;
#[cfg(feature = "nav")]
mod walking;
