//! What players and the server tell each other besides state: RPCs, cues, input, and the time.
//!
//! The `Catalogue` has the types. The [`Exchange`] is what every peer needs: the local player's input, and the calls
//! that a frame delivers. A server adds [`Clients`], which checks what each client sends, and a client adds an
//! [`Uplink`]. Nothing here touches replicated state, except to turn entities into network ids and back.

mod calls;
mod catalogue;
mod clients;
mod clock;
mod cues;
mod input;
mod message;
mod outbox;
mod queue;
mod uplink;
mod value;

use std::sync::Arc;

pub use self::calls::{RpcCall, RpcCalls};
pub(super) use self::catalogue::Catalogue;
use self::catalogue::RpcType;
pub use self::catalogue::{InputDesc, RpcDesc, RpcSenders, RpcTarget};
pub(super) use self::clients::Clients;
pub(super) use self::clock::Moment;
use self::input::Sampler;
pub(super) use self::input::{Feed, LAG_STEPS, Timeline};
use self::message::Envelope;
pub(super) use self::message::kind;
use self::queue::Queue;
pub(super) use self::uplink::Uplink;
use super::transport::{ClientId, MAX_MESSAGE_BYTES};
use crate::Result;
use crate::ecs::{ComponentId, Entity, World, each_written};
use crate::error::{ensure, error};

/// The most that a world's calls to itself may take until they are delivered.
const MAX_LOOPBACK_BYTES: usize = 64 << 20;

/// Whom one call is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Recipient {
    Server,
    Client(ClientId),
    Everyone,
}

impl Recipient {
    /// `None` for a call to the owner of an entity that has none.
    fn of(world: &World, rpc: &RpcType, entity: Entity, client: ClientId) -> Option<Self> {
        match rpc.desc.target {
            RpcTarget::Server => Some(Self::Server),
            RpcTarget::Owner => owner_of(world, entity).map(Self::Client),
            RpcTarget::Client => Some(Self::Client(client)),
            RpcTarget::Everyone => Some(Self::Everyone),
        }
    }

    fn includes_server(self, local_player: Option<ClientId>) -> bool {
        !matches!(self, Self::Client(client) if Some(client) != local_player)
    }

    fn includes_clients(self, local_player: Option<ClientId>) -> bool {
        self == Self::Everyone || !self.includes_server(local_player)
    }
}

fn owner_of(world: &World, entity: Entity) -> Option<ClientId> {
    world.read(entity, ComponentId::OWNER).filter(|&client| client != 0)
}

/// A call as the game makes it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Call<'a> {
    pub component: ComponentId,
    /// Empty for the default.
    pub value: &'a [u8],
    pub entity: Entity,
    /// For [`RpcTarget::Client`].
    pub client: ClientId,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct CallCounts {
    /// A client had no right to them.
    pub refused: u64,
    /// There was no room for them, or nobody to take them.
    pub dropped: u64,
}

/// The player at this world.
#[derive(Debug)]
pub(super) struct Local {
    pub client: ClientId,
    pub feed: Feed,
    sampler: Sampler,
    /// The moment of other entities that the player's next tick answers to.
    pub view: Option<Moment>,
}

pub(super) struct Exchange {
    pub catalogue: Arc<Catalogue>,
    pub local: Option<Local>,
    pub calls: RpcCalls,
    pub counts: CallCounts,
    /// The calls that this world has made to itself.
    loopback: Queue<Envelope>,
    bytes: Vec<u8>,
    holders: Vec<Entity>,
    /// The owned entities that the last tick gave an input, each with the index of that input.
    fed: Vec<(Entity, usize)>,
}

impl Exchange {
    pub fn new(catalogue: Arc<Catalogue>, player: ClientId, tick_rate: u32) -> Self {
        let local = (player != 0).then(|| Local {
            client: player,
            feed: Feed::new(&catalogue.inputs, tick_rate),
            sampler: Sampler::new(&catalogue.inputs),
            view: None,
        });
        let (calls, counts, loopback, bytes, holders, fed) = Default::default();
        Self { catalogue, local, calls, counts, loopback, bytes, holders, fed }
    }

    pub fn player(&self) -> Option<ClientId> {
        self.local.as_ref().map(|local| local.client)
    }

    pub fn set_input(&mut self, world: &World, component: ComponentId, value: &[u8]) -> Result<()> {
        let store = world.stores.get(component)?;
        let name = &store.desc.name;
        let input = self.catalogue.inputs.iter().find(|input| input.component == component);
        let input = input.ok_or_else(|| error!(NotFound, "'{name}' is not registered as an input"))?;
        let local = self
            .local
            .as_mut()
            .ok_or_else(|| error!(InvalidState, "there is no player here to give '{name}'"))?;
        store.check_value(value.len())?;
        let value = if value.is_empty() { &input.shape.default } else { value };
        self.bytes.clear();
        input
            .shape
            .codec
            .write(value, &mut self.bytes, &mut |_| 0)
            .map_err(|cause| cause.within(format_args!("input '{name}'")))?;
        local.sampler.set(input, value);
        Ok(())
    }

