//! The server's side: what each client sends, checked and rationed.

use std::collections::BTreeMap;
use std::time::Duration;

use super::catalogue::{Catalogue, RpcType};
use super::clock::{Gauge, Moment, Stamp};
use super::input::Feed;
use super::message::{Envelope, kind, read_ids, write_ids};
use super::outbox::{Outbox, Outgoing};
use super::queue::Queue;
use super::{Call, Exchange, Recipient, RpcSenders, RpcTarget, owner_of};
use crate::Result;
use crate::ecs::World;
use crate::error::{ensure, error};
use crate::net::server::Hub;
use crate::net::transport::wire::Reader;
use crate::net::transport::{Channel, ClientId};

/// Each second a client earns this much credit. A call costs the size of its type, since a few bytes on the
/// wire can stand for a large value.
const CREDIT_RATE: f64 = (8 << 20) as f64;
const MAX_CREDIT: f64 = (2 << 20) as f64;
const MIN_COST: usize = 1024;
/// What each byte costs that is passed on to other clients.
const RELAY_COST: usize = 64;

/// A client with more than this waiting for credit is dropped.
const MAX_WAITING_BYTES: usize = 4 << 20;

#[derive(Debug)]
struct Peer {
    gauge: Gauge,
    feed: Feed,
    waiting: Queue<Envelope>,
    credit: f64,
    /// The ids that its last `AWAITED` message named, until that is answered.
    awaited: Vec<u64>,
    has_left: bool,
}

#[derive(Debug, Default)]
pub(in crate::net) struct Clients {
    peers: BTreeMap<ClientId, Peer>,
    outbox: Outbox,
    credited: Duration,
    message: Vec<u8>,
}

impl Clients {
    pub fn join(&mut self, client: ClientId, catalogue: &Catalogue, tick_rate: u32) {
        let feed = Feed::new(&catalogue.inputs, tick_rate);
        // What an earlier connection delivered still counts, and so does its debt.
        let (waiting, credit) = self
            .peers
            .remove(&client)
            .map_or((Queue::default(), MAX_CREDIT), |peer| (peer.waiting, peer.credit));
        let peer =
            Peer { gauge: Gauge::default(), feed, waiting, credit, awaited: Vec::new(), has_left: false };
        self.peers.insert(client, peer);
    }

    /// Its last calls are delivered as far as its credit goes.
    pub fn leave(&mut self, client: ClientId) {
        self.peers.entry(client).and_modify(|peer| peer.has_left = true);
    }

    pub fn feed(&self, client: ClientId) -> Option<&Feed> {
        self.peers.get(&client).map(|peer| &peer.feed)
    }

    /// Moves each client's input on to `tick`.
    pub fn advance(&mut self, server: &mut Hub, catalogue: &Catalogue, tick: u64) {
        for (&client, peer) in &mut self.peers {
            if let Err(cause) = peer.feed.advance(catalogue, tick, &|id| server.entity(id)) {
                server.expel(client, &cause);
            }
        }
    }

    /// Makes one of the server's own calls.
    pub fn send(
        &mut self,
        world: &World,
        server: &mut Hub,
        exchange: &mut Exchange,
        call: &Call<'_>,
    ) -> Result<()> {
        let (catalogue, index, player) =
            (exchange.catalogue.clone(), exchange.check(world, call)?, exchange.player());
        let rpc = &catalogue.rpcs[index];
        let to = Recipient::of(world, rpc, call.entity, call.client);
        let to = to.ok_or_else(|| {
            error!(
                NotFound,
                "RPC '{}' goes to the owner, and entity {} has none", rpc.shape.name, call.entity
            )
        })?;
        // On a host, what a player may send comes from the local player.
        let peer = player.filter(|_| rpc.desc.senders != RpcSenders::Server).unwrap_or(0);
        let envelope = Envelope { rpc: index, entity: 0, peer, tick: world.time.tick };
        if to.includes_clients(player) {
            let mut id = |entity| server.assign_id(world, entity);
            let envelope = Envelope { entity: id(call.entity), ..envelope };
            exchange.encode(index, call, &mut id)?;
            let (channel, is_cue) = (rpc.desc.channel, rpc.desc.is_cue);
            let outgoing = Outgoing { envelope, entity: call.entity, to, channel, is_relayed: false, is_cue };
            self.outbox.check_room(server, &outgoing, exchange.bytes.len())?;
            self.outbox.post(server, outgoing, &exchange.bytes, &mut exchange.counts);
        }
        if to.includes_server(player) && (player.is_some() || !rpc.desc.is_cue) {
            let envelope = exchange.encode_local(envelope, call)?;
            exchange.loopback.push(envelope, &exchange.bytes);
        }
        Ok(())
    }

    /// Follows a snapshot with the calls that waited for it, and tells clients which entities not to wait for.
    pub fn after_snapshot(&mut self, server: &mut Hub, exchange: &mut Exchange) {
        self.outbox.flush(server, &mut exchange.counts);
        for (&client, peer) in self.peers.iter_mut().filter(|(_, peer)| !peer.awaited.is_empty()) {
            peer.awaited.retain(|&id| !server.is_sending(client, server.entity(id)));
            if !peer.awaited.is_empty() {
                write_ids(kind::UNSEEN, &peer.awaited, &mut self.message);
                server.offer(client, Channel::Reliable, &self.message);
            }
            peer.awaited.clear();
        }
    }

