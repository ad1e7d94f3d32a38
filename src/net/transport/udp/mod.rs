//! The UDP driver: the only code that touches a socket.
//!
//! It moves [`Datagrams`] between an endpoint and one non-blocking socket, optionally through a simulated
//! link in each direction. It starts no thread. `batched` makes one system call for many datagrams on Linux,
//! and `portable` one for each elsewhere.

#[cfg(target_os = "linux")]
mod batched;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use socket2::{Domain, Protocol, Socket, Type};

#[cfg(target_os = "linux")]
use self::batched::Io;
#[cfg(not(target_os = "linux"))]
use self::portable::Io;
use super::{Address, Datagrams, LinkConditions, MAX_DATAGRAM_BYTES, Simulation};
use crate::Result;
use crate::error::{ensure, error};

/// Room for a late join's burst. The system may grant less.
const SOCKET_BUFFER_BYTES: usize = 8 << 20;

/// One `receive` reads about this many datagrams at most, so that a flood cannot hold up a frame for ever.
const MAX_RECEIVED: usize = 16_384;

/// One byte more than any valid datagram, so that a longer one is not cut to a valid length.
const RECEIVE_BYTES: usize = MAX_DATAGRAM_BYTES + 1;

/// A non-blocking UDP socket. Dropping it frees its port at once.
pub struct UdpDriver {
    socket: UdpSocket,
    local: SocketAddr,
    io: Io,
    simulation: Simulation,
}

impl UdpDriver {
    /// Listens at `host:port`. Port 0 picks a free one. `[::]` takes IPv4 as well as IPv6.
    pub fn bind(address: &str) -> Result<Self> {
        let mut addresses = resolve(address)?;
        // Clients try every address of a name, but one that is given "127.0.0.1" finds only IPv4.
        addresses.sort_by_key(SocketAddr::is_ipv6);
        Self::open(addresses[0]).map_err(|cause| error!(Io, "cannot listen at {address}: {cause}"))
    }

    /// Opens a socket that can reach `host:port`, and returns it with the host's addresses.
    /// Looking up a name blocks until the system's resolver answers.
    pub fn connect(server: &str) -> Result<(Self, Vec<Address>)> {
        let mut servers = resolve(server)?;
        ensure!(
            servers[0].port() != 0,
            InvalidArgument,
            "\"{server}\" has port 0, where no server can listen"
        );
        ensure!(
            !servers[0].ip().is_unspecified(),
            InvalidArgument,
            "\"{server}\" is an address to listen at; to reach this machine, connect to localhost"
        );
        let mut failure = io::Error::from(ErrorKind::AddrNotAvailable);
        for local in local_addresses(&servers) {
            match Self::open(SocketAddr::new(local, 0)) {
                Ok(driver) => {
                    servers.retain(|server| {
                        local == Ipv6Addr::UNSPECIFIED || server.is_ipv4() == local.is_ipv4()
                    });
                    return Ok((driver, servers.into_iter().map(Address::Udp).collect()));
                }
                Err(cause) => failure = cause,
            }
        }
        Err(error!(Io, "cannot open a socket for {server}: {failure}"))
    }

    fn open(address: SocketAddr) -> io::Result<Self> {
        // UDP has no TIME_WAIT, so rebinding needs no SO_REUSEADDR, which would let two servers share a port.
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
        if address.ip() == Ipv6Addr::UNSPECIFIED {
            socket.set_only_v6(false)?;
        }
        for grow in [Socket::set_recv_buffer_size, Socket::set_send_buffer_size] {
            // Linux caps a size that is too large, but macOS refuses it.
            (0..6).find(|halvings| grow(&socket, SOCKET_BUFFER_BYTES >> halvings).is_ok());
        }
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        let socket = UdpSocket::from(socket);
        Ok(Self { local: socket.local_addr()?, socket, io: Io::new(), simulation: Simulation::default() })
    }

    /// The address and port that the socket has.
    pub fn local_address(&self) -> SocketAddr {
        self.local
    }

