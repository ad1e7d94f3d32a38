//! The three motions that follow StinkySteak's unity-netcode-benchmark: 500 objects at 20 Hz.
//!
//! Each object has its own `s` and `a`, uniform in [0.5, 1].

use std::f32::consts::TAU;

use tickstone::schema::{Quat, Vec3};

use crate::track::{Dice, Facing, Pose, Track, at_most, unit};

const OBJECTS: usize = 500;
const RATE: u32 = 20;

fn upright(position: Vec3) -> Pose {
    Pose { position, facing: Facing::Rotation(Quat::IDENTITY) }
}

/// y = y0 + a·sin(s·t).
pub fn bob() -> Track {
    let mut dice = Dice::new(1);
    let object = |_| {
        let home = dice.ground(50.0) + Vec3::new(0.0, dice.between(-50.0, 50.0), 0.0);
        (home, dice.between(0.5, 1.0), dice.between(0.5, 1.0))
    };
    let objects: Vec<_> = (0..OBJECTS).map(object).collect();
    Track::record(RATE, |t| {
        objects.iter().map(|&(home, s, a)| upright(home + Vec3::new(0.0, a * (s * t).sin(), 0.0))).collect()
    })
}

/// p = 50·d·sin(s·t), with d uniform in [-1, 1]³.
pub fn swing() -> Track {
    let mut dice = Dice::new(2);
    let object =
        |_| (dice.ground(1.0) + Vec3::new(0.0, dice.between(-1.0, 1.0), 0.0), dice.between(0.5, 1.0));
    let objects: Vec<_> = (0..OBJECTS).map(object).collect();
    Track::record(RATE, |t| objects.iter().map(|&(d, s)| upright(d * (50.0 * (s * t).sin()))).collect())
}

/// Flight in three dimensions at up to 3 units a second, facing the velocity.
///
/// On each tick, with a chance of 5%, the wanted direction becomes forward plus a random point of a sideways disc
/// of radius 35. The velocity gains a fifteenth of its difference from 3 units a second in that direction.
pub fn wander() -> Track {
    const SPEED: f32 = 3.0;
    fn turn(dice: &mut Dice, rotation: Quat) -> Vec3 {
        let (radius, angle) = (35.0 * dice.between(0.0, 1.0).sqrt(), dice.between(0.0, TAU));
        unit(rotation * Vec3::new(radius * angle.cos(), radius * angle.sin(), 1.0))
    }

    let mut dice = Dice::new(3);
    let object = |_| (dice.ground(50.0), Vec3::new(0.0, 0.0, SPEED), turn(&mut dice, Quat::IDENTITY));
    let mut objects: Vec<_> = (0..OBJECTS).map(object).collect();
    Track::record(RATE, |_| {
        let fly = |(position, velocity, wanted): &mut (Vec3, Vec3, Vec3)| {
            if dice.between(0.0, 1.0) < 0.05 {
                *wanted = turn(&mut dice, looking_along(*velocity));
            }
            *velocity = at_most(*velocity + (*wanted * SPEED - *velocity) * (1.0 / 15.0), SPEED);
            *position += *velocity * (1.0 / RATE as f32);
            Pose { position: *position, facing: Facing::Rotation(looking_along(*velocity)) }
        };
        objects.iter_mut().map(fly).collect()
    })
}

/// Turns the z axis to `forward`, without roll.
fn looking_along(forward: Vec3) -> Quat {
    let (yaw, pitch) = (forward.x.atan2(forward.z), (-forward.y).atan2(forward.x.hypot(forward.z)));
    Quat::from_axis_angle(Vec3::new(0.0, 1.0, 0.0), yaw)
        * Quat::from_axis_angle(Vec3::new(1.0, 0.0, 0.0), pitch)
}
