//! The shortest line through a corridor of polygons.

use glam::{Vec2, Vec3};

use super::NavFilter;
use crate::nav::NavMesh;
use crate::nav::mesh::{Graph, bytes_of};
use crate::nav::plane::{length, nearest_on_segment};

const RIGHT: usize = 0;
const LEFT: usize = 1;
const MAX_PASSES: usize = 64;
/// The most polygons that are followed round one vertex.
const MAX_FAN: usize = 32;

/// A vertex at which the line bends.
#[derive(Debug, Clone, Copy)]
pub(in crate::nav) struct Corner {
    pub(in crate::nav) point: Vec3,
    /// A portal that it is an end of.
    portal: usize,
    side: usize,
}

impl Corner {
    pub(in crate::nav) fn is_on_left(&self) -> bool {
        self.side == LEFT
    }
}

/// The first bend on the way from `apex` through the portals from `first` on, each as its right and left end.
#[inline]
pub(in crate::nav) fn next_corner(
    apex: Vec2,
    end: Vec2,
    portals: std::ops::Range<usize>,
    tolerance: f32,
    mut portal: impl FnMut(usize) -> [Vec3; 2],
) -> Option<Corner> {
    let mut portals = portals.map(|index| (index, portal(index)));
    // A portal that the apex lies on gives no direction, and is as good as passed.
    let is_ahead = |&(_, [right, left]): &(usize, [Vec3; 2])| {
        let (to_right, to_left) = (right.truncate() - apex, left.truncate() - apex);
        let surface = to_right.perp_dot(to_left);
        surface * surface > tolerance * tolerance * to_right.distance_squared(to_left)
            || nearest_on_segment(right, left, apex).truncate().distance_squared(apex) > tolerance * tolerance
    };
    let (index, ends) = portals.find(is_ahead)?;
    let mut corners = [RIGHT, LEFT].map(|side| Corner { point: ends[side], portal: index, side });
    let [mut right, mut left] = ends.map(|end| end.truncate() - apex);
    for (index, ends) in portals {
        let [new_right, new_left] = ends.map(|end| end.truncate() - apex);
        if right.perp_dot(new_right) >= 0.0 {
            if new_right.perp_dot(left) < 0.0 {
                return Some(corners[LEFT]);
            }
            (right, corners[RIGHT].point, corners[RIGHT].portal) = (new_right, ends[RIGHT], index);
        }
        if new_left.perp_dot(left) >= 0.0 {
            if right.perp_dot(new_left) < 0.0 {
                return Some(corners[RIGHT]);
            }
            (left, corners[LEFT].point, corners[LEFT].portal) = (new_left, ends[LEFT], index);
        }
    }
    let (past_right, past_left) = (right.perp_dot(end - apex) < 0.0, (end - apex).perp_dot(left) < 0.0);
    match (past_right, past_left) {
        (false, false) => None,
        // The end is behind the apex, and the corridor turns round the side that it reached first.
        (true, true) => Some(corners[usize::from(corners[LEFT].portal < corners[RIGHT].portal)]),
        _ => Some(corners[usize::from(past_left)]),
    }
}

/// A corridor, and the line through it.
#[derive(Debug, Default)]
pub(in crate::nav) struct Funnel {
    pub(in crate::nav) corridor: Vec<u32>,
    pub(in crate::nav) corners: Vec<Corner>,
    portals: Vec<[Vec3; 2]>,
}

