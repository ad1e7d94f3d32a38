//! A game's own actions, conditions and inputs.

use tickstone::ecs::StepKind;

use crate::support::*;

tickstone::asset_types! {
    pub object Work: AiNode {}
    pub object Total: AiNode { from: Vec<AiValue>, to: AiValue }
    pub object Exceeds: AiCondition { value: AiValue, limit: f64 }
    pub object Lucky: AiCondition {}
    pub object Hunger: AiInput {}
}

fn scene(root: Value) -> Scene {
    let mut types = types();
    types.add::<Work>().unwrap().add::<Lucky>().unwrap().add::<Hunger>().unwrap();
    Scene::new(types.load_memory([("ai.json", tree(root).to_string())]).unwrap())
}

#[test]
fn calls_reach_the_host_in_batches_within_one_tick() {
    let store = json!({"$type": "Store", "Key": "x", "Input": {"$type": "Hunger"}});
    let steps = node("Sequence", [store, json!({"$type": "Work"}), idle()]);
    let Scene { mut world, entity, .. } = scene(when(json!({"$type": "Lucky"}), "None", steps));
    (1..100).for_each(|_| _ = world.spawn((brain(&world, "main"),)).unwrap());
    world.want_steps(StepKind::Ai, true);
    world.begin_ticks(1).unwrap();
    let mut batches = Vec::new();
    while world.next_step().unwrap().is_some() {
        let (kind, count) = (world.ai_calls()[0].kind, world.ai_calls().len());
        batches.push((kind, count));
        let (value, status) = (AiAnswer::Value(2.5), AiAnswer::Status(AiStatus::Success));
        let (right, wrong) = if kind == AiCallKind::Start { (status, value) } else { (value, status) };
        assert!(world.answer_ai_call(0, wrong).is_err() && world.answer_ai_call(count, right).is_err());
        (0..count).for_each(|place| world.answer_ai_call(place, right).unwrap());
    }
    assert_eq!(batches, [(AiCallKind::Condition, 100), (AiCallKind::Input, 100), (AiCallKind::Start, 100)]);
    assert_eq!(world.key(entity, "x").unwrap(), 2.5.into());
    assert_eq!(world.ai_trace(entity).unwrap().of(AiTraceKind::Node).last().unwrap().text, "Idle");
}

#[test]
fn a_condition_of_the_hosts_can_abort() {
    let mut scene =
        scene(node("Selector", [when(json!({"$type": "Lucky"}), "Both", waits("win")), waits("rest")]));
    scene.world.on_ai_condition(|world, _: &Lucky, _| Ok((10..20).contains(&world.time().tick))).unwrap();
    assert_eq!(scene.ticks(9), "Start rest");
    assert_eq!(scene.ticks(10), "Abort rest, Start win");
    assert_eq!(scene.ticks(2), "Abort win, Start rest");
}

#[test]
fn an_action_without_a_handler_or_with_a_faulty_one_fails() {
    let mut scene = scene(node("Selector", [json!({"$type": "Work"}), act("fallback", "Succeeds")]));
    assert_eq!((scene.tick(), scene.world.ai_stats().unanswered), ("Start fallback".to_owned(), 1));
    let faulty =
        |world: &mut World, _: &Work, call: &AiCall| world.key(call.entity, "z").map(|_| AiStatus::Success);
    scene.world.on_ai_action(faulty).unwrap();
    assert!(
        scene
            .world
            .tick()
            .unwrap_err()
            .message()
            .starts_with("the handler of 'Work': the tree 'main' has no")
    );

    scene.world.on_ai_action(|_, _: &Work, _| panic!("a handler's fault")).unwrap();
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| scene.world.tick())).is_err());
    scene.world.on_ai_action(|_, _: &Work, _| Ok(AiStatus::Waiting)).unwrap();
    scene.ticks(2);
    assert_eq!(scene.trace(AiTraceKind::Node), ["Selector", "Work"]);
}

#[test]
fn a_waiting_action_ends_only_by_its_own_run() {
    let job = node("Sequence", [waits("job"), waits("next")]);
    let mut scene = Scene::of(node("Selector", [when("a", "Both", act("blip", "Fails")), job]));
    scene.tick();
    let (entity, first) = (scene.entity, scene.last_call().run);
    assert_eq!(scene.set("a", true).tick(), "Abort job, Start blip, Start job");
    let second = scene.last_call().run;
    assert!(!scene.world.finish_ai_action(entity, first, true).unwrap());
    assert_eq!(scene.tick(), "");
    assert!(scene.world.finish_ai_action(entity, second, true).unwrap());
    assert_eq!(scene.tick(), "Start next");
}

