//! What makes a component unusable. A span can hold anything, so physics skips such an entity and reports it.

use rapier3d::math::{Pose, Vector};
use rustc_hash::FxHashSet;

use super::Physics;
use super::placement::{Placement, vec3, vector};
use super::shapes::Shapes;
use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::error::{ensure, error};
use crate::geometry::{MAX_COORDINATE, check_vector};
use crate::physics::{
    BodyKind, CharacterMotor, JointKind, PhysicsBody, PhysicsCollider, PhysicsJoint, PhysicsSettings,
    ShapeKind,
};
use crate::schema::{Quat, Vec3};

/// No mass, force or other amount is greater. Their products then stay finite.
pub(super) const MAX_AMOUNT: f32 = 1e9;

pub(super) fn check_range(name: &str, value: f32, low: f32, high: f32) -> Result<()> {
    ensure!(
        (low..=high).contains(&value),
        InvalidArgument,
        "{name} is {value}, but must be from {low} to {high}"
    );
    Ok(())
}

pub(super) fn check_rotation(name: &str, rotation: Quat) -> Result<()> {
    let Quat { x, y, z, w } = rotation.or_identity();
    let is_usable = (x * x + y * y + z * z + w * w).is_normal();
    ensure!(is_usable, InvalidArgument, "{name} is ({x}, {y}, {z}, {w}), which is no rotation");
    Ok(())
}

fn check_pose(pose: Pose) -> Result<()> {
    ensure!(pose.rotation.is_normalized(), InvalidArgument, "its rotation has a part that is not a number");
    check_vector("its position", vec3(pose.translation))
}

/// A component of an entity that is alive and no prefab.
#[inline]
fn active<T: bytemuck::Pod>(world: &World, entity: Entity, component: ComponentId) -> Option<T> {
    world.read(entity, component).filter(|_| !world.has_by_id(entity, ComponentId::PREFAB))
}

/// A collider that can be used, with the poses of its shape.
pub(super) struct CheckedCollider {
    pub(super) collider: PhysicsCollider,
    pub(super) placement: Placement,
}

pub(super) fn collider(world: &World, entity: Entity, shapes: &Shapes) -> Option<Result<CheckedCollider>> {
    let collider: PhysicsCollider = active(world, entity, ComponentId::PHYSICS_COLLIDER)?;
    Some(check_collider(&collider, shapes).and_then(|(centre, is_solid)| {
        let mut placement = Placement::of(world, entity);
        check_pose(placement.pose)?;
        ensure!(
            is_solid || !is_dynamic(world, placement.owner),
            InvalidArgument,
            "a mesh or height field has no inside, so a dynamic body cannot have one; use a hull or a compound"
        );
        let shift = Pose::from_translation(vector(collider.offset) + centre);
        (placement.pose, placement.local) = (placement.pose * shift, placement.local * shift);
        Ok(CheckedCollider { collider, placement })
    }))
}

/// Returns where the middle of the shape is, and whether it has an inside.
pub(super) fn check_collider(collider: &PhysicsCollider, shapes: &Shapes) -> Result<(Vector, bool)> {
    check_vector("Offset", collider.offset)?;
    check_range("Friction", collider.friction, 0.0, MAX_AMOUNT)?;
    check_range("Restitution", collider.restitution, 0.0, 1.0)?;
    ensure!(collider.layer < 32, InvalidArgument, "Layer is {}, but must be from 0 to 31", collider.layer);
    Ok(shapes
        .check(&collider.shape)?
        .map_or((Vector::ZERO, true), |stored| (stored.centre, stored.is_solid())))
}

pub(super) fn is_dynamic(world: &World, entity: Entity) -> bool {
    world
        .read::<PhysicsBody>(entity, ComponentId::PHYSICS_BODY)
        .is_some_and(|body| body.kind == BodyKind::DYNAMIC)
        && !world.has_by_id(entity, ComponentId::CHARACTER_MOTOR)
}

/// A character counts as a kinematic body.
pub(super) fn body(world: &World, entity: Entity) -> Option<Result<(PhysicsBody, Placement)>> {
    let is_character = world.has_by_id(entity, ComponentId::CHARACTER_MOTOR);
    let body = match is_character {
        true if world.has_by_id(entity, ComponentId::PREFAB) => return None,
        true => PhysicsBody::new(BodyKind::KINEMATIC),
        false => active(world, entity, ComponentId::PHYSICS_BODY)?,
    };
    Some(check_body(world, entity, &body).map(|placement| (body, placement)))
}

