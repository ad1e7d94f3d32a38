//! The reliable channel: one stream of length-prefixed messages, cut into numbered segments.

use std::collections::VecDeque;
use std::ops::Range;

use super::inbox::Inbox;
use super::packet::{Frame, SEGMENT_OVERHEAD};
use crate::Result;
use crate::error::ensure;
use crate::net::transport::wire::put_varint;

/// The most segments between the oldest unacknowledged one and the newest.
const WINDOW: usize = 1024;

/// A shorter piece of a message is not worth a segment.
const MIN_SEGMENT_BYTES: usize = 64;

struct Segment {
    /// Its place in the stream.
    offset: u64,
    length: usize,
    acked: bool,
}

#[derive(Default)]
pub struct ReliableSender {
    /// The stream from the oldest unacknowledged byte, which is at `stream_offset`.
    stream: VecDeque<u8>,
    stream_offset: u64,
    unsent: usize,
    segments: VecDeque<Segment>,
    first_segment: u64,
    lost: VecDeque<u64>,
    /// A segment in one piece, as the stream's ring may wrap inside it.
    contiguous: Vec<u8>,
}

impl ReliableSender {
    pub fn queued_bytes(&self) -> usize {
        self.stream.len()
    }

    /// The part of the stream that is queued. All before it has been acknowledged.
    pub fn queued(&self) -> Range<u64> {
        self.stream_offset..self.stream_offset + self.stream.len() as u64
    }

    /// The new bytes that could be sent now.
    pub fn sendable_bytes(&self) -> usize {
        if self.segments.len() < WINDOW { self.unsent } else { 0 }
    }

    pub fn lost_segments(&self) -> usize {
        self.lost.len()
    }

    pub fn push(&mut self, message: &[u8]) {
        let before = self.stream.len();
        put_varint(&mut self.stream, message.len());
        self.stream.extend(message);
        self.unsent += self.stream.len() - before;
    }

    /// Appends a frame of new bytes that takes at most `room`, and returns its segment's number.
    pub fn write_new(&mut self, room: usize, out: &mut Vec<u8>) -> Option<u64> {
        let length = self.sendable_bytes().min(room.saturating_sub(SEGMENT_OVERHEAD));
        if length == 0 || length < self.unsent.min(MIN_SEGMENT_BYTES) {
            return None;
        }
        let offset = self.stream_offset + (self.stream.len() - self.unsent) as u64;
        self.unsent -= length;
        self.segments.push_back(Segment { offset, length, acked: false });
        Some(self.write(self.first_segment + self.segments.len() as u64 - 1, out))
    }

    /// Appends the frame of a lost segment, which needs a packet to itself, and returns its number.
    pub fn write_lost(&mut self, out: &mut Vec<u8>) -> Option<u64> {
        let number = self.lost.pop_front()?;
        Some(self.write(number, out))
    }

    fn write(&mut self, number: u64, out: &mut Vec<u8>) -> u64 {
        let segment = &self.segments[(number - self.first_segment) as usize];
        let start = (segment.offset - self.stream_offset) as usize;
        self.contiguous.clear();
        self.contiguous.extend(self.stream.range(start..start + segment.length));
        Frame::Segment { number: number as u16, bytes: &self.contiguous }.write(out);
        number
    }

    /// A segment is in one packet in flight at a time, so each is acknowledged once.
    pub fn on_acked(&mut self, number: u64) {
        self.segments[(number - self.first_segment) as usize].acked = true;
        while let Some(segment) = self.segments.pop_front_if(|segment| segment.acked) {
            self.stream.drain(..segment.length);
            self.stream_offset += segment.length as u64;
            self.first_segment += 1;
        }
    }

    pub fn on_lost(&mut self, number: u64) {
        self.lost.push_back(number);
    }
}

#[derive(Default)]
pub struct ReliableReceiver {
    pub inbox: Inbox,
    /// How much of the stream has reached the inbox.
    pub received: u64,
    next: u16,
    /// The segments from `next` on. An empty one has not arrived.
    early: VecDeque<Vec<u8>>,
    spare: Vec<Vec<u8>>,
}

impl ReliableReceiver {
    /// Takes a segment. Returns false if it must be sent again, because the inbox is full.
    pub fn receive(&mut self, number: u16, bytes: &[u8]) -> Result<bool> {
        let Ok(ahead) = usize::try_from(number.wrapping_sub(self.next) as i16) else { return Ok(true) };
        ensure!(ahead < WINDOW, Corrupt, "a segment is {ahead} ahead of the stream; the window is {WINDOW}");
        ensure!(!bytes.is_empty(), Corrupt, "a segment is empty");
        if self.inbox.is_full() {
            return Ok(false);
        }
        while self.early.len() <= ahead {
            self.early.push_back(self.spare.pop().unwrap_or_default());
        }
        if self.early[ahead].is_empty() {
            self.early[ahead].extend_from_slice(bytes);
        }
        while let Some(mut segment) = self.early.pop_front_if(|segment| !segment.is_empty()) {
            self.next = self.next.wrapping_add(1);
            self.received += segment.len() as u64;
            self.inbox.extend_stream(&segment)?;
            segment.clear();
            self.spare.push(segment);
        }
        Ok(true)
    }
}
