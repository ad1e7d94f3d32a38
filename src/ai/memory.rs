//! The words that one brain remembers. A header comes first, and then the state of its program's nodes.
//!
//! Saves hold them. A change to their meaning raises [`VERSION`], which restarts the brains of older saves.

use super::program::NodeIndex;
use crate::ecs::Entity;
use crate::ecs::random::mix;
use crate::schema::Storage;

/// It is part of every program's fingerprint.
pub(super) const VERSION: u64 = 1;

/// The program's fingerprint, and in the high half a count of the actions and draws so far.
pub(super) const PROGRAM: usize = 0;
/// A hash of the entity, by which a copy knows that it is one, and in the high half one of its squad.
pub(super) const OWNER: usize = 1;
/// The tick at which it wakes, or zero, and the [`AWAKE`] bit.
pub(super) const ALARM: usize = 2;
/// Twice the tick at which the root last started, and 1 while that runs.
pub(super) const ROOT: usize = 3;
/// An [`Abort`].
pub(super) const LAST_ABORT: usize = 4;
pub(super) const HEADER: usize = 5;

pub(super) const AWAKE: u64 = 1 << 63;

crate::component! {
    /// One word of a brain's memory.
    pub(super) struct BrainMemory [name("Tickstone.BrainMemory"), buffer, storage(Storage::Sparse)] {
        word: u64 [name("Word")],
    }
}

pub(super) fn owner_word(entity: Entity, squad: Entity) -> u64 {
    mix(entity.to_bits()) >> 32 | mix(squad.to_bits()) << 32
}

pub(super) fn belongs_to(words: &[u64], entity: Entity) -> bool {
    words.get(OWNER).is_some_and(|&word| word as u32 == owner_word(entity, Entity::NULL) as u32)
}

pub(super) fn is_running(words: &[u64]) -> bool {
    words[ROOT] & 1 != 0
}

/// The word of a node whose action the host runs.
#[derive(Clone, Copy)]
pub(super) struct Action {
    pub serial: u32,
    /// The low 24 bits of the tick of its last call.
    pub tick: u32,
    pub phase: u8,
}

impl Action {
    pub const CALLED: u8 = 1;
    pub const RUNNING: u8 = 2;
    pub const WAITING: u8 = 3;
    pub const SUCCEEDED: u8 = 4;
    pub const FAILED: u8 = 5;

    pub fn called(serial: u32, tick: u64) -> Self {
        Self { serial, tick: tick as u32 & 0xFF_FFFF, phase: Self::CALLED }
    }

    pub fn read(word: u64) -> Self {
        Self { serial: (word >> 32) as u32, tick: word as u32 >> 8, phase: word as u8 }
    }

    pub fn word(self) -> u64 {
        u64::from(self.serial) << 32 | u64::from(self.tick) << 8 | u64::from(self.phase)
    }

    pub fn is_open(self) -> bool {
        (Self::CALLED..=Self::WAITING).contains(&self.phase)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Reason {
    ConditionFailed = 1,
    HigherPriority,
    TimeLimit,
    ParallelEnded,
    BetterOption,
    NoOption,
    Restart,
    Runaway,
}

/// The last interruption.
pub(super) struct Abort {
    pub reason: Reason,
    pub victim: NodeIndex,
    pub cause: NodeIndex,
    pub tick: u64,
}

impl Abort {
    /// Only the low bits of the tick are kept: 51 days at 60 Hz.
    const TICK_MASK: u64 = (1 << 28) - 1;

    pub fn word(&self) -> u64 {
        let nodes = u64::from(self.victim) << 4 | u64::from(self.cause) << 20;
        self.reason as u64 | nodes | (self.tick & Self::TICK_MASK) << 36
    }

    pub fn read(word: u64, now: u64) -> Option<Self> {
        use Reason::*;
        let all = [
            ConditionFailed,
            HigherPriority,
            TimeLimit,
            ParallelEnded,
            BetterOption,
            NoOption,
            Restart,
            Runaway,
        ];
        Some(Self {
            reason: all.into_iter().find(|&reason| reason as u64 == word & 15)?,
            victim: (word >> 4) as u16,
            cause: (word >> 20) as u16,
            tick: now.saturating_sub(now.wrapping_sub(word >> 36) & Self::TICK_MASK),
        })
    }
}

/// A score as half a word, which is zero for none.
pub(super) fn set_score(words: &mut [u64], first: usize, place: usize, score: Option<f32>) {
    let (word, shift) = (&mut words[first + place / 2], place % 2 * 32);
    let bits = score.map_or(0, |score| score.to_bits().wrapping_add(1));
    *word = *word & !(0xFFFF_FFFF << shift) | u64::from(bits) << shift;
}

pub(super) fn score(words: &[u64], first: usize, place: usize) -> Option<f32> {
    ((words[first + place / 2] >> (place % 2 * 32)) as u32).checked_sub(1).map(f32::from_bits)
}
