//! Addresses, and batches of datagrams.

use std::fmt;
use std::net::SocketAddr;

/// The IPv4, UDP and Ethernet headers of a datagram, which rates include.
pub(super) const CARRIER_OVERHEAD: usize = 42;

/// Where a datagram comes from or goes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Address {
    /// An IP address and a port.
    Udp(SocketAddr),
    /// A peer on another carrier, such as a Steam id or a relay's slot.
    Peer(u64),
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self::Udp(address)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Udp(address) => address.fmt(f),
            Self::Peer(peer) => write!(f, "peer {peer}"),
        }
    }
}

/// Addressed datagrams in one buffer. Reuse it, and it stops allocating.
#[derive(Debug, Clone, Default)]
pub struct Datagrams {
    bytes: Vec<u8>,
    entries: Vec<(Address, usize)>,
}

impl Datagrams {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends a copy of a datagram.
    pub fn push(&mut self, address: Address, datagram: &[u8]) {
        self.bytes.extend_from_slice(datagram);
        self.entries.push((address, datagram.len()));
    }

    /// Empties the batch and keeps its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.entries.clear();
    }

    /// The number of datagrams.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The datagrams, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Address, &[u8])> {
        let mut rest = self.bytes.as_slice();
        self.entries.iter().map_while(move |&(address, length)| Some((address, rest.split_off(..length)?)))
    }

    /// The datagrams, in order, for decrypting in place.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Address, &mut [u8])> {
        let mut rest = self.bytes.as_mut_slice();
        self.entries
            .iter()
            .map_while(move |&(address, length)| Some((address, rest.split_off_mut(..length)?)))
    }
}
