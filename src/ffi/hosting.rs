//! What only a server can do.

use std::ffi::c_char;

use super::args::{copy_out, out, text};
use super::entity::TksEntity;
use super::net::TksClient;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::ecs::Entity;
use crate::error::error;
use crate::net::Visibility;

/// No rule: distance decides, if the server has a view distance.
pub const TKS_VISIBILITY_DEFAULT: u32 = 0;
/// The entity is sent at any distance.
pub const TKS_VISIBILITY_SHOWN: u32 = 1;
/// The entity is not sent.
pub const TKS_VISIBILITY_HIDDEN: u32 = 2;

/// Lists a server's players: its local one, then the others in the order in which they connected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_clients(
    world: TksWorld,
    clients: *mut TksClient,
    capacity: usize,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| unsafe {
        copy_out("clients", &world.clients().collect::<Vec<_>>(), clients, capacity, count)
    })
}

/// Lets in the client of a `TKS_NET_EVENT_JOIN_REQUESTED`. There is a minute for that.
#[unsafe(no_mangle)]
pub extern "C" fn tks_server_accept(world: TksWorld, request: u64) -> TksStatus {
    with_world(world, |world| world.accept_client(request))
}

/// Turns away the client of a request, and tells it why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_refuse(
    world: TksWorld,
    request: u64,
    message: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.refuse_client(request, unsafe { text("message", message, length) }?))
}

/// Removes a client, and tells it why. The entities that it owns stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_kick(
    world: TksWorld,
    client: TksClient,
    message: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.kick(client, unsafe { text("message", message, length) }?))
}

/// Sets a `TKS_VISIBILITY_` rule for one client, or with zero for all that have no rule of their own.
#[unsafe(no_mangle)]
pub extern "C" fn tks_server_set_visibility(
    world: TksWorld,
    entity: TksEntity,
    client: TksClient,
    rule: u32,
) -> TksStatus {
    with_world(world, |world| {
        let rule = match rule {
            TKS_VISIBILITY_DEFAULT => Visibility::Default,
            TKS_VISIBILITY_SHOWN => Visibility::Shown,
            TKS_VISIBILITY_HIDDEN => Visibility::Hidden,
            _ => return Err(error!(InvalidArgument, "`rule` is {rule}, which is no TKS_VISIBILITY_ value")),
        };
        world.set_visibility(Entity::from_bits(entity), (client != 0).then_some(client), rule)
    })
}

/// Sets `visible` to 1 if a client was meant to have an entity as of the last snapshot, and otherwise to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_is_visible(
    world: TksWorld,
    entity: TksEntity,
    client: TksClient,
    visible: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("visible", visible) }
            .map(|out| out.write(world.is_visible(Entity::from_bits(entity), client).into()))
    })
}

/// Sets the most bytes of state that one client is sent in a second. Zero leaves it to the link.
#[unsafe(no_mangle)]
pub extern "C" fn tks_server_set_budget(world: TksWorld, client: TksClient, budget: u32) -> TksStatus {
    with_world(world, |world| world.set_budget(client, budget))
}

/// Unloads every level and loads this one, on every peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_change_level(
    world: TksWorld,
    name: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.change_level(unsafe { text("name", name, length) }?))
}

/// Loads a level beside the others, on every peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_add_level(
    world: TksWorld,
    name: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.add_level(unsafe { text("name", name, length) }?))
}

/// Unloads a level on every peer, and destroys its entities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_server_remove_level(
    world: TksWorld,
    name: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.remove_level(unsafe { text("name", name, length) }?))
}
