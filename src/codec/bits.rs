//! Bit streams, lowest bit first.

use crate::Result;
use crate::error::ensure;

/// The most bits that one unaligned 8-byte access can carry.
pub(super) const WIDEST: u32 = 56;

/// Writes bits into the caller's buffer.
///
/// Writing past the end is harmless and is reported once, by [`finish`](Self::finish). Up to eight
/// bytes after the last one written may be zeroed.
#[derive(Debug, Default)]
pub struct BitWriter<'a> {
    bytes: &'a mut [u8],
    /// The byte that `pending` begins at.
    position: usize,
    pending: u64,
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    /// Starts at the buffer's first bit.
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, position: 0, pending: 0, pending_bits: 0 }
    }

    /// Continues after the first `bits` bits of the buffer.
    pub fn resume(bytes: &'a mut [u8], bits: usize) -> Self {
        let (position, pending_bits) = (bits / 8, (bits % 8) as u32);
        let pending = bytes.get(position).map_or(0, |&byte| u64::from(byte) & low_bits(pending_bits));
        Self { bytes, position, pending, pending_bits }
    }

    /// Writes the lowest `bits` bits of `value`. More than 64 counts as 64.
    #[inline]
    pub fn write(&mut self, value: u64, bits: u32) {
        if bits <= WIDEST {
            self.put(value & low_bits(bits), bits);
        } else {
            let high = bits.min(64) - 32;
            self.put(value & low_bits(32), 32);
            self.put((value >> 32) & low_bits(high), high);
        }
    }

    /// Writes one bit.
    #[inline]
    pub fn write_bool(&mut self, value: bool) {
        self.put(value.into(), 1);
    }

    /// Writes a number in a code that favours small ones: 1 bit for 0, 3 up to 2, 5 up to 6, and so on.
    #[inline]
    pub fn write_small(&mut self, value: u32) {
        let biased = u64::from(value) + 1;
        let width = biased.ilog2();
        self.put(1 << width, width + 1);
        self.put(biased & low_bits(width), width);
    }

    /// The number of bits written.
    #[inline]
    pub fn bits(&self) -> usize {
        self.position * 8 + self.pending_bits as usize
    }

    /// Returns the number of bytes used, the last one padded with zeros.
    ///
    /// # Errors
    /// `BufferTooSmall` if any write did not fit.
    pub fn finish(self) -> Result<usize> {
        let (needed, held) = (self.bits().div_ceil(8), self.bytes.len());
        ensure!(needed <= held, BufferTooSmall, "the bits need {needed} bytes, but the buffer holds {held}");
        Ok(needed)
    }

    /// `value` must fit `bits`, which is at most [`WIDEST`].
    #[inline(always)]
    pub(super) fn put(&mut self, value: u64, bits: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += bits;
        match self.bytes.get_mut(self.position..self.position + 8) {
            Some(target) => target.copy_from_slice(&self.pending.to_le_bytes()),
            None => store_tail(self.bytes, self.position, self.pending),
        }
        self.position += (self.pending_bits / 8) as usize;
        self.pending >>= self.pending_bits & WIDEST;
        self.pending_bits %= 8;
    }
}

#[cold]
fn store_tail(bytes: &mut [u8], position: usize, pending: u64) {
    for (target, byte) in bytes.iter_mut().skip(position).zip(pending.to_le_bytes()) {
        *target = byte;
    }
}

/// Reads what a [`BitWriter`] wrote.
///
/// Reading past the end gives zeros and is reported once, by [`finish`](Self::finish).
#[derive(Debug, Clone)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
    malformed: bool,
}

impl<'a> BitReader<'a> {
    /// Starts at the buffer's first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::resume(bytes, 0)
    }

    /// Continues after the first `bits` bits of the buffer.
    pub fn resume(bytes: &'a [u8], bits: usize) -> Self {
        Self { bytes, position: bits.min(bytes.len() * 8 + 1), malformed: false }
    }

    /// Reads `bits` bits. More than 64 counts as 64.
    #[inline]
    pub fn read(&mut self, bits: u32) -> u64 {
        if bits <= WIDEST { self.take(bits) } else { self.take(32) | self.take(bits.min(64) - 32) << 32 }
    }

    /// Reads one bit.
    #[inline]
    pub fn read_bool(&mut self) -> bool {
        self.take(1) != 0
    }

    /// Reads what [`BitWriter::write_small`] wrote.
    #[inline]
    pub fn read_small(&mut self) -> u32 {
        let width = self.peek().trailing_zeros().min(33);
        self.skip(width + 1);
        let value = (1 << width | self.take(width)) - 1;
        self.narrow(value)
    }

    /// The number of bits read.
    pub fn bits(&self) -> usize {
        self.position
    }

    /// Returns the number of bytes consumed, counting a partly read one.
    ///
    /// # Errors
    /// `Corrupt` if any read passed the end or met a code that no writer produces.
    pub fn finish(&self) -> Result<usize> {
        let (read, held) = (self.position.div_ceil(8), self.bytes.len());
        ensure!(read <= held, Corrupt, "the bits end early, after {held} bytes");
        ensure!(!self.malformed, Corrupt, "the bits hold a number that is out of range");
        Ok(read)
    }

    /// At least the next [`WIDEST`] bits.
    #[inline(always)]
    pub(super) fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let window = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_le_bytes(window) >> (self.position % 8)
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, bits: u32) {
        self.position += bits as usize;
    }

    /// Marks the stream as malformed unless `value` fits 32 bits.
    #[inline]
    pub(super) fn narrow(&mut self, value: u64) -> u32 {
        self.malformed |= value > u64::from(u32::MAX);
        value as u32
    }

    #[inline(always)]
    fn take(&mut self, bits: u32) -> u64 {
        let value = self.peek() & low_bits(bits);
        self.skip(bits);
        value
    }
}

#[inline(always)]
pub(super) const fn low_bits(bits: u32) -> u64 {
    (1 << bits) - 1
}
