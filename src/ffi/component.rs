//! Describing and registering component types.

use std::ffi::{c_char, c_void};

use super::args::{self, TksText, check_flags, descs, or_default, out, slice, text, texts};
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::ComponentId;
use crate::error::{ensure, error};
use crate::schema::field::MAX_DEPTH;
use crate::schema::{ComponentDesc, Elements, Field, FieldKind, Scalar, Storage};

/// The most fields in one description, nested ones included.
const MAX_FIELDS: usize = 65_536;

/// A component type of one world, from 1.
pub type TksComponent = u32;

/// Where an entity is, in world space: a `TksVec3`.
pub const TKS_POSITION: u32 = 1;
/// How an entity is turned, in world space: a `TksQuat`.
pub const TKS_ROTATION: u32 = 2;
/// Units per second: a `TksVec3`. It is data only; a system applies it.
pub const TKS_VELOCITY: u32 = 3;
/// Where a child is in its parent's space: a `TksVec3`.
pub const TKS_LOCAL_POSITION: u32 = 4;
/// How a child is turned in its parent's space: a `TksQuat`.
pub const TKS_LOCAL_ROTATION: u32 = 5;
/// An entity's parent: a `TksEntity`. Queries can only read it.
pub const TKS_PARENT: u32 = 6;
/// The tag of a template and its descendants. Queries that do not name it skip them.
pub const TKS_PREFAB: u32 = 7;
/// A `uint64_t` that keys an entity's random streams in place of its id.
pub const TKS_RANDOM_KEY: u32 = 8;
/// A `TksClient`: the client that owns the entity, or zero. It is replicated with every entity.
pub const TKS_OWNER: u32 = 9;
/// Two `uint64_t`: the `tks_level_id` of the entity's level, and its stable id if it was placed there. It is
/// replicated with every entity.
pub const TKS_IN_LEVEL: u32 = 10;
/// A `uint32_t` to add one to when the entity jumps, so that it is not shown on its way. It is replicated with a pose.
pub const TKS_TELEPORT: u32 = 11;
/// A `float`: the radius around the entity's position that its owner sees. Zero is the server's view distance.
pub const TKS_VIEWER: u32 = 12;
/// A tag that a client gives the entities that come from the server and that it does not predict.
pub const TKS_REMOTE: u32 = 13;
/// A `TksVec3` and a `TksQuat`: where to draw the entity in this frame.
pub const TKS_DISPLAY_POSE: u32 = 14;
/// A `TksPhysicsCollider`.
pub const TKS_PHYSICS_COLLIDER: u32 = 15;
/// A `TksPhysicsBody`.
pub const TKS_PHYSICS_BODY: u32 = 16;
/// A `TksVec3`: the axis about which a body turns, times radians per second.
pub const TKS_ANGULAR_VELOCITY: u32 = 17;
/// A `TksPhysicsJoint`.
pub const TKS_PHYSICS_JOINT: u32 = 18;
/// A `TksCharacterMotor`.
pub const TKS_CHARACTER_MOTOR: u32 = 19;
/// A tag that keeps the past poses of the entity's collider, for queries with `TKS_FILTER_REWIND`.
pub const TKS_HITBOX: u32 = 20;
/// A `TksPhysicsSettings`, which is a singleton.
pub const TKS_PHYSICS_SETTINGS: u32 = 21;
/// An entity's attributes. This and the next four are for replicators and queries; only the library reads or writes them.
pub const TKS_ATTRIBUTE_STATE: u32 = 22;
/// The effects that last on an entity.
pub const TKS_EFFECT_STATE: u32 = 23;
/// An entity's abilities and recent cues.
pub const TKS_ABILITY_STATE: u32 = 24;
/// The tags that the game has given an entity.
pub const TKS_TAG_STATE: u32 = 25;
/// A projectile in flight. It starts with the id of its asset, its source and its target, of 8 bytes each.
pub const TKS_PROJECTILE_STATE: u32 = 26;

