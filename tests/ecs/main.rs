//! The ECS, through its public Rust API.

mod commands;
mod components;
mod counting;
mod hierarchy;
mod limits;
mod memory;
mod model;
mod queries;
mod support;
mod systems;
