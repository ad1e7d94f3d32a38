//! Agents.

use NavEventKind::*;
use tickstone::ecs::{Phase, Rotation, SystemDesc};
use tickstone::geometry::DebugLines;
use tickstone::schema::Quat;

use crate::support::*;

fn open_ground() -> World {
    world_on(&bake(&square(30.0).triangles()))
}

fn stand(world: &mut World, point: Vec3, priority: u8) -> Entity {
    world.spawn((Position { value: point }, NavAgent { priority, ..NavAgent::new(3.5) })).unwrap()
}

fn scatter(world: &mut World, count: usize, seed: u64) -> Vec<Entity> {
    let mesh = world.nav_mesh().unwrap().clone();
    let mut point = random_points(&mesh, seed);
    let trips = std::iter::repeat_with(|| [point(), point()])
        .filter(|&[start, goal]| mesh.is_reachable(start, goal, &plain()));
    trips.take(count).map(|[start, goal]| send(world, start, goal)).collect()
}

#[test]
fn an_agent_walks_its_path_at_its_speed_faces_the_way_and_arrives_once() {
    let mesh = bake(&rooms(3, 1));
    let (mut world, start, goal) = (world_on(&mesh), at(3.0, 0.0, 3.0), at(33.0, 0.0, 33.0));
    let agent = send_as(&mut world, NavAgent { turn_speed: 10.0, ..NavAgent::new(3.5) }, start, goal);
    world.add(agent, Rotation { value: Quat::IDENTITY }).unwrap();
    let seconds = path(&mesh, start, goal).length() / 3.5;
    assert_eq!(run(&mut world, seconds - 1.0), []);
    let (velocity, facing) = (
        world.get::<NavAgent>(agent).unwrap().velocity,
        world.get::<Rotation>(agent).unwrap().value * at(0.0, 0.0, 1.0),
    );
    assert!((velocity.length() - 3.5).abs() < 0.05 && facing.dot(velocity) > 3.4, "{velocity:?}, {facing:?}");
    assert_eq!(kinds(&run(&mut world, 3.0), agent), [Arrived]);
    assert!(gap(place(&world, agent), goal) < 0.1 && status(&world, agent) == NavStatus::ARRIVED);
    assert_eq!(world.get::<NavAgent>(agent).unwrap().velocity, Vec3::ZERO);
}

#[test]
fn a_path_longer_than_a_corridor_is_walked_to_its_end() {
    let mesh = tiled(&Level::default().floor(Vec3::ZERO, at(600.0, 0.0, 4.0)).triangles(), 16);
    assert!(mesh.info().polygons > 120);
    let mut world = world_on(&mesh);
    let agent = send_as(&mut world, NavAgent::new(30.0), at(1.0, 0.0, 2.0), at(599.0, 0.0, 2.0));
    assert_eq!(kinds(&run(&mut world, 21.0), agent), [Arrived]);
}

#[test]
fn a_follower_keeps_up_and_gives_up_when_its_target_is_gone() {
    let mut world = world_on(&bake(&rooms(3, 1)));
    let leader = send_as(&mut world, NavAgent::new(2.5), at(6.0, 0.0, 6.0), at(30.0, 0.0, 30.0));
    let follower = stand(&mut world, at(2.0, 0.0, 2.0), 0);
    world.get_mut::<NavAgent>(follower).unwrap().follow(leader);
    run(&mut world, 5.0);
    for _ in 0..20 {
        run(&mut world, 1.0);
        assert!(gap(place(&world, leader), place(&world, follower)) < 3.5);
    }
    assert_eq!([status(&world, leader), status(&world, follower)], [NavStatus::ARRIVED; 2]);
    world.destroy(leader).unwrap();
    assert_eq!(kinds(&run(&mut world, 1.0), follower), [NoPath]);
}

#[test]
fn agents_that_meet_head_on_pass_without_overlap() {
    let (mut world, west, east) = (open_ground(), at(5.0, 0.0, 15.0), at(25.0, 0.0, 15.0));
    let pair = [send(&mut world, west, east), send(&mut world, east, west)];
    for _ in 0..7 * TICK_RATE {
        world.tick().unwrap();
        assert!(gap(place(&world, pair[0]), place(&world, pair[1])) > 1.19);
    }
    assert_eq!(pair.map(|agent| status(&world, agent)), [NavStatus::ARRIVED; 2]);
}

#[test]
fn a_ring_of_agents_swaps_sides() {
    let mut world = open_ground();
    let spokes = (0..32u8)
        .map(|index| f32::from(index) * std::f32::consts::TAU / 32.0)
        .map(|turn| at(turn.cos(), 0.0, turn.sin()) * 12.0);
    let ring: Vec<_> = spokes
        .map(|spoke| send(&mut world, at(15.0, 0.0, 15.0) + spoke, at(15.0, 0.0, 15.0) - spoke))
        .collect();
    run(&mut world, 20.0);
    assert!(ring.iter().all(|&agent| status(&world, agent) == NavStatus::ARRIVED));
}

