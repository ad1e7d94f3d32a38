//! What a server or a client tells the game about connections and levels.

use super::transport::{Address, ClientId, Disconnect};

/// Something that happened to a server or a client. On a client, `client` is its own id.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum NetEvent {
    /// A client waits to be accepted or refused, on a server that approves joins.
    JoinRequested {
        client: ClientId,
        /// What to answer with.
        request: u64,
        address: Address,
        /// What the client offers for approval. It could be anything.
        approval: Vec<u8>,
        /// What the token's issuer wrote into it, which can be trusted.
        token_data: Vec<u8>,
    },
    /// A player is in. A host gets this for its local player too.
    Connected {
        client: ClientId,
        /// The connection replaces one of the same client, whose end is not reported.
        rejoined: bool,
    },
    /// The other side has been silent for the time-out. The connection is kept for the grace period.
    Interrupted { client: ClientId },
    /// The other side is back, and no reliable RPC was missed.
    Resumed { client: ClientId },
    /// A connection has ended, or on a client could not be made.
    Disconnected { client: ClientId, reason: Disconnect },
    /// Load this level and spawn its placed objects, then call
    /// [`World::finish_loading`](crate::ecs::World::finish_loading).
    LoadLevel { name: String },
    /// Unload this level. Its entities are destroyed.
    UnloadLevel { name: String },
    /// On a server: a player has loaded a level, and is sent its entities from now on.
    LevelLoaded { client: ClientId, name: String },
    /// A datagram was damaged, forged or meant for no connection, and changed nothing. Only a frame's first is told.
    DatagramRejected { cause: String },
    /// The recording has stopped, because its file could not be written.
    RecordingFailed { cause: String },
}

/// The events of the frame, and those that have arisen since it started.
#[derive(Debug, Default)]
pub(super) struct Events {
    pub current: Vec<NetEvent>,
    pub next: Vec<NetEvent>,
    pub rejected_datagrams: u64,
}

impl Events {
    pub(crate) fn reject(&mut self, cause: &crate::Error) {
        self.rejected_datagrams += 1;
        if !self.next.iter().any(|event| matches!(event, NetEvent::DatagramRejected { .. })) {
            self.next.push(NetEvent::DatagramRejected { cause: cause.message().to_owned() });
        }
    }

    pub(crate) fn turn(&mut self) {
        self.current.clear();
        std::mem::swap(&mut self.current, &mut self.next);
    }
}
