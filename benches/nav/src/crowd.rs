//! The crowd's workload, and one judge for both sides.

use std::time::Duration;

use harness::heap;
use tickstone::ecs::{Entity, Position, World, WorldOptions};
use tickstone::nav::{NavAgent, NavMesh};
use tickstone::schema::Vec3;

pub const AGENTS: usize = 1000;
pub const STEPS: usize = 600;
pub const TICK_RATE: u32 = 30;
pub const SPEED: f32 = 3.5;
pub const ACCELERATION: f32 = 8.0;
const RADIUS: f32 = 0.6;
const HEIGHT: f32 = 2.0;

pub trait Crowd {
    fn step(&mut self);
    fn position(&self, agent: usize) -> Vec3;
    fn bytes(&self) -> usize;
}

/// A whole world, with an entity for each agent.
pub struct OurCrowd {
    world: World,
    agents: Vec<Entity>,
    heap_before: usize,
}

impl OurCrowd {
    pub fn new(mesh: &NavMesh, trips: &[[Vec3; 2]]) -> tickstone::Result<Self> {
        let (mut agents, mut options) = (Vec::with_capacity(trips.len()), WorldOptions::default());
        (options.tick_rate, options.threads) = (TICK_RATE, 1);
        let heap_before = heap::live_bytes();
        let mut world = World::new(options)?;
        world.set_nav_mesh(Some(mesh))?;
        for &[start, goal] in trips {
            let mut agent = NavAgent { radius: RADIUS, acceleration: ACCELERATION, ..NavAgent::new(SPEED) };
            agent.move_to(goal);
            agents.push(world.spawn((Position { value: start }, agent))?);
        }
        Ok(Self { world, agents, heap_before })
    }
}

impl Crowd for OurCrowd {
    fn step(&mut self) {
        self.world.tick().expect("the tick runs");
    }

    fn position(&self, agent: usize) -> Vec3 {
        self.world.get::<Position>(self.agents[agent]).expect("the agent has a position").value
    }

    /// All that the world holds of the allocator, including what its columns have outgrown.
    fn bytes(&self) -> usize {
        heap::live_bytes() - self.heap_before
    }
}

pub fn time(mut crowd: impl Crowd) -> Duration {
    harness::time(|| (0..STEPS).for_each(|_| crowd.step()))
}

pub struct Outcome {
    /// The agents that were ever within two radii of their goal.
    pub arrivals: usize,
    /// The depths of all overlaps between agents on one floor, added up, for an agent and a step.
    pub overlap: f64,
    /// The mean depth of those overlaps.
    pub depth: f64,
    pub bytes: usize,
}

pub fn judge(mut crowd: impl Crowd, trips: &[[Vec3; 2]]) -> Outcome {
    let gap = |a: Vec3, b: Vec3| {
        if (a.y - b.y).abs() < HEIGHT { Vec3 { y: 0.0, ..a - b }.length() } else { f32::MAX }
    };
    let (mut has_arrived, mut positions) = ([false; AGENTS], [Vec3::ZERO; AGENTS]);
    let (mut total, mut pairs) = (0.0, 0u64);
    for _ in 0..STEPS {
        crowd.step();
        for (agent, trip) in trips.iter().enumerate() {
            positions[agent] = crowd.position(agent);
            has_arrived[agent] |= gap(positions[agent], trip[1]) < 2.0 * RADIUS;
        }
        positions.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        for (index, &a) in positions.iter().enumerate() {
            let near = positions[index + 1..].iter().take_while(|b| b.x - a.x < 2.0 * RADIUS);
            for depth in near.map(|&b| 2.0 * RADIUS - gap(a, b)).filter(|&depth| depth > 0.0) {
                (total, pairs) = (total + f64::from(depth), pairs + 1);
            }
        }
    }
    Outcome {
        arrivals: has_arrived.iter().filter(|&&has| has).count(),
        overlap: total / (AGENTS * STEPS) as f64,
        depth: total / pairs.max(1) as f64,
        bytes: crowd.bytes(),
    }
}
