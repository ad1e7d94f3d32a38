//! Copying entities.

use rustc_hash::FxHashMap;

use super::commands::Op;
use super::storage::{Slot, TableId};
use super::{ComponentId, Entity, World};
use crate::Result;
use crate::error::ensure;
use crate::schema::Storage;

impl World {
    /// Spawns a copy of `prefab` and of its descendants, without the [`Prefab`](super::Prefab) mark.
    ///
    /// References between the copied entities point to the copies. Any entity can be copied, marked or not.
    pub fn instantiate(&mut self, prefab: Entity) -> Result<Entity> {
        let mut instance = [Entity::NULL];
        self.instantiate_many(prefab, &mut instance)?;
        Ok(instance[0])
    }

    /// Fills `instances` with copies of `prefab`.
    pub fn instantiate_many(&mut self, prefab: Entity, instances: &mut [Entity]) -> Result<()> {
        if self.is_deferring() {
            self.slot(prefab)?;
            self.slots.ensure_room(instances.len())?;
            for instance in instances {
                *instance = self.slots.reserve();
                self.playback.defer(Op::Instantiate, *instance, ComponentId(0), bytemuck::bytes_of(&prefab));
            }
            return Ok(());
        }
        let originals = self.plan_copies(prefab, instances.len())?;
        instances.fill_with(|| self.slots.reserve());
        self.make_copies(&originals, instances);
        Ok(())
    }

    /// Makes entities that have no row yet into copies of `prefab`.
    pub(super) fn copy_into(&mut self, prefab: Entity, instances: &[Entity]) -> Result<()> {
        let originals = self.plan_copies(prefab, instances.len())?;
        self.make_copies(&originals, instances);
        Ok(())
    }

    /// Checks that `prefab` can be copied `count` times. Returns its tree, each with the table of its copies.
    fn plan_copies(&mut self, prefab: Entity, count: usize) -> Result<Vec<(Entity, TableId)>> {
        let slot = self.slot(prefab).map_err(|error| error.within("the prefab"))?;
        ensure!(slot.table != Slot::PENDING, InvalidState, "the prefab {prefab} is not spawned yet");
        let mut tree = Vec::new();
        self.hierarchy.collect_tree(prefab.index(), &mut tree);
        self.slots.ensure_room(count.saturating_mul(tree.len()))?;
        let plan = |index| {
            let original = self.slots.entity_at(index);
            for component in self.sparse_components(original) {
                let desc = &self.stores[component].desc;
                let name = &desc.name;
                ensure!(
                    desc.storage != Storage::Singleton,
                    InvalidArgument,
                    "entity {original} holds the singleton '{name}', which cannot be copied"
                );
            }
            let from = self.slots.of(original).table;
            let mut table = self.tables.without(&mut self.stores, from, ComponentId::PREFAB)?;
            // A copy of part of a prefab must not become part of that prefab.
            let parent = self.read::<Entity>(original, ComponentId::PARENT);
            if original == prefab && parent.is_some_and(|parent| self.has_by_id(parent, ComponentId::PREFAB))
            {
                table = self.tables.without(&mut self.stores, table, ComponentId::PARENT)?;
            }
            Ok((original, table))
        };
        tree.into_iter().map(plan).collect()
    }

    fn sparse_components(&self, entity: Entity) -> impl Iterator<Item = ComponentId> + '_ {
        let groups = self.slots.get(entity).map_or(0, |slot| slot.sparse_groups);
        let candidates =
            self.sparse_groups.iter().enumerate().filter(move |(group, _)| groups >> group & 1 != 0);
        candidates
            .flat_map(|(_, components)| components)
            .copied()
            .filter(move |&id| self.find(entity, id).is_some())
    }

    fn make_copies(&mut self, originals: &[(Entity, TableId)], instances: &[Entity]) {
        let count = instances.len();
        if count == 0 {
            return;
        }
        let descendants: Vec<_> = (0..count * (originals.len() - 1)).map(|_| self.slots.reserve()).collect();
        let copies_of = |member: usize| {
            if member == 0 { instances } else { &descendants[(member - 1) * count..][..count] }
        };
        let members: FxHashMap<_, _> =
            originals.iter().enumerate().skip(1).map(|(index, (entity, _))| (*entity, index)).collect();
        let member_of =
            |entity| if entity == originals[0].0 { Some(0) } else { members.get(&entity).copied() };

        let (mut components, mut value, mut mapped) = (Vec::new(), Vec::new(), Vec::new());
        for (member, &(original, table)) in originals.iter().enumerate() {
            let copies = copies_of(member);
            let first = self.tables.place(&mut self.stores, &mut self.slots, table, copies);
            components.clear();
            components.extend(
                self.tables[table].components.iter().copied().chain(self.sparse_components(original)),
            );
            for &component in &components {
                let Some(place) = self.find(original, component) else {
                    self.leave_vacant(table, first, component);
                    continue;
                };
                let (store, disabled) = (&self.stores[component], place.is_disabled());
                value.clear();
                value.extend_from_slice(store.value(place));
                let mut refers_inside = false;
                store.map_entities(&mut value, |entity| {
                    refers_inside |= member_of(entity).is_some();
                    entity
                });
                self.fill_rows(table, first, component, &value);
                if !(refers_inside || disabled) {
                    continue;
                }
                for (instance, &copy) in copies.iter().enumerate() {
                    let place = self.find(copy, component).expect("the copy has the component");
                    let store = &mut self.stores[component];
                    mapped.clone_from(&value);
                    store.map_entities(&mut mapped, |entity| {
                        member_of(entity).map_or(entity, |member| copies_of(member)[instance])
                    });
                    store.write(place, &mapped, self.version);
                    store.set_enabled(copy, place, !disabled, self.version);
                }
            }
            if self.stores[ComponentId::PARENT].column(table).is_some() {
                for &copy in copies {
                    let parent =
                        self.read::<Entity>(copy, ComponentId::PARENT).expect("the table has the column");
                    self.hierarchy.link(copy.index(), parent.index());
                }
            }
        }
    }

    /// Readies the new rows of a Toggle's column, from `first` on, without giving them the component.
    pub(super) fn leave_vacant(&mut self, table: TableId, first: usize, component: ComponentId) {
        let store = &mut self.stores[component];
        for row in first..self.tables[table].entities.len() {
            store.initialise(store.place(table, row as u32).expect("the table has the column"));
        }
    }
}
