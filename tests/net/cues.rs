use crate::support::*;

tickstone::component! { pub struct Bang { pub number: u32 } }

fn noisy(world: &mut World) -> Result<()> {
    walking(world)?;
    let bang = world.register::<Bang>()?;
    world.register_rpc(RpcDesc::cue(bang))?;
    let shooters = world.query::<(Entity, &Move, &Health), ()>()?;
    let shoot = |context: &mut SystemContext<'_>, (entity, input, health): (Entity, &Move, &Health)| {
        if input.fire != 0 && health.value > 0 {
            context.commands.send(entity, Bang { number: input.fire });
        }
    };
    world.add_each_system(SystemDesc::new("Shoot", Phase::FixedUpdate).predicted(), shooters, shoot).map(drop)
}

fn start(conditions: LinkConditions) -> (Match, Entity) {
    let mut game = Match::new(noisy, open().with_local_player(9));
    (1..=2).for_each(|client| _ = game.join(client, conditions));
    let player = game.spawn_player(1);
    game.run(300);
    (game, player)
}

fn played(peer: &Peer) -> Vec<(u32, bool)> {
    peer.calls::<Bang>().iter().map(|(call, bang)| (bang.number, call.is_cancelled())).collect()
}

#[test]
fn a_cue_plays_at_once_and_once_for_everyone_despite_rollbacks() {
    let (mut game, player) = start(link(150, 0.03));
    for fire in 1..=30 {
        game.clients[0].set_input(Move { fire, ..steer(0.0, 0.0) }).unwrap();
        let tick = game.clients[0].time().tick;
        game.run_until(|game| game.clients[0].time().tick > tick);
        assert_eq!(played(&game.clients[0]).last(), Some(&(fire, false)));
        game.server.get_mut::<Health>(player).unwrap().value += 1;
        game.run(fire as usize % 6);
    }
    game.run(120);
    let expected: Vec<_> = (1..=30).map(|number| (number, false)).collect();
    assert!(game.clients[0].stats().rollbacks > 20);
    assert_eq!(
        [&game.clients[0], &game.clients[1], &game.server].map(played),
        [&expected; 3].map(Vec::clone)
    );
}

#[test]
fn a_mispredicted_cue_is_cancelled_and_an_unpredicted_one_plays_late() {
    let (mut game, player) = start(link(150, 0.0));
    for (fire, health) in [(1, 0), (2, 100)] {
        game.clients[0].set_input(Move { fire, ..steer(0.0, 0.0) }).unwrap();
        game.run(3);
        game.server.set(player, Health { value: health }).unwrap();
        game.run(60);
    }
    assert_eq!(played(&game.clients[0]), [(1, false), (1, true), (2, false)]);
    assert_eq!(played(&game.clients[1]), [(2, false)]);
}
