//! The tick number and the time that systems see.

use super::World;

/// The time of the pass that is running, or between frames of the last one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct TickTime {
    /// The fixed tick that is running; in `Update`, the last one that ran.
    pub tick: u64,
    /// The ticks so far, and in `Update` the fraction of the next one, in seconds.
    pub seconds: f64,
    /// The length of a tick in seconds; in `Update`, that of the frame.
    pub delta: f32,
    /// In `Update`, how far the next tick has come, from 0 to 1. Zero in `FixedUpdate`.
    pub alpha: f32,
    pub(crate) flags: u32,
    pub(crate) tick_rate: u32,
}

impl TickTime {
    /// Set in `flags` while a tick runs again after a rollback.
    pub(crate) const RERUN: u32 = 1;

    /// The time in the fixed tick `tick`.
    pub(crate) fn at(tick: u64, tick_rate: u32) -> Self {
        let seconds = tick as f64 / f64::from(tick_rate);
        Self { tick, seconds, delta: 1.0 / tick_rate as f32, alpha: 0.0, flags: 0, tick_rate }
    }

    /// Fixed ticks per second.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// Whether this tick has run before, and is running again after a rollback.
    pub fn is_rerun(&self) -> bool {
        self.flags & Self::RERUN != 0
    }
}

/// A moment between two ticks.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct TickPoint {
    /// The tick before it.
    pub tick: u64,
    /// How far it is towards the next, from 0 to 1.
    pub fraction: f32,
}

impl World {
    /// The tick number and the time.
    #[inline]
    pub fn time(&self) -> TickTime {
        self.time
    }

    /// Moves the world to another tick without running any.
    pub(crate) fn set_tick(&mut self, tick: u64) {
        self.time = TickTime::at(tick, self.options.tick_rate);
    }
}
