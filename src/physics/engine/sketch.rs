//! Colliders copied out of a world, for another thread to draw.

use rapier3d::geometry::SharedShape;
use rapier3d::math::{Pose, Vector};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Physics;
use super::draw::add_outline;
use super::level::surface;
use super::pieces::{Piece, each_piece};
use super::placement::{quat, vec3};
use super::shapes::Shapes;
use crate::Result;
use crate::ecs::{Entity, World};
use crate::geometry::DebugLines;
use crate::physics::CollisionShape;
use crate::schema::Vec3;

/// Triangles beyond this many are left out.
const MAX_TRIANGLES: usize = 1 << 20;
/// A crowd of capsules takes half the lines that an engine's gizmos would.
const ROUND_SIDES: u32 = 8;

struct Item {
    described: CollisionShape,
    shape: SharedShape,
    pose: Pose,
    color: u32,
}

pub(crate) struct Sketch(Vec<Item>);

impl Sketch {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same for the same shapes in the same places, in any order.
    pub(crate) fn version(&self) -> u64 {
        let hash = |Item { described, pose, .. }: &Item| {
            let (position, rotation) = (vec3(pose.translation), quat(pose.rotation));
            [bytemuck::bytes_of(described), bytemuck::bytes_of(&position), bytemuck::bytes_of(&rotation)]
                .into_iter()
                .fold(0, |hash, bytes| xxh3_64_with_seed(bytes, hash))
        };
        self.0.iter().map(hash).fold(0, u64::wrapping_add)
    }

    fn each_piece(&self, mut visit: impl FnMut(Piece, Pose, u32)) {
        for item in &self.0 {
            each_piece(&item.shape, &item.pose, None, |piece, pose| visit(piece, pose, item.color));
        }
    }

    pub(crate) fn outlines(&self) -> DebugLines {
        let mut lines = DebugLines::default();
        self.each_piece(|piece, pose, color| add_outline(&mut lines, (&piece, pose), ROUND_SIDES, color));
        lines
    }

    /// The surfaces, and the outlines of all but meshes, whose every edge would hide their shape.
    pub(crate) fn solids(&self) -> (Vec<[Vec3; 3]>, DebugLines) {
        let (mut triangles, mut lines) = (Vec::new(), DebugLines::default());
        self.each_piece(|piece, pose, color| {
            if triangles.len() < MAX_TRIANGLES {
                let (points, faces): (Vec<Vector>, _) = surface(&piece);
                triangles
                    .extend(faces.iter().map(|face| face.map(|corner| vec3(pose * points[corner as usize]))));
                if matches!(piece, Piece::Convex(_)) {
                    add_outline(&mut lines, (&piece, pose), 2 * ROUND_SIDES, color);
                }
            }
        });
        (triangles, lines)
    }
}

/// A world's meshes, hulls, height fields and compounds, for a copy of it that is restored without its physics.
pub(crate) struct StoredShapes(Shapes);

impl StoredShapes {
    pub(crate) fn are_those_of(&self, world: &World) -> bool {
        world.module::<Physics>().is_some_and(|physics| physics.shapes.revision == self.0.revision)
    }
}

impl World {
    /// The colliders that `keep` chooses. It is told each one's entity, and whether it is solid and has no body.
    pub(crate) fn sketch_colliders(&mut self, keep: impl Fn(&World, Entity, bool) -> bool) -> Result<Sketch> {
        self.with_physics(|physics, world| {
            physics.scene.refresh(world, &physics.shapes, &mut physics.faults)?;
            let kept = physics.scene.entries().map(|(_, entry)| entry).filter(|entry| {
                let is_solid = !entry.is_hitbox && !bool::from(entry.collider.is_trigger);
                keep(world, entry.entity, is_solid && entry.owner.is_null())
            });
            let items = kept.map(|entry| Item {
                described: entry.collider.shape,
                shape: entry.shape.clone(),
                pose: entry.pose,
                color: physics.color_of(world, entry),
            });
            Ok(Sketch(items.collect()))
        })
    }

    pub(crate) fn stored_shapes(&self) -> StoredShapes {
        StoredShapes(self.module::<Physics>().map(|physics| physics.shapes.clone()).unwrap_or_default())
    }

    pub(crate) fn adopt_shapes(&mut self, shapes: &StoredShapes) -> Result<()> {
        self.with_physics(|physics, _| {
            physics.shapes = shapes.0.clone();
            Ok(())
        })
    }
}
