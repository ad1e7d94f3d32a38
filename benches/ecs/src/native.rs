//! Tickstone through its Rust API. Loose components are Toggles.

use tickstone::bytemuck::{cast_slice, cast_slice_mut};
use tickstone::ecs::{Entity, World, WorldOptions};

use crate::contender::*;

pub struct Native(pub World);

impl Ecs for Native {
    const NAME: &str = "tickstone";
    type Entity = Entity;

    fn new() -> Self {
        let mut options = WorldOptions::default();
        options.threads = 1;
        Self(World::new(options).unwrap())
    }

    fn register<T: Value>(&mut self) {
        self.0.register::<T>().unwrap();
    }

    fn spawn_many(&mut self, positions: &[Position], velocities: &[Velocity]) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.0.spawn_many(positions.len(), (positions, velocities), |new| entities = new.to_vec()).unwrap();
        entities
    }

    fn destroy(&mut self, entity: Entity) {
        self.0.destroy(entity).unwrap();
    }

    #[inline]
    fn add<T: Value>(&mut self, entity: Entity, value: T) {
        self.0.add(entity, value).unwrap();
    }

    #[inline]
    fn remove<T: Value>(&mut self, entity: Entity) {
        self.0.remove::<T>(entity).unwrap();
    }

    fn accumulate<T: Value>(&mut self) {
        self.0.each::<(&mut Position, &T)>(|(position, value)| *position.get_mut() += value.get()).unwrap();
    }

    fn accumulate_product<T: Value, U: Value>(&mut self) {
        let mut query = self.0.query::<(&mut Position, &T, &U), ()>().unwrap();
        let outcome = if T::IS_LOOSE || U::IS_LOOSE {
            query.each(&mut self.0, |(position, a, b)| *position.get_mut() += product(a.get(), b.get()))
        } else {
            query.spans(&mut self.0, |(positions, a, b)| {
                accumulate_product_slices(cast_slice_mut(positions), cast_slice(a), cast_slice(b));
            })
        };
        outcome.unwrap();
    }

    fn digest<T: Value>(&mut self) -> u64 {
        let mut sum = 0;
        self.0.each::<&T>(|value| sum += digest(value.get())).unwrap();
        sum
    }
}
