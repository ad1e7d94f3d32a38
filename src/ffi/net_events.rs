//! What a server or a client tells the game about connections and levels.

use std::ffi::c_void;

use super::args::{TksText, lend};
use super::net::TksClient;
use super::status::TksStatus;
use super::world::{Hosted, TksWorld, with_world};
use crate::net::NetEvent;
use crate::net::transport::DisconnectKind;

/// A client waits for `tks_server_accept` or `tks_server_refuse`. The text is its address.
pub const TKS_NET_EVENT_JOIN_REQUESTED: u32 = 1;
/// A player is in. A host gets this for its local player too.
pub const TKS_NET_EVENT_CONNECTED: u32 = 2;
/// A client has connected anew while its old connection was held. The end of that one is not reported.
pub const TKS_NET_EVENT_REJOINED: u32 = 3;
/// The other side has been silent for the time-out. The connection is kept for the grace period.
pub const TKS_NET_EVENT_INTERRUPTED: u32 = 4;
/// The other side is back, and no reliable RPC was missed.
pub const TKS_NET_EVENT_RESUMED: u32 = 5;
/// A connection has ended, or on a client could not be made. The text gives the details, if there are any.
pub const TKS_NET_EVENT_DISCONNECTED: u32 = 6;
/// Load the level that the text names and spawn its placed objects, then call `tks_finish_loading`.
pub const TKS_NET_EVENT_LOAD_LEVEL: u32 = 7;
/// Unload the level that the text names. Its entities are destroyed.
pub const TKS_NET_EVENT_UNLOAD_LEVEL: u32 = 8;
/// On a server: a player has loaded the level that the text names.
pub const TKS_NET_EVENT_LEVEL_LOADED: u32 = 9;
/// A datagram changed nothing, for the cause in the text. Only a frame's first is told.
pub const TKS_NET_EVENT_DATAGRAM_REJECTED: u32 = 10;
/// The recording has stopped, for the cause in the text.
pub const TKS_NET_EVENT_RECORDING_FAILED: u32 = 11;

/// The client chose to leave.
pub const TKS_DISCONNECT_LEFT: u32 = 1;
/// The game removed the client.
pub const TKS_DISCONNECT_KICKED: u32 = 2;
/// The server shut down.
pub const TKS_DISCONNECT_SERVER_CLOSED: u32 = 3;
/// The other side was silent for too long.
pub const TKS_DISCONNECT_TIMED_OUT: u32 = 4;
/// No server answered.
pub const TKS_DISCONNECT_UNREACHABLE: u32 = 5;
/// The game did not approve the client.
pub const TKS_DISCONNECT_REFUSED: u32 = 6;
/// The two sides describe their networked types differently.
pub const TKS_DISCONNECT_SCHEMA_MISMATCH: u32 = 7;
/// The two sides run different versions of the game or of the protocol.
pub const TKS_DISCONNECT_VERSION_MISMATCH: u32 = 8;
/// The server has no free place.
pub const TKS_DISCONNECT_SERVER_FULL: u32 = 9;
/// The connect token is missing, expired, used, or for another server.
pub const TKS_DISCONNECT_INVALID_TOKEN: u32 = 10;
/// Someone else has this client id.
pub const TKS_DISCONNECT_ID_IN_USE: u32 = 11;
/// The same client connected again.
pub const TKS_DISCONNECT_REPLACED: u32 = 12;
/// The client sent far more than its limit.
pub const TKS_DISCONNECT_FLOODING: u32 = 13;
/// The other side kept sending, but acknowledged too little.
pub const TKS_DISCONNECT_UNRESPONSIVE: u32 = 14;
/// The other side sent something that the protocol does not allow.
pub const TKS_DISCONNECT_PROTOCOL_VIOLATION: u32 = 15;
/// The two sides have different assets.
pub const TKS_DISCONNECT_ASSET_MISMATCH: u32 = 16;

