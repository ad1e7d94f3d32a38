//! The RPCs that one frame delivers.

use super::catalogue::RpcType;
use super::message::Envelope;
use crate::Result;
use crate::ecs::{ComponentId, Entity};
use crate::net::transport::ClientId;
use crate::net::transport::wire::Reader;
use crate::schema::Component;

/// More memory than this is given back once a frame needs less.
const KEPT_UNITS: usize = 4096;

/// One RPC that has arrived. Hosts read it as `TksRpcCall`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct RpcCall {
    /// The entity that it is tied to, which may be gone by now. Null if there is none, or if it never came here.
    pub entity: Entity,
    /// The client that sent it, or zero for the server. It cannot be forged.
    pub sender: ClientId,
    /// The tick in which it was sent. On the server, a client's own claim.
    pub tick: u64,
    /// Its type.
    pub component: ComponentId,
    pub(crate) size: u32,
    /// The address of its value, once the list is sealed.
    pub(crate) value: usize,
    pub(crate) flags: u32,
    /// An index into the list's values.
    start: u32,
}

impl RpcCall {
    pub(crate) const CANCELLED: u32 = 1;

    /// Whether this takes back a cue that was played, because the server did not raise it.
    pub fn is_cancelled(&self) -> bool {
        self.flags & Self::CANCELLED != 0
    }
}

/// The RPCs and cues that a frame has delivered. Each sender's reliable ones are in the order sent.
#[derive(Debug, Default)]
pub struct RpcCalls {
    calls: Vec<RpcCall>,
    /// Wide units, so that hosts can read each value in place.
    values: Vec<u128>,
    /// Those from here on belong to the latest step.
    due: usize,
}

impl RpcCalls {
    pub(in crate::net) const NONE: &Self = &Self { calls: Vec::new(), values: Vec::new(), due: 0 };

    pub(in crate::net) fn due(&self) -> &[RpcCall] {
        &self.calls[self.due..]
    }

    /// The calls.
    pub fn as_slice(&self) -> &[RpcCall] {
        &self.calls
    }

    /// The bytes of the value of one of these calls.
    pub fn bytes(&self, call: &RpcCall) -> &[u8] {
        let from = bytemuck::cast_slice::<_, u8>(&self.values).get(call.start as usize * size_of::<u128>()..);
        from.and_then(|bytes| bytes.get(..call.size as usize)).unwrap_or_default()
    }

    /// The value of one of these calls. `None` if `T` is not its size.
    pub fn value<T: Component>(&self, call: &RpcCall) -> Option<T> {
        bytemuck::try_pod_read_unaligned(self.bytes(call)).ok()
    }

    pub(super) fn size(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.calls[..])
    }

    pub(in crate::net) fn clear(&mut self) {
        self.values.shrink_to(KEPT_UNITS.max(self.values.len() * 4));
        self.calls.shrink_to(KEPT_UNITS.max(self.calls.len() * 4));
        self.calls.clear();
        self.values.clear();
        self.due = 0;
    }

    /// Decodes a call whose envelope names the sender. After an error the list is as it was.
    pub(super) fn push(
        &mut self,
        rpc: &RpcType,
        envelope: Envelope,
        bytes: &[u8],
        entity: &dyn Fn(u64) -> Entity,
    ) -> Result<()> {
        let (start, size) = (self.values.len(), rpc.shape.default.len());
        self.values.resize(start + size.div_ceil(size_of::<u128>()), 0);
        let value = &mut bytemuck::cast_slice_mut(&mut self.values[start..])[..size];
        value.copy_from_slice(&rpc.shape.default);
        let mut reader = Reader(bytes);
        if let Err(cause) = rpc.shape.codec.read(&mut reader, value, entity).and_then(|()| reader.finish()) {
            self.values.truncate(start);
            return Err(cause.within(format_args!("RPC '{}'", rpc.shape.name)));
        }
        self.calls.push(RpcCall {
            entity: entity(envelope.entity),
            sender: envelope.peer,
            tick: envelope.tick,
            component: rpc.desc.component,
            size: size as u32,
            value: 0,
            flags: 0,
            start: start as u32,
        });
        Ok(())
    }

    /// Takes back the last call, which was decoded only to be checked.
    pub(super) fn pop(&mut self) {
        if let Some(call) = self.calls.pop() {
            self.values.truncate(call.start as usize);
        }
    }

    pub(super) fn cancel_last(&mut self) {
        self.calls.last_mut().into_iter().for_each(|call| call.flags |= RpcCall::CANCELLED);
    }

    /// Makes a step of the calls from `first` on, once the values no longer move.
    pub(in crate::net) fn seal(&mut self, first: usize) {
        self.due = first;
        for call in &mut self.calls {
            call.value = self.values.as_ptr().wrapping_add(call.start as usize).expose_provenance();
        }
    }
}