impl Funnel {
    /// Finds the corners. Where the line bends at a vertex in open ground, as where four tiles meet, the corridor is
    /// moved to the vertex's other side, until the line bends only at walls and at dearer ground.
    pub(in crate::nav) fn pull(&mut self, mesh: &NavMesh, start: Vec2, end: Vec2, filter: &NavFilter) {
        let (graph, tolerance) = (&*mesh.graph, mesh.dimensions().tolerance());
        for pass in 1..=MAX_PASSES {
            self.find_corners(graph, start, end, tolerance);
            // The polygons before this index are as the corners know them.
            let mut unchanged = self.corridor.len();
            for index in (0..self.corners.len()).rev().filter(|_| pass < MAX_PASSES) {
                let corner = self.corners[index];
                let shares = |portal: &usize| {
                    self.portals[*portal][corner.side].truncate().distance_squared(corner.point.truncate())
                        <= tolerance * tolerance
                };
                let first = (0..corner.portal).rev().take_while(shares).last().unwrap_or(corner.portal);
                let last =
                    (corner.portal..self.portals.len()).take_while(shares).last().unwrap_or(corner.portal)
                        + 1;
                if last < unchanged && self.swing(graph, first, last, corner.side, filter) {
                    unchanged = first + 1;
                    self.portals.truncate(first);
                }
            }
            if unchanged == self.corridor.len() && self.portals.len() + 1 == unchanged {
                break;
            }
            self.drop_returns();
        }
    }

    /// Finds the corners of the corridor as it is.
    pub(in crate::nav) fn find_corners(&mut self, graph: &Graph, start: Vec2, end: Vec2, tolerance: f32) {
        self.portals.clear();
        self.portals.extend(self.corridor.windows(2).map_while(|pair| graph.portal(pair[0], pair[1])));
        self.corridor.truncate(self.portals.len() + 1);
        self.corners.clear();
        let (mut before, mut apex, mut first) = (start, start, 0);
        loop {
            let corner =
                next_corner(apex, end, first..self.portals.len(), tolerance, |index| self.portals[index]);
            let next = corner.map_or(end, |corner| corner.point.truncate());
            // A corner that the line only grazes is none.
            let (way, to_apex) = (next - before, apex - before);
            if way.perp_dot(to_apex).abs() <= 0.25 * tolerance * length(way) && way.dot(to_apex) > 0.0 {
                self.corners.pop();
            } else {
                before = apex;
            }
            let Some(corner) = corner else { return };
            self.corners.push(corner);
            (apex, first) = (next, corner.portal + 1);
        }
    }

    /// Leads the corridor the other way round the vertex that its polygons from `first` to `last` share, if that way
    /// is open and no dearer.
    fn swing(&mut self, graph: &Graph, first: usize, last: usize, side: usize, filter: &NavFilter) -> bool {
        let (mut fan, mut count) = ([0; MAX_FAN], 0);
        let (mut polygon, mut behind) = (self.corridor[first], self.corridor[first + 1]);
        while polygon != self.corridor[last] {
            let edges = graph.edges_of(polygon);
            let Some(index) = edges.iter().position(|edge| edge.neighbour == behind) else { return false };
            let beside = if side == LEFT {
                edges.get(index + 1).or(edges.first())
            } else {
                edges[..index].last().or(edges.last())
            };
            let Some(edge) = beside.filter(|edge| count < MAX_FAN && filter.allows(graph, edge.neighbour))
            else {
                return false;
            };
            (behind, polygon, fan[count]) = (polygon, edge.neighbour, edge.neighbour);
            count += 1;
        }
        let cost = filter.polygon_cost(graph, polygon);
        let mut both_ways = fan[..count].iter().chain(&self.corridor[first..last]);
        let is_even = both_ways.all(|&polygon| filter.polygon_cost(graph, polygon) == cost);
        if is_even {
            self.corridor.drain(first + 1..=last);
            self.corridor.extend_from_slice(&fan[..count]);
            self.corridor[first + 1..].rotate_right(count);
        }
        is_even
    }

    /// Removes each step that the next one undoes.
    fn drop_returns(&mut self) {
        let mut kept = 0;
        for index in 0..self.corridor.len() {
            if kept >= 2 && self.corridor[kept - 2] == self.corridor[index] {
                kept -= 1;
            } else {
                self.corridor[kept] = self.corridor[index];
                kept += 1;
            }
        }
        self.corridor.truncate(kept);
    }

    pub(in crate::nav) fn heap_bytes(&self) -> usize {
        bytes_of(&self.corridor) + bytes_of(&self.corners) + bytes_of(&self.portals)
    }
}
