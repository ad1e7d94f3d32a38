//! The server's endpoint.
//!
//! It owns the gate and every session, finds the session of each datagram by its label or its address, and
//! queues events. `admission` takes a session from its hello to its acceptance.

mod admission;
mod events;
mod session;

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use rustc_hash::FxHashMap;

pub use self::events::{JoinRequest, RequestId, ServerEvent};
use self::session::{Session, Stage};
use super::cipher::{Envelope, SessionId, kind};
use super::connection::{Arrival, Change};
use super::handshake::Gate;
use super::{Address, ClientId, Connection, Datagrams, Disconnect, DisconnectKind, Payload, ServerConfig};
use crate::Result;
use crate::error::error;

/// The most answers to strangers that wait for one `poll_transmit`. Later requests are ignored.
const MAX_REPLIES: usize = 4096;

/// Accepts clients and holds their connections, with no socket and no clock.
pub struct ServerEndpoint {
    config: ServerConfig,
    gate: Gate,
    /// The maps below hold indices into this. A session is removed only by `poll_transmit`.
    sessions: Vec<Session>,
    by_id: FxHashMap<SessionId, usize>,
    /// Only accepted sessions are found by client, and only those that were accepted by address.
    by_client: FxHashMap<ClientId, usize>,
    by_address: HashMap<Address, usize>,
    events: VecDeque<ServerEvent>,
    replies: Datagrams,
    closed: Option<Disconnect>,
    now: Duration,
}

impl ServerEndpoint {
    /// A server with no clients.
    pub fn new(config: ServerConfig, now: Duration) -> Result<Self> {
        config.validate()?;
        Ok(Self {
            gate: Gate::new(&config.admission, now),
            config,
            sessions: Vec::new(),
            by_id: FxHashMap::default(),
            by_client: FxHashMap::default(),
            by_address: HashMap::new(),
            events: VecDeque::new(),
            replies: Datagrams::new(),
            closed: None,
            now,
        })
    }

