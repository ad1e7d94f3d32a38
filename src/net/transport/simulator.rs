//! A seeded model of a bad network.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::datagram::CARRIER_OVERHEAD;
use super::{Address, Datagrams, MAX_DATAGRAM_BYTES};
use crate::Result;
use crate::error::ensure;

/// The most datagrams under way. More are dropped.
const MAX_IN_FLIGHT: usize = 65_536;
const MAX_DURATION: Duration = Duration::from_secs(3600);

/// A reordered datagram is held back for up to this long, which is more than a frame.
const REORDERING_DELAY: Duration = Duration::from_millis(100);

/// How a link behaves in one direction. The default is a perfect link.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkConditions {
    /// The one-way delay.
    pub latency: Duration,
    /// Each datagram takes up to this much longer, but overtakes no other.
    pub jitter: Duration,
    /// The chance, from 0 to 1, that a datagram is dropped.
    pub loss: f32,
    /// The chance that a datagram arrives twice.
    pub duplication: f32,
    /// The chance that a datagram is held back for up to 100 ms, while later ones pass it.
    pub reordering: f32,
    /// Bytes per second, counting 42 of headers for each datagram. Zero is no limit.
    pub bandwidth: u64,
    /// With a bandwidth, a datagram that would wait longer than this is dropped. Zero means 250 ms.
    pub queue: Duration,
    /// The time from the start of one outage to the start of the next. Zero is no outages.
    pub outage_period: Duration,
    /// For this long at the end of each period, everything is dropped.
    pub outage_length: Duration,
}

impl LinkConditions {
    fn validate(&self) -> Result<()> {
        for (name, chance) in
            [("loss", self.loss), ("duplication", self.duplication), ("reordering", self.reordering)]
        {
            ensure!(
                (0.0..=1.0).contains(&chance),
                InvalidArgument,
                "{name} is {chance}; it must be from 0 to 1"
            );
        }
        for (name, duration) in [
            ("latency", self.latency),
            ("jitter", self.jitter),
            ("queue", self.queue),
            ("outage_period", self.outage_period),
        ] {
            ensure!(duration <= MAX_DURATION, InvalidArgument, "{name} is {duration:?}; the most is an hour");
        }
        ensure!(
            self.outage_length <= self.outage_period,
            InvalidArgument,
            "outage_length ({:?}) is longer than outage_period ({:?})",
            self.outage_length,
            self.outage_period
        );
        Ok(())
    }

    fn is_out(&self, now: Duration) -> bool {
        let period = self.outage_period.as_nanos();
        period > 0 && now.as_nanos() % period >= period - self.outage_length.as_nanos()
    }
}

/// A carrier's simulated link: the way out, the way in, and room for what enters that. At first there is none.
#[derive(Debug, Default)]
pub(in crate::net) struct Simulation(Option<(LinkSimulator, LinkSimulator, Datagrams)>);

impl Simulation {
    /// A later call changes the conditions, and keeps the first seed and what is under way.
    pub fn set(&mut self, conditions: LinkConditions, seed: u64) -> Result<()> {
        match &mut self.0 {
            Some((outgoing, incoming, _)) => {
                outgoing.set_conditions(conditions).and(incoming.set_conditions(conditions))?
            }
            None => {
                self.0 = Some((
                    LinkSimulator::new(conditions, seed)?,
                    LinkSimulator::new(conditions, !seed)?,
                    Datagrams::new(),
                ))
            }
        }
        Ok(())
    }

    /// Replaces `datagrams` with those that leave the link now.
    pub fn send(&mut self, now: Duration, datagrams: &mut Datagrams) {
        if let Some((outgoing, ..)) = &mut self.0 {
            outgoing.pass(now, datagrams);
            outgoing.deliver(now, datagrams);
        }
    }

    /// Has `read` append what has arrived, and appends to `out` what leaves the link now.
    pub fn receive<R>(
        &mut self,
        now: Duration,
        out: &mut Datagrams,
        read: impl FnOnce(&mut Datagrams) -> R,
    ) -> R {
        let Some((_, incoming, arrived)) = &mut self.0 else { return read(out) };
        let outcome = read(arrived);
        incoming.pass(now, arrived);
        incoming.deliver(now, out);
        outcome
    }
}

/// Delays, drops, duplicates and reorders the datagrams of one direction. The same seed and the same calls
/// give the same result on every platform.
#[derive(Debug, Clone)]
pub struct LinkSimulator {
    conditions: LinkConditions,
    seed: u64,
    draws: u64,
    /// Arrival time, order of sending, and index into `slots`.
    arrivals: BinaryHeap<Reverse<(Duration, u64, usize)>>,
    slots: Vec<(Address, Vec<u8>)>,
    free_slots: Vec<usize>,
    scheduled: u64,
    busy_until: Duration,
    last_arrival: Duration,
}

