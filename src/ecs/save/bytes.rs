//! The numbers and blocks that the body of a save, or of another file, is made of.

use crate::error::error;
use crate::schema::bytes_at;
use crate::{Error, Result};

/// The error for a file whose checksum is right and whose contents are not.
#[cold]
pub(crate) fn malformed(what: impl std::fmt::Display) -> Error {
    error!(Corrupt, "the file is malformed: {what}")
}

/// Returns [`malformed`] unless the condition holds.
#[inline]
pub(crate) fn expect(condition: bool, otherwise: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(malformed(otherwise)) }
}

/// Appends what a [`Reader`] takes.
pub(crate) trait Writer {
    /// Seven bits a byte, lowest first.
    fn number(&mut self, number: u64);
    fn count(&mut self, count: usize);
    fn text(&mut self, text: &str);
    /// What `write` appends, after its length, so that a reader can pass it by.
    fn block(&mut self, write: impl FnOnce(&mut Self));
    /// A count, then each index as its difference from the one before.
    fn indices(&mut self, indices: impl ExactSizeIterator<Item = u32>);
    /// A count, then the items as they lie in memory.
    fn array<T: bytemuck::Pod>(&mut self, items: &[T]);
}

impl Writer for Vec<u8> {
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    #[inline]
    fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    fn array<T: bytemuck::Pod>(&mut self, items: &[T]) {
        self.count(items.len());
        self.extend_from_slice(bytemuck::cast_slice(items));
    }

    fn text(&mut self, text: &str) {
        self.count(text.len());
        self.extend_from_slice(text.as_bytes());
    }

    fn block(&mut self, write: impl FnOnce(&mut Self)) {
        self.extend_from_slice(&[0; 8]);
        let start = self.len();
        write(self);
        let length = (self.len() - start) as u64;
        self[start - 8..start].copy_from_slice(&length.to_le_bytes());
    }

    fn indices(&mut self, indices: impl ExactSizeIterator<Item = u32>) {
        self.count(indices.len());
        let mut previous = 0;
        for index in indices {
            let step = index.wrapping_sub(std::mem::replace(&mut previous, index)) as i32;
            self.number(u64::from((step << 1 ^ step >> 31) as u32));
        }
    }
}

/// The bytes that are yet to be read.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub(crate) fn rest(self) -> &'a [u8] {
        self.0
    }

    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| malformed("it ends inside a value"))
    }

    #[inline]
    pub(crate) fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub(crate) fn flag(&mut self) -> Result<bool> {
        let byte = self.byte()?;
        expect(byte <= 1, "a flag is neither 0 nor 1")?;
        Ok(byte == 1)
    }

    #[inline]
    pub(crate) fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return T::try_from(number).map_err(|_| malformed("a number is too large"));
            }
        }
        Err(malformed("a number has no end"))
    }

    /// A count of things that take at least a byte each, so that it is safe to allocate for.
    #[inline]
    pub(crate) fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        expect(count <= self.0.len(), "a count is larger than what follows it")?;
        Ok(count)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str> {
        let length = self.count()?;
        std::str::from_utf8(self.take(length)?).map_err(|_| malformed("a name is not UTF-8"))
    }

    pub(crate) fn block(&mut self) -> Result<Self> {
        let length = u64::from_le_bytes(bytes_at(self.take(8)?, 0));
        self.take(usize::try_from(length).unwrap_or(usize::MAX)).map(Self)
    }

    /// Reads a list of indices, and turns each into an item.
    #[inline]
    pub(crate) fn indices<T>(&mut self, mut item: impl FnMut(u32) -> Result<T>) -> Result<Vec<T>> {
        let count = self.count()?;
        let (mut items, mut index) = (Vec::with_capacity(count), 0u32);
        for _ in 0..count {
            let step: u32 = self.number()?;
            index = index.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
            items.push(item(index)?);
        }
        Ok(items)
    }

    #[cfg(feature = "physics")]
    pub(crate) fn value<T: bytemuck::Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub(crate) fn array<T: bytemuck::Pod>(&mut self) -> Result<Vec<T>> {
        let length = self.count()?.saturating_mul(size_of::<T>());
        Ok(self.take(length)?.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    pub(crate) fn finish(self) -> Result<()> {
        expect(self.0.is_empty(), "a part is longer than its contents")
    }
}
