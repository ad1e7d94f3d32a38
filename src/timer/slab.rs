//! The timers themselves, in slots that are reused under a new generation.

use super::payloads::Payloads;
use super::rollback::Journal;
use crate::Result;
use crate::ecs::storage::{Slots, prefer_huge_pages, prefetch};
use crate::ecs::{ComponentId, Entity};
use crate::error::ensure;

/// The most timers in one slab.
pub(super) const MAX_TIMERS: usize = 1 << 28;
pub(super) const END: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum State {
    #[default]
    Free,
    Once,
    Looping,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Timer {
    /// The tick on which it fires next.
    pub(super) target: u64,
    /// Greater for a timer that was set later.
    pub(super) order: u64,
    pub(super) owner: Entity,
    pub(super) data: u64,
    pub(super) interval: u32,
    pub(super) generation: u32,
    /// The row of its payload; in a free slot, the next free slot.
    pub(super) row: u32,
    /// The id of its payload's type, or zero.
    pub(super) component: u16,
    pub(super) state: State,
}

impl Timer {
    #[inline]
    pub(super) fn is_set(&self) -> bool {
        self.state != State::Free
    }

    /// Whether it is set and has not died with its owner. Such a death is noticed only when the timer is looked at.
    #[inline]
    pub(super) fn is_active(&self, entities: &Slots) -> bool {
        self.is_set() && (self.owner.is_null() || entities.get(self.owner).is_some())
    }

    /// Asks for both of the cache lines that it may lie on.
    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch(self);
        prefetch(std::ptr::from_ref(self).wrapping_byte_add(size_of::<Self>() - 1));
    }

    #[inline]
    pub(super) fn component(&self) -> Option<ComponentId> {
        (self.component != 0).then_some(ComponentId(self.component.into()))
    }
}

pub(super) struct Slab {
    pub(super) timers: Vec<Timer>,
    pub(super) next_free: u32,
    /// Where the search for timers without a living owner goes on.
    pub(super) sweep_at: u32,
    pub(super) payloads: Payloads,
    pub(super) journal: Journal,
}

impl Default for Slab {
    fn default() -> Self {
        Self {
            timers: Vec::new(),
            next_free: END,
            sweep_at: 0,
            payloads: Payloads::default(),
            journal: Journal::default(),
        }
    }
}

impl Slab {
    /// Puts a timer in a slot, and returns the slot and its new generation.
    #[inline]
    pub(super) fn insert(&mut self, mut timer: Timer, payload: &[u8]) -> Result<(u32, u32)> {
        let mut slot = self.next_free;
        let free = match self.timers.get(slot as usize) {
            Some(&free) => free,
            None => {
                ensure!(
                    self.timers.len() < MAX_TIMERS,
                    LimitReached,
                    "a world has at most {MAX_TIMERS} timers"
                );
                if self.timers.len() == self.timers.capacity() {
                    self.grow();
                }
                slot = self.timers.len() as u32;
                Timer { row: END, ..Timer::default() }
            }
        };
        self.journal.record(slot, &free, &[]);
        self.next_free = free.row;
        timer.generation = free.generation + 1;
        timer.row = timer.component().map_or(0, |component| self.payloads.insert(component, payload));
        match self.timers.get_mut(slot as usize) {
            Some(place) => *place = timer,
            None => self.timers.push(timer),
        }
        Ok((slot, timer.generation))
    }

    /// Timers fire in no order of their slots, so in a large slab each would otherwise miss the address cache.
    #[cold]
    fn grow(&mut self) {
        self.timers.reserve(1);
        prefer_huge_pages(self.timers.as_ptr(), self.timers.capacity());
    }

    #[inline]
    pub(super) fn reschedule(&mut self, slot: u32, target: u64, interval: u32) {
        let timer = &mut self.timers[slot as usize];
        self.journal.record(slot, timer, &[]);
        (timer.target, timer.interval) = (target, interval);
    }

    /// Frees the slot of a timer that is set. One whose generation would wrap is never used again.
    #[inline]
    pub(super) fn remove(&mut self, slot: u32) {
        let timer = &mut self.timers[slot as usize];
        if let Some(component) = timer.component() {
            self.journal.record(slot, timer, self.payloads.get(component, timer.row));
            self.payloads.remove(component, timer.row);
        } else {
            self.journal.record(slot, timer, &[]);
        }
        timer.state = State::Free;
        if timer.generation != u32::MAX {
            timer.row = std::mem::replace(&mut self.next_free, slot);
        }
    }

    /// Frees those of the next two slots whose owner is gone. Doing so for each owned timer that is set keeps the
    /// dead ones below half of the slab, however long they would have waited.
    pub(super) fn sweep(&mut self, entities: &Slots) {
        for _ in 0..self.timers.len().min(2) {
            let slot = if (self.sweep_at as usize) < self.timers.len() { self.sweep_at } else { 0 };
            let timer = &self.timers[slot as usize];
            if timer.is_set() && !timer.is_active(entities) {
                self.remove(slot);
            }
            self.sweep_at = slot + 1;
        }
    }

    #[inline]
    pub(super) fn payload(&self, timer: &Timer) -> &[u8] {
        timer.component().map_or(&[], |component| self.payloads.get(component, timer.row))
    }

    /// The timers that are set, with their slots.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &Timer)> {
        (0..).zip(&self.timers).filter(|(_, timer)| timer.is_set())
    }

    pub(super) fn free_list(&self) -> impl Iterator<Item = u32> + '_ {
        let valid = |slot: u32| (slot != END).then_some(slot);
        std::iter::successors(valid(self.next_free), move |&slot| valid(self.timers[slot as usize].row))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.timers.capacity() * size_of::<Timer>() + self.payloads.heap_bytes() + self.journal.heap_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_retires_when_its_generation_would_wrap() {
        let worn = Timer { generation: u32::MAX - 1, row: END, ..Timer::default() };
        let mut slab = Slab { timers: vec![worn], next_free: 0, ..Slab::default() };
        let timer = Timer { state: State::Once, ..Timer::default() };
        assert_eq!(slab.insert(timer, &[]), Ok((0, u32::MAX)));
        slab.remove(0);
        assert_eq!(slab.insert(timer, &[]), Ok((1, 1)));
    }
}
