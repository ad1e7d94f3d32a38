//! One session between a server and a client, which is the same on both sides.
//!
//! A connection owns its keys, its acks, its send rate and its message queues, and touches nothing else, so
//! separate connections can be filled on separate threads. Its endpoint hands it datagrams (`receive`), has it
//! write its own (`transmit`), and turns what `liveness` says into events.

mod congestion;
mod fence;
mod inbox;
mod liveness;
mod packet;
mod receive;
mod received;
mod reliable;
mod rtt;
mod sent;
mod transmit;
mod unreliable;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use self::congestion::{Bucket, Congestion};
pub use self::fence::Fence;
use self::fence::Fences;
use self::inbox::Inbox;
pub(super) use self::liveness::Change;
use self::liveness::Liveness;
pub(super) use self::receive::Arrival;
use self::received::Received;
use self::reliable::{ReliableReceiver, ReliableSender};
use self::rtt::Rtt;
use self::sent::Sent;
use self::unreliable::{UnreliableReceiver, UnreliableSender};
use super::cipher::{Cipher, MAX_SEQUENCE, Route};
use super::datagram::CARRIER_OVERHEAD;
use super::{
    Address, ClientId, Disconnect, DisconnectKind, Limits, MAX_MESSAGE_BYTES, MAX_PAYLOAD_BYTES, PayloadId,
};
use crate::Result;
use crate::error::ensure;

/// About what a packet costs on the wire besides its payload.
const PACKET_OVERHEAD: usize = CARRIER_OVERHEAD + 20;

/// The most that a packet must hold besides its payload: the flags and a fence.
pub(super) const PAYLOAD_OVERHEAD: usize = 1 + packet::FENCE_BYTES;

/// How a message travels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    /// It arrives once, in order.
    Reliable,
    /// It arrives at most once, in any order.
    Unreliable,
}

/// What one packet brought for the layer above.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Payload<'a> {
    /// The client whose connection it came on.
    pub client: ClientId,
    /// The packet's number, for [`Connection::acknowledge`]. A packet that was sent later has a higher one.
    pub sequence: u64,
    /// What the other side gave to [`Connection::send_payload`].
    pub bytes: &'a [u8],
}

/// What became of a payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// What [`Connection::send_payload`] returned.
    pub payload: PayloadId,
    /// If true, the other side kept it. If false it probably did not, but its acks may have been lost instead.
    pub acked: bool,
}

/// A connection's measurements.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct ConnectionStats {
    /// The smoothed round-trip time.
    pub rtt: Duration,
    /// The mean difference between consecutive round trips.
    pub jitter: Duration,
    /// The share of about the last hundred packets that was not acknowledged.
    pub loss: f32,
    /// Whether the link is queueing or dropping because too much is sent.
    pub congested: bool,
    /// The bytes a second that the link is trusted with.
    pub send_rate: u64,
    /// Packets sent.
    pub packets_sent: u64,
    /// Authentic packets received, without duplicates.
    pub packets_received: u64,
    /// Packets sent and given up as lost.
    pub packets_lost: u64,
    /// Bytes sent, before encryption: flags, acks, messages and payloads.
    pub bytes_sent: u64,
    /// Bytes received, after decryption.
    pub bytes_received: u64,
    /// Bytes of the datagrams sent, which add a sequence number and an authentication tag.
    pub wire_bytes_sent: u64,
    /// Bytes of the datagrams received.
    pub wire_bytes_received: u64,
    /// Bytes of reliable messages that wait to be sent or acknowledged.
    pub queued_bytes: usize,
}

/// An encrypted session that carries payloads and messages.
pub struct Connection {
    client: ClientId,
    cipher: Cipher,
    pub(super) route: Route,
    now: Duration,
    limits: Limits,
    liveness: Liveness,
    /// What a client may still send. A client does not limit its server.
    inflow: Option<Bucket>,
    received: Received,
    sent: Sent,
    rtt: Rtt,
    congestion: Congestion,
    reliable_out: ReliableSender,
    reliable_in: ReliableReceiver,
    unreliable_out: UnreliableSender,
    unreliable_in: UnreliableReceiver,
    fences_out: Fences,
    fences_in: Fences,
    /// The payloads that wait for `transmit`, of which the last is `next_payload - 1`.
    payloads: Inbox,
    payloads_waiting: usize,
    next_payload: PayloadId,
    deliveries: VecDeque<Delivery>,
    /// The packet that is being written.
    plain: Vec<u8>,
    totals: ConnectionStats,
}

