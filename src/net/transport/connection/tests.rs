//! What only a peer that holds the keys can send.

use proptest::prelude::*;

use super::*;
use crate::net::transport::Datagrams;
use crate::net::transport::cipher::{Envelope, Side};

const PEER: Route = Route { address: Address::Peer(1), labelled: false };

fn server_side() -> Connection {
    let cipher = Cipher::derive(&[1; 32], 1, Side::Server);
    Connection::new(1, cipher, PEER.address, Limits::default(), Duration::ZERO)
}

/// Why the packet ends the connection, if it does.
fn fault(connection: &mut Connection, sequence: u64, plain: &[u8]) -> Result<Option<String>> {
    let mut out = Datagrams::new();
    Cipher::derive(&[1; 32], 1, Side::Client).seal(sequence, plain, PEER, &mut out);
    let (_, datagram) = out.iter_mut().next().unwrap();
    let Arrival::Faulty(reason) = connection.receive(connection.now, Envelope::read(datagram)?)? else {
        return Ok(None);
    };
    assert_eq!(reason.kind, DisconnectKind::ProtocolViolation);
    Ok(Some(reason.message))
}

#[test]
fn broken_rules_are_named() {
    for (plain, cause) in [
        (&[0x10, 0, 0, 0][..], "never sent"),
        (&[2, 9], "unknown tag 9"),
        (&[2, 1, 0, 8, 1, 0], "2048 ahead"),
        (&[2, 1, 0, 0, 3, 0xff, 0xff, 0x7f], "claims to have 2097151 bytes"),
        (&[2, 3, 0, 0, 0, 0, 0xff, 0xff, 1, 0], "out of range"),
        (&[0, 1], "follow the packet's end"),
    ] {
        let message = fault(&mut server_side(), 0, plain).unwrap().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_largest_sequences_overflow_nothing() {
    let mut connection = server_side();
    assert_eq!(fault(&mut connection, MAX_SEQUENCE, &[packet::PING]), Ok(None));
    assert!(fault(&mut connection, u64::MAX, &[packet::PING]).is_err());
    connection.transmit(Duration::ZERO, &mut Datagrams::new());
}

#[test]
fn unread_messages_are_bounded() {
    let mut connection = server_side();
    for number in 0..5000u16 {
        let mut plain = vec![packet::MESSAGES];
        let next = (connection.reliable_in.received / 500) as u16;
        packet::Frame::Segment { number: next, bytes: &[0; 500] }.write(&mut plain);
        packet::Frame::Whole(&[0; 500]).write(&mut plain);
        assert_eq!(fault(&mut connection, number.into(), &plain), Ok(None));
    }
    assert!(connection.reliable_in.inbox.unread_bytes() < 2_100_000);
    assert!(connection.unreliable_in.inbox.unread_bytes() < 2_100_000);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    /// Small bytes are valid tags, lengths and sequences, so these packets get far.
    #[test]
    fn no_authentic_packet_panics(
        packets in prop::collection::vec(
            (0..6000u64, any::<u8>(), prop::collection::vec(prop_oneof![4 => 0..5u8, 1 => any::<u8>()], 0..24)),
            1..60,
        )
    ) {
        let mut connection = server_side();
        for (sequence, flags, rest) in packets {
            connection.send_message(Channel::Reliable, &rest).unwrap();
            connection.send_payload(&rest).unwrap();
            connection.transmit(connection.now + Duration::from_millis(sequence % 300), &mut Datagrams::new());
            fault(&mut connection, sequence, &[&[flags & !packet::CLOSE], &rest[..]].concat()).unwrap();
            connection.acknowledge(sequence);
            while connection.poll_message().is_some() {}
        }
    }
}
