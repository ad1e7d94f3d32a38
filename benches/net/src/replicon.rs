//! bevy_replicon's server and clients, with their messages carried in memory.
//!
//! An agent is one component of four quantised integers, which is the form that costs replicon least, and is
//! written only when it differs. The time is that of the server's `Receive` and `Send` system sets, on one thread.
//! The bytes are those of its messages, with no transport's headers.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimePlugin;
use bevy_replicon::bytes::Bytes;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use game::{Link, Pose, Track};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Agent([i32; 4]);

impl Agent {
    fn new(pose: &Pose) -> Self {
        let mut values = pose.quantised();
        Self(std::array::from_fn(|_| values.next().expect("an agent has four values")))
    }
}

#[derive(Resource)]
struct Stopwatch {
    start: Instant,
    taken: Duration,
}

fn start(mut watch: ResMut<Stopwatch>) {
    watch.start = Instant::now();
}

fn stop(mut watch: ResMut<Stopwatch>) {
    let taken = watch.start.elapsed();
    watch.taken += taken;
}

fn new_app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))));
    app.replicate::<Agent>().finish();
    app
}

struct Client {
    app: App,
    /// Its entity on the server.
    entity: Entity,
    /// The channels and messages that it sent on each of the last `lag` ticks.
    answers: VecDeque<Vec<(usize, Bytes)>>,
}

pub struct Replicon<'a> {
    track: &'a Track,
    server: App,
    clients: Vec<Client>,
    agents: Vec<Entity>,
    played: usize,
    /// All that the server has sent in [`Self::play`].
    pub bytes: u64,
}

impl<'a> Replicon<'a> {
    /// The links must lose nothing.
    pub fn new(track: &'a Track, links: &[Link]) -> Self {
        use ServerSystems::{Receive, Send};
        let mut server = new_app();
        server
            .insert_resource(Stopwatch { start: Instant::now(), taken: Duration::ZERO })
            .add_systems(PreUpdate, (start.before(Receive), stop.after(Receive)))
            .add_systems(PostUpdate, (start.before(Send), stop.after(Send)));
        let connect = |link: &Link| {
            let mut app = new_app();
            server.connect_client(&mut app);
            let entity = **app.world().resource::<TestClientEntity>();
            Client { app, entity, answers: vec![Vec::new(); link.lag].into() }
        };
        let clients = links.iter().map(connect).collect();
        let spawn = |pose| server.world_mut().spawn((Replicated, Agent::new(pose))).id();
        let agents = track.frames[0].iter().map(spawn).collect();
        Self { track, server, clients, agents, played: 0, bytes: 0 }
    }

    /// Plays the next frames, checks that every client has the last, and returns the server's time.
    pub fn play(&mut self, ticks: usize) -> Duration {
        self.server.world_mut().resource_mut::<Stopwatch>().taken = Duration::ZERO;
        for frame in &self.track.frames[self.played..][..ticks] {
            for (&agent, pose) in self.agents.iter().zip(frame) {
                self.server
                    .world_mut()
                    .get_mut::<Agent>(agent)
                    .expect("it lives")
                    .set_if_neq(Agent::new(pose));
            }
            self.tick();
        }
        self.played += ticks;
        let mut meant: Vec<_> = self.track.frames[self.played - 1].iter().map(Agent::new).collect();
        meant.sort();
        for Client { app, .. } in &mut self.clients {
            let mut found: Vec<_> = app.world_mut().query::<&Agent>().iter(app.world()).copied().collect();
            found.sort();
            assert!(found == meant, "a client of replicon lacks the server's values");
        }
        self.server.world().resource::<Stopwatch>().taken
    }

    fn tick(&mut self) {
        let mut messages = self.server.world_mut().resource_mut::<ServerMessages>();
        for client in &mut self.clients {
            for (channel, message) in client.answers.pop_front().expect("a lag is at least 1") {
                messages.insert_received(client.entity, channel, message);
            }
        }
        self.server.update();
        for (entity, channel, message) in
            self.server.world_mut().resource_mut::<ServerMessages>().drain_sent()
        {
            self.bytes += message.len() as u64;
            let client =
                self.clients.iter_mut().find(|client| client.entity == entity).expect("it is connected");
            client.app.world_mut().resource_mut::<ClientMessages>().insert_received(channel, message);
        }
        for Client { app, answers, .. } in &mut self.clients {
            app.update();
            answers.push_back(app.world_mut().resource_mut::<ClientMessages>().drain_sent().collect());
        }
    }
}
