//! Clients and strangers that misbehave, while others play on.

use proptest::prelude::*;
use tickstone::ErrorKind;
use tickstone::net::transport::*;

use crate::harness::*;

/// Client 1 is about to misbehave, and client 2 is not.
fn two_clients() -> Network {
    let mut network = Network::pair(link(20, 0.0));
    network.join(open_client(2), link(20, 0.0));
    network
}

fn assert_plays_on(network: &mut Network, index: usize) {
    network.uplink(index).send_message(Channel::Reliable, b"up").unwrap();
    network.downlink(index).send_message(Channel::Reliable, b"down").unwrap();
    network.run(ms(100));
    assert_eq!(network.peers[index].at_server.reliable.pop().unwrap(), b"up");
    assert_eq!(network.peers[index].at_client.reliable.pop().unwrap(), b"down");
}

/// A datagram that the first client would send now, taken off the wire.
fn intercept(network: &mut Network) -> Vec<u8> {
    network.uplink(0).send_payload(b"move").unwrap();
    let mut out = Datagrams::new();
    network.peers[0].endpoint.poll_transmit(network.now, &mut out);
    out.iter().last().unwrap().1.to_vec()
}

#[test]
fn a_flooding_client_is_limited_and_then_dropped() {
    let mut network = two_clients();
    network.run_until(10, |network| {
        (0..100).for_each(|_| _ = network.uplink(0).send_payload(&[0; 1000]).unwrap());
        network.server_ending(1).is_some()
    });
    assert_eq!(
        network.ending(0).to_string(),
        "dropped for sending too much: the limit is 1000000 bytes a second"
    );
    assert!(network.peers[0].at_server.payloads.len() < 2500);
    assert_plays_on(&mut network, 1);
}

#[test]
fn a_client_that_paces_its_messages_is_never_taken_for_a_flood() {
    let mut config = open_server();
    config.limits.receive_rate = 50_000;
    let mut network = Network::new(config);
    network.join(open_client(1), link(20, 0.05));
    network.uplink(0).send_message(Channel::Reliable, &pattern(0, 1 << 20)).unwrap();
    network.run_until(70, |network| !network.peers[0].at_server.reliable.is_empty());
}

#[test]
fn a_client_that_never_acks_costs_bounded_memory_and_is_dropped() {
    let mut network = two_clients();
    network.peers[0].down.set_conditions(link(20, 1.0)).unwrap();
    let mut refusals = 0;
    // Its own clock stands still, so it keeps sending and never times out.
    let frozen = network.now;
    network.peers[0].suspended = true;
    network.run_until(25, |network| {
        let mut out = Datagrams::new();
        network.uplink(0).send_payload(b"still here").unwrap();
        network.peers[0].endpoint.poll_transmit(frozen, &mut out);
        out.iter()
            .for_each(|(_, datagram)| network.peers[0].up.send(network.now, Address::Peer(1), datagram));
        let Some(connection) = network.server.connection_mut(1) else { return true };
        if let Err(error) = connection.send_message(Channel::Reliable, &[0; 20_000]) {
            assert_eq!(error.kind(), ErrorKind::LimitReached);
            refusals += 1;
        }
        assert!(connection.stats().queued_bytes <= Limits::default().max_queued_bytes + 3);
        assert!(connection.stats().wire_bytes_sent < 3_000_000);
        false
    });
    assert!(refusals > 0);
    assert_eq!(network.server_ending(1).unwrap().kind, DisconnectKind::Unresponsive);
    assert_plays_on(&mut network, 1);
}

