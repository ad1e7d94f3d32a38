use std::time::Duration;

use crate::support::*;

fn watching(send_interval: u32, conditions: LinkConditions) -> (Match, Entity) {
    let mut options = open();
    options.send_interval = send_interval;
    let mut game = Match::new(game, options);
    game.join(1, conditions);
    let entity = game.server.spawn((Thing {}, at(0.0, 0.0, 0.0), Rotation::default())).unwrap();
    game.run(240);
    (game, entity)
}

/// Moves the entity by a tenth for each tick, in frames of a third of one, and returns where it was shown.
fn glide(game: &mut Match, entity: Entity, ticks: usize) -> Vec<f32> {
    let frame = |_| {
        let tick = game.server.time().tick;
        game.step_by(TICK / 3.0);
        if game.server.time().tick > tick {
            game.server.get_mut::<Position>(entity).unwrap().value.x += 0.1;
        }
        game.seen::<DisplayPose>(entity).unwrap().position.x
    };
    (0..ticks * 3).map(frame).collect()
}

#[test]
fn motion_is_shown_evenly_and_ends_exactly_despite_loss_and_jitter() {
    for send_interval in [1, 3] {
        let mut conditions = link(100, 0.1);
        conditions.jitter = Duration::from_millis(30);
        let (mut game, entity) = watching(send_interval, conditions);
        let shown = glide(&mut game, entity, 600);
        let steps: Vec<_> = shown[300..].windows(2).map(|pair| (pair[1] - pair[0]) * 30.0).collect();
        let uneven = steps.iter().filter(|step| !(0.85..1.15).contains(*step)).count();
        assert!(
            uneven * 50 < steps.len() && steps.iter().all(|&step| step >= 0.0),
            "{uneven} of {} are uneven",
            steps.len()
        );
        game.run(60);
        assert_eq!(
            game.seen::<DisplayPose>(entity).unwrap().position,
            game.seen::<Position>(entity).unwrap().value
        );
        assert!(game.is_in_step(0));
    }
}

#[test]
fn the_delay_follows_the_link() {
    let (mut game, _) = watching(1, link(60, 0.0));
    let mut delay_on = |jitter| {
        let mut conditions = link(60, 0.0);
        conditions.jitter = Duration::from_millis(jitter);
        game.set_link(0, conditions);
        game.run(400);
        let view = game.clients[0].stats().view;
        (game.server.time().tick - view.tick) as f32 - view.fraction
    };
    let (calm, rough, calm_again) = (delay_on(0), delay_on(80), delay_on(0));
    assert!(
        calm < 4.0 && rough > calm + 3.0 && (calm_again - calm).abs() < 0.5,
        "{calm}, {rough} and {calm_again}"
    );
}

#[test]
fn a_teleport_is_never_shown_on_its_way() {
    let (mut game, entity) = watching(3, link(60, 0.2));
    game.server.add_all(entity, (at(100.0, 0.0, 0.0), Teleport { count: 1 })).unwrap();
    let shown = glide(&mut game, entity, 40);
    assert!(
        shown[0] == 0.0 && shown[119] > 100.0 && shown.iter().all(|&x| x == 0.0 || x >= 100.0),
        "{shown:?}"
    );
}

#[test]
fn what_starts_after_a_rest_does_not_creep_or_jump() {
    let (mut game, entity) = watching(1, link(60, 0.0));
    let shown = glide(&mut game, entity, 20);
    assert!(shown[0] == 0.0 && shown.windows(2).all(|pair| pair[1] - pair[0] < 0.04), "{shown:?}");
}

#[test]
fn a_turn_takes_the_short_way_and_a_child_keeps_to_its_parent() {
    let (mut game, entity) = watching(3, link(60, 0.0));
    let offset = Vec3::new(1.0, 0.0, 0.0);
    let child = game
        .server
        .spawn((Thing {}, at(0.0, 0.0, 0.0), Parent { value: entity }, LocalPosition { value: offset }))
        .unwrap();
    game.run(30);
    // The negative of a quarter turn is the same rotation.
    game.server
        .set(entity, Rotation { value: Quat::from_axis_angle(Vec3::new(0.0, 0.0, 1.0), 450f32.to_radians()) })
        .unwrap();
    let frame = |_| {
        game.step_by(TICK / 3.0);
        game.seen::<DisplayPose>(child).unwrap().position
    };
    let shown: Vec<_> = (0..60).map(frame).collect();
    assert!(
        shown.iter().all(|at| (at.length() - 1.0).abs() < 1e-3 && at.x > -1e-3 && at.y > -1e-3),
        "{shown:?}"
    );
    assert!(shown.iter().any(|at| at.x > 0.5 && at.y > 0.5) && shown[59].y > 0.999);
}
