//! A* over polygons, which gives a corridor.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use super::{NavFilter, PathStatus};
use crate::nav::NavMesh;
use crate::nav::mesh::{Graph, Spot, WALL, bytes_of};
use crate::nav::plane::{distance, saturate};

const WALKED: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, Default)]
struct Node {
    /// Where the way enters the polygon.
    point: Vec3,
    cost: f32,
    /// The cost with the estimate of the rest.
    total: f32,
    parent: u32,
    /// The jump that led here, or `WALKED`.
    jump: u32,
    /// The number of the search that wrote the node, and one more once it is closed.
    mark: u32,
}

/// A stretch of a way that is walked without a link.
#[derive(Debug, Clone, Copy)]
pub(in crate::nav) struct Leg {
    /// Where its polygons start in [`Search::polygons`].
    first: usize,
    pub(in crate::nav) start: Vec3,
    pub(in crate::nav) end: Vec3,
    /// The jump at its end.
    pub(in crate::nav) jump: Option<u32>,
}

/// A search's memory and its result. Once it has grown to a mesh, a search allocates nothing.
#[derive(Debug, Default)]
pub(in crate::nav) struct Search {
    nodes: Vec<Node>,
    /// A total's bits above a polygon. A node that has since improved is in it twice.
    open: BinaryHeap<Reverse<u64>>,
    mark: u32,
    polygons: Vec<u32>,
    /// From the last to the first.
    legs: Vec<Leg>,
    /// How many polygons the last search expanded.
    pub(in crate::nav) expanded: u32,
    /// Whether the way is one straight line.
    pub(in crate::nav) is_direct: bool,
}

impl Search {
    /// Finds a way from one spot to another. `goal` is where to head for if `end` is off the mesh.
    pub(in crate::nav) fn run(
        &mut self,
        mesh: &NavMesh,
        start: Spot,
        goal: Vec3,
        end: Option<Spot>,
        filter: &NavFilter,
    ) -> PathStatus {
        let graph = &*mesh.graph;
        self.legs.clear();
        (self.expanded, self.is_direct) = (0, false);
        let goal = end.map_or(goal, |end| end.point);
        let end = end.filter(|end| graph.connects(start.polygon, end.polygon));
        if end.is_none() && !(filter.accepts_partial && goal.length_squared().is_finite()) {
            return PathStatus::Impossible;
        }
        let least_cost = filter.least_cost(graph);
        if end.is_some_and(|end| self.is_in_sight(mesh, start, end, filter, least_cost)) {
            self.legs.push(Leg { first: 0, start: start.point, end: goal, jump: None });
            self.is_direct = true;
            return PathStatus::Complete;
        }
        let target = end.map_or(WALL, |end| end.polygon);
        if self.explore(graph, start, Spot { polygon: target, point: goal }, filter, least_cost) {
            self.trace(graph, Spot { polygon: target, point: goal });
            return PathStatus::Complete;
        }
        if !filter.accepts_partial {
            return PathStatus::Impossible;
        }
        let nearest =
            self.polygons.iter().map(|&polygon| mesh.spot(polygon, graph.clamp(polygon, goal.truncate())));
        let nearest = nearest.min_by_key(|spot| spot.point.distance_squared(goal).to_bits());
        self.trace(graph, nearest.unwrap_or(start));
        PathStatus::Partial
    }

    /// Each leg of the way that was found, with its corridor.
    pub(in crate::nav) fn legs(&self) -> impl Iterator<Item = (Leg, &[u32])> {
        let end_of = |index: usize| self.legs.get(index + 1).map_or(self.polygons.len(), |leg| leg.first);
        self.legs
            .iter()
            .enumerate()
            .rev()
            .map(move |(index, leg)| (*leg, &self.polygons[leg.first..end_of(index)]))
    }

    /// Whether a straight line over the cheapest ground leads there. It leaves the line's polygons.
    fn is_in_sight(
        &mut self,
        mesh: &NavMesh,
        start: Spot,
        end: Spot,
        filter: &NavFilter,
        least_cost: f32,
    ) -> bool {
        let graph = &*mesh.graph;
        let is_cheap =
            |polygon| filter.allows(graph, polygon) && filter.polygon_cost(graph, polygon) <= least_cost;
        self.polygons.clear();
        self.polygons.push(start.polygon);
        let enter = |polygon| {
            let is_cheap = is_cheap(polygon);
            self.polygons.extend(is_cheap.then_some(polygon));
            is_cheap
        };
        start.polygon == end.polygon
            || matches!(mesh.cast(start, end.point.truncate(), enter), (polygon, None) if polygon == end.polygon)
                && is_cheap(start.polygon)
    }

