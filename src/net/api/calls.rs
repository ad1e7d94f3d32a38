//! RPCs, cues and input.

use std::sync::Arc;

use bytemuck::bytes_of;

use crate::Result;
use crate::ecs::{ComponentId, Entity, TickPoint, World};
use crate::error::ensure;
use crate::net::exchange::{Call, Catalogue, LAG_STEPS, Moment, Timeline};
use crate::net::transport::ClientId;
use crate::net::{InputDesc, RpcCall, RpcCalls, RpcDesc};
use crate::schema::{Component, ComponentDesc};

impl TickPoint {
    pub(super) fn new(moment: Moment) -> Self {
        u64::try_from(moment.tick)
            .map_or_else(|_| Self::default(), |tick| Self { tick, fraction: moment.fraction.max(0.0) as f32 })
    }
}

/// How one player's input stands in the tick that is running, or ran last.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct InputStatus {
    /// The moment at which the player was seeing other entities, for lag compensation. A client could lie about
    /// it, but it is never in the future or more than a few seconds ago.
    pub view: TickPoint,
    /// False if this tick's input had not arrived, so that the last one stands in for it.
    pub is_fresh: bool,
    /// The ticks so far whose input had not arrived.
    pub missed: u64,
}

impl World {
    fn register_in_catalogue(
        &mut self,
        noun: &str,
        component: ComponentId,
        add: impl FnOnce(&mut Catalogue, &ComponentDesc) -> Result<()>,
    ) -> Result<()> {
        let described = self.component_desc(component)?.clone();
        let name = &described.name;
        ensure!(
            self.session().is_none(),
            InvalidState,
            "{noun} '{name}' comes too late; register it before the server or client starts"
        );
        add(Arc::make_mut(&mut self.network().catalogue), &described)
            .map_err(|cause| cause.within(format_args!("{noun} '{name}'")))
    }

    /// Registers an RPC or a cue. Peers need the same ones, in any order, before their server or client starts.
    pub fn register_rpc(&mut self, desc: RpcDesc) -> Result<()> {
        self.register_in_catalogue("RPC", desc.component, |catalogue, described| {
            catalogue.add_rpc(desc, described)
        })?;
        self.playback.sender =
            Some(|world, entity, component, value| world.send_bytes(0, entity, component, value));
        Ok(())
    }

    /// Registers an input. Peers need the same ones, in any order, before their server or client starts.
    pub fn register_input(&mut self, desc: InputDesc) -> Result<()> {
        self.register_in_catalogue("input", desc.component, |catalogue, described| {
            catalogue.add_input(&desc, described)
        })
    }

    /// Sends an RPC or raises a cue, tied to `entity` unless that is null.
    pub fn send<T: Component>(&mut self, entity: Entity, value: T) -> Result<()> {
        self.send_to(0, entity, value)
    }

    /// Sends an RPC whose target is one client.
    pub fn send_to<T: Component>(&mut self, client: ClientId, entity: Entity, value: T) -> Result<()> {
        let component = self.register::<T>()?;
        self.send_bytes(client, entity, component, bytes_of(&value))
    }

    /// Like [`World::send_to`], by id. `client` is zero unless the target is one client.
    pub fn send_bytes(
        &mut self,
        client: ClientId,
        entity: Entity,
        component: ComponentId,
        value: &[u8],
    ) -> Result<()> {
        self.with_session("send an RPC", |session, world| {
            session.send(world, &Call { component, value, entity, client })
        })
    }

    /// The RPCs and cues of this frame. They are all there before `Update`, and last until the next frame starts.
    pub fn rpcs(&self) -> &RpcCalls {
        self.session().map_or(RpcCalls::NONE, |session| &session.common.exchange.calls)
    }

    /// During a [`StepKind::Rpcs`](crate::ecs::StepKind::Rpcs) step, those of [`World::rpcs`] that it brings.
    pub fn due_rpcs(&self) -> &[RpcCall] {
        self.rpcs().due()
    }

    /// Sets the local player's input for the ticks from now on.
    pub fn set_input<T: Component>(&mut self, value: T) -> Result<()> {
        let component = self.register::<T>()?;
        self.set_input_bytes(component, bytes_of(&value))
    }

    /// Like [`World::set_input`], by id.
    pub fn set_input_bytes(&mut self, component: ComponentId, value: &[u8]) -> Result<()> {
        self.with_session("set an input", |session, world| {
            session.common.exchange.set_input(world, component, value)
        })
    }

    /// How a player's input stands. A server knows every player's, and a client its own.
    pub fn input_status(&self, client: ClientId) -> Option<InputStatus> {
        let local = self.session()?.common.exchange.local.as_ref().filter(|local| local.client == client);
        let feed = local.map(|local| &local.feed).or_else(|| self.server()?.clients.feed(client))?;
        let lag =
            (f64::from(feed.lag) / f64::from(LAG_STEPS)).min(Timeline::length(self.options.tick_rate) as f64);
        let view = TickPoint::new(Moment::new(self.time.tick, 0.0).plus(-lag));
        Some(InputStatus { view, is_fresh: feed.gap == Some(0), missed: feed.missed })
    }
}
