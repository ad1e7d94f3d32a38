//! The outside of a datagram: its kind, its sequence number and its encryption.
//!
//! A sealed packet is a netcode packet: a byte of kind and sequence length, the sequence, the ciphertext and
//! a 16-byte tag. While the receiver might not know the sender's address, a label with the session's id
//! goes before it.

use renetcode2::{Packet, generate_random_bytes};

use super::wire::Reader;
use super::{Address, Datagrams, MAX_DATAGRAM_BYTES};
use crate::Result;
use crate::error::{ensure, error};

/// Authenticated with every packet. Its last byte is the version of the handshake and the packet format.
pub(super) const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"TKSTONE\x01");

const TAG_BYTES: usize = 16;
const LABEL_BYTES: usize = 9;
const MAX_SEQUENCE_BYTES: usize = 5;

/// A connection must end before its sequence outgrows the room that is kept for it.
pub(super) const MAX_SEQUENCE: u64 = (1 << (8 * MAX_SEQUENCE_BYTES)) - 1;

/// Probes take their nonces from a range that packets never reach.
const FIRST_PROBE_SEQUENCE: u64 = 1 << 62;

/// The most bytes that always fit a datagram once they are sealed.
pub(super) const MAX_PLAIN_BYTES: usize =
    MAX_DATAGRAM_BYTES - LABEL_BYTES - 1 - MAX_SEQUENCE_BYTES - TAG_BYTES;

/// The low four bits of a datagram's first byte. The values below 7 are netcode's.
pub(super) mod kind {
    pub const REQUEST: u8 = 0;
    pub const CHALLENGE: u8 = 2;
    pub const RESPONSE: u8 = 3;
    pub const PROBE: u8 = 4;
    pub const PACKET: u8 = 5;
    pub const LABEL: u8 = 7;
    pub const REJECTION: u8 = 8;
}

pub(super) type SessionId = u64;
pub(super) type Secret = [u8; 32];

/// A number from the operating system's generator that is not zero.
pub(super) fn random_id() -> u64 {
    u64::from_le_bytes(generate_random_bytes()).max(1)
}

/// A datagram whose outside has been checked, so that renetcode2 can be given it without panicking.
pub(super) struct Envelope<'a> {
    pub kind: u8,
    pub session: Option<SessionId>,
    /// Zero for the kinds that are not sealed.
    pub sequence: u64,
    pub wire_bytes: usize,
    /// The datagram without its label.
    pub bytes: &'a mut [u8],
}

impl<'a> Envelope<'a> {
    pub fn read(datagram: &'a mut [u8]) -> Result<Self> {
        let length = datagram.len();
        ensure!(
            (1..=MAX_DATAGRAM_BYTES).contains(&length),
            Corrupt,
            "the datagram has {length} bytes, not 1 to {MAX_DATAGRAM_BYTES}"
        );
        let (session, bytes) = match datagram[0] {
            kind::LABEL => (Some(Reader(&datagram[1..]).u64()?), &mut datagram[LABEL_BYTES..]),
            _ => (None, datagram),
        };
        let mut reader = Reader(bytes);
        let prefix = reader.u8()?;
        let kind = prefix & 0xf;
        let sequence = match (kind, session) {
            (kind::REQUEST | kind::REJECTION, None) => 0,
            (kind::CHALLENGE | kind::RESPONSE, None) | (kind::PROBE | kind::PACKET, _) => {
                read_sequence(reader, usize::from(prefix >> 4))?
            }
            _ => return Err(error!(Corrupt, "the datagram is of the unknown kind {kind}")),
        };
        Ok(Self { kind, session, sequence, wire_bytes: length, bytes })
    }
}

fn read_sequence(mut reader: Reader<'_>, length: usize) -> Result<u64> {
    ensure!(length <= 8, Corrupt, "the datagram claims a sequence number of {length} bytes");
    let mut sequence = [0; 8];
    sequence[..length].copy_from_slice(reader.bytes(length)?);
    ensure!(reader.0.len() > TAG_BYTES, Corrupt, "the datagram is too short to hold an encrypted packet");
    Ok(u64::from_le_bytes(sequence))
}