    /// Passes both directions through a simulated link, so the round trip gains twice the latency.
    /// A later call changes the conditions, and keeps the first seed and what is under way.
    pub fn simulate(&mut self, conditions: LinkConditions, seed: u64) -> Result<()> {
        self.simulation.set(conditions, seed)
    }

    /// Sends the datagrams and empties the batch. One that the system cannot take or route is dropped,
    /// as a network might drop it. If any address is not a UDP one, nothing is sent.
    pub fn send(&mut self, now: Duration, datagrams: &mut Datagrams) -> Result<()> {
        if let Some((address, _)) = datagrams.iter().find(|(address, _)| !matches!(address, Address::Udp(_)))
        {
            return Err(error!(InvalidArgument, "{address} is not a UDP address"));
        }
        self.simulation.send(now, datagrams);
        let ipv6 = self.local.is_ipv6();
        let addressed = datagrams.iter().filter_map(|(address, datagram)| match address {
            Address::Udp(SocketAddr::V4(v4)) if ipv6 => {
                Some(((v4.ip().to_ipv6_mapped(), v4.port()).into(), datagram))
            }
            Address::Udp(address) => Some((address, datagram)),
            Address::Peer(_) => None,
        });
        self.io.send(&self.socket, addressed);
        datagrams.clear();
        Ok(())
    }

    /// Appends the datagrams that have arrived.
    pub fn receive(&mut self, now: Duration, out: &mut Datagrams) -> Result<()> {
        let outcome = self.simulation.receive(now, out, |arrived| {
            self.io.receive(&self.socket, |mut from, datagram| {
                // An IPv4 peer has one address, whichever kind of socket it reaches.
                from.set_ip(from.ip().to_canonical());
                arrived.push(Address::Udp(from), datagram);
            })
        });
        outcome.map_err(|cause| error!(Io, "cannot receive at {}: {cause}", self.local))
    }
}

/// At least one address.
fn resolve(address: &str) -> Result<Vec<SocketAddr>> {
    let addresses: Vec<_> = match address.to_socket_addrs() {
        Ok(addresses) => addresses.collect(),
        Err(cause) if cause.kind() == ErrorKind::InvalidInput => {
            return Err(error!(
                InvalidArgument,
                "\"{address}\" is not a host and a port, such as localhost:7777 or [::1]:7777"
            ));
        }
        Err(cause) => return Err(error!(Io, "cannot look up \"{address}\": {cause}")),
    };
    ensure!(!addresses.is_empty(), Io, "\"{address}\" has no address");
    Ok(addresses)
}

/// Where a client's socket could be bound, best first. For a server on this machine that is loopback, which
/// also raises no firewall prompt.
fn local_addresses(servers: &[SocketAddr]) -> impl Iterator<Item = IpAddr> + use<> {
    let (any_ipv4, any_ipv6) =
        (servers.iter().any(SocketAddr::is_ipv4), servers.iter().any(SocketAddr::is_ipv6));
    let choices: [(bool, IpAddr); 2] = if servers.iter().all(|server| server.ip().is_loopback()) {
        [(any_ipv4, Ipv4Addr::LOCALHOST.into()), (any_ipv6, Ipv6Addr::LOCALHOST.into())]
    } else {
        [(any_ipv6, Ipv6Addr::UNSPECIFIED.into()), (any_ipv4, Ipv4Addr::UNSPECIFIED.into())]
    };
    choices.into_iter().filter_map(|(useful, address)| useful.then_some(address))
}

/// Whether a failed receive concerns one datagram or one peer, and leaves the socket usable. Windows reports
/// an earlier send to a closed port as a reset, an expired TTL as WSAENETRESET and a long datagram as WSAEMSGSIZE.
fn is_passing(error: &io::Error) -> bool {
    const WSAEMSGSIZE: i32 = 10040;
    const WSAENETRESET: i32 = 10052;
    matches!(
        error.kind(),
        ErrorKind::Interrupted
            | ErrorKind::ConnectionReset
            | ErrorKind::ConnectionRefused
            | ErrorKind::HostUnreachable
            | ErrorKind::NetworkUnreachable
    ) || cfg!(windows) && matches!(error.raw_os_error(), Some(WSAEMSGSIZE | WSAENETRESET))
}
