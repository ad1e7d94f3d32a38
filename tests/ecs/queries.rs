//! Queries: spans, filters and the changed filter.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickstone::ErrorKind;
use tickstone::ecs::{Changed, Entity, Query, With, World};
use tickstone::schema::Component;

use crate::support::*;

#[test]
fn a_table_is_one_span_until_a_toggle_splits_it() {
    let mut world = new_world();
    let entities = spawn_counted(&mut world, 300);
    entities.iter().for_each(|&entity| world.add(entity, Shield { value: 0 }).unwrap());
    let mut query = world.query::<(&Health,), With<Shield>>().unwrap();
    let mut lengths = |world: &mut World| {
        let mut lengths = Vec::new();
        query.spans(world, |(healths,)| lengths.push(healths.len())).unwrap();
        lengths
    };
    assert_eq!(lengths(&mut world), [300]);
    world.set_enabled::<Shield>(entities[100], false).unwrap();
    assert_eq!(lengths(&mut world), [100, 199]);
}

#[test]
fn a_query_finds_tables_made_after_it() {
    let mut world = new_world();
    let query = world.query::<&Health, ()>().unwrap();
    assert_eq!(query.count(&mut world).unwrap(), 0);
    world.spawn((Health { value: 1 }, Boss {})).unwrap();
    world.spawn((Health { value: 1 }, Armour { value: 1 })).unwrap();
    world.spawn((Armour { value: 1 },)).unwrap();
    assert_eq!(query.count(&mut world).unwrap(), 2);
}

#[test]
fn a_query_that_would_alias_is_refused() {
    let mut world = new_world();
    assert_fails(world.query::<(&mut Health, &Health), ()>().map(drop), ErrorKind::InvalidArgument, "Health");
    assert_fails(world.query::<&mut Team, ()>().map(drop), ErrorKind::InvalidArgument, "Team");
}

#[test]
fn a_query_of_another_world_is_refused() {
    let (mut home, mut away) = (new_world(), new_world());
    let mut query = home.query::<&mut Health, ()>().unwrap();
    away.spawn((Boss {},)).unwrap();
    away.query::<&Boss, ()>().unwrap();
    assert!(query.each(&mut away, |_| panic!("it read another type's memory")).is_err());
}

#[test]
fn a_panic_in_a_query_leaves_the_world_usable() {
    let mut world = new_world();
    let entities = spawn_counted(&mut world, 2);
    assert!(catch_unwind(AssertUnwindSafe(|| world.each::<&Health>(|_| panic!("a bug")))).is_err());
    world.destroy(entities[0]).unwrap();
    assert!(!world.is_alive(entities[0]), "nothing is deferred any more");
}

fn changed<T: Component>(query: &mut Query<Entity, Changed<T>>, world: &mut World) -> Vec<Entity> {
    let mut entities = Vec::new();
    query.each(world, |entity| entities.push(entity)).unwrap();
    entities
}

fn check_changed_filter<T: Component>(value: T) {
    let mut world = new_world();
    let entities = spawn_counted(&mut world, 1000);
    entities.iter().for_each(|&entity| world.add(entity, value).unwrap());
    let mut query = world.query::<Entity, Changed<T>>().unwrap();
    assert_eq!(changed(&mut query, &mut world).len(), 1000);
    world.each::<&T>(|_| ()).unwrap();
    assert_eq!(changed(&mut query, &mut world), []);

    world.get_mut::<T>(entities[999]).unwrap();
    let seen = changed(&mut query, &mut world);
    assert!(seen.contains(&entities[999]) && seen.len() <= 64, "{}", seen.len());

    // The last row moves into the gap, and then to another table, and takes its change along.
    world.set(entities[999], value).unwrap();
    world.destroy(entities[0]).unwrap();
    assert!(changed(&mut query, &mut world).contains(&entities[999]));
    world.set(entities[500], value).unwrap();
    world.add(entities[500], Boss {}).unwrap();
    assert!(changed(&mut query, &mut world).contains(&entities[500]));

    world.each::<&mut T>(|_| ()).unwrap();
    assert_eq!(changed(&mut query, &mut world).len(), 999);
}

#[test]
fn the_changed_filter_misses_no_write_in_any_storage() {
    check_changed_filter(Armour { value: 1 });
    check_changed_filter(Shield { value: 1 });
    check_changed_filter(Poison { value: 1 });
}

#[test]
fn a_query_does_not_see_its_own_writes_as_changes() {
    let mut world = new_world();
    spawn_counted(&mut world, 10);
    let mut query = world.query::<&mut Health, Changed<Health>>().unwrap();
    let mut visits = 0;
    for _ in 0..3 {
        query.each(&mut world, |_| visits += 1).unwrap();
    }
    assert_eq!(visits, 10);
}