const _: () = assert!(
    TKS_POSITION == ComponentId::POSITION.0
        && TKS_ROTATION == ComponentId::ROTATION.0
        && TKS_VELOCITY == ComponentId::VELOCITY.0
        && TKS_LOCAL_POSITION == ComponentId::LOCAL_POSITION.0
        && TKS_LOCAL_ROTATION == ComponentId::LOCAL_ROTATION.0
        && TKS_PARENT == ComponentId::PARENT.0
        && TKS_PREFAB == ComponentId::PREFAB.0
        && TKS_RANDOM_KEY == ComponentId::RANDOM_KEY.0
        && TKS_OWNER == ComponentId::OWNER.0
        && TKS_IN_LEVEL == ComponentId::IN_LEVEL.0
        && TKS_TELEPORT == ComponentId::TELEPORT.0
        && TKS_VIEWER == ComponentId::VIEWER.0
        && TKS_REMOTE == ComponentId::REMOTE.0
        && TKS_DISPLAY_POSE == ComponentId::DISPLAY_POSE.0
        && TKS_PHYSICS_COLLIDER == ComponentId::PHYSICS_COLLIDER.0
        && TKS_PHYSICS_BODY == ComponentId::PHYSICS_BODY.0
        && TKS_ANGULAR_VELOCITY == ComponentId::ANGULAR_VELOCITY.0
        && TKS_PHYSICS_JOINT == ComponentId::PHYSICS_JOINT.0
        && TKS_CHARACTER_MOTOR == ComponentId::CHARACTER_MOTOR.0
        && TKS_HITBOX == ComponentId::HITBOX.0
        && TKS_PHYSICS_SETTINGS == ComponentId::PHYSICS_SETTINGS.0
        && TKS_ATTRIBUTE_STATE == ComponentId::ATTRIBUTE_STATE.0
        && TKS_EFFECT_STATE == ComponentId::EFFECT_STATE.0
        && TKS_ABILITY_STATE == ComponentId::ABILITY_STATE.0
        && TKS_TAG_STATE == ComponentId::TAG_STATE.0
        && TKS_PROJECTILE_STATE == ComponentId::PROJECTILE_STATE.0
);

/// A point or direction.
#[allow(dead_code)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl From<crate::schema::Vec3> for TksVec3 {
    fn from(crate::schema::Vec3 { x, y, z }: crate::schema::Vec3) -> Self {
        Self { x, y, z }
    }
}

/// A rotation.
#[allow(dead_code)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// A column of a table: the fastest to iterate. Adding or removing it moves the entity.
pub const TKS_STORAGE_TABLE: u32 = 0;
/// A column and a bit per row. After the first add, adding, removing, enabling and disabling flip the bit.
pub const TKS_STORAGE_TOGGLE: u32 = 1;
/// A sparse set, for components that are rare or large.
pub const TKS_STORAGE_SPARSE: u32 = 2;
/// One value for a whole table: entities are grouped by it, and queries can filter on it.
pub const TKS_STORAGE_SHARED: u32 = 3;
/// A sparse component that at most one entity holds.
pub const TKS_STORAGE_SINGLETON: u32 = 4;

/// Each entity holds a growable list of values instead of one.
pub const TKS_COMPONENT_BUFFER: u32 = 1;
/// The host keeps its values in its own section of a save. Saves and hashes hold only which entities have it.
pub const TKS_COMPONENT_HOST_SAVED: u32 = 2;
/// The host keeps entity references for it, and calls `tks_take_copies` after one is instantiated.
pub const TKS_COMPONENT_HOST_REFERENCES: u32 = 4;

