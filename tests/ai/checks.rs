//! What a load refuses.

use crate::support::*;

#[test]
fn faults_in_a_tree_are_named_with_their_places() {
    let set = |key: &str, value: Value| json!({"$type": "Set", "Key": key, "Value": value});
    let cases = [
        (json!({"$type": "Selektor"}), "unknown type 'Selektor'; did you mean 'Selector'?"),
        (when("taget", "None", idle()), "main.Root.If: unknown key 'taget'; did you mean 'target'?"),
        (when("target < 3", "None", idle()), "'target' has the type Entity, but Float or Int is needed"),
        (when("a == 1", "None", idle()), "'1' has the type Int, but Bool is needed"),
        (when("a && b", "None", idle()), "'a && b' is no test"),
        (when("x = 1", "None", idle()), "'x = 1' is no test"),
        (set("count", json!(1.5)), "main.Root.Value: '1.5' has the type Float, but Int is needed"),
        (set("self", json!("target")), "'self' is no key in the tree 'main'"),
        (wait(-1.0), "main.Root.Seconds: it must be at least 0"),
        (node("Sequence", [when("a", "Both", idle())]), "only a node at the top of a Selector's branch"),
        (json!({"$type": "Condition", "If": "a", "Aborts": "Self"}), "it has no Child to abort"),
        (json!({"$type": "Random", "Children": [idle()], "Weights": [0]}), "one weight for each child"),
    ];
    cases.into_iter().for_each(|(root, message)| refuses(tree(root), message));
    let both =
        load(&tree(node("Sequence", [when("p", "None", wait(-1.0)), set("q", json!(1))]))).unwrap_err();
    assert_eq!(both.as_slice().len(), 3, "{both}");
}

#[test]
fn subtrees_must_fit_and_end() {
    let call = |name: &str, with: Value| json!({"$type": "Subtree", "Tree": name, "With": with});
    let other = |keys: Value, root: Value| json!({"$type": "BehaviourTree", "name": "other", "Keys": keys, "Parameters": {"goal": "Vector"}, "Root": root});
    let good = || tree(call("other", json!({"goal": "spot"})));
    refuses(json!([good(), other(json!({}), call("main", json!({})))]), "recursive: main > other > main");
    refuses(
        json!([good(), other(json!({"a": "Int"}), idle())]),
        "already has the key 'a' with the type Bool",
    );
    for (with, message) in [
        (json!({}), "the parameter 'goal' needs a value"),
        (json!({"gaol": "spot"}), "no parameter 'gaol'; did you mean 'goal'?"),
        (json!({"goal": "x"}), "'x' has the type Float, but Vector is needed"),
    ] {
        refuses(json!([tree(call("other", with)), other(json!({}), idle())]), message);
    }

    let doubling = (0..40).map(|level| {
        let next = call(&format!("t{}", level + 1), json!({}));
        let root = if level == 39 { idle() } else { node("Sequence", [next.clone(), next]) };
        json!({"$type": "BehaviourTree", "name": format!("t{level}"), "Root": root})
    });
    refuses(doubling.collect(), "over 4096 nodes or is over 64 deep");
}

#[test]
fn a_leaf_that_needs_a_missing_feature_is_refused_by_name() {
    let walk = json!({"$type": "MoveTo", "To": "spot"});
    let look = when(json!({"$type": "CanSee", "Target": "target"}), "None", idle());
    for (root, is_built, message) in [
        (walk, cfg!(feature = "nav"), "'MoveTo' needs the feature `nav`"),
        (look, cfg!(feature = "physics"), "'CanSee' needs the feature `physics`"),
    ] {
        if is_built { drop(load(&tree(root)).unwrap()) } else { refuses(tree(root), message) }
    }
}
