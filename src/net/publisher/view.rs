//! What one client sees of one replicator, and what it is known to hold.
//!
//! Baselines are per entity, but they are kept as masks over a chunk, so that an acknowledgement or a choice of
//! baselines is a few operations for 64 entities that share their fate.

use std::mem::offset_of;

use super::history::{Audience, Chunk, ring_index};
use super::spacing::Spacing;
use crate::codec::set_bits;
use crate::ecs::storage::prefetch;
use crate::net::protocol::HISTORY;
use crate::snapshot::CHUNK;

/// The most chunks of one view that are fetched ahead. More would push the others out of the cache.
const FETCHED_CHUNKS: usize = 64;

/// One client's side of a [`Chunk`]. The fields lie in order of how often they are needed.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct ViewChunk {
    /// Inside the client's area of interest.
    pub near: u64,
    pub shown: u64,
    pub hidden: u64,
    pub owned: u64,
    /// Those that it owned, until it has acknowledged that it does not.
    pub released: u64,
    /// Those whose baselines must be dropped: the slot has a new entity, or the client gained or lost it.
    pub restarted: u64,
    /// What the client should have.
    visible: u64,
    /// What it may have: sent, and not yet acknowledged as gone.
    present: u64,
    /// Those whose current state it has acknowledged.
    settled: u64,
    advanced: u64,
    /// When any last lost its baselines. Acknowledgements of earlier snapshots are void.
    any_reset_in: u64,
    /// Starts the arrays on a cache line.
    _gap: [u64; 5],
    /// For each snapshot up to `advanced`, by number modulo [`HISTORY`]: those whose state then it holds.
    known: [u64; HISTORY],
    /// The priority that each has gathered while the budget held it back.
    pub waited: [u32; CHUNK],
    /// When each last lost its baselines.
    reset_in: [u32; CHUNK],
}

const _: () = assert!(offset_of!(ViewChunk, known).is_multiple_of(64));

impl ViewChunk {
    fn new() -> Self {
        Self {
            near: 0,
            shown: 0,
            hidden: 0,
            owned: 0,
            released: 0,
            restarted: 0,
            visible: 0,
            present: 0,
            settled: 0,
            known: [0; HISTORY],
            advanced: 0,
            any_reset_in: 0,
            _gap: [0; 5],
            reset_in: [0; CHUNK],
            waited: [0; CHUNK],
        }
    }

    /// Forgets all about entities whose slots have others now, or none.
    pub(super) fn forget(&mut self, reborn: u64) {
        self.released |= self.owned & reborn;
        self.restarted |= reborn;
        for mask in [&mut self.near, &mut self.shown, &mut self.hidden, &mut self.owned] {
            *mask &= !reborn;
        }
    }

    pub(super) fn visible(&self) -> u64 {
        self.visible
    }

    /// Those whose current state must be sent.
    pub(super) fn unsettled(&self) -> u64 {
        self.visible & !self.settled
    }

    /// Those that the client must be told are gone.
    pub(super) fn gone(&self) -> u64 {
        self.present & !self.visible
    }

    /// Takes in snapshot `now`. It must see every snapshot; `previous` is the one before.
    #[inline]
    pub(super) fn refresh(&mut self, chunk: &Chunk, loaded_levels: &[u64], previous: u64, now: u64) {
        let by_default = chunk.seen_by_default() | self.near & !chunk.hidden;
        let mut visible = chunk.alive & !self.hidden & (self.shown | self.owned | by_default);
        for (_, members) in chunk.levels.iter().filter(|(level, _)| !loaded_levels.contains(level)) {
            visible &= !members;
        }
        let reset = (visible ^ self.visible) | std::mem::take(&mut self.restarted) & visible;
        self.visible = visible;
        if reset != 0 {
            self.reset(reset, now);
        }
        let [public, owner] = &chunk.stamps;
        let woken = self.settled & (public.changed_in(now) | owner.changed_in(now) & self.owned);
        self.settled &= !woken;
        self.released &= self.unsettled() | self.gone();
        if self.unsettled() != 0 {
            self.advance(now);
            if now - previous < HISTORY as u64 {
                self.known[ring_index(previous)] |= woken;
            }
        }
    }

    fn reset(&mut self, mask: u64, now: u64) {
        self.settled &= !mask;
        self.known.iter_mut().for_each(|known| *known &= !mask);
        self.any_reset_in = now;
        set_bits(mask).for_each(|row| self.reset_in[row] = now as u32);
    }

    #[inline]
    fn advance(&mut self, now: u64) {
        for age in 0..(now - self.advanced).min(HISTORY as u64) {
            self.known[ring_index(now - age)] = 0;
        }
        self.advanced = now;
    }

    #[inline]
    pub(super) fn mark_sent(&mut self, mask: u64) {
        self.present |= mask;
    }

