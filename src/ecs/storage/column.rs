//! One component's values for the rows of one table.

use std::ptr;

use super::pool::Pool;

/// How many rows share a change stamp, and a word of a mask.
pub(crate) const ROWS_PER_WORD: usize = 64;

/// Pointers to a column's memory. Copies are views: only the store that holds it resizes or releases it.
///
/// Every method that takes a row is unsafe, and needs it to be below the capacity.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(crate) struct Column {
    /// The values; null if the table lacks the component.
    pub(crate) data: *mut u8,
    /// For each 64 rows, the world's version when one of them was last written.
    pub(crate) stamps: *mut u64,
    /// For a Toggle, a bit per row that holds an enabled value, followed by the same for disabled values.
    /// Bits past the last row are zero. Null for other storages.
    pub(crate) enabled: *mut u64,
    pub(crate) capacity: usize,
}

impl Column {
    pub(crate) const ABSENT: Self =
        Self { data: ptr::null_mut(), stamps: ptr::null_mut(), enabled: ptr::null_mut(), capacity: 0 };

    /// A column without rows, over `data`.
    pub(super) fn empty(data: *mut u8, toggle: bool) -> Self {
        Self::with_marks(data, 0, toggle)
    }

    fn with_marks(data: *mut u8, capacity: usize, toggle: bool) -> Self {
        let words = capacity.div_ceil(ROWS_PER_WORD);
        let planes = if toggle { 3 } else { 1 };
        let stamps = Box::into_raw(vec![0u64; words * planes].into_boxed_slice()).cast::<u64>();
        let enabled = if toggle { stamps.wrapping_add(words) } else { ptr::null_mut() };
        Self { data, stamps, enabled, capacity }
    }

    #[inline(always)]
    fn words(self) -> usize {
        self.capacity.div_ceil(ROWS_PER_WORD)
    }

    fn planes(self) -> usize {
        if self.is_toggle() { 3 } else { 1 }
    }

    #[inline(always)]
    pub(crate) fn is_toggle(self) -> bool {
        !self.enabled.is_null()
    }

    /// The bits of rows that hold a disabled value. Only for a Toggle.
    #[inline(always)]
    pub(crate) fn disabled(self) -> *mut u64 {
        self.enabled.wrapping_add(self.words())
    }

    pub(super) fn mark_bytes(self) -> usize {
        self.words() * self.planes() * size_of::<u64>()
    }

    /// Moves the first `rows` rows into room for `capacity`. With a stride of zero the data stays where it is.
    ///
    /// # Safety
    /// The column is present, its data came from `pool`, and `rows` is within both capacities.
    pub(super) unsafe fn resize(&mut self, capacity: usize, rows: usize, stride: usize, pool: &mut Pool) {
        let old = *self;
        let data = if stride == 0 { old.data } else { pool.take(capacity * stride) };
        *self = Self::with_marks(data, capacity, old.is_toggle());
        // SAFETY: both columns hold `rows` rows, and each plane of marks holds a word per 64 of them.
        unsafe {
            ptr::copy_nonoverlapping(old.data, data, rows * stride);
            for plane in 0..old.planes() {
                let (from, to) = (old.stamps.add(plane * old.words()), self.stamps.add(plane * self.words()));
                ptr::copy_nonoverlapping(from, to, rows.div_ceil(ROWS_PER_WORD));
            }
            pool.give(old.data, old.capacity * stride);
            old.free_marks();
        }
    }

    /// # Safety
    /// The column is present and is not used again.
    pub(super) unsafe fn free_marks(self) {
        // SAFETY: `with_marks` leaked this box.
        drop(unsafe {
            Box::from_raw(ptr::slice_from_raw_parts_mut(self.stamps, self.words() * self.planes()))
        });
    }

    #[inline(always)]
    pub(crate) unsafe fn stamp(self, row: usize, version: u64) {
        // SAFETY: the row is below the capacity.
        unsafe { *self.stamps.add(row / ROWS_PER_WORD) = version };
    }

    #[inline(always)]
    pub(crate) unsafe fn stamp_of(self, row: usize) -> u64 {
        // SAFETY: the row is below the capacity.
        unsafe { *self.stamps.add(row / ROWS_PER_WORD) }
    }

    #[inline(always)]
    pub(crate) unsafe fn is_enabled(self, row: usize) -> bool {
        // SAFETY: the row is below the capacity.
        !self.is_toggle() || unsafe { bit(self.enabled, row) }
    }

    #[inline(always)]
    pub(crate) unsafe fn is_disabled(self, row: usize) -> bool {
        // SAFETY: the row is below the capacity.
        self.is_toggle() && unsafe { bit(self.disabled(), row) }
    }

    /// Sets the two bits of a Toggle's row.
    #[inline(always)]
    pub(crate) unsafe fn set_state(self, row: usize, enabled: bool, disabled: bool) {
        // SAFETY: the row is below the capacity.
        unsafe {
            set_bit(self.enabled, row, enabled);
            if disabled != bit(self.disabled(), row) {
                set_bit(self.disabled(), row, disabled);
            }
        }
    }

    /// Copies a row's value and state from `source`, and keeps any change that a reader has yet to see.
    #[inline(always)]
    pub(super) unsafe fn copy_row(self, row: usize, source: Self, source_row: usize, stride: usize) {
        // SAFETY: both rows are below their capacities, and the callers never pass the same one twice.
        unsafe {
            copy_value(source.data.add(source_row * stride), self.data.add(row * stride), stride);
            self.stamp(row, self.stamp_of(row).max(source.stamp_of(source_row)));
            if self.is_toggle() {
                self.set_state(row, source.is_enabled(source_row), source.is_disabled(source_row));
            }
        }
    }

    /// Moves the last row into `row`.
    #[inline(always)]
    pub(super) unsafe fn fill_gap(self, row: usize, last: usize, stride: usize) {
        // SAFETY: both rows are below the capacity.
        unsafe {
            if row != last {
                self.copy_row(row, self, last, stride);
            }
            if self.is_toggle() {
                self.set_state(last, false, false);
            }
        }
    }
}

#[inline(always)]
unsafe fn bit(words: *const u64, row: usize) -> bool {
    // SAFETY: the caller passes a row that the words cover.
    unsafe { *words.add(row / ROWS_PER_WORD) >> (row % ROWS_PER_WORD) & 1 != 0 }
}

#[inline(always)]
unsafe fn set_bit(words: *mut u64, row: usize, value: bool) {
    // SAFETY: the caller passes a row that the words cover.
    let word = unsafe { &mut *words.add(row / ROWS_PER_WORD) };
    *word = *word & !(1 << (row % ROWS_PER_WORD)) | u64::from(value) << (row % ROWS_PER_WORD);
}

/// Copies `size` bytes. Small values take two fixed, overlapping moves instead of a call to `memcpy`.
///
/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[inline(always)]
pub(crate) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    #[inline(always)]
    unsafe fn ends<const N: usize>(from: *const u8, to: *mut u8, size: usize) {
        // SAFETY: `size` is at least N.
        unsafe {
            ptr::copy_nonoverlapping(from, to, N);
            ptr::copy_nonoverlapping(from.add(size - N), to.add(size - N), N);
        }
    }
    // SAFETY: each arm copies exactly `size` bytes.
    unsafe {
        match size {
            8..=16 => ends::<8>(from, to, size),
            4..=7 => ends::<4>(from, to, size),
            17..=32 => ends::<16>(from, to, size),
            0 => {}
            _ => ptr::copy_nonoverlapping(from, to, size),
        }
    }
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
#[allow(unused_variables)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
