//! How a connection fills its packets.

use std::time::Duration;

use super::packet::{self, END_OF_FRAMES, FENCE_BYTES};
use super::sent::SentPacket;
use super::{Connection, Delivery};
use crate::net::transport::cipher::{MAX_PLAIN_BYTES, Route};
use crate::net::transport::datagram::CARRIER_OVERHEAD;
use crate::net::transport::{Datagrams, Disconnect, PayloadId};

/// A packet's frames take a tag and a few fields besides their contents, and a mark at their end.
const FRAMES_OVERHEAD: usize = 16;
/// The messages that go with an ack when there is no credit.
const BESIDE_ACK_BYTES: usize = 128;

impl Connection {
    /// Gives up on overdue packets, and appends all that is due.
    ///
    /// The ack and the messages ride with the first payload if they fit. Otherwise they go before it, so
    /// that on an orderly link a message is never overtaken by a payload that was sent after it.
    pub(in crate::net::transport) fn transmit(&mut self, now: Duration, out: &mut Datagrams) {
        self.now = self.now.max(now);
        self.detect_losses();
        self.plain.clear();
        self.plain.push(0);
        self.plain[0] = self.received.write_ack(self.now, &mut self.plain) << 4;
        // A ping shares no packet with a payload, which the other side might refuse.
        if self.liveness.take_ping(self.now) {
            self.plain[0] |= packet::PING;
        }
        let stalled = self.is_stalled();
        if self.is_interrupted() {
            self.unreliable_out.clear();
        }
        if !stalled {
            self.transmit_messages(out);
        }
        self.transmit_payloads(!stalled, out);
        self.finish_packet(None, None, out);
    }

    /// Appends a packet that tells the other side why the connection ends.
    pub(in crate::net::transport) fn transmit_close(&mut self, reason: &Disconnect, out: &mut Datagrams) {
        self.plain.clear();
        packet::write_close(reason, &mut self.plain);
        self.finish_packet(None, None, out);
    }

    pub(in crate::net::transport) fn transmit_probe(
        &mut self,
        value: u64,
        route: Route,
        out: &mut Datagrams,
    ) {
        self.cipher.seal_probe(value, route, out);
    }

    fn detect_losses(&mut self) {
        self.sent.detect_losses(self.now, &self.rtt, |packet, overtaken| {
            self.totals.record_fate(true);
            if overtaken {
                self.congestion.on_overtaken();
            }
            self.deliveries.extend(packet.payload.map(|payload| Delivery { payload, acked: false }));
            if let Some(segment) = packet.segment {
                self.reliable_out.on_lost(segment);
            }
        });
    }

    /// Sends packets of messages alone, until the credit is spent or the rest fits beside the first payload.
    fn transmit_messages(&mut self, out: &mut Datagrams) {
        // Payloads are sent regardless, so without a share of their own messages could starve.
        let credit = self.congestion.credit(self.now);
        let mut budget = credit.saturating_sub(self.waiting_payload_bytes()).max(credit / 2);
        if self.payloads_waiting > 0 {
            budget = budget.max(1);
        }
        // Acks are sent regardless too, and could use up a low rate alone. So a little input rides with each.
        if budget == 0 && self.plain[0] != 0 && self.unreliable_out.queue.unread_bytes() > 0 {
            let segment = self.write_frames((self.plain.len() + BESIDE_ACK_BYTES).min(MAX_PLAIN_BYTES));
            self.finish_packet(None, segment, out);
        }
        while budget > 0 && self.waiting_message_bytes() > 0 && !self.messages_fit_beside_payload() {
            let segment = if self.reliable_out.lost_segments() > 0 {
                self.finish_packet(None, None, out);
                self.plain[0] |= packet::MESSAGES;
                self.reliable_out.write_lost(&mut self.plain)
            } else {
                self.write_frames(MAX_PLAIN_BYTES)
            };
            budget = budget.saturating_sub(self.finish_packet(None, segment, out));
        }
    }

    fn messages_fit_beside_payload(&self) -> bool {
        self.payloads.peek().is_some_and(|payload| {
            let frames = self.reliable_out.sendable_bytes() + self.unreliable_out.queue.unread_bytes() * 2;
            self.reliable_out.lost_segments() == 0
                && self.plain[0] & packet::PING == 0
                && self.plain.len() + frames + FRAMES_OVERHEAD + FENCE_BYTES + payload.len()
                    <= MAX_PLAIN_BYTES
        })
    }

    fn transmit_payloads(&mut self, with_messages: bool, out: &mut Datagrams) {
        let fence = self.fences_out.frame(self.reliable_out.queued().start);
        let fence_bytes = if fence.is_some() { FENCE_BYTES } else { 0 };
        while let Some(length) = self.payloads.peek().map(|payload| payload.len() + fence_bytes) {
            if self.plain.len() + length > MAX_PLAIN_BYTES || self.plain[0] & packet::PING != 0 {
                self.finish_packet(None, None, out);
            }
            let mut segment = None;
            if with_messages && self.messages_fit_beside_payload() {
                segment = self.write_frames(MAX_PLAIN_BYTES - length - 1);
            }
            if let Some(fence) = fence {
                self.plain[0] |= packet::MESSAGES;
                fence.write(&mut self.plain);
            }
            if self.plain[0] & packet::MESSAGES != 0 {
                self.plain.push(END_OF_FRAMES);
            }
            self.plain[0] |= packet::PAYLOAD;
            self.plain.extend_from_slice(self.payloads.pop().unwrap_or_default());
            let id = self.next_payload - self.payloads_waiting as u64;
            self.payloads_waiting -= 1;
            self.finish_packet(Some(id), segment, out);
        }
    }

    /// Adds new messages while the packet stays within `limit`, and returns the reliable segment among them.
    fn write_frames(&mut self, limit: usize) -> Option<u64> {
        let before = self.plain.len();
        // The channels take turns to go first, so that neither starves the other.
        if self.sent.next_sequence() % 2 == 1 {
            self.unreliable_out.write(limit, &mut self.plain);
        }
        let segment = self.reliable_out.write_new(limit - self.plain.len(), &mut self.plain);
        self.unreliable_out.write(limit, &mut self.plain);
        if self.plain.len() > before {
            self.plain[0] |= packet::MESSAGES;
        }
        segment
    }

    /// Seals the packet unless it is empty, and begins the next. Returns its cost on the wire.
    fn finish_packet(
        &mut self,
        payload: Option<PayloadId>,
        segment: Option<u64>,
        out: &mut Datagrams,
    ) -> usize {
        let flags = self.plain[0];
        if flags == 0 {
            return 0;
        }
        let length = self.cipher.seal(self.sent.next_sequence(), &self.plain, self.route, out);
        let wire_bytes = length + CARRIER_OVERHEAD;
        let in_flight = flags & packet::WANTS_ACK != 0;
        self.sent.push(SentPacket { time: self.now, wire_bytes, payload, segment, in_flight });
        self.congestion.on_sent(wire_bytes);
        self.totals.packets_sent += 1;
        self.totals.bytes_sent += self.plain.len() as u64;
        self.totals.wire_bytes_sent += length as u64;
        self.plain.clear();
        self.plain.push(0);
        wire_bytes
    }
}
