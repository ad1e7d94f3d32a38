//! A small world that uses every module.

use std::sync::LazyLock;

use tickstone::Result;
use tickstone::ai::Brain;
use tickstone::asset::{AssetTypes, Assets};
use tickstone::ecs::{Entity, Position, World, WorldOptions};
use tickstone::nav::{NavAgent, NavMesh, NavObstacle};
use tickstone::physics::{CharacterMotor, CollisionShape, Hitbox, PhysicsBody, PhysicsCollider};
use tickstone::schema::{AssetId, Vec3};
use tickstone::timer::TimerDesc;

use crate::hex;

pub(crate) const ASSETS: &str = include_str!("game.json");

static LOADED: LazyLock<(Assets, NavMesh)> =
    LazyLock::new(|| (load(ASSETS.as_bytes()).unwrap(), NavMesh::from_bytes(&navmesh()).unwrap()));

/// The world in mid-fight, and some of its entities.
pub(crate) static SAVE: LazyLock<(Vec<u8>, Vec<Entity>)> = LazyLock::new(|| {
    let mut world = prepared();
    let entities = [add_bodies(&mut world).unwrap(), add_fighters(&mut world).unwrap()].concat();
    world.set_timer(TimerDesc::every(7)).unwrap();
    run(&mut world);
    (world.save().unwrap(), entities)
});

pub(crate) fn load(file: &[u8]) -> Option<Assets> {
    AssetTypes::new().load_memory([("game.json", file)]).ok()
}

pub(crate) fn navmesh() -> Vec<u8> {
    hex::decode(include_str!("../../tests/nav/samples/mesh-v1.hex"))
}

pub(crate) fn level() -> Vec<u8> {
    hex::decode(include_str!("../../tests/physics/samples/level-v1.hex"))
}

/// A world with the assets and the navmesh, and no entities.
pub(crate) fn prepared() -> World {
    let mut options = WorldOptions::default();
    options.threads = 1;
    let mut world = World::new(options).unwrap();
    world.set_assets(LOADED.0.clone()).and(world.set_nav_mesh(Some(&LOADED.1))).unwrap();
    world
}

fn at(x: f32, y: f32, z: f32) -> Position {
    Position { value: Vec3::new(x, y, z) }
}

fn ball() -> PhysicsCollider {
    PhysicsCollider::new(CollisionShape::sphere(0.5))
}

pub(crate) fn add_bodies(world: &mut World) -> Result<Vec<Entity>> {
    let corners = [Vec3::ZERO, Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)];
    let hull = PhysicsCollider::new(world.add_hull(&corners)?);
    Ok(vec![
        world.spawn((
            at(0.0, -0.5, 0.0),
            PhysicsCollider::new(CollisionShape::cuboid(Vec3::new(40.0, 1.0, 40.0))),
        ))?,
        world.spawn((at(0.0, 0.05, 0.0), hull, PhysicsBody::default()))?,
        world.spawn((at(0.5, 0.6, 2.0), ball(), CharacterMotor::default(), Hitbox {}))?,
    ])
}

/// The assets have the ids that `game.json` gives them.
pub(crate) fn add_fighters(world: &mut World) -> Result<Vec<Entity>> {
    world.spawn((at(8.0, 0.0, 3.0), NavObstacle::cylinder(0.5, 2.0)))?;
    let mut entities = vec![world.start_triggers(AssetId(6))?];
    for x in [2.0, 3.0, 14.0] {
        let fighter = world.spawn((at(x, 0.0, 5.0), ball(), NavAgent::new(20.0), Brain::new(AssetId(7))))?;
        world.give_attributes(fighter, AssetId(1)).and(world.grant_ability(fighter, AssetId(5), 1.0))?;
        entities.push(fighter);
    }
    Ok(entities)
}

/// A tick may fail, but must not panic.
pub(crate) fn run(world: &mut World) {
    (0..12).for_each(|_| _ = world.tick());
}
