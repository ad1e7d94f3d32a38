//! Keys: their types, squads and mirrors.

use tickstone::ErrorKind;

use crate::support::*;

fn with_keys(keys: Value, root: Value) -> Scene {
    let board = json!({"$type": "Blackboard", "name": "common", "Keys": keys});
    let main = json!({"$type": "BehaviourTree", "name": "main", "Blackboards": ["common"], "Root": root});
    Scene::new(load(&json!([board, main])).unwrap())
}

fn reacting_to(test: &str) -> Value {
    node("Selector", [when(test, "Both", waits("react")), idle()])
}

#[test]
fn a_bad_write_is_refused_with_its_cause() {
    let mut scene = Scene::of(idle());
    let entity = scene.entity;
    let mut refusal =
        |name, value: KeyValue| scene.world.set_key(entity, name, value).unwrap_err().to_string();
    assert_eq!(refusal("taget", true.into()), "the tree 'main' has no key 'taget'; did you mean 'target'?");
    assert_eq!(refusal("count", 1.5.into()), "the key 'count' has the type Int, and cannot take this Float");
    assert_eq!(refusal("x", f32::NAN.into()), "the key 'x' cannot take NaN, which is not finite");
    assert_eq!(scene.set("x", 3).key("x"), 3.0.into());
    assert_eq!(scene.world.key(Entity::NULL, "x").unwrap_err().kind(), ErrorKind::DeadEntity);
}

#[test]
fn a_shared_key_wakes_the_whole_squad_and_nobody_else() {
    let mut scene = with_keys(json!({"alarm": {"Type": "Bool", "Shared": true}}), reacting_to("alarm"));
    let squad = scene.world.spawn(()).unwrap();
    let member = Brain { squad, ..brain(&scene.world, "main") };
    let members = [(); 3].map(|()| scene.world.spawn((member,)).unwrap());
    scene.tick();
    scene.world.set_key(members[1], "alarm", true).unwrap();
    assert_eq!(scene.tick(), "Start react, Start react, Start react");
    assert_eq!((scene.world.key(squad, "alarm").unwrap(), scene.key("alarm")), (true.into(), false.into()));

    scene.world.set(scene.entity, member).unwrap();
    scene.world.get_mut::<Brain>(members[0]).unwrap().squad = Entity::NULL;
    assert_eq!(scene.tick(), "Start react, Abort react");
    scene.world.set_key(squad, "alarm", false).unwrap();
    assert_eq!(scene.tick(), "Abort react, Abort react, Abort react");
}

#[test]
fn a_mirror_follows_its_field() {
    let keys = json!({"health": {"Type": "Float", "Default": 100, "Field": "Health.Value"},
                      "here": {"Type": "Vector", "Field": "Position.Value"}});
    let mut scene = with_keys(keys, reacting_to("health < 30"));
    assert_eq!(scene.tick(), "");
    assert_eq!(scene.trace(AiTraceKind::Problem), ["no component is registered for 'Health.Value'"]);
    scene.world.add_all(scene.entity, (Health { value: -5 }, place(1.0, 2.0))).unwrap();
    assert_eq!(scene.tick(), "Start react");
    assert_eq!((scene.key("health"), scene.key("here")), ((-5.0).into(), place(1.0, 2.0).value.into()));
    assert!(scene.world.set_key(scene.entity, "health", 1).unwrap_err().message().contains("is a mirror"));
    scene.world.remove::<Health>(scene.entity).unwrap();
    assert_eq!(scene.tick(), "Abort react");
}

#[test]
fn a_mirror_of_a_missing_field_fails_one_tick() {
    let mut scene = with_keys(json!({"here": {"Type": "Vector", "Field": "Position.Valeu"}}), waits("go"));
    let message =
        "the tree 'main': it cannot read 'Position.Valeu': there is no field 'Valeu'; did you mean 'Value'?";
    assert_eq!(scene.world.tick().unwrap_err().message(), message);
    assert_eq!((scene.tick(), scene.trace(AiTraceKind::Node)), (String::new(), vec!["go".to_owned()]));
}

#[test]
fn a_service_finds_the_nearest_target_and_the_key_goes_with_it() {
    let mut root = reacting_to("target");
    let find = json!({"$type": "FindNearest", "Key": "target", "Among": {"With": "Intruder", "Radius": 10}});
    root["Services"] = json!([{"Interval": 100, "Run": find}]);
    let mut scene = Scene::of(root);
    scene.world.spawn((place(1.0, 0.0),)).unwrap();
    let [_, near, _] = [(6.0, 0.0), (-3.0, 4.0), (0.0, 11.0)]
        .map(|(x, z)| scene.world.spawn((place(x, z), Intruder {})).unwrap());
    assert_eq!((scene.tick(), scene.key("target")), ("Start react".to_owned(), near.into()));
    scene.world.destroy(near).unwrap();
    assert_eq!((scene.tick(), scene.key("target")), ("Abort react".to_owned(), Entity::NULL.into()));
}

#[test]
fn a_copy_has_the_keys_and_starts_afresh() {
    let mut scene = Scene::of(waits("go"));
    let entity = scene.entity;
    scene.set("count", 7).set("target", entity).tick();
    let copy = scene.world.instantiate(entity).unwrap();
    assert_eq!((scene.tick(), scene.last_call().entity), ("Start go".to_owned(), copy));
    assert_eq!(["count", "target"].map(|it| scene.world.key(copy, it).unwrap()), [7.into(), copy.into()]);
}

#[test]
fn the_end_of_a_squad_wakes_its_members_with_or_without_a_restore() {
    for restores in [false, true] {
        let mut scene = with_keys(json!({"alarm": {"Type": "Bool", "Shared": true}}), reacting_to("alarm"));
        let squad = scene.world.spawn(()).unwrap();
        scene.world.get_mut::<Brain>(scene.entity).unwrap().squad = squad;
        assert_eq!(scene.set("alarm", true).tick(), "Start react");
        scene.world.destroy(squad).unwrap();
        for (calls, runs) in [("Abort react", 1), ("", 0)] {
            if restores {
                let save = scene.world.save().unwrap();
                scene.world.restore(&save).unwrap();
            }
            let before = scene.world.ai_stats().runs;
            assert_eq!((&*scene.tick(), scene.world.ai_stats().runs - before), (calls, runs));
        }
    }
}
