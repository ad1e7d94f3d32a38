//! Added, removed, enabled and disabled events.

use std::ffi::c_void;

use super::args::out;
use super::component::TksComponent;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::view::same_layout;
use super::world::{TksWorld, with_world};
use crate::ecs::{ComponentId, Event, EventKind, Observer};

/// One reader's subscription to the events of one component.
pub type TksObserver = u64;

/// The entity gained the component. Replacing a value is no event.
pub const TKS_EVENT_ADDED: u32 = 1;
/// The entity lost the component, or was destroyed.
pub const TKS_EVENT_REMOVED: u32 = 2;
/// A disabled component was enabled.
pub const TKS_EVENT_ENABLED: u32 = 3;
/// An enabled component was disabled.
pub const TKS_EVENT_DISABLED: u32 = 4;

const _: () = assert!(
    TKS_EVENT_ADDED == EventKind::Added as u32
        && TKS_EVENT_REMOVED == EventKind::Removed as u32
        && TKS_EVENT_ENABLED == EventKind::Enabled as u32
        && TKS_EVENT_DISABLED == EventKind::Disabled as u32
);

/// One thing that happened to an observed component.
#[repr(C)]
pub struct TksEvent {
    /// It may be gone by now.
    pub entity: TksEntity,
    /// A `TKS_EVENT_` value.
    pub kind: u32,
    pub reserved: u32,
}
same_layout!(TksEvent = Event: entity, kind);

/// Events, oldest first. They are arrays and not callbacks, so that a handler may change the world.
#[repr(C)]
pub struct TksEvents {
    pub events: *const TksEvent,
    pub count: usize,
    /// The component's value at each event, one after another and aligned to 8: for a removal, the last one.
    pub values: *const c_void,
    /// The bytes in `values`. Buffers have none.
    pub values_size: usize,
}

/// Starts to queue a component's events. They pile up until they are read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_observer_create(
    world: TksWorld,
    component: TksComponent,
    observer: *mut TksObserver,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("observer", observer) }?.write(world.observe(ComponentId(component))?.0);
        Ok(())
    })
}

/// Ends a subscription.
#[unsafe(no_mangle)]
pub extern "C" fn tks_observer_destroy(world: TksWorld, observer: TksObserver) -> TksStatus {
    with_world(world, |world| world.stop_observing(Observer(observer)))
}

/// Takes the events that were queued since the last read. They last until this observer is next read or stopped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_observer_read(
    world: TksWorld,
    observer: TksObserver,
    events: *mut TksEvents,
) -> TksStatus {
    with_world(world, |world| {
        let out = unsafe { out("events", events) }?;
        let taken = world.read_events(Observer(observer))?;
        let (events, values) = (taken.as_slice(), taken.value_bytes());
        out.write(TksEvents {
            events: events.as_ptr().cast(),
            count: events.len(),
            values: values.as_ptr().cast(),
            values_size: values.len(),
        });
        Ok(())
    })
}
