use std::fs;

use crate::{folder, tickstone};

const MAP: &str = r#"{"$id": "1", "$type": "Game.Triggers.TriggerMap, Game", "Triggers": [1049013026812243513],
    "Guid": 2939160978917940160, "name": "level_1", "hideFlags": 0}"#;
const TRIGGER: &str = r#"{"$type": "Trigger", "Guid": 1049013026812243513, "name": "start"}"#;
const TYPES: &str =
    r#"{"Version": 1, "Types": [{"Name": "Game.Card", "Fields": [{"Name": "Cost", "Type": "u8"}]}]}"#;

#[test]
fn a_file_is_checked_with_the_neighbours_that_it_names() {
    let folder = folder("assets-neighbours");
    assert!(tickstone(&folder, "assets check .").unwrap_err().contains("no .json or .jsonc file"));
    fs::write(folder.join("map.json"), MAP).unwrap();
    let complaint = tickstone(&folder, "assets check map.json").unwrap_err();
    let start = "error: 1 problem\nmap.json:1: level_1.Triggers[0]: dangling reference: no Trigger has the Guid 1049013026812243513\n";
    assert!(complaint.starts_with(start), "{complaint}");

    fs::write(folder.join("start.json"), TRIGGER).unwrap();
    let listing = tickstone(&folder, "assets check map.json start.json").unwrap();
    let rows = "Trigger     start     1049013026812243513  start.json:1\n\
                TriggerMap  level_1   2939160978917940160  map.json:1\n\
                2 assets in 2 files, with the hash ";
    assert!(listing.starts_with(rows), "{listing}");
    for path in [".", "map.json"] {
        let other = tickstone(&folder, &format!("assets check {path}")).unwrap();
        assert_eq!(other.lines().last(), listing.lines().last());
    }
    assert!(tickstone(&folder, "assets check absent").unwrap_err().contains("absent: cannot be read"));
}

#[test]
fn a_games_types_come_from_a_types_file() {
    let folder = folder("assets-types");
    fs::create_dir(folder.join("cards")).unwrap();
    fs::write(folder.join("cards/a.json"), r#"{"$type": "Card", "name": "a", "Cost": 2}"#).unwrap();
    fs::write(folder.join("game.types.json"), TYPES).unwrap();
    assert!(tickstone(&folder, "assets check cards").unwrap_err().contains("see --types"));
    for arguments in ["check .", "check cards --types game.types.json"] {
        assert!(tickstone(&folder, &format!("assets {arguments}")).unwrap().starts_with("Game.Card  a"));
    }
    let [built_in, own] = ["assets schema", "assets schema ."].map(|it| tickstone(&folder, it).unwrap());
    assert!(built_in.contains("TriggerMap") && !built_in.contains("Game.Card") && own.contains("Game.Card"));
}

#[test]
fn the_faults_of_behaviour_trees_are_listed_with_their_lines() {
    let folder = folder("assets-trees");
    let check = |root: &str| {
        let tree = format!(
            r#"{{"$type": "BehaviourTree", "name": "guard", "Keys": {{"target": "Entity"}},{}"Root": {root}}}"#,
            '\n'
        );
        fs::write(folder.join("guard.json"), tree).unwrap();
        tickstone(&folder, "assets check guard.json")
    };
    assert!(check(r#"{"$type": "Condition", "If": "target"}"#).unwrap().starts_with("BehaviourTree  guard"));
    for (root, problem) in [
        (r#"{"$type": "Wiat"}"#, "unknown type 'Wiat'; did you mean 'Wait'?"),
        (r#"{"$type": "Condition", "If": "taget"}"#, "unknown key 'taget'; did you mean 'target'?"),
        (
            r#"{"$type": "Wait", "Seconds": "target"}"#,
            "'target' has the type Entity, but Float or Int is needed",
        ),
        (r#"{"$type": "Subtree", "Tree": "guard"}"#, "the subtree is recursive: guard > guard"),
    ] {
        let complaint = check(root).unwrap_err();
        assert!(complaint.contains("guard.json:2: guard.Root") && complaint.contains(problem), "{complaint}");
    }
}
