//! Frames, the order of systems, and threads.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use tickstone::ErrorKind;
use tickstone::ecs::{Buffer, Entity, Phase, RandomKey, StepKind, SystemDesc, World};

use crate::support::*;

type Log = Arc<Mutex<Vec<String>>>;

fn fixed(name: &str) -> SystemDesc {
    SystemDesc::new(name, Phase::FixedUpdate)
}

fn add_logger(world: &mut World, log: &Log, desc: SystemDesc) -> tickstone::Result<()> {
    let (log, name) = (log.clone(), desc.name.clone());
    let run = move |_: &mut World| {
        log.lock().unwrap().push(name.clone());
        Ok(())
    };
    world.add_system(desc, run).map(drop)
}

fn take(log: &Log) -> String {
    std::mem::take(&mut *log.lock().unwrap()).join(" ")
}

#[test]
fn systems_run_by_constraint_then_number_then_registration() {
    let (mut world, log) = (new_world(), Log::default());
    let draw = SystemDesc::new("draw", Phase::Update).order(-9);
    let descs =
        [draw, fixed("c").order(-1).after("b"), fixed("b"), fixed("d"), fixed("a").order(-2).before("b")];
    descs.into_iter().for_each(|desc| add_logger(&mut world, &log, desc).unwrap());
    world.tick().unwrap();
    assert_eq!(take(&log), "a b c d draw");

    world.set_system_enabled(world.find_system("b").unwrap(), false).unwrap();
    world.remove_system(world.find_system("d").unwrap()).unwrap();
    world.tick().unwrap();
    assert_eq!(take(&log), "a c draw");
}

#[test]
fn a_cycle_is_reported_with_its_members_only() {
    let (mut world, log) = (new_world(), Log::default());
    for desc in [fixed("Tail").after("Aim"), fixed("Aim").before("Fire"), fixed("Fire").before("Reload")] {
        add_logger(&mut world, &log, desc).unwrap();
    }
    let error = add_logger(&mut world, &log, fixed("Reload").before("Aim")).unwrap_err();
    let named = ["Aim", "Fire", "Reload", "Tail"].map(|name| error.message().contains(name));
    assert_eq!(named, [true, true, true, false], "{error}");
    world.tick().unwrap();
    assert_eq!(take(&log), "Aim Tail Fire");
}

