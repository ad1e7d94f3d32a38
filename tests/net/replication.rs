use ChangeKind::*;

use crate::support::*;

fn health(value: i32) -> Health {
    Health { value }
}

#[test]
fn spawns_adds_changes_removals_and_despawns_arrive() {
    let mut game = Match::pair(game, link(0, 0.0));
    let entity = game.server.spawn((Thing {}, at(1.0, 2.0, 3.004))).unwrap();
    game.step();
    assert_eq!(game.seen::<Position>(entity), Some(at(1.0, 2.0, 3.0)));
    assert!(game.clients[0].has::<Remote>(game.copy(0, entity).unwrap()));

    game.server.add_all(entity, (health(5), Shield { strength: 2 })).unwrap();
    game.step();
    game.server.set(entity, health(4)).unwrap();
    game.server.set_enabled::<Shield>(entity, false).unwrap();
    game.step();
    let copy = game.copy(0, entity).unwrap();
    assert_eq!(game.seen(entity), Some(health(4)));
    assert_eq!(
        (game.clients[0].has::<Shield>(copy), game.seen(entity)),
        (false, Some(Shield { strength: 2 }))
    );
    assert_eq!(game.clients[0].state_tick(copy), Some(game.server.time().tick));
    let (change, old) = game.clients[0].changes.last().unwrap();
    assert_eq!((change.kind, change.fields, &old[..]), (Changed, 1, &5i32.to_le_bytes()[..]));

    game.server.remove::<Health>(entity).unwrap();
    game.step();
    game.server.destroy(entity).unwrap();
    game.step();
    assert!(!game.clients[0].is_alive(copy));
    assert_eq!(game.clients[0].change_kinds::<Health>(), [Added, Changed, Removed]);
    assert_eq!(game.clients[0].change_kinds::<Thing>(), [Spawned, Despawned]);
}

#[test]
fn what_rests_costs_nothing() {
    let mut game = Match::pair(game, link(100, 0.0));
    let entities: Vec<_> =
        (0..300).map(|index| game.server.spawn((Thing {}, at(index as f32, 0.0, 0.0))).unwrap()).collect();
    for tick in 0..30 {
        entities
            .iter()
            .for_each(|&entity| game.server.get_mut::<Position>(entity).unwrap().value.y = tick as f32);
        game.step();
    }
    game.run(20);
    let before = game.server.stats().state_bytes;
    // Writing the same value, or less than a step, is no change.
    entities.iter().for_each(|&entity| game.server.get_mut::<Position>(entity).unwrap().value.y += 0.001);
    game.run(20);
    assert!(before > 0 && game.is_in_step(0));
    assert_eq!(game.server.stats().state_bytes, before);
}

#[test]
fn a_reference_is_null_until_its_target_arrives() {
    let mut game = Match::pair(game, link(0, 0.0));
    // The client's entities are numbered otherwise than the server's.
    (0..5).for_each(|_| drop(game.clients[0].spawn((health(0),))));
    let target = game.server.spawn((health(7),)).unwrap();
    let hunter = game.server.spawn((Thing {}, Target { entity: target })).unwrap();
    for _ in 0..10 {
        game.server.spawn((Thing {},)).unwrap();
        game.step();
        assert_eq!(game.seen(hunter), Some(Target { entity: Entity::NULL }));
    }
    game.server.add(target, Thing {}).unwrap();
    game.step();
    assert_eq!(game.clients[0].get(game.seen::<Target>(hunter).unwrap().entity), Ok(&health(7)));

    game.server.destroy(target).unwrap();
    game.server.spawn((Thing {},)).unwrap();
    game.step();
    assert_eq!(game.seen(hunter), Some(Target { entity: Entity::NULL }));
}

#[test]
fn changes_are_listed_once_both_ends_of_a_cycle_are_applied() {
    let mut game = Match::new(game, open());
    let [a, b] = [0, 1].map(|_| game.server.spawn((Thing {},)).unwrap());
    game.server.add(a, Target { entity: b }).unwrap();
    game.server.add(b, Target { entity: a }).unwrap();
    game.start_joining(1, link(0, 0.0));
    game.run_until(|game| !game.clients[0].changes.is_empty());
    let client = &game.clients[0];
    assert_eq!(client.change_kinds::<Target>(), [Added, Added]);
    for (change, _) in &client.changes {
        let other = client.get::<Target>(change.entity).unwrap().entity;
        assert!(other != change.entity && client.get::<Target>(other).unwrap().entity == change.entity);
    }
}

