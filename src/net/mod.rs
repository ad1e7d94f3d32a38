//! Servers and clients.

pub mod transport;
