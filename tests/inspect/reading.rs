//! What the calls say of the present.

use tickstone::geometry::DebugLine;

use crate::support::*;

#[test]
fn entities_are_found_by_component_text_and_id() {
    let (Yard { mut server, heroes, wolves, .. }, page) = watched_yard();
    let weather = server.singleton_entity(server.component_id::<Weather>().unwrap()).unwrap().unwrap();
    let mut find = |query: &str| {
        let rows = page.get(&mut server, &format!("entities?{query}"))["entities"].take();
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| row["entity"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    for (query, expected) in [
        ("with=Hero", &heroes[..]),
        ("with=Shield,Purse", &heroes),
        ("with=Hero,Wolf", &[]),
        ("search=NORTH", &heroes[..1]),
        ("search=hero+bold", &heroes[1..]),
        ("search=wol&offset=2&limit=3", &wolves[2..5]),
        (&format!("search={}", wolves[3]), &wolves[3..4]),
        (&format!("search={}", wolves[3].index()), &wolves[3..4]),
        ("search=fighter+hero", &heroes),
        ("singletons=true", &[weather]),
        ("limit=4", &[heroes[0], heroes[1], weather, wolves[0]]),
    ] {
        assert_eq!(find(query), expected.iter().map(Entity::to_string).collect::<Vec<_>>(), "{query}");
    }
    let listed = page.get(&mut server, "entities?with=Hero&offset=1");
    assert_eq!(listed["total"], 2);
    assert_eq!(
        (&listed["entities"][0]["kind"], &listed["entities"][0]["label"]),
        (&json!("Hero"), &json!(MARKUP))
    );
}

#[test]
fn an_entity_shows_its_attributes_effects_timers_path_and_who_sees_it() {
    let (Yard { mut server, heroes, wolves, .. }, page) = watched_yard();
    let hero = page.get(&mut server, &format!("entity?entity={}", heroes[0]));
    assert_eq!(
        *named(&hero["attributes"], "Health"),
        json!({"name": "Health", "base": 80.0, "current": 80.0, "max": 100.0})
    );
    assert_eq!(
        *named(&hero["attributes"], "Speed"),
        json!({"name": "Speed", "base": 4.0, "current": 6.0, "max": null})
    );
    assert_eq!(
        (&hero["effects"][0]["effect"], &hero["effects"][0]["duration"]),
        (&json!("haste"), &json!(18_000))
    );
    assert_eq!(hero["abilities"][0]["ability"], "shout");
    assert!(hero["tags"].as_array().unwrap().contains(&json!("State.Hasted")));
    assert_eq!(
        hero["timers"],
        json!([{"payload": "Regrow", "data": "0", "ticks_left": 70, "interval": 90, "looping": true}])
    );
    // The heroes are 42 apart, and see 16.
    assert_eq!(hero["network"]["seen_by"], json!(["1"]));

    let wolf = page.get(&mut server, &format!("entity?entity={}", wolves[0]));
    assert_eq!(wolf["path"].as_array().unwrap().len(), server.nav_corners(wolves[0]).unwrap().len());
    assert!(wolf["path"][1].is_array() && wolf["timers"] == json!([]));
}

#[test]
fn a_brain_shows_its_whole_tree_its_scores_and_why_it_was_interrupted() {
    let (mut yard, page) = watched_yard();
    let wolf = yard.wolves[0];
    let lines = |world: &mut World, kind: &str| {
        let brain = page.get(world, &format!("entity?entity={wolf}"))["brain"].take();
        let of_kind = brain.as_array().unwrap().iter().filter(|line| line["kind"] == kind);
        of_kind
            .map(|line| (line["text"].as_str().unwrap().to_owned(), line["value"].as_f64()))
            .collect::<Vec<_>>()
    };
    let runs =
        |world: &mut World, node: &str| lines(world, "active").iter().any(|line| line.0.contains(node));
    assert!(runs(&mut yard.server, "Follow") && !runs(&mut yard.server, "Idle"));
    assert_eq!(lines(&mut yard.server, "inactive").len(), 3);
    let scores = lines(&mut yard.server, "option");
    assert!(scores.len() == 2 && scores[0].1 > Some(0.5), "{scores:?}");

    yard.server.set_key(wolf, "scared", true).unwrap();
    run(&mut yard, 1);
    assert!(runs(&mut yard.server, "Idle") && !runs(&mut yard.server, "Follow"));
    assert_eq!(lines(&mut yard.server, "abort")[0].1, Some(21.0));

    let lost = yard.server.spawn((tickstone::ai::Brain::new(AssetId(7)),)).unwrap();
    assert_eq!(page.get(&mut yard.server, &format!("entity?entity={lost}"))["brain"][0]["kind"], "problem");
    assert!(page.get(&mut yard.server, &format!("entity?entity={}", yard.heroes[0]))["brain"].is_null());
}

#[test]
fn the_scene_has_each_layer_and_the_level_is_sent_only_when_it_is_new() {
    let (Yard { mut server, heroes, wolves, .. }, page) = watched_yard();
    let scene =
        page.get(&mut server, "scene?layers=entities,paths,agents,colliders,contacts,projectiles,interest");
    let group = scene["groups"].as_array().unwrap().iter().find(|group| group["kind"] == "Wolf").unwrap();
    let drawn: Vec<_> =
        unpack::<Entity>(&group["entities"]).into_iter().zip(unpack::<Vec3>(&group["positions"])).collect();
    assert_eq!(drawn.len(), wolves.len());
    assert!(wolves.iter().all(|&wolf| drawn.contains(&(wolf, server.get::<Position>(wolf).unwrap().value))));
    let lines = |layer: &str| unpack::<DebugLine>(&scene["lines"][layer]);
    assert!(
        ["paths", "agents", "colliders", "contacts", "projectiles"]
            .iter()
            .all(|layer| !lines(layer).is_empty())
    );
    let centre = server.get::<Position>(heroes[0]).unwrap().value;
    let on_ring =
        lines("interest").iter().filter(|line| ((line.from - centre).length() - 16.0).abs() < 0.01).count();
    assert_eq!(on_ring * 2, lines("interest").len());

    let level = page.get(&mut server, "level");
    assert_eq!(
        unpack::<[Vec3; 3]>(&level["level"]["triangles"]).len(),
        9 * 12,
        "nine boxes, and not the body"
    );
    assert!(!unpack::<[Vec3; 3]>(&level["navmesh"]["triangles"]).is_empty());
    let [walls, mesh] = ["level", "navmesh"].map(|part| level[part]["version"].as_str().unwrap());
    let known = format!("level?level={walls}&navmesh={mesh}");
    assert_eq!(
        page.get(&mut server, &known),
        json!({"level": {"version": walls}, "navmesh": {"version": mesh}})
    );
    let ball = tickstone::physics::PhysicsCollider::new(tickstone::physics::CollisionShape::sphere(1.0));
    server.spawn((at(3.0, 0.0, 3.0), ball)).unwrap();
    let changed = page.get(&mut server, &known);
    assert!(changed["level"]["triangles"].is_string() && changed["navmesh"]["triangles"].is_null());
}

#[test]
fn the_statistics_are_those_of_the_world() {
    let (Yard { mut server, heroes, .. }, page) = watched_yard();
    let stats = page.get(&mut server, "stats");
    assert_eq!((&stats["ticks"], stats["recent"].as_array().unwrap().len()), (&json!(20), 20));
    for (name, kind) in [("Patrol", "fixed"), ("Shoot", "fixed"), ("nav", "library"), ("physics", "library")]
    {
        let time = named(&stats["times"], name);
        assert!(time["kind"] == kind && time["ms"].as_f64().unwrap() > 0.0, "{time}");
    }
    let network = &stats["network"];
    assert_eq!(
        network["clients"][1]["bytes_sent"],
        server.net_stats(Some(2)).unwrap().connection.wire_bytes_sent
    );
    let fields = network["fields"].as_array().unwrap();
    assert!(fields.iter().any(|row| row["replicator"] == "Wolf" && row["field"] == "Value"));
    let bytes: f64 = fields.iter().map(|row| row["bytes"].as_f64().unwrap()).sum();
    assert_eq!(bytes, server.net_stats(None).unwrap().state_bytes as f64);

    server.remove::<Shield>(heroes[0]).unwrap();
    let components = page.get(&mut server, "components")["components"].take();
    for (name, count) in [("Wolf", 10), ("Shield", 1), ("Weather", 1), ("Regrow", 0)] {
        assert_eq!(named(&components, name)["count"], count, "{name}");
    }
    assert!(named(&components, "Tickstone.Position")["bytes"].as_u64().unwrap() >= 12 * 22);
}

#[test]
fn a_host_is_given_its_systems_one_by_one_only_while_they_are_timed() {
    let mut world = empty_world().unwrap();
    let [a, b, c] =
        ["A", "B", "C"].map(|name| world.add_host_system(SystemDesc::new(name, Phase::FixedUpdate)).unwrap());
    let page = Page::open(&mut world);
    let steps = |world: &mut World| {
        world.begin_ticks(1).unwrap();
        std::iter::from_fn(|| world.next_step().unwrap().map(|_| world.due_systems().to_vec()))
            .collect::<Vec<_>>()
    };
    assert_eq!(steps(&mut world), [[a, b, c]]);
    page.get(&mut world, "status");
    assert_eq!(steps(&mut world), [[a], [b], [c]]);
    world.stop_inspector().unwrap();
    assert_eq!(steps(&mut world), [[a, b, c]]);
}

#[test]
fn looking_at_a_game_does_not_change_it() {
    let ((mut watched, page), mut alone) = (watched_yard(), Yard::new(10).unwrap());
    run(&mut alone, 20);
    for _ in 0..10 {
        let entity = format!("entity?entity={}", watched.wolves[0]);
        for call in [
            "scene?layers=entities,paths,agents,colliders,contacts",
            "level",
            "stats",
            &entity,
            "scene?tick=15",
        ] {
            page.get(&mut watched.server, call);
        }
        run(&mut watched, 3);
        run(&mut alone, 3);
        assert_eq!(watched.server.hash(), alone.server.hash());
    }
}
