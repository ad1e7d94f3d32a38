//! A queue of length-prefixed messages in one buffer.

use crate::Result;
use crate::error::ensure;
use crate::net::transport::MAX_MESSAGE_BYTES;
use crate::net::transport::wire::{MAX_VARINT_BYTES, peek_varint, put_varint};

/// With this much unread, the inbox takes no more. It is more than a message, so a full inbox has one to read.
const CAPACITY: usize = 2 << 20;

#[derive(Default)]
pub struct Inbox {
    bytes: Vec<u8>,
    /// Whole messages lie in `read..complete`.
    read: usize,
    complete: usize,
}

impl Inbox {
    pub fn unread_bytes(&self) -> usize {
        self.bytes.len() - self.read
    }

    pub fn is_full(&self) -> bool {
        self.unread_bytes() >= CAPACITY
    }

    /// Appends a piece of a stream of length-prefixed messages.
    pub fn extend_stream(&mut self, piece: &[u8]) -> Result<()> {
        self.reclaim();
        self.bytes.extend_from_slice(piece);
        loop {
            let rest = &self.bytes[self.complete..];
            let Some((length, prefix)) = peek_varint(rest) else {
                ensure!(rest.len() < MAX_VARINT_BYTES, Corrupt, "a message's length is out of range");
                return Ok(());
            };
            ensure!(length <= MAX_MESSAGE_BYTES, Corrupt, "a message claims to have {length} bytes");
            if prefix + length > rest.len() {
                return Ok(());
            }
            self.complete += prefix + length;
        }
    }

    /// Appends a message of `length` bytes, given in pieces.
    pub fn push<'a>(&mut self, length: usize, pieces: impl IntoIterator<Item = &'a [u8]>) {
        self.reclaim();
        put_varint(&mut self.bytes, length);
        pieces.into_iter().for_each(|piece| self.bytes.extend_from_slice(piece));
        self.complete = self.bytes.len();
    }

    pub fn peek(&self) -> Option<&[u8]> {
        let (length, prefix) = peek_varint(&self.bytes[self.read..self.complete])?;
        Some(&self.bytes[self.read + prefix..][..length])
    }

    pub fn pop(&mut self) -> Option<&[u8]> {
        let (length, prefix) = peek_varint(&self.bytes[self.read..self.complete])?;
        self.read += prefix + length;
        Some(&self.bytes[self.read - length..self.read])
    }

    /// Drops what was read, once that is at least as much as has to be moved.
    fn reclaim(&mut self) {
        if self.read >= self.unread_bytes() {
            self.bytes.drain(..self.read);
            self.complete -= self.read;
            self.read = 0;
        }
    }
}
