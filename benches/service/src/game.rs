//! What both sides store and compute.

use std::time::{Duration, Instant};

pub const COMPONENTS: usize = 10;

tickstone::component! {
    /// 256 bytes. The first word counts the writes.
    pub struct Block { pub words: [u64; 32] }
}

impl Block {
    pub fn first() -> Self {
        Self { words: std::array::from_fn(|index| index as u64 * 1009) }
    }

    pub fn to_json(self) -> String {
        format!("{{\"words\":{}}}", serde_json::to_string(&self.words).unwrap())
    }

    pub fn from_json(text: &str) -> Self {
        let words = text.strip_prefix("{\"words\":").and_then(|rest| rest.strip_suffix('}'));
        Self { words: serde_json::from_str(words.unwrap()).unwrap() }
    }
}

pub fn name(component: usize) -> String {
    format!("Block{component}")
}

/// What each request does with its component.
#[derive(Clone, Copy)]
pub struct Task {
    /// Rounds of arithmetic. Unlike waiting for a clock, they take longer if a thread loses its core.
    pub rounds: u64,
    pub writes: bool,
}

impl Task {
    pub fn lasting(time: Duration, writes: bool) -> Self {
        const SAMPLE: u64 = 100_000;
        let measure = |_| {
            let start = Instant::now();
            Self { rounds: SAMPLE, writes }.run(&mut Block::first());
            start.elapsed()
        };
        let rounds = SAMPLE as f64 * time.div_duration_f64((0..50).map(measure).min().unwrap());
        Self { rounds: rounds as u64, writes }
    }

    /// Returns the count of writes.
    #[inline(never)]
    pub fn run(self, block: &mut Block) -> u64 {
        let mix =
            |state: u64, round: u64| (state ^ round).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        std::hint::black_box((0..self.rounds).fold(block.words[1], mix));
        block.words[0] += u64::from(self.writes);
        block.words[0]
    }
}