impl Connection {
    pub(super) fn new(
        client: ClientId,
        cipher: Cipher,
        address: Address,
        limits: Limits,
        now: Duration,
    ) -> Self {
        Self {
            client,
            cipher,
            route: Route { address, labelled: true },
            now,
            limits,
            liveness: Liveness::new(now),
            inflow: None,
            received: Received::new(),
            sent: Sent::default(),
            rtt: Rtt::default(),
            congestion: Congestion::new(&limits, now),
            reliable_out: ReliableSender::default(),
            reliable_in: ReliableReceiver::default(),
            unreliable_out: UnreliableSender::default(),
            unreliable_in: UnreliableReceiver::default(),
            fences_out: Fences::default(),
            fences_in: Fences::default(),
            payloads: Inbox::default(),
            payloads_waiting: 0,
            next_payload: 0,
            deliveries: VecDeque::new(),
            plain: Vec::new(),
            totals: ConnectionStats::default(),
        }
    }

    /// The other side's address.
    pub fn address(&self) -> Address {
        self.route.address
    }

    /// Whether the other side has been silent for longer than the time-out, and may yet return.
    pub fn is_interrupted(&self) -> bool {
        self.liveness.is_interrupted()
    }

    /// Queues one packet of at most [`MAX_PAYLOAD_BYTES`]. It is sent once, whatever the allowance, and
    /// [`Self::poll_delivery`] later tells its fate.
    pub fn send_payload(&mut self, payload: &[u8]) -> Result<PayloadId> {
        let length = payload.len();
        ensure!(
            length <= MAX_PAYLOAD_BYTES,
            InvalidArgument,
            "the payload has {length} bytes; a packet holds {MAX_PAYLOAD_BYTES}"
        );
        self.payloads.push(length, [payload]);
        self.payloads_waiting += 1;
        self.next_payload += 1;
        Ok(self.next_payload - 1)
    }

    /// What the next [`Self::send_payload`] will return.
    pub fn next_payload_id(&self) -> PayloadId {
        self.next_payload
    }

    /// Tells the sender that the payload with this [`Payload::sequence`] was decoded and kept.
    pub fn acknowledge(&mut self, sequence: u64) {
        self.received.keep(sequence, true, self.now);
    }

    /// The next payload whose fate is known. Each is reported once.
    pub fn poll_delivery(&mut self) -> Option<Delivery> {
        self.deliveries.pop_front()
    }

    /// Queues a message of at most [`MAX_MESSAGE_BYTES`]. It fails when the channel's queue is full.
    pub fn send_message(&mut self, channel: Channel, message: &[u8]) -> Result<()> {
        let length = message.len();
        ensure!(
            length <= MAX_MESSAGE_BYTES,
            InvalidArgument,
            "the message has {length} bytes; the most is {MAX_MESSAGE_BYTES}"
        );
        self.check_room(channel, length)?;
        match channel {
            Channel::Reliable => self.reliable_out.push(message),
            Channel::Unreliable => self.unreliable_out.queue.push(length, [message]),
        }
        Ok(())
    }

    /// Fails if the channel's queue cannot take `length` more bytes.
    pub(in crate::net) fn check_room(&self, channel: Channel, length: usize) -> Result<()> {
        let (queued, full) = match channel {
            Channel::Reliable => {
                let queued = self.reliable_out.queued_bytes();
                (queued, queued + length > self.limits.max_queued_bytes)
            }
            Channel::Unreliable => {
                (self.unreliable_out.queue.unread_bytes(), self.unreliable_out.queue.is_full())
            }
        };
        ensure!(
            !full,
            LimitReached,
            "{queued} bytes of messages already wait for {}; send less, or wait until the link catches up",
            self.route.address
        );
        Ok(())
    }

