//! Added, removed, enabled and disabled events. They cost nothing for a component that nobody observes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::world::next_serial;
use super::{ComponentId, Entity, World};
use crate::Result;
use crate::error::error;
use crate::schema::Component;

/// What happened to an entity's component.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum EventKind {
    /// The entity gained the component. Replacing a value is no event.
    Added = 1,
    /// The entity lost the component, or was destroyed.
    Removed = 2,
    /// A disabled component was enabled.
    Enabled = 3,
    /// An enabled component was disabled.
    Disabled = 4,
}

/// One thing that happened to an observed component.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[repr(C)]
pub struct Event {
    /// The entity, which may be gone by now.
    pub entity: Entity,
    /// What happened.
    pub kind: EventKind,
    reserved: u32,
}

/// One reader's subscription to the events of one component.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Observer(pub(crate) u64);

impl Observer {
    fn component(self) -> ComponentId {
        ComponentId(u32::from(self.0 as u16))
    }
}

/// The events that [`World::read_events`] took, oldest first.
#[derive(Default)]
pub struct Events {
    events: Vec<Event>,
    /// The value at each event, or nothing for a buffer. Words, so that hosts can read 8-byte fields in place.
    values: Vec<u64>,
    value_size: usize,
}

impl Events {
    /// The events.
    pub fn as_slice(&self) -> &[Event] {
        &self.events
    }

    /// The bytes of the component's value at each event, one after another. Buffers have none.
    pub fn value_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.values)[..self.events.len() * self.value_size]
    }

    /// The value at the event with this index: for a removal, the last one. `None` if `T` is not its size.
    pub fn value<T: Component>(&self, index: usize) -> Option<T> {
        let bytes = self.value_bytes().get(index.checked_mul(self.value_size)?..)?.get(..self.value_size)?;
        bytemuck::try_pod_read_unaligned(bytes).ok()
    }

    fn heap_bytes(&self) -> usize {
        self.events.capacity() * size_of::<Event>() + self.values.capacity() * size_of::<u64>()
    }

    /// Empties the list, and gives back most of the memory of a burst that is over.
    fn reset(&mut self) {
        self.shrink();
        self.events.clear();
        self.values.clear();
    }

    /// Gives back most of the memory, if the events fill little of it.
    fn shrink(&mut self) {
        const KEPT: usize = 1024;
        let needed = self.events.len().max(KEPT);
        if self.events.capacity() > needed * 8 {
            self.events.shrink_to(needed * 2);
            self.values.shrink_to(needed * 2 * self.value_size.div_ceil(size_of::<u64>()));
        }
    }
}

/// A counter at an address that hosts poll, to learn without a call that some observer has events.
#[repr(C)]
pub(crate) struct EventCount {
    address: *const AtomicU64,
    owner: Arc<AtomicU64>,
}

impl Default for EventCount {
    fn default() -> Self {
        let owner = Arc::default();
        Self { address: Arc::as_ptr(&owner), owner }
    }
}

pub(crate) struct Queue {
    observer: Observer,
    count: Arc<AtomicU64>,
    waiting: Events,
    /// What the last read returned, which stays in place while handlers cause more events.
    taken: Events,
}

impl Queue {
    pub(super) fn push(&mut self, entity: Entity, kind: EventKind, value: &[u8]) {
        // Only the thread that has the world writes it.
        self.count.store(self.count.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        let Events { events, values, value_size } = &mut self.waiting;
        let start = events.len() * value.len();
        *value_size = value.len();
        events.push(Event { entity, kind, reserved: 0 });
        values.resize((start + value.len()).div_ceil(size_of::<u64>()), 0);
        bytemuck::cast_slice_mut(values)[start..start + value.len()].copy_from_slice(value);
    }

    /// What the last read returned stays, since the reader may still point into it.
    pub(super) fn trim(&mut self) {
        self.waiting.shrink();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.waiting.heap_bytes() + self.taken.heap_bytes()
    }
}

impl World {
    /// Starts to queue a component's events. They pile up until they are read.
    pub fn observe(&mut self, component: ComponentId) -> Result<Observer> {
        let store = self.stores.get_mut(component)?;
        let observer = Observer(next_serial() << 16 | u64::from(component.0));
        let count = self.event_count.owner.clone();
        store.observers.push(Queue { observer, count, waiting: Events::default(), taken: Events::default() });
        store.refresh_is_plain();
        Ok(observer)
    }

    /// Ends a subscription.
    pub fn stop_observing(&mut self, observer: Observer) -> Result<()> {
        let index = self.queue_index(observer)?;
        let store = &mut self.stores[observer.component()];
        store.observers.remove(index);
        store.refresh_is_plain();
        Ok(())
    }

    /// Takes the events that were queued since the last read.
    pub fn read_events(&mut self, observer: Observer) -> Result<&Events> {
        let index = self.queue_index(observer)?;
        let queue = &mut self.stores[observer.component()].observers[index];
        queue.taken.reset();
        queue.waiting.shrink();
        std::mem::swap(&mut queue.waiting, &mut queue.taken);
        Ok(&queue.taken)
    }

    fn queue_index(&self, observer: Observer) -> Result<usize> {
        let store = self.stores.get(observer.component()).ok();
        store
            .and_then(|store| store.observers.iter().position(|queue| queue.observer == observer))
            .ok_or_else(|| error!(InvalidHandle, "the observer was stopped, or is not one of this world's"))
    }
}
