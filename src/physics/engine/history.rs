//! The past poses of hitboxes.

use std::collections::VecDeque;

use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;

use super::checks::Faults;
use super::entities_with;
use super::placement::{Placement, teleports};
use super::scene::Scene;
use crate::ecs::{ComponentId, Entity, TickPoint, World};

#[derive(Clone, Copy)]
struct Sample {
    entity: Entity,
    pose: Pose,
    teleports: u32,
}

/// A hitbox of the scene as it was.
pub(super) struct Rewound {
    pub(super) leaf: u32,
    pub(super) pose: Pose,
    pub(super) bounds: Aabb,
}

#[derive(Default)]
pub(super) struct History {
    /// The hitboxes after each tick up to `newest`, in order of entity.
    ticks: VecDeque<Vec<Sample>>,
    newest: u64,
    rewound: Vec<Rewound>,
    /// The moment and the revision of the scene that `rewound` is for.
    rewound_for: Option<(TickPoint, u64)>,
}

impl History {
    /// A client keeps none: its predicted systems already see others as they were shown.
    pub(super) fn record(&mut self, world: &World, faults: &mut Faults) {
        self.rewound_for = None;
        let mut hitboxes = entities_with(world, ComponentId::HITBOX).peekable();
        let is_kept = world.role.focus.is_none() && hitboxes.peek().is_some();
        if std::mem::replace(&mut self.newest, world.time.tick) + 1 != world.time.tick || !is_kept {
            self.ticks.clear();
        }
        if !is_kept {
            return;
        }
        let depth = (faults.settings(world).history * world.options.tick_rate as f32).ceil() as usize;
        let mut samples =
            self.ticks.drain(..self.ticks.len().saturating_sub(depth)).next().unwrap_or_default();
        samples.clear();
        let sample = |entity| Sample {
            entity,
            pose: Placement::of(world, entity).pose,
            teleports: teleports(world, entity),
        };
        samples.extend(
            hitboxes
                .map(sample)
                .filter(|sample| sample.pose.translation.is_finite() && sample.pose.rotation.is_finite()),
        );
        samples.sort_unstable_by_key(|sample| sample.entity);
        self.ticks.push_back(samples);
    }

    /// The scene's hitboxes at a moment, or `None` if that is the present.
    pub(super) fn rewind(&mut self, world: &World, scene: &Scene, moment: TickPoint) -> Option<&[Rewound]> {
        if self.ticks.is_empty() || moment.tick > self.newest {
            return None;
        }
        if self.rewound_for.replace((moment, scene.revision)) != Some((moment, scene.revision)) {
            let mut rewound = std::mem::take(&mut self.rewound);
            rewound.clear();
            for (leaf, entry) in scene.entries().filter(|(_, entry)| entry.is_hitbox) {
                let now = Placement::of(world, entry.entity).pose;
                let now =
                    Sample { entity: entry.entity, pose: now, teleports: teleports(world, entry.entity) };
                let pose = self.pose_at(now, moment) * now.pose.inv_mul(&entry.pose);
                rewound.push(Rewound { leaf, pose, bounds: entry.shape.compute_aabb(&pose) });
            }
            self.rewound = rewound;
        }
        Some(&self.rewound)
    }

    /// Before an entity's history starts, it is where that starts.
    fn pose_at(&self, now: Sample, moment: TickPoint) -> Pose {
        let oldest = self.newest + 1 - self.ticks.len() as u64;
        let find = |samples: &Vec<Sample>| {
            samples.binary_search_by_key(&now.entity, |sample| sample.entity).ok().map(|index| samples[index])
        };
        let mut later = (oldest..)
            .zip(&self.ticks)
            .skip(moment.tick.saturating_sub(oldest) as usize)
            .filter_map(|(tick, samples)| Some((tick, find(samples)?)));
        let Some((tick, from)) = later.next() else { return now.pose };
        let to = later.next().map_or(now, |(_, sample)| sample);
        if tick != moment.tick || from.teleports != to.teleports {
            return from.pose;
        }
        let (from, to) = (from.pose, to.pose);
        Pose::from_parts(
            from.translation.lerp(to.translation, moment.fraction),
            from.rotation.lerp(to.rotation, moment.fraction),
        )
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.ticks.iter().map(|samples| samples.capacity() * size_of::<Sample>()).sum()
    }
}
