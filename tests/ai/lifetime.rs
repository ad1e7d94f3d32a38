//! Removal, reloads and saves.

use crate::support::*;

fn busy() -> Value {
    node("Parallel", [waits("left"), waits("right")])
}

#[test]
fn running_actions_are_told_when_their_brain_or_entity_goes() {
    let endings: [fn(&mut World, Entity) -> tickstone::Result<()>; 3] = [
        |world, entity| world.destroy(entity),
        |world, entity| world.remove::<Brain>(entity),
        |world, entity| world.set(entity, Brain::default()),
    ];
    for end in endings {
        let mut scene = Scene::of(busy());
        scene.tick();
        end(&mut scene.world, scene.entity).unwrap();
        assert_eq!(scene.ticks(3), "Abort left, Abort right");
    }
}

#[test]
fn a_reload_restarts_only_the_brains_whose_assets_changed() {
    let file = |part: Value| {
        let named = |name, root| json!({"$type": "BehaviourTree", "name": name, "Root": root});
        let main = tree(json!({"$type": "Subtree", "Tree": "part"}));
        load(&json!([main, named("part", part), named("other", waits("other"))])).unwrap()
    };
    let mut scene = Scene::new(file(busy()));
    scene.world.spawn((brain(&scene.world, "other"),)).unwrap();
    assert_eq!(scene.set("count", 4).tick(), "Start left, Start right, Start other");
    let other = scene.last_call();
    scene.world.set_assets(file(busy())).unwrap();
    assert_eq!(scene.tick(), "");
    scene.world.set_assets(file(waits("new"))).unwrap();
    assert_eq!(scene.tick(), "Abort left, Abort right, Start new");
    assert_eq!(scene.key("count"), 4.into());
    assert_eq!(scene.trace(AiTraceKind::Abort), ["the brain was restarted: its tree changed"]);
    assert!(scene.world.finish_ai_action(other.entity, other.run, true).unwrap());

    scene.world.set_assets(Assets::default()).unwrap();
    assert!(scene.world.tick().unwrap_err().message().contains("the tree 'main', which the new assets lack"));
    assert_eq!(scene.calls.lock().unwrap().last().unwrap().0, "Abort new");
}

fn sample_tree() -> Value {
    node("Selector", [when("a", "Both", waits("alert")), node("Sequence", [wait(1.0), waits("rested")])])
}

#[test]
fn a_save_keeps_timers_and_changes_that_no_brain_has_seen() {
    let (mut scene, mut restored) = (Scene::of(sample_tree()), Scene::of(sample_tree()));
    scene.ticks(4);
    restored.world.restore(&scene.world.save().unwrap()).unwrap();
    assert_eq!([restored.ticks(6), restored.tick()], ["", "Start rested"]);
    scene.ticks(7);
    restored.world.restore(&scene.set("a", true).world.save().unwrap()).unwrap();
    assert_eq!([restored.tick(), scene.tick()], ["Abort rested, Start alert"; 2]);
    assert_eq!(restored.world.save(), scene.world.save());
}

/// The sample was saved after 4 ticks, with `count` at 3.
#[test]
fn a_brain_of_version_1_goes_on_or_restarts_with_its_keys() {
    let save = crate::hex::decode(include_str!("samples/brain-v1.hex"));
    for (root, early, late) in [(sample_tree(), "", "Start rested"), (waits("edited"), "Start edited", "")] {
        let mut scene = Scene::of(root);
        scene.world.restore(&save).unwrap();
        assert_eq!([scene.ticks(6), scene.tick()], [early, late]);
        assert_eq!(scene.key("count"), 3.into());
    }
}

#[test]
fn a_memory_of_any_bits_is_harmless() {
    let option = json!({"Run": json!({"$type": "Repeat", "Times": 2, "Child": sample_tree()})});
    let root = node("Parallel", [json!({"$type": "Utility", "Options": [option]}), node("Random", [busy()])]);
    let (mut scene, mut random) = (Scene::of(root), RandomStream::new(1, 0, 0, 0));
    let memory = scene.world.find_component("Tickstone.BrainMemory").unwrap();
    for round in 0..500 {
        scene.set("a", round % 2 == 0).tick();
        let bytes = scene.world.get_bytes_mut(scene.entity, memory).unwrap();
        let at = 24 + random.next_below(bytes.len() as u32 - 24) as usize;
        bytes[at] = random.next_u64() as u8;
        assert!(!scene.trace(AiTraceKind::Key).is_empty());
    }
}
