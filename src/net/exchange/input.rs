//! One player's input: sampled, kept by tick, sent, and turned back into values.
//!
//! The server, the player's own client and a host's local player all take a tick's values from the same encoded
//! record, so each simulates with exactly what the others do.

use super::catalogue::{Catalogue, InputType, MAX_INPUT_BYTES};
use super::value::{unzigzag, zigzag};
use crate::Result;
use crate::ecs::Entity;
use crate::error::ensure;
use crate::net::transport::wire::{Reader, put_number, put_prefixed};

/// The most ticks in one message.
pub(super) const MAX_RECORDS: u64 = 64;

/// Ticks that were sent before are repeated while the message is shorter than this, so that it fits one packet.
const REPEAT_BYTES: usize = 600;

/// No value is more than twice as long on the wire as in memory.
const MAX_RECORD_BYTES: usize = 2 * MAX_INPUT_BYTES;

/// A view's lag is counted in these parts of a tick.
pub(crate) const LAG_STEPS: u32 = 256;

/// What the local player has set for the next tick.
#[derive(Debug, Default)]
pub(super) struct Sampler {
    values: Vec<u8>,
}

impl Sampler {
    pub fn new(inputs: &[InputType]) -> Self {
        Self { values: defaults(inputs).collect() }
    }

    /// A pulse that no tick has taken yet outlasts a later zero.
    pub fn set(&mut self, input: &InputType, value: &[u8]) {
        let kept = &mut self.values[input.bytes.clone()];
        let merged = &mut [0; MAX_INPUT_BYTES][..value.len()];
        merged.copy_from_slice(value);
        for pulse in input.pulses.iter().filter(|&pulse| value[pulse.clone()].iter().all(|&byte| byte == 0)) {
            merged[pulse.clone()].copy_from_slice(&kept[pulse.clone()]);
        }
        kept.copy_from_slice(merged);
    }

    /// Appends the record of one tick.
    pub fn take(
        &mut self,
        inputs: &[InputType],
        out: &mut Vec<u8>,
        id: &mut dyn FnMut(Entity) -> u64,
    ) -> Result<()> {
        for input in inputs {
            let written = input.shape.codec.write(&self.values[input.bytes.clone()], out, id);
            written.map_err(|cause| cause.within(format_args!("input '{}'", input.shape.name)))?;
        }
        end_pulses(inputs, &mut self.values);
        Ok(())
    }
}

fn defaults(inputs: &[InputType]) -> impl Iterator<Item = u8> {
    inputs.iter().flat_map(|input| &input.shape.default).copied()
}

fn end_pulses(inputs: &[InputType], values: &mut [u8]) {
    for input in inputs {
        input.pulses.iter().for_each(|pulse| values[input.bytes.clone()][pulse.clone()].fill(0));
    }
}

/// One tick's input.
#[derive(Debug, Clone, Default)]
pub(in crate::net) struct Record {
    /// No pass has tick zero, so that marks an unused record.
    tick: u64,
    /// How far before the tick the player was seeing other entities, in [`LAG_STEPS`].
    pub lag: u32,
    pub bytes: Vec<u8>,
}

/// The records of about two seconds.
#[derive(Debug)]
pub(in crate::net) struct Timeline {
    ring: Vec<Record>,
}

impl Timeline {
    pub fn new(tick_rate: u32) -> Self {
        Self { ring: vec![Record::default(); Self::length(tick_rate)] }
    }

    /// How many ticks a timeline spans: a power of two.
    pub fn length(tick_rate: u32) -> usize {
        (2 * tick_rate as usize).next_power_of_two().max(MAX_RECORDS as usize)
    }

    fn index(&self, tick: u64) -> usize {
        tick as usize & (self.ring.len() - 1)
    }

    pub fn get(&self, tick: u64) -> Option<&Record> {
        Some(&self.ring[self.index(tick)]).filter(|record| record.tick == tick && tick != 0)
    }

    pub fn set(&mut self, tick: u64, lag: u32, bytes: &[u8]) {
        let index = self.index(tick);
        let record = &mut self.ring[index];
        (record.tick, record.lag) = (tick, lag);
        bytes.clone_into(&mut record.bytes);
    }

