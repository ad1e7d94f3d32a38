//! What a server tells the layer above.

use crate::net::transport::cipher::SessionId;
use crate::net::transport::{Address, ClientId, Disconnect};

/// Names a [`JoinRequest`] until it is answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RequestId(pub(super) SessionId);

/// A client that has proven its token, and waits to be accepted or refused.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct JoinRequest {
    /// What to answer with.
    pub id: RequestId,
    /// Who asks.
    pub client: ClientId,
    /// From where.
    pub address: Address,
    /// The client's description of its networked types.
    pub schema: Vec<u8>,
    /// What the client offers for approval. It could be anything.
    pub approval: Vec<u8>,
    /// What the token's issuer wrote into it, which can be trusted. It is empty in open mode.
    pub token_data: Vec<u8>,
    /// The same client is still connected, and accepting replaces that connection.
    pub rejoining: bool,
}

/// Something that happened to a server.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A client asks to join.
    Requested(JoinRequest),
    /// A client was accepted.
    Connected {
        /// Who.
        client: ClientId,
        /// This connection replaces one of the same client, whose end is not reported. The client has
        /// started afresh: what was in flight is gone, and payload ids count from zero again.
        rejoined: bool,
    },
    /// A client has been silent for the time-out. Its connection is kept for the grace period.
    Interrupted {
        /// Who.
        client: ClientId,
    },
    /// An interrupted client is back on the same connection, and has missed no reliable message.
    Resumed {
        /// Who.
        client: ClientId,
    },
    /// An accepted client's connection ended, whichever side ended it.
    Disconnected {
        /// Who.
        client: ClientId,
        /// Why.
        reason: Disconnect,
    },
}
