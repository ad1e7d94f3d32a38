//! A crowd at 30 Hz on 100 × 100 m of hills, y = 2·sin(x/12)·cos(z/15).
//!
//! Each agent seeks random waypoints at its own speed of 2 to 5 m/s, and steers away from those nearer than 1.5 m.
//! It accelerates by at most 8 m/s², and turns towards its velocity by at most 540° a second.

use std::f32::consts::TAU;

use tickstone::schema::Vec3;

use crate::track::{Dice, Facing, Pose, Track, at_most, unit};

const RATE: u32 = 30;
const DELTA: f32 = 1.0 / RATE as f32;
const REACH: f32 = 50.0;
const APART: f32 = 1.5;
const ACCELERATION: f32 = 8.0;
const TURNS_PER_SECOND: f32 = 540.0 / 360.0;
/// The crowd is under way before the recording starts.
const UNRECORDED_TICKS: u32 = 2 * RATE;

struct Agent {
    /// On level ground.
    position: Vec3,
    velocity: Vec3,
    waypoint: Vec3,
    speed: f32,
    /// In turns, from -0.5 to 0.5.
    yaw: f32,
}

impl Agent {
    fn step(&mut self, push: Vec3, dice: &mut Dice) -> Pose {
        if (self.waypoint - self.position).length() < APART {
            self.waypoint = dice.ground(REACH);
        }
        let wanted = at_most(unit(self.waypoint - self.position) + push, 1.0) * self.speed;
        self.velocity += at_most(wanted - self.velocity, ACCELERATION * DELTA);
        self.position += self.velocity * DELTA;

        let wrap = |turns: f32| turns - turns.round();
        let (ahead, limit) = (self.velocity.x.atan2(self.velocity.z) / TAU, TURNS_PER_SECOND * DELTA);
        self.yaw = wrap(self.yaw + wrap(ahead - self.yaw).clamp(-limit, limit));
        let Vec3 { x, z, .. } = self.position;
        let y = 2.0 * (x / 12.0).sin() * (z / 15.0).cos();
        Pose { position: Vec3::new(x, y, z), facing: Facing::Yaw(self.yaw) }
    }
}

/// For each agent, the sum of a push from each neighbour, which grows from 0 to 1 as the two close in.
fn pushes(crowd: &[Agent]) -> Vec<Vec3> {
    let mut by_x: Vec<_> = crowd.iter().map(|agent| agent.position).enumerate().collect();
    by_x.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
    let mut pushes = vec![Vec3::ZERO; crowd.len()];
    for (rank, &(one, here)) in by_x.iter().enumerate() {
        for &(other, there) in by_x[rank + 1..].iter().take_while(|(_, there)| there.x - here.x < APART) {
            let push = unit(here - there) * (1.0 - (here - there).length() / APART).max(0.0);
            pushes[one] += push;
            pushes[other] += push * -1.0;
        }
    }
    pushes
}

/// The motion of `count` agents.
pub fn agents(count: usize) -> Track {
    let mut dice = Dice::new(4);
    let agent = |_| Agent {
        position: dice.ground(REACH),
        velocity: Vec3::ZERO,
        waypoint: dice.ground(REACH),
        speed: dice.between(2.0, 5.0),
        yaw: dice.between(-0.5, 0.5),
    };
    let mut crowd: Vec<_> = (0..count).map(agent).collect();
    let mut step = || -> Vec<_> {
        let pushes = pushes(&crowd);
        crowd.iter_mut().zip(pushes).map(|(agent, push)| agent.step(push, &mut dice)).collect()
    };
    (0..UNRECORDED_TICKS).for_each(|_| drop(step()));
    Track::record(RATE, |_| step())
}
