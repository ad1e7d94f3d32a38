//! The client's side: its clock, the input that it sends, and the calls that wait for their entities.

use std::time::Duration;

use super::catalogue::Catalogue;
use super::clock::{Clock, Moment, Report, Stamp};
use super::cues::{Cues, TOLERANCE};
use super::input::Timeline;
use super::message::{Envelope, MAX_AWAITED, kind, read_ids, write_ids};
use super::queue::Queue;
use super::{Call, Exchange, RpcSenders};
use crate::Result;
use crate::ecs::{Entity, World};
use crate::error::{ensure, error};
use crate::net::transport::wire::Reader;
use crate::net::transport::{Channel, Connection};

/// While a reliable call waits for its entity, the server is asked this often whether the entity is coming.
const ASK_INTERVAL: Duration = Duration::from_millis(100);

/// How long an unreliable call waits for its entity.
const UNRELIABLE_PATIENCE: Duration = Duration::from_millis(500);

/// One frame delivers about this much, and the rest waits.
const MAX_FRAME_BYTES: usize = 16 << 20;
const MAX_WAITING_BYTES: usize = 32 << 20;

/// Each tick's input is sent again for as long as it could arrive in time, and for this many ticks more.
const EXTRA_REPEATS: u64 = 2;

#[derive(Debug)]
pub(in crate::net) struct Uplink {
    pub clock: Clock,
    /// Each with whether its entity may still come.
    reliable: Queue<(Envelope, bool)>,
    /// Each with when it is given up.
    unreliable: Queue<(Envelope, Duration)>,
    /// When to ask about entities, if a call is waiting for one.
    next_question: Option<Duration>,
    /// The ticks that were sampled since the last message.
    pub unsent: u64,
    cues: Cues,
    /// The cues that the running tick has raised.
    raised: Queue<Envelope>,
    ids: Vec<u64>,
    message: Vec<u8>,
}

impl Uplink {
    pub fn new(tick_rate: u32) -> Self {
        Self {
            clock: Clock::new(tick_rate),
            reliable: Queue::default(),
            unreliable: Queue::default(),
            next_question: None,
            unsent: 0,
            cues: Cues::default(),
            raised: Queue::default(),
            ids: Vec::new(),
            message: Vec::new(),
        }
    }

    /// Takes a message. An error is the server's fault.
    pub fn receive(
        &mut self,
        catalogue: &Catalogue,
        message: &[u8],
        now: Duration,
        rtt: Duration,
    ) -> Result<()> {
        let mut reader = Reader(message);
        match reader.u8()? {
            kind::CLOCK => self.clock.on_report(now, Report::read(&mut reader)?, rtt),
            kind::RPC => {
                let envelope = Envelope::read(&mut reader, catalogue)?;
                let size = self.reliable.size() + self.unreliable.size();
                ensure!(
                    size < MAX_WAITING_BYTES,
                    LimitReached,
                    "{size} bytes of the server's RPCs were waiting"
                );
                match catalogue.rpcs[envelope.rpc].desc.channel {
                    Channel::Reliable => self.reliable.push((envelope, envelope.entity != 0), reader.0),
                    Channel::Unreliable => {
                        self.unreliable.push((envelope, now + UNRELIABLE_PATIENCE), reader.0)
                    }
                }
            }
            kind::UNSEEN => {
                read_ids(reader, &mut self.ids)?;
                for (envelope, may_come) in self.reliable.labels_mut() {
                    *may_come &= !self.ids.contains(&envelope.entity);
                }
            }
            other => return Err(error!(Corrupt, "a server sends no message of kind {other}")),
        }
        Ok(())
    }

    /// Whether a call that is tied to this network id has arrived and has yet to be delivered.
    pub fn holds_call_for(&self, id: u64) -> bool {
        self.reliable.labels().any(|(envelope, _)| envelope.entity == id)
            || self.unreliable.labels().any(|(envelope, _)| envelope.entity == id)
    }

