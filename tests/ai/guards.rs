//! A thousand of the manual's guards against intruders, with no game code but the spawning.

use std::collections::BTreeSet;

use tickstone::nav::{BakeSettings, NavAgent, NavMesh};
use tickstone::physics::{CollisionShape, PhysicsCollider};

use crate::levels::{at, square};
use crate::support::*;

const GUARDS: usize = 1000;

tickstone::component! {
    pub struct Guard {}
}

/// Every example of the manual, and intruders that wander and slash at whoever comes near.
fn assets() -> Assets {
    let examples = include_str!("../../docs/ai.md").split("```jsonc").skip(1);
    let examples = examples.map(|rest| rest.split("```").next().unwrap().to_owned());
    let find = json!({"$type": "FindNearest", "Key": "near", "Among": {"With": "Guard", "Radius": 2.5}});
    let strike =
        node("Sequence", [find, json!({"$type": "UseAbility", "Ability": "slash", "Target": "near"})]);
    let intruder = json!({"$type": "BehaviourTree", "name": "intruder", "Keys": {"near": "Entity"},
                          "Root": {"$type": "Wander", "Radius": 20, "Services": [{"Interval": 0.5, "Run": strike}]}});
    let files = examples.chain([intruder.to_string()]).enumerate();
    AssetTypes::new().load_memory(files.map(|(number, text)| (format!("{number}.json"), text))).unwrap()
}

/// The middles of walls, which block both walking and sight.
fn walls() -> impl Iterator<Item = Vec3> {
    (1..10).flat_map(|x| (1..10).map(move |z| at(20.0 * x as f32 + 2.5, 1.0, 20.0 * z as f32)))
}

const HALF_WALL: Vec3 = Vec3::new(0.3, 1.0, 4.0);

fn empty_world(mesh: &NavMesh, threads: u32) -> World {
    let mut options = WorldOptions::default();
    (options.tick_rate, options.threads) = (10, threads as _);
    let mut world = World::new(options).unwrap();
    world.register::<Guard>().and(world.register::<Intruder>()).unwrap();
    world.set_assets(assets()).and(world.set_nav_mesh(Some(mesh))).unwrap();
    world
}

fn fighter(world: &mut World, tree: &str, home: Vec3, speed: f32) -> Entity {
    let [set, slash] = ["fighter", "slash"].map(|name| world.assets().find(name, None).unwrap().id());
    let entity = world.spawn((Position { value: home }, NavAgent::new(speed), brain(world, tree))).unwrap();
    world.give_attributes(entity, set).and(world.grant_ability(entity, slash, 1.0)).unwrap();
    entity
}

fn is_doing(world: &World, entity: Entity, label: &str) -> bool {
    world.ai_trace(entity).unwrap().of(AiTraceKind::Node).any(|line| line.text == label)
}

#[test]
fn a_thousand_guards_patrol_chase_attack_and_flee_and_a_restore_changes_nothing() {
    let mut level = square(210.0);
    walls().for_each(|middle| _ = level.block(middle - HALF_WALL, middle + HALF_WALL));
    let mesh = NavMesh::bake(&level.triangles(), &BakeSettings::default()).unwrap();
    let mut world = empty_world(&mesh, 1);
    for value in walls() {
        world.spawn((Position { value }, PhysicsCollider::new(CollisionShape::cuboid(HALF_WALL)))).unwrap();
    }
    let homes = (0..GUARDS).map(|it| at(5.0 + 5.0 * (it % 40) as f32, 0.0, 5.0 + 8.0 * (it / 40) as f32));
    let guards: Vec<_> = homes
        .map(|home| {
            let guard = fighter(&mut world, "guard", home, 4.0);
            world.add(guard, Guard {}).unwrap();
            world
                .set_key(guard, "home", home)
                .and(world.set_key(guard, "post", home + at(0.0, 0.0, 6.0)))
                .unwrap();
            (guard, home)
        })
        .collect();
    let intruders: Vec<_> = (0..25)
        .map(|it| {
            let home = at(17.0 + 40.0 * (it % 5) as f32, 0.0, 20.0 + 40.0 * (it / 5) as f32);
            let intruder = fighter(&mut world, "intruder", home, 1.5);
            world.add(intruder, Intruder {}).unwrap();
            intruder
        })
        .collect();
    let position = |world: &World, entity| world.get::<Position>(entity).unwrap().value;
    let health = |world: &World, entity| world.attribute(entity, "Health").unwrap().current;

    world.tick().unwrap();
    let is_near = |&&(_, home): &&(Entity, Vec3)| {
        intruders.iter().any(|&it| (position(&world, it) - home).length() < 11.0)
    };
    let (seeing, blind): (Vec<&(Entity, Vec3)>, Vec<_>) =
        guards.iter().filter(is_near).partition(|it| is_doing(&world, it.0, "fight"));
    assert!(
        seeing.len() > 100 && blind.len() > 20,
        "{} see, and walls hide from {}",
        seeing.len(),
        blind.len()
    );

    (0..15).for_each(|_| world.tick().unwrap());
    let doing = |world: &World, label| guards.iter().filter(|it| is_doing(world, it.0, label)).count();
    assert!(doing(&world, "Follow") > 100 && doing(&world, "Use slash") > 5 && doing(&world, "patrol") > 500);
    let mut restored = empty_world(&mesh, 2);
    restored.restore(&world.save().unwrap()).unwrap();

    let (mut posted, mut fled, mut escaped) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for tick in 0..150 {
        world.tick().and(restored.tick()).unwrap();
        assert_eq!(world.hash(), restored.hash(), "{tick} ticks after the restore");
        for &(guard, home) in guards.iter().filter(|_| tick % 5 == 0) {
            let has_arrived = (position(&world, guard) - home - at(0.0, 0.0, 6.0)).length() < 1.2;
            posted.extend((has_arrived && is_doing(&world, guard, "Wait")).then_some(guard));
            if is_doing(&world, guard, "Flee") {
                assert!(health(&world, guard) < 50.0);
                fled.insert(guard);
            } else if fled.contains(&guard) && is_doing(&world, guard, "patrol") {
                escaped.insert(guard);
            }
        }
    }
    assert_eq!(world.save(), restored.save());
    assert!(
        posted.len() > 600 && fled.len() > 25 && escaped.len() > 20,
        "{:?}",
        [posted, fled, escaped].map(|it| it.len())
    );
    assert!(intruders.iter().all(|&intruder| health(&world, intruder) == 0.0));
    assert_eq!((world.ai_stats().calls, world.ai_stats().runaways), (0, 0));
}
