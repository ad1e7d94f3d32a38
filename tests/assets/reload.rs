//! Checks, compilers, hot reload, and sets in worlds.

use crate::support::*;

struct Total(u32);

fn budgeted() -> AssetTypes {
    let mut types = types();
    let check = |step: &Step, problems: &mut Problems<'_>| {
        if step.kind == (StepKind::Damage { amount: 0 }) {
            problems.add(step.id, "Amount", "it does nothing");
        }
    };
    types.check(check).unwrap().compile(|assets, problems| {
        let total = assets.all::<Card>().map(|card| u32::from(card.cost)).sum();
        if total > 5 {
            problems.add(assets.all::<Card>().next().unwrap().id, "Cost", "over budget");
        }
        Total(total)
    });
    types
}

#[test]
fn checks_and_compilers_refuse_a_load_at_a_line() {
    let load = |fields| budgeted().load_memory([("a.json", card(fields))]).map_err(|it| it.to_string());
    assert_eq!(load("\"Cost\": 5").unwrap().compiled::<Total>().unwrap().0, 5);
    assert_eq!(load("\n\"Cost\": 6").unwrap_err(), "a.json:3: c.Cost: over budget");
    assert_eq!(load("\"Steps\": [1,\n\n0]").unwrap_err(), "a.json:4: c.Steps[1].Amount: it does nothing");
}

#[test]
fn a_watcher_gives_each_good_edit_once_and_no_bad_one() {
    let folder = folder("watched");
    let mut watcher = AssetWatcher::new(budgeted(), &folder);
    let mut edit = |fields: &str| {
        std::fs::write(folder.join("c.json"), card(fields)).unwrap();
        watcher.poll().map(|set| set.map(|set| set.compiled::<Total>().unwrap().0)).map_err(drop)
    };
    assert_eq!(edit("\"Cost\": 2"), Ok(Some(2)));
    assert_eq!(edit("\"Cost\": 2"), Ok(None));
    assert_eq!(edit("\"Cost\": 3"), Ok(Some(3)));
    assert_eq!(edit("\"Cost\": 9"), Err(()));
    assert_eq!(edit("\"Cost\": 9"), Ok(None));
    assert_eq!(edit("\"Cost\": "), Err(()));
    assert_eq!(edit("\"Cost\": 4"), Ok(Some(4)));
    std::fs::remove_file(folder.join("c.json")).unwrap();
    assert_eq!(watcher.poll().unwrap().unwrap().iter().len(), 0);
}

#[test]
fn a_nested_objects_id_outlasts_an_edit() {
    let [before, after] = ["\"Steps\": [1, 2]", "\"Cost\": 2, \"Steps\": [5, 6, 7]"]
        .map(|it| load(card(it)).named::<Card>("c").unwrap());
    assert_eq!((before.id, before.steps[1].id), (after.id, after.steps[1].id));
    assert_ne!(before.steps[0].id, before.steps[1].id);
}

#[test]
fn worlds_share_a_set_and_outlive_its_loader() {
    let mut worlds = [(); 2].map(|()| World::new(WorldOptions::default()).unwrap());
    assert_eq!(worlds[0].assets().iter().len(), 0);
    let assets = load(card(""));
    worlds.iter_mut().for_each(|world| world.set_assets(assets.clone()).unwrap());
    drop(assets);
    assert!(worlds[0].assets().is_same(worlds[1].assets()));
    assert_eq!(worlds[1].assets().named::<Card>("c").unwrap().cost, 1);
}
