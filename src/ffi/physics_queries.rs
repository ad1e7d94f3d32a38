//! Rays, sweeps and overlaps.

use super::args::{check_flags, mirrored, mirrors, optional_desc, out, slice_mut};
use super::component::{TksQuat, TksVec3};
use super::entity::TksEntity;
use super::physics_components::TksCollisionShape;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::{Entity, TickPoint};
use crate::physics::{PhysicsFilter, PhysicsHit, RayCast, ShapeCast};

/// The query sees triggers too.
pub const TKS_FILTER_TRIGGERS: u32 = 1;
/// The query sees each `TKS_HITBOX` where it was at `tick` and `fraction`, or as long ago as is kept. For lag
/// compensation, take those from `tks_input_status`.
pub const TKS_FILTER_REWIND: u32 = 2;

/// Which colliders a query sees. The default is all that are solid, as they are now.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksPhysicsFilter {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_FILTER_` flags.
    pub flags: u32,
    /// A collider, or a body or character with all its colliders, that it does not see.
    pub ignore: TksEntity,
    pub tick: u64,
    pub fraction: f32,
    /// A bit for each layer that it sees. Zero means all.
    pub layers: u32,
}

/// A ray.
#[repr(C)]
pub struct TksRayCast {
    pub origin: TksVec3,
    /// Of any length. Zero hits nothing.
    pub direction: TksVec3,
    /// How far it goes. It may be infinite.
    pub distance: f32,
}

/// A box, sphere, capsule or hull that is swept along a line, or tested where it stands.
#[repr(C)]
pub struct TksShapeCast {
    pub shape: TksCollisionShape,
    /// All zero is no rotation.
    pub rotation: TksQuat,
    /// The path of its origin. An overlap uses only the start.
    pub path: TksRayCast,
    /// Zero.
    pub reserved: u32,
}

/// What a ray or sweep met first. A miss is all zero.
#[repr(C)]
pub struct TksPhysicsHit {
    /// The collider.
    pub entity: TksEntity,
    /// The body or character that it belongs to, or else the collider again.
    pub body: TksEntity,
    pub point: TksVec3,
    /// Points out of the collider. For a query that starts inside it, back along the path.
    pub normal: TksVec3,
    /// How far the ray or shape had gone.
    pub distance: f32,
    /// Zero.
    pub reserved: u32,
}

mirrors! {
    TksRayCast = RayCast { origin, direction, distance }
    TksShapeCast = ShapeCast { shape, rotation, path }
    TksPhysicsHit = PhysicsHit { entity, body, point, normal, distance }
}

unsafe fn read_filter(filter: *const TksPhysicsFilter) -> Result<PhysicsFilter> {
    let TksPhysicsFilter { flags, ignore, tick, fraction, layers, .. } =
        unsafe { optional_desc("filter", filter) }?;
    check_flags("filter.flags", flags, TKS_FILTER_TRIGGERS | TKS_FILTER_REWIND)?;
    Ok(PhysicsFilter {
        layers,
        triggers: flags & TKS_FILTER_TRIGGERS != 0,
        ignore: Entity::from_bits(ignore),
        moment: (flags & TKS_FILTER_REWIND != 0).then_some(TickPoint { tick, fraction }),
    })
}

/// Sets one of `hits` for each ray. `filter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_physics_raycast(
    world: TksWorld,
    rays: *const TksRayCast,
    count: usize,
    filter: *const TksPhysicsFilter,
    hits: *mut TksPhysicsHit,
) -> TksStatus {
    with_world(world, |world| unsafe {
        world.raycast_many(
            mirrored("rays", rays, count)?,
            &read_filter(filter)?,
            slice_mut("hits", hits.cast(), count)?,
        )
    })
}

/// Sets one of `hits` for each moving shape. `filter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_physics_sweep(
    world: TksWorld,
    casts: *const TksShapeCast,
    count: usize,
    filter: *const TksPhysicsFilter,
    hits: *mut TksPhysicsHit,
) -> TksStatus {
    with_world(world, |world| unsafe {
        world.sweep_many(
            mirrored("casts", casts, count)?,
            &read_filter(filter)?,
            slice_mut("hits", hits.cast(), count)?,
        )
    })
}

/// Sets one of `counts` for each shape: how many colliders it touches. `found` lists those, shape after shape and each
/// in order of entity, and lasts until the next call. `filter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_physics_overlap(
    world: TksWorld,
    casts: *const TksShapeCast,
    count: usize,
    filter: *const TksPhysicsFilter,
    counts: *mut u32,
    found: *mut *const TksEntity,
) -> TksStatus {
    with_world(world, |hosted| {
        let (casts, counts, found) = unsafe {
            (mirrored("casts", casts, count)?, slice_mut("counts", counts, count)?, out("found", found)?)
        };
        hosted.world.overlap_many(
            casts,
            &unsafe { read_filter(filter) }?,
            &mut hosted.lent.overlaps,
            counts,
        )?;
        found.write(hosted.lent.overlaps.as_ptr().cast());
        Ok(())
    })
}
