//! Moving over the mesh without a search: in a straight line, or sliding along walls.

use glam::Vec2;

use super::{NavFilter, NavPoint};
use crate::nav::NavMesh;
use crate::nav::mesh::Spot;
use crate::nav::plane::{length, limited, nearest_on_segment, saturate, turn_out};
use crate::schema;

/// The most polygons that one step of a slide looks at.
const NEARBY: usize = 32;
const MAX_SLIDE_STEPS: f32 = 65_536.0;

/// Where a straight walk ends.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct NavRay {
    /// Whether a wall stopped it.
    pub is_blocked: bool,
    /// The last point that it reached, on the ground.
    pub position: schema::Vec3,
    /// The level direction away from that wall; zero if there is none.
    pub normal: schema::Vec3,
    /// How much of the way it went, from 0 to 1.
    pub fraction: f32,
}

/// What stopped a ray.
pub(super) struct Wall {
    fraction: f32,
    along: Vec2,
}

impl NavMesh {
    /// Walks from the point nearest to `start` straight towards `end` in plan view, following the floor that it
    /// starts on. `None` if the start is off the mesh or the end is not finite.
    pub fn raycast(&self, start: schema::Vec3, end: schema::Vec3, filter: &NavFilter) -> Option<NavRay> {
        let (start, end) = self.walk_ends(start, end, filter)?;
        let (polygon, wall) = self.cast(start, end, |polygon| filter.allows(&self.graph, polygon));
        let (fraction, normal) = wall
            .as_ref()
            .map_or((1.0, Vec2::ZERO), |wall| (wall.fraction, wall.along.perp() / length(wall.along)));
        let reached = if wall.is_some() { start.point.truncate().lerp(end, fraction) } else { end };
        let position = self.to_world(self.spot(polygon, self.graph.clamp(polygon, reached)).point);
        Some(NavRay { is_blocked: wall.is_some(), position, normal: turn_out(normal.extend(0.0)), fraction })
    }

    /// Moves from the point nearest to `start` by the way from there to `end`, sliding along any wall, as a
    /// character does. `None` if the start is off the mesh or the end is not finite.
    pub fn move_along(&self, start: schema::Vec3, end: schema::Vec3, filter: &NavFilter) -> Option<NavPoint> {
        let (start, end) = self.walk_ends(start, end, filter)?;
        let (polygon, point) = self.slide(start.polygon, start.point.truncate(), end, filter);
        Some(self.nav_point(self.spot(polygon, point)))
    }

    fn walk_ends(&self, start: schema::Vec3, end: schema::Vec3, filter: &NavFilter) -> Option<(Spot, Vec2)> {
        let end = Some(self.to_local(end).truncate()).filter(|end| end.length_squared().is_finite());
        self.locate(self.to_local(start), filter).zip(end)
    }

    /// Whether a straight walk leads from a point of a polygon to another point.
    pub(in crate::nav) fn is_open(&self, polygon: u32, from: Vec2, to: Vec2, filter: &NavFilter) -> bool {
        let start = Spot { polygon, point: from.extend(0.0) };
        self.cast(start, to, |polygon| filter.allows(&self.graph, polygon)).1.is_none()
    }

    /// Follows a line through the neighbours that `enter` accepts. Returns the last polygon, and the wall if any.
    #[inline]
    pub(super) fn cast(
        &self,
        start: Spot,
        end: Vec2,
        mut enter: impl FnMut(u32) -> bool,
    ) -> (u32, Option<Wall>) {
        let (graph, tolerance) = (&*self.graph, self.dimensions().tolerance());
        // From a start on an edge, the line might miss the polygon altogether.
        let from = start.point.truncate();
        let from = from + limited(graph.centre(start.polygon).truncate() - from, 0.25 * tolerance);
        let (way, mut polygon) = (end - from, start.polygon);
        for _ in 0..graph.polygons.len() {
            let is_left = |point: glam::Vec3| way.perp_dot(point.truncate() - from) > 0.0;
            let Some((right, left, next)) = graph.sides(polygon).find(|&(a, b, _)| !is_left(a) & is_left(b))
            else {
                break;
            };
            let along = (left - right).truncate();
            let short_by = along.perp_dot(end - right.truncate());
            if short_by >= 0.0 {
                return (polygon, None);
            }
            if !enter(next) {
                let fraction = saturate(along.perp_dot(right.truncate() - from) / along.perp_dot(way));
                let is_short = short_by < -tolerance * length(along)
                    || length(graph.clamp(polygon, end) - end) > tolerance;
                return (polygon, is_short.then_some(Wall { fraction, along }));
            }
            polygon = next;
        }
        let is_there = length(graph.clamp(polygon, end) - end) <= tolerance;
        (polygon, (!is_there).then(|| Wall { fraction: 0.0, along: way.perp() }))
    }

    /// Where a move from a point of a polygon ends. Short steps keep it from passing round a corner.
    #[inline]
    pub(in crate::nav) fn slide(
        &self,
        polygon: u32,
        from: Vec2,
        to: Vec2,
        filter: &NavFilter,
    ) -> (u32, Vec2) {
        if self.graph.contains(polygon, to) {
            return (polygon, to);
        }
        let (way, stride) = (to - from, 2.0 * self.dimensions().cell_size);
        if way.length_squared() <= stride * stride {
            return step(self, polygon, from, to, filter);
        }
        let way = limited(way, stride * MAX_SLIDE_STEPS);
        let steps = (length(way) / stride) as u32 + 1;
        let (mut at, mut is_free) = ((polygon, from), true);
        for done in 1..=steps {
            // Until a wall is met, steps are measured from the end, so that rounding does not add up.
            let target =
                if is_free { from + way * (done as f32 / steps as f32) } else { at.1 + way / steps as f32 };
            let next = step(self, at.0, at.1, target, filter);
            if !is_free && next == at {
                break;
            }
            (at, is_free) = (next, is_free && next.1 == target);
        }
        at
    }
}

/// The point nearest to `to` in the polygons that can be reached inside the circle through both ends.
fn step(mesh: &NavMesh, polygon: u32, from: Vec2, to: Vec2, filter: &NavFilter) -> (u32, Vec2) {
    // The funnel takes a portal within the tolerance as passed, so a step must be able to pass it too.
    let radius = 0.51 * length(to - from) + 2.0 * mesh.dimensions().tolerance();
    let (graph, middle, radius_squared) = (&*mesh.graph, (from + to) * 0.5, radius * radius);
    let (mut nearby, mut count, mut next) = ([polygon; NEARBY], 1, 0);
    let (mut best, mut least) = ((polygon, from), f32::INFINITY);
    while next < count {
        let polygon = nearby[next];
        next += 1;
        if graph.contains(polygon, to) {
            return (polygon, to);
        }
        for (a, b, other) in graph.sides(polygon) {
            // Only a side that the end lies beyond can be nearest to it, but the way round a corner may cross any.
            if (b - a).truncate().perp_dot(to - a.truncate()) <= 0.0 || least.is_infinite() {
                let near = nearest_on_segment(a, b, to).truncate();
                if near.distance_squared(to) < least {
                    (best, least) = ((polygon, near), near.distance_squared(to));
                }
            }
            if filter.allows(graph, other)
                && count < NEARBY
                && nearest_on_segment(a, b, middle).truncate().distance_squared(middle) <= radius_squared
                && !nearby[..count].contains(&other)
            {
                nearby[count] = other;
                count += 1;
            }
        }
    }
    best
}