#[test]
fn one_tick_bullets_leave_nothing_behind() {
    let mut game = Match::pair(game, rough_link(0.3));
    for tick in 0..600 {
        let bullets: Vec<_> =
            (0..tick % 4).map(|_| game.server.spawn((Thing {}, health(tick))).unwrap()).collect();
        game.step();
        game.server.destroy_many(&bullets);
    }
    game.run(120);
    let kinds = game.clients[0].change_kinds::<Thing>();
    assert!(kinds.len() > 200, "{}", kinds.len());
    assert_eq!(kinds.iter().filter(|&&kind| kind == Spawned).count() * 2, kinds.len());
    assert_eq!((game.clients[0].world.stats().entities, game.clients[0].ending()), (0, None));
}

#[test]
fn a_change_arrives_after_a_long_rest_near_the_largest_tick() {
    fn bare(world: &mut World) -> Result<()> {
        let (thing, health) = (world.register::<Thing>()?, world.register::<Health>()?);
        world.register_replicator(ReplicatorDesc::new(thing).components([health]))
    }
    let mut game = Match::from_tick(bare, open(), (1 << 62) - 100);
    let entity = game.server.spawn((Thing {}, health(1))).unwrap();
    game.join(1, link(40, 0.0));
    // Frames of seven ticks, so that it takes few.
    (0..10_000).for_each(|_| game.step_by(7.0 * TICK));
    game.server.set(entity, health(2)).unwrap();
    game.run(10);
    assert!(game.clients[0].time().tick > (1 << 62) + 69_900);
    assert_eq!(game.seen(entity), Some(health(2)));
}

/// The server's datagrams for some states, which are all written against the one before them.
fn intercepted(values: std::ops::RangeInclusive<i32>) -> (Match, Entity, Vec<Vec<Vec<u8>>>) {
    let mut game = Match::pair(game, link(0, 0.0));
    let entity = game.server.spawn((Thing {}, health(values.start() - 1))).unwrap();
    game.run(10);
    let intercept = |value| game.server.set(entity, health(value)).map(|()| game.intercept()).unwrap();
    let sent = values.map(intercept).collect();
    (game, entity, sent)
}

#[test]
fn deltas_from_one_baseline_apply_in_any_order_and_twice() {
    for order in [[3, 5, 3, 5], [5, 3, 5, 3]] {
        let (mut game, entity, sent) = intercepted(2..=5);
        for value in order {
            game.hand_over(&sent[value - 2]);
            game.intercept();
        }
        assert_eq!(game.seen(entity), Some(health(5)));
    }
}

#[test]
fn a_delta_decodes_against_the_older_of_two_that_arrived_together() {
    let (mut game, entity, sent) = intercepted(7..=10);
    game.hand_over(&sent[0]);
    game.intercept();
    // The ack of 7 is on its way; none gets through from here on.
    game.lines[0].is_up_cut = true;
    game.hand_over(&sent[3]);
    game.server.set(entity, health(11)).unwrap();
    game.step();
    assert_eq!((game.seen(entity), game.clients[0].ending()), (Some(health(11)), None));
}

#[test]
fn rotations_and_the_ends_of_ranges_round_trip() {
    let mut game = Match::pair(game, link(0, 0.0));
    let entity = game.server.spawn((Thing {}, at(0.0, 0.0, 0.0), Rotation::default(), health(0))).unwrap();
    let axes = [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)];
    for (axis, degrees) in
        axes.into_iter().flat_map(|axis| [0.0f32, 90.0, -90.0, 180.0].map(|degrees| (axis, degrees)))
    {
        let value = Quat::from_axis_angle(axis, degrees.to_radians());
        game.server.set(entity, Rotation { value }).unwrap();
        game.step();
        let [sent, seen] = [value, game.seen::<Rotation>(entity).unwrap().value]
            .map(tickstone::bytemuck::cast::<_, [f32; 4]>);
        assert!(
            sent.iter()
                .zip(seen)
                .all(|(&sent, seen)| (sent - seen).abs() <= 0.0005 && (sent != 0.0 || seen == 0.0))
        );
    }
    for value in [i32::MIN, i32::MAX, 0, i32::MAX, i32::MIN, -1, i32::MIN] {
        game.server.set(entity, health(value)).unwrap();
        game.step();
        assert_eq!(game.seen(entity), Some(health(value)));
    }
    game.server.set(entity, at(21_474_836.0, -21_474_836.0, 0.0)).unwrap();
    game.step();
    assert_eq!(
        (game.seen(entity), game.server.stats().clamped_values),
        (Some(at(21_474_836.0, -21_474_836.0, 0.0)), 0)
    );
    game.server.set(entity, at(1e9, f32::NEG_INFINITY, f32::NAN)).unwrap();
    game.step();
    assert_eq!(game.seen(entity), Some(at(21_474_836.0, -21_474_836.0, 0.0)));
    assert_eq!((game.server.stats().clamped_values, game.server.stats().nan_values), (2, 1));
}

