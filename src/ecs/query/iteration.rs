//! Turning a plan into batches.
//!
//! The rows of all matching tables are laid end to end, each table from the start of a 64-bit word. A *plane*
//! has one bit for each of those rows. The first plane says which rows match; others say where a term is present.

use std::ptr;

use super::plan::Plan;
use super::{Batch, BatchColumn, Opened, Term};
use crate::Result;
use crate::ecs::ComponentId;
use crate::ecs::storage::{Column, NO_ROW, ROWS_PER_WORD, Slots, Store, TableId, Tables};
use crate::ecs::system::Focus;
use crate::ecs::world::Stores;
use crate::error::ensure;
use crate::schema::Storage;

const NOT_MATCHED: usize = usize::MAX;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct QueryOptions<'a> {
    /// Terms marked as changed match what was written after this version.
    pub(crate) changed_since: u64,
    /// The most rows in a batch, rounded up to a multiple of 64. Zero gives one batch for each table.
    pub(crate) batch_rows: usize,
    /// Only the entities with this value of a shared component.
    pub(crate) shared: Option<(ComponentId, &'a [u8])>,
    /// Whether nothing will be written, whatever the terms say.
    pub(crate) read_only: bool,
}

impl QueryOptions<'_> {
    pub(in crate::ecs) fn validate(&self, stores: &Stores) -> Result<()> {
        let Some((component, value)) = self.shared else { return Ok(()) };
        let store = stores.get(component)?;
        let is_shared = store.storage == Storage::Shared;
        ensure!(
            is_shared,
            InvalidArgument,
            "'{}' cannot filter by value; register it with Shared storage",
            store.desc.name
        );
        store.check_value(value.len())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) stores: &'a Stores,
    pub(super) tables: &'a Tables,
    pub(super) slots: &'a Slots,
    /// Tables outside it are passed over.
    pub(super) focus: Option<&'a Focus>,
}

/// A table that has rows, and its words in a plane.
#[derive(Clone, Copy)]
struct Part {
    table: TableId,
    rows: usize,
    first_word: usize,
}

impl Part {
    fn of<'a>(&self, plane: &'a mut [u64]) -> &'a mut [u64] {
        &mut plane[self.first_word..][..self.rows.div_ceil(ROWS_PER_WORD)]
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    parts: Vec<Part>,
    /// By table, for finding the bit of a sparse set's member.
    first_words: Vec<usize>,
    packed: Vec<u8>,
}

impl Scratch {
    pub(super) fn heap_bytes(&self) -> usize {
        self.parts.capacity() * size_of::<Part>() + self.first_words.capacity() * size_of::<usize>()
    }

    /// Lists the plan's tables that have rows and pass the filter, and returns the words in a plane.
    fn lay_out(&mut self, source: Source<'_>, plan: &Plan, options: &QueryOptions<'_>) -> usize {
        self.packed.clear();
        if let Some((component, value)) = options.shared {
            let store = &source.stores[component];
            let value = if value.is_empty() { &store.desc.default } else { value };
            store.packed.pack(value, store.desc.size, &mut self.packed);
        }
        self.parts.clear();
        self.first_words.clear();
        let mut words = 0;
        for &id in &plan.tables {
            let table = &source.tables[id];
            let passes = |(component, _)| table.key.shared_value(component) == Some(&self.packed);
            let is_in_focus = source.focus.is_none_or(|focus| focus.includes(source.stores, id));
            if !table.entities.is_empty() && is_in_focus && options.shared.is_none_or(passes) {
                self.parts.push(Part { table: id, rows: table.entities.len(), first_word: words });
                words += table.entities.len().div_ceil(ROWS_PER_WORD);
            }
        }
        words
    }

    /// Visits the members of a sparse set that have a bit in the planes, with their word, bit and row in the set.
    /// It walks the set or the tables, whichever is shorter.
    #[inline]
    fn for_each_member(
        &mut self,
        source: Source<'_>,
        store: &Store,
        mut visit: impl FnMut(usize, u64, usize),
    ) {
        let bit = |row: usize| 1 << (row % ROWS_PER_WORD);
        if store.members().len() * 2 > self.parts.iter().map(|part| part.rows).sum() {
            for part in &self.parts {
                for (row, entity) in source.tables[part.table].entities.iter().enumerate() {
                    if let Some(&member) =
                        store.index().get(entity.index() as usize).filter(|&&member| member != NO_ROW)
                    {
                        visit(part.first_word + row / ROWS_PER_WORD, bit(row), member as usize);
                    }
                }
            }
            return;
        }
        if self.first_words.is_empty() {
            self.first_words.resize(source.tables.id_bound(), NOT_MATCHED);
            self.parts.iter().for_each(|part| self.first_words[part.table as usize] = part.first_word);
        }
        for (member, entity) in store.members().iter().enumerate() {
            let slot = source.slots.all()[entity.index() as usize];
            if let Some(first) =
                self.first_words.get(slot.table as usize).filter(|&&first| first != NOT_MATCHED)
            {
                visit(first + slot.row as usize / ROWS_PER_WORD, bit(slot.row as usize), member);
            }
        }
    }

