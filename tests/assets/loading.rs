//! Files that load, and what they give.

use crate::support::*;

const FULL: &str = r#"{"$type": "Card", "name": "éclair", "Guid": 7, "Cost": 3, "Weight": 0.1,
"Serial": 18446744073709551615, "Text": "Zap", "Rare": true, "School": "Frost", "Offset": [1, 2, 3],
"Upgrade": "éclair", "Bonuses": {"b": 2, "a": -1},
"Steps": [4, {"$type": "Repeat", "Delay": 0.5, "Steps": [{"$type": "Damage", "Amount": 1}]}]}"#;

#[test]
fn every_kind_of_field_is_read() {
    let card: Card = load(FULL).named("éclair").unwrap();
    assert_eq!((card.id, card.cost, card.weight, card.serial), (AssetId(7), 3, 0.1, u64::MAX));
    assert_eq!((&*card.text, card.rare, card.school), ("Zap", true, School::Frost));
    assert_eq!((card.offset, card.upgrade.unwrap().id()), (Vec3::new(1.0, 2.0, 3.0), card.id));
    assert_eq!(Vec::from_iter(card.bonuses.clone()), [("a".to_owned(), -1), ("b".to_owned(), 2)]);
    assert_eq!(card.steps[0].kind, StepKind::Damage { amount: 4 });
    let StepKind::Repeat { steps } = &card.steps[1].kind else { panic!("{card:?}") };
    assert_eq!((card.steps[1].delay, &steps[0].kind), (0.5, &StepKind::Damage { amount: 1 }));
}

#[test]
fn what_is_left_out_has_its_default() {
    let card: Card = load(card("")).named("c").unwrap();
    assert_eq!((card.cost, card.weight, card.school, card.upgrade), (1, -0.5, School::Fire, None));
    assert_eq!((card.offset, card.turn), (Vec3::new(0.0, 1.0, 0.0), Quat::IDENTITY));
    assert!(card.steps.is_empty() && card.bonuses.is_empty());
}

#[test]
fn a_trigger_map_from_newtonsoft_loads_as_it_is() {
    let map = r#"{"$id": "1", "$type": "Game.Triggers.TriggerMap, Game", "Triggers": [1049013026812243513],
        "Guid": 2939160978917940160, "name": "level_1", "hideFlags": 0}"#;
    let trigger = r#"{"$id": "1", "$type": "Game.Triggers.Trigger, Game", "Guid": 1049013026812243513,
        "name": "start", "hideFlags": 0}"#;
    let assets = AssetTypes::new().load_memory([("map", map), ("trigger", trigger)]).unwrap();
    let map: tickstone::ability::TriggerMap = assets.named("level_1").unwrap();
    assert_eq!((map.id.0, map.triggers[0].id().0), (2939160978917940160, 1049013026812243513));
}

#[test]
fn newtonsofts_references_share_objects_and_form_cycles() {
    let assets = load(
        r#"{"$id": "1", "$type": "Game.Deck, Game", "name": "deck", "Guid": -2, "Cards": {"$id": "2", "$values": [
            {"$id": "3", "name": "a", "Offset": {"x": 1.0, "z": 2.0, "magnitude": 2.2}, "Text": null, "School": 5,
             "Steps": [{"$id": "5", "$type": "Game.Step+Damage, Game", "Amount": 2}, {"$ref": "5"}],
             "Upgrade": {"$id": "4", "name": "b", "Upgrade": {"$ref": "3"}}},
            {"$ref": "4"}]}}"#,
    );
    let deck: Deck = assets.named("deck").unwrap();
    let [a, b] = [0, 1].map(|index| assets.get::<Card>(deck.cards[index].id()).unwrap());
    assert_eq!((deck.id.0, assets.iter().len()), (u64::MAX - 1, 3));
    assert_eq!((a.upgrade.unwrap().id(), b.upgrade.unwrap().id()), (b.id, a.id));
    assert_eq!((a.offset, a.school), (Vec3::new(1.0, 0.0, 2.0), School::Frost));
    assert_eq!(a.steps[1].kind, StepKind::Damage { amount: 2 });
}

