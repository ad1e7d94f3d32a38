//! A query's terms, and the tables that can match them.

use crate::Result;
use crate::ecs::ComponentId;
use crate::ecs::storage::{TableId, Tables};
use crate::ecs::world::Stores;
use crate::error::ensure;
use crate::schema::Storage;

const MAX_TERMS: usize = 64;

/// What a query asks of one component. Without flags, it reads a component that must be there.
///
/// It is `pub` only because the sealed query traits name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Term {
    pub(crate) component: ComponentId,
    pub(crate) flags: u32,
}

impl Term {
    pub(crate) const WRITE: u32 = 1;
    pub(crate) const OPTIONAL: u32 = 2;
    pub(crate) const WITHOUT: u32 = 4;
    pub(crate) const CHANGED: u32 = 8;
    pub(crate) const INCLUDE_DISABLED: u32 = 16;

    #[inline]
    pub(crate) fn has(self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    fn validate(self, stores: &Stores) -> Result<()> {
        let store = stores.get(self.component)?;
        let name = &store.desc.name;
        ensure!(
            self.flags < 32,
            InvalidArgument,
            "the term of '{name}' has the unknown flags {:#x}",
            self.flags & !31
        );
        ensure!(
            !(self.has(Self::WITHOUT) && self.has(Self::WRITE | Self::OPTIONAL | Self::CHANGED)),
            InvalidArgument,
            "'{name}' is excluded, so it cannot also be written, optional or changed"
        );
        ensure!(
            !(self.has(Self::WRITE) && store.is_guarded),
            InvalidArgument,
            "a query cannot write '{name}'; read it, and set it to change it"
        );
        Ok(())
    }
}

pub(super) struct Plan {
    pub(super) terms: Box<[Term]>,
    /// In the order of `Table::order`.
    pub(super) tables: Vec<TableId>,
    /// How many of the world's `created` tables of this generation have been considered.
    seen: usize,
    generation: u64,
}

impl Plan {
    pub(super) fn new(stores: &Stores, terms: &[Term]) -> Result<Self> {
        ensure!(
            terms.len() <= MAX_TERMS,
            LimitReached,
            "a query has at most {MAX_TERMS} terms, not {}",
            terms.len()
        );
        for (index, term) in terms.iter().enumerate() {
            term.validate(stores)?;
            let is_first = terms[..index].iter().all(|other| other.component != term.component);
            ensure!(
                is_first,
                InvalidArgument,
                "the query names '{}' twice",
                stores[term.component].desc.name
            );
        }
        Ok(Self { terms: terms.into(), tables: Vec::new(), seen: 0, generation: 0 })
    }

    #[inline]
    pub(super) fn catch_up(&mut self, stores: &Stores, tables: &Tables) {
        if self.generation != tables.generation {
            (self.generation, self.seen) = (tables.generation, 0);
            self.tables.clear();
        }
        let known = self.tables.len();
        for &table in &tables.created[self.seen..] {
            if self.can_match(stores, table) {
                self.tables.push(table);
            }
        }
        self.seen = tables.created.len();
        if self.tables.len() != known {
            self.tables.sort_by_key(|&table| tables[table].order);
        }
    }

    fn can_match(&self, stores: &Stores, table: TableId) -> bool {
        let is_prefab = stores[ComponentId::PREFAB].column(table).is_some();
        if is_prefab && self.terms.iter().all(|term| term.component != ComponentId::PREFAB) {
            return false;
        }
        self.terms.iter().all(|term| {
            let store = &stores[term.component];
            if store.is_sparse() || term.has(Term::OPTIONAL) {
                true
            } else if term.has(Term::WITHOUT) {
                store.storage == Storage::Toggle || store.column(table).is_none()
            } else {
                store.column(table).is_some()
            }
        })
    }
}
