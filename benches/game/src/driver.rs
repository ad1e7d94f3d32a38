//! A real server and real clients on virtual time, with their datagrams carried in memory.
//!
//! A tick is one frame of the server and then one of each client. What the server sends arrives in the same tick,
//! and a client's answers are held back so that the server reads them `lag` ticks after the snapshot.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tickstone::Result;
use tickstone::ecs::{Entity, Position, RandomStream, Rotation, StepKind, World, WorldOptions};
use tickstone::net::transport::{Address, Admission, ClientId, Credentials, Datagrams};
use tickstone::net::{ClientOptions, NetStats, ServerOptions};
use tickstone::snapshot::ReplicatorDesc;

use crate::track::{Facing, Pose, Track};

tickstone::component! {
    struct Object {}
    struct Yaw { turns: f32 [networked, accuracy(Pose::YAW_STEPS)] }
}

const SERVER: Address = Address::Peer(0);
/// The most ticks that connecting or settling may take.
const PATIENCE: usize = 1000;

/// The way between the server and one client.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// The age of the newest ack when the server writes a snapshot, in ticks. At least 1.
    pub lag: usize,
    /// The share of datagrams that is lost, in each direction.
    pub loss: f32,
}

impl Link {
    pub fn clean(lag: usize) -> Self {
        Self { lag, loss: 0.0 }
    }
}

struct Client {
    world: World,
    link: Link,
    /// What it sent on each of the last `lag` ticks.
    answers: VecDeque<Datagrams>,
}

/// Replicates a track. Client `n` has the id `n + 1`.
pub struct Match<'a> {
    pub server: World,
    track: &'a Track,
    clients: Vec<Client>,
    /// The track's objects, once they are spawned.
    objects: Vec<Entity>,
    /// The server's tick of the track's first frame.
    first_tick: u64,
    played: usize,
    dice: RandomStream,
}

fn new_world(track: &Track) -> Result<World> {
    let mut options = WorldOptions::default();
    (options.threads, options.tick_rate) = (1, track.rate);
    let (mut world, sample) = (World::new(options)?, track.frames[0][0]);
    let facing = match sample.facing {
        Facing::Rotation(_) => world.register::<Rotation>()?,
        Facing::Yaw(_) => world.register::<Yaw>()?,
    };
    let (marker, position) = (world.register::<Object>()?, world.register::<Position>()?);
    let desc = ReplicatorDesc::new(marker).components([position, facing]);
    world.register_replicator(desc.accuracy(position, "Value", sample.position_steps()))?;
    Ok(world)
}

fn pose_of(world: &World, entity: Entity) -> Result<Pose> {
    let facing = match world.get::<Yaw>(entity) {
        Ok(yaw) => Facing::Yaw(yaw.turns),
        Err(_) => Facing::Rotation(world.get::<Rotation>(entity)?.value),
    };
    Ok(Pose { position: world.get::<Position>(entity)?.value, facing })
}

impl<'a> Match<'a> {
    /// Connects a client over each link, to a world that is still empty.
    pub fn new(track: &'a Track, links: &[Link], configure: impl FnOnce(&mut ServerOptions)) -> Result<Self> {
        let (mut server, mut options) = (new_world(track)?, ServerOptions::carried(Admission::Open));
        options.connections.max_clients = links.len();
        configure(&mut options);
        server.start_server(options)?;
        server.want_steps(StepKind::PreWrite, true);
        server.want_steps(StepKind::PostWrite, true);
        let client = |(client, &link): (ClientId, &Link)| {
            let mut world = new_world(track)?;
            world.start_client(ClientOptions::carried(SERVER, Credentials::Open { client, secret: 1 }))?;
            Ok(Client { world, link, answers: (0..link.lag).map(|_| Datagrams::new()).collect() })
        };
        let clients = (1..).zip(links).map(client).collect::<Result<_>>()?;
        let dice = RandomStream::new(5, 0, 0, 0);
        let mut game = Self { server, track, clients, objects: Vec::new(), first_tick: 0, played: 0, dice };
        game.rest_until("connect", |game| {
            let has_snapshot =
                |client: &Client| client.world.net_stats(None).is_ok_and(|stats| stats.snapshots > 0);
            Ok(game.clients.iter().all(has_snapshot))
        })?;
        Ok(game)
    }

    /// Spawns an entity of the replicated type.
    pub fn spawn(&mut self, pose: Pose) -> Result<Entity> {
        let position = Position { value: pose.position };
        match pose.facing {
            Facing::Rotation(value) => self.server.spawn((Object {}, position, Rotation { value })),
            Facing::Yaw(turns) => self.server.spawn((Object {}, position, Yaw { turns })),
        }
    }