    /// The next message that has arrived. Reliable ones come first.
    pub fn poll_message(&mut self) -> Option<(Channel, &[u8])> {
        match self.reliable_in.inbox.pop() {
            Some(message) => Some((Channel::Reliable, message)),
            None => Some((Channel::Unreliable, self.unreliable_in.inbox.pop()?)),
        }
    }

    /// The hello or the welcome, which is the first reliable message.
    pub(super) fn poll_greeting(&mut self) -> Option<&[u8]> {
        self.reliable_in.inbox.pop()
    }

    /// How many more bytes of payloads the link can take now. Waiting messages have a claim on up to half
    /// of the link. It is zero while nothing gets through.
    pub fn allowance(&mut self, now: Duration) -> usize {
        self.now = self.now.max(now);
        if self.is_stalled() {
            return 0;
        }
        let credit = self.congestion.credit(self.now);
        let wire_bytes = (credit - self.waiting_message_bytes().min(credit / 2))
            .saturating_sub(self.waiting_payload_bytes());
        wire_bytes.saturating_sub(wire_bytes.div_ceil(MAX_PAYLOAD_BYTES + PACKET_OVERHEAD) * PACKET_OVERHEAD)
    }

    /// The measurements so far.
    pub fn stats(&self) -> ConnectionStats {
        ConnectionStats {
            rtt: self.rtt.smoothed,
            jitter: self.rtt.jitter,
            congested: self.congestion.is_congested(),
            send_rate: self.congestion.rate(),
            queued_bytes: self.reliable_out.queued_bytes(),
            ..self.totals
        }
    }

    pub(super) fn set_timeouts(&mut self, timeout: Duration, grace: Duration) {
        self.liveness.set_timeouts(timeout, grace);
    }

    pub(super) fn cap_send_rate(&mut self, rate: u64) {
        self.congestion.cap(rate);
    }

    /// How long ago the last authentic packet came.
    pub(super) fn silence(&self, now: Duration) -> Duration {
        self.liveness.silence(now)
    }

    /// The next change in whether the other side is there.
    pub(super) fn poll_change(&mut self, now: Duration) -> Option<Change> {
        self.now = self.now.max(now);
        // The margin is more than one frame can send.
        if self.sent.next_sequence() > MAX_SEQUENCE - u64::from(u32::MAX) {
            let reason =
                Disconnect::new(DisconnectKind::TimedOut, "the session has used up its packet numbers");
            return Some(Change::Ended(reason));
        }
        self.liveness.poll(self.now)
    }

    /// Whether nothing gets through.
    pub(in crate::net) fn is_stalled(&self) -> bool {
        self.liveness.is_stalled(self.now, self.rtt.silence_patience())
    }

    fn waiting_payload_bytes(&self) -> usize {
        self.payloads.unread_bytes() + self.payloads_waiting * PACKET_OVERHEAD
    }

    fn waiting_message_bytes(&self) -> usize {
        self.reliable_out.sendable_bytes()
            + self.reliable_out.lost_segments() * MAX_PAYLOAD_BYTES
            + self.unreliable_out.queue.unread_bytes()
    }
}

impl ConnectionStats {
    /// Sums the counts, and keeps the worse of the rest.
    pub(in crate::net) fn add(&mut self, other: &Self) {
        (self.rtt, self.jitter, self.loss) =
            (self.rtt.max(other.rtt), self.jitter.max(other.jitter), self.loss.max(other.loss));
        self.congested |= other.congested;
        self.send_rate += other.send_rate;
        self.packets_sent += other.packets_sent;
        self.packets_received += other.packets_received;
        self.packets_lost += other.packets_lost;
        self.bytes_sent += other.bytes_sent;
        self.bytes_received += other.bytes_received;
        self.wire_bytes_sent += other.wire_bytes_sent;
        self.wire_bytes_received += other.wire_bytes_received;
        self.queued_bytes += other.queued_bytes;
    }

    fn record_fate(&mut self, lost: bool) {
        self.packets_lost += u64::from(lost);
        self.loss += (f32::from(lost) - self.loss) / 100.0;
    }
}
