use std::time::Duration;

use crate::support::*;

fn refusal(game: &mut Match, world: World, options: ClientOptions) -> Disconnect {
    let index = game.add(world, options, link(20, 0.0));
    game.run_until(|game| game.clients[index].ending().is_some());
    game.clients[index].ending().unwrap().clone()
}

fn as_client(client: ClientId) -> ClientOptions {
    ClientOptions::carried(SERVER, credentials(client))
}

#[test]
fn a_client_with_another_schema_is_told_which_component_differs() {
    mod other {
        tickstone::component! { pub struct Health { pub value: f32 [networked] } }
    }
    fn with<T: Component>(world: &mut World) -> Result<()> {
        // What is not networked does not matter, and neither does the order.
        world.register::<Velocity>()?;
        let (health, thing) = (world.register::<T>()?, world.register::<Thing>()?);
        world.register_replicator(ReplicatorDesc::new(thing).components([health]))
    }
    let mut game = Match::new(with::<Health>, open());
    let reason = refusal(&mut game, world_with(with::<other::Health>, 0), as_client(1));
    assert_eq!(reason.kind, DisconnectKind::SchemaMismatch);
    assert_eq!(
        reason.message,
        "in replicator 'Thing', component 'Health' is {value: i32} on the server, but {value: f32} on the client"
    );
    assert_eq!(
        refusal(&mut game, world_with(|_| Ok(()), 0), as_client(1)).message,
        "replicator 'Thing' is on the server, but not on the client"
    );
    assert!(game.server.events.is_empty());
    game.add(
        world_with(|world| world.register::<Purse>().and(with::<Health>(world)), 0),
        as_client(1),
        link(0, 0.0),
    );
    game.run_until(|game| game.server.clients().eq([1]));
}

#[test]
fn the_game_approves_refuses_and_kicks() {
    let key = TokenKey::generate();
    let unix_time = Duration::from_secs(1_000_000);
    let mut options = ServerOptions::carried(Admission::Tokens {
        key: key.clone(),
        server_id: 0,
        unix_time: Some(unix_time),
    });
    options.approve_joins = true;
    let mut game = Match::new(game, options);
    for (client, password) in [(1, "open sesame"), (2, "guess")] {
        let mut token = TokenOptions::new(client);
        token.data = vec![client as u8];
        let mut options = ClientOptions::carried(
            SERVER,
            Credentials::Token(ConnectToken::generate(&key, &token, unix_time).unwrap()),
        );
        options.connection.approval = password.into();
        game.add(world_with(crate::support::game, 0), options, link(20, 0.0));
    }
    game.run(60);
    for event in std::mem::take(&mut game.server.events) {
        let NetEvent::JoinRequested { client, request, approval, token_data, .. } = event else {
            panic!("{event:?}")
        };
        assert_eq!(token_data, [client as u8]);
        if approval == b"open sesame" {
            game.server.accept_client(request)
        } else {
            game.server.refuse_client(request, "wrong password")
        }
        .unwrap();
        assert_fails(game.server.accept_client(request), ErrorKind::NotFound, "answered already");
    }
    game.run(10);
    assert_eq!(game.clients[1].ending(), Some(&Disconnect::new(DisconnectKind::Refused, "wrong password")));
    assert_eq!(game.clients[0].client_state(), Some(ClientState::Connected));
    game.server.kick(1, "rude").unwrap();
    game.run(10);
    assert_eq!(
        [game.clients[0].ending(), game.server.ending()],
        [Some(&Disconnect::new(DisconnectKind::Kicked, "rude")); 2]
    );
}

#[test]
fn a_damaged_datagram_is_reported_and_changes_nothing() {
    let mut game = Match::pair(game, link(0, 0.0));
    let entity = game.server.spawn((Thing {}, Health { value: 1 })).unwrap();
    let sent = game.intercept();
    let flipped =
        |index: usize| sent[0].iter().enumerate().map(|(at, &byte)| byte ^ u8::from(at == index)).collect();
    let damaged: Vec<Vec<u8>> = (0..sent[0].len())
        .map(flipped)
        .chain((1..sent[0].len()).map(|length| sent[0][..length].to_vec()))
        .collect();
    game.hand_over(&damaged);
    game.intercept();
    assert_eq!(
        (game.copy(0, entity), game.clients[0].stats().rejected_datagrams),
        (None, damaged.len() as u64)
    );
    assert!(
        matches!(game.clients[0].events.last(), Some(NetEvent::DatagramRejected { cause }) if cause.contains("from peer 0"))
    );
    assert_fails(game.clients[0].receive_datagram(SERVER, &[0; 1201]), ErrorKind::Corrupt, "not 1201");
    game.step();
    assert!(game.is_in_step(0));
}

