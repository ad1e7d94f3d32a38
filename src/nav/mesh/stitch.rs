//! Joins polygons whose sides lie along one line but do not share their ends: at the seams of tiles, and where
//! obstacles have cut.

use glam::{Vec2, Vec3};

use super::WALL;

/// What lies beyond a side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::nav) enum Beyond {
    /// This polygon, or [`WALL`].
    Known(u32),
    /// Whichever sides run the other way along the line with this name.
    Line(u64),
}

/// A side of a polygon, before it is stitched.
#[derive(Debug, Clone, Copy)]
pub(in crate::nav) struct Side {
    pub(in crate::nav) polygon: u32,
    pub(in crate::nav) start: Vec3,
    pub(in crate::nav) end: Vec3,
    pub(in crate::nav) beyond: Beyond,
}

/// The part of a side that it shares with another, as distances from its start.
#[derive(Clone, Copy)]
struct Shared {
    side: usize,
    other: usize,
    from: f32,
    to: f32,
}

pub(in crate::nav) struct Stitches<'a> {
    sides: &'a [Side],
    /// In the order of the sides, and along each.
    shared: Vec<Shared>,
    tolerance: f32,
}

impl<'a> Stitches<'a> {
    /// `meet` says whether two polygons are at one height at a point. Sides join if they share more than `tolerance`.
    pub(in crate::nav) fn new(
        sides: &'a [Side],
        tolerance: f32,
        meet: impl Fn(u32, u32, Vec2) -> bool,
    ) -> Self {
        let on_line = |(index, side): (usize, &Side)| match side.beyond {
            Beyond::Line(line) => Some((line, index)),
            Beyond::Known(_) => None,
        };
        let mut lines: Vec<_> = sides.iter().enumerate().filter_map(on_line).collect();
        lines.sort_unstable();

        let mut shared: Vec<Shared> = Vec::new();
        for line in lines.chunk_by(|a, b| a.0 == b.0) {
            let first = shared.len();
            for (rank, &(_, a)) in line.iter().enumerate() {
                for &(_, b) in &line[..rank] {
                    let Some(pair) = overlap(sides, a, b).zip(overlap(sides, b, a)) else { continue };
                    let is_free = |part: Shared| {
                        let clashes =
                            |taken: &Shared| taken.to.min(part.to) - taken.from.max(part.from) > tolerance;
                        !shared[first..].iter().any(|taken| taken.side == part.side && clashes(taken))
                    };
                    let (side, part) = (&sides[a], pair.0);
                    let middle = side.start.truncate() + direction(side).0 * (0.5 * (part.from + part.to));
                    if part.to - part.from > tolerance
                        && is_free(pair.0)
                        && is_free(pair.1)
                        && meet(side.polygon, sides[b].polygon, middle)
                    {
                        shared.extend([pair.0, pair.1]);
                    }
                }
            }
        }
        shared.sort_by(|a, b| a.side.cmp(&b.side).then(a.from.total_cmp(&b.from)));
        Self { sides, shared, tolerance }
    }

    /// Gives the start and the neighbour of each edge that a side becomes. The first starts where the side does.
    pub(in crate::nav) fn edges(&self, index: usize, mut edge: impl FnMut(Vec3, u32)) {
        let side = &self.sides[index];
        if let Beyond::Known(neighbour) = side.beyond {
            return edge(side.start, neighbour);
        }
        let first = self.shared.partition_point(|part| part.side < index);
        let (mut start, mut done) = (side.start, None);
        for part in self.shared[first..].iter().take_while(|part| part.side == index) {
            let other = &self.sides[part.other];
            if part.from - done.unwrap_or(0.0) > self.tolerance {
                edge(std::mem::replace(&mut start, other.end), WALL);
            }
            edge(std::mem::replace(&mut start, other.start), other.polygon);
            done = Some(part.to);
        }
        if done.is_none_or(|done| direction(side).1 - done > self.tolerance) {
            edge(start, WALL);
        }
    }
}

/// A side's direction and length in plan view.
fn direction(side: &Side) -> (Vec2, f32) {
    let along = (side.end - side.start).truncate();
    let length = crate::nav::plane::length(along);
    (along / length, length)
}

fn overlap(sides: &[Side], side: usize, other: usize) -> Option<Shared> {
    let (along, length) = direction(&sides[side]);
    let [from, to] =
        [sides[other].end, sides[other].start].map(|end| (end - sides[side].start).truncate().dot(along));
    (from < to && from < length && to > 0.0).then(|| Shared {
        side,
        other,
        from: from.max(0.0),
        to: to.min(length),
    })
}