/// One byte: zero is false.
pub const TKS_KIND_BOOL: u32 = 1;
pub const TKS_KIND_I8: u32 = 2;
pub const TKS_KIND_U8: u32 = 3;
pub const TKS_KIND_I16: u32 = 4;
pub const TKS_KIND_U16: u32 = 5;
pub const TKS_KIND_I32: u32 = 6;
pub const TKS_KIND_U32: u32 = 7;
pub const TKS_KIND_I64: u32 = 8;
pub const TKS_KIND_U64: u32 = 9;
pub const TKS_KIND_F32: u32 = 10;
pub const TKS_KIND_F64: u32 = 11;
pub const TKS_KIND_VEC2: u32 = 12;
pub const TKS_KIND_VEC3: u32 = 13;
pub const TKS_KIND_VEC4: u32 = 14;
pub const TKS_KIND_QUAT: u32 = 15;
/// A `TksEntity`.
pub const TKS_KIND_ENTITY: u32 = 16;
/// The 64-bit id of an asset.
pub const TKS_KIND_ASSET: u32 = 17;
/// The nested `fields`, with offsets from the start of this one.
pub const TKS_KIND_STRUCT: u32 = 18;
/// A `uint32_t` length, then room for `capacity` bytes of UTF-8.
pub const TKS_KIND_STRING: u32 = 19;
/// A `uint32_t` count, then room for `capacity` elements. The one entry of `fields` gives their kind.
pub const TKS_KIND_LIST: u32 = 20;
/// Exactly `capacity` elements. The one entry of `fields` gives their kind.
pub const TKS_KIND_ARRAY: u32 = 21;

/// The field is replicated, with everything nested in it.
pub const TKS_FIELD_NETWORKED: u32 = 1;
/// Saves, hashes and replication leave the field out.
pub const TKS_FIELD_TRANSIENT: u32 = 2;
/// The field is an enumeration, stored as the integer that its kind names.
pub const TKS_FIELD_ENUM: u32 = 4;
/// The field is replicated to the entity's owner alone, and others read zero. It implies `TKS_FIELD_NETWORKED`.
pub const TKS_FIELD_OWNER_ONLY: u32 = 8;

/// One field of a component or of a nested struct, or the elements of a list or array.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksFieldDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_FIELD_` flags.
    pub flags: u32,
    /// The name that saves and peers match it by. Elements need none.
    pub name: TksText,
    /// A `TKS_KIND_` value.
    pub kind: u32,
    /// Bytes from the start of what contains it. For elements, that is the first one's; in a list the default is 4.
    pub offset: u32,
    /// Steps per unit at which its floats are sent. Zero takes the containing field's, or else sends them exactly.
    pub accuracy: u32,
    /// For a string, list or array.
    pub capacity: u32,
    /// For a list or array, the bytes from one element to the next. The default is the element's extent.
    pub stride: u32,
    /// Zero.
    pub reserved: u32,
    /// For a struct, list or array.
    pub fields: *const TksFieldDesc,
    pub field_count: usize,
    /// Names that it had in older saves.
    pub former_names: *const TksText,
    pub former_name_count: usize,
}

/// A component type.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksComponentDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_COMPONENT_` flags.
    pub flags: u32,
    /// The stable name that saves and peers match it by.
    pub name: TksText,
    /// The bytes in a value, or in one element of a buffer, up to 2 MiB. Zero makes a tag.
    pub value_size: u32,
    /// A power of two up to 64, or 16 for a buffer. The default is the largest, up to 16, that divides the size.
    pub value_align: u32,
    /// A `TKS_STORAGE_` value.
    pub storage: u32,
    /// Zero.
    pub reserved: u32,
    /// With no fields, the whole value counts as plain bytes, padding included.
    pub fields: *const TksFieldDesc,
    pub field_count: usize,
    /// The value that it starts with when none is given. Null means all zero.
    pub default_value: *const c_void,
    /// Names that it had in older saves.
    pub former_names: *const TksText,
    pub former_name_count: usize,
}

/// Reads nested descriptions, which may point back at themselves.
struct FieldReader {
    room: usize,
}

