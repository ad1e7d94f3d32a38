use crate::support::*;

const ANY: &str = "{'$type': 'Effect', 'name': 'nothing'}";

#[test]
fn a_shield_sees_the_result_of_the_hit_before_and_can_veto() {
    let mut duel = Duel::new(ANY);
    duel.world.set_attribute(duel.ogre, "Mana", 14.0).unwrap();
    duel.world.on_hit(|world, hit| {
        let (target, shield) = (hit.target, world.attribute(hit.target, "Mana")?.current);
        let Some(amount) = hit.amount_mut("Health") else {
            hit.veto();
            return Ok(());
        };
        let absorbed = shield.min(-*amount);
        *amount += absorbed;
        world.set_attribute(target, "Mana", shield - absorbed)
    });
    for name in ["hurt", "hurt", "stun", "hurt"] {
        duel.world.apply_effect(duel.ogre, duel.id(name), Application::default()).unwrap();
    }
    duel.run(1);
    assert_eq!((duel.its("Health"), duel.its("Mana"), duel.stacks()), (84.0, 0.0, vec![]));
}

#[test]
fn thorns_that_answer_thorns_come_to_an_end() {
    for answers in [1, 3] {
        let mut duel = Duel::new(ANY);
        duel.world.on_ability_event(move |world, event| {
            let answers = if event.kind == Kind::EFFECT_APPLIED { answers } else { 0 };
            (0..answers).try_for_each(|_| world.apply_effect(event.other, event.asset, event.entity.into()))
        });
        duel.apply("nothing");
        let chain = duel.told(Kind::EFFECT_APPLIED).len();
        assert!(if answers == 1 { chain == 17 } else { (1000..70_000).contains(&chain) }, "{chain}");
        duel.apply("hurt");
        assert!(duel.its("Health") < 100.0);
    }
}

#[test]
fn a_judge_that_destroys_the_target_or_gives_nonsense_harms_nothing() {
    let mut duel = Duel::new(ANY);
    let hero = duel.hero;
    duel.world.on_hit(move |world, hit| {
        hit.amounts[0] = if hit.target == hero { -1.0 } else { f32::NAN };
        if hit.target == hero { world.destroy(hero) } else { Ok(()) }
    });
    for target in [duel.ogre, hero, hero] {
        duel.world.apply_effect(target, duel.id("hurt"), Application::default()).unwrap();
    }
    assert!(duel.world.tick().unwrap_err().message().contains("must be finite"));
    assert_eq!((duel.its("Health"), duel.world.is_alive(hero)), (90.0, false));
    duel.run(1);
}
