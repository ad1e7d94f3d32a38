//! Spawning, copying, linking and destroying entities.

use std::borrow::Cow;
use std::ffi::c_void;

use super::args::{copy_out, out, slice, slice_mut};
use super::component::TksComponent;
use super::status::TksStatus;
use super::view::same_layout;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::prefab::Copied;
use crate::ecs::structure::Value;
use crate::ecs::{ComponentId, Entity, World};

/// An entity: a generation in the high half and an index in the low half. Zero is null.
pub type TksEntity = u64;

/// A component with a value.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksValue {
    pub component: TksComponent,
    /// Zero.
    pub reserved: u32,
    /// The value, or a buffer's elements.
    pub data: *const c_void,
    /// In bytes. Zero gives the component's default.
    pub size: usize,
}

/// Reads values for a structural change. A caller may point into the world's own storage, which the change can
/// move, so they are copied: all but large ones that lie elsewhere.
unsafe fn with_values<R>(
    world: &mut World,
    values: *const TksValue,
    count: usize,
    change: impl FnOnce(&mut World, &[Value<'_>]) -> Result<R>,
) -> Result<R> {
    const FEW: usize = 16;
    const SMALL: usize = 512;
    let values = unsafe { slice("values", values, count) }?;
    let bytes_of = |value: &TksValue| unsafe { slice("values.data", value.data.cast::<u8>(), value.size) };
    if count <= FEW && values.iter().fold(0, |sum: usize, value| sum.saturating_add(value.size)) <= SMALL {
        let (mut room, mut copies) = ([0; SMALL], [(ComponentId(0), &[][..]); FEW]);
        let mut rest = &mut room[..];
        for (copy, value) in copies.iter_mut().zip(values) {
            let bytes = rest.split_off_mut(..value.size).expect("the sizes were added up");
            bytes.copy_from_slice(bytes_of(value)?);
            *copy = (ComponentId(value.component), bytes);
        }
        return change(world, &copies[..count]);
    }
    let keep = |value: &TksValue| {
        let bytes = bytes_of(value)?;
        let must_copy =
            bytes.len() <= 64 << 10 || world.stores.iter().any(|(_, store)| store.owns(bytes.as_ptr()));
        Ok(if must_copy { Cow::Owned(bytes.to_vec()) } else { Cow::Borrowed(bytes) })
    };
    let kept = values.iter().map(keep).collect::<Result<Vec<_>>>()?;
    change(
        world,
        &values
            .iter()
            .zip(&kept)
            .map(|(value, bytes)| (ComponentId(value.component), &**bytes))
            .collect::<Vec<_>>(),
    )
}

/// Spawns an entity with these components. Inside a query it is alive at once and gets them when the query ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_spawn(
    world: TksWorld,
    values: *const TksValue,
    value_count: usize,
    entity: *mut TksEntity,
) -> TksStatus {
    with_world(world, |world| {
        let out = unsafe { out("entity", entity) }?;
        out.write(unsafe { with_values(world, values, value_count, World::spawn_values) }?.to_bits());
        Ok(())
    })
}

/// Spawns `count` entities, and lists them in `entities` unless that is null. Each of `values` holds a value for
/// every entity, one value for all, or nothing for the default. Buffers and shared components take one for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_spawn_many(
    world: TksWorld,
    values: *const TksValue,
    value_count: usize,
    entities: *mut TksEntity,
    count: usize,
) -> TksStatus {
    with_world(world, |world| {
        let out = unsafe {
            slice_mut("entities", entities.cast::<Entity>(), if entities.is_null() { 0 } else { count })
        }?;
        let list = |spawned: &[Entity]| out.copy_from_slice(&spawned[..out.len()]);
        unsafe {
            with_values(world, values, value_count, |world, values| world.spawn_columns(count, values, list))
        }
    })
}

