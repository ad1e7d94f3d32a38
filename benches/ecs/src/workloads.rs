//! What is done to each contender's world of 100,000 entities, which all have a position and a velocity.
//!
//! Every value is a small whole number, so sums are exact in any order and all contenders must agree to the bit.
//!
//! | Workload | A round |
//! |---|---|
//! | `iterate` | position += velocity, 16 times over |
//! | `fragmented` | position += velocity × a third component that half have, 16 times over. Beforehand, 500,000 random events have added or removed that and three others, or replaced an entity |
//! | `add_and_remove` | Adds a seventh component to each entity in turn, sums it in a query, removes it from each, and queries again |
//! | `spawn` | Spawns all in a new world from two arrays, lists their handles, and sums the positions in a query |
//! | `gather` | Copies every position to an array, in a random order |
//! | `frame` | For each of four components that half have, 12,500 random adds and as many removes. Then 12 queries write the position: with each of the four, with each and the velocity, and with each and the next |

use std::hint::black_box;

use tickstone::ecs::RandomStream;
use tickstone::schema::Vec3;

use crate::contender::*;
use crate::race::{Runner, timed};

pub const ENTITIES: usize = 100_000;
/// How often a round repeats a query that takes only microseconds.
pub const PASSES: usize = 16;

fn dice() -> RandomStream {
    RandomStream::new(1, 0, 0, 0)
}

/// Moves a random choice of `count` items to the front, in a random order.
pub fn shuffle<T>(items: &mut [T], count: usize, dice: &mut RandomStream) {
    for index in 0..count {
        items.swap(index, index + dice.next_below((items.len() - index) as u32) as usize);
    }
}

fn value<T: Value>(index: usize) -> T {
    let part = |shift: usize| (index >> shift) as i32 & 7;
    T::new(Vec3::new(part(0) as f32, part(3) as f32, part(6) as f32))
}

fn values<T: Value>() -> Vec<T> {
    (0..ENTITIES).map(value).collect()
}

fn vectors() -> Vec<Vec3> {
    values::<Position>().into_iter().map(Value::get).collect()
}

fn empty<E: Ecs>() -> E {
    let mut world = E::new();
    world.register::<Position>();
    world.register::<Velocity>();
    world
}

fn populated<E: Ecs>() -> (E, Vec<E::Entity>) {
    let mut world = empty::<E>();
    let entities = world.spawn_many(&values(), &values());
    (world, entities)
}

fn name<E: Ecs, T: Value>() -> String {
    format!("{}{}", E::NAME, if T::IS_LOOSE { ", sparse" } else { "" })
}

pub fn iterate<E: Ecs>() -> Runner {
    let (mut world, _) = populated::<E>();
    Runner::new(E::NAME, move || {
        let (taken, ()) = timed(|| (0..PASSES).for_each(|_| world.accumulate::<Velocity>()));
        (taken, world.digest::<Position>())
    })
}

pub fn iterate_arrays() -> Runner {
    let (mut positions, velocities) = (vectors(), vectors());
    Runner::new("arrays", move || {
        let (taken, ()) =
            timed(|| (0..PASSES).for_each(|_| accumulate_slices(black_box(&mut positions), &velocities)));
        (taken, positions.iter().copied().map(digest).sum())
    })
}

pub fn fragmented<E: Ecs, T: Value>() -> Runner {
    fn flip<E: Ecs, T: Value>(world: &mut E, entity: E::Entity, index: usize, has: &mut bool) {
        if std::mem::replace(has, !*has) {
            world.remove::<T>(entity)
        } else {
            world.add(entity, value::<T>(index))
        }
    }

    let (mut world, mut entities) = populated::<E>();
    world.register::<T>();
    world.register::<TableB>();
    world.register::<TableC>();
    world.register::<TableD>();
    world.group::<T>();
    let flips = [flip::<E, T>, flip::<E, TableB>, flip::<E, TableC>, flip::<E, TableD>];
    let (mut held, mut dice) = (vec![[false; 4]; ENTITIES], dice());
    let churn =
        (0..5 * ENTITIES).map(|_| (dice.next_below(ENTITIES as u32) as usize, dice.next_below(5) as usize));
    for (index, event) in churn.collect::<Vec<_>>() {
        if let Some(flip) = flips.get(event) {
            flip(&mut world, entities[index], index, &mut held[index][event]);
        } else {
            world.destroy(entities[index]);
            entities[index] = world.spawn_many(&[value(index)], &[value(index)])[0];
            held[index] = [false; 4];
        }
    }
    let mut order: Vec<_> = (0..ENTITIES).collect();
    shuffle(&mut order, ENTITIES, &mut dice);
    for (rank, index) in order.into_iter().enumerate() {
        if held[index][0] != (rank % 2 == 0) {
            flips[0](&mut world, entities[index], index, &mut held[index][0]);
        }
    }
    Runner::new(name::<E, T>(), move || {
        let (taken, ()) = timed(|| (0..PASSES).for_each(|_| world.accumulate_product::<Velocity, T>()));
        (taken, world.digest::<Position>())
    })
}

