//! A small game, and a match whose datagrams the test carries.

use std::collections::BTreeMap;
use std::time::Duration;

pub use tickstone::ecs::*;
pub use tickstone::net::transport::*;
pub use tickstone::net::*;
pub use tickstone::schema::*;
pub use tickstone::snapshot::*;
pub use tickstone::{ErrorKind, Result};

tickstone::component! {
    /// Replicated and never predicted.
    pub struct Thing {}
    /// Predicted by its owner.
    pub struct Player {}
    pub struct Health { pub value: i32 [networked] }
    pub struct Purse { pub gold: i32 [owner_only], pub rank: i32 [networked] }
    pub struct Shield [storage(Storage::Toggle)] { pub strength: i32 [networked] }
    pub struct Target [storage(Storage::Sparse)] { pub entity: Entity [networked] }
    pub struct Move { pub direction: Vec3 [accuracy(100)], pub fire: u32 }

    pub struct ToServer { pub number: u32 }
    pub struct ToOwner { pub number: u32 }
    pub struct ToOne { pub number: u32 }
    pub struct ToAll { pub number: u32 }
}

pub const SERVER: Address = Address::Peer(0);
pub const TICK: f64 = 1.0 / 60.0;

pub fn at(x: f32, y: f32, z: f32) -> Position {
    Position { value: Vec3::new(x, y, z) }
}

pub fn link(round_trip_ms: u64, loss: f32) -> LinkConditions {
    let mut link = LinkConditions::default();
    (link.latency, link.loss) = (Duration::from_millis(round_trip_ms / 2), loss);
    link
}

pub fn rough_link(loss: f32) -> LinkConditions {
    let mut link = link(80, loss);
    (link.jitter, link.duplication, link.reordering) = (Duration::from_millis(20), 0.1, 0.1);
    link
}

pub fn open() -> ServerOptions {
    ServerOptions::carried(Admission::Open)
}

pub fn credentials(client: ClientId) -> Credentials {
    Credentials::Open { client, secret: 1 }
}

/// The usual types.
pub fn game(world: &mut World) -> Result<()> {
    let components = [
        world.register::<Position>()?,
        world.register::<Rotation>()?,
        world.register::<Parent>()?,
        world.register::<LocalPosition>()?,
        world.register::<Health>()?,
        world.register::<Purse>()?,
        world.register::<Shield>()?,
        world.register::<Target>()?,
    ];
    let (thing, player, input) =
        (world.register::<Thing>()?, world.register::<Player>()?, world.register::<Move>()?);
    world.register_replicator(ReplicatorDesc::new(thing).components(components))?;
    world.register_replicator(ReplicatorDesc::new(player).components(components).predicted())?;
    world.register_input(InputDesc::new(input).pulse("fire"))?;
    components[4..].iter().try_for_each(|&component| world.watch_changes(component))?;
    for (component, target) in [
        (world.register::<ToServer>()?, RpcTarget::Server),
        (world.register::<ToOwner>()?, RpcTarget::Owner),
        (world.register::<ToOne>()?, RpcTarget::Client),
        (world.register::<ToAll>()?, RpcTarget::Everyone),
    ] {
        world.register_rpc(RpcDesc::new(component, target))?;
    }
    Ok(())
}

/// The usual types, and players who walk.
pub fn walking(world: &mut World) -> Result<()> {
    game(world)?;
    let query = world.query::<(&mut Position, &Move), ()>()?;
    let desc = SystemDesc::new("Walk", Phase::FixedUpdate).predicted();
    world.add_each_system(desc, query, |context, (position, input)| {
        position.value += input.direction * (5.0 * context.time().delta)
    })?;
    Ok(())
}

pub fn steer(x: f32, z: f32) -> Move {
    Move { direction: Vec3::new(x, 0.0, z), fire: 0 }
}

pub type Setup = fn(&mut World) -> Result<()>;

pub fn world_with(setup: Setup, start_tick: u64) -> World {
    let mut options = WorldOptions::default();
    (options.threads, options.start_tick) = (1, start_tick);
    let mut world = World::new(options).unwrap();
    setup(&mut world).unwrap();
    world
}

#[derive(Debug, Clone, PartialEq)]
pub struct Heard {
    pub call: RpcCall,
    pub bytes: Vec<u8>,
    /// Whether its entity was alive when it was delivered.
    pub was_alive: bool,
}

/// A world, and all that it has been told.
pub struct Peer {
    pub world: World,
    pub events: Vec<NetEvent>,
    pub heard: Vec<Heard>,
    pub changes: Vec<(Change, Vec<u8>)>,
}

impl Peer {
    pub fn new(world: World) -> Self {
        Self { world, events: Vec::new(), heard: Vec::new(), changes: Vec::new() }
    }

