//! Keeps the blocks up to date with a world.
//!
//! Events say which entities and components came and went, and the columns' stamps say which values were
//! written. Nothing else is visited, so what rests costs one comparison for each 64 entities.

use std::sync::Arc;

use super::identities::Identities;
use super::layout::{Member, State};
use super::{CapturedBlock, Schema};
use crate::Result;
use crate::ecs::storage::Place;
use crate::ecs::{ComponentId, Entity, EventKind, Observer, World, each_written};
use crate::schema::words::Losses;

/// Where an entity's row is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub replicator: u32,
    pub slot: u32,
}

/// A value that waits for the host's formatter. Hosts read it as `TksFormatJob`.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(crate) struct FormatJob {
    pub entity: Entity,
    pub replicator: ComponentId,
    pub component: ComponentId,
    pub value_address: usize,
    pub words_address: usize,
}

/// A component that some replicator sends.
struct Watched {
    component: ComponentId,
    observer: Observer,
    /// By replicator: its place among the members.
    members: Vec<Option<usize>>,
    /// The markers of those replicators.
    markers: Vec<ComponentId>,
}

/// The rows, apart from what drives their upkeep.
struct Rows {
    blocks: Vec<CapturedBlock>,
    /// By entity index.
    spots: Vec<(Entity, Spot)>,
    identities: Identities,
    losses: Losses,
    scratch: Vec<u32>,
}

pub(crate) struct Capture {
    schema: Arc<Schema>,
    rows: Rows,
    watched: Vec<Watched>,
    prefabs: Observer,
    /// The world's version at the last capture, when the jobs that it took were listed, and when `jobs` were.
    captured: u64,
    formatted: u64,
    listed: Option<u64>,
    /// The changes in the blocks belong to a finished capture.
    is_stale: bool,
    /// Entities that may have joined or left a replicator.
    unsure: Vec<Entity>,
    /// Components that came, went or were toggled: the entity, an index into `watched`, and whether it came.
    touched: Vec<(Entity, usize, bool)>,
    jobs: Vec<FormatJob>,
    job_words: Vec<u32>,
}

impl Capture {
    /// Starts to follow `world`. [`Self::stop`] must end that, unless the world ends first.
    pub(crate) fn new(world: &mut World, schema: Arc<Schema>) -> Result<Self> {
        let layouts = &schema.layouts;
        let mut components: Vec<_> =
            layouts.iter().flat_map(|layout| &layout.members).map(|member| member.component).collect();
        components.sort();
        components.dedup();
        let mut watched = Vec::new();
        for component in components {
            let members: Vec<_> = layouts
                .iter()
                .map(|layout| layout.members.iter().position(|member| member.component == component))
                .collect();
            let markers = layouts
                .iter()
                .zip(&members)
                .filter_map(|(layout, member)| member.map(|_| layout.marker))
                .collect();
            watched.push(Watched { component, observer: world.observe(component)?, members, markers });
        }
        let rows = Rows {
            blocks: layouts.iter().map(CapturedBlock::new).collect(),
            spots: Vec::new(),
            identities: Identities::default(),
            losses: Losses::default(),
            scratch: vec![0; layouts.iter().map(|layout| layout.width).max().unwrap_or(0)],
        };
        let mut unsure = Vec::new();
        for marker in layouts.iter().map(|layout| layout.marker) {
            each_written(world, marker, &[marker], 0, |entity, _| unsure.push(entity));
        }
        Ok(Self {
            rows,
            watched,
            prefabs: world.observe(ComponentId::PREFAB)?,
            captured: 0,
            formatted: 0,
            listed: None,
            is_stale: false,
            unsure,
            touched: Vec::new(),
            jobs: Vec::new(),
            job_words: Vec::new(),
            schema,
        })
    }

    pub(crate) fn stop(&self, world: &mut World) {
        for observer in self.watched.iter().map(|watched| watched.observer).chain([self.prefabs]) {
            // A world that is closing has dropped its observers already.
            let _ = world.stop_observing(observer);
        }
    }

