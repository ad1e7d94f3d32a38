//! sparsey, which keeps every component in a sparse set, and can keep a group of them in one order.

use sparsey::component::GroupLayout;
use sparsey::{Entity, World};
use tickstone::bytemuck::{cast_slice, cast_slice_mut};

use crate::contender::*;

/// A group makes its query faster and changes slower, so both ways compete.
pub struct Sparsey<const GROUPS: bool>(World);

impl<const GROUPS: bool> Ecs for Sparsey<GROUPS> {
    const NAME: &str = if GROUPS { "sparsey with a group" } else { "sparsey" };
    type Entity = Entity;

    fn new() -> Self {
        Self(World::default())
    }

    fn register<T: Value>(&mut self) {
        self.0.register::<T>();
    }

    fn group<T: Value>(&mut self) {
        if GROUPS {
            let mut layout = GroupLayout::default();
            layout.add_group::<(Position, Velocity, T)>();
            self.0.set_layout(&layout);
        }
    }

    fn spawn_many(&mut self, positions: &[Position], velocities: &[Velocity]) -> Vec<Entity> {
        self.0.extend(positions.iter().copied().zip(velocities.iter().copied())).to_vec()
    }

    fn destroy(&mut self, entity: Entity) {
        assert!(self.0.destroy(entity));
    }

    #[inline]
    fn add<T: Value>(&mut self, entity: Entity, value: T) {
        assert!(self.0.insert(entity, (value,)));
    }

    #[inline]
    fn remove<T: Value>(&mut self, entity: Entity) {
        self.0.delete::<(T,)>(entity);
    }

    fn accumulate<T: Value>(&mut self) {
        self.0.for_each::<(&mut Position, &T)>(|(position, value)| *position.get_mut() += value.get());
    }

    fn accumulate_product<T: Value, U: Value>(&mut self) {
        let mut query = self.0.query_all::<(&mut Position, &T, &U)>();
        if let Some((positions, a, b)) = query.slice() {
            return accumulate_product_slices(cast_slice_mut(positions), cast_slice(a), cast_slice(b));
        }
        query.for_each(|(position, a, b)| *position.get_mut() += product(a.get(), b.get()));
    }

    fn digest<T: Value>(&mut self) -> u64 {
        let mut sum = 0;
        self.0.for_each::<&T>(|value| sum += digest(value.get()));
        sum
    }
}
