//! The client's half of replication: from payloads to a world.
//!
//! The `Subscriber` decodes each payload against the `Track` of each entity that it names, and keeps the rows.
//! It touches no world. Once a frame the `Mirror` makes the world's entities match the newest rows, except for
//! those that `prediction` has taken over. The `Playout` decides which moment of the rows to show.

mod mirror;
mod playout;
mod track;

use std::sync::Arc;

use smallvec::SmallVec;

pub(super) use self::mirror::{Mirror, Scene};
pub(super) use self::playout::Playout;
pub(super) use self::track::{Track, Tracks};
use super::protocol::{HISTORY, Header, MAX_BODY_BYTES, MAX_PART_WORDS, RunHeader, RunKind};
use super::traffic::Traffic;
use super::transport::Payload;
use crate::Result;
use crate::codec::BitReader;
use crate::codec::rice::MAX_ROWS;
use crate::codec::wire::{self, Baselines, Reach};
use crate::error::{ensure, error};
use crate::snapshot::{MAX_SLOTS, Schema, Spot};

/// A payload that is more snapshots than this behind the newest is dropped, as its baselines may have gone.
const MAX_LATENESS: u64 = 16;
/// For how many snapshots rows are kept.
pub(super) const KEPT: u64 = HISTORY as u64 + MAX_LATENESS;
/// The most parts whose fragments are gathered at once.
const MAX_ASSEMBLIES: usize = 64;

/// Which parts of one snapshot have arrived.
#[derive(Debug, Clone, Copy, Default)]
struct Progress {
    number: u64,
    parts: u128,
    /// The parts that hold the predicted entities, and all of them, once that is known.
    group: Option<u128>,
    whole: Option<u128>,
}

#[derive(Debug)]
struct Assembly {
    part: (u64, u32),
    missing: u64,
    bytes: Vec<u8>,
    sequences: Vec<u64>,
}

/// A decoded row that waits for the rest of its part to prove sound.
#[derive(Debug, Clone, Copy)]
struct Staged {
    spot: Spot,
    /// The age of its newer baseline, or zero.
    age: u8,
}

pub(super) struct Subscriber {
    schema: Arc<Schema>,
    pub tracks: Tracks,
    /// The newest snapshot of which anything has arrived, all that is predicted, and everything.
    pub newest: Option<u64>,
    pub confirmed: Option<u64>,
    pub complete: Option<u64>,
    pub traffic: Traffic,
    progress: [Progress; HISTORY],
    assemblies: Vec<Assembly>,
    staged: Vec<Staged>,
    words: Vec<u32>,
}

impl Subscriber {
    pub fn new(schema: Arc<Schema>) -> Self {
        Self {
            tracks: Tracks::new(&schema),
            newest: None,
            confirmed: None,
            complete: None,
            traffic: Traffic::new(&schema),
            progress: [Progress::default(); HISTORY],
            assemblies: Vec::new(),
            staged: Vec::new(),
            words: Vec::new(),
            schema,
        }
    }

    /// Takes a payload, and passes `keep` the packets to acknowledge. After an error no track has changed.
    pub fn receive(&mut self, payload: Payload<'_>, mut keep: impl FnMut(u64)) -> Result<()> {
        let (header, body) = Header::read(payload.bytes, self.newest)?;
        if self.newest.is_some_and(|newest| header.number + MAX_LATENESS < newest) {
            return Ok(());
        }
        match header.fragment {
            None => self.read_part(header, body).map(|()| keep(payload.sequence)),
            Some(fragment) => {
                let Some(assembly) = self.assemble(header, fragment, body, payload.sequence)? else {
                    return Ok(());
                };
                self.read_part(header, &assembly.bytes)
                    .map(|()| assembly.sequences.into_iter().for_each(keep))
            }
        }
    }

    /// Returns the part if this fragment completes it.
    fn assemble(
        &mut self,
        header: Header,
        (index, count): (u32, u32),
        body: &[u8],
        sequence: u64,
    ) -> Result<Option<Assembly>> {
        let (part, is_last) = ((header.number, header.part), index + 1 == count);
        ensure!(
            body.len() == MAX_BODY_BYTES || is_last && body.len() < MAX_BODY_BYTES,
            Corrupt,
            "a fragment has {} bytes",
            body.len()
        );
        let position =
            self.assemblies.iter().position(|assembly| assembly.part == part).unwrap_or_else(|| {
                self.assemblies.drain(..(self.assemblies.len() + 1).saturating_sub(MAX_ASSEMBLIES));
                let missing = u64::MAX >> (u64::BITS - count);
                self.assemblies.push(Assembly { part, missing, bytes: Vec::new(), sequences: Vec::new() });
                self.assemblies.len() - 1
            });
        let assembly = &mut self.assemblies[position];
        ensure!(assembly.missing >> index & 1 != 0, Corrupt, "a fragment comes twice");
        let start = index as usize * MAX_BODY_BYTES;
        assembly.bytes.resize(assembly.bytes.len().max(start + body.len()), 0);
        assembly.bytes[start..][..body.len()].copy_from_slice(body);
        assembly.sequences.push(sequence);
        assembly.missing &= !(1 << index);
        Ok((assembly.missing == 0).then(|| self.assemblies.remove(position)))
    }

