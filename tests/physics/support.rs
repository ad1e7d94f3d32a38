pub use tickstone::Result;
pub use tickstone::ecs::*;
pub use tickstone::geometry::*;
pub use tickstone::physics::*;
pub use tickstone::schema::*;

pub fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn at(x: f32, y: f32, z: f32) -> Position {
    Position { value: v(x, y, z) }
}

pub fn turned(axis: Vec3, degrees: f32) -> Rotation {
    Rotation { value: Quat::from_axis_angle(axis, degrees.to_radians()) }
}

pub fn cuboid(x: f32, y: f32, z: f32) -> PhysicsCollider {
    PhysicsCollider::new(CollisionShape::cuboid(v(x, y, z)))
}

pub fn ball(radius: f32) -> PhysicsCollider {
    PhysicsCollider::new(CollisionShape::sphere(radius))
}

pub fn empty() -> World {
    let mut options = WorldOptions::default();
    options.threads = 1;
    World::new(options).unwrap()
}

/// A world with a floor whose top is at zero.
pub fn floored() -> (World, Entity) {
    let mut world = empty();
    let floor = world.spawn((at(0.0, -0.5, 0.0), cuboid(200.0, 1.0, 200.0))).unwrap();
    (world, floor)
}

pub fn weightless() -> World {
    let mut world = empty();
    world.set_singleton(PhysicsSettings { gravity: Vec3::ZERO, ..Default::default() }).unwrap();
    world
}

pub fn drop_in(world: &mut World, position: Position, collider: PhysicsCollider) -> Entity {
    world.spawn((position, collider, PhysicsBody::default())).unwrap()
}

/// Returns the events of those ticks.
pub fn run(world: &mut World, ticks: usize) -> Vec<(PhysicsEventKind, Entity, Entity)> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        world.tick().unwrap();
        events.extend(world.physics_events().iter().map(|event| (event.kind, event.first, event.second)));
    }
    events
}

pub fn position(world: &World, entity: Entity) -> Vec3 {
    world.get::<Position>(entity).unwrap().value
}

pub fn velocity(world: &World, entity: Entity) -> Vec3 {
    world.get::<Velocity>(entity).unwrap().value
}

pub fn down_from(x: f32, z: f32) -> RayCast {
    RayCast { origin: v(x, 50.0, z), direction: v(0.0, -1.0, 0.0), distance: f32::INFINITY }
}

pub fn hit_below(world: &mut World, x: f32, z: f32) -> Option<PhysicsHit> {
    world.raycast(down_from(x, z), &PhysicsFilter::default()).unwrap()
}

/// A level square of `cells` × `cells` quads with sides of 1, which starts at the origin.
pub fn grid(cells: u32) -> Triangles {
    let side = cells + 1;
    let vertices =
        (0..side * side).map(|index| v((index % side) as f32, 0.0, (index / side) as f32)).collect();
    let firsts = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    Triangles::new(
        vertices,
        firsts.flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]).collect(),
    )
    .unwrap()
}

pub fn pyramid() -> [Vec3; 5] {
    [v(-0.5, 0.0, -0.5), v(0.5, 0.0, -0.5), v(0.5, 0.0, 0.5), v(-0.5, 0.0, 0.5), v(0.0, 1.0, 0.0)]
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(value: Vec3, expected: Vec3, tolerance: f32) {
    assert!((value - expected).length() <= tolerance, "{value:?} is not within {tolerance} of {expected:?}");
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, cause: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.message().contains(cause), "{error}");
}
