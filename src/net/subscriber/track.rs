//! The recent rows of each of the server's slots.

use rustc_hash::FxHashSet;

use super::KEPT;
use crate::Result;
use crate::ecs::Entity;
use crate::error::ensure;
use crate::snapshot::{CHUNK, Schema, Spot};

/// Old rows are dropped this many at a time.
const PRUNED_TOGETHER: usize = 16;
/// The row that was applied last is kept until this many have come after it.
const MAX_ROWS: usize = 256;

/// One slot. A row holds from its snapshot until the next row's, and one of zeros says that the entity is gone.
#[derive(Debug, Default)]
pub(in crate::net) struct Track {
    /// Ascending.
    numbers: Vec<u64>,
    words: Vec<u32>,
    width: usize,
    /// The local entity, and the network id that it stands for. Null and zero if there is none.
    pub entity: Entity,
    pub id: u32,
    /// The snapshot of the row that the entity was last given.
    pub applied: Option<u64>,
    /// It is left to prediction.
    pub is_predicted: bool,
    /// It is in the playout's list.
    pub is_moving: bool,
    is_dirty: bool,
}

impl Track {
    #[inline]
    fn entry(&self, index: usize) -> Option<(u64, &[u32])> {
        Some((*self.numbers.get(index)?, &self.words[index * self.width..][..self.width]))
    }

    /// How many rows are of snapshot `number` or an earlier one. It is nearly always one of the last.
    #[inline]
    fn count_until(&self, number: u64) -> usize {
        self.numbers.iter().rposition(|&other| other <= number).map_or(0, |index| index + 1)
    }

    /// The row that held in snapshot `number`, and the snapshot that it came in.
    #[inline]
    pub fn at(&self, number: u64) -> Option<(u64, &[u32])> {
        self.entry(self.count_until(number).checked_sub(1)?)
    }

    /// The row of [`Self::at`], and the one after it.
    #[inline]
    pub fn around(&self, number: u64) -> [Option<(u64, &[u32])>; 2] {
        let count = self.count_until(number);
        [count.checked_sub(1).and_then(|index| self.entry(index)), self.entry(count)]
    }

    #[inline]
    pub fn newest(&self) -> (u64, &[u32]) {
        self.entry(self.numbers.len() - 1).expect("a track is made for a row")
    }

    /// Returns the entity that it had.
    pub fn release(&mut self) -> Entity {
        (self.id, self.applied) = (0, None);
        std::mem::take(&mut self.entity)
    }

    pub fn applied_row(&self) -> Option<&[u32]> {
        self.at(self.applied?).map(|(_, row)| row)
    }

    /// Says that the row of [`Self::at`] still held in snapshot `number`, so that nothing is shown to move before.
    #[inline]
    fn hold(&mut self, number: u64) {
        let count = self.count_until(number);
        if count > 0 && self.numbers[count - 1] != number {
            self.words.extend_from_within((count - 1) * self.width..count * self.width);
            self.settle_last(count, number);
        }
    }

    #[inline]
    fn insert(&mut self, number: u64, row: &[u32]) {
        self.width = row.len();
        let count = self.count_until(number);
        if count > 0 && self.numbers[count - 1] == number {
            return self.words[(count - 1) * self.width..][..self.width].copy_from_slice(row);
        }
        self.words.extend_from_slice(row);
        self.settle_last(count, number);

        let needed =
            self.applied.filter(|_| self.numbers.len() < MAX_ROWS).unwrap_or(u64::MAX).min(number - KEPT);
        if self.numbers.get(PRUNED_TOGETHER).is_some_and(|&first_kept| first_kept <= needed) {
            self.numbers.drain(..PRUNED_TOGETHER);
            self.words.drain(..PRUNED_TOGETHER * self.width);
        }
    }

    /// Moves the row that was just appended to `index`.
    #[inline]
    fn settle_last(&mut self, index: usize, number: u64) {
        if index < self.numbers.len() {
            self.words[index * self.width..].rotate_right(self.width);
        }
        self.numbers.insert(index, number);
    }
}

type Chunk = Box<[Track; CHUNK]>;

/// Every track. A client that sees little of a large world pays a pointer for each chunk of the rest.
#[derive(Debug)]
pub(in crate::net) struct Tracks {
    /// By replicator.
    blocks: Vec<Vec<Option<Chunk>>>,
    /// Those that have a row which the mirror has not looked at.
    dirty: Vec<Spot>,
    chunks: usize,
}

impl Tracks {
    pub fn new(schema: &Schema) -> Self {
        Self { blocks: schema.layouts.iter().map(|_| Vec::new()).collect(), dirty: Vec::new(), chunks: 0 }
    }

