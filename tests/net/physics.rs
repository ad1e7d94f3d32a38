use std::sync::{Arc, Mutex};

use tickstone::geometry::Triangles;
use tickstone::physics::*;

use crate::support::*;

tickstone::component! {
    pub struct Hero {}
    pub struct Crate {}
}

/// Characters who walk where they steer, and jump when they fire.
fn platforming(world: &mut World) -> Result<()> {
    let shared =
        [world.register::<Position>()?, world.register::<Rotation>()?, world.register::<PhysicsCollider>()?];
    let (hero, load, input) =
        (world.register::<Hero>()?, world.register::<Crate>()?, world.register::<Move>()?);
    let own = [world.register::<CharacterMotor>()?, world.register::<Hitbox>()?];
    world.register_replicator(ReplicatorDesc::new(hero).components(shared).components(own).predicted())?;
    let body = world.register::<PhysicsBody>()?;
    world.register_replicator(ReplicatorDesc::new(load).components(shared).components([body]))?;
    world.register_input(InputDesc::new(input).pulse("fire"))?;
    let query = world.query::<(&mut CharacterMotor, &Move), ()>()?;
    world.add_each_system(
        SystemDesc::new("Steer", Phase::FixedUpdate).predicted(),
        query,
        |_, (motor, input)| {
            (motor.walk, motor.jump) = (input.direction * 5.0, input.fire as f32 * 5.0);
        },
    )?;
    Ok(())
}

fn solid(size: Vec3) -> PhysicsCollider {
    PhysicsCollider::new(CollisionShape::cuboid(size))
}

fn level_of(triangles: &Triangles) -> Vec<u8> {
    let mut world = world_with(|_| Ok(()), 0);
    let mesh = world.add_mesh(triangles).unwrap();
    world.spawn((PhysicsCollider::new(mesh),)).unwrap();
    world.save_collision_level().unwrap()
}

/// One mesh: a walled yard with a tilted slab, and stairs that rise along x to a landing at 3.
fn yard() -> Vec<u8> {
    let mut world = world_with(|_| Ok(()), 0);
    world.spawn((at(0.0, -0.5, 0.0), solid(Vec3::new(30.0, 1.0, 30.0)))).unwrap();
    for (x, z) in [(-12.0, 0.0), (12.0, 0.0), (0.0, -12.0), (0.0, 12.0f32)] {
        let size = if z == 0.0 { Vec3::new(0.3, 20.0, 25.0) } else { Vec3::new(25.0, 20.0, 0.3) };
        world.spawn((at(x, 5.0, z), solid(size))).unwrap();
    }
    for step in (1..=12).map(|step| step as f32) {
        world
            .spawn((at(7.0 + step * 0.4, step * 0.25 - 2.0, 0.0), solid(Vec3::new(10.0, 4.0, 6.0))))
            .unwrap();
    }
    let tilt = Rotation { value: Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 0.5) };
    world.spawn((at(-6.0, 0.0, 5.0), tilt, solid(Vec3::new(8.0, 1.0, 8.0)))).unwrap();
    level_of(&world.static_triangles(0).unwrap())
}

fn spawn_hero(game: &mut Match, client: ClientId, feet: Vec3) -> Entity {
    let capsule = PhysicsCollider {
        offset: Vec3::new(0.0, 0.9, 0.0),
        ..PhysicsCollider::new(CollisionShape::capsule(0.4, 1.8))
    };
    let motor = CharacterMotor { step_height: 0.5, ..Default::default() };
    game.server
        .spawn((
            Hero {},
            Owner { client },
            Position { value: feet },
            capsule,
            motor,
            Hitbox {},
            steer(0.0, 0.0),
        ))
        .unwrap()
}

fn start(level: &[u8], round_trip_ms: u64, feet: Vec3) -> (Match, Entity) {
    let mut game = Match::pair(platforming, link(round_trip_ms, 0.0));
    game.server.load_collision_level(level).unwrap();
    game.clients[0].load_collision_level(level).unwrap();
    let hero = spawn_hero(&mut game, 1, feet);
    game.run(240);
    (game, hero)
}

fn place(world: &World, entity: Entity) -> Vec3 {
    world.get::<Position>(entity).unwrap().value
}

/// Walks straight to each point, for at most a while, and returns where that left it each time. It must never be
/// corrected, or pass through a surface.
fn follow(game: &mut Match, hero: Entity, route: &[([f32; 2], usize)], jumps: bool) -> Vec<Vec3> {
    let (copy, rollbacks) = (game.copy(0, hero).unwrap(), game.clients[0].stats().rollbacks);
    let leg = |&([x, z], frames): &([f32; 2], usize)| {
        for frame in 0..frames {
            let (here, before) = (place(&game.clients[0], copy), place(&game.server, hero));
            let way = Vec3::new(x - here.x, 0.0, z - here.z);
            if way.length() < 0.2 {
                break;
            }
            let input =
                Move { direction: way * way.length().recip(), fire: (jumps && frame % 45 == 44).into() };
            game.clients[0].set_input(input).unwrap();
            game.step();
            let moved = place(&game.server, hero) - before;
            let ray = RayCast {
                origin: before + Vec3::new(0.0, 0.9, 0.0),
                direction: moved,
                distance: moved.length(),
            };
            assert_eq!(game.server.raycast(ray, &PhysicsFilter::ignoring(hero)), Ok(None));
        }
        place(&game.clients[0], copy)
    };
    let ends = route.iter().map(leg).collect();
    game.clients[0].set_input(steer(0.0, 0.0)).unwrap();
    game.run(90);
    assert_eq!(game.clients[0].stats().rollbacks, rollbacks);
    assert_eq!(place(&game.clients[0], copy), place(&game.server, hero));
    ends
}

