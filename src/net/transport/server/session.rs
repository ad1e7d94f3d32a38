//! A connection as the server holds it: its stage, and its moves between addresses.

use std::time::Duration;

use crate::net::transport::cipher::{Route, SessionId, random_id};
use crate::net::transport::{Address, ClientId, Connection, Datagrams, Disconnect};

const PROBE_INTERVAL: Duration = Duration::from_millis(100);
const FAREWELL_INTERVAL: Duration = Duration::from_millis(100);

/// How many times the reason is sent to a client that does not confirm it.
const FAREWELLS: u32 = 15;

#[derive(Debug, PartialEq)]
pub enum Stage {
    AwaitingHello,
    AwaitingAnswer,
    Accepted,
    Closing { reason: Disconnect, farewells: u32, next: Duration },
    Closed,
}

/// An address that an authentic packet came from. It is used only once it echoes a secret number, so
/// that nobody can point a session at an address where they do not listen.
struct Candidate {
    address: Address,
    value: u64,
    probed: Duration,
}

pub struct Session {
    pub id: SessionId,
    pub client: ClientId,
    /// The token's data. In open mode, it is the secret that guards the client's id.
    pub token_data: Vec<u8>,
    pub connection: Connection,
    pub stage: Stage,
    pub opened: Duration,
    /// It was the client's connection until it ended, and its last messages can still be read.
    pub departed: bool,
    candidate: Option<Candidate>,
}

impl Session {
    pub fn new(
        id: SessionId,
        client: ClientId,
        token_data: Vec<u8>,
        connection: Connection,
        now: Duration,
    ) -> Self {
        Self {
            id,
            client,
            token_data,
            connection,
            stage: Stage::AwaitingHello,
            opened: now,
            departed: false,
            candidate: None,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Closing { .. } | Stage::Closed)
    }

    /// Challenges the sender of an authentic packet, if it is not where the client is thought to be.
    pub fn probe(&mut self, now: Duration, address: Address, out: &mut Datagrams) {
        if address == self.connection.address() {
            return;
        }
        let value = match &self.candidate {
            Some(candidate) if now - candidate.probed < PROBE_INTERVAL => return,
            Some(candidate) if candidate.address == address => candidate.value,
            _ => random_id(),
        };
        self.candidate = Some(Candidate { address, value, probed: now });
        self.connection.transmit_probe(value, Route { address, labelled: false }, out);
    }

    /// Moves to the probed address if this is its echo, and returns the address that was left.
    pub fn take_echo(&mut self, value: u64) -> Option<Address> {
        let candidate = self.candidate.take_if(|candidate| candidate.value == value)?;
        Some(std::mem::replace(&mut self.connection.route.address, candidate.address))
    }

    pub fn transmit(&mut self, now: Duration, out: &mut Datagrams) {
        match &mut self.stage {
            Stage::Closed => {}
            Stage::Closing { farewells: FAREWELLS.., .. } => self.stage = Stage::Closed,
            Stage::Closing { reason, farewells, next } if now >= *next => {
                // The first farewell may be the last, if the server is about to be dropped.
                let copies = if *farewells == 0 { 3 } else { 1 };
                if *farewells == 0 {
                    self.connection.transmit(now, out);
                }
                (0..copies).for_each(|_| self.connection.transmit_close(reason, out));
                (*farewells, *next) = (*farewells + 1, now + FAREWELL_INTERVAL);
            }
            Stage::Closing { .. } => {}
            _ => self.connection.transmit(now, out),
        }
    }
}
