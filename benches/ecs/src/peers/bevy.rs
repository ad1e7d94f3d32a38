//! bevy_ecs, with cached queries and without change detection. Loose components are in sparse sets.

use std::any::{Any, TypeId};
use std::collections::HashMap;

use bevy_ecs::change_detection::DetectChangesMut;
use bevy_ecs::entity::Entity;
use bevy_ecs::query::{QueryData, QueryState};
use bevy_ecs::world::World;

use crate::contender::*;

pub struct Bevy {
    world: World,
    queries: HashMap<TypeId, Box<dyn Any>>,
}

impl Bevy {
    fn query<D: QueryData + 'static>(&mut self) -> (&mut QueryState<D>, &mut World) {
        let query =
            self.queries.entry(TypeId::of::<D>()).or_insert_with(|| Box::new(self.world.query::<D>()));
        (query.downcast_mut().unwrap(), &mut self.world)
    }
}

impl Ecs for Bevy {
    const NAME: &str = "bevy_ecs";
    type Entity = Entity;

    fn new() -> Self {
        Self { world: World::new(), queries: HashMap::new() }
    }

    fn register<T: Value>(&mut self) {
        self.world.register_component::<T>();
    }

    fn spawn_many(&mut self, positions: &[Position], velocities: &[Velocity]) -> Vec<Entity> {
        self.world.spawn_batch(positions.iter().copied().zip(velocities.iter().copied())).collect()
    }

    fn destroy(&mut self, entity: Entity) {
        assert!(self.world.despawn(entity));
    }

    #[inline]
    fn add<T: Value>(&mut self, entity: Entity, value: T) {
        self.world.entity_mut(entity).insert(value);
    }

    #[inline]
    fn remove<T: Value>(&mut self, entity: Entity) {
        self.world.entity_mut(entity).remove::<T>();
    }

    fn accumulate<T: Value>(&mut self) {
        let (query, world) = self.query::<(&mut Position, &T)>();
        query.iter_mut(world).for_each(|(mut position, value)| {
            *position.bypass_change_detection().get_mut() += value.get();
        });
    }

    fn accumulate_product<T: Value, U: Value>(&mut self) {
        let (query, world) = self.query::<(&mut Position, &T, &U)>();
        query.iter_mut(world).for_each(|(mut position, a, b)| {
            *position.bypass_change_detection().get_mut() += product(a.get(), b.get());
        });
    }

    fn digest<T: Value>(&mut self) -> u64 {
        // A frame would do this, and without it the record of removals grows for ever.
        self.world.clear_trackers();
        let (query, world) = self.query::<&T>();
        query.iter(world).map(|value| digest(value.get())).sum()
    }
}
