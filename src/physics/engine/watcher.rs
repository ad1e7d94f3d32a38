//! Finds the entities whose physics may have changed, at no cost for those that rest.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::placement::Placement;
use crate::Result;
use crate::ecs::storage::{ROWS_PER_WORD, TableId};
use crate::ecs::{ComponentId, Entity, Observer, World};

/// An entity with one of these matters to physics.
const MARKERS: [ComponentId; 4] = [
    ComponentId::PHYSICS_COLLIDER,
    ComponentId::PHYSICS_BODY,
    ComponentId::CHARACTER_MOTOR,
    ComponentId::PHYSICS_JOINT,
];
/// Gaining or losing one of these changes it, with no write to show for it.
const OBSERVED: [ComponentId; 5] = [
    ComponentId::PREFAB,
    ComponentId::PARENT,
    ComponentId::HITBOX,
    ComponentId::LOCAL_POSITION,
    ComponentId::LOCAL_ROTATION,
];
const PLACING: [ComponentId; 5] = [
    ComponentId::POSITION,
    ComponentId::ROTATION,
    ComponentId::LOCAL_POSITION,
    ComponentId::LOCAL_ROTATION,
    ComponentId::PARENT,
];

fn is_marked(world: &World, entity: Entity) -> bool {
    MARKERS.iter().any(|&marker| world.has_by_id(entity, marker))
}

#[derive(Default)]
pub(super) struct Watcher {
    /// Empty until the first look.
    observers: Vec<Observer>,
    /// The world's version at the last look.
    seen: u64,
    /// The query that was open then. What it writes has its version, however late.
    unsettled: Option<u64>,
    shapes_revision: u64,
    /// The tables that have a marker, and the generation and number of tables that they were picked from.
    tables: Vec<TableId>,
    picked_from: (u64, usize),
    /// The ancestors of marked entities. When one's placement changes, so may its children's.
    ancestors: FxHashMap<Entity, Placement>,
    /// Those of them that are not marked, whose writes nothing scans.
    polled: BTreeSet<Entity>,
    /// What [`Watcher::look`] lists next.
    pub(super) dirty: Vec<Entity>,
}

impl Watcher {
    pub(super) fn stop(&mut self, world: &mut World) {
        self.observers.drain(..).for_each(|observer| drop(world.stop_observing(observer)));
    }

    pub(super) fn take_events(&mut self, world: &mut World) -> Result<()> {
        for (index, &observer) in self.observers.iter().enumerate() {
            let start = self.dirty.len();
            self.dirty.extend(world.read_events(observer)?.as_slice().iter().map(|event| event.entity));
            if index >= MARKERS.len() && self.dirty.len() > start {
                let mut place = 0;
                self.dirty.retain(|&entity| {
                    place += 1;
                    place <= start || is_marked(world, entity)
                });
            }
        }
        Ok(())
    }

    /// Leaves in `dirty`, in order and once each, the entities whose pose, or one of whose `components`, may have
    /// changed since the last look. The caller empties it.
    pub(super) fn look(
        &mut self,
        world: &mut World,
        components: &[ComponentId],
        shapes_revision: u64,
    ) -> Result<()> {
        if self.observers.is_empty() {
            self.observers = MARKERS
                .iter()
                .chain(&OBSERVED)
                .map(|&component| world.observe(component))
                .collect::<Result<_>>()?;
        }
        self.take_events(world)?;
        let open = world.oldest_open_query();
        let mut since = std::mem::replace(&mut self.seen, world.advance_version());
        if let Some(ended) = std::mem::replace(&mut self.unsettled, open).filter(|&query| Some(query) != open)
        {
            since = since.min(ended - 1);
        }
        if std::mem::replace(&mut self.shapes_revision, shapes_revision) != shapes_revision {
            since = 0;
        }
        self.scan(world, components, since);
        self.spread_to_children(world);
        self.dirty.sort_unstable();
        self.dirty.dedup();
        self.note_ancestors(world);
        Ok(())
    }

    /// Passes over what has been written since the last look.
    pub(super) fn skip_writes(&mut self, world: &mut World) {
        self.seen = world.advance_version();
    }

    fn scan(&mut self, world: &World, components: &[ComponentId], since: u64) {
        let all = (world.tables.generation, world.tables.created.len());
        if std::mem::replace(&mut self.picked_from, all) != all {
            let has_marker =
                |&table: &TableId| MARKERS.iter().any(|&marker| world.stores[marker].column(table).is_some());
            self.tables = world.tables.created.iter().copied().filter(has_marker).collect();
        }
        for &table in &self.tables {
            let stores = PLACING.iter().chain(components).map(|&component| &world.stores[component]);
            let stores: smallvec::SmallVec<[_; 12]> =
                stores.filter(|store| store.column(table).is_some()).collect();
            for (group, entities) in world.tables[table].entities.chunks(ROWS_PER_WORD).enumerate() {
                let first = (group * ROWS_PER_WORD) as u32;
                if stores
                    .iter()
                    .filter_map(|store| store.place(table, first))
                    .any(|place| place.last_written() > since)
                {
                    self.dirty.extend_from_slice(entities);
                }
            }
        }
    }

    fn spread_to_children(&mut self, world: &World) {
        if self.ancestors.is_empty() {
            return;
        }
        self.dirty.extend(&self.polled);
        let mut next = 0;
        while let Some(&entity) = self.dirty.get(next) {
            next += 1;
            let Some(known) = self.ancestors.get_mut(&entity) else { continue };
            let Ok(children) = world.children(entity) else {
                self.ancestors.remove(&entity);
                self.polled.remove(&entity);
                continue;
            };
            let now = Placement::of(world, entity);
            if std::mem::replace(known, now) != now {
                self.dirty.extend(children);
            }
            if is_marked(world, entity) {
                self.polled.remove(&entity);
            } else {
                self.polled.insert(entity);
            }
        }
    }

    fn note_ancestors(&mut self, world: &World) {
        for &entity in self.dirty.iter().filter(|&&entity| world.has_by_id(entity, ComponentId::PARENT)) {
            if !is_marked(world, entity) && !self.ancestors.contains_key(&entity) {
                continue;
            }
            let mut child = entity;
            while let Some(parent) =
                world.read(child, ComponentId::PARENT).filter(|parent| !self.ancestors.contains_key(parent))
            {
                self.ancestors.insert(parent, Placement::of(world, parent));
                if !is_marked(world, parent) {
                    self.polled.insert(parent);
                }
                child = parent;
            }
        }
    }
}
