//! One tile's way through rerecast: voxels, regions, outlines, polygons and heights.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use glam::{UVec2, Vec2, Vec3, Vec3A};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, ConvexVolume, DetailNavmesh, Heightfield,
    PolygonNavmesh, RegionVertexId,
};

use super::layout::Layout;
use super::{AreaVolume, BakeProgress, holes};
use crate::error::error;
use crate::{Error, Result};

pub(super) const STAGES: usize = 4;
const VERTICES_PER_POLYGON: u16 = 6;

/// A tile as rerecast leaves it, on the world's axes.
pub(super) struct Tile {
    /// Its place among the tiles, along x and z.
    pub(super) place: UVec2,
    pub(super) polygons: PolygonNavmesh,
    pub(super) detail: DetailNavmesh,
}

/// rerecast keeps 0 for no ground, and 255 for plain ground.
pub(super) fn area_of(area: AreaType) -> u8 {
    if area == AreaType::DEFAULT_WALKABLE { 0 } else { area.0 }
}

fn failed(cause: impl Display) -> Error {
    error!(LimitReached, "{cause}; try a smaller tile_size or another cell_size")
}

pub(super) fn bake(
    layout: &Layout<'_>,
    place: UVec2,
    triangles: &[u32],
    progress: &BakeProgress,
) -> Result<Tile> {
    let stages = || {
        let mut field = voxelise(layout, place, triangles, progress)?;
        progress.advance(1)?;
        mark_ground(layout, &mut field);
        field.build_distance_field();
        progress.advance(1)?;
        let polygons = outline(layout, &mut field)?;
        progress.advance(1)?;
        let settings = layout.settings;
        let (distance, error) =
            (settings.detail_distance * settings.cell_size, settings.detail_error * settings.cell_height);
        let detail = DetailNavmesh::new(&polygons, &field, distance, error).map_err(failed)?;
        progress.advance(1).map(|()| Tile { place, polygons, detail })
    };
    panic::catch_unwind(AssertUnwindSafe(stages))
        .unwrap_or_else(|_| Err(failed("the voxeliser failed on these triangles")))
}

fn voxelise(
    layout: &Layout<'_>,
    place: UVec2,
    triangles: &[u32],
    progress: &BakeProgress,
) -> Result<CompactHeightfield> {
    let settings = layout.settings;
    let size = layout.tile_cells + 2 * u32::from(layout.border);
    let low = ((place * layout.tile_cells).as_vec2() - f32::from(layout.border)) * settings.cell_size;
    let high = low + size.as_vec2() * settings.cell_size;
    let mut field = Heightfield {
        width: size.x as u16,
        height: size.y as u16,
        aabb: Aabb3d { min: Vec3::new(low.x, 0.0, low.y), max: Vec3::new(high.x, layout.extent.y, high.y) },
        cell_size: settings.cell_size,
        cell_height: settings.cell_height,
        spans: vec![None; size.element_product() as usize],
        ..Heightfield::default()
    };
    field.allocated_spans.reserve(field.spans.len());
    for some in triangles.chunks(1024) {
        progress.advance(0)?;
        for &triangle in some {
            let corners = layout.corners(triangle as usize);
            let area =
                if layout.is_walkable(corners) { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
            field.rasterize_triangle(corners.map(Vec3A::from), area, layout.climb).map_err(failed)?;
        }
    }
    field.filter_low_hanging_walkable_obstacles(layout.climb);
    field.filter_ledge_spans(layout.headroom, layout.climb);
    field.filter_walkable_low_height_spans(layout.headroom);
    field
        .into_compact(layout.headroom, layout.climb)
        .map_err(|_| error!(LimitReached, "more than 62 floors lie above one another"))
}

/// Keeps the agent's radius from walls and blocked volumes, and gives the rest its area types.
fn mark_ground(layout: &Layout<'_>, field: &mut CompactHeightfield) {
    let mark = |field: &mut CompactHeightfield, volume: &AreaVolume, area| {
        let corners = || volume.outline.iter().map(|&corner| layout.relative(corner));
        let min_y = corners().fold(f32::MAX, |lowest, corner| lowest.min(corner.y));
        // The ground's cells end up to one above the ground.
        let max_y = min_y + volume.height + layout.settings.cell_height;
        let vertices = corners().map(|corner| Vec2::new(corner.x, corner.z)).collect();
        field.mark_convex_poly_area(&ConvexVolume { vertices, min_y, max_y, area });
    };
    let volumes = || layout.settings.volumes.iter();
    volumes()
        .filter(|volume| volume.area == AreaVolume::BLOCKED)
        .for_each(|volume| mark(field, volume, AreaType::NOT_WALKABLE));
    field.erode_walkable_area(layout.radius);
    for volume in volumes().filter(|volume| volume.area != AreaVolume::BLOCKED) {
        mark(
            field,
            volume,
            if volume.area == 0 { AreaType::DEFAULT_WALKABLE } else { AreaType(volume.area) },
        );
    }
}

/// Simplifying can make outlines cross. They are then made again more exactly, and at last from smaller regions.
fn outline(layout: &Layout<'_>, field: &mut CompactHeightfield) -> Result<PolygonNavmesh> {
    let settings = layout.settings;
    let [least, merged] =
        [settings.min_region_size, settings.merge_region_size].map(|side| (side * side) as u16);
    // rerecast squares this in 16 bits.
    let longest = (settings.max_edge_length / settings.cell_size).min(255.0) as u16;
    let mut cause = String::new();
    for merged in [merged, 0] {
        field.build_regions(layout.border, least, merged).map_err(failed)?;
        for share in [1.0, 0.7, 0.4, 0.0] {
            let mut outlines =
                field.build_contours(settings.max_edge_error * share, longest, BuildContoursFlags::default());
            // These ask rerecast to remove vertices from the tile's border, which stitching does not need, and
            // which can panic.
            let corners = outlines.contours.iter_mut().flat_map(|contour| &mut contour.vertices);
            corners.for_each(|corner| corner.1 &= !RegionVertexId::BORDER_VERTEX.bits());
            if !holes::merge(&mut outlines.contours) {
                cause = "a hole in the ground cannot be joined to its outline".into();
                continue;
            }
            match outlines.into_polygon_mesh(VERTICES_PER_POLYGON) {
                // The top bit of a neighbour marks the tile's border.
                Ok(polygons) if polygons.polygon_count() < 1 << 15 => return Ok(polygons),
                Ok(_) => return Err(failed("a tile has more than 32,767 polygons")),
                Err(error) => cause = error.to_string(),
            }
        }
    }
    Err(failed(cause))
}
