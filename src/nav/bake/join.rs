//! Makes one mesh of the tiles.

use glam::{UVec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use rerecast::PolygonNavmesh;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::tile::{Tile, area_of};
use crate::Result;
use crate::error::ensure;
use crate::nav::mesh::{
    Beyond, Dimensions, Edge, FIRST_SAMPLE, Graph, Heights, MAX_POLYGONS, NavMesh, Polygon, Side, Stitches,
    WALL,
};

/// Set in a neighbour that is the tile's border. The lowest bits then say which.
const BORDER: u16 = 0x8000;

pub(super) fn join(layout: &Layout<'_>, tiles: Vec<Tile>) -> Result<NavMesh> {
    let settings = layout.settings;
    let dimensions = Dimensions {
        origin: layout.origin.zxy(),
        cell_size: settings.cell_size,
        cell_height: settings.cell_height,
        agent_radius: settings.agent_radius,
        agent_height: settings.agent_height,
    };
    let count: usize = tiles.iter().map(|tile| tile.polygons.polygon_count()).sum();
    ensure!(
        count <= MAX_POLYGONS,
        LimitReached,
        "the mesh has {count} polygons, and the limit is {MAX_POLYGONS}"
    );
    if count == 0 {
        return Err(layout.no_ground());
    }
    let (mut loose, mut heights, mut sides) = (Graph::default(), Heights::new(&dimensions), Vec::new());
    tiles.into_iter().for_each(|tile| add_tile(layout, &tile, &mut loose, &mut heights, &mut sides));

    // Floors are an agent's height apart, and each side's heights may be off by the detail's error.
    let step = (settings.agent_climb + 2.0 * settings.cell_height).max(0.5 * settings.agent_height);
    let stitches = Stitches::new(&sides, dimensions.tolerance(), |a, b, point| {
        (heights.at(&loose, a, point) - heights.at(&loose, b, point)).abs() <= step
    });
    let (mut graph, mut numbers, mut corners) = (Graph::default(), FxHashMap::default(), Vec::new());
    for (index, polygon) in (0..).zip(&loose.polygons) {
        let first = graph.edges.len();
        corners.clear();
        for side in (polygon.first_edge as usize..).take(polygon.edge_count.into()) {
            corners.push((graph.edges.len() - first) as u8);
            stitches.edges(side, |start, neighbour| {
                let vertex = *numbers.entry(start.to_array().map(f32::to_bits)).or_insert_with(|| {
                    graph.vertices.push(start);
                    graph.vertices.len() as u32 - 1
                });
                graph.edges.push(Edge { vertex, neighbour });
            });
        }
        let edges = graph.edges.len() - first;
        ensure!(
            edges <= FIRST_SAMPLE.into(),
            LimitReached,
            "a polygon has {edges} neighbours; try a smaller tile_size"
        );
        graph.polygons.push(Polygon { first_edge: first as u32, edge_count: edges as u16, ..*polygon });
        let [triangles, _] = heights.ranges(index);
        let indices = heights.triangles[triangles].as_flattened_mut().iter_mut();
        indices
            .filter(|index| **index < FIRST_SAMPLE)
            .for_each(|index| *index = corners[usize::from(*index)]);
    }
    Ok(NavMesh::new(dimensions, graph, heights))
}

/// Appends a tile's polygons, with an edge and a side for each corner.
fn add_tile(
    layout: &Layout<'_>,
    tile: &Tile,
    graph: &mut Graph,
    heights: &mut Heights,
    sides: &mut Vec<Side>,
) {
    let (source, first) = (&tile.polygons, graph.polygons.len() as u32);
    let offset = tile.place * layout.tile_cells;
    let point = |index: u16| {
        let cell = source.vertices[usize::from(index)].as_uvec3();
        ((cell.xz() + offset).yx().as_vec2() * source.cell_size).extend(cell.y as f32 * source.cell_height)
    };
    let neighbours = source.polygon_neighbors.chunks(source.max_vertices_per_polygon.into());
    let mut corners = Vec::new();
    for (index, (vertices, neighbours)) in source.polygons().zip(neighbours).enumerate() {
        corners.clear();
        corners.extend(vertices.map(point));
        let (polygon, first_edge) = (first + index as u32, graph.edges.len() as u32);
        let area = area_of(source.areas[index]);
        graph.polygons.push(Polygon {
            first_edge,
            edge_count: corners.len() as u16,
            area,
            ..Polygon::default()
        });
        for ((start, end), &neighbour) in crate::nav::plane::sides(&corners).zip(neighbours) {
            graph.edges.push(Edge { vertex: graph.vertices.len() as u32, neighbour: WALL });
            graph.vertices.push(start);
            let beyond = match neighbour {
                PolygonNavmesh::NO_CONNECTION => Beyond::Known(WALL),
                BORDER.. => Beyond::Line(seam(tile.place, neighbour & 3)),
                _ if usize::from(neighbour) == index => Beyond::Known(WALL),
                _ => Beyond::Known(first + u32::from(neighbour)),
            };
            sides.push(Side { polygon, start, end, beyond });
        }
        add_heights(tile, index, &corners, heights);
    }
}

/// Names a tile's border towards -x, +z, +x or -z as the tile beyond it does.
fn seam(place: UVec2, direction: u16) -> u64 {
    let place = place + UVec2::new((direction == 2).into(), (direction == 1).into());
    u64::from(place.x) << 32 | u64::from(place.y) << 1 | u64::from(direction & 1)
}

fn add_heights(tile: &Tile, polygon: usize, corners: &[Vec3], heights: &mut Heights) {
    let part = &tile.detail.meshes[polygon];
    let vertices = &tile.detail.vertices[part.base_vertex_index as usize..][..part.vertex_count as usize];
    if vertices.iter().any(|vertex| (vertex.y - vertices[0].y).abs() > 0.5 * heights.step.z) {
        let step = heights.step;
        let steps = |vertex: &Vec3| {
            ((*vertex - vertices[0]).zxy() / step).round().to_array().map(|steps| steps as i16)
        };
        heights.samples.extend(vertices[corners.len()..].iter().map(steps));
        let renumber =
            |index: u8| index.checked_sub(corners.len() as u8).map_or(index, |sample| FIRST_SAMPLE + sample);
        let triangles =
            &tile.detail.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
        heights.triangles.extend(triangles.iter().take(u8::MAX.into()).map(|&[a, b, c]| {
            let [p, q, r] = [a, b, c].map(|index| vertices[usize::from(index)].zx());
            if (q - p).perp_dot(r - p) < 0.0 { [a, c, b] } else { [a, b, c] }.map(renumber)
        }));
    }
    heights.end_polygon();
}
