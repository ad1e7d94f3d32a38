use crate::hex;
use crate::support::*;

const BATTLE: &str = "
    {'$type': 'Effect', 'name': 'burn', 'Duration': 2, 'Period': 0.3, 'Stacking': 4, 'Modifiers': [{'Attribute': 'Health', 'By': -0.5}]},
    {'$type': 'Ability', 'name': 'blaze', 'Cooldown': 3, 'Cost': {'Mana': 1}, 'Grants': ['Casting'], 'Motion': {'name': 'm', 'Loops': 3, 'Speed': 1.3,
     'Tracks': [[{'$type': 'ApplyEffect', 'Effect': 'burn', 'To': 'Target', 'Start': 0.2}, {'$type': 'Move', 'By': [1, 0, 0], 'Length': 0.7}, 'Roar']]}},
    {'$type': 'TriggerMap', 'name': 'level', 'Triggers': [
        {'name': 'revenge', 'On': 'EffectApplied', 'Asset': 'burn', 'Limit': 2, 'Actions': [{'$type': 'ApplyEffect', 'Effect': 'hurt', 'To': 'Source'}]}]}";

/// A cast has begun, and an effect waits in the queue.
fn battle() -> Duel {
    let mut duel = Duel::new(BATTLE);
    duel.world.start_triggers(duel.id("level")).unwrap();
    duel.cast("blaze");
    duel.run(4);
    duel.world.apply_effect(duel.ogre, duel.id("hurt"), Application::default()).unwrap();
    duel
}

fn restored(save: &[u8]) -> World {
    let mut world = world_with(&load(BATTLE));
    world.restore(save).unwrap();
    world
}

#[test]
fn a_save_at_any_tick_of_a_cast_has_the_same_future() {
    let mut duel = battle();
    let mut copies = Vec::new();
    for _ in 0..45 {
        copies.push(restored(&duel.world.save().unwrap()));
        duel.run(1);
        for copy in &mut copies {
            copy.tick().unwrap();
            assert_eq!(copy.hash(), duel.world.hash());
        }
    }
    assert_eq!((duel.of(duel.hero, "Health"), duel.stacks()), (80.0, vec![]));
}

#[test]
fn going_back_in_the_same_world_repeats_the_future() {
    let mut duel = battle();
    let save = duel.world.save().unwrap();
    let ends = [(); 2].map(|()| {
        duel.run(25);
        let hash = duel.world.hash();
        duel.world.restore(&save).unwrap();
        hash
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_save_of_version_1_plays_on() {
    let (mut duel, mut world) = (battle(), restored(&hex::decode(include_str!("samples/battle-v1.hex"))));
    assert!(world.has_tag(duel.hero, "Casting"));
    duel.run(45);
    (0..45).for_each(|_| world.tick().unwrap());
    for fighter in [duel.hero, duel.ogre] {
        assert_eq!(world.attribute(fighter, "Health"), duel.world.attribute(fighter, "Health"));
    }
}
