//! Finding points on the mesh: the nearest, the one below, and random ones.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::{NavFilter, NavPoint};
use crate::ecs::RandomStream;
use crate::nav::NavMesh;
use crate::nav::mesh::Spot;
use crate::nav::plane::{length, nearest_on_segment};
use crate::schema;

const RANDOM_TRIES: usize = 64;

impl NavMesh {
    /// The nearest point of the mesh within the filter's reach. Of floors above one another, the nearest counts.
    pub fn nearest(&self, point: schema::Vec3, filter: &NavFilter) -> Option<NavPoint> {
        self.locate(self.to_local(point), filter).map(|spot| self.nav_point(spot))
    }

    /// The height of the nearest floor that is straight above or below a point, within the filter's reach.
    pub fn height(&self, point: schema::Vec3, filter: &NavFilter) -> Option<f32> {
        let reach = [4.0 * self.dimensions().tolerance(), self.reach(filter)[1]];
        self.locate_within(self.to_local(point), reach, filter).map(|spot| self.to_world(spot.point).y)
    }

    /// A point anywhere on the allowed ground, each as likely as any other. `None` if there is no such ground.
    pub fn random_point(&self, random: &mut RandomStream, filter: &NavFilter) -> Option<NavPoint> {
        let graph = &*self.graph;
        let is_allowed = |polygon: &u32| filter.allows(graph, *polygon);
        let polygon = (0..RANDOM_TRIES)
            .find_map(|_| graph.polygon_at_surface(random.next_f32() * graph.surface()).filter(is_allowed))
            .or_else(|| {
                let allowed = graph.whole_polygons_from(0).filter(is_allowed);
                choose(random, allowed.map(|polygon| (polygon, graph.surface_of(polygon))))
            })?;
        let [a, b, c] = choose(random, graph.fan(polygon))?;
        let (outward, across) = (random.next_f32().sqrt(), random.next_f32());
        Some(self.nav_point(self.spot(polygon, a + (b - a + (c - b) * across) * outward)))
    }

    /// A random point within `radius` of `centre` in plan view, to which an agent can walk from there through the
    /// polygons that touch the circle. `None` if the centre is off the mesh.
    pub fn random_point_near(
        &self,
        centre: schema::Vec3,
        radius: f32,
        random: &mut RandomStream,
        filter: &NavFilter,
    ) -> Option<NavPoint> {
        let (graph, start) = (&*self.graph, self.locate(self.to_local(centre), filter)?);
        let centre = start.point.truncate();
        let mut polygons = smallvec::SmallVec::<[u32; 64]>::from_slice(&[start.polygon]);
        // The set starts to allocate only where the list would.
        let mut many = FxHashSet::default();
        let (mut next, mut low, mut high) = (0, centre, centre);
        while let Some(&polygon) = polygons.get(next) {
            next += 1;
            for (a, b, other) in graph.sides(polygon) {
                (low, high) = (low.min(a.truncate()), high.max(a.truncate()));
                if filter.allows(graph, other)
                    && length(nearest_on_segment(a, b, centre).truncate() - centre) < radius
                    && !polygons[..polygons.len().min(64)].contains(&other)
                    && (polygons.len() < 64 || many.insert(other))
                {
                    polygons.push(other);
                }
            }
        }
        let (low, high) = (low.max(centre - radius), high.min(centre + radius));
        let found = (0..4 * RANDOM_TRIES).find_map(|_| {
            let point = low + (high - low) * Vec2::new(random.next_f32(), random.next_f32());
            let is_inside = length(point - centre) <= radius;
            let over = polygons.iter().filter(|&&polygon| is_inside && graph.contains(polygon, point));
            choose(random, over.map(|&polygon| (polygon, 1.0))).map(|polygon| self.spot(polygon, point))
        });
        Some(self.nav_point(found.unwrap_or(start)))
    }

    pub(super) fn nav_point(&self, spot: Spot) -> NavPoint {
        NavPoint {
            position: self.to_world(spot.point),
            area: self.graph.polygons[spot.polygon as usize].area,
        }
    }

    #[inline]
    pub(crate) fn reach(&self, filter: &NavFilter) -> [f32; 2] {
        filter.reach.unwrap_or([1.0, 2.0].map(|times| times * self.dimensions().agent_height))
    }

    #[inline]
    pub(in crate::nav) fn locate(&self, point: Vec3, filter: &NavFilter) -> Option<Spot> {
        self.locate_within(point, self.reach(filter), filter)
    }

    pub(in crate::nav) fn locate_within(
        &self,
        point: Vec3,
        reach: [f32; 2],
        filter: &NavFilter,
    ) -> Option<Spot> {
        let (graph, flat, [sideways, vertically]) = (&*self.graph, point.truncate(), reach);
        if !point.is_finite() {
            return None;
        }
        // No other floor is within an agent's height, so ground that is this near is the answer.
        let near = vertically.min(0.5 * self.dimensions().agent_height);
        for &baked in self.grid().at(flat) {
            for polygon in graph.parts(baked) {
                if graph.contains(polygon, flat) && filter.allows(graph, polygon) {
                    let spot = self.spot(polygon, flat);
                    if (spot.point.z - point.z).abs() <= near {
                        return Some(spot);
                    }
                }
            }
        }
        let (mut best, mut least) = (None, f32::INFINITY);
        let polygons =
            self.grid().within(flat - sideways, flat + sideways).flat_map(|baked| graph.parts(baked));
        for polygon in polygons.filter(|&polygon| filter.allows(graph, polygon)) {
            let nearest = graph.clamp(polygon, flat);
            if nearest.distance_squared(flat) <= least.min(sideways * sideways) {
                let spot = self.spot(polygon, nearest);
                let squared = spot.point.distance_squared(point);
                if squared < least && (spot.point.z - point.z).abs() <= vertically {
                    (best, least) = (Some(spot), squared);
                }
            }
        }
        best
    }
}

/// One of the items, each with a chance in proportion to its weight.
fn choose<T>(random: &mut RandomStream, items: impl Iterator<Item = (T, f32)>) -> Option<T> {
    let mut total = 0.0;
    let chosen = items.filter(|(_, weight)| {
        total += weight;
        random.next_f32() * total < *weight
    });
    chosen.last().map(|(item, _)| item)
}
