//! Reading and writing values in place, by component id.

use super::commands::Op;
use super::storage::{Place, prefetch};
use super::{ComponentId, Entity, World};
use crate::error::{ensure, error};
use crate::schema::Storage;
use crate::{Error, Result};

impl World {
    /// Where an entity's value is, enabled or not. `component` must be registered.
    #[inline(always)]
    pub(crate) fn find(&self, entity: Entity, component: ComponentId) -> Option<Place> {
        self.stores[component].find(entity, self.slots.get(entity)?)
    }

    /// Like `find`, with an error that says why there is no value.
    #[inline(always)]
    pub(crate) fn place(&self, entity: Entity, component: ComponentId) -> Result<Place> {
        let slot = self.slot(entity)?;
        self.stores
            .get(component)?
            .find(entity, slot)
            .ok_or_else(|| self.missing(entity, &self.stores[component].desc.name))
    }

    #[cold]
    pub(super) fn missing(&self, entity: Entity, name: &str) -> Error {
        let hint = if self.is_deferring() {
            "; what is added inside a query arrives when the query ends"
        } else {
            ""
        };
        error!(NotFound, "entity {entity} has no '{name}'{hint}")
    }

    /// Where a value is that the caller is about to write.
    #[inline(always)]
    pub(crate) fn place_mut(&mut self, entity: Entity, component: ComponentId) -> Result<Place> {
        let place = self.place(entity, component)?;
        let store = &self.stores[component];
        ensure!(
            !store.is_guarded,
            InvalidArgument,
            "'{}' cannot be written in place; set it instead",
            store.desc.name
        );
        place.stamp(self.version);
        Ok(place)
    }

    /// Whether the entity is alive and has the component, enabled.
    #[inline]
    pub fn has_by_id(&self, entity: Entity, component: ComponentId) -> bool {
        self.place_if_any(entity, component).is_some_and(Place::is_enabled)
    }

    /// Whether the entity is alive and has the component, disabled.
    pub fn is_disabled_by_id(&self, entity: Entity, component: ComponentId) -> bool {
        self.place_if_any(entity, component).is_some_and(Place::is_disabled)
    }

    #[inline(always)]
    fn place_if_any(&self, entity: Entity, component: ComponentId) -> Option<Place> {
        self.stores.get(component).ok()?.find(entity, self.slots.get(entity)?)
    }

    /// The bytes of a value, or a buffer's elements, enabled or not.
    #[inline]
    pub fn get_bytes(&self, entity: Entity, component: ComponentId) -> Result<&[u8]> {
        let place = self.place(entity, component)?;
        Ok(self.stores[component].value(place))
    }

    /// The same bytes, for writing. They count as changed.
    #[inline]
    pub fn get_bytes_mut(&mut self, entity: Entity, component: ComponentId) -> Result<&mut [u8]> {
        let place = self.place_mut(entity, component)?;
        Ok(self.stores[component].value_mut(place))
    }

    /// Replaces a value that the entity has, and leaves it enabled or disabled.
    ///
    /// This happens at once, except that a shared value or a parent waits for an open query to end.
    pub fn set_bytes(&mut self, entity: Entity, component: ComponentId, value: &[u8]) -> Result<()> {
        let place = self.place(entity, component)?;
        let store = &mut self.stores[component];
        store.check_value(value.len())?;
        if store.is_guarded {
            return self.add_values(entity, &[(component, value)]);
        }
        store.write(place, value, self.version);
        Ok(())
    }

    /// Appends elements to an entity's buffer. Inside a query that waits, like adding a component.
    pub fn append_bytes(&mut self, entity: Entity, component: ComponentId, elements: &[u8]) -> Result<()> {
        self.slot(entity)?;
        self.stores.get(component)?.check_appendable(elements.len())?;
        if self.is_deferring() {
            self.playback.defer(Op::Append, entity, component, elements);
            return Ok(());
        }
        let place = self.place_mut(entity, component)?;
        let (header, store) = self.stores[component].header_mut(place);
        store.append_elements(header, elements)
    }

