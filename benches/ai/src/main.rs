//! 1,000 agents that share a selector of ten branches, beside bonsai-bt, which polls.
//!
//! Each branch is a sequence of a test of one flag and an action that goes on until it is interrupted: 31 nodes. At
//! first only the last flag is set. In a busy tick, one agent in ten has one of its other flags set, or cleared again.
//! Both sides note which action each agent runs, and those notes are checked against the flags after every sample.

mod ours;
mod peer;

use std::time::Duration;

use harness::{Report, Target, best_of_rounds, heap, is_wanted, time};

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

const AGENTS: usize = 1000;
const BRANCHES: usize = 10;
const LAST: usize = BRANCHES - 1;
const TICKS: usize = 100;

/// Agents that have all had their first tick.
trait Crowd {
    fn set_flag(&mut self, agent: usize, branch: usize, value: bool);
    fn tick(&mut self);
    /// The branch whose action an agent is running.
    fn running(&self, agent: usize) -> usize;
}

/// A crowd, and the branch that each of its agents should be running.
struct Trial<C> {
    crowd: C,
    expected: Vec<usize>,
    ticks: usize,
}

impl<C: Crowd> Trial<C> {
    fn new(crowd: C) -> Self {
        Self { crowd, expected: vec![LAST; AGENTS], ticks: 0 }
    }

    fn change_a_tenth(&mut self) {
        for agent in (self.ticks % 10..AGENTS).step_by(10) {
            let was = self.expected[agent];
            let next = if was == LAST { (agent / 10 + self.ticks / 20) % LAST } else { LAST };
            self.crowd.set_flag(agent, was.min(next), was == LAST);
            self.expected[agent] = next;
        }
        self.ticks += 1;
    }

    fn run(&mut self, ticks: usize, is_busy: bool) -> Duration {
        let taken = time(|| {
            for _ in 0..ticks {
                if is_busy {
                    self.change_a_tenth();
                }
                self.crowd.tick();
            }
        });
        assert!((0..AGENTS).all(|agent| self.crowd.running(agent) == self.expected[agent]));
        taken
    }
}

/// The bytes for each agent that a crowd holds once every agent has been through every branch.
fn bytes_of<C: Crowd>(spawn: impl FnOnce() -> C) -> f64 {
    let before = heap::live_bytes();
    let mut trial = Trial::new(spawn());
    trial.run(2 * TICKS + 5, true);
    drop(trial.expected);
    (heap::live_bytes() - before) as f64 / AGENTS as f64
}

fn main() -> std::io::Result<()> {
    let mut report = Report::new("ai");
    for (key, is_busy, target) in [("idle_vs_bonsai", false, 0.02), ("busy_vs_bonsai", true, 0.2)] {
        if is_wanted(key) {
            let (mut ours, mut peer) =
                (Trial::new(ours::Brains::spawn(ours::world())), Trial::new(peer::Trees::spawn()));
            // An odd number of sweeps leaves agents in every branch for the check.
            let ticks = TICKS + 10;
            let [ours, peer] =
                best_of_rounds(20, [&mut || ours.run(ticks, is_busy), &mut || peer.run(ticks, is_busy)]);
            report.ratio(key, ours, peer, ticks, Target::AtMost(target));
        }
    }
    if is_wanted("bytes_vs_bonsai") {
        let before = heap::live_bytes();
        let world = ours::world();
        let fixed = (heap::live_bytes() - before) as f64;
        let (ours, peer) = (bytes_of(|| ours::Brains::spawn(world)), bytes_of(peer::Trees::spawn));
        report.figure(
            "bytes_vs_bonsai",
            ours / peer,
            Target::AtMost(0.1),
            &format!("{ours:.0} / {peer:.0} bytes for an agent"),
        );
        report.figure(
            "empty_world_bytes",
            fixed,
            Target::None,
            "a world with the tree, and every built-in asset type",
        );
    }
    report.finish()
}
