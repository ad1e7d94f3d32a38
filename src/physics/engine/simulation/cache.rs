//! The simulation as bytes. Only a library with the same [`Simulation::cache_tag`] reads them.

use bytemuck::Pod;

use super::{BodyRecord, ColliderRecord, JointRecord, Simulation};
use crate::Result;
use crate::ecs::Entity;
use crate::ecs::save::{Reader, Writer, expect, malformed};

/// Change it with any record, or with the version of parry.
const LAYOUT: u32 = 1;

fn sorted<'a, T: Pod>(records: impl Iterator<Item = (&'a Entity, &'a T)>) -> Vec<T> {
    let mut records: Vec<_> = records.collect();
    records.sort_unstable_by_key(|&(entity, _)| entity);
    records.into_iter().map(|(_, record)| *record).collect()
}

impl Simulation {
    pub(in crate::physics::engine) fn cache_tag() -> String {
        format!("rapier {}, layout {LAYOUT}", rapier3d::VERSION)
    }

    pub(in crate::physics::engine) fn write_cache(&self, out: &mut Vec<u8>) {
        out.array(&sorted(self.bodies.iter()));
        out.array(&sorted(self.colliders.iter()));
        out.array(&sorted(self.joints.iter()));
        *out = postcard::to_extend(&(&self.rapier, self.ground), std::mem::take(out))
            .expect("rapier's state has no part that postcard refuses");
    }

    pub(in crate::physics::engine) fn read_cache(mut input: Reader<'_>) -> Result<Self> {
        let (bodies, colliders, joints): (Vec<BodyRecord>, Vec<ColliderRecord>, Vec<JointRecord>) =
            (input.array()?, input.array()?, input.array()?);
        let (rapier, ground) = postcard::from_bytes(input.rest()).map_err(malformed)?;
        let mut simulation = Self::over(rapier, ground);
        simulation.bodies.extend(bodies.iter().map(|record| (record.entity, *record)));
        simulation.colliders.extend(colliders.iter().map(|record| (record.entity, *record)));
        simulation.joints.extend(joints.iter().map(|record| (record.entity, *record)));
        let rapier = &simulation.rapier;
        let is_whole = bodies.iter().all(|record| rapier.bodies.contains(record.handle()))
            && colliders.iter().all(|record| rapier.colliders.contains(record.handle()))
            && colliders.len() == rapier.colliders.len();
        expect(is_whole, "the solver's state does not match its list of entities")?;
        // Any of them may have been destroyed between the last step and the save.
        let known =
            simulation.bodies.keys().chain(simulation.colliders.keys()).chain(simulation.joints.keys());
        simulation.watcher.dirty.extend(known);
        Ok(simulation)
    }
}