#[test]
fn a_client_keeps_its_entities_through_a_suspend_and_a_new_address() {
    let mut game = Match::pair(walking, link(60, 0.0));
    let player = game.spawn_player(1);
    game.run(30);
    let copy = game.copy(0, player);
    game.lines[0].is_suspended = true;
    game.server
        .send(player, ToOwner { number: 1 })
        .and(game.server.set(player, Health { value: 3 }))
        .unwrap();
    game.run(600);
    (game.lines[0].is_suspended, game.lines[0].address) = (false, Address::Peer(77));
    game.clients[0].update(10.0);
    game.clients[0].set_input(steer(1.0, 0.0)).unwrap();
    game.run(180);
    assert_eq!(
        game.server.events[1..],
        [NetEvent::Interrupted { client: 1 }, NetEvent::Resumed { client: 1 }]
    );
    assert_eq!(
        (game.copy(0, player), game.seen(player), game.clients[0].numbers::<ToOwner>()),
        (copy, Some(Health { value: 3 }), vec![1])
    );
    assert!(game.server.get::<Position>(player).unwrap().value.x > 8.0);
}

#[test]
fn a_client_that_connects_anew_finds_its_entities_and_what_was_hidden_stays_so() {
    let mut game = Match::pair(walking, link(60, 0.0));
    let (player, secret) = (game.spawn_player(1), game.server.spawn((Thing {},)).unwrap());
    game.server.set_visibility(secret, Some(1), Visibility::Hidden).unwrap();
    game.run(30);
    game.clients[0].stop_network().unwrap();
    assert_eq!(game.clients[0].world.stats().entities, 0);
    game.lines[0].address = Address::Peer(77);
    game.clients[0].start_client(as_client(1)).unwrap();
    game.run(60);
    assert_eq!(game.server.events.last(), Some(&NetEvent::Connected { client: 1, rejoined: true }));
    assert!(
        game.copy(0, player).is_some_and(|copy| !game.clients[0].has::<Remote>(copy))
            && game.copy(0, secret).is_none()
    );
}

#[test]
fn a_client_that_floods_or_never_acks_is_dropped_while_the_rest_play_on() {
    let mut game = Match::pair(walking, link(20, 0.0));
    (2..=3).for_each(|client| _ = game.join(client, link(20, 0.0)));
    let player = game.spawn_player(1);
    game.clients[0].set_input(steer(1.0, 0.0)).unwrap();
    game.lines[2].withheld = Some(Vec::new());
    for _ in 0..1500 {
        (0..800).for_each(|number| drop(game.clients[1].send(Entity::NULL, ToServer { number })));
        game.step();
        assert!(game.server.heard.drain(..).count() < 3000);
    }
    assert!(game.server.clients().eq([1]));
    assert_eq!(game.clients[1].ending().map(|reason| reason.kind), Some(DisconnectKind::Flooding));
    assert!(game.server.get::<Position>(player).unwrap().value.x > 115.0);
}

