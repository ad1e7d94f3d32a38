//! Starting and stopping servers and clients, and what every peer can ask.

use std::ffi::{c_char, c_void};

use super::args::{self, TksText, amount, check_flags, or_default, out, seconds, slice, text, write_sized};
use super::entity::TksEntity;
use super::status::{TksStatus, guard};
use super::token::unix_time;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::Entity;
use crate::error::ensure;
use crate::net::transport::{Address, Admission, ClientState, Credentials, Limits};
use crate::net::{ClientOptions, NetRole, ServerOptions, level_id};

/// Names a player across connections. Zero is nobody.
pub type TksClient = u64;

/// Open mode, for development: anyone may connect, with no token. Whoever records a handshake can read and forge
/// that session. A server and its clients must agree on it.
pub const TKS_NET_OPEN_FOR_DEVELOPMENT: u32 = 1;
/// There is no socket: the game carries the datagrams with `tks_net_receive` and `tks_net_take_datagrams`.
pub const TKS_NET_CARRIED: u32 = 2;
/// On a server: clients wait for `tks_server_accept`.
pub const TKS_NET_APPROVE_JOINS: u32 = 4;

/// What one connection may use. Rates are in bytes a second on the wire.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksLimits {
    /// The send rate before anything is known of the link. The default is 1,000,000.
    pub initial_send_rate: u64,
    /// The default is 16,000,000.
    pub max_send_rate: u64,
    /// A server drops a client that keeps sending more. The default is 1,000,000.
    pub receive_rate: u64,
    /// The bytes of reliable messages that may wait. The default is 8 MiB.
    pub max_queued_bytes: u64,
    /// Zero.
    pub reserved: [u64; 4],
}

impl TksLimits {
    fn or(self, defaults: Limits) -> Limits {
        Limits {
            initial_send_rate: or_default(self.initial_send_rate, defaults.initial_send_rate),
            max_send_rate: or_default(self.max_send_rate, defaults.max_send_rate),
            receive_rate: or_default(self.receive_rate, defaults.receive_rate),
            max_queued_bytes: or_default(
                self.max_queued_bytes.try_into().unwrap_or(usize::MAX),
                defaults.max_queued_bytes,
            ),
        }
    }
}

/// How a server runs. For a float whose default is not zero, a negative number means zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksServerDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_NET_` flags.
    pub flags: u32,
    /// The UDP address to listen at, such as `0.0.0.0:7777` or `[::]:7777`. Port 0 picks a free one.
    pub address: TksText,
    /// The text of the key that its tokens are made with. It is needed unless the mode is open.
    pub key: TksText,
    /// Tokens must name this id.
    pub server_id: u64,
    /// The seconds since 1970, for tests of tokens that expire. The default follows the system's clock.
    pub unix_time: u64,
    /// The id of the player at this world, which makes it a host. The default is a dedicated server.
    pub local_player: TksClient,
    /// A client with another number is refused.
    pub game_version: u64,
    /// The default is 64.
    pub max_clients: u32,
    /// A snapshot is sent every this many ticks. The default is 1.
    pub send_interval: u32,
    /// The most bytes of state that each client is sent in a second. The default leaves it to the link.
    pub budget: u32,
    /// How far a `TKS_VIEWER` sees. The default sends every client everything.
    pub view_distance: f32,
    /// What is seen stays so until it is farther than the distance by this share of it. The default is 0.1.
    pub view_hysteresis: f32,
    /// After this many seconds of silence a connection counts as interrupted. The default is 5.
    pub timeout: f32,
    /// For how many more seconds it is kept for its client's return. The default is 15.
    pub reconnect_grace: f32,
    /// Zero.
    pub reserved: u32,
    pub limits: TksLimits,
}

/// How a client runs. For a float whose default is not zero, a negative number means zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksClientDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_NET_` flags.
    pub flags: u32,
    /// The server's UDP address, such as `localhost:7777`. The default is the token's. Looking up a name blocks.
    pub address: TksText,
    /// The text of a connect token. It is needed unless the mode is open.
    pub token: TksText,
    /// In open mode, the client's id. The default is a random one.
    pub client: TksClient,
    /// In open mode, only a client with the same secret can take this one's place. The default is a random one.
    pub secret: u64,
    /// With `TKS_NET_CARRIED`, the game's own number for the server.
    pub server_peer: u64,
    /// It must equal the server's.
    pub game_version: u64,
    /// Up to 16 KiB for the server to approve the client by, such as a password.
    pub approval: *const c_void,
    pub approval_size: usize,
    /// How many seconds to wait for a server that does not answer. The default is 10.
    pub connect_timeout: f32,
    /// Other entities are shown this many seconds further in the past than the link needs, up to 0.5.
    pub extra_delay: f32,
    /// In this many seconds a correction fades to about a third, up to 0.5. The default is 0.1.
    pub smoothing: f32,
    /// A correction over a longer distance is shown at once. The default is 4.
    pub snap_distance: f32,
    pub limits: TksLimits,
}

