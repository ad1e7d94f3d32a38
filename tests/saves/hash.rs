//! What a world's hash depends on.

use std::collections::BTreeSet;

use tickstone::Result;
use tickstone::ecs::{Entity, Position};
use tickstone::schema::{ComponentDesc, Storage, Vec3};
use tickstone::timer::TimerDesc;

use crate::scene::*;

fn hash_after(change: fn(&mut Scene) -> Result<()>) -> u64 {
    let mut scene = scene();
    change(&mut scene).unwrap();
    scene.world.hash().unwrap()
}

#[test]
fn every_change_of_state_gives_another_hash() {
    let changes: &[fn(&mut Scene) -> Result<()>] = &[
        |_| Ok(()),
        |s| s.world.tick(),
        |s| s.world.spawn(()).map(drop),
        |s| s.world.destroy(s.prefab),
        |s| s.world.set(s.hero, at(5.000_001)),
        |s| s.world.set(s.guards[1], at(2.0)).and(s.world.set(s.guards[2], at(1.0))),
        |s| s.world.remove::<Boss>(s.hero),
        |s| s.world.remove::<Position>(s.hero),
        |s| s.world.set_enabled::<Stunned>(s.guards[0], true),
        |s| s.world.set(s.guards[0], Stunned { until: 0 }),
        |s| s.world.remove::<Stunned>(s.guards[0]),
        |s| s.world.set(s.guards[2], Quest { stage: 5 }),
        |s| s.world.set(s.guards[2], Team { number: 1 }),
        |s| s.world.set_singleton(Weather { wind: 0.0 }).map(drop),
        |s| s.world.add_buffer(s.guards[3], &[Waypoint { at: Vec3::ZERO }]),
        |s| s.world.remove::<Waypoint>(s.guards[3]),
        |s| s.world.set_parent(s.guards[3], Entity::NULL),
        |s| s.world.set_parent(s.guards[3], Entity::NULL).and(s.world.set_parent(s.guards[3], s.hero)),
        |s| s.world.set_timer_interval(s.fuse, 31),
        |s| s.world.set_timer(TimerDesc::after(5)).map(drop),
        |s| s.world.set_timer(TimerDesc::every(5)).map(drop),
        |s| s.world.set_timer_with(TimerDesc::after(5), Explode { radius: 1.0 }).map(drop),
        |s| s.world.set_timer_with(TimerDesc::after(5), Explode { radius: 2.0 }).map(drop),
    ];
    let mut seen = BTreeSet::new();
    for (index, &change) in changes.iter().enumerate() {
        assert!(seen.insert(hash_after(change)), "change {index}");
    }
}

#[test]
fn padding_transient_state_and_the_order_of_rows_do_not_count() {
    let changes: &[fn(&mut Scene) -> Result<()>] = &[
        |s| s.world.get_mut::<Hero>(s.hero).map(|hero| (hero.scratch, hero._gap) = (1, 2)),
        |s| s.world.set_timer(TimerDesc::after(5).transient()).map(drop),
        |s| s.world.add(s.guards[2], Boss {}).and(s.world.remove::<Boss>(s.guards[2])),
        |s| s.world.add(s.hero, Stunned { until: 3 }).and(s.world.remove::<Stunned>(s.hero)),
        |s| s.world.register::<Item>().map(drop),
    ];
    for (index, &change) in changes.iter().enumerate() {
        assert_eq!(hash_after(change), hash_after(|_| Ok(())), "change {index}");
    }
}

#[test]
fn the_storage_does_not_count() {
    let hashes = [Storage::Table, Storage::Toggle, Storage::Sparse, Storage::Shared].map(|storage| {
        let mut world = bare();
        let id = world.register_component(ComponentDesc::new("Mark", 2, 2).storage(storage)).unwrap();
        for number in 0..9 {
            let entity = world.spawn(()).unwrap();
            if number % 3 != 0 {
                world.add_bytes(entity, id, &[number % 2, 7]).unwrap();
            }
        }
        world.hash().unwrap()
    });
    assert_eq!(hashes, [hashes[0]; 4]);
}
