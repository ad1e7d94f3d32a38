//! What brains know of the world: the components that trees name, mirrored keys, and who is near.

use std::collections::BTreeSet;

use bytemuck::pod_read_unaligned;

use super::assets::KeyType;
use super::blackboard::KeyValue;
use super::brains::Brains;
use super::program::{Library, Mirror, Path, PathIndex};
use crate::asset::names::{nearest, same};
use crate::ecs::{ComponentId, Entity, World};
use crate::error::error;
use crate::schema::{AssetId, FieldKind, Scalar, Vec3};
use crate::{Error, Result};

/// What a path means in one world.
#[derive(Clone)]
pub(super) enum Binding {
    /// No such component is registered, which Rust's are only at their first use.
    Unknown,
    Faulty(String),
    /// With the offset and kind of the field, if the path has one.
    Found(ComponentId, Option<(usize, FieldKind)>),
}

#[derive(Default)]
pub(super) struct Senses {
    /// The brains with keys that can change by themselves.
    sensing: BTreeSet<Entity>,
    /// The brains that wait for an ability to end, and the bits of its id.
    casting: BTreeSet<(Entity, u64)>,
    pub bindings: Vec<Binding>,
    /// How many components the world had when they were made.
    components: usize,
    /// For each path that has been searched in this tick, its entities in order of x.
    nearby: Vec<(bool, Vec<(Vec3, Entity)>)>,
    complaints: Vec<String>,
    /// A fault that the frame has yet to return.
    pub failure: Option<Error>,
}

impl Senses {
    pub fn enlist(&mut self, entity: Entity, senses: bool) {
        if senses {
            self.sensing.insert(entity)
        } else {
            self.sensing.remove(&entity)
        };
    }

    pub fn await_ability(&mut self, entity: Entity, ability: AssetId, waits: bool) {
        if waits {
            self.casting.insert((entity, ability.0))
        } else {
            self.casting.remove(&(entity, ability.0))
        };
    }

    pub fn forget_brains(&mut self) {
        self.casting.clear();
        self.sensing.clear();
    }

    pub fn forget_bindings(&mut self) {
        self.components = 0;
        self.complaints.clear();
    }

    /// Has the frame return a fault, once for each set of assets.
    pub fn complain(&mut self, message: String) {
        const MOST: usize = 100;
        if self.complaints.len() < MOST && !self.complaints.contains(&message) {
            log::error!("{message}");
            self.failure.get_or_insert_with(|| error!(InvalidArgument, "{message}"));
            self.complaints.push(message);
        }
    }

    fn bind_all(&mut self, world: &World, library: &Library) {
        let count = world.stores.iter().len();
        let known = std::mem::replace(&mut self.components, count);
        if known == count {
            return;
        }
        self.bindings = library.paths.iter().map(|path| bind(world, path)).collect();
        self.nearby.resize_with(library.paths.len(), Default::default);
        for program in &library.programs {
            for &path in &program.paths {
                match &self.bindings[path] {
                    Binding::Faulty(cause) => self.complain(format!("the tree '{}': {cause}", program.name)),
                    Binding::Unknown if known == 0 => log::warn!(
                        "the tree '{}' names '{}', but no such component is registered yet",
                        program.name,
                        library.paths[path].text
                    ),
                    _ => {}
                }
            }
        }
    }

    /// Nothing if the entity lacks the component.
    pub fn field(&self, world: &World, path: PathIndex, entity: Entity, wanted: KeyType) -> Option<KeyValue> {
        let Binding::Found(component, Some((offset, kind))) = self.bindings.get(path)? else { return None };
        let place = world.find(entity, *component).filter(|place| place.is_enabled())?;
        let bytes = &world.stores[*component].value(place)[*offset..][..kind.extent()];
        Some(match kind {
            FieldKind::Scalar(scalar) | FieldKind::Enum(scalar) => {
                let number = number(*scalar, bytes);
                KeyValue::from_number(if wanted == KeyType::Bool { number.abs() } else { number }, wanted)
            }
            FieldKind::Vec3 => KeyValue::Vector(pod_read_unaligned(bytes)),
            _ => KeyValue::Entity(pod_read_unaligned(bytes)),
        })
    }

    /// The entities of a path whose x is within `radius` of a point's, as they were when first sought in this tick.
    pub fn strip(&mut self, world: &World, path: PathIndex, point: Vec3, radius: f32) -> &[(Vec3, Entity)] {
        let Some(&Binding::Found(component, _)) = self.bindings.get(path) else { return &[] };
        let (is_current, list) = &mut self.nearby[path];
        if !std::mem::replace(is_current, true) {
            let store = &world.stores[component];
            let tables = (0..world.tables.id_bound() as u32).map(|table| table as _);
            let tables = tables.filter(|&table| !store.is_sparse() && store.column(table).is_some());
            let holders = tables.flat_map(|table| &world.tables[table].entities).chain(store.members());
            let counts = |it: &&Entity| {
                world.has_by_id(**it, component) && !world.has_by_id(**it, ComponentId::PREFAB)
            };
            list.clear();
            list.extend(
                holders.filter(counts).filter_map(|&entity| Some((position(world, entity)?, entity))),
            );
            list.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        }
        let rest = &list[list.partition_point(|it| it.0.x < point.x - radius)..];
        &rest[..rest.partition_point(|it| it.0.x <= point.x + radius)]
    }

    pub fn heap_bytes(&self) -> usize {
        let nearby: usize = self.nearby.iter().map(|(_, list)| list.capacity()).sum();
        (2 * self.sensing.len() + 4 * self.casting.len()) * size_of::<Entity>()
            + nearby * size_of::<(Vec3, Entity)>()
    }
}

