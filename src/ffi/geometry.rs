//! Triangles coming in, and debug lines going out.

use super::args::{check_flags, lend, mirrors, one};
use super::component::TksVec3;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::geometry::{DebugLine, check_vector};
use crate::schema::Vec3;

/// The outlines of colliders: grey if static, blue if kinematic, green if dynamic, dark green asleep, yellow for triggers.
pub const TKS_DRAW_COLLIDERS: u32 = 1;
/// The normals of the last step's contacts, in red.
pub const TKS_DRAW_CONTACTS: u32 = 2;
/// The edges of the world's navmesh in blue, or in orange beside an area type, and its links in pink.
pub const TKS_DRAW_NAV_MESH: u32 = 4;
/// The line that each agent means to walk, in yellow.
pub const TKS_DRAW_NAV_PATHS: u32 = 8;
/// A ring and a velocity for each agent: green, or red if it is stuck, without a path or off the mesh.
pub const TKS_DRAW_NAV_AGENTS: u32 = 16;

/// One line, in world space.
#[repr(C)]
pub struct TksDebugLine {
    pub from: TksVec3,
    pub to: TksVec3,
    /// As `0xRRGGBBAA`.
    pub color: u32,
}

mirrors! {
    TksVec3 = Vec3 { x, y, z }
    TksDebugLine = DebugLine { from, to, color }
}

/// Three of `indices` make each triangle.
#[cfg(any(feature = "nav", feature = "physics"))]
pub(super) unsafe fn triangles(
    (vertices, vertex_count): (*const TksVec3, usize),
    (indices, index_count): (*const u32, usize),
) -> crate::Result<crate::geometry::Triangles> {
    let vertices = unsafe { super::args::mirrored("vertices", vertices, vertex_count) }?;
    let (indices, rest) = unsafe { super::args::slice("indices", indices, index_count) }?.as_chunks();
    crate::error::ensure!(
        rest.is_empty(),
        InvalidArgument,
        "there are {index_count} indices, which is no multiple of 3"
    );
    crate::geometry::Triangles::new(vertices.to_vec(), indices.to_vec())
}

/// Lists at most 2^20 lines for an engine to draw, which last until the next call. `layers` holds `TKS_DRAW_` flags.
/// What is farther than `reach` from `centre` on some axis may be left out; `centre` may be null, for everything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_debug_lines(
    world: TksWorld,
    layers: u32,
    centre: *const TksVec3,
    reach: f32,
    lines: *mut *const TksDebugLine,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |hosted| {
        let navigation = TKS_DRAW_NAV_MESH | TKS_DRAW_NAV_PATHS | TKS_DRAW_NAV_AGENTS;
        check_flags("layers", layers, TKS_DRAW_COLLIDERS | TKS_DRAW_CONTACTS | navigation)?;
        let lend = unsafe { lend("lines", lines.cast::<*const DebugLine>(), count) }?;
        let region = if centre.is_null() {
            (Vec3::ZERO, f32::INFINITY)
        } else {
            (unsafe { one("centre", centre) }?, reach)
        };
        check_vector("`centre`", region.0)?;
        let lines = &mut hosted.lent.lines;
        lines.clear();
        #[cfg(feature = "physics")]
        {
            if layers & TKS_DRAW_CONTACTS != 0 {
                hosted.world.draw_contacts(lines);
            }
            if layers & TKS_DRAW_COLLIDERS != 0 {
                hosted.world.draw_colliders(lines, region.0, region.1)?;
            }
        }
        #[cfg(feature = "nav")]
        {
            if layers & TKS_DRAW_NAV_AGENTS != 0 {
                hosted.world.draw_nav_agents(lines);
            }
            if layers & TKS_DRAW_NAV_PATHS != 0 {
                hosted.world.draw_nav_paths(lines);
            }
            if let Some(mesh) = hosted.world.nav_mesh().filter(|_| layers & TKS_DRAW_NAV_MESH != 0) {
                mesh.draw(lines, region.0, region.1);
            }
        }
        lend(lines.as_slice());
        Ok(())
    })
}
