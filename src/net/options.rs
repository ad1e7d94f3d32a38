//! How a server or a client is set up.

use std::time::Duration;

use super::transport::{Address, Admission, ClientConfig, ClientId, Credentials, ServerConfig};
use crate::Result;
use crate::error::ensure;

pub(super) const MAX_SEND_INTERVAL: u32 = 1000;
const MAX_DELAY: Duration = Duration::from_millis(500);

/// How a server runs. A host is a server with a local player, and an offline game is a host that nobody can join.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The UDP address to listen at, such as `0.0.0.0:7777`. With none, the game carries the datagrams.
    pub address: Option<String>,
    /// Who may connect, the time-outs and the limits.
    pub connections: ServerConfig,
    /// The id of the player at this world, or zero for a dedicated server.
    pub local_player: ClientId,
    /// Whether clients wait for [`World::accept_client`](crate::ecs::World::accept_client).
    pub approve_joins: bool,
    /// A snapshot is sent every this many ticks. The default is 1.
    pub send_interval: u32,
    /// The bytes of state that each client is sent in a second, at most. Zero leaves it to the link.
    pub budget: u32,
    /// How far a [`Viewer`](super::Viewer) sees. Zero, the default, sends every client everything.
    pub view_distance: f32,
    /// What is seen stays so until it is farther than the distance by this share of it. The default is 0.1.
    pub view_hysteresis: f32,
}

impl ServerOptions {
    /// A dedicated server on a UDP socket. Port 0 picks a free one.
    pub fn udp(address: impl Into<String>, admission: Admission) -> Self {
        Self { address: Some(address.into()), ..Self::carried(admission) }
    }

    /// A dedicated server whose datagrams the game carries, as over Steam or a relay.
    pub fn carried(admission: Admission) -> Self {
        Self {
            address: None,
            connections: ServerConfig::new(admission),
            local_player: 0,
            approve_joins: false,
            send_interval: 1,
            budget: 0,
            view_distance: 0.0,
            view_hysteresis: 0.1,
        }
    }

    /// A game for one player, whose id is 1.
    pub fn offline() -> Self {
        Self::carried(Admission::Open).with_local_player(1)
    }

    /// Makes it a host.
    pub fn with_local_player(self, client: ClientId) -> Self {
        Self { local_player: client, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self { send_interval, view_distance, view_hysteresis, .. } = *self;
        ensure!(
            (1..=MAX_SEND_INTERVAL).contains(&send_interval),
            InvalidArgument,
            "send_interval is {send_interval}; it must be from 1 to {MAX_SEND_INTERVAL}"
        );
        ensure!(
            view_distance == 0.0 || (1e-6..=1e18).contains(&view_distance),
            InvalidArgument,
            "view_distance is {view_distance}; it must be zero, or positive and finite"
        );
        ensure!(
            (0.0..=10.0).contains(&view_hysteresis),
            InvalidArgument,
            "view_hysteresis is {view_hysteresis}; it must be from 0 to 10"
        );
        self.connections.validate()
    }
}

/// How a client runs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ClientOptions {
    /// The server's UDP address, such as `localhost:7777`. Empty takes the token's. With none, the game carries
    /// the datagrams.
    pub address: Option<String>,
    /// Who the client is, and its limits. Its schema is filled in, and with an `address` its servers too.
    pub connection: ClientConfig,
    /// Other entities are shown this much further in the past than the link needs, up to half a second.
    pub extra_delay: Duration,
    /// In this time a correction fades to about a third, up to half a second. The default is 0.1 seconds.
    pub smoothing: Duration,
    /// A correction over a longer distance is shown at once. The default is 4.
    pub snap_distance: f32,
}

impl ClientOptions {
    /// A client on a UDP socket. Looking up a host name blocks.
    pub fn udp(address: impl Into<String>, credentials: Credentials) -> Self {
        Self { address: Some(address.into()), ..Self::carried(Address::Peer(0), credentials) }
    }

    /// A client whose datagrams the game carries, to and from `server`.
    pub fn carried(server: Address, credentials: Credentials) -> Self {
        Self {
            address: None,
            connection: ClientConfig::new(credentials, vec![server]),
            extra_delay: Duration::ZERO,
            smoothing: Duration::from_millis(100),
            snap_distance: 4.0,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        for (name, value) in [("extra_delay", self.extra_delay), ("smoothing", self.smoothing)] {
            ensure!(value <= MAX_DELAY, InvalidArgument, "{name} is {value:?}; the most is {MAX_DELAY:?}");
        }
        let distance = self.snap_distance;
        ensure!(
            distance.is_finite() && distance >= 0.0,
            InvalidArgument,
            "snap_distance is {distance}; it must be finite and not negative"
        );
        Ok(())
    }
}