#[test]
fn a_late_join_of_ten_thousand_converges_under_loss() {
    let mut game = Match::new(game, open());
    for index in 0..10_000 {
        let random = |channel| RandomStream::new(0, 0, index, channel).next_f32() * 1000.0;
        game.server.spawn((Thing {}, at(random(0), random(1), random(2)), health(index as i32))).unwrap();
    }
    game.run(5);
    game.join(1, link(100, 0.05));
    game.run_until(|game| game.clients[0].world.stats().entities == 10_000);
    assert!(game.is_in_step(0));
    assert!((1000..=1200).contains(&game.longest_datagram), "{}", game.longest_datagram);
}

#[test]
fn a_component_that_is_removed_and_added_in_one_tick_is_seen_to_be() {
    let mut game = Match::pair(game, link(0, 0.0));
    let entity = game.server.spawn((Thing {}, health(1))).unwrap();
    game.step();
    game.server.remove::<Health>(entity).unwrap();
    game.server.add(entity, health(1)).unwrap();
    game.step();
    assert_eq!(game.clients[0].change_kinds::<Health>(), [Added, Removed, Added]);
}

#[test]
fn parents_follow_and_can_swap_places() {
    let mut game = Match::pair(game, link(0, 0.0));
    let [a, b] = [0, 1].map(|_| game.server.spawn((Thing {},)).unwrap());
    game.server.set_parent(a, b).unwrap();
    game.step();
    assert_eq!(game.seen::<Parent>(a).map(|parent| parent.value), game.copy(0, b));
    game.server.set_parent(a, Entity::NULL).unwrap();
    game.server.set_parent(b, a).unwrap();
    game.run(2);
    assert!(game.is_in_step(0));
    game.server.set_visibility(a, None, Visibility::Hidden).unwrap();
    game.step();
    assert!(game.copy(0, b).is_some() && game.is_in_step(0));
}

#[test]
fn a_singleton_replaces_the_stand_in_of_a_client() {
    tickstone::component! { pub struct Score [storage(Storage::Singleton)] { pub points: u32 [networked] } }
    let mut game = Match::pair(
        |world| world.register::<Score>().and_then(|id| world.register_replicator(ReplicatorDesc::new(id))),
        link(0, 0.0),
    );
    game.clients[0].set_singleton(Score { points: 0 }).unwrap();
    for points in [3, 4] {
        game.server.set_singleton(Score { points }).unwrap();
        game.step();
        assert_eq!(game.clients[0].singleton(), Ok(&Score { points }));
    }
}

#[test]
fn an_entity_can_change_its_replicator() {
    let mut game = Match::pair(game, rough_link(0.2));
    let entity = game.server.spawn((Thing {}, health(1))).unwrap();
    for round in 0..100 {
        let (from, to) =
            (game.server.component_id::<Thing>().unwrap(), game.server.component_id::<Player>().unwrap());
        let (from, to) = if round % 2 == 0 { (from, to) } else { (to, from) };
        game.server.remove_by_id(entity, from).and(game.server.add_bytes(entity, to, &[])).unwrap();
        game.run(round % 3 + 1);
        assert!(game.clients[0].world.stats().entities <= 1);
    }
    game.run(60);
    assert!(game.is_in_step(0));
}

#[test]
fn the_traffic_of_each_field_adds_up_on_both_sides() {
    let mut game = Match::pair(game, link(0, 0.0));
    let entity = game.server.spawn((Thing {}, at(0.0, 0.0, 0.0), health(0))).unwrap();
    for tick in 0..50 {
        game.server.set(entity, at((tick * tick * 37 % 101) as f32, 0.0, 0.0)).unwrap();
        game.step();
    }
    let rows = game.server.traffic(Some(1)).unwrap();
    assert_eq!(rows.iter().map(|row| row.bits).sum::<u64>(), game.server.stats().state_bytes * 8);
    let fields: Vec<_> = rows.iter().map(|row| (row.component, row.field.as_str())).collect();
    assert_eq!(
        fields,
        [
            (game.server.component_id::<Thing>().unwrap(), ""),
            (game.server.component_id::<Position>().unwrap(), "Value")
        ]
    );
    assert_eq!(game.clients[0].traffic(None).unwrap(), rows);
    assert_fails(game.server.traffic(Some(2)), ErrorKind::NotFound, "client 2");
}
