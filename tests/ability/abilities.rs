use crate::support::*;

#[test]
fn each_refusal_gives_its_reason_and_takes_nothing() {
    let mut duel = Duel::new(
        "{'$type': 'Ability', 'name': 'smite', 'Cost': {'Mana': 6}, 'Cooldown': 1, 'Requires': ['Holy'], 'BlockedBy': ['State'],
          'Target': ['Evil'], 'Range': 4, 'TargetEffects': ['hurt']}",
    );
    let (hero, ogre, smite) = (duel.hero, duel.ogre, duel.id("smite"));
    let refuses = |duel: &mut Duel, kind, name| {
        let before = duel.world.hash();
        let refusal = duel.world.activate(hero, smite, &Cast::at(ogre)).unwrap().unwrap();
        assert_eq!((refusal.kind, duel.world.name_of(refusal.name), duel.world.hash()), (kind, name, before));
    };
    refuses(&mut duel, RefusalKind::MISSING_TAG, Some("Holy"));
    duel.world.add_tag(hero, "Holy").unwrap();
    duel.world.add_tag(hero, "State.Asleep").unwrap();
    refuses(&mut duel, RefusalKind::BLOCKED, Some("State"));
    duel.world.remove_tag(hero, "State.Asleep").unwrap();
    refuses(&mut duel, RefusalKind::BAD_TARGET, Some("Evil"));
    duel.world.add_tag(ogre, "Evil").unwrap();
    refuses(&mut duel, RefusalKind::OUT_OF_RANGE, None);
    duel.world.get_mut::<Position>(ogre).unwrap().value.z = 4.0;
    assert_eq!(duel.cast("smite"), None);
    duel.run(9);
    assert_eq!((duel.its("Health"), duel.of(hero, "Mana")), (90.0, 4.0));
    refuses(&mut duel, RefusalKind::COOLDOWN, None);
    duel.run(1);
    refuses(&mut duel, RefusalKind::COST, Some("Mana"));
    duel.world.revoke_ability(hero, smite).unwrap();
    refuses(&mut duel, RefusalKind::NOT_GRANTED, None);
}

#[test]
fn charges_return_one_at_a_time() {
    let mut duel =
        Duel::new("{'$type': 'Ability', 'name': 'dash', 'Cooldown': 1, 'Charges': 3, 'Interval': 0.2}");
    let uses = (0..35).filter(|_| {
        let was_used = duel.cast("dash").is_none();
        duel.run(1);
        was_used
    });
    assert_eq!(uses.collect::<Vec<_>>(), [0, 2, 4, 10, 20, 30]);
    let charges = [(); 4].map(|()| {
        duel.run(8);
        duel.world.ability_status(duel.hero, duel.id("dash")).unwrap().charges
    });
    assert_eq!(charges, [1, 2, 2, 3]);
}

const CHANNEL: &str = "
    {'$type': 'Effect', 'name': 'root', 'Infinite': true, 'Grants': ['Rooted']},
    {'$type': 'Ability', 'name': 'channel', 'Tags': ['Spell'], 'Grants': ['Casting'], 'CancelledBy': ['State'], 'Blocks': ['Melee'],
     'Motion': {'name': 'm', 'Tracks': [
        [{'$type': 'GrantTags', 'Tags': ['Glowing'], 'Length': 2}, {'$type': 'Sparkle', 'Length': 2}],
        [{'$type': 'ApplyEffect', 'Effect': 'root', 'Length': 2}, {'$type': 'ApplyEffect', 'Effect': 'hurt', 'To': 'Target', 'Start': 1}]]}},
    {'$type': 'Ability', 'name': 'punch', 'Tags': ['Melee.Fist']},
    {'$type': 'Ability', 'name': 'roll', 'Cancels': ['Spell']}";

#[test]
fn however_an_ability_is_cancelled_the_tags_that_it_granted_go() {
    let ways: [fn(&mut Duel); 4] = [
        |duel| assert!(duel.world.cancel_ability(duel.hero, duel.id("channel")).unwrap()),
        |duel| duel.world.revoke_ability(duel.hero, duel.id("channel")).unwrap(),
        |duel| assert_eq!(duel.cast("roll"), None),
        |duel| duel.world.apply_effect(duel.hero, duel.id("stun"), Application::default()).unwrap(),
    ];
    for cancel in ways {
        let mut duel = Duel::new(CHANNEL);
        let tags =
            |duel: &Duel| ["Casting", "Glowing", "Rooted"].map(|tag| duel.world.has_tag(duel.hero, tag));
        duel.cast("channel");
        duel.run(5);
        assert_eq!(tags(&duel), [true; 3]);
        assert_eq!(
            [duel.cast("channel"), duel.cast("punch")],
            [Some(RefusalKind::RUNNING), Some(RefusalKind::BLOCKED)]
        );
        cancel(&mut duel);
        duel.run(1);
        assert_eq!((tags(&duel), duel.cast("punch")), ([false; 3], None));
        duel.run(30);
        let counts = [Kind::ABILITY_CANCELLED, Kind::CLIP_CANCELLED, Kind::CLIP_ENDED]
            .map(|kind| duel.told(kind).len());
        assert_eq!((counts, duel.its("Health")), ([1, 1, 0], 100.0));
    }
}

#[test]
fn a_bad_argument_is_an_error_that_names_it() {
    let mut duel = Duel::new(CHANNEL);
    let (hero, roll, hurt) = (duel.hero, duel.id("roll"), duel.id("hurt"));
    let rock = duel.world.spawn((Position::default(),)).unwrap();
    let world = &mut duel.world;
    for (outcome, kind, cause) in [
        (world.grant_ability(hero, hurt, 1.0), ErrorKind::InvalidArgument, "Ability"),
        (world.grant_ability(hero, roll, f32::NAN), ErrorKind::InvalidArgument, "level"),
        (
            world.activate(hero, roll, &Cast::towards(Vec3::new(f32::NAN, 0.0, 0.0))).map(drop),
            ErrorKind::InvalidArgument,
            "aim",
        ),
        (world.apply_effect(rock, hurt, hero.into()), ErrorKind::NotFound, "give it attributes"),
        (world.set_attribute(hero, "mana", 1.0), ErrorKind::NotFound, "did you mean 'Mana'"),
        (world.add_tag(hero, "State."), ErrorKind::InvalidArgument, "empty"),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{:?}: {error}", error.kind());
    }
}