impl LinkSimulator {
    /// An empty link.
    pub fn new(conditions: LinkConditions, seed: u64) -> Result<Self> {
        conditions.validate()?;
        Ok(Self {
            conditions,
            seed,
            draws: 0,
            arrivals: BinaryHeap::new(),
            slots: Vec::new(),
            free_slots: Vec::new(),
            scheduled: 0,
            busy_until: Duration::ZERO,
            last_arrival: Duration::ZERO,
        })
    }

    /// The current conditions.
    pub fn conditions(&self) -> LinkConditions {
        self.conditions
    }

    /// Changes the conditions for datagrams that are sent from now on.
    pub fn set_conditions(&mut self, conditions: LinkConditions) -> Result<()> {
        conditions.validate()?;
        if conditions.latency < self.conditions.latency {
            self.last_arrival = Duration::ZERO;
        }
        self.conditions = conditions;
        Ok(())
    }

    /// The number of datagrams under way.
    pub fn in_flight(&self) -> usize {
        self.arrivals.len()
    }

    /// Puts a datagram on the link. Its address comes out unchanged. One over 1,200 bytes is dropped.
    pub fn send(&mut self, now: Duration, address: Address, datagram: &[u8]) {
        let conditions = self.conditions;
        if datagram.len() > MAX_DATAGRAM_BYTES || conditions.is_out(now) || self.happens(conditions.loss) {
            return;
        }
        let Some(departure) = self.departure(now, datagram.len()) else { return };
        let delay = conditions.latency + self.up_to(conditions.jitter);
        self.last_arrival = self.last_arrival.max(departure.saturating_add(delay));
        for _ in 0..1 + u8::from(self.happens(conditions.duplication)) {
            let held = if self.happens(conditions.reordering) {
                self.up_to(REORDERING_DELAY)
            } else {
                Duration::ZERO
            };
            self.schedule(self.last_arrival.saturating_add(held), address, datagram);
        }
    }

    /// Sends the datagrams, and empties the batch.
    fn pass(&mut self, now: Duration, datagrams: &mut Datagrams) {
        datagrams.iter().for_each(|(address, datagram)| self.send(now, address, datagram));
        datagrams.clear();
    }

    /// Appends the datagrams that have arrived by `now`.
    pub fn deliver(&mut self, now: Duration, out: &mut Datagrams) {
        while let Some((address, datagram)) = self.poll(now) {
            out.push(address, datagram);
        }
    }

    /// The next datagram that has arrived by `now`.
    pub fn poll(&mut self, now: Duration) -> Option<(Address, &[u8])> {
        let &Reverse((_, _, slot)) = self.arrivals.peek().filter(|Reverse((arrival, ..))| *arrival <= now)?;
        self.arrivals.pop();
        self.free_slots.push(slot);
        let (address, datagram) = &self.slots[slot];
        Some((*address, datagram))
    }

    /// When the datagram has passed the bottleneck, or `None` if the queue before it is full.
    fn departure(&mut self, now: Duration, length: usize) -> Option<Duration> {
        let LinkConditions { bandwidth, queue, .. } = self.conditions;
        if bandwidth == 0 {
            return Some(now);
        }
        let start = self.busy_until.max(now);
        if start - now > if queue.is_zero() { Duration::from_millis(250) } else { queue } {
            return None;
        }
        let nanoseconds = (length + CARRIER_OVERHEAD) as u64 * 1_000_000_000 / bandwidth;
        self.busy_until = start.saturating_add(Duration::from_nanos(nanoseconds));
        Some(self.busy_until)
    }

    fn schedule(&mut self, arrival: Duration, address: Address, datagram: &[u8]) {
        if self.arrivals.len() >= MAX_IN_FLIGHT {
            return;
        }
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push((address, Vec::with_capacity(MAX_DATAGRAM_BYTES)));
            self.slots.len() - 1
        });
        self.slots[slot].0 = address;
        datagram.clone_into(&mut self.slots[slot].1);
        self.scheduled += 1;
        self.arrivals.push(Reverse((arrival, self.scheduled, slot)));
    }

    /// A number from 0 up to 1.
    fn draw(&mut self) -> f64 {
        self.draws += 1;
        let bits = xxh3_64(bytemuck::bytes_of(&[self.seed.to_le(), self.draws.to_le()]));
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }

    fn happens(&mut self, chance: f32) -> bool {
        self.draw() < f64::from(chance)
    }

    fn up_to(&mut self, limit: Duration) -> Duration {
        limit.mul_f64(self.draw())
    }
}
