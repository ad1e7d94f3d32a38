//! Queries and their batches.

use std::ffi::c_void;

use super::args::{optional_desc, out, slice};
use super::component::TksComponent;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::view::{TksComponentView, same_layout};
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::ComponentId;
use crate::ecs::query::{Batch, BatchColumn, QueryId, QueryOptions, Term};

/// A query of one world, from 1. It needs no destroying.
pub type TksQuery = u32;

/// The query writes the component, which counts as changed wherever the query matches.
pub const TKS_TERM_WRITE: u32 = 1;
/// Entities match with or without the component.
pub const TKS_TERM_OPTIONAL: u32 = 2;
/// Entities match only without the component, or with it disabled.
pub const TKS_TERM_WITHOUT: u32 = 4;
/// Entities match only if this or another such term may have been written since `changed_since`. Changes are
/// tracked for 64 rows at a time.
pub const TKS_TERM_CHANGED: u32 = 8;
/// A disabled value counts as there.
pub const TKS_TERM_INCLUDE_DISABLED: u32 = 16;

const _: () = assert!(
    TKS_TERM_WRITE == Term::WRITE
        && TKS_TERM_OPTIONAL == Term::OPTIONAL
        && TKS_TERM_WITHOUT == Term::WITHOUT
        && TKS_TERM_CHANGED == Term::CHANGED
        && TKS_TERM_INCLUDE_DISABLED == Term::INCLUDE_DISABLED
);

/// What a query asks of one component. Without flags, it reads a component that must be there.
#[repr(C)]
pub struct TksTerm {
    pub component: TksComponent,
    /// `TKS_TERM_` flags.
    pub flags: u32,
}
same_layout!(TksTerm = Term: component, flags);

/// Options for one run of a query.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksQueryDesc {
    /// The size of this struct.
    pub size: u32,
    /// The most rows in a batch, rounded up to a multiple of 64. The default is one batch for each table.
    pub batch_rows: u32,
    /// For `TKS_TERM_CHANGED`: the `version` of this reader's last iteration.
    pub changed_since: u64,
    /// A shared component to filter on, or zero.
    pub shared: TksComponent,
    /// The bytes in `shared_value`. Zero filters on the default.
    pub shared_size: u32,
    pub shared_value: *const c_void,
}

/// One term's values in a batch. Row `r` is at `data + stride * (index ? index[(uint32_t)entities[r]] : r)`.
#[repr(C)]
pub struct TksBatchColumn {
    /// Null if no row has the component, or the term excludes it. A buffer's values are `TksBuffer`s.
    pub data: *mut c_void,
    /// For a sparse set, the row of each entity index; otherwise null.
    pub index: *const u32,
    /// For an optional term, a bit for each row that has a value. For another that includes disabled values,
    /// a bit for each that is enabled. Null means all.
    pub present: *const u64,
    pub store: *const TksComponentView,
    /// Zero for a tag or a shared value.
    pub stride: u32,
    pub reserved: u32,
}
same_layout!(TksBatchColumn = BatchColumn: data, index, present, store, stride, reserved);

/// Consecutive rows of one table, of which at least one matches. Different threads may work on different batches.
#[repr(C)]
pub struct TksBatch {
    pub entities: *const TksEntity,
    /// Row `r` matches if bit `r % 64` of `mask[r / 64]` is set. No bit is set past the last row. Null if all match.
    pub mask: *const u64,
    /// One for each term, in order.
    pub columns: *const TksBatchColumn,
    /// The number of rows.
    pub count: u32,
    /// How many of them match.
    pub matched: u32,
    /// How many rows match in the batches before this one.
    pub matched_before: u32,
    pub reserved: u32,
}
same_layout!(TksBatch = Batch: entities, mask, columns, count, matched, matched_before, reserved);

/// An open query.
#[repr(C)]
pub struct TksIteration {
    /// Names it for `tks_query_end`, and is this reader's next `changed_since`.
    pub version: u64,
    /// Valid, with all that they point to, until it ends.
    pub batches: *const TksBatch,
    pub batch_count: usize,
    /// How many entities match.
    pub matched: usize,
}

pub(super) unsafe fn read_options<'a>(desc: *const TksQueryDesc) -> Result<QueryOptions<'a>> {
    let desc = unsafe { optional_desc("desc", desc) }?;
    let value = unsafe { slice("desc.shared_value", desc.shared_value.cast(), desc.shared_size as usize) }?;
    let shared = (desc.shared != 0).then_some((ComponentId(desc.shared), value));
    Ok(QueryOptions {
        changed_since: desc.changed_since,
        batch_rows: desc.batch_rows as usize,
        shared,
        read_only: false,
    })
}

/// The query with these terms, up to 64. The same terms give the same query. Prefabs match only if a term names
/// `TKS_PREFAB`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_query_create(
    world: TksWorld,
    terms: *const TksTerm,
    count: usize,
    query: *mut TksQuery,
) -> TksStatus {
    with_world(world, |world| {
        let (terms, out) = unsafe { (slice("terms", terms.cast::<Term>(), count)?, out("query", query)?) };
        world.intern_query(terms).map(|id| out.write(id.0))
    })
}

/// Opens a query; `desc` may be null. Queries nest, and structural changes wait until the last one ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_query_begin(
    world: TksWorld,
    query: TksQuery,
    desc: *const TksQueryDesc,
    iteration: *mut TksIteration,
) -> TksStatus {
    with_world(world, |world| {
        let (options, out) = unsafe { (read_options(desc)?, out("iteration", iteration)?) };
        let opened = world.begin_query(QueryId(query), &options)?;
        let (batches, batch_count) = (opened.batches.cast(), opened.batches.len());
        out.write(TksIteration { version: opened.version, batches, batch_count, matched: opened.matched });
        Ok(())
    })
}

/// Ends the iteration with this `version`.
#[unsafe(no_mangle)]
pub extern "C" fn tks_query_end(world: TksWorld, version: u64) -> TksStatus {
    with_world(world, |world| world.end_query(version))
}

/// Ends every open iteration, for a host that has lost track of them.
#[unsafe(no_mangle)]
pub extern "C" fn tks_query_end_all(world: TksWorld) -> TksStatus {
    with_world(world, |world| {
        world.end_all_queries();
        Ok(())
    })
}

/// Counts the entities that match. Nothing counts as written. `desc` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_query_count(
    world: TksWorld,
    query: TksQuery,
    desc: *const TksQueryDesc,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let (options, out) = unsafe { (read_options(desc)?, out("count", count)?) };
        world.count_query(QueryId(query), &options).map(|matched| out.write(matched))
    })
}
