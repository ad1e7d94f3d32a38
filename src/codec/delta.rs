//! Word delta: a count, then for each changed word a varint index gap and a zigzag varint difference.

use super::{Simd, unzigzag, zigzag};
use crate::Result;
use crate::error::{ensure, error};

const LONGEST_VARINT: usize = 5;

/// A buffer of this many bytes holds any delta of a block of `words` words.
pub const fn max_delta_size(words: usize) -> usize {
    // A gap of more than one byte skips at least 128 words, which then cost nothing.
    words.saturating_mul(1 + LONGEST_VARINT).saturating_add(LONGEST_VARINT)
}

/// Writes the difference from `baseline` to `current` and returns its size in bytes.
///
/// The baseline may be shorter, as it is after a block has grown: the words that it lacks count as zero.
///
/// # Errors
/// `InvalidArgument` if the baseline is the longer one; `BufferTooSmall`, naming the size needed.
pub fn encode_delta(baseline: &[u32], current: &[u32], delta: &mut [u8]) -> Result<usize> {
    let (old, new) = (baseline.len(), current.len());
    ensure!(old <= new, InvalidArgument, "the baseline has {old} words, more than the current block's {new}");
    ensure!(u32::try_from(new).is_ok(), LimitReached, "a block holds fewer than 2^32 words, not {new}");

    // The count comes first but is known last, so the entries move up if it needs more than one byte.
    let (mut end, mut count, mut next) = (1, 0, 0);
    let mut entry = |index: usize, difference: u32| {
        end = write_varint(delta, end, (index - next) as u32);
        end = write_varint(delta, end, zigzag(difference));
        (count, next) = (count + 1, index + 1);
    };
    Simd::best()
        .changed_words(baseline, &current[..old], |at| entry(at, current[at].wrapping_sub(baseline[at])))?;
    (old..new).filter(|&at| current[at] != 0).for_each(|at| entry(at, current[at]));

    let count_size = write_varint(&mut [], 0, count);
    let (size, held) = (end - 1 + count_size, delta.len());
    ensure!(size <= held, BufferTooSmall, "the delta needs {size} bytes, but the buffer holds {held}");
    delta.copy_within(1..end, count_size);
    write_varint(delta, 0, count);
    Ok(size)
}

/// Turns `words` from the delta's baseline into its result, and returns the number of bytes read.
///
/// # Errors
/// `Corrupt` if the delta is cut short or names a word outside `words`, which is then unchanged.
pub fn apply_delta(delta: &[u8], words: &mut [u32]) -> Result<usize> {
    let length = words.len();
    each_entry(delta, length, |_, _| {})?;
    each_entry(delta, length, |index, difference| words[index] = words[index].wrapping_add(difference))
}

fn each_entry(delta: &[u8], words: usize, mut visit: impl FnMut(usize, u32)) -> Result<usize> {
    let mut rest = delta;
    let mut next = 0usize;
    for _ in 0..read_varint(&mut rest)? {
        let index = next.saturating_add(read_varint(&mut rest)? as usize);
        ensure!(index < words, Corrupt, "the delta changes word {index} of a block of {words}");
        visit(index, unzigzag(read_varint(&mut rest)?));
        next = index + 1;
    }
    Ok(delta.len() - rest.len())
}

/// Returns the position after the number, even if that is past the buffer's end.
#[inline(always)]
fn write_varint(bytes: &mut [u8], mut position: usize, mut value: u32) -> usize {
    loop {
        let more = value >= 0x80;
        if let Some(byte) = bytes.get_mut(position) {
            *byte = value as u8 & 0x7f | u8::from(more) << 7;
        }
        position += 1;
        value >>= 7;
        if !more {
            return position;
        }
    }
}

#[inline]
fn read_varint(rest: &mut &[u8]) -> Result<u32> {
    let mut value = 0;
    for shift in (0..32).step_by(7) {
        let &byte = rest.split_off_first().ok_or_else(|| error!(Corrupt, "the delta is cut short"))?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return u32::try_from(value)
                .map_err(|_| error!(Corrupt, "the delta holds a number beyond 32 bits"));
        }
    }
    Err(error!(Corrupt, "the delta holds a varint of more than {LONGEST_VARINT} bytes"))
}
