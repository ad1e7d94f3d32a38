//! Byte strings that wait in line.

use std::collections::VecDeque;

/// More memory than this is given back when the queue is empty.
const KEPT_BYTES: usize = 64 << 10;

/// A queue of byte strings, each with a label, in one buffer.
#[derive(Debug)]
pub(super) struct Queue<L> {
    bytes: Vec<u8>,
    head: usize,
    entries: VecDeque<(L, usize)>,
}

impl<L> Default for Queue<L> {
    fn default() -> Self {
        Self { bytes: Vec::new(), head: 0, entries: VecDeque::new() }
    }
}

impl<L: Copy> Queue<L> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The memory that what waits takes.
    pub fn size(&self) -> usize {
        self.bytes.len() - self.head + self.entries.len() * size_of::<(L, usize)>()
    }

    pub fn push(&mut self, label: L, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.entries.push_back((label, bytes.len()));
    }

    pub fn front(&self) -> Option<(L, &[u8])> {
        self.entries.front().map(|&(label, length)| (label, &self.bytes[self.head..][..length]))
    }

    pub fn pop(&mut self) {
        self.head += self.entries.pop_front().map_or(0, |(_, length)| length);
        if self.head * 2 >= self.bytes.len() {
            self.bytes.drain(..self.head);
            self.head = 0;
        }
        if self.entries.is_empty() {
            self.bytes.shrink_to(KEPT_BYTES);
            self.entries.shrink_to(KEPT_BYTES / size_of::<(L, usize)>());
        }
    }

    /// Sends the first to the back.
    pub fn rotate(&mut self) {
        if let Some(&(label, length)) = self.entries.front() {
            self.bytes.extend_from_within(self.head..self.head + length);
            self.entries.push_back((label, length));
            self.pop();
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = L> {
        self.entries.iter().map(|&(label, _)| label)
    }

    pub fn labels_mut(&mut self) -> impl Iterator<Item = &mut L> {
        self.entries.iter_mut().map(|(label, _)| label)
    }
}
