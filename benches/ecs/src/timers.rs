//! Sets 1,000,000 timers for random ticks up to 36,000, cancels a random half, and runs the ticks.
//!
//! Each round starts empty. Ours runs a whole frame of a world for each tick, and takes the timers as a host does.
//! The peer is the standard library's binary heap, with a tombstone for each cancelled timer. Both must fire the
//! same timers on the same ticks, in the order set.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tickstone::Result;
use tickstone::ecs::{RandomStream, StepKind, World};
use tickstone::timer::TimerDesc;

use crate::contender::Ecs;
use crate::native::Native;
use crate::race::{Runner, timed};
use crate::workloads::shuffle;

pub const TIMERS: usize = 1_000_000;
const TICKS: u32 = 36_000;

struct Plan {
    delays: Vec<u32>,
    cancelled: Vec<u32>,
}

impl Plan {
    fn new() -> Self {
        let mut dice = RandomStream::new(1, 0, 0, 0);
        let mut cancelled: Vec<_> = (0..TIMERS as u32).collect();
        shuffle(&mut cancelled, TIMERS / 2, &mut dice);
        cancelled.truncate(TIMERS / 2);
        Self { delays: (0..TIMERS).map(|_| 1 + dice.next_below(TICKS)).collect(), cancelled }
    }

    fn on_world(&self, world: &mut World) -> Result<u64> {
        let mut timers = Vec::with_capacity(TIMERS);
        for (number, &delay) in (0..).zip(&self.delays) {
            timers.push(world.set_timer(TimerDesc::after(delay).data(number))?);
        }
        self.cancelled.iter().for_each(|&number| assert!(world.cancel_timer(timers[number as usize])));
        let mut digest = 0;
        for tick in 1..=TICKS {
            world.begin_ticks(1)?;
            while world.next_step()?.is_some() {
                while let Some(due) = world.next_due_timer()? {
                    digest = fire(digest, tick, due.data);
                }
            }
        }
        Ok(digest)
    }

    fn on_heap(&self) -> u64 {
        let (mut heap, mut is_cancelled) = (BinaryHeap::new(), Vec::new());
        for (number, &delay) in (0..).zip(&self.delays) {
            heap.push(Reverse(u64::from(delay) << 32 | number));
            is_cancelled.push(false);
        }
        self.cancelled.iter().for_each(|&number| is_cancelled[number as usize] = true);
        let mut digest = 0;
        for tick in 1..=TICKS {
            while let Some(&Reverse(entry)) = heap.peek().filter(|entry| entry.0 >> 32 <= tick.into()) {
                heap.pop();
                if !is_cancelled[entry as u32 as usize] {
                    digest = fire(digest, tick, (entry as u32).into());
                }
            }
        }
        digest
    }
}

#[inline(always)]
fn fire(digest: u64, tick: u32, number: u64) -> u64 {
    digest.wrapping_mul(31).wrapping_add(u64::from(tick) << 32 | number)
}

pub fn runners() -> Vec<Runner> {
    let (ours, theirs) = (Plan::new(), Plan::new());
    let on_world = move || {
        let Native(mut world) = Native::new();
        world.want_steps(StepKind::Timers, true);
        timed(|| ours.on_world(&mut world).unwrap())
    };
    vec![Runner::new(Native::NAME, on_world), Runner::new("heap", move || timed(|| theirs.on_heap()))]
}