    pub fn update(&mut self, elapsed: f64) {
        let world = &mut self.world;
        world.update(elapsed).unwrap();
        self.events.extend_from_slice(world.net_events());
        let hear = |call: &RpcCall| Heard {
            call: *call,
            bytes: world.rpcs().bytes(call).to_vec(),
            was_alive: world.is_alive(call.entity),
        };
        self.heard.extend(world.rpcs().as_slice().iter().map(hear));
        self.changes.extend(
            world
                .changes()
                .as_slice()
                .iter()
                .map(|change| (*change, world.changes().old_bytes(change).to_vec())),
        );
    }

    pub fn calls<T: Component>(&self) -> Vec<(RpcCall, T)> {
        let heard =
            self.heard.iter().filter(|heard| Some(heard.call.component) == self.world.component_id::<T>());
        heard.map(|heard| (heard.call, tickstone::bytemuck::pod_read_unaligned(&heard.bytes))).collect()
    }

    /// The first field of each call of one type.
    pub fn numbers<T: Component>(&self) -> Vec<u32> {
        let first = |(_, value): (RpcCall, T)| {
            tickstone::bytemuck::pod_read_unaligned(&tickstone::bytemuck::bytes_of(&value)[..4])
        };
        self.calls::<T>().into_iter().map(first).collect()
    }

    pub fn change_kinds<T: Component>(&self) -> Vec<ChangeKind> {
        let component = self.world.component_id::<T>();
        self.changes
            .iter()
            .filter(|(change, _)| Some(change.component) == component)
            .map(|(change, _)| change.kind)
            .collect()
    }

    pub fn all<T: Component>(&mut self) -> Vec<Entity> {
        let (mut query, mut found) = (self.world.query::<Entity, With<T>>().unwrap(), Vec::new());
        query.each(&mut self.world, |entity| found.push(entity)).unwrap();
        found
    }

    pub fn stats(&self) -> NetStats {
        self.world.net_stats(None).unwrap()
    }

    pub fn ending(&self) -> Option<&Disconnect> {
        self.events.iter().rev().find_map(|event| {
            if let NetEvent::Disconnected { reason, .. } = event { Some(reason) } else { None }
        })
    }

    /// Every replicated value, by network id, with references as ids.
    pub fn state(
        &mut self,
        includes: impl Fn(&World, Entity) -> bool,
        viewer: ClientId,
    ) -> BTreeMap<u32, String> {
        let entities = [self.all::<Thing>(), self.all::<Player>()].concat();
        let world = &self.world;
        let id = |entity: Entity| world.network_id(entity).filter(|_| includes(world, entity));
        let describe = |entity: Entity| {
            let owner = world.get::<Owner>(entity).ok().map(|owner| owner.client);
            let position = world.get::<Position>(entity).ok().map(|at| {
                [at.value.x, at.value.y, at.value.z].map(|axis| (f64::from(axis) * 100.0).round() as i32)
            });
            let purse = world
                .get::<Purse>(entity)
                .ok()
                .map(|purse| (if owner == Some(viewer) { purse.gold } else { 0 }, purse.rank));
            let shield = world.get::<Shield>(entity).ok().map(|shield| (shield, world.has::<Shield>(entity)));
            let target = world.get::<Target>(entity).ok().map(|target| id(target.entity));
            let parent = world.get::<Parent>(entity).ok().and_then(|parent| id(parent.value));
            let (health, is_player) = (world.get::<Health>(entity).ok(), world.has::<Player>(entity));
            format!(
                "{is_player} {owner:?} {position:?} {health:?} {purse:?} {shield:?} target {target:?} parent {parent:?}"
            )
        };
        entities
            .into_iter()
            .filter(|&entity| includes(world, entity))
            .map(|entity| (id(entity).unwrap_or(0), describe(entity)))
            .collect()
    }
}

impl std::ops::Deref for Peer {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl std::ops::DerefMut for Peer {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

/// Both directions between the server and one client.
pub struct Line {
    pub address: Address,
    pub up: LinkSimulator,
    pub down: LinkSimulator,
    /// While it is set, what the server sends is put here and not on the link.
    pub withheld: Option<Vec<Vec<u8>>>,
    pub is_up_cut: bool,
    /// The client runs no code, and what is sent to it is lost.
    pub is_suspended: bool,
}

pub struct Match {
    pub server: Peer,
    pub clients: Vec<Peer>,
    pub lines: Vec<Line>,
    pub now: Duration,
    pub seed: u64,
    pub longest_datagram: usize,
    setup: Setup,
}

impl Match {
    pub fn new(setup: Setup, options: ServerOptions) -> Self {
        Self::from_tick(setup, options, 0)
    }

    pub fn from_tick(setup: Setup, options: ServerOptions, start_tick: u64) -> Self {
        let mut server = Peer::new(world_with(setup, start_tick));
        server.start_server(options).unwrap();
        Self {
            server,
            clients: Vec::new(),
            lines: Vec::new(),
            now: Duration::ZERO,
            seed: 1,
            longest_datagram: 0,
            setup,
        }
    }

    /// A server and one connected client, whose id is 1.
    pub fn pair(setup: Setup, conditions: LinkConditions) -> Self {
        let mut game = Self::new(setup, open());
        game.join(1, conditions);
        game
    }

