//! The payloads of a slab's timers: for each component type, rows of its size.

use crate::ecs::ComponentId;

#[derive(Default)]
struct Rows {
    size: usize,
    bytes: Vec<u8>,
    free: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Payloads(Vec<Rows>);

impl Payloads {
    /// Keeps a value of `component`, and returns its row.
    pub(super) fn insert(&mut self, component: ComponentId, value: &[u8]) -> u32 {
        if self.0.len() <= component.index() {
            self.0.resize_with(component.index() + 1, Rows::default);
        }
        let rows = &mut self.0[component.index()];
        rows.size = value.len();
        if let Some(row) = rows.free.pop() {
            rows.bytes[row as usize * rows.size..][..rows.size].copy_from_slice(value);
            return row;
        }
        let row = rows.bytes.len().checked_div(rows.size).unwrap_or(0);
        rows.bytes.extend_from_slice(value);
        row as u32
    }

    #[inline]
    pub(super) fn get(&self, component: ComponentId, row: u32) -> &[u8] {
        let rows = &self.0[component.index()];
        &rows.bytes[row as usize * rows.size..][..rows.size]
    }

    pub(super) fn remove(&mut self, component: ComponentId, row: u32) {
        self.0[component.index()].free.push(row);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let rows = self.0.iter().map(|rows| rows.bytes.capacity() + rows.free.capacity() * size_of::<u32>());
        rows.sum::<usize>() + self.0.capacity() * size_of::<Rows>()
    }
}
