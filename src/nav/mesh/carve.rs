//! Cuts obstacles out of a baked mesh.
//!
//! A polygon under an obstacle is split along the obstacle's sides into convex pieces, and the piece inside is
//! dropped. That needs nothing from the bake. Each polygon's pieces depend only on the obstacles over it, so they are
//! kept until one of those changes, and the same obstacles give the same mesh whatever came before.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::graph::{PIECE, Piece};
use super::{Beyond, Edge, Graph, Jump, NavMesh, Polygon, Side, Stitches, WALL};
use crate::ecs::random::mix;
use crate::nav::plane::sides;

/// The ground that an obstacle takes: an octagon between two heights.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::nav) struct Footprint {
    pub(in crate::nav) centre: Vec2,
    /// Each side's outward direction, and its distance from the centre.
    pub(in crate::nav) sides: [(Vec2, f32); 8],
    pub(in crate::nav) bottom: f32,
    pub(in crate::nav) top: f32,
}

impl Footprint {
    pub(in crate::nav) fn hash(&self) -> u64 {
        let sides = self.sides.iter().flat_map(|&(outward, distance)| [outward.x, outward.y, distance]);
        hash(0, sides.chain([self.centre.x, self.centre.y, self.bottom, self.top]))
    }
}

fn hash(seed: u64, numbers: impl Iterator<Item = f32>) -> u64 {
    numbers.fold(seed, |hash, number| mix(hash ^ u64::from(number.to_bits())).wrapping_add(1))
}

/// Each corner of a convex outline, with what lies beyond the side that starts there.
type Outline = Vec<(Vec3, Beyond)>;

struct Cut {
    /// A hash of the obstacles near the polygon.
    obstacles: u64,
    /// `None` if none of them touches it.
    pieces: Option<Vec<Outline>>,
}

/// Remembers how each polygon near an obstacle was cut.
#[derive(Default)]
pub(in crate::nav) struct Carver {
    cuts: BTreeMap<u32, Cut>,
    /// How many times a polygon has been cut.
    pub(in crate::nav) polygons_cut: u64,
}

impl Carver {
    /// The baked mesh without the footprints, and with the jumps that `link` finds on what remains.
    pub(in crate::nav) fn carve(
        &mut self,
        baked: &NavMesh,
        footprints: &[Footprint],
        stamp: u64,
        link: impl FnOnce(&NavMesh) -> Vec<Jump>,
    ) -> NavMesh {
        self.update_cuts(baked, footprints);
        let mut mesh = NavMesh { graph: Arc::new(self.assemble(baked)), stamp, ..baked.clone() };
        let jumps = link(&mesh);
        let graph = Arc::make_mut(&mut mesh.graph);
        graph.jumps = jumps;
        graph.finish();
        mesh
    }

    pub(in crate::nav) fn forget(&mut self) {
        self.cuts.clear();
    }

    fn update_cuts(&mut self, baked: &NavMesh, footprints: &[Footprint]) {
        let mut near = Vec::new();
        for (index, footprint) in footprints.iter().enumerate() {
            let reach = footprint.sides.iter().fold(0.0, |reach, side| side.1.max(reach)) * 1.1;
            let polygons = baked.grid().within(footprint.centre - reach, footprint.centre + reach);
            near.extend(
                polygons
                    .filter(|&polygon| may_touch(&baked.graph, polygon, footprint))
                    .map(|polygon| (polygon, index)),
            );
        }
        near.sort_unstable();
        near.dedup();
        let hashes: Vec<_> = footprints.iter().map(Footprint::hash).collect();
        let mut before = std::mem::take(&mut self.cuts);
        for group in near.chunk_by(|a, b| a.0 == b.0) {
            let polygon = group[0].0;
            let obstacles = group.iter().fold(0, |hash, near| mix(hash ^ hashes[near.1]));
            let cut = before.remove(&polygon).filter(|cut| cut.obstacles == obstacles).unwrap_or_else(|| {
                self.polygons_cut += 1;
                Cut { obstacles, pieces: cut(baked, polygon, group.iter().map(|near| &footprints[near.1])) }
            });
            self.cuts.insert(polygon, cut);
        }
    }

