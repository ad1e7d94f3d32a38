//! Nodes, aborts and sleep.

use crate::support::*;

fn priorities() -> Scene {
    let branches = ["a", "b", "c"].map(|key| when(key, "Both", waits(key)));
    Scene::of(node("Selector", branches.into_iter().chain([waits("rest")])))
}

#[test]
fn a_tree_sleeps_until_an_observed_key_changes_and_reacts_in_that_tick() {
    let mut scene = priorities();
    assert_eq!(scene.tick(), "Start rest");
    assert_eq!(scene.set("x", 5.0).set("a", false).ticks(50), "");
    assert_eq!(scene.world.ai_stats().runs, 1);
    assert_eq!(scene.set("b", true).tick(), "Abort rest, Start b");
    assert_eq!(scene.trace(AiTraceKind::Node), ["Selector", "If b", "b"]);
    assert_eq!(scene.trace(AiTraceKind::Abort), ["'rest' was aborted: 'If b' has a higher priority"]);
    assert_eq!(scene.set("b", false).tick(), "Abort b, Start rest");
    assert_eq!(scene.trace(AiTraceKind::Abort), ["'b' was aborted: 'If b' no longer held"]);
    let text = scene.world.ai_trace(scene.entity).unwrap().to_string();
    assert!(text.starts_with("Selector\n  rest\nTick 53: 'b' was") && text.contains("Key x = 5\n"), "{text}");
}

#[test]
fn two_conditions_that_change_in_one_tick_abort_once_by_priority() {
    let mut scene = priorities();
    assert_eq!(scene.set("c", true).tick(), "Start c");
    assert_eq!(scene.set("b", true).set("c", false).set("a", true).tick(), "Abort c, Start a");
    assert_eq!(scene.ticks(10), "");
    let stats = scene.world.ai_stats();
    assert_eq!((stats.aborts, stats.runs, stats.runaways), (1, 2, 0));
}

#[test]
fn each_abort_mode_interrupts_only_what_it_names() {
    let (rise, fall) = ("Abort rest, Start a", "Abort a, Start rest");
    for (mode, on_fall, on_rise) in
        [("None", "", ""), ("Self", fall, ""), ("LowerPriority", "", rise), ("Both", fall, rise)]
    {
        let scene = || Scene::of(node("Selector", [when("a", mode, waits("a")), waits("rest")]));
        let (mut falling, mut rising) = (scene(), scene());
        assert_eq!([falling.set("a", true).tick(), rising.tick()], ["Start a", "Start rest"]);
        assert_eq!(
            [falling.set("a", false).tick(), rising.set("a", true).tick()],
            [on_fall, on_rise],
            "{mode}"
        );
    }
}

#[test]
fn the_timer_of_an_aborted_wait_never_fires() {
    let slow = |title| node("Sequence", [wait(1.0), waits(title)]);
    // The first branch fails at once, so the same wait starts again in the tick of its abort.
    let mut scene = Scene::of(node("Selector", [when("a", "Both", act("blip", "Fails")), slow("done")]));
    assert_eq!(scene.ticks(6), "");
    assert_eq!(scene.set("a", true).tick(), "Start blip");
    let runs = scene.world.ai_stats().runs;
    assert_eq!((scene.ticks(9), scene.world.ai_stats().runs), (String::new(), runs));
    assert_eq!(scene.tick(), "Start done");
}

#[test]
fn a_cooldown_can_interrupt_when_it_ends() {
    let strike = json!({"$type": "Cooldown", "Seconds": 0.5, "Aborts": "LowerPriority", "Child": act("hit", "Succeeds")});
    let mut scene = Scene::of(node("Selector", [when("a", "None", strike), waits("chase")]));
    assert_eq!(scene.set("a", true).ticks(5), "Start hit, Start chase");
    assert_eq!(scene.tick(), "Abort chase, Start hit, Start chase");
    assert_eq!(scene.set("a", false).ticks(20), "");
}

