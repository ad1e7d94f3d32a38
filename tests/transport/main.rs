//! Scenarios for connections. All but `udp` run on virtual time, through simulated links.

mod abuse;
mod admission;
mod congestion;
mod harness;
mod messages;
mod reconnect;
mod simulator;
mod tokens;
mod udp;
