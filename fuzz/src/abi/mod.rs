//! Calls exports with arguments that keep the ABI's one demand, that a pointer is null or valid for its count, and are otherwise arbitrary.

mod maker;

use std::ffi::CStr;
use std::ptr::{null, null_mut};

pub use exports::EXPORTS;
use exports::*;
pub use maker::{Fault, Maker};

use crate::game;

#[allow(dead_code, missing_docs, unused_variables, clippy::all, clippy::undocumented_unsafe_blocks)]
mod exports {
    use std::ffi::{c_char, c_void};

    use super::Export;
    use super::maker::{Make, Maker};

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}

/// A function of the C ABI.
pub struct Export {
    /// As in the header.
    pub name: &'static str,
    call: fn(&mut Maker) -> TksStatus,
}

impl Export {
    /// Returns whether the call succeeded. Panics if the library caught a panic.
    pub fn call(&self, maker: &mut Maker) -> bool {
        // Its pointers must be ones that the library gave out.
        let takes_views = self.name == "tks_buffer_reserve" && maker.fault != Some(Fault::NullPointers);
        let status = if takes_views { TKS_ERROR_INVALID_ARGUMENT } else { (self.call)(maker) };
        maker.finish_call(status == TKS_OK);
        // SAFETY: the library's message is terminated, and lasts until the next call.
        let message = unsafe { CStr::from_ptr(tks_last_error(null_mut())) };
        assert!(status != TKS_ERROR_PANICKED, "{}: {message:?}", self.name);
        status == TKS_OK
    }
}

/// Ends every object, and then gives the maker a world in mid-fight and one object of several other kinds.
pub fn reset(maker: &mut Maker) {
    let (mesh_file, (save, entities)) = (game::navmesh(), &*game::SAVE);
    let file = TksAssetFile {
        name: TksText::of("game.json"),
        data: game::ASSETS.as_ptr().cast(),
        size: game::ASSETS.len(),
    };
    let [mut world, mut types, mut assets, mut mesh, mut commands, mut snapshot] = [0; 6];
    // SAFETY: every pointer is to a local, with its true length.
    let statuses = unsafe {
        tks_shutdown();
        [
            tks_world_create(null(), &mut world),
            tks_asset_types_create(&mut types),
            tks_assets_load_memory(types, &file, 1, &mut assets),
            tks_world_set_assets(world, assets),
            tks_nav_mesh_load(mesh_file.as_ptr().cast(), mesh_file.len(), &mut mesh),
            tks_nav_set_mesh(world, mesh),
            tks_world_restore(world, save.as_ptr().cast(), save.len(), 0, null_mut()),
            tks_commands_create(&mut commands),
            tks_snapshot_create(&mut snapshot),
        ]
    };
    assert_eq!(statuses, [TKS_OK; 9]);
    maker.known.clear();
    maker.known.extend(entities.iter().map(|entity| ("TksEntity", entity.to_bits())));
    maker.known.extend([
        ("TksWorld", world),
        ("TksAssetTypes", types),
        ("TksAssets", assets),
        ("TksNavMesh", mesh),
    ]);
    maker.known.extend([("TksCommands", commands), ("TksSnapshot", snapshot), ("TksClient", 1)]);
}

/// Makes calls until the input is used up, and then runs a frame.
pub(crate) fn sequence(input: &[u8]) -> bool {
    let (mut maker, mut any) = (Maker::new(input, None), false);
    reset(&mut maker);
    while !maker.is_spent() {
        let index = usize::from(u16::from_le_bytes([maker.byte(), maker.byte()]));
        any |= EXPORTS[index % EXPORTS.len()].call(&mut maker);
    }
    for name in ["tks_tick", "tks_tick", "tks_world_hash"] {
        EXPORTS.iter().find(|export| export.name == name).unwrap().call(&mut maker);
    }
    any
}
