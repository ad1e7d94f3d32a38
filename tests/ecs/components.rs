//! Entities, and each kind of component.

use tickstone::ErrorKind;
use tickstone::ecs::{BufferMut, Entity, EventKind, Rotation};
use tickstone::schema::{ComponentDesc, Field, FieldType, Quat, Storage};

use crate::support::*;

#[test]
fn a_handle_stays_dead_however_often_its_slot_is_reused() {
    let mut world = new_world();
    let first = world.spawn((Health { value: 0 },)).unwrap();
    world.destroy(first).unwrap();
    for value in 1..=100_000 {
        let next = world.spawn((Health { value },)).unwrap();
        assert_eq!(next.index(), first.index());
        assert!(!world.is_alive(first));
        world.destroy(next).unwrap();
    }
    assert_fails(world.get::<Health>(first), ErrorKind::DeadEntity, &first.to_string());
}

#[test]
fn a_handle_stays_dead_after_its_memory_is_given_back() {
    let mut world = new_world();
    let old = spawn_counted(&mut world, 5000);
    world.destroy_many(&old);
    world.trim().unwrap();
    spawn_counted(&mut world, 5000);
    assert!(!old.iter().any(|&entity| world.is_alive(entity)));
}

#[test]
fn made_up_handles_are_dead() {
    let mut world = new_world();
    let real = world.spawn(()).unwrap();
    for bits in [0, u64::MAX, u64::from(real.index()), real.to_bits() + 1, real.to_bits() + (1 << 32)] {
        let entity = Entity::from_bits(bits);
        assert_eq!(world.add(entity, Boss {}).unwrap_err().kind(), ErrorKind::DeadEntity);
        assert_eq!(world.destroy(entity).unwrap_err().kind(), ErrorKind::DeadEntity);
    }
    assert!(world.is_alive(real) && !world.has::<Boss>(real));
}

#[test]
fn a_missing_component_is_named() {
    let mut world = new_world();
    let entity = world.spawn((Boss {},)).unwrap();
    assert!(world.has::<Boss>(entity));
    assert_fails(world.get::<Health>(entity), ErrorKind::NotFound, "Health");
    assert_fails(world.set(entity, Poison { value: 1 }), ErrorKind::NotFound, "Poison");
    assert_fails(world.set_enabled::<Boss>(entity, false), ErrorKind::InvalidArgument, "Boss");
}

#[test]
fn a_disabled_component_keeps_its_value_across_tables() {
    let mut world = new_world();
    let entity = world.spawn((Shield { value: 7 },)).unwrap();
    world.set_enabled::<Shield>(entity, false).unwrap();
    world.add(entity, Boss {}).unwrap();
    assert!(!world.has::<Shield>(entity));
    world.set_enabled::<Shield>(entity, true).unwrap();
    assert_eq!(world.get::<Shield>(entity).unwrap().value, 7);
}

#[test]
fn a_singleton_has_one_holder() {
    let mut world = new_world();
    assert_fails(world.singleton::<Score>(), ErrorKind::NotFound, "Score");
    let holder = world.set_singleton(Score { value: 1 }).unwrap();
    assert_eq!(world.set_singleton(Score { value: 2 }).unwrap(), holder);
    world.singleton_mut::<Score>().unwrap().value += 1;

    assert!(world.spawn((Health { value: 1 }, Score { value: 9 })).unwrap_err().message().contains("Score"));
    assert!(world.instantiate(holder).unwrap_err().message().contains("Score"));
    assert_eq!((world.stats().entities, world.singleton::<Score>().unwrap().value), (1, 3));

    world.destroy(holder).unwrap();
    assert!(world.singleton::<Score>().is_err());
}

#[test]
fn a_shared_value_groups_entities() {
    let mut world = new_world();
    let entities = spawn_counted(&mut world, 9);
    for (index, &entity) in (0..).zip(&entities) {
        world.add(entity, Team { value: index % 3 }).unwrap();
    }
    world.set(entities[0], Team { value: 1 }).unwrap();
    let mut healths_of = |value| {
        let query = world.query::<(&Health, &Team), ()>().unwrap();
        let mut query = query.with_shared(&mut world, Team { value }).unwrap();
        let mut healths = Vec::new();
        query.each(&mut world, |(health, _)| healths.push(health.value)).unwrap();
        healths.sort_unstable();
        healths
    };
    assert_eq!(healths_of(0), [3, 6]);
    assert_eq!(healths_of(1), [0, 1, 4, 7]);
    assert!(healths_of(5).is_empty());
    assert!(world.get_mut::<Team>(entities[0]).is_err(), "a write would reach the whole group");
}

#[test]
fn ever_new_shared_values_do_not_use_up_tables() {
    let mut world = new_world();
    let entity = world.spawn((Health { value: 1 },)).unwrap();
    for value in 0..70_000 {
        world.add(entity, Team { value }).unwrap();
        world.tick().unwrap();
    }
    assert!(world.stats().tables < 100);
    assert_eq!(world.get::<Team>(entity).unwrap().value, 69_999);
}

