//! Dynamic buffers: a growable list of elements behind a header in a column.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::Store;
use crate::Result;
use crate::error::ensure;

/// The most bytes that one entity's buffer holds.
pub(crate) const MAX_BUFFER_BYTES: usize = 1 << 30;
const MIN_BLOCK: usize = 32;

/// What a column holds for each entity with a buffer. All zero is an empty buffer.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct BufferHeader {
    /// The number of elements.
    pub(crate) length: u32,
    pub(crate) capacity_bytes: u32,
    pub(crate) data: *mut u8,
}

impl BufferHeader {
    pub(crate) const EMPTY: Self = Self { length: 0, capacity_bytes: 0, data: std::ptr::null_mut() };

    /// The elements. A host can write the length, so it is capped by the capacity.
    pub(crate) fn bytes(&self, element_size: usize) -> &[u8] {
        let (data, length) = self.span(element_size);
        // SAFETY: the header owns a block that holds this many bytes.
        unsafe { std::slice::from_raw_parts(data, length) }
    }

    pub(crate) fn bytes_mut(&mut self, element_size: usize) -> &mut [u8] {
        let (data, length) = self.span(element_size);
        // SAFETY: the header owns a block that holds this many bytes.
        unsafe { std::slice::from_raw_parts_mut(data, length) }
    }

    fn span(&self, element_size: usize) -> (*mut u8, usize) {
        if self.data.is_null() {
            return (std::ptr::without_provenance_mut(crate::schema::BUFFER_ALIGN), 0);
        }
        (self.data, (self.length as usize).min(self.capacity_bytes as usize / element_size) * element_size)
    }
}

impl Store {
    pub(crate) fn ensure_buffer_fits(&self, bytes: usize) -> Result<()> {
        ensure!(
            bytes <= MAX_BUFFER_BYTES,
            LimitReached,
            "a buffer of '{}' cannot hold {bytes} bytes; the limit is {MAX_BUFFER_BYTES}",
            self.desc.name
        );
        Ok(())
    }

    /// Makes room for `bytes` in one of this store's buffers. Threads may do so for different headers at once.
    pub(crate) fn reserve_elements(&self, header: &mut BufferHeader, bytes: usize) -> Result<()> {
        if bytes <= header.capacity_bytes as usize {
            return Ok(());
        }
        self.ensure_buffer_fits(bytes)?;
        let capacity = bytes.next_power_of_two().max(MIN_BLOCK);
        let (old, kept) = (*header, header.bytes(self.desc.size).len());
        let mut pool = self.elements.lock();
        let data = pool.take(capacity);
        // SAFETY: the new block is larger than the old one, which came from this pool.
        unsafe {
            data.copy_from_nonoverlapping(old.bytes(self.desc.size).as_ptr(), kept);
            data.add(kept).write_bytes(0, capacity - kept);
            pool.give(old.data, old.capacity_bytes as usize);
        }
        *header = BufferHeader { length: old.length, capacity_bytes: capacity as u32, data };
        Ok(())
    }

    /// Appends whole elements to one of this store's buffers.
    pub(crate) fn append_elements(&self, header: &mut BufferHeader, elements: &[u8]) -> Result<()> {
        let size = self.desc.size;
        let start = header.bytes(size).len();
        self.reserve_elements(header, start + elements.len())?;
        header.length = ((start + elements.len()) / size) as u32;
        header.bytes_mut(size)[start..].copy_from_slice(elements);
        Ok(())
    }

    pub(super) fn release_elements(&mut self, header: &mut BufferHeader) {
        let old = std::mem::replace(header, BufferHeader::EMPTY);
        // SAFETY: the block came from this pool with that size, and the header no longer points to it.
        unsafe { self.elements.get_mut().give(old.data, old.capacity_bytes as usize) };
    }
}

/// One entity's buffer, open for changes. It dereferences to its elements.
pub struct BufferWriter<'a, T> {
    header: &'a mut BufferHeader,
    store: &'a Store,
    element: PhantomData<T>,
}

impl<'a, T: Pod> BufferWriter<'a, T> {
    /// `header` must be one of `store`'s, whose elements are `T`.
    pub(crate) fn new(header: &'a mut BufferHeader, store: &'a Store) -> Self {
        Self { header, store, element: PhantomData }
    }

    /// Appends an element. Fails only when the buffer would pass 1 GiB.
    pub fn push(&mut self, element: T) -> Result<()> {
        self.extend_from_slice(&[element])
    }

    /// Appends elements. Fails only when the buffer would pass 1 GiB.
    pub fn extend_from_slice(&mut self, elements: &[T]) -> Result<()> {
        self.store.append_elements(self.header, bytemuck::cast_slice(elements))
    }

    /// Removes and returns the last element.
    pub fn pop(&mut self) -> Option<T> {
        let last = self.last().copied()?;
        self.truncate(self.len() - 1);
        Some(last)
    }

    /// Keeps at most the first `length` elements.
    pub fn truncate(&mut self, length: usize) {
        self.header.length = length.min(self.len()) as u32;
    }
}

impl<T: Pod> Deref for BufferWriter<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(self.header.bytes(size_of::<T>()))
    }
}

impl<T: Pod> DerefMut for BufferWriter<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(self.header.bytes_mut(size_of::<T>()))
    }
}