    /// A copy of the baked graph in which the pieces replace their parents.
    fn assemble(&self, baked: &NavMesh) -> Graph {
        // With room for what is added, since growing would copy it all again.
        let corners: usize =
            self.cuts.values().flat_map(|cut| cut.pieces.iter().flatten()).map(Vec::len).sum();
        let mut graph = Graph::default();
        graph.vertices = with_room(&baked.graph.vertices, 4 * corners);
        graph.edges = with_room(&baked.graph.edges, 4 * corners);
        graph.polygons = with_room(&baked.graph.polygons, corners / 3);
        let is_cut = |polygon: u32| self.cuts.get(&polygon).is_some_and(|cut| cut.pieces.is_some());
        let (mut loose, mut bordering) = (Vec::new(), Vec::new());
        let mut add = |polygon: u32, outline: &Outline| {
            loose.extend(sides(outline).map(|((start, beyond), (end, _))| Side {
                polygon,
                start,
                end,
                beyond,
            }));
        };
        for (&parent, pieces) in
            self.cuts.iter().filter_map(|(parent, cut)| Some((parent, cut.pieces.as_ref()?)))
        {
            let neighbours = baked.graph.edges_of(parent).iter().map(|edge| edge.neighbour);
            bordering.extend(neighbours.filter(|&other| other != WALL && !is_cut(other)));
            graph.polygons[parent as usize].edge_count = 0;
            for outline in pieces {
                let polygon = graph.polygons.len() as u32;
                let mut key =
                    hash(parent.into(), outline.iter().flat_map(|corner| corner.0.to_array())) as u32 | PIECE;
                while graph.pieces_by_key.contains_key(&key) {
                    key = key.wrapping_add(1) | PIECE;
                }
                graph.pieces_by_key.insert(key, polygon);
                graph.pieces.push(Piece { parent, key });
                graph
                    .polygons
                    .push(Polygon { area: graph.polygons[parent as usize].area, ..Polygon::default() });
                add(polygon, outline);
            }
        }
        bordering.sort_unstable();
        bordering.dedup();
        bordering.into_iter().for_each(|polygon| add(polygon, &outline_of(&baked.graph, polygon, is_cut)));

        let stitches = Stitches::new(&loose, baked.dimensions().tolerance(), |_, _, _| true);
        let mut index = 0;
        for outline in loose.chunk_by(|a, b| a.polygon == b.polygon) {
            let first = graph.edges.len();
            for side in index..index + outline.len() {
                stitches.edges(side, |start, neighbour| {
                    graph.edges.push(Edge { vertex: graph.vertices.len() as u32, neighbour });
                    graph.vertices.push(start);
                });
            }
            index += outline.len();
            let polygon = &mut graph.polygons[outline[0].polygon as usize];
            polygon.first_edge = first as u32;
            polygon.edge_count = u16::try_from(graph.edges.len() - first).unwrap_or(u16::MAX);
        }
        graph
    }

    pub(in crate::nav) fn heap_bytes(&self) -> usize {
        let outlines = self.cuts.values().filter_map(|cut| cut.pieces.as_ref()).flatten();
        let outline_bytes = |outline| size_of::<Outline>() + super::bytes_of(outline);
        self.cuts.len() * size_of::<(u32, Cut)>() + outlines.map(outline_bytes).sum::<usize>()
    }
}

fn with_room<T: Copy>(list: &[T], room: usize) -> Vec<T> {
    let mut copy = Vec::with_capacity(list.len() + room);
    copy.extend_from_slice(list);
    copy
}

fn may_touch(graph: &Graph, polygon: u32, footprint: &Footprint) -> bool {
    footprint.sides.iter().all(|&(outward, distance)| {
        graph.sides(polygon).any(|side| (side.0.truncate() - footprint.centre).dot(outward) < distance)
    })
}

