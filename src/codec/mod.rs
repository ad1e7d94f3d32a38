//! Bit streams and delta codecs over 32-bit words.
//!
//! This module knows only words: nothing of entities, fields or connections. It owns no long-lived
//! state, and its readers and writers work in the caller's buffers without allocating.
//!
//! - [`encode_delta`] and [`apply_delta`] are the general codec, *word delta*. A SIMD scan lists the
//!   words that differ from one baseline, and each is written as two varints.
//! - The *wire codec* (`wire`) is what servers send. It predicts up to 64 rows of words from two
//!   baselines each, and hands the residuals, a column at a time, to the Rice coder in `rice`.

mod bits;
mod delta;
pub(crate) mod rice;
mod scan;
mod wide;
pub(crate) mod wire;
mod words;

pub use bits::{BitReader, BitWriter};
pub use delta::{apply_delta, encode_delta, max_delta_size};
pub use scan::Simd;
pub(crate) use wide::widely;
pub use words::{WordReader, WordWriter};

/// Folds the sign into the lowest bit, so that small differences of either sign are small numbers.
#[inline]
fn zigzag(difference: u32) -> u32 {
    (difference << 1) ^ (difference.cast_signed() >> 31).cast_unsigned()
}

#[inline]
fn unzigzag(folded: u32) -> u32 {
    (folded >> 1) ^ (folded & 1).wrapping_neg()
}

/// The positions of a mask's set bits, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let bit = mask.trailing_zeros() as usize & 63;
            mask &= mask - 1;
            bit
        })
    })
}
