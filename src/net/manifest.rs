//! Telling whether a client has the server's assets, and if not, which differ.

use rustc_hash::FxHashMap;

use super::transport::wire::{Reader, put_number};
use crate::Result;
use crate::ecs::manifest::Manifest;
use crate::error::error;

/// A larger set is compared only as a whole, which keeps a client's first message under 50 KB.
const MAX_LISTED: usize = 4096;
const MAX_NAMED: usize = 5;

/// The hash and size of the set, then the id and half the hash of each asset.
pub(super) fn write(manifest: &Manifest, out: &mut Vec<u8>) {
    out.extend(manifest.hash.to_le_bytes());
    put_number(out, manifest.entries.len() as u64);
    if manifest.entries.len() <= MAX_LISTED {
        for entry in &manifest.entries {
            out.extend(entry.id.to_le_bytes());
            out.extend((entry.hash as u32).to_le_bytes());
        }
    }
}

/// What a client says that it has.
pub(super) struct Claim {
    hash: u64,
    count: u64,
    listed: FxHashMap<u64, u32>,
}

impl Claim {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (hash, count) = (reader.u64()?, reader.number()?);
        let listed = if count <= MAX_LISTED as u64 { count } else { 0 };
        let listed = (0..listed).map(|_| Ok((reader.u64()?, reader.u32()?))).collect::<Result<_>>()?;
        Ok(Self { hash, count, listed })
    }

    /// Fails unless it is what the server has.
    pub fn check(mut self, own: &Manifest) -> Result<()> {
        if self.hash == own.hash {
            return Ok(());
        }
        let mut message = format!("the server has {} and the client {}", own.entries.len(), self.count);
        if self.count <= MAX_LISTED as u64 {
            let (mut changed, mut missing) = (Vec::new(), Vec::new());
            for entry in &own.entries {
                match self.listed.remove(&entry.id) {
                    None => missing.push(&*entry.name),
                    Some(hash) if hash != entry.hash as u32 => changed.push(&*entry.name),
                    Some(_) => {}
                }
            }
            let mut extra: Vec<_> = self.listed.into_keys().collect();
            extra.sort_unstable();
            let quoted = |name: &&str| format!("'{name}'");
            message += &group("different", &changed, quoted);
            message += &group("only on the server", &missing, quoted);
            message += &group("only on the client", &extra, |id| format!("Guid {id}"));
        }
        Err(error!(Incompatible, "{message}"))
    }
}

fn group<T>(title: &str, items: &[T], show: impl Fn(&T) -> String) -> String {
    let named = items.iter().take(MAX_NAMED).map(show).collect::<Vec<_>>().join(", ");
    match items.len() {
        0 => String::new(),
        1..=MAX_NAMED => format!("; {title}: {named}"),
        count => format!("; {title}: {named} and {} more", count - MAX_NAMED),
    }
}
