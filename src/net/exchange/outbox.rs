//! The server's RPCs on their way to clients.
//!
//! Most go straight to their connections. One that is for everyone who sees an entity waits for the next snapshot,
//! which may be the first to show that entity, and later ones wait behind it to keep the order.

use std::collections::VecDeque;

use super::message::Envelope;
use super::queue::Queue;
use super::{CallCounts, Recipient};
use crate::Result;
use crate::ecs::Entity;
use crate::error::{ensure, error};
use crate::net::server::Hub;
use crate::net::transport::{Channel, ClientId, Disconnect, DisconnectKind};

/// The most that may wait for a snapshot.
const MAX_WAITING_BYTES: usize = 4 << 20;

/// A client with more than this queued gets no calls from other clients, so that they cannot get it dropped.
const MAX_QUEUED_FOR_RELAY: usize = 2 << 20;

#[derive(Debug, Clone, Copy)]
pub(super) struct Outgoing {
    pub envelope: Envelope,
    pub entity: Entity,
    pub to: Recipient,
    pub channel: Channel,
    /// A client sent it.
    pub is_relayed: bool,
    pub is_cue: bool,
}

impl Outgoing {
    fn depends_on_view(&self) -> bool {
        self.to == Recipient::Everyone && !self.entity.is_null()
    }
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    /// Each with how many of `viewers` are its own.
    waiting: Queue<(Outgoing, usize)>,
    /// Those who saw a call's entity when the call was made. They get it even if the entity goes in the same tick.
    viewers: VecDeque<ClientId>,
    recipients: Vec<ClientId>,
    message: Vec<u8>,
}

impl Outbox {
    /// Fails if the game's own call of this size could not be queued.
    pub fn check_room(&self, server: &Hub, outgoing: &Outgoing, size: usize) -> Result<()> {
        let waiting = self.waiting.size();
        ensure!(
            waiting < MAX_WAITING_BYTES,
            LimitReached,
            "{waiting} bytes of RPCs already wait for the next snapshot"
        );
        let Recipient::Client(client) = outgoing.to else { return Ok(()) };
        let connection = server.endpoint.connection(client);
        let connection = connection.ok_or_else(|| error!(NotFound, "client {client} is not connected"))?;
        connection.check_room(outgoing.channel, waiting + size + Envelope::MAX_BYTES)
    }

    pub fn post(&mut self, server: &mut Hub, outgoing: Outgoing, value: &[u8], stats: &mut CallCounts) {
        if self.waiting.is_empty() && !outgoing.depends_on_view() {
            self.write(outgoing.envelope, value);
            return self.send(server, outgoing, stats);
        }
        if outgoing.is_relayed && self.waiting.size() > MAX_WAITING_BYTES / 2 {
            stats.dropped += 1;
            return;
        }
        let before = self.viewers.len();
        if outgoing.depends_on_view() {
            self.viewers.extend(
                server.endpoint.clients().filter(|&client| server.is_sending(client, outgoing.entity)),
            );
        }
        self.waiting.push((outgoing, self.viewers.len() - before), value);
    }

    /// Sends all that waits.
    pub fn flush(&mut self, server: &mut Hub, stats: &mut CallCounts) {
        while let Some(((outgoing, viewers), value)) = self.waiting.front() {
            outgoing.envelope.write(&mut self.message);
            self.message.extend_from_slice(value);
            self.waiting.pop();
            self.recipients.extend(self.viewers.drain(..viewers));
            self.send(server, outgoing, stats);
        }
    }

    fn write(&mut self, envelope: Envelope, value: &[u8]) {
        envelope.write(&mut self.message);
        self.message.extend_from_slice(value);
    }

    /// Sends `message` to those in `recipients` and to whoever else it is for.
    fn send(&mut self, server: &mut Hub, outgoing: Outgoing, stats: &mut CallCounts) {
        if let Recipient::Client(client) = outgoing.to {
            self.recipients.push(client);
        } else {
            server.record(&self.message);
            let sees =
                |&client: &ClientId| outgoing.entity.is_null() || server.is_sending(client, outgoing.entity);
            self.recipients.extend(server.endpoint.clients().filter(sees));
            self.recipients.sort_unstable();
            self.recipients.dedup();
        }
        let is_reliable = outgoing.channel == Channel::Reliable;
        for client in self.recipients.drain(..) {
            let connection = server.endpoint.connection_mut(client);
            let Some(connection) = connection.filter(|connection| {
                !outgoing.is_relayed || connection.stats().queued_bytes < MAX_QUEUED_FOR_RELAY
            }) else {
                stats.dropped += 1;
                continue;
            };
            match connection.send_message(outgoing.channel, &self.message) {
                Ok(()) if is_reliable && (outgoing.envelope.entity != 0 || outgoing.is_cue) => {
                    connection.raise_fence(outgoing.envelope.entity as u32)
                }
                Ok(()) => {}
                Err(cause) => {
                    stats.dropped += 1;
                    // It cannot go on without a reliable call, and the others must not wait for it.
                    if is_reliable && !outgoing.is_relayed {
                        let reason = Disconnect::new(DisconnectKind::Unresponsive, cause.message());
                        _ = server.endpoint.disconnect(client, reason);
                    }
                }
            }
        }
    }
}
