//! Baking, loading and sharing navigation meshes.

use std::ffi::c_void;
use std::sync::Arc;

use parking_lot::Mutex;

use super::args::{copy_out, mirrored, optional_desc, or_default, out, slice, write_sized};
use super::component::TksVec3;
use super::geometry::triangles;
use super::handles::Handles;
use super::nav_query::Scratch;
use super::status::{TksStatus, guard};
use crate::Result;
use crate::error::ensure;
use crate::geometry::Triangles;
use crate::nav::{AreaVolume, BakeProgress, BakeSettings, NavMesh};

/// Where agents of one size can walk. Unlike other objects, it can be used by any number of threads at once.
pub type TksNavMesh = u64;
/// Lets other threads watch a bake and cancel it. It too can be used by any number of threads.
pub type TksNavProgress = u64;

/// How many area types there are. Type 0 is plain ground.
pub const TKS_NAV_AREA_TYPES: u32 = 32;
/// The area of a volume that takes ground out of the mesh.
pub const TKS_NAV_AREA_BLOCKED: u32 = 255;

const _: () = assert!(
    TKS_NAV_AREA_TYPES as usize == crate::nav::AREA_TYPES
        && TKS_NAV_AREA_BLOCKED == AreaVolume::BLOCKED as u32
);

/// An upright prism that gives the ground inside it an area type.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksNavVolume {
    /// Its corners, in order.
    pub outline: *const TksVec3,
    pub corner_count: usize,
    /// How far it reaches above its lowest corner.
    pub height: f32,
    /// Below `TKS_NAV_AREA_TYPES`, or `TKS_NAV_AREA_BLOCKED`.
    pub area: u32,
}

/// How to bake. Y is up. Where a setting can be zero, a negative number selects that.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksNavBakeDesc {
    /// The size of this struct.
    pub size: u32,
    /// The width of the cells that the triangles are sampled in. The default is 0.3.
    pub cell_size: f32,
    /// Their height. The default is 0.2.
    pub cell_height: f32,
    /// The headroom that an agent needs. The default is 2.
    pub agent_height: f32,
    /// How far the mesh keeps from walls and drops. The default is 0.6.
    pub agent_radius: f32,
    /// The highest step. The default is 0.9.
    pub agent_climb: f32,
    /// The steepest ground, in degrees. The default is 45.
    pub max_slope: f32,
    /// Islands smaller than a square with this side, in cells, are left out. The default is 8.
    pub min_region_size: i32,
    /// Regions smaller than a square with this side, in cells, join their neighbours. The default is 20.
    pub merge_region_size: i32,
    /// Walls longer than this are divided. The default is 12.
    pub max_edge_length: f32,
    /// How far a wall may be from the cells' outline, in cells. The default is 1.3.
    pub max_edge_error: f32,
    /// The distance between samples of the ground's height, in cells. The default is 6.
    pub detail_distance: f32,
    /// How far heights may be from those samples, in cell heights. The default is 1.
    pub detail_error: f32,
    /// The side of a tile in cells, from 16 to 4,000. Tiles bake in parallel. The default is one tile.
    pub tile_size: u32,
    /// How many threads bake. The default is one for each core.
    pub threads: u32,
    /// Zero.
    pub reserved: u32,
    /// A bake that is expected to need more bytes is refused before it starts. The default is 2 GiB.
    pub memory_limit: u64,
    /// What the bake reports to, or zero.
    pub progress: TksNavProgress,
    /// A later volume overrides an earlier one, but blocked ground stays so.
    pub volumes: *const TksNavVolume,
    pub volume_count: usize,
}

/// The size of a mesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksNavMeshInfo {
    /// The size of this struct, set by the caller.
    pub size: u32,
    pub polygons: u32,
    /// How many parts it has between which no way leads in both directions.
    pub islands: u32,
    /// The ground that it covers, in plan view.
    pub surface: f32,
    /// The lowest corner of the box around it.
    pub min: TksVec3,
    /// The highest corner.
    pub max: TksVec3,
    /// The radius that it was baked for.
    pub agent_radius: f32,
    /// The height that it was baked for.
    pub agent_height: f32,
    /// The memory that it holds.
    pub memory_bytes: u64,
}

