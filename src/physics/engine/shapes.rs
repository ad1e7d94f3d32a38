//! A world's stored shapes, and the geometry of any [`CollisionShape`].

use std::collections::BTreeMap;

use rapier3d::geometry::SharedShape;
use xxhash_rust::xxh3::xxh3_64;

use super::checks::check_range;
use super::stored::{self, CompoundPart, HeightField, Stored};
use crate::Result;
use crate::ecs::World;
use crate::ecs::save::{Reader, Writer};
use crate::error::{ensure, error};
use crate::geometry::{MAX_COORDINATE, Triangles};
use crate::physics::{CollisionShape, ShapeKind};
use crate::schema::Vec3;

/// Smaller shapes are lost in the solver's tolerances.
pub(super) const MIN_SIZE: f32 = 1e-4;

#[derive(Default, Clone)]
pub(super) struct Shapes {
    stored: BTreeMap<u64, Stored>,
    /// Changes when a shape comes or goes, which may mend or break any collider.
    pub(super) revision: u64,
}

impl Shapes {
    /// Refuses a shape that cannot be built, and finds a stored one.
    pub(super) fn check(&self, shape: &CollisionShape) -> Result<Option<&Stored>> {
        let check = |name, value| check_range(name, value, MIN_SIZE, MAX_COORDINATE);
        let Vec3 { x, y, z } = shape.size;
        match shape.kind {
            ShapeKind::BOX => check("the box's size in x", x)
                .and(check("the box's size in y", y))
                .and(check("the box's size in z", z))?,
            ShapeKind::SPHERE => check("the sphere's radius", x)?,
            ShapeKind::CAPSULE => {
                check("the capsule's radius", x)?;
                check_range("the capsule's height, which includes its caps,", y, x * 2.0, MAX_COORDINATE)?;
            }
            ShapeKind::STORED => {
                let missing = || {
                    error!(NotFound, "the stored shape {:#018x} has not been added to this world", shape.id)
                };
                return self.stored.get(&shape.id).map(Some).ok_or_else(missing);
            }
            ShapeKind::NONE => return Err(error!(InvalidArgument, "the shape is not set")),
            ShapeKind(kind) => return Err(error!(InvalidArgument, "{kind} is no kind of shape")),
        }
        Ok(None)
    }

    pub(super) fn build(&self, shape: &CollisionShape) -> Result<SharedShape> {
        let Vec3 { x, y, z } = shape.size;
        Ok(match (self.check(shape)?, shape.kind) {
            (Some(stored), _) => stored.shape.clone(),
            (None, ShapeKind::BOX) => SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0),
            (None, ShapeKind::CAPSULE) if y / 2.0 - x >= MIN_SIZE => SharedShape::capsule_y(y / 2.0 - x, x),
            (None, _) => SharedShape::ball(x),
        })
    }

    pub(super) fn build_convex(&self, shape: &CollisionShape) -> Result<SharedShape> {
        let built = self.build(shape)?;
        ensure!(built.is_convex(), InvalidArgument, "the shape must be a box, a sphere, a capsule or a hull");
        Ok(built)
    }

    fn add(&mut self, source: &[u8]) -> Result<CollisionShape> {
        let id = xxh3_64(source);
        if !self.stored.contains_key(&id) {
            self.stored.insert(id, Stored::build(source, self)?);
            self.revision += 1;
        }
        Ok(CollisionShape { kind: ShapeKind::STORED, size: Vec3::ZERO, id })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    /// Appends the wanted shapes, after those that they are made of.
    pub(super) fn write(&self, out: &mut Vec<u8>, is_wanted: impl Fn(u64) -> bool) {
        let wanted = || self.stored.iter().filter(|(id, _)| is_wanted(**id));
        let mut ids: Vec<_> = wanted().flat_map(|(id, stored)| stored.parts.iter().chain([id])).collect();
        ids.sort_by_key(|id| (!self.stored[id].parts.is_empty(), **id));
        ids.dedup();
        out.count(ids.len());
        ids.iter().for_each(|id| out.block(|out| out.extend_from_slice(&self.stored[id].source)));
    }

    /// These shapes and those that [`Shapes::write`] wrote.
    pub(super) fn with_read(&self, input: &mut Reader<'_>) -> Result<Self> {
        let mut all = self.clone();
        for _ in 0..input.count()? {
            all.add(input.block()?.rest())?;
        }
        Ok(all)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.stored.values().map(|stored| stored.source.len()).sum()
    }
}

impl World {
    fn add_shape(&mut self, source: Vec<u8>) -> Result<CollisionShape> {
        self.with_physics(|physics, _| physics.shapes.add(&source))
    }

    /// Stores the convex hull of 4 to 65,536 points that are not all in one plane.
    ///
    /// A stored shape is named by its contents, so adding it again, or to another world, gives the same value.
    pub fn add_hull(&mut self, points: &[Vec3]) -> Result<CollisionShape> {
        self.add_shape(stored::hull_source(points))
    }

    /// Stores a triangle mesh. It is solid from both sides, and has no inside.
    pub fn add_mesh(&mut self, triangles: &Triangles) -> Result<CollisionShape> {
        self.add_shape(stored::mesh_source(triangles))
    }

    /// Stores a terrain.
    pub fn add_height_field(&mut self, field: &HeightField<'_>) -> Result<CollisionShape> {
        self.add_shape(stored::height_field_source(field))
    }

    /// Stores up to 4,096 boxes, spheres, capsules and hulls as one shape.
    pub fn add_compound(&mut self, parts: &[CompoundPart]) -> Result<CollisionShape> {
        self.add_shape(stored::compound_source(parts))
    }

    /// Frees a stored shape. Colliders that still have it are skipped until it is added again.
    pub fn remove_shape(&mut self, shape: CollisionShape) -> Result<()> {
        self.with_physics(|physics, _| {
            let shapes = &mut physics.shapes;
            ensure!(shapes.check(&shape)?.is_some(), InvalidArgument, "only a stored shape can be removed");
            let is_part = shapes.stored.values().any(|stored| stored.parts.contains(&shape.id));
            ensure!(!is_part, InvalidState, "the hull is a part of a compound; remove that first");
            shapes.stored.remove(&shape.id);
            shapes.revision += 1;
            Ok(())
        })
    }
}
