//! Convex polygons and how they join.
//!
//! Every edge has one neighbour or none: where a side meets several polygons, as at a tile's seam, it is several
//! edges in a line. No query therefore knows of tiles.

use std::sync::OnceLock;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::ecs::Entity;
use crate::nav::plane::{crosses_ray, nearest_on_segment};

/// The neighbour of an edge that has none.
pub(in crate::nav) const WALL: u32 = u32::MAX;
/// Set in the key of a piece. See [`Graph::key`].
pub(super) const PIECE: u32 = 1 << 31;
const POLYGONS_PER_SUM: usize = 16;

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::nav) struct Polygon {
    pub(in crate::nav) first_edge: u32,
    /// Polygons of one island can all reach each other.
    pub(in crate::nav) island: u32,
    /// Zero once an obstacle has cut the polygon into pieces.
    pub(in crate::nav) edge_count: u16,
    pub(in crate::nav) area: u8,
    pub(in crate::nav) has_jumps: bool,
}

/// It runs from its vertex to that of the polygon's next edge.
#[derive(Debug, Clone, Copy)]
pub(in crate::nav) struct Edge {
    pub(in crate::nav) vertex: u32,
    pub(in crate::nav) neighbour: u32,
}

/// A place on the mesh.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::nav) struct Spot {
    pub(in crate::nav) polygon: u32,
    pub(in crate::nav) point: Vec3,
}

/// One direction of an off-mesh link.
#[derive(Debug, Clone, Copy)]
pub(in crate::nav) struct Jump {
    pub(in crate::nav) from: Spot,
    pub(in crate::nav) to: Spot,
    pub(in crate::nav) link: Entity,
    pub(in crate::nav) area: u8,
    pub(in crate::nav) is_two_way: bool,
}

/// What an obstacle left of a baked polygon.
#[derive(Debug, Clone, Copy)]
pub(super) struct Piece {
    pub(super) parent: u32,
    pub(super) key: u32,
}

#[derive(Debug, Clone, Default)]
pub(in crate::nav) struct Graph {
    pub(in crate::nav) vertices: Vec<Vec3>,
    pub(in crate::nav) edges: Vec<Edge>,
    /// The baked polygons, and then the pieces.
    pub(in crate::nav) polygons: Vec<Polygon>,
    /// In the order of their parents.
    pub(super) pieces: Vec<Piece>,
    pub(super) pieces_by_key: FxHashMap<u32, u32>,
    /// In the order of the polygons that they leave.
    pub(in crate::nav) jumps: Vec<Jump>,
    /// The islands that one-way links lead from and to, sorted.
    one_ways: Vec<(u32, u32)>,
    /// The surface up to the end of each group of polygons. Only random points need it.
    surface_sums: OnceLock<Vec<f32>>,
    /// A bit for each area type that occurs.
    pub(in crate::nav) areas: u32,
}

impl Graph {
    #[inline]
    pub(in crate::nav) fn edges_of(&self, polygon: u32) -> &[Edge] {
        let polygon = &self.polygons[polygon as usize];
        &self.edges[polygon.first_edge as usize..][..polygon.edge_count.into()]
    }

    #[inline]
    pub(in crate::nav) fn start(&self, edge: &Edge) -> Vec3 {
        self.vertices[edge.vertex as usize]
    }

