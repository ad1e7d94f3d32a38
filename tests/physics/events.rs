use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

use PhysicsEventKind as Kind;

#[test]
fn a_contact_tells_where_and_how_hard_and_ends_when_either_goes() {
    for gone in 0..2 {
        let (mut world, floor) = floored();
        let body = drop_in(&mut world, at(1.0, 5.5, 2.0), ball(0.5));
        assert!((0..100).any(|_| !run(&mut world, 1).is_empty()));
        let [event] = *world.physics_events() else { panic!("one event") };
        assert_eq!((event.kind, event.first, event.second), (Kind::CONTACT_ENTER, floor, body));
        assert_at(event.point, v(1.0, 0.0, 2.0), 0.2);
        assert_at(event.normal, v(0.0, 1.0, 0.0), 1e-3);
        assert_near(event.speed, 9.9, 0.3);
        assert_eq!(run(&mut world, 200), []);
        world.get_mut::<PhysicsCollider>(body).unwrap().friction = 0.9;
        assert_eq!(run(&mut world, 200), []);
        world.destroy([floor, body][gone]).unwrap();
        assert_eq!(run(&mut world, 5), [(Kind::CONTACT_EXIT, floor, body)]);
    }
}

#[test]
fn a_character_enters_and_leaves_a_static_trigger_however_it_ends() {
    type Ending = fn(&mut World, Entity, Entity) -> Result<()>;
    let endings: [Ending; 4] = [
        |world, _, hero| world.set(hero, at(30.0, 1.0, 0.0)),
        |world, _, hero| world.destroy(hero),
        |world, zone, _| world.destroy(zone),
        |world, zone, _| world.set(zone, at(-30.0, 1.0, 0.0)),
    ];
    for end in endings {
        let (mut world, _) = floored();
        let capsule = PhysicsCollider::new(CollisionShape::capsule(0.5, 2.0));
        let hero = world.spawn((at(0.0, 1.0, 0.0), capsule, CharacterMotor::default())).unwrap();
        let zone =
            world.spawn((at(4.0, 0.0, 0.0), PhysicsCollider::trigger(CollisionShape::sphere(2.0)))).unwrap();
        let mut events = run(&mut world, 200);
        for _ in 0..60 {
            world.get_mut::<CharacterMotor>(hero).unwrap().walk.x = 4.0;
            events.extend(run(&mut world, 1));
        }
        events.extend(run(&mut world, 200));
        assert_eq!(events, [(Kind::TRIGGER_ENTER, zone, hero)]);
        end(&mut world, zone, hero).unwrap();
        assert_eq!(run(&mut world, 5), [(Kind::TRIGGER_EXIT, zone, hero)]);
    }
}

#[test]
fn a_trigger_that_appears_around_a_sleeping_body_sees_it() {
    let (mut world, _) = floored();
    let body = drop_in(&mut world, at(0.0, 0.5, 0.0), ball(0.5));
    run(&mut world, 300);
    let zone = world.spawn((PhysicsCollider::trigger(CollisionShape::sphere(2.0)),)).unwrap();
    assert_eq!(run(&mut world, 3), [(Kind::TRIGGER_ENTER, zone, body)]);
}

#[test]
fn each_phase_sees_each_event_once_however_frames_and_ticks_fall() {
    let (mut world, _) = floored();
    (0..20).for_each(|index| {
        _ = drop_in(&mut world, at(index as f32 * 2.0, 1.0 + index as f32 * 0.1, 0.0), ball(0.5))
    });
    let counts = [Phase::FixedUpdate, Phase::Update].map(|phase| {
        let count = Arc::new(AtomicUsize::new(0));
        let seen = count.clone();
        let count_events = move |world: &mut World| {
            seen.fetch_add(world.physics_events().len(), Ordering::Relaxed);
            Ok(())
        };
        world.add_system(SystemDesc::new(format!("{phase:?}"), phase), count_events).unwrap();
        count
    });
    [0.004, 0.07, 0.001, 0.02]
        .into_iter()
        .cycle()
        .take(100)
        .for_each(|elapsed| world.update(elapsed).unwrap());
    assert_eq!(counts.map(|count| count.load(Ordering::Relaxed)), [20, 20]);
}
