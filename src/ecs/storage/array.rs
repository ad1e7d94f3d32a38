//! A vector with a layout that other languages can read.

use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};

/// The parts of a `Vec<T>`, in a fixed order.
#[repr(C)]
pub(crate) struct Array<T> {
    data: *mut T,
    length: usize,
    capacity: usize,
}

impl<T> Array<T> {
    fn from_vec(vec: Vec<T>) -> Self {
        let mut vec = ManuallyDrop::new(vec);
        Self { data: vec.as_mut_ptr(), length: vec.len(), capacity: vec.capacity() }
    }

    /// Changes the array as a `Vec`. If `change` panics, the array is left empty.
    #[inline]
    pub(crate) fn edit<R>(&mut self, change: impl FnOnce(&mut Vec<T>) -> R) -> R {
        let parts = ManuallyDrop::new(mem::take(self));
        // SAFETY: the parts came from a Vec, and `self` no longer holds them.
        let mut vec = unsafe { Vec::from_raw_parts(parts.data, parts.length, parts.capacity) };
        let result = change(&mut vec);
        mem::forget(mem::replace(self, Self::from_vec(vec)));
        result
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.capacity * size_of::<T>()
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Self::from_vec(Vec::new())
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the parts came from a Vec that the array owns.
        unsafe { std::slice::from_raw_parts(self.data, self.length) }
    }
}

impl<T> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the parts came from a Vec that the array owns.
        unsafe { std::slice::from_raw_parts_mut(self.data, self.length) }
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        // SAFETY: the parts came from a Vec, and are not used again.
        drop(unsafe { Vec::from_raw_parts(self.data, self.length, self.capacity) });
    }
}