    /// The ends and the neighbour of each edge, starting with the last.
    #[inline]
    pub(in crate::nav) fn sides(&self, polygon: u32) -> impl Iterator<Item = (Vec3, Vec3, u32)> + '_ {
        let edges = self.edges_of(polygon);
        let mut last = edges.last().map_or((Vec3::ZERO, WALL), |edge| (self.start(edge), edge.neighbour));
        edges.iter().map(move |edge| {
            let (start, neighbour) = std::mem::replace(&mut last, (self.start(edge), edge.neighbour));
            (start, last.0, neighbour)
        })
    }

    /// The right and the left end of the edge that leads from one polygon into another.
    #[inline]
    pub(in crate::nav) fn portal(&self, from: u32, to: u32) -> Option<[Vec3; 2]> {
        let edges = self.edges_of(from);
        let index = edges.iter().position(|edge| edge.neighbour == to)?;
        Some([self.start(&edges[index]), self.start(edges.get(index + 1).unwrap_or(&edges[0]))])
    }

    #[inline]
    pub(in crate::nav) fn contains(&self, polygon: u32, point: Vec2) -> bool {
        self.sides(polygon).fold(false, |odd, (a, b, _)| odd ^ crosses_ray(a.truncate(), b.truncate(), point))
    }

    /// The point of a polygon that is nearest in plan view.
    pub(in crate::nav) fn clamp(&self, polygon: u32, point: Vec2) -> Vec2 {
        if self.contains(polygon, point) {
            return point;
        }
        let on_sides = self.sides(polygon).map(|(a, b, _)| nearest_on_segment(a, b, point).truncate());
        on_sides.min_by_key(|near| near.distance_squared(point).to_bits()).unwrap_or(point)
    }

    pub(in crate::nav) fn centre(&self, polygon: u32) -> Vec3 {
        let edges = self.edges_of(polygon);
        edges.iter().map(|edge| self.start(edge)).sum::<Vec3>() / edges.len() as f32
    }

    /// The triangles that fan out from a polygon's first vertex, each with its surface in plan view.
    pub(in crate::nav) fn fan(&self, polygon: u32) -> impl Iterator<Item = ([Vec2; 3], f32)> + '_ {
        let edges = self.edges_of(polygon);
        edges.windows(2).skip(1).map(move |pair| {
            let [a, b, c] = [&edges[0], &pair[0], &pair[1]].map(|edge| self.start(edge).truncate());
            ([a, b, c], 0.5 * (b - a).perp_dot(c - a).abs())
        })
    }

    pub(in crate::nav) fn surface_of(&self, polygon: u32) -> f32 {
        self.fan(polygon).map(|(_, surface)| surface).sum()
    }

    pub(in crate::nav) fn surface(&self) -> f32 {
        self.surface_sums().last().copied().unwrap_or(0.0)
    }

    /// The polygon at which the polygons' surfaces add up to `surface`.
    pub(in crate::nav) fn polygon_at_surface(&self, surface: f32) -> Option<u32> {
        let sums = self.surface_sums();
        let group = sums.partition_point(|&sum| sum <= surface);
        let mut sum = group.checked_sub(1).map_or(0.0, |before| sums[before]);
        self.whole_polygons_from((group * POLYGONS_PER_SUM) as u32).find(|&polygon| {
            sum += self.surface_of(polygon);
            sum > surface
        })
    }

    /// Every polygon from `first` on that no obstacle has cut up.
    pub(in crate::nav) fn whole_polygons_from(&self, first: u32) -> impl Iterator<Item = u32> + '_ {
        (first..self.polygons.len() as u32).filter(|&polygon| self.polygons[polygon as usize].edge_count > 0)
    }

    #[inline]
    fn baked_count(&self) -> u32 {
        (self.polygons.len() - self.pieces.len()) as u32
    }

    /// The baked polygon that a polygon is, or is a piece of.
    #[inline]
    pub(super) fn parent(&self, polygon: u32) -> u32 {
        polygon.checked_sub(self.baked_count()).map_or(polygon, |piece| self.pieces[piece as usize].parent)
    }

    /// A baked polygon, or else its pieces.
    #[inline]
    pub(in crate::nav) fn parts(&self, baked: u32) -> std::ops::Range<u32> {
        if self.polygons[baked as usize].edge_count > 0 {
            return baked..baked + 1;
        }
        let first_of = |parent| self.pieces.partition_point(|piece| piece.parent < parent) as u32;
        self.baked_count() + first_of(baked)..self.baked_count() + first_of(baked + 1)
    }

    /// A name for a polygon that lasts for as long as no obstacle changes that polygon.
    #[inline]
    pub(in crate::nav) fn key(&self, polygon: u32) -> u32 {
        polygon.checked_sub(self.baked_count()).map_or(polygon, |piece| self.pieces[piece as usize].key)
    }

    /// The polygon with a key, which may be any number.
    #[inline]
    pub(in crate::nav) fn find(&self, key: u32) -> Option<u32> {
        if key < self.baked_count() {
            (self.polygons[key as usize].edge_count > 0).then_some(key)
        } else {
            self.pieces_by_key.get(&key).copied()
        }
    }

    /// The indices of the jumps that leave a polygon.
    pub(in crate::nav) fn jumps_from(&self, polygon: u32) -> std::ops::Range<usize> {
        let first_of = |polygon| self.jumps.partition_point(|jump| jump.from.polygon < polygon);
        first_of(polygon)..first_of(polygon + 1)
    }

    /// Whether any way leads from one polygon to another, whatever its area types.
    pub(in crate::nav) fn connects(&self, from: u32, to: u32) -> bool {
        let [from, to] = [from, to].map(|polygon| self.polygons[polygon as usize].island);
        let mut islands = smallvec::SmallVec::<[u32; 32]>::from_slice(&[from]);
        let mut next = 0;
        while let Some(&island) = islands.get(next).filter(|&&island| island != to) {
            let first = self.one_ways.partition_point(|way| way.0 < island);
            for &(_, beyond) in self.one_ways[first..].iter().take_while(|way| way.0 == island) {
                if !islands.contains(&beyond) {
                    islands.push(beyond);
                }
            }
            next += 1;
        }
        next < islands.len()
    }

    /// Works out all that follows from the polygons and the jumps.
    pub(super) fn finish(&mut self) {
        self.jumps.sort_by_key(|jump| jump.from.polygon);
        self.areas = 0;
        for jump in &self.jumps {
            self.polygons[jump.from.polygon as usize].has_jumps = true;
            self.areas |= 1 << jump.area;
        }
        self.areas |= self.polygons.iter().fold(0, |areas, polygon| areas | 1 << polygon.area);
        self.find_islands();
        self.surface_sums.take();
    }

    pub(super) fn surface_sums(&self) -> &[f32] {
        self.surface_sums.get_or_init(|| {
            let (count, mut sum) = (self.polygons.len() as u32, 0.0);
            let sums = (0..count).step_by(POLYGONS_PER_SUM).map(|first| {
                let group = first..count.min(first + POLYGONS_PER_SUM as u32);
                sum += f64::from(group.map(|polygon| self.surface_of(polygon)).sum::<f32>());
                sum as f32
            });
            sums.collect()
        })
    }

    /// Names each island after its first polygon.
    fn find_islands(&mut self) {
        // Each polygon points at an earlier one of its island, or else at itself.
        let mut islands: Vec<u32> = (0..self.polygons.len() as u32).collect();
        let mut unite = |pair: [u32; 2]| {
            let [a, b] = pair.map(|mut polygon| {
                while islands[polygon as usize] != polygon {
                    islands[polygon as usize] = islands[islands[polygon as usize] as usize];
                    polygon = islands[polygon as usize];
                }
                polygon
            });
            islands[a.max(b) as usize] = a.min(b);
        };
        for polygon in 0..self.polygons.len() as u32 {
            let earlier = self.edges_of(polygon).iter().filter(|edge| edge.neighbour < polygon);
            earlier.for_each(|edge| unite([polygon, edge.neighbour]));
        }
        let two_ways = self.jumps.iter().filter(|jump| jump.is_two_way);
        two_ways.for_each(|jump| unite([jump.from.polygon, jump.to.polygon]));
        for polygon in 0..islands.len() {
            islands[polygon] = islands[islands[polygon] as usize];
        }
        let ends = |jump: &Jump| (islands[jump.from.polygon as usize], islands[jump.to.polygon as usize]);
        self.one_ways = self.jumps.iter().map(ends).filter(|(from, to)| from != to).collect();
        self.one_ways.sort_unstable();
        self.one_ways.dedup();
        self.polygons.iter_mut().zip(islands).for_each(|(polygon, island)| polygon.island = island);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        use super::bytes_of;
        bytes_of(&self.vertices)
            + bytes_of(&self.edges)
            + bytes_of(&self.polygons)
            + bytes_of(&self.pieces)
            + self.pieces_by_key.capacity() * 9
            + bytes_of(&self.jumps)
            + bytes_of(&self.one_ways)
            + self.surface_sums.get().map_or(0, bytes_of)
    }
}
