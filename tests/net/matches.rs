//! Random matches. `TICKSTONE_MATCHES=FIRST..END` chooses the seeds.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use crate::support::*;

struct Director {
    game: Match,
    random: RandomStream,
    entities: Vec<Entity>,
    /// By index of client: the reliable calls that it must get, and those that it has made.
    owed: BTreeMap<usize, [Vec<u32>; 2]>,
    calls: u32,
}

impl Director {
    fn below(&mut self, bound: usize) -> usize {
        self.random.next_below(bound as u32) as usize
    }

    fn link(&mut self) -> LinkConditions {
        let mut link = link(self.below(300) as u64, self.random.next_f32() * 0.3);
        link.jitter = Duration::from_millis(self.below(60) as u64);
        (link.duplication, link.reordering) = (self.random.next_f32() * 0.2, self.random.next_f32() * 0.2);
        if self.below(3) == 0 {
            (link.outage_period, link.outage_length) =
                (Duration::from_secs(3), Duration::from_millis(self.below(1200) as u64));
        }
        link
    }

    /// The indices of the clients that both sides count as connected.
    fn playing(&self) -> Vec<usize> {
        let is_in = |&index: &usize| {
            self.game.clients[index].client_state() == Some(ClientState::Connected)
                && self.game.server.clients().any(|id| id == index as u64 + 1)
        };
        (0..self.game.clients.len()).filter(is_in).collect()
    }

    fn act(&mut self) -> Result<()> {
        self.entities.retain(|&entity| self.game.server.is_alive(entity));
        let [entity, other] = [0; 2]
            .map(|_| self.below(self.entities.len()))
            .map(|index| self.entities.get(index).copied().unwrap_or_default());
        let (playing, value) = (self.playing(), self.below(1000) as i32);
        let index = playing.get(self.below(playing.len())).copied();
        let (client, place) = (
            index.map_or(0, |index| index as u64 + 1),
            at(self.below(6000) as f32 / 100.0, 0.0, self.below(60) as f32),
        );
        let (action, server) = (self.below(100), &mut self.game.server);
        match (action, index) {
            (0..12, _) => self.entities.push(server.spawn((Thing {}, place, Health { value }))?),
            (12..16, _) => self.entities.push(server.spawn((
                Player {},
                place,
                Owner { client },
                steer(0.0, 0.0),
                Viewer::default(),
            ))?),
            (16, _) if self.game.clients.len() < 5 => {
                let link = self.link();
                self.game.start_joining(self.game.clients.len() as u64 + 1, link);
            }
            (17, Some(index)) if value < 100 => {
                self.owed.remove(&index);
                if value < 50 { server.kick(client, "")? } else { self.game.clients[index].disconnect("")? }
            }
            (18..26, Some(index)) => {
                self.game.clients[index].set_input(steer((value % 3 - 1) as f32, (value % 5 - 2) as f32))?
            }
            (26..32, Some(index)) => {
                self.calls += 1;
                server.send_to(client, entity, ToOne { number: self.calls })?;
                self.game.clients[index].send(Entity::NULL, ToServer { number: self.calls })?;
                self.owed.entry(index).or_default().iter_mut().for_each(|calls| calls.push(self.calls));
            }
            _ if entity.is_null() => {}
            (32..42, _) => server.destroy(entity)?,
            (42..56, _) => server.add(entity, place)?,
            (56..61, _) => server.add(entity, Health { value })?,
            (61..64, _) => server.remove::<Health>(entity)?,
            (64..69, _) => server.add(entity, Purse { gold: value, rank: value / 300 })?,
            (69..72, _) => server
                .add(entity, Shield { strength: value })
                .and(server.set_enabled::<Shield>(entity, value % 2 == 0))?,
            (72..77, _) => server.add(entity, Target { entity: other })?,
            // A link that would close a loop is refused, which is as good as any other action.
            (77..80, _) => _ = server.set_parent(entity, if value < 300 { Entity::NULL } else { other }),
            (80..85, _) => server.add(entity, Owner { client: if value < 200 { 0 } else { client } })?,
            (85, _) if server.has::<Thing>(entity) => {
                server.remove::<Thing>(entity).and(server.add(entity, Player {}))?
            }
            (86..88, _) => server.send(entity, ToAll { number: 0 })?,
            _ => {
                let rule = [Visibility::Default, Visibility::Shown, Visibility::Hidden][value as usize % 3];
                server.set_visibility(entity, index.filter(|_| value > 200).map(|_| client), rule)?;
            }
        }
        Ok(())
    }
}

