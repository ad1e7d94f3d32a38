//! The hash of a world's state.
//!
//! Each fact about the world is hashed alone and the results are added, so their order does not matter. That
//! makes the sum independent of storages, tables, rows and the order of registration.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Result;
use crate::ecs::random::mix;
use crate::ecs::storage::{Place, Store};
use crate::ecs::{Entity, World};

// What kind of fact a term of the sum stands for.
const TICK: u64 = 1;
const SEED: u64 = 2;
const ALIVE: u64 = 3;
const CHILD: u64 = 4;

#[derive(Default)]
struct Sum {
    total: u64,
    scratch: Vec<u8>,
}

impl Sum {
    #[inline]
    fn add(&mut self, kind: u64, fact: u64) {
        self.total = self.total.wrapping_add(mix(mix(kind).wrapping_add(fact)));
    }

    #[inline]
    fn add_value(&mut self, store: &Store, entity: Entity, place: Place) {
        let (value, size) = (store.value(place), store.desc.size);
        let elements = if store.desc.buffer { value.len() / size } else { 0 };
        let state = (elements as u64) << 1 | u64::from(place.is_disabled());
        let seed = mix(store.name_hash.wrapping_add(entity.to_bits())).wrapping_add(state);
        let packed = store.packed.packed(value, size, &mut self.scratch);
        self.total = self.total.wrapping_add(xxh3_64_with_seed(packed, seed));
    }
}

impl World {
    /// A hash of the tick, the seed, every entity with its saved fields and children, and the timers.
    ///
    /// It does not depend on storages, the order of registration, the thread count or the platform.
    /// Fails only while a query is open.
    pub fn hash(&self) -> Result<u64> {
        self.ensure_no_open_query("hash the world")?;
        let mut sum = Sum::default();
        sum.add(TICK, self.time.tick);
        sum.add(SEED, self.seed);
        for id in self.tables.occupied() {
            let table = &self.tables[id];
            table.entities.iter().for_each(|entity| sum.add(ALIVE, entity.to_bits()));
            for store in table.components.iter().map(|&component| &self.stores[component]) {
                for (place, &entity) in store.places(id, table.entities.len()).zip(&table.entities) {
                    if place.is_held() {
                        sum.add_value(store, entity, place);
                    }
                }
            }
        }
        for (_, store) in self.stores.iter().filter(|(_, store)| store.is_sparse()) {
            for (place, &entity) in store.places(0, store.members().len()).zip(store.members()) {
                sum.add_value(store, entity, place);
            }
        }
        for (rank, child) in self.hierarchy.all_children().into_iter().enumerate() {
            sum.add(CHILD, (rank as u64) << 32 | u64::from(child));
        }
        for module in self.modules.iter() {
            if let (Some(name), hash @ 1..) = (module.section(), module.hash(self)) {
                sum.add(xxh3_64_with_seed(name.as_bytes(), 0), hash);
            }
        }
        Ok(sum.total)
    }
}
