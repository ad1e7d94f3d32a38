//! Gathers what is around one client's viewers into a mask for each chunk.
//!
//! Whether a candidate is in range is close to random, so they are sifted without a branch.

use super::view::View;
use crate::schema::Vec3;
use crate::snapshot::{CHUNK, CapturedBlock, Spot};

/// An entity in the interest grid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Member {
    pub position: Vec3,
    pub spot: Spot,
}

#[derive(Debug, Clone, Copy, Default)]
struct Marks {
    /// Near enough to come into view.
    inner: u64,
    /// Near enough to stay in view.
    outer: u64,
}

/// It is blank between clients.
#[derive(Debug, Default)]
pub(super) struct Nearby {
    /// For the chunks of every replicator, end to end.
    marks: Vec<Marks>,
    /// By replicator: where its chunks start.
    starts: Vec<usize>,
    /// A spot in each chunk that has marks.
    marked: Vec<Spot>,
    /// The first `count` are within a viewer's outer radius, each with whether it is within the inner.
    found: Vec<(Spot, bool)>,
    count: usize,
}

impl Nearby {
    pub(super) fn fit(&mut self, blocks: &[CapturedBlock]) {
        self.starts.clear();
        let mut chunks = 0;
        for block in blocks {
            self.starts.push(chunks);
            chunks += block.rows().div_ceil(CHUNK);
        }
        self.marks.resize(chunks, Marks::default());
    }

    /// Keeps the members that are within the two radii of `centre`.
    #[inline]
    pub(super) fn sift(&mut self, members: &[Member], centre: Vec3, inner: f32, outer: f32) {
        let mut count = self.count;
        if self.found.len() < count + members.len() {
            self.found.resize(count + members.len(), Default::default());
        }
        let found = &mut self.found[..];
        for &Member { position, spot } in members {
            let offset = position - centre;
            let squared = offset.dot(offset);
            found[count] = (spot, squared <= inner * inner);
            count += usize::from(squared <= outer * outer);
        }
        self.count = count;
    }

    /// Turns what one viewer has found into marks.
    pub(super) fn mark(&mut self) {
        let (marks, starts) = (&mut self.marks[..], &self.starts[..]);
        for &(spot, is_inner) in &self.found[..std::mem::take(&mut self.count)] {
            let marks = &mut marks[starts[spot.replicator as usize] + spot.chunk()];
            if marks.outer == 0 {
                self.marked.push(spot);
            }
            marks.inner |= u64::from(is_inner) << (spot.slot as usize % CHUNK);
            marks.outer |= spot.bit();
        }
    }

    /// Turns the marks into `near`, and clears them.
    pub(super) fn hand_over(&mut self, views: &mut [View]) {
        for (view, &start) in views.iter_mut().zip(&self.starts) {
            view.sweep(|index, chunk| {
                let Marks { inner, outer } = std::mem::take(&mut self.marks[start + index]);
                chunk.near = inner | chunk.near & outer;
                true
            });
        }
        for spot in self.marked.drain(..) {
            let replicator = spot.replicator as usize;
            let Marks { inner, .. } = std::mem::take(&mut self.marks[self.starts[replicator] + spot.chunk()]);
            if inner != 0 {
                views[replicator].open(spot.chunk()).near = inner;
            }
        }
    }
}
