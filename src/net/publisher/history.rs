//! The recent past of one replicator's block, in chunks of 64 entities.
//!
//! A chunk gets a new frame only in a snapshot that changes it, so what rests costs neither time nor memory.

use super::runs::SharedRun;
use super::spacing::Spacing;
use crate::codec::set_bits;
use crate::net::protocol::HISTORY;
use crate::net::transport::ClientId;
use crate::snapshot::{CHUNK, CapturedBlock, Layout, Row};

/// Who is looking, which decides whether owner-only fields count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    Public,
    Owner,
}

/// When each entity of a chunk last changed, for one audience.
#[derive(Debug)]
pub(super) struct Stamps {
    /// The last snapshot that changed any, and those that it changed.
    latest: u64,
    mask: u64,
    each: [u64; CHUNK],
}

impl Stamps {
    fn stamp(&mut self, mask: u64, number: u64) {
        if mask != 0 {
            (self.latest, self.mask) = (number, mask);
            set_bits(mask).for_each(|row| self.each[row] = number);
        }
    }

    #[inline]
    pub(super) fn changed_in(&self, number: u64) -> u64 {
        if self.latest == number { self.mask } else { 0 }
    }

    /// Those of `among` that are still as they were in snapshot `number`.
    #[inline]
    pub(super) fn unchanged_since(&self, number: u64, among: u64) -> u64 {
        if self.latest <= number {
            return among;
        }
        set_bits(among & !self.mask).fold(0, |mask, row| mask | u64::from(self.each[row] <= number) << row)
    }
}

/// 64 consecutive slots. Each mask has one bit for each.
#[derive(Debug)]
pub(super) struct Chunk {
    pub alive: u64,
    /// Those that the interest grid decides about.
    pub spatial: u64,
    /// Shown to, and hidden from, every client that has no rule of its own.
    pub shown: u64,
    pub hidden: u64,
    /// The members of each level that has any here.
    pub levels: Vec<(u64, u64)>,
    /// The client that owns each, or zero.
    pub owners: [ClientId; CHUNK],
    /// By [`Audience`].
    pub stamps: [Stamps; 2],
    /// The runs encoded for snapshot `shared_in`.
    pub shared: Vec<SharedRun>,
    pub shared_in: u64,
    frames: Vec<Vec<u32>>,
    /// Which frame holds each of the snapshots up to `written`, by number modulo [`HISTORY`].
    ring: [u8; HISTORY],
    written: u64,
}

impl Chunk {
    fn new() -> Self {
        Self {
            alive: 0,
            spatial: 0,
            shown: 0,
            hidden: 0,
            levels: Vec::new(),
            owners: [0; CHUNK],
            stamps: [0, 1].map(|_| Stamps { latest: 0, mask: 0, each: [0; CHUNK] }),
            shared: Vec::new(),
            shared_in: 0,
            frames: vec![Vec::new()],
            ring: [0; HISTORY],
            written: 0,
        }
    }

    /// The chunk's rows as they were in one of the last [`HISTORY`] snapshots.
    #[inline]
    pub(super) fn frame(&self, number: u64) -> &[u32] {
        &self.frames[usize::from(self.ring[ring_index(number.min(self.written))])]
    }

    /// Those that some client may see without a reason of its own.
    pub(super) fn seen_by_default(&self) -> u64 {
        self.alive & !self.hidden & (self.shown | !self.spatial)
    }

    fn store(&mut self, number: u64, rows: &[u32]) {
        let newest = self.ring[ring_index(self.written)];
        for skipped in (self.written..number).rev().take(HISTORY) {
            self.ring[ring_index(skipped)] = newest;
        }
        let others = self.ring.iter().enumerate().filter(|&(index, _)| index != ring_index(number));
        let free = others.fold(0u64, |used, (_, &frame)| used | 1 << frame).trailing_ones() as usize;
        if free == self.frames.len() {
            self.frames.push(Vec::new());
        }
        rows.clone_into(&mut self.frames[free]);
        (self.ring[ring_index(number)], self.written) = (free as u8, number);
    }

    fn assign_level(&mut self, row: usize, level: u64) {
        self.levels.retain_mut(|(_, members)| {
            *members &= !(1 << row);
            *members != 0
        });
        match self.levels.iter_mut().find(|(known, _)| *known == level) {
            Some((_, members)) => *members |= 1 << row,
            None if level != 0 => self.levels.push((level, 1 << row)),
            None => {}
        }
    }
}

#[inline]
pub(super) fn ring_index(number: u64) -> usize {
    number as usize % HISTORY
}

/// One replicator's chunks.
#[derive(Debug)]
pub(super) struct History {
    pub chunks: Vec<Chunk>,
    pub spacing: Spacing,
    pub width: usize,
    /// The chunks in which an entity may have become visible by default since the last snapshot.
    pub opened: Vec<u32>,
    /// By [`Audience`]: every word that it may see.
    visible_columns: [Vec<u16>; 2],
    /// By [`Audience`]: those of them that differ between any baseline and now. Deltas look at no others.
    varying_columns: [Vec<u16>; 2],
    varied_in: Vec<u64>,
}

impl History {
    pub(super) fn new(layout: &Layout) -> Self {
        let all = 0..layout.width as u16;
        let public = all.clone().filter(|&column| !layout.columns[usize::from(column)].owner_only).collect();
        Self {
            chunks: Vec::new(),
            spacing: Spacing::default(),
            width: layout.width,
            opened: Vec::new(),
            visible_columns: [public, all.collect()],
            varying_columns: Default::default(),
            varied_in: vec![0; layout.width],
        }
    }

    pub(super) fn columns(&self, audience: Audience, fresh: bool) -> &[u16] {
        &(if fresh { &self.visible_columns } else { &self.varying_columns })[audience as usize]
    }

    #[inline]
    pub(super) fn row(&self, slot: u32, number: u64) -> &[u32] {
        &self.chunks[slot as usize / CHUNK].frame(number)[slot as usize % CHUNK * self.width..][..self.width]
    }

    /// Adds snapshot `number`, given what the capture found changed since the one before.
    pub(super) fn record(&mut self, number: u64, block: &CapturedBlock) {
        self.chunks.resize_with(block.rows().div_ceil(CHUNK), Chunk::new);
        for (index, changes) in block.changes() {
            let (chunk, rows) = (&mut self.chunks[index], block.chunk(index));
            chunk.store(number, rows);
            chunk.stamps[Audience::Public as usize].stamp(changes.public, number);
            chunk.stamps[Audience::Owner as usize].stamp(changes.any, number);
            if changes.reborn != 0 {
                self.opened.push(index as u32);
            }
            chunk.shown &= !changes.reborn;
            chunk.hidden &= !changes.reborn;

            for row in set_bits(changes.reborn | changes.reassigned) {
                let words = Row(&rows[row * self.width..]);
                chunk.alive = chunk.alive & !(1 << row) | u64::from(words.id() != 0) << row;
                chunk.assign_level(row, words.level());
            }
        }
        for column in block.varied_columns() {
            self.varied_in[column] = number;
        }
        for (varying, visible) in self.varying_columns.iter_mut().zip(&self.visible_columns) {
            varying.clear();
            varying.extend(
                visible
                    .iter()
                    .filter(|&&column| self.varied_in[usize::from(column)] + HISTORY as u64 > number),
            );
        }
    }
}
