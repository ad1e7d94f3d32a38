//! What a bake is told, and how it is watched.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::Result;
use crate::error::ensure;
use crate::nav::AREA_TYPES;
use crate::schema::Vec3;

/// The range of a cell's size and of an agent's height.
pub(in crate::nav) const LENGTHS: RangeInclusive<f32> = 1e-3..=1e4;
/// The most cells along a side of a mesh.
pub(in crate::nav) const MAX_CELLS: u32 = 1 << 16;
pub(in crate::nav) const MAX_COORDINATE: f32 = 1e7;
pub(super) const MAX_TILE_CELLS: u32 = 4000;
const MAX_VOLUMES: usize = 1 << 16;

/// How to bake. Lengths are in world units unless they say cells, and Y is up.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The width of the cells that the triangles are sampled in: about half of the agent's radius.
    pub cell_size: f32,
    /// Their height.
    pub cell_height: f32,
    /// The headroom that an agent needs.
    pub agent_height: f32,
    /// How far the mesh keeps from walls and drops.
    pub agent_radius: f32,
    /// The highest step.
    pub agent_climb: f32,
    /// The steepest ground, in degrees.
    pub max_slope: f32,
    /// Islands smaller than a square with this side, in cells, are left out.
    pub min_region_size: u32,
    /// Regions smaller than a square with this side, in cells, join their neighbours.
    pub merge_region_size: u32,
    /// Walls longer than this are divided; zero divides none.
    pub max_edge_length: f32,
    /// How far a wall may be from the cells' outline, in cells.
    pub max_edge_error: f32,
    /// The distance between samples of the ground's height, in cells; zero takes none.
    pub detail_distance: f32,
    /// How far heights may be from those samples, in cell heights.
    pub detail_error: f32,
    /// The side of a tile in cells, from 16 to 4,000. Tiles bake in parallel. Zero makes one tile.
    pub tile_size: u32,
    /// How many threads bake; zero for one on each core. The result does not depend on it.
    pub threads: u32,
    /// A bake that is expected to need more bytes than this is refused before it starts.
    pub memory_limit: u64,
    /// Gives the ground its area types. A later volume overrides an earlier one.
    pub volumes: Vec<AreaVolume>,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self {
            cell_size: 0.3,
            cell_height: 0.2,
            agent_height: 2.0,
            agent_radius: 0.6,
            agent_climb: 0.9,
            max_slope: 45.0,
            min_region_size: 8,
            merge_region_size: 20,
            max_edge_length: 12.0,
            max_edge_error: 1.3,
            detail_distance: 6.0,
            detail_error: 1.0,
            tile_size: 0,
            threads: 0,
            memory_limit: 2 << 30,
            volumes: Vec::new(),
        }
    }
}

/// An upright prism that gives the ground inside it an area type.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct AreaVolume {
    /// Its corners, in order. It reaches from the lowest to `height` above that.
    pub outline: Vec<Vec3>,
    /// How tall it is.
    pub height: f32,
    /// A type below [`AREA_TYPES`], or [`AreaVolume::BLOCKED`].
    pub area: u8,
}

impl AreaVolume {
    /// The area that takes ground out of the mesh.
    pub const BLOCKED: u8 = u8::MAX;

    /// A prism over any outline.
    pub fn new(outline: Vec<Vec3>, height: f32, area: u8) -> Self {
        Self { outline, height, area }
    }

    /// The box between two opposite corners.
    pub fn between(a: Vec3, b: Vec3, area: u8) -> Self {
        let corner = |(x, z)| Vec3::new(x, a.y.min(b.y), z);
        Self::new(
            [(a.x, a.z), (a.x, b.z), (b.x, b.z), (b.x, a.z)].map(corner).into(),
            (a.y - b.y).abs(),
            area,
        )
    }

    fn validate(&self) -> Result<()> {
        let Self { outline, height, area } = self;
        ensure!(outline.len() >= 3, InvalidArgument, "it has {} corners, and needs 3", outline.len());
        let mut numbers = outline.iter().flat_map(|&corner| <[f32; 3]>::from(corner));
        ensure!(
            numbers.all(|number| number.abs() <= MAX_COORDINATE),
            InvalidArgument,
            "a corner is not finite, or too far out"
        );
        check("its height", *height, 0.0..=MAX_COORDINATE)?;
        ensure!(
            usize::from(*area) < AREA_TYPES || *area == Self::BLOCKED,
            InvalidArgument,
            "its area is {area}, and must be below {AREA_TYPES}, or 255 to block the ground"
        );
        Ok(())
    }
}

fn check<T: PartialOrd + std::fmt::Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    ensure!(range.contains(&value), InvalidArgument, "{name} is {value}, and must be from {least} to {most}");
    Ok(())
}

impl BakeSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check("cell_size", self.cell_size, LENGTHS)?;
        check("cell_height", self.cell_height, LENGTHS)?;
        check("agent_height", self.agent_height, LENGTHS)?;
        check("agent_height, in cell heights,", self.agent_height / self.cell_height, 2.0..=250.0)?;
        check("agent_radius", self.agent_radius, 0.0..=*LENGTHS.end())?;
        check("agent_radius, in cells,", self.agent_radius / self.cell_size, 0.0..=100.0)?;
        check("agent_climb", self.agent_climb, 0.0..=self.agent_height)?;
        check("max_slope", self.max_slope, 0.0..=89.0)?;
        check("min_region_size", self.min_region_size, 0..=255)?;
        check("merge_region_size", self.merge_region_size, 0..=255)?;
        check("max_edge_length", self.max_edge_length, 0.0..=MAX_COORDINATE)?;
        check("max_edge_error", self.max_edge_error, 0.1..=10.0)?;
        check("detail_error", self.detail_error, 0.0..=1000.0)?;
        check("threads", self.threads, 0..=1024)?;
        if self.detail_distance != 0.0 {
            check("detail_distance", self.detail_distance, 1.0..=1000.0)?;
        }
        if self.tile_size != 0 {
            check("tile_size", self.tile_size, 16..=MAX_TILE_CELLS)?;
        }
        check("the number of volumes", self.volumes.len(), 0..=MAX_VOLUMES)?;
        let mut volumes = self.volumes.iter().enumerate();
        volumes.try_for_each(|(index, volume)| {
            volume.validate().map_err(|error| error.within(format_args!("volume {index}")))
        })
    }
}

/// Lets other threads watch a bake, and cancel it.
#[derive(Debug, Default)]
pub struct BakeProgress {
    done: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl BakeProgress {
    /// How much of the bake is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0)
    }

    /// Makes the bake fail at the end of the stage that each of its threads is in.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn begin(&self, stages: usize) {
        self.done.store(0, Relaxed);
        self.total.store(stages, Relaxed);
    }

    /// Counts finished stages, and fails if the bake is cancelled.
    pub(super) fn advance(&self, stages: usize) -> Result<()> {
        ensure!(!self.is_cancelled.load(Relaxed), InvalidState, "the bake was cancelled");
        self.done.fetch_add(stages, Relaxed);
        Ok(())
    }
}
