//! Baking, paths and a crowd, beside Recast and Detour.
//!
//! The levels are `dungeon.obj`, `nav_test.obj` and `undulating.obj` from RecastDemo, in the folder that
//! `TICKSTONE_NAV_MESHES` names. Without it, three levels are generated. Each key holds the worst of the three.
//!
//! Both sides bake one tile on one thread with the default settings, from triangles to a mesh that can be queried. A
//! path is two look-ups, a search and the corners, between random points. Only pairs that both sides can join are
//! timed, because Detour searches for the others and we do not.
//!
//! The crowd is 1,000 agents, each from a random point to a reachable one, for 600 steps on one thread. Ours is a whole
//! world's tick. Detour's is `dtCrowd` with turn anticipation, both path optimisations and medium avoidance.

mod crowd;
mod detour;
mod large;
#[path = "../../../tests/nav/levels.rs"]
#[allow(dead_code)]
mod levels;

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use crowd::{AGENTS, OurCrowd, STEPS};
use harness::{Report, Target, best_of, best_of_rounds, heap, is_wanted, time};
use tickstone::ecs::RandomStream;
use tickstone::geometry::Triangles;
use tickstone::nav::{BakeSettings, NavFilter, NavMesh, NavPath, PathStatus};
use tickstone::schema::Vec3;

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

const PAIRS: usize = 5000;

const KEYS: [(&str, Target, &str); 10] = [
    ("bake_vs_recast", Target::AtMost(1.0), "ms"),
    ("mesh_bytes_vs_detour", Target::AtMost(0.7), "bytes"),
    ("path_vs_detour", Target::AtMost(0.8), "µs"),
    ("path_length_vs_detour", Target::None, "m on average"),
    ("path_reachable_vs_detour", Target::None, "pairs"),
    ("crowd_vs_detour", Target::AtMost(0.5), "ms"),
    ("crowd_bytes_vs_detour", Target::AtMost(0.5), "bytes"),
    ("arrivals_vs_detour", Target::AtLeast(1.0), "agents"),
    ("overlap_vs_detour", Target::AtMost(1.0), "mm for an agent"),
    ("overlap_depth_vs_detour", Target::AtMost(1.0), "mm for a pair"),
];

/// A key, with our figure and the peer's.
type Figures = Vec<(&'static str, [f64; 2])>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut results = Vec::new();
    for (name, triangles) in load_levels()? {
        results.push((name, measure(&triangles)?));
    }
    let mut report = Report::new("nav");
    for (key, target, unit) in KEYS {
        let found = results
            .iter()
            .filter_map(|(level, figures)| Some((level, figures.iter().find(|figure| figure.0 == key)?.1)));
        let ratios = found.clone().map(|(_, [ours, peer])| ours / peer);
        let Some(worst) =
            ratios.reduce(if matches!(target, Target::AtLeast(_)) { f64::min } else { f64::max })
        else {
            continue;
        };
        report.figure(key, worst, target, "");
        for (level, [ours, peer]) in found {
            report.figure(
                &format!("{key}_{level}"),
                ours / peer,
                Target::None,
                &format!("{ours:.2} / {peer:.2} {unit}"),
            );
        }
    }
    if is_wanted("large_") {
        large::measure(&mut report)?;
    }
    Ok(report.finish()?)
}

fn load_levels() -> Result<Vec<(&'static str, Triangles)>, Box<dyn Error>> {
    let Some(folder) = std::env::var_os("TICKSTONE_NAV_MESHES") else {
        println!(
            "Using generated levels. For the documented figures, set TICKSTONE_NAV_MESHES to RecastDemo/Bin/Meshes."
        );
        return Ok(vec![
            ("rooms", levels::rooms(6, 1)),
            ("yard", levels::yard(80.0, 70, 1)),
            ("hills", levels::hills(5000.0)),
        ]);
    };
    let load = |name| {
        let path = Path::new(&folder).join(format!("{name}.obj"));
        let file =
            std::fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok((name, Triangles::from_obj(&file)?))
    };
    ["dungeon", "nav_test", "undulating"].into_iter().map(load).collect()
}

