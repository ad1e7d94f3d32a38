//! The other libraries, each used in the fastest way that it offers.

mod bevy;
mod flecs;
mod hecs;
mod sparsey;

pub use self::bevy::Bevy;
pub use self::flecs::Flecs;
pub use self::hecs::Hecs;
pub use self::sparsey::Sparsey;
