//! Data assets, as a Rust host uses them.

mod faults;
mod loading;
mod reload;
mod support;
mod types;
