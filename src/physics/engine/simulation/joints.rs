//! Joints.

use bytemuck::{Pod, Zeroable};
use rapier3d::math::{Pose, Vector};
use rapier3d::prelude::{GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis};

use super::Simulation;
use crate::ecs::{ComponentId, Entity, World};
use crate::physics::engine::checks::{self, Faults};
use crate::physics::engine::placement::{pose, quat, vec3, vector};
use crate::physics::{JointKind, PhysicsJoint};
use crate::schema::Quat;

/// How hard a motor corrects its speed, per second. Its force is then what limits it.
const MOTOR_GAIN: f32 = 1e4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct JointRecord {
    pub(super) entity: Entity,
    handle: [u32; 2],
    joint: PhysicsJoint,
}

impl JointRecord {
    fn handle(&self) -> ImpulseJointHandle {
        ImpulseJointHandle::from_raw_parts(self.handle[0], self.handle[1])
    }
}

/// The joint's frame in the space of its `body`. The free axis is its x.
fn own_frame(joint: &PhysicsJoint) -> Pose {
    // A slider's anchor makes no difference, but one away from the body would weaken its motor.
    let anchor = if joint.kind == JointKind::SLIDER { Vector::ZERO } else { vector(joint.anchor) };
    Pose::from_parts(anchor, GenericJoint::complete_ang_frame(vector(joint.axis).normalize_or(Vector::X)))
}

fn describe(joint: &PhysicsJoint) -> GenericJoint {
    let (locked, free) = match joint.kind {
        JointKind::HINGE => (JointAxesMask::LOCKED_REVOLUTE_AXES, Some(JointAxis::AngX)),
        JointKind::SLIDER => (JointAxesMask::LOCKED_PRISMATIC_AXES, Some(JointAxis::LinX)),
        JointKind::BALL => (JointAxesMask::LOCKED_SPHERICAL_AXES, None),
        _ => (JointAxesMask::LOCKED_FIXED_AXES, None),
    };
    let mut described = GenericJoint::new(locked);
    described
        .set_local_frame1(pose(joint.other_anchor, joint.other_rotation))
        .set_local_frame2(own_frame(joint))
        .set_contacts_enabled(joint.collide.into());
    if let Some(axis) = free.filter(|_| [joint.min, joint.max] != [0.0; 2]) {
        described.set_limits(axis, [joint.min, joint.max]);
    }
    if let Some(axis) = free.filter(|_| joint.motor_force > 0.0) {
        described
            .set_motor_velocity(axis, joint.motor_speed, MOTOR_GAIN)
            .set_motor_max_force(axis, joint.motor_force.min(f32::MAX));
    }
    described
}

impl Simulation {
    pub(super) fn follow_joint(&mut self, world: &mut World, entity: Entity, faults: &mut Faults) {
        let mut wanted =
            faults.admit(world, (entity, ComponentId::PHYSICS_JOINT), checks::joint(world, entity));
        let handle_of = |body: Entity| {
            if body.is_null() {
                Some(self.ground)
            } else {
                self.bodies.get(&body).map(|record| record.handle())
            }
        };
        let ends = wanted.and_then(|joint| handle_of(joint.other).zip(handle_of(joint.body)));
        if let Some((joint, (other, body))) = wanted.as_mut().zip(ends)
            && joint.other_rotation == Quat::zeroed()
        {
            let [other, body] = [other, body].map(|end| *self.rapier.bodies[end].position());
            let frame = other.inv_mul(&(body * own_frame(joint)));
            (joint.other_anchor, joint.other_rotation) = (vec3(frame.translation), quat(frame.rotation));
            let given = world.read::<PhysicsJoint>(entity, ComponentId::PHYSICS_JOINT);
            world.settle(
                entity,
                ComponentId::PHYSICS_JOINT,
                given.map(|given| PhysicsJoint { body: given.body, ..*joint }),
            );
        }
        if let Some(record) = self.joints.get_mut(&entity) {
            let joints = &mut self.rapier.impulse_joints;
            let has_same_ends =
                joints.get(record.handle()).is_some_and(|known| Some((known.body1(), known.body2())) == ends);
            if let Some(joint) = wanted.filter(|joint| has_same_ends && joint.collide == record.joint.collide)
            {
                if std::mem::replace(&mut record.joint, joint) != joint {
                    joints.get_mut(record.handle(), true).expect("it was found above").data =
                        describe(&joint);
                }
                return;
            }
            joints.remove(record.handle(), true);
            self.joints.remove(&entity);
        }
        if let Some((joint, (other, body))) = wanted.zip(ends) {
            let handle =
                self.rapier.insert_impulse_joint(other, body, describe(&joint)).into_raw_parts().into();
            self.joints.insert(entity, JointRecord { entity, handle, joint });
        }
        if ends.is_none() && world.has_by_id(entity, ComponentId::PHYSICS_JOINT) {
            self.loose_joints.insert(entity);
        } else {
            self.loose_joints.remove(&entity);
        }
    }
}
