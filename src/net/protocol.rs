//! The layout of a state payload, shared by the side that writes it and the side that reads it.
//!
//! A payload is a [`Header`] and then runs, each starting on a byte. A run is a [`RunHeader`] and, unless it
//! lists entities that are gone, their rows in the wire codec. docs/wire-format.md has the details.

use crate::Result;
use crate::codec::rice::{MAX_ROWS, Profile, read_column, write_column};
use crate::codec::{BitReader, BitWriter};
use crate::ecs::world::MAX_TICK;
use crate::error::{ensure, error};
use crate::net::transport::MAX_PAYLOAD_BYTES;

/// Changes whenever an old peer or replay could no longer be read.
pub(crate) const VERSION: u32 = 2;
/// A baseline is fewer than this many snapshots old.
pub(crate) const HISTORY: usize = 32;
const FIRST_NUMBER: u64 = 2 * HISTORY as u64;
/// The most parts in one snapshot.
pub(crate) const MAX_PARTS: u32 = u128::BITS;
/// The most fragments of one part: enough for the widest row at its worst.
pub(crate) const MAX_FRAGMENTS: u32 = 64;
/// The most words that one part may decode to, which bounds the memory that a payload can claim.
pub(crate) const MAX_PART_WORDS: usize = 1 << 18;
pub(crate) const MAX_HEADER_BYTES: usize = 12;
/// The room for runs in one payload.
pub(crate) const MAX_BODY_BYTES: usize = MAX_PAYLOAD_BYTES - MAX_HEADER_BYTES;
/// A snapshot's number may be sent short while the reader's newest is known to be this close.
pub(crate) const SHORT_NUMBER_RANGE: u64 = 1 << 14;

/// The number of the snapshot of `tick`. It starts high enough for any age to be taken from it.
pub(crate) fn number_of(tick: u64, send_interval: u32) -> u64 {
    tick / u64::from(send_interval) + FIRST_NUMBER
}

pub(crate) fn tick_of(number: u64, send_interval: u32) -> u64 {
    (number - FIRST_NUMBER).saturating_mul(send_interval.into())
}

/// What starts every payload.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Header {
    /// See [`number_of`].
    pub number: u64,
    /// Counts the snapshot's parts from zero.
    pub part: u32,
    /// Parts up to this one hold every change to the client's predicted entities.
    pub closes_group: bool,
    /// Parts up to this one hold every change to what the client sees.
    pub closes_snapshot: bool,
    /// The index and count of the fragments, if the part is too large for one payload.
    pub fragment: Option<(u32, u32)>,
}

impl Header {
    /// Returns the header's size.
    pub(crate) fn write(&self, short: bool, bytes: &mut [u8; MAX_HEADER_BYTES + 8]) -> usize {
        let mut writer = BitWriter::new(bytes);
        writer.write_bool(short);
        writer.write(self.number, if short { 16 } else { 64 });
        writer.write_small(self.part);
        writer.write_bool(self.closes_group);
        writer.write_bool(self.closes_snapshot);
        writer.write_bool(self.fragment.is_some());
        if let Some((index, count)) = self.fragment {
            writer.write(index.into(), 6);
            writer.write((count - 1).into(), 6);
        }
        writer.bits().div_ceil(8)
    }

    /// Returns the header and the bytes after it. `newest` is the highest number read so far.
    pub(crate) fn read(payload: &[u8], newest: Option<u64>) -> Result<(Self, &[u8])> {
        let mut reader = BitReader::new(payload);
        let number = if reader.read_bool() {
            let newest =
                newest.ok_or_else(|| error!(Corrupt, "the first snapshot has only a short number"))?;
            newest.wrapping_add_signed(
                (reader.read(16) as u16).wrapping_sub(newest as u16).cast_signed().into(),
            )
        } else {
            reader.read(64)
        };
        let part = reader.read_small();
        let (closes_group, closes_snapshot) = (reader.read_bool(), reader.read_bool());
        let fragment = reader.read_bool().then(|| (reader.read(6) as u32, reader.read(6) as u32 + 1));
        let body = &payload[reader.finish()?..];
        ensure!(
            (FIRST_NUMBER..MAX_TICK * 2).contains(&number),
            Corrupt,
            "no snapshot has the number {number}"
        );
        ensure!(part < MAX_PARTS, Corrupt, "a snapshot has no part {part}");
        ensure!(
            fragment.is_none_or(|(index, count)| index < count),
            Corrupt,
            "a fragment lies past its part's end"
        );
        Ok((Self { number, part, closes_group, closes_snapshot, fragment }, body))
    }
}

/// What a run says about its entities.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum RunKind {
    /// Their state, against baselines.
    #[default]
    Delta,
    /// Their whole state.
    Fresh,
    /// They were destroyed or hidden.
    Gone,
}

