//! Pushing bodies, and asking what has become of them.

use super::args::{lend, mirrors, one, out};
use super::component::TksVec3;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::ecs::Entity;
use crate::physics::{PhysicsEvent, PhysicsEventKind, Push, PushKind};

/// A change of momentum.
pub const TKS_PUSH_IMPULSE: u32 = 0;
/// A force, for one tick.
pub const TKS_PUSH_FORCE: u32 = 1;
/// A change of angular momentum.
pub const TKS_PUSH_ANGULAR_IMPULSE: u32 = 2;
/// A torque, for one tick.
pub const TKS_PUSH_TORQUE: u32 = 3;

/// Two solid colliders, of which at least one is dynamic, began to touch.
pub const TKS_CONTACT_ENTER: u32 = 1;
/// They ceased to, or one is gone.
pub const TKS_CONTACT_EXIT: u32 = 2;
/// A collider entered a trigger. At least one of them belongs to a character, or a body that can move.
pub const TKS_TRIGGER_ENTER: u32 = 3;
/// It left, or one is gone.
pub const TKS_TRIGGER_EXIT: u32 = 4;

/// Two colliders began or ceased to touch.
#[repr(C)]
pub struct TksPhysicsEvent {
    /// The trigger, or else the lower entity. Either may have been destroyed.
    pub first: TksEntity,
    pub second: TksEntity,
    /// A `TKS_CONTACT_` or `TKS_TRIGGER_` constant.
    pub kind: u32,
    /// Where a contact began. This and the rest are zero for other kinds.
    pub point: TksVec3,
    /// The direction from `first` to `second` there.
    pub normal: TksVec3,
    /// How fast they were closing along it.
    pub speed: f32,
}

const _: () = assert!(
    TKS_PUSH_IMPULSE == PushKind::IMPULSE.0
        && TKS_PUSH_FORCE == PushKind::FORCE.0
        && TKS_PUSH_ANGULAR_IMPULSE == PushKind::ANGULAR_IMPULSE.0
        && TKS_PUSH_TORQUE == PushKind::TORQUE.0
        && TKS_CONTACT_ENTER == PhysicsEventKind::CONTACT_ENTER.0
        && TKS_CONTACT_EXIT == PhysicsEventKind::CONTACT_EXIT.0
        && TKS_TRIGGER_ENTER == PhysicsEventKind::TRIGGER_ENTER.0
        && TKS_TRIGGER_EXIT == PhysicsEventKind::TRIGGER_EXIT.0
);

mirrors! {
    TksPhysicsEvent = PhysicsEvent { first, second, kind, point, normal, speed }
}

/// Pushes a dynamic body, or the one that a collider belongs to, in the next step. It does nothing to other colliders
/// and bodies, or on a client. `kind` is a `TKS_PUSH_` constant. `point` may be null, for the centre of mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_physics_push(
    world: TksWorld,
    entity: TksEntity,
    kind: u32,
    amount: *const TksVec3,
    point: *const TksVec3,
) -> TksStatus {
    with_world(world, |world| {
        let point = (!point.is_null()).then(|| unsafe { one("point", point) }).transpose()?;
        world.push(
            Entity::from_bits(entity),
            Push { kind: PushKind(kind), amount: unsafe { one("amount", amount) }?, point },
        )
    })
}

/// What began or ceased to touch: in `TKS_PHASE_FIXED_UPDATE` during the tick before, and elsewhere during the frame.
/// The array lasts until the next step of a frame, or a restore. A client has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_physics_events(
    world: TksWorld,
    events: *mut *const TksPhysicsEvent,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { lend("events", events.cast::<*const PhysicsEvent>(), count) }?(world.physics_events());
        Ok(())
    })
}

/// Sets `asleep` to 1 if the entity is a body that has come to rest, and otherwise to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_physics_is_asleep(
    world: TksWorld,
    entity: TksEntity,
    asleep: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("asleep", asleep) }?.write(world.is_asleep(Entity::from_bits(entity)).into());
        Ok(())
    })
}

/// Fails, with the reason, if physics skips one of the entity's components.
#[unsafe(no_mangle)]
pub extern "C" fn tks_physics_validate(world: TksWorld, entity: TksEntity) -> TksStatus {
    with_world(world, |world| world.validate_physics(Entity::from_bits(entity)))
}
