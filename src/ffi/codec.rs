//! Word delta and bit streams, for games that bring their own networking.

use std::ffi::c_void;

use super::args::{TksText, out, slice, slice_mut};
use super::status::{TksStatus, guard};
use crate::codec::{
    BitReader, BitWriter, Simd, WordReader, WordWriter, apply_delta, encode_delta, max_delta_size,
};
use crate::error::ensure;

/// Points `name` at `avx2`, `sse2`, `neon` or `scalar`: the instructions that word delta scans with here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_simd_name(name: *mut TksText) -> TksStatus {
    guard(|| unsafe { out("name", name) }.map(|out| out.write(TksText::new(Simd::best().name()))))
}

/// A buffer of this many bytes holds any delta of a block of `words` words.
#[unsafe(no_mangle)]
pub extern "C" fn tks_delta_max_size(words: usize) -> usize {
    max_delta_size(words)
}

/// Writes the word delta from `baseline` to `current`. The words that a shorter baseline lacks count as zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_delta_encode(
    baseline: *const u32,
    baseline_count: usize,
    current: *const u32,
    current_count: usize,
    delta: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> TksStatus {
    guard(|| unsafe {
        let (baseline, current) =
            (slice("baseline", baseline, baseline_count)?, slice("current", current, current_count)?);
        let (delta, size) = (slice_mut("delta", delta.cast(), capacity)?, out("size", size)?);
        encode_delta(baseline, current, delta).map(|written| size.write(written))
    })
}

/// Turns `words` from a delta's baseline into its result, or fails and leaves them. `read` receives the delta's size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_delta_apply(
    delta: *const c_void,
    size: usize,
    words: *mut u32,
    count: usize,
    read: *mut usize,
) -> TksStatus {
    guard(|| unsafe {
        let (delta, words, read) =
            (slice("delta", delta.cast(), size)?, slice_mut("words", words, count)?, out("read", read)?);
        apply_delta(delta, words).map(|size| read.write(size))
    })
}

unsafe fn bit_position<'a>(position: *mut usize, bits: u32, size: usize) -> crate::Result<&'a mut usize> {
    let position = &mut unsafe { slice_mut("position", position, 1) }?[0];
    ensure!(bits <= u64::BITS, InvalidArgument, "`bits` is {bits}, and the most is 64");
    let end = position.saturating_add(bits as usize);
    ensure!(
        end.div_ceil(8) <= size,
        BufferTooSmall,
        "the bits end at {end}, beyond a buffer of {size} bytes"
    );
    Ok(position)
}

/// Writes the lowest `bits` bits of `value` at the bit `position`, lowest first, and moves `position` on. Up to
/// eight bytes after the last one written may be zeroed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_bits_write(
    buffer: *mut c_void,
    size: usize,
    position: *mut usize,
    value: u64,
    bits: u32,
) -> TksStatus {
    guard(|| {
        let (buffer, position) =
            unsafe { (slice_mut("buffer", buffer.cast(), size)?, bit_position(position, bits, size)?) };
        BitWriter::resume(buffer, *position).write(value, bits);
        *position += bits as usize;
        Ok(())
    })
}

/// Reads what `tks_bits_write` wrote, and moves `position` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_bits_read(
    buffer: *const c_void,
    size: usize,
    position: *mut usize,
    value: *mut u64,
    bits: u32,
) -> TksStatus {
    guard(|| {
        let (buffer, position) =
            unsafe { (slice("buffer", buffer.cast(), size)?, bit_position(position, bits, size)?) };
        unsafe { out("value", value) }?.write(BitReader::resume(buffer, *position).read(bits));
        *position += bits as usize;
        Ok(())
    })
}

/// Makes the word that a float is replicated as, at `accuracy` steps per unit. NaN is zero, and the ends clamp.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_quantise(value: f32, accuracy: u32, word: *mut u32) -> TksStatus {
    guard(|| WordWriter::new(unsafe { slice_mut("word", word, 1) }?).write_quantised(value, accuracy))
}

/// Makes the float that a word of `tks_quantise` stands for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_dequantise(word: u32, accuracy: u32, value: *mut f32) -> TksStatus {
    guard(|| {
        let out = unsafe { out("value", value) }?;
        WordReader::new(&[word]).read_quantised(accuracy).map(|value| out.write(value))
    })
}
