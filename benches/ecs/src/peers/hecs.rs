//! hecs, which keeps every component in tables.

use hecs::{ColumnBatchBuilder, ColumnBatchType, Entity, World};

use crate::contender::*;

pub struct Hecs(World);

fn fill<T: Value>(batch: &ColumnBatchBuilder, values: &[T]) {
    let mut writer = batch.writer::<T>().unwrap();
    values.iter().for_each(|&value| assert!(writer.push(value).is_ok()));
}

impl Ecs for Hecs {
    const NAME: &str = "hecs";
    type Entity = Entity;

    fn new() -> Self {
        Self(World::new())
    }

    fn register<T: Value>(&mut self) {}

    fn spawn_many(&mut self, positions: &[Position], velocities: &[Velocity]) -> Vec<Entity> {
        let mut columns = ColumnBatchType::new();
        columns.add::<Position>().add::<Velocity>();
        let batch = columns.into_batch(positions.len() as u32);
        fill(&batch, positions);
        fill(&batch, velocities);
        self.0.spawn_column_batch(batch.build().unwrap()).collect()
    }

    fn destroy(&mut self, entity: Entity) {
        self.0.despawn(entity).unwrap();
    }

    #[inline]
    fn add<T: Value>(&mut self, entity: Entity, value: T) {
        self.0.insert_one(entity, value).unwrap();
    }

    #[inline]
    fn remove<T: Value>(&mut self, entity: Entity) {
        self.0.remove_one::<T>(entity).unwrap();
    }

    fn accumulate<T: Value>(&mut self) {
        let query = self.0.query_mut::<(&mut Position, &T)>();
        query.into_iter().for_each(|(position, value)| *position.get_mut() += value.get());
    }

    fn accumulate_product<T: Value, U: Value>(&mut self) {
        let query = self.0.query_mut::<(&mut Position, &T, &U)>();
        query.into_iter().for_each(|(position, a, b)| *position.get_mut() += product(a.get(), b.get()));
    }

    fn digest<T: Value>(&mut self) -> u64 {
        self.0.query_mut::<&T>().into_iter().map(|value| digest(value.get())).sum()
    }
}
