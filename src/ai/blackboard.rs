//! Keys and their values. An entity holds only the keys that have been set, by name, so they outlast any edit of a tree.

use std::fmt;

use bytemuck::{Zeroable, bytes_of};
use xxhash_rust::xxh3::xxh3_64;

use super::assets::KeyType;
use super::brains::{Brain, Brains};
use super::program::{Key, Library};
use crate::Result;
use crate::asset::names::{excerpt, nearest};
use crate::ecs::storage::Slot;
use crate::ecs::{Entity, World};
use crate::error::{ensure, error};
use crate::schema::{Storage, Vec3};

crate::component! {
    /// One key that has been set. Read and write it with [`World::key`] and [`World::set_key`].
    pub(super) struct BlackboardEntry [name("Tickstone.BlackboardEntry"), buffer, storage(Storage::Sparse)] {
        key: u64 [name("Key")],
        entity: Entity [name("Entity")],
        floats: Vec3 [name("Floats")],
        integer: i32 [name("Integer")],
    }
}

/// A hash of a key's name, with its type in the low three bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct KeyId(u64);

impl KeyId {
    pub fn named(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()) << 3)
    }

    pub fn of_type(self, kind: KeyType) -> Self {
        Self(self.0 & !7 | kind as u64)
    }

    pub fn has_name_of(self, other: Self) -> bool {
        (self.0 ^ other.0) >> 3 == 0
    }
}

/// What a key holds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum KeyValue {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vector(Vec3),
    Entity(Entity),
}

macro_rules! conversions {
    ($($variant:ident: $type:ty),*) => {$(
        impl From<$type> for KeyValue {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}
conversions!(Bool: bool, Int: i32, Float: f32, Vector: Vec3, Entity: Entity);

impl KeyValue {
    /// Its type.
    pub fn kind(self) -> KeyType {
        match self {
            Self::Bool(_) => KeyType::Bool,
            Self::Int(_) => KeyType::Int,
            Self::Float(_) => KeyType::Float,
            Self::Vector(_) => KeyType::Vector,
            Self::Entity(_) => KeyType::Entity,
        }
    }

    /// A `Bool`, `Int` or `Float` as a number, and zero for the others.
    pub fn number(self) -> f64 {
        match self {
            Self::Bool(value) => u8::from(value).into(),
            Self::Int(value) => value.into(),
            Self::Float(value) => value.into(),
            _ => 0.0,
        }
    }

    /// An `Entity`, and null for the others.
    pub fn entity(self) -> Entity {
        if let Self::Entity(entity) = self { entity } else { Entity::NULL }
    }

    pub(super) fn zero(kind: KeyType) -> Self {
        BlackboardEntry::zeroed().value(kind)
    }

    /// A number as a value of a type that holds numbers.
    pub(super) fn from_number(number: f64, kind: KeyType) -> Self {
        match kind {
            KeyType::Bool => Self::Bool(number > 0.0),
            KeyType::Int => Self::Int(libm::round(number) as i32),
            _ => Self::Float((number as f32).clamp(f32::MIN, f32::MAX)),
        }
    }

    /// The same value for a key of a type, if it fits.
    pub(super) fn as_kind(self, kind: KeyType) -> Option<Self> {
        match (self, kind) {
            (Self::Int(value), KeyType::Float) => Some(Self::Float(value as f32)),
            _ => (self.kind() == kind).then_some(self),
        }
    }

    fn is_finite(self) -> bool {
        <[f32; 3]>::from(BlackboardEntry::new(KeyId(0), self).floats).iter().all(|part| part.is_finite())
    }
}

impl fmt::Display for KeyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Vector(Vec3 { x, y, z }) => write!(f, "({x}, {y}, {z})"),
            Self::Entity(entity) => entity.fmt(f),
        }
    }
}

impl BlackboardEntry {
    fn new(id: KeyId, value: KeyValue) -> Self {
        let mut entry = Self { key: id.0, ..Self::zeroed() };
        match value {
            KeyValue::Bool(value) => entry.integer = value.into(),
            KeyValue::Int(value) => entry.integer = value,
            KeyValue::Float(value) => entry.floats.x = value,
            KeyValue::Vector(value) => entry.floats = value,
            KeyValue::Entity(value) => entry.entity = value,
        }
        entry
    }

    #[inline]
    fn value(&self, kind: KeyType) -> KeyValue {
        match kind {
            KeyType::Bool => KeyValue::Bool(self.integer != 0),
            KeyType::Int => KeyValue::Int(self.integer),
            KeyType::Float => KeyValue::Float(self.floats.x),
            KeyType::Vector => KeyValue::Vector(self.floats),
            KeyType::Entity => KeyValue::Entity(self.entity),
        }
    }
}

impl Brains {
    /// The entity whose blackboard has a brain's key.
    #[inline]
    pub(super) fn holder(&self, world: &World, entity: Entity, key: &Key) -> Entity {
        let brain = key.is_shared.then(|| world.read::<Brain>(entity, self.ids.brain)).flatten();
        brain.map(|brain| brain.squad).filter(|&squad| world.is_alive(squad)).unwrap_or(entity)
    }

    #[inline]
    fn entries<'a>(&'a self, world: &'a World, holder: Entity) -> &'a [BlackboardEntry] {
        match world.find(holder, self.ids.board) {
            Some(place) => bytemuck::cast_slice(world.stores[self.ids.board].value(place)),
            None => self.deferred.get(&holder).filter(|_| world.is_deferring()).map_or(&[], Vec::as_slice),
        }
    }

