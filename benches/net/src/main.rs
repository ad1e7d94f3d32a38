//! What replication costs a server with many clients.
//!
//! Every figure comes from a real server and real clients; `game` has the motions and the match, and says what the
//! server's time holds. After a second to settle, the contenders take turns to play a third of a second, and the
//! best turn of each counts. At the end every client must hold the server's quantised values.
//!
//! | Key | Method |
//! |---|---|
//! | `fanout_vs_word_delta` | 250 agents go to 250 clients, whose lags are 1 to 4 in turn. An item is an entity for one client |
//! | `mixed_vs_word_delta` | Of 1,000 agents, each of 250 such clients owns one and sees 25 m around it. 5% of the datagrams are lost each way, and a budget holds part of the states back. An item is a state that was sent; the peer sends every agent |
//! | `cpu_vs_replicon`, `bytes_vs_replicon` | 1,000 agents go to 32 clients at lag 2. Our bytes are whole packets before encryption |
//! | `lossy_vs_clean` | The bytes before encryption for a minute of 1,000 agents at lag 4, with 10% lost each way and with none |
//! | `interest_growth` | 64 clients see the same 200 agents, and the resting entities within 90 m of their own viewers. Those have the agents' type and lie at random, one to 100 m², so ten times as many cover ten times the ground. An item is an agent for one client |
//!
//! Arguments choose the keys that contain them.

#[cfg(feature = "peers")]
mod replicon;
mod word_delta;

use std::time::Duration;

use game::{Facing, Link, Match, Pose, Track};
use harness::{Report, Target, best_of_rounds, is_wanted};
use tickstone::Result;
use tickstone::ecs::{Position, RandomStream};
use tickstone::net::Viewer;
use tickstone::schema::Vec3;
use tickstone::snapshot::Owner;

use self::word_delta::WordDelta;

const SETTLING_TICKS: usize = 30;
const TURN_TICKS: usize = 10;
const TURNS: usize = 15;

fn spread_links(count: usize, loss: f32) -> Vec<Link> {
    (0..count).map(|index| Link { lag: 1 + index % 4, loss }).collect()
}

fn fanout(report: &mut Report) -> Result<()> {
    let (track, links) = (game::agents(250), spread_links(250, 0.0));
    let (mut game, mut peer) = (Match::new(&track, &links, |_| {})?, WordDelta::new(&track, &links));
    game.spawn_objects()?;
    game.play(SETTLING_TICKS)?;
    let [ours, theirs] = best_of_rounds(
        TURNS,
        [&mut || game.play(TURN_TICKS).unwrap(), &mut || peer.play(TURN_TICKS).unwrap()],
    );
    let pairs = track.objects() * links.len();
    assert_eq!(game.stats()?.partial_snapshots, 0, "no state may be held back");
    assert_eq!(game.finish()?, pairs);
    report.ratio("fanout_vs_word_delta", ours, theirs, pairs * TURN_TICKS, Target::AtMost(0.6));
    Ok(())
}

fn mixed(report: &mut Report) -> Result<()> {
    /// Each turn's time is scaled to this many states.
    const STATES: usize = 1_000_000;
    let (track, links) = (game::agents(1000), spread_links(250, 0.05));
    let mut game =
        Match::new(&track, &links, |options| (options.view_distance, options.budget) = (25.0, 16_000))?;
    for (client, agent) in (1..).zip(game.spawn_objects()?).take(links.len()) {
        game.server.add_all(agent, (Owner { client }, Viewer::default()))?;
    }
    game.play(SETTLING_TICKS)?;
    let (mut peer, before) = (WordDelta::new(&track, &links), game.stats()?);
    let scaled = |taken: Duration, states: u64| taken.mul_f64(STATES as f64 / states as f64);
    let mut our_turn = || -> Result<_> {
        let (before, taken) = (game.stats()?.states, game.play(TURN_TICKS)?);
        Ok(scaled(taken, game.stats()?.states - before))
    };
    let their_states = (track.objects() * links.len() * TURN_TICKS) as u64;
    let [ours, theirs] = best_of_rounds(
        TURNS,
        [&mut || our_turn().unwrap(), &mut || scaled(peer.play(TURN_TICKS).unwrap(), their_states)],
    );
    let after = game.stats()?;
    let per_snapshot = |count: u64| count as f64 / (after.snapshots - before.snapshots) as f64;
    let rationed = per_snapshot(after.partial_snapshots - before.partial_snapshots);
    assert!(rationed > 0.5, "the budget must cut most snapshots short, but cut {rationed}");
    let seen = game.finish()? as f64 / links.len() as f64;
    report.ratio("mixed_vs_word_delta", ours, theirs, STATES, Target::AtMost(3.0));
    let note = format!("states per snapshot, of {seen:.0} seen");
    report.figure("mixed_states_sent", per_snapshot(after.states - before.states), Target::None, &note);
    Ok(())
}

