//! Connect tokens and keys.

use std::time::Duration;

use tickstone::ErrorKind;
use tickstone::net::transport::*;

use crate::harness::*;

const TODAY: Duration = Duration::from_secs(1_800_000_000);

fn secure_server(key: &TokenKey, unix_time: Duration) -> Network {
    Network::new(ServerConfig::new(Admission::Tokens {
        key: key.clone(),
        server_id: 5,
        unix_time: Some(unix_time),
    }))
}

fn token(key: &TokenKey, server_id: u64) -> ConnectToken {
    let mut options = TokenOptions::new(42);
    (options.server_id, options.data) = (server_id, b"team red".to_vec());
    ConnectToken::generate(key, &options, TODAY).unwrap()
}

fn holder(token: ConnectToken) -> ClientConfig {
    ClientConfig::new(Credentials::Token(token), vec![SERVER])
}

#[track_caller]
fn assert_refused(network: &mut Network, config: ClientConfig, cause: &str) {
    let index = network.dial(config, link(20, 0.0));
    let reason = network.ending(index);
    assert!(reason.kind == DisconnectKind::InvalidToken && reason.message.contains(cause), "{reason}");
}

#[test]
fn a_token_admits_its_client_once_and_the_session_outlives_it() {
    let key = TokenKey::generate();
    let (mut network, ticket) = (secure_server(&key, TODAY), token(&key, 5));
    network.join(holder(ticket.to_text().parse().unwrap()), rough_link(0.2));
    let ServerEvent::Requested(request) = &network.events[0] else { panic!("{:?}", network.events) };
    assert_eq!((request.client, &request.token_data[..]), (42, &b"team red"[..]));
    assert_refused(&mut network, holder(ticket), "used before");
    network.run(ms(120_000));
    assert_eq!(network.peers[0].endpoint.state(), ClientState::Connected);
}

#[test]
fn a_new_token_for_the_same_client_rejoins() {
    let key = TokenKey::generate();
    let mut network = secure_server(&key, TODAY);
    (0..2).for_each(|_| _ = network.join(holder(token(&key, 5)), link(20, 0.0)));
    assert_eq!(network.events.last(), Some(&ServerEvent::Connected { client: 42, rejoined: true }));
}

#[test]
fn each_wrong_token_is_explained() {
    let key = TokenKey::generate();
    let mut network = secure_server(&key, TODAY);
    assert_refused(&mut network, holder(token(&TokenKey::generate(), 5)), "another key");
    assert_refused(&mut network, holder(token(&key, 6)), "another server id");
    assert_refused(&mut network, open_client(1), "needs a token");
    network.run(ms(60_000));
    assert_refused(&mut network, holder(token(&key, 5)), "expired");
    assert_eq!(network.events, []);
    assert_refused(&mut Network::new(open_server()), holder(token(&key, 5)), "open mode");
}

#[test]
fn a_key_and_a_token_of_version_1_still_work() {
    let mut lines = include_str!("samples/token-v1.txt").lines();
    let key: TokenKey = lines.next().unwrap().parse().unwrap();
    let ticket: ConnectToken = lines.next().unwrap().parse().unwrap();
    assert_eq!((ticket.client(), ticket.server_id(), ticket.address()), (42, 5, "localhost:7777"));
    secure_server(&key, ticket.created()).join(holder(ticket), link(20, 0.0));
}

#[test]
fn text_survives_an_editor_and_damage_is_named() {
    let key = TokenKey::generate();
    let text = token(&key, 5).to_text();
    assert_eq!(format!("\u{feff} {}\r\n", key.to_text()).parse(), Ok(key.clone()));
    let error = |text: &str| text.parse::<ConnectToken>().unwrap_err();
    assert_eq!(error(&text[..text.len() - 8]).message(), "the token is damaged or cut short; copy it again");
    assert!(error(&key.to_text()).message().starts_with("this is not a token"));
    assert_eq!(error(&text.replacen('1', "2", 1)).kind(), ErrorKind::Incompatible);
    assert!(TokenKey::from_bytes([0; 32]).is_err());
}