    /// Spawns the track's objects. Call it just before the first [`Self::play`].
    pub fn spawn_objects(&mut self) -> Result<Vec<Entity>> {
        self.objects = self.track.frames[0].iter().map(|&pose| self.spawn(pose)).collect::<Result<_>>()?;
        self.first_tick = self.server.time().tick + 1;
        Ok(self.objects.clone())
    }

    /// Plays the next frames of the track, and returns the server's time before encryption: from `PreWrite` to
    /// `PostWrite`, which holds the handling of acks, the capture, interest and the encoding for every client.
    pub fn play(&mut self, ticks: usize) -> Result<Duration> {
        let mut taken = Duration::ZERO;
        for frame in &self.track.frames[self.played..][..ticks] {
            for (&entity, pose) in self.objects.iter().zip(frame) {
                self.server.get_mut::<Position>(entity)?.value = pose.position;
                match pose.facing {
                    Facing::Rotation(value) => self.server.get_mut::<Rotation>(entity)?.value = value,
                    Facing::Yaw(turns) => self.server.get_mut::<Yaw>(entity)?.turns = turns,
                }
            }
            taken += self.tick()?;
        }
        self.played += ticks;
        Ok(taken)
    }

    /// Runs a tick in which nothing is moved, and returns the time as [`Self::play`] does.
    pub fn tick(&mut self) -> Result<Duration> {
        for (address, client) in (1..).map(Address::Peer).zip(&mut self.clients) {
            for (_, datagram) in client.answers.pop_front().expect("a lag is at least 1").iter() {
                if self.dice.next_f32() >= client.link.loss {
                    self.server.receive_datagram(address, datagram)?;
                }
            }
        }
        let (mut start, mut taken) = (Instant::now(), Duration::ZERO);
        self.server.begin_ticks(1)?;
        while let Some(step) = self.server.next_step()? {
            match step.kind() {
                StepKind::PostWrite => taken += start.elapsed(),
                _ => start = Instant::now(),
            }
        }
        let mut sent = Datagrams::new();
        self.server.take_datagrams(&mut sent)?;
        for (address, datagram) in sent.iter() {
            let Address::Peer(id) = address else { unreachable!("every client is a peer") };
            let client = &mut self.clients[id as usize - 1];
            if self.dice.next_f32() >= client.link.loss {
                client.world.receive_datagram(SERVER, datagram)?;
            }
        }
        for client in &mut self.clients {
            let mut answers = Datagrams::new();
            client.world.update(1.0 / f64::from(self.track.rate))?;
            client.world.take_datagrams(&mut answers)?;
            client.answers.push_back(answers);
        }
        Ok(taken)
    }

    /// The server's measurements, summed over the clients.
    pub fn stats(&self) -> Result<NetStats> {
        self.server.net_stats(None)
    }

    /// Checks that each object that a client has holds the track's quantised values of the tick that it is from.
    /// Returns how many objects the clients have in all.
    pub fn check_in_motion(&self) -> Result<usize> {
        let mut held = 0;
        for Client { world, .. } in &self.clients {
            for (index, &object) in self.objects.iter().enumerate() {
                let Some(copy) = self.copy_in(world, object) else { continue };
                let tick = world.state_tick(copy).expect("a copy has a state");
                let meant = self.track.frames[(tick - self.first_tick) as usize][index];
                let found = pose_of(world, copy)?;
                assert!(found.quantised().eq(meant.quantised()), "tick {tick}: {found:?} is not {meant:?}");
                held += 1;
            }
        }
        Ok(held)
    }

    /// Lets everything rest until each client has exactly those of `entities` that it is meant to see, with the
    /// server's quantised values.
    pub fn settle(&mut self, entities: &[Entity]) -> Result<()> {
        self.rest_until("reach the server's values", |game| {
            for (id, Client { world, .. }) in (1..).zip(&game.clients) {
                for &entity in entities {
                    let agrees = match (game.server.is_visible(entity, id), game.copy_in(world, entity)) {
                        (true, Some(copy)) => {
                            pose_of(world, copy)?.quantised().eq(pose_of(&game.server, entity)?.quantised())
                        }
                        (is_visible, copy) => !is_visible && copy.is_none(),
                    };
                    if !agrees {
                        return Ok(false);
                    }
                }
            }
            Ok(true)
        })
    }

    /// Ends the motion with both checks, and returns what [`Self::check_in_motion`] does.
    pub fn finish(mut self) -> Result<usize> {
        let held = self.check_in_motion()?;
        self.settle(&self.objects.clone())?;
        Ok(held)
    }

    fn copy_in(&self, client: &World, entity: Entity) -> Option<Entity> {
        client.find_by_network_id(self.server.network_id(entity)?)
    }

    fn rest_until(&mut self, goal: &str, is_done: impl Fn(&Self) -> Result<bool>) -> Result<()> {
        for _ in 0..PATIENCE {
            self.tick()?;
            if is_done(self)? {
                return Ok(());
            }
        }
        panic!("the clients did not {goal} within {PATIENCE} ticks");
    }
}
