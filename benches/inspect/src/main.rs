//! What the inspector costs the game's thread.
//!
//! `closed_ns` is what an inspector with no page open adds to the frame of an empty world. For the `open_` keys, a world
//! of moving entities runs at 30 Hz in real time for five seconds, first alone and then while threads make the page's
//! calls as often as the page does. They give how much longer the mean frame is, and the 99th percentile with the page.

use std::error::Error;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use harness::{Report, Target, best_of_rounds, is_wanted, time};
use tickstone::ecs::{Phase, Position, SystemDesc, Velocity, World, WorldOptions};
use tickstone::inspect::InspectorOptions;
use tickstone::schema::Vec3;

const TICK_RATE: u32 = 30;
const FRAMES: usize = 150;
/// Each of the page's calls, with the milliseconds between two.
const CALLS: [(&str, u64); 7] = [
    ("status", 100),
    ("scene?layers=entities,projectiles,interest", 33),
    ("entity?entity=0v1", 100),
    ("entities", 500),
    ("stats", 250),
    ("components", 1000),
    ("level", 1000),
];
/// The page slows down so that it gets no more than this many bytes in a millisecond.
const PACE: u64 = 15_000;

tickstone::component! {
    pub struct Mote {}
}

fn world_of(entities: u32) -> tickstone::Result<World> {
    let mut options = WorldOptions::default();
    (options.threads, options.tick_rate) = (1, TICK_RATE);
    let mut world = World::new(options)?;
    for index in 0..entities {
        world.spawn((Mote {}, Position::default(), Velocity { value: Vec3::new(index as f32, 1.0, 0.0) }))?;
    }
    let moving = world.query::<(&mut Position, &Velocity), ()>()?;
    world.add_each_system(
        SystemDesc::new("Move", Phase::FixedUpdate),
        moving,
        |context, (position, velocity)| {
            position.value += velocity.value * context.time().delta;
        },
    )?;
    Ok(world)
}

fn inspect(world: &mut World) -> tickstone::Result<String> {
    let mut options = InspectorOptions::default();
    options.quiet = true;
    world.start_inspector(options)
}

/// The time of each frame in milliseconds, in ascending order.
fn run(world: &mut World) -> Vec<f64> {
    let frame = |_| {
        let taken = time(|| world.tick().expect("the system cannot fail"));
        thread::sleep((Duration::from_secs(1) / TICK_RATE).saturating_sub(taken));
        taken.as_secs_f64() * 1e3
    };
    let mut times: Vec<_> = (0..FRAMES).map(frame).collect();
    times.sort_by(f64::total_cmp);
    times
}

/// Returns how many answers came.
fn keep_asking(url: &str, (call, interval): (&str, u64), is_done: &AtomicBool) -> std::io::Result<u32> {
    let (host, token) = url.trim_start_matches("http://").split_once('/').expect("a URL has a path");
    let request = format!("GET /{token}api/{call} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
    let mut answers = 0;
    while !is_done.load(Ordering::Relaxed) {
        let (start, mut stream, mut answer) = (Instant::now(), TcpStream::connect(host)?, Vec::new());
        stream.write_all(request.as_bytes())?;
        stream.read_to_end(&mut answer)?;
        answers += u32::from(answer.starts_with(b"HTTP/1.1 200"));
        thread::sleep(
            Duration::from_millis(interval.max(answer.len() as u64 / PACE)).saturating_sub(start.elapsed()),
        );
    }
    Ok(answers)
}

fn measure_open(report: &mut Report, key: &str, entities: u32) -> Result<(), Box<dyn Error>> {
    let mut world = world_of(entities)?;
    let (alone, url, is_done) = (run(&mut world), &inspect(&mut world)?, &AtomicBool::new(false));
    let (watched, answers) = thread::scope(|scope| {
        let askers = CALLS.map(|call| scope.spawn(move || keep_asking(url, call, is_done)));
        let times = run(&mut world);
        is_done.store(true, Ordering::Relaxed);
        (times, askers.map(|asker| asker.join().expect("it does not panic").unwrap_or(0)))
    });
    assert!(answers.iter().all(|&count| count > 0), "some calls were never answered: {answers:?}");
    let mean = |times: &[f64]| times.iter().sum::<f64>() / FRAMES as f64;
    let note = format!(
        "ms on top of {:.3}, with {} scenes a second",
        mean(&alone),
        answers[1] * TICK_RATE / FRAMES as u32
    );
    report.figure(&format!("{key}_ms"), mean(&watched) - mean(&alone), Target::None, &note);
    report.figure(
        &format!("{key}_p99_ms"),
        watched[FRAMES * 99 / 100],
        Target::None,
        "ms for the whole frame",
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut report = Report::new("inspect");
    if is_wanted("closed_ns") {
        const TICKS: u32 = 20_000;
        let (mut with, mut without) = (world_of(0)?, world_of(0)?);
        inspect(&mut with)?;
        let ticks = |world: &mut World| time(|| (0..TICKS).try_for_each(|_| world.tick()));
        let [with, without] = best_of_rounds(30, [&mut || ticks(&mut with), &mut || ticks(&mut without)])
            .map(|taken| taken.as_secs_f64() * 1e9 / f64::from(TICKS));
        report.figure("closed_ns", with - without, Target::None, &format!("ns on top of {without:.0}"));
    }
    for (key, entities) in [("open_1k", 1000), ("open_100k", 100_000)] {
        if is_wanted(key) {
            measure_open(&mut report, key, entities)?;
        }
    }
    Ok(report.finish()?)
}
