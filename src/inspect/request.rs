//! A call of the JSON interface, and its answer.

use std::panic::{self, AssertUnwindSafe};
use std::str::FromStr;

use serde_json::{Map, Value};

use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::error::error;

/// An answer that has been copied out of the world. What is slow in making JSON of it is left for another thread.
pub(super) type Reply = Box<dyn FnOnce() -> Value + Send>;

pub(super) fn ready(value: Value) -> Reply {
    Box::new(|| value)
}

/// Makes a panic the error of one request, so that looking at a game cannot end it.
pub(super) fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(error!(Panicked, "the inspector met an internal fault")))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Call {
    Status,
    Stats,
    Components,
    Entities,
    Entity,
    Scene,
    Level,
    Control,
    Edit,
}

pub(super) struct Request {
    pub call: Call,
    /// The query of a GET, or the body of a POST.
    pub arguments: Map<String, Value>,
}

impl Request {
    pub(super) fn value(&self, name: &str) -> Result<&Value> {
        self.arguments.get(name).ok_or_else(|| error!(InvalidArgument, "'{name}' is missing"))
    }

    /// `noun` says what it must be. A number or truth value may come as text.
    pub(super) fn optional<T: FromStr>(&self, name: &str, noun: &str) -> Result<Option<T>> {
        let parse = |value: &Value| {
            let parsed = value.as_str().map_or_else(|| value.to_string().parse(), str::parse);
            parsed.map_err(|_| error!(InvalidArgument, "'{name}' is {value}, but must be {noun}"))
        };
        self.arguments.get(name).map(parse).transpose()
    }

    pub(super) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.optional(name, "a whole number that is not negative")
    }

    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.optional(name, "true or false")
    }

    /// Empty if it is missing.
    pub(super) fn text(&self, name: &str) -> &str {
        self.arguments.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// The items of an argument that commas divide.
    pub(super) fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.text(name).split(',').filter(|item| !item.is_empty())
    }

    pub(super) fn entity(&self, world: &World) -> Result<Entity> {
        read_entity(world, self.value("entity")?)
    }
}

pub(super) fn parse_entity(text: &str) -> Option<Entity> {
    let (index, generation) = text.split_once('v')?;
    Some(Entity::new(index.parse().ok()?, generation.parse().ok()?))
}

/// A living entity.
pub(super) fn read_entity(world: &World, value: &Value) -> Result<Entity> {
    let entity = value.as_str().and_then(parse_entity);
    let entity =
        entity.ok_or_else(|| error!(InvalidArgument, "{value} is no entity; write one as \"12v1\""))?;
    world.slot(entity).map(|_| entity)
}

pub(super) fn find_component(world: &World, name: &str) -> Result<ComponentId> {
    world.find_component(name).ok_or_else(|| {
        let hint = crate::asset::nearest(name, world.stores.iter().map(|(_, store)| &*store.desc.name));
        error!(NotFound, "no component is named '{name}'{hint}")
    })
}
