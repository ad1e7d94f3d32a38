use crate::support::*;

fn poison(fields: &str) -> Duel {
    Duel::new(&format!(
        "{{'$type': 'Effect', 'name': 'poison', 'Duration': 1, 'Period': 0.5, 'Modifiers': [{{'Attribute': 'Health', 'By': -1}}], {fields}}}"
    ))
}

#[test]
fn a_periodic_effect_fires_on_each_period_up_to_its_last_tick() {
    let mut duel = poison("'OnExpiry': ['stun']");
    duel.apply("poison");
    let healths = [(); 12].map(|()| {
        duel.run(1);
        duel.its("Health") as u32
    });
    assert_eq!(healths, [100, 100, 100, 100, 99, 99, 99, 99, 99, 98, 98, 98]);
    assert_eq!(duel.told(Kind::EFFECT_EXPIRED).len(), 1);
    assert!(duel.world.has_tag(duel.ogre, "State.Stunned"));
}

#[test]
fn stacks_multiply_refresh_and_overflow() {
    let mut duel = poison("'Stacking': {'Limit': 3, 'Overflow': ['stun'], 'ClearsOnOverflow': true}");
    duel.apply("poison");
    duel.run(4);
    (0..2).for_each(|_| duel.apply("poison"));
    duel.run(1);
    assert_eq!((duel.stacks(), duel.its("Health")), (vec![3], 97.0));
    assert_eq!(duel.world.effects_on(duel.ogre).next().unwrap().ticks_left, Some(9));
    duel.apply("poison");
    let lasting: Vec<_> = duel.world.effects_on(duel.ogre).map(|status| status.effect).collect();
    assert_eq!(lasting, [duel.id("stun")]);
}

#[test]
fn stacks_can_be_kept_for_each_source_and_go_one_at_a_time() {
    let mut duel =
        poison("'Stacking': {'By': 'Source', 'Limit': 5, 'Refresh': false, 'ExpiresSingly': true}");
    let other = duel.fighter(1.0, 0.0);
    duel.apply("poison");
    duel.run(5);
    (0..3).for_each(|_| duel.apply("poison"));
    duel.apply_as("poison", other.into());
    assert_eq!(duel.stacks(), [4, 1]);
    duel.run(5);
    assert_eq!(duel.stacks(), [3, 1]);
    duel.remove("poison", 2);
    duel.run(5);
    assert_eq!(duel.stacks(), [1]);
}

#[test]
fn tags_require_block_and_dispel_by_their_ancestors() {
    let mut duel = Duel::new(
        "{'$type': 'Effect', 'name': 'finish', 'Requires': ['State'], 'BlockedBy': ['Boss'], 'Then': ['hurt']},
         {'$type': 'Effect', 'name': 'ward', 'Infinite': true, 'Dispels': ['State'], 'Blocks': ['Control']}",
    );
    ["finish", "stun", "finish"].into_iter().for_each(|name| duel.apply(name));
    duel.world.add_tag(duel.ogre, "Boss.Final").unwrap();
    ["finish", "ward", "stun"].into_iter().for_each(|name| duel.apply(name));
    assert_eq!(duel.its("Health"), 90.0);
    assert!(!duel.world.has_tag(duel.ogre, "State.Stunned") && !duel.world.has_tag(duel.ogre, "Bos"));
    let refusals = duel.told(Kind::EFFECT_REFUSED);
    assert!(
        refusals.iter().map(|event| duel.world.name_of(event.name).unwrap()).eq(["State", "Boss", "Control"])
    );
    duel.world.remove_tag(duel.ogre, "Boss.Final").unwrap();
    assert!(!duel.world.has_tag(duel.ogre, "Boss"));
}

#[test]
fn a_poison_keeps_its_strength_when_its_source_dies_and_is_harmless_when_its_target_does() {
    let mut duel = Duel::new(
        "{'$type': 'Effect', 'name': 'curse', 'Infinite': true, 'Period': 0.1, 'Modifiers': [{'Attribute': 'Health', 'Op': 'Subtract', 'By': 'Mana'}]}",
    );
    duel.apply("curse");
    duel.world.destroy(duel.hero).unwrap();
    duel.run(3);
    assert_eq!(duel.its("Health"), 70.0);
    duel.world.destroy(duel.ogre).unwrap();
    let heirs = [duel.fighter(0.0, 0.0), duel.fighter(0.0, 0.0)];
    duel.run(3);
    assert_eq!(heirs.map(|heir| duel.of(heir, "Health")), [100.0; 2]);
}

#[test]
fn an_effect_for_which_there_is_no_room_is_refused() {
    let mut duel = Duel::new(&buff("more", "'By': 1"));
    (0..17).for_each(|_| duel.apply("more"));
    assert_eq!((duel.its("Power"), duel.told(Kind::EFFECT_REFUSED).len()), (16.1, 1));
}
