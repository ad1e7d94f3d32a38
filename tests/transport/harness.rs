//! A server and its clients on virtual time, joined by simulated links instead of sockets.

use std::time::Duration;

use tickstone::net::transport::*;

pub const FRAME: Duration = Duration::from_millis(10);
pub const SERVER: Address = Address::Peer(0);

pub fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub fn link(latency_ms: u64, loss: f32) -> LinkConditions {
    let mut link = LinkConditions::default();
    (link.latency, link.loss) = (ms(latency_ms), loss);
    link
}

/// A link with a bit of everything.
pub fn rough_link(loss: f32) -> LinkConditions {
    let mut link = link(40, loss);
    (link.jitter, link.duplication, link.reordering) = (ms(20), 0.1, 0.1);
    link
}

pub fn open_server() -> ServerConfig {
    ServerConfig::new(Admission::Open)
}

pub fn open_client(client: ClientId) -> ClientConfig {
    ClientConfig::new(Credentials::Open { client, secret: 1 }, vec![SERVER])
}

/// Bytes that differ with their place and with the seed.
pub fn pattern(seed: usize, length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251 + index / 251 + seed * 31) as u8).collect()
}

/// What one side has been given.
#[derive(Default)]
pub struct Inbound {
    pub reliable: Vec<Vec<u8>>,
    pub unreliable: Vec<Vec<u8>>,
    pub payloads: Vec<Vec<u8>>,
    pub deliveries: Vec<Delivery>,
}

impl Inbound {
    fn drain(&mut self, connection: &mut Connection) {
        while let Some((channel, message)) = connection.poll_message() {
            let list = if channel == Channel::Reliable { &mut self.reliable } else { &mut self.unreliable };
            list.push(message.to_vec());
        }
        self.deliveries.extend(std::iter::from_fn(|| connection.poll_delivery()));
    }
}

pub struct Peer {
    pub endpoint: ClientEndpoint,
    pub address: Address,
    pub up: LinkSimulator,
    pub down: LinkSimulator,
    /// A suspended client runs no code, and what is sent to it is lost.
    pub suspended: bool,
    pub events: Vec<ClientEvent>,
    pub at_client: Inbound,
    pub at_server: Inbound,
}

impl Peer {
    pub fn set_link(&mut self, conditions: LinkConditions) {
        self.up.set_conditions(conditions).unwrap();
        self.down.set_conditions(conditions).unwrap();
    }

    pub fn ending(&self) -> Option<&Disconnect> {
        match self.events.last() {
            Some(ClientEvent::Disconnected(reason)) => Some(reason),
            _ => None,
        }
    }
}

pub struct Network {
    pub now: Duration,
    pub server: ServerEndpoint,
    pub events: Vec<ServerEvent>,
    pub peers: Vec<Peer>,
    pub accepts_everyone: bool,
    pub seed: u64,
}

impl Network {
    pub fn new(config: ServerConfig) -> Self {
        Self {
            now: Duration::ZERO,
            server: ServerEndpoint::new(config, Duration::ZERO).unwrap(),
            events: Vec::new(),
            peers: Vec::new(),
            accepts_everyone: true,
            seed: 1,
        }
    }

    /// An open server with one connected client, whose index is 0 and whose id is 1.
    pub fn pair(conditions: LinkConditions) -> Self {
        let mut network = Self::new(open_server());
        network.join(open_client(1), conditions);
        network
    }

    /// Starts a client, and returns its index.
    pub fn dial(&mut self, config: ClientConfig, conditions: LinkConditions) -> usize {
        self.seed += 2;
        self.peers.push(Peer {
            endpoint: ClientEndpoint::new(config, self.now).unwrap(),
            address: Address::Peer(self.peers.len() as u64 + 1),
            up: LinkSimulator::new(conditions, self.seed).unwrap(),
            down: LinkSimulator::new(conditions, self.seed + 1).unwrap(),
            suspended: false,
            events: Vec::new(),
            at_client: Inbound::default(),
            at_server: Inbound::default(),
        });
        self.peers.len() - 1
    }

    /// Starts a client, and runs until it is connected.
    #[track_caller]
    pub fn join(&mut self, config: ClientConfig, conditions: LinkConditions) -> usize {
        let index = self.dial(config, conditions);
        self.run_until(20, |network| !network.peers[index].events.is_empty());
        assert_eq!(self.peers[index].ending(), None);
        index
    }