pub fn add_and_remove<E: Ecs, T: Value>() -> Runner {
    fn give<E: Ecs, T: Value>(world: &mut E, entities: &[E::Entity]) {
        world.register::<T>();
        entities.iter().enumerate().for_each(|(index, &entity)| world.add(entity, value::<T>(index)));
    }

    let (mut world, entities) = populated::<E>();
    for give in [give::<E, TableB>, give::<E, TableC>, give::<E, TableD>, give::<E, Extra>] {
        give(&mut world, &entities);
    }
    world.register::<T>();
    let values = values::<T>();
    Runner::new(name::<E, T>(), move || {
        timed(|| {
            entities.iter().zip(&values).for_each(|(&entity, &value)| world.add(entity, value));
            let sum = world.digest::<T>();
            entities.iter().for_each(|&entity| world.remove::<T>(entity));
            assert_eq!(world.digest::<T>(), 0);
            sum
        })
    })
}

pub fn spawn<E: Ecs>() -> Runner {
    let (positions, velocities) = (values(), values());
    Runner::new(E::NAME, move || {
        let mut world = empty::<E>();
        let (taken, (entities, sum)) =
            timed(|| (world.spawn_many(&positions, &velocities), world.digest::<Position>()));
        assert_eq!(entities.len(), ENTITIES);
        (taken, sum ^ world.digest::<Velocity>() << 1)
    })
}

pub fn gather<E: Gather>() -> Runner {
    let (mut world, mut entities) = populated::<E>();
    let (mut positions, mut dice) = (vec![Vec3::ZERO; ENTITIES], dice());
    Runner::new(E::NAME, move || {
        shuffle(&mut entities, ENTITIES, &mut dice);
        let (taken, ()) = timed(|| world.gather_positions(&entities, &mut positions));
        (taken, positions.iter().fold(0, |sum: u64, &position| sum.rotate_left(5) ^ digest(position)))
    })
}

/// Which entities have one of a frame's four components, and which do not.
struct Holders<Entity> {
    with: Vec<Entity>,
    without: Vec<Entity>,
}

impl<Entity: Copy> Holders<Entity> {
    const CHANGES: usize = ENTITIES / 8;

    fn new<E: Ecs<Entity = Entity>, T: Value>(
        world: &mut E,
        entities: &[Entity],
        dice: &mut RandomStream,
    ) -> Self {
        let mut with = entities.to_vec();
        shuffle(&mut with, ENTITIES, dice);
        let without = with.split_off(ENTITIES / 2);
        world.register::<T>();
        with.iter().enumerate().for_each(|(index, &entity)| world.add(entity, value::<T>(index)));
        Self { with, without }
    }

    /// Chooses the next changes, which are at the front of each list.
    fn plan(&mut self, dice: &mut RandomStream) {
        shuffle(&mut self.with, Self::CHANGES, dice);
        shuffle(&mut self.without, Self::CHANGES, dice);
        self.with[..Self::CHANGES].swap_with_slice(&mut self.without[..Self::CHANGES]);
    }

    fn apply<E: Ecs<Entity = Entity>, T: Value>(&self, world: &mut E, values: &[Vec3]) {
        self.without[..Self::CHANGES].iter().for_each(|&entity| world.remove::<T>(entity));
        let added = self.with[..Self::CHANGES].iter().zip(values);
        added.for_each(|(&entity, &value)| world.add(entity, T::new(value)));
    }
}

pub fn frame<E: Ecs, A: Value, B: Value, C: Value, D: Value>() -> Runner {
    fn queries<E: Ecs, T: Value, Next: Value>(world: &mut E) {
        world.accumulate::<T>();
        world.accumulate_product::<Velocity, T>();
        world.accumulate_product::<T, Next>();
    }

    let ((mut world, entities), mut dice) = (populated::<E>(), dice());
    let mut holders =
        [Holders::new::<E, A>, Holders::new::<E, B>, Holders::new::<E, C>, Holders::new::<E, D>]
            .map(|new| new(&mut world, &entities, &mut dice));
    world.group::<A>();
    let values = vectors();
    Runner::new(name::<E, A>(), move || {
        holders.iter_mut().for_each(|holders| holders.plan(&mut dice));
        let (taken, ()) = timed(|| {
            holders[0].apply::<E, A>(&mut world, &values);
            holders[1].apply::<E, B>(&mut world, &values);
            holders[2].apply::<E, C>(&mut world, &values);
            holders[3].apply::<E, D>(&mut world, &values);
            queries::<E, A, B>(&mut world);
            queries::<E, B, C>(&mut world);
            queries::<E, C, D>(&mut world);
            queries::<E, D, A>(&mut world);
        });
        (taken, world.digest::<Position>())
    })
}