    #[inline]
    pub(super) fn read_key(&self, world: &World, entity: Entity, key: &Key) -> KeyValue {
        let entries = self.entries(world, self.holder(world, entity, key));
        let entry = entries.iter().find(|entry| entry.key == key.id.0);
        entry.map_or(key.default, |entry| entry.value(key.default.kind()))
    }

    /// Writes a value of the key's type, and wakes whoever observes a change.
    pub(super) fn write_key(
        &mut self,
        world: &mut World,
        library: &Library,
        entity: Entity,
        key: &Key,
        value: KeyValue,
    ) -> Result<()> {
        let (holder, entry) = (self.holder(world, entity, key), BlackboardEntry::new(key.id, value));
        let entries = self.entries(world, holder);
        let place = entries.iter().position(|other| other.key == entry.key);
        // The members of a squad may differ in their defaults, so a shared key always has an entry.
        let is_default =
            !key.is_shared && bytes_of(&entry) == bytes_of(&BlackboardEntry::new(key.id, key.default));
        if place.map_or(is_default, |place| bytes_of(&entries[place]) == bytes_of(&entry)) {
            return Ok(());
        }
        if world.find(holder, self.ids.board).is_some() {
            let mut entries = world.buffer_mut::<BlackboardEntry>(holder)?;
            match place {
                Some(place) if is_default => {
                    entries[place] = entries[entries.len() - 1];
                    entries.pop();
                }
                Some(place) => entries[place] = entry,
                None => entries.push(entry)?,
            }
        } else if world.is_deferring() {
            let entries = self.deferred.entry(holder).or_default();
            entries.retain(|other| other.key != entry.key);
            entries.push(entry);
            world.add_buffer(holder, entries)?;
        } else {
            // A block for one key would seldom be enough, and an outgrown one is kept.
            world.add_buffer(holder, &[entry; 2])?;
            world.buffer_mut::<BlackboardEntry>(holder)?.truncate(1);
        }
        if key.is_shared {
            self.wake_squad(world, library, holder, key.id);
        } else if key.is_observed {
            self.wake(world, entity);
        }
        Ok(())
    }

    /// The key that a name means on an entity: its brain's, or else that of any tree. Of those, the first that
    /// can hold `value` counts, and a shared one before others.
    fn declared<'a>(
        &self,
        world: &World,
        library: &'a Library,
        entity: Entity,
        name: &str,
        value: Option<KeyValue>,
    ) -> Result<&'a Key> {
        world.slot(entity)?;
        let (id, brain) = (KeyId::named(name), world.read::<Brain>(entity, self.ids.brain));
        let program = brain.and_then(|brain| library.of_asset(brain.asset));
        if let Some(key) = program.and_then(|program| program.key_named(id)) {
            return Ok(key);
        }
        let held = self.entries(world, entity);
        let fits = |key: &Key| match value {
            Some(value) => value.as_kind(key.default.kind()).is_some(),
            None => held.iter().any(|entry| entry.key == key.id.0),
        };
        let others = library.programs.iter().filter_map(|other| other.key_named(id));
        let others = others.filter(|key| key.is_shared || program.is_none());
        others.min_by_key(|key| (!fits(key), !key.is_shared)).ok_or_else(|| {
            let programs = program.map_or(&library.programs[..], std::slice::from_ref);
            let hint = nearest(name, programs.iter().flat_map(|it| &it.keys).map(|key| &*key.name));
            let subject =
                program.map_or("no tree has a".into(), |it| format!("the tree '{}' has no", it.name));
            error!(NotFound, "{subject} key '{}'{hint}", excerpt(name))
        })
    }
}

impl World {
    /// The value of a key on an entity's blackboard. A mirror's is that of the last tick.
    pub fn key(&self, entity: Entity, name: &str) -> Result<KeyValue> {
        let brains = self.brains()?;
        let key = brains.declared(self, Library::of(self.assets()), entity, name, None)?;
        Ok(brains.read_key(self, entity, key))
    }

    /// Writes a key of a brain, of a squad, or of an entity that will get a brain. A brain that observes the key
    /// reacts after the systems of this tick, or between ticks in the next.
    pub fn set_key(&mut self, entity: Entity, name: &str, value: impl Into<KeyValue>) -> Result<()> {
        let (assets, value) = (self.assets().clone(), value.into());
        self.with_brains(|brains, world| {
            let library = Library::of(&assets);
            let key = brains.declared(world, library, entity, name, Some(value))?;
            let (given, kind) = (value.kind(), key.default.kind());
            let value = value.as_kind(kind).ok_or_else(|| {
                error!(
                    InvalidArgument,
                    "the key '{name}' has the type {kind:?}, and cannot take this {given:?}"
                )
            })?;
            ensure!(
                value.is_finite(),
                InvalidArgument,
                "the key '{name}' cannot take {value}, which is not finite"
            );
            ensure!(
                key.mirror.is_none(),
                InvalidArgument,
                "the key '{name}' is a mirror; change what it mirrors"
            );
            ensure!(
                !key.is_shared || world.slot(entity)?.table != Slot::PENDING,
                InvalidState,
                "the key '{name}' is shared, and {entity} is not spawned until the query ends; set it then"
            );
            brains.write_key(world, library, entity, key, value)
        })
    }
}
