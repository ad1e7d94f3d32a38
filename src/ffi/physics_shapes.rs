//! Stored shapes and collision levels.

use std::ffi::c_void;

use super::args::{self, lend, mirrored, mirrors, one, optional_out, out, slice};
use super::component::{TksQuat, TksVec3};
use super::entity::TksEntity;
use super::geometry::triangles;
use super::physics_components::TksCollisionShape;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::World;
use crate::physics::{CollisionShape, CompoundPart, HeightField};
use crate::schema::Vec3;

/// A terrain: a grid of heights whose first is at the origin, and which extends along +x and +z.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksHeightFieldDesc {
    /// The size of this struct.
    pub size: u32,
    /// How many heights there are along x: from 2 to 8,193, as along z.
    pub columns: u32,
    /// The distance between two heights along x.
    pub spacing_x: f32,
    pub spacing_z: f32,
    /// One row for each z.
    pub heights: *const f32,
    pub height_count: usize,
    /// None, or a byte for each cell between the heights, in their order. Not zero cuts the cell out.
    pub holes: *const u8,
    pub hole_count: usize,
}

/// A box, sphere, capsule or hull, with its pose in a compound.
#[repr(C)]
pub struct TksCompoundPart {
    pub shape: TksCollisionShape,
    pub position: TksVec3,
    /// All zero is no rotation.
    pub rotation: TksQuat,
    /// Zero.
    pub reserved: u32,
}

mirrors! {
    TksCompoundPart = CompoundPart { shape, position, rotation }
}

unsafe fn add_shape(
    world: TksWorld,
    shape: *mut TksCollisionShape,
    add: impl FnOnce(&mut World) -> Result<CollisionShape>,
) -> TksStatus {
    with_world(world, |world| {
        let shape = unsafe { out("shape", shape.cast()) }?;
        add(world).map(|added| shape.write(added))
    })
}

/// Stores the convex hull of 4 to 65,536 points that are not all in one plane. A stored shape is named by its
/// contents, so adding it again, or to another world, gives the same `shape`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_shape_add_hull(
    world: TksWorld,
    points: *const TksVec3,
    count: usize,
    shape: *mut TksCollisionShape,
) -> TksStatus {
    unsafe { add_shape(world, shape, |world| world.add_hull(mirrored("points", points, count)?)) }
}

/// Stores a mesh, with three of `indices` for each triangle. It is solid from both sides, and has no inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_shape_add_mesh(
    world: TksWorld,
    vertices: *const TksVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    shape: *mut TksCollisionShape,
) -> TksStatus {
    unsafe {
        add_shape(world, shape, |world| {
            world.add_mesh(&triangles((vertices, vertex_count), (indices, index_count))?)
        })
    }
}

/// Stores a terrain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_shape_add_height_field(
    world: TksWorld,
    desc: *const TksHeightFieldDesc,
    shape: *mut TksCollisionShape,
) -> TksStatus {
    unsafe {
        add_shape(world, shape, |world| {
            let desc = args::desc("desc", desc)?;
            world.add_height_field(&HeightField {
                columns: desc.columns as usize,
                heights: slice("desc.heights", desc.heights, desc.height_count)?,
                spacing: [desc.spacing_x, desc.spacing_z],
                holes: slice("desc.holes", desc.holes, desc.hole_count)?,
            })
        })
    }
}

/// Stores up to 4,096 parts as one shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_shape_add_compound(
    world: TksWorld,
    parts: *const TksCompoundPart,
    count: usize,
    shape: *mut TksCollisionShape,
) -> TksStatus {
    unsafe { add_shape(world, shape, |world| world.add_compound(mirrored("parts", parts, count)?)) }
}

/// Frees a stored shape. Colliders that still have it are skipped until it is added again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_shape_remove(world: TksWorld, shape: *const TksCollisionShape) -> TksStatus {
    with_world(world, |world| world.remove_shape(unsafe { one("shape", shape) }?))
}

/// A level file of every static collider and trigger. The bytes last until the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_collision_level_save(
    world: TksWorld,
    file: *mut *const c_void,
    size: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let lend = unsafe { lend("file", file.cast::<*const u8>(), size) }?;
        world.lent.level = world.save_collision_level()?;
        lend(&world.lent.level);
        Ok(())
    })
}

/// Spawns a level file's colliders as the children of a new entity. Move `root` to place the level, and destroy it to
/// unload; it may be null. Not while a query is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_collision_level_load(
    world: TksWorld,
    file: *const c_void,
    size: usize,
    root: *mut TksEntity,
) -> TksStatus {
    with_world(world, |world| {
        let loaded = world.load_collision_level(unsafe { slice("file", file.cast(), size) }?)?;
        unsafe { optional_out(root) }.write(loaded.to_bits());
        Ok(())
    })
}

/// The surfaces of the solid static colliders on some layers, with three of `indices` for each triangle. Zero means all
/// layers. The arrays last until the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_static_triangles(
    world: TksWorld,
    layers: u32,
    vertices: *mut *const TksVec3,
    vertex_count: *mut usize,
    indices: *mut *const u32,
    index_count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let lend_vertices = unsafe { lend("vertices", vertices.cast::<*const Vec3>(), vertex_count) }?;
        let lend_indices = unsafe { lend("indices", indices, index_count) }?;
        world.lent.triangles = world.static_triangles(layers)?;
        lend_vertices(world.lent.triangles.vertices());
        lend_indices(world.lent.triangles.indices().as_flattened());
        Ok(())
    })
}
