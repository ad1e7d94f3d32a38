//! Checked reading and writing of the byte-aligned fields that packets and tokens are made of.

use crate::Result;
use crate::error::error;

/// Reads little-endian fields from the front of a slice.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let left = self.0.len();
        self.0
            .split_off(..count)
            .ok_or_else(|| error!(Corrupt, "a field needs {count} bytes, but {left} are left"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N)?);
        Ok(array)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn varint(&mut self) -> Result<usize> {
        let (value, length) =
            peek_varint(self.0).ok_or_else(|| error!(Corrupt, "a length is cut short or too large"))?;
        self.0 = &self.0[length..];
        Ok(value)
    }

    /// Bytes that follow their own length.
    pub fn prefixed(&mut self) -> Result<&'a [u8]> {
        let length = self.varint()?;
        self.bytes(length)
    }
}

/// Three bytes of seven bits hold the longest message's length.
pub(super) const MAX_VARINT_BYTES: usize = 3;

/// The varint at the front of `bytes`, and its own length.
pub(super) fn peek_varint(bytes: &[u8]) -> Option<(usize, usize)> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(MAX_VARINT_BYTES).enumerate() {
        value |= usize::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return Some((value, index + 1));
        }
    }
    None
}

pub(super) fn put_varint(out: &mut impl Extend<u8>, mut value: usize) {
    while value >= 0x80 {
        out.extend([value as u8 | 0x80]);
        value >>= 7;
    }
    out.extend([value as u8]);
}

pub(super) fn put_prefixed(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len());
    out.extend_from_slice(bytes);
}