    #[inline]
    pub fn get(&self, spot: Spot) -> Option<&Track> {
        let chunk = self.blocks[spot.replicator as usize].get(spot.slot as usize / CHUNK)?.as_ref()?;
        Some(&chunk[spot.slot as usize % CHUNK])
    }

    /// Refuses rows for which there would be too many chunks, since a server chooses their slots freely.
    #[inline]
    pub fn check_room(&self, spots: impl ExactSizeIterator<Item = Spot>) -> Result<()> {
        const MAX_CHUNKS: usize = 1 << 15;
        if self.chunks + spots.len() > MAX_CHUNKS {
            let absent = spots.filter(|&spot| self.get(spot).is_none());
            let new: FxHashSet<_> =
                absent.map(|spot| (spot.replicator, spot.slot as usize / CHUNK)).collect();
            let most = MAX_CHUNKS * CHUNK;
            ensure!(
                self.chunks + new.len() <= MAX_CHUNKS,
                LimitReached,
                "the server's entities are spread over more than {most} slots"
            );
        }
        Ok(())
    }

    /// Adds the row of snapshot `number`. If `age` is not zero, nothing had changed that many snapshots before.
    #[inline]
    pub fn insert(&mut self, spot: Spot, number: u64, row: &[u32], age: u64) {
        let (block, index) = (&mut self.blocks[spot.replicator as usize], spot.slot as usize / CHUNK);
        if block.len() <= index {
            block.resize_with(index + 1, || None);
        }
        self.chunks += usize::from(block[index].is_none());
        let chunk = block[index].get_or_insert_with(|| Box::new(std::array::from_fn(|_| Track::default())));
        let track = &mut chunk[spot.slot as usize % CHUNK];
        if age != 0 {
            track.hold(number - age);
        }
        track.insert(number, row);
        self.touch(spot);
    }

    /// Has the mirror look at a track again.
    #[inline]
    pub fn touch(&mut self, spot: Spot) {
        if !std::mem::replace(&mut self[spot].is_dirty, true) {
            self.dirty.push(spot);
        }
    }

    /// Moves the dirty tracks into `spots`.
    pub fn take_dirty(&mut self, spots: &mut Vec<Spot>) {
        spots.clear();
        std::mem::swap(spots, &mut self.dirty);
        spots.iter().for_each(|&spot| self[spot].is_dirty = false);
    }

    /// The tracks of one replicator that have a row.
    pub fn of(&self, replicator: usize) -> impl Iterator<Item = (Spot, &Track)> {
        let chunks = self.blocks[replicator].iter().enumerate();
        let tracks = chunks
            .flat_map(|(index, chunk)| (index * CHUNK..).zip(chunk.iter().flat_map(|chunk| chunk.iter())));
        let tracks = tracks.filter(|(_, track)| !track.numbers.is_empty());
        tracks.map(move |(slot, track)| (Spot { replicator: replicator as u32, slot: slot as u32 }, track))
    }

    pub fn spots(&self) -> Vec<Spot> {
        (0..self.blocks.len()).flat_map(|replicator| self.of(replicator)).map(|(spot, _)| spot).collect()
    }

    /// Replaces every past with one in which the entity is gone as of snapshot `number`, for a replay that jumps.
    pub fn restart(&mut self, number: u64) {
        for spot in self.spots() {
            let track = &mut self[spot];
            track.numbers.splice(.., [number]);
            track.words.truncate(track.width);
            track.words.fill(0);
            track.applied = None;
            self.touch(spot);
        }
    }
}

impl std::ops::Index<Spot> for Tracks {
    type Output = Track;

    #[inline]
    fn index(&self, spot: Spot) -> &Track {
        self.get(spot).expect("the spot has a track")
    }
}

impl std::ops::IndexMut<Spot> for Tracks {
    #[inline]
    fn index_mut(&mut self, spot: Spot) -> &mut Track {
        let chunk = self.blocks[spot.replicator as usize][spot.slot as usize / CHUNK].as_mut();
        &mut chunk.expect("the spot has a track")[spot.slot as usize % CHUNK]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_slots_are_refused_and_crowded_ones_are_not() {
        let tracks = Tracks { blocks: vec![Vec::new()], dirty: Vec::new(), chunks: 0 };
        let spots = |apart: u32| (0..40_000u32).map(move |index| Spot { replicator: 0, slot: index * apart });
        assert!(tracks.check_room(spots(1)).is_ok());
        assert!(tracks.check_room(spots(CHUNK as u32)).unwrap_err().message().contains("spread over"));
    }
}
