//! Rays, sweeps and overlaps.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
use rapier3d::geometry::SharedShape;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{self, Ray, RayCast as _, ShapeCastOptions};

use super::checks::{check_range, check_rotation};
use super::history::Rewound;
use super::pieces::each_piece;
use super::placement::{pose, vec3, vector};
use super::scene::{Entry, Scene};
use super::shapes::{MIN_SIZE, Shapes};
use crate::Result;
use crate::ecs::{Entity, TickPoint, World};
use crate::error::ensure;
use crate::geometry::{MAX_COORDINATE, check_vector};
use crate::physics::CollisionShape;
use crate::schema::{Quat, Vec3};

/// Which colliders a query sees. The default is all that are solid, as they are now.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct PhysicsFilter {
    /// A bit for each layer that it sees. Zero means all.
    pub layers: u32,
    /// Whether it sees triggers too.
    pub triggers: bool,
    /// A collider, or a body or character with all its colliders, that it does not see.
    pub ignore: Entity,
    /// Sees each [`Hitbox`](crate::physics::Hitbox) where it was at this moment, or as long ago as is kept.
    pub moment: Option<TickPoint>,
}

impl PhysicsFilter {
    /// The default, but blind to one entity.
    pub fn ignoring(ignore: Entity) -> Self {
        Self { ignore, ..Self::default() }
    }
}

/// A ray.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RayCast {
    /// Where it starts.
    pub origin: Vec3,
    /// Of any length. Zero hits nothing.
    pub direction: Vec3,
    /// How far it goes. It may be infinite.
    pub distance: f32,
}

/// A box, sphere, capsule or hull that is swept along a line, or tested where it stands.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShapeCast {
    /// The shape.
    pub shape: CollisionShape,
    /// How it is turned.
    pub rotation: Quat,
    /// The path of its origin. An overlap uses only the start.
    pub path: RayCast,
    reserved: u32,
}

impl ShapeCast {
    /// An unturned shape that goes along a path.
    pub fn new(shape: CollisionShape, path: RayCast) -> Self {
        Self { shape, rotation: Quat::IDENTITY, path, reserved: 0 }
    }

    /// An unturned shape that stands at a point.
    pub fn at(shape: CollisionShape, origin: Vec3) -> Self {
        Self::new(shape, RayCast { origin, ..RayCast::zeroed() })
    }

    fn build(&self, shapes: &Shapes) -> Result<(SharedShape, Pose)> {
        self.path.check()?;
        check_rotation("the rotation", self.rotation)?;
        Ok((shapes.build_convex(&self.shape)?, pose(self.path.origin, self.rotation)))
    }
}

/// What a ray or sweep met first. In a batch, a miss is all zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PhysicsHit {
    /// The collider.
    pub entity: Entity,
    /// The body or character that it belongs to, or else the collider again.
    pub body: Entity,
    /// Where it was touched.
    pub point: Vec3,
    /// Points out of it there. For a query that starts inside it, back along the path.
    pub normal: Vec3,
    /// How far the ray or shape had gone.
    pub distance: f32,
    reserved: u32,
}

impl PhysicsHit {
    fn new(entry: &Entry, point: Vector, normal: Vector, distance: f32) -> Self {
        let body = if entry.owner.is_null() { entry.entity } else { entry.owner };
        Self { entity: entry.entity, body, point: vec3(point), normal: vec3(normal), distance, reserved: 0 }
    }

    fn some(self) -> Option<Self> {
        (!self.entity.is_null()).then_some(self)
    }
}

impl RayCast {
    #[inline]
    fn check(&self) -> Result<()> {
        check_vector("the origin", self.origin)?;
        let Vec3 { x, y, z } = self.direction;
        ensure!(
            vector(self.direction).is_finite(),
            InvalidArgument,
            "the direction is ({x}, {y}, {z}), but must be finite"
        );
        check_range("the distance", self.distance, 0.0, f32::INFINITY)
    }

    /// With a unit direction, and a distance that is finite.
    #[inline]
    fn ray(&self) -> Option<(Ray, f32)> {
        let direction = vector(self.direction).try_normalize()?;
        Some((Ray::new(vector(self.origin), direction), self.distance.min(MAX_COORDINATE * 4.0)))
    }
}

/// The nearest hit so far. Of two that tie, the lower entity wins, so that the shape of the tree never shows.
struct Nearest {
    hit: Cell<PhysicsHit>,
}

impl Nearest {
    #[inline]
    fn within(distance: f32) -> Self {
        Self { hit: Cell::new(PhysicsHit { distance, ..PhysicsHit::default() }) }
    }

    /// What lies beyond this cannot even tie.
    #[inline]
    fn bound(&self) -> f32 {
        self.hit.get().distance * 1.0001 + 1e-4
    }

    #[inline]
    fn offer(&self, hit: PhysicsHit) -> f32 {
        let best = self.hit.get();
        if hit.distance < best.distance
            || hit.distance == best.distance && (best.entity.is_null() || hit.entity < best.entity)
        {
            self.hit.set(hit);
        }
        self.bound()
    }

