//! Turns rapier's collision events into events of entities.

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use rapier3d::math::Vector;
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodySet, SoftBodySet,
    SoftBodyTearEvent,
};
use rustc_hash::FxHashMap;

use super::entity_in;
use crate::ecs::Entity;
use crate::physics::engine::placement::vec3;
use crate::schema::{Vec3, open_enum};

open_enum! {
    /// What a [`PhysicsEvent`] tells.
    PhysicsEventKind {
        /// Two solid colliders, of which at least one is dynamic, began to touch.
        CONTACT_ENTER = 1,
        /// They ceased to, or one is gone.
        CONTACT_EXIT = 2,
        /// A collider entered a trigger. At least one of them belongs to a character, or a body that can move.
        TRIGGER_ENTER = 3,
        /// It left, or one is gone.
        TRIGGER_EXIT = 4,
    }
}

/// Two colliders began or ceased to touch.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct PhysicsEvent {
    /// The trigger, or else the lower entity. Either may have been destroyed.
    pub first: Entity,
    /// The other collider.
    pub second: Entity,
    /// What happened.
    pub kind: PhysicsEventKind,
    /// Where a contact began. This and the rest are zero for other kinds.
    pub point: Vec3,
    /// The direction from `first` to `second` there.
    pub normal: Vec3,
    /// How fast they were closing along it.
    pub speed: f32,
}

pub(super) struct Collector<'a> {
    pub(super) events: Mutex<&'a mut Vec<PhysicsEvent>>,
    pub(super) removed: &'a FxHashMap<ColliderHandle, (Entity, bool)>,
}

/// The point, the normal out of the pair's first collider, and the closing speed.
fn impact(
    bodies: &RigidBodySet,
    colliders: &ColliderSet,
    pair: &ContactPair,
) -> Option<(Vector, Vector, f32)> {
    let (manifold, contact) = pair.find_deepest_contact()?;
    let [first, second] = [colliders.get(pair.collider1)?, colliders.get(pair.collider2)?];
    let point = *first.position()
        * manifold.subshape_pos1().map_or(contact.local_p1, |part| *part * contact.local_p1);
    let [own, other] = [first, second]
        .map(|collider| collider.parent().map_or(Vector::ZERO, |body| bodies[body].velocity_at_point(point)));
    Some((point, manifold.data.normal, (own - other).dot(manifold.data.normal).max(0.0)))
}

impl EventHandler for Collector<'_> {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        let identify = |handle| {
            let living =
                colliders.get(handle).map(|collider| (entity_in(collider.user_data), collider.is_sensor()));
            living.or_else(|| self.removed.get(&handle).copied())
        };
        let Some(mut ends) = identify(event.collider1()).zip(identify(event.collider2())).map(<[_; 2]>::from)
        else {
            return;
        };
        ends.sort_unstable_by_key(|&(entity, is_trigger)| (!is_trigger, entity));
        let [(first, is_trigger), (second, _)] = ends;
        let kind = match (is_trigger, event.started()) {
            (false, true) => PhysicsEventKind::CONTACT_ENTER,
            (false, false) => PhysicsEventKind::CONTACT_EXIT,
            (true, true) => PhysicsEventKind::TRIGGER_ENTER,
            (true, false) => PhysicsEventKind::TRIGGER_EXIT,
        };
        let mut told = PhysicsEvent { first, second, kind, ..PhysicsEvent::zeroed() };
        if let Some(pair) = pair.filter(|_| kind == PhysicsEventKind::CONTACT_ENTER)
            && let Some((point, normal, speed)) = impact(bodies, colliders, pair)
        {
            let is_in_order = entity_in(colliders[pair.collider1].user_data) == first;
            (told.point, told.normal, told.speed) =
                (vec3(point), vec3(if is_in_order { normal } else { -normal }), speed);
        }
        self.events.lock().push(told);
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
