//! A server's part in each frame.

use std::collections::BTreeMap;
use std::time::Duration;

use super::carrier::Carrier;
use super::exchange::{Clients, Moment, kind};
use super::manifest::Claim;
use super::prediction::Alignment;
use super::protocol::{VERSION, number_of};
use super::publisher::Publisher;
use super::replay::Recorder;
use super::session::Common;
use super::terms::{Terms, Welcome};
use super::transport::wire::Reader;
use super::transport::{
    Channel, ClientId, Disconnect, DisconnectKind, JoinRequest, RequestId, ServerEndpoint, ServerEvent,
    UdpDriver,
};
use super::{NetEvent, ServerOptions};
use crate::ecs::frame::Pass;
use crate::ecs::{Entity, Phase, World};
use crate::error::error;
use crate::{Error, ErrorKind, Result};

/// The most unanswered requests that are remembered. The endpoint has given up on older ones.
const MAX_REQUESTS: usize = 1 << 17;

/// The connections, and what each has been sent.
pub(super) struct Hub {
    pub endpoint: ServerEndpoint,
    pub publisher: Publisher,
    pub recorder: Option<Recorder>,
    pub now: Duration,
}

impl Hub {
    /// The entity with an id that a client gave, or null.
    pub fn entity(&self, id: u64) -> Entity {
        u32::try_from(id).ok().and_then(|id| self.publisher.capture.entity(id)).unwrap_or_default()
    }

    /// An entity's network id, or zero if it is not alive.
    pub fn assign_id(&mut self, world: &World, entity: Entity) -> u64 {
        if world.is_alive(entity) { self.publisher.capture.identities().assign(entity).into() } else { 0 }
    }

    pub fn is_sending(&self, client: ClientId, entity: Entity) -> bool {
        self.publisher.is_sending(client, entity)
    }

    /// Sends a message that may be lost to a full queue, because the client will ask again.
    pub fn offer(&mut self, client: ClientId, channel: Channel, message: &[u8]) {
        self.endpoint.connection_mut(client).map(|connection| connection.send_message(channel, message));
    }

    /// Adds a message for everyone to the replay.
    pub fn record(&mut self, message: &[u8]) {
        self.recorder.iter_mut().for_each(|recorder| recorder.message(message));
    }

    /// Drops a client for something that it sent, unless it has gone already.
    pub fn expel(&mut self, client: ClientId, cause: &Error) {
        let kind = if cause.kind() == ErrorKind::LimitReached {
            DisconnectKind::Flooding
        } else {
            DisconnectKind::ProtocolViolation
        };
        _ = self.endpoint.disconnect(client, Disconnect::new(kind, cause.message()));
    }

    /// Sends a message that a client cannot go on without.
    pub fn insist(&mut self, client: ClientId, message: &[u8]) {
        if let Some(Err(cause)) = self
            .endpoint
            .connection_mut(client)
            .map(|connection| connection.send_message(Channel::Reliable, message))
        {
            _ = self
                .endpoint
                .disconnect(client, Disconnect::new(DisconnectKind::Unresponsive, cause.message()));
        }
    }
}

pub(super) struct Server {
    pub options: ServerOptions,
    pub hub: Hub,
    pub clients: Clients,
    pub alignment: Alignment,
    pub welcome: Welcome,
    requests: BTreeMap<u64, RequestId>,
    last_request: u64,
    /// The clients whose last messages have yet to be read.
    departed: Vec<ClientId>,
    faults: Vec<(ClientId, Error)>,
}

impl Server {
    pub fn new(world: &mut World, common: &mut Common, options: ServerOptions) -> Result<Self> {
        options.validate()?;
        let endpoint = ServerEndpoint::new(options.connections.clone(), Duration::ZERO)?;
        if let Some(address) = &options.address {
            common.carrier = Carrier::udp(UdpDriver::bind(address)?);
        }
        common
            .events
            .next
            .extend(common.exchange.player().map(|client| NetEvent::Connected { client, rejoined: false }));
        let publisher = Publisher::new(world, common.schema.clone(), &options)?;
        Ok(Self {
            hub: Hub { endpoint, publisher, recorder: None, now: Duration::ZERO },
            clients: Clients::default(),
            alignment: Alignment::new(world, common.schema.clone(), false)?,
            welcome: Welcome { send_interval: options.send_interval, seed: world.seed },
            requests: BTreeMap::new(),
            last_request: 0,
            departed: Vec::new(),
            faults: Vec::new(),
            options,
        })
    }