#[test]
fn a_client_that_sends_nonsense_is_dropped() {
    let mut game = Match::pair(walking, link(0, 0.0));
    let player = game.spawn_player(1);
    // A first attempt, against an endpoint that only listens, gives the schema to join with.
    let mut listener = ServerEndpoint::new(ServerConfig::new(Admission::Open), Duration::ZERO).unwrap();
    let (mut honest, mut datagrams) = (world_with(walking, 0), Datagrams::new());
    honest.start_client(as_client(2)).unwrap();
    let schema = (0..60).find_map(|frame| {
        honest.tick().and(honest.take_datagrams(&mut datagrams)).unwrap();
        datagrams.iter_mut().for_each(|(_, datagram)| {
            drop(listener.handle_datagram(Duration::ZERO, Address::Peer(1), datagram))
        });
        datagrams.clear();
        listener.poll_transmit(Duration::from_millis(frame * 16), &mut datagrams);
        datagrams.iter().for_each(|(_, datagram)| honest.receive_datagram(SERVER, datagram).unwrap());
        datagrams.clear();
        listener.poll_event().and_then(|event| {
            if let ServerEvent::Requested(request) = event { Some(request.schema) } else { None }
        })
    });

    for client in 2..40 {
        let mut config = ClientConfig::new(credentials(client), vec![SERVER]);
        config.schema = schema.clone().unwrap();
        let (mut rogue, mut random) =
            (ClientEndpoint::new(config, game.now).unwrap(), RandomStream::new(client, 0, 0, 0));
        game.server.add(player, Owner { client }).unwrap();
        for _ in 0..300 {
            let mut message = vec![[16, 17, 17, 19, 49][random.next_below(5) as usize]];
            message.extend(
                (0..random.next_below(20)).map(|_| (random.next_below(256) >> random.next_below(8)) as u8),
            );
            rogue.connection_mut().map(|connection| connection.send_message(Channel::Reliable, &message));
            rogue.poll_transmit(game.now, &mut datagrams);
            datagrams
                .iter()
                .for_each(|(_, datagram)| game.server.receive_datagram(Address::Peer(99), datagram).unwrap());
            datagrams.clear();
            game.now += Duration::from_secs_f64(TICK);
            game.server.update(TICK);
            game.server.take_datagrams(&mut datagrams).unwrap();
            datagrams
                .iter_mut()
                .filter(|(to, _)| *to == Address::Peer(99))
                .for_each(|(_, datagram)| drop(rogue.handle_datagram(game.now, SERVER, datagram)));
            datagrams.clear();
            if rogue.state() == ClientState::Disconnected {
                break;
            }
        }
        assert_eq!(game.server.ending().map(|reason| reason.kind), Some(DisconnectKind::ProtocolViolation));
        game.server.events.clear();
        game.run(3);
    }
    game.run_until(|game| game.is_in_step(0));
}

#[test]
fn worlds_in_one_process_talk_over_udp_and_hear_each_other_go() {
    for (listen, host) in [("127.0.0.1:0", "localhost"), ("[::1]:0", "[::1]")] {
        let mut server = Peer::new(world_with(game, 0));
        if let Err(error) = server.start_server(ServerOptions::udp(listen, Admission::Open)) {
            assert!(host != "localhost", "{error}");
            eprintln!("skipped IPv6: {error}");
            continue;
        }
        server.spawn((Thing {},)).unwrap();
        let mut client = Peer::new(world_with(game, 0));
        client
            .start_client(ClientOptions::udp(
                format!("{host}:{}", server.local_address().unwrap().port()),
                credentials(1),
            ))
            .unwrap();
        let arrives = (0..600).any(|_| {
            server.update(TICK);
            client.update(TICK);
            std::thread::sleep(Duration::from_millis(1));
            !client.changes.is_empty()
        });
        assert!(arrives, "{:?}", client.events);
        drop(server);
        std::thread::sleep(Duration::from_millis(20));
        client.update(TICK);
        assert_eq!(client.ending().map(|reason| reason.kind), Some(DisconnectKind::ServerClosed));
    }
}

#[test]
fn an_offline_game_can_be_restored_and_one_with_clients_cannot() {
    let mut game = Match::new(walking, ServerOptions::offline());
    let player = game.spawn_player(1);
    game.server.set_input(steer(1.0, 0.0)).unwrap();
    game.run(10);
    let save = game.server.save().unwrap();
    game.run(100);
    game.server.restore(&save).unwrap();
    game.run(10);
    assert_eq!(game.server.get(player), Ok(&at(1.6, 0.0, 0.0)));
    game.join(2, link(0, 0.0));
    assert!(game.is_in_step(0));
    assert_fails(game.server.restore(&save), ErrorKind::InvalidState, "has clients");
}

