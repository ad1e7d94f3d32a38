//! The spare blocks of one size in a pool.
//!
//! A small block is less than a page, so it cannot be handed back alone. Once a size is in demand its blocks are
//! cut from large slabs, and a slab whose blocks are all spare is handed back whole.

/// The size of a slab.
pub(super) const SLAB: usize = 1 << 20;
/// How many bytes of one size are allocated singly before slabs take over.
const SINGLE_BYTES: usize = SLAB / 4;

/// Tiny blocks are allocated this many bytes at a time, since the record of an allocation is nearly as large as one.
const RUN_BYTES: usize = 2048;
const TINY: usize = 128;

#[derive(Default)]
pub(super) struct Shelf {
    spare: Vec<*mut u8>,
    single_bytes: usize,
    /// The newest is last, and only it can have room left.
    slabs: Vec<*mut u8>,
    /// The bytes at the end of the newest slab that have not been cut yet.
    uncut: usize,
    /// The fewest spare blocks since the last trim.
    fewest: usize,
    /// How many spare blocks the last search for empty slabs left.
    searched: usize,
}

impl Shelf {
    /// A block that was given back.
    pub(super) fn reuse(&mut self) -> Option<*mut u8> {
        let block = self.spare.pop();
        self.fewest = self.fewest.min(self.spare.len());
        block
    }

    pub(super) fn put(&mut self, block: *mut u8) {
        self.spare.push(block);
    }

    /// How many blocks to allocate together. A size that is hardly used is not worth more than one.
    pub(super) fn run_length(&self, stride: usize) -> usize {
        if stride <= TINY && self.single_bytes >= RUN_BYTES { RUN_BYTES / stride } else { 1 }
    }

    /// Whether the next small block is to be allocated by itself, which this counts.
    pub(super) fn allows_single(&mut self, size: usize) -> bool {
        let allows = self.single_bytes < SINGLE_BYTES;
        self.single_bytes += if allows { size } else { 0 };
        allows
    }

    /// Cuts `stride` bytes from the newest slab, if it has them.
    pub(super) fn cut(&mut self, stride: usize) -> Option<*mut u8> {
        let offset = SLAB - self.uncut;
        self.uncut = self.uncut.checked_sub(stride)?;
        Some(self.slabs.last()?.wrapping_add(offset))
    }

    pub(super) fn add_slab(&mut self, slab: *mut u8) {
        self.slabs.push(slab);
        self.uncut = SLAB;
    }

    /// Removes the slabs whose blocks are all spare: with `now` at once, otherwise if a slab's worth of blocks has
    /// lain unused since the last call.
    pub(super) fn remove_empty_slabs(&mut self, stride: usize, now: bool, empty: &mut Vec<*mut u8>) {
        let idle = std::mem::replace(&mut self.fewest, self.spare.len());
        let is_worthwhile = idle * stride >= SLAB && self.spare.len() != self.searched;
        let Some(&newest) = self.slabs.last().filter(|_| now || is_worthwhile) else { return };
        self.spare.sort_unstable();
        let mut freed = Vec::new();
        self.slabs.retain(|&slab| {
            let start = self.spare.partition_point(|&block| block < slab);
            let end = self.spare.partition_point(|&block| block < slab.wrapping_add(SLAB));
            let cut = SLAB - if slab == newest { self.uncut } else { 0 };
            let is_empty = end - start == cut / stride;
            if is_empty {
                freed.push(start..end);
                empty.push(slab);
            }
            !is_empty
        });
        if self.slabs.last() != Some(&newest) {
            self.uncut = 0;
        }
        freed.into_iter().for_each(|blocks| self.spare[blocks].fill(std::ptr::null_mut()));
        self.spare.retain(|block| !block.is_null());
        self.spare.shrink_to_fit();
        (self.fewest, self.searched) = (self.spare.len(), self.spare.len());
    }
}
