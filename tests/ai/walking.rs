//! The leaves that walk and look.

use tickstone::nav::{BakeSettings, NavAgent, NavGoal, NavMesh};

use crate::levels::{Level, at};
use crate::support::*;

fn on_floor(root: Value) -> Scene {
    let floor = Level::default().floor(at(-20.0, 0.0, -20.0), at(20.0, 0.0, 20.0)).triangles();
    let mut scene = Scene::of(root);
    scene.world.set_nav_mesh(Some(&NavMesh::bake(&floor, &BakeSettings::default()).unwrap())).unwrap();
    scene.world.add(scene.entity, NavAgent::new(4.0)).unwrap();
    scene
}

fn gap(scene: &Scene, x: f32, z: f32) -> f32 {
    (Vec3 { y: 0.0, ..scene.world.get::<Position>(scene.entity).unwrap().value } - at(x, 0.0, z)).length()
}

#[test]
fn a_walk_sleeps_on_its_way_and_follows_its_key() {
    let mut scene = on_floor(reporting(json!({"$type": "MoveTo", "To": "spot", "Within": 2})));
    assert_eq!(scene.set("spot", at(15.0, 0.0, 0.0)).ticks(20), "");
    assert!(scene.world.ai_stats().runs <= 3);
    assert_eq!(scene.set("spot", at(0.0, 0.0, 9.0)).ticks(50), "Start succeeded");
    let agent = scene.world.get::<NavAgent>(scene.entity).unwrap();
    assert_eq!((agent.goal, agent.stopping_distance), (NavGoal::NONE, 0.0));
    assert!((1.0..2.1).contains(&gap(&scene, 0.0, 9.0)));
}

#[test]
fn a_walk_without_a_way_or_an_agent_fails() {
    let leaf = |x| reporting(json!({"$type": "MoveTo", "To": [x, 0, 0]}));
    assert_eq!(on_floor(leaf(90)).ticks(2), "Start failed");
    assert_eq!(Scene::of(leaf(9)).tick(), "Start failed");
}

#[test]
fn following_goes_on_until_it_is_aborted() {
    let mut scene = on_floor(when("a", "Self", json!({"$type": "Follow", "Target": "target"})));
    let leader = scene.world.spawn((place(5.0, 0.0),)).unwrap();
    scene.set("a", true).set("target", leader).ticks(30);
    scene.world.set(leader, place(-5.0, 5.0)).unwrap();
    scene.ticks(50);
    assert!(gap(&scene, -5.0, 5.0) < 2.0);
    scene.set("a", false).tick();
    assert_eq!(scene.world.get::<NavAgent>(scene.entity).unwrap().goal, NavGoal::NONE);
}

#[test]
fn wandering_stays_near_and_fleeing_gets_away() {
    let mut scene = on_floor(json!({"$type": "Wander", "Around": [0, 0, 0], "Radius": 5}));
    let gaps = (0..300).map(|_| (scene.tick(), gap(&scene, 0.0, 0.0)).1);
    assert!((3.0..5.5).contains(&gaps.fold(0.0, f32::max)));
    let mut scene = on_floor(reporting(json!({"$type": "Flee", "From": [1, 0, 0], "Distance": 8})));
    assert_eq!(scene.ticks(50), "Start succeeded");
    assert!(gap(&scene, -8.0, 0.0) < 0.5);
}

#[cfg(feature = "physics")]
#[test]
fn sight_is_blocked_by_walls_and_limited_to_its_angle() {
    use tickstone::physics::{CollisionShape, PhysicsCollider};

    let sees = json!({"$type": "CanSee", "Target": "target", "Sight": {"Angle": 120}});
    let mut scene = Scene::of(node("Selector", [when(sees, "Both", waits("stare")), idle()]));
    let solid = |x| PhysicsCollider::new(CollisionShape::cuboid(at(x, 4.0, 0.3)));
    scene.world.spawn((place(0.0, 3.0), solid(1.0))).unwrap();
    scene.world.add(scene.entity, solid(0.3)).unwrap();
    let visitor = scene.world.spawn((place(0.0, 6.0), solid(0.3))).unwrap();
    assert_eq!(scene.set("target", visitor).ticks(5), "");
    scene.world.set(visitor, place(5.0, 6.0)).unwrap();
    assert_eq!(scene.ticks(3), "Start stare");
    scene.world.set(visitor, place(5.0, 1.0)).unwrap();
    assert_eq!(scene.ticks(3), "Abort stare");
}
