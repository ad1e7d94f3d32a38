//! How modules walk the values of one component without opening a query.

use super::storage::{Place, ROWS_PER_WORD, TableId};
use super::{ComponentId, Entity, World};

/// Visits the values of `component` that may have been written after version `since`. It skips the tables in
/// which no entity can hold one of `markers`.
#[inline]
pub(crate) fn each_written(
    world: &World,
    component: ComponentId,
    markers: &[ComponentId],
    since: u64,
    mut visit: impl FnMut(Entity, Place),
) {
    let store = &world.stores[component];
    let mut scan = |table, entities: &[Entity]| {
        for (group, entities) in entities.chunks(ROWS_PER_WORD).enumerate() {
            let first = (group * ROWS_PER_WORD) as u32;
            if since == 0 || store.place(table, first).is_some_and(|place| place.last_written() > since) {
                for (row, &entity) in (first..).zip(entities) {
                    store
                        .place(table, row)
                        .filter(|place| place.is_held())
                        .inspect(|&place| visit(entity, place));
                }
            }
        }
    };
    if store.is_sparse() {
        return scan(0, store.members());
    }
    for &table in world.tables.created.iter().filter(|&&table| store.column(table).is_some()) {
        let may_hold = |&marker: &ComponentId| {
            world.stores[marker].is_sparse() || world.stores[marker].column(table).is_some()
        };
        if markers.iter().any(may_hold) {
            scan(table, &world.tables[table].entities);
        }
    }
}

impl World {
    /// The tables, other than those of prefabs, that have a component. One that was never used costs nothing.
    pub(crate) fn tables_with(&self, component: ComponentId) -> impl Iterator<Item = TableId> + '_ {
        let (store, prefabs) = (&self.stores[component], &self.stores[ComponentId::PREFAB]);
        let tables = if store.was_ever_used() { &self.tables.created[..] } else { &[] };
        tables
            .iter()
            .copied()
            .filter(|&table| store.column(table).is_some() && prefabs.column(table).is_none())
    }
}
