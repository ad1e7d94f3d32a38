//! What replication costs in bytes, and how fast changed words are found.
//!
//! Every byte is counted at a real server with one real client; `game` has the motions and the match. A count
//! starts once the client has connected and covers the whole minute, the first full state included. Each second the
//! client's values are compared with the motion's quantised ones, and at the end with the server's.
//!
//! | Key | Method |
//! |---|---|
//! | `*_kBps` | The server's datagrams at lag 1, plus 42 bytes each for UDP, IP and Ethernet |
//! | `agents_bytes_lag*` | The server's packets before encryption, headers and acks included, per agent and tick |
//! | `idle_bytes` | State bytes per tick over ten seconds, once the client has 10,000 entities that rest |
//! | `scan_vs_scalar` | Listing the 1% of words that differ between two blocks of 1 MiB, against a plain loop |
//!
//! Arguments choose the keys that contain them.

use std::hint::black_box;

use game::{Link, Match, Track};
use harness::{Report, Target, best_of_rounds, is_wanted, time};
use tickstone::Result;
use tickstone::codec::Simd;
use tickstone::ecs::RandomStream;

const DATAGRAM_OVERHEAD: u64 = 42;

/// The bytes that the server sends for a whole track.
struct Sent {
    before_encryption: f64,
    on_the_wire: f64,
}

fn send(track: &Track, lag: usize) -> Result<Sent> {
    let mut game = Match::new(track, &[Link::clean(lag)], |_| {})?;
    game.spawn_objects()?;
    let before = game.stats()?;
    for _ in track.frames.chunks(track.rate as usize) {
        game.play(track.rate as usize)?;
        assert_eq!(game.check_in_motion()?, track.objects());
    }
    let after = game.stats()?;
    assert_eq!(after.partial_snapshots, 0, "no state may be held back");
    game.finish()?;
    let (before, after) = (before.connection, after.connection);
    let overhead = DATAGRAM_OVERHEAD * (after.packets_sent - before.packets_sent);
    Ok(Sent {
        before_encryption: (after.bytes_sent - before.bytes_sent) as f64,
        on_the_wire: (after.wire_bytes_sent - before.wire_bytes_sent + overhead) as f64,
    })
}

fn idle_bytes() -> Result<f64> {
    const TICKS: u32 = 300;
    let track = game::agents(100);
    let mut game = Match::new(&track, &[Link::clean(1)], |_| {})?;
    let poses = track.frames.iter().step_by(10).flatten().take(10_000);
    let entities = poses.map(|&pose| game.spawn(pose)).collect::<Result<Vec<_>>>()?;
    game.settle(&entities)?;
    assert!(entities.len() == 10_000 && entities.iter().all(|&entity| game.server.is_visible(entity, 1)));
    let before = game.stats()?.state_bytes;
    (0..TICKS).try_for_each(|_| game.tick().map(drop))?;
    Ok((game.stats()?.state_bytes - before) as f64 / f64::from(TICKS))
}

fn scan(report: &mut Report, key: &str) {
    const WORDS: usize = (1 << 20) / size_of::<u32>();
    let mut dice = RandomStream::new(1, 0, 0, 0);
    let baseline: Vec<u32> = (0..WORDS).map(|_| dice.next_u64() as u32).collect();
    let current: Vec<u32> = baseline.iter().map(|word| word ^ u32::from(dice.next_below(100) == 0)).collect();
    let [mut by_library, mut by_loop] = [(); 2].map(|()| Vec::with_capacity(WORDS));
    let [ours, peer] = best_of_rounds(
        200,
        [
            &mut || {
                by_library.clear();
                let (baseline, current) = black_box((&baseline, &current));
                time(|| Simd::best().changed_words(baseline, current, |index| by_library.push(index)))
            },
            &mut || {
                by_loop.clear();
                let (baseline, current) = black_box((&baseline, &current));
                let pairs = baseline.iter().zip(current).enumerate();
                time(|| pairs.filter(|(_, (old, new))| old != new).for_each(|(index, _)| by_loop.push(index)))
            },
        ],
    );
    assert_eq!(by_library, by_loop);
    report.ratio(key, ours, peer, WORDS, Target::AtMost(0.3));
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let mut report = Report::new("codec");
    let motions = [
        ("bob_kBps", game::bob as fn() -> Track, 10.0),
        ("swing_kBps", game::swing, 40.0),
        ("wander_kBps", game::wander, 45.0),
    ];
    for (key, motion, limit) in motions.into_iter().filter(|(key, ..)| is_wanted(key)) {
        let track = motion();
        let seconds = track.frames.len() as f64 / f64::from(track.rate);
        let rate = send(&track, 1)?.on_the_wire / seconds / 1000.0;
        report.figure(key, rate, Target::AtMost(limit), "kB/s on the wire");
    }
    let lags = [("agents_bytes_lag1", 1, 1.6), ("agents_bytes_lag4", 4, 2.8)];
    for (key, lag, limit) in lags.into_iter().filter(|(key, ..)| is_wanted(key)) {
        let track = game::agents(1000);
        let each = send(&track, lag)?.before_encryption / (track.frames.len() * track.objects()) as f64;
        report.figure(key, each, Target::AtMost(limit), "bytes per entity and tick");
    }
    if is_wanted("idle_bytes") {
        report.figure("idle_bytes", idle_bytes()?, Target::AtMost(0.0), "state bytes per tick");
    }
    if is_wanted("scan_vs_scalar") {
        scan(&mut report, "scan_vs_scalar");
    }
    Ok(report.finish()?)
}
