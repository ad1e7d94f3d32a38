//! Feeds a replay's rows to a client's tracks, at any speed and from any tick.

use super::ReplayInfo;
use super::format::{Contents, kind};
use crate::Result;
use crate::codec::Simd;
use crate::error::ensure;
use crate::net::exchange::{self, Moment};
use crate::net::protocol::number_of;
use crate::net::subscriber::Tracks;
use crate::net::terms::{Terms, Welcome};
use crate::snapshot::{MAX_SLOTS, Schema, Snapshot, Spot};

const MAX_SPEED: f32 = 1000.0;

pub(in crate::net) struct Player {
    file: Vec<u8>,
    contents: Contents,
    /// The index of the next record.
    next: usize,
    /// The snapshot that the tracks have, and room for the next.
    snapshots: [Snapshot; 2],
    pub position: Moment,
    pub speed: f32,
    sought: Option<u64>,
    /// Whether the world has only stand-ins for the game's types, and so is given no RPC.
    pub is_stand_in: bool,
}

impl Player {
    pub fn new(file: Vec<u8>) -> Result<Self> {
        let contents = Contents::read(&file)?;
        let first = contents.info.first_tick;
        Ok(Self {
            file,
            contents,
            next: 0,
            snapshots: Default::default(),
            position: Moment::new(first, 0.0),
            speed: 1.0,
            sought: Some(first),
            is_stand_in: false,
        })
    }

    pub fn info(&self) -> &ReplayInfo {
        &self.contents.info
    }

    pub fn terms(&self) -> &Terms {
        &self.contents.terms
    }

    /// Fails unless a world with these terms can play it.
    pub fn check(&self, terms: &Terms) -> Result<()> {
        let places = ["in the replay", "in this world"];
        if self.is_stand_in {
            self.terms().of_state().check(&terms.of_state(), places)
        } else {
            self.terms().check(terms, places)
        }
    }

    pub fn welcome(&self) -> Welcome {
        self.contents.welcome
    }

    pub fn set_speed(&mut self, speed: f32) -> Result<()> {
        ensure!(
            (0.0..=MAX_SPEED).contains(&speed),
            InvalidArgument,
            "the speed is {speed}; it must be from 0 to {MAX_SPEED}"
        );
        self.speed = speed;
        Ok(())
    }

    pub fn seek(&mut self, tick: u64) {
        self.sought = Some(tick.clamp(self.info().first_tick, self.info().last_tick));
    }

    /// The tick of the snapshot that the tracks have.
    pub fn tick(&self) -> u64 {
        self.snapshots[0].tick()
    }

    pub fn is_running(&self) -> bool {
        self.speed > 0.0 && self.position.tick.cast_unsigned() < self.info().last_tick
    }

    /// Moves on by `ticks` at its speed, and passes on the messages on the way. Returns whether it jumped.
    pub fn advance(
        &mut self,
        ticks: f64,
        (schema, tracks): (&Schema, &mut Tracks),
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let (sought, end) = (self.sought.take(), Moment::new(self.info().last_tick, 0.0));
        let moved = self.position.plus(ticks * f64::from(self.speed));
        self.position =
            sought.map_or(if moved.since(end) < 0.0 { moved } else { end }, |tick| Moment::new(tick, 0.0));
        let (tick, interval) = (self.position.tick.cast_unsigned(), self.info().send_interval);
        let records = &self.contents.records;
        let until = records.partition_point(|record| record.tick <= tick);
        if sought.is_some() {
            self.next =
                records[..until].iter().rposition(|record| record.kind == kind::KEYFRAME).unwrap_or(0);
        }
        let mut levels = None;
        for record in &records[std::mem::replace(&mut self.next, until)..until] {
            let bytes = &self.file[record.bytes.clone()];
            match record.kind {
                kind::MESSAGE if bytes[0] == exchange::kind::LEVELS => levels = Some(bytes),
                kind::MESSAGE if self.is_stand_in || sought.is_some_and(|tick| record.tick < tick) => {}
                kind::MESSAGE => take(bytes)?,
                kind => {
                    let [last, next] = &mut self.snapshots;
                    next.read_delta(if kind == kind::KEYFRAME { Snapshot::EMPTY } else { last }, bytes)?;
                    ensure!(
                        next.tick() == record.tick,
                        Corrupt,
                        "the snapshot of tick {} is of another",
                        record.tick
                    );
                    check_shape(schema, next)?;
                    if sought.is_none() {
                        insert_changes(schema, tracks, [last, next], interval);
                    }
                    self.snapshots.swap(0, 1);
                }
            }
        }
        if sought.is_some() {
            tracks.restart(number_of(self.tick(), interval));
            insert_changes(schema, tracks, [Snapshot::EMPTY, &self.snapshots[0]], interval);
        }
        levels.map_or(Ok(()), take).map(|()| sought.is_some())
    }
}

fn check_shape(schema: &Schema, snapshot: &Snapshot) -> Result<()> {
    let fits = |(block, width): (&[u32], usize)| {
        block.len().is_multiple_of(width) && block.len() / width <= MAX_SLOTS
    };
    let mut blocks = snapshot.blocks().zip(schema.layouts.iter().map(|layout| layout.width));
    ensure!(
        snapshot.blocks().len() == schema.layouts.len() && blocks.all(fits),
        Corrupt,
        "a snapshot does not fit the replicators"
    );
    Ok(())
}

fn insert_changes(schema: &Schema, tracks: &mut Tracks, [last, next]: [&Snapshot; 2], interval: u32) {
    let number = number_of(next.tick(), interval);
    let age = if last == Snapshot::EMPTY { 0 } else { number - number_of(last.tick(), interval) };
    for (index, (layout, block)) in schema.layouts.iter().zip(next.blocks()).enumerate() {
        let (before, width) = (last.prefix(index, block.len()), layout.width);
        let mut inserted = None;
        let mut insert = |word: usize| {
            let slot = word / width;
            if inserted.replace(slot) != Some(slot) {
                tracks.insert(
                    Spot { replicator: index as u32, slot: slot as u32 },
                    number,
                    &block[slot * width..][..width],
                    age,
                );
            }
        };
        Simd::best()
            .changed_words(before, &block[..before.len()], &mut insert)
            .expect("the lengths are the same");
        (before.len()..block.len()).step_by(width).filter(|&word| block[word] != 0).for_each(insert);
    }
}
