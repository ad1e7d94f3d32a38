//! Attributes, tags and effects. An asset is named by its id.

use std::ffi::c_char;

use super::args::{copy_out, optional_out, out, text};
use super::entity::TksEntity;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::ability::Application;
use crate::ecs::Entity;
use crate::schema::AssetId;

/// The `ticks_left` of an infinite effect.
pub const TKS_FOREVER: u32 = 0xFFFFFFFF;

/// A lasting effect on an entity.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksEffectStatus {
    pub effect: u64,
    /// Who last applied it, or zero.
    pub source: TksEntity,
    pub stacks: u32,
    pub ticks_left: u32,
    /// The ticks that it had when it was last applied.
    pub duration: u32,
    /// Zero.
    pub reserved: u32,
}

/// Gives an entity the attributes of an AttributeSet at their first values, in place of any that it has. It can then be
/// the target of effects.
#[unsafe(no_mangle)]
pub extern "C" fn tks_attributes_give(world: TksWorld, entity: TksEntity, set: u64) -> TksStatus {
    with_world(world, |world| world.give_attributes(Entity::from_bits(entity), AssetId(set)))
}

/// An attribute's current value and its base value. Either output may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_attribute_get(
    world: TksWorld,
    entity: TksEntity,
    name: *const c_char,
    length: usize,
    current: *mut f32,
    base_value: *mut f32,
) -> TksStatus {
    with_world(world, |world| {
        let reading = world.attribute(Entity::from_bits(entity), unsafe { text("name", name, length) }?)?;
        unsafe { optional_out(current) }.write(reading.current);
        unsafe { optional_out(base_value) }.write(reading.base);
        Ok(())
    })
}

/// Sets an attribute's base value at once, within its limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_attribute_set(
    world: TksWorld,
    entity: TksEntity,
    name: *const c_char,
    length: usize,
    base_value: f32,
) -> TksStatus {
    with_world(world, |world| {
        world.set_attribute(Entity::from_bits(entity), unsafe { text("name", name, length) }?, base_value)
    })
}

/// Sets `has` to 1 if an entity has a tag, or one below it, from any source, and otherwise to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_tag_has(
    world: TksWorld,
    entity: TksEntity,
    tag: *const c_char,
    length: usize,
    has: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        unsafe {
            out("has", has)?.write(world.has_tag(Entity::from_bits(entity), text("tag", tag, length)?).into())
        };
        Ok(())
    })
}

/// The same for the `Tags` of an effect or an ability.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_is_tagged(
    world: TksWorld,
    asset: u64,
    tag: *const c_char,
    length: usize,
    has: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        unsafe {
            out("has", has)?.write(world.is_asset_tagged(AssetId(asset), text("tag", tag, length)?).into())
        };
        Ok(())
    })
}

/// Gives an entity a tag until it is removed. Giving it again does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_tag_add(
    world: TksWorld,
    entity: TksEntity,
    tag: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.add_tag(Entity::from_bits(entity), unsafe { text("tag", tag, length) }?))
}

/// Takes away exactly this given tag, if the entity has it. Granted ones stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_tag_remove(
    world: TksWorld,
    entity: TksEntity,
    tag: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| {
        world.remove_tag(Entity::from_bits(entity), unsafe { text("tag", tag, length) }?)
    })
}

/// Queues an effect, to be applied after the tick's systems or by `tks_abilities_next`. `source` may be zero. Curves are
/// read at `level`, and `value` is that of Caller magnitudes. A client affects only the entities that it predicts.
#[unsafe(no_mangle)]
pub extern "C" fn tks_effect_apply(
    world: TksWorld,
    target: TksEntity,
    effect: u64,
    source: TksEntity,
    level: f32,
    value: f32,
) -> TksStatus {
    let application = Application { source: Entity::from_bits(source), level, value };
    with_world(world, |world| world.apply_effect(Entity::from_bits(target), AssetId(effect), application))
}

/// Queues the removal of so many stacks of an effect, oldest first, or with zero of all.
#[unsafe(no_mangle)]
pub extern "C" fn tks_effect_remove(
    world: TksWorld,
    target: TksEntity,
    effect: u64,
    stacks: u32,
) -> TksStatus {
    with_world(world, |world| world.remove_effect(Entity::from_bits(target), AssetId(effect), stacks))
}

/// Queues the removal of every effect that has a tag, or one below it, in its `Tags` or `Grants`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_effect_dispel(
    world: TksWorld,
    target: TksEntity,
    tag: *const c_char,
    length: usize,
) -> TksStatus {
    with_world(world, |world| world.dispel(Entity::from_bits(target), unsafe { text("tag", tag, length) }?))
}

/// The lasting effects on an entity, oldest first. There are at most 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_effects_on(
    world: TksWorld,
    entity: TksEntity,
    effects: *mut TksEffectStatus,
    capacity: usize,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let all = world.effects_on(Entity::from_bits(entity)).map(|own| TksEffectStatus {
            effect: own.effect.0,
            source: own.source.to_bits(),
            stacks: own.stacks,
            ticks_left: own.ticks_left.unwrap_or(TKS_FOREVER),
            duration: own.duration,
            reserved: 0,
        });
        unsafe {
            copy_out("effects", &all.collect::<smallvec::SmallVec<[_; 16]>>(), effects, capacity, count)
        }
    })
}
