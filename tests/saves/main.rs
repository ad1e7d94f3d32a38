//! Saving, restoring and hashing a world.

mod changes;
mod damage;
mod hash;
mod round_trip;
mod scene;
