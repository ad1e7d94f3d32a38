//! Colliders.

use bytemuck::{Pod, Zeroable};
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle,
    Group, InteractionGroups, InteractionTestMode,
};

use super::Simulation;
use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::physics::PhysicsCollider;
use crate::physics::engine::checks::{self, CheckedCollider, Faults};
use crate::physics::engine::shapes::Shapes;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ColliderRecord {
    pub(super) entity: Entity,
    handle: [u32; 2],
    owner: Entity,
    collider: PhysicsCollider,
}

impl ColliderRecord {
    pub(super) fn handle(&self) -> ColliderHandle {
        ColliderHandle::from_raw_parts(self.handle[0], self.handle[1])
    }
}

fn configure(target: &mut Collider, collider: &PhysicsCollider) {
    target.set_friction(collider.friction);
    target.set_restitution(collider.restitution);
    let [member, filter] = [1 << collider.layer, !collider.ignored_layers].map(Group::from_bits_retain);
    target.set_collision_groups(InteractionGroups::new(member, filter, InteractionTestMode::And));
}

impl Simulation {
    pub(super) fn follow_collider(
        &mut self,
        world: &World,
        entity: Entity,
        shapes: &Shapes,
        faults: &mut Faults,
    ) -> Result<()> {
        let checked = faults
            .admit(world, (entity, ComponentId::PHYSICS_COLLIDER), checks::collider(world, entity, shapes))
            .filter(|checked| {
                checked.placement.owner.is_null() || self.bodies.contains_key(&checked.placement.owner)
            });
        let role = checked.as_ref().map(|checked| (checked.placement.owner, checked.collider.is_trigger));
        if self
            .colliders
            .get(&entity)
            .is_some_and(|record| Some((record.owner, record.collider.is_trigger)) != role)
        {
            self.remove_collider(entity);
        }
        let Some(checked) = checked else { return Ok(()) };
        let Some(record) = self.colliders.get_mut(&entity) else {
            return self.insert_collider(entity, &checked, shapes);
        };
        let CheckedCollider { collider, placement } = checked;
        let known = &self.rapier.colliders[record.handle()];
        let has_moved = *known.position_wrt_parent().unwrap_or(known.position()) != placement.local;
        if !has_moved && record.collider == collider {
            return Ok(());
        }
        let target = &mut self.rapier.colliders[record.handle()];
        if std::mem::replace(&mut record.collider, collider).shape != collider.shape {
            target.set_shape(shapes.build(&collider.shape)?);
        }
        configure(target, &collider);
        match placement.owner {
            Entity::NULL => target.set_position(placement.local),
            _ => target.set_position_wrt_parent(placement.local),
        }
        self.reshaped.push(placement.owner);
        Ok(())
    }

    fn insert_collider(
        &mut self,
        entity: Entity,
        &CheckedCollider { collider, placement }: &CheckedCollider,
        shapes: &Shapes,
    ) -> Result<()> {
        let is_trigger = bool::from(collider.is_trigger);
        let pairs = if is_trigger {
            ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED
        } else {
            ActiveCollisionTypes::default()
        };
        let mut built = ColliderBuilder::new(shapes.build(&collider.shape)?)
            .position(placement.local)
            .density(0.0)
            .sensor(is_trigger)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .active_events(ActiveEvents::COLLISION_EVENTS)
            .active_collision_types(pairs)
            .user_data(entity.to_bits().into())
            .build();
        configure(&mut built, &collider);
        let handle =
            self.rapier.insert_collider(built, self.bodies.get(&placement.owner).map(|body| body.handle()));
        let record = ColliderRecord {
            entity,
            handle: handle.into_raw_parts().into(),
            owner: placement.owner,
            collider,
        };
        self.colliders.insert(entity, record);
        self.reshaped.push(placement.owner);
        Ok(())
    }

    pub(super) fn remove_collider(&mut self, entity: Entity) {
        let record = self.colliders.remove(&entity).expect("every collider of rapier's has a record");
        self.rapier.remove_collider(record.handle());
        self.removed.insert(record.handle(), (entity, record.collider.is_trigger.into()));
        self.reshaped.push(record.owner);
    }
}