    fn read_part(&mut self, header: Header, mut body: &[u8]) -> Result<()> {
        self.staged.clear();
        self.words.clear();
        while !body.is_empty() {
            body = &body[self.read_run(header.number, body)?..];
        }
        self.tracks.check_room(self.staged.iter().map(|staged| staged.spot))?;
        let mut rows = self.words.as_slice();
        for &Staged { spot, age } in &self.staged {
            let row = rows
                .split_off(..self.schema.layouts[spot.replicator as usize].width)
                .expect("each has a row");
            self.tracks.insert(spot, header.number, row, age.into());
        }
        self.note_part(header);
        Ok(())
    }

    /// Returns the run's size.
    fn read_run(&mut self, number: u64, bytes: &[u8]) -> Result<usize> {
        let mut reader = BitReader::new(bytes);
        let run = RunHeader::read(&mut reader)?;
        let replicator = run.replicator;
        let layout = self
            .schema
            .layouts
            .get(replicator)
            .ok_or_else(|| error!(Corrupt, "there is no replicator {replicator}"))?;
        ensure!(
            (run.slots[run.count - 1] as usize) < MAX_SLOTS,
            Corrupt,
            "a run names a slot beyond {MAX_SLOTS}"
        );
        let (start, end) = (self.words.len(), self.words.len() + run.count * layout.width);
        ensure!(end <= MAX_PART_WORDS, Corrupt, "a part holds more than {MAX_PART_WORDS} words");
        self.words.resize(end, 0);

        let mut baselines = [Baselines { newer: &[], older: &[], reach: Reach::new(0, 0) }; MAX_ROWS];
        for ((slot, age, spacing), from) in run.entries().zip(&mut baselines) {
            let spot = Spot { replicator: replicator as u32, slot };
            self.staged.push(Staged { spot, age });
            if run.kind == RunKind::Delta {
                let row = |age: u8| {
                    let found = self.tracks.get(spot).and_then(|track| track.at(number - u64::from(age)));
                    found
                        .map(|(_, row)| row)
                        .ok_or_else(|| error!(Corrupt, "a run names a baseline that was never acknowledged"))
                };
                *from = Baselines {
                    newer: row(age)?,
                    older: row(age + spacing)?,
                    reach: Reach::new(age, spacing),
                };
            }
        }
        let mut spent = SmallVec::<[(u16, u32); 16]>::new();
        if run.kind != RunKind::Gone {
            let baselines = &baselines[..if run.kind == RunKind::Delta { run.count } else { 0 }];
            wire::decode(&mut reader, baselines, layout.width, &mut self.words[start..], |column, bits| {
                spent.push((column, bits))
            })?;
        }
        let size = reader.finish()?;
        let counts = self.traffic.count_run(replicator, size, run.count);
        for (column, bits) in spent {
            counts[usize::from(layout.columns[usize::from(column)].field)] += u64::from(bits);
        }
        Ok(size)
    }

    fn note_part(&mut self, Header { number, part, closes_group, closes_snapshot, .. }: Header) {
        let progress = &mut self.progress[number as usize % HISTORY];
        if progress.number != number {
            *progress = Progress { number, ..Progress::default() };
            self.traffic.snapshots += 1;
        }
        let so_far = u128::MAX >> (u128::BITS - 1 - part);
        progress.parts |= 1 << part;
        progress.group = progress.group.or(closes_group.then_some(so_far));
        progress.whole = progress.whole.or(closes_snapshot.then_some(so_far));
        let if_arrived =
            |needed: Option<u128>| needed.filter(|needed| progress.parts & needed == *needed).map(|_| number);
        self.confirmed = self.confirmed.max(if_arrived(progress.group));
        self.complete = self.complete.max(if_arrived(progress.whole));
        self.newest = self.newest.max(Some(number));
    }
}
