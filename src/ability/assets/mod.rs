//! The types that designers write. Times are in seconds.

mod abilities;
mod effects;
mod triggers;

pub use abilities::*;
pub use effects::*;
pub use triggers::*;
