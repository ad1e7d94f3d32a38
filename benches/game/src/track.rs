//! A motion, recorded in advance so that every contender replays the same values.

use tickstone::ecs::RandomStream;
use tickstone::schema::{Quat, Vec3};

/// How long every motion lasts.
pub(crate) const SECONDS: usize = 60;

/// How an object is turned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Facing {
    /// Sent at 0.001, with the position at 0.001.
    Rotation(Quat),
    /// In turns. Sent at 4,096 steps a turn, with the position at 1 cm.
    Yaw(f32),
}

/// One object on one tick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub facing: Facing,
}

impl Pose {
    pub(crate) const YAW_STEPS: u32 = 4096;

    /// The steps in one unit of the position.
    pub(crate) fn position_steps(self) -> u32 {
        if matches!(self.facing, Facing::Yaw(_)) { 100 } else { 1000 }
    }

    /// The numbers that a client must end up with: the position's three, then the facing's four or one.
    pub fn quantised(self) -> impl Iterator<Item = i32> {
        let (facing, count, steps) = match self.facing {
            Facing::Rotation(Quat { x, y, z, w }) => ([x, y, z, w], 4, 1000),
            Facing::Yaw(turns) => ([turns; 4], 1, Self::YAW_STEPS),
        };
        let at = |steps: u32| move |value: f32| (f64::from(value) * f64::from(steps)).round() as i32;
        let Vec3 { x, y, z } = self.position;
        let position = [x, y, z].map(at(self.position_steps()));
        position.into_iter().chain(facing.map(at(steps)).into_iter().take(count))
    }
}

/// The poses of some objects on each tick of a minute.
#[derive(Debug)]
pub struct Track {
    /// Ticks per second.
    pub rate: u32,
    /// By tick, then by object.
    pub frames: Vec<Vec<Pose>>,
}

impl Track {
    /// `frame` is called for each tick in turn, with the time in seconds.
    pub(crate) fn record(rate: u32, mut frame: impl FnMut(f32) -> Vec<Pose>) -> Self {
        let frames = (0..SECONDS * rate as usize).map(|tick| frame(tick as f32 / rate as f32));
        Self { rate, frames: frames.collect() }
    }

    pub fn objects(&self) -> usize {
        self.frames[0].len()
    }
}

/// The random numbers of a motion, which are the same in every run.
pub(crate) struct Dice(RandomStream);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(RandomStream::new(seed, 0, 0, 0))
    }

    pub(crate) fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.0.next_f32()
    }

    /// A point of the ground's square that reaches this far from the origin.
    pub(crate) fn ground(&mut self, reach: f32) -> Vec3 {
        Vec3::new(self.between(-reach, reach), 0.0, self.between(-reach, reach))
    }
}

/// `vector`, shortened to `limit` if it is longer.
pub(crate) fn at_most(vector: Vec3, limit: f32) -> Vec3 {
    vector * (limit / vector.length().max(limit))
}

/// The direction of `vector`, or zero if it has none.
pub(crate) fn unit(vector: Vec3) -> Vec3 {
    vector * (1.0 / vector.length().max(1e-9))
}
