//! Fences, which tell the receiver of a payload that it has overtaken a reliable message.
//!
//! A payload never waits for a lost message. But where their order matters, as between an RPC and the despawn
//! of its entity, the sender names a key, and the receiver can hold back just what concerns that key.

use super::Connection;
use super::packet::Frame;

/// Keys share this many groups, so that a frame has a fixed size. Sharing can only make a receiver wait longer.
const GROUPS: usize = u32::BITS as usize;

/// A place in the stream of reliable messages.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fence(u64);

/// For each group, where its newest message ends.
#[derive(Default)]
pub(super) struct Fences {
    ends: [u64; GROUPS],
    last: u64,
}

impl Fences {
    /// What payloads must carry while the stream is acknowledged up to `acked`.
    pub fn frame(&self, acked: u64) -> Option<Frame<'static>> {
        (self.last > acked).then(|| {
            let groups = self.ends.iter().rev().fold(0, |groups, &end| groups << 1 | u32::from(end > acked));
            Frame::Fence { groups, end: self.last as u32 }
        })
    }

    /// Takes a frame that arrived when the stream was complete up to `received`.
    pub fn note(&mut self, groups: u32, end: u32, received: u64) {
        let end = received.saturating_add_signed(end.wrapping_sub(received as u32).cast_signed().into());
        for (_, known) in self.ends.iter_mut().enumerate().filter(|(group, _)| groups >> group & 1 == 1) {
            *known = end.max(*known);
        }
    }
}

fn group(key: u32) -> usize {
    (key.wrapping_mul(0x9e37_79b9) >> (u32::BITS - GROUPS.ilog2())) as usize
}

impl Connection {
    /// Makes later payloads say that the reliable messages queued so far concern `key`. Until those are
    /// acknowledged, it costs each payload 10 bytes.
    pub fn raise_fence(&mut self, key: u32) {
        self.fences_out.last = self.reliable_out.queued().end;
        self.fences_out.ends[group(key)] = self.fences_out.last;
    }

    /// The end of the messages about `key` that were sent before the payloads which have arrived.
    pub fn fence(&self, key: u32) -> Fence {
        Fence(self.fences_in.ends[group(key)])
    }

    /// Whether every reliable message before the fence has arrived.
    pub fn has_reached(&self, fence: Fence) -> bool {
        self.reliable_in.received >= fence.0
    }
}
