//! Handing due timers to Rust handlers and to the host, in one order.

use std::panic::{self, AssertUnwindSafe};

use bytemuck::{Pod, Zeroable};

use super::TimerId;
use super::slab::{State, Timer};
use super::timers::TRANSIENT;
use crate::ecs::frame::Step;
use crate::ecs::module::{Hook, Module};
use crate::ecs::{ComponentId, Entity, Phase, StepKind, World};
use crate::error::ensure;
use crate::schema::Component;
use crate::{Error, Result};

/// A timer that has fired.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct DueTimer {
    /// The timer. It is still active only if it is looping.
    pub timer: TimerId,
    /// Its owner, which is alive, or null.
    pub owner: Entity,
    /// The number that it was set with.
    pub data: u64,
    /// The type of its payload, if it has one.
    pub component: Option<ComponentId>,
    /// Whether it will fire again.
    pub looping: bool,
    /// Whether it was set as transient.
    pub transient: bool,
}

impl DueTimer {
    #[inline]
    fn new(index: u32, timer: &Timer) -> Self {
        Self {
            timer: TimerId::new(index, timer.generation),
            owner: timer.owner,
            data: timer.data,
            component: timer.component(),
            looping: timer.state == State::Looping,
            transient: index >= TRANSIENT,
        }
    }
}

/// Aligned for any component, so that hosts can read a payload in place.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

#[derive(Default)]
pub(super) struct Payload {
    component: Option<ComponentId>,
    lines: Vec<Line>,
    length: usize,
}

impl Payload {
    #[inline]
    pub(super) fn set(&mut self, component: Option<ComponentId>, value: &[u8]) {
        (self.component, self.length) = (component, value.len());
        if !value.is_empty() {
            self.lines.resize(self.lines.len().max(value.len().div_ceil(size_of::<Line>())), Line::zeroed());
            bytemuck::cast_slice_mut(&mut self.lines)[..value.len()].copy_from_slice(value);
        }
    }

    fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.length]
    }
}

type Handler = Box<dyn FnMut(&mut World, DueTimer) -> Result<()> + Send>;

#[derive(Default)]
pub(super) struct Handlers {
    by_component: Vec<Option<Handler>>,
    /// Whether one is running. Its place is empty meanwhile.
    is_running: bool,
    /// The first error of a handler, kept until the other timers have fired.
    failure: Option<Error>,
}

impl Handlers {
    #[inline]
    fn take(&mut self, component: Option<ComponentId>) -> Option<(usize, Handler)> {
        let index = component?.index();
        Some((index, self.by_component.get_mut(index)?.take()?))
    }
}

impl World {
    /// Calls `handler` for each timer that fires with a payload of type `T`, in place of any earlier handler.
    ///
    /// It may do anything to the world, timers included. If it returns an error the other timers still fire, and
    /// the frame returns that error.
    pub fn on_timer<T: Component>(
        &mut self,
        mut handler: impl FnMut(&mut World, DueTimer, T) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let index = self.register::<T>()?.index();
        let handlers = &mut self.timers_mut().0.handlers.by_component;
        handlers.resize_with(handlers.len().max(index + 1), || None);
        handlers[index] = Some(Box::new(move |world, due| {
            let payload = bytemuck::pod_read_unaligned(world.due_payload_bytes());
            handler(world, due, payload)
        }));
        Ok(())
    }

    /// Fires the next due timer that has no handler, during a [`StepKind::Timers`] step. Call it until it returns
    /// `None`: timers that are not taken stay due, ahead of those of later ticks.
    #[inline]
    pub fn next_due_timer(&mut self) -> Result<Option<DueTimer>> {
        self.ensure_no_open_query("take a due timer")?;
        ensure!(
            !self.timers().handlers.is_running,
            InvalidState,
            "a timer's handler cannot take other timers"
        );
        Ok(self.fire_until_host(true))
    }

    /// The payload of the timer that fired last, if it is a `T`.
    pub fn due_payload<T: Component>(&self) -> Option<T> {
        let payload = &self.timers().payload;
        (payload.component? == self.component_id::<T>()?)
            .then(|| bytemuck::pod_read_unaligned(payload.bytes()))
    }

    /// The bytes of the payload of the timer that fired last.
    #[inline]
    pub fn due_payload_bytes(&self) -> &[u8] {
        self.timers().payload.bytes()
    }

    /// Fires due timers up to the first without a handler, and returns that one. With `take` it is fired too.
    #[inline]
    fn fire_until_host(&mut self, take: bool) -> Option<DueTimer> {
        loop {
            let now = self.time.tick;
            let (timers, entities) = self.timers_mut();
            let (index, timer) = timers.peek(entities)?;
            let (due, handler) = (DueTimer::new(index, &timer), timers.handlers.take(timer.component()));
            if take || handler.is_some() {
                timers.fire(index, &timer, now);
            }
            let Some((place, handler)) = handler else { return Some(due) };
            self.run_handler(place, handler, due);
        }
    }

    fn run_handler(&mut self, place: usize, mut handler: Handler, due: DueTimer) {
        self.timers_mut().0.handlers.is_running = true;
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| handler(self, due)));
        let handlers = &mut self.timers_mut().0.handlers;
        handlers.is_running = false;
        handlers.by_component[place].get_or_insert(handler);
        if let Err(error) = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)) {
            let name = &self.stores[ComponentId(place as u32 + 1)].desc.name;
            let error = error.within(format_args!("the handler of '{name}' timers"));
            self.timers_mut().0.handlers.failure.get_or_insert(error);
        }
    }
}

/// The timers' part in a frame.
#[derive(Default)]
pub(super) struct Delivery {
    /// Whether the hook is being called again, after the host's step.
    is_resuming: bool,
}

impl Module for Delivery {
    fn run(&mut self, world: &mut World, hook: Hook) -> Result<Option<Step>> {
        let (Hook::BeforePass(pass) | Hook::AfterSystems(pass)) = hook else { return Ok(None) };
        if pass.phase != Phase::FixedUpdate {
            return Ok(None);
        }
        if !std::mem::take(&mut self.is_resuming) {
            world.timers_mut().0.collect(pass.tick);
            if !world.wants_steps(StepKind::Timers) {
                while world.fire_until_host(true).is_some() {}
            } else if world.fire_until_host(false).is_some() {
                self.is_resuming = true;
                return Ok(Some(Step::new::<u8>(StepKind::Timers, &[])));
            }
        }
        world.timers_mut().0.handlers.failure.take().map_or(Ok(None), Err)
    }
}
