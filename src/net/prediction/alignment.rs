//! What both sides do after each tick, so that they go on from the same state.
//!
//! Values are rounded to what the wire can carry; otherwise every tick would be mispredicted. And each spawn gets a
//! [`RandomKey`] that follows from its tick, owner and order. That key pairs a predicted spawn with the server's,
//! and gives both the same random numbers.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::ecs::random::mix;
use crate::ecs::storage::Slot;
use crate::ecs::{ComponentId, Entity, EventKind, Observer, RandomKey, World, each_written};
use crate::net::transport::ClientId;
use crate::schema::words::Losses;
use crate::snapshot::{Layout, Schema};

/// A reference as a word that means something only in this world. The dead are null.
pub(super) fn word_of(world: &World, entity: Entity) -> u32 {
    if world.is_alive(entity) { entity.index() + 1 } else { 0 }
}

pub(super) fn entity_of(world: &World, word: u32) -> Entity {
    let slot = world.slots.all().get(word.wrapping_sub(1) as usize).filter(|slot| slot.table != Slot::FREE);
    slot.map_or(Entity::NULL, |slot| Entity::new(word - 1, slot.generation))
}

pub(in crate::net) struct Alignment {
    schema: Arc<Schema>,
    /// Each with its replicator.
    observers: Vec<(Observer, usize)>,
    /// What the tick has spawned: each entity, its replicator and its key.
    spawned: Vec<(Entity, usize, u64)>,
    counts: FxHashMap<ClientId, u64>,
    pub losses: Losses,
    owned: Vec<Entity>,
    words: Vec<u32>,
    value: Vec<u8>,
}

impl Alignment {
    /// A client also follows the replicators that are not predicted, to take back what it spawns of those.
    pub fn new(world: &mut World, schema: Arc<Schema>, is_client: bool) -> Result<Self> {
        let followed = schema.layouts.iter().enumerate().filter(|(_, layout)| layout.predicted || is_client);
        Ok(Self {
            observers: followed
                .map(|(index, layout)| Ok((world.observe(layout.marker)?, index)))
                .collect::<Result<_>>()?,
            schema,
            spawned: Vec::new(),
            counts: FxHashMap::default(),
            losses: Losses::default(),
            owned: Vec::new(),
            words: Vec::new(),
            value: Vec::new(),
        })
    }

    pub fn stop(&self, world: &mut World) {
        self.observers.iter().for_each(|&(observer, _)| drop(world.stop_observing(observer)));
    }

    /// Passes over what was spawned outside the tick that is about to run.
    pub fn begin_tick(&self, world: &mut World) -> Result<()> {
        self.observers.iter().try_for_each(|&(observer, _)| world.read_events(observer).map(drop))
    }

    /// Lists what the tick has spawned, and gives a key to what is predicted and has none.
    pub(super) fn key_spawns(&mut self, world: &mut World) -> Result<()> {
        self.spawned.clear();
        for &(observer, replicator) in &self.observers {
            self.owned.clear();
            let events = world.read_events(observer)?.as_slice().iter();
            self.owned
                .extend(events.filter(|event| event.kind == EventKind::Added).map(|event| event.entity));
            self.counts.clear();
            let layout = &self.schema.layouts[replicator];
            for &entity in &self.owned {
                let has = |component| world.has_by_id(entity, component);
                if !has(layout.marker) || has(ComponentId::PREFAB) || has(ComponentId::REMOTE) {
                    continue;
                }
                let owner = world.read(entity, ComponentId::OWNER).unwrap_or(0);
                let count = self.counts.entry(owner).or_default();
                *count += 1;
                let made = [owner, replicator as u64, *count]
                    .into_iter()
                    .fold(mix(world.time.tick), |key, part| mix(key ^ part).wrapping_add(1));
                let given = world.read(entity, ComponentId::RANDOM_KEY);
                if given.is_none() && layout.predicted && owner != 0 {
                    world.add(entity, RandomKey { value: made })?;
                }
                self.spawned.push((entity, replicator, given.unwrap_or(made)));
            }
        }
        Ok(())
    }

    pub(super) fn spawned(&self) -> &[(Entity, usize, u64)] {
        &self.spawned
    }

    /// Ends a tick of the server.
    pub fn finish_tick(&mut self, world: &mut World) -> Result<()> {
        self.key_spawns(world)?;
        for layout in self.schema.clone().layouts.iter().filter(|layout| layout.predicted) {
            let mut owned = std::mem::take(&mut self.owned);
            owned.clear();
            each_written(world, ComponentId::OWNER, &[layout.marker], 0, |entity, _| owned.push(entity));
            owned.retain(|&entity| {
                world.has_by_id(entity, layout.marker) && !world.has_by_id(entity, ComponentId::PREFAB)
            });
            for &entity in &owned {
                if !world.has_by_id(entity, ComponentId::RANDOM_KEY) {
                    world.add(entity, RandomKey { value: entity.to_bits() })?;
                }
                self.round(world, layout, entity, entity_of)?;
            }
            self.owned = owned;
        }
        Ok(())
    }

    /// Replaces each networked value with what its words stand for. `resolve` is usually [`entity_of`].
    pub(super) fn round(
        &mut self,
        world: &mut World,
        layout: &Layout,
        entity: Entity,
        resolve: impl Fn(&World, u32) -> Entity,
    ) -> Result<()> {
        for member in layout.members.iter().filter(|member| !member.is_hosted() && !member.words.is_empty()) {
            let Some(place) = world.find(entity, member.component) else { continue };
            let exact = world.stores[member.component].value(place);
            self.words.resize(member.words.len(), 0);
            member.pack(exact, &mut self.words, &mut self.losses, &mut |bits| {
                word_of(world, Entity::from_bits(bits))
            });
            exact.clone_into(&mut self.value);
            member.unpack(&self.words, &mut self.value, &mut |word| resolve(world, word).to_bits());
            if self.value != exact {
                world.set_bytes(entity, member.component, &self.value)?;
            }
        }
        Ok(())
    }
}