    /// Adds a client and returns its index, without waiting for it.
    pub fn add(&mut self, world: World, options: ClientOptions, conditions: LinkConditions) -> usize {
        let (index, mut peer) = (self.clients.len(), Peer::new(world));
        peer.start_client(options).unwrap();
        let [up, down] = [0, 1]
            .map(|way| LinkSimulator::new(conditions, self.seed * 1000 + index as u64 * 2 + way).unwrap());
        self.clients.push(peer);
        self.lines.push(Line {
            address: Address::Peer(index as u64 + 1),
            up,
            down,
            withheld: None,
            is_up_cut: false,
            is_suspended: false,
        });
        index
    }

    pub fn start_joining(&mut self, client: ClientId, conditions: LinkConditions) -> usize {
        self.add(world_with(self.setup, 0), ClientOptions::carried(SERVER, credentials(client)), conditions)
    }

    /// Adds a client and waits for its first snapshot.
    pub fn join(&mut self, client: ClientId, conditions: LinkConditions) -> usize {
        let index = self.start_joining(client, conditions);
        self.run_until(|game| game.clients[index].stats().snapshots > 0);
        index
    }

    pub fn set_link(&mut self, index: usize, conditions: LinkConditions) {
        self.lines[index].up.set_conditions(conditions).unwrap();
        self.lines[index].down.set_conditions(conditions).unwrap();
    }

    /// One frame of the server, then one of each client.
    pub fn step(&mut self) {
        self.step_by(TICK);
    }

    pub fn step_by(&mut self, elapsed: f64) {
        self.now += Duration::from_secs_f64(elapsed);
        let (now, mut datagrams) = (self.now, Datagrams::new());
        for line in &mut self.lines {
            while let Some((_, datagram)) = line.up.poll(now) {
                self.server.receive_datagram(line.address, datagram).unwrap();
            }
        }
        self.server.update(elapsed);
        self.server.take_datagrams(&mut datagrams).unwrap();
        for (to, datagram) in datagrams.iter() {
            self.longest_datagram = self.longest_datagram.max(datagram.len());
            match self.lines.iter_mut().find(|line| line.address == to) {
                Some(Line { withheld: Some(withheld), .. }) => withheld.push(datagram.to_vec()),
                Some(line) => line.down.send(now, SERVER, datagram),
                None => {}
            }
        }
        for (client, line) in self.clients.iter_mut().zip(&mut self.lines) {
            while let Some((from, datagram)) = line.down.poll(now) {
                if !line.is_suspended {
                    client.receive_datagram(from, datagram).unwrap();
                }
            }
            if !line.is_suspended {
                client.update(elapsed);
                datagrams.clear();
                client.take_datagrams(&mut datagrams).unwrap();
                datagrams
                    .iter()
                    .filter(|_| !line.is_up_cut)
                    .for_each(|(to, datagram)| line.up.send(now, to, datagram));
            }
        }
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.step());
    }

    /// Returns how many frames it took.
    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) -> usize {
        for frames in 0..3000 {
            if is_done(self) {
                return frames;
            }
            self.step();
        }
        panic!("it did not happen within 3,000 frames");
    }

    /// Runs one frame, and returns what the server sent to the first client in place of sending it.
    pub fn intercept(&mut self) -> Vec<Vec<u8>> {
        self.lines[0].withheld = Some(Vec::new());
        self.step();
        self.lines[0].withheld.take().unwrap()
    }

    pub fn hand_over(&mut self, datagrams: &[Vec<u8>]) {
        datagrams.iter().for_each(|datagram| self.clients[0].receive_datagram(SERVER, datagram).unwrap());
    }

    /// A client's copy of one of the server's entities.
    pub fn copy(&self, index: usize, entity: Entity) -> Option<Entity> {
        self.clients[index].find_by_network_id(self.server.network_id(entity)?)
    }

    /// The first client's value of one of the server's entities.
    pub fn seen<T: Component>(&self, entity: Entity) -> Option<T> {
        self.clients[0].get::<T>(self.copy(0, entity)?).ok().copied()
    }

    pub fn spawn_player(&mut self, client: ClientId) -> Entity {
        self.server
            .spawn((Player {}, Owner { client }, at(0.0, 0.0, 0.0), steer(0.0, 0.0), Health { value: 100 }))
            .unwrap()
    }

    /// A client's state, and what the server means it to be.
    pub fn states(&mut self, index: usize) -> [BTreeMap<u32, String>; 2] {
        let client = self.clients[index].local_player().unwrap();
        [
            self.clients[index].state(|_, _| true, client),
            self.server.state(|world, entity| world.is_visible(entity, client), client),
        ]
    }

    pub fn is_in_step(&mut self, index: usize) -> bool {
        let [own, meant] = self.states(index);
        own == meant
    }
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, cause: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.message().contains(cause), "{:?}: {error}", error.kind());
}
