//! Pausing, stepping, and the history.

use std::time::Duration;

use tickstone::net::transport::ClientState;

use crate::support::*;

/// A world whose one entity has as much gold as ticks have run.
fn counting() -> (World, Entity) {
    let mut world = empty_world().unwrap();
    let (entity, purses) =
        (world.spawn((Purse { gold: 0 },)).unwrap(), world.query::<&mut Purse, ()>().unwrap());
    world
        .add_each_system(SystemDesc::new("Earn", Phase::FixedUpdate), purses, |_, purse| purse.gold += 1)
        .unwrap();
    (world, entity)
}

/// While a world is paused each frame is recorded, however slow the machine.
fn step(page: &Page, world: &mut World, ticks: u32) {
    for _ in 0..ticks {
        page.post(world, "control", json!({ "step": 1 }));
        world.update(TICK).unwrap();
    }
}

#[test]
fn a_paused_world_runs_only_the_ticks_that_are_stepped_and_owes_none_afterwards() {
    let (mut world, entity) = counting();
    let page = Page::open(&mut world);
    let gold_after = |world: &mut World, control: Value| {
        page.post(world, "control", control);
        (0..10).for_each(|_| world.update(TICK).unwrap());
        world.get::<Purse>(entity).unwrap().gold
    };
    assert_eq!(gold_after(&mut world, json!({ "paused": true })), 0);
    assert!(world.inspector().unwrap().is_paused);
    assert_eq!(gold_after(&mut world, json!({ "step": 3 })), 3);
    assert_eq!(gold_after(&mut world, json!({ "paused": false })), 13);
    assert_refused(
        page.call(&mut world, "control", Some(&json!({ "pause": true }))),
        400,
        "no control 'pause'",
    );
    assert_refused(
        page.call(&mut world, "control", Some(&json!({ "paused": true, "seek": 1 }))),
        409,
        "only a replay",
    );
    assert_eq!(gold_after(&mut world, json!({})), 23);
}

#[test]
fn a_pause_and_the_history_end_when_the_page_has_gone() {
    let (mut world, _) = counting();
    let page = Page::open_with(&mut world, |options| options.idle_timeout = Duration::from_millis(200));
    assert_eq!(page.post(&mut world, "control", json!({ "paused": true }))["paused"], true);
    wait_until(|| world.update(TICK).map(|()| world.time().tick > 0).unwrap());
    assert!(!world.inspector().unwrap().is_watched);
    (0..5).for_each(|_| world.tick().unwrap());
    assert_refused(page.call(&mut world, "scene?tick=4", None), 404, "not in the history");
}

#[test]
fn clients_outlast_a_long_pause_of_their_server_and_follow_it_again() {
    let (mut yard, page) = watched_yard();
    page.post(&mut yard.server, "control", json!({ "paused": true }));
    run(&mut yard, 30 * TICK_RATE as usize);
    assert_eq!((yard.server.time().tick, yard.server.clients().count()), (20, 2));
    page.post(&mut yard.server, "control", json!({ "paused": false }));
    run(&mut yard, 3 * TICK_RATE as usize);
    let (client, now) = (&mut yard.clients[0], yard.server.time().tick);
    assert_eq!(client.client_state(), Some(ClientState::Connected));
    assert!(
        client.time().tick.abs_diff(now) < 10,
        "the client is at {}, and the server at {now}",
        client.time().tick
    );
    assert!(client.net_stats(None).unwrap().newest_tick.abs_diff(now) < 3);

    let own = Page::open(client);
    assert_refused(own.call(client, "control", Some(&json!({ "paused": true }))), 409, "pause the server");
}

#[test]
fn the_past_is_read_without_the_game_and_has_what_was_destroyed_since() {
    let (mut world, entity) = counting();
    let page = Page::open(&mut world);
    step(&page, &mut world, 8);
    world.destroy(entity).unwrap();
    world.spawn((Weather { wind: Vec2::new(1.0, 2.0) },)).unwrap();
    step(&page, &mut world, 2);
    for tick in [3, 8, 0, 5] {
        let (status, details) =
            parse(&page.exchange(&page.request(&format!("entity?entity={entity}&tick={tick}"), None)));
        assert_eq!(
            (status, &named(&details["components"], "Purse")["value"]),
            (200, &json!({ "Gold": tick }))
        );
    }
    assert_refused(page.call(&mut world, &format!("entity?entity={entity}&tick=9"), None), 404, "destroyed");
    assert_eq!(page.get(&mut world, "entities?singletons=true&tick=9")["total"], 1);
    assert_eq!(world.time().tick, 10);
}

#[test]
fn a_past_tick_of_a_whole_game_looks_as_it_did() {
    let (mut yard, page) = watched_yard();
    step(&page, &mut yard.server, 1);
    let calls = [
        "scene?layers=entities,paths,agents,colliders,contacts,projectiles,interest".to_owned(),
        "level?".to_owned(),
        format!("entity?entity={}", yard.heroes[0]),
        format!("entity?entity={}", yard.wolves[0]),
    ];
    let look = |world: &mut World, query: &str| {
        calls.each_ref().map(|call| {
            let mut answer = page.get(world, &format!("{call}{query}"));
            // It is not kept who was sent an entity, which bodies slept, or in what order the level's boxes were.
            if let Some(colliders) = answer.pointer_mut("/lines/colliders") {
                *colliders = unpack::<[u32; 7]>(colliders).iter().map(|line| json!(line[..6])).collect();
            }
            (answer["network"], answer["level"]) = (Value::Null, answer["level"]["version"].take());
            answer
        })
    };
    let then = look(&mut yard.server, "");
    step(&page, &mut yard.server, 10);
    assert_ne!(look(&mut yard.server, "")[0], then[0]);
    assert_eq!(look(&mut yard.server, "&tick=21"), then);
}

#[test]
fn the_history_keeps_to_its_length_and_memory_and_stays_while_it_is_held() {
    let span = |page: &Page, world: &mut World| page.get(world, "status")["history"].take();
    let (mut world, _) = counting();
    let page = Page::open_with(&mut world, |options| options.history = Duration::from_secs(1));
    step(&page, &mut world, 40);
    assert_eq!(span(&page, &mut world), json!({ "first": 10, "last": 40 }));
    page.post(&mut world, "control", json!({ "held": true, "paused": false }));
    (0..100).for_each(|_| world.tick().unwrap());
    assert_eq!(span(&page, &mut world), json!({ "first": 10, "last": 40 }));
    page.post(&mut world, "control", json!({ "held": false }));
    assert_eq!(span(&page, &mut world), json!({ "first": 140, "last": 140 }));

    world.stop_inspector().unwrap();
    let (save, page) =
        (world.save().unwrap(), Page::open_with(&mut world, |options| options.history_bytes = 2000));
    step(&page, &mut world, 40);
    let kept = 181 - span(&page, &mut world)["first"].as_u64().unwrap();
    assert!((2..=2000 / save.len() as u64).contains(&kept), "{kept} saves of {} bytes", save.len());
    world.restore(&save).unwrap();
    assert_eq!(
        span(&page, &mut world),
        json!({ "first": 140, "last": 140 }),
        "a restore undoes what followed it"
    );
}
