//! Network ids on the side that gives them out.

use rustc_hash::FxHashMap;

use crate::ecs::Entity;

/// An entity gets its id when it is first replicated or referred to, and keeps it for life. So a reference is
/// right even if it was captured before its target was replicated.
#[derive(Debug, Default)]
pub(crate) struct Identities {
    /// By entity index. A dead entity's entry stays until its index is used again.
    by_index: Vec<(Entity, u32)>,
    by_id: FxHashMap<u32, Entity>,
    last: u32,
}

impl Identities {
    #[inline]
    pub(crate) fn id(&self, entity: Entity) -> Option<u32> {
        self.by_index
            .get(entity.index() as usize)
            .filter(|(known, id)| *known == entity && *id != 0)
            .map(|entry| entry.1)
    }

    /// The entity, which may be dead.
    pub(crate) fn entity(&self, id: u32) -> Option<Entity> {
        self.by_id.get(&id).copied()
    }

    /// The id of a living entity, given now if it has none.
    #[inline]
    pub(crate) fn assign(&mut self, entity: Entity) -> u32 {
        self.id(entity).unwrap_or_else(|| {
            self.last = self.last.wrapping_add(1);
            while self.last == 0 || self.by_id.contains_key(&self.last) {
                self.last = self.last.wrapping_add(1);
            }
            self.bind(entity, self.last);
            self.last
        })
    }

    /// Gives `id` to `entity`, and takes it from any other.
    pub(crate) fn bind(&mut self, entity: Entity, id: u32) {
        let index = entity.index() as usize;
        if index >= self.by_index.len() {
            self.by_index.resize(index + 1, (Entity::NULL, 0));
        }
        self.by_id.remove(&self.by_index[index].1);
        if let Some(former) = self.by_id.insert(id, entity) {
            self.by_index[former.index() as usize] = (Entity::NULL, 0);
        }
        self.by_index[index] = (entity, id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_wrap_past_zero_and_those_in_use() {
        let mut identities = Identities::default();
        assert_eq!(identities.assign(Entity::new(0, 1)), 1);
        identities.last = u32::MAX - 1;
        assert_eq!(identities.assign(Entity::new(1, 1)), u32::MAX);
        assert_eq!(identities.assign(Entity::new(2, 1)), 2);
    }
}