    /// Returns whether it reached the goal's polygon. Otherwise it leaves every polygon that it did reach.
    fn explore(
        &mut self,
        graph: &Graph,
        start: Spot,
        goal: Spot,
        filter: &NavFilter,
        least_cost: f32,
    ) -> bool {
        if self.nodes.len() < graph.polygons.len() || self.mark >= u32::MAX - 2 {
            self.nodes.clear();
            self.nodes.resize(graph.polygons.len(), Node::default());
            self.mark = 0;
        }
        self.mark += 2;
        let (opened, closed) = (self.mark, self.mark + 1);
        let Self { nodes, open, polygons: reached, .. } = self;
        open.clear();
        reached.clear();
        nodes[start.polygon as usize] =
            Node { point: start.point, parent: WALL, jump: WALKED, mark: opened, ..Node::default() };

        let mut next = Some(start.polygon);
        while let Some(current) = next.or_else(|| open.pop().map(|key| key.0 as u32)) {
            next = None;
            let node = &mut nodes[current as usize];
            if std::mem::replace(&mut node.mark, closed) == closed {
                continue;
            }
            if current == goal.polygon {
                self.expanded = reached.len() as u32;
                return true;
            }
            reached.push(current);
            let (node, polygon) = (*node, &graph.polygons[current as usize]);
            let rate = filter.area_cost(polygon.area);
            // The best neighbour often comes next, and then need not pass through the heap.
            let mut best = u64::MAX;
            let mut offer = |nodes: &mut [Node], other: u32, point: Vec3, cost: f32, jump: u32| {
                let rest = if other == goal.polygon { filter.polygon_cost(graph, other) } else { least_cost };
                let total = cost + distance(point, goal.point) * rest;
                let known = &mut nodes[other as usize];
                if known.mark < opened || known.mark == opened && total < known.total {
                    *known = Node { point, cost, total, parent: current, jump, mark: opened };
                    let key = u64::from(total.to_bits()) << 32 | u64::from(other);
                    if best != u64::MAX {
                        open.push(Reverse(key.max(best)));
                    }
                    best = key.min(best);
                }
            };
            for (a, b, other) in graph.sides(current) {
                if other != node.parent && filter.allows(graph, other) && nodes[other as usize].mark != closed
                {
                    let point = crossing(a, b, node.point, goal.point);
                    offer(nodes, other, point, node.cost + distance(node.point, point) * rate, WALKED);
                }
            }
            for index in if polygon.has_jumps { graph.jumps_from(current) } else { 0..0 } {
                let jump = &graph.jumps[index];
                if filter.allows_area(jump.area) && filter.allows(graph, jump.to.polygon) {
                    let walk = node.cost + distance(node.point, jump.from.point) * rate;
                    let cost = walk + distance(jump.from.point, jump.to.point) * filter.area_cost(jump.area);
                    offer(nodes, jump.to.polygon, jump.to.point, cost, index as u32);
                }
            }
            if best != u64::MAX {
                let waiting = open.peek_mut().filter(|top| top.0 < best);
                next = Some(waiting.map_or(best, |mut top| std::mem::replace(&mut top.0, best)) as u32);
            }
        }
        self.expanded = reached.len() as u32;
        false
    }

    fn trace(&mut self, graph: &Graph, end: Spot) {
        self.polygons.clear();
        let (mut polygon, mut leg) =
            (end.polygon, Leg { first: 0, start: end.point, end: end.point, jump: None });
        while polygon != WALL {
            self.polygons.push(polygon);
            let node = &self.nodes[polygon as usize];
            if node.parent == WALL || node.jump != WALKED {
                self.polygons[leg.first..].reverse();
                self.legs.push(Leg { start: node.point, ..leg });
                if let Some(jump) = graph.jumps.get(node.jump as usize) {
                    leg = Leg {
                        first: self.polygons.len(),
                        end: jump.from.point,
                        jump: Some(node.jump),
                        ..leg
                    };
                }
            }
            polygon = node.parent;
        }
    }

    pub(in crate::nav) fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes) + 8 * self.open.capacity() + bytes_of(&self.polygons) + bytes_of(&self.legs)
    }
}

/// The point of an edge through which the way from `from` to `goal` is shortest.
#[inline]
fn crossing(a: Vec3, b: Vec3, from: Vec3, goal: Vec3) -> Vec3 {
    let (along, from, goal) = ((b - a).truncate(), (from - a).truncate(), (goal - a).truncate());
    // Taking both distances from the edge as positive mirrors a goal that is on the near side.
    let (before, beyond) = (along.perp_dot(from).abs(), along.perp_dot(goal).abs());
    let share =
        (along.dot(from) * beyond + along.dot(goal) * before) / ((before + beyond) * along.length_squared());
    a + (b - a) * saturate(share)
}