const _: () = assert!(
    TKS_DISCONNECT_LEFT == DisconnectKind::Left as u32
        && TKS_DISCONNECT_KICKED == DisconnectKind::Kicked as u32
        && TKS_DISCONNECT_SERVER_CLOSED == DisconnectKind::ServerClosed as u32
        && TKS_DISCONNECT_TIMED_OUT == DisconnectKind::TimedOut as u32
        && TKS_DISCONNECT_UNREACHABLE == DisconnectKind::Unreachable as u32
        && TKS_DISCONNECT_REFUSED == DisconnectKind::Refused as u32
        && TKS_DISCONNECT_SCHEMA_MISMATCH == DisconnectKind::SchemaMismatch as u32
        && TKS_DISCONNECT_VERSION_MISMATCH == DisconnectKind::VersionMismatch as u32
        && TKS_DISCONNECT_SERVER_FULL == DisconnectKind::ServerFull as u32
        && TKS_DISCONNECT_INVALID_TOKEN == DisconnectKind::InvalidToken as u32
        && TKS_DISCONNECT_ID_IN_USE == DisconnectKind::IdInUse as u32
        && TKS_DISCONNECT_REPLACED == DisconnectKind::Replaced as u32
        && TKS_DISCONNECT_FLOODING == DisconnectKind::Flooding as u32
        && TKS_DISCONNECT_UNRESPONSIVE == DisconnectKind::Unresponsive as u32
        && TKS_DISCONNECT_PROTOCOL_VIOLATION == DisconnectKind::ProtocolViolation as u32
        && TKS_DISCONNECT_ASSET_MISMATCH == DisconnectKind::AssetMismatch as u32
);

/// Something that happened to a server or a client. Later versions may add kinds: pass over those.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksNetEvent {
    /// A `TKS_NET_EVENT_` value.
    pub kind: u32,
    /// When a connection ends, a `TKS_DISCONNECT_` value.
    pub reason: u32,
    /// On a client, its own id. Zero for an event that concerns no one client.
    pub client: TksClient,
    /// What to answer a request to join with.
    pub request: u64,
    pub text: TksText,
    /// What a client that asks to join offers for approval. It could be anything.
    pub approval: *const c_void,
    pub approval_size: usize,
    /// What the issuer of its token wrote into that, which can be trusted.
    pub token_data: *const c_void,
    pub token_data_size: usize,
}

impl TksNetEvent {
    fn new(kind: u32, client: TksClient, text: &str) -> Self {
        let (none, text) = (std::ptr::null(), TksText::new(text));
        Self {
            kind,
            reason: 0,
            client,
            request: 0,
            text,
            approval: none,
            approval_size: 0,
            token_data: none,
            token_data_size: 0,
        }
    }

    /// `texts` keeps those that the event does not hold itself.
    fn of(event: &NetEvent, texts: &mut Vec<String>) -> Self {
        match event {
            NetEvent::JoinRequested { client, request, address, approval, token_data } => {
                texts.push(address.to_string());
                Self {
                    request: *request,
                    approval: approval.as_ptr().cast(),
                    approval_size: approval.len(),
                    token_data: token_data.as_ptr().cast(),
                    token_data_size: token_data.len(),
                    ..Self::new(TKS_NET_EVENT_JOIN_REQUESTED, *client, &texts[texts.len() - 1])
                }
            }
            NetEvent::Connected { client, rejoined: false } => {
                Self::new(TKS_NET_EVENT_CONNECTED, *client, "")
            }
            NetEvent::Connected { client, rejoined: true } => Self::new(TKS_NET_EVENT_REJOINED, *client, ""),
            NetEvent::Interrupted { client } => Self::new(TKS_NET_EVENT_INTERRUPTED, *client, ""),
            NetEvent::Resumed { client } => Self::new(TKS_NET_EVENT_RESUMED, *client, ""),
            NetEvent::Disconnected { client, reason } => Self {
                reason: reason.kind as u32,
                ..Self::new(TKS_NET_EVENT_DISCONNECTED, *client, &reason.message)
            },
            NetEvent::LoadLevel { name } => Self::new(TKS_NET_EVENT_LOAD_LEVEL, 0, name),
            NetEvent::UnloadLevel { name } => Self::new(TKS_NET_EVENT_UNLOAD_LEVEL, 0, name),
            NetEvent::LevelLoaded { client, name } => Self::new(TKS_NET_EVENT_LEVEL_LOADED, *client, name),
            NetEvent::DatagramRejected { cause } => Self::new(TKS_NET_EVENT_DATAGRAM_REJECTED, 0, cause),
            NetEvent::RecordingFailed { cause } => Self::new(TKS_NET_EVENT_RECORDING_FAILED, 0, cause),
        }
    }
}

/// Lists what happened before the ticks of the frame that is running, or ran last. The events last until the next
/// such call, the next frame or `tks_net_stop`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_events(
    world: TksWorld,
    events: *mut *const TksNetEvent,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |Hosted { world, lent, .. }| {
        let (lend, (listed, texts)) = (unsafe { lend("events", events, count) }?, &mut lent.events);
        listed.clear();
        texts.clear();
        listed.extend(world.net_events().iter().map(|event| TksNetEvent::of(event, texts)));
        lend(listed);
        Ok(())
    })
}