/// A baked polygon's outline. The sides towards the neighbours that `is_loose` picks are left to be stitched.
fn outline_of(graph: &Graph, polygon: u32, is_loose: impl Fn(u32) -> bool) -> Outline {
    let beyond = |other: u32| {
        if other != WALL && is_loose(other) {
            Beyond::Line(u64::from(polygon.min(other)) << 32 | u64::from(polygon.max(other)))
        } else {
            Beyond::Known(other)
        }
    };
    graph.edges_of(polygon).iter().map(|edge| (graph.start(edge), beyond(edge.neighbour))).collect()
}

/// What the footprints leave of a polygon, or `None` if they leave it whole.
fn cut<'a>(
    baked: &NavMesh,
    polygon: u32,
    footprints: impl Iterator<Item = &'a Footprint>,
) -> Option<Vec<Outline>> {
    let (mut pieces, mut is_cut) = (vec![outline_of(&baked.graph, polygon, |_| true)], false);
    // The names of these lines have a bit that no pair of polygons has.
    let mut line = u64::from(polygon | PIECE) << 32;
    let mut outside = Vec::new();
    for footprint in footprints {
        for piece in std::mem::take(&mut pieces) {
            let beyond = |point: Vec3, (outward, distance): (Vec2, f32)| {
                (point.truncate() - footprint.centre).dot(outward) - distance
            };
            if footprint.sides.iter().any(|&side| piece.iter().all(|corner| beyond(corner.0, side) >= 0.0)) {
                pieces.push(piece);
                continue;
            }
            let mut inside = piece.clone();
            outside.clear();
            for &side in &footprint.sides {
                line += 1;
                let [behind, before] =
                    split(baked, polygon, inside, Beyond::Line(line), |point| beyond(point, side));
                inside = behind;
                outside.extend((!before.is_empty()).then_some(before));
            }
            let heights = || inside.iter().map(|corner| corner.0.z);
            if heights().any(|height| height < footprint.top)
                && heights().any(|height| height > footprint.bottom)
            {
                pieces.append(&mut outside);
                is_cut = true;
            } else {
                pieces.push(piece);
            }
        }
    }
    is_cut.then_some(pieces)
}

/// The parts of an outline at which `distance` is negative and positive. One may be empty.
fn split(
    baked: &NavMesh,
    polygon: u32,
    outline: Outline,
    line: Beyond,
    distance: impl Fn(Vec3) -> f32,
) -> [Outline; 2] {
    // A corner that is almost on the line counts as on it, so that no piece is too thin to be stitched.
    let snap = 4.0 * baked.dimensions().tolerance();
    let distance = |point| Some(distance(point)).filter(|distance| distance.abs() > snap).unwrap_or(0.0);
    if !outline.iter().any(|corner| distance(corner.0) < 0.0) {
        return [Vec::new(), outline];
    }
    if !outline.iter().any(|corner| distance(corner.0) > 0.0) {
        return [outline, Vec::new()];
    }
    // Of several corners in a row that are on the line, all but one go with the positive part.
    let is_before = |point| distance(point) >= 0.0;
    let mut parts = [Vec::new(), Vec::new()];
    for ((start, beyond), (end, _)) in sides(&outline) {
        let (here, there) = (usize::from(is_before(start)), usize::from(is_before(end)));
        let (from, to) = (distance(start), distance(end));
        if here == there {
            parts[here].push((start, beyond));
        } else if from == 0.0 {
            parts[here].push((start, line));
            parts[there].push((start, beyond));
        } else if to == 0.0 {
            parts[here].extend([(start, beyond), (end, line)]);
        } else {
            let crossing =
                baked.spot(polygon, (start + (end - start) * (from / (from - to))).truncate()).point;
            parts[here].extend([(start, beyond), (crossing, line)]);
            parts[there].push((crossing, beyond));
        }
    }
    parts
}
