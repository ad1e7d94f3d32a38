//! A world's networking, as a module of its frames.

use std::sync::Arc;
use std::time::Duration;

use super::carrier::Carrier;
use super::client::Client;
use super::display::Display;
use super::events::Events;
use super::exchange::{Call, Catalogue, Exchange, Moment};
use super::levels::Levels;
use super::server::Server;
use super::terms::Terms;
use super::transport::ClientId;
use crate::Result;
use crate::ecs::module::{Hook, Module, Staged};
use crate::ecs::save::{Loader, Reader};
use crate::ecs::{ComponentId, Phase, Step, StepKind, World};
use crate::error::ensure;
use crate::snapshot::Schema;

/// What servers and clients both have.
pub(super) struct Common {
    pub schema: Arc<Schema>,
    pub terms: Terms,
    /// The sum of the frames' lengths.
    pub now: Duration,
    pub carrier: Carrier,
    pub events: Events,
    pub exchange: Exchange,
    pub levels: Levels,
    pub display: Display,
}

impl Common {
    pub fn new(
        world: &World,
        (schema, terms): (Arc<Schema>, Terms),
        catalogue: Arc<Catalogue>,
        player: ClientId,
    ) -> Self {
        Self {
            terms,
            now: Duration::ZERO,
            carrier: Carrier::default(),
            events: Events::default(),
            exchange: Exchange::new(catalogue, player, world.options.tick_rate),
            levels: Levels::default(),
            display: Display::new(&schema, Duration::ZERO, 0.0),
            schema,
        }
    }

    /// Sets the display poses that this world simulates. `view` is the moment at which other entities are shown.
    pub fn show(&mut self, world: &mut World, view: Option<Moment>) {
        self.display.show(world);
        self.display.attach_children(world);
        self.exchange.local.iter_mut().for_each(|local| local.view = view);
    }

    /// A step for the calls from `first` on.
    fn deliver(&mut self, first: usize) -> Flow {
        self.exchange.calls.seal(first);
        Flow::unless_empty(StepKind::Rpcs, self.exchange.calls.due())
    }
}

pub(super) enum Side {
    Server(Box<Server>),
    Client(Box<Client>),
}

pub(super) struct Session {
    pub common: Common,
    pub side: Side,
}

/// What follows one stage of a hook.
enum Flow {
    Done,
    Next,
    Stop(Step),
}

impl Flow {
    fn unless_empty<T>(kind: StepKind, items: &[T]) -> Self {
        if items.is_empty() { Self::Next } else { Self::Stop(Step::new(kind, items)) }
    }
}

impl Session {
    pub fn send(&mut self, world: &World, call: &Call<'_>) -> Result<()> {
        match &mut self.side {
            Side::Server(server) => {
                server.clients.send(world, &mut server.hub, &mut self.common.exchange, call)
            }
            Side::Client(client) => client.send(world, &mut self.common, call),
        }
    }

    /// Says farewell to the other side. It does nothing a second time.
    pub fn close(&mut self, message: &str) -> Result<()> {
        match &mut self.side {
            Side::Server(server) => return server.close(&mut self.common, message),
            Side::Client(client) => client.close(&mut self.common, message),
        }
        Ok(())
    }