    /// Runs until a client's connection has ended, and returns why.
    #[track_caller]
    pub fn ending(&mut self, index: usize) -> Disconnect {
        self.run_until(90, |network| network.peers[index].ending().is_some());
        self.peers[index].ending().unwrap().clone()
    }

    /// Why the server says that a client has gone, if it does.
    pub fn server_ending(&self, id: ClientId) -> Option<&Disconnect> {
        self.events.iter().find_map(|event| match event {
            ServerEvent::Disconnected { client, reason } if *client == id => Some(reason),
            _ => None,
        })
    }

    /// The server's end of a client's connection.
    #[track_caller]
    pub fn downlink(&mut self, index: usize) -> &mut Connection {
        self.server.connection_mut(self.peers[index].endpoint.id()).unwrap()
    }

    /// A client's end of its connection.
    #[track_caller]
    pub fn uplink(&mut self, index: usize) -> &mut Connection {
        self.peers[index].endpoint.connection_mut().unwrap()
    }

    pub fn run(&mut self, duration: Duration) {
        let end = self.now + duration;
        while self.now < end {
            self.step();
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, seconds: u64, mut done: impl FnMut(&mut Self) -> bool) {
        let end = self.now + Duration::from_secs(seconds);
        while !done(self) {
            assert!(self.now < end, "not done in {seconds} s; seed {}, events {:?}", self.seed, self.events);
            self.step();
        }
    }

    /// Sends what is queued, lets a frame pass, and takes in what has arrived.
    pub fn step(&mut self) {
        self.transmit();
        self.now += FRAME;
        self.receive_at_server();
        self.receive_at_clients();
    }

    fn transmit(&mut self) {
        let mut out = Datagrams::new();
        self.server.poll_transmit(self.now, &mut out);
        for (address, datagram) in out.iter() {
            assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
            if let Some(peer) = self.peers.iter_mut().rfind(|peer| peer.address == address) {
                peer.down.send(self.now, SERVER, datagram);
            }
        }
        for peer in self.peers.iter_mut().filter(|peer| !peer.suspended) {
            out.clear();
            peer.endpoint.poll_transmit(self.now, &mut out);
            for (_, datagram) in out.iter().filter(|(address, _)| *address == SERVER) {
                assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
                peer.up.send(self.now, peer.address, datagram);
            }
        }
    }

    fn receive_at_server(&mut self) {
        let mut arrived = Datagrams::new();
        for peer in &mut self.peers {
            arrived.clear();
            peer.up.deliver(self.now, &mut arrived);
            for (from, datagram) in arrived.iter_mut() {
                if let Ok(Some(payload)) = self.server.handle_datagram(self.now, from, datagram) {
                    self.server.connection_mut(payload.client).unwrap().acknowledge(payload.sequence);
                    peer.at_server.payloads.push(payload.bytes.to_vec());
                }
            }
            let connection = self.server.connection_mut(peer.endpoint.id());
            if let Some(connection) = connection.filter(|connection| connection.address() == peer.address) {
                peer.at_server.drain(connection);
            }
        }
        while let Some(event) = self.server.poll_event() {
            if let ServerEvent::Disconnected { client, .. } = event
                && let Some(connection) = self.server.departed_connection_mut(client)
                && let Some(peer) = self.peers.iter_mut().find(|peer| peer.endpoint.id() == client)
            {
                peer.at_server.drain(connection);
            }
            if let (ServerEvent::Requested(request), true) = (&event, self.accepts_everyone) {
                // A server that has filled up tells the client so.
                let _ = self.server.accept(request.id, b"");
            }
            self.events.push(event);
        }
    }

    fn receive_at_clients(&mut self) {
        let mut arrived = Datagrams::new();
        for peer in &mut self.peers {
            arrived.clear();
            peer.down.deliver(self.now, &mut arrived);
            for (from, datagram) in arrived.iter_mut().filter(|_| !peer.suspended) {
                if let Ok(Some(payload)) = peer.endpoint.handle_datagram(self.now, from, datagram) {
                    peer.endpoint.connection_mut().unwrap().acknowledge(payload.sequence);
                    peer.at_client.payloads.push(payload.bytes.to_vec());
                }
            }
            peer.events.extend(std::iter::from_fn(|| peer.endpoint.poll_event()));
            if let Some(connection) = peer.endpoint.connection_mut() {
                peer.at_client.drain(connection);
            }
        }
    }
}
