//! What the allocator sees. Each test counts its own thread.

use crate::counting::{ALLOCATIONS, LIVE_BYTES};
use crate::support::*;

#[test]
fn nothing_of_a_bake_stays() {
    let level = rooms(3, 1);
    let before = LIVE_BYTES.get();
    let mesh = bake(&level);
    let held = (LIVE_BYTES.get() - before) as usize;
    assert!(held.abs_diff(mesh.info().memory_bytes) < 100, "{held} bytes for {mesh:?}");
}

#[test]
fn paths_and_ticks_allocate_nothing_once_warm() {
    let mesh = tiled(&rooms(3, 1), 32);
    let (mut world, mut point, mut path) = (world_on(&mesh), random_points(&mesh, 1), NavPath::default());
    world.spawn((Position { value: at(18.0, 1.0, 18.0) }, NavObstacle::cylinder(1.0, 2.0))).unwrap();
    let trips: Vec<_> = (0..100).map(|_| [point(), point()]).collect();
    trips.iter().for_each(|&[start, goal]| _ = send(&mut world, start, goal));
    world.tick().unwrap();
    let save = world.save().unwrap();
    let [_, warm] = [(); 2].map(|()| {
        world.restore(&save).unwrap();
        world.tick().unwrap();
        let before = ALLOCATIONS.get();
        for &[start, goal] in &trips {
            mesh.find_path(start, goal, &plain(), &mut path);
            world.tick().unwrap();
        }
        ALLOCATIONS.get() - before
    });
    assert_eq!(warm, 0);
}