    /// Records what the local player has set as the input of `tick`.
    pub fn sample(&mut self, tick: u64, id: &mut dyn FnMut(Entity) -> u64) -> Result<()> {
        let Some(local) = &mut self.local else { return Ok(()) };
        let lag = local.view.map_or(0.0, |view| Moment::new(tick, 0.0).since(view));
        local.view = local.view.map(|view| view.plus(1.0));
        self.bytes.clear();
        local.sampler.take(&self.catalogue.inputs, &mut self.bytes, id)?;
        local.feed.timeline.set(tick, (lag * f64::from(LAG_STEPS)).round() as u32, &self.bytes);
        Ok(())
    }

    /// Gives each owned entity that holds an input its owner's value. `others` has those of the other players.
    pub fn hand_out_input<'a>(&mut self, world: &mut World, others: impl Fn(ClientId) -> Option<&'a Feed>) {
        // What has lost its owner must not go on as that player left it. From then on, the game may steer it.
        for (entity, index) in self.fed.drain(..) {
            let input = &self.catalogue.inputs[index];
            if !world.has_by_id(entity, ComponentId::OWNER)
                && let Some(place) = world.find(entity, input.component)
            {
                world.stores[input.component].write(place, &input.shape.default, world.version);
            }
        }
        for (index, input) in self.catalogue.inputs.iter().enumerate() {
            self.holders.clear();
            each_written(world, input.component, &[ComponentId::OWNER], 0, |entity, _| {
                self.holders.push(entity)
            });
            for &entity in self.holders.iter() {
                let Some(owner) = world
                    .read(entity, ComponentId::OWNER)
                    .filter(|_| !world.has_by_id(entity, ComponentId::REMOTE))
                else {
                    continue;
                };
                self.fed.push((entity, index));
                let feed = self
                    .local
                    .as_ref()
                    .filter(|local| local.client == owner)
                    .map(|local| &local.feed)
                    .or_else(|| others(owner));
                let value = feed.map_or(&input.shape.default[..], |feed| &feed.values[input.bytes.clone()]);
                let place = world.find(entity, input.component).expect("it was just visited");
                if world.stores[input.component].value(place) != value {
                    world.stores[input.component].write(place, value, world.version);
                }
            }
        }
    }

    /// Checks what is the same wherever a call is made, and returns the index of its type.
    fn check(&self, world: &World, call: &Call<'_>) -> Result<usize> {
        let store = world.stores.get(call.component)?;
        let name = &store.desc.name;
        let index = self
            .catalogue
            .rpc_index(call.component)
            .ok_or_else(|| error!(NotFound, "'{name}' is not registered as an RPC or a cue"))?;
        store.check_value(call.value.len())?;
        if !call.entity.is_null() {
            world.slot(call.entity)?;
        }
        let target = self.catalogue.rpcs[index].desc.target;
        ensure!(
            target == RpcTarget::Client || call.client == 0,
            InvalidArgument,
            "RPC '{name}' goes to {target:?}, so a call cannot name a client"
        );
        ensure!(
            target != RpcTarget::Client || call.client != 0,
            InvalidArgument,
            "RPC '{name}' goes to one client, so each call must name it"
        );
        ensure!(
            target != RpcTarget::Owner || !call.entity.is_null(),
            InvalidArgument,
            "RPC '{name}' goes to an entity's owner, so each call must name an entity"
        );
        Ok(index)
    }

    /// Leaves a call's value in `bytes`.
    fn encode(&mut self, index: usize, call: &Call<'_>, id: &mut dyn FnMut(Entity) -> u64) -> Result<()> {
        let shape = &self.catalogue.rpcs[index].shape;
        self.bytes.clear();
        let written = shape.codec.write(
            if call.value.is_empty() { &shape.default } else { call.value },
            &mut self.bytes,
            id,
        );
        written.map_err(|cause| cause.within(format_args!("RPC '{}'", shape.name)))?;
        let size = self.bytes.len();
        ensure!(
            size + Envelope::MAX_BYTES <= MAX_MESSAGE_BYTES,
            LimitReached,
            "RPC '{}' takes {size} bytes, and the most is 1 MiB",
            shape.name
        );
        Ok(())
    }

    /// Encodes a call that stays in this world.
    fn encode_local(&mut self, envelope: Envelope, call: &Call<'_>) -> Result<Envelope> {
        let waiting = self.loopback.size();
        ensure!(
            waiting < MAX_LOOPBACK_BYTES,
            LimitReached,
            "{waiting} bytes of RPCs already wait for the next frame"
        );
        self.encode(envelope.rpc, call, &mut Entity::to_bits)?;
        Ok(Envelope { entity: call.entity.to_bits(), ..envelope })
    }

    /// Adds this world's calls to itself to those of the frame.
    pub fn deliver_loopback(&mut self) -> Result<()> {
        while let Some((envelope, bytes)) = self.loopback.front() {
            let pushed =
                self.calls.push(&self.catalogue.rpcs[envelope.rpc], envelope, bytes, &Entity::from_bits);
            self.loopback.pop();
            pushed?;
        }
        Ok(())
    }
}