    /// Sets the bit of each row that has the term's component, and with `since` only if it changed after that.
    fn mark(&mut self, source: Source<'_>, term: Term, since: Option<u64>, plane: &mut [u64]) {
        let store = &source.stores[term.component];
        if store.is_sparse() {
            let column = sparse_column(store);
            return self.for_each_member(source, store, |word, bit, member| {
                // SAFETY: a member's row is below the capacity.
                if since.is_none_or(|since| unsafe { column.stamp_of(member) } > since) {
                    plane[word] |= bit;
                }
            });
        }
        for part in &self.parts {
            let Some(column) = store.column(part.table) else { continue };
            for (word, bits) in part.of(plane).iter_mut().enumerate() {
                // SAFETY: the column has room for the table's rows, and a word of each kind for each 64 of them.
                unsafe {
                    if since.is_none_or(|since| *column.stamps.add(word) > since) {
                        *bits |= match (column.is_toggle(), term.has(Term::INCLUDE_DISABLED)) {
                            (false, _) => u64::MAX,
                            (true, false) => *column.enabled.add(word),
                            (true, true) => *column.enabled.add(word) | *column.disabled().add(word),
                        };
                    }
                }
            }
        }
    }

    /// Marks a written term as changed wherever a row matches.
    fn stamp(&mut self, source: Source<'_>, store: &Store, mask: Option<&[u64]>, version: u64) {
        if store.is_sparse() {
            let column = sparse_column(store);
            return self.for_each_member(source, store, |word, bit, member| {
                if mask.is_none_or(|mask| mask[word] & bit != 0) {
                    // SAFETY: a member's row is below the capacity.
                    unsafe { column.stamp(member, version) };
                }
            });
        }
        for part in &self.parts {
            let Some(column) = store.column(part.table) else { continue };
            // SAFETY: the column has a stamp for each 64 rows, and nothing else borrows them.
            let stamps =
                unsafe { std::slice::from_raw_parts_mut(column.stamps, part.rows.div_ceil(ROWS_PER_WORD)) };
            let Some(mask) = mask else {
                stamps.fill(version);
                continue;
            };
            for (stamp, &bits) in stamps.iter_mut().zip(&mask[part.first_word..]) {
                *stamp = if bits == 0 { *stamp } else { version };
            }
        }
    }
}

fn sparse_column(store: &Store) -> Column {
    store.column(0).expect("a sparse set has one column")
}

/// Whether rows of one table can differ in having the component.
fn varies_by_row(store: &Store) -> bool {
    store.is_sparse() || store.storage == Storage::Toggle
}

/// The memory behind one open query's batches.
#[derive(Default)]
pub(super) struct Iteration {
    pub(super) version: u64,
    batches: Vec<Batch>,
    columns: Vec<BatchColumn>,
    /// The matches, a spare plane, then one for each optional term that varies by row.
    planes: Vec<u64>,
}

impl Iteration {
    pub(super) fn heap_bytes(&self) -> usize {
        self.batches.capacity() * size_of::<Batch>()
            + self.columns.capacity() * size_of::<BatchColumn>()
            + self.planes.capacity() * size_of::<u64>()
    }

    pub(super) fn build(
        &mut self,
        source: Source<'_>,
        plan: &Plan,
        options: &QueryOptions<'_>,
        version: u64,
        scratch: &mut Scratch,
    ) -> Opened {
        self.version = version;
        let words = scratch.lay_out(source, plan, options);
        let is_masked = plan
            .terms
            .iter()
            .any(|term| term.has(Term::CHANGED) || varies_by_row(&source.stores[term.component]));
        self.planes.clear();
        if is_masked {
            self.fill_planes(source, &plan.terms, options.changed_since, words, scratch);
        }
        for term in plan.terms.iter().filter(|term| term.has(Term::WRITE) && !options.read_only) {
            scratch.stamp(
                source,
                &source.stores[term.component],
                is_masked.then(|| &self.planes[..words]),
                version,
            );
        }
        let matched = self.cut_batches(source, &plan.terms, options.batch_rows, words, &scratch.parts);
        Opened { version, batches: self.batches.as_slice(), matched }
    }

