//! A level of 600 by 600 with 4,000 boxes, in tiles of 128 cells. It has no peer.

use harness::{Report, Target, best_of, time};
use tickstone::ecs::{Position, RandomStream, World, WorldOptions};
use tickstone::nav::{BakeSettings, NavFilter, NavMesh, NavObstacle, NavPath};
use tickstone::schema::Vec3;

const PATHS: usize = 200;
const MOVES: usize = 50;

pub fn measure(report: &mut Report) -> tickstone::Result<()> {
    let (level, mut settings) = (crate::levels::yard(600.0, 4000, 1), BakeSettings::default());
    settings.tile_size = 128;
    let mut mesh = None;
    let baking = time(|| mesh = Some(NavMesh::bake(&level, &settings)));
    let mesh = mesh.expect("the bake has run")?;
    let (filter, mut random, mut path) =
        (NavFilter::default(), RandomStream::new(1, 0, 0, 0), NavPath::default());
    let mut point = || mesh.random_point(&mut random, &filter).expect("the mesh has ground").position;
    let pairs: Vec<_> = (0..PATHS).map(|_| [point(), point()]).collect();

    let mut world = World::new(WorldOptions::default())?;
    world.set_nav_mesh(Some(&mesh))?;
    let cart = world.spawn((Position { value: Vec3::ZERO }, NavObstacle::cylinder(1.0, 2.0)))?;
    let mut move_cart =
        |&[value, _]: &[Vec3; 2]| world.set(cart, Position { value }).and_then(|()| world.update_nav_mesh());
    let [paths, moves] = best_of([
        &mut || {
            time(|| {
                pairs.iter().for_each(|&[start, goal]| _ = mesh.find_path(start, goal, &filter, &mut path))
            })
        },
        &mut || time(|| pairs[..MOVES].iter().try_for_each(&mut move_cart).expect("the obstacle moves")),
    ]);
    let info = mesh.info();
    report.figure(
        "large_polygons",
        info.polygons as f64,
        Target::None,
        &format!("in {} bytes", info.memory_bytes),
    );
    report.figure("large_bake_s", baking.as_secs_f64(), Target::None, "once, on all cores");
    report.figure(
        "large_path_us",
        paths.as_secs_f64() * 1e6 / PATHS as f64,
        Target::None,
        "between random points",
    );
    report.figure(
        "large_obstacle_us",
        moves.as_secs_f64() * 1e6 / MOVES as f64,
        Target::None,
        "for a tick in which one moves",
    );
    Ok(())
}
