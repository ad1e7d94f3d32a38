//! Checks the triangles of a bake, divides them among tiles, and refuses what would not fit in memory.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::settings::MAX_TILE_CELLS;
use super::{BakeSettings, MAX_CELLS, MAX_COORDINATE};
use crate::error::{ensure, error};
use crate::{Result, schema};

const MAX_HEIGHT_CELLS: f32 = 32_000.0;
const MAX_TILES: u32 = 1 << 20;
// What the voxeliser holds at its peak, and what each tile's ground takes until the tiles are joined.
const BYTES_PER_COLUMN: f64 = 36.0;
const BYTES_PER_SPAN: f64 = 60.0;
const BYTES_PER_TILE: f64 = 1500.0;
const BYTES_PER_GROUND_CELL: f64 = 1.0;

/// A bake's input in cells. Its points are on the world's axes, relative to the lowest corner of the triangles.
pub(super) struct Layout<'a> {
    pub(super) settings: &'a BakeSettings,
    vertices: &'a [schema::Vec3],
    triangles: &'a [[u32; 3]],
    pub(super) origin: Vec3,
    pub(super) extent: Vec3,
    pub(super) tile_cells: UVec2,
    pub(super) tiles: UVec2,
    /// The cells around a tile that are voxelised with it, so that it ends as its neighbours begin.
    pub(super) border: u16,
    pub(super) headroom: u16,
    pub(super) climb: u16,
    pub(super) radius: u16,
    least_upward: f32,
}

impl<'a> Layout<'a> {
    pub(super) fn new(
        vertices: &'a [schema::Vec3],
        triangles: &'a [[u32; 3]],
        settings: &'a BakeSettings,
    ) -> Result<Self> {
        settings.validate()?;
        ensure!(!triangles.is_empty(), InvalidArgument, "there are no triangles to bake");
        let used =
            triangles.as_flattened().iter().map(|&index| Vec3::from_array(vertices[index as usize].into()));
        let (origin, far) =
            used.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
        let (extent, reach) = (far - origin, origin.abs().max(far.abs()).max_element());
        ensure!(
            reach <= MAX_COORDINATE,
            LimitReached,
            "a vertex is {reach} from the origin, and the limit is {MAX_COORDINATE}"
        );

        let cells = (extent.xz() / settings.cell_size + 0.5).as_uvec2().max(UVec2::ONE);
        let size = format!(
            "the triangles span {} by {} units, or {} by {} cells",
            extent.x, extent.z, cells.x, cells.y
        );
        ensure!(
            cells.max_element() <= MAX_CELLS,
            LimitReached,
            "{size}, and the limit is {MAX_CELLS} a side; raise cell_size, or check the model's units"
        );
        ensure!(
            extent.y / settings.cell_height <= MAX_HEIGHT_CELLS,
            LimitReached,
            "the triangles are {} units high, and the limit is {MAX_HEIGHT_CELLS} cell heights; raise cell_height",
            extent.y
        );
        let tile_cells = if settings.tile_size == 0 { cells } else { UVec2::splat(settings.tile_size) };
        ensure!(
            tile_cells.max_element() <= MAX_TILE_CELLS,
            LimitReached,
            "{size}, and one tile holds {MAX_TILE_CELLS} a side; set a tile_size such as 128, or raise cell_size"
        );
        let tiles = (cells + tile_cells - 1) / tile_cells;
        ensure!(
            tiles.element_product() <= MAX_TILES,
            LimitReached,
            "{size}, which is over {MAX_TILES} tiles; raise tile_size"
        );

        // A length that is a whole number of cells stays one, whichever way its division rounds.
        let radius = libm::ceilf(settings.agent_radius / settings.cell_size - 1e-4) as u16;
        let layout = Self {
            settings,
            vertices,
            triangles,
            origin,
            extent,
            tile_cells,
            tiles,
            border: if settings.tile_size == 0 { 0 } else { radius + 3 },
            headroom: libm::ceilf(settings.agent_height / settings.cell_height - 1e-4) as u16,
            climb: (settings.agent_climb / settings.cell_height + 1e-4) as u16,
            radius,
            least_upward: libm::cosf(settings.max_slope.to_radians()) - 1e-6,
        };
        if layout.all().any(|corners| layout.is_walkable(corners)) {
            Ok(layout)
        } else {
            Err(layout.no_ground())
        }
    }

    pub(super) fn relative(&self, point: schema::Vec3) -> Vec3 {
        Vec3::from_array(point.into()) - self.origin
    }