    #[inline]
    fn finish(self) -> PhysicsHit {
        self.hit.get().some().unwrap_or_default()
    }
}

/// The colliders that one filter sees.
struct View<'a> {
    scene: &'a Scene,
    shapes: &'a Shapes,
    filter: &'a PhysicsFilter,
    /// If there are these, they stand in for the hitboxes of the tree.
    rewound: Option<&'a [Rewound]>,
    /// The colliders to pass through, besides those that the filter hides.
    passes: Option<&'a dyn Fn(Entity) -> bool>,
    world: &'a World,
}

impl View<'_> {
    #[inline]
    fn sees(&self, entry: &Entry) -> bool {
        let PhysicsFilter { layers, triggers, ignore, .. } = *self.filter;
        (layers == 0 || layers >> entry.collider.layer & 1 != 0)
            && (triggers || !bool::from(entry.collider.is_trigger))
            && (ignore.is_null() || ignore != entry.entity && ignore != entry.owner)
            && self.passes.is_none_or(|passes| !passes(entry.entity))
    }

    #[inline]
    fn present(&self, leaf: u32) -> Option<&Entry> {
        Some(self.scene.entry(leaf))
            .filter(|entry| self.sees(entry) && !(self.rewound.is_some() && entry.is_hitbox))
    }

    #[inline]
    fn past(&self, is_near: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = (&Entry, &Pose)> {
        let near = self.rewound.into_iter().flatten().filter(move |past| is_near(&past.bounds));
        near.map(|past| (self.scene.entry(past.leaf), &past.pose)).filter(|(entry, _)| self.sees(entry))
    }

    #[inline]
    fn cast_ray(&self, cast: &RayCast) -> PhysicsHit {
        let Some((ray, distance)) = cast.ray() else { return PhysicsHit::default() };
        let nearest = Nearest::within(distance);
        let test = |entry: &Entry, pose: &Pose| {
            let (distance, normal) = match entry.shape.as_heightfield() {
                Some(field) => super::terrain::cast_ray(field, pose, &ray, nearest.bound())?,
                None => {
                    let hit = entry.shape.cast_ray_and_get_normal(pose, &ray, nearest.bound(), true)?;
                    (hit.time_of_impact, hit.normal)
                }
            };
            let normal = if distance == 0.0 { -ray.dir } else { normal };
            Some(nearest.offer(PhysicsHit::new(entry, ray.point_at(distance), normal, distance)))
        };
        self.past(|bounds| bounds.intersects_local_ray(&ray, distance))
            .for_each(|(entry, pose)| _ = test(entry, pose));
        self.scene.tree.cast_ray(&ray, nearest.bound(), |leaf, _| {
            self.present(leaf).and_then(|entry| test(entry, &entry.pose))
        });
        nearest.finish()
    }

    fn cast_shape(&self, cast: &ShapeCast) -> Result<PhysicsHit> {
        let (shape, start) = cast.build(self.shapes)?;
        let Some((ray, distance)) = cast.path.ray() else { return Ok(PhysicsHit::default()) };
        let (nearest, own) = (Nearest::within(distance), shape.compute_aabb(&start));
        let reach = |bounds: &Aabb| {
            let grown = Aabb::new(bounds.mins - own.half_extents(), bounds.maxs + own.half_extents());
            grown.cast_local_ray(&Ray::new(own.center(), ray.dir), nearest.bound(), true)
        };
        let test = |entry: &Entry, pose: &Pose| {
            let options = ShapeCastOptions::with_max_time_of_impact(nearest.bound());
            let hit =
                query::cast_shapes(pose, Vector::ZERO, &*entry.shape, &start, ray.dir, &*shape, options)
                    .ok()??;
            let (point, normal) = match hit.time_of_impact {
                0.0 => (ray.origin, -ray.dir),
                _ => (*pose * hit.witness1, pose.rotation * hit.normal1),
            };
            Some(nearest.offer(PhysicsHit::new(entry, point, normal, hit.time_of_impact)))
        };
        self.past(|bounds| reach(bounds).is_some()).for_each(|(entry, pose)| _ = test(entry, pose));
        self.scene.tree.find_best(
            nearest.bound(),
            |node, _| reach(&node.aabb()).unwrap_or(f32::MAX),
            |leaf, _| self.present(leaf).and_then(|entry| test(entry, &entry.pose)),
        );
        Ok(nearest.finish())
    }

    fn overlap(&self, cast: &ShapeCast, found: &mut Vec<Entity>) -> Result<()> {
        let (shape, at) = cast.build(self.shapes)?;
        let (region, first) = (shape.compute_aabb(&at), found.len());
        let present = self.scene.tree.intersect_aabb(&region).filter_map(|leaf| self.present(leaf));
        for (entry, pose) in
            present.map(|entry| (entry, &entry.pose)).chain(self.past(|bounds| bounds.intersects(&region)))
        {
            let mut touches = false;
            each_piece(&entry.shape, pose, Some(&region), |piece, pose| {
                touches = touches
                    || query::intersection_test(&pose, piece.shape(), &at, &*shape)
                        .is_ok_and(|test| test.intersecting);
            });
            found.extend(touches.then_some(entry.entity));
        }
        found[first..].sort_unstable();
        Ok(())
    }
}

