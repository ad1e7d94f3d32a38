//! Memory, as the allocator sees it. Each test counts its own thread, so its worlds have no workers.

use tickstone::ecs::{Entity, Phase, Prefab, SystemDesc, Without, World};

use crate::counting::{ALLOCATIONS, LIVE_BYTES};
use crate::support::*;

fn lone_world() -> World {
    world_with(|options| options.threads = 1)
}

#[test]
fn ten_million_spawns_with_a_thousand_alive_stay_flat() {
    let mut world = lone_world();
    let mut alive = Vec::with_capacity(1000);
    let mut churn = |rounds| {
        for _ in 0..rounds {
            world.destroy_many(&alive);
            alive.clear();
            world.spawn_many(1000, (&[Health { value: 1 }][..],), |spawned| alive.extend(spawned)).unwrap();
        }
        LIVE_BYTES.get()
    };
    let early = churn(10);
    assert_eq!(churn(9990), early);
}

#[test]
fn memory_returns_by_itself_after_mass_destruction() {
    let mut world = lone_world();
    // Large blocks keep their addresses and give up their pages, which the allocator cannot see.
    let prefab = world.spawn((Health { value: 1 }, Shield { value: 1 }, Poison { value: 1 })).unwrap();
    world.add_buffer(prefab, &[Hit { value: 1 }; 40]).unwrap();
    let mut entities = vec![Entity::NULL; 100_000];
    world.instantiate_many(prefab, &mut entities).unwrap();
    world.destroy_many(&entities);
    let peak = world.stats().memory_bytes;
    (0..130).for_each(|_| world.tick().unwrap());
    let left = world.stats().memory_bytes;
    assert!(left < peak / 10, "{left} bytes are left of {peak}");
}

#[test]
fn a_dropped_world_leaves_nothing() {
    let build = || {
        let mut world = lone_world();
        let entity = world.spawn((Health { value: 1 }, Poison { value: 1 }, Team { value: 1 })).unwrap();
        world.add_buffer(entity, &[Hit { value: 1 }; 5000]).unwrap();
        world.instantiate_many(entity, &mut [Entity::NULL; 100]).unwrap();
        world.each::<&Health>(|_| ()).unwrap();
    };
    build();
    let before = LIVE_BYTES.get();
    build();
    assert_eq!(LIVE_BYTES.get(), before);
}

#[test]
fn building_one_query_every_frame_stays_flat() {
    let mut world = lone_world();
    spawn_counted(&mut world, 10);
    let mut frames = |count| {
        for _ in 0..count {
            let mut query = world.query::<&Health, Without<Boss>>().unwrap();
            query.each(&mut world, |_| ()).unwrap();
        }
        LIVE_BYTES.get()
    };
    let early = frames(2);
    assert_eq!(frames(10_000), early);
}

#[test]
fn a_warm_tick_with_churn_allocates_nothing() {
    let mut world = lone_world();
    let prefab =
        world.spawn((Prefab {}, Health { value: 3 }, Shield { value: 1 }, Hit { value: 0 })).unwrap();
    world.instantiate_many(prefab, &mut [Entity::NULL; 200]).unwrap();
    let (living, shielded) = (world.query::<(Entity, &mut Health), ()>(), world.query::<&mut Shield, ()>());
    let desc = |name| SystemDesc::new(name, Phase::FixedUpdate).parallel();
    let age = world.add_each_system(desc("Age"), living.unwrap(), move |context, (entity, health)| {
        health.value -= 1;
        context.commands.add(entity, Poison { value: 1 });
        context.commands.append(entity, Hit { value: 1 });
        if health.value == 0 {
            context.commands.destroy(entity);
            context.commands.instantiate(prefab);
        }
    });
    age.unwrap();
    world.add_each_system(desc("Charge"), shielded.unwrap(), |_, shield| shield.value += 1).unwrap();
    (0..300).for_each(|_| world.tick().unwrap());
    let before = ALLOCATIONS.get();
    (0..300).for_each(|_| world.tick().unwrap());
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert_eq!(world.stats().entities, 201);
}
