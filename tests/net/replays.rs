use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use crate::levels::load;
use crate::support::*;

/// A file in memory, which is full after `room` bytes.
#[derive(Clone)]
struct Tape(Arc<Mutex<Vec<u8>>>, usize);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut tape = self.0.lock().unwrap();
        if tape.len() + bytes.len() > self.1 {
            Err(io::Error::other("the disk is full"))
        } else {
            tape.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

type States = BTreeMap<u64, BTreeMap<u32, String>>;

fn state(peer: &mut Peer) -> BTreeMap<u32, String> {
    peer.state(|_, _| true, 1)
}

/// A recording of some ticks, and the server's state after each.
fn record(ticks: u32) -> (Vec<u8>, States) {
    let (mut server, tape, mut states) =
        (Peer::new(world_with(game, 100)), Tape(Arc::default(), usize::MAX), States::new());
    server.start_server(open()).and(server.start_recording(tape.clone())).unwrap();
    let mut last = server
        .spawn((Player {}, Owner { client: 1 }, at(0.0, 0.0, 0.0), Purse { gold: 5, rank: 1 }))
        .unwrap();
    let runner = last;
    for number in 0..ticks {
        server.set(runner, at(number as f32 / 10.0, 0.0, 0.0)).unwrap();
        if number % 9 == 0 {
            last =
                server.spawn((Thing {}, Health { value: number as i32 }, Target { entity: last })).unwrap();
            server.send(last, ToAll { number }).unwrap();
        }
        if number % 20 == 19 {
            let oldest = server.all::<Target>()[0];
            server.destroy(oldest).unwrap();
        }
        if number == 400 {
            server.add_level("cave").unwrap();
            load(&mut server, "cave");
        }
        server.update(TICK);
        states.insert(server.time().tick, state(&mut server));
    }
    server.stop_recording().unwrap();
    (tape.0.lock().unwrap().clone(), states)
}

fn play(file: &[u8]) -> Peer {
    let mut viewer = Peer::new(world_with(game, 0));
    viewer.start_replay(file.to_vec()).unwrap();
    viewer
}

/// Runs a frame, and loads any level that it asks for.
fn watch(viewer: &mut Peer, elapsed: f64) {
    viewer.update(elapsed);
    if viewer.events.drain(..).any(|event| matches!(event, NetEvent::LoadLevel { .. })) {
        load(viewer, "cave");
        viewer.update(0.0);
    }
}

fn assert_plays_through(file: &[u8], states: &States, last_tick: u64) -> Peer {
    let mut viewer = play(file);
    for tick in (101..=last_tick).chain([last_tick; 3]) {
        watch(&mut viewer, TICK);
        assert_eq!((viewer.time().tick, &state(&mut viewer)), (tick, &states[&tick]));
    }
    viewer
}

#[test]
fn a_replay_shows_every_tick_and_call_as_the_server_had_them() {
    let (file, states) = record(700);
    let info = ReplayInfo::read(&file).unwrap();
    assert_eq!(
        (info.first_tick, info.last_tick, info.snapshots, info.calls, info.is_complete),
        (101, 800, 700, 78, true)
    );
    assert_eq!(info.replicators, ["Player", "Thing"]);
    let viewer = assert_plays_through(&file, &states, 800);
    assert_eq!(viewer.numbers::<ToAll>(), (0..700).step_by(9).collect::<Vec<_>>());
    assert!(viewer.heard.iter().all(|heard| heard.was_alive));
}

#[test]
fn seeking_goes_both_ways_and_keeps_the_entities_that_both_ticks_have() {
    let (file, states) = record(700);
    let mut viewer = play(&file);
    watch(&mut viewer, TICK);
    let runner = viewer.all::<Player>()[0];
    for (sought, tick) in
        [(777, 777), (150, 150), (401, 401), (400, 400), (u64::MAX, 800), (0, 101), (520, 520)]
    {
        viewer.seek_replay(sought).unwrap();
        watch(&mut viewer, TICK);
        assert_eq!((viewer.time().tick, &state(&mut viewer)), (tick, &states[&tick]));
    }
    viewer.set_replay_speed(0.25).unwrap();
    (0..10).for_each(|_| watch(&mut viewer, TICK));
    assert!((viewer.get::<DisplayPose>(runner).unwrap().position.x - 42.05).abs() < 1e-3);
    viewer.set_replay_speed(0.0).unwrap();
    (0..10).for_each(|_| watch(&mut viewer, TICK));
    assert_eq!(viewer.time().tick, 522);
    assert_fails(viewer.set_replay_speed(f32::NAN), ErrorKind::InvalidArgument, "speed");
}

#[test]
fn a_file_that_is_cut_short_or_damaged_plays_up_to_there() {
    let (file, states) = record(40);
    let mut last_ticks = Vec::new();
    for length in 0..file.len() {
        let mut damaged = file.clone();
        damaged[length] ^= 1;
        let [cut, damaged] = [&file[..length], &damaged].map(|file| ReplayInfo::read(file).ok());
        assert!(cut == damaged && cut.as_ref().is_none_or(|info| !info.is_complete), "at {length}");
        if let Some(info) = cut.filter(|info| !last_ticks.contains(&info.last_tick)) {
            assert_plays_through(&file[..length], &states, info.last_tick);
            last_ticks.push(info.last_tick);
        }
    }
    assert_eq!(last_ticks, (101..=140).collect::<Vec<_>>());
}

#[test]
fn another_file_version_or_schema_is_refused_with_its_cause() {
    let (mut file, _) = record(2);
    assert_fails(
        world_with(|_| Ok(()), 0).start_replay(file.clone()),
        ErrorKind::Incompatible,
        "is in the replay, but not in this world",
    );
    file[8] = 2;
    assert_fails(ReplayInfo::read(&file), ErrorKind::Incompatible, "format version 2");
    assert_fails(ReplayInfo::read(b"hello, world"), ErrorKind::Corrupt, "not a Tickstone replay");
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_match() {
    let mut game = Match::pair(game, link(0, 0.0));
    game.server.start_recording(Tape(Arc::default(), 3000)).unwrap();
    game.run(200);
    assert!(
        matches!(game.server.events.last(), Some(NetEvent::RecordingFailed { cause }) if cause.contains("the disk is full"))
    );
    assert_eq!(game.clients[0].stats().newest_tick, game.server.time().tick);
}

#[test]
fn a_replay_of_format_version_1_still_plays() {
    let file = crate::hex::decode(include_str!("samples/replay-v1.hex"));
    let viewer = assert_plays_through(&file, &record(25).1, 125);
    assert_eq!(viewer.numbers::<ToAll>(), [0, 9, 18]);
}
