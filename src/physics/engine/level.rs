//! Static collision as a file, and as triangles.
//!
//! The body of a level is its stored shapes, then an array of colliders with their poses.

use bytemuck::{Pod, Zeroable};
use rapier3d::math::Vector;
use rapier3d::parry::shape::TypedShape;
use rustc_hash::FxHashSet;

use super::checks::{self, CheckedCollider, check_collider, check_rotation};
use super::entities_with;
use super::pieces::{Piece, each_piece};
use super::placement::{Placement, quat, vec3};
use super::shapes::Shapes;
use crate::Result;
use crate::ecs::save::{Envelope, Writer};
use crate::ecs::{ComponentId, Entity, LocalPosition, LocalRotation, Parent, Position, Rotation, World};
use crate::error::ensure;
use crate::geometry::{MAX_TRIANGLES, Triangles, check_vector};
use crate::physics::{BodyKind, PhysicsBody, PhysicsCollider};
use crate::schema::{Quat, Vec3};

const LEVEL: Envelope = Envelope { magic: "TKSLEVEL", noun: "collision level", version: 1 };

/// The file's own layout: it must stay as it is when the component grows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placed {
    collider: PhysicsCollider,
    position: Vec3,
    rotation: Quat,
    reserved: u32,
}

const _: () = assert!(size_of::<Placed>() == 88);

/// The colliders that nothing moves, in order of entity. One with a fault is an error.
fn static_colliders(world: &World, shapes: &Shapes) -> Result<Vec<(Entity, CheckedCollider)>> {
    let is_static = |&entity: &Entity| {
        let owner = Placement::of(world, entity).owner;
        owner.is_null()
            || world
                .read::<PhysicsBody>(owner, ComponentId::PHYSICS_BODY)
                .is_some_and(|body| body.kind == BodyKind::STATIC)
    };
    let mut entities: Vec<_> =
        entities_with(world, ComponentId::PHYSICS_COLLIDER).filter(is_static).collect();
    entities.sort_unstable();
    let check = |entity| {
        let checked = checks::collider(world, entity, shapes)?;
        Some(
            checked
                .map(|checked| (entity, checked))
                .map_err(|error| error.within(format_args!("the collider of entity {entity}"))),
        )
    };
    entities.into_iter().filter_map(check).collect()
}

/// The surface of a piece, facing outwards.
pub(super) fn surface(piece: &Piece) -> (Vec<Vector>, Vec<[u32; 3]>) {
    match piece.shape().as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::Ball(ball) => ball.to_trimesh(16, 8),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(16, 8),
        TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
        TypedShape::Triangle(triangle) => (triangle.vertices().to_vec(), vec![[0, 1, 2]]),
        _ => unreachable!("no other piece is ever built"),
    }
}

impl World {
    /// A level file of every static collider and trigger, with the stored shapes that they use.
    pub fn save_collision_level(&mut self) -> Result<Vec<u8>> {
        self.with_physics(|physics, world| {
            let place = |(entity, checked): (Entity, CheckedCollider)| {
                let pose = Placement::of(world, entity).pose;
                let collider = PhysicsCollider { _padding: [0; 3], ..checked.collider };
                Placed {
                    collider,
                    position: vec3(pose.translation),
                    rotation: quat(pose.rotation),
                    reserved: 0,
                }
            };
            let placed: Vec<_> = static_colliders(world, &physics.shapes)?.into_iter().map(place).collect();
            ensure!(!placed.is_empty(), InvalidState, "there is no static collider to make a level of");
            let used: FxHashSet<_> = placed.iter().map(|placed| placed.collider.shape.id).collect();
            let mut file = Vec::new();
            LEVEL.write(&mut file, |out| {
                physics.shapes.write(out, |id| used.contains(&id));
                out.array(&placed);
            });
            Ok(file)
        })
    }

    /// Spawns a level file's colliders as the children of a new entity, and returns that. Move it to place the
    /// level, and destroy it to unload. After an error the world is as it was.
    pub fn load_collision_level(&mut self, file: &[u8]) -> Result<Entity> {
        self.ensure_no_open_query("load a collision level")?;
        let mut input = LEVEL.open(file)?;
        let placed: Vec<Placed> = self.with_physics(|physics, world| {
            let (shapes, placed) = (physics.shapes.with_read(&mut input)?, input.array::<Placed>()?);
            input.finish()?;
            for (index, placed) in placed.iter().enumerate() {
                let checked = check_collider(&placed.collider, &shapes)
                    .and(check_vector("its position", placed.position))
                    .and(check_rotation("its rotation", placed.rotation));
                checked.map_err(|error| error.within(format_args!("collider {index} of the level")))?;
            }
            world.slots.ensure_room(placed.len() + 1)?;
            physics.shapes = shapes;
            Ok(placed)
        })?;
        let root = self.spawn((Position::default(), Rotation::default()))?;
        for Placed { collider, position, rotation, .. } in placed {
            self.spawn((
                collider,
                Parent { value: root },
                LocalPosition { value: position },
                LocalRotation { value: rotation },
            ))?;
        }
        Ok(root)
    }

    /// The surfaces of the solid static colliders on some layers, to bake navigation from. Zero means all layers.
    pub fn static_triangles(&mut self, layers: u32) -> Result<Triangles> {
        self.with_physics(|physics, world| {
            let (mut vertices, mut indices) = (Vec::new(), Vec::new());
            for (_, CheckedCollider { collider, placement }) in static_colliders(world, &physics.shapes)? {
                if bool::from(collider.is_trigger) || layers != 0 && layers >> collider.layer & 1 == 0 {
                    continue;
                }
                each_piece(&physics.shapes.build(&collider.shape)?, &placement.pose, None, |piece, pose| {
                    if indices.len() > MAX_TRIANGLES {
                        return;
                    }
                    let ((points, faces), first) = (surface(&piece), vertices.len() as u32);
                    vertices.extend(points.iter().map(|&point| vec3(pose * point)));
                    indices.extend(faces.iter().map(|face| face.map(|corner| corner.saturating_add(first))));
                });
                ensure!(
                    indices.len() <= MAX_TRIANGLES,
                    LimitReached,
                    "the static colliders have more than 2^24 triangles"
                );
            }
            Triangles::new(vertices, indices)
        })
    }
}