impl FieldReader {
    unsafe fn fields(
        &mut self,
        fields: *const TksFieldDesc,
        count: usize,
        depth: usize,
    ) -> Result<Vec<Field>> {
        ensure!(depth <= MAX_DEPTH, LimitReached, "it nests more than {MAX_DEPTH} deep");
        self.room = self
            .room
            .checked_sub(count)
            .ok_or_else(|| error!(LimitReached, "it has more than {MAX_FIELDS} fields"))?;
        let read = |desc: TksFieldDesc| {
            let name = unsafe { desc.name.read("name") }?;
            unsafe { self.field(name, &desc, depth) }
                .map_err(|error| error.within(format_args!("field '{name}'")))
        };
        unsafe { descs("fields", fields, count) }?.into_iter().map(read).collect()
    }

    unsafe fn field(&mut self, name: &str, desc: &TksFieldDesc, depth: usize) -> Result<Field> {
        check_flags(
            "flags",
            desc.flags,
            TKS_FIELD_NETWORKED | TKS_FIELD_OWNER_ONLY | TKS_FIELD_TRANSIENT | TKS_FIELD_ENUM,
        )?;
        let kind = match (unsafe { self.kind(desc, depth) }?, desc.flags & TKS_FIELD_ENUM != 0) {
            (kind, false) => kind,
            (FieldKind::Scalar(scalar), true) => FieldKind::Enum(scalar),
            _ => return Err(error!(InvalidArgument, "an enum must be stored as an integer")),
        };
        let mut field = Field::new(name, kind, desc.offset as usize).accuracy(desc.accuracy);
        field.owner_only = desc.flags & TKS_FIELD_OWNER_ONLY != 0;
        field.networked = desc.flags & TKS_FIELD_NETWORKED != 0 || field.owner_only;
        field.transient = desc.flags & TKS_FIELD_TRANSIENT != 0;
        field.former_names = unsafe { texts("former_names", desc.former_names, desc.former_name_count) }?;
        Ok(field)
    }

    unsafe fn kind(&mut self, desc: &TksFieldDesc, depth: usize) -> Result<FieldKind> {
        Ok(match desc.kind {
            TKS_KIND_BOOL => FieldKind::Scalar(Scalar::Bool),
            TKS_KIND_I8 => FieldKind::Scalar(Scalar::I8),
            TKS_KIND_U8 => FieldKind::Scalar(Scalar::U8),
            TKS_KIND_I16 => FieldKind::Scalar(Scalar::I16),
            TKS_KIND_U16 => FieldKind::Scalar(Scalar::U16),
            TKS_KIND_I32 => FieldKind::Scalar(Scalar::I32),
            TKS_KIND_U32 => FieldKind::Scalar(Scalar::U32),
            TKS_KIND_I64 => FieldKind::Scalar(Scalar::I64),
            TKS_KIND_U64 => FieldKind::Scalar(Scalar::U64),
            TKS_KIND_F32 => FieldKind::Scalar(Scalar::F32),
            TKS_KIND_F64 => FieldKind::Scalar(Scalar::F64),
            TKS_KIND_VEC2 => FieldKind::Vec2,
            TKS_KIND_VEC3 => FieldKind::Vec3,
            TKS_KIND_VEC4 => FieldKind::Vec4,
            TKS_KIND_QUAT => FieldKind::Quat,
            TKS_KIND_ENTITY => FieldKind::Entity,
            TKS_KIND_ASSET => FieldKind::Asset,
            TKS_KIND_STRUCT => {
                FieldKind::Struct(unsafe { self.fields(desc.fields, desc.field_count, depth + 1) }?)
            }
            TKS_KIND_STRING => FieldKind::String(desc.capacity as usize),
            TKS_KIND_LIST => FieldKind::List(unsafe { self.elements(desc, size_of::<u32>(), depth) }?),
            TKS_KIND_ARRAY => FieldKind::Array(unsafe { self.elements(desc, 0, depth) }?),
            kind => return Err(error!(InvalidArgument, "{kind} is no TKS_KIND_ value")),
        })
    }

