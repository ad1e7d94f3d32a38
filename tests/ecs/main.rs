//! The ECS, through its public Rust API.

mod commands;
mod components;
mod hierarchy;
mod memory;
mod model;
mod queries;
mod support;
mod systems;
