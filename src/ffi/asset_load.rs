//! Loading and reloading sets of assets, and what was wrong with their files.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};

use super::args::{TksText, lend, out, slice, text, texts};
use super::asset_set::{TksAssets, hand_out, set_of};
use super::asset_types::{TksAssetTypes, copy_of};
use super::handles::Handles;
use super::status::{TksStatus, guard};
use crate::Result;
use crate::asset::{AssetProblem, AssetProblems, AssetWatcher, asset_files};
use crate::schema::AssetId;

/// Loads a file or folder again whenever it has changed.
pub type TksAssetWatcher = u64;

/// An asset file in memory.
#[repr(C)]
pub struct TksAssetFile {
    /// What messages call it.
    pub name: TksText,
    /// JSON, as UTF-8 or UTF-16.
    pub data: *const c_void,
    /// In bytes.
    pub size: usize,
}

/// One fault in an asset file.
#[repr(C)]
pub struct TksAssetProblem {
    /// Empty if no file is at fault.
    pub file: TksText,
    /// The asset and the way to the field, such as `level_1.Triggers[0]`. It may be empty.
    pub path: TksText,
    /// The cause.
    pub message: TksText,
    /// From 1, or zero for the whole file.
    pub line: u32,
    /// Zero.
    pub reserved: u32,
}

pub(super) static ASSET_WATCHERS: Handles<AssetWatcher> = Handles::new("watcher of assets", 12);

thread_local! {
    /// Each is an array that was handed out, and what that points into.
    static PROBLEMS: RefCell<(Vec<TksAssetProblem>, Vec<AssetProblem>)> = RefCell::default();
    static PATHS: RefCell<(Vec<TksText>, Vec<String>)> = RefCell::default();
}

fn keep(problems: Vec<AssetProblem>) {
    let view = |problem: &AssetProblem| TksAssetProblem {
        file: TksText::new(&problem.file),
        path: TksText::new(&problem.path),
        message: TksText::new(&problem.message),
        line: problem.line,
        reserved: 0,
    };
    PROBLEMS.set((problems.iter().map(view).collect(), problems));
}

/// The body of an export whose failure `tks_asset_problems` then lists.
pub(super) fn noted(body: impl FnOnce() -> Result<(), AssetProblems>) -> TksStatus {
    guard(|| {
        let outcome = body();
        keep(outcome.as_ref().err().map_or(Vec::new(), |problems| problems.as_slice().to_vec()));
        Ok(outcome?)
    })
}

/// Loads files, and every `.json` and `.jsonc` file in folders and below them, as one set. Any fault refuses all
/// of it; `tks_last_error` then has a line for each, up to 100, and `tks_asset_problems` has them as data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_assets_load(
    types: TksAssetTypes,
    paths: *const TksText,
    count: usize,
    assets: *mut TksAssets,
) -> TksStatus {
    noted(|| {
        let (paths, assets) = unsafe { (texts("paths", paths, count)?, out("assets", assets)?) };
        assets.write(hand_out(copy_of(types)?.load_paths(&paths)?)?);
        Ok(())
    })
}

/// Like `tks_assets_load`, for files in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_assets_load_memory(
    types: TksAssetTypes,
    files: *const TksAssetFile,
    count: usize,
    assets: *mut TksAssets,
) -> TksStatus {
    noted(|| {
        let (files, assets) = unsafe { (slice("files", files, count)?, out("assets", assets)?) };
        let read = |file: &TksAssetFile| unsafe {
            Ok((file.name.read("files.name")?, slice("files.data", file.data.cast::<u8>(), file.size)?))
        };
        let files = files.iter().map(read).collect::<Result<Vec<_>>>()?;
        assets.write(hand_out(copy_of(types)?.load_memory(files)?)?);
        Ok(())
    })
}

/// The paths of the files that a load of `path` would read, for tools that pack them. They last until this
/// thread's next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_files(
    path: *const c_char,
    path_length: usize,
    files: *mut *const TksText,
    count: *mut usize,
) -> TksStatus {
    noted(|| {
        let (path, lend) = unsafe { (text("path", path, path_length)?, lend("files", files, count)?) };
        let paths: Vec<_> =
            asset_files(path)?.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let views: Vec<_> = paths.iter().map(|path| TksText::new(path)).collect();
        lend(&views);
        PATHS.set((views, paths));
        Ok(())
    })
}

/// What was wrong in this thread's last call that read or listed asset files or a types file, in order of file and
/// line. They last until the next such call, or `tks_assets_locate`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_problems(
    problems: *mut *const TksAssetProblem,
    count: *mut usize,
) -> TksStatus {
    guard(|| {
        let lend = unsafe { lend("problems", problems, count) }?;
        PROBLEMS.with_borrow(|(views, _)| lend(views));
        Ok(())
    })
}

/// The file, line and whole path of a field of an asset or nested object, for a fault that the host has found.
/// `field` is a way such as `Steps[2].Delay`, or empty. The result lasts as those of `tks_asset_problems` do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_assets_locate(
    assets: TksAssets,
    id: u64,
    field: *const c_char,
    field_length: usize,
    place: *mut *const TksAssetProblem,
) -> TksStatus {
    guard(|| {
        let (field, place) = unsafe { (text("field", field, field_length)?, out("place", place)?) };
        let set = set_of(assets)?;
        set.assets.object(AssetId(id))?;
        keep(vec![set.assets.problem(AssetId(id), field, "")]);
        place.write(PROBLEMS.with_borrow(|(views, _)| views.as_ptr()));
        Ok(())
    })
}

/// Creates a watcher of a file or folder. It starts no thread, and reads nothing until it is polled. `types` may be zero,
/// for the built-in ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_watcher_create(
    types: TksAssetTypes,
    path: *const c_char,
    path_length: usize,
    watcher: *mut TksAssetWatcher,
) -> TksStatus {
    guard(|| {
        let (path, watcher) = unsafe { (text("path", path, path_length)?, out("watcher", watcher)?) };
        watcher.write(ASSET_WATCHERS.insert(AssetWatcher::new(copy_of(types)?, path))?);
        Ok(())
    })
}

/// Destroys a watcher. The sets that it gave stay good.
#[unsafe(no_mangle)]
pub extern "C" fn tks_asset_watcher_destroy(watcher: TksAssetWatcher) -> TksStatus {
    guard(|| ASSET_WATCHERS.remove(watcher).map(drop))
}

/// Gives a new set if the files differ from those of the last poll, and otherwise zero. A bad edit fails once, as
/// in `tks_assets_load`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_asset_watcher_poll(
    watcher: TksAssetWatcher,
    assets: *mut TksAssets,
) -> TksStatus {
    noted(|| {
        let assets = unsafe { out("assets", assets) }?;
        assets.write(ASSET_WATCHERS.with(watcher, |watcher| Ok(watcher.poll()))??.map_or(Ok(0), hand_out)?);
        Ok(())
    })
}
