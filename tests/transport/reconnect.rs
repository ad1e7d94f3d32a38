//! Silence, and the ways back from it.

use tickstone::net::transport::*;

use crate::harness::*;

fn exchange(network: &mut Network, index: usize, text: &[u8]) {
    network.uplink(index).send_message(Channel::Reliable, text).unwrap();
    network.downlink(index).send_message(Channel::Reliable, text).unwrap();
    network.run_until(3, |network| {
        let peer = &network.peers[index];
        [&peer.at_client, &peer.at_server]
            .iter()
            .all(|side| side.reliable.last().is_some_and(|last| last == text))
    });
}

#[test]
fn an_idle_connection_stays_up_through_loss() {
    let mut network = Network::pair(rough_link(0.3));
    network.run(ms(300_000));
    assert_eq!((network.peers[0].events.len(), network.events.len()), (1, 2));
    assert!(network.downlink(0).stats().wire_bytes_sent < 300 * 120);
}

#[test]
fn a_dead_link_is_interrupted_and_then_times_out_on_both_sides() {
    let mut network = Network::pair(link(20, 0.0));
    network.peers[0].set_link(link(20, 1.0));
    network.run(ms(5500));
    assert_eq!(network.peers[0].endpoint.state(), ClientState::Interrupted);
    assert_eq!(network.events.last(), Some(&ServerEvent::Interrupted { client: 1 }));
    assert_eq!(network.downlink(0).allowance(ms(0)), 0);
    network.run(ms(15_000));
    assert_eq!(network.peers[0].ending().unwrap().to_string(), "timed out: nothing arrived for 20s");
    assert_eq!(network.server_ending(1), network.peers[0].ending());
}

#[test]
fn an_outage_loses_no_reliable_message() {
    let mut network = Network::pair(link(20, 0.0));
    network.peers[0].set_link(link(20, 1.0));
    for second in 0..12 {
        network.downlink(0).send_message(Channel::Reliable, &[second]).unwrap();
        network.run(ms(1000));
    }
    network.peers[0].set_link(link(20, 0.0));
    exchange(&mut network, 0, &[12]);
    assert_eq!(network.peers[0].at_client.reliable.concat(), (0..=12).collect::<Vec<u8>>());
    assert_eq!(network.peers[0].events[1..], [ClientEvent::Interrupted, ClientEvent::Resumed]);
    assert_eq!(network.events.last(), Some(&ServerEvent::Resumed { client: 1 }));
}

#[test]
fn a_suspended_client_resumes_from_another_address() {
    let mut network = Network::pair(link(20, 0.0));
    network.peers[0].suspended = true;
    network.downlink(0).send_message(Channel::Reliable, b"while you slept").unwrap();
    network.run(ms(15_000));
    (network.peers[0].suspended, network.peers[0].address) = (false, Address::Peer(50));
    exchange(&mut network, 0, b"awake");
    assert_eq!(network.peers[0].at_client.reliable[0], b"while you slept");
    assert_eq!(network.downlink(0).address(), Address::Peer(50));
}

#[test]
fn a_change_of_address_in_play_is_followed_without_an_event() {
    let mut network = Network::pair(rough_link(0.1));
    for address in 50..55 {
        network.peers[0].address = Address::Peer(address);
        exchange(&mut network, 0, &[address as u8]);
        assert_eq!(network.downlink(0).address(), Address::Peer(address));
    }
    assert_eq!((network.peers[0].events.len(), network.events.len()), (1, 2));
}

#[test]
fn a_restarted_client_takes_its_own_place_in_a_full_server() {
    let mut config = open_server();
    config.max_clients = 1;
    let mut network = Network::new(config);
    network.join(open_client(1), link(20, 0.0));
    let second = network.join(open_client(1), link(20, 0.0));
    assert_eq!(network.peers[second].events, [ClientEvent::Connected { welcome: vec![], rejoined: true }]);
    assert_eq!(network.ending(0).kind, DisconnectKind::Replaced);
    assert_eq!(network.events.last(), Some(&ServerEvent::Connected { client: 1, rejoined: true }));
    exchange(&mut network, second, b"again");
}

#[test]
fn a_client_that_restarts_at_the_same_address_gets_back_in() {
    let mut network = Network::pair(link(20, 0.0));
    network.peers[0].suspended = true;
    let second = network.dial(open_client(1), link(20, 0.0));
    network.peers[second].address = network.peers[0].address;
    network.run(ms(3000));
    network.peers.swap_remove(0);
    exchange(&mut network, 0, b"again");
}

#[test]
fn a_stranger_cannot_take_a_connected_id_in_open_mode() {
    let mut network = Network::pair(link(20, 0.0));
    let stranger = ClientConfig::new(Credentials::Open { client: 1, secret: 2 }, vec![SERVER]);
    network.dial(stranger, link(20, 0.0));
    assert_eq!(network.ending(1).kind, DisconnectKind::IdInUse);
    exchange(&mut network, 0, b"still here");
}

#[test]
fn a_client_that_slept_past_the_grace_period_learns_it_at_once() {
    let mut network = Network::pair(link(20, 0.0));
    network.peers[0].suspended = true;
    network.run(ms(60_000));
    network.peers[0].suspended = false;
    network.step();
    assert_eq!(network.peers[0].ending().unwrap().kind, DisconnectKind::TimedOut);
    network.join(open_client(1), link(20, 0.0));
}
