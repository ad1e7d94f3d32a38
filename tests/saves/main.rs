//! Saving, restoring and hashing a world.

mod changes;
mod damage;
mod hash;
#[path = "../common/hex.rs"]
mod hex;
mod round_trip;
mod scene;
