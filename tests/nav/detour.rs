//! RecastDemo's meshes, and Detour's answers on one. They run if `TICKSTONE_NAV_MESHES` names a folder with those.

use crate::support::*;

fn read(name: &str) -> Option<Vec<u8>> {
    let folder = std::env::var_os("TICKSTONE_NAV_MESHES");
    if folder.is_none() {
        eprintln!("skipped: TICKSTONE_NAV_MESHES names no folder with {name}");
    }
    folder.map(|folder| std::fs::read(std::path::Path::new(&folder).join(name)).unwrap())
}

#[test]
fn paths_in_the_dungeon_agree_with_detour() {
    let Some((level, pairs)) = read("dungeon.obj").zip(read("dungeon_detour_pairs.tsv")) else { return };
    let (level, pairs) = (Triangles::from_obj(&level).unwrap(), String::from_utf8(pairs).unwrap());
    for tile_size in [0, 16, 32, 48, 64, 128] {
        let (mesh, mut ratios) = (tiled(&level, tile_size), Vec::new());
        for row in pairs.lines().skip(1) {
            let cells: Vec<_> = row.split('\t').collect();
            let number = |column: usize| cells[column].parse::<f32>().unwrap();
            let [start, goal] = [0, 3].map(|first| at(number(first), number(first + 1), number(first + 2)));
            let path = path(&mesh, start, goal);
            assert_eq!(
                path.status() == PathStatus::Complete,
                cells[6] == "yes",
                "tiles of {tile_size}: {row}"
            );
            ratios.extend((cells[6] == "yes").then(|| path.length() / number(7)));
        }
        let close = ratios.iter().filter(|&&ratio| ratio <= 1.05).count();
        let (mean, worst) =
            (ratios.iter().sum::<f32>() / ratios.len() as f32, ratios.iter().copied().fold(0.0, f32::max));
        println!("tiles of {tile_size}: {close} of {} within 5%, mean {mean}, worst {worst}", ratios.len());
        assert!(close * 100 >= ratios.len() * 95);
    }
}

#[test]
fn a_clear_line_over_the_tiles_of_the_hills_has_no_bend() {
    let Some(level) = read("undulating.obj") else { return };
    let level = Triangles::from_obj(&level).unwrap();
    let (whole, tiles) = (bake(&level), tiled(&level, 32));
    let (mut point, mut clear) = (random_points(&whole, 1), 0);
    for _ in 0..1000 {
        let (start, goal) = (point(), point());
        // The two meshes simplify their walls differently, so the line keeps clear of those.
        let is_clear = |(x, z)| {
            let [start, goal] = [start, goal].map(|end| end + at(x, 0.0, z));
            whole.height(start, &plain()).is_some()
                && !whole.raycast(start, goal, &plain()).unwrap().is_blocked
        };
        if [(0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].into_iter().all(is_clear) {
            clear += 1;
            assert_eq!(path(&tiles, start, goal).corners().len(), 2, "{start:?} to {goal:?}");
        }
    }
    assert!(clear > 100, "{clear}");
}
