//! Keeps a client's entities in step with the tracks.
//!
//! A frame first settles which entities exist, and only then writes their components. So a reference finds its
//! target whenever both have arrived, in whatever order.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Tracks;
use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::net::exchange::Uplink;
use crate::net::levels::Levels;
use crate::net::protocol::tick_of;
use crate::net::transport::{ClientId, Connection, Fence};
use crate::snapshot::{Applier, Layout, Row, Schema, Scope, Spot, Update, despawn};

/// What the mirror works on.
pub(in crate::net) struct Scene<'a> {
    pub world: &'a mut World,
    pub tracks: &'a mut Tracks,
    pub levels: &'a Levels,
    pub uplink: &'a Uplink,
    pub connection: Option<&'a Connection>,
}

/// A local entity that stands for one of the server's.
#[derive(Debug, Clone, Copy)]
struct Binding {
    id: u32,
    spot: Spot,
    /// Once the entity is gone from the server: it stays until the RPCs before this have been delivered.
    leaves_after: Option<Fence>,
}

pub(in crate::net) struct Mirror {
    schema: Arc<Schema>,
    pub applier: Applier,
    /// The client whose entities are predicted, or zero.
    pub player: ClientId,
    pub send_interval: u32,
    by_id: FxHashMap<u32, Entity>,
    bindings: FxHashMap<Entity, Binding>,
    leaving: Vec<Entity>,
    /// The ids that have gained or lost their entity, so that references to them must be written again.
    moved: FxHashSet<u32>,
    /// The tracks that are left to prediction.
    pub predicted: Vec<Spot>,
    /// The tracks whose rows this frame writes.
    pub written: Vec<Spot>,
    dirty: Vec<Spot>,
}

impl Mirror {
    pub fn new(schema: Arc<Schema>, player: ClientId) -> Self {
        Self {
            schema,
            applier: Applier::default(),
            player,
            send_interval: 1,
            by_id: FxHashMap::default(),
            bindings: FxHashMap::default(),
            leaving: Vec::new(),
            moved: FxHashSet::default(),
            predicted: Vec::new(),
            written: Vec::new(),
            dirty: Vec::new(),
        }
    }

    /// The entity with this network id, or null.
    #[inline]
    pub fn entity(&self, id: u32) -> Entity {
        self.by_id.get(&id).copied().unwrap_or_default()
    }

    pub fn id(&self, entity: Entity) -> Option<u32> {
        Some(self.bindings.get(&entity)?.id)
    }

    pub fn spot(&self, entity: Entity) -> Option<Spot> {
        self.bindings
            .get(&entity)
            .filter(|binding| binding.leaves_after.is_none())
            .map(|binding| binding.spot)
    }

    /// The id of the entity that a row stands for here: zero if it is gone, or if its level is not loaded.
    #[inline]
    pub fn id_of(row: &[u32], levels: &Levels) -> u32 {
        let level = Row(row).level();
        if level == 0 || levels.is_ready(level) { Row(row).id() } else { 0 }
    }

    #[inline]
    pub fn predicts(&self, layout: &Layout, row: &[u32], levels: &Levels) -> bool {
        layout.predicted
            && self.player != 0
            && Row(row).owner() == self.player
            && Self::id_of(row, levels) != 0
    }

    /// Spawns and destroys for the rows that have arrived.
    pub fn admit(&mut self, scene: &mut Scene<'_>) -> Result<()> {
        self.written.clear();
        for entity in std::mem::take(&mut self.leaving) {
            self.leave_if_free(scene, entity)?;
        }
        let mut dirty = std::mem::take(&mut self.dirty);
        scene.tracks.take_dirty(&mut dirty);
        let outcome = dirty.iter().try_for_each(|&spot| self.follow(scene, spot));
        self.dirty = dirty;
        outcome
    }

    /// Gives one track the entity that its newest row calls for.
    pub fn follow(&mut self, scene: &mut Scene<'_>, spot: Spot) -> Result<()> {
        let track = &scene.tracks[spot];
        if track.is_predicted {
            return Ok(());
        }
        let (number, row) = track.newest();
        let (id, predicts) = (
            Self::id_of(row, scene.levels),
            self.predicts(&self.schema.layouts[spot.replicator as usize], row, scene.levels),
        );
        if track.id != 0 && (track.id != id || !scene.world.is_alive(track.entity)) {
            self.depart(scene, spot)?;
        }
        if predicts {
            scene.tracks[spot].is_predicted = true;
            self.predicted.push(spot);
        } else if id != 0 && (scene.tracks[spot].id != 0 || self.spawn(scene, spot, number, true)?) {
            self.written.push(spot);
        }
        Ok(())
    }

    /// Makes the entity of a track's row in snapshot `number`, or wakes the level's copy of it.
    ///
    /// An entity that moves to another slot can for a moment be in two tracks. The one with the newer row gets it,
    /// and for the other this returns false.
    pub fn spawn(&mut self, scene: &mut Scene<'_>, spot: Spot, number: u64, is_remote: bool) -> Result<bool> {
        let row = Row(scene.tracks[spot].at(number).expect("the track has the row").1);
        let (id, placed) = (row.id(), scene.levels.placed(row.in_level()));
        for rival in [self.entity(id), placed] {
            let Some(&Binding { spot: other, leaves_after, .. }) = self.bindings.get(&rival) else {
                continue;
            };
            if leaves_after.is_none() {
                let (newest, row) = scene.tracks[other].newest();
                if newest > number && Row(row).id() == scene.tracks[other].id {
                    return Ok(false);
                }
                scene.tracks[other].release();
            }
            self.remove(scene, rival)?;
        }
        let world = &mut *scene.world;
        let entity = if world.is_alive(placed) {
            world.set_dormant(placed, false).map(|()| placed)?
        } else {
            world.spawn_values(&[])?
        };
        self.bind(scene.tracks, spot, entity, id);
        if is_remote {
            world.add_bytes(entity, ComponentId::REMOTE, &[])?;
            self.applier.announce(
                &self.schema.layouts[spot.replicator as usize],
                entity,
                tick_of(number, self.send_interval),
            );
        }
        Ok(true)
    }