    unsafe fn elements(&mut self, desc: &TksFieldDesc, first: usize, depth: usize) -> Result<Box<Elements>> {
        let count = desc.field_count;
        ensure!(
            count == 1,
            InvalidArgument,
            "`fields` must hold one description of the elements, not {count}"
        );
        let Field { kind, offset, .. } = unsafe { self.fields(desc.fields, 1, depth + 1) }?.remove(0);
        let stride = or_default(desc.stride as usize, kind.extent());
        Ok(Box::new(Elements {
            kind,
            first: or_default(offset, first),
            stride,
            capacity: desc.capacity as usize,
        }))
    }
}

/// Reads a caller's description of a component, or of anything else that has fields.
pub(super) unsafe fn read_component(desc: *const TksComponentDesc) -> Result<ComponentDesc> {
    let desc = unsafe { args::desc("desc", desc) }?;
    let name = unsafe { desc.name.read("desc.name") }?;
    let read = || {
        check_flags(
            "flags",
            desc.flags,
            TKS_COMPONENT_BUFFER | TKS_COMPONENT_HOST_SAVED | TKS_COMPONENT_HOST_REFERENCES,
        )?;
        let size = desc.value_size as usize;
        let align = or_default(
            desc.value_align as usize,
            if size == 0 { 1 } else { 1 << size.trailing_zeros().min(4) },
        );
        let mut component = ComponentDesc::new(name, size, align).storage(match desc.storage {
            TKS_STORAGE_TABLE => Storage::Table,
            TKS_STORAGE_TOGGLE => Storage::Toggle,
            TKS_STORAGE_SPARSE => Storage::Sparse,
            TKS_STORAGE_SHARED => Storage::Shared,
            TKS_STORAGE_SINGLETON => Storage::Singleton,
            storage => return Err(error!(InvalidArgument, "{storage} is no TKS_STORAGE_ value")),
        });
        component.buffer = desc.flags & TKS_COMPONENT_BUFFER != 0;
        component.host_saved = desc.flags & TKS_COMPONENT_HOST_SAVED != 0;
        component.host_references = desc.flags & TKS_COMPONENT_HOST_REFERENCES != 0;
        component.fields =
            unsafe { FieldReader { room: MAX_FIELDS }.fields(desc.fields, desc.field_count, 0) }?;
        component.former_names = unsafe { texts("former_names", desc.former_names, desc.former_name_count) }?;
        if !desc.default_value.is_null() && size <= crate::schema::MAX_COMPONENT_SIZE {
            component.default =
                unsafe { slice("default_value", desc.default_value.cast::<u8>(), size) }?.to_vec();
        }
        Ok(component)
    };
    read().map_err(|error| error.within(format_args!("component '{name}'")))
}

/// Registers a component type. Registering the same description again gives the same id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_component_register(
    world: TksWorld,
    desc: *const TksComponentDesc,
    component: *mut TksComponent,
) -> TksStatus {
    with_world(world, |world| {
        let (desc, out) = unsafe { (read_component(desc)?, out("component", component)?) };
        world.register_component(desc).map(|id| out.write(id.0))
    })
}

/// Finds the component with this stable name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_component_find(
    world: TksWorld,
    name: *const c_char,
    length: usize,
    component: *mut TksComponent,
) -> TksStatus {
    with_world(world, |world| {
        let (name, out) = unsafe { (text("name", name, length)?, out("component", component)?) };
        out.write(
            world.find_component(name).ok_or_else(|| error!(NotFound, "no component is named '{name}'"))?.0,
        );
        Ok(())
    })
}

/// A component's stable name, which lasts as long as the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_component_name(
    world: TksWorld,
    component: TksComponent,
    name: *mut TksText,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("name", name) }?
            .write(TksText::new(&world.component_desc(ComponentId(component))?.name));
        Ok(())
    })
}
