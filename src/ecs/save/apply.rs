//! The second phase of a restore: replacing the world's entities with those of a plan. Nothing here can fail.

use super::plan::{Plan, Values};
use crate::ecs::storage::MAX_TABLES;
use crate::ecs::{Entity, World};
use crate::schema::Storage;

const CHECKED: &str = "the first phase checked the save";

impl World {
    pub(super) fn apply(&mut self, mut plan: Plan<'_>) {
        self.destroy_all();
        if self.tables.count() + plan.groups.keys.len() > MAX_TABLES {
            self.tables.trim(&mut self.stores, false);
        }
        self.seed = plan.seed;
        self.slots = std::mem::take(&mut plan.slots);
        let group_of = |entity: &Entity| plan.groups.of_entity[entity.index() as usize] as usize;
        for list in &plan.lists[..plan.table_count] {
            for entities in list.chunk_by(|a, b| !plan.groups.are_split || group_of(a) == group_of(b)) {
                let key = plan.groups.keys[group_of(&entities[0])].clone();
                let table = self.tables.find_or_create(&mut self.stores, key).expect(CHECKED);
                let first = self.tables.place(&mut self.stores, &mut self.slots, table, entities);
                for index in 0..self.tables[table].components.len() {
                    let component = self.tables[table].components[index];
                    if self.stores[component].storage == Storage::Toggle {
                        self.leave_vacant(table, first, component);
                    }
                }
            }
        }
        plan.values.iter().for_each(|values| self.apply_values(&plan, values));
        plan.links.iter().for_each(|&(child, parent)| self.hierarchy.link(child, parent));
    }

    fn apply_values(&mut self, plan: &Plan<'_>, values: &Values<'_>) {
        let (conversion, entities, column) =
            (plan.conversion(values), &plan.lists[values.list], values.column);
        let store = &mut self.stores[conversion.component];
        let is_in_table = matches!(store.storage, Storage::Table | Storage::Toggle);
        if is_in_table && !plan.groups.are_split && column.is_verbatim(conversion) {
            let slot = *self.slots.of(entities[0]);
            return store.attach_rows(
                slot.table,
                slot.row as usize,
                entities,
                column.values.rest(),
                self.version,
            );
        }
        let attach = |entity, value: &[u8], is_enabled| {
            if is_enabled || store.storage == Storage::Toggle {
                let slot = self.slots.of(entity);
                let place = if store.is_sparse() {
                    slot.sparse_groups |= store.sparse_group;
                    store.push_member(entity)
                } else {
                    store.place(slot.table, slot.row).expect(CHECKED)
                };
                store.attach(entity, place, true, value, self.version);
                store.set_enabled(entity, place, is_enabled, self.version);
            }
            Ok(())
        };
        column.for_each(entities, conversion, attach).expect(CHECKED);
    }
}
