//! Debug lines for colliders and contacts.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::TypedShape;

use super::Physics;
use super::checks::{check_range, is_dynamic};
use super::pieces::{Piece, each_piece};
use super::placement::{vec3, vector};
use super::scene::Entry;
use crate::Result;
use crate::ecs::World;
use crate::geometry::{DebugLines, MAX_COORDINATE, check_vector};
use crate::schema::Vec3;

const STATIC: u32 = 0x9AA5_B1FF;
const KINEMATIC: u32 = 0x4FA3_FFFF;
const AWAKE: u32 = 0x5FD3_5FFF;
const ASLEEP: u32 = 0x2F6F_4FFF;
const TRIGGER: u32 = 0xFFD2_4AFF;
const CONTACT: u32 = 0xFF4A_4AFF;

fn outline(piece: &Piece, sides: u32) -> (Vec<Vector>, Vec<[u32; 2]>) {
    match piece.shape().as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(sides),
        TypedShape::Capsule(capsule) => capsule.to_outline(sides),
        TypedShape::ConvexPolyhedron(hull) => {
            (hull.points().to_vec(), hull.edges().iter().map(|edge| edge.vertices).collect())
        }
        TypedShape::Triangle(triangle) => (triangle.vertices().to_vec(), vec![[0, 1], [1, 2], [2, 0]]),
        _ => unreachable!("no other piece is ever built"),
    }
}

/// `sides` is how many a circle has.
pub(super) fn add_outline(lines: &mut DebugLines, (piece, pose): (&Piece, Pose), sides: u32, color: u32) {
    if lines.as_slice().len() < DebugLines::MAX {
        let (points, edges) = outline(piece, sides);
        let ends = edges.iter().map(|edge| edge.map(|end| vec3(pose * points[end as usize])));
        ends.for_each(|[from, to]| lines.add(from, to, color));
    }
}

impl Physics {
    pub(super) fn color_of(&self, world: &World, entry: &Entry) -> u32 {
        match entry.owner {
            _ if entry.collider.is_trigger.into() => TRIGGER,
            owner if owner.is_null() => STATIC,
            owner if !is_dynamic(world, owner) => KINEMATIC,
            owner if self.simulation.as_ref().is_some_and(|simulation| simulation.is_asleep(owner)) => ASLEEP,
            _ => AWAKE,
        }
    }
}

impl World {
    /// Adds the outlines of the colliders, and of the triangles of large ones, within `reach` of a point on each axis.
    pub fn draw_colliders(&mut self, lines: &mut DebugLines, centre: Vec3, reach: f32) -> Result<()> {
        check_vector("the centre", centre)?;
        check_range("the reach", reach, 0.0, f32::INFINITY)?;
        let region = Aabb::from_half_extents(vector(centre), Vector::splat(reach.min(MAX_COORDINATE * 4.0)));
        self.with_physics(|physics, world| {
            physics.scene.refresh(world, &physics.shapes, &mut physics.faults)?;
            for entry in physics.scene.within(&region) {
                let color = physics.color_of(world, entry);
                each_piece(&entry.shape, &entry.pose, Some(&region), |piece, pose| {
                    add_outline(lines, (&piece, pose), 16, color)
                });
            }
            Ok(())
        })
    }

    /// Adds the normal of each contact of the last step. A client has none.
    pub fn draw_contacts(&self, lines: &mut DebugLines) {
        let Some(simulation) = self.module::<Physics>().and_then(|physics| physics.simulation.as_ref())
        else {
            return;
        };
        let rapier = &simulation.rapier;
        for manifold in rapier.narrow_phase.contact_pairs().flat_map(|pair| pair.solver_manifolds()) {
            for contact in &manifold.data.solver_contacts {
                let (point, _) = manifold.data.solver_contact_world_points(contact, &rapier.bodies);
                lines.add(vec3(point), vec3(point + manifold.data.normal * 0.25), CONTACT);
            }
        }
    }
}