#[test]
fn encodings_comments_and_spellings_leave_the_hash_alone() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let marked = format!("\u{feff}{FULL}");
    let forms = [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(FULL, u16::to_le_bytes),
        marked.into(),
        FULL.replace("[4,", "[\"4\",").into(),
        FULL.replace('\n', "\r\n").into(),
        FULL.replace('\n', " // A note.\r /* More. */").into(),
        FULL.replace('}', ",}").replace(']', ",]").into(),
        FULL.replace("Cost", "COST")
            .replace("Guid", "guid")
            .replace("name", "Name")
            .replace("Frost", "frost")
            .into(),
        FULL.replace("\"Cost\": 3", "\"Price\": 3.0").replace("0.1", "1e-1").replace(": 7", ": \"7\"").into(),
        FULL.replace("[4,", r#"[{"Amount": 4, "Delay": -0.0, "$type": "Damage"},"#).into(),
        format!("[{}]", FULL.replace("\"Upgrade\": \"éclair\"", "\"Upgrade\": 7")).into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(load(form).hash(), load(FULL).hash(), "form {index}");
    }
}

#[test]
fn any_change_of_content_changes_the_hash() {
    let edits = [
        (": 7", ": 8"),
        ("éclair", "eclair"),
        ("0.1", "0.10000001"),
        ("Zap", "zap"),
        ("true", "false"),
        ("[1, 2, 3]", "[2, 1, 3]"),
        ("\"b\"", "\"c\""),
        ("\"Amount\": 1", "\"Amount\": 2"),
        ("\"Upgrade\": \"éclair\",", ""),
    ];
    for (old, new) in edits {
        assert_ne!(load(FULL.replace(old, new)).hash(), load(FULL).hash(), "{old}");
    }
}

#[test]
fn the_hash_and_derived_ids_are_pinned() {
    let assets = load(format!("[{FULL}, {}]", card("\"Steps\": [1]")));
    let card: Card = assets.named("c").unwrap();
    assert_eq!(
        [assets.hash(), card.id.0, card.steps[0].id.0],
        [16125168789260644242, 8143492489446767175, 132241454294085394]
    );
}

#[test]
fn a_folder_is_read_in_depth_and_only_for_asset_files() {
    let folder = folder("depth");
    std::fs::create_dir_all(folder.join("cards/.old")).unwrap();
    let deck = r#"{"$type": "Deck", "name": "d", "Cards": ["c"]}"#;
    let ignored = ["cards/.old/c.json", "notes.txt", "deck.json.meta", "game.types.json", "game.schema.json"];
    for (name, text) in
        [("cards/C.JSON", &*card("")), ("deck.jsonc", deck)].into_iter().chain(ignored.map(|it| (it, "!")))
    {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let assets = types().load(&folder).unwrap();
    assert_eq!(assets.file_count(), 2);
    assert_eq!(assets.hash(), load(format!("[{deck}, {}]", card(""))).hash());
    assert_eq!(assets.find("d", None).unwrap().get("Cards[0].Cost").unwrap().as_integer(), Some(1));

    let error = tickstone::Error::from(types().load(folder.join("absent")).unwrap_err());
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.message().contains("absent: cannot be read"), "{error}");
}

#[test]
fn a_long_chain_of_references_needs_no_stack() {
    let link =
        |it: u32| format!(r#"{{"$type": "Card", "name": "n{it}", "Upgrade": "n{}"}}"#, (it + 1) % 5000);
    let assets = load(format!("[{}]", (0..5000).map(link).collect::<Vec<_>>().join(",")));
    let cards: Vec<Card> = assets.all().collect();
    assert!(cards.iter().all(|card| card.upgrade.is_some_and(|next| cards[next.index()].id == next.id())));
    assert_eq!(cards.len(), 5000);
}