/// No server, client or replay has been started.
pub const TKS_ROLE_NONE: u32 = 0;
/// A dedicated server.
pub const TKS_ROLE_SERVER: u32 = 1;
/// A server with a local player, which an offline game is too.
pub const TKS_ROLE_HOST: u32 = 2;
/// A client.
pub const TKS_ROLE_CLIENT: u32 = 3;
/// A client that plays a replay.
pub const TKS_ROLE_REPLAY: u32 = 4;

const _: () = assert!(
    TKS_ROLE_NONE == NetRole::None as u32
        && TKS_ROLE_SERVER == NetRole::Server as u32
        && TKS_ROLE_HOST == NetRole::Host as u32
        && TKS_ROLE_CLIENT == NetRole::Client as u32
        && TKS_ROLE_REPLAY == NetRole::Replay as u32
);

/// The client has not been accepted yet.
pub const TKS_CLIENT_CONNECTING: u32 = 1;
/// The client can play.
pub const TKS_CLIENT_CONNECTED: u32 = 2;
/// The server has been silent for the time-out. The client keeps trying for the grace period.
pub const TKS_CLIENT_INTERRUPTED: u32 = 3;
/// It is over. To connect again, stop and start the client.
pub const TKS_CLIENT_DISCONNECTED: u32 = 4;

/// A world's part in a game.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksNetStatus {
    /// The size of this struct, set by the caller.
    pub size: u32,
    /// A `TKS_ROLE_` value.
    pub role: u32,
    /// A `TKS_CLIENT_` value, or zero if the world is no client.
    pub client_state: u32,
    /// The port of its UDP socket, or zero.
    pub port: u32,
    /// The id of the player at this world, or zero.
    pub local_player: TksClient,
}

/// Returns the address unless the datagrams are carried, and the key or token unless the mode is open.
unsafe fn read_access<'a>(
    flags: u32,
    address: TksText,
    (name, pass): (&str, TksText),
) -> Result<(Option<String>, Option<&'a str>)> {
    let (address, pass) = unsafe { (address.read("desc.address")?, pass.read(name)?) };
    let (is_carried, is_open) = (flags & TKS_NET_CARRIED != 0, flags & TKS_NET_OPEN_FOR_DEVELOPMENT != 0);
    ensure!(
        !is_carried || address.is_empty(),
        InvalidArgument,
        "an address is given, but the game is to carry the datagrams"
    );
    ensure!(
        is_open == pass.is_empty(),
        InvalidArgument,
        "give either a {name} or, for development only, the open mode"
    );
    Ok(((!is_carried).then(|| address.to_owned()), (!is_open).then_some(pass)))
}

/// Makes the world a dedicated server or a host. Register replicators, RPCs and inputs first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_start(world: TksWorld, desc: *const TksServerDesc) -> TksStatus {
    with_world(world, |world| {
        let desc = unsafe { args::desc("desc", desc) }?;
        check_flags(
            "desc.flags",
            desc.flags,
            TKS_NET_OPEN_FOR_DEVELOPMENT | TKS_NET_CARRIED | TKS_NET_APPROVE_JOINS,
        )?;
        let (address, key) = unsafe { read_access(desc.flags, desc.address, ("key", desc.key)) }?;
        let mut options = ServerOptions::carried(match key {
            Some(key) => Admission::Tokens {
                key: key.parse()?,
                server_id: desc.server_id,
                unix_time: (desc.unix_time != 0).then(|| unix_time(desc.unix_time)).transpose()?,
            },
            None => Admission::Open,
        });
        (options.address, options.local_player) = (address, desc.local_player);
        options.approve_joins = desc.flags & TKS_NET_APPROVE_JOINS != 0;
        options.send_interval = or_default(desc.send_interval, options.send_interval);
        (options.budget, options.view_distance) = (desc.budget, desc.view_distance);
        options.view_hysteresis =
            amount("desc.view_hysteresis", desc.view_hysteresis, options.view_hysteresis)?;
        let config = &mut options.connections;
        (config.game_version, config.limits) = (desc.game_version, desc.limits.or(config.limits));
        config.max_clients = or_default(desc.max_clients as usize, config.max_clients);
        config.timeout = seconds("desc.timeout", desc.timeout, config.timeout)?;
        config.reconnect_grace =
            seconds("desc.reconnect_grace", desc.reconnect_grace, config.reconnect_grace)?;
        world.start_server(options)
    })
}

