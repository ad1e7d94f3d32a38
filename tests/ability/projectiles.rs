use tickstone::physics::{CollisionShape, PhysicsCollider};

use crate::support::*;

fn place(duel: &mut Duel, x: f32, z: f32) -> Entity {
    let fighter = duel.fighter(x, z);
    duel.world.add(fighter, PhysicsCollider::new(CollisionShape::sphere(0.5))).unwrap();
    fighter
}

fn wall(duel: &mut Duel, z: f32) -> Entity {
    let collider = PhysicsCollider::new(CollisionShape::cuboid(Vec3::new(100.0, 100.0, 0.01)));
    duel.world.spawn((Position { value: Vec3::new(0.0, 0.0, z) }, collider)).unwrap()
}

/// The hero, who has a collider, fires along z.
fn firing(fields: &str) -> Duel {
    let mut duel = Duel::new(&format!(
        "{{'$type': 'Projectile', 'name': 'shot', 'Effects': ['hurt'], {fields}}},
         {{'$type': 'Ability', 'name': 'fire', 'Motion': {{'name': 'm', 'Tracks': [[{{'$type': 'Fire', 'Projectile': 'shot'}}]]}}}}"
    ));
    duel.world.add(duel.hero, PhysicsCollider::new(CollisionShape::sphere(0.5))).unwrap();
    assert_eq!(duel.cast("fire"), None);
    duel
}

fn in_flight(duel: &mut Duel) -> Vec<Vec3> {
    let mut query = duel.world.query::<(&Position, &ProjectileState), ()>().unwrap();
    let mut places = Vec::new();
    query.each(&mut duel.world, |(position, _)| places.push(position.value)).unwrap();
    places
}

#[test]
fn nothing_tunnels_and_a_pierced_target_is_hit_once() {
    for (speed, radius) in [(3.0, 0.0), (3.0, 0.2), (90_000.0, 0.0), (90_000.0, 0.2)] {
        let mut duel = firing(&format!("'Speed': {speed}, 'Radius': {radius}, 'Pierce': 5"));
        let targets = [2.0, 4.0, 9.0].map(|z| place(&mut duel, 0.0, z));
        let wall = wall(&mut duel, 7.0);
        duel.run(40);
        assert_eq!(targets.map(|target| duel.of(target, "Health")), [90.0, 90.0, 100.0]);
        assert!(
            duel.told(Kind::PROJECTILE_HIT).iter().map(|hit| hit.entity).eq([targets[0], targets[1], wall])
        );
        assert_eq!((duel.of(duel.hero, "Health"), in_flight(&mut duel).len()), (100.0, 0));
    }
}

#[test]
fn it_passes_friends_and_stops_at_the_first_foe() {
    let mut duel = firing("'Speed': 500, 'Targets': ['Foe']");
    let targets = [2.0, 4.0, 6.0].map(|z| place(&mut duel, 0.0, z));
    targets[1..].iter().for_each(|&foe| duel.world.add_tag(foe, "Foe").unwrap());
    duel.run(2);
    assert_eq!(targets.map(|target| duel.of(target, "Health")), [100.0, 90.0, 100.0]);
}

#[test]
fn a_ballistic_one_keeps_to_its_parabola_and_bursts_when_its_time_is_up() {
    let mut duel = firing("'Speed': 10, 'Gravity': 2, 'Lifetime': 1.1, 'Area': 3, 'AreaEffects': ['hurt']");
    let targets = [(2.0, 11.0), (-2.0, 11.0), (5.0, 11.0)].map(|(x, z)| place(&mut duel, x, z));
    duel.run(10);
    assert!((in_flight(&mut duel)[0] - Vec3::new(0.0, -1.0, 10.0)).length() < 1e-4);
    duel.run(1);
    assert_eq!(
        (targets.map(|target| duel.of(target, "Health")), in_flight(&mut duel).len()),
        ([90.0, 90.0, 100.0], 0)
    );
}

#[test]
fn it_bounces_as_often_as_it_may() {
    let mut duel = firing("'Speed': 200, 'Radius': 0.1, 'Bounces': 3");
    let [ahead, behind] = [3.0, -3.0].map(|z| wall(&mut duel, z));
    duel.run(3);
    assert!(duel.told(Kind::PROJECTILE_HIT).iter().map(|hit| hit.entity).eq([ahead, behind, ahead, behind]));
    assert_eq!(in_flight(&mut duel).len(), 0);
}

#[test]
fn only_a_homing_one_finds_a_target_that_has_moved() {
    for (homing, health) in [(0, 100.0), (360, 90.0)] {
        let mut duel = firing(&format!("'Speed': 5, 'Homing': {homing}"));
        duel.run(1);
        duel.world.add(duel.ogre, PhysicsCollider::new(CollisionShape::sphere(0.5))).unwrap();
        duel.world.get_mut::<Position>(duel.ogre).unwrap().value = Vec3::new(8.0, 3.0, -2.0);
        duel.run(50);
        assert_eq!(duel.its("Health"), health);
    }
}

#[test]
fn a_hit_window_strikes_each_target_once_for_each_swing() {
    let mut duel = Duel::new(
        "{'$type': 'Ability', 'name': 'swing', 'Motion': {'name': 'm', 'Loops': 2, 'Tracks': [
            [{'$type': 'HitWindow', 'Effects': ['hurt'], 'Offset': [0, 0, 2], 'Start': 0.2, 'Length': 0.5}]]}}",
    );
    let targets = [(2.0, 0.0), (2.5, 0.5), (0.0, 2.0)].map(|(x, z)| place(&mut duel, x, z));
    duel.cast_as("swing", Cast::towards(Vec3::new(1.0, 0.0, 0.0)));
    duel.run(20);
    assert_eq!(targets.map(|target| duel.of(target, "Health")), [80.0, 80.0, 100.0]);
}

#[test]
fn a_charge_at_a_target_goes_on_past_it_and_strikes_all_on_its_way() {
    for length in [0.01, 0.35] {
        let mut duel = Duel::new(&format!(
            "{{'$type': 'Ability', 'name': 'charge', 'Motion': {{'name': 'm', 'Tracks': [[{{'$type': 'Move', 'By': [0, 0, 10], 'Length': {length}}}],
                [{{'$type': 'HitWindow', 'Effects': ['hurt'], 'Radius': 0.2, 'Length': {length}}}]]}}}}"
        ));
        let targets = [4.17, 7.3, 11.0].map(|z| place(&mut duel, 0.0, z));
        duel.cast_as("charge", Cast::at(targets[0]));
        duel.run(10);
        assert_eq!(targets.map(|target| duel.of(target, "Health")), [90.0, 90.0, 100.0]);
        assert!((duel.world.get::<Position>(duel.hero).unwrap().value.z - 10.0).abs() < 1e-3);
    }
}
