//! The RPC and input types of a world.

use std::ops::Range;

use super::value::ValueCodec;
use crate::Result;
use crate::ecs::ComponentId;
use crate::error::{ensure, error};
use crate::net::transport::Channel;
use crate::schema::{ComponentDesc, Storage};
use crate::snapshot::describe_fields;

/// The size of all of a world's input types together.
pub(super) const MAX_INPUT_BYTES: usize = 256;

/// Who receives an RPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RpcTarget {
    /// The server.
    Server,
    /// The owner of the entity that the call is tied to.
    Owner,
    /// The client that each call names.
    Client,
    /// The server and every client. A call that is tied to an entity skips the clients that do not see it.
    Everyone,
}

/// Which clients may send an RPC. The server always may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RpcSenders {
    /// None.
    Server,
    /// Any client, but one may tie a call only to an entity that it owns.
    Owner,
    /// Any client, tied to any entity that it sees.
    Anyone,
}

/// An RPC type. Its component describes the arguments: every field travels that is not transient.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RpcDesc {
    pub(in crate::net) component: ComponentId,
    pub(super) target: RpcTarget,
    pub(super) senders: RpcSenders,
    pub(super) channel: Channel,
    pub(super) is_cue: bool,
}

impl RpcDesc {
    /// A reliable RPC. Clients may send one to the server as [`RpcSenders::Owner`], and no other.
    pub fn new(component: ComponentId, target: RpcTarget) -> Self {
        let senders = if target == RpcTarget::Server { RpcSenders::Owner } else { RpcSenders::Server };
        Self { component, target, senders, channel: Channel::Reliable, is_cue: false }
    }

    /// A cue: a one-off effect that every player who sees its entity plays once.
    ///
    /// A predicted system may raise one. Its client plays it at once, never again for a rollback, and is told if
    /// the server did not raise it too.
    pub fn cue(component: ComponentId) -> Self {
        Self { is_cue: true, ..Self::new(component, RpcTarget::Everyone) }
    }

    /// Chooses who may send it. The server passes on what a client sends to other clients.
    pub fn senders(self, senders: RpcSenders) -> Self {
        Self { senders, ..self }
    }

    /// Makes each call arrive at most once, in any order.
    pub fn unreliable(self) -> Self {
        Self { channel: Channel::Unreliable, ..self }
    }
}

/// An input type. Before each tick, every entity that holds its component and has an owner gets that player's value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputDesc {
    pub(in crate::net) component: ComponentId,
    pulses: Vec<String>,
}

impl InputDesc {
    /// An input whose fields keep their values until the player sets others.
    pub fn new(component: ComponentId) -> Self {
        Self { component, pulses: Vec::new() }
    }

    /// Makes a field count for exactly one tick each time that it is set to anything but zero, as a key press does.
    pub fn pulse(mut self, field: &str) -> Self {
        self.pulses.push(field.to_owned());
        self
    }
}

/// What RPCs and inputs have in common.
#[derive(Debug, Clone)]
pub(super) struct Shape {
    pub name: String,
    pub default: Vec<u8>,
    pub codec: ValueCodec,
    fields: String,
}

impl Shape {
    fn new(desc: &ComponentDesc) -> Result<Self> {
        ensure!(!desc.buffer, InvalidArgument, "a buffer has no fixed size; use a list with a capacity");
        Ok(Self {
            name: desc.name.clone(),
            default: desc.default.clone(),
            codec: ValueCodec::new(desc),
            fields: describe_fields(desc.fields.iter()),
        })
    }
}

#[derive(Debug, Clone)]
pub(super) struct RpcType {
    pub desc: RpcDesc,
    pub shape: Shape,
}

#[derive(Debug, Clone)]
pub(super) struct InputType {
    pub component: ComponentId,
    pub shape: Shape,
    /// Its place among the values of all inputs, which lie end to end.
    pub bytes: Range<usize>,
    /// The bytes of its own value that pulse fields take.
    pub pulses: Vec<Range<usize>>,
}

/// Both lists are in order of name, which is also their order on the wire.
#[derive(Debug, Clone, Default)]
pub(in crate::net) struct Catalogue {
    pub(super) rpcs: Vec<RpcType>,
    pub(super) inputs: Vec<InputType>,
}

impl Catalogue {
    pub fn add_rpc(&mut self, desc: RpcDesc, described: &ComponentDesc) -> Result<()> {
        let place = self.rpcs.binary_search_by(|other| other.shape.name.cmp(&described.name));
        let index = place.err().ok_or_else(|| error!(InvalidArgument, "it is registered already"))?;
        let is_plain = desc.channel == Channel::Reliable && desc.senders == RpcSenders::Server;
        ensure!(
            is_plain || !desc.is_cue,
            InvalidArgument,
            "a cue is always reliable, and only the server sends it"
        );
        self.rpcs.insert(index, RpcType { desc, shape: Shape::new(described)? });
        Ok(())
    }

    pub fn add_input(&mut self, desc: &InputDesc, described: &ComponentDesc) -> Result<()> {
        let place = self.inputs.binary_search_by(|other| other.shape.name.cmp(&described.name));
        let index = place.err().ok_or_else(|| error!(InvalidArgument, "it is registered already"))?;
        ensure!(described.size > 0, InvalidArgument, "it has no fields");
        ensure!(described.storage != Storage::Shared, InvalidArgument, "it cannot have Shared storage");
        let total = self.inputs.last().map_or(0, |last| last.bytes.end) + described.size;
        ensure!(
            total <= MAX_INPUT_BYTES,
            LimitReached,
            "it makes the inputs {total} bytes together, and the most is {MAX_INPUT_BYTES}; send the rest in RPCs"
        );
        let pulse = |name: &String| {
            let field = described.fields.iter().find(|field| field.name == *name && !field.transient);
            let field = field.ok_or_else(|| error!(NotFound, "it sends no field '{name}'"))?;
            Ok(field.offset..field.offset + field.kind.extent())
        };
        let pulses = desc.pulses.iter().map(pulse).collect::<Result<_>>()?;
        let shape = Shape::new(described)?;
        self.inputs.insert(index, InputType { component: desc.component, shape, bytes: 0..0, pulses });
        let mut start = 0;
        for input in &mut self.inputs {
            input.bytes = start..start + input.shape.default.len();
            start = input.bytes.end;
        }
        Ok(())
    }

    pub fn input_components(&self) -> Vec<ComponentId> {
        self.inputs.iter().map(|input| input.component).collect()
    }

    pub fn rpc_index(&self, component: ComponentId) -> Option<usize> {
        self.rpcs.iter().position(|rpc| rpc.desc.component == component)
    }

    /// What peers must agree on, as `[group, name, description]`.
    pub fn describe(&self) -> impl Iterator<Item = [String; 3]> {
        let rpcs = self.rpcs.iter().map(|RpcType { desc, shape }| {
            let RpcDesc { target, senders, channel, .. } = desc;
            let route = format!("{channel:?} to {target:?} from {senders:?}").to_lowercase();
            [
                if desc.is_cue { "cue" } else { "RPC" }.into(),
                shape.name.clone(),
                format!("{} {route}", shape.fields),
            ]
        });
        let inputs = self
            .inputs
            .iter()
            .map(|input| ["input".into(), input.shape.name.clone(), input.shape.fields.clone()]);
        rpcs.chain(inputs)
    }
}
