//! Finding entities.

use serde_json::{Value, json};

use super::request::{Request, find_component, parse_entity};
use super::{Subject, values};
use crate::Result;
use crate::ecs::storage::TableId;
use crate::ecs::{ComponentId, Entity, World};
use crate::error::ensure;
use crate::schema::{AssetId, FieldKind, Storage, bytes_at};

const MAX_LIMIT: usize = 1000;

/// Something that an entity must meet, in any one of several ways.
#[derive(Default)]
struct Condition {
    components: Vec<ComponentId>,
    entity: Option<Entity>,
    index: Option<u32>,
    /// In lower case.
    word: String,
    /// The fields that may hold the word: each component, offset and, unless it is an asset, the string's capacity.
    strings: Vec<(ComponentId, usize, Option<usize>)>,
}

impl Condition {
    fn any_of(components: Vec<ComponentId>) -> Self {
        Self { components, ..Self::default() }
    }

    /// An id, an index, or a part of the name of a component or an asset, or of a string, that the entity holds.
    fn word(world: &World, word: &str) -> Self {
        let word = word.to_lowercase();
        let mut condition = Self { entity: parse_entity(&word), index: word.parse().ok(), ..Self::default() };
        for (id, store) in world.stores.iter() {
            // Or "stone" would find everything.
            let name = store.desc.name.strip_prefix("Tickstone.").unwrap_or(&store.desc.name);
            condition.components.extend(name.to_lowercase().contains(&word).then_some(id));
            for field in store.desc.fields.iter().filter(|_| !store.desc.buffer) {
                if let Some((offset, capacity)) = values::string_in(field) {
                    condition.strings.push((id, offset, Some(capacity)));
                } else if matches!(field.kind, FieldKind::Asset) {
                    condition.strings.push((id, field.offset, None));
                }
            }
        }
        Self { word, ..condition }
    }

    /// What is left to ask of each entity of a table, or `None` if they all meet it.
    fn within(&self, world: &World, table: TableId) -> Option<Self> {
        let is_whole = |id: &ComponentId| {
            let store = &world.stores[*id];
            matches!(store.storage, Storage::Table | Storage::Shared) && store.column(table).is_some()
        };
        let may_have = |id: &ComponentId| {
            let store = &world.stores[*id];
            if store.is_sparse() { !store.members().is_empty() } else { store.column(table).is_some() }
        };
        (!self.components.iter().any(is_whole)).then(|| Self {
            components: self.components.iter().copied().filter(may_have).collect(),
            strings: self.strings.iter().copied().filter(|string| may_have(&string.0)).collect(),
            word: self.word.clone(),
            ..*self
        })
    }

    fn is_possible(&self) -> bool {
        self.entity.is_some()
            || self.index.is_some()
            || !self.components.is_empty()
            || !self.strings.is_empty()
    }

    fn is_met(&self, world: &World, entity: Entity) -> bool {
        let holds_word = |&(component, offset, capacity): &(ComponentId, usize, Option<usize>)| {
            world.find(entity, component).is_some_and(|place| {
                let value = world.stores[component].value(place);
                let asset = || world.assets().object(AssetId(u64::from_le_bytes(bytes_at(value, offset))));
                let text = match capacity {
                    Some(capacity) => values::text(value, offset, capacity),
                    None => asset().map_or("", |asset| asset.name()).into(),
                };
                text.to_lowercase().contains(&self.word)
            })
        };
        self.entity == Some(entity)
            || self.index == Some(entity.index())
            || self.components.iter().any(|&component| world.find(entity, component).is_some())
            || self.strings.iter().any(holds_word)
    }
}

pub(super) fn list(subject: &Subject<'_>, request: &Request) -> Result<Value> {
    let world = &*subject.world;
    let (offset, limit) = (request.number("offset")?.unwrap_or(0), request.number("limit")?.unwrap_or(100));
    ensure!(limit <= MAX_LIMIT, InvalidArgument, "'limit' is {limit}, but must be at most {MAX_LIMIT}");
    let mut conditions: Vec<_> =
        request.text("search").split_whitespace().map(|word| Condition::word(world, word)).collect();
    for name in request.list("with") {
        conditions.push(Condition::any_of(vec![find_component(world, name)?]));
    }
    if request.flag("singletons")? == Some(true) {
        let singletons = world.stores.iter().filter(|(_, store)| store.storage == Storage::Singleton);
        conditions.push(Condition::any_of(singletons.map(|(id, _)| id).collect()));
    }

    let mut searches: Vec<_> = (0..world.tables.id_bound()).map(|_| None).collect();
    for table in world.tables.occupied() {
        let conditions: Vec<_> = conditions.iter().filter_map(|it| it.within(world, table)).collect();
        let is_built_in =
            subject.kind_of_table(table).is_some_and(|kind| subject.name_of(kind).starts_with("Tickstone."));
        searches[table as usize] =
            conditions.iter().all(Condition::is_possible).then_some((conditions, is_built_in));
    }
    let searches = &searches;
    let meets = |conditions: &[Condition], entity| conditions.iter().all(|it| it.is_met(world, entity));
    let count = |(table, search): (TableId, &Option<(Vec<Condition>, bool)>)| match search {
        None => 0,
        Some((conditions, _)) if conditions.is_empty() => world.tables[table].entities.len(),
        Some((conditions, _)) => {
            world.tables[table].entities.iter().filter(|&&it| meets(conditions, it)).count()
        }
    };
    let total: usize = (0..).zip(searches).map(count).sum();

    // By index, so that the list stays still while entities change tables. A level's walls come last.
    let found = [false, true].into_iter().flat_map(|wants_built_in| {
        (0..).zip(world.slots.all()).filter_map(move |(index, slot)| {
            let (conditions, is_built_in) = searches.get(slot.table as usize)?.as_ref()?;
            let entity = Entity::new(index, slot.generation);
            (*is_built_in == wants_built_in && meets(conditions, entity)).then_some(entity)
        })
    });
    let row = |entity: Entity| {
        json!({
            "entity": entity.to_string(),
            "kind": subject.kind_of(entity),
            "label": subject.label_of(entity),
            "prefab": world.has_by_id(entity, ComponentId::PREFAB),
        })
    };
    let rows: Value = found.take(total).skip(offset).take(limit).map(row).collect();
    Ok(json!({ "tick": world.time.tick, "total": total, "entities": rows }))
}
