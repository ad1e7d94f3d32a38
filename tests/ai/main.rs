//! Behaviour trees and utility choices, through the Rust API.

mod blackboards;
mod checks;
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