#[test]
fn a_group_with_one_goal_gathers_there_and_comes_to_rest() {
    let (mut world, goal) = (open_ground(), at(20.0, 0.0, 20.0));
    let mut point = random_points(world.nav_mesh().unwrap(), 1);
    let group: Vec<_> = (0..40).map(|_| send(&mut world, point(), goal)).collect();
    run(&mut world, 15.0);
    for &agent in &group {
        let (status, gap) = (status(&world, agent), gap(place(&world, agent), goal));
        assert!(status == NavStatus::ARRIVED && gap < 6.0, "{status:?} at {gap}");
        assert_eq!(world.get::<NavAgent>(agent).unwrap().velocity, Vec3::ZERO);
    }
}

#[test]
fn an_agent_wedged_between_a_wall_and_a_standing_agent_gets_through_or_says_that_it_is_stuck() {
    for (width, priority, outcome) in [(2.4, 0, Arrived), (2.4, 1, Stuck), (4.5, 1, Arrived)] {
        let mesh =
            bake_with(&Level::default().floor(Vec3::ZERO, at(30.0, 0.0, width)).triangles(), |_| {}).unwrap();
        let mut world = world_on(&mesh);
        let (stander, walker) = (
            stand(&mut world, at(15.0, 0.0, 1.2), priority),
            send(&mut world, at(5.0, 0.0, 0.9), at(22.0, 0.0, 0.9)),
        );
        assert_eq!(kinds(&run(&mut world, 15.0), walker), [outcome], "{width} wide, priority {priority}");
        assert!(priority == 0 || gap(place(&world, stander), at(15.0, 0.0, 1.2)) < 0.01);
    }
}

#[test]
fn a_thousand_agents_with_unreachable_goals_make_no_storm() {
    let mesh = bake(&square(60.0).floor(at(70.0, 0.0, 0.0), at(80.0, 0.0, 10.0)).triangles());
    for accepts_partial in [false, true] {
        let mut world = world_on(&mesh);
        for index in 0..1000u16 {
            let start = at(2.0 + 1.5 * f32::from(index % 32), 0.0, 2.0 + 1.5 * f32::from(index / 32));
            send_as(
                &mut world,
                NavAgent { accepts_partial: accepts_partial.into(), ..NavAgent::new(3.5) },
                start,
                at(75.0, 0.0, 5.0),
            );
        }
        let (events, searches) = (run(&mut world, 2.0), world.nav_stats().searches);
        if accepts_partial {
            assert_eq!(searches, 1000);
        } else {
            assert!(searches == 0 && events.len() == 1000 && events.iter().all(|event| event.kind == NoPath));
        }
    }
}

#[test]
fn the_budget_spreads_searches_over_ticks_and_starves_nobody() {
    let mut world = world_on(&bake(&rooms(4, 1)));
    world.set_singleton(NavSettings { search_budget: 200, ..NavSettings::default() }).unwrap();
    let (agents, polygons) = (scatter(&mut world, 100, 1), world.nav_mesh().unwrap().info().polygons as u64);
    world.tick().unwrap();
    assert!(world.nav_stats().waiting > 50 && world.nav_stats().polygons_searched < 200 + polygons);
    run(&mut world, 1.5);
    assert!(agents.iter().all(|&agent| status(&world, agent) != NavStatus::PLANNING));
}

#[test]
fn agents_pay_the_costs_of_the_settings() {
    let strip = AreaVolume::between(at(12.0, -1.0, -1.0), at(18.0, 1.0, 22.0), 1);
    let mut world =
        world_on(&bake_with(&square(30.0).triangles(), |settings| settings.volumes.push(strip)).unwrap());
    let mut settings = NavSettings::default();
    settings.area_costs.push(NavAreaCost { area: 1, cost: 20.0 }).unwrap();
    world.set_singleton(settings).unwrap();
    let agent = send(&mut world, at(5.0, 0.0, 5.0), at(25.0, 0.0, 5.0));
    run(&mut world, 1.0);
    assert!(world.nav_corners(agent).unwrap().iter().any(|corner| corner.z > 21.0));
}

#[test]
fn a_dense_crowd_stays_on_the_mesh_and_mostly_arrives() {
    let mesh = tiled(&rooms(3, 4), 32);
    let mut world = world_on(&mesh);
    let (agents, mut arrivals) = (scatter(&mut world, 150, 1), 0);
    for _ in 0..100 {
        arrivals += run(&mut world, 0.3).iter().filter(|event| event.kind == Arrived).count();
        agents.iter().for_each(|&agent| assert_on(&mesh, place(&world, agent)));
    }
    assert!((140..=150).contains(&arrivals), "{arrivals}");
}

