//! The types that asset files can name.

use std::ffi::{c_char, c_void};

use super::args::{TksText, out, slice, text};
use super::asset_load::noted;
use super::handles::Handles;
use super::status::{TksStatus, guard};
use crate::Result;
use crate::asset::AssetTypes;

/// The types that asset files can name. Where a function only reads them, zero stands for the built-in ones.
pub type TksAssetTypes = u64;

pub(super) struct Described {
    types: AssetTypes,
    /// The text that was last handed out.
    lent: String,
}

pub(super) static ASSET_TYPES: Handles<Described> = Handles::new("list of asset types", 10);

pub(super) fn copy_of(types: TksAssetTypes) -> Result<AssetTypes> {
    if types == 0 { Ok(AssetTypes::new()) } else { ASSET_TYPES.with(types, |it| Ok(it.types.clone())) }
}

unsafe fn lend_text(
    types: TksAssetTypes,
    json: *mut TksText,
    write: impl FnOnce(&AssetTypes) -> Result<String>,
) -> TksStatus {
    guard(|| {
        let json = unsafe { out("json", json) }?;
        ASSET_TYPES.with(types, |described| {
            described.lent = write(&described.types)?;
            json.write(TksText::new(&described.lent));
            Ok(())
        })
    })
}

/// Creates a list that holds the built-in asset types.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_types_create(types: *mut TksAssetTypes) -> TksStatus {
    guard(|| {
        let types = unsafe { out("types", types) }?;
        types.write(ASSET_TYPES.insert(Described { types: AssetTypes::new(), lent: String::new() })?);
        Ok(())
    })
}

/// Destroys a list of asset types. The sets and watchers that were made with it stay good.
#[unsafe(no_mangle)]
pub extern "C" fn tks_asset_types_destroy(types: TksAssetTypes) -> TksStatus {
    guard(|| ASSET_TYPES.remove(types).map(drop))
}

/// Adds the types that a types file describes, or none of them. docs/asset-types.md has the format. `name` is
/// only for messages. The types that these mention need not be there until a load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_types_add(
    types: TksAssetTypes,
    name: *const c_char,
    name_length: usize,
    data: *const c_void,
    size: usize,
) -> TksStatus {
    noted(|| {
        let (name, data) =
            unsafe { (text("name", name, name_length)?, slice("data", data.cast::<u8>(), size)?) };
        ASSET_TYPES.with(types, |described| Ok(described.types.add_file(name, data).map(drop)))?
    })
}

/// A types file with every type that was added, for the `tickstone` tool. It lasts until the next call on `types`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_types_file(types: TksAssetTypes, json: *mut TksText) -> TksStatus {
    unsafe { lend_text(types, json, |types| Ok(types.to_file())) }
}

/// The JSON Schema of asset files, for editors. It lasts until the next call on `types`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_types_schema(types: TksAssetTypes, json: *mut TksText) -> TksStatus {
    unsafe { lend_text(types, json, AssetTypes::json_schema) }
}
