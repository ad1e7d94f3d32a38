//! The packets that were sent, until each is acknowledged or given up.

use std::collections::VecDeque;
use std::time::Duration;

use super::packet::Ack;
use super::received::WINDOW;
use super::rtt::Rtt;
use crate::Result;
use crate::error::error;
use crate::net::transport::PayloadId;
use crate::net::transport::wire::Reader;

#[derive(Debug, Clone, Copy)]
pub struct SentPacket {
    pub time: Duration,
    pub wire_bytes: usize,
    pub payload: Option<PayloadId>,
    pub segment: Option<u64>,
    /// It wants an ack, and has been reported neither as acknowledged nor as lost.
    pub in_flight: bool,
}

/// Consecutive packets. A lost one stays until a later one is acknowledged, so that a late ack still
/// measures the round trip: otherwise a sudden rise in latency would make every packet look lost for ever.
#[derive(Default)]
pub struct Sent {
    packets: VecDeque<SentPacket>,
    first: u64,
    /// No packet before this one is in flight.
    settled: u64,
    /// One more than the newest acknowledged sequence.
    acked_end: u64,
}

impl Sent {
    pub fn next_sequence(&self) -> u64 {
        self.first + self.packets.len() as u64
    }

    pub fn push(&mut self, packet: SentPacket) {
        self.packets.push_back(packet);
    }

    /// Reports each packet in flight that the ack names. If its newest packet is news, returns when that was sent.
    pub fn apply(&mut self, ack: Ack<'_>, mut acked: impl FnMut(&SentPacket)) -> Result<Option<Duration>> {
        let next = self.next_sequence();
        let behind = u64::from((next as u16).wrapping_sub(1).wrapping_sub(ack.newest));
        let newest = next
            .checked_sub(behind + 1)
            .ok_or_else(|| error!(Corrupt, "an ack names a packet that was never sent"))?;
        let mut runs = Reader(ack.earlier_runs);
        let (mut end, mut kept) = (newest + 1, ack.first_run);
        while end > self.settled {
            let start = end.saturating_sub(kept as u64).max(self.settled);
            for packet in self.packets.range_mut((start - self.first) as usize..(end - self.first) as usize) {
                if std::mem::take(&mut packet.in_flight) {
                    acked(packet);
                }
            }
            if runs.0.is_empty() {
                break;
            }
            end = start.saturating_sub(runs.varint()? as u64);
            kept = runs.varint()?;
        }
        if newest < self.acked_end.max(self.first) {
            return Ok(None);
        }
        self.acked_end = newest + 1;
        Ok(Some(self.packets[(newest - self.first) as usize].time))
    }

    /// Reports the packets that are overdue, each with whether a later one got through.
    pub fn detect_losses(&mut self, now: Duration, rtt: &Rtt, mut lost: impl FnMut(&SentPacket, bool)) {
        let window_start = self.next_sequence().saturating_sub(WINDOW);
        for packet in self.packets.range_mut((self.settled - self.first) as usize..) {
            if packet.in_flight {
                let overtaken = self.settled < self.acked_end;
                let patience = if overtaken { rtt.reordering_patience() } else { rtt.silence_patience() };
                if now - packet.time <= patience && self.settled >= window_start {
                    break;
                }
                packet.in_flight = false;
                lost(packet, overtaken);
            }
            self.settled += 1;
        }
        let first = self.settled.min(self.acked_end.max(window_start)).max(self.first);
        self.packets.drain(..(first - self.first) as usize);
        self.first = first;
    }
}