/// What a sealed packet holds.
pub(super) enum Opened<'a> {
    Packet(&'a [u8]),
    /// A random number that the server sends to a client's new address, and that the client echoes.
    Probe(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Server,
    Client,
}

/// One session's keys.
pub(super) struct Cipher {
    #[cfg(fuzzing)]
    is_server: bool,
    session: SessionId,
    send_key: Secret,
    receive_key: Secret,
    next_probe: u64,
}

impl Cipher {
    /// Takes both keys from the ChaCha20 stream of the token's secret, with the session's random id as the
    /// nonce. So a token that is used again, at a restarted server, does not bring the same keys back.
    pub fn derive(secret: &Secret, session: SessionId, side: Side) -> Self {
        let mut stream = [0; 128];
        let end = encode(&Packet::Payload(&[0; 64]), session, secret, &mut stream) - TAG_BYTES;
        let mut keys = [[0; 32]; 2];
        keys.as_flattened_mut().copy_from_slice(&stream[end - 64..end]);
        if side == Side::Client {
            keys.reverse();
        }
        Self {
            #[cfg(fuzzing)]
            is_server: side == Side::Server,
            session,
            send_key: keys[0],
            receive_key: keys[1],
            next_probe: FIRST_PROBE_SEQUENCE,
        }
    }

    /// Appends a packet to `out`, and returns the datagram's length.
    pub fn seal(&self, sequence: u64, plain: &[u8], route: Route, out: &mut Datagrams) -> usize {
        #[cfg(fuzzing)]
        let plain = &super::tamper::apply(self.is_server, plain);
        self.push(&Packet::Payload(plain), sequence, route, out)
    }

    pub fn seal_probe(&mut self, value: u64, route: Route, out: &mut Datagrams) {
        let probe = Packet::KeepAlive { client_index: value as u32, max_clients: (value >> 32) as u32 };
        self.push(&probe, self.next_probe, route, out);
        self.next_probe += 1;
    }

    fn push(&self, packet: &Packet<'_>, sequence: u64, route: Route, out: &mut Datagrams) -> usize {
        let mut datagram = [0; MAX_DATAGRAM_BYTES];
        datagram[0] = kind::LABEL;
        datagram[1..LABEL_BYTES].copy_from_slice(&self.session.to_le_bytes());
        let start = if route.labelled { LABEL_BYTES } else { 0 };
        let length = start + encode(packet, sequence, &self.send_key, &mut datagram[start..]);
        out.push(route.address, &datagram[..length]);
        length
    }

    pub fn open<'a>(&self, envelope: Envelope<'a>) -> Result<Opened<'a>> {
        match Packet::decode(envelope.bytes, PROTOCOL_ID, Some(&self.receive_key), None, true) {
            Ok((_, Packet::Payload(plain))) => Ok(Opened::Packet(plain)),
            Ok((_, Packet::KeepAlive { client_index, max_clients })) => {
                Ok(Opened::Probe(u64::from(client_index) | u64::from(max_clients) << 32))
            }
            _ => Err(unauthentic()),
        }
    }
}

pub(super) fn unauthentic() -> crate::Error {
    error!(Corrupt, "the datagram fails authentication: it is damaged, forged or from another session")
}

fn encode(packet: &Packet<'_>, sequence: u64, key: &Secret, out: &mut [u8]) -> usize {
    packet.encode(out, PROTOCOL_ID, Some((sequence, key)), true).expect("a packet fits its datagram")
}

/// Where a connection's datagrams go, and whether they carry the session's id.
#[derive(Debug, Clone, Copy)]
pub(super) struct Route {
    pub address: Address,
    pub labelled: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROUTE: Route = Route { address: Address::Peer(1), labelled: true };

    #[test]
    fn the_fullest_packet_at_the_last_sequence_fills_a_datagram_exactly() {
        let cipher = Cipher::derive(&[1; 32], 2, Side::Server);
        let length = cipher.seal(MAX_SEQUENCE, &[0; MAX_PLAIN_BYTES], ROUTE, &mut Datagrams::new());
        assert_eq!(length, MAX_DATAGRAM_BYTES);
    }

    #[test]
    fn only_the_other_side_of_the_same_session_opens_a_packet() {
        let mut out = Datagrams::new();
        Cipher::derive(&[1; 32], 2, Side::Server).seal(0, b"state", ROUTE, &mut out);
        let opens = |secret, session, side| {
            let mut datagram = out.iter().next().unwrap().1.to_vec();
            let opened =
                Cipher::derive(&[secret; 32], session, side).open(Envelope::read(&mut datagram).unwrap());
            matches!(opened, Ok(Opened::Packet(b"state")))
        };
        assert!(opens(1, 2, Side::Client));
        assert!(!opens(1, 2, Side::Server));
        assert!(!opens(1, 3, Side::Client));
        assert!(!opens(9, 2, Side::Client));
    }
}