#[test]
fn a_damaged_datagram_is_an_error_and_changes_nothing() {
    let mut network = two_clients();
    let genuine = intercept(&mut network);
    let before = network.downlink(0).stats();
    let flipped = (0..genuine.len() * 8).map(|bit| {
        let mut datagram = genuine.clone();
        datagram[bit / 8] ^= 1 << (bit % 8);
        datagram
    });
    let cut = (0..genuine.len()).map(|length| genuine[..length].to_vec());
    for mut datagram in flipped.chain(cut).chain([vec![5; 1201]]) {
        let outcome = network.server.handle_datagram(network.now, Address::Peer(1), &mut datagram);
        assert!(outcome.unwrap_err().message().starts_with("from peer 1: "));
    }
    assert_eq!(network.downlink(0).stats(), before);
    let mut datagram = genuine;
    let payload = network.server.handle_datagram(network.now, Address::Peer(1), &mut datagram);
    assert_eq!(payload.unwrap().unwrap().bytes, b"move");
}

#[test]
fn a_replayed_datagram_is_ignored_however_old() {
    let mut network = Network::pair(link(0, 0.0));
    let genuine = intercept(&mut network);
    let replay = |network: &mut Network| {
        network.server.handle_datagram(network.now, Address::Peer(1), &mut genuine.clone()).unwrap().is_some()
    };
    assert!(replay(&mut network));
    for _ in 0..5000 {
        assert!(!replay(&mut network));
        network.uplink(0).send_payload(b"").unwrap();
        network.step();
    }
}

#[test]
fn a_stolen_datagram_does_not_move_the_session() {
    let mut network = Network::pair(link(20, 0.0));
    network.peers[0].suspended = true;
    network.run(ms(1000));
    let mut labelled = intercept(&mut network);
    assert!(network.server.handle_datagram(network.now, Address::Peer(66), &mut labelled).is_ok());
    network.peers[0].suspended = false;
    assert_plays_on(&mut network, 0);
    assert_eq!(network.downlink(0).address(), Address::Peer(1));
}

#[test]
fn abandoned_handshakes_neither_amplify_nor_lock_players_out() {
    let mut network = Network::pair(link(20, 0.0));
    let (mut requests, mut replies) = (Datagrams::new(), Datagrams::new());
    for _ in 0..5000 {
        ClientEndpoint::new(open_client(0), network.now).unwrap().poll_transmit(network.now, &mut requests);
    }
    let request_bytes = requests.iter().next().unwrap().1.len();
    for (index, (_, request)) in requests.iter_mut().enumerate() {
        network.server.handle_datagram(network.now, Address::Peer(100 + index as u64), request).unwrap();
    }
    network.server.poll_transmit(network.now, &mut replies);
    assert!(replies.len() < 4200 && replies.iter().all(|(_, reply)| reply.len() < request_bytes));
    let late = network.join(open_client(2), link(20, 0.0));
    assert_plays_on(&mut network, 0);
    assert_plays_on(&mut network, late);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, failure_persistence: None, ..ProptestConfig::default() })]

    /// Every first byte covers each kind, and the sequence lengths over 8 on which renetcode2 panics.
    #[test]
    fn nonsense_of_every_kind_disturbs_neither_side(rest in prop::collection::vec(any::<u8>(), 1199)) {
        let mut network = Network::pair(link(20, 0.0));
        network.dial(open_client(2), link(20, 0.0));
        network.run(ms(30));
        for first in 0..=255 {
            for length in [0, 1, 8, 16, 17, 24, 25, 33, 330, 1199] {
                let datagram = [&[first], &rest[..length]].concat();
                for from in 1..=3 {
                    let outcome = network.server.handle_datagram(network.now, Address::Peer(from), &mut datagram.clone()).map(|payload| payload.is_some());
                    prop_assert_ne!(outcome, Ok(true));
                }
                for peer in &mut network.peers {
                    let outcome = peer.endpoint.handle_datagram(network.now, SERVER, &mut datagram.clone()).map(|payload| payload.is_some());
                    prop_assert_ne!(outcome, Ok(true));
                }
            }
        }
        network.run(ms(1000));
        assert_plays_on(&mut network, 0);
        assert_plays_on(&mut network, 1);
    }
}
