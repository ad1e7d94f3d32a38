//! What only a server can do.

use crate::Result;
use crate::ecs::{Entity, World};
use crate::error::error;
use crate::net::Visibility;
use crate::net::server::Server;
use crate::net::session::Common;
use crate::net::transport::{ClientId, DisconnectKind};

pub(super) fn not_connected(client: ClientId) -> crate::Error {
    error!(NotFound, "client {client} is not connected")
}

impl World {
    /// A server's players: its local one, then the others in the order in which they connected.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.server()
            .into_iter()
            .flat_map(|server| self.local_player().into_iter().chain(server.hub.endpoint.clients()))
    }

    /// Lets in the client of a [`NetEvent::JoinRequested`](crate::net::NetEvent). It has a minute for that.
    pub fn accept_client(&mut self, request: u64) -> Result<()> {
        self.with_server("accept a client", |server, common, world| {
            let accepted = server.take_request(request).and_then(|request| server.accept(request));
            // It may have replaced a connection, whose baselines the frame's snapshot must not use.
            server.follow_events(world, common);
            accepted
        })
    }

    /// Turns away the client of a request, and tells it why.
    pub fn refuse_client(&mut self, request: u64, message: &str) -> Result<()> {
        self.with_server("refuse a client", |server, _, _| {
            let request = server.take_request(request)?;
            server.hub.endpoint.refuse(request, DisconnectKind::Refused, message)
        })
    }

    /// Removes a client, and tells it why. The entities that it owns stay.
    pub fn kick(&mut self, client: ClientId, message: &str) -> Result<()> {
        self.with_server("kick a client", |server, _, _| server.hub.endpoint.kick(client, message))
    }

    /// Sets who is sent an entity, from the next snapshot on: one client, or with `None` all that have no rule of
    /// their own. A client's rules last as long as its place on the server. A host's own player sees everything.
    pub fn set_visibility(
        &mut self,
        entity: Entity,
        client: Option<ClientId>,
        rule: Visibility,
    ) -> Result<()> {
        self.slot(entity)?;
        if let Some(client) =
            client.filter(|&client| self.server().is_some() && !self.clients().any(|other| other == client))
        {
            return Err(not_connected(client));
        }
        self.with_server("set a visibility", |server, _, _| {
            server.hub.publisher.set_visibility(entity, client, rule);
            Ok(())
        })
    }

    /// Whether a client was meant to have an entity as of the last snapshot.
    pub fn is_visible(&self, entity: Entity, client: ClientId) -> bool {
        self.server().is_some_and(|server| {
            self.is_alive(entity)
                && (self.local_player() == Some(client) || server.hub.is_sending(client, entity))
        })
    }

    /// How far a viewer sees by default. It is zero where nothing is hidden by distance.
    #[cfg(feature = "inspect")]
    pub(crate) fn view_distance(&self) -> f32 {
        self.server().map_or(0.0, |server| server.options.view_distance)
    }

    /// Sets the most bytes of state that one client is sent in a second. Zero leaves it to the link.
    pub fn set_budget(&mut self, client: ClientId, bytes_per_second: u32) -> Result<()> {
        self.with_server("set a budget", |server, _, world| {
            let budget = server.budget(world, bytes_per_second);
            server
                .hub
                .publisher
                .seat(client)
                .map(|seat| seat.set_budget(budget))
                .ok_or_else(|| not_connected(client))
        })
    }

    /// Unloads every level and loads this one, on every peer. It may be one that is loaded now.
    pub fn change_level(&mut self, name: &str) -> Result<()> {
        self.edit_levels("change the level", |server, common, world| {
            common.levels.check_new(name, true)?;
            (0..common.levels.loaded.len()).rev().for_each(|index| unload(server, common, world, index));
            common.levels.add(name, None, &mut common.events.next);
            Ok(())
        })
    }

    /// Loads a level beside the others, on every peer.
    pub fn add_level(&mut self, name: &str) -> Result<()> {
        self.edit_levels("add a level", |_, common, _| {
            common
                .levels
                .check_new(name, false)
                .map(|()| common.levels.add(name, None, &mut common.events.next))
        })
    }

    /// Unloads a level on every peer, and destroys its entities.
    pub fn remove_level(&mut self, name: &str) -> Result<()> {
        self.edit_levels("remove a level", |server, common, world| {
            common.levels.find(name).map(|index| unload(server, common, world, index))
        })
    }

    fn edit_levels(
        &mut self,
        action: &str,
        edit: impl FnOnce(&mut Server, &mut Common, &mut World) -> Result<()>,
    ) -> Result<()> {
        self.with_server(action, |server, common, world| {
            edit(server, common, world)?;
            let message = common.levels.message();
            server
                .hub
                .endpoint
                .clients()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|client| server.hub.insist(client, &message));
            Ok(())
        })
    }
}

fn unload(server: &mut Server, common: &mut Common, world: &mut World, index: usize) {
    server.hub.publisher.unload(common.levels.remove(world, index, &mut common.events.next, |_| false));
}