fn check_body(world: &World, entity: Entity, body: &PhysicsBody) -> Result<Placement> {
    ensure!(
        body.kind.0 <= BodyKind::STATIC.0,
        InvalidArgument,
        "Kind is {}, which is no kind of body",
        body.kind.0
    );
    ensure!(
        body.locked_axes.0 < 64,
        InvalidArgument,
        "LockedAxes is {}, but has only six bits",
        body.locked_axes.0
    );
    if body.mass != 0.0 {
        check_range("Mass", body.mass, 1e-6, MAX_AMOUNT)?;
    }
    check_range("LinearDamping", body.linear_damping, 0.0, MAX_AMOUNT)?;
    check_range("AngularDamping", body.angular_damping, 0.0, MAX_AMOUNT)?;
    check_range("Buoyancy", body.buoyancy, -MAX_COORDINATE, MAX_COORDINATE)?;
    for (name, component) in
        [("Velocity", ComponentId::VELOCITY), ("AngularVelocity", ComponentId::ANGULAR_VELOCITY)]
    {
        check_vector(name, world.read(entity, component).unwrap_or_default())?;
    }
    let placement = Placement::of(world, entity);
    check_pose(placement.pose)?;
    let has = |component| world.has_by_id(entity, component);
    ensure!(
        body.kind != BodyKind::DYNAMIC
            || !(has(ComponentId::PARENT)
                && (has(ComponentId::LOCAL_POSITION) || has(ComponentId::LOCAL_ROTATION))),
        InvalidArgument,
        "a dynamic body cannot follow its parent; remove its LocalPosition and LocalRotation, and use a joint"
    );
    Ok(placement)
}

/// The joint, with `body` filled in. One whose body has been destroyed is not there.
pub(super) fn joint(world: &World, entity: Entity) -> Option<Result<PhysicsJoint>> {
    let mut joint: PhysicsJoint = active(world, entity, ComponentId::PHYSICS_JOINT)?;
    if joint.body.is_null() {
        joint.body = entity;
    }
    let is_whole = world.is_alive(joint.body) && (joint.other.is_null() || world.is_alive(joint.other));
    is_whole.then(|| check_joint(world, &joint).map(|()| joint))
}

fn check_joint(world: &World, joint: &PhysicsJoint) -> Result<()> {
    ensure!(
        joint.kind.0 <= JointKind::SLIDER.0,
        InvalidArgument,
        "Kind is {}, which is no kind of joint",
        joint.kind.0
    );
    ensure!(joint.body != joint.other, InvalidArgument, "Body and Other are the same entity");
    for (name, end) in [("Body", joint.body), ("Other", joint.other)] {
        ensure!(
            end.is_null() || super::placement::is_mover(world, end),
            InvalidArgument,
            "{name} is entity {end}, which has no PhysicsBody"
        );
    }
    for (name, value) in [("Anchor", joint.anchor), ("Axis", joint.axis), ("OtherAnchor", joint.other_anchor)]
    {
        check_vector(name, value)?;
    }
    check_rotation("OtherRotation", joint.other_rotation)?;
    check_range("Min", joint.min, -MAX_COORDINATE, MAX_COORDINATE)?;
    check_range("Max", joint.max, joint.min, MAX_COORDINATE)?;
    check_range("MotorSpeed", joint.motor_speed, -MAX_COORDINATE, MAX_COORDINATE)?;
    check_range("MotorForce", joint.motor_force, 0.0, f32::INFINITY)
}

pub(super) fn character(
    world: &World,
    entity: Entity,
    shapes: &Shapes,
) -> Option<Result<(CharacterMotor, CheckedCollider)>> {
    let motor: CharacterMotor = active(world, entity, ComponentId::CHARACTER_MOTOR)?;
    let checked = collider(world, entity, shapes)
        .unwrap_or_else(|| Err(error!(NotFound, "a character needs a PhysicsCollider on the same entity")));
    Some(checked.and_then(|checked| {
        let is_round = matches!(checked.collider.shape.kind, ShapeKind::CAPSULE | ShapeKind::SPHERE);
        ensure!(is_round, InvalidArgument, "a character's collider must be a capsule or a sphere");
        ensure!(
            world.has_by_id(entity, ComponentId::POSITION) && !checked.placement.is_carried,
            InvalidArgument,
            "a character needs a Position, and no LocalPosition that ties it to a parent"
        );
        check_vector("Walk", motor.walk)?;
        check_vector("Flight", motor.flight)?;
        check_range("MaxSlope", motor.max_slope, -MAX_COORDINATE, 89.0)?;
        check_range("PushForce", motor.push_force, -MAX_AMOUNT, MAX_AMOUNT)?;
        for (name, value) in [
            ("Jump", motor.jump),
            ("StepHeight", motor.step_height),
            ("Snap", motor.snap),
            ("Gravity", motor.gravity),
        ] {
            check_range(name, value, -MAX_COORDINATE, MAX_COORDINATE)?;
        }
        Ok((motor, checked))
    }))
}

