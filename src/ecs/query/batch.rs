//! A batch: consecutive rows of one table, with a pointer for each term. Both layouts are ABI.

use std::ops::Range;
use std::ptr;

use crate::ecs::Entity;
use crate::ecs::storage::{ROWS_PER_WORD, Store};

/// One term's values in a batch. It is `pub` only because the sealed query traits name it.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct BatchColumn {
    /// Null if no row has the component, or the term excludes it.
    pub(crate) data: *mut u8,
    /// For a sparse set, the row in `data` of each entity index.
    pub(crate) index: *const u32,
    /// For an optional term, a bit for each row that has a value; for one that includes disabled values, a bit
    /// for each that is enabled. Null means all.
    pub(crate) present: *const u64,
    pub(crate) store: *const Store,
    pub(crate) stride: u32,
    pub(crate) reserved: u32,
}

impl BatchColumn {
    pub(super) fn absent(store: &Store) -> Self {
        Self {
            data: ptr::null_mut(),
            index: ptr::null(),
            present: ptr::null(),
            store,
            stride: store.stride,
            reserved: 0,
        }
    }

    /// Whether the values are an array of `T` in the order of the rows.
    #[inline(always)]
    pub(super) fn is_array_of<T>(&self) -> bool {
        self.data.is_null() || self.index.is_null() && self.stride as usize == size_of::<T>()
    }

    /// # Safety
    /// The query is open and the row is in the batch.
    #[inline(always)]
    pub(super) unsafe fn has(&self, row: usize) -> bool {
        // SAFETY: the mask covers the batch.
        !self.data.is_null()
            && (self.present.is_null()
                || unsafe { *self.present.add(row / ROWS_PER_WORD) } >> (row % ROWS_PER_WORD) & 1 != 0)
    }

    /// # Safety
    /// The query is open, the row of `entities` has a value, and `ARRAY` implies `is_array_of`.
    #[inline(always)]
    pub(crate) unsafe fn address<T, const ARRAY: bool>(&self, entities: *const Entity, row: usize) -> *mut T {
        // SAFETY: a member of a sparse set is covered by its index, and every row with a value by the column.
        unsafe {
            if ARRAY {
                return self.data.cast::<T>().add(row);
            }
            let row = if self.index.is_null() {
                row
            } else {
                *self.index.add((*entities.add(row)).index() as usize) as usize
            };
            self.data.add(row * self.stride as usize).cast()
        }
    }
}

/// Consecutive rows of one table, of which at least one matches.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(crate) struct Batch {
    pub(crate) entities: *const Entity,
    /// A bit for each row that matches, with none past the last row. Null if all do.
    pub(crate) mask: *const u64,
    /// One for each term.
    pub(crate) columns: *const BatchColumn,
    pub(crate) count: u32,
    pub(crate) matched: u32,
    /// How many rows match in the batches before this one.
    pub(crate) matched_before: u32,
    pub(crate) reserved: u32,
}

impl Batch {
    /// Visits the matching rows: whole words of the mask as ranges, and the others one at a time.
    ///
    /// # Safety
    /// The query is open.
    #[inline(always)]
    pub(crate) unsafe fn for_each_row(&self, mut visit: impl FnMut(usize)) {
        // SAFETY: the caller's promise.
        let Some(mask) = (unsafe { self.mask_words() }) else {
            return (0..self.count as usize).for_each(visit);
        };
        for (word, &bits) in mask.iter().enumerate() {
            let first = word * ROWS_PER_WORD;
            if bits == u64::MAX {
                (first..first + ROWS_PER_WORD).for_each(&mut visit);
                continue;
            }
            let mut bits = bits;
            while bits != 0 {
                visit(first + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    /// Visits each longest run of matching rows.
    ///
    /// # Safety
    /// The query is open.
    #[inline(always)]
    pub(crate) unsafe fn for_each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        // SAFETY: the caller's promise.
        let Some(mask) = (unsafe { self.mask_words() }) else { return visit(0..self.count as usize) };
        let mut run = 0..0;
        for (word, &bits) in mask.iter().enumerate() {
            let mut bits = bits;
            while bits != 0 {
                let skipped = bits.trailing_zeros();
                let start = word * ROWS_PER_WORD + skipped as usize;
                if start != run.end {
                    if !run.is_empty() {
                        visit(run.clone());
                    }
                    run.start = start;
                }
                run.end = start + (bits >> skipped).trailing_ones() as usize;
                // Adding the lowest bit carries through the run and clears it.
                bits &= bits.wrapping_add(1 << skipped);
            }
        }
        visit(run);
    }

    #[inline(always)]
    unsafe fn mask_words(&self) -> Option<&[u64]> {
        let words = (self.count as usize).div_ceil(ROWS_PER_WORD);
        // SAFETY: while the query is open, a mask has a word for each 64 rows.
        (!self.mask.is_null()).then(|| unsafe { std::slice::from_raw_parts(self.mask, words) })
    }
}