    /// Takes one datagram, decrypts it in place, and returns its payload if it has one.
    ///
    /// An error says why the datagram is not from a client. No connection has changed, so carry on.
    pub fn handle_datagram<'a>(
        &mut self,
        now: Duration,
        from: Address,
        datagram: &'a mut [u8],
    ) -> Result<Option<Payload<'a>>> {
        self.advance(now);
        self.dispatch(from, datagram).map_err(|cause| cause.within(format_args!("from {from}")))
    }

    /// The next event. They arise in `handle_datagram` and `poll_transmit`, and from accepting and kicking.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }

    /// Runs the timers, and appends every datagram that is due. Call it once a frame.
    pub fn poll_transmit(&mut self, now: Duration, out: &mut Datagrams) {
        self.advance(now);
        self.replies.iter().for_each(|(address, reply)| out.push(address, reply));
        self.replies.clear();
        for index in 0..self.sessions.len() {
            self.check_liveness(index);
            self.sessions[index].transmit(self.now, out);
        }
        self.remove_closed();
    }

    /// An accepted client's connection.
    pub fn connection(&self, client: ClientId) -> Option<&Connection> {
        Some(&self.sessions[*self.by_client.get(&client)?].connection)
    }

    /// An accepted client's connection, for sending and receiving.
    pub fn connection_mut(&mut self, client: ClientId) -> Option<&mut Connection> {
        Some(&mut self.sessions[*self.by_client.get(&client)?].connection)
    }

    /// The connection of a client that has just gone, for its last messages and figures. It is there until the
    /// next `poll_transmit`.
    pub fn departed_connection_mut(&mut self, client: ClientId) -> Option<&mut Connection> {
        let session =
            self.sessions.iter_mut().rfind(|session| session.departed && session.client == client)?;
        Some(&mut session.connection)
    }

    /// The accepted clients, in the order in which their connections opened.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.sessions.iter().filter(|session| session.stage == Stage::Accepted).map(|session| session.client)
    }

    /// The accepted clients with their connections, in the same order.
    pub fn connections_mut(&mut self) -> impl Iterator<Item = (ClientId, &mut Connection)> {
        let accepted = self.sessions.iter_mut().filter(|session| session.stage == Stage::Accepted);
        accepted.map(|session| (session.client, &mut session.connection))
    }

    /// Removes a client, and tells it why.
    pub fn kick(&mut self, client: ClientId, message: &str) -> Result<()> {
        self.disconnect(client, Disconnect::new(DisconnectKind::Kicked, message))
    }

    /// Removes a client for any kind of reason. What was queued for it is sent once more at most.
    pub fn disconnect(&mut self, client: ClientId, reason: Disconnect) -> Result<()> {
        let index = self.by_client.get(&client);
        self.end(*index.ok_or_else(|| error!(NotFound, "client {client} is not connected"))?, reason);
        Ok(())
    }

    /// Removes every client, and refuses later ones. The next `poll_transmit` tells them.
    pub fn close(&mut self, message: &str) {
        let reason = Disconnect::new(DisconnectKind::ServerClosed, message);
        (0..self.sessions.len()).for_each(|index| self.end(index, reason.clone()));
        self.closed = Some(reason);
    }

    fn advance(&mut self, now: Duration) {
        self.now = self.now.max(now);
        self.gate.advance(self.now);
    }

    fn dispatch<'a>(&mut self, from: Address, datagram: &'a mut [u8]) -> Result<Option<Payload<'a>>> {
        let envelope = Envelope::read(datagram)?;
        match envelope.kind {
            kind::PACKET | kind::PROBE => return self.deliver(from, envelope),
            kind::REQUEST if self.replies.len() < MAX_REPLIES => {
                self.gate.handle_request(from, envelope.bytes, &mut self.replies)?;
            }
            kind::RESPONSE if self.has_room_for_handshake() => {
                if let Some(admitted) = self.gate.handle_response(from, envelope.bytes)? {
                    self.open_session(from, admitted);
                }
            }
            kind::REQUEST | kind::RESPONSE => {}
            _ => return Err(error!(Corrupt, "the datagram is of a kind that only servers send")),
        }
        Ok(None)
    }

    fn deliver<'a>(&mut self, from: Address, envelope: Envelope<'a>) -> Result<Option<Payload<'a>>> {
        let index = match envelope.session {
            Some(id) => self.by_id.get(&id),
            None => self.by_address.get(&from),
        };
        let index = *index.ok_or_else(|| error!(NotFound, "the datagram belongs to no connection"))?;
        let session = &mut self.sessions[index];
        match session.connection.receive(self.now, envelope)? {
            Arrival::Ignored => {}
            Arrival::Faulty(reason) => self.end(index, reason),
            Arrival::Closed(reason) => {
                // A client is not trusted to say that it was kicked, or that the server is full.
                let kind = match reason.kind {
                    DisconnectKind::TimedOut | DisconnectKind::ProtocolViolation => reason.kind,
                    _ => DisconnectKind::Left,
                };
                self.end(index, Disconnect { kind, ..reason });
                self.sessions[index].stage = Stage::Closed;
            }
            Arrival::Probe(value) => {
                if let Some(left) = session.take_echo(value).filter(|_| session.stage == Stage::Accepted) {
                    let address = session.connection.address();
                    if self.by_address.get(&left) == Some(&index) {
                        self.by_address.remove(&left);
                    }
                    self.by_address.insert(address, index);
                }
            }
            Arrival::Packet(payload) => {
                session.connection.route.labelled = false;
                session.probe(self.now, from, &mut self.replies);
                match session.stage {
                    Stage::AwaitingHello => self.read_hello(index),
                    Stage::Accepted => {
                        self.check_liveness(index);
                        return Ok(payload.filter(|_| !self.sessions[index].has_ended()));
                    }
                    _ => {}
                }
            }
        }
        Ok(None)
    }

    fn check_liveness(&mut self, index: usize) {
        let session = &mut self.sessions[index];
        let client = session.client;
        match session.stage {
            Stage::AwaitingHello | Stage::AwaitingAnswer => self.check_handshake_deadline(index),
            Stage::Accepted => match session.connection.poll_change(self.now) {
                Some(Change::Interrupted) => self.events.push_back(ServerEvent::Interrupted { client }),
                Some(Change::Resumed) => self.events.push_back(ServerEvent::Resumed { client }),
                Some(Change::Ended(reason)) => self.end(index, reason),
                None => {}
            },
            Stage::Closing { .. } | Stage::Closed => {}
        }
    }

    /// Ends a session, unless it has ended already.
    fn end(&mut self, index: usize, reason: Disconnect) {
        let session = &mut self.sessions[index];
        if session.has_ended() {
            return;
        }
        if self.by_client.get(&session.client) == Some(&index) {
            self.by_client.remove(&session.client);
            session.departed = true;
            self.events
                .push_back(ServerEvent::Disconnected { client: session.client, reason: reason.clone() });
        }
        session.stage = Stage::Closing { reason, farewells: 0, next: self.now };
    }

    fn remove_closed(&mut self) {
        while let Some(removed) = self.sessions.iter().rposition(|session| session.stage == Stage::Closed) {
            self.sessions.remove(removed);
            let survives = |index: &mut usize| {
                let survives = *index != removed;
                *index -= usize::from(*index > removed);
                survives
            };
            self.by_id.retain(|_, index| survives(index));
            self.by_client.retain(|_, index| survives(index));
            self.by_address.retain(|_, index| survives(index));
        }
    }
}
