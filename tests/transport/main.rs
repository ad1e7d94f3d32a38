//! Scenarios for connections. All but `udp` run on virtual time, through simulated links.

mod admission;
mod harness;
mod messages;
