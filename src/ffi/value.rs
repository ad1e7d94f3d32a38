//! One entity's components.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::args::{optional_out, out, slice, slice_mut};
use super::component::TksComponent;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::storage::copy_value;
use crate::ecs::{ComponentId, Entity, World};

/// The entity is gone, or lacks the component.
pub const TKS_ABSENT: u32 = 0;
/// The entity has the component.
pub const TKS_ENABLED: u32 = 1;
/// The entity has the component, disabled: it keeps its value, and queries pass it by.
pub const TKS_DISABLED: u32 = 2;

/// Reads a value for a change to the world. It is copied, because it may lie in storage that the change moves.
#[inline(always)]
unsafe fn with_copy<R>(
    value: *const c_void,
    size: usize,
    change: impl FnOnce(&[u8]) -> Result<R>,
) -> Result<R> {
    const SMALL: usize = 256;
    let bytes = unsafe { slice("value", value.cast::<u8>(), size) }?;
    let (mut small, large);
    change(if size <= SMALL {
        small = MaybeUninit::<[u8; SMALL]>::uninit();
        unsafe {
            copy_value(bytes.as_ptr(), small.as_mut_ptr().cast(), size);
            std::slice::from_raw_parts(small.as_ptr().cast(), size)
        }
    } else {
        large = bytes.to_vec();
        &large
    })
}

pub(super) fn state_of(world: &World, entity: TksEntity, component: TksComponent) -> Result<u32> {
    world.stores.get(ComponentId(component))?;
    let place = world.find(Entity::from_bits(entity), ComponentId(component));
    Ok(place.map_or(TKS_ABSENT, |place| if place.is_enabled() { TKS_ENABLED } else { TKS_DISABLED }))
}

/// Adds a component, or replaces and enables the one that the entity has. `value` is one value or a buffer's
/// elements, and a `size` of zero gives the default. Inside a query it waits for the query to end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_add(
    world: TksWorld,
    entity: TksEntity,
    component: TksComponent,
    value: *const c_void,
    size: usize,
) -> TksStatus {
    with_world(world, |world| unsafe {
        with_copy(value, size, |value| {
            world.add_bytes(Entity::from_bits(entity), ComponentId(component), value)
        })
    })
}

/// Removes a component, enabled or not. It is no error if the entity lacks it. Inside a query it waits.
#[unsafe(no_mangle)]
pub extern "C" fn tks_remove(world: TksWorld, entity: TksEntity, component: TksComponent) -> TksStatus {
    with_world(world, |world| world.remove_by_id(Entity::from_bits(entity), ComponentId(component)))
}

/// Enables a Toggle component, or with zero disables it. Inside a query it waits.
#[unsafe(no_mangle)]
pub extern "C" fn tks_set_enabled(
    world: TksWorld,
    entity: TksEntity,
    component: TksComponent,
    enabled: u8,
) -> TksStatus {
    with_world(world, |world| {
        world.set_enabled_by_id(Entity::from_bits(entity), ComponentId(component), enabled != 0)
    })
}

/// Sets `state` to `TKS_ABSENT`, `TKS_ENABLED` or `TKS_DISABLED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_has(
    world: TksWorld,
    entity: TksEntity,
    component: TksComponent,
    state: *mut u32,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("state", state) }?.write(state_of(world, entity, component)?);
        Ok(())
    })
}

/// Replaces a value that the entity has, and leaves it enabled or disabled. Only a shared value or a parent
/// waits for an open query.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_set(
    world: TksWorld,
    entity: TksEntity,
    component: TksComponent,
    value: *const c_void,
    size: usize,
) -> TksStatus {
    with_world(world, |world| unsafe {
        with_copy(value, size, |value| {
            world.set_bytes(Entity::from_bits(entity), ComponentId(component), value)
        })
    })
}

/// Points `value` at an entity's value or its buffer's elements, enabled or not. `size` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_get(
    world: TksWorld,
    entity: TksEntity,
    component: TksComponent,
    value: *mut *const c_void,
    size: *mut usize,
) -> TksStatus {
    with_world(world, |world| unsafe { lend_value(world, entity, component, value, size) })
}

#[inline(always)]
pub(super) unsafe fn lend_value(
    world: &World,
    entity: TksEntity,
    component: TksComponent,
    value: *mut *const c_void,
    size: *mut usize,
) -> Result<()> {
    let out = unsafe { out("value", value) }?;
    let bytes = world.get_bytes(Entity::from_bits(entity), ComponentId(component))?;
    out.write(bytes.as_ptr().cast());
    unsafe { optional_out(size) }.write(bytes.len());
    Ok(())
}

/// Like `tks_get`, for writing. The value counts as changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_get_mut(
    world: TksWorld,
    entity: TksEntity,
    component: TksComponent,
    value: *mut *mut c_void,
    size: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let out = unsafe { out("value", value) }?;
        let bytes = world.get_bytes_mut(Entity::from_bits(entity), ComponentId(component))?;
        out.write(bytes.as_mut_ptr().cast());
        unsafe { optional_out(size) }.write(bytes.len());
        Ok(())
    })
}

/// Copies the value of each of `count` entities into `values`, which holds `size` bytes. One that has none gets
/// the default. `found`, which may be null, receives a 1 or 0 for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_get_many(
    world: TksWorld,
    entities: *const TksEntity,
    count: usize,
    component: TksComponent,
    values: *mut c_void,
    size: usize,
    found: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        let entities = unsafe { slice("entities", entities.cast(), count) }?;
        let values = unsafe { slice_mut("values", values.cast(), size) }?;
        let found = (!found.is_null()).then(|| unsafe { slice_mut("found", found, count) }).transpose()?;
        world.get_many(entities, ComponentId(component), values, found).map(drop)
    })
}

/// Appends whole elements, `size` bytes in all, to an entity's buffer. Inside a query it waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_append(
    world: TksWorld,
    entity: TksEntity,
    component: TksComponent,
    value: *const c_void,
    size: usize,
) -> TksStatus {
    with_world(world, |world| unsafe {
        with_copy(value, size, |value| {
            world.append_bytes(Entity::from_bits(entity), ComponentId(component), value)
        })
    })
}

/// Replaces a singleton's value, or spawns an entity to hold it. `entity`, which may be null, receives that one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_set_singleton(
    world: TksWorld,
    component: TksComponent,
    value: *const c_void,
    size: usize,
    entity: *mut TksEntity,
) -> TksStatus {
    with_world(world, |world| unsafe {
        let holder =
            with_copy(value, size, |value| world.set_singleton_bytes(ComponentId(component), value))?;
        optional_out(entity).write(holder.to_bits());
        Ok(())
    })
}

/// Sets `entity` to the one that holds a singleton, or to zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_singleton_entity(
    world: TksWorld,
    component: TksComponent,
    entity: *mut TksEntity,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("entity", entity) }?
            .write(world.singleton_entity(ComponentId(component))?.unwrap_or_default().to_bits());
        Ok(())
    })
}
