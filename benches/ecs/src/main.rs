//! The ECS against hecs, bevy_ecs, sparsey and flecs, and its timers against a heap.
//!
//! `workloads` and `timers` give the methods. A peer that has two storages, or groups, competes with each, and its
//! best time counts. An item is an entity, but for `fragmented` a matching one, for `frame` an event and for
//! `timer` a timer. `fragmented_toggle_vs_best` has no target: it shows what iterating costs when the component
//! that half have is a Toggle and not in a table.
//!
//! Arguments choose the keys that contain them.

mod abi;
mod contender;
mod native;
#[cfg(feature = "peers")]
mod peers;
mod race;
mod timers;
mod workloads;

use harness::{ROUNDS, Report, Target, is_wanted};

use self::abi::Abi;
use self::contender::*;
use self::native::Native;
#[cfg(feature = "peers")]
use self::peers::*;
use self::race::{Race, Runner};
use self::workloads::*;

/// Our runner, and those of the peers if they are built.
macro_rules! against {
    ($ours:expr; $($peer:expr),+ $(,)?) => {
        vec![$ours, $(#[cfg(feature = "peers")] $peer),+]
    };
}

fn fragmented_runners<Ours: Value>() -> Vec<Runner> {
    against![
        fragmented::<Native, Ours>();
        fragmented::<Hecs, TableA>(),
        fragmented::<Bevy, TableA>(),
        fragmented::<Sparsey<true>, TableA>(),
        fragmented::<Flecs, TableA>(),
    ]
}

fn toggle_runners() -> Vec<Runner> {
    against![
        add_and_remove::<Native, LooseA>();
        add_and_remove::<Hecs, TableA>(),
        add_and_remove::<Bevy, TableA>(),
        add_and_remove::<Bevy, LooseA>(),
        add_and_remove::<Sparsey<false>, TableA>(),
        add_and_remove::<Flecs, TableA>(),
        add_and_remove::<Flecs, LooseA>(),
    ]
}

fn sparse_runners() -> Vec<Runner> {
    against![add_and_remove::<Abi, LooseA>(); add_and_remove::<Flecs, TableA>(), add_and_remove::<Flecs, LooseA>()]
}

fn spawn_runners() -> Vec<Runner> {
    against![spawn::<Native>(); spawn::<Hecs>(), spawn::<Bevy>(), spawn::<Sparsey<false>>(), spawn::<Flecs>()]
}

fn frame_runners() -> Vec<Runner> {
    against![
        frame::<Native, LooseA, LooseB, LooseC, LooseD>();
        frame::<Hecs, TableA, TableB, TableC, TableD>(),
        frame::<Bevy, TableA, TableB, TableC, TableD>(),
        frame::<Bevy, LooseA, LooseB, LooseC, LooseD>(),
        frame::<Sparsey<false>, TableA, TableB, TableC, TableD>(),
        frame::<Sparsey<true>, TableA, TableB, TableC, TableD>(),
        frame::<Flecs, TableA, TableB, TableC, TableD>(),
        frame::<Flecs, LooseA, LooseB, LooseC, LooseD>(),
    ]
}

fn main() -> std::io::Result<()> {
    use Target::AtMost;
    let race = |key, target, rounds, items, runners| Race { key, target, rounds, items, runners };
    let (all, half) = (ENTITIES * PASSES, ENTITIES * PASSES / 2);
    let races = [
        race("iterate_vs_array", AtMost(1.1), 100, all, || vec![iterate::<Abi>(), iterate_arrays()]),
        race("fragmented_vs_best", AtMost(1.1), 100, half, fragmented_runners::<TableA>),
        race("fragmented_toggle_vs_best", Target::None, 30, half, fragmented_runners::<LooseA>),
        race("toggle_vs_best", AtMost(1.0), 15, ENTITIES, toggle_runners),
        race("sparse_vs_flecs", AtMost(0.33), 15, ENTITIES, sparse_runners),
        race("spawn_vs_best", AtMost(1.0), 30, ENTITIES, spawn_runners),
        race("get_vs_flecs", AtMost(0.5), 50, ENTITIES, || against![gather::<Abi>(); gather::<Flecs>()]),
        race("frame_vs_best", AtMost(0.7), 15, ENTITIES, frame_runners),
        race("timer_vs_heap", AtMost(0.33), ROUNDS, timers::TIMERS, timers::runners),
    ];
    let mut report = Report::new("ecs");
    races.iter().filter(|race| is_wanted(race.key)).for_each(|race| race.run(&mut report));
    report.finish()
}
