//! The messages that the exchange sends. Each starts with a byte that says its kind.

use super::catalogue::Catalogue;
use crate::Result;
use crate::error::ensure;
use crate::net::transport::ClientId;
use crate::net::transport::wire::{Reader, put_number};

pub(in crate::net) mod kind {
    /// An `Envelope`, then the value.
    pub const RPC: u8 = 16;
    /// To the server: a `Stamp`, then what `Timeline::write` wrote, if the client's clock is set.
    pub const INPUT: u8 = 17;
    /// To a client: a `Report`.
    pub const CLOCK: u8 = 18;
    /// To the server: the ids of entities that reliable RPCs wait for.
    pub const AWAITED: u8 = 19;
    /// To a client: those of them that it does not see, and need not wait for.
    pub const UNSEEN: u8 = 20;
    /// To a client: every level that the server has.
    pub const LEVELS: u8 = 48;
    /// To the server: which load of a level the client has finished.
    pub const LOADED: u8 = 49;
}

/// The most ids in one `AWAITED` message.
pub(super) const MAX_AWAITED: usize = 128;

/// What goes before the value of an RPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Envelope {
    /// An index into the catalogue's RPCs.
    pub rpc: usize,
    /// A network id, or zero. A call that stays in its world has the entity's own bits.
    pub entity: u64,
    /// On the way to the server, the client that it is for. Otherwise the sender.
    pub peer: ClientId,
    pub tick: u64,
}

impl Envelope {
    pub const MAX_BYTES: usize = 34;

    /// Starts a message in `out`.
    pub fn write(self, out: &mut Vec<u8>) {
        out.clear();
        out.push(kind::RPC);
        for number in [self.rpc as u64, self.entity, self.peer, self.tick] {
            put_number(out, number);
        }
    }

    pub fn read(reader: &mut Reader<'_>, catalogue: &Catalogue) -> Result<Self> {
        let rpc = reader.varint()?;
        ensure!(rpc < catalogue.rpcs.len(), Corrupt, "there is no RPC type {rpc}");
        Ok(Self { rpc, entity: reader.number()?, peer: reader.number()?, tick: reader.number()? })
    }
}

/// Starts a message of ids in `out`.
pub(super) fn write_ids(kind: u8, ids: &[u64], out: &mut Vec<u8>) {
    out.clear();
    out.push(kind);
    ids.iter().for_each(|&id| put_number(out, id));
}

/// Replaces `ids` with those of a message.
pub(super) fn read_ids(mut reader: Reader<'_>, ids: &mut Vec<u64>) -> Result<()> {
    ids.clear();
    while !reader.0.is_empty() {
        ensure!(ids.len() < MAX_AWAITED, Corrupt, "a message names more than {MAX_AWAITED} entities");
        ids.push(reader.number()?);
    }
    Ok(())
}