/// Adds several components as `tks_add` does, moving the entity at most once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_add_all(
    world: TksWorld,
    entity: TksEntity,
    values: *const TksValue,
    value_count: usize,
) -> TksStatus {
    let add = |world: &mut World, values: &[Value<'_>]| world.add_values(Entity::from_bits(entity), values);
    with_world(world, |world| unsafe { with_values(world, values, value_count, add) })
}

/// One entity of a copied tree. The tree's entries start at `tree_start`, and are sorted by `original`.
#[repr(C)]
pub struct TksCopied {
    pub original: TksEntity,
    pub copy: TksEntity,
    pub tree_start: usize,
    pub tree_size: usize,
}
same_layout!(TksCopied = Copied: original, copy, tree_start, tree_size);

/// Takes the trees that were instantiated since the last call and hold a component with
/// `TKS_COMPONENT_HOST_REFERENCES`, so that the host can point its own references to the copies. They last until
/// the next call that changes the world, or the next take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_take_copies(
    world: TksWorld,
    copies: *mut *const TksCopied,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let (copies, count) = unsafe { (out("copies", copies)?, out("count", count)?) };
        let taken = world.take_copies();
        copies.write(taken.as_ptr().cast());
        count.write(taken.len());
        Ok(())
    })
}

/// Fills `instances` with copies of `prefab` and its descendants, without `TKS_PREFAB`. References between the
/// copied entities point to the copies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_instantiate(
    world: TksWorld,
    prefab: TksEntity,
    instances: *mut TksEntity,
    count: usize,
) -> TksStatus {
    with_world(world, |world| {
        world.instantiate_many(Entity::from_bits(prefab), unsafe {
            slice_mut("instances", instances.cast(), count)
        }?)
    })
}

/// Destroys an entity and its descendants.
#[unsafe(no_mangle)]
pub extern "C" fn tks_destroy(world: TksWorld, entity: TksEntity) -> TksStatus {
    with_world(world, |world| world.destroy(Entity::from_bits(entity)))
}

/// Destroys those of `entities` that are alive, and their descendants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_destroy_many(
    world: TksWorld,
    entities: *const TksEntity,
    count: usize,
) -> TksStatus {
    with_world(world, |world| {
        let mut entities = Cow::Borrowed(unsafe { slice("entities", entities.cast::<Entity>(), count) }?);
        // The list may be a buffer of one of the entities in it.
        if world.stores.iter().any(|(_, store)| store.desc.buffer && store.owns(entities.as_ptr().cast())) {
            entities.to_mut();
        }
        world.destroy_many(&entities);
        Ok(())
    })
}

/// Sets `alive` to 1 if the entity exists, and otherwise to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_is_alive(world: TksWorld, entity: TksEntity, alive: *mut u8) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("alive", alive) }?.write(world.is_alive(Entity::from_bits(entity)).into());
        Ok(())
    })
}

/// Lists the components that an entity has, enabled or not. `count` is set even if `capacity` is too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_components_of(
    world: TksWorld,
    entity: TksEntity,
    components: *mut TksComponent,
    capacity: usize,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let found: Vec<_> = world.components_of(Entity::from_bits(entity))?.map(|id| id.0).collect();
        unsafe { copy_out("components", &found, components, capacity, count) }
    })
}

/// Makes `child` the last child of `parent`, or with zero a root.
#[unsafe(no_mangle)]
pub extern "C" fn tks_set_parent(world: TksWorld, child: TksEntity, parent: TksEntity) -> TksStatus {
    with_world(world, |world| world.set_parent(Entity::from_bits(child), Entity::from_bits(parent)))
}

/// Lists an entity's children in the order attached. `count` is set even if `capacity` is too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_children(
    world: TksWorld,
    parent: TksEntity,
    children: *mut TksEntity,
    capacity: usize,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let found: Vec<_> = world.children(Entity::from_bits(parent))?.map(Entity::to_bits).collect();
        unsafe { copy_out("children", &found, children, capacity, count) }
    })
}

/// Sets the position and rotation of each child that has a local one. Every phase of a frame ends with this.
#[unsafe(no_mangle)]
pub extern "C" fn tks_update_poses(world: TksWorld) -> TksStatus {
    with_world(world, |world| {
        world.update_poses();
        Ok(())
    })
}

/// Starts an entity's random stream for this tick. Systems that must not draw the same numbers use different
/// channels. Pass `state` to `tks_random_next`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_random(
    world: TksWorld,
    entity: TksEntity,
    channel: u32,
    state: *mut u64,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("state", state) }?.write(world.random(Entity::from_bits(entity), channel).state);
        Ok(())
    })
}

/// The next 64 bits of a random stream, which is SplitMix64; zero if `state` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_random_next(state: *mut u64) -> u64 {
    let Ok([state]) = (unsafe { slice_mut("state", state, 1) }) else { return 0 };
    let mut stream = crate::ecs::RandomStream { state: *state };
    let bits = stream.next_u64();
    *state = stream.state;
    bits
}
