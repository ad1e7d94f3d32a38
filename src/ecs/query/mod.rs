//! Queries: which entities have some components and lack others.
//!
//! A list of [`Term`]s is interned as a plan, which remembers the tables that can match. Beginning a query turns
//! the plan into batches, which point straight into storage. They stay valid until the query ends, because the
//! world defers every structural change while any query is open. `typed` puts Rust types over the batches.

mod batch;
mod data;
mod iteration;
mod plan;
mod typed;

pub(crate) use batch::{Batch, BatchColumn};
pub use data::{Buffer, BufferMut, Changed, Filter, QueryData, SpanData, With, Without};
pub(crate) use iteration::QueryOptions;
pub(crate) use plan::Term;
use rustc_hash::FxHashMap;
pub use typed::Query;
pub(super) use typed::each_row;

use self::iteration::{Iteration, Scratch};
use self::plan::Plan;
use super::World;
use crate::Result;
use crate::error::{ensure, error};

/// More queries than this open at once means that the host does not end them.
const MAX_OPEN: usize = 4096;

/// A query of one world, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct QueryId(pub(crate) u32);

#[derive(Default)]
pub(super) struct Queries {
    plans: Vec<Plan>,
    by_terms: FxHashMap<Box<[Term]>, QueryId>,
    open: Vec<Iteration>,
    spare: Vec<Iteration>,
    scratch: Scratch,
}

impl Queries {
    pub(super) fn count(&self) -> usize {
        self.plans.len()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.open.iter().chain(&self.spare).map(Iteration::heap_bytes).sum::<usize>()
            + self.scratch.heap_bytes()
    }

    /// Gives back the memory of past iterations.
    pub(super) fn trim(&mut self) {
        self.spare = Vec::new();
        self.scratch = Scratch::default();
    }
}

/// An open query.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Opened {
    /// What the query's writes are stamped with. It names the iteration, and is the next `changed_since`.
    pub(crate) version: u64,
    pub(crate) batches: *const [Batch],
    pub(crate) matched: usize,
}

impl World {
    /// The query with these terms. Asking again gives the same one, so it is never disposed of.
    pub(crate) fn intern_query(&mut self, terms: &[Term]) -> Result<QueryId> {
        if let Some(&id) = self.queries.by_terms.get(terms) {
            return Ok(id);
        }
        self.queries.plans.push(Plan::new(&self.stores, terms)?);
        let id = QueryId(self.queries.plans.len() as u32);
        self.queries.by_terms.insert(terms.into(), id);
        Ok(id)
    }

    pub(crate) fn query_terms(&self, query: QueryId) -> Result<&[Term]> {
        let plan = self.queries.plans.get(query.0.wrapping_sub(1) as usize);
        plan.map(|plan| &*plan.terms)
            .ok_or_else(|| error!(InvalidHandle, "query {} is not one of this world's", query.0))
    }

    /// Opens a query. Its written components count as changed wherever it matches.
    pub(crate) fn begin_query(&mut self, query: QueryId, options: &QueryOptions<'_>) -> Result<Opened> {
        self.query_terms(query)?;
        options.validate(&self.stores)?;
        ensure!(
            self.queries.open.len() < MAX_OPEN,
            LimitReached,
            "{MAX_OPEN} queries are open; end each one that you begin"
        );
        let version = self.advance_version();
        let Queries { plans, open, spare, scratch, .. } = &mut self.queries;
        let plan = &mut plans[query.0 as usize - 1];
        plan.catch_up(&self.stores, &self.tables);
        let mut iteration = spare.pop().unwrap_or_default();
        let focus = self.role.focus_of(&plan.terms);
        let source =
            iteration::Source { stores: &self.stores, tables: &self.tables, slots: &self.slots, focus };
        let opened = iteration.build(source, plan, options, version, scratch);
        open.push(iteration);
        self.open_queries += 1;
        Ok(opened)
    }

    /// Ends the iteration with this version. The last one to end plays the changes that waited.
    pub(crate) fn end_query(&mut self, version: u64) -> Result<()> {
        let Queries { open, spare, .. } = &mut self.queries;
        let index = open.iter().rposition(|iteration| iteration.version == version);
        let index = index.ok_or_else(|| {
            error!(InvalidHandle, "the query has already ended, or is not one of this world's")
        })?;
        spare.push(open.remove(index));
        self.open_queries -= 1;
        if self.open_queries == 0 {
            self.play_deferred();
        }
        Ok(())
    }

    pub(crate) fn count_query(&mut self, query: QueryId, options: &QueryOptions<'_>) -> Result<usize> {
        let opened = self.begin_query(query, &QueryOptions { read_only: true, ..*options })?;
        self.end_query(opened.version).map(|()| opened.matched)
    }

    /// The version of the query that has been open longest. Its writes may still be going on.
    #[cfg(feature = "physics")]
    pub(crate) fn oldest_open_query(&self) -> Option<u64> {
        self.queries.open.first().map(|iteration| iteration.version)
    }

    /// Ends every open query, for a host that has lost track of them.
    pub(crate) fn end_all_queries(&mut self) {
        self.queries.spare.append(&mut self.queries.open);
        self.open_queries = 0;
        self.play_deferred();
    }
}