    #[inline]
    pub(super) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|index| self.relative(self.vertices[index as usize]))
    }

    fn all(&self) -> impl Iterator<Item = [Vec3; 3]> {
        (0..self.triangles.len()).map(|triangle| self.corners(triangle))
    }

    #[inline]
    pub(super) fn is_walkable(&self, corners: [Vec3; 3]) -> bool {
        let normal = normal(corners);
        normal.y > self.least_upward * normal.length_squared().sqrt()
    }

    /// Why a bake finds nothing to walk on.
    pub(super) fn no_ground(&self) -> crate::Error {
        let surface = |turn: fn([Vec3; 3]) -> [Vec3; 3]| -> f32 {
            self.all()
                .map(turn)
                .filter(|&corners| self.is_walkable(corners))
                .map(|corners| normal(corners).y)
                .sum()
        };
        let (upward, downward) = (surface(|corners| corners), surface(|[a, b, c]| [a, c, b]));
        let BakeSettings { max_slope, agent_radius, agent_height, min_region_size, .. } = self.settings;
        let cause = if upward > 0.0 {
            format!(
                "no ground has room for an agent of radius {agent_radius} and height {agent_height} on at least \
                 {min_region_size} by {min_region_size} cells (min_region_size)"
            )
        } else {
            format!("every triangle is steeper than max_slope, {max_slope} degrees")
        };
        let hint = if downward > 2.0 * upward {
            "the level ones face down, so the winding looks flipped: seen from above, ground runs anticlockwise in an OBJ file"
        } else if self.settings.volumes.iter().any(|volume| volume.area == super::AreaVolume::BLOCKED) {
            "check that blocked volumes leave some, the model's units, and that Y is up"
        } else {
            "check the model's units, and that Y is up"
        };
        error!(InvalidArgument, "{cause}; {hint}")
    }

    /// The first and the last tile that a triangle is voxelised in.
    fn tiles_of(&self, [a, b, c]: [Vec3; 3]) -> [UVec2; 2] {
        let margin = f32::from(self.border) + 1.0;
        let tile = |point: Vec3, margin: f32| {
            ((point.xz() / self.settings.cell_size + margin).as_uvec2() / self.tile_cells).min(self.tiles - 1)
        };
        [tile(a.min(b).min(c), -margin), tile(a.max(b).max(c), margin)]
    }

    /// How many threads the memory limit allows, up to `wanted`.
    pub(super) fn affordable_threads(&self, wanted: usize) -> Result<usize> {
        let (mut listings, mut ground) = (0.0, 0.0);
        for corners in self.all() {
            let [first, last] = self.tiles_of(corners);
            listings += f64::from((last - first + 1).element_product());
            ground += f64::from(normal(corners).y.abs())
                / 2.0
                / f64::from(self.settings.cell_size * self.settings.cell_size);
        }
        let cells = |size: Vec2| f64::from(size.x) * f64::from(size.y);
        let columns = cells(self.tile_cells.as_vec2() + 2.0 * f32::from(self.border));
        let tiles = f64::from(self.tiles.element_product()).min(listings);
        let floors = (ground / (tiles * cells(self.tile_cells.as_vec2())))
            .min(f64::from(self.extent.y / self.settings.cell_height) / 2.0 + 1.0);
        let each = columns * (BYTES_PER_COLUMN + floors * BYTES_PER_SPAN);
        let shared = 8.0 * listings + BYTES_PER_TILE * tiles + BYTES_PER_GROUND_CELL * ground;
        let limit = self.settings.memory_limit as f64;
        ensure!(
            shared + each <= limit,
            LimitReached,
            "the bake needs about {:.0} MiB, and memory_limit is {:.0} MiB; raise that or cell_size{}",
            (shared + each) / f64::from(1 << 20),
            limit / f64::from(1 << 20),
            if each > shared { ", or bake smaller tiles with tile_size" } else { "" }
        );
        Ok(wanted.min(((limit - shared) / each) as usize).max(1))
    }

    /// The place of each tile that has triangles, and those.
    pub(super) fn divide(&self) -> Vec<(UVec2, Vec<u32>)> {
        let mut lists = vec![Vec::new(); self.tiles.element_product() as usize];
        for (triangle, corners) in (0..).zip(self.all()) {
            let [first, last] = self.tiles_of(corners);
            for row in first.y..=last.y {
                (first.x..=last.x)
                    .for_each(|column| lists[(row * self.tiles.x + column) as usize].push(triangle));
            }
        }
        let places = (0..).map(|index| UVec2::new(index % self.tiles.x, index / self.tiles.x));
        places.zip(lists).filter(|(_, list)| !list.is_empty()).collect()
    }
}

/// It is twice as long as the triangle is large.
#[inline]
fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}