#[test]
fn a_rejoin_that_is_approved_inside_a_frame_starts_afresh() {
    fn approving(world: &mut World) -> Result<()> {
        let approve = |world: &mut World| {
            world.net_events().to_vec().into_iter().try_for_each(|event| match event {
                NetEvent::JoinRequested { request, .. } => world.accept_client(request),
                _ => Ok(()),
            })
        };
        world.add_system(SystemDesc::new("Approve", Phase::FixedUpdate), approve).and(walking(world))
    }
    let mut options = open();
    options.approve_joins = true;
    let mut game = Match::new(approving, options);
    game.join(1, link(0, 0.0));
    let runner = game.server.spawn((Thing {}, steer(1.0, 0.0), Position::default())).unwrap();
    game.run(30);
    game.clients[0].stop_network().unwrap();
    game.lines[0].address = Address::Peer(77);
    game.clients[0].start_client(as_client(1)).unwrap();
    game.run(60);
    assert_eq!(game.server.events.last(), Some(&NetEvent::Connected { client: 1, rejoined: true }));
    assert_eq!((game.clients[0].ending(), game.copy(0, runner).is_some()), (None, true));
}

#[test]
fn tokens_expire_by_the_systems_clock_however_the_game_counts_time() {
    let key = TokenKey::generate();
    let admission = Admission::Tokens { key: key.clone(), server_id: 0, unix_time: None };
    let mut game = Match::new(game, ServerOptions::carried(admission));
    game.step_by(7200.0);
    let now = std::time::UNIX_EPOCH.elapsed().unwrap();
    for (client, made) in [(1, now), (2, now - Duration::from_secs(3600))] {
        let token = ConnectToken::generate(&key, &TokenOptions::new(client), made).unwrap();
        let options = ClientOptions::carried(SERVER, Credentials::Token(token));
        game.add(world_with(crate::support::game, 0), options, link(0, 0.0));
    }
    game.run_until(|game| game.clients[1].ending().is_some());
    assert!(game.server.clients().eq([1]));
    assert!(game.clients[1].ending().unwrap().message.contains("expired"));
}

#[test]
fn a_client_with_other_assets_is_told_which() {
    let triggers = |entries: &[(u32, &str)]| {
        let file = |&(guid, name): &(u32, &str)| {
            ("a", format!(r#"{{"$type": "Trigger", "Guid": {guid}, "name": "{name}"}}"#))
        };
        tickstone::asset::AssetTypes::new().load_memory(entries.iter().map(file)).unwrap()
    };
    let client = |entries| {
        let mut world = world_with(game, 0);
        world.set_assets(triggers(entries)).unwrap();
        world
    };
    let mut game = Match::new(game, open());
    game.server.set_assets(triggers(&[(1, "door"), (2, "trap"), (3, "exit")])).unwrap();
    let reason = refusal(&mut game, client(&[(1, "door"), (2, "pit"), (4, "bell")]), as_client(1));
    assert_eq!(reason.kind, DisconnectKind::AssetMismatch);
    assert_eq!(
        reason.message,
        "the server has 3 and the client 3; different: 'trap'; only on the server: 'exit'; only on the client: Guid 4"
    );
    assert_eq!(refusal(&mut game, client(&[]), as_client(1)).kind, DisconnectKind::AssetMismatch);
    game.add(client(&[(3, "exit"), (2, "trap"), (1, "door")]), as_client(1), link(0, 0.0));
    game.run_until(|game| game.server.clients().eq([1]));
}

#[test]
fn the_largest_listed_set_of_assets_connects_and_a_larger_is_compared_whole() {
    let world = |count: u32| {
        let files = (0..count).map(|it| ("a", format!(r#"{{"$type": "Trigger", "name": "t{it}"}}"#)));
        let mut world = world_with(game, 0);
        world.set_assets(tickstone::asset::AssetTypes::new().load_memory(files).unwrap()).unwrap();
        world
    };
    let mut game = Match::new(game, open());
    game.server.set_assets(world(4096).assets().clone()).unwrap();
    assert_eq!(
        refusal(&mut game, world(4097), as_client(1)).message,
        "the server has 4096 and the client 4097"
    );
    game.add(world(4096), as_client(1), rough_link(0.1));
    game.run_until(|game| game.server.clients().eq([1]));
}
