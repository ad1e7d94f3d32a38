//! Saving, restoring and hashing a world.

use std::ffi::c_void;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::args::{TksText, check_flags, optional_out, out, slice};
use super::status::{TksStatus, guard};
use super::world::{TksWorld, with_world};
use crate::ecs::{RestoreOptions, host_section};

/// Leaves out the components and sections that this world does not have, instead of refusing the save.
pub const TKS_RESTORE_IGNORE_UNKNOWN: u32 = 1;
/// Clamps, cuts or resets values that no longer fit their fields, instead of refusing the save.
pub const TKS_RESTORE_ALLOW_LOSS: u32 = 2;

/// What the last save and the last restore of a world point into.
#[derive(Default)]
pub(super) struct Saves {
    bytes: Vec<u8>,
    notes: String,
}

/// Saves the tick, the seed, the entities and the timers. The bytes at `save` last until the world's next save or
/// `tks_world_trim`. `host` is any state of the caller's own, which the save's checksum then covers too; it may be
/// empty. Not while a query is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_world_save(
    world: TksWorld,
    host: *const c_void,
    host_size: usize,
    save: *mut *const c_void,
    size: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let host = unsafe { slice("host", host.cast::<u8>(), host_size) }?;
        let (save, size) = unsafe { (out("save", save)?, out("size", size)?) };
        // `host` may lie in the last save, so that one's memory is not reused.
        let mut bytes = Vec::with_capacity(world.saves.bytes.len());
        world.save_into(host, &mut bytes)?;
        world.saves.bytes = bytes;
        save.write(world.saves.bytes.as_ptr().cast());
        size.write(world.saves.bytes.len());
        Ok(())
    })
}

/// Checks a save's version, length and checksum, and points `host` at the caller's own bytes inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_save_host_section(
    save: *const c_void,
    size: usize,
    host: *mut *const c_void,
    host_size: *mut usize,
) -> TksStatus {
    guard(|| {
        let (host, host_size) = unsafe { (out("host", host)?, out("host_size", host_size)?) };
        let section = host_section(unsafe { slice("save", save.cast::<u8>(), size) }?)?;
        host.write(section.as_ptr().cast());
        host_size.write(section.len());
        Ok(())
    })
}

/// Replaces the world's state with a save's, or fails and leaves it as it was. Register the components first.
/// Observers see every old value removed and every new one added. Not during a frame.
///
/// `flags` are `TKS_RESTORE_` flags. `notes`, which may be null, receives a line for each thing that was converted
/// or left out, and lasts until the world's next restore or `tks_world_trim`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_world_restore(
    world: TksWorld,
    save: *const c_void,
    size: usize,
    flags: u32,
    notes: *mut TksText,
) -> TksStatus {
    with_world(world, |world| {
        check_flags("flags", flags, TKS_RESTORE_IGNORE_UNKNOWN | TKS_RESTORE_ALLOW_LOSS)?;
        let options = RestoreOptions {
            ignore_unknown: flags & TKS_RESTORE_IGNORE_UNKNOWN != 0,
            allow_loss: flags & TKS_RESTORE_ALLOW_LOSS != 0,
        };
        let report = world.restore_with(unsafe { slice("save", save.cast::<u8>(), size) }?, &options)?;
        world.saves.notes = report.notes.join("\n");
        unsafe { optional_out(notes) }.write(TksText::new(&world.saves.notes));
        Ok(())
    })
}

/// A hash of what a save holds, which does not depend on storages, the order of registration, the thread count or
/// the platform. Not while a query is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_world_hash(world: TksWorld, hash: *mut u64) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("hash", hash) }?.write(world.hash()?);
        Ok(())
    })
}

/// The 64-bit XXH3 of some bytes. With a world's hash as `seed`, it joins the caller's own state to that hash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_hash_bytes(
    data: *const c_void,
    size: usize,
    seed: u64,
    hash: *mut u64,
) -> TksStatus {
    guard(|| {
        let bytes = unsafe { slice("data", data.cast::<u8>(), size) }?;
        unsafe { out("hash", hash) }?.write(xxh3_64_with_seed(bytes, seed));
        Ok(())
    })
}
