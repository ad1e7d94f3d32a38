//! The server's half of the handshake.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use renetcode2::{NetcodeServer, Packet, ServerAuthentication, ServerResult, ServerSocketConfig};

use super::Rejection;
use crate::Result;
use crate::error::{ensure, error};
use crate::net::transport::cipher::{PROTOCOL_ID, kind, unauthentic};
use crate::net::transport::token::{Claims, stand_in_address};
use crate::net::transport::{Address, Admission, ClientId, Datagrams, TokenKey};

/// How long a challenge waits for its response.
const CHALLENGE_LIFETIME: Duration = Duration::from_secs(10);

/// renetcode2 remembers this many tokens until they expire, and admits no more meanwhile.
const REMEMBERED_TOKENS: usize = 2048;

/// A client that has proven its token and its address.
pub struct Admitted {
    pub client: ClientId,
    pub claims: Claims,
}

/// Checks tokens and addresses. A client leaves renetcode2 the moment it is through, so that library's
/// client limit, time-outs and keep-alives play no part.
pub struct Gate {
    netcode: Box<NetcodeServer>,
    /// In open mode the clock stands at zero for client and server alike, so real clocks need not agree.
    open: bool,
    /// A game's own time drifts, so it would come to refuse fresh tokens or to accept old ones.
    follows_system_clock: bool,
    /// Each challenged address, with the name that renetcode2 knows it by and the time of its request.
    challenged: HashMap<Address, (SocketAddr, Duration)>,
    tokens_seen: usize,
    hasher: RandomState,
    now: Duration,
}

impl Gate {
    pub fn new(admission: &Admission, now: Duration) -> Self {
        Self {
            netcode: netcode_server(admission),
            open: matches!(admission, Admission::Open),
            follows_system_clock: matches!(admission, Admission::Tokens { unix_time: None, .. }),
            challenged: HashMap::new(),
            tokens_seen: 0,
            hasher: RandomState::new(),
            now,
        }
    }

    pub fn advance(&mut self, now: Duration) {
        if now <= self.now {
            return;
        }
        if !self.open && !self.follows_system_clock {
            self.netcode.update(now - self.now);
        }
        self.now = now;
        self.challenged.retain(|_, (_, asked)| now - *asked < CHALLENGE_LIFETIME);
    }

    /// Answers a request with a challenge or a rejection. Both are shorter than the request.
    pub fn handle_request(&mut self, from: Address, request: &mut [u8], out: &mut Datagrams) -> Result<()> {
        let Ok((_, Packet::ConnectionRequest { protocol_id, expire_timestamp, xnonce, .. })) =
            Packet::decode(request, PROTOCOL_ID, None, None, true)
        else {
            return Err(error!(Corrupt, "the connection request is cut short"));
        };
        self.forget_open_tokens();
        if self.follows_system_clock {
            self.netcode.update(system_time().saturating_sub(self.netcode.current_time()));
        }
        // renetcode2 ties an unfinished handshake's keys to its address until the token expires. A name for
        // each pair of address and token lets a client try again with a new token.
        let alias = stand_in_address(self.hasher.hash_one((from, xnonce)).into());
        let expired = expire_timestamp <= self.netcode.current_time().as_secs();
        let rejection = match self.netcode.process_packet(0, alias, request) {
            ServerResult::ConnectionAccepted { payload, .. } => {
                out.push(from, payload);
                let earlier = self.challenged.insert(from, (alias, self.now));
                self.tokens_seen += usize::from(earlier.is_none_or(|(known, _)| known != alias));
                return Ok(());
            }
            ServerResult::ConnectionDenied { .. } => Rejection::Used,
            _ if protocol_id != PROTOCOL_ID => Rejection::Version,
            _ if self.open => Rejection::ServerIsOpen,
            _ if expired => Rejection::Expired,
            _ => Rejection::WrongKey,
        };
        out.push(from, &[kind::REJECTION, rejection as u8]);
        match rejection {
            // A late copy of a request that succeeded looks just the same.
            Rejection::Used => Ok(()),
            _ => Err(error!(Corrupt, "the connect token was not accepted: {}", rejection.explanation())),
        }
    }

    pub fn handle_response(&mut self, from: Address, response: &mut [u8]) -> Result<Option<Admitted>> {
        // Clients repeat their response until the session's first packet reaches them.
        let Some(&(alias, _)) = self.challenged.get(&from) else { return Ok(None) };
        let ServerResult::ClientConnected { client_id, user_data, .. } =
            self.netcode.process_packet(0, alias, response)
        else {
            return Err(unauthentic());
        };
        self.netcode.disconnect(client_id);
        self.challenged.remove(&from);
        ensure!(client_id != 0, Corrupt, "the token names client 0");
        Ok(Some(Admitted { client: client_id, claims: Claims::from_user_data(&*user_data)? }))
    }

    /// Open tokens never expire, so their table is replaced before it fills: between handshakes if possible.
    fn forget_open_tokens(&mut self) {
        let limit = if self.challenged.is_empty() { REMEMBERED_TOKENS / 2 } else { REMEMBERED_TOKENS };
        if self.open && self.tokens_seen >= limit {
            *self = Self::new(&Admission::Open, self.now);
        }
    }
}

fn system_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn netcode_server(admission: &Admission) -> Box<NetcodeServer> {
    let (key, server_id, current_time) = match admission {
        Admission::Open => (&TokenKey::OPEN, 0, Duration::ZERO),
        Admission::Tokens { key, server_id, unix_time } => {
            (key, *server_id, unix_time.unwrap_or_else(system_time))
        }
    };
    Box::new(NetcodeServer::new(renetcode2::ServerConfig {
        current_time,
        // A matchmaker may issue tokens before their server has started. That is safe here, because each
        // session has fresh keys.
        max_token_lifetime: 0,
        max_clients: 1,
        protocol_id: PROTOCOL_ID,
        sockets: vec![ServerSocketConfig::new(vec![stand_in_address(server_id.into())])],
        authentication: ServerAuthentication::Secure { private_key: key.0 },
    }))
}
