//! A real match in which one side, which holds the keys, changes its packets before it encrypts them.

use crate::network::*;

const FRAMES: u32 = 24;

pub(crate) fn to_client(input: &[u8]) -> bool {
    play(input, true)
}

pub(crate) fn to_server(input: &[u8]) -> bool {
    play(input, false)
}

/// Each four bytes of the input are an edit: the packet's number, the kind of edit, its place, and a byte.
fn edit(edits: &[u8], number: u8, packet: &mut Vec<u8>) {
    for &[_, kind, place, byte] in edits.as_chunks::<4>().0.iter().filter(|edit| edit[0] % 32 == number) {
        let at = usize::from(place) % (packet.len() + 1);
        match (kind % 8, packet.get_mut(at)) {
            (0 | 1, Some(old)) => *old ^= byte,
            (2, Some(old)) => *old = byte,
            (3, Some(_)) => _ = packet.remove(at),
            (4, _) => packet.truncate(at),
            (5, _) => _ = packet.splice(at..at, std::iter::repeat_n(byte, usize::from(kind / 8))),
            _ => packet.insert(at, byte),
        }
    }
}

fn play(input: &[u8], server_lies: bool) -> bool {
    let (edits, mut count) = (input.to_vec(), 0u8);
    tamper::set(move |from_server, packet| {
        if from_server == server_lies {
            edit(&edits, count, packet);
            count = count.saturating_add(1);
        }
    });
    let mut game = Match::new(walking, open());
    game.start_joining(1, link(0, 0.0));
    let player =
        (Player {}, Owner { client: 1 }, at(0.0, 0.0, 0.0), steer(0.0, 0.0), Purse { gold: 5, rank: 1 });
    let mut last = game.server.spawn(player).unwrap();
    for number in 0..FRAMES {
        let thing =
            game.server.spawn((Thing {}, at(number as f32, 0.0, 1.0), Target { entity: last })).unwrap();
        _ = match number % 6 {
            1 => game.server.send(last, ToAll { number }),
            2 => game.server.set_parent(thing, last),
            3 => game.server.add(last, Shield { strength: 3 }),
            4 => game.server.destroy(last),
            5 if number > FRAMES - 6 => game.server.add_level("cave"),
            _ => game.clients[0].send(Entity::NULL, ToServer { number }),
        };
        last = thing;
        _ = game.clients[0].set_input(steer(1.0, number as f32 / 30.0));
        game.step();
    }
    game.clients[0].ending().is_none()
}
