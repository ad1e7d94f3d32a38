//! Whole snapshots, for games that bring their own networking.

use std::ffi::c_void;

use super::args::{lend, out, slice, slice_mut, write_sized};
use super::handles::Handles;
use super::status::{TksStatus, guard};
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::error::error;
use crate::snapshot::Snapshot;

/// The networked state of a world at one tick: a block of words for each replicator, in order of name.
pub type TksSnapshot = u64;

/// What a snapshot holds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksSnapshotInfo {
    /// The size of this struct, set by the caller.
    pub size: u32,
    pub block_count: u32,
    /// The tick of the world that it was captured from.
    pub tick: u64,
    /// A buffer of this many bytes holds any delta to it.
    pub max_delta_size: u64,
}

pub(super) static SNAPSHOTS: Handles<Snapshot> = Handles::new("snapshot", 3);

/// Lends a snapshot with another, for which zero is an empty one.
fn with_pair<R>(
    snapshot: TksSnapshot,
    other: TksSnapshot,
    work: impl FnOnce(&mut Snapshot, &Snapshot) -> Result<R>,
) -> Result<R> {
    SNAPSHOTS.with(snapshot, |own| match other {
        0 => work(own, Snapshot::EMPTY),
        _ if other == snapshot => work(own, &own.clone()),
        _ => SNAPSHOTS.with(other, |other| work(own, other)),
    })
}

/// Creates an empty snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_snapshot_create(snapshot: *mut TksSnapshot) -> TksStatus {
    guard(|| {
        unsafe { out("snapshot", snapshot) }?.write(SNAPSHOTS.insert(Snapshot::new())?);
        Ok(())
    })
}

/// Destroys a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn tks_snapshot_destroy(snapshot: TksSnapshot) -> TksStatus {
    guard(|| SNAPSHOTS.remove(snapshot).map(drop))
}

/// Replaces a snapshot's contents with the state of a world.
#[unsafe(no_mangle)]
pub extern "C" fn tks_snapshot_capture(snapshot: TksSnapshot, world: TksWorld) -> TksStatus {
    with_world(world, |world| SNAPSHOTS.with(snapshot, |snapshot| snapshot.capture(world)))
}

/// Makes a world's replicated entities what they are in the snapshot. The world may be the one that was captured,
/// or another with the same replicators.
#[unsafe(no_mangle)]
pub extern "C" fn tks_snapshot_apply(snapshot: TksSnapshot, world: TksWorld) -> TksStatus {
    with_world(world, |world| SNAPSHOTS.with(snapshot, |snapshot| snapshot.apply(world)))
}

/// Replaces a snapshot's contents with those of `source`, reusing its memory. Zero empties it.
#[unsafe(no_mangle)]
pub extern "C" fn tks_snapshot_copy(snapshot: TksSnapshot, source: TksSnapshot) -> TksStatus {
    guard(|| {
        with_pair(snapshot, source, |snapshot, source| {
            snapshot.clone_from(source);
            Ok(())
        })
    })
}

/// Fills `info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_snapshot_info(snapshot: TksSnapshot, info: *mut TksSnapshotInfo) -> TksStatus {
    guard(|| {
        SNAPSHOTS.with(snapshot, |snapshot| {
            let (block_count, max_delta_size) =
                (snapshot.blocks().len() as u32, snapshot.max_delta_size() as u64);
            unsafe {
                write_sized(
                    "info",
                    info,
                    TksSnapshotInfo { size: 0, block_count, tick: snapshot.tick(), max_delta_size },
                )
            }
        })
    })
}

/// Points `words` at one block, which lasts until the snapshot changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_snapshot_block(
    snapshot: TksSnapshot,
    index: u32,
    words: *mut *const u32,
    count: *mut usize,
) -> TksStatus {
    guard(|| {
        SNAPSHOTS.with(snapshot, |snapshot| {
            let (lend, block) =
                (unsafe { lend("words", words, count) }?, snapshot.blocks().nth(index as usize));
            block.map(lend).ok_or_else(|| {
                error!(
                    InvalidArgument,
                    "`index` is {index}, and the snapshot has {} blocks",
                    snapshot.blocks().len()
                )
            })
        })
    })
}

/// Writes what turns `baseline` into `snapshot`. A baseline of zero is an empty one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_snapshot_write_delta(
    snapshot: TksSnapshot,
    baseline: TksSnapshot,
    delta: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> TksStatus {
    guard(|| {
        let (delta, size) = unsafe { (slice_mut("delta", delta.cast(), capacity)?, out("size", size)?) };
        with_pair(snapshot, baseline, |snapshot, baseline| snapshot.write_delta(baseline, delta))
            .map(|written| size.write(written))
    })
}

/// Replaces a snapshot's contents with what a delta makes of `baseline`, which may be the same snapshot, or zero.
/// A delta that is damaged, or was written against another baseline, changes nothing. `read` receives its size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_snapshot_read_delta(
    snapshot: TksSnapshot,
    baseline: TksSnapshot,
    delta: *const c_void,
    size: usize,
    read: *mut usize,
) -> TksStatus {
    guard(|| {
        let (delta, read) = unsafe { (slice("delta", delta.cast(), size)?, out("read", read)?) };
        with_pair(snapshot, baseline, |snapshot, baseline| snapshot.read_delta(baseline, delta))
            .map(|size| read.write(size))
    })
}