#[test]
fn a_loop_that_never_waits_is_bounded_and_reported() {
    let add = json!({"$type": "Add", "Key": "count"});
    let mut scene = Scene::of(json!({"$type": "Repeat", "Child": add}));
    scene.ticks(2);
    assert_eq!((scene.key("count"), scene.world.ai_stats().runaways), (514.into(), 2));
    assert_eq!(scene.trace(AiTraceKind::Abort), ["'Repeat' was put off: it loops without waiting"]);

    let mut scene = Scene::of(json!({"$type": "Retry", "Child": act("try", "Fails")}));
    assert_eq!((scene.tick().matches("Start").count(), scene.world.ai_stats().runaways), (63, 1));

    let flip = |test, value| {
        when(test, "Both", node("Sequence", [json!({"$type": "Set", "Key": "a", "Value": value}), idle()]))
    };
    let forever = json!({"$type": "Repeat", "Child": node("Selector", [flip("a", false), flip("!a", true)])});
    let mut scene = Scene::of(json!({"$type": "Retry", "Child": forever}));
    scene.ticks(3);
    assert_eq!(scene.world.ai_stats().runaways, 3);
}

#[test]
fn a_random_node_follows_its_weights() {
    let mut root = node("Random", ["rare", "never", "often"].map(|title| act(title, "Succeeds")));
    root["Weights"] = json!([1, 0, 3]);
    let log = Scene::of(root).ticks(2000);
    let [rare, never, often] = ["rare", "never", "often"].map(|title| log.matches(title).count());
    assert!((430..570).contains(&rare) && never == 0 && rare + often == 2000, "{rare} {never} {often}");
}

#[test]
fn a_subtree_takes_keys_and_values_as_parameters() {
    let steps =
        [json!({"$type": "Wait", "Seconds": "pause"}), json!({"$type": "Add", "Key": "sum", "Amount": 1.5})];
    let tally = json!({"$type": "BehaviourTree", "name": "tally", "Root": node("Sequence", steps),
                       "Parameters": {"sum": "Float", "pause": {"Type": "Float", "Default": 0.2}}});
    let call = |with| json!({"$type": "Subtree", "Tree": "tally", "With": with});
    let root = node("Sequence", [call(json!({"sum": "x"})), call(json!({"sum": "y", "pause": 1})), idle()]);
    let mut scene = Scene::new(load(&json!([tree(root), tally])).unwrap());
    scene.ticks(12);
    assert_eq!((scene.key("x"), scene.key("y")), (1.5.into(), 0.0.into()));
    assert_eq!(scene.trace(AiTraceKind::Node), ["Sequence", "tally", "Sequence", "Wait"]);
    scene.tick();
    assert_eq!(scene.key("y"), 1.5.into());
}

#[test]
fn a_condition_on_the_world_is_checked_at_its_interval() {
    let near = json!(["target", {"$type": "Near", "To": "target", "Within": 3}]);
    let mut scene = Scene::of(node("Selector", [when(near, "Both", waits("greet")), waits("rest")]));
    let visitor = scene.world.spawn((place(9.0, 0.0),)).unwrap();
    assert_eq!(scene.set("target", visitor).ticks(5), "Start rest");
    scene.world.set(visitor, place(2.0, 2.0)).unwrap();
    assert_eq!(scene.ticks(2), "Abort rest, Start greet");
}

#[test]
fn an_outline_has_the_nodes_that_are_not_running_too() {
    let mut scene = Scene::of(node("Selector", [when("a", "Both", waits("alert")), waits("rest")]));
    let outline = |scene: &Scene| scene.world.ai_outline(scene.entity).unwrap().to_string();
    assert!(outline(&scene).starts_with("(Selector)\n  (If a)\n    (alert)\n  (rest)\nKey"));
    scene.tick();
    assert!(outline(&scene).starts_with("Selector\n  (If a)\n    (alert)\n  rest\nKey"));
}