#[test]
fn values_of_a_games_own_nodes_follow_the_parameters_of_each_use() {
    let copy = json!({"$type": "Total", "From": ["source", 0.5], "To": "sink"});
    let part = json!({"$type": "BehaviourTree", "name": "part", "Parameters": {"source": "Float", "sink": "Float"},
                      "Root": when(json!({"$type": "Exceeds", "Value": "source", "Limit": 2}), "None", copy.clone())});
    let call = |source: Value, sink: Value| json!({"$type": "Subtree", "Tree": "part", "With": {"source": source, "sink": sink}});
    let uses = [call(json!(1), json!("x")), call(json!("count"), json!("y"))];
    let main = tree(node("Sequence", [node("Selector", uses), when("a", "None", call(json!(3), json!(4)))]));
    let mut types = types();
    types.add::<Total>().unwrap().add::<Exceeds>().unwrap();
    let load = |file: Value| types.load_memory([("ai.json", file.to_string())]);
    assert!(load(tree(copy)).unwrap_err().to_string().contains("main.Root.To: unknown key 'sink'"));

    let mut scene = Scene::new(load(json!([main, part])).unwrap());
    scene
        .world
        .on_ai_condition(|world, it: &Exceeds, call| {
            Ok(world.ai_value(call, it.value.id)?.number() > it.limit)
        })
        .unwrap();
    scene
        .world
        .on_ai_action(|world, it: &Total, call| {
            let sum: f64 = it.from.iter().map(|value| world.ai_value(call, value.id).unwrap().number()).sum();
            world.set_ai_value(call, it.to.id, sum as f32).map(|()| AiStatus::Success)
        })
        .unwrap();
    scene.set("count", 7).tick();
    assert_eq!((scene.key("x"), scene.key("y")), (0.0.into(), 7.5.into()));
    assert!(scene.set("a", true).world.tick().unwrap_err().message().contains("it names no key here"));
}

#[test]
fn a_services_owner_starts_with_what_the_host_answered() {
    let mut root = node("Selector", [when("x > 0", "None", waits("eat")), waits("rest")]);
    root["Services"] =
        json!([{"Interval": 1, "Run": {"$type": "Store", "Key": "x", "Input": {"$type": "Hunger"}}}]);
    let mut scene = scene(root);
    scene.world.on_ai_input(|_, _: &Hunger, _| Ok(3.0)).unwrap();
    assert_eq!(scene.tick(), "Start eat");
}

#[test]
fn an_action_that_ends_as_it_is_interrupted_gets_no_abort() {
    let race = json!({"$type": "Parallel", "Until": "Any", "Children": [act("quick", "Succeeds"), waits("slow"), wait(0.0)]});
    let mut scene = Scene::of(node("Sequence", [race, waits("next")]));
    assert_eq!(scene.tick(), "Start quick, Start slow, Abort slow, Start next");
}

#[test]
fn a_run_of_an_earlier_brain_is_over() {
    let mut scene = Scene::of(waits("job"));
    scene.tick();
    let (entity, run, again) = (scene.entity, scene.last_call().run, brain(&scene.world, "main"));
    scene.world.remove::<Brain>(entity).unwrap();
    assert_eq!(scene.tick(), "Abort job");
    scene.world.add(entity, again).unwrap();
    assert_eq!(scene.tick(), "Start job");
    assert!(!scene.world.finish_ai_action(entity, run, true).unwrap());
}

#[test]
fn an_abort_reads_the_target_of_its_own_run() {
    let option = json!({"Targets": {"With": "Intruder", "Radius": 9}, "TargetKey": "target",
                        "Run": {"$type": "Total", "From": [], "To": "target"}});
    let file = tree(json!({"$type": "Utility", "Interval": 0.1, "Options": [option]})).to_string();
    let mut scene = Scene::new(types().add::<Total>().unwrap().load_memory([("ai.json", file)]).unwrap());
    let (sender, seen) = std::sync::mpsc::channel();
    let handler = move |world: &mut World, it: &Total, call: &AiCall| {
        sender.send((call.kind, world.ai_value(call, it.to.id)?.entity())).unwrap();
        Ok(AiStatus::Waiting)
    };
    scene.world.on_ai_action(handler).unwrap();
    let [near, far] = [1.0, 2.0].map(|x| scene.world.spawn((Intruder {}, place(x, 0.0))).unwrap());
    scene.tick();
    scene.world.set(near, place(50.0, 0.0)).unwrap();
    scene.tick();
    let expected = [(AiCallKind::Start, near), (AiCallKind::Abort, near), (AiCallKind::Start, far)];
    assert_eq!(seen.try_iter().collect::<Vec<_>>(), expected);
}