    /// Starts again from what the world holds now. Living entities keep their ids.
    pub(crate) fn restart(&mut self, world: &mut World, schema: Arc<Schema>) -> Result<()> {
        let mut fresh = Self::new(world, schema)?;
        self.stop(world);
        std::mem::swap(&mut fresh.rows.identities, &mut self.rows.identities);
        fresh.rows.losses = self.rows.losses;
        *self = fresh;
        Ok(())
    }

    pub(crate) fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub(crate) fn blocks(&self) -> &[CapturedBlock] {
        &self.rows.blocks
    }

    pub(crate) fn losses(&self) -> Losses {
        self.rows.losses
    }

    pub(crate) fn identities(&mut self) -> &mut Identities {
        &mut self.rows.identities
    }

    /// The entity with this network id, which may be dead.
    pub(crate) fn entity(&self, id: u32) -> Option<Entity> {
        self.rows.identities.entity(id)
    }

    pub(crate) fn id(&self, entity: Entity) -> Option<u32> {
        self.rows.identities.id(entity)
    }

    /// Where the entity's row was at the last capture.
    #[inline]
    pub(crate) fn spot(&self, entity: Entity) -> Option<Spot> {
        self.rows.spot(entity)
    }

    /// Brings the blocks up to date. Their changes then cover everything since the capture before.
    pub(crate) fn capture(&mut self, world: &mut World) -> Result<()> {
        self.begin();
        let since = std::mem::replace(&mut self.captured, world.advance_version());
        for Watched { component, members, markers, .. } in &self.watched {
            let store = &world.stores[*component];
            if store.desc.size == 0 {
                continue;
            }
            each_written(world, *component, markers, since, |entity, place| {
                if let Some(spot) = self.rows.spot(entity)
                    && let Some(member) = members[spot.replicator as usize]
                {
                    let member = &self.schema.layouts[spot.replicator as usize].members[member];
                    self.rows.pack(world, spot, member, store.value(place));
                }
            });
        }
        self.follow_structure(world)?;
        self.take_formatted(world);
        self.is_stale = true;
        Ok(())
    }

    fn begin(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.rows.blocks.iter_mut().for_each(CapturedBlock::forget_changes);
        }
    }

    /// Takes in the events that have piled up. Every capture does so too.
    pub(crate) fn follow_structure(&mut self, world: &mut World) -> Result<()> {
        self.begin();
        self.unsure.extend(world.read_events(self.prefabs)?.as_slice().iter().map(|event| event.entity));
        for (index, watched) in self.watched.iter().enumerate() {
            let is_marker = watched.markers.contains(&watched.component);
            for event in world.read_events(watched.observer)?.as_slice() {
                if is_marker {
                    self.unsure.push(event.entity);
                }
                if self.rows.spot(event.entity).is_some() {
                    self.touched.push((event.entity, index, event.kind == EventKind::Added));
                }
            }
        }
        let (rows, layouts) = (&mut self.rows, &self.schema.layouts);
        let belongs =
            |entity, marker| world.has_by_id(entity, marker) && !world.has_by_id(entity, ComponentId::PREFAB);
        // Slots are freed before any is taken, so a singleton always has the first one.
        for &entity in &self.unsure {
            if let Some(spot) =
                rows.spot(entity).filter(|spot| !belongs(entity, layouts[spot.replicator as usize].marker))
            {
                rows.blocks[spot.replicator as usize].vacate(spot.slot as usize);
                rows.spots[entity.index() as usize].0 = Entity::NULL;
            }
        }
        for (entity, watched, was_added) in self.touched.drain(..) {
            if let Some(spot) = rows.spot(entity)
                && let Some(member) = self.watched[watched].members[spot.replicator as usize]
            {
                rows.follow(
                    world,
                    entity,
                    spot,
                    &layouts[spot.replicator as usize].members[member],
                    was_added,
                );
            }
        }
        for entity in self.unsure.drain(..).filter(|&entity| world.is_alive(entity)) {
            if rows.spot(entity).is_none()
                && let Some(replicator) = layouts.iter().position(|layout| belongs(entity, layout.marker))
            {
                rows.admit(world, entity, replicator, &layouts[replicator].members);
            }
        }
        Ok(())
    }

    /// The values that the host's formatters must write before the next capture.
    pub(crate) fn format_jobs(&mut self, world: &mut World) -> Result<&[FormatJob]> {
        self.follow_structure(world)?;
        self.jobs.clear();
        let mut words = 0;
        for (layout, block) in self.schema.layouts.iter().zip(&self.rows.blocks) {
            for member in layout.members.iter().filter(|member| member.is_hosted()) {
                let (replicator, component) = (layout.marker, member.component);
                for (slot, &entity) in block.entities().iter().enumerate() {
                    let Some(place) = world.find(entity, component) else { continue };
                    if place.last_written() > self.formatted || block.is_reborn(slot) {
                        let value_address = world.stores[component].address(place).expose_provenance();
                        self.jobs.push(FormatJob {
                            entity,
                            replicator,
                            component,
                            value_address,
                            words_address: words,
                        });
                        words += member.words.len();
                    }
                }
            }
        }
        self.job_words.clear();
        self.job_words.resize(words, 0);
        let base = self.job_words.as_mut_ptr();
        self.jobs
            .iter_mut()
            .for_each(|job| job.words_address = base.wrapping_add(job.words_address).expose_provenance());
        // Asking twice before a capture must give the same jobs, so `formatted` moves only when they are taken.
        self.listed = Some(world.advance_version());
        Ok(&self.jobs)
    }

    fn take_formatted(&mut self, world: &World) {
        self.formatted = self.listed.take().unwrap_or(self.formatted);
        for job in self.jobs.drain(..) {
            let Some(spot) = self.rows.spot(job.entity) else { continue };
            let layout = &self.schema.layouts[spot.replicator as usize];
            if let Some(member) = layout.member(job.component)
                && layout.marker == job.replicator
                && world.find(job.entity, job.component).is_some()
            {
                let first = (job.words_address - self.job_words.as_ptr().addr()) / size_of::<u32>();
                let words = &self.job_words[first..][..member.words.len()];
                self.rows.blocks[spot.replicator as usize].store(
                    spot.slot as usize,
                    member.words.start,
                    words,
                    false,
                );
            }
        }
    }
}