#[test]
fn frames_run_the_ticks_that_are_due_up_to_the_cap() {
    let mut world = world_with(|options| (options.tick_rate, options.max_catch_up) = (50, 4));
    let log = Log::default();
    add_logger(&mut world, &log, fixed("t")).unwrap();
    add_logger(&mut world, &log, SystemDesc::new("u", Phase::Update)).unwrap();
    for (elapsed, expected) in [(0.01, "u"), (0.035, "t t u"), (10.0, "t t t t u"), (0.0, "u")] {
        world.update(elapsed).unwrap();
        assert_eq!(take(&log), expected);
    }
    assert_eq!((world.time().tick, world.stats().dropped_ticks), (6, 496));
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(world.update(bad).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
}

#[test]
fn frames_at_the_tick_rate_run_one_tick_each() {
    let mut world = new_world();
    for frame in 1..=10_000 {
        world.update(1.0 / 60.0).unwrap();
        assert_eq!(world.time().tick, frame);
    }
}

#[test]
fn a_frame_stops_for_the_host_with_systems_that_do_not_conflict() {
    let mut world = new_world();
    let (health, armour) = (world.register::<Health>().unwrap(), world.register::<Armour>().unwrap());
    let descs = [fixed("a").writes(health), fixed("b").writes(armour), fixed("c").reads(health)];
    let [a, b, c] = descs.map(|desc| world.add_host_system(desc).unwrap());
    world.begin_ticks(2).unwrap();
    assert_eq!(world.begin_ticks(1).unwrap_err().kind(), ErrorKind::InvalidState);
    let mut steps = Vec::new();
    while let Some(step) = world.next_step().unwrap() {
        assert_eq!(step.kind(), StepKind::Systems);
        steps.push((world.time().tick, world.due_systems().to_vec()));
    }
    assert_eq!(steps, [(1, vec![a, b]), (1, vec![c]), (2, vec![a, b]), (2, vec![c])]);
    assert!(!world.is_in_frame());
}

#[test]
fn a_failing_system_is_named_and_the_frame_finishes() {
    let (mut world, log) = (new_world(), Log::default());
    world.add_system(fixed("Faulty"), |world| world.destroy(Entity::NULL)).unwrap();
    add_logger(&mut world, &log, fixed("next")).unwrap();
    assert_fails(world.tick(), ErrorKind::DeadEntity, "Faulty");
    assert_eq!(take(&log), "next");
    assert!(!world.is_in_frame());
}

#[test]
fn a_panic_on_a_worker_reaches_the_caller_and_the_world_goes_on() {
    let mut world = world_with(|options| options.threads = 4);
    let entities = spawn_counted(&mut world, 20_000);
    let query = world.query::<&Health, ()>().unwrap();
    world
        .add_each_system(fixed("Check").parallel(), query, |_, health| assert_ne!(health.value, 19_000))
        .unwrap();
    let outcome = catch_unwind(AssertUnwindSafe(|| world.tick()));
    assert!(!matches!(outcome, Ok(Ok(()))));
    world.destroy(entities[19_000]).unwrap();
    assert!(!world.is_alive(entities[19_000]));
    world.tick().unwrap();
}

#[test]
fn a_system_reads_other_entities_only_as_declared() {
    let mut world = new_world();
    let other = world.spawn((Armour { value: 3 }, Poison { value: 1 })).unwrap();
    let entity = world.spawn((Health { value: 0 },)).unwrap();
    let desc = fixed("Read").reads(world.register::<Armour>().unwrap());
    let query = world.query::<&mut Health, ()>().unwrap();
    world
        .add_each_system(desc, query, move |context, health| {
            assert_fails(context.get::<Poison>(other), ErrorKind::InvalidArgument, "Poison");
            assert_fails(context.get::<Health>(entity), ErrorKind::InvalidArgument, "Health");
            health.value = context.get::<Armour>(other).unwrap().value;
        })
        .unwrap();
    world.tick().unwrap();
    assert_eq!(world.get::<Health>(entity).unwrap().value, 3);
}

/// Random spawns, deaths and appends to shared buffers. Returns everything, in storage order.
fn brawl(threads: u32, seed: u64) -> Vec<(Entity, Vec<i32>)> {
    let mut world = world_with(|options| (options.threads, options.seed) = (threads, seed));
    spawn_counted(&mut world, 12_000);
    let logs = [(); 3].map(|()| world.spawn((Hit { value: 0 },)).unwrap());
    for (name, channel) in [("Strike", 0), ("Parry", 1)] {
        let query = world.query::<(Entity, &Health), ()>().unwrap();
        let system =
            world.add_each_system(fixed(name).parallel(), query, move |context, (entity, health)| {
                let mut random = context.random(entity, channel);
                match random.next_below(20) {
                    0 => context.commands.destroy(entity),
                    1 => drop(context.commands.spawn((Health { value: random.next_below(1000) as i32 },))),
                    2 => context
                        .commands
                        .append(logs[random.next_below(3) as usize], Hit { value: health.value }),
                    _ => (),
                }
            });
        system.unwrap();
    }
    (0..5).for_each(|_| world.tick().unwrap());
    let mut state = Vec::new();
    world.each::<(Entity, &Health)>(|(entity, health)| state.push((entity, vec![health.value]))).unwrap();
    let copy =
        |(entity, hits): (Entity, &[Hit])| state.push((entity, hits.iter().map(|it| it.value).collect()));
    world.each::<(Entity, Buffer<Hit>)>(copy).unwrap();
    state
}

#[test]
fn the_result_does_not_depend_on_the_thread_count() {
    let alone = brawl(1, 7);
    assert!(alone.last().unwrap().1.len() > 1000);
    assert!(brawl(2, 7) == alone && brawl(4, 7) == alone);
    assert!(brawl(1, 8) != alone);
}

#[test]
fn random_streams_differ_by_entity_tick_and_channel_and_follow_a_key() {
    let mut world = new_world();
    let entities = spawn_counted(&mut world, 50);
    let mut draws = HashSet::new();
    for _ in 0..20 {
        for (&entity, channel) in entities.iter().flat_map(|entity| [(entity, 0), (entity, 1)]) {
            assert!(draws.insert(world.random(entity, channel).next_u64()));
        }
        world.tick().unwrap();
    }
    let high = draws.iter().filter(|&draw| draw >> 63 == 1).count();
    assert!((900..1100).contains(&high), "{high} of 2000");

    entities[..2].iter().for_each(|&entity| world.add(entity, RandomKey { value: 9 }).unwrap());
    assert_eq!(world.random(entities[0], 0).next_u64(), world.random(entities[1], 0).next_u64());
}