    /// Makes one of the client's calls. `id` gives an entity's network id, or zero. A cue is raised for
    /// [`Self::finish_tick`] if `is_predicting`, and otherwise only played.
    pub fn send(
        &mut self,
        world: &World,
        connection: Option<&mut Connection>,
        exchange: &mut Exchange,
        (call, is_predicting): (&Call<'_>, bool),
        id: &mut dyn FnMut(Entity) -> u64,
    ) -> Result<()> {
        let (catalogue, index) = (exchange.catalogue.clone(), exchange.check(world, call)?);
        let (desc, name) = (catalogue.rpcs[index].desc, &catalogue.rpcs[index].shape.name);
        let envelope =
            Envelope { rpc: index, entity: id(call.entity), peer: call.client, tick: world.time.tick };
        if desc.is_cue {
            let envelope = exchange.encode_local(envelope, call)?;
            if is_predicting { &mut self.raised } else { &mut exchange.loopback }
                .push(envelope, &exchange.bytes);
            return Ok(());
        }
        ensure!(desc.senders != RpcSenders::Server, InvalidState, "only the server may send RPC '{name}'");
        ensure!(
            call.entity.is_null() || envelope.entity != 0,
            InvalidArgument,
            "RPC '{name}' cannot be tied to entity {}, which the server does not know",
            call.entity
        );
        let connection = connection
            .ok_or_else(|| error!(InvalidState, "cannot send RPC '{name}': the client is not connected"))?;
        exchange.encode(index, call, id)?;
        if is_predicting && world.time.is_rerun() {
            return Ok(());
        }
        envelope.write(&mut self.message);
        self.message.extend_from_slice(&exchange.bytes);
        connection.send_message(desc.channel, &self.message)
    }

    /// Plays those of the tick's cues that are new. `respawned` pairs entities with those that they stand for.
    pub fn finish_tick(&mut self, exchange: &mut Exchange, respawned: &[(Entity, Entity)]) {
        while let Some((mut envelope, bytes)) = self.raised.front() {
            let earlier = respawned.iter().find(|(new, _)| new.to_bits() == envelope.entity);
            envelope.entity = earlier.map_or(envelope.entity, |(_, earlier)| earlier.to_bits());
            if self.cues.raise(envelope, bytes) {
                exchange.loopback.push(envelope, bytes);
            }
            self.raised.pop();
        }
    }

    /// The ticks after `tick` are about to run again.
    pub fn rewind(&mut self, tick: u64) {
        self.cues.rewind(tick);
    }

    /// Cancels the cues that the server is known not to have raised, now that `tick` is confirmed.
    pub fn judge_cues(
        &mut self,
        exchange: &mut Exchange,
        connection: Option<&Connection>,
        tick: u64,
        id: impl Fn(Entity) -> u32,
    ) {
        self.cues.settle(tick, |cue| {
            let Some(connection) = connection else { return true };
            let fence = *cue
                .verdict_after
                .get_or_insert_with(|| connection.fence(id(Entity::from_bits(cue.envelope.entity))));
            let is_held_up = self.reliable.labels().any(|(waiting, _)| {
                waiting.rpc == cue.envelope.rpc && waiting.tick <= cue.envelope.tick + TOLERANCE
            });
            let is_cancelled = connection.has_reached(fence) && !is_held_up;
            if is_cancelled
                && exchange
                    .calls
                    .push(
                        &exchange.catalogue.rpcs[cue.envelope.rpc],
                        cue.envelope,
                        &cue.bytes,
                        &Entity::from_bits,
                    )
                    .is_ok()
            {
                exchange.calls.cancel_last();
            }
            is_cancelled
        });
    }

    /// Delivers the calls that need wait no longer. `is_over` says that no more entities will come.
    pub fn deliver(
        &mut self,
        exchange: &mut Exchange,
        (now, is_over): (Duration, bool),
        entity: &dyn Fn(u64) -> Entity,
    ) -> Result<()> {
        let Exchange { catalogue, calls, counts: stats, local, .. } = exchange;
        let mut question = self.next_question.take();
        while let Some(((envelope, may_come), bytes)) =
            self.reliable.front().filter(|_| calls.size() < MAX_FRAME_BYTES)
        {
            if may_come && !is_over && entity(envelope.entity).is_null() {
                self.next_question = question.or(Some(now + ASK_INTERVAL));
                break;
            }
            let rpc = &catalogue.rpcs[envelope.rpc];
            let is_new =
                !rpc.desc.is_cue || local.is_none() || self.cues.confirm(envelope, entity(envelope.entity));
            let pushed = if is_new { calls.push(rpc, envelope, bytes, entity) } else { Ok(()) };
            self.reliable.pop();
            pushed?;
            question = question.filter(|_| !self.reliable.is_empty());
        }
        for _ in 0..self.unreliable.len() {
            let Some(((envelope, deadline), bytes)) = self.unreliable.front() else { break };
            let is_ready = envelope.entity == 0 || !entity(envelope.entity).is_null();
            if is_ready && calls.size() < MAX_FRAME_BYTES {
                let pushed = calls.push(&catalogue.rpcs[envelope.rpc], envelope, bytes, entity);
                self.unreliable.pop();
                pushed?;
            } else if now < deadline {
                self.unreliable.rotate();
            } else {
                stats.dropped += 1;
                self.unreliable.pop();
            }
        }
        Ok(())
    }

    /// Stretches or shortens the frame that is starting, or moves the world to another tick, to keep the lead.
    /// Returns whether the clock jumped.
    pub fn steer(&mut self, world: &mut World, now: Duration) -> bool {
        let jumps = self.clock.jumps;
        let Some(to) =
            self.clock.advance(now, Moment::of(world), world.frame.elapsed, world.options.max_catch_up)
        else {
            return false;
        };
        let has_jumped = self.clock.jumps != jumps;
        to.end_frame_at(world, has_jumped);
        // A dropped tick would leave the client behind, and its next inputs late. The clock bounds the frame.
        world.frame.is_uncapped = true;
        self.unsent = if has_jumped { 0 } else { self.unsent };
        has_jumped
    }

    /// Sends the frame's input, and any question that is due. A full queue loses them, and both are repeated.
    pub fn transmit(
        &mut self,
        connection: &mut Connection,
        (now, tick): (Duration, u64),
        timeline: &Timeline,
        entity: &dyn Fn(u64) -> Entity,
    ) {
        let fresh = std::mem::take(&mut self.unsent);
        if fresh > 0 {
            self.message.clear();
            self.message.push(kind::INPUT);
            self.message.extend(Stamp::at(now).0.to_le_bytes());
            if self.clock.is_set() {
                timeline.write(
                    tick,
                    fresh,
                    self.clock.slack().ceil() as u64 + EXTRA_REPEATS,
                    &mut self.message,
                );
            }
            _ = connection.send_message(Channel::Unreliable, &self.message);
        }
        if self.next_question.is_some_and(|due| now >= due) {
            self.next_question = Some(now + ASK_INTERVAL);
            self.ids.clear();
            for (envelope, may_come) in self.reliable.labels() {
                let is_new = self.ids.len() < MAX_AWAITED && !self.ids.contains(&envelope.entity);
                if may_come && is_new && entity(envelope.entity).is_null() {
                    self.ids.push(envelope.entity);
                }
            }
            write_ids(kind::AWAITED, &self.ids, &mut self.message);
            _ = connection.send_message(Channel::Unreliable, &self.message);
        }
    }
}