    /// Tells the clients, and ends any recording.
    pub fn close(&mut self, common: &mut Common, message: &str) -> Result<()> {
        self.hub.endpoint.close(message);
        self.hub.endpoint.poll_transmit(common.now, &mut common.carrier.outgoing);
        common.carrier.send_last(common.now);
        self.hub.recorder.take().map_or(Ok(()), Recorder::finish)
    }

    pub fn stop(&self, world: &mut World) {
        self.hub.publisher.stop(world);
        self.alignment.stop(world);
    }

    /// Starts again from a world that has been restored, while no client is connected.
    pub fn restart(&mut self, world: &mut World, common: &Common) -> Result<()> {
        let publisher = Publisher::new(world, common.schema.clone(), &self.options)?;
        std::mem::replace(&mut self.hub.publisher, publisher).stop(world);
        self.welcome.seed = world.seed;
        Ok(())
    }

    /// A budget in bytes a second, as one for each snapshot.
    pub fn budget(&self, world: &World, rate: u32) -> Option<f64> {
        (rate != 0).then(|| {
            f64::from(rate) * f64::from(self.options.send_interval) / f64::from(world.options.tick_rate)
        })
    }

    pub fn receive(&mut self, world: &mut World, common: &mut Common) -> Result<()> {
        self.hub.now = common.now;
        let received = common.carrier.receive(common.now);
        for (from, datagram) in common.carrier.incoming.iter_mut() {
            match self
                .hub
                .endpoint
                .handle_datagram(common.now, from, datagram)
                .map(|payload| payload.map(|payload| payload.client))
            {
                Ok(None) => {}
                Ok(Some(client)) => self.hub.expel(client, &error!(Corrupt, "a client sends no state")),
                Err(cause) => common.events.reject(&cause),
            }
        }
        self.follow_events(world, common);
        self.read_messages(world, common);
        self.clients.deliver(world, &mut self.hub, &mut common.exchange);
        self.follow_events(world, common);
        received
    }

    pub fn follow_events(&mut self, world: &World, common: &mut Common) {
        while let Some(event) = self.hub.endpoint.poll_event() {
            let event = match event {
                ServerEvent::Requested(request) => {
                    let event = self.consider(request, world, common);
                    common.events.next.extend(event);
                    continue;
                }
                ServerEvent::Connected { client, rejoined } => {
                    self.hub.publisher.join(client, self.budget(world, self.options.budget));
                    self.clients.join(client, &common.exchange.catalogue, world.options.tick_rate);
                    self.departed.retain(|&other| other != client);
                    if !common.levels.loaded.is_empty() {
                        self.hub.insist(client, &common.levels.message());
                    }
                    NetEvent::Connected { client, rejoined }
                }
                ServerEvent::Interrupted { client } => NetEvent::Interrupted { client },
                ServerEvent::Resumed { client } => NetEvent::Resumed { client },
                ServerEvent::Disconnected { client, reason } => {
                    self.hub.publisher.leave(client);
                    // The last words of a client that was dropped are not worth hearing.
                    self.departed.extend((reason.kind == DisconnectKind::Left).then_some(client));
                    self.clients.leave(client);
                    NetEvent::Disconnected { client, reason }
                }
            };
            common.events.next.push(event);
        }
    }

    /// Answers a request, or returns the event that leaves the answer to the game.
    fn consider(&mut self, request: JoinRequest, world: &World, common: &Common) -> Option<NetEvent> {
        let JoinRequest { id, client, address, schema, approval, token_data, .. } = request;
        let mut reader = Reader(&schema);
        let objection = match reader.u32() {
            _ if client == self.options.local_player => {
                Some((DisconnectKind::IdInUse, format!("client {client} is the host's own player")))
            }
            Ok(VERSION) => {
                let checked = Claim::read(&mut reader).and_then(|assets| {
                    common.terms.check(&Terms::read(reader)?, ["on the server", "on the client"])?;
                    Ok(assets.check(&world.manifest))
                });
                match checked {
                    Ok(Ok(())) => None,
                    Ok(Err(cause)) => Some((DisconnectKind::AssetMismatch, cause.message().to_owned())),
                    Err(cause) => Some((DisconnectKind::SchemaMismatch, cause.message().to_owned())),
                }
            }
            other => Some((
                DisconnectKind::VersionMismatch,
                format!("the server speaks protocol {VERSION}, and the client {}", other.unwrap_or(0)),
            )),
        };
        // Either answer fails only if the client has gone or the server is full, and the endpoint has seen to that.
        match objection {
            Some((kind, message)) => _ = self.hub.endpoint.refuse(id, kind, &message),
            None if !self.options.approve_joins => _ = self.accept(id),
            None => {
                self.last_request += 1;
                self.requests.insert(self.last_request, id);
                if self.requests.len() > MAX_REQUESTS {
                    self.requests.pop_first();
                }
                return Some(NetEvent::JoinRequested {
                    client,
                    request: self.last_request,
                    address,
                    approval,
                    token_data,
                });
            }
        }
        None
    }

