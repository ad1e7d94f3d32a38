//! The world's operations for Rust component types. Each is a thin layer over the one that takes an id.

use std::any::type_name;

use bytemuck::{bytes_of, cast_slice};

use super::structure::Value;
use super::{BufferWriter, Commands, ComponentId, Entity, World};
use crate::Result;
use crate::error::{ensure, error};
use crate::schema::Component;

/// A tuple of up to twelve components, or none, to add together.
pub trait Bundle: sealed::Bundle {}
impl<T: sealed::Bundle> Bundle for T {}

/// A tuple of slices of components, for [`World::spawn_many`].
pub trait Columns: sealed::Columns {}
impl<T: sealed::Columns> Columns for T {}

pub(super) mod sealed {
    use super::*;

    pub trait Bundle {
        fn with_values<R>(
            &self,
            world: &mut World,
            then: impl FnOnce(&mut World, &[Value<'_>]) -> Result<R>,
        ) -> Result<R>;
        fn record(self, commands: &mut Commands, entity: Entity);
    }

    pub trait Columns {
        fn with_values<R>(
            &self,
            world: &mut World,
            then: impl FnOnce(&mut World, &[Value<'_>]) -> Result<R>,
        ) -> Result<R>;
    }
}

/// Calls a macro for each size of tuple.
macro_rules! for_tuples {
    ($implement:ident) => {
        $crate::ecs::typed::for_tuples!($implement, A B C D E F G H I J K L);
    };
    ($implement:ident,) => {
        $implement!();
    };
    ($implement:ident, $first:ident $($rest:ident)*) => {
        $implement!($first $($rest)*);
        $crate::ecs::typed::for_tuples!($implement, $($rest)*);
    };
}
pub(super) use for_tuples;

macro_rules! bundle {
    ($($T:ident)*) => {
        #[allow(non_snake_case, unused_variables)]
        impl<$($T: Component),*> sealed::Bundle for ($($T,)*) {
            #[inline]
            fn with_values<R>(&self, world: &mut World, then: impl FnOnce(&mut World, &[Value<'_>]) -> Result<R>) -> Result<R> {
                let ($($T,)*) = self;
                let values = [$((world.register::<$T>()?, bytes_of($T))),*];
                then(world, &values)
            }

            fn record(self, commands: &mut Commands, entity: Entity) {
                let ($($T,)*) = self;
                $(commands.add(entity, $T);)*
            }
        }

        #[allow(non_snake_case)]
        impl<$($T: Component),*> sealed::Columns for ($(&[$T],)*) {
            fn with_values<R>(&self, world: &mut World, then: impl FnOnce(&mut World, &[Value<'_>]) -> Result<R>) -> Result<R> {
                let ($($T,)*) = self;
                let values = [$((world.register::<$T>()?, slice_bytes($T))),*];
                then(world, &values)
            }
        }
    };
}
for_tuples!(bundle);

fn slice_bytes<T: Component>(values: &[T]) -> &[u8] {
    if size_of::<T>() == 0 { &[] } else { cast_slice(values) }
}

/// A value from its bytes, which are aligned for it.
#[inline(always)]
fn from_bytes<T: Component>(bytes: &[u8]) -> &T {
    bytemuck::from_bytes(bytes)
}

impl World {
    /// Spawns an entity with a tuple of components.
    #[inline]
    pub fn spawn(&mut self, components: impl Bundle) -> Result<Entity> {
        components.with_values(self, |world, values| world.spawn_values(values))
    }

    /// Spawns `count` entities from a tuple of slices, and passes them to `spawned`.
    ///
    /// A slice holds a value for each entity, one value for all, or none for the default.
    pub fn spawn_many(
        &mut self,
        count: usize,
        columns: impl Columns,
        spawned: impl FnOnce(&[Entity]),
    ) -> Result<()> {
        columns.with_values(self, |world, values| world.spawn_columns(count, values, spawned))
    }

    /// Adds a component, or replaces and enables the one that the entity has. A buffer starts with this element.
    #[inline(always)]
    pub fn add<T: Component>(&mut self, entity: Entity, value: T) -> Result<()> {
        let component = self.register::<T>()?;
        self.add_bytes(entity, component, bytes_of(&value))
    }

    /// Adds a tuple of components, moving the entity at most once.
    pub fn add_all(&mut self, entity: Entity, components: impl Bundle) -> Result<()> {
        components.with_values(self, |world, values| world.add_values(entity, values))
    }

    /// Removes a component, enabled or not. It is no error if the entity lacks it.
    #[inline(always)]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<()> {
        let component = self.register::<T>()?;
        self.remove_by_id(entity, component)
    }

    /// Enables or disables a Toggle component. A disabled one keeps its value, and queries pass it by.
    pub fn set_enabled<T: Component>(&mut self, entity: Entity, enabled: bool) -> Result<()> {
        let component = self.register::<T>()?;
        self.set_enabled_by_id(entity, component, enabled)
    }

    /// Whether the entity is alive and has the component, enabled.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.component_id::<T>().is_some_and(|component| self.has_by_id(entity, component))
    }

    /// An entity's value, enabled or not.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Result<&T> {
        self.get_bytes(entity, self.id_for::<T>(entity, false)?).map(from_bytes)
    }

    /// An entity's value, for writing. It counts as changed.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Result<&mut T> {
        self.get_bytes_mut(entity, self.id_for::<T>(entity, false)?).map(bytemuck::from_bytes_mut)
    }

    /// Replaces a value that the entity has, and leaves it enabled or disabled.
    pub fn set<T: Component>(&mut self, entity: Entity, value: T) -> Result<()> {
        self.set_bytes(entity, self.id_for::<T>(entity, false)?, bytes_of(&value))
    }

    /// Adds a buffer with these elements, or replaces the elements of the one that the entity has.
    pub fn add_buffer<T: Component>(&mut self, entity: Entity, elements: &[T]) -> Result<()> {
        self.register::<T>()?;
        self.add_bytes(entity, self.id_for::<T>(entity, true)?, cast_slice(elements))
    }

    /// The elements of an entity's buffer.
    pub fn buffer<T: Component>(&self, entity: Entity) -> Result<&[T]> {
        self.get_bytes(entity, self.id_for::<T>(entity, true)?).map(cast_slice)
    }

    /// An entity's buffer, for changing. It counts as changed.
    pub fn buffer_mut<T: Component>(&mut self, entity: Entity) -> Result<BufferWriter<'_, T>> {
        let component = self.id_for::<T>(entity, true)?;
        let place = self.place_mut(entity, component)?;
        let (header, store) = self.stores[component].header_mut(place);
        Ok(BufferWriter::new(header, store))
    }

    /// Replaces a singleton's value, or spawns an entity to hold it, and returns that entity.
    pub fn set_singleton<T: Component>(&mut self, value: T) -> Result<Entity> {
        let component = self.register::<T>()?;
        self.set_singleton_bytes(component, bytes_of(&value))
    }

    /// A singleton's value.
    pub fn singleton<T: Component>(&self) -> Result<&T> {
        self.get(self.holder_of::<T>()?)
    }

    /// A singleton's value, for writing. It counts as changed.
    pub fn singleton_mut<T: Component>(&mut self) -> Result<&mut T> {
        self.get_mut(self.holder_of::<T>()?)
    }

    pub(super) fn holder_of<T: Component>(&self) -> Result<Entity> {
        let holder =
            self.component_id::<T>().map(|component| self.singleton_entity(component)).transpose()?;
        holder.flatten().ok_or_else(|| error!(NotFound, "the singleton {} is not set", type_name::<T>()))
    }

    /// The id of `T` for reaching into `entity`, which must be a buffer exactly when `as_buffer` is.
    #[inline(always)]
    fn id_for<T: Component>(&self, entity: Entity, as_buffer: bool) -> Result<ComponentId> {
        let Some(component) = self.component_id::<T>() else {
            self.slot(entity)?;
            return Err(self.missing(entity, type_name::<T>()));
        };
        self.check_is_buffer(component, as_buffer)?;
        Ok(component)
    }

    #[inline(always)]
    pub(super) fn check_is_buffer(&self, component: ComponentId, expected: bool) -> Result<()> {
        let desc = &self.stores[component].desc;
        let is =
            if desc.buffer { "is a buffer, and not one value" } else { "is one value, and not a buffer" };
        ensure!(desc.buffer == expected, InvalidArgument, "'{}' {is}", desc.name);
        Ok(())
    }
}