    pub fn bind(&mut self, tracks: &mut Tracks, spot: Spot, entity: Entity, id: u32) {
        let track = &mut tracks[spot];
        (track.entity, track.id, track.applied) = (entity, id, None);
        self.by_id.insert(id, entity);
        self.bindings.insert(entity, Binding { id, spot, leaves_after: None });
        self.moved.insert(id);
    }

    /// Takes a track's entity from it, and says nothing of that.
    pub fn unbind(&mut self, tracks: &mut Tracks, spot: Spot) {
        self.forget(tracks[spot].release());
    }

    fn forget(&mut self, entity: Entity) -> Option<Binding> {
        let binding = self.bindings.remove(&entity)?;
        if self.entity(binding.id) == entity {
            self.by_id.remove(&binding.id);
            self.moved.insert(binding.id);
        }
        Some(binding)
    }

    /// Takes a track's entity from it, and destroys that once no RPC waits for it.
    pub fn depart(&mut self, scene: &mut Scene<'_>, spot: Spot) -> Result<()> {
        let entity = scene.tracks[spot].release();
        if let Some(binding) = self.bindings.get_mut(&entity) {
            binding.leaves_after =
                Some(scene.connection.map(|connection| connection.fence(binding.id)).unwrap_or_default());
        }
        self.leave_if_free(scene, entity)
    }

    fn leave_if_free(&mut self, scene: &mut Scene<'_>, entity: Entity) -> Result<()> {
        let Some(&Binding { id, leaves_after: Some(fence), .. }) = self.bindings.get(&entity) else {
            return Ok(());
        };
        let is_awaited = scene.connection.is_some_and(|connection| !connection.has_reached(fence))
            || scene.uplink.holds_call_for(id.into());
        if is_awaited && scene.world.is_alive(entity) {
            self.leaving.push(entity);
            return Ok(());
        }
        self.remove(scene, entity)
    }

    fn remove(&mut self, scene: &mut Scene<'_>, entity: Entity) -> Result<()> {
        let Some(Binding { spot, .. }) = self.forget(entity) else { return Ok(()) };
        let tick = tick_of(scene.tracks[spot].newest().0, self.send_interval);
        self.applier.announce_end(scene.world, &self.schema.layouts[spot.replicator as usize], entity, tick);
        if scene.world.read(entity, ComponentId::IN_LEVEL).is_some_and(|at| scene.levels.placed(at) == entity)
        {
            scene.world.remove_by_id(entity, ComponentId::REMOTE)?;
            return scene.world.set_dormant(entity, true);
        }
        despawn(scene.world, entity, |child| self.bindings.contains_key(&child))
    }

    /// Writes the rows that [`Self::admit`] found, and the references whose targets came or went.
    pub fn write(&mut self, scene: &mut Scene<'_>) -> Result<()> {
        let relink = !self.moved.is_empty();
        for (replicator, layout) in
            self.schema.layouts.iter().enumerate().filter(|(_, layout)| relink && layout.has_references)
        {
            let references = || layout.members.iter().flat_map(|member| &member.references);
            let is_affected = |row: &[u32]| references().any(|&word| self.moved.contains(&row[word]));
            let tracks =
                scene.tracks.of(replicator).filter(|(_, track)| !track.is_predicted && track.id != 0);
            self.written
                .extend(tracks.filter(|(_, track)| is_affected(track.newest().1)).map(|(spot, _)| spot));
        }
        self.moved.clear();
        for index in 0..self.written.len() {
            let spot = self.written[index];
            let number = scene.tracks[spot].newest().0;
            if !self.write_row(scene, spot, number, (Scope::All, relink))? {
                // The link that stood in its way has been cut by the next frame.
                scene.tracks[spot].applied = None;
                scene.tracks.touch(spot);
            }
        }
        Ok(())
    }

    /// Gives a track's entity the row of snapshot `number`. Returns false if its parent link must be tried again.
    pub fn write_row(
        &mut self,
        scene: &mut Scene<'_>,
        spot: Spot,
        number: u64,
        (scope, relink): (Scope, bool),
    ) -> Result<bool> {
        let track = &scene.tracks[spot];
        let Some((_, row)) = track.at(number).filter(|_| scene.world.is_alive(track.entity)) else {
            return Ok(true);
        };
        let update = Update {
            layout: &self.schema.layouts[spot.replicator as usize],
            entity: track.entity,
            tick: tick_of(number, self.send_interval),
            row,
            previous: track.applied_row().filter(|_| scope != Scope::Predicted),
            relink,
            scope,
        };
        let is_linked =
            self.applier.write(scene.world, update, |id| self.by_id.get(&id).copied().unwrap_or_default())?;
        if scope != Scope::Predicted {
            scene.tracks[spot].applied = Some(number);
        }
        Ok(is_linked)
    }

    /// Destroys every entity that came from the server.
    pub fn clear(&mut self, world: &mut World) {
        let mut entities: Vec<_> = self.bindings.drain().map(|(entity, _)| entity).collect();
        entities.sort_unstable();
        world.destroy_many(&entities);
    }
}
