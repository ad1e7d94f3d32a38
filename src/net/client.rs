//! A client's part in each frame, whether it follows a server or a replay.

use std::time::Duration;

use super::carrier::Carrier;
use super::exchange::{Call, LAG_STEPS, Moment, Timeline, Uplink, kind};
use super::prediction::Predictor;
use super::protocol::{VERSION, number_of, tick_of};
use super::replay::Player;
use super::session::Common;
use super::subscriber::{Mirror, Playout, Scene, Subscriber};
use super::terms::Welcome;
use super::transport::wire::{Reader, put_number};
use super::transport::{
    Channel, ClientEndpoint, ClientEvent, ClientState, Connection, Credentials, Disconnect, DisconnectKind,
    UdpDriver,
};
use super::{ClientOptions, NetEvent};
use crate::ecs::frame::Pass;
use crate::ecs::manifest::Manifest;
use crate::ecs::{Entity, Phase, TickTime, World};
use crate::error::ensure;
use crate::{Error, Result};

/// Where a client's state comes from.
pub(super) enum Source {
    Server(Box<ClientEndpoint>),
    Replay(Box<Player>),
}

impl Source {
    /// A source that connects, and its carrier.
    pub fn connect(
        options: &ClientOptions,
        schema: &super::terms::Terms,
        manifest: &Manifest,
    ) -> Result<(Self, Carrier)> {
        options.validate()?;
        let mut config = options.connection.clone();
        config.schema = VERSION.to_le_bytes().to_vec();
        super::manifest::write(manifest, &mut config.schema);
        schema.write(&mut config.schema);
        let mut carrier = Carrier::default();
        if let Some(address) = &options.address {
            let address = match &config.credentials {
                Credentials::Token(token) if address.is_empty() => token.address(),
                _ => address,
            };
            ensure!(
                !address.is_empty(),
                InvalidArgument,
                "the server's address is empty, and no token gives one"
            );
            let (driver, servers) = UdpDriver::connect(address)?;
            (carrier, config.servers) = (Carrier::udp(driver), servers);
        }
        Ok((Self::Server(Box::new(ClientEndpoint::new(config, Duration::ZERO)?)), carrier))
    }

    /// It stays after the end, for its last messages and figures.
    pub fn connection(&self) -> Option<&Connection> {
        let Self::Server(endpoint) = self else { return None };
        endpoint.connection()
    }

    fn open_connection(&mut self) -> Option<&mut Connection> {
        let Self::Server(endpoint) = self else { return None };
        (endpoint.state() != ClientState::Disconnected).then(|| endpoint.connection_mut()).flatten()
    }

    pub fn state(&self) -> ClientState {
        let Self::Server(endpoint) = self else { return ClientState::Connected };
        endpoint.state()
    }
}

pub(super) struct Client {
    pub source: Source,
    pub subscriber: Subscriber,
    pub mirror: Mirror,
    pub playout: Playout,
    pub predictor: Predictor,
    pub uplink: Uplink,
    pub rollbacks: u64,
    pub rerun_ticks: u64,
    /// The fixed tick that is running.
    tick: Option<Pass>,
    /// The last of the ticks that are running again.
    reruns_until: Option<u64>,
}

impl Client {
    pub fn new(world: &mut World, common: &Common, source: Source, extra_delay: Duration) -> Result<Self> {
        let (schema, rate) = (&common.schema, world.options.tick_rate);
        let mut client = Self {
            subscriber: Subscriber::new(schema.clone()),
            mirror: Mirror::new(schema.clone(), common.exchange.player().unwrap_or(0)),
            playout: Playout::new(schema, rate, extra_delay),
            predictor: Predictor::new(world, schema.clone(), Timeline::length(rate))?,
            uplink: Uplink::new(rate),
            rollbacks: 0,
            rerun_ticks: 0,
            tick: None,
            reruns_until: None,
            source,
        };
        if let Source::Replay(player) = &client.source {
            client.adopt(world, player.welcome());
        }
        Ok(client)
    }