#[test]
fn a_restored_crowd_has_the_same_future() {
    let mesh = tiled(&rooms(3, 4), 32);
    let mut world = world_on(&mesh);
    scatter(&mut world, 80, 2);
    world.spawn((NavLink::two_way(at(10.0, 0.0, 2.0), at(26.0, 0.0, 30.0)),)).unwrap();
    let cart =
        world.spawn((Position { value: at(15.0, 1.0, 15.0) }, NavObstacle::cylinder(1.0, 2.0))).unwrap();
    let play = |world: &mut World| {
        let step = |_| {
            world.get_mut::<Position>(cart).unwrap().value.x += 0.5;
            (run(world, 0.5), world.hash().unwrap())
        };
        (0..8).map(step).collect::<Vec<_>>()
    };
    play(&mut world);
    let save = world.save().unwrap();
    let future = play(&mut world);
    assert!(future.iter().any(|(events, _)| !events.is_empty()));
    for mut world in [world, world_on(&mesh)] {
        world.restore(&save).unwrap();
        assert!(play(&mut world) == future);
    }
}

#[test]
fn a_teleported_agent_goes_on_and_one_with_bad_numbers_is_reported_once() {
    let mut world = world_on(&bake(&rooms(3, 1)));
    let goal = at(30.0, 0.0, 30.0);
    let [moved, lost, broken] = [3.0, 5.0, 7.0].map(|x| send(&mut world, at(x, 0.0, 3.0), goal));
    run(&mut world, 0.5);
    world.set(moved, Position { value: at(18.0, 0.0, 30.0) }).unwrap();
    world.set(lost, Position { value: at(f32::NAN, 0.0, 0.0) }).unwrap();
    world.get_mut::<NavAgent>(broken).unwrap().speed = f32::INFINITY;
    let events = run(&mut world, 7.0);
    assert_eq!([moved, lost, broken].map(|agent| kinds(&events, agent)), [[Arrived], [OffMesh], [OffMesh]]);
    world.set(lost, Position { value: at(27.0, 0.0, 33.0) }).unwrap();
    assert_eq!(kinds(&run(&mut world, 3.0), lost), [Arrived]);
}

#[test]
fn any_bytes_in_an_agent_or_its_route_leave_the_others_walking() {
    let mut world = world_on(&tiled(&rooms(2, 1), 32));
    let (victims, mut random) = (scatter(&mut world, 20, 1), RandomStream::new(1, 0, 0, 0));
    let components =
        ["Tickstone.NavAgent", "Tickstone.NavRoute"].map(|name| world.find_component(name).unwrap());
    for _ in 0..1500 {
        world.tick().unwrap();
        for &victim in &victims {
            let bytes =
                world.get_bytes_mut(victim, components[random.next_below(8).min(1) as usize]).unwrap();
            bytes[random.next_below(bytes.len().min(140) as u32) as usize] = random.next_u64() as u8;
        }
        world.draw_nav_paths(&mut DebugLines::default());
    }
    victims.iter().for_each(|&victim| assert!(place(&world, victim).length().is_finite()));
    world.destroy_many(&victims);
    let sound = send(&mut world, at(3.0, 0.0, 3.0), at(20.0, 0.0, 20.0));
    assert_eq!(kinds(&run(&mut world, 15.0), sound), [Arrived]);
}

#[test]
fn a_fixed_system_and_the_host_each_see_an_event_once() {
    let mut world = open_ground();
    let (sender, seen) = std::sync::mpsc::channel();
    let listen = move |world: &mut World| {
        world.nav_events().iter().for_each(|event| sender.send(event.kind).unwrap());
        Ok(())
    };
    world.add_system(SystemDesc::new("listen", Phase::FixedUpdate), listen).unwrap();
    send(&mut world, at(5.0, 0.0, 5.0), at(7.0, 0.0, 5.0));
    let frames = [0.004, 0.1, 0.0].into_iter().cycle().take(60);
    let by_host: usize =
        frames.map(|seconds| world.update(seconds).map(|()| world.nav_events().len()).unwrap()).sum();
    assert_eq!((by_host, seen.try_iter().collect()), (1, vec![Arrived]));
}

#[test]
fn the_mesh_the_paths_and_the_agents_can_be_drawn() {
    let mut world = world_on(&two_banks());
    send(&mut world, at(2.0, 0.0, 2.0), at(8.0, 0.0, 8.0));
    world.tick().unwrap();
    let [mut mesh, mut paths, mut agents] = std::array::from_fn(|_| DebugLines::default());
    world.nav_mesh().unwrap().draw(&mut mesh, at(5.0, 0.0, 5.0), 6.0);
    world.draw_nav_paths(&mut paths);
    world.draw_nav_agents(&mut agents);
    assert_eq!([&mesh, &paths, &agents].map(|lines| lines.as_slice().len()), [4, 1, 9]);
    assert!(gap(paths.as_slice()[0].to, at(8.0, 0.0, 8.0)) < 0.01);
}
