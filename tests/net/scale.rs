//! A full server on real sockets.

use crate::support::*;

#[test]
fn five_hundred_clients_play_over_udp() {
    const CLIENTS: u64 = 500;
    let (mut server, mut options) =
        (world_with(walking, 0), ServerOptions::udp("127.0.0.1:0", Admission::Open));
    (options.connections.max_clients, options.view_distance) = (CLIENTS as usize, 25.0);
    server.start_server(options).unwrap();
    let address = server.local_address().unwrap().to_string();
    let join = |id| {
        let mut client = world_with(walking, 0);
        client.start_client(ClientOptions::udp(&address, credentials(id))).unwrap();
        let start = at(10.0 * id as f32, 0.0, 0.0);
        let player =
            server.spawn((Player {}, Owner { client: id }, Viewer::default(), start, steer(0.0, 0.0)));
        (client, player.unwrap())
    };
    let mut clients: Vec<_> = (1..=CLIENTS).map(join).collect();

    // Each walks until it has seen its next neighbour do so, and then all must agree on where they stand.
    let place = |server: &World, client: &World, player: Entity| {
        let copy = client.find_by_network_id(server.network_id(player)?)?;
        Some(client.get::<Position>(copy).ok()?.value)
    };
    for walk in [1.0, 0.0] {
        let is_done = (0..1200).any(|_| {
            server.update(TICK).unwrap();
            for (client, _) in &mut clients {
                client.set_input(steer(0.0, walk)).unwrap();
                client.update(TICK).unwrap();
            }
            clients.windows(2).all(|pair| {
                let truth = server.get::<Position>(pair[1].1).unwrap().value;
                let seen = place(&server, &pair[0].0, pair[1].1);
                seen.is_some_and(|seen| seen.z > 0.0 && (walk > 0.0 || (seen - truth).length() < 0.002))
            })
        });
        assert!(is_done, "at a speed of {walk}");
    }
    assert!(place(&server, &clients[0].0, clients[499].1).is_none());
}