    fn adopt(&mut self, world: &mut World, welcome: Welcome) {
        (self.mirror.send_interval, self.playout.send_interval, world.seed) =
            (welcome.send_interval, welcome.send_interval, welcome.seed);
    }

    /// Tells the server.
    pub fn close(&mut self, common: &mut Common, message: &str) {
        if let Source::Server(endpoint) = &mut self.source {
            endpoint.disconnect(message);
            endpoint.poll_transmit(common.now, &mut common.carrier.outgoing);
            common.carrier.send_last(common.now);
        }
    }

    /// Destroys what came from the server.
    pub fn stop(&mut self, world: &mut World, common: &mut Common) {
        self.predictor.stop(world);
        self.mirror.clear(world);
        while let Some(last) = common.levels.loaded.len().checked_sub(1) {
            common.levels.remove(world, last, &mut common.events.next, |_| false);
        }
    }

    pub fn tick_of(&self, number: u64) -> u64 {
        tick_of(number, self.mirror.send_interval)
    }

    /// Ends the connection for something that the server sent. A replay stops, and the frame fails.
    fn fail(&mut self, cause: Error) -> Result<()> {
        match &mut self.source {
            Source::Server(endpoint) => {
                endpoint.end(Disconnect::new(DisconnectKind::ProtocolViolation, cause.message()))
            }
            Source::Replay(player) => return player.set_speed(0.0).and(Err(cause.within("the replay"))),
        }
        Ok(())
    }

    /// Takes in what has arrived, sets the frame's length, and brings the entities up to date.
    pub fn receive(&mut self, world: &mut World, common: &mut Common) -> Result<()> {
        self.mirror.applier.changes.clear();
        let received = common.carrier.receive(common.now);
        let read = if matches!(self.source, Source::Server(_)) {
            self.read_server(world, common)
        } else {
            self.read_replay(world, common)
        };
        read.and_then(|()| self.apply(world, common)).or_else(|cause| self.fail(cause))?;
        self.follow_events(world, &mut common.events.next).or_else(|cause| self.fail(cause))?;
        received
    }

    fn follow_events(&mut self, world: &mut World, events: &mut Vec<NetEvent>) -> Result<()> {
        while let Source::Server(endpoint) = &mut self.source
            && let Some(event) = endpoint.poll_event()
        {
            let client = endpoint.id();
            events.push(match event {
                ClientEvent::Connected { welcome, rejoined } => {
                    self.adopt(world, Welcome::read(&mut Reader(&welcome))?);
                    NetEvent::Connected { client, rejoined }
                }
                ClientEvent::Interrupted => NetEvent::Interrupted { client },
                ClientEvent::Resumed => NetEvent::Resumed { client },
                ClientEvent::Disconnected(reason) => NetEvent::Disconnected { client, reason },
            });
        }
        Ok(())
    }

    fn read_server(&mut self, world: &mut World, common: &mut Common) -> Result<()> {
        let (now, elapsed, known) = (common.now, world.frame.elapsed, self.subscriber.newest);
        let Source::Server(endpoint) = &mut self.source else { return Ok(()) };
        for (from, datagram) in common.carrier.incoming.iter_mut() {
            match endpoint.handle_datagram(now, from, datagram) {
                Ok(Some(payload)) => self.subscriber.receive(payload, |sequence| {
                    endpoint
                        .connection_mut()
                        .into_iter()
                        .for_each(|connection| connection.acknowledge(sequence));
                })?,
                Ok(None) => {}
                Err(cause) => common.events.reject(&cause),
            }
        }
        // The welcome says what the numbers of snapshots mean.
        self.follow_events(world, &mut common.events.next)?;
        let Source::Server(endpoint) = &mut self.source else { return Ok(()) };
        let Some(connection) = endpoint.connection_mut() else { return Ok(()) };
        let rtt = connection.stats().rtt;
        while let Some((_, message)) = connection.poll_message() {
            read_message(world, common, (&mut self.uplink, &self.mirror), message, rtt)?;
        }
        if let Some(newest) = self.subscriber.newest.map(|number| self.tick_of(number)) {
            if self.subscriber.newest != known {
                self.uplink.clock.on_snapshot(now, newest, rtt);
            }
            self.playout.advance(now, elapsed, newest);
        }
        if self.uplink.steer(world, now) {
            self.predictor.forget_frames();
            common.exchange.local.iter_mut().for_each(|local| local.view = self.playout.shown());
        }
        Ok(())
    }