fn settings(world: &World, entity: Entity) -> Option<Result<PhysicsSettings>> {
    let settings: PhysicsSettings = world.read(entity, ComponentId::PHYSICS_SETTINGS)?;
    let check = || {
        check_vector("Gravity", settings.gravity)?;
        check_range("MaxSpeed", settings.max_speed, 0.0, MAX_COORDINATE)?;
        check_range("History", settings.history, 0.0, 10.0)?;
        check_range("SolverIterations", settings.solver_iterations as f32, 0.0, 64.0)
    };
    Some(check().map(|()| settings))
}

/// The settings in force, with their defaults filled in.
pub(super) struct Settings {
    pub(super) gravity: Vec3,
    pub(super) max_speed: f32,
    pub(super) history: f32,
    pub(super) solver_iterations: usize,
}

/// The components whose faults have been logged.
#[derive(Default)]
pub(super) struct Faults {
    known: FxHashSet<(Entity, ComponentId)>,
    count: u64,
}

impl Faults {
    /// Passes on a component that can be used, and logs a fault that is new.
    #[inline]
    pub(super) fn admit<T>(
        &mut self,
        world: &World,
        key: (Entity, ComponentId),
        checked: Option<Result<T>>,
    ) -> Option<T> {
        match checked {
            Some(Err(error)) => {
                self.report(world, key, &error);
                None
            }
            usable => {
                if !self.known.is_empty() {
                    self.known.remove(&key);
                }
                usable?.ok()
            }
        }
    }

    #[cold]
    fn report(&mut self, world: &World, (entity, component): (Entity, ComponentId), error: &crate::Error) {
        if self.known.len() == self.known.capacity() {
            self.known.retain(|&(entity, _)| world.is_alive(entity));
        }
        if self.known.insert((entity, component)) {
            self.count += 1;
            if self.count <= 16 || self.count.is_power_of_two() {
                let name = &world.stores[component].desc.name;
                log::warn!(
                    "physics skips the {name} of entity {entity}: {error} ({} faults so far)",
                    self.count
                );
            }
        }
    }

    pub(super) fn settings(&mut self, world: &World) -> Settings {
        let holder = world.stores[ComponentId::PHYSICS_SETTINGS].members().first();
        let given = holder
            .and_then(|&holder| {
                self.admit(world, (holder, ComponentId::PHYSICS_SETTINGS), settings(world, holder))
            })
            .unwrap_or_default();
        let or = |value: f32, default| if value == 0.0 { default } else { value };
        Settings {
            gravity: given.gravity,
            max_speed: or(given.max_speed, 400.0),
            history: or(given.history, 1.0),
            solver_iterations: or(given.solver_iterations as f32, 4.0) as usize,
        }
    }
}

impl World {
    /// Fails, with the reason, if physics skips one of the entity's components.
    pub fn validate_physics(&self, entity: Entity) -> Result<()> {
        self.slot(entity)?;
        let Some(Physics { shapes, .. }) = self.module() else { return Ok(()) };
        let outcomes = [
            ("PhysicsCollider", collider(self, entity, shapes).map(|checked| checked.map(drop))),
            ("PhysicsBody", body(self, entity).map(|checked| checked.map(drop))),
            ("PhysicsJoint", joint(self, entity).map(|checked| checked.map(drop))),
            ("CharacterMotor", character(self, entity, shapes).map(|checked| checked.map(drop))),
            ("PhysicsSettings", settings(self, entity).map(|checked| checked.map(drop))),
        ];
        outcomes.into_iter().try_for_each(|(name, outcome)| {
            outcome
                .unwrap_or(Ok(()))
                .map_err(|error| error.within(format_args!("the {name} of entity {entity}")))
        })
    }
}
