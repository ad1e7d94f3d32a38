//! One system call for each datagram, on any platform.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

use super::{MAX_RECEIVED, RECEIVE_BYTES, is_passing};

pub struct Io {
    buffer: Box<[u8; RECEIVE_BYTES]>,
}

impl Io {
    pub fn new() -> Self {
        Self { buffer: Box::new([0; _]) }
    }

    pub fn send<'a>(&mut self, socket: &UdpSocket, datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>) {
        for (address, datagram) in datagrams {
            // A failure is a lost datagram, which the connection copes with.
            let _ = socket.send_to(datagram, address);
        }
    }

    pub fn receive(&mut self, socket: &UdpSocket, mut take: impl FnMut(SocketAddr, &[u8])) -> io::Result<()> {
        for _ in 0..MAX_RECEIVED {
            match socket.recv_from(&mut *self.buffer) {
                Ok((length, from)) => take(from, &self.buffer[..length]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if is_passing(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::net::transport::UdpDriver;

    #[test]
    fn a_send_to_a_closed_port_does_not_stop_later_datagrams() {
        let [ours, closed] = [(); 2].map(|()| UdpDriver::bind("127.0.0.1:0").unwrap());
        let closed_address = closed.local;
        drop(closed);
        let mut io = Io::new();
        io.send(&ours.socket, [(closed_address, &b"lost"[..]), (ours.local, b"kept")].into_iter());
        let mut received = Vec::new();
        for _ in 0..1000 {
            io.receive(&ours.socket, |from, datagram| received.push((from, datagram.to_vec()))).unwrap();
            if !received.is_empty() {
                break;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        assert_eq!(received, [(ours.local, b"kept".to_vec())]);
    }
}
