//! Keeps a world's mesh in step with its obstacles and links.

use std::sync::Arc;

use glam::Vec2;
use parking_lot::Mutex;

use super::mesh::{AREA_TYPES, Carver, Footprint, Jump, bytes_of};
use super::plane::{length, turn_in, turn_out};
use super::{NavAgent, NavFilter, NavLink, NavMesh, NavObstacle, NavShape};
use crate::Result;
use crate::ecs::random::mix;
use crate::ecs::{Entity, Position, Query, Rotation, Without, World};
use crate::schema::{Quat, Vec3};

/// The most obstacles, and the most links. Those with the highest indices are left out.
const MAX_EACH: usize = 1 << 14;

/// An agent would flee from its own hole for ever.
type Obstacles =
    Query<(Entity, &'static NavObstacle, &'static Position, Option<&'static Rotation>), Without<NavAgent>>;

pub(super) struct Changes {
    baked: NavMesh,
    pub(super) mesh: NavMesh,
    /// A copy of `mesh` for threads that cannot reach the world.
    pub(super) published: Arc<Mutex<NavMesh>>,
    pub(super) carver: Carver,
    /// How many obstacles and links were invalid, off the mesh or over the limit when last looked at.
    pub(super) ignored: u32,
    /// The most that the log has been told of.
    warned: u32,
    obstacle_query: Obstacles,
    link_query: Query<(Entity, &'static NavLink)>,
    obstacles: Vec<(Entity, NavObstacle, Vec3, Quat)>,
    links: Vec<(Entity, NavLink)>,
    /// The sum of the hashes of those from which `mesh` was made.
    seen: u64,
}

impl Changes {
    pub(super) fn new(world: &mut World, mesh: &NavMesh) -> Result<Self> {
        Ok(Self {
            baked: mesh.unchanged(),
            mesh: mesh.unchanged(),
            published: Arc::new(Mutex::new(mesh.unchanged())),
            carver: Carver::default(),
            ignored: 0,
            warned: 0,
            obstacle_query: world.query()?,
            link_query: world.query()?,
            obstacles: Vec::new(),
            links: Vec::new(),
            seen: 0,
        })
    }

    /// Remakes the mesh if an obstacle or a link has changed. Otherwise it allocates nothing.
    pub(super) fn update(&mut self, world: &mut World) -> Result<()> {
        let mut sum = 0u64;
        let mut note = |entity: Entity, bytes: &[u8]| {
            sum = sum.wrapping_add(xxhash_rust::xxh3::xxh3_64_with_seed(bytes, entity.to_bits()));
        };
        self.obstacles.clear();
        self.obstacle_query.each(world, |(entity, obstacle, position, rotation)| {
            let (obstacle, rotation) = (
                NavObstacle { _padding: [0; 3], ..*obstacle },
                rotation.map_or(Quat::IDENTITY, |rotation| rotation.value),
            );
            let [a, b, c, d] = bytemuck::cast::<_, [u32; 4]>(obstacle);
            let ([e, f, g], [h, i, j, k]) =
                (bytemuck::cast::<_, [u32; 3]>(position.value), bytemuck::cast::<_, [u32; 4]>(rotation));
            note(entity, bytemuck::bytes_of(&[a, b, c, d, e, f, g, h, i, j, k]));
            self.obstacles.push((entity, obstacle, position.value, rotation));
        })?;
        self.links.clear();
        self.link_query.each(world, |(entity, link)| {
            let link = NavLink { _padding: [0; 2], ..*link };
            note(entity, bytemuck::bytes_of(&link));
            self.links.push((entity, link));
        })?;
        if sum != std::mem::replace(&mut self.seen, sum) {
            self.remake();
        }
        Ok(())
    }

    fn remake(&mut self) {
        self.obstacles.sort_unstable_by_key(|obstacle| obstacle.0.index());
        self.links.sort_unstable_by_key(|link| link.0.index());
        let footprints = self.obstacles.iter().take(MAX_EACH);
        let footprints: Vec<_> = footprints
            .filter_map(|&(_, obstacle, at, turn)| footprint(&self.baked, obstacle, at, turn))
            .collect();
        let mut placed = 0;
        if self.obstacles.is_empty() && self.links.is_empty() {
            self.carver.forget();
            self.mesh = self.baked.clone();
        } else {
            self.mesh =
                self.carver.carve(&self.baked, &footprints, mix(self.baked.stamp ^ self.seen), |mesh| {
                    let jumps = self
                        .links
                        .iter()
                        .take(MAX_EACH)
                        .filter_map(|&(entity, link)| jump(mesh, entity, link));
                    let both_ways = |jump: Jump| {
                        [Some(jump), jump.is_two_way.then_some(Jump { from: jump.to, to: jump.from, ..jump })]
                    };
                    jumps.inspect(|_| placed += 1).flat_map(both_ways).flatten().collect()
                });
        }
        *self.published.lock() = self.mesh.clone();
        let ignored = (self.obstacles.len() - footprints.len() + self.links.len() - placed) as u32;
        if ignored > self.warned {
            log::warn!(
                "{ignored} navigation obstacles or links are ignored: invalid, off the mesh, or over the limit of {MAX_EACH}"
            );
        }
        (self.ignored, self.warned) = (ignored, ignored.max(self.warned));
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.mesh.changed_bytes()
            + self.carver.heap_bytes()
            + bytes_of(&self.obstacles)
            + bytes_of(&self.links)
    }
}

fn jump(mesh: &NavMesh, entity: Entity, link: NavLink) -> Option<Jump> {
    let [from, to] = [link.start, link.end].map(|end| mesh.locate(mesh.to_local(end), &NavFilter::default()));
    let jump = Jump { from: from?, to: to?, link: entity, area: link.area, is_two_way: link.two_way.into() };
    (usize::from(link.area) < AREA_TYPES).then_some(jump)
}

/// The octagon around an obstacle that keeps an agent's radius from it.
fn footprint(mesh: &NavMesh, obstacle: NavObstacle, position: Vec3, rotation: Quat) -> Option<Footprint> {
    let (half, is_box) = (obstacle.half_size, obstacle.shape == NavShape::BOX);
    let rotation = if is_box { rotation.blend(rotation, 0.0) } else { Quat::IDENTITY };
    let units = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| rotation * Vec3::from(axis));
    let extent = |towards: Vec3| {
        half.x * units[0].dot(towards).abs()
            + half.y * units[1].dot(towards).abs()
            + half.z * units[2].dot(towards).abs()
    };
    // The octagon lines up with whichever of two of the box's axes lies flatter.
    let [x, z] = [units[0], units[2]].map(|axis| turn_in(axis).truncate());
    let ahead = if x.length_squared() >= z.length_squared() { x / length(x) } else { z / length(z) };
    let slanted = (ahead + ahead.perp()) * std::f32::consts::FRAC_1_SQRT_2;
    let dimensions = mesh.dimensions();
    let side = |outward: Vec2| {
        (
            outward,
            dimensions.agent_radius + if is_box { extent(turn_out(outward.extend(0.0))) } else { half.x },
        )
    };
    let sides =
        [ahead, -ahead, ahead.perp(), -ahead.perp(), slanted, -slanted, slanted.perp(), -slanted.perp()]
            .map(side);
    let (centre, up) = (mesh.to_local(position), extent(Vec3::new(0.0, 1.0, 0.0)));
    let is_valid = centre.is_finite()
        && <[f32; 3]>::from(half).iter().all(|half| (0.0..=1e9).contains(half))
        && (is_box || obstacle.shape == NavShape::CYLINDER);
    // The mesh lies up to a cell above the ground.
    let (bottom, top) = (
        centre.z - up - dimensions.agent_height + dimensions.cell_height,
        centre.z + up + dimensions.cell_height,
    );
    is_valid.then_some(Footprint { centre: centre.truncate(), sides, bottom, top })
}
