//! Components and helpers that the tests share.

use std::fmt::Debug;

use tickstone::ecs::{Entity, World, WorldOptions};
use tickstone::schema::Storage;
use tickstone::{ErrorKind, Result};

tickstone::component! {
    pub struct Health { pub value: i32 }
    pub struct Armour { pub value: i32 }
    pub struct Shield [storage(Storage::Toggle)] { pub value: i32 }
    pub struct Poison [storage(Storage::Sparse)] { pub value: i32 }
    pub struct Team [storage(Storage::Shared)] { pub value: i32 }
    pub struct Score [storage(Storage::Singleton)] { pub value: i32 }
    pub struct Hit [buffer] { pub value: i32 }
    pub struct Target { pub entity: Entity }
    pub struct Boss {}
}

pub fn new_world() -> World {
    world_with(|_| ())
}

pub fn world_with(configure: impl FnOnce(&mut WorldOptions)) -> World {
    let mut options = WorldOptions::default();
    configure(&mut options);
    World::new(options).unwrap()
}

/// Entities whose health is 0, 1, 2 and so on.
pub fn spawn_counted(world: &mut World, count: i32) -> Vec<Entity> {
    let healths: Vec<_> = (0..count).map(|value| Health { value }).collect();
    let mut entities = Vec::new();
    world.spawn_many(healths.len(), (&healths[..],), |spawned| entities.extend(spawned)).unwrap();
    entities
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, naming: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.message().contains(naming), "'{error}' does not name '{naming}'");
}
