//! Interleaves any number of contenders, and checks that they agree.

use std::hint::black_box;
use std::time::{Duration, Instant};

use harness::{Report, Target};

/// What one round took, and a digest of its result.
pub type Outcome = (Duration, u64);

/// A contender that is set up for one workload.
pub struct Runner {
    name: String,
    round: Box<dyn FnMut() -> Outcome>,
}

impl Runner {
    pub fn new(name: impl Into<String>, round: impl FnMut() -> Outcome + 'static) -> Self {
        Self { name: name.into(), round: Box::new(round) }
    }
}

/// How long `work` takes, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed(), result)
}

/// One key of the report.
pub struct Race {
    pub key: &'static str,
    pub target: Target,
    /// How many rounds count. One more comes first, to warm up.
    pub rounds: usize,
    pub items: usize,
    /// Ours, and then the peers.
    pub runners: fn() -> Vec<Runner>,
}

impl Race {
    /// Reports our best round against the best of any peer.
    pub fn run(&self, report: &mut Report) {
        let mut runners = (self.runners)();
        let mut best = vec![Duration::MAX; runners.len()];
        for round in 0..=self.rounds {
            let mut ours = None;
            for (runner, best) in runners.iter_mut().zip(&mut best) {
                let (taken, digest) = (runner.round)();
                assert_eq!(digest, *ours.get_or_insert(digest), "{}: {} disagrees", self.key, runner.name);
                if round > 0 {
                    *best = taken.min(*best);
                }
            }
        }
        let each = |taken: Duration| taken.as_secs_f64() * 1e9 / self.items as f64;
        match best[1..].iter().min() {
            Some(&peer) => report.ratio(self.key, best[0], peer, self.items, self.target),
            None => {
                report.figure(&format!("{}_ours_ns", self.key), each(best[0]), Target::None, "without peers")
            }
        }
        if runners.len() > 2 {
            for (runner, &taken) in runners.iter().zip(&best).skip(1) {
                println!("    {:<26} {:>12.3}  ns per item", runner.name, each(taken));
            }
        }
    }
}