    /// Takes a message. An error is the client's fault.
    pub fn receive(
        &mut self,
        catalogue: &Catalogue,
        client: ClientId,
        message: &[u8],
        (now, moment, rate): (Duration, Moment, f64),
    ) -> Result<()> {
        let Some(peer) = self.peers.get_mut(&client) else { return Ok(()) };
        let mut reader = Reader(message);
        match reader.u8()? {
            kind::INPUT => {
                let is_newest = peer.gauge.observe(now, moment, rate, Stamp(reader.u16()?));
                if !reader.0.is_empty() {
                    peer.feed.timeline.read(reader, moment.tick.cast_unsigned(), is_newest)?;
                }
            }
            kind::RPC => {
                let envelope = Envelope::read(&mut reader, catalogue)?;
                let RpcType { desc, shape } = &catalogue.rpcs[envelope.rpc];
                ensure!(
                    desc.senders != RpcSenders::Server,
                    Corrupt,
                    "only the server may send RPC '{}'",
                    shape.name
                );
                let size = peer.waiting.size();
                ensure!(size < MAX_WAITING_BYTES, LimitReached, "{size} bytes of its RPCs were waiting");
                peer.waiting.push(envelope, reader.0);
            }
            kind::AWAITED => read_ids(reader, &mut peer.awaited)?,
            other => return Err(error!(Corrupt, "a client sends no message of kind {other}")),
        }
        Ok(())
    }

    /// Delivers or passes on the calls that each client has the credit for.
    pub fn deliver(&mut self, world: &World, server: &mut Hub, exchange: &mut Exchange) {
        let (now, catalogue) = (server.now, exchange.catalogue.clone());
        let mut desk = Desk { world, server, exchange };
        let earned = (now - std::mem::replace(&mut self.credited, now)).as_secs_f64() * CREDIT_RATE;
        for (&client, peer) in &mut self.peers {
            peer.credit = (peer.credit + earned).min(MAX_CREDIT);
            while let Some((envelope, bytes)) = peer.waiting.front() {
                let rpc = &catalogue.rpcs[envelope.rpc];
                if peer.credit > 0.0 {
                    let relayed = if rpc.desc.target == RpcTarget::Server {
                        0
                    } else {
                        (bytes.len() + 16) * RELAY_COST
                    };
                    peer.credit -= (rpc.shape.default.len().max(MIN_COST) + relayed) as f64;
                    if let Err(cause) = desk.admit(client, envelope, bytes, &mut self.outbox) {
                        desk.server.expel(client, &cause);
                        peer.waiting = Queue::default();
                    }
                } else if rpc.desc.channel == Channel::Unreliable || peer.has_left {
                    desk.exchange.counts.dropped += 1;
                } else {
                    break;
                }
                peer.waiting.pop();
            }
        }
        self.peers.retain(|_, peer| !peer.has_left);
    }

    /// Sends each client what is due to it about its clock.
    pub fn report_clocks(&mut self, server: &mut Hub, moment: Moment, rate: f64) {
        for (&client, peer) in &mut self.peers {
            if let Some(report) = peer.gauge.report(server.now, moment, rate) {
                self.message.clear();
                self.message.push(kind::CLOCK);
                report.write(&mut self.message);
                server.offer(client, Channel::Unreliable, &self.message);
            }
        }
    }
}

/// What a client's call is judged by, and where it goes.
struct Desk<'a> {
    world: &'a World,
    server: &'a mut Hub,
    exchange: &'a mut Exchange,
}

impl Desk<'_> {
    /// An error means that the value is damaged. An honest client may just have lost the entity, so a call that it
    /// has no right to is only counted.
    fn admit(&mut self, sender: ClientId, sent: Envelope, bytes: &[u8], outbox: &mut Outbox) -> Result<()> {
        let (world, player) = (self.world, self.exchange.player());
        let Exchange { catalogue, calls, counts, .. } = self.exchange;
        let (rpc, entity) = (&catalogue.rpcs[sent.rpc], self.server.entity(sent.entity));
        let is_allowed = sent.entity == 0
            || owner_of(world, entity) == Some(sender)
            || rpc.desc.senders == RpcSenders::Anyone
                && world.is_alive(entity)
                && self.server.is_sending(sender, entity);
        let Some(to) = Recipient::of(world, rpc, entity, sent.peer).filter(|_| is_allowed) else {
            counts.refused += 1;
            let what = format_args!(
                "client {sender} had no right to send RPC '{}' to that entity or player",
                rpc.shape.name
            );
            crate::error::warn_of_growth(counts.refused - 1, counts.refused, what);
            return Ok(());
        };
        let envelope = Envelope { peer: sender, ..sent };
        calls.push(rpc, envelope, bytes, &|id| self.server.entity(id))?;
        if !to.includes_server(player) {
            calls.pop();
        }
        if to.includes_clients(player) {
            let outgoing =
                Outgoing { envelope, entity, to, channel: rpc.desc.channel, is_relayed: true, is_cue: false };
            outbox.post(self.server, outgoing, bytes, counts);
        }
        Ok(())
    }
}
