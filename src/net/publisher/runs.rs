//! Turns the entities that a client is due into runs.
//!
//! A large cohort of a chunk is encoded once for each snapshot and copied to every client with the same baselines.
//! The rest are gathered across chunks into runs for one client alone, so that scattered entities share a header.

use std::ops::Range;

use super::history::{Audience, History};
use super::parts::{Parts, Run};
use super::view::ViewChunk;
use crate::codec::rice::MAX_ROWS;
use crate::codec::wire::{Baselines, Encoder, Reach};
use crate::codec::{BitWriter, set_bits};
use crate::ecs::storage::prefetch;
use crate::net::protocol::{MAX_BODY_BYTES, MAX_FRAGMENTS, RunHeader, RunKind};
use crate::snapshot::{CHUNK, Layout};

/// A smaller cohort would pay more for a header of its own than sharing saves.
const SHARED_MINIMUM: u32 = 24;
/// The most encodings kept for one chunk, which bounds the search among them.
const SHARED_LIMIT: usize = 32;

/// A cohort's encoding, in the snapshot's arena.
#[derive(Debug, Clone)]
pub(super) struct SharedRun {
    cohort: (u64, u8, u8),
    bytes: Range<usize>,
    spent: Range<usize>,
}

/// The encoder and the memory that it reuses.
#[derive(Debug)]
pub(super) struct Workshop {
    pub encoder: Encoder,
    bytes: Vec<u8>,
    /// The bits that each field took in the last run.
    spent: Vec<(u16, u32)>,
    shared_bytes: Vec<u8>,
    shared_spent: Vec<(u16, u32)>,
    /// Runs being gathered, by [`RunKind`].
    loose: [RunHeader; 3],
}

impl Workshop {
    pub(super) fn new() -> Self {
        Self {
            encoder: Encoder::default(),
            bytes: vec![0; MAX_BODY_BYTES * MAX_FRAGMENTS as usize],
            spent: Vec::new(),
            shared_bytes: Vec::new(),
            shared_spent: Vec::new(),
            loose: [RunKind::Delta, RunKind::Fresh, RunKind::Gone].map(|kind| RunHeader::new(0, kind)),
        }
    }

    pub(super) fn begin_snapshot(&mut self) {
        self.shared_bytes.clear();
        self.shared_spent.clear();
    }
}

/// Writes runs of one replicator for one client. Chunks must come in ascending order, and `finish` last.
pub(super) struct RunWriter<'a, 'b> {
    pub workshop: &'a mut Workshop,
    pub parts: &'a mut Parts<'b>,
    pub history: &'a mut History,
    pub layout: &'a Layout,
    pub replicator: usize,
    pub audience: Audience,
    pub now: u64,
}

impl RunWriter<'_, '_> {
    pub(super) fn write_gone(&mut self, chunk: usize, mask: u64) {
        set_bits(mask).for_each(|row| self.gather(RunKind::Gone, chunk * CHUNK + row, 0, 0));
    }

    #[inline]
    pub(super) fn write_states(&mut self, chunk: usize, view: &ViewChunk, mut mask: u64) {
        if mask == 0 {
            return;
        }
        let mut baselines = [(0, 0); CHUNK];
        let mut large = [(0, 0, 0); CHUNK / SHARED_MINIMUM as usize];
        let mut large_count = 0;
        let shares = self.audience == Audience::Public && mask.count_ones() >= SHARED_MINIMUM;
        view.cohorts(mask, &mut self.history.spacing, |cohort, age, spacing| {
            if shares && cohort.count_ones() >= SHARED_MINIMUM {
                large[large_count] = (cohort, age, spacing);
                large_count += 1;
            } else {
                set_bits(cohort).for_each(|row| baselines[row] = (age, spacing));
            }
        });
        for &(cohort, age, spacing) in &large[..large_count] {
            if self.write_shared(chunk, (cohort, age, spacing)) {
                mask &= !cohort;
            } else {
                set_bits(cohort).for_each(|row| baselines[row] = (age, spacing));
            }
        }
        for row in set_bits(mask) {
            let (age, spacing) = baselines[row];
            self.gather(kind_for(age), chunk * CHUNK + row, age, spacing);
        }
    }

    pub(super) fn finish(mut self) {
        [RunKind::Gone, RunKind::Delta, RunKind::Fresh].into_iter().for_each(|kind| self.flush(kind));
    }

    #[inline]
    fn gather(&mut self, kind: RunKind, slot: usize, age: u8, spacing: u8) {
        let run = &mut self.workshop.loose[kind as usize];
        run.push(slot as u32, age, spacing);
        if run.count == MAX_ROWS {
            self.flush(kind);
        }
    }

    fn flush(&mut self, kind: RunKind) {
        let gathered = &mut self.workshop.loose[kind as usize];
        if gathered.count > 0 {
            let run = RunHeader { replicator: self.replicator, ..*gathered };
            gathered.count = 0;
            self.write_alone(&run);
        }
    }

