//! Encrypted connections over datagrams.
//!
//! This module owns everything below replication: admission, encryption, acks, congestion and messages. It
//! knows nothing of worlds. Only [`UdpDriver`] touches a socket, and nothing reads a clock: every `now` is
//! the time since an origin of the caller's choice.
//!
//! A frame passes through a [`ServerEndpoint`] or a [`ClientEndpoint`] like this:
//!
//! 1. `handle_datagram` for each datagram that came in. It may return a [`Payload`], which the caller
//!    acknowledges once it has decoded and kept it.
//! 2. `poll_event`, then each [`Connection`]'s `poll_message` and `poll_delivery`.
//! 3. Each connection's `send_message` and `send_payload`.
//! 4. `poll_transmit`, which runs the timers and appends encrypted [`Datagrams`] for a [`UdpDriver`], a
//!    [`LinkSimulator`] or any other carrier.
//!
//! renetcode2 checks tokens, proves addresses and seals packets. Its connections end with the handshake:
//! `cipher` carries on with keys of the session's own, so that a packet's nonce is also its sequence number,
//! and so that a session can outlive its address.

mod cipher;
mod client;
mod config;
mod connection;
mod datagram;
mod disconnect;
mod handshake;
mod server;
mod simulator;
#[cfg(fuzzing)]
pub mod tamper;
mod token;
mod udp;
pub(super) mod wire;

pub use client::ClientState;
pub use config::{Admission, ClientConfig, Credentials, Limits, ServerConfig};
pub use connection::ConnectionStats;
pub use datagram::{Address, Datagrams};
pub use disconnect::{Disconnect, DisconnectKind};
pub use server::{JoinRequest, RequestId};
pub use simulator::LinkConditions;
pub(super) use simulator::Simulation;
pub use token::{ConnectToken, TokenKey, TokenOptions};
// For the project's own tests and benchmarks. They can change in any release.
#[doc(hidden)]
pub use {
    client::{ClientEndpoint, ClientEvent},
    connection::{Channel, Connection, Delivery, Fence, Payload},
    server::{ServerEndpoint, ServerEvent},
    simulator::LinkSimulator,
    udp::UdpDriver,
};

/// Names a player across connections. It is never zero.
pub type ClientId = u64;

/// Numbers the payloads that one connection sends, from zero.
pub type PayloadId = u64;

/// The longest datagram, after encryption.
pub const MAX_DATAGRAM_BYTES: usize = 1200;

/// The longest payload of one packet.
pub const MAX_PAYLOAD_BYTES: usize = cipher::MAX_PLAIN_BYTES - connection::PAYLOAD_OVERHEAD;

/// The longest message: 1 MiB, and room for the caller's own header.
pub const MAX_MESSAGE_BYTES: usize = (1 << 20) + 256;
