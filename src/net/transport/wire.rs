//! Checked reading and writing of the byte-aligned fields that packets and tokens are made of.

use crate::Result;
use crate::error::{ensure, error};

/// Reads little-endian fields from the front of a slice.
#[derive(Debug, Clone, Copy)]
pub(in crate::net) struct Reader<'a>(pub &'a [u8]);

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

    /// A varint of any size.
    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.u8()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(error!(Corrupt, "a number has more than 64 bits"))
    }

    /// Fails if anything is left.
    pub fn finish(self) -> Result<()> {
        ensure!(self.0.is_empty(), Corrupt, "{} bytes follow the last field", self.0.len());
        Ok(())
    }

    /// UTF-8 that follows its own length.
    pub fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.prefixed()?).map_err(|_| error!(Corrupt, "a text is not UTF-8"))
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

pub(super) fn put_varint(out: &mut impl Extend<u8>, value: usize) {
    put_number(out, value as u64);
}

pub(in crate::net) fn put_number(out: &mut impl Extend<u8>, mut value: u64) {
    while value >= 0x80 {
        out.extend([value as u8 | 0x80]);
        value >>= 7;
    }
    out.extend([value as u8]);
}

pub(in crate::net) fn put_prefixed(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len());
    out.extend_from_slice(bytes);
}
