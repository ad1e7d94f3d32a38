use crate::support::*;

fn ruled_by(triggers: &str) -> (Duel, Entity) {
    let mut duel = Duel::new(&format!(
        "{{'$type': 'Effect', 'name': 'count', 'Modifiers': [{{'Attribute': 'Kills', 'By': 1}}]}},
         {{'$type': 'TriggerMap', 'name': 'level', 'Attributes': {{'name': 'score', 'Attributes': {{'Kills': 0}}}}, 'Triggers': [{triggers}]}}"
    ));
    let level = duel.world.start_triggers(duel.id("level")).unwrap();
    (duel, level)
}

#[test]
fn waves_come_on_time_up_to_their_limit_and_stop_with_the_map() {
    let (mut duel, level) = ruled_by(
        "{'name': 'wave', 'After': 0.5, 'Every': 1, 'Limit': 3, 'Actions': [{'$type': 'Signal', 'Signal': 'Wave', 'Value': 20}]},
         {'name': 'clock', 'Every': 2, 'Actions': [{'$type': 'Signal', 'Signal': 'Clock'}]}",
    );
    let ticks = (0..50).filter(|_| {
        let before = duel.told(Kind::SIGNAL).len();
        duel.run(1);
        duel.told(Kind::SIGNAL).len() > before
    });
    assert_eq!(ticks.collect::<Vec<_>>(), [0, 5, 15, 20, 25, 40]);
    assert_eq!(duel.told(Kind::SIGNAL)[1].value, 20.0);
    duel.world.destroy(level).unwrap();
    duel.run(50);
    assert_eq!(duel.told(Kind::SIGNAL).len(), 6);
}

#[test]
fn rules_count_kills_in_the_levels_attributes_and_declare_a_win() {
    let (mut duel, level) = ruled_by(
        "{'name': 'death', 'On': 'AttributeChanged', 'Named': 'Health',
          'Conditions': [{'$type': 'Compare', 'Value': {'$type': 'Caller'}, 'Is': 'AtMost', 'To': 0}, {'$type': 'HasTag', 'Tag': 'Hero', 'Not': true}],
          'Actions': [{'$type': 'Destroy'}, {'$type': 'ApplyEffect', 'Effect': 'count', 'To': 'Level'}]},
         {'name': 'win', 'On': 'AttributeChanged', 'Named': 'Kills',
          'Conditions': [{'$type': 'Compare', 'Value': {'$type': 'Caller'}, 'Is': 'Equal', 'To': 2}], 'Actions': [{'$type': 'Signal', 'Signal': 'Won'}]}",
    );
    duel.world.add_tag(duel.hero, "Hero").unwrap();
    let fighters = [duel.hero, duel.ogre, duel.fighter(0.0, 0.0)];
    let wins = fighters.map(|fighter| {
        duel.world.set_attribute(fighter, "Health", 0.0).unwrap();
        duel.run(1);
        duel.told(Kind::SIGNAL).len()
    });
    assert_eq!((wins, duel.of(level, "Kills")), ([0, 0, 1], 2.0));
    assert_eq!(fighters.map(|fighter| duel.world.is_alive(fighter)), [true, false, false]);
}

#[test]
fn a_chance_differs_between_equal_events_and_a_signal_that_raises_itself_ends() {
    let (mut duel, level) = ruled_by(
        "{'name': 'luck', 'On': 'Signal', 'Named': 'Roll', 'Conditions': [0.25], 'Actions': ['count']},
         {'name': 'echo', 'On': 'Signal', 'Named': 'Echo', 'Actions': [{'$type': 'Signal', 'Signal': 'Echo'}]}",
    );
    duel.world.signal("Echo", Entity::NULL, Entity::NULL, 0.0).unwrap();
    duel.run(1);
    assert_eq!(duel.told(Kind::SIGNAL).len(), 17);
    (0..1000).for_each(|_| duel.world.signal("Roll", Entity::NULL, Entity::NULL, 0.0).unwrap());
    duel.run(1);
    assert!((200.0..300.0).contains(&duel.of(level, "Kills")), "{}", duel.of(level, "Kills"));
}

#[cfg(feature = "physics")]
#[test]
fn a_zone_stuns_whoever_walks_in() {
    use tickstone::physics::{CollisionShape, PhysicsBody, PhysicsCollider};

    let (mut duel, _) = ruled_by("{'name': 'trap', 'On': 'ZoneEntered', 'Actions': ['stun']}");
    let ball = PhysicsCollider::new(CollisionShape::sphere(1.0));
    duel.world
        .spawn((
            Position { value: Vec3::new(0.0, -5.0, 5.0) },
            PhysicsCollider { is_trigger: true.into(), ..ball },
        ))
        .unwrap();
    duel.world.add(duel.ogre, ball).unwrap();
    duel.world.add(duel.ogre, PhysicsBody::default()).unwrap();
    duel.run(3);
    assert!(!duel.world.has_tag(duel.ogre, "State"));
    duel.run(9);
    assert!(duel.world.has_tag(duel.ogre, "State"));
}
