//! The parts of a world's memory that hosts may read without a call, and buffers that they may grow.

use std::ffi::c_void;

use super::args::{out, slice, slice_mut};
use super::component::TksComponent;
use super::frame::TksTickTime;
use super::status::{TksStatus, guard};
use super::world::{TksWorld, with_world};
use crate::ecs::storage::{BufferHeader, Column, NO_ROW, Slot, Store};
use crate::ecs::{ComponentId, World};
use crate::error::ensure;

/// Fails the build unless a struct of the ABI has the size of the library's own, and these fields' offsets.
macro_rules! same_layout {
    ($public:ty = $private:ty: $($field:ident),+) => {
        const _: () = assert!(size_of::<$public>() == size_of::<$private>());
        $crate::ffi::view::same_layout!($public, starts $private: $($field),+);
    };
    ($public:ty, starts $private:ty: $($field:ident),+) => {
        const _: () = {$(assert!(std::mem::offset_of!($public, $field) == std::mem::offset_of!($private, $field));)+};
    };
}
pub(super) use same_layout;

/// The `table` of a slot that holds no entity.
pub const TKS_NO_TABLE: u16 = 0xFFFF;
/// In a sparse index, an entity that is not in the set.
pub const TKS_NO_ROW: u32 = 0xFFFFFFFF;

const _: () = assert!(TKS_NO_TABLE == Slot::FREE && TKS_NO_ROW == NO_ROW);

/// Where an entity lives. It is alive if its slot has its generation and a table other than `TKS_NO_TABLE`.
#[repr(C)]
pub struct TksSlot {
    pub generation: u32,
    pub row: u32,
    /// An entity that was spawned in a query that is still open has a table beyond every component's columns.
    pub table: u16,
    pub reserved: u16,
}
same_layout!(TksSlot = Slot: generation, row, table);

/// The start of a world. It stays at one address, and any call on the world may change its fields.
#[repr(C)]
pub struct TksWorldView {
    /// What a write through a view stores in its column's `stamps`.
    pub version: u64,
    pub time: TksTickTime,
    pub seed: u64,
    /// While this is not zero, structural changes wait.
    pub open_queries: u64,
    /// Grows whenever any observer is given an event.
    pub event_count: *const u64,
    pub reserved: *const c_void,
    /// By entity index.
    pub slots: *const TksSlot,
    pub slot_count: usize,
}
same_layout!(TksWorldView, starts World: version, time, seed, open_queries, event_count, slots);

/// One component's values for the rows of one table.
#[repr(C)]
pub struct TksColumn {
    /// Null, with no capacity, if the table lacks the component.
    pub data: *mut c_void,
    /// For each 64 rows, the world's version when one of them was last written.
    pub stamps: *mut u64,
    /// For a Toggle, a bit for each row that holds an enabled value; then, `(capacity + 63) / 64` words on, the
    /// same for disabled values. Null for other storages.
    pub enabled: *const u64,
    /// In rows.
    pub capacity: usize,
}
same_layout!(TksColumn = Column: data, stamps, enabled, capacity);

/// The start of a component's storage. It stays at one address, and any call on the world may change its fields.
///
/// An entity's value is in `columns[slot.table]` at `slot.row`. In a sparse set or singleton it is in `columns[0]`
/// at `index[entity index]`. An index beyond a count means that there is none.
#[repr(C)]
pub struct TksComponentView {
    pub columns: *const TksColumn,
    pub column_count: usize,
    pub reserved1: usize,
    pub index: *const u32,
    pub index_count: usize,
    pub reserved2: usize,
    /// The bytes from one row to the next: zero for tags and shared values, a `TksBuffer` for buffers.
    pub stride: u32,
    /// A `TKS_STORAGE_` value.
    pub storage: u32,
    /// Grows whenever its observers are given an event.
    pub event_count: u64,
    pub reserved3: u8,
    /// Not zero if values must be changed with `tks_set`, and never in place.
    pub is_guarded: u8,
}
same_layout!(TksComponentView, starts Store: stride, storage, event_count, is_guarded);

/// An entity's buffer, as a column holds it. A host may set `length` to whatever the capacity holds.
#[repr(C)]
pub struct TksBuffer {
    /// In elements.
    pub length: u32,
    pub capacity_bytes: u32,
    /// Null while there is no capacity.
    pub data: *mut c_void,
}
same_layout!(TksBuffer, starts BufferHeader: length, capacity_bytes, data);

/// Points `view` at the world's own memory, which lasts until the world is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_world_view(world: TksWorld, view: *mut *const TksWorldView) -> TksStatus {
    with_world(world, |hosted| {
        unsafe { out("view", view) }?.write((&raw const hosted.world).cast());
        Ok(())
    })
}

/// Points `view` at a component's own memory, which lasts until the world is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_component_view(
    world: TksWorld,
    component: TksComponent,
    view: *mut *const TksComponentView,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("view", view) }?
            .write(std::ptr::from_ref(world.stores.get(ComponentId(component))?).cast());
        Ok(())
    })
}

/// Makes room for `count` elements in `buffer`, which must be in a column of `store`. New room is zeroed. Threads
/// may do this at once for different buffers, also inside a query or a system's function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_buffer_reserve(
    store: *const TksComponentView,
    buffer: *mut TksBuffer,
    count: usize,
) -> TksStatus {
    guard(|| {
        let store = &unsafe { slice("store", store.cast::<Store>(), 1) }?[0];
        let header = &mut unsafe { slice_mut("buffer", buffer.cast::<BufferHeader>(), 1) }?[0];
        ensure!(store.desc.buffer, InvalidArgument, "'{}' is no buffer", store.desc.name);
        store.reserve_elements(header, count.saturating_mul(store.desc.size))
    })
}
