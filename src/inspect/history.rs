//! Recent ticks, kept as saves while a page is open.
//!
//! The game's thread only writes them. A connection's thread restores one into a world of its own, so looking at the
//! past never touches the game, and works while that stands at a breakpoint.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::subject::{Context, Subject};
use crate::Result;
use crate::asset::Assets;
use crate::ecs::{RestoreOptions, World, WorldOptions};
use crate::error::error;
use crate::geometry::DebugLines;
use crate::schema::ComponentDesc;

/// Ticks are skipped so that recording takes at most this share of the game's time.
const SHARE_OF_TIME: f64 = 0.1;

/// What a world has that a save does not hold.
struct Setting {
    tick_rate: u32,
    components: Vec<ComponentDesc>,
    assets: Assets,
    context: Context,
    #[cfg(feature = "nav")]
    mesh: Option<crate::nav::NavMesh>,
    #[cfg(feature = "physics")]
    shapes: crate::physics::StoredShapes,
}

impl Setting {
    fn of(world: &World, context: Context) -> Self {
        Self {
            tick_rate: world.options.tick_rate,
            components: world.stores.iter().map(|(_, store)| store.desc.clone()).collect(),
            assets: world.assets().clone(),
            context,
            #[cfg(feature = "nav")]
            mesh: world.nav_mesh().cloned(),
            #[cfg(feature = "physics")]
            shapes: world.stored_shapes(),
        }
    }

    fn is_that_of(&self, world: &World, context: &Context) -> bool {
        #[cfg(feature = "nav")]
        match (&self.mesh, world.nav_mesh()) {
            (Some(own), Some(other)) if own.is_same_bake(other) => {}
            (None, None) => {}
            _ => return false,
        }
        #[cfg(feature = "physics")]
        if !self.shapes.are_those_of(world) {
            return false;
        }
        self.components.len() == world.stores.iter().len()
            && self.assets.is_same(world.assets())
            && self.context == *context
    }

    fn build(&self) -> Result<World> {
        let mut world =
            World::new(WorldOptions { tick_rate: self.tick_rate, threads: 1, ..Default::default() })?;
        self.components.iter().try_for_each(|desc| world.register_component(desc.clone()).map(drop))?;
        world.set_assets(self.assets.clone())?;
        #[cfg(feature = "nav")]
        world.set_nav_mesh(self.mesh.as_ref())?;
        #[cfg(feature = "physics")]
        world.adopt_shapes(&self.shapes)?;
        Ok(world)
    }
}

/// The world at the end of one frame.
pub(super) struct Record {
    tick: u64,
    setting: Arc<Setting>,
    save: Vec<u8>,
    /// They are the solver's, whose state is too large to save each tick.
    pub contacts: DebugLines,
}

impl Record {
    fn bytes(&self) -> usize {
        self.save.capacity() + size_of_val(self.contacts.as_slice())
    }
}

#[derive(Default)]
struct Ring {
    records: VecDeque<Arc<Record>>,
    bytes: usize,
}

pub(super) struct History {
    length: Duration,
    most_bytes: usize,
    ring: Mutex<Ring>,
    /// The record that was last looked at, restored.
    restored: Mutex<Option<(Arc<Record>, World)>>,
}

impl History {
    pub fn new(length: Duration, most_bytes: usize) -> Self {
        Self { length, most_bytes, ring: Mutex::default(), restored: Mutex::default() }
    }

    /// The first and last tick.
    pub fn span(&self) -> Option<(u64, u64)> {
        let records = &self.ring.lock().records;
        Some((records.front()?.tick, records.back()?.tick))
    }

    pub fn clear(&self) {
        *self.ring.lock() = Ring::default();
        self.restored.try_lock().map(|mut restored| restored.take());
    }

    /// Returns the memory of a record that has gone, for the next one.
    fn push(&self, record: Record) -> Vec<u8> {
        let Ring { records, bytes } = &mut *self.ring.lock();
        // A restore has moved the world back, or an edit has changed this tick.
        while let Some(undone) = records.pop_back_if(|last| last.tick >= record.tick) {
            *bytes -= undone.bytes();
        }
        let ticks = (self.length.as_secs_f64() * f64::from(record.setting.tick_rate)) as u64;
        let (oldest, mut spare) = (record.tick.saturating_sub(ticks), Vec::new());
        *bytes += record.bytes();
        records.push_back(Arc::new(record));
        while let Some(old) = records.pop_front_if(|first| first.tick < oldest || *bytes > self.most_bytes) {
            *bytes -= old.bytes();
            spare = Arc::into_inner(old).map_or(spare, |old| old.save);
        }
        spare
    }

    /// Lends out the world as it was at the newest recorded tick up to `tick`.
    pub fn visit<R>(&self, tick: u64, look: impl FnOnce(&mut Subject<'_>) -> Result<R>) -> Result<R> {
        let record = self.ring.lock().records.iter().rfind(|record| record.tick <= tick).cloned();
        let record = record.ok_or_else(|| error!(NotFound, "tick {tick} is not in the history"))?;
        let mut restored = self.restored.lock();
        let world = match restored.take() {
            Some((last, world)) if Arc::ptr_eq(&last, &record) => world,
            last => {
                let fitting = last.filter(|(last, _)| Arc::ptr_eq(&last.setting, &record.setting));
                let mut world = fitting.map_or_else(|| record.setting.build(), |(_, world)| Ok(world))?;
                world.restore_with(&record.save, &RestoreOptions::default().ignore_unknown())?;
                world
            }
        };
        let (record, world) = restored.insert((record, world));
        look(&mut Subject { world, context: &record.setting.context, past: Some(record) })
    }
}

#[derive(Default)]
pub(super) struct Recorder {
    setting: Option<Arc<Setting>>,
    last_tick: Option<u64>,
    /// How long the last two records took. The shorter counts, so that one hiccup skips nothing.
    costs: [Duration; 2],
    spare: Vec<u8>,
}

impl Recorder {
    /// Has the present tick recorded again.
    pub fn repeat(&mut self) {
        self.last_tick = None;
    }

    /// Records the world if its tick is new and there is time for it, which there is during a pause.
    pub fn follow(&mut self, world: &World, history: &History, is_paused: bool) {
        let (tick, start) = (world.time.tick, Instant::now());
        let cost = self.costs[0].min(self.costs[1]).as_secs_f64() * f64::from(world.options.tick_rate);
        let stride = if is_paused { 1 } else { (cost / SHARE_OF_TIME) as u64 + 1 };
        if history.length.is_zero()
            || self.last_tick.is_some_and(|last| (last..last + stride).contains(&tick))
        {
            return;
        }
        let context = Context::of(world);
        self.setting.take_if(|setting| !setting.is_that_of(world, &context));
        let setting = self.setting.get_or_insert_with(|| Arc::new(Setting::of(world, context))).clone();
        let mut save = std::mem::take(&mut self.spare);
        world.save_without("physics", &mut save);
        save.shrink_to(save.len() + save.len() / 8);
        #[cfg_attr(not(feature = "physics"), allow(unused_mut))]
        let mut contacts = DebugLines::default();
        #[cfg(feature = "physics")]
        world.draw_contacts(&mut contacts);
        self.spare = history.push(Record { tick, setting, save, contacts });
        (self.last_tick, self.costs) = (Some(tick), [start.elapsed(), self.costs[0]]);
    }
}
