//! What the scenarios share.

pub use tickstone::ecs::{Entity, Position, RandomStream, World, WorldOptions};
pub use tickstone::geometry::Triangles;
pub use tickstone::nav::*;
pub use tickstone::schema::Vec3;

pub use crate::levels::*;

pub const TICK_RATE: u32 = 30;

pub fn bake_with(
    triangles: &Triangles,
    change: impl FnOnce(&mut BakeSettings),
) -> tickstone::Result<NavMesh> {
    let mut settings = BakeSettings::default();
    change(&mut settings);
    NavMesh::bake(triangles, &settings)
}

pub fn bake(triangles: &Triangles) -> NavMesh {
    bake_with(triangles, |_| {}).unwrap()
}

pub fn tiled(triangles: &Triangles, tile_size: u32) -> NavMesh {
    bake_with(triangles, |settings| settings.tile_size = tile_size).unwrap()
}

pub fn plain() -> NavFilter {
    NavFilter::default()
}

pub fn path_with(mesh: &NavMesh, start: Vec3, goal: Vec3, filter: &NavFilter) -> NavPath {
    let mut path = NavPath::default();
    mesh.find_path(start, goal, filter, &mut path);
    path
}

pub fn path(mesh: &NavMesh, start: Vec3, goal: Vec3) -> NavPath {
    path_with(mesh, start, goal, &plain())
}

pub fn random_points(mesh: &NavMesh, seed: u64) -> impl FnMut() -> Vec3 + use<> {
    let (mesh, mut random) = (mesh.clone(), RandomStream::new(seed, 0, 0, 0));
    move || mesh.random_point(&mut random, &plain()).unwrap().position
}

/// The distance in plan view.
pub fn gap(a: Vec3, b: Vec3) -> f32 {
    Vec3 { y: 0.0, ..a - b }.length()
}

#[track_caller]
pub fn assert_on(mesh: &NavMesh, point: Vec3) {
    let nearest = mesh.nearest(point, &plain()).map(|near| near.position);
    assert!(nearest.is_some_and(|near| gap(near, point) < 0.01), "{point:?} is off the mesh: {nearest:?}");
}

/// Checks a point at every few centimetres of a path that takes no link.
#[track_caller]
pub fn assert_walkable(mesh: &NavMesh, path: &NavPath) {
    for pair in path.corners().windows(2) {
        let steps = (gap(pair[0], pair[1]) / 0.25) as usize + 1;
        (0..=steps)
            .for_each(|step| assert_on(mesh, pair[0] + (pair[1] - pair[0]) * (step as f32 / steps as f32)));
    }
}

/// Two floors, 10 wide, with a gap of 4 between them along x.
pub fn two_banks() -> NavMesh {
    bake(&square(10.0).floor(at(14.0, 0.0, 0.0), at(24.0, 0.0, 10.0)).triangles())
}

pub fn world_on(mesh: &NavMesh) -> World {
    let mut options = WorldOptions::default();
    (options.tick_rate, options.threads) = (TICK_RATE, 1);
    let mut world = World::new(options).unwrap();
    world.set_nav_mesh(Some(mesh)).unwrap();
    world
}

pub fn send_as(world: &mut World, mut agent: NavAgent, start: Vec3, goal: Vec3) -> Entity {
    agent.move_to(goal);
    world.spawn((Position { value: start }, agent)).unwrap()
}

pub fn send(world: &mut World, start: Vec3, goal: Vec3) -> Entity {
    send_as(world, NavAgent::new(3.5), start, goal)
}

pub fn place(world: &World, entity: Entity) -> Vec3 {
    world.get::<Position>(entity).unwrap().value
}

pub fn status(world: &World, agent: Entity) -> NavStatus {
    world.get::<NavAgent>(agent).unwrap().status
}

/// Ticks for some seconds, and returns the events.
pub fn run(world: &mut World, seconds: f32) -> Vec<NavEvent> {
    let mut events = Vec::new();
    for _ in 0..(seconds * TICK_RATE as f32).ceil() as u32 {
        world.tick().unwrap();
        events.extend(world.nav_events());
    }
    events
}

pub fn kinds(events: &[NavEvent], agent: Entity) -> Vec<NavEventKind> {
    events.iter().filter(|event| event.agent == agent).map(|event| event.kind).collect()
}
