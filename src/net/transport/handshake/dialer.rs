//! The client's half of the handshake.

use std::time::Duration;

use renetcode2::Packet;

use super::Rejection;
use crate::Result;
use crate::error::error;
use crate::net::transport::cipher::{Envelope, PROTOCOL_ID, kind, random_id, unauthentic};
use crate::net::transport::{
    Address, ClientConfig, ConnectToken, Credentials, Datagrams, Disconnect, DisconnectKind,
    MAX_DATAGRAM_BYTES, TokenKey, TokenOptions,
};

const RESEND_INTERVAL: Duration = Duration::from_millis(150);

/// How long a rejection, which anyone could have forged, must stand before it is believed.
const REJECTION_PATIENCE: Duration = Duration::from_secs(2);

/// Sends the request and then the response, until a session opens or the time is up.
pub struct Dialer {
    pub token: ConnectToken,
    open: bool,
    servers: Vec<Address>,
    /// The address that sent a challenge, and the answer to it.
    response: Option<(Address, Packet<'static>)>,
    rejection: Option<(Rejection, Duration)>,
    attempts: u64,
    next_attempt: Duration,
    started: Duration,
    timeout: Duration,
}

impl Dialer {
    pub fn new(config: &ClientConfig, now: Duration) -> Result<Self> {
        let token = match &config.credentials {
            Credentials::Token(token) => token.clone(),
            &Credentials::Open { client, secret } => {
                let or_random = |value| if value == 0 { random_id() } else { value };
                let mut options = TokenOptions::new(or_random(client));
                options.data = or_random(secret).to_le_bytes().to_vec();
                ConnectToken::generate(&TokenKey::OPEN, &options, Duration::ZERO)?
            }
        };
        Ok(Self {
            token,
            open: matches!(config.credentials, Credentials::Open { .. }),
            servers: config.servers.clone(),
            response: None,
            rejection: None,
            attempts: 0,
            next_attempt: now,
            started: now,
            timeout: config.connect_timeout,
        })
    }

    /// The address that answered, once one has.
    pub fn server(&self) -> Option<Address> {
        self.response.as_ref().map(|(server, _)| *server)
    }

    /// Takes a challenge or a rejection.
    pub fn handle(&mut self, now: Duration, from: Address, envelope: Envelope<'_>) -> Result<()> {
        if self.response.is_some() {
            return Ok(());
        }
        if envelope.kind == kind::REJECTION {
            let rejection = envelope.bytes.get(1).and_then(|&code| Rejection::ALL.get(usize::from(code)));
            let rejection =
                *rejection.ok_or_else(|| error!(Corrupt, "the rejection gives no known cause"))?;
            self.rejection.get_or_insert((rejection, now));
            return Ok(());
        }
        let key = &self.token.netcode.server_to_client_key;
        let Ok((_, Packet::Challenge { token_sequence, token_data })) =
            Packet::decode(envelope.bytes, PROTOCOL_ID, Some(key), None, true)
        else {
            return Err(unauthentic());
        };
        // A server with several addresses may answer from one that it was not asked at.
        let server = if self.servers.contains(&from) { from } else { self.server_of_attempt(self.attempts) };
        self.response = Some((server, Packet::Response { token_sequence, token_data }));
        self.rejection = None;
        self.next_attempt = now;
        Ok(())
    }

    fn server_of_attempt(&self, attempt: u64) -> Address {
        self.servers[attempt.saturating_sub(1) as usize % self.servers.len()]
    }

    /// Sends what is due, or says why it gives up.
    pub fn transmit(&mut self, now: Duration, out: &mut Datagrams) -> Result<(), Disconnect> {
        let timed_out = now - self.started >= self.timeout;
        match self.rejection {
            Some((rejection, since)) if timed_out || now - since >= REJECTION_PATIENCE => {
                return Err(self.explain(rejection));
            }
            _ if timed_out => return Err(self.unreachable()),
            _ if now < self.next_attempt => return Ok(()),
            _ => {}
        }
        self.next_attempt = now + RESEND_INTERVAL;
        self.attempts += 1;
        let request = Packet::connection_request_from_token(&self.token.netcode);
        let (server, packet) = match &self.response {
            Some((server, response)) => (*server, response),
            None => (self.server_of_attempt(self.attempts), &request),
        };
        let mut datagram = [0; MAX_DATAGRAM_BYTES];
        let sealing = (self.attempts, &self.token.netcode.client_to_server_key);
        let length = packet.encode(&mut datagram, PROTOCOL_ID, Some(sealing), true);
        out.push(server, &datagram[..length.expect("a handshake packet fits a datagram")]);
        Ok(())
    }

    fn explain(&self, rejection: Rejection) -> Disconnect {
        match rejection {
            Rejection::Version => Disconnect::new(DisconnectKind::VersionMismatch, rejection.explanation()),
            Rejection::Expired | Rejection::WrongKey if self.open => Disconnect::new(
                DisconnectKind::InvalidToken,
                "the server is not in open mode, and needs a token",
            ),
            _ => Disconnect::new(DisconnectKind::InvalidToken, rejection.explanation()),
        }
    }

    fn unreachable(&self) -> Disconnect {
        let message = match self.server() {
            Some(server) => format!("{server} answered, but opened no session within {:?}", self.timeout),
            None => {
                let servers: Vec<_> = self.servers.iter().map(Address::to_string).collect();
                format!("no answer from {} within {:?}", servers.join(" or "), self.timeout)
            }
        };
        Disconnect::new(DisconnectKind::Unreachable, message)
    }
}