/// Nothing unless it has a finite one.
pub(super) fn position(world: &World, entity: Entity) -> Option<Vec3> {
    world.read::<Vec3>(entity, ComponentId::POSITION).filter(|point| point.dot(*point).is_finite())
}

fn number(scalar: Scalar, bytes: &[u8]) -> f64 {
    let mut wide = [0; 8];
    wide[..bytes.len()].copy_from_slice(bytes);
    let (bits, spare) = (u64::from_le_bytes(wide), 64 - 8 * bytes.len());
    match scalar {
        Scalar::Bool => u8::from(bits != 0).into(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits),
        _ if scalar.is_signed() => ((bits << spare) as i64 >> spare) as f64,
        _ => bits as f64,
    }
}

/// The component with this full name, or else the only one whose name ends with it.
fn component_named(world: &World, name: &str) -> Result<Option<ComponentId>, String> {
    let ends_so = |full: &str| full.strip_suffix(name).is_some_and(|start| start.ends_with(['.', ':', '+']));
    let mut found = world.stores.iter().filter(|(_, store)| ends_so(&store.desc.name));
    match (world.find_component(name), found.next(), found.next()) {
        (None, Some((_, a)), Some((_, b))) => {
            Err(format!("'{name}' could be '{}' or '{}'; give the full name", a.desc.name, b.desc.name))
        }
        (exact, first, _) => Ok(exact.or(first.map(|(id, _)| id))),
    }
}

fn bind(world: &World, path: &Path) -> Binding {
    let text = &*path.text;
    let Some(wanted) = path.field else {
        let found = component_named(world, text);
        return found
            .map_or_else(Binding::Faulty, |it| it.map_or(Binding::Unknown, |id| Binding::Found(id, None)));
    };
    // Both a component's name and the way to a field may have dots.
    for (dot, _) in text.rmatch_indices('.') {
        let found = component_named(world, &text[..dot]).and_then(|component| {
            component.map(|id| field_of(world, id, &text[dot + 1..], wanted).map(|it| (id, it))).transpose()
        });
        match found {
            Ok(Some((component, field))) => return Binding::Found(component, Some(field)),
            Ok(None) => {}
            Err(cause) => return Binding::Faulty(format!("it cannot read '{text}': {cause}")),
        }
    }
    Binding::Unknown
}

fn field_of(
    world: &World,
    component: ComponentId,
    way: &str,
    wanted: KeyType,
) -> Result<(usize, FieldKind), String> {
    let desc = &world.stores[component].desc;
    if desc.buffer {
        return Err(format!("'{}' is a buffer", desc.name));
    }
    let (mut offset, mut kind) = (0, FieldKind::Struct(desc.fields.clone()));
    for name in way.split('.') {
        let fields = if let FieldKind::Struct(fields) = &kind { &fields[..] } else { &[] };
        let field = fields.iter().find(|field| same(&field.name, name)).ok_or_else(|| {
            format!("there is no field '{name}'{}", nearest(name, fields.iter().map(|field| &*field.name)))
        })?;
        (offset, kind) = (offset + field.offset, field.kind.clone());
    }
    let fits = match (&kind, wanted) {
        (FieldKind::Scalar(_) | FieldKind::Enum(_), KeyType::Float) => true,
        (FieldKind::Scalar(scalar) | FieldKind::Enum(scalar), KeyType::Bool | KeyType::Int) => {
            !scalar.is_float()
        }
        (FieldKind::Vec3, KeyType::Vector) | (FieldKind::Entity, KeyType::Entity) => true,
        _ => false,
    };
    if fits { Ok((offset, kind)) } else { Err(format!("the field does not fit the type {wanted:?}")) }
}

impl Brains {
    /// Refreshes mirrors, clears the keys of entities that are gone, and wakes the casters and walkers that have news.
    pub(super) fn sense(&mut self, world: &mut World, library: &Library) -> Result<()> {
        self.senses.bind_all(world, library);
        self.senses.nearby.iter_mut().for_each(|(is_current, _)| *is_current = false);
        let sensing = std::mem::take(&mut self.senses.sensing);
        let outcome = sensing.iter().try_for_each(|&entity| self.sense_for(world, library, entity));
        self.senses.sensing = sensing;
        let mut casting = std::mem::take(&mut self.senses.casting);
        casting.retain(|&(entity, ability)| {
            world.ability_outcome(entity, AssetId(ability)).inspect(|_| self.wake(world, entity)).is_none()
        });
        self.senses.casting = casting;
        #[cfg(feature = "nav")]
        for place in 0..world.nav_events().len() {
            let agent = world.nav_events()[place].agent;
            self.wake(world, agent);
        }
        outcome
    }

    fn sense_for(&mut self, world: &mut World, library: &Library, entity: Entity) -> Result<()> {
        let Some(program) = library.of_memory(self.memory(world, entity)) else { return Ok(()) };
        for key in program.sensed.iter().map(|&key| &program.keys[key]) {
            let value = match &key.mirror {
                Some(Mirror::Field(path)) => self.senses.field(world, *path, entity, key.default.kind()),
                Some(Mirror::Attribute(name)) => world
                    .find_attribute(entity, *name)
                    .map(|it| KeyValue::from_number(it.current.into(), key.default.kind())),
                Some(Mirror::Tag(tag)) => Some(world.has_tag_by_key(entity, *tag).into()),
                None => Some(self.read_key(world, entity, key)),
            };
            let is_gone = |value: &KeyValue| !value.entity().is_null() && !world.is_alive(value.entity());
            let value = value.filter(|value| !is_gone(value));
            if key.mirror.is_some() || value.is_none() {
                self.write_key(world, library, entity, key, value.unwrap_or(key.default))?;
            }
        }
        Ok(())
    }
}
