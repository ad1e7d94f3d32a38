//! The unreliable channel: a message arrives whole, at most once and in any order, or not at all.

use std::ops::Range;

use super::inbox::Inbox;
use super::packet::{FRAGMENT_OVERHEAD, Fragment, Frame, WHOLE_OVERHEAD};
use crate::Result;
use crate::error::ensure;
use crate::net::transport::{MAX_MESSAGE_BYTES, MAX_PAYLOAD_BYTES};

/// A fragment leaves room for a short ack.
const FRAGMENT_BYTES: usize = MAX_PAYLOAD_BYTES - FRAGMENT_OVERHEAD - 7;
const MAX_FRAGMENTS: usize = MAX_MESSAGE_BYTES.div_ceil(FRAGMENT_BYTES);

/// How many long messages can be in pieces at once. A newer one displaces the oldest.
const ASSEMBLIES: usize = 4;

#[derive(Default)]
pub struct UnreliableSender {
    pub queue: Inbox,
    message: u16,
    next_fragment: usize,
}

impl UnreliableSender {
    pub fn clear(&mut self) {
        while self.queue.pop().is_some() {}
        self.finish_message();
    }

    fn finish_message(&mut self) {
        self.message = self.message.wrapping_add(1);
        self.next_fragment = 0;
    }

    /// Appends frames while `out` stays within `limit` bytes.
    pub fn write(&mut self, limit: usize, out: &mut Vec<u8>) {
        while let Some(message) = self.queue.peek() {
            let count = message.len().div_ceil(FRAGMENT_BYTES);
            if count <= 1 {
                if out.len() + WHOLE_OVERHEAD + message.len() > limit {
                    return;
                }
                Frame::Whole(message).write(out);
                self.queue.pop();
                continue;
            }
            let rest = &message[self.next_fragment * FRAGMENT_BYTES..];
            let bytes = &rest[..rest.len().min(FRAGMENT_BYTES)];
            if out.len() + FRAGMENT_OVERHEAD + bytes.len() > limit {
                return;
            }
            let (index, count) = (self.next_fragment as u16, count as u16);
            Frame::Fragment(Fragment { message: self.message, index, count, bytes }).write(out);
            self.next_fragment += 1;
            if index + 1 == count {
                self.queue.pop();
                self.finish_message();
            }
        }
    }
}

/// The fragments of one message in the order of their arrival, so that memory follows what really came.
#[derive(Default)]
struct Assembly {
    message: u16,
    count: u16,
    first_sequence: u64,
    bytes: Vec<u8>,
    pieces: Vec<(u16, Range<usize>)>,
}

#[derive(Default)]
pub struct UnreliableReceiver {
    pub inbox: Inbox,
    assemblies: [Assembly; ASSEMBLIES],
}

impl UnreliableReceiver {
    pub fn receive_whole(&mut self, message: &[u8]) {
        if !self.inbox.is_full() {
            self.inbox.push(message.len(), [message]);
        }
    }

    /// Takes a fragment that came in the packet `sequence`.
    pub fn receive_fragment(&mut self, sequence: u64, fragment: Fragment<'_>) -> Result<()> {
        let Fragment { message, index, count, bytes } = fragment;
        ensure!(
            index < count && usize::from(count) <= MAX_FRAGMENTS && bytes.len() <= FRAGMENT_BYTES,
            Corrupt,
            "fragment {index} of {count} with {} bytes is out of range",
            bytes.len()
        );
        let assembly = &mut self.assemblies[usize::from(message) % ASSEMBLIES];
        // Message numbers wrap, but not within the packets that one message can span.
        let long_ago = sequence.abs_diff(assembly.first_sequence) > u64::from(u16::MAX);
        if (assembly.message, assembly.count) != (message, count) || long_ago {
            if sequence < assembly.first_sequence {
                return Ok(());
            }
            (assembly.message, assembly.count, assembly.first_sequence) = (message, count, sequence);
            assembly.bytes.clear();
            assembly.pieces.clear();
        }
        let start = assembly.bytes.len();
        ensure!(start + bytes.len() <= MAX_MESSAGE_BYTES, Corrupt, "an unreliable message is too long");
        assembly.bytes.extend_from_slice(bytes);
        assembly.pieces.push((index, start..assembly.bytes.len()));
        if assembly.pieces.len() == usize::from(count) {
            assembly.count = 0;
            assembly.pieces.sort_unstable_by_key(|(index, _)| *index);
            let whole = assembly.pieces.iter().map(|(index, _)| *index).eq(0..count);
            ensure!(whole, Corrupt, "a fragment was sent twice");
            if !self.inbox.is_full() {
                let pieces = assembly.pieces.iter().map(|(_, range)| &assembly.bytes[range.clone()]);
                self.inbox.push(assembly.bytes.len(), pieces);
            }
        }
        Ok(())
    }
}