fn numbered(noun: &str, index: usize, count: usize) -> impl FnOnce(crate::Error) -> crate::Error {
    move |error| if count == 1 { error } else { error.within(format_args!("{noun} {index}")) }
}

fn check_room(queries: usize, results: usize) -> Result<()> {
    ensure!(
        queries == results,
        InvalidArgument,
        "there are {queries} queries, but room for {results} results"
    );
    Ok(())
}

impl World {
    fn with_view<R>(
        &mut self,
        filter: &PhysicsFilter,
        work: impl FnOnce(&View<'_>) -> Result<R>,
    ) -> Result<R> {
        filter
            .moment
            .map_or(Ok(()), |moment| check_range("the fraction of the moment", moment.fraction, 0.0, 1.0))?;
        self.with_physics(|physics, world| {
            physics.scene.refresh(world, &physics.shapes, &mut physics.faults)?;
            let rewound =
                filter.moment.and_then(|moment| physics.history.rewind(world, &physics.scene, moment));
            work(&View {
                scene: &physics.scene,
                shapes: &physics.shapes,
                filter,
                rewound,
                passes: None,
                world,
            })
        })
    }

    /// The first collider that a ray, or a sphere with a radius, meets and does not pass through.
    pub(crate) fn cast_past(
        &mut self,
        path: RayCast,
        radius: f32,
        filter: &PhysicsFilter,
        passes: &dyn Fn(&World, Entity) -> bool,
    ) -> Result<Option<PhysicsHit>> {
        path.check()?;
        self.with_view(filter, |view| {
            let view = View { passes: Some(&|collider| passes(view.world, collider)), ..*view };
            let is_ray = radius < MIN_SIZE;
            Ok(if is_ray {
                view.cast_ray(&path)
            } else {
                view.cast_shape(&ShapeCast::new(CollisionShape::sphere(radius), path))?
            }
            .some())
        })
    }

    /// The first collider on a ray.
    pub fn raycast(&mut self, ray: RayCast, filter: &PhysicsFilter) -> Result<Option<PhysicsHit>> {
        let mut hits = [PhysicsHit::default()];
        self.raycast_many(&[ray], filter, &mut hits).map(|()| hits[0].some())
    }

    /// Sets one hit for each ray.
    pub fn raycast_many(
        &mut self,
        rays: &[RayCast],
        filter: &PhysicsFilter,
        hits: &mut [PhysicsHit],
    ) -> Result<()> {
        check_room(rays.len(), hits.len())?;
        rays.iter()
            .enumerate()
            .try_for_each(|(index, ray)| ray.check().map_err(numbered("ray", index, rays.len())))?;
        self.with_view(filter, |view| {
            rays.iter().zip(hits).for_each(|(ray, hit)| *hit = view.cast_ray(ray));
            Ok(())
        })
    }

    /// The first collider that a moving shape touches.
    pub fn sweep(&mut self, cast: ShapeCast, filter: &PhysicsFilter) -> Result<Option<PhysicsHit>> {
        self.with_view(filter, |view| view.cast_shape(&cast).map(PhysicsHit::some))
    }

    /// Sets one hit for each sweep.
    pub fn sweep_many(
        &mut self,
        casts: &[ShapeCast],
        filter: &PhysicsFilter,
        hits: &mut [PhysicsHit],
    ) -> Result<()> {
        check_room(casts.len(), hits.len())?;
        self.with_view(filter, |view| {
            for (index, cast) in casts.iter().enumerate() {
                cast.build(view.shapes).map_err(numbered("sweep", index, casts.len()))?;
            }
            casts.iter().zip(hits).try_for_each(|(cast, hit)| view.cast_shape(cast).map(|found| *hit = found))
        })
    }

    /// Replaces `found` with the colliders that a shape touches, in order of entity.
    pub fn overlap(
        &mut self,
        cast: ShapeCast,
        filter: &PhysicsFilter,
        found: &mut Vec<Entity>,
    ) -> Result<()> {
        self.overlap_many(&[cast], filter, found, &mut [0])
    }

    /// Like [`World::overlap`] for each shape in turn. `counts` receives how many of `found` each has added.
    pub fn overlap_many(
        &mut self,
        casts: &[ShapeCast],
        filter: &PhysicsFilter,
        found: &mut Vec<Entity>,
        counts: &mut [u32],
    ) -> Result<()> {
        check_room(casts.len(), counts.len())?;
        found.clear();
        self.with_view(filter, |view| {
            for (index, (cast, count)) in casts.iter().zip(counts).enumerate() {
                let before = found.len();
                view.overlap(cast, found).map_err(numbered("shape", index, casts.len()))?;
                *count = (found.len() - before) as u32;
            }
            Ok(())
        })
    }
}
