//! How a server's or a client's datagrams travel: by a UDP socket, or by the game.

use std::net::SocketAddr;
use std::time::Duration;

use super::transport::{Address, Datagrams, LinkConditions, MAX_DATAGRAM_BYTES, Simulation, UdpDriver};
use crate::Result;
use crate::error::ensure;

/// The most datagrams that wait between the game and a frame, in each direction.
const MAX_WAITING: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Carrier {
    /// With none, the game carries the datagrams.
    udp: Option<UdpDriver>,
    simulation: Simulation,
    /// What the game has handed in, and what it has yet to take.
    given: Datagrams,
    ready: Datagrams,
    pub incoming: Datagrams,
    pub outgoing: Datagrams,
}

impl Carrier {
    pub fn udp(driver: UdpDriver) -> Self {
        Self { udp: Some(driver), ..Self::default() }
    }

    pub fn local_address(&self) -> Option<SocketAddr> {
        self.udp.as_ref().map(UdpDriver::local_address)
    }

    pub fn simulate(&mut self, conditions: LinkConditions, seed: u64) -> Result<()> {
        match &mut self.udp {
            Some(udp) => udp.simulate(conditions, seed),
            None => self.simulation.set(conditions, seed),
        }
    }

    fn ensure_is_manual(&self) -> Result<()> {
        ensure!(self.udp.is_none(), InvalidState, "this world has a UDP socket, which carries its datagrams");
        Ok(())
    }

    pub fn give(&mut self, from: Address, datagram: &[u8]) -> Result<()> {
        self.ensure_is_manual()?;
        let length = datagram.len();
        ensure!(
            (1..=MAX_DATAGRAM_BYTES).contains(&length),
            Corrupt,
            "a datagram has from 1 to {MAX_DATAGRAM_BYTES} bytes, not {length}"
        );
        ensure!(
            self.given.len() < MAX_WAITING,
            LimitReached,
            "{MAX_WAITING} datagrams already wait for the next frame"
        );
        self.given.push(from, datagram);
        Ok(())
    }

    pub fn take(&mut self, out: &mut Datagrams) -> Result<()> {
        self.ensure_is_manual().map(|()| move_all(&mut self.ready, out))
    }

    /// Replaces `incoming` with what has arrived.
    pub fn receive(&mut self, now: Duration) -> Result<()> {
        self.incoming.clear();
        let Some(udp) = &mut self.udp else {
            self.simulation.receive(now, &mut self.incoming, |arrived| move_all(&mut self.given, arrived));
            return Ok(());
        };
        udp.receive(now, &mut self.incoming)
    }

    /// Sends `outgoing`.
    pub fn send(&mut self, now: Duration) -> Result<()> {
        if let Some(udp) = &mut self.udp {
            return udp.send(now, &mut self.outgoing);
        }
        self.simulation.send(now, &mut self.outgoing);
        if self.ready.len() > MAX_WAITING {
            self.ready.clear();
        }
        move_all(&mut self.outgoing, &mut self.ready);
        Ok(())
    }

    /// Sends `outgoing` now, past any simulated delay, for there will be no later frame.
    pub fn send_last(&mut self, now: Duration) {
        // A farewell that cannot be sent leaves the other side to time out.
        _ = self.simulate(LinkConditions::default(), 0).and_then(|()| self.send(now));
    }
}

fn move_all(from: &mut Datagrams, to: &mut Datagrams) {
    if to.is_empty() {
        return std::mem::swap(from, to);
    }
    from.iter().for_each(|(address, datagram)| to.push(address, datagram));
    from.clear();
}