    /// The client kept what snapshot `number` said about `mask`: their state, or that they are gone.
    #[inline]
    pub(super) fn acknowledge(&mut self, chunk: &Chunk, number: u64, mut mask: u64) {
        if self.any_reset_in > number {
            let since = |row: usize| (number as u32).wrapping_sub(self.reset_in[row]).cast_signed() < 0;
            mask &= !set_bits(mask).fold(0, |void, row| void | u64::from(since(row)) << row);
        }
        // What is left has been visible, or invisible, ever since.
        self.present &= !mask | self.visible;
        mask &= self.visible;
        if self.advanced.wrapping_sub(number) < HISTORY as u64 {
            self.known[ring_index(number)] |= mask;
        }
        self.settled |= chunk.stamps[Audience::Public as usize].unchanged_since(number, mask & !self.owned)
            | chunk.stamps[Audience::Owner as usize].unchanged_since(number, mask & self.owned);
    }

    /// Splits `mask` into cohorts that have the same baselines: `visit(cohort, age, spacing)`, zero meaning none.
    #[inline]
    pub(super) fn cohorts(&self, mut mask: u64, spacing: &mut Spacing, mut visit: impl FnMut(u64, u8, u8)) {
        let take = |mask: &mut u64, age: usize| {
            let taken = *mask & self.known[ring_index(self.advanced - age as u64)];
            *mask ^= taken;
            taken
        };
        for age in 1..HISTORY {
            let mut cohort = take(&mut mask, age);
            if cohort == 0 {
                continue;
            }
            let ideal = (age + spacing.choose(age)).min(HISTORY);
            for older in (ideal..HISTORY).chain((age + 1..ideal).rev()) {
                let both = take(&mut cohort, older);
                if both != 0 {
                    visit(both, age as u8, (older - age) as u8);
                    if cohort == 0 {
                        break;
                    }
                }
            }
            if cohort != 0 {
                visit(cohort, age as u8, 0);
            }
            if mask == 0 {
                return;
            }
        }
        visit(mask, 0, 0);
    }

    /// Whether it holds nothing that a new one would not.
    fn is_blank(&self) -> bool {
        self.visible | self.present | self.near | self.shown | self.hidden | self.owned == 0
    }
}

#[inline(always)]
pub(super) fn prefetch_bytes<T>(start: *const T, length: usize) {
    (0..length.div_ceil(64)).for_each(|line| prefetch(start.wrapping_byte_add(line * 64)));
}

/// The chunks of one replicator that matter to one client. Nothing here grows with the rest but a pointer each.
#[derive(Debug, Default)]
pub(super) struct View {
    chunks: Vec<Option<Box<ViewChunk>>>,
    /// The indices of those that exist, ascending.
    active: Vec<u32>,
}

impl View {
    pub(super) fn get(&self, index: usize) -> Option<&ViewChunk> {
        self.chunks.get(index)?.as_deref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut ViewChunk> {
        self.chunks.get_mut(index)?.as_deref_mut()
    }

    pub(super) fn prefetch_lists(&self) {
        prefetch(self.active.as_ptr());
        prefetch_bytes(
            self.chunks.as_ptr(),
            size_of_val(&self.chunks[..self.chunks.len().min(FETCHED_CHUNKS)]),
        );
    }

    fn fetched(&self) -> impl Iterator<Item = &ViewChunk> {
        self.active.iter().take(FETCHED_CHUNKS).filter_map(|&index| self.get(index as usize))
    }

    pub(super) fn prefetch_masks(&self) {
        self.fetched().for_each(|chunk| prefetch_bytes(chunk, offset_of!(ViewChunk, known)));
    }

    /// Fetches the baselines of the chunks that are in motion.
    pub(super) fn prefetch_baselines(&self) {
        let moving = self.fetched().filter(|chunk| chunk.unsettled() != 0);
        moving.for_each(|chunk| prefetch_bytes(&chunk.known, size_of_val(&chunk.known)));
    }

    /// The chunk, made if need be.
    #[inline]
    pub(super) fn open(&mut self, index: usize) -> &mut ViewChunk {
        if self.chunks.len() <= index {
            self.chunks.resize_with(index + 1, || None);
        }
        self.chunks[index].get_or_insert_with(|| {
            self.active.insert(self.active.partition_point(|&other| other < index as u32), index as u32);
            Box::new(ViewChunk::new())
        })
    }

    /// Keeps the game's rules for a client that has started afresh, and nothing else.
    pub(super) fn restart(&mut self) {
        for chunk in self.chunks.iter_mut().flatten() {
            **chunk = ViewChunk { shown: chunk.shown, hidden: chunk.hidden, ..ViewChunk::new() };
        }
    }

    /// Visits every chunk in order, and closes those that are blank afterwards.
    ///
    /// A late acknowledgement cannot harm a reopened chunk: whatever becomes visible in it is reset first.
    #[inline]
    pub(super) fn sweep(&mut self, mut visit: impl FnMut(usize, &mut ViewChunk) -> bool) {
        self.active.retain(|&index| {
            let slot = &mut self.chunks[index as usize];
            let needed =
                slot.as_deref_mut().is_some_and(|chunk| visit(index as usize, chunk) || !chunk.is_blank());
            if !needed {
                *slot = None;
            }
            needed
        });
    }
}
