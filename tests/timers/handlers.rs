//! What handlers may do while timers fire.

use std::sync::mpsc;

use tickstone::ErrorKind;
use tickstone::ecs::{Entity, Phase, StepKind, SystemDesc};
use tickstone::timer::{TimerDesc, TimerId};

use crate::{Note, run, run_with, world_at};

#[test]
fn a_handler_may_cancel_a_timer_of_the_same_tick_set_others_and_end_its_own_loop() {
    let mut world = world_at(0);
    let victim = TimerId::from_bits(1 << 32 | 1);
    world.set_timer_with(TimerDesc::every(2), Note { value: victim.to_bits() }).unwrap();
    assert_eq!(world.set_timer(TimerDesc::after(2).data(1)), Ok(victim));
    world.set_timer(TimerDesc::after(2).data(2)).unwrap();
    world
        .on_timer(|world, due, note: Note| {
            assert!(world.cancel_timer(TimerId::from_bits(note.value)) && world.cancel_timer(due.timer));
            world.set_timer(TimerDesc::after(1).data(3))?;
            world.set_timer(TimerDesc::after(1).at_once().data(4)).map(drop)
        })
        .unwrap();
    assert_eq!(run(&mut world, 9), [(2, 2), (2, 4), (3, 3)]);
}

#[test]
fn handlers_and_the_host_share_one_order() {
    let (mut world, (log, logged)) = (world_at(0), mpsc::channel());
    for data in 0..6 {
        let desc = TimerDesc::after(1).data(data);
        if data % 2 == 0 { world.set_timer_with(desc, Note { value: 0 }) } else { world.set_timer(desc) }
            .unwrap();
    }
    let from_handler = log.clone();
    world.on_timer(move |_, due, _: Note| Ok(_ = from_handler.send(due.data))).unwrap();
    run_with(&mut world, 1, |_, due| log.send(due.data).unwrap());
    assert_eq!(logged.try_iter().collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn timers_fire_before_a_ticks_systems_and_those_set_at_once_after_them() {
    let mut world = world_at(0);
    world.add_host_system(SystemDesc::new("Play", Phase::FixedUpdate)).unwrap();
    world.set_timer(TimerDesc::after(1)).unwrap();
    world.begin_ticks(1).unwrap();
    let mut steps = Vec::new();
    while let Some(step) = world.next_step().unwrap() {
        steps.push(step.kind());
        if step.kind() == StepKind::Systems {
            world.set_timer(TimerDesc::after(9).at_once()).unwrap();
        } else {
            assert!(world.next_due_timer().unwrap().is_some() && world.next_due_timer().unwrap().is_none());
        }
    }
    assert_eq!(steps, [StepKind::Timers, StepKind::Systems, StepKind::Timers]);
}

#[test]
fn a_handler_that_always_sets_another_timer_at_once_cannot_hold_up_a_tick() {
    let mut world = world_at(0);
    let again = TimerDesc::after(1).at_once();
    world.set_timer_with(again, Note { value: 0 }).unwrap();
    world
        .on_timer(move |world, _, note: Note| {
            world.spawn(()).and(world.set_timer_with(again, note)).map(drop)
        })
        .unwrap();
    run(&mut world, 3);
    assert_eq!(world.stats().entities, 6);
}

#[test]
fn a_handlers_error_reaches_the_caller_after_the_other_timers_have_fired() {
    let mut world = world_at(0);
    let entity = world.spawn(()).unwrap();
    for target in [Entity::NULL, entity] {
        world.set_timer_with(TimerDesc::after(1), Note { value: target.to_bits() }).unwrap();
    }
    world.on_timer(|world, _, note: Note| world.destroy(Entity::from_bits(note.value))).unwrap();
    let error = world.tick().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeadEntity);
    assert!(error.message().contains("the handler of 'Note' timers"), "{error}");
    assert!(!world.is_alive(entity));
    assert_eq!(world.tick(), Ok(()));
}