#[test]
fn a_predicted_character_takes_stairs_and_walls_at_150_ms_without_a_correction() {
    let (mut game, hero) = start(&yard(), 150, Vec3::ZERO);
    let ends =
        follow(&mut game, hero, &[([30.0, 0.0], 200), ([0.0, 0.0], 200), ([-30.0, -30.0], 300)], false);
    for (end, expected) in
        ends.into_iter().zip([[11.44, 3.01, 0.0], [0.0, 0.01, 0.0], [-11.44, 0.01, -11.44]])
    {
        assert!((end - expected.into()).length() < 0.4 && (end.y - expected[1]).abs() < 0.02, "{end:?}");
    }
    let mut random = RandomStream::new(3, 0, 0, 0);
    let route = [(); 30].map(|()| ([(); 2].map(|()| random.next_f32() * 30.0 - 15.0), 120));
    let ends = follow(&mut game, hero, &route, true);
    assert!(ends.iter().all(|end| end.x.abs() < 11.5 && end.z.abs() < 11.5 && end.y >= 0.0), "{ends:?}");
}

/// Set `TICKSTONE_NAV_MESHES` to a folder that holds the `dungeon.obj` of Recast's demo.
#[cfg(feature = "nav")]
#[test]
fn a_predicted_character_walks_recasts_dungeon_if_that_is_at_hand() {
    use tickstone::nav::{NavFilter, NavMesh, NavPath};

    let Some(folder) = std::env::var_os("TICKSTONE_NAV_MESHES") else { return };
    let triangles =
        Triangles::from_obj(&std::fs::read(std::path::Path::new(&folder).join("dungeon.obj")).unwrap())
            .unwrap();
    let (hall, upstairs, mut path) =
        (Vec3::new(-9.2, 10.2, -20.3), Vec3::new(23.7, 15.1, -73.6), NavPath::default());
    NavMesh::bake(&triangles, &Default::default()).unwrap().find_path(
        hall,
        upstairs,
        &NavFilter::default(),
        &mut path,
    );
    let (mut game, hero) = start(&level_of(&triangles), 150, hall);
    let route: Vec<_> = path.corners().iter().map(|corner| ([corner.x, corner.z], 600)).collect();
    let end = *follow(&mut game, hero, &route, false).last().unwrap();
    assert!((end - upstairs).length() < 0.5, "{end:?}");
    let mut random = RandomStream::new(3, 0, 0, 0);
    let route = [(); 60].map(|()| ([random.next_f32() * 80.0 - 20.0, random.next_f32() * -90.0], 120));
    assert!(follow(&mut game, hero, &route, false).iter().all(|end| end.y > 9.0));
}

#[test]
fn a_shot_at_where_a_runner_was_drawn_hits_with_compensation_and_misses_without() {
    let (mut game, shooter) = start(&yard(), 200, Vec3::new(-5.0, 0.0, 0.0));
    let runner = spawn_hero(&mut game, 0, Vec3::new(-8.0, 0.0, -9.0));
    game.server.remove::<Owner>(runner).unwrap();
    let (aim, outcomes) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Vec::new())));
    let (aimed, judged) = (aim.clone(), outcomes.clone());
    let judge = move |world: &mut World| {
        if world.get::<Move>(shooter)?.fire != 0 {
            let (mut filter, ray) = (PhysicsFilter::ignoring(shooter), aimed.lock().unwrap().remove(0));
            let plain = world.raycast(ray, &filter)?;
            filter.moment = world.input_status(1).map(|status| status.view);
            judged.lock().unwrap().push(
                [plain, world.raycast(ray, &filter)?].map(|hit| hit.is_some_and(|hit| hit.entity == runner)),
            );
        }
        Ok(())
    };
    game.server.add_system(SystemDesc::new("Judge", Phase::FixedUpdate), judge).unwrap();
    game.server.set(runner, steer(1.0, 0.0)).unwrap();
    game.run(60);
    for _ in 0..10 {
        let origin = Vec3::new(-2.0, 1.0, -4.0);
        let drawn = game.seen::<DisplayPose>(runner).unwrap().position + Vec3::new(0.0, 1.0, 0.0);
        aim.lock().unwrap().push(RayCast { origin, direction: drawn - origin, distance: 100.0 });
        game.clients[0].set_input(Move { fire: 1, ..steer(0.0, 0.0) }).unwrap();
        game.run(7);
    }
    game.run(30);
    assert_eq!(*outcomes.lock().unwrap(), [[false, true]; 10]);
}

#[test]
fn a_dynamic_body_is_the_servers_and_blocks_the_clients_character() {
    let (mut game, hero) = start(&yard(), 100, Vec3::ZERO);
    let body = PhysicsBody { mass: 5000.0, ..Default::default() };
    let load =
        game.server.spawn((Crate {}, at(0.0, 4.0, -3.0), solid(Vec3::new(2.0, 2.0, 2.0)), body)).unwrap();
    game.run(30);
    assert!(game.seen::<DisplayPose>(load).unwrap().position.y > place(&game.server, load).y + 0.1);
    assert!(game.seen::<Velocity>(load).is_none());
    game.run(200);
    let ends = follow(&mut game, hero, &[([0.0, -10.0], 60)], false);
    assert!((ends[0].z + 1.59).abs() < 0.03, "{ends:?}");
}
