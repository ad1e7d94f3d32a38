//! Questions to a mesh.

use crate::support::*;

/// A floor, a ramp along one side, and a deck over the floor that the ramp leads to.
fn deck() -> NavMesh {
    let mut level = Level::default();
    level.floor(Vec3::ZERO, at(30.0, 0.0, 15.0)).floor(at(5.0, 0.0, 0.0), at(20.0, 3.0, 4.0));
    bake(&level.floor(at(20.0, 3.0, 0.0), at(30.0, 3.0, 15.0)).triangles())
}

/// A square with a strip of area 1 that leaves a way round at high z.
fn swamp() -> NavMesh {
    let strip = AreaVolume::between(at(12.0, -1.0, -1.0), at(18.0, 1.0, 22.0), 1);
    bake_with(&square(30.0).triangles(), |settings| settings.volumes.push(strip)).unwrap()
}

#[test]
fn a_straight_line_across_seams_far_from_the_origin_has_no_bend() {
    for tile_size in [16, 37] {
        let mesh = tiled(&hills(5000.0), tile_size);
        let mut random = RandomStream::new(1, 0, 0, 0);
        let mut point = || [0; 2].map(|_| 5.0 + 90.0 * random.next_f32());
        // Some lines run exactly along a seam, or through the corners of tiles.
        let seam = 0.3 * tile_size as f32;
        let exact = [
            [[seam, 5.0], [seam, 95.0]],
            [[5.0, 2.0 * seam], [95.0, 2.0 * seam]],
            [[seam, seam], [7.0 * seam, 7.0 * seam]],
        ];
        for ends in (0..300).map(|_| [point(), point()]).chain(exact) {
            let [start, goal] = ends.map(|[x, z]| at(5000.0 + x, hill_height(x, z), 5000.0 + z));
            assert_eq!(path(&mesh, start, goal).corners().len(), 2, "{ends:?}");
            assert!(!mesh.raycast(start, goal, &plain()).unwrap().is_blocked, "{ends:?}");
        }
    }
}

#[test]
fn paths_over_tiles_are_no_longer_than_over_one() {
    let level = rooms(4, 2);
    let (whole, tiles) = (bake(&level), tiled(&level, 16));
    let (mut point, mut totals) = (random_points(&whole, 3), [0.0; 2]);
    for _ in 0..300 {
        let (start, goal) = (point(), point());
        totals =
            [totals[0] + path(&whole, start, goal).length(), totals[1] + path(&tiles, start, goal).length()];
    }
    assert!(totals[0] > 3000.0 && totals[1] < 1.02 * totals[0], "{totals:?}");
}

#[test]
fn heights_follow_the_ground() {
    let mesh = bake(&hills(0.0));
    let mut point = random_points(&mesh, 1);
    let errors: Vec<_> = (0..500)
        .map(|_| point())
        .map(|on| {
            (mesh.height(Vec3 { y: on.y + 1.0, ..on }, &plain()).unwrap() - hill_height(on.x, on.z)).abs()
        })
        .collect();
    assert!(
        errors.iter().all(|&error| error < 0.8) && errors.iter().sum::<f32>() < 0.3 * 500.0,
        "{errors:?}"
    );
}

#[test]
fn floors_above_one_another_are_told_apart() {
    let (mesh, below, above) = (deck(), at(26.0, 0.5, 10.0), at(26.0, 2.8, 10.0));
    assert!(mesh.height(below, &plain()).unwrap() < 0.5 && mesh.height(above, &plain()).unwrap() > 2.9);
    assert!(mesh.nearest(above, &plain()).unwrap().position.y > 2.9);
    let up = path(&mesh, below, above);
    assert!(up.status() == PathStatus::Complete && up.length() > 25.0, "{:?}", up.corners());
    let west = at(10.0, 0.0, 10.0);
    assert!(!mesh.raycast(below, west, &plain()).unwrap().is_blocked);
    assert!(mesh.raycast(above, west, &plain()).unwrap().is_blocked);
}

