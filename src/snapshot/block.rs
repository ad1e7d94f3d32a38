//! One replicator's rows, and what changed in them since the last capture.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Layout, MAX_SLOTS};
use crate::ecs::Entity;

/// How many slots share a mask.
pub(crate) const CHUNK: usize = 64;

/// What happened to the slots of one chunk, a bit for each.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ChunkChanges {
    pub any: u64,
    /// Changed in more than owner-only fields.
    pub public: u64,
    /// Gained an entity, lost one, or both.
    pub reborn: u64,
    /// Changed owner or level.
    pub reassigned: u64,
}

#[derive(Debug)]
pub(crate) struct CapturedBlock {
    width: usize,
    words: Vec<u32>,
    entities: Vec<Entity>,
    /// The lowest slot goes first, which keeps the living ones close together.
    free: BinaryHeap<Reverse<u32>>,
    changes: Vec<ChunkChanges>,
    changed_chunks: Vec<u32>,
    /// By column: all ones, or zero if it is owner-only.
    public: Vec<u32>,
    /// By column: not zero if it changed in an entity that was there before.
    varied: Vec<u32>,
}

impl CapturedBlock {
    pub(super) fn new(layout: &Layout) -> Self {
        let mut words = Vec::new();
        // The capacity is a hint, so memory that cannot be had is no error.
        let _ = words.try_reserve(layout.capacity.saturating_mul(layout.width));
        Self {
            width: layout.width,
            words,
            entities: Vec::with_capacity(layout.capacity),
            free: BinaryHeap::new(),
            changes: Vec::new(),
            changed_chunks: Vec::new(),
            public: layout
                .columns
                .iter()
                .map(|column| if column.owner_only { 0 } else { u32::MAX })
                .collect(),
            varied: vec![0; layout.width],
        }
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }

    /// How many slots there are, free ones included.
    pub(crate) fn rows(&self) -> usize {
        self.entities.len()
    }

    /// By slot; null where it is free.
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub(crate) fn row(&self, slot: usize) -> &[u32] {
        &self.words[slot * self.width..][..self.width]
    }

    /// The rows of a chunk. The last one may be short.
    pub(crate) fn chunk(&self, index: usize) -> &[u32] {
        &self.words[index * CHUNK * self.width..self.words.len().min((index + 1) * CHUNK * self.width)]
    }

    /// The chunks that changed, in no particular order.
    pub(crate) fn changed_chunks(&self) -> &[u32] {
        &self.changed_chunks
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = (usize, ChunkChanges)> {
        self.changed_chunks.iter().map(|&index| (index as usize, self.changes[index as usize]))
    }

    pub(crate) fn varied_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.width).filter(|&column| self.varied[column] != 0)
    }

    #[inline]
    pub(super) fn is_reborn(&self, slot: usize) -> bool {
        self.changes[slot / CHUNK].reborn >> (slot % CHUNK) & 1 != 0
    }

    /// Gives an entity a row that is zero but for its id. `None` if the block is at its limit.
    pub(super) fn occupy(&mut self, entity: Entity, id: u32) -> Option<usize> {
        let slot = self.free.pop().map_or(self.entities.len(), |Reverse(slot)| slot as usize);
        if slot == MAX_SLOTS {
            return None;
        } else if slot == self.entities.len() {
            self.entities.push(entity);
            self.words.resize(self.words.len() + self.width, 0);
            self.changes.resize(slot / CHUNK + 1, ChunkChanges::default());
        }
        (self.entities[slot], self.words[slot * self.width]) = (entity, id);
        self.mark(slot, true).reborn |= 1 << (slot % CHUNK);
        Some(slot)
    }

    pub(super) fn vacate(&mut self, slot: usize) {
        self.words[slot * self.width..][..self.width].fill(0);
        self.entities[slot] = Entity::NULL;
        self.free.push(Reverse(slot as u32));
        self.mark(slot, true).reborn |= 1 << (slot % CHUNK);
    }

    /// Overwrites a row's words from `first` on, and notes any difference.
    #[inline]
    pub(super) fn store(&mut self, slot: usize, first: usize, words: &[u32], reassigns: bool) {
        let columns = first..first + words.len();
        let kept = &mut self.words[slot * self.width..][columns.clone()];
        let counts = if self.changes[slot / CHUNK].reborn >> (slot % CHUNK) & 1 == 0 { u32::MAX } else { 0 };
        let (masks, varied) = (&self.public[columns.clone()], &mut self.varied[columns]);
        let (mut any, mut public) = (0, 0);
        for (index, &word) in words.iter().enumerate() {
            let difference = std::mem::replace(&mut kept[index], word) ^ word;
            any |= difference;
            public |= difference & masks[index];
            varied[index] |= difference & counts;
        }
        if any != 0 {
            self.mark(slot, public != 0).reassigned |= u64::from(reassigns) << (slot % CHUNK);
        }
    }

    #[inline]
    fn mark(&mut self, slot: usize, public: bool) -> &mut ChunkChanges {
        let changes = &mut self.changes[slot / CHUNK];
        if changes.any == 0 {
            self.changed_chunks.push((slot / CHUNK) as u32);
        }
        changes.any |= 1 << (slot % CHUNK);
        changes.public |= u64::from(public) << (slot % CHUNK);
        changes
    }

    pub(super) fn forget_changes(&mut self) {
        self.changed_chunks
            .drain(..)
            .for_each(|index| self.changes[index as usize] = ChunkChanges::default());
        self.varied.fill(0);
    }
}