    fn read_replay(&mut self, world: &mut World, common: &mut Common) -> Result<()> {
        let Source::Replay(player) = &mut self.source else { return Ok(()) };
        let (schema, ticks) =
            (common.schema.clone(), world.frame.elapsed * f64::from(world.options.tick_rate));
        let has_jumped = player.advance(ticks, (&schema, &mut self.subscriber.tracks), |message| {
            read_message(world, common, (&mut self.uplink, &self.mirror), message, Duration::ZERO)
        })?;
        let is_far = player.position.since(Moment::of(world)) > f64::from(world.options.max_catch_up);
        player.position.end_frame_at(world, has_jumped || is_far);
        let interval = self.mirror.send_interval;
        // The view trails by a snapshot, so that it has one on either side.
        self.playout.view =
            Some(player.position.plus(if player.is_running() { -f64::from(interval) } else { 0.0 }));
        let number = Some(number_of(player.tick(), interval));
        (self.subscriber.newest, self.subscriber.confirmed, self.subscriber.complete) =
            (number, number, number);
        Ok(())
    }

    fn apply(&mut self, world: &mut World, common: &mut Common) -> Result<()> {
        let connection =
            self.source.connection().filter(|_| self.source.state() != ClientState::Disconnected);
        let Subscriber { tracks, confirmed, .. } = &mut self.subscriber;
        let mut scene = Scene { world, tracks, levels: &common.levels, uplink: &self.uplink, connection };
        self.mirror.admit(&mut scene)?;
        let mut mispredicted = None;
        if let Some(number) = *confirmed
            && self.predictor.reconcile(&mut scene, &mut self.mirror, &mut common.display, number)?
        {
            mispredicted = Some(number);
        }
        self.mirror.write(&mut scene)?;
        self.playout.follow(tracks, &self.mirror.written);
        mispredicted.map_or(Ok(()), |number| self.queue_reruns(world, common, self.tick_of(number)))
    }

    /// Runs the ticks after `confirmed` again, before those of the frame.
    fn queue_reruns(&mut self, world: &mut World, common: &mut Common, confirmed: u64) -> Result<()> {
        let now = world.time.tick;
        let first =
            (confirmed + 1).max((now + 1).saturating_sub(Timeline::length(world.options.tick_rate) as u64));
        self.rollbacks += 1;
        self.uplink.rewind(confirmed);
        if first > now {
            return self.predictor.finish_rollback(world, &mut common.display);
        }
        world.frame.passes.extend((first..=now).map(|tick| Pass {
            phase: Phase::FixedUpdate,
            tick,
            flags: TickTime::RERUN,
        }));
        self.rerun_ticks += now + 1 - first;
        self.reruns_until = Some(now);
        Ok(())
    }

    pub fn begin_tick(&mut self, world: &mut World, common: &mut Common, pass: Pass) -> Result<()> {
        self.tick = Some(pass);
        self.predictor.alignment.begin_tick(world)?;
        let (exchange, mirror) = (&mut common.exchange, &self.mirror);
        if pass.flags & TickTime::RERUN == 0 {
            exchange.sample(pass.tick, &mut |entity| mirror.id(entity).unwrap_or(0).into())?;
            self.uplink.unsent += 1;
        }
        let Some(local) = &mut exchange.local else { return Ok(()) };
        local.feed.advance(&exchange.catalogue, pass.tick, &|id| mirror.entity(id as u32))?;
        if !self.predictor.is_empty() {
            let view = Moment::new(pass.tick, 0.0).plus(-f64::from(local.feed.lag) / f64::from(LAG_STEPS));
            self.playout.stage(world, &common.schema, &self.subscriber.tracks, view);
        }
        exchange.hand_out_input(world, |_| None);
        Ok(())
    }