/// A mesh, which a world may replace with its next version, and the memory of the path queries on it.
pub(super) struct Shared {
    current: Arc<Mutex<NavMesh>>,
    pub(super) scratch: Mutex<Vec<Scratch>>,
}

impl Shared {
    pub(super) fn mesh(&self) -> NavMesh {
        self.current.lock().clone()
    }
}

/// Cancels its bake when its handle goes, so that none outlasts a shutdown.
#[derive(Default)]
pub(super) struct Watch(Arc<BakeProgress>);

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub(super) static MESHES: Handles<Arc<Shared>> = Handles::new("navmesh", 20);
pub(super) static WATCHES: Handles<Watch> = Handles::new("bake progress", 21);

pub(super) fn insert(current: Arc<Mutex<NavMesh>>) -> Result<TksNavMesh> {
    MESHES.insert(Arc::new(Shared { current, scratch: Mutex::default() }))
}

pub(super) fn shared(mesh: TksNavMesh) -> Result<Arc<Shared>> {
    MESHES.peek(mesh, Arc::clone)
}

unsafe fn settings(desc: &TksNavBakeDesc) -> Result<BakeSettings> {
    let defaults = BakeSettings::default();
    let amount = |value: f32, default| if value < 0.0 { 0.0 } else { or_default(value, default) };
    let cells = |value: i32, default| if value == 0 { default } else { value.max(0) as u32 };
    let volume = |volume: &TksNavVolume| {
        let area = volume.area;
        ensure!(
            area <= TKS_NAV_AREA_BLOCKED,
            InvalidArgument,
            "a volume's area is {area}, and must be below {TKS_NAV_AREA_TYPES}"
        );
        let outline = unsafe { mirrored("a volume's outline", volume.outline, volume.corner_count) }?;
        Ok(AreaVolume::new(outline.to_vec(), volume.height, area as u8))
    };
    Ok(BakeSettings {
        cell_size: or_default(desc.cell_size, defaults.cell_size),
        cell_height: or_default(desc.cell_height, defaults.cell_height),
        agent_height: or_default(desc.agent_height, defaults.agent_height),
        agent_radius: amount(desc.agent_radius, defaults.agent_radius),
        agent_climb: amount(desc.agent_climb, defaults.agent_climb),
        max_slope: amount(desc.max_slope, defaults.max_slope),
        min_region_size: cells(desc.min_region_size, defaults.min_region_size),
        merge_region_size: cells(desc.merge_region_size, defaults.merge_region_size),
        max_edge_length: amount(desc.max_edge_length, defaults.max_edge_length),
        max_edge_error: or_default(desc.max_edge_error, defaults.max_edge_error),
        detail_distance: amount(desc.detail_distance, defaults.detail_distance),
        detail_error: amount(desc.detail_error, defaults.detail_error),
        tile_size: desc.tile_size,
        threads: desc.threads,
        memory_limit: or_default(desc.memory_limit, defaults.memory_limit),
        volumes: unsafe { slice("desc.volumes", desc.volumes, desc.volume_count) }?
            .iter()
            .map(volume)
            .collect::<Result<_>>()?,
    })
}

/// The body of an export that bakes.
unsafe fn bake(
    desc: *const TksNavBakeDesc,
    mesh: *mut TksNavMesh,
    triangles: impl FnOnce() -> Result<Triangles>,
) -> TksStatus {
    guard(|| {
        let (desc, out) = unsafe { (optional_desc("desc", desc)?, out("mesh", mesh)?) };
        let (settings, triangles) = (unsafe { settings(&desc) }?, triangles()?);
        let watch = if desc.progress == 0 { WATCHES.insert(Watch::default())? } else { desc.progress };
        let progress = WATCHES.peek(watch, |watch| watch.0.clone())?;
        let baked = NavMesh::bake_watched(&triangles, &settings, &progress);
        if desc.progress == 0 {
            drop(WATCHES.remove(watch));
        }
        out.write(insert(Arc::new(baked?.into()))?);
        Ok(())
    })
}

