//! Packs one client's runs into payloads, and remembers what each held until its fate is known.

use std::collections::VecDeque;
use std::ops::Range;

use super::view::prefetch_bytes;
use crate::net::protocol::{Header, MAX_BODY_BYTES, MAX_HEADER_BYTES, MAX_PART_WORDS, MAX_PARTS, RunKind};
use crate::net::traffic::Traffic;
use crate::net::transport::{Connection, PayloadId};

/// The most parts remembered for a client. An acknowledgement of an earlier one is ignored, as if lost.
const MAX_IN_FLIGHT: usize = 4096;

/// An encoded run.
pub(super) struct Run<'a> {
    pub replicator: usize,
    pub kind: RunKind,
    pub count: usize,
    /// How many words it decodes to.
    pub words: usize,
    pub bytes: &'a [u8],
    pub spent: &'a [(u16, u32)],
}

impl Run<'_> {
    pub(super) fn with<'a>(self, bytes: &'a [u8], spent: &'a [(u16, u32)]) -> Run<'a> {
        Run { bytes, spent, ..self }
    }
}

/// The entities of one chunk that a part spoke of.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mention {
    pub replicator: u32,
    pub chunk: u32,
    pub mask: u64,
}

#[derive(Debug)]
struct SentPart {
    payloads: Range<PayloadId>,
    unresolved: u32,
    number: u64,
    /// Counted from the first mention ever made.
    mentions: Range<u64>,
}

/// The parts that a client has neither acknowledged nor lost.
#[derive(Debug, Default)]
pub(super) struct InFlight {
    parts: VecDeque<SentPart>,
    mentions: VecDeque<Mention>,
    forgotten: u64,
}

impl InFlight {
    /// The position that the next mention will have.
    pub(super) fn end(&self) -> u64 {
        self.forgotten + self.mentions.len() as u64
    }

    pub(super) fn mentions(&self, range: Range<u64>) -> impl Iterator<Item = Mention> {
        self.mentions
            .range((range.start - self.forgotten) as usize..(range.end - self.forgotten) as usize)
            .copied()
    }

    /// Fetches the oldest entries, which acknowledgements will name, and the room after the newest.
    pub(super) fn prefetch(&self) {
        fn ends<T>(queue: &VecDeque<T>) {
            queue.front().into_iter().chain(queue.back()).for_each(|item| prefetch_bytes(item, 192));
        }
        ends(&self.parts);
        ends(&self.mentions);
    }

    /// Notes a payload's fate, and returns the number and mentions of its part.
    pub(super) fn resolve(&mut self, payload: PayloadId) -> Option<(u64, Range<u64>)> {
        let index = self.parts.partition_point(|part| part.payloads.end <= payload);
        let part = self.parts.get_mut(index).filter(|part| part.payloads.contains(&payload))?;
        part.unresolved = part.unresolved.saturating_sub(1);
        Some((part.number, part.mentions.clone()))
    }

    pub(super) fn trim(&mut self) {
        while let Some(part) = self.parts.front()
            && (part.unresolved == 0 || self.parts.len() > MAX_IN_FLIGHT)
        {
            self.mentions.drain(..(part.mentions.end - self.forgotten) as usize);
            self.forgotten = part.mentions.end;
            self.parts.pop_front();
        }
    }
}

/// Where one client's snapshot goes.
pub(super) struct Destination<'a> {
    pub connection: &'a mut Connection,
    pub in_flight: &'a mut InFlight,
    pub traffic: &'a mut Traffic,
    pub short_number: bool,
}

/// One snapshot on its way to one client.
pub(super) struct Parts<'a> {
    to: Destination<'a>,
    header: Header,
    /// Room for a header, then the runs of the current part.
    buffer: &'a mut Vec<u8>,
    words: usize,
    first_mention: u64,
    /// The bytes and entity states written so far.
    pub bytes: usize,
    pub states: usize,
    /// No run is started after this many bytes.
    pub limit: usize,
    withheld: bool,
}

impl<'a> Parts<'a> {
    pub(super) fn new(to: Destination<'a>, number: u64, buffer: &'a mut Vec<u8>) -> Self {
        buffer.resize(MAX_HEADER_BYTES, 0);
        let (header, first_mention) = (Header { number, ..Header::default() }, to.in_flight.end());
        Self {
            to,
            header,
            buffer,
            words: 0,
            first_mention,
            bytes: 0,
            states: 0,
            limit: usize::MAX,
            withheld: false,
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= self.limit || self.header.part + 1 >= MAX_PARTS
    }

    /// Notes that something due was left out.
    pub(super) fn withhold(&mut self) {
        self.withheld = true;
    }

    /// Marks the end of the predicted entities.
    pub(super) fn close_group(&mut self) {
        self.header.closes_group = !self.withheld;
    }

    #[inline]
    pub(super) fn push(&mut self, run: Run, chunks: impl Iterator<Item = (usize, u64)>) {
        let body = self.buffer.len() - MAX_HEADER_BYTES;
        if body > 0 && (body + run.bytes.len() > MAX_BODY_BYTES || self.words + run.words > MAX_PART_WORDS) {
            self.send();
        }
        self.buffer.extend_from_slice(run.bytes);
        self.words += run.words;
        self.bytes += run.bytes.len();
        self.states += if run.kind == RunKind::Gone { 0 } else { run.count };
        let counts = self.to.traffic.count_run(run.replicator, run.bytes.len(), run.count);
        run.spent.iter().for_each(|&(field, bits)| counts[usize::from(field)] += u64::from(bits));
        for (chunk, mask) in chunks {
            self.to.in_flight.mentions.push_back(Mention {
                replicator: run.replicator as u32,
                chunk: chunk as u32,
                mask,
            });
        }
    }

    /// Sends the last part, which goes even when empty: it tells the client that nothing changed.
    /// Returns the snapshot's size.
    pub(super) fn finish(mut self) -> usize {
        self.header.closes_snapshot = !self.withheld;
        self.to.traffic.snapshots += 1;
        self.to.traffic.partial_snapshots += u64::from(self.withheld);
        self.send();
        self.bytes
    }

    fn send(&mut self) {
        let body = self.buffer.len() - MAX_HEADER_BYTES;
        let count = body.div_ceil(MAX_BODY_BYTES).max(1);
        let mut payloads = 0..0;
        for index in 0..count {
            let fragment = (count > 1).then_some((index as u32, count as u32));
            let mut header = [0; MAX_HEADER_BYTES + 8];
            let size = Header { fragment, ..self.header }.write(self.to.short_number, &mut header);
            // A later fragment's header overwrites the end of the one before, which has gone by then.
            let start = MAX_HEADER_BYTES + index * MAX_BODY_BYTES;
            let end = self.buffer.len().min(start + MAX_BODY_BYTES);
            self.buffer[start - size..start].copy_from_slice(&header[..size]);
            let id = self
                .to
                .connection
                .send_payload(&self.buffer[start - size..end])
                .expect("a fragment fits a payload");
            payloads = if index == 0 { id } else { payloads.start }..id + 1;
            self.bytes += size;
        }
        let mentions = self.first_mention..self.to.in_flight.end();
        self.first_mention = mentions.end;
        let number = self.header.number;
        self.to.in_flight.parts.push_back(SentPart { payloads, unresolved: count as u32, number, mentions });
        self.header = Header { number, part: self.header.part + 1, ..Header::default() };
        self.buffer.truncate(MAX_HEADER_BYTES);
        self.words = 0;
    }
}
