//! What applying rows did to a world, with the values from before.

use crate::ecs::{ComponentId, Entity};
use crate::schema::Component;

/// What happened to a replicated entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum ChangeKind {
    /// It appeared: it was spawned, or came into view.
    Spawned = 1,
    /// It was destroyed, or went out of view.
    Despawned = 2,
    /// It gained a component, or appeared with it. The old value is the component's default.
    Added = 3,
    /// It lost a component, or went with it. The old value is the last one.
    Removed = 4,
    /// A component's value changed.
    Changed = 5,
}

/// One change. Hosts read it as `TksChange`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Change {
    /// The entity, which may be gone by now.
    pub entity: Entity,
    /// The server's tick that the new state belongs to.
    pub tick: u64,
    /// A bit for each of the component's fields that differs from the old value. The last stands for all after it too.
    pub fields: u64,
    /// The marker of the entity's replicator.
    pub replicator: ComponentId,
    /// The component; for a spawn or despawn, the marker.
    pub component: ComponentId,
    /// What happened.
    pub kind: ChangeKind,
    pub(crate) old_size: u32,
    /// Until the list is sealed these two are one more than an index into its values. Zero is none.
    pub(crate) old_address: usize,
    pub(crate) words_address: usize,
}

impl Change {
    pub(super) fn new(
        kind: ChangeKind,
        entity: Entity,
        tick: u64,
        replicator: ComponentId,
        component: ComponentId,
    ) -> Self {
        Self {
            entity,
            tick,
            fields: 0,
            replicator,
            component,
            kind,
            old_size: 0,
            old_address: 0,
            words_address: 0,
        }
    }
}

/// The changes of one frame, in the order in which they were made.
#[derive(Debug, Default)]
pub struct Changes {
    changes: Vec<Change>,
    /// Wide units, so that hosts can read each value in place.
    values: Vec<u128>,
}

impl Changes {
    pub(crate) const NONE: &Self = &Self { changes: Vec::new(), values: Vec::new() };

    /// The changes.
    pub fn as_slice(&self) -> &[Change] {
        &self.changes
    }

    /// The bytes of the component before one of these changes. Spawns and despawns have none.
    pub fn old_bytes(&self, change: &Change) -> &[u8] {
        let offset = change.old_address.wrapping_sub(self.values.as_ptr().addr());
        let from = bytemuck::cast_slice::<_, u8>(&self.values).get(offset..);
        from.and_then(|bytes| bytes.get(..change.old_size as usize)).unwrap_or_default()
    }

    /// The component before one of these changes. `None` if `T` is not its size.
    pub fn old<T: Component>(&self, change: &Change) -> Option<T> {
        bytemuck::try_pod_read_unaligned(self.old_bytes(change)).ok()
    }

    pub(crate) fn clear(&mut self) {
        self.changes.clear();
        self.values.clear();
    }

    pub(super) fn push(&mut self, change: Change, old: &[u8], words: &[u32]) {
        let (old_address, words_address) = (self.keep(old), self.keep(bytemuck::cast_slice(words)));
        self.changes.push(Change { old_size: old.len() as u32, old_address, words_address, ..change });
    }

    fn keep(&mut self, bytes: &[u8]) -> usize {
        let start = self.values.len();
        self.values.resize(start + bytes.len().div_ceil(size_of::<u128>()), 0);
        bytemuck::cast_slice_mut(&mut self.values[start..])[..bytes.len()].copy_from_slice(bytes);
        if bytes.is_empty() { 0 } else { start + 1 }
    }

    /// Call it once after the last push, when the values no longer move.
    pub(crate) fn seal(&mut self) {
        let addresses =
            self.changes.iter_mut().flat_map(|change| [&mut change.old_address, &mut change.words_address]);
        for address in addresses.filter(|address| **address != 0) {
            *address = self.values.as_ptr().wrapping_add(*address - 1).expose_provenance();
        }
    }
}
