//! What a client predicted for each of its recent ticks.

use std::ops::Range;

use crate::ecs::Entity;

#[derive(Debug, Clone, Default)]
pub(super) struct Frame {
    tick: Option<u64>,
    /// In order of entity, once it is sealed.
    rows: Vec<(Entity, Range<usize>)>,
    words: Vec<u32>,
}

impl Frame {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn push(&mut self, entity: Entity, row: &[u32]) {
        self.rows.push((entity, self.words.len()..self.words.len() + row.len()));
        self.words.extend_from_slice(row);
    }

    pub fn seal(&mut self) {
        self.rows.sort_unstable_by_key(|row| row.0);
    }

    pub fn row(&self, entity: Entity) -> Option<&[u32]> {
        let index = self.rows.binary_search_by_key(&entity, |row| row.0).ok()?;
        Some(&self.words[self.rows[index].1.clone()])
    }
}

#[derive(Debug)]
pub(super) struct Frames(Vec<Frame>);

impl Frames {
    pub fn new(depth: usize) -> Self {
        Self(vec![Frame::default(); depth])
    }

    fn index(&self, tick: u64) -> usize {
        (tick % self.0.len() as u64) as usize
    }

    pub fn get(&self, tick: u64) -> Option<&Frame> {
        Some(&self.0[self.index(tick)]).filter(|frame| frame.tick == Some(tick))
    }

    /// An empty frame for `tick`, in place of any that it had.
    pub fn begin(&mut self, tick: u64) -> &mut Frame {
        let index = self.index(tick);
        let frame = &mut self.0[index];
        frame.tick = Some(tick);
        frame.rows.clear();
        frame.words.clear();
        frame
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|frame| frame.tick = None);
    }
}