/// Up to 64 entities of one replicator, and the baselines of each.
#[derive(Debug, Clone)]
pub(crate) struct RunHeader {
    pub replicator: usize,
    pub kind: RunKind,
    pub count: usize,
    /// Rows of the replicator's block, ascending.
    pub slots: [u32; MAX_ROWS],
    /// How many snapshots old the newer baseline is.
    pub ages: [u32; MAX_ROWS],
    /// How many snapshots before that the older one is; zero if there is none.
    pub spacings: [u32; MAX_ROWS],
}

impl RunHeader {
    pub(crate) fn new(replicator: usize, kind: RunKind) -> Self {
        Self {
            replicator,
            kind,
            count: 0,
            slots: [0; MAX_ROWS],
            ages: [0; MAX_ROWS],
            spacings: [0; MAX_ROWS],
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, slot: u32, age: u8, spacing: u8) {
        let row = self.count % MAX_ROWS;
        (self.slots[row], self.ages[row], self.spacings[row]) = (slot, age.into(), spacing.into());
        self.count += 1;
    }

    pub(crate) fn slots(&self) -> &[u32] {
        &self.slots[..self.count]
    }

    /// Each entity's slot, age and spacing.
    #[inline]
    pub(crate) fn entries(&self) -> impl Iterator<Item = (u32, u8, u8)> {
        let baselines = self.ages.iter().zip(&self.spacings);
        self.slots().iter().zip(baselines).map(|(&slot, (&age, &spacing))| (slot, age as u8, spacing as u8))
    }

    pub(crate) fn halves(&self) -> [Self; 2] {
        let mut halves = [0, 1].map(|_| Self::new(self.replicator, self.kind));
        for (row, (slot, age, spacing)) in self.entries().enumerate() {
            halves[usize::from(row >= self.count / 2)].push(slot, age, spacing);
        }
        halves
    }

    pub(crate) fn write(&self, writer: &mut BitWriter) {
        let count = self.count;
        writer.write_small(self.replicator as u32);
        writer.write_small(self.kind as u32);
        writer.write(count as u64 - 1, 6);
        writer.write_small(self.slots[0]);
        if count > 1 {
            let gaps = &mut [0; MAX_ROWS][..count - 1];
            for (gap, pair) in gaps.iter_mut().zip(self.slots.windows(2)) {
                *gap = pair[1] - pair[0] - 1;
            }
            write_alike(writer, gaps);
        }
        if self.kind == RunKind::Delta {
            write_alike(writer, &self.ages[..count]);
            write_alike(writer, &self.spacings[..count]);
        }
    }

    pub(crate) fn read(reader: &mut BitReader) -> Result<Self> {
        let replicator = reader.read_small() as usize;
        let kinds = [RunKind::Delta, RunKind::Fresh, RunKind::Gone];
        let kind = kinds
            .get(reader.read_small() as usize)
            .ok_or_else(|| error!(Corrupt, "a run is of no known kind"))?;
        let mut run = Self::new(replicator, *kind);
        let count = reader.read(6) as usize + 1;
        run.count = count;
        run.slots[0] = reader.read_small();
        if count > 1 {
            read_alike(reader, &mut run.slots[1..count])?;
        }
        for row in 1..count {
            let slot = run.slots[row].checked_add(run.slots[row - 1]).and_then(|slot| slot.checked_add(1));
            run.slots[row] = slot.ok_or_else(|| error!(Corrupt, "a run names a slot beyond 32 bits"))?;
        }
        if run.kind == RunKind::Delta {
            read_alike(reader, &mut run.ages[..count])?;
            read_alike(reader, &mut run.spacings[..count])?;
            let kept = |row: usize| {
                run.ages[row] > 0 && run.ages[row].saturating_add(run.spacings[row]) < HISTORY as u32
            };
            ensure!(
                (0..count).all(kept),
                Corrupt,
                "a run names a baseline outside the last {HISTORY} snapshots"
            );
        }
        Ok(run)
    }
}

/// Writes numbers that are often all the same: the least, then each one's excess if any has one.
fn write_alike(writer: &mut BitWriter, values: &[u32]) {
    // Signed, because SSE2 compares only those; slots and ages are far below 2^31.
    let least = values.iter().map(|value| value.cast_signed()).min().unwrap_or(0).cast_unsigned();
    let excess = &mut [0; MAX_ROWS][..values.len()];
    excess.iter_mut().zip(values).for_each(|(excess, value)| *excess = value - least);
    let profile = Profile::of(excess);
    writer.write_small(least);
    writer.write_bool(!profile.is_zero());
    if !profile.is_zero() {
        write_column(writer, excess, profile);
    }
}

fn read_alike(reader: &mut BitReader, values: &mut [u32]) -> Result<()> {
    let least = reader.read_small();
    if reader.read_bool() {
        read_column(reader, values)?;
    }
    values.iter_mut().for_each(|value| *value = value.saturating_add(least));
    Ok(())
}
