//! From triangles to a mesh.

use tickstone::ErrorKind;

use crate::support::*;

#[test]
fn a_floor_with_a_pillar_bakes_wherever_the_pillar_is_and_paths_go_round() {
    for (x, z) in
        (0..400u16).map(|index| (2.0 + 0.4 * f32::from(index % 20), 2.0 + 0.4 * f32::from(index / 20)))
    {
        let mesh = bake(&square(12.6).block(at(x, 0.0, z), at(x + 0.5, 3.0, z + 0.5)).triangles());
        let (pillar, start, goal) =
            (at(x + 0.25, 0.0, z + 0.25), at(0.9, 0.0, z + 0.25), at(11.7, 0.0, z + 0.25));
        let path = path(&mesh, start, goal);
        assert_eq!(path.status(), PathStatus::Complete, "{x}, {z}");
        assert_eq!(mesh.height(pillar, &plain()), None, "{x}, {z}");
        assert!(path.corners().len() > 2 && path.length() < 14.0, "{x}, {z}: {:?}", path.corners());
        assert_walkable(&mesh, &path);
    }
}

#[test]
fn cluttered_yards_bake_and_tiles_join_as_one_tile_does() {
    for seed in 0..6 {
        let yard = yard(40.0, 25, seed);
        let (whole, tiles) = (bake(&yard), tiled(&yard, 16 + 7 * seed as u32));
        assert!((tiles.info().surface / whole.info().surface - 1.0).abs() < 0.05, "seed {seed}");
        let (mut point, mut agreed) = (random_points(&whole, seed), 0);
        for _ in 0..100 {
            let (start, goal) = (point(), point());
            let paths = [&whole, &tiles].map(|mesh| path(mesh, start, goal));
            assert_walkable(&whole, &paths[0]);
            assert_walkable(&tiles, &paths[1]);
            agreed += usize::from(paths[0].status() == paths[1].status());
        }
        assert!(agreed >= 90, "seed {seed}: {agreed}");
    }
}

#[test]
fn a_heap_of_tilted_slabs_bakes_into_a_mesh_that_loads_and_can_be_crossed() {
    for seed in 0..60 {
        let (mut level, mut random) = (square(24.0), RandomStream::new(seed, 0, 0, 0));
        for _ in 0..30 {
            let [x, y, z, width, depth, rise] =
                [20.0, 6.0, 20.0, 9.0, 9.0, 4.0].map(|most| most * random.next_f32());
            level.floor(at(x, y, z), at(x + width, y + rise - 2.0, z + depth));
        }
        let baked =
            bake_with(&level.triangles(), |settings| settings.tile_size = [0, 16, 40][seed as usize % 3]);
        let loaded = baked.and_then(|mesh| NavMesh::from_bytes(&mesh.to_bytes()));
        let mesh = loaded.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let mut point = random_points(&mesh, seed);
        for (start, goal) in (0..50).map(|_| (point(), point())) {
            let path = path(&mesh, start, goal);
            assert_eq!(
                path.status() == PathStatus::Complete,
                mesh.is_reachable(start, goal, &plain()),
                "seed {seed}"
            );
            assert!(path.length() < 200.0, "seed {seed}");
            path.corners().iter().for_each(|&corner| assert_on(&mesh, corner));
        }
    }
}

#[test]
fn the_mesh_is_the_same_on_any_number_of_threads() {
    let on = |threads| {
        bake_with(&rooms(3, 1), |settings| (settings.tile_size, settings.threads) = (32, threads))
            .unwrap()
            .to_bytes()
    };
    assert_eq!(on(1), on(4));
}

#[test]
fn volumes_give_areas_and_take_ground_away() {
    let volumes = vec![
        AreaVolume::between(at(2.0, -1.0, 2.0), at(8.0, 1.0, 8.0), 5),
        AreaVolume::between(at(12.0, -1.0, 12.0), at(16.0, 1.0, 16.0), AreaVolume::BLOCKED),
        AreaVolume::between(at(2.0, 5.0, 12.0), at(8.0, 6.0, 18.0), 7),
    ];
    let mesh = bake_with(&square(20.0).triangles(), |settings| settings.volumes = volumes).unwrap();
    let area = |x, z| mesh.nearest(at(x, 0.0, z), &plain()).unwrap().area;
    assert_eq!([area(5.0, 5.0), area(10.0, 5.0), area(5.0, 15.0)], [5, 0, 0]);
    assert_eq!(mesh.height(at(14.0, 0.0, 14.0), &plain()), None);
}

#[test]
fn progress_reaches_one_and_a_cancelled_bake_fails() {
    let (level, mut settings, progress) = (rooms(3, 1), BakeSettings::default(), BakeProgress::default());
    settings.tile_size = 32;
    assert_eq!(progress.fraction(), 0.0);
    NavMesh::bake_watched(&level, &settings, &progress).unwrap();
    assert_eq!(progress.fraction(), 1.0);
    progress.cancel();
    let error = NavMesh::bake_watched(&level, &settings, &progress).unwrap_err();
    assert!(error.message().contains("cancelled") && progress.fraction() < 1.0, "{error}");
}

#[test]
fn what_cannot_be_baked_is_refused_with_its_cause() {
    let level = |corners| Level::default().quad(corners).triangles();
    let upside_down = level([at(0.0, 0.0, 0.0), at(9.0, 0.0, 0.0), at(9.0, 0.0, 9.0), at(0.0, 0.0, 9.0)]);
    let cliff = Level::default().floor(Vec3::ZERO, at(5.0, 20.0, 5.0)).triangles();
    let unchanged: fn(&mut BakeSettings) = |_| {};
    for (triangles, change, cause) in [
        (Triangles::default(), unchanged, "no triangles"),
        (upside_down, unchanged, "winding looks flipped"),
        (cliff, unchanged, "steeper than max_slope"),
        (square(1.0).triangles(), unchanged, "no ground has room"),
        (square(9.0).triangles(), |settings| settings.cell_size = f32::NAN, "cell_size is NaN"),
        (square(9.0).triangles(), |settings| settings.tile_size = 3, "tile_size is 3"),
        (
            square(9.0).triangles(),
            |settings| settings.volumes.push(AreaVolume::between(Vec3::ZERO, Vec3::ZERO, 40)),
            "volume 0",
        ),
    ] {
        let error = bake_with(&triangles, change).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidArgument && error.message().contains(cause),
            "{cause}: {error}"
        );
    }
}

#[test]
fn a_bake_that_is_too_large_is_refused_before_it_starts() {
    for (side, tile_size, cause) in [
        (900_000.0, 0, "units"),
        (5000.0, 0, "tile_size"),
        (1000.0, 0, "memory_limit"),
        (19_000.0, 256, "memory_limit"),
    ] {
        let (mut settings, progress) = (BakeSettings::default(), BakeProgress::default());
        (settings.tile_size, settings.memory_limit) = (tile_size, 100 << 20);
        let error = NavMesh::bake_watched(&square(side).triangles(), &settings, &progress).unwrap_err();
        assert!(
            error.kind() == ErrorKind::LimitReached && error.message().contains(cause),
            "{side}: {error}"
        );
        assert_eq!(progress.fraction(), 0.0);
    }
}