    /// Appends the records from `newest` backwards: `fresh` of them, and up to `repeated` more.
    pub fn write(&self, newest: u64, fresh: u64, repeated: u64, out: &mut Vec<u8>) {
        put_number(out, newest);
        let (mut lag, mut bytes) = (0, None);
        for age in 0..(fresh + repeated).min(MAX_RECORDS).min(newest) {
            let Some(record) = self.get(newest - age).filter(|_| age < fresh || out.len() < REPEAT_BYTES)
            else {
                return;
            };
            let differs = bytes != Some(&record.bytes);
            put_number(out, zigzag(i64::from(record.lag) - i64::from(lag)) << 1 | u64::from(differs));
            if differs {
                put_prefixed(out, &record.bytes);
            }
            (lag, bytes) = (record.lag, Some(&record.bytes));
        }
    }

    /// Keeps those records of a message that come after tick `done` and fit. A tick has room for one record,
    /// however many are sent, and only the newest message replaces one.
    pub fn read(&mut self, mut reader: Reader<'_>, done: u64, is_newest: bool) -> Result<()> {
        let newest = reader.number()?;
        let (mut lag, mut bytes) = (0u32, &[][..]);
        for age in 0..newest.saturating_sub(done) {
            if reader.0.is_empty() {
                break;
            }
            ensure!(age < MAX_RECORDS, Corrupt, "a message holds the input of more than {MAX_RECORDS} ticks");
            let head = reader.number()?;
            lag = lag.wrapping_add(unzigzag(head >> 1) as u32);
            if head & 1 != 0 {
                bytes = reader.prefixed()?;
                ensure!(
                    bytes.len() <= MAX_RECORD_BYTES,
                    Corrupt,
                    "one tick's input has {} bytes",
                    bytes.len()
                );
            }
            let tick = newest - age;
            if tick - done <= self.ring.len() as u64 && (is_newest || self.get(tick).is_none()) {
                self.set(tick, lag, bytes);
            }
        }
        Ok(())
    }
}

/// The values that a player's entities get in the tick that is running.
#[derive(Debug)]
pub(in crate::net) struct Feed {
    pub timeline: Timeline,
    pub values: Vec<u8>,
    /// That of the last record.
    pub lag: u32,
    /// For how many ticks there has been no record. `None` before the first.
    pub gap: Option<u32>,
    /// The ticks since the first record that had none.
    pub missed: u64,
    /// For how many ticks the last record stands in for missing ones: a quarter of a second.
    patience: u32,
}

impl Feed {
    pub(super) fn new(inputs: &[InputType], tick_rate: u32) -> Self {
        let (timeline, values) = (Timeline::new(tick_rate), defaults(inputs).collect());
        Self { timeline, values, lag: 0, gap: None, missed: 0, patience: tick_rate.div_ceil(4) }
    }

    /// Moves on to `tick`. It fails if that tick's record is damaged, and then the values are the defaults.
    pub fn advance(
        &mut self,
        catalogue: &Catalogue,
        tick: u64,
        entity: &dyn Fn(u64) -> Entity,
    ) -> Result<()> {
        let inputs = &catalogue.inputs;
        let reset = |values: &mut [u8]| {
            inputs.iter().for_each(|input| values[input.bytes.clone()].copy_from_slice(&input.shape.default));
        };
        let Some(record) = self.timeline.get(tick) else {
            if let Some(gap) = &mut self.gap {
                *gap = gap.saturating_add(1);
                self.missed += 1;
                if *gap > self.patience {
                    reset(&mut self.values)
                } else {
                    end_pulses(inputs, &mut self.values)
                }
            }
            return Ok(());
        };
        (self.gap, self.lag) = (Some(0), record.lag);
        reset(&mut self.values);
        let mut reader = Reader(&record.bytes);
        let read = inputs.iter().try_for_each(|input| {
            let read = input.shape.codec.read(&mut reader, &mut self.values[input.bytes.clone()], entity);
            read.map_err(|cause| cause.within(format_args!("input '{}'", input.shape.name)))
        });
        read.and_then(|()| reader.finish()).inspect_err(|_| reset(&mut self.values))
    }
}