    pub fn finish_tick(&mut self, world: &mut World, common: &mut Common, pass: Pass) -> Result<()> {
        self.tick = None;
        self.predictor.finish_tick(world, &mut self.mirror.applier)?;
        self.uplink.finish_tick(&mut common.exchange, &self.predictor.respawned);
        if self.reruns_until.take_if(|last| *last == pass.tick).is_some() {
            self.predictor.finish_rollback(world, &mut common.display)?;
        }
        if pass.flags & TickTime::RERUN == 0 {
            self.record_poses(world, common);
        }
        Ok(())
    }

    fn record_poses(&self, world: &mut World, common: &mut Common) {
        let is_played_out = |spot: crate::snapshot::Spot| {
            self.playout.shows(spot.replicator) && !self.subscriber.tracks[spot].is_predicted
        };
        common.display.record(world, |entity| self.mirror.spot(entity).is_some_and(is_played_out));
    }

    /// Ends the frame's ticks: sets the display poses, and lists the changes and the calls.
    pub fn present(&mut self, world: &mut World, common: &mut Common) -> Result<()> {
        self.playout.put_back(world);
        self.predictor.alignment.begin_tick(world)?;
        self.predictor.report(world, &mut self.mirror);
        self.mirror.applier.changes.seal();
        common.display.equip(world)?;
        self.playout.show(world, &common.schema, &mut self.subscriber.tracks);
        common.show(world, self.playout.shown());

        let is_live = self.source.connection().is_some() && self.source.state() != ClientState::Disconnected;
        let mirror = &self.mirror;
        let entity = |id: u64| u32::try_from(id).map_or(Entity::NULL, |id| mirror.entity(id));
        let delivered = self.uplink.deliver(&mut common.exchange, (common.now, !is_live), &entity);
        common.exchange.deliver_loopback()?;
        let (confirmed, connection) =
            (self.subscriber.confirmed.map_or(0, |number| self.tick_of(number)), self.source.connection());
        let (confirmed, connection) = if is_live { (confirmed, connection) } else { (u64::MAX, None) };
        self.uplink
            .judge_cues(&mut common.exchange, connection, confirmed, |entity| mirror.id(entity).unwrap_or(0));
        delivered.or_else(|cause| self.fail(cause))
    }

    pub fn send(&mut self, world: &World, common: &mut Common, call: &Call<'_>) -> Result<()> {
        let id = &mut |entity| self.mirror.id(entity).unwrap_or(0).into();
        self.uplink.send(
            world,
            self.source.open_connection(),
            &mut common.exchange,
            (call, self.tick.is_some()),
            id,
        )
    }

    /// The game has loaded the level with this index.
    pub fn finish_loading(&mut self, world: &mut World, common: &mut Common, index: usize) -> Result<()> {
        common.levels.take_placed(world, &common.schema, index)?;
        let tracks = &mut self.subscriber.tracks;
        tracks.spots().into_iter().for_each(|spot| tracks.touch(spot));
        let mut message = vec![kind::LOADED];
        put_number(&mut message, common.levels.loaded[index].serial);
        self.source
            .open_connection()
            .map_or(Ok(()), |connection| connection.send_message(Channel::Reliable, &message))
    }

    pub fn transmit(&mut self, world: &World, common: &mut Common) -> Result<()> {
        if let Some((connection, local)) = self.source.open_connection().zip(common.exchange.local.as_ref()) {
            let entity = |id: u64| self.mirror.entity(id as u32);
            self.uplink.transmit(connection, (common.now, world.time.tick), &local.feed.timeline, &entity);
        }
        let Source::Server(endpoint) = &mut self.source else { return Ok(()) };
        endpoint.poll_transmit(common.now, &mut common.carrier.outgoing);
        common.carrier.send(common.now)
    }
}

fn read_message(
    world: &mut World,
    common: &mut Common,
    (uplink, mirror): (&mut Uplink, &Mirror),
    message: &[u8],
    rtt: Duration,
) -> Result<()> {
    match message {
        [kind::LEVELS, ..] => common
            .levels
            .follow(world, message, &mut common.events.next, |entity| mirror.id(entity).is_some()),
        _ => uplink.receive(&common.exchange.catalogue, message, common.now, rtt),
    }
}