#[cfg(feature = "peers")]
fn against_replicon(report: &mut Report) -> Result<()> {
    let (track, links) = (game::agents(1000), [Link::clean(2); 32]);
    let (mut game, mut peer) = (Match::new(&track, &links, |_| {})?, replicon::Replicon::new(&track, &links));
    game.spawn_objects()?;
    game.play(SETTLING_TICKS)?;
    peer.play(SETTLING_TICKS);
    let (before, their_before) = (game.stats()?, peer.bytes);
    let [ours, theirs] =
        best_of_rounds(TURNS, [&mut || game.play(TURN_TICKS).unwrap(), &mut || peer.play(TURN_TICKS)]);
    let (after, pairs) = (game.stats()?, track.objects() * links.len());
    assert_eq!(after.partial_snapshots, 0, "no state may be held back");
    assert_eq!(game.finish()?, pairs);
    report.ratio("cpu_vs_replicon", ours, theirs, pairs * TURN_TICKS, Target::AtMost(0.25));
    let states = (after.snapshots - before.snapshots) as f64 * track.objects() as f64;
    let [ours, theirs] =
        [after.connection.bytes_sent - before.connection.bytes_sent, peer.bytes - their_before]
            .map(|bytes| bytes as f64 / states);
    let note = format!("{ours:.3} / {theirs:.3} bytes per item");
    report.figure("bytes_vs_replicon", ours / theirs, Target::AtMost(0.2), &note);
    Ok(())
}

fn lossy(report: &mut Report) -> Result<()> {
    let track = game::agents(1000);
    let bytes_with = |loss| -> Result<_> {
        let mut game = Match::new(&track, &[Link { lag: 4, loss }], |_| {})?;
        game.spawn_objects()?;
        let before = game.stats()?;
        game.play(track.frames.len())?;
        let after = game.stats()?;
        assert_eq!(after.partial_snapshots, 0, "no state may be held back");
        assert_eq!(game.finish()?, track.objects());
        let bytes = after.connection.bytes_sent - before.connection.bytes_sent;
        Ok(bytes as f64 / (track.frames.len() * track.objects()) as f64)
    };
    let (lossy, clean) = (bytes_with(0.1)?, bytes_with(0.0)?);
    let note = format!("{lossy:.3} / {clean:.3} bytes per entity and tick");
    report.figure("lossy_vs_clean", lossy / clean, Target::AtMost(1.35), &note);
    Ok(())
}

fn among_resting<'a>(track: &'a Track, links: &[Link], resting: usize) -> Result<Match<'a>> {
    let mut game = Match::new(track, links, |options| options.view_distance = 90.0)?;
    let mut dice = RandomStream::new(1, 0, 0, 0);
    let mut within = |side: f32| Vec3::new(dice.next_f32() - 0.5, 0.0, dice.next_f32() - 0.5) * side;
    let side = (resting as f32 * 100.0).sqrt();
    for _ in 0..resting {
        game.spawn(Pose { position: within(side), facing: Facing::Yaw(0.0) })?;
    }
    for client in 1..=links.len() as u64 {
        game.server.spawn((Owner { client }, Viewer::default(), Position { value: within(20.0) }))?;
    }
    game.spawn_objects()?;
    game.play(SETTLING_TICKS)?;
    Ok(game)
}

fn interest(report: &mut Report) -> Result<()> {
    let (track, links) = (game::agents(200), spread_links(64, 0.0));
    let (mut many, mut few) =
        (among_resting(&track, &links, 100_000)?, among_resting(&track, &links, 10_000)?);
    let [with_many, with_few] = best_of_rounds(
        TURNS,
        [&mut || many.play(TURN_TICKS).unwrap(), &mut || few.play(TURN_TICKS).unwrap()],
    );
    let pairs = track.objects() * links.len();
    assert_eq!([many.finish()?, few.finish()?], [pairs; 2]);
    report.ratio("interest_growth", with_many, with_few, pairs * TURN_TICKS, Target::AtMost(2.0));
    Ok(())
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let sections = [
        ("fanout_vs_word_delta", fanout as fn(&mut Report) -> Result<()>),
        ("mixed_vs_word_delta", mixed),
        #[cfg(feature = "peers")]
        ("cpu_vs_replicon bytes_vs_replicon", against_replicon),
        ("lossy_vs_clean", lossy),
        ("interest_growth", interest),
    ];
    let mut report = Report::new("net");
    for (_, section) in sections.into_iter().filter(|(keys, _)| is_wanted(keys)) {
        section(&mut report)?;
    }
    Ok(report.finish()?)
}
