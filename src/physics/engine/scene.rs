//! Every collider where the components say it is now, in a tree of boxes.

use rapier3d::geometry::SharedShape;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rustc_hash::FxHashMap;

use super::checks::{self, CheckedCollider, Faults};
use super::shapes::Shapes;
use super::watcher::Watcher;
use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::physics::PhysicsCollider;

/// Leaves are this much larger than their shapes, so that small moves leave the tree alone, and so that rounding
/// never hides a hit.
const MARGIN: f32 = 0.02;

pub(super) struct Entry {
    pub(super) shape: SharedShape,
    pub(super) pose: Pose,
    pub(super) entity: Entity,
    pub(super) owner: Entity,
    pub(super) collider: PhysicsCollider,
    pub(super) is_hitbox: bool,
}

impl Entry {
    fn bounds(&self) -> Aabb {
        self.shape.compute_aabb(&self.pose)
    }
}

#[derive(Default)]
pub(super) struct Scene {
    watcher: Watcher,
    /// By leaf of the tree.
    entries: Vec<Option<Entry>>,
    vacant: Vec<u32>,
    leaves: FxHashMap<Entity, u32>,
    pub(super) tree: Bvh,
    /// The leaves that the tree has yet to hear of.
    moved: Vec<u32>,
    /// How many leaves have been inserted since the tree was last built whole.
    churn: usize,
    triggers: usize,
    /// Changes whenever an entry does.
    pub(super) revision: u64,
}

impl Scene {
    #[inline]
    pub(super) fn entry(&self, leaf: u32) -> &Entry {
        self.entries[leaf as usize].as_ref().expect("the tree has only leaves that are in use")
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (u32, &Entry)> {
        (0..).zip(&self.entries).filter_map(|(leaf, entry)| Some((leaf, entry.as_ref()?)))
    }

    pub(super) fn has_triggers(&self) -> bool {
        self.triggers > 0
    }

    pub(super) fn within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = &'a Entry> {
        self.tree.intersect_aabb(region).map(|leaf| self.entry(leaf))
    }

    /// Forgets everything. The next use finds it again.
    pub(super) fn reset(&mut self, world: &mut World) {
        self.watcher.stop(world);
        *self = Self { revision: self.revision + 1, ..Self::default() };
    }

    /// Keeps events from piling up while nothing uses the scene.
    pub(super) fn take_events(&mut self, world: &mut World) -> Result<()> {
        self.watcher.take_events(world)?;
        if self.watcher.dirty.len() > self.entries.len() * 2 + 4096 {
            self.reset(world);
        }
        Ok(())
    }

    pub(super) fn refresh(&mut self, world: &mut World, shapes: &Shapes, faults: &mut Faults) -> Result<()> {
        self.watcher.look(world, &[ComponentId::PHYSICS_COLLIDER], shapes.revision)?;
        let mut dirty = std::mem::take(&mut self.watcher.dirty);
        let outcome = self.update(world, dirty.drain(..), (shapes, faults));
        self.watcher.dirty = dirty;
        outcome
    }

    /// Reads these entities again.
    pub(super) fn update(
        &mut self,
        world: &World,
        entities: impl Iterator<Item = Entity>,
        (shapes, faults): (&Shapes, &mut Faults),
    ) -> Result<()> {
        for entity in entities {
            match faults.admit(
                world,
                (entity, ComponentId::PHYSICS_COLLIDER),
                checks::collider(world, entity, shapes),
            ) {
                Some(checked) => {
                    self.put(entity, checked, world.has_by_id(entity, ComponentId::HITBOX), shapes)?
                }
                None => self.remove(entity),
            }
        }
        self.mend_tree();
        Ok(())
    }

    fn put(
        &mut self,
        entity: Entity,
        checked: CheckedCollider,
        is_hitbox: bool,
        shapes: &Shapes,
    ) -> Result<()> {
        let (collider, pose, owner) = (checked.collider, checked.placement.pose, checked.placement.owner);
        let known =
            self.leaves.get(&entity).and_then(|&leaf| Some((leaf, self.entries[leaf as usize].as_mut()?)));
        if let Some((leaf, entry)) = known {
            if (entry.pose, entry.owner, entry.collider, entry.is_hitbox)
                == (pose, owner, collider, is_hitbox)
            {
                return Ok(());
            }
            if entry.collider.shape != collider.shape {
                entry.shape = shapes.build(&collider.shape)?;
            }
            self.triggers -= usize::from(bool::from(entry.collider.is_trigger));
            (entry.pose, entry.owner, entry.collider, entry.is_hitbox) = (pose, owner, collider, is_hitbox);
            if !self
                .tree
                .leaf_node(leaf)
                .is_some_and(|node| node.aabb().contains(&entry.bounds().loosened(MARGIN / 4.0)))
            {
                self.moved.push(leaf);
            }
        } else {
            let entry =
                Entry { shape: shapes.build(&collider.shape)?, pose, entity, owner, collider, is_hitbox };
            let leaf = self.vacant.pop().unwrap_or_else(|| {
                self.entries.push(None);
                self.entries.len() as u32 - 1
            });
            self.entries[leaf as usize] = Some(entry);
            self.leaves.insert(entity, leaf);
            self.moved.push(leaf);
        }
        self.revision += 1;
        self.triggers += usize::from(bool::from(collider.is_trigger));
        Ok(())
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(leaf) = self.leaves.remove(&entity) {
            self.tree.remove(leaf);
            self.triggers -= usize::from(
                self.entries[leaf as usize].take().is_some_and(|entry| entry.collider.is_trigger.into()),
            );
            self.vacant.push(leaf);
            self.revision += 1;
        }
    }

    fn mend_tree(&mut self) {
        self.churn += self.moved.len();
        let count = self.leaves.len();
        // With fewer than three leaves, parry takes their numbers to be 0 and 1.
        let is_mostly_new = (self.tree.leaf_count() as usize) < count - count / 3;
        if count > 2 && (is_mostly_new || self.churn > count * 8 + 64) {
            let bounds = self.entries().map(|(leaf, entry)| (leaf as usize, entry.bounds().loosened(MARGIN)));
            (self.tree, self.churn) = (Bvh::from_iter(BvhBuildStrategy::Binned, bounds), 0);
        } else if self.moved.len() > count / 16 + 16 {
            // When a crowd has moved, stretching the branches is cheaper than finding each leaf a better one.
            for &leaf in &self.moved {
                let bounds = self.entry(leaf).bounds().loosened(MARGIN);
                self.tree.insert_or_update_partially(bounds, leaf, 0.0);
            }
            self.tree.refit_without_opt();
        } else {
            for &leaf in &self.moved {
                let bounds = self.entry(leaf).bounds().loosened(MARGIN);
                self.tree.remove(leaf);
                self.tree.insert(bounds, leaf);
            }
        }
        self.moved.clear();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Option<Entry>>() + self.tree.heap_memory_size()
    }
}
