//! The library as a whole.

use super::status::{TksStatus, guard};
use crate::ecs::storage::free_orphans;

/// Grows whenever the ABI gains something. A library serves programs built for its own number or a lower one.
pub const TKS_ABI_VERSION: u32 = 1;

/// The `TKS_ABI_VERSION` of the library that is loaded. Check at start that it is not below the header's.
#[unsafe(no_mangle)]
pub extern "C" fn tks_abi_version() -> u32 {
    TKS_ABI_VERSION
}

/// Destroys every object, closes every socket and joins every thread. Old handles are errors from then on, and
/// the library can be used again. An object that is still in use after two seconds is left, with `TKS_ERROR_BUSY`.
#[unsafe(no_mangle)]
pub extern "C" fn tks_shutdown() -> TksStatus {
    guard(|| {
        let outcomes = [
            super::world::WORLDS.clear(),
            super::commands::COMMANDS.clear(),
            super::snapshot::SNAPSHOTS.clear(),
            super::asset_load::ASSET_WATCHERS.clear(),
            super::asset_set::ASSET_SETS.clear(),
            super::asset_types::ASSET_TYPES.clear(),
            #[cfg(feature = "service")]
            super::service::SERVICES.clear(),
            #[cfg(feature = "service")]
            super::service_work::WORK.clear(),
            #[cfg(feature = "nav")]
            super::nav_mesh::WATCHES.clear(),
            #[cfg(feature = "nav")]
            super::nav_mesh::MESHES.clear(),
        ];
        free_orphans();
        super::log::clear();
        outcomes.into_iter().collect()
    })
}