impl Rows {
    #[inline]
    fn spot(&self, entity: Entity) -> Option<Spot> {
        self.spots
            .get(entity.index() as usize)
            .filter(|entry| entry.0 == entity && !entity.is_null())
            .map(|entry| entry.1)
    }

    fn admit(&mut self, world: &World, entity: Entity, replicator: usize, members: &[Member]) {
        let id = self.identities.assign(entity);
        let Some(slot) = self.blocks[replicator].occupy(entity, id) else { return };
        let (index, spot) =
            (entity.index() as usize, Spot { replicator: replicator as u32, slot: slot as u32 });
        if index >= self.spots.len() {
            self.spots.resize(index + 1, Default::default());
        }
        self.spots[index] = (entity, spot);
        for member in members {
            if let Some(place) = self.follow(world, entity, spot, member, false) {
                self.pack(world, spot, member, world.stores[member.component].value(place));
            }
        }
    }

    /// Records whether the entity has a component, and returns where its value is.
    fn follow(
        &mut self,
        world: &World,
        entity: Entity,
        spot: Spot,
        member: &Member,
        was_added: bool,
    ) -> Option<Place> {
        let (block, slot) = (&mut self.blocks[spot.replicator as usize], spot.slot as usize);
        let place = world.find(entity, member.component);
        let row = block.row(slot);
        let adds = member.state(row).adds + u8::from(was_added);
        let state = State { held: place.is_some(), disabled: place.is_some_and(Place::is_disabled), adds };
        block.store(slot, member.state_word(), &[member.with_state(row, state)], false);
        if place.is_none() {
            let zeros = &mut self.scratch[..member.words.len()];
            zeros.fill(0);
            block.store(slot, member.words.start, zeros, member.is_implicit);
        }
        place
    }

    #[inline]
    fn pack(&mut self, world: &World, spot: Spot, member: &Member, value: &[u8]) {
        if member.is_hosted() {
            return;
        }
        let words = &mut self.scratch[..member.words.len()];
        member.pack(value, words, &mut self.losses, &mut |bits| {
            let target = Entity::from_bits(bits);
            if world.is_alive(target) { self.identities.assign(target) } else { 0 }
        });
        self.blocks[spot.replicator as usize].store(
            spot.slot as usize,
            member.words.start,
            words,
            member.is_implicit,
        );
    }
}
