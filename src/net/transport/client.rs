//! The client's endpoint.

use std::collections::VecDeque;
use std::time::Duration;

use super::cipher::{Cipher, Envelope, Route, Side, kind};
use super::connection::{Arrival, Change};
use super::handshake::{Dialer, Hello, Welcome};
use super::{
    Address, Channel, ClientConfig, ClientId, Connection, Datagrams, Disconnect, DisconnectKind, Limits,
    Payload,
};
use crate::Result;
use crate::error::error;

/// After this much silence the client's address may have changed, so its packets name their session.
const LABEL_AFTER: Duration = Duration::from_millis(200);

/// A leaving client does not wait for an answer, so it says so several times.
const FAREWELLS: usize = 3;

/// Where a client stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClientState {
    /// It has not been accepted yet.
    Connecting,
    /// It can play.
    Connected,
    /// The server has been silent for the time-out. The client keeps trying for the grace period.
    Interrupted,
    /// It is over. To connect again, make a new client.
    Disconnected,
}

/// Something that happened to a client.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The server accepted the client.
    Connected {
        /// What the server gave to `accept`.
        welcome: Vec<u8>,
        /// The server still held a connection of this client, which this one replaces.
        rejoined: bool,
    },
    /// The server has been silent for the time-out.
    Interrupted,
    /// The server is back, and no reliable message was missed.
    Resumed,
    /// The connection ended, or could not be made. No event follows.
    Disconnected(Disconnect),
}

/// Connects to one server, with no socket and no clock.
pub struct ClientEndpoint {
    dialer: Dialer,
    /// It waits here until there is a connection to send it on.
    hello: Vec<u8>,
    limits: Limits,
    connect_timeout: Duration,
    connection: Option<Connection>,
    welcomed: bool,
    ended: Option<Disconnect>,
    /// The connection has ended, and the server has not been told.
    owes_farewell: bool,
    echo: Option<u64>,
    events: VecDeque<ClientEvent>,
    now: Duration,
}

impl ClientEndpoint {
    /// A client that starts to connect with the first `poll_transmit`.
    pub fn new(config: ClientConfig, now: Duration) -> Result<Self> {
        config.validate()?;
        let hello =
            Hello { game_version: config.game_version, schema: &config.schema, approval: &config.approval };
        Ok(Self {
            dialer: Dialer::new(&config, now)?,
            hello: hello.to_bytes(),
            limits: config.limits,
            connect_timeout: config.connect_timeout,
            connection: None,
            welcomed: false,
            ended: None,
            owes_farewell: false,
            echo: None,
            events: VecDeque::new(),
            now,
        })
    }

    /// The client's id.
    pub fn id(&self) -> ClientId {
        self.dialer.token.client()
    }

    /// Where the client stands.
    pub fn state(&self) -> ClientState {
        match self.connection() {
            _ if self.ended.is_some() => ClientState::Disconnected,
            None => ClientState::Connecting,
            Some(connection) if connection.is_interrupted() => ClientState::Interrupted,
            Some(_) => ClientState::Connected,
        }
    }

    /// The connection, once the client is accepted. It stays after the end, for its last messages and figures.
    pub fn connection(&self) -> Option<&Connection> {
        self.connection.as_ref().filter(|_| self.welcomed)
    }

    /// The connection, for sending and receiving.
    pub fn connection_mut(&mut self) -> Option<&mut Connection> {
        self.connection.as_mut().filter(|_| self.welcomed)
    }

