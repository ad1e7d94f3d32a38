//! Getting in, being kept out, and leaving.

use tickstone::ErrorKind;
use tickstone::net::transport::*;

use crate::harness::*;

fn next_request(network: &mut Network) -> JoinRequest {
    network.events.clear();
    network.run_until(10, |network| !network.events.is_empty());
    match network.events.remove(0) {
        ServerEvent::Requested(request) => request,
        event => panic!("{event:?} is not a request"),
    }
}

#[test]
fn the_game_sees_the_hello_and_the_client_its_welcome() {
    let mut network = Network::new(open_server());
    network.accepts_everyone = false;
    let mut config = open_client(7);
    (config.schema, config.approval) = (pattern(1, 20_000), b"password".to_vec());
    network.dial(config, rough_link(0.2));
    let request = next_request(&mut network);
    assert_eq!((request.client, &request.approval[..]), (7, &b"password"[..]));
    assert_eq!(request.schema, pattern(1, 20_000));

    network.run(ms(15_000));
    assert_eq!(network.peers[0].endpoint.state(), ClientState::Connecting, "an answer may take its time");
    network.server.accept(request.id, &pattern(2, 5000)).unwrap();
    network.run(ms(3000));
    assert_eq!(
        network.peers[0].events,
        [ClientEvent::Connected { welcome: pattern(2, 5000), rejoined: false }]
    );
    assert_eq!(network.events, [ServerEvent::Connected { client: 7, rejoined: false }]);
    assert_eq!(network.server.accept(request.id, b"").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_refused_client_is_told_why() {
    let mut network = Network::new(open_server());
    network.accepts_everyone = false;
    network.dial(open_client(1), rough_link(0.3));
    let request = next_request(&mut network);
    network.server.refuse(request.id, DisconnectKind::SchemaMismatch, "Health differs").unwrap();
    assert_eq!(network.ending(0).to_string(), "the schemas differ: Health differs");
    assert_eq!(network.events, []);
}

#[test]
fn an_unanswered_request_times_out() {
    let mut network = Network::new(open_server());
    network.accepts_everyone = false;
    network.dial(open_client(1), link(10, 0.0));
    assert!(network.ending(0).message.contains("neither accepted nor refused"));
}

#[test]
fn another_game_version_is_refused() {
    let mut network = Network::new(open_server());
    let mut config = open_client(1);
    config.game_version = 3;
    network.dial(config, link(10, 0.0));
    assert_eq!(
        network.ending(0).to_string(),
        "the versions differ: the server runs game version 0, and the client 3"
    );
}

#[test]
fn a_full_server_refuses_until_a_place_is_free() {
    let mut config = open_server();
    config.max_clients = 1;
    let mut network = Network::new(config);
    network.join(open_client(1), link(10, 0.0));
    network.dial(open_client(2), link(10, 0.0));
    assert_eq!(network.ending(1).kind, DisconnectKind::ServerFull);
    network.peers[0].endpoint.disconnect("good night");
    network.join(open_client(2), link(10, 0.0));
    assert_eq!(network.server_ending(1).unwrap().to_string(), "the client left: good night");
}

#[test]
fn every_handshake_survives_heavy_loss() {
    let mut network = Network::new(open_server());
    for client in 1..=64 {
        network.dial(open_client(client), rough_link(0.3));
    }
    network.run_until(20, |network| network.peers.iter().all(|peer| !peer.events.is_empty()));
    assert!(network.peers.iter().all(|peer| peer.endpoint.state() == ClientState::Connected));
}

#[test]
fn more_clients_than_renetcode2_allows_can_play() {
    let mut config = open_server();
    config.max_clients = 2200;
    let mut network = Network::new(config);
    for wave in 1..=22 {
        (0..100).for_each(|_| _ = network.dial(open_client(0), link(0, 0.0)));
        network.run_until(5, |network| network.server.clients().count() == wave * 100);
    }
}

#[test]
fn a_client_tries_each_address_and_names_them_when_none_answers() {
    let mut network = Network::new(open_server());
    let mut config = open_client(1);
    config.servers = vec![Address::Peer(90), SERVER];
    network.join(config.clone(), link(10, 0.0));
    config.servers[1] = Address::Peer(91);
    network.dial(config, link(10, 0.0));
    assert_eq!(
        network.ending(1).to_string(),
        "the server cannot be reached: no answer from peer 90 or peer 91 within 10s"
    );
}

#[test]
fn the_address_that_answered_is_kept_on_a_slow_link() {
    let mut network = Network::new(open_server());
    let mut config = open_client(1);
    config.servers = vec![SERVER, Address::Peer(90)];
    network.join(config, link(100, 0.0));
    assert_eq!(network.uplink(0).address(), SERVER);
}

#[test]
fn a_kicked_client_gets_its_last_message_and_the_reason() {
    let mut network = Network::pair(link(30, 0.0));
    network.downlink(0).send_message(Channel::Reliable, b"last words").unwrap();
    network.server.kick(1, "idle").unwrap();
    assert_eq!(network.ending(0).to_string(), "kicked by the server: idle");
    assert_eq!(network.peers[0].at_client.reliable, [b"last words"]);
    assert_eq!(network.server_ending(1).unwrap().kind, DisconnectKind::Kicked);
    assert_eq!(network.server.kick(1, "").unwrap_err().message(), "client 1 is not connected");
}

#[test]
fn a_leaving_clients_last_message_is_read() {
    let mut network = Network::pair(link(30, 0.0));
    network.uplink(0).send_message(Channel::Reliable, b"good game").unwrap();
    network.peers[0].endpoint.disconnect("");
    network.run_until(1, |network| network.server_ending(1).is_some());
    assert_eq!(network.peers[0].at_server.reliable, [b"good game"]);
}

#[test]
fn a_closing_server_tells_its_clients_and_latecomers() {
    let mut network = Network::pair(rough_link(0.3));
    network.server.close("maintenance");
    network.dial(open_client(2), link(10, 0.0));
    for index in 0..2 {
        assert_eq!(network.ending(index).to_string(), "the server closed: maintenance");
    }
}

#[test]
fn bad_options_are_named() {
    let mut server = open_server();
    server.max_clients = 0;
    assert!(ServerEndpoint::new(server, ms(0)).err().unwrap().message().starts_with("max_clients is 0"));
    let mut client = open_client(1);
    client.approval = vec![0; 20_000];
    assert!(ClientEndpoint::new(client, ms(0)).err().unwrap().message().starts_with("approval has 20000"));
    assert!(LinkSimulator::new(link(0, f32::NAN), 0).unwrap_err().message().starts_with("loss is NaN"));
}