    fn run(&mut self, world: &mut World, hook: Hook, stage: u8) -> Result<Flow> {
        let common = &mut self.common;
        Ok(match (hook, stage, &mut self.side) {
            (Hook::FrameStart, 0, side) => {
                // No time-out is longer than two days, and the cap keeps the sum far from overflowing.
                common.now += Duration::from_secs_f64(world.frame.elapsed.min(1e6));
                common.exchange.calls.clear();
                let received = match side {
                    Side::Server(server) => {
                        common.exchange.deliver_loopback().and(server.receive(world, common))
                    }
                    Side::Client(client) => client.receive(world, common),
                };
                common.events.current.clear();
                received?;
                common.events.turn();
                if common.events.current.is_empty() {
                    Flow::Next
                } else {
                    Flow::Stop(Step::new::<u8>(StepKind::NetEvents, &[]))
                }
            }
            (Hook::FrameStart, 1, Side::Server(_)) => common.deliver(0),

            (Hook::BeforePass(pass), 0, side) if pass.phase == Phase::FixedUpdate => {
                match side {
                    Side::Server(server) => server.begin_tick(world, common, pass.tick)?,
                    Side::Client(client) => client.begin_tick(world, common, pass)?,
                }
                Flow::Done
            }
            (Hook::AfterPass(pass), 0, Side::Client(client)) if pass.phase == Phase::FixedUpdate => {
                client.finish_tick(world, common, pass).map(|()| Flow::Done)?
            }
            (Hook::AfterPass(pass), 0, Side::Server(server)) if pass.phase == Phase::FixedUpdate => {
                server.alignment.finish_tick(world)?;
                if common.exchange.local.is_some() {
                    common.display.record(world, |_| false);
                }
                match server.publishes_after(world, pass) {
                    true => Flow::Stop(Step::new(
                        StepKind::PreWrite,
                        server.hub.publisher.capture.format_jobs(world)?,
                    )),
                    false => Flow::Done,
                }
            }
            (Hook::AfterPass(pass), 1, Side::Server(server)) => {
                server.publish(world, common, pass.tick)?;
                Flow::Stop(Step::new::<u8>(StepKind::PostWrite, &[]))
            }

            (Hook::BeforePass(_), 0, Side::Server(_)) => {
                if common.exchange.local.is_some() {
                    common.display.equip(world)?;
                    common.show(world, Some(Moment::of(world).plus(-1.0)));
                }
                let first = common.exchange.calls.as_slice().len();
                common.exchange.deliver_loopback()?;
                common.deliver(first)
            }
            (Hook::BeforePass(_), 0, Side::Client(client)) => {
                client.present(world, common)?;
                Flow::unless_empty(StepKind::Replicated, client.mirror.applier.changes.as_slice())
            }
            (Hook::BeforePass(_), 1, Side::Client(_)) => common.deliver(0),

            (Hook::FrameEnd, _, Side::Server(server)) => {
                server.transmit(world, common).map(|()| Flow::Done)?
            }
            (Hook::FrameEnd, _, Side::Client(client)) => {
                client.transmit(world, common).map(|()| Flow::Done)?
            }
            _ => Flow::Done,
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // There is nobody left to tell that a recording could not be finished.
        _ = self.close("");
    }
}

/// Every world has one.
#[derive(Default)]
pub(super) struct Network {
    pub catalogue: Arc<Catalogue>,
    /// The components whose changes a client lists.
    pub watched: Vec<ComponentId>,
    pub session: Option<Session>,
    /// Where the hook goes on after the host's step.
    stage: u8,
}

impl Module for Network {
    fn run(&mut self, world: &mut World, hook: Hook) -> Result<Option<Step>> {
        let Some(session) = &mut self.session else { return Ok(None) };
        for stage in std::mem::take(&mut self.stage).. {
            match session.run(world, hook, stage)? {
                Flow::Done => break,
                Flow::Stop(step) if world.wants_steps(step.kind()) => {
                    self.stage = stage + 1;
                    return Ok(Some(step));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn load(&self, _: Option<Reader<'_>>, _: &mut Loader<'_>) -> Result<Staged> {
        let is_alone = self.session.as_ref().is_none_or(|session| match &session.side {
            Side::Server(server) => {
                server.hub.endpoint.clients().next().is_none() && server.hub.recorder.is_none()
            }
            Side::Client(_) => false,
        });
        ensure!(
            is_alone,
            InvalidState,
            "cannot restore a client, or a server that has clients or is recording; stop it first"
        );
        Ok(Box::new(()))
    }

    fn restore(&mut self, world: &mut World, _: Staged) {
        if let Some(Session { common, side: Side::Server(server) }) = &mut self.session {
            server.restart(world, common).expect("the replicators' components are still registered");
            common.display = Display::new(&common.schema, Duration::ZERO, 0.0);
        }
    }
}