    pub fn take_request(&mut self, request: u64) -> Result<RequestId> {
        self.requests
            .remove(&request)
            .ok_or_else(|| error!(NotFound, "request {request} was answered already, or never made"))
    }

    pub fn accept(&mut self, request: RequestId) -> Result<()> {
        let mut welcome = Vec::new();
        self.welcome.write(&mut welcome);
        self.hub.endpoint.accept(request, &welcome)
    }

    fn read_messages(&mut self, world: &World, common: &mut Common) {
        let time = (common.now, Moment::of(world), f64::from(world.options.tick_rate));
        let Hub { endpoint, publisher, .. } = &mut self.hub;
        let mut read = |client, connection: &mut super::transport::Connection| {
            while let Some((_, message)) = connection.poll_message() {
                let outcome = match message {
                    [kind::LOADED, serial @ ..] => Reader(serial).number().map(|serial| {
                        let level = common.levels.loaded.iter().find(|level| level.serial == serial);
                        if let Some((level, seat)) = level
                            .zip(publisher.seat(client))
                            .filter(|(level, seat)| !seat.levels.contains(&level.id))
                        {
                            seat.levels.push(level.id);
                            common
                                .events
                                .next
                                .push(NetEvent::LevelLoaded { client, name: level.name.clone() });
                        }
                    }),
                    _ => self.clients.receive(&common.exchange.catalogue, client, message, time),
                };
                if let Err(cause) = outcome {
                    return self.faults.push((client, cause));
                }
            }
        };
        for client in self.departed.drain(..) {
            endpoint
                .departed_connection_mut(client)
                .into_iter()
                .for_each(|connection| read(client, connection));
        }
        endpoint.connections_mut().for_each(|(client, connection)| read(client, connection));
        self.faults.drain(..).for_each(|(client, cause)| self.hub.expel(client, &cause));
    }

    pub fn begin_tick(&mut self, world: &mut World, common: &mut Common, tick: u64) -> Result<()> {
        self.alignment.begin_tick(world)?;
        let exchange = &mut common.exchange;
        self.clients.advance(&mut self.hub, &exchange.catalogue, tick);
        exchange.sample(tick, &mut Entity::to_bits)?;
        if let Some(local) = &mut exchange.local {
            local.feed.advance(&exchange.catalogue, tick, &Entity::from_bits)?;
        }
        exchange.hand_out_input(world, |client| self.clients.feed(client));
        Ok(())
    }

    /// Whether a snapshot follows this pass. Of those that one frame catches up on, only the last is sent.
    pub fn publishes_after(&self, world: &World, pass: Pass) -> bool {
        let is_due = |pass: &Pass| {
            pass.phase == Phase::FixedUpdate && pass.tick.is_multiple_of(self.options.send_interval.into())
        };
        is_due(&pass) && !world.frame.passes.iter().any(is_due)
    }

    pub fn publish(&mut self, world: &mut World, common: &mut Common, tick: u64) -> Result<()> {
        let Hub { endpoint, publisher, now, .. } = &mut self.hub;
        publisher.publish(world, endpoint, *now, number_of(tick, self.options.send_interval))?;
        self.clients.after_snapshot(&mut self.hub, &mut common.exchange);
        let Hub { publisher, recorder, .. } = &mut self.hub;
        if let Some(Err(cause)) =
            recorder.as_mut().map(|recorder| recorder.frame(&publisher.capture, tick, &common.levels))
        {
            *recorder = None;
            common.events.next.push(NetEvent::RecordingFailed { cause: cause.message().to_owned() });
        }
        Ok(())
    }

    pub fn transmit(&mut self, world: &World, common: &mut Common) -> Result<()> {
        self.clients.report_clocks(&mut self.hub, Moment::of(world), world.options.tick_rate.into());
        self.hub.endpoint.poll_transmit(common.now, &mut common.carrier.outgoing);
        common.carrier.send(common.now)
    }
}
