//! Typed access to a fixed run of words, for hand-written formatters.

use crate::Result;
use crate::error::{ensure, error};

/// Writes values into the caller's words, each starting a new word. A write that fails changes nothing.
#[derive(Debug)]
pub struct WordWriter<'a> {
    words: &'a mut [u32],
    position: usize,
}

impl<'a> WordWriter<'a> {
    /// Starts at the first word.
    pub fn new(words: &'a mut [u32]) -> Self {
        Self { words, position: 0 }
    }

    /// The number of words written.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Writes one word.
    pub fn write_u32(&mut self, value: u32) -> Result<()> {
        self.next(1).map(|words| words[0] = value)
    }

    /// Writes two words, the low half first.
    pub fn write_u64(&mut self, value: u64) -> Result<()> {
        self.next(2).map(|words| words.copy_from_slice(&[value as u32, (value >> 32) as u32]))
    }

    /// Writes a float exactly, in one word.
    pub fn write_f32(&mut self, value: f32) -> Result<()> {
        self.write_u32(value.to_bits())
    }

    /// Writes a float as a count of `1 / accuracy` steps. NaN becomes zero, and a count beyond 32 bits clamps.
    pub fn write_quantised(&mut self, value: f32, accuracy: u32) -> Result<()> {
        ensure!(accuracy > 0, InvalidArgument, "accuracy must be at least 1 step per unit");
        let steps = (f64::from(value) * f64::from(accuracy)).round() as i32;
        self.write_u32(steps.cast_unsigned())
    }

    /// Writes a length and then `capacity` bytes, padded with zeros, so that the size never varies.
    pub fn write_bytes(&mut self, bytes: &[u8], capacity: u32) -> Result<()> {
        let length = bytes.len();
        ensure!(
            length <= capacity as usize,
            InvalidArgument,
            "{length} bytes exceed the capacity of {capacity}"
        );
        let words = self.next(1 + capacity.div_ceil(4) as usize)?;
        words.fill(0);
        words[0] = length as u32;
        bytemuck::cast_slice_mut(&mut words[1..])[..length].copy_from_slice(bytes);
        Ok(())
    }

    fn next(&mut self, count: usize) -> Result<&mut [u32]> {
        let (start, held) = (self.position, self.words.len());
        ensure!(
            count <= held - start,
            BufferTooSmall,
            "{count} more words do not fit: {start} of {held} are used"
        );
        self.position += count;
        Ok(&mut self.words[start..start + count])
    }
}

/// Reads what a [`WordWriter`] wrote.
#[derive(Debug, Clone)]
pub struct WordReader<'a> {
    rest: &'a [u32],
}

impl<'a> WordReader<'a> {
    /// Starts at the first word.
    pub fn new(words: &'a [u32]) -> Self {
        Self { rest: words }
    }

    /// The number of words not read yet.
    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// Reads one word.
    pub fn read_u32(&mut self) -> Result<u32> {
        self.next(1).map(|words| words[0])
    }

    /// Reads two words, the low half first.
    pub fn read_u64(&mut self) -> Result<u64> {
        self.next(2).map(|words| u64::from(words[0]) | u64::from(words[1]) << 32)
    }

    /// Reads an exact float.
    pub fn read_f32(&mut self) -> Result<f32> {
        self.read_u32().map(f32::from_bits)
    }

    /// Reads a count of `1 / accuracy` steps.
    pub fn read_quantised(&mut self, accuracy: u32) -> Result<f32> {
        ensure!(accuracy > 0, InvalidArgument, "accuracy must be at least 1 step per unit");
        Ok((f64::from(self.read_u32()?.cast_signed()) / f64::from(accuracy)) as f32)
    }

    /// Reads bytes that were written with the same `capacity`.
    pub fn read_bytes(&mut self, capacity: u32) -> Result<&'a [u8]> {
        let words = self.next(1 + capacity.div_ceil(4) as usize)?;
        let length = words[0];
        ensure!(length <= capacity, Corrupt, "a length of {length} exceeds the capacity of {capacity}");
        Ok(&bytemuck::cast_slice(&words[1..])[..length as usize])
    }

    fn next(&mut self, count: usize) -> Result<&'a [u32]> {
        let left = self.rest.len();
        self.rest
            .split_off(..count)
            .ok_or_else(|| error!(Corrupt, "{count} words are wanted, but {left} are left"))
    }
}