/// Makes the world a host that nobody can join, whose player has the id 1.
#[unsafe(no_mangle)]
pub extern "C" fn tks_offline_start(world: TksWorld) -> TksStatus {
    with_world(world, |world| world.start_server(ServerOptions::offline()))
}

/// Makes the world a client, which connects over its next frames. Its tick and seed then follow the server's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_client_start(world: TksWorld, desc: *const TksClientDesc) -> TksStatus {
    with_world(world, |world| {
        let desc = unsafe { args::desc("desc", desc) }?;
        check_flags("desc.flags", desc.flags, TKS_NET_OPEN_FOR_DEVELOPMENT | TKS_NET_CARRIED)?;
        let (address, token) = unsafe { read_access(desc.flags, desc.address, ("token", desc.token)) }?;
        let credentials = match token {
            Some(token) => Credentials::Token(token.parse()?),
            None => Credentials::Open { client: desc.client, secret: desc.secret },
        };
        let mut options = ClientOptions::carried(Address::Peer(desc.server_peer), credentials);
        options.address = address;
        options.extra_delay = seconds("desc.extra_delay", desc.extra_delay, options.extra_delay)?;
        options.smoothing = seconds("desc.smoothing", desc.smoothing, options.smoothing)?;
        options.snap_distance = amount("desc.snap_distance", desc.snap_distance, options.snap_distance)?;
        let config = &mut options.connection;
        (config.game_version, config.limits) = (desc.game_version, desc.limits.or(config.limits));
        config.approval =
            unsafe { slice("desc.approval", desc.approval.cast(), desc.approval_size) }?.to_vec();
        config.connect_timeout =
            seconds("desc.connect_timeout", desc.connect_timeout, config.connect_timeout)?;
        world.start_client(options)
    })
}

/// Ends every connection, and tells the other side why. The entities stay until `tks_net_stop`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_disconnect(
    world: TksWorld,
    message: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.disconnect(unsafe { text("message", message, length) }?))
}

/// Disconnects, closes the socket, and on a client destroys what came from the server. Not during a frame.
#[unsafe(no_mangle)]
pub extern "C" fn tks_net_stop(world: TksWorld) -> TksStatus {
    with_world(world, |world| world.stop_network())
}

/// Fills `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_status(world: TksWorld, status: *mut TksNetStatus) -> TksStatus {
    with_world(world, |world| {
        let value = TksNetStatus {
            size: 0,
            role: world.net_role() as u32,
            client_state: world.client_state().map_or(0, |state| match state {
                ClientState::Connecting => TKS_CLIENT_CONNECTING,
                ClientState::Connected => TKS_CLIENT_CONNECTED,
                ClientState::Interrupted => TKS_CLIENT_INTERRUPTED,
                ClientState::Disconnected => TKS_CLIENT_DISCONNECTED,
            }),
            port: world.local_address().map_or(0, |address| address.port().into()),
            local_player: world.local_player().unwrap_or(0),
        };
        unsafe { write_sized("status", status, value) }
    })
}

/// The number that every peer knows an entity by, or zero. A server gives it with the entity's first snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_network_id(world: TksWorld, entity: TksEntity, id: *mut u32) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("id", id) }
            .map(|out| out.write(world.network_id(Entity::from_bits(entity)).unwrap_or(0)))
    })
}

/// The living entity with a network id, or zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_find_by_network_id(
    world: TksWorld,
    id: u32,
    entity: *mut TksEntity,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("entity", entity) }
            .map(|out| out.write(world.find_by_network_id(id).map_or(0, Entity::to_bits)))
    })
}

/// On a client, the server's tick that an entity's last state was sent for, or zero. It may have rested since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_state_tick(world: TksWorld, entity: TksEntity, tick: *mut u64) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("tick", tick) }
            .map(|out| out.write(world.state_tick(Entity::from_bits(entity)).unwrap_or(0)))
    })
}

/// The id that `TKS_IN_LEVEL` names a level by.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_level_id(name: *const c_char, length: usize, id: *mut u64) -> TksStatus {
    guard(|| {
        unsafe { out("id", id)?.write(level_id(text("name", name, length)?)) };
        Ok(())
    })
}

/// Says that this world has loaded a level that `TKS_NET_EVENT_LOAD_LEVEL` named, and spawned its placed objects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_finish_loading(
    world: TksWorld,
    level: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.finish_loading(unsafe { text("level", level, length) }?))
}
