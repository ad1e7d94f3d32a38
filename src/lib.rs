//! The simulation and netcode of a multiplayer game.

pub mod codec;
mod error;
pub mod net;
pub mod snapshot;

pub use error::{Error, ErrorKind, Result};
