//! Command buffers.

use tickstone::ErrorKind;
use tickstone::ecs::{Commands, Entity};

use crate::support::*;

#[test]
fn a_command_for_a_dead_entity_is_dropped_and_spares_the_slots_new_owner() {
    let mut world = new_world();
    let old = world.spawn((Health { value: 1 },)).unwrap();
    let mut commands = Commands::new();
    commands.set(old, Health { value: -1 });
    commands.add(old, Boss {});
    commands.destroy(old);

    world.destroy(old).unwrap();
    let new = world.spawn((Health { value: 2 },)).unwrap();
    assert_eq!(new.index(), old.index());
    world.play(&mut commands).unwrap();

    assert_eq!(world.stats().dropped_commands, 3);
    assert_eq!(world.get::<Health>(new).unwrap().value, 2);
    assert!(!world.has::<Boss>(new) && commands.is_empty());
}

#[test]
fn placeholders_become_entities_also_inside_values() {
    let mut world = new_world();
    let mut commands = Commands::new();
    let prey = commands.spawn((Health { value: 1 },));
    let hunter = commands.spawn((Target { entity: prey },));
    commands.add(prey, Target { entity: hunter });

    let &[prey, hunter] = world.play(&mut commands).unwrap() else { panic!("two spawns") };
    assert_eq!(world.get::<Target>(hunter).unwrap().entity, prey);
    assert_eq!(world.get::<Target>(prey).unwrap().entity, hunter);
}

#[test]
fn a_placeholder_is_no_entity_outside_its_buffer() {
    let mut world = new_world();
    spawn_counted(&mut world, 4);
    let placeholder: Entity = Commands::new().spawn(());
    assert!(!world.is_alive(placeholder));
    assert!(world.destroy(placeholder).is_err());
    assert_eq!(world.stats().entities, 4);
}

#[test]
fn a_command_that_cannot_be_done_is_explained_and_the_rest_are_played() {
    let mut world = new_world();
    let entity = world.spawn(()).unwrap();
    let mut commands = Commands::new();
    commands.append(entity, Hit { value: 1 });
    commands.add(entity, Boss {});
    world.play(&mut commands).unwrap();
    assert!(world.has::<Boss>(entity));
    assert!(world.last_command_failure().unwrap().message().contains("Hit"));
}

#[test]
fn changes_made_during_a_query_skip_no_entity_and_repeat_none() {
    let mut world = new_world();
    let entities = spawn_counted(&mut world, 1000);
    let mut query = world.query::<(Entity, &mut Health), ()>().unwrap();
    query
        .par_each(&mut world, |context, (entity, health)| {
            match health.value % 4 {
                0 => context.commands.destroy(entity),
                1 => context.commands.add(entity, Boss {}),
                2 => context.commands.remove::<Health>(entity),
                _ => drop(context.commands.spawn((Health { value: -1 },))),
            }
            health.value += 10_000;
        })
        .unwrap();

    for (index, &entity) in (0..).zip(&entities) {
        assert_eq!(world.is_alive(entity), index % 4 != 0);
        assert_eq!(world.has::<Boss>(entity), index % 4 == 1);
        let health = world.get::<Health>(entity).ok().map(|health| health.value);
        assert_eq!(health, (index % 2 == 1).then_some(index + 10_000));
    }
    let mut newcomers = 0;
    world.each::<&Health>(|health| newcomers += usize::from(health.value == -1)).unwrap();
    assert_eq!(newcomers, 250);
}

#[test]
fn a_placeholder_of_an_earlier_recording_names_nothing() {
    let mut world = new_world();
    let mut commands = Commands::new();
    let old = commands.spawn(());
    world.play(&mut commands).unwrap();

    let hunter = commands.spawn((Target { entity: old },));
    commands.spawn((Target { entity: hunter },));
    let &[hunter, second] = world.play(&mut commands).unwrap() else { panic!("two spawns") };
    assert_eq!(world.get::<Target>(hunter).unwrap().entity, Entity::NULL);
    assert_eq!(world.get::<Target>(second).unwrap().entity, hunter);

    commands.spawn(());
    commands.destroy(old);
    assert_fails(world.play(&mut commands), ErrorKind::InvalidArgument, "until that is played or cleared");
    assert_eq!(world.stats().entities, 3);
}