#[test]
fn buffers_grow_and_follow_their_entity() {
    let mut world = new_world();
    let entities = spawn_counted(&mut world, 3);
    for &entity in &entities {
        world.add_buffer::<Hit>(entity, &[]).unwrap();
    }
    for round in 0..500 {
        let push = |(health, mut hits): (&Health, tickstone::ecs::BufferWriter<'_, Hit>)| {
            hits.push(Hit { value: health.value * 1000 + round }).unwrap();
        };
        world.each::<(&Health, BufferMut<Hit>)>(push).unwrap();
    }
    world.destroy(entities[0]).unwrap();
    world.add(entities[2], Boss {}).unwrap();
    let copy = world.instantiate(entities[2]).unwrap();
    assert_eq!(world.buffer_mut::<Hit>(entities[2]).unwrap().pop(), Some(Hit { value: 2499 }));
    world.trim().unwrap();

    let values =
        |entity| world.buffer::<Hit>(entity).unwrap().iter().map(|hit| hit.value).collect::<Vec<_>>();
    assert_eq!(values(entities[1]), (1000..1500).collect::<Vec<_>>());
    assert_eq!(values(entities[2]), (2000..2499).collect::<Vec<_>>());
    assert_eq!(values(copy), (2000..2500).collect::<Vec<_>>());
}

#[test]
fn two_thousand_types_work_in_every_storage() {
    let mut world = new_world();
    let storages = [Storage::Table, Storage::Toggle, Storage::Sparse];
    let register = |index: usize| {
        let desc = ComponentDesc::new(format!("Type{index}"), 8, 8).storage(storages[index % 3]);
        world.register_component(desc.field(Field::new("value", u64::kind(), 0))).unwrap()
    };
    let components: Vec<_> = (0..2048).map(register).collect();
    let entities = spawn_counted(&mut world, 64);
    for (index, &component) in components.iter().enumerate() {
        world.add_bytes(entities[index % 64], component, &(index as u64).to_ne_bytes()).unwrap();
    }
    world.destroy(entities[0]).unwrap();
    let reused = world.spawn(()).unwrap();
    assert_eq!(world.components_of(reused).unwrap().count(), 0);
    for (index, &component) in components.iter().enumerate().filter(|(index, _)| index % 64 != 0) {
        assert_eq!(world.get_bytes(entities[index % 64], component).unwrap(), (index as u64).to_ne_bytes());
        assert!(!world.has_by_id(entities[(index + 1) % 64], component));
    }
}

#[test]
fn a_bad_description_is_refused_with_its_cause() {
    let mut world = new_world();
    let number = |name, offset| Field::new(name, u32::kind(), offset);
    let base = || ComponentDesc::new("Odd", 8, 4);
    for (desc, naming) in [
        (ComponentDesc::new("", 4, 4), "name"),
        (ComponentDesc::new("Odd", 6, 3), "align"),
        (base().field(number("late", 8)), "late"),
        (base().field(number("first", 0)).field(number("over", 0)), "over"),
        (base().field(number("twice", 0)).field(number("twice", 4)), "twice"),
    ] {
        assert_fails(world.register_component(desc), ErrorKind::InvalidArgument, naming);
    }
    let id = world.register_component(base()).unwrap();
    assert_eq!(world.register_component(base()).unwrap(), id);
    assert!(world.register_component(base().storage(Storage::Sparse)).unwrap_err().message().contains("Odd"));

    let entity = world.spawn(()).unwrap();
    assert_fails(world.add_bytes(entity, id, &[0; 3]), ErrorKind::InvalidArgument, "Odd");
    assert!(!world.has_by_id(entity, id));
}

#[test]
fn no_value_means_the_default() {
    let mut world = new_world();
    let mut entity = Entity::NULL;
    let no_rotations: &[Rotation] = &[];
    world.spawn_many(1, (no_rotations,), |spawned| entity = spawned[0]).unwrap();
    assert_eq!(world.get::<Rotation>(entity).unwrap().value, Quat::IDENTITY);
    let two = [Health { value: 1 }; 2];
    assert_fails(world.spawn_many(3, (&two[..],), |_| ()), ErrorKind::InvalidArgument, "Health");
    assert_eq!(world.stats().entities, 1);
}

#[test]
fn a_removal_event_carries_the_last_value() {
    let mut world = new_world();
    let health = world.register::<Health>().unwrap();
    let (early, late) = (world.observe(health).unwrap(), world.observe(health).unwrap());
    let entity = world.spawn((Health { value: 1 },)).unwrap();
    assert_eq!(world.read_events(early).unwrap().as_slice().len(), 1);
    world.set(entity, Health { value: 2 }).unwrap();
    world.destroy(entity).unwrap();

    let events = world.read_events(late).unwrap();
    let kinds: Vec<_> = events.as_slice().iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::Added, EventKind::Removed]);
    assert_eq!([events.value(0), events.value(1)], [Some(Health { value: 1 }), Some(Health { value: 2 })]);
    assert_eq!(world.read_events(early).unwrap().as_slice().len(), 1);

    world.stop_observing(early).unwrap();
    assert_eq!(world.read_events(early).err().unwrap().kind(), ErrorKind::InvalidHandle);
}
