//! What every benchmark shares: interleaved timing, and a report that compares figures with their targets.
//!
//! ```no_run
//! use harness::{Report, Target, best_of, time};
//!
//! let mut report = Report::new("sorting");
//! let numbers = || (0..1000).rev().collect::<Vec<u32>>();
//! let [ours, peer] = best_of([
//!     &mut || { let mut list = numbers(); time(|| list.sort_unstable()) },
//!     &mut || { let mut list = numbers(); time(|| list.sort()) },
//! ]);
//! report.ratio("unstable_vs_stable", ours, peer, 1000, Target::AtMost(1.0));
//! report.finish().unwrap();
//! ```

pub mod heap;

use std::fmt;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

/// How many times each contender runs, besides once to warm up.
pub const ROUNDS: usize = 7;

/// A ratio that misses its target by no more than this share is a tie.
const TIE: f64 = 0.05;

/// Whether to measure `key`: the program was given no arguments, or one that is a part of it.
pub fn is_wanted(key: &str) -> bool {
    let mut filters = std::env::args().skip(1).peekable();
    filters.peek().is_none() || filters.any(|filter| key.contains(&filter))
}

/// How long `work` takes. Its result is kept from the optimiser, and dropped after the clock stops.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed()
}

/// Runs the contenders in turn, [`ROUNDS`] times over, and returns the least time of each.
///
/// A contender returns the time that counts, so it can prepare and check outside [`time`].
pub fn best_of<const N: usize>(contenders: [&mut dyn FnMut() -> Duration; N]) -> [Duration; N] {
    best_of_rounds(ROUNDS, contenders)
}

/// [`best_of`] with more rounds, for work so short that seven samples are noisy.
pub fn best_of_rounds<const N: usize>(
    rounds: usize,
    mut contenders: [&mut dyn FnMut() -> Duration; N],
) -> [Duration; N] {
    let mut best = [Duration::MAX; N];
    for round in 0..=rounds.max(ROUNDS) {
        for (best, contender) in best.iter_mut().zip(&mut contenders) {
            let taken = contender();
            if round > 0 {
                *best = taken.min(*best);
            }
        }
    }
    best
}

/// What a figure should be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    /// This or less.
    AtMost(f64),
    /// This or more.
    AtLeast(f64),
    /// Anything: the figure is for information.
    None,
}

impl Target {
    fn verdict(self, value: f64, tolerance: f64) -> &'static str {
        let (excess, limit) = match self {
            Self::AtMost(limit) => (value - limit, limit),
            Self::AtLeast(limit) => (limit - value, limit),
            Self::None => return "",
        };
        if excess <= 0.0 {
            "met"
        } else if excess <= limit * tolerance {
            "tie"
        } else {
            "MISSED"
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::AtMost(limit) => format!("<= {limit}"),
            Self::AtLeast(limit) => format!(">= {limit}"),
            Self::None => String::new(),
        })
    }
}

/// Prints a table as its figures come in, and at the end writes them to `target/bench/NAME.json`.
#[derive(Debug)]
pub struct Report {
    name: &'static str,
    figures: Vec<(String, f64)>,
}

impl Report {
    /// Prints the table's heading.
    pub fn new(name: &'static str) -> Self {
        println!("{name:<30} {:>12}  Target", "Value");
        Self { name, figures: Vec::new() }
    }

    /// Adds a figure. `note` gives its unit, or what it was made from.
    pub fn figure(&mut self, key: &str, value: f64, target: Target, note: &str) {
        self.row(key, value, target, 0.0, note);
    }

    /// Adds `ours / peer`, and as `KEY_ours_ns` and `KEY_peer_ns` what each took for one of `items`.
    pub fn ratio(&mut self, key: &str, ours: Duration, peer: Duration, items: usize, target: Target) {
        let [ours, peer] = [ours, peer].map(|taken| taken.as_secs_f64() * 1e9 / items as f64);
        self.row(key, ours / peer, target, TIE, &format!("{ours:.3} / {peer:.3} ns per item"));
        self.figures.extend([(format!("{key}_ours_ns"), ours), (format!("{key}_peer_ns"), peer)]);
    }

    fn row(&mut self, key: &str, value: f64, target: Target, tolerance: f64, note: &str) {
        println!("{key:<30} {value:>12.3}  {target:<8} {:<7} {note}", target.verdict(value, tolerance));
        self.figures.push((key.to_owned(), value));
    }

    /// Writes the file. A missed target is no error: it shows in the table.
    pub fn finish(self) -> std::io::Result<()> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("benches is in the root");
        let path = root.join("target").join("bench").join(format!("{}.json", self.name));
        std::fs::create_dir_all(path.parent().expect("the path has a folder"))?;
        std::fs::write(&path, self.to_json())?;
        println!("Wrote {}", path.display());
        Ok(())
    }

    fn to_json(&self) -> String {
        let entry = |(key, value): &(String, f64)| {
            if value.is_finite() { format!("  {key:?}: {value}") } else { format!("  {key:?}: null") }
        };
        format!("{{\n{}\n}}\n", self.figures.iter().map(entry).collect::<Vec<_>>().join(",\n"))
    }
}
