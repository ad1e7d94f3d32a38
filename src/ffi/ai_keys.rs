//! The keys of blackboards.

use std::ffi::c_char;

use super::ai::{TksAiCall, call_at};
use super::args::{out, slice, text};
use super::component::TksVec3;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ai::{KeyType, KeyValue};
use crate::ecs::Entity;
use crate::error::error;
use crate::schema::{AssetId, Vec3};

/// `integer` is 0 or 1.
pub const TKS_KEY_BOOL: u32 = 1;
/// `integer` is the number. A Float key takes one too.
pub const TKS_KEY_INT: u32 = 2;
/// `number` is the number.
pub const TKS_KEY_FLOAT: u32 = 3;
/// `vector` is a point or a direction.
pub const TKS_KEY_VECTOR: u32 = 4;
/// `entity` is an entity, or zero.
pub const TKS_KEY_ENTITY: u32 = 5;

const _: () = assert!(
    TKS_KEY_BOOL == KeyType::Bool as u32
        && TKS_KEY_INT == KeyType::Int as u32
        && TKS_KEY_FLOAT == KeyType::Float as u32
        && TKS_KEY_VECTOR == KeyType::Vector as u32
        && TKS_KEY_ENTITY == KeyType::Entity as u32
);

/// What a key holds. What its kind does not use is zero.
#[repr(C)]
pub struct TksKeyValue {
    /// A `TKS_KEY_` constant.
    pub kind: u32,
    pub integer: i32,
    pub number: f32,
    pub vector: TksVec3,
    pub entity: TksEntity,
}

impl TksKeyValue {
    fn new(value: KeyValue) -> Self {
        let vector = TksVec3 { x: 0.0, y: 0.0, z: 0.0 };
        let blank = Self { kind: value.kind() as u32, integer: 0, number: 0.0, vector, entity: 0 };
        match value {
            KeyValue::Bool(truth) => Self { integer: truth.into(), ..blank },
            KeyValue::Int(integer) => Self { integer, ..blank },
            KeyValue::Float(number) => Self { number, ..blank },
            KeyValue::Vector(Vec3 { x, y, z }) => Self { vector: TksVec3 { x, y, z }, ..blank },
            KeyValue::Entity(entity) => Self { entity: entity.to_bits(), ..blank },
        }
    }
}

unsafe fn value_at(value: *const TksKeyValue) -> Result<KeyValue> {
    let value = &unsafe { slice("value", value, 1) }?[0];
    Ok(match value.kind {
        TKS_KEY_BOOL => (value.integer != 0).into(),
        TKS_KEY_INT => value.integer.into(),
        TKS_KEY_FLOAT => value.number.into(),
        TKS_KEY_VECTOR => Vec3::new(value.vector.x, value.vector.y, value.vector.z).into(),
        TKS_KEY_ENTITY => Entity::from_bits(value.entity).into(),
        other => {
            return Err(error!(InvalidArgument, "`value.kind` is {other}, which is no TKS_KEY_ constant"));
        }
    })
}

/// The value of a key on an entity's blackboard. A mirror's is that of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_key_get(
    world: TksWorld,
    entity: TksEntity,
    name: *const c_char,
    length: usize,
    value: *mut TksKeyValue,
) -> TksStatus {
    with_world(world, |world| {
        let (name, out) = unsafe { (text("name", name, length)?, out("value", value)?) };
        out.write(TksKeyValue::new(world.key(Entity::from_bits(entity), name)?));
        Ok(())
    })
}

/// Writes a key of a brain, of a squad, or of an entity that will get a brain. A brain that observes the key reacts
/// after the systems of this tick, or between ticks in the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_key_set(
    world: TksWorld,
    entity: TksEntity,
    name: *const c_char,
    length: usize,
    value: *const TksKeyValue,
) -> TksStatus {
    with_world(world, |world| {
        let (name, value) = unsafe { (text("name", name, length)?, value_at(value)?) };
        world.set_key(Entity::from_bits(entity), name, value)
    })
}

/// What the AiValue with an id, in the object of a call, is now: a constant, or what its key or parameter holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_value_get(
    world: TksWorld,
    call: *const TksAiCall,
    id: u64,
    value: *mut TksKeyValue,
) -> TksStatus {
    with_world(world, |world| {
        let (call, out) = unsafe { (call_at(call)?, out("value", value)?) };
        out.write(TksKeyValue::new(world.ai_value(&call, AssetId(id))?));
        Ok(())
    })
}

/// Writes the key that such an AiValue names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_value_set(
    world: TksWorld,
    call: *const TksAiCall,
    id: u64,
    value: *const TksKeyValue,
) -> TksStatus {
    with_world(world, |world| {
        let (call, value) = unsafe { (call_at(call)?, value_at(value)?) };
        world.set_ai_value(&call, AssetId(id), value)
    })
}
