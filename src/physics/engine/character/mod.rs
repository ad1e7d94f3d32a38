//! Characters.
//!
//! A move depends only on the character's networked state and on the shapes around it: never on the ids of entities,
//! or on the order in which the scene finds them. That is what lets a client predict it. `space` measures those
//! shapes, and `walker` moves among them.

mod space;
mod walker;

use rapier3d::math::Vector;

use self::space::{Obstacle, Space};
use self::walker::{Rules, Walker};
use super::checks::{self, CheckedCollider, Faults, Settings};
use super::placement::{read_vector, vec3, vector};
use super::scene::Scene;
use super::shapes::Shapes;

use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::physics::CharacterMotor;
use crate::schema::Vec3;

/// A character leaning on a dynamic body.
pub(super) struct Shove {
    pub(super) body: Entity,
    pub(super) direction: Vector,
    /// It never makes the body faster than this.
    pub(super) speed: f32,
    pub(super) force: f32,
}

#[derive(Default)]
pub(super) struct Characters {
    /// Those that this world moves, in order.
    pub(super) all: Vec<Entity>,
    pub(super) shoves: Vec<Shove>,
    obstacles: Vec<Obstacle>,
}

/// Zero is the default, and what is negative is zero.
fn setting(value: f32, default: f32) -> f32 {
    if value == 0.0 { default } else { value.max(0.0) }
}

impl Characters {
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.shoves.clear();
    }

    /// A client moves only those that it predicts.
    pub(super) fn move_all(
        &mut self,
        world: &mut World,
        scene: &mut Scene,
        (shapes, faults): (&Shapes, &mut Faults),
        settings: &Settings,
    ) -> Result<()> {
        let is_own =
            |&table: &_| world.role.focus.as_ref().is_none_or(|focus| focus.includes(&world.stores, table));
        for table in world.tables_with(ComponentId::CHARACTER_MOTOR).filter(is_own) {
            self.all.extend(&world.tables[table].entities);
        }
        self.all.sort_unstable();
        for index in 0..self.all.len() {
            let entity = self.all[index];
            let key = (entity, ComponentId::CHARACTER_MOTOR);
            let motor = match faults.admit(world, key, checks::character(world, entity, shapes)) {
                Some((motor, checked)) => self.move_one(world, scene, (entity, motor, &checked), settings),
                None => world.read(entity, ComponentId::CHARACTER_MOTOR).unwrap_or_default(),
            };
            world.settle(
                entity,
                ComponentId::CHARACTER_MOTOR,
                Some(CharacterMotor { walk: Vec3::ZERO, jump: 0.0, ..motor }),
            );
            scene.update(world, [entity].into_iter(), (shapes, faults))?;
        }
        Ok(())
    }

    fn move_one(
        &mut self,
        world: &mut World,
        scene: &Scene,
        (entity, motor, checked): (Entity, CharacterMotor, &CheckedCollider),
        settings: &Settings,
    ) -> CharacterMotor {
        let (delta, step_height) = (world.time.delta, setting(motor.step_height, 0.35));
        let rules = Rules {
            step_height,
            snap: setting(motor.snap, step_height),
            flattest_wall: libm::cosf(setting(motor.max_slope, 46.0).to_radians()) - 1e-4,
        };
        let gravity = setting(motor.gravity, -settings.gravity.y);
        let walk = vector(motor.walk).clamp_length_max(settings.max_speed);
        let (mut flight, was_grounded) = (vector(motor.flight), bool::from(motor.is_grounded));

        let space = Space::new(world, scene, entity, checked, &mut self.obstacles);
        let mut walker = Walker::new(space, rules);
        let platform = if was_grounded { walker.ride(delta) } else { Vector::ZERO };
        if was_grounded && motor.jump > 0.0 {
            flight.y = motor.jump;
        }
        let mut is_on_foot = was_grounded && flight.y <= 0.0 && walk.y <= 0.0;

        flight = flight.clamp_length_max(settings.max_speed);
        // Half of the tick's gravity acts on the way, so that a jump is as high at any tick rate.
        let fall = |flight: Vector| (flight.y + walk.y - gravity * delta / 2.0) * delta;
        let across = (walk + flight) * Vector::new(delta, 0.0, delta);
        walker.prepare(across, fall(flight));
        let start = walker.position;
        if !was_grounded && walker.lift > flight.y.max(0.01) {
            (is_on_foot, flight) = (true, Vector::ZERO);
        }
        let mut ground = if is_on_foot { walker.walk(across) } else { None };
        if !is_on_foot {
            walker.glide(across, &mut flight);
        }
        if ground.is_none() {
            ground = walker.fall(fall(flight), &mut flight);
        }
        flight =
            if ground.is_some() { Vector::ZERO } else { flight + platform - Vector::Y * (gravity * delta) };

        let (moved, touched) = (walker.position, walker.touched);
        if let Some((body, direction)) = walker.leaned_on {
            let force = setting(motor.push_force, 500.0);
            self.shoves.push(Shove { body, direction, speed: walk.dot(direction), force });
        }
        let position = read_vector(world, entity, ComponentId::POSITION) + moved;
        world.settle(entity, ComponentId::POSITION, Some(vec3(position)));
        world.settle(entity, ComponentId::VELOCITY, Some(vec3((moved - start) / delta + platform)));
        CharacterMotor {
            flight: vec3(flight),
            is_grounded: ground.is_some().into(),
            ground: ground.unwrap_or_default(),
            touched,
            ..motor
        }
    }
}