#[test]
fn an_unreachable_goal_takes_no_search_unless_a_partial_path_is_wanted() {
    let (mesh, start, goal) = (two_banks(), at(2.0, 0.0, 5.0), at(20.0, 0.0, 5.0));
    let none = path(&mesh, start, goal);
    assert_eq!(
        (none.status(), none.polygons_searched(), none.corners()),
        (PathStatus::Impossible, 0, &[][..])
    );
    assert!(
        !mesh.is_reachable(start, goal, &plain()) && mesh.is_reachable(start, at(8.0, 0.0, 8.0), &plain())
    );
    for goal in [goal, at(500.0, 0.0, 5.0)] {
        let partial = path_with(&mesh, start, goal, &plain().accept_partial());
        assert_eq!(partial.status(), PathStatus::Partial);
        assert!(gap(*partial.corners().last().unwrap(), at(9.2, 0.0, 5.0)) < 0.5, "{:?}", partial.corners());
    }
    for bad in [at(f32::NAN, 0.0, 0.0), at(f32::INFINITY, 0.0, 0.0), at(f32::MAX, 0.0, 0.0)] {
        assert_eq!(path_with(&mesh, start, bad, &plain().accept_partial()).status(), PathStatus::Impossible);
        assert_eq!(path(&mesh, bad, start).status(), PathStatus::Impossible);
        assert!(
            mesh.raycast(start, bad, &plain()).is_none() && mesh.move_along(start, bad, &plain()).is_none()
        );
    }
}

#[test]
fn costs_and_filters_steer_a_path() {
    let (mesh, start, goal) = (swamp(), at(5.0, 0.0, 5.0), at(25.0, 0.0, 5.0));
    let length = |filter: NavFilter| path_with(&mesh, start, goal, &filter).length();
    assert!(length(plain()) < 20.01 && length(plain().cost(1, 1.5).unwrap()) < 21.0);
    assert!(length(plain().cost(1, 20.0).unwrap()) > 40.0 && length(plain().exclude_areas(1 << 1)) > 40.0);
    assert!(mesh.raycast(start, goal, &plain().exclude_areas(1 << 1)).unwrap().is_blocked);
    assert!(
        plain().cost(1, 0.0).is_err() && plain().cost(32, 1.0).is_err() && plain().reach(-1.0, 1.0).is_err()
    );
}

#[test]
fn a_ray_stops_at_a_wall_and_a_move_slides_along_it() {
    let (mesh, start, end) = (two_banks(), at(5.0, 0.0, 3.0), at(15.0, 0.0, 7.0));
    let ray = mesh.raycast(start, end, &plain()).unwrap();
    assert!(ray.is_blocked && gap(ray.normal, at(-1.0, 0.0, 0.0)) < 0.01, "{ray:?}");
    assert!(
        (ray.position.x - 9.2).abs() < 0.3 && gap(ray.position, start + (end - start) * ray.fraction) < 0.01
    );
    let slid = mesh.move_along(start, end, &plain()).unwrap().position;
    assert!(gap(slid, at(ray.position.x, 0.0, 7.0)) < 0.05, "{slid:?}");
}

#[test]
fn rays_and_moves_stay_on_the_mesh() {
    let mesh = tiled(&yard(40.0, 25, 9), 32);
    let mut point = random_points(&mesh, 1);
    for _ in 0..1000 {
        let (start, end) = (point(), point());
        let (ray, slid) = (
            mesh.raycast(start, end, &plain()).unwrap(),
            mesh.move_along(start, end, &plain()).unwrap().position,
        );
        assert_on(&mesh, ray.position);
        assert_on(&mesh, slid);
        assert!(ray.is_blocked || gap(slid, end) < 0.01, "{start:?} to {end:?}");
        assert!(mesh.is_reachable(start, slid, &plain()));
    }
}

#[test]
fn random_points_are_even_and_respect_the_filter_and_the_circle() {
    let (mesh, mut random) = (swamp(), RandomStream::new(1, 0, 0, 0));
    let left =
        (0..4000).filter(|_| mesh.random_point(&mut random, &plain()).unwrap().position.x < 15.0).count();
    assert!((1850..2150).contains(&left), "{left}");
    assert!((0..100).all(|_| mesh.random_point(&mut random, &plain().exclude_areas(1)).unwrap().area == 1));
    assert_eq!(mesh.random_point(&mut random, &plain().exclude_areas(!0)), None);

    let (banks, centre) = (two_banks(), at(8.0, 0.0, 5.0));
    let near: Vec<_> = (0..200)
        .map(|_| banks.random_point_near(centre, 7.5, &mut random, &plain()).unwrap().position)
        .collect();
    assert!(
        near.iter().all(|&point| gap(point, centre) <= 7.5 && point.x < 10.0)
            && near.iter().any(|point| point.x < 2.0)
    );
}