fn measure(triangles: &Triangles) -> Result<Figures, Box<dyn Error>> {
    let in_units =
        |times: [Duration; 2], per_second: f64| times.map(|taken| taken.as_secs_f64() * per_second);
    let (settings, filter, before) = (BakeSettings::default(), NavFilter::default(), heap::live_bytes());
    let (ours, peer) = (NavMesh::bake(triangles, &settings)?, detour::Mesh::bake(triangles));
    let bytes = [heap::live_bytes() - before, peer.bytes()];
    let mut figures = vec![("mesh_bytes_vs_detour", bytes.map(|bytes| bytes as f64))];
    if is_wanted("bake_vs_recast") {
        let times = best_of_rounds(
            15,
            [&mut || time(|| NavMesh::bake(triangles, &settings).expect("it baked before")), &mut || {
                time(|| detour::Mesh::bake(triangles))
            }],
        );
        figures.push(("bake_vs_recast", in_units(times, 1e3)));
    }

    let (query, mut path, mut random) = (peer.query(), NavPath::default(), RandomStream::new(1, 0, 0, 0));
    let mut our_length = |&[start, goal]: &[Vec3; 2]| {
        (ours.find_path(start, goal, &filter, &mut path) == PathStatus::Complete).then(|| path.length())
    };
    let mut point = || ours.random_point(&mut random, &filter).expect("the mesh has ground").position;
    let mut pairs: Vec<_> = (0..PAIRS).map(|_| [point(), point()]).collect();
    let reachable = [
        pairs.iter().filter_map(&mut our_length).count(),
        pairs.iter().filter_map(|pair| query.path_length(pair)).count(),
    ];
    let starts: Vec<_> = pairs.iter().map(|pair| pair[0]).collect();
    let mut is_joined = |pair: &[Vec3; 2]| our_length(pair).is_some() && query.path_length(pair).is_some();
    pairs.retain(&mut is_joined);
    let mut trip_from = |start| (0..1000).map(|_| [start, point()]).find(&mut is_joined);
    let trips: Vec<_> = starts.into_iter().filter_map(&mut trip_from).take(AGENTS).collect();
    assert_eq!(trips.len(), AGENTS, "too few points can be joined");

    if is_wanted("path_vs_detour") {
        let (mut our_total, mut peer_total) = (0.0, 0.0);
        let times = best_of_rounds(
            30,
            [&mut || time(|| our_total = pairs.iter().filter_map(&mut our_length).sum::<f32>()), &mut || {
                time(|| peer_total = pairs.iter().filter_map(|pair| query.path_length(pair)).sum::<f32>())
            }],
        );
        figures.push(("path_vs_detour", in_units(times, 1e6 / pairs.len() as f64)));
        figures.push((
            "path_length_vs_detour",
            [our_total, peer_total].map(|total| f64::from(total) / pairs.len() as f64),
        ));
        figures.push(("path_reachable_vs_detour", reachable.map(|count| count as f64)));
    }
    let our_crowd = || OurCrowd::new(&ours, &trips).expect("the world takes the agents");
    if is_wanted("crowd_vs_detour") {
        let times = best_of([&mut || crowd::time(our_crowd()), &mut || crowd::time(peer.crowd(&trips))]);
        figures.push(("crowd_vs_detour", in_units(times, 1e3 / STEPS as f64)));
    }

    if ["crowd_bytes_vs_detour", "arrivals_vs_detour", "overlap_vs_detour"].into_iter().any(is_wanted) {
        let outcomes = [crowd::judge(our_crowd(), &trips), crowd::judge(peer.crowd(&trips), &trips)];
        figures.push(("crowd_bytes_vs_detour", outcomes.each_ref().map(|outcome| outcome.bytes as f64)));
        figures.push(("arrivals_vs_detour", outcomes.each_ref().map(|outcome| outcome.arrivals as f64)));
        figures.push(("overlap_vs_detour", outcomes.each_ref().map(|outcome| outcome.overlap * 1e3)));
        figures.push(("overlap_depth_vs_detour", outcomes.each_ref().map(|outcome| outcome.depth * 1e3)));
    }
    Ok(figures)
}
