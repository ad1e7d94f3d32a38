//! Which packets arrived and which were kept: the replay window, and the acks that report on it.

use std::time::Duration;

use super::packet::LONG_ACK;
use crate::net::transport::wire::{put_prefixed, put_varint};

/// A packet this far behind the newest is dropped, since it might be a replay.
pub const WINDOW: u64 = 4096;

/// Each packet is reported in this many acks, so that losing an ack rarely makes a packet look lost.
const REPEATS: usize = 12;

/// The runs of an ack stop here, oldest last, so that an ack always fits a packet.
const MAX_RUN_BYTES: usize = 1100;

/// After this many packets at once, the ack goes out in several frames even if nothing else arrives.
const BURST: u32 = 8;

struct Bits([u64; WINDOW as usize / 64]);

impl Bits {
    fn get(&self, sequence: u64) -> bool {
        self.0[(sequence % WINDOW / 64) as usize] >> (sequence % 64) & 1 == 1
    }

    fn set(&mut self, sequence: u64, value: bool) {
        let word = &mut self.0[(sequence % WINDOW / 64) as usize];
        *word = *word & !(1 << (sequence % 64)) | u64::from(value) << (sequence % 64);
    }
}

pub struct Received {
    /// One more than the newest sequence that arrived.
    end: u64,
    seen: Bits,
    kept: Bits,
    newest_kept: Option<(u64, Duration)>,
    /// For the next ack and those before it, the oldest packet that it was the first to report.
    oldest_news: [u64; REPEATS],
    news: u32,
    acks_owed: u8,
    runs: Vec<u8>,
}

impl Received {
    pub fn new() -> Self {
        Self {
            end: 0,
            seen: Bits([0; _]),
            kept: Bits([0; _]),
            newest_kept: None,
            oldest_news: [u64::MAX; REPEATS],
            news: 0,
            acks_owed: 0,
            runs: Vec::new(),
        }
    }

    fn start(&self) -> u64 {
        self.end.saturating_sub(WINDOW)
    }

    pub fn is_new(&self, sequence: u64) -> bool {
        sequence >= self.end || (sequence >= self.start() && !self.seen.get(sequence))
    }

    /// Records an authentic packet that [`Self::is_new`].
    pub fn see(&mut self, sequence: u64) {
        for reused in self.end.max((sequence + 1).saturating_sub(WINDOW))..=sequence {
            self.seen.set(reused, false);
            self.kept.set(reused, false);
        }
        self.end = self.end.max(sequence + 1);
        self.seen.set(sequence, true);
    }

    /// Has later acks report a packet. One that never arrived, or has left the window, is ignored.
    pub fn keep(&mut self, sequence: u64, wants_ack: bool, now: Duration) {
        if !(self.start()..self.end).contains(&sequence) || !self.seen.get(sequence) {
            return;
        }
        self.kept.set(sequence, true);
        if self.newest_kept.is_none_or(|(newest, _)| sequence > newest) {
            self.newest_kept = Some((sequence, now));
        }
        if wants_ack {
            self.oldest_news[0] = self.oldest_news[0].min(sequence);
            self.news = self.news.saturating_add(1);
            self.acks_owed = self.acks_owed.max(if self.news >= BURST { 3 } else { 1 });
        }
    }

    /// Appends an ack if one is owed, and returns its form; otherwise 0.
    pub fn write_ack(&mut self, now: Duration, out: &mut Vec<u8>) -> u8 {
        let start = self.start();
        let Some((newest, arrived)) =
            self.newest_kept.filter(|&(newest, _)| self.acks_owed > 0 && newest >= start)
        else {
            return 0;
        };
        let oldest = self.oldest_news.iter().fold(newest, |oldest, &news| oldest.min(news)).max(start);
        self.oldest_news.rotate_right(1);
        self.oldest_news[0] = u64::MAX;
        self.news = 0;
        self.acks_owed -= 1;

        out.extend((newest as u16).to_le_bytes());
        out.push((now - arrived).as_millis().min(u8::MAX.into()) as u8);
        let rounded = (newest - oldest + 1).next_power_of_two();
        let rounded_oldest = (newest + 1).saturating_sub(rounded);
        if rounded_oldest >= start && (rounded_oldest..=newest).all(|sequence| self.kept.get(sequence)) {
            return rounded.ilog2() as u8 + 1;
        }
        self.measure_runs(oldest, newest);
        put_prefixed(out, &self.runs);
        LONG_ACK
    }

    fn measure_runs(&mut self, oldest: u64, newest: u64) {
        let mut sequences = (oldest..=newest).rev().peekable();
        let mut run = |kept| {
            std::iter::from_fn(|| sequences.next_if(|&sequence| self.kept.get(sequence) == kept)).count()
        };
        self.runs.clear();
        put_varint(&mut self.runs, run(true));
        while self.runs.len() < MAX_RUN_BYTES {
            let (missing, kept) = (run(false), run(true));
            if kept == 0 {
                break;
            }
            put_varint(&mut self.runs, missing);
            put_varint(&mut self.runs, kept);
        }
    }
}