    /// Takes one datagram, decrypts it in place, and returns its payload if it has one. The same datagram may
    /// have brought [`ClientEvent::Connected`], so poll the events before using the payload.
    ///
    /// An error says why the datagram is not from the server. Nothing has changed, so carry on.
    pub fn handle_datagram<'a>(
        &mut self,
        now: Duration,
        from: Address,
        datagram: &'a mut [u8],
    ) -> Result<Option<Payload<'a>>> {
        self.now = self.now.max(now);
        if self.ended.is_some() {
            return Ok(None);
        }
        self.dispatch(from, datagram).map_err(|cause| cause.within(format_args!("from {from}")))
    }

    /// The next event.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.events.pop_front()
    }

    /// Runs the timers, and appends every datagram that is due. Call it once a frame.
    pub fn poll_transmit(&mut self, now: Duration, out: &mut Datagrams) {
        self.now = self.now.max(now);
        if self.connection.is_none()
            && self.ended.is_none()
            && let Err(reason) = self.dialer.transmit(self.now, out)
        {
            self.end(reason);
        }
        self.check_liveness();
        let Some(connection) = &mut self.connection else { return };
        let route = Route { address: connection.address(), labelled: true };
        connection.route.labelled = !self.welcomed || connection.silence(self.now) > LABEL_AFTER;
        match &self.ended {
            None => {
                if let Some(value) = self.echo.take() {
                    connection.transmit_probe(value, route, out);
                }
                connection.transmit(self.now, out);
            }
            Some(reason) if std::mem::take(&mut self.owes_farewell) => {
                connection.route = route;
                connection.transmit(self.now, out);
                (0..FAREWELLS).for_each(|_| connection.transmit_close(reason, out));
            }
            Some(_) => {}
        }
    }

    /// Leaves. The next `poll_transmit` tells the server, after sending what is queued once more at most.
    pub fn disconnect(&mut self, message: &str) {
        self.end(Disconnect::new(DisconnectKind::Left, message));
    }

    fn dispatch<'a>(&mut self, from: Address, datagram: &'a mut [u8]) -> Result<Option<Payload<'a>>> {
        let envelope = Envelope::read(datagram)?;
        let arrival = match (envelope.kind, &mut self.connection) {
            (kind::CHALLENGE | kind::REJECTION, _) => {
                return self.dialer.handle(self.now, from, envelope).map(|()| None);
            }
            (kind::PACKET | kind::PROBE, Some(connection)) => connection.receive(self.now, envelope)?,
            (kind::PACKET, None) => self.open_session(envelope)?,
            _ => return Err(error!(Corrupt, "the datagram is of a kind that the client does not expect")),
        };
        match arrival {
            Arrival::Ignored => {}
            Arrival::Probe(value) => self.echo = Some(value),
            // The farewell that follows also lets the server stop repeating its own.
            Arrival::Closed(reason) | Arrival::Faulty(reason) => self.end(reason),
            Arrival::Packet(payload) => {
                if let Err(cause) = self.read_welcome() {
                    self.end(Disconnect::new(
                        DisconnectKind::ProtocolViolation,
                        cause.within("the welcome").message(),
                    ));
                }
                self.check_liveness();
                return Ok(payload.filter(|_| self.welcomed && self.ended.is_none()));
            }
        }
        Ok(None)
    }

    /// Takes the server's first packet, whose label gives the session's keys.
    fn open_session<'a>(&mut self, envelope: Envelope<'a>) -> Result<Arrival<'a>> {
        let (Some(session), Some(server)) = (envelope.session, self.dialer.server()) else {
            return Err(error!(NotFound, "the datagram belongs to no connection"));
        };
        let cipher = Cipher::derive(&self.dialer.token.secret, session, Side::Client);
        let mut connection = Connection::new(self.id(), cipher, server, self.limits, self.now);
        let arrival = connection.receive(self.now, envelope)?;
        connection.set_timeouts(self.connect_timeout, Duration::ZERO);
        connection.send_message(Channel::Reliable, &std::mem::take(&mut self.hello))?;
        self.connection = Some(connection);
        Ok(arrival)
    }

    fn read_welcome(&mut self) -> Result<()> {
        let Some(connection) = self.connection.as_mut().filter(|_| !self.welcomed) else { return Ok(()) };
        let Some(greeting) = connection.poll_greeting() else { return Ok(()) };
        let Welcome { rejoined, timeout, reconnect_grace, receive_rate, data } = Welcome::read(greeting)?;
        self.events.push_back(ClientEvent::Connected { welcome: data.to_vec(), rejoined });
        connection.set_timeouts(timeout, reconnect_grace);
        // Half leaves room for bursts, and for small packets, which the server counts as larger.
        connection.cap_send_rate(receive_rate / 2);
        self.welcomed = true;
        Ok(())
    }

    fn check_liveness(&mut self) {
        let Some(connection) = self.connection.as_mut().filter(|_| self.ended.is_none()) else { return };
        match connection.poll_change(self.now) {
            Some(Change::Interrupted) => self.events.push_back(ClientEvent::Interrupted),
            Some(Change::Resumed) => self.events.push_back(ClientEvent::Resumed),
            Some(Change::Ended(reason)) => self.end(reason),
            None => {}
        }
    }

    pub(in crate::net) fn end(&mut self, reason: Disconnect) {
        if self.ended.is_none() {
            self.events.push_back(ClientEvent::Disconnected(reason.clone()));
            (self.ended, self.owes_farewell) = (Some(reason), true);
        }
    }
}