fn play(seed: u64) {
    let (mut random, mut options) = (RandomStream::new(seed, 0, 0, 0), open());
    options.send_interval = 1 + random.next_below(3);
    options.view_distance = [0.0, 25.0][random.next_below(2) as usize];
    options.budget = [0, 0, 3000][random.next_below(3) as usize];
    let mut game = Match::from_tick(walking, options, random.next_u64() >> random.next_below(62) >> 2);
    game.seed = seed;
    let mut director = Director { game, random, entities: Vec::new(), owed: BTreeMap::new(), calls: 0 };
    let link = director.link();
    director.game.start_joining(1, link);
    for _ in 0..360 {
        (0..director.below(6)).for_each(|_| director.act().unwrap());
        let frame = [1.0, 1.0, 1.0, 0.4, 2.5][director.below(5)];
        director.game.step_by(frame * TICK);
    }

    director.game.clients.iter_mut().for_each(|client| client.set_input(steer(0.0, 0.0)).unwrap());
    let differences = |director: &mut Director| {
        let mut differences = Vec::new();
        for index in director.playing() {
            let [own, meant] = director.game.states(index);
            differences.extend(
                own.iter()
                    .filter(|(id, state)| meant.get(id) != Some(state))
                    .map(|found| format!("client {index} has {found:?}")),
            );
            differences.extend(
                meant
                    .iter()
                    .filter(|(id, state)| own.get(id) != Some(state))
                    .map(|found| format!("client {index} lacks {found:?}")),
            );
            let game = &director.game;
            let made = game
                .server
                .calls::<ToServer>()
                .into_iter()
                .filter(|(call, _)| call.sender == index as u64 + 1);
            let heard = [game.clients[index].numbers::<ToOne>(), made.map(|(_, call)| call.number).collect()];
            if director.owed.get(&index).is_some_and(|owed| *owed != heard)
                || game.clients[index].world.stats().entities != own.len() as u64
            {
                differences.push(format!(
                    "client {index}: {heard:?} of {:?}, or entities left over",
                    director.owed.get(&index)
                ));
            }
        }
        differences
    };
    let is_settled = (0..40).any(|_| {
        director.game.run(60);
        differences(&mut director).is_empty()
    });
    assert!(is_settled, "{:#?}", differences(&mut director));
    for (index, client) in director.game.clients.iter().enumerate() {
        let kind = client.ending().map(|reason| reason.kind);
        let is_expected = matches!(kind, None | Some(DisconnectKind::Left | DisconnectKind::Kicked))
            || !director.owed.contains_key(&index) && kind != Some(DisconnectKind::ProtocolViolation);
        assert!(is_expected, "client {index}: {:?}", client.ending());
    }
    let broke = |event: &&NetEvent| matches!(event, NetEvent::Disconnected { reason, .. } if reason.kind == DisconnectKind::ProtocolViolation);
    assert_eq!(director.game.server.events.iter().find(broke), None);
}

#[test]
fn every_client_ends_equal_to_its_view_with_every_reliable_call_delivered() {
    let seeds = std::env::var("TICKSTONE_MATCHES").unwrap_or("0..24".to_owned());
    let (first, end) = seeds.split_once("..").expect("TICKSTONE_MATCHES is FIRST..END");
    let failed: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap())
        .filter(|&seed| panic::catch_unwind(AssertUnwindSafe(|| play(seed))).is_err())
        .take(5)
        .collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}; run one with TICKSTONE_MATCHES=SEED..SEED+1");
}