/// Finds where an agent can walk on triangles, each of which is three of `indices`. Ground faces up: (0, 0, 0),
/// (0, 0, 1), (1, 0, 0) does. It returns when the bake is done. `desc` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_bake(
    vertices: *const TksVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    desc: *const TksNavBakeDesc,
    mesh: *mut TksNavMesh,
) -> TksStatus {
    unsafe { bake(desc, mesh, || triangles((vertices, vertex_count), (indices, index_count))) }
}

/// Like `tks_nav_bake`, from the contents of a Wavefront OBJ file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_bake_obj(
    file: *const c_void,
    size: usize,
    desc: *const TksNavBakeDesc,
    mesh: *mut TksNavMesh,
) -> TksStatus {
    unsafe { bake(desc, mesh, || Triangles::from_obj(slice("file", file.cast(), size)?)) }
}

/// Makes a progress for one bake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_progress_create(progress: *mut TksNavProgress) -> TksStatus {
    guard(|| {
        unsafe { out("progress", progress) }?.write(WATCHES.insert(Watch::default())?);
        Ok(())
    })
}

/// How much of the bake is done, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_progress_fraction(
    progress: TksNavProgress,
    fraction: *mut f32,
) -> TksStatus {
    guard(|| {
        unsafe { out("fraction", fraction) }?.write(WATCHES.peek(progress, |watch| watch.0.fraction())?);
        Ok(())
    })
}

/// Makes the bake fail soon with `TKS_ERROR_INVALID_STATE`, or at once if it has yet to start.
#[unsafe(no_mangle)]
pub extern "C" fn tks_nav_progress_cancel(progress: TksNavProgress) -> TksStatus {
    guard(|| WATCHES.peek(progress, |watch| watch.0.cancel()))
}

/// Destroys a progress, and cancels its bake if that is still running.
#[unsafe(no_mangle)]
pub extern "C" fn tks_nav_progress_destroy(progress: TksNavProgress) -> TksStatus {
    guard(|| WATCHES.remove_peeked(progress).map(drop))
}

/// Checks and loads the contents of a `.nav` file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_mesh_load(
    file: *const c_void,
    size: usize,
    mesh: *mut TksNavMesh,
) -> TksStatus {
    guard(|| {
        let (file, out) = unsafe { (slice("file", file.cast(), size)?, out("mesh", mesh)?) };
        out.write(insert(Arc::new(NavMesh::from_bytes(file)?.into()))?);
        Ok(())
    })
}

/// Writes the contents of a `.nav` file. Obstacles and links are no part of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_mesh_save(
    mesh: TksNavMesh,
    file: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> TksStatus {
    guard(|| unsafe { copy_out("file", &shared(mesh)?.mesh().to_bytes(), file.cast(), capacity, size) })
}

/// Fills `info`, which takes a pass over the polygons.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_mesh_info(mesh: TksNavMesh, info: *mut TksNavMeshInfo) -> TksStatus {
    guard(|| {
        let found = shared(mesh)?.mesh().info();
        let value = TksNavMeshInfo {
            size: 0,
            polygons: found.polygons as u32,
            islands: found.islands as u32,
            surface: found.surface,
            min: found.min.into(),
            max: found.max.into(),
            agent_radius: found.agent_radius,
            agent_height: found.agent_height,
            memory_bytes: found.memory_bytes as u64,
        };
        unsafe { write_sized("info", info, value) }
    })
}

/// Destroys a handle. The mesh stays for as long as a world or a running query uses it.
#[unsafe(no_mangle)]
pub extern "C" fn tks_nav_mesh_destroy(mesh: TksNavMesh) -> TksStatus {
    guard(|| MESHES.remove_peeked(mesh).map(drop))
}
