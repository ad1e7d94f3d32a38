//! The options of servers and clients.

use std::time::Duration;

use super::{Address, ClientId, ConnectToken, MAX_MESSAGE_BYTES, TokenKey};
use crate::Result;
use crate::error::ensure;

const MAX_CLIENTS: usize = 65_536;
const MAX_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_APPROVAL_BYTES: usize = 16 * 1024;
const MAX_SCHEMA_BYTES: usize = 1_000_000;

/// The lowest rate that can be configured, and that congestion can force, in bytes per second.
pub(super) const MIN_RATE: u64 = 4_000;

/// Who may connect to a server.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Admission {
    /// Anyone, for development. Whoever records a handshake can read and forge that session.
    Open,
    /// Only the holders of a [`ConnectToken`] that was made with this key for this server.
    Tokens {
        /// The key that the server shares with whatever issues its tokens.
        key: TokenKey,
        /// Tokens must name this id, which keeps one server's tokens from working at another.
        server_id: u64,
        /// With `None`, tokens expire by the system's clock. A test can give the time since 1970 when the server is
        /// created, which then advances with the server's own time.
        unix_time: Option<Duration>,
    },
}

/// How a client proves who it is.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Credentials {
    /// For a server with [`Admission::Open`].
    Open {
        /// The client's id. Zero picks a random one.
        client: ClientId,
        /// Only a client with the same secret can take this one's place. Zero picks a random one.
        secret: u64,
    },
    /// For a server with [`Admission::Tokens`]. A token works once.
    Token(ConnectToken),
}

/// What one connection may use. Rates are in bytes per second on the wire, with UDP and IP headers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The send rate before anything is known of the link.
    pub initial_send_rate: u64,
    /// The send rate never grows past this.
    pub max_send_rate: u64,
    /// A server ignores what a client sends beyond this rate, and drops a client that keeps it up.
    /// Clients are told the limit, and pace themselves.
    pub receive_rate: u64,
    /// The most bytes of reliable messages that may wait to be sent or acknowledged.
    pub max_queued_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            initial_send_rate: 1_000_000,
            max_send_rate: 16_000_000,
            receive_rate: 1_000_000,
            max_queued_bytes: 8 << 20,
        }
    }
}

impl Limits {
    fn validate(&self) -> Result<()> {
        for (name, rate) in [
            ("initial_send_rate", self.initial_send_rate),
            ("max_send_rate", self.max_send_rate),
            ("receive_rate", self.receive_rate),
        ] {
            ensure!(
                rate >= MIN_RATE,
                InvalidArgument,
                "{name} is {rate}; the least is {MIN_RATE} bytes a second"
            );
        }
        ensure!(
            self.max_queued_bytes >= MAX_MESSAGE_BYTES,
            InvalidArgument,
            "max_queued_bytes is {}; it must hold the longest message, of {MAX_MESSAGE_BYTES} bytes",
            self.max_queued_bytes
        );
        Ok(())
    }
}

/// The options of a server.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ServerConfig {
    /// Who may connect.
    pub admission: Admission,
    /// The most clients at once, including interrupted ones. The default is 64.
    pub max_clients: usize,
    /// A client with another number is refused.
    pub game_version: u64,
    /// After this much silence a connection counts as interrupted. The default is 5 seconds.
    pub timeout: Duration,
    /// How long an interrupted connection is kept for its client's return. The default is 15 seconds.
    pub reconnect_grace: Duration,
    /// What each connection may use.
    pub limits: Limits,
}

impl ServerConfig {
    /// The default options.
    pub fn new(admission: Admission) -> Self {
        Self {
            admission,
            max_clients: 64,
            game_version: 0,
            timeout: Duration::from_secs(5),
            reconnect_grace: Duration::from_secs(15),
            limits: Limits::default(),
        }
    }

    pub(in crate::net) fn validate(&self) -> Result<()> {
        ensure!(
            (1..=MAX_CLIENTS).contains(&self.max_clients),
            InvalidArgument,
            "max_clients is {}; it must be from 1 to {MAX_CLIENTS}",
            self.max_clients
        );
        validate_timeout("timeout", self.timeout)?;
        ensure!(self.reconnect_grace <= MAX_WAIT, InvalidArgument, "reconnect_grace is longer than a day");
        self.limits.validate()
    }
}

/// The options of a client. Its time-out and grace period come from the server.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ClientConfig {
    /// Who the client is.
    pub credentials: Credentials,
    /// The server's addresses. They are tried in turn, and the first to answer is kept.
    pub servers: Vec<Address>,
    /// It must equal the server's.
    pub game_version: u64,
    /// A description of the client's networked types, for the server to check. At most 1,000,000 bytes.
    pub schema: Vec<u8>,
    /// Anything that the game wants to see before it approves the client. At most 16 KiB.
    pub approval: Vec<u8>,
    /// How long to wait for a server that does not answer. The default is 10 seconds.
    pub connect_timeout: Duration,
    /// What the connection may use.
    pub limits: Limits,
}

impl ClientConfig {
    /// The default options.
    pub fn new(credentials: Credentials, servers: Vec<Address>) -> Self {
        Self {
            credentials,
            servers,
            game_version: 0,
            schema: Vec::new(),
            approval: Vec::new(),
            connect_timeout: Duration::from_secs(10),
            limits: Limits::default(),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(!self.servers.is_empty(), InvalidArgument, "servers is empty; give at least one address");
        for (name, length, limit) in [
            ("schema", self.schema.len(), MAX_SCHEMA_BYTES),
            ("approval", self.approval.len(), MAX_APPROVAL_BYTES),
        ] {
            ensure!(length <= limit, InvalidArgument, "{name} has {length} bytes; the most is {limit}");
        }
        validate_timeout("connect_timeout", self.connect_timeout)?;
        self.limits.validate()
    }
}

fn validate_timeout(name: &str, timeout: Duration) -> Result<()> {
    ensure!(
        (Duration::from_millis(100)..=MAX_WAIT).contains(&timeout),
        InvalidArgument,
        "{name} is {timeout:?}; it must be from 100 ms to a day"
    );
    Ok(())
}
