//! Timers, as a host and as Rust handlers meet them.

mod handlers;
mod model;

use tickstone::ErrorKind;
use tickstone::ecs::{Entity, StepKind, World, WorldOptions};
use tickstone::timer::{DueTimer, TimerDesc, TimerId};

tickstone::component! {
    struct Note { value: u64 }
}

fn world_at(tick: u64) -> World {
    let mut options = WorldOptions::default();
    options.start_tick = tick;
    let mut world = World::new(options).unwrap();
    world.want_steps(StepKind::Timers, true);
    world
}

/// Runs ticks as a host does, and calls `fired` for each timer.
fn run_with(world: &mut World, ticks: u32, mut fired: impl FnMut(&mut World, DueTimer)) {
    world.begin_ticks(ticks).unwrap();
    while world.next_step().unwrap().is_some() {
        while let Some(due) = world.next_due_timer().unwrap() {
            fired(world, due);
        }
    }
}

/// The tick and the data of each timer that fires.
fn run(world: &mut World, ticks: u32) -> Vec<(u64, u64)> {
    let mut fired = Vec::new();
    run_with(world, ticks, |world, due| fired.push((world.time().tick, due.data)));
    fired
}

#[test]
fn timers_fire_once_or_loop_and_may_start_at_once() {
    let mut world = world_at(100);
    let descs = [TimerDesc::after(3), TimerDesc::every(2), TimerDesc::every(4).at_once()];
    let ids = [0, 1, 2].map(|data| world.set_timer(descs[data].data(data as u64)).unwrap());
    assert_eq!(ids.map(|id| world.timer_ticks_left(id)), [Some(3), Some(2), Some(0)]);
    assert_eq!(run(&mut world, 5), [(101, 2), (102, 1), (103, 0), (104, 1), (104, 2)]);
    assert_eq!(ids.map(|id| world.timer_ticks_left(id)), [None, Some(1), Some(3)]);
}

#[test]
fn timers_of_one_tick_fire_in_the_order_set_whatever_their_slots_and_however_long_they_waited() {
    let mut world = world_at(0);
    let fillers: Vec<_> = (0..8).map(|_| world.set_timer(TimerDesc::after(1)).unwrap()).collect();
    fillers.into_iter().for_each(|filler| assert!(world.cancel_timer(filler)));
    for (data, wait) in (0..).zip([60_000, 9_000, 700, 200, 98, 1]) {
        let desc = TimerDesc::after(70_000 - world.time().tick as u32).data(data);
        world.set_timer(if data == 2 { desc.transient() } else { desc }).unwrap();
        assert_eq!(run(&mut world, wait), []);
    }
    assert_eq!(run(&mut world, 1), [0, 1, 2, 3, 4, 5].map(|data| (70_000, data)));
}

#[test]
fn aborting_a_wait_and_restarting_it_at_once_never_fires_the_old_timer() {
    let mut world = world_at(0);
    let old = world.set_timer(TimerDesc::after(5).data(1)).unwrap();
    assert!(world.cancel_timer(old));
    let new = world.set_timer(TimerDesc::after(5).data(2)).unwrap();
    assert!(!world.cancel_timer(old) && world.is_timer_active(new));
    assert_eq!(world.set_timer_interval(old, 1).unwrap_err().kind(), ErrorKind::InvalidHandle);
    assert_eq!(run(&mut world, 10), [(5, 2)]);
}

#[test]
fn a_new_interval_starts_the_wait_again() {
    let mut world = world_at(0);
    let timer = world.set_timer(TimerDesc::every(10)).unwrap();
    run(&mut world, 7);
    world.set_timer_interval(timer, 3).unwrap();
    assert_eq!(run(&mut world, 7), [(10, 0), (13, 0)]);
}

#[test]
fn a_timer_dies_with_its_owner_even_when_the_slot_is_reused() {
    let mut world = world_at(0);
    let owner = world.spawn(()).unwrap();
    let timer = world.set_timer(TimerDesc::every(2).owner(owner)).unwrap();
    assert_eq!(run(&mut world, 3), [(2, 0)]);
    world.destroy(owner).unwrap();
    assert_eq!(world.spawn(()).unwrap().index(), owner.index());
    assert_eq!((world.is_timer_active(timer), world.timer_count()), (false, 0));
    assert_eq!(run(&mut world, 10), []);
}

#[test]
fn bad_arguments_are_refused_and_set_nothing() {
    let mut world = world_at(0);
    let note = world.register::<Note>().unwrap();
    let refusals = [
        world.set_timer(TimerDesc::every(0)),
        world.set_timer(TimerDesc::after(1).owner(Entity::from_bits(1 << 32 | 5))),
        world.set_timer_with_bytes(TimerDesc::after(1), note, &[1, 2, 3]),
    ];
    let kinds = [ErrorKind::InvalidArgument, ErrorKind::DeadEntity, ErrorKind::InvalidArgument];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().kind()), kinds);
    assert_eq!(world.timer_count(), 0);
    for bits in [0, 1, 1 << 31, u64::MAX] {
        assert!(!world.cancel_timer(TimerId::from_bits(bits)));
    }
}

#[test]
fn timers_that_the_host_does_not_take_stay_due() {
    let mut world = world_at(0);
    world.set_timer(TimerDesc::after(2).data(1)).unwrap();
    world.set_timer(TimerDesc::after(1).data(2)).unwrap();
    world.tick().unwrap();
    assert_eq!(run(&mut world, 1), [(2, 2), (2, 1)]);
}

#[test]
fn a_restore_brings_back_saved_timers_and_cancels_transient_ones() {
    let mut world = world_at(0);
    let saved = world.set_timer_with(TimerDesc::every(4), Note { value: 9 }).unwrap();
    let transient = world.set_timer(TimerDesc::after(50).transient()).unwrap();
    run(&mut world, 5);
    let save = world.save().unwrap();
    run(&mut world, 20);
    world.cancel_timer(saved);
    world.restore(&save).unwrap();
    assert_ne!(world.set_timer(TimerDesc::after(500).transient()).unwrap(), transient);
    assert!(!world.is_timer_active(transient));
    let mut fired = Vec::new();
    run_with(&mut world, 4, |world, due| fired.push((world.time().tick, due.timer, world.due_payload())));
    assert_eq!(fired, [(8, saved, Some(Note { value: 9 }))]);
}

#[test]
fn long_timers_that_are_cancelled_or_lose_their_owners_do_not_pile_up() {
    let mut world = world_at(0);
    let mut memory_after = |rounds| {
        for _ in 0..rounds {
            let owner = world.spawn(()).unwrap();
            world.set_timer_with(TimerDesc::after(1_000_000).owner(owner), Note { value: 1 }).unwrap();
            let cancelled = world.set_timer(TimerDesc::after(1_000_000)).unwrap();
            world.cancel_timer(cancelled);
            world.destroy(owner).unwrap();
        }
        world.stats().memory_bytes
    };
    let (early, late) = (memory_after(10_000), memory_after(100_000));
    assert!(late < early + 100_000, "{early} bytes grew to {late}");
}