    fn fill_planes(
        &mut self,
        source: Source<'_>,
        terms: &[Term],
        since: u64,
        words: usize,
        scratch: &mut Scratch,
    ) {
        let varying = || terms.iter().filter(|term| varies_by_row(&source.stores[term.component]));
        self.planes.resize(words * (2 + varying().filter(|term| term.has(Term::OPTIONAL)).count()), 0);
        let (mask, rest) = self.planes.split_at_mut(words);
        let (spare, mut optional) = rest.split_at_mut(words);
        mask.fill(u64::MAX);
        for part in &scratch.parts {
            let last = part.of(mask).last_mut().expect("a part has rows");
            *last >>= part.rows.next_multiple_of(ROWS_PER_WORD) - part.rows;
        }
        for &term in varying() {
            if term.has(Term::OPTIONAL) {
                scratch.mark(source, term, None, optional.split_off_mut(..words).expect("it was counted"));
                continue;
            }
            scratch.mark(source, term, None, spare);
            let flip = if term.has(Term::WITHOUT) { u64::MAX } else { 0 };
            mask.iter_mut().zip(&mut *spare).for_each(|(bits, has)| *bits &= std::mem::take(has) ^ flip);
        }
        if terms.iter().any(|term| term.has(Term::CHANGED)) {
            for &term in terms.iter().filter(|term| term.has(Term::CHANGED)) {
                scratch.mark(source, term, Some(since), spare);
            }
            mask.iter_mut().zip(spare).for_each(|(bits, changed)| *bits &= *changed);
        }
    }

    /// Returns how many rows match.
    fn cut_batches(
        &mut self,
        source: Source<'_>,
        terms: &[Term],
        batch_rows: usize,
        words: usize,
        parts: &[Part],
    ) -> usize {
        self.batches.clear();
        self.columns.clear();
        let mut matched_before = 0;
        for part in parts {
            let step = if batch_rows == 0 { part.rows } else { batch_rows.min(part.rows) }
                .next_multiple_of(ROWS_PER_WORD);
            for start in (0..part.rows).step_by(step) {
                let (count, word) = (step.min(part.rows - start), part.first_word + start / ROWS_PER_WORD);
                let mask = self.planes.get(word..word + count.div_ceil(ROWS_PER_WORD));
                let matched =
                    mask.map_or(count, |mask| mask.iter().map(|bits| bits.count_ones() as usize).sum());
                if matched == 0 {
                    continue;
                }
                let mut plane = 1;
                for &term in terms {
                    let store = &source.stores[term.component];
                    let mut column = column_of(store, term, part.table, start);
                    if term.has(Term::OPTIONAL) && varies_by_row(store) {
                        plane += 1;
                        column.present = self.planes[plane * words + word..].as_ptr();
                    }
                    self.columns.push(column);
                }
                self.batches.push(Batch {
                    entities: source.tables[part.table].entities[start..].as_ptr(),
                    mask: mask.filter(|_| matched < count).map_or(ptr::null(), <[u64]>::as_ptr),
                    columns: ptr::null(),
                    count: count as u32,
                    matched: matched as u32,
                    matched_before: matched_before as u32,
                    reserved: 0,
                });
                matched_before += matched;
            }
        }
        for (index, batch) in self.batches.iter_mut().enumerate() {
            batch.columns = self.columns[index * terms.len()..].as_ptr();
        }
        matched_before
    }
}

/// A term's pointers for the rows of a table from `start`, which is a multiple of 64.
fn column_of(store: &Store, term: Term, table: TableId, start: usize) -> BatchColumn {
    let mut out = BatchColumn::absent(store);
    if term.has(Term::WITHOUT) {
        return out;
    }
    if store.is_sparse() {
        (out.data, out.index) = (sparse_column(store).data, store.index().as_ptr());
    } else if let Some(column) = store.column(table) {
        out.data = column.data.wrapping_add(start * store.stride());
        if column.is_toggle() && term.has(Term::INCLUDE_DISABLED) {
            out.present = column.enabled.wrapping_add(start / ROWS_PER_WORD);
        }
    }
    out
}
