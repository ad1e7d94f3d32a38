//! Learns how far apart the two baselines should be.
//!
//! Close baselines follow a curve better, and distant ones average out the rounding. Which matters more depends on
//! the motion and the lag, so now and then one chunk is weighed at every spacing.

use super::history::{Audience, History};
use crate::codec::set_bits;
use crate::codec::wire::{Baselines, Encoder, Reach};
use crate::snapshot::{CHUNK, Row};

const CANDIDATES: [u8; 4] = [1, 2, 3, 5];
/// Older baselines share the choice made for this age.
const OLDEST: usize = 8;
/// A trial runs in one snapshot out of this many.
const TRIAL_INTERVAL: u64 = 3;

#[derive(Debug, Default)]
pub(super) struct Spacing {
    /// By age: an index into [`CANDIDATES`], and a decaying sum of what each weighed.
    best: [u8; OLDEST + 1],
    weights: [[u32; CANDIDATES.len()]; OLDEST + 1],
    /// A bit for each age that was used and awaits a trial.
    wanted: u16,
    last_tried: u32,
}

impl Spacing {
    /// The spacing to use with a newer baseline of this age.
    #[inline]
    pub(super) fn choose(&mut self, age: usize) -> usize {
        self.wanted |= 1 << age.min(OLDEST);
        CANDIDATES[usize::from(self.best[age.min(OLDEST)]) % CANDIDATES.len()].into()
    }

    /// Takes the wanted ages in turn.
    fn next_age(&mut self) -> Option<u8> {
        let ahead = self.wanted.rotate_right(self.last_tried + 1);
        (ahead != 0).then(|| {
            self.last_tried = (self.last_tried + 1 + ahead.trailing_zeros()) % u16::BITS;
            self.wanted &= !(1 << self.last_tried);
            self.last_tried as u8
        })
    }

    fn learn(&mut self, age: u8, trial: [u32; CANDIDATES.len()]) {
        let weights = &mut self.weights[usize::from(age)];
        weights.iter_mut().zip(trial).for_each(|(sum, weight)| *sum = *sum - *sum / 8 + weight);
        self.best[usize::from(age)] = (0..trial.len()).min_by_key(|&index| weights[index]).unwrap_or(0) as u8;
    }
}

/// Runs a trial on one of the `changed` chunks, if one is due in snapshot `now`.
pub(super) fn tune(history: &mut History, changed: &[u32], now: u64, encoder: &mut Encoder) {
    if changed.is_empty() || !now.is_multiple_of(TRIAL_INTERVAL) {
        return;
    }
    let Some(age) = history.spacing.next_age() else { return };
    let index = changed[(now / TRIAL_INTERVAL) as usize % changed.len()] as usize;
    let (chunk, width) = (&history.chunks[index], history.width);
    let newer = now - u64::from(age);
    let oldest = chunk.frame(newer - u64::from(CANDIDATES[CANDIDATES.len() - 1]));
    let slots = || {
        set_bits(chunk.stamps[Audience::Public as usize].changed_in(now) & chunk.alive)
            .map(|row| (row, (index * CHUNK + row) as u32))
            .filter(|&(row, slot)| oldest.get(row * width) == Some(&Row(history.row(slot, now)).id()))
    };
    let columns = history.columns(Audience::Public, false);
    let trial = CANDIDATES.map(|spacing| {
        encoder.begin(columns);
        for (_, slot) in slots() {
            let older = history.row(slot, newer - u64::from(spacing));
            let from = Baselines { newer: history.row(slot, newer), older, reach: Reach::new(age, spacing) };
            encoder.push(columns, history.row(slot, now), from);
        }
        encoder.weigh(columns)
    });
    history.spacing.learn(age, trial);
}
