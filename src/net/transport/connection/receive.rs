//! A datagram's way into a connection.

use std::time::Duration;

use super::congestion::Bucket;
use super::packet::{self, Ack, Frame};
use super::{Connection, Delivery, Payload};
use crate::Result;
use crate::error::ensure;
use crate::net::transport::cipher::{Envelope, MAX_SEQUENCE, Opened, kind};
use crate::net::transport::datagram::CARRIER_OVERHEAD;
use crate::net::transport::wire::Reader;
use crate::net::transport::{Disconnect, DisconnectKind};

/// A client may send this many seconds of its rate at once, and is dropped when it is as far again over.
const INFLOW_BURST_SECONDS: f64 = 2.0;

/// A packet counts as at least this long, because it takes time to handle however short it is.
const MIN_INFLOW_BYTES: usize = 250;

/// What an authentic datagram, or a copy of one, turned out to be.
pub enum Arrival<'a> {
    /// A duplicate, or too old, or over the rate limit.
    Ignored,
    Packet(Option<Payload<'a>>),
    Probe(u64),
    /// The other side ended the connection.
    Closed(Disconnect),
    /// The other side misbehaved, and the connection must end.
    Faulty(Disconnect),
}

impl Connection {
    /// Holds the other side to the configured receive rate.
    pub(in crate::net::transport) fn limit_inflow(&mut self) {
        self.inflow = Some(Bucket::new(f64::MAX, self.now));
    }

    /// An error means that the datagram is not authentic, and that nothing has changed.
    pub(in crate::net::transport) fn receive<'a>(
        &mut self,
        now: Duration,
        envelope: Envelope<'a>,
    ) -> Result<Arrival<'a>> {
        let (sequence, wire_bytes) = (envelope.sequence, envelope.wire_bytes);
        let is_packet = envelope.kind == kind::PACKET;
        ensure!(
            !is_packet || sequence <= MAX_SEQUENCE,
            Corrupt,
            "the sequence number {sequence} is out of range"
        );
        let plain = match self.cipher.open(envelope)? {
            Opened::Probe(value) => return Ok(Arrival::Probe(value)),
            Opened::Packet(plain) if self.received.is_new(sequence) => plain,
            Opened::Packet(_) => return Ok(Arrival::Ignored),
        };
        self.now = self.now.max(now);
        self.received.see(sequence);
        self.liveness.on_heard(self.now);
        self.totals.packets_received += 1;
        self.totals.bytes_received += plain.len() as u64;
        self.totals.wire_bytes_received += wire_bytes as u64;
        if let Some(verdict) = self.charge_inflow(wire_bytes) {
            return Ok(verdict);
        }
        Ok(self.read_packet(sequence, Reader(plain)).unwrap_or_else(|cause| {
            Arrival::Faulty(Disconnect::new(DisconnectKind::ProtocolViolation, cause.message()))
        }))
    }

    /// Returns what to do instead of reading the packet, if it is over the limit.
    fn charge_inflow(&mut self, wire_bytes: usize) -> Option<Arrival<'static>> {
        let inflow = self.inflow.as_mut()?;
        let rate = self.limits.receive_rate;
        let burst = rate as f64 * INFLOW_BURST_SECONDS;
        inflow.fill(self.now, rate as f64, burst);
        inflow.balance -= (wire_bytes + CARRIER_OVERHEAD).max(MIN_INFLOW_BYTES) as f64;
        if inflow.balance < -burst {
            let message = format!("the limit is {rate} bytes a second");
            return Some(Arrival::Faulty(Disconnect::new(DisconnectKind::Flooding, message)));
        }
        (inflow.balance < 0.0).then_some(Arrival::Ignored)
    }

    fn read_packet<'a>(&mut self, sequence: u64, mut reader: Reader<'a>) -> Result<Arrival<'a>> {
        let flags = reader.u8()?;
        if flags & packet::CLOSE != 0 {
            return packet::read_close(reader).map(Arrival::Closed);
        }
        if let Some(ack) = packet::read_ack(flags, &mut reader)? {
            self.apply_ack(ack)?;
        }
        let taken = flags & packet::MESSAGES == 0 || self.read_frames(sequence, &mut reader)?;
        let has_payload = flags & packet::PAYLOAD != 0;
        ensure!(
            has_payload || reader.0.is_empty(),
            Corrupt,
            "{} bytes follow the packet's end",
            reader.0.len()
        );
        if taken && !has_payload {
            self.received.keep(sequence, flags & packet::WANTS_ACK != 0, self.now);
        }
        // An ack covers the whole packet, so a payload is withheld if the segment beside it found no room.
        let payload = Payload { client: self.client, sequence, bytes: reader.0 };
        Ok(Arrival::Packet((taken && has_payload).then_some(payload)))
    }

    /// Returns whether every reliable segment was taken.
    fn read_frames(&mut self, sequence: u64, reader: &mut Reader<'_>) -> Result<bool> {
        let mut taken = true;
        while let Some(frame) = Frame::read(reader)? {
            match frame {
                Frame::Segment { number, bytes } => taken &= self.reliable_in.receive(number, bytes)?,
                Frame::Whole(message) => self.unreliable_in.receive_whole(message),
                Frame::Fragment(fragment) => self.unreliable_in.receive_fragment(sequence, fragment)?,
                Frame::Fence { groups, end } => self.fences_in.note(groups, end, self.reliable_in.received),
            }
        }
        Ok(taken)
    }

    fn apply_ack(&mut self, ack: Ack<'_>) -> Result<()> {
        let newest_sent = self.sent.apply(ack, |packet| {
            self.totals.record_fate(false);
            self.congestion.on_acked(packet.wire_bytes);
            self.deliveries.extend(packet.payload.map(|payload| Delivery { payload, acked: true }));
            if let Some(segment) = packet.segment {
                self.reliable_out.on_acked(segment);
            }
        })?;
        let Some(sent) = newest_sent else { return Ok(()) };
        self.liveness.on_acked(self.now);
        // The largest delay stands for "this or more", which measures nothing.
        if ack.delay_ms < u8::MAX {
            let sample = self.rtt.sample(self.now - sent, Duration::from_millis(ack.delay_ms.into()));
            self.congestion.on_rtt_sample(self.now, sample, &self.rtt);
        }
        Ok(())
    }
}
