//! Scores and choices.

use crate::support::*;

fn choice(options: Value, momentum: f32, spread: f32) -> Value {
    json!({"$type": "Utility", "Interval": 0.1, "Momentum": momentum, "Spread": spread, "Options": options})
}

fn by(key: &str) -> Value {
    json!({"Considerations": [{"Input": key}], "Run": waits(key)})
}

fn scores(scene: &Scene, kind: AiTraceKind) -> Vec<Option<f64>> {
    let rounded = |line: &AiTraceLine| line.value.map(|value| (value * 1e4).round() / 1e4);
    scene.world.ai_trace(scene.entity).unwrap().of(kind).map(rounded).collect()
}

#[test]
fn curves_shape_their_inputs() {
    let curves = [
        json!(null),
        json!({"$type": "Linear", "Slope": -2, "Offset": 0.9}),
        json!({"$type": "Power", "Exponent": 3}),
        json!({"$type": "Logistic", "Steepness": 4}),
        json!([[0.1, 0.2], [0.4, 0.8], [1, 0]]),
    ];
    let option = |curve| json!({"Considerations": [{"Input": "x", "From": 10, "To": 2, "Curve": curve}], "Run": idle()});
    let mut scene = Scene::of(choice(curves.map(option).into(), 0.0, 0.0));
    scene.set("x", 8).tick();
    assert_eq!(scores(&scene, AiTraceKind::Consideration), [0.25, 0.4, 0.0156, 0.2689, 0.5].map(Some));
    scene.set("x", -50).tick();
    assert_eq!(scores(&scene, AiTraceKind::Consideration), [1.0, 0.0, 1.0, 0.8808, 0.0].map(Some));
}

#[test]
fn scores_are_compensated_weighted_and_vetoed() {
    let option =
        json!({"Weight": 2, "Considerations": [{"Input": "x"}, {"Input": "y"}], "Run": waits("both")});
    let mut scene = Scene::of(node("Selector", [choice(json!([option]), 0.0, 0.0), waits("nothing")]));
    assert_eq!(scene.set("x", 0.5).set("y", 0.8).tick(), "Start both");
    assert_eq!(scores(&scene, AiTraceKind::Option), [Some(1.1)], "2 * 0.625 * 0.88");
    assert_eq!(scene.set("x", 0).tick(), "Abort both, Start nothing");
    assert_eq!(scores(&scene, AiTraceKind::Consideration), [Some(0.0), None]);
}

#[test]
fn momentum_and_cooldowns_stop_dithering() {
    let mut resting = by("x");
    resting["Cooldown"] = json!(1);
    let mut scene = Scene::of(choice(json!([resting, by("y")]), 0.25, 0.0));
    assert_eq!(scene.set("x", 0.4).set("y", 0.3).tick(), "Start x");
    assert_eq!(scene.set("y", 0.49).ticks(5), "");
    assert_eq!(scene.set("y", 0.51).tick(), "Abort x, Start y");
    assert_eq!(scene.trace(AiTraceKind::Abort), ["'x' was aborted: 'y' scored better"]);
    assert_eq!(scene.set("x", 1).ticks(9), "");
    assert_eq!(scene.tick(), "Abort y, Start x");
}

#[test]
fn a_spread_picks_among_the_best_by_their_scores() {
    let option = |title, weight| json!({"Weight": weight, "Run": act(title, "Succeeds")});
    let log = Scene::of(choice(json!([option("good", 6), option("best", 9), option("poor", 4)]), 0.0, 0.5))
        .ticks(2000);
    let [good, poor] = ["good", "poor"].map(|title| log.matches(title).count());
    assert!((720..880).contains(&good) && poor == 0, "{good} {poor}");
}

#[test]
fn an_option_is_scored_for_each_target() {
    let weakest =
        json!({"Input": {"$type": "Field", "Name": "Health.Value", "Of": "target"}, "From": 100, "To": 0});
    let hunt = json!({"Targets": {"With": "Health", "Radius": 10}, "TargetKey": "target",
                      "Considerations": [weakest], "Run": waits("hunt")});
    let mut scene = Scene::of(choice(json!([hunt]), 0.1, 0.0));
    let [strong, weak, _] = [(1.0, 80), (5.0, 40), (11.0, 1)]
        .map(|(x, value)| scene.world.spawn((place(x, 0.0), Health { value })).unwrap());
    assert_eq!((scene.tick(), scene.last_call().target), ("Start hunt".to_owned(), weak));
    scene.world.set(strong, Health { value: 5 }).unwrap();
    assert_eq!((scene.tick(), scene.key("target")), ("Abort hunt, Start hunt".to_owned(), strong.into()));
}

#[test]
fn a_crowd_spreads_its_evaluations_over_the_interval() {
    let mut scene = Scene::of(json!({"$type": "Utility", "Interval": 1, "Options": [{"Run": idle()}]}));
    (1..200).for_each(|_| _ = scene.world.spawn((brain(&scene.world, "main"),)).unwrap());
    scene.tick();
    for tick in 1..=20 {
        scene.tick();
        assert_eq!(scene.world.ai_stats().runs, 200 + 20 * tick);
    }
}