    /// The entity that holds a singleton, if any does.
    pub fn singleton_entity(&self, component: ComponentId) -> Result<Option<Entity>> {
        let store = self.stores.get(component)?;
        ensure!(
            store.storage == Storage::Singleton,
            InvalidArgument,
            "'{}' is no singleton; register it with Singleton storage",
            store.desc.name
        );
        Ok(store.members().first().copied())
    }

    /// Replaces a singleton's value, or spawns an entity to hold it, and returns that entity.
    pub fn set_singleton_bytes(&mut self, component: ComponentId, value: &[u8]) -> Result<Entity> {
        match self.singleton_entity(component)? {
            Some(entity) => self.set_bytes(entity, component, value).map(|()| entity),
            None => {
                self.ensure_no_open_query("create a singleton")?;
                self.spawn_values(&[(component, value)])
            }
        }
    }

    /// The components that an entity has, enabled or not, in order of id.
    pub fn components_of(&self, entity: Entity) -> Result<impl Iterator<Item = ComponentId> + '_> {
        let slot = self.slot(entity)?;
        Ok(self.stores.iter().filter(move |(_, store)| store.find(entity, slot).is_some()).map(|(id, _)| id))
    }

    /// Copies the value of each entity into `values`, which has room for one each, and returns how many had one.
    /// The others get the default, and a zero in `found` if that is given.
    pub(crate) fn get_many(
        &self,
        entities: &[Entity],
        component: ComponentId,
        values: &mut [u8],
        found: Option<&mut [u8]>,
    ) -> Result<usize> {
        let store = self.stores.get(component)?;
        let (name, size) = (&store.desc.name, store.desc.size);
        ensure!(!store.desc.buffer, InvalidArgument, "'{name}' is a buffer, whose values differ in size");
        let needed = entities.len() * size;
        ensure!(
            values.len() == needed,
            InvalidArgument,
            "{} values of '{name}' take {needed} bytes, not {}",
            entities.len(),
            values.len()
        );
        // With the size known at compile time, each copy is a move or two.
        Ok(match size {
            4 => self.gather(entities, component, 4, values, found),
            8 => self.gather(entities, component, 8, values, found),
            12 => self.gather(entities, component, 12, values, found),
            16 => self.gather(entities, component, 16, values, found),
            _ => self.gather(entities, component, size, values, found),
        })
    }

    #[inline(always)]
    fn gather(
        &self,
        entities: &[Entity],
        component: ComponentId,
        size: usize,
        values: &mut [u8],
        mut found: Option<&mut [u8]>,
    ) -> usize {
        /// How far ahead slots are fetched, so that their cache misses overlap.
        const AHEAD: usize = 16;
        let (store, slots) = (&self.stores[component], self.slots.all());
        let mut missing = 0;
        found.iter_mut().for_each(|found| found.fill(1));
        for (index, &entity) in entities.iter().enumerate() {
            if let Some(later) = entities.get(index + AHEAD) {
                prefetch(slots.as_ptr().wrapping_add(later.index() as usize));
            }
            let out = &mut values[index * size..][..size];
            if let Some(place) = self.slots.get(entity).and_then(|slot| store.find(entity, slot)) {
                out.copy_from_slice(&store.value(place)[..size]);
            } else {
                out.copy_from_slice(&store.desc.default);
                found.iter_mut().for_each(|found| found[index] = 0);
                missing += 1;
            }
        }
        entities.len() - missing
    }
}

impl super::storage::Store {
    pub(super) fn check_appendable(&self, length: usize) -> Result<()> {
        ensure!(
            self.desc.buffer,
            InvalidArgument,
            "'{}' is no buffer, so nothing can be appended to it",
            self.desc.name
        );
        self.check_value(length)
    }
}
