//! Saves that are read by the program that wrote them.

use tickstone::ErrorKind;
use tickstone::ecs::{Changed, Entity, EventKind, Position, RandomStream, World, host_section};
use tickstone::schema::Vec3;
use tickstone::timer::TimerDesc;

use crate::scene::*;

#[test]
fn everything_comes_back_in_a_world_that_registered_its_types_in_another_order() {
    let (scene, mut copy) = (scene(), empty());
    let save = scene.world.save().unwrap();
    assert_eq!(copy.restore(&save).unwrap().notes, [""; 0]);
    scene.assert_is_in(&copy);
    assert_eq!(copy.hash(), scene.world.hash());
    assert_eq!(copy.save().unwrap(), save);
}

#[test]
fn a_save_of_format_version_1_opens_and_has_the_same_hash_on_every_platform() {
    let save = crate::hex::decode(include_str!("samples/world-v1.hex"));
    let mut world = empty();
    world.restore(&save).unwrap();
    scene().assert_is_in(&world);
    assert_eq!(host_section(&save).unwrap(), b"host");
    assert_eq!(world.hash(), Ok(0x5898_FF15_056C_379C));
}

#[test]
fn a_restore_replaces_what_the_world_held() {
    let mut changed = scene();
    let save = changed.world.save().unwrap();
    changed.world.destroy(changed.hero).unwrap();
    let later = changed.world.spawn((Quest { stage: 9 }, Team { number: 5 })).unwrap();
    let timer = changed.world.set_timer(TimerDesc::after(3)).unwrap();
    changed.world.tick().unwrap();
    changed.world.restore(&save).unwrap();
    scene().assert_is_in(&changed.world);
    assert!(!changed.world.is_alive(later) && !changed.world.is_timer_active(timer));

    changed.world.restore(&bare().save().unwrap()).unwrap();
    assert_eq!((changed.world.stats().entities, changed.world.hash()), (0, bare().hash()));
}

#[test]
fn transient_fields_take_their_defaults() {
    let Scene { mut world, hero, .. } = scene();
    world.get_mut::<Hero>(hero).unwrap().scratch = 5;
    world.restore(&world.save().unwrap()).unwrap();
    assert_eq!(world.get::<Hero>(hero).unwrap().scratch, 0);
}

/// Changes the world in a way that depends on its order of iteration and on the ids that it hands out.
fn play(world: &mut World, random: &mut RandomStream) {
    let mut entities = Vec::new();
    world.each::<Entity>(|entity| entities.push(entity)).unwrap();
    world.each::<(Entity, &Quest)>(|(entity, _)| entities.push(entity)).unwrap();
    let [one, other] = [(); 2].map(|()| entities[random.next_below(entities.len() as u32) as usize]);
    let number = random.next_below(4);
    // Some of these are refused, such as a parent that would make a cycle.
    _ = match random.next_below(12) {
        0..=2 => world.spawn((at(number as f32),)).map(drop),
        3 if entities.len() > 30 => world.destroy(one),
        4 => world.add(one, Stunned { until: number }),
        5 => world.set_enabled::<Stunned>(one, number == 0),
        6 => world.remove::<Stunned>(one).and(world.remove::<Quest>(other)),
        7 => world.add(one, Quest { stage: number }),
        8 => world.add(one, Team { number }),
        9 => world.add_buffer(one, &vec![Waypoint { at: Vec3::ZERO }; number as usize]),
        10 if number == 0 => world.set_parent(one, other),
        _ => world
            .set_timer_with(TimerDesc::after(1 + number * 9).owner(one), Explode { radius: 1.0 })
            .map(drop),
    };
    world.tick().unwrap();
}

#[test]
fn a_world_that_is_saved_and_restored_again_and_again_has_the_future_of_one_that_never_is() {
    for seed in 0..6 {
        let (mut straight, mut interrupted) = (scene().world, scene().world);
        let mut random = RandomStream::new(seed, 0, 0, 0);
        for step in 0..500 {
            if step % 13 == 0 {
                let save = interrupted.save().unwrap();
                if step % 2 == 0 {
                    interrupted = empty();
                }
                interrupted.restore(&save).unwrap();
            }
            play(&mut interrupted, &mut random.clone());
            play(&mut straight, &mut random);
            assert_eq!(interrupted.hash(), straight.hash(), "seed {seed}, step {step}");
        }
        assert!(straight.stats().entities > 20);
    }
}

#[test]
fn observers_and_change_filters_see_a_restore() {
    let Scene { mut world, guards, prefab, .. } = scene();
    let save = world.save().unwrap();
    world.remove::<Quest>(prefab).unwrap();
    let quest = world.register::<Quest>().unwrap();
    let observer = world.observe(quest).unwrap();
    let mut moved = world.query::<&Position, Changed<Position>>().unwrap();
    moved.each(&mut world, |_| {}).unwrap();
    assert_eq!(moved.count(&mut world), Ok(0));

    world.restore(&save).unwrap();
    assert_eq!(moved.count(&mut world), Ok(5));
    let events = world.read_events(observer).unwrap().as_slice();
    let events: Vec<_> = events.iter().map(|event| (event.kind, event.entity)).collect();
    assert_eq!(
        events,
        [(EventKind::Removed, guards[2]), (EventKind::Added, guards[2]), (EventKind::Added, prefab)]
    );
}

#[test]
fn a_restore_during_a_frame_is_refused() {
    let mut world = scene().world;
    let save = world.save().unwrap();
    world.begin_ticks(1).unwrap();
    assert_eq!(world.restore(&save).unwrap_err().kind(), ErrorKind::InvalidState);
}

#[test]
fn restoring_many_times_keeps_memory_flat() {
    let mut world = scene().world;
    let save = world.save().unwrap();
    let mut memory_after = |restores| {
        (0..restores).for_each(|_| _ = world.restore(&save).unwrap());
        world.stats().memory_bytes
    };
    assert_eq!(memory_after(3), memory_after(300));
}
