//! Serves a world for the browser's tests: it prints the URL, and runs until its standard input closes.
//!
//! `yard` is a match that can be edited, `points` is 100,000 entities that cannot, and `record FILE` only writes a replay.

#[allow(dead_code)]
#[path = "../inspect/game.rs"]
mod game;

use std::thread;
use std::time::{Duration, Instant};

use tickstone::Result;
use tickstone::ecs::{Phase, Position, SystemDesc, World};
use tickstone::inspect::InspectorOptions;
use tickstone::schema::Vec3;

use self::game::{TICK, Wolf, Yard};

fn inspect(world: &mut World, title: &str, allow_editing: bool) -> Result<()> {
    let mut options = InspectorOptions::default();
    (options.title, options.allow_editing, options.quiet) = (title.into(), allow_editing, true);
    world.start_inspector(options).map(|url| println!("Open {url}"))
}

fn run(mut frame: impl FnMut() -> Result<()>) -> Result<()> {
    let input = thread::spawn(|| std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
    while !input.is_finished() {
        let start = Instant::now();
        frame()?;
        thread::sleep(Duration::from_secs_f64(TICK).saturating_sub(start.elapsed()));
    }
    Ok(())
}

fn galaxy() -> Result<World> {
    let mut world = game::empty_world()?;
    for index in 0..100_000 {
        let (angle, reach) = (index as f32 * 2.399_963, (index as f32).sqrt() * 0.5);
        world.spawn((
            Wolf {},
            game::at(angle.cos() * reach, (reach * 0.1).sin() * 6.0, angle.sin() * reach),
        ))?;
    }
    let all = world.query::<&mut Position, ()>()?;
    world.add_each_system(SystemDesc::new("Turn", Phase::FixedUpdate), all, |_, Position { value }| {
        *value = Vec3 { x: value.x - value.z * 0.001, z: value.z + value.x * 0.001, ..*value };
    })?;
    Ok(world)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["yard"] => {
            let mut yard = Yard::new(120)?;
            inspect(&mut yard.server, "The <i>yard</i>", true)?;
            run(|| yard.update())
        }
        ["points"] => {
            let mut world = galaxy()?;
            inspect(&mut world, "Points", false)?;
            run(|| world.update(TICK))
        }
        ["record", file] => {
            let mut yard = Yard::new(20)?;
            yard.server.start_recording_file(file)?;
            (0..300).try_for_each(|_| yard.update())
        }
        _ => panic!("name a world: yard, points, or record FILE"),
    }
}
