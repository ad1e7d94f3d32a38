//! A session's way from the gate to being accepted or refused.

use std::time::Duration;

use super::session::{Session, Stage};
use super::{JoinRequest, RequestId, ServerEndpoint, ServerEvent};
use crate::Result;
use crate::error::{ensure, error};
use crate::net::transport::cipher::{Cipher, Side, random_id};
use crate::net::transport::handshake::{Admitted, Hello, Welcome};
use crate::net::transport::{Address, Admission, Channel, Connection, Disconnect, DisconnectKind};

/// How long a client has for its hello, and the game for its answer, in all.
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(60);

/// A client that has not been accepted yet may be silent for this long.
const HANDSHAKE_SILENCE: Duration = Duration::from_secs(10);

/// Sessions that are opening or closing may outnumber the free places by this many.
const SPARE_SESSIONS: usize = 64;

const MAX_WELCOME_BYTES: usize = 1 << 20;

impl ServerEndpoint {
    /// Lets a client in, and sends it `welcome`, of at most 1 MiB. [`ServerEvent::Connected`] follows.
    ///
    /// It fails if the client has gone meanwhile, or if the server has filled up; then the client is told so.
    pub fn accept(&mut self, request: RequestId, welcome: &[u8]) -> Result<()> {
        let index = self.awaiting_answer(request)?;
        let length = welcome.len();
        ensure!(
            length <= MAX_WELCOME_BYTES,
            InvalidArgument,
            "the welcome has {length} bytes; the most is 1 MiB"
        );
        if let Some(reason) = self.obstacle(index) {
            let error = error!(LimitReached, "the client cannot be accepted: {reason}");
            self.end(index, reason);
            return Err(error);
        }
        let session = &mut self.sessions[index];
        let (client, config) = (session.client, &self.config);
        let rejoined = self.by_client.contains_key(&client);
        let welcome = Welcome {
            rejoined,
            timeout: config.timeout,
            reconnect_grace: config.reconnect_grace,
            receive_rate: config.limits.receive_rate,
            data: welcome,
        };
        session.connection.send_message(Channel::Reliable, &welcome.to_bytes())?;
        session.connection.set_timeouts(config.timeout, config.reconnect_grace);
        session.stage = Stage::Accepted;
        self.by_address.insert(session.connection.address(), index);
        if let Some(replaced) = self.by_client.insert(client, index) {
            self.end(replaced, Disconnect::new(DisconnectKind::Replaced, ""));
        }
        self.events.push_back(ServerEvent::Connected { client, rejoined });
        Ok(())
    }

    /// Turns a client away, and tells it why. It fails if the client has gone meanwhile.
    pub fn refuse(&mut self, request: RequestId, kind: DisconnectKind, message: &str) -> Result<()> {
        self.end(self.awaiting_answer(request)?, Disconnect::new(kind, message));
        Ok(())
    }

    fn awaiting_answer(&self, request: RequestId) -> Result<usize> {
        let index =
            self.by_id.get(&request.0).filter(|&&index| self.sessions[index].stage == Stage::AwaitingAnswer);
        index
            .copied()
            .ok_or_else(|| error!(NotFound, "the request was answered already, or its client has gone"))
    }

    pub(super) fn has_room_for_handshake(&self) -> bool {
        self.sessions.len() < self.config.max_clients + SPARE_SESSIONS
    }

    pub(super) fn open_session(&mut self, address: Address, Admitted { client, claims }: Admitted) {
        let id = random_id();
        let cipher = Cipher::derive(&claims.secret, id, Side::Server);
        let mut connection = Connection::new(client, cipher, address, self.config.limits, self.now);
        connection.limit_inflow();
        let index = self.sessions.len();
        self.by_id.insert(id, index);
        self.sessions.push(Session::new(id, client, claims.data, connection, self.now));
        if let Some(reason) = self.obstacle(index) {
            self.end(index, reason);
        }
    }

    /// What keeps a session from being accepted now, whatever the game says.
    fn obstacle(&self, index: usize) -> Option<Disconnect> {
        let session = &self.sessions[index];
        let max_clients = self.config.max_clients;
        match self.by_client.get(&session.client) {
            _ if self.closed.is_some() => self.closed.clone(),
            Some(&held) if self.is_open() && self.sessions[held].token_data != session.token_data => {
                let message = format!("client {} is connected with another secret", session.client);
                Some(Disconnect::new(DisconnectKind::IdInUse, message))
            }
            None if self.by_client.len() >= max_clients => {
                Some(Disconnect::new(DisconnectKind::ServerFull, format!("it takes {max_clients} clients")))
            }
            _ => None,
        }
    }

    fn is_open(&self) -> bool {
        matches!(self.config.admission, Admission::Open)
    }

    pub(super) fn read_hello(&mut self, index: usize) {
        let (open, version) = (self.is_open(), self.config.game_version);
        let session = &mut self.sessions[index];
        let address = session.connection.address();
        let reason = match session.connection.poll_greeting().map(Hello::read) {
            None => return,
            Some(Err(cause)) => {
                Disconnect::new(DisconnectKind::ProtocolViolation, cause.within("the hello").message())
            }
            Some(Ok(Hello { game_version, .. })) if game_version != version => Disconnect::new(
                DisconnectKind::VersionMismatch,
                format!("the server runs game version {version}, and the client {game_version}"),
            ),
            Some(Ok(hello)) => {
                session.stage = Stage::AwaitingAnswer;
                return self.events.push_back(ServerEvent::Requested(JoinRequest {
                    id: RequestId(session.id),
                    client: session.client,
                    address,
                    schema: hello.schema.to_vec(),
                    approval: hello.approval.to_vec(),
                    token_data: if open { Vec::new() } else { session.token_data.clone() },
                    rejoining: self.by_client.contains_key(&session.client),
                }));
            }
        };
        self.end(index, reason);
    }

    pub(super) fn check_handshake_deadline(&mut self, index: usize) {
        let session = &self.sessions[index];
        let message = if session.connection.silence(self.now) > HANDSHAKE_SILENCE {
            format!("nothing arrived from the client for {HANDSHAKE_SILENCE:?}")
        } else if self.now - session.opened <= HANDSHAKE_DEADLINE {
            return;
        } else if session.stage == Stage::AwaitingHello {
            format!("the client's hello took longer than {HANDSHAKE_DEADLINE:?}")
        } else {
            format!("the server neither accepted nor refused the client within {HANDSHAKE_DEADLINE:?}")
        };
        self.end(index, Disconnect::new(DisconnectKind::TimedOut, message));
    }
}