    fn write_alone(&mut self, run: &RunHeader) {
        if self.parts.is_full() {
            return self.parts.withhold();
        }
        let size = self.encode(run);
        if size > MAX_BODY_BYTES && run.count > 1 {
            return run.halves().iter().for_each(|half| self.write_alone(half));
        }
        let chunks = run.slots().chunk_by(|a, b| *a as usize / CHUNK == *b as usize / CHUNK).map(|slots| {
            (
                slots[0] as usize / CHUNK,
                slots.iter().fold(0, |mask, &slot| mask | 1 << (slot as usize % CHUNK)),
            )
        });
        let (bytes, spent) = (&self.workshop.bytes[..size], &self.workshop.spent);
        self.parts.push(self.describe(run.kind, run.count).with(bytes, spent), chunks);
    }

    /// Returns false if the cohort has to go with the loose ones after all.
    fn write_shared(&mut self, index: usize, cohort: (u64, u8, u8)) -> bool {
        if self.parts.is_full() {
            self.parts.withhold();
            return true;
        }
        let chunk = &mut self.history.chunks[index];
        if std::mem::replace(&mut chunk.shared_in, self.now) != self.now {
            chunk.shared.clear();
        }
        let shared = match chunk.shared.iter().find(|shared| shared.cohort == cohort) {
            Some(shared) => shared.clone(),
            None if chunk.shared.len() < SHARED_LIMIT => self.share(index, cohort),
            None => return false,
        };
        let fits = !shared.bytes.is_empty();
        if fits {
            let (mask, age, _) = cohort;
            let (bytes, spent) =
                (&self.workshop.shared_bytes[shared.bytes], &self.workshop.shared_spent[shared.spent]);
            let run = self.describe(kind_for(age), mask.count_ones() as usize).with(bytes, spent);
            self.parts.push(run, [(index, mask)].into_iter());
        }
        fits
    }

    /// Encodes a cohort into the arena. One that is too large for a payload is remembered as empty.
    fn share(&mut self, index: usize, cohort: (u64, u8, u8)) -> SharedRun {
        let (mask, age, spacing) = cohort;
        let mut run = RunHeader::new(self.replicator, kind_for(age));
        set_bits(mask).for_each(|row| run.push((index * CHUNK + row) as u32, age, spacing));
        let size = self.encode(&run);
        let Workshop { bytes, spent, shared_bytes, shared_spent, .. } = self.workshop;
        let starts = (shared_bytes.len(), shared_spent.len());
        if size <= MAX_BODY_BYTES {
            shared_bytes.extend_from_slice(&bytes[..size]);
            shared_spent.extend_from_slice(spent);
        }
        let shared =
            SharedRun { cohort, bytes: starts.0..shared_bytes.len(), spent: starts.1..shared_spent.len() };
        self.history.chunks[index].shared.push(shared.clone());
        shared
    }

    fn describe(&self, kind: RunKind, count: usize) -> Run<'static> {
        Run {
            replicator: self.replicator,
            kind,
            count,
            words: count * self.layout.width,
            bytes: &[],
            spent: &[],
        }
    }

    /// Returns the run's size, which for several wide rows may be more than was stored.
    fn encode(&mut self, run: &RunHeader) -> usize {
        let Workshop { encoder, bytes, spent, .. } = self.workshop;
        let (history, now) = (&*self.history, self.now);
        let mut writer = BitWriter::new(bytes);
        run.write(&mut writer);
        spent.clear();
        if run.kind != RunKind::Gone {
            let columns = history.columns(self.audience, run.kind == RunKind::Fresh);
            encoder.begin(columns);
            if run.kind == RunKind::Fresh {
                run.slots().iter().for_each(|&slot| encoder.push_fresh(columns, history.row(slot, now)));
            } else {
                // The rows are scattered over many frames, so all are asked for before any is read.
                let mut rows = [[&[][..]; 3]; MAX_ROWS];
                let ends =
                    [columns.first(), columns.last()].map(|end| end.map_or(0, |&end| usize::from(end)));
                for (rows, (slot, age, spacing)) in rows.iter_mut().zip(run.entries()) {
                    let newer = now - u64::from(age);
                    *rows = [
                        history.row(slot, now),
                        history.row(slot, newer),
                        history.row(slot, newer - u64::from(spacing)),
                    ];
                    for row in &*rows {
                        ends.iter().for_each(|&column| prefetch(row.as_ptr().wrapping_add(column)));
                    }
                }
                for (&[current, newer, older], (_, age, spacing)) in rows.iter().zip(run.entries()) {
                    encoder.push(
                        columns,
                        current,
                        Baselines { newer, older, reach: Reach::new(age, spacing) },
                    );
                }
            }
            let fields = &self.layout.columns;
            encoder.write(columns, &mut writer, |column, bits| {
                spent.push((fields[usize::from(column)].field, bits))
            });
        }
        writer.bits().div_ceil(8)
    }
}

fn kind_for(age: u8) -> RunKind {
    if age == 0 { RunKind::Fresh } else { RunKind::Delta }
}
