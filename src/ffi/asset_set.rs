//! Reading a loaded set of assets, and giving it to worlds.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::args::{TksText, out, text, write_sized};
use super::handles::Handles;
use super::status::{TksStatus, guard};
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::asset::{Assets, Content, Object, Value};
use crate::error::error;
use crate::schema::AssetId;

/// An immutable set of assets. Unlike other objects, any number of threads may use it at once. Pointers into it
/// last until its handle is destroyed.
pub type TksAssets = u64;

/// An optional value that is absent.
pub const TKS_ASSET_NULL: u32 = 0;
/// `integer` is 0 or 1.
pub const TKS_ASSET_BOOL: u32 = 1;
/// `integer` is the number, the bits of a `u64`, or the number of an enum's value.
pub const TKS_ASSET_INTEGER: u32 = 2;
/// `number` is the number.
pub const TKS_ASSET_FLOAT: u32 = 3;
/// `data` is four floats: a vector or rotation, filled up with zeros.
pub const TKS_ASSET_VECTOR: u32 = 4;
/// `data` is `count` bytes of UTF-8, with no terminator.
pub const TKS_ASSET_TEXT: u32 = 5;
/// `data` is a `TksAssetObject`, either a nested one or the asset that a reference names, and `integer` is its id.
pub const TKS_ASSET_OBJECT: u32 = 6;
/// `data` is `count` of `TksAssetValue`.
pub const TKS_ASSET_LIST: u32 = 7;
/// `data` is `count` pairs of `TksAssetValue`, each a key of text and its value, in order of key.
pub const TKS_ASSET_MAP: u32 = 8;

/// The value of a field of an asset, or an item of a list or map. What its kind does not use is zero.
#[repr(C)]
pub struct TksAssetValue {
    /// One of the `TKS_ASSET_` kinds.
    pub kind: u32,
    pub count: u32,
    pub integer: i64,
    pub number: f64,
    pub data: *const c_void,
}

/// The type of an asset or nested object.
#[repr(C)]
pub struct TksAssetType {
    /// Its full name, then that of its base, and so on.
    pub names: *const TksText,
    /// The names of its fields, those of its bases first.
    pub field_names: *const TksText,
    pub name_count: u32,
    pub field_count: u32,
}

/// An asset, or an object nested in one.
#[repr(C)]
pub struct TksAssetObject {
    /// An asset's Guid. A nested object's id follows from its asset and its place there.
    pub id: u64,
    /// Empty for a nested object.
    pub name: TksText,
    /// The file that it is written in.
    pub file: TksText,
    pub asset_type: *const TksAssetType,
    /// One for each field of its type.
    pub fields: *const TksAssetValue,
    /// The line that it starts on.
    pub line: u32,
    /// Zero.
    pub reserved: u32,
}

/// What a set holds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksAssetsInfo {
    /// The size of this struct, set by the caller.
    pub size: u32,
    pub file_count: u32,
    /// Of every asset's id, name, type and values. How the files are named, ordered and spelt does not matter.
    pub hash: u64,
    /// Every asset and nested object. A nested object comes after the one that holds it.
    pub objects: *const TksAssetObject,
    pub object_count: usize,
}

/// A set, with its table in the form of the ABI. Every pointer leads into these arrays or into the set.
pub(super) struct Exposed {
    pub(super) assets: Assets,
    objects: Vec<TksAssetObject>,
    values: Vec<TksAssetValue>,
    /// By each type's place in the set, with the names that it points to.
    types: FxHashMap<usize, (Box<TksAssetType>, Vec<TksText>)>,
}

// Nothing that the pointers lead to is changed once it has been made.
unsafe impl Send for Exposed {}
unsafe impl Sync for Exposed {}

impl Exposed {
    fn new(assets: Assets) -> Self {
        let (objects, values) =
            (Vec::with_capacity(assets.objects().len()), Vec::with_capacity(assets.values().len()));
        // The arrays never outgrow that room, so they can point into each other while they are filled.
        let mut set = Self { assets: assets.clone(), objects, values, types: FxHashMap::default() };
        assets.values().for_each(|value| set.add_value(value));
        assets.objects().for_each(|object| set.add_object(object));
        set
    }

    fn object_at(&self, index: usize) -> *const TksAssetObject {
        self.objects.as_ptr().wrapping_add(index)
    }

    fn value_at(&self, index: usize) -> *const TksAssetValue {
        self.values.as_ptr().wrapping_add(index)
    }

    fn add_value(&mut self, value: Value<'_>) {
        let blank =
            TksAssetValue { kind: TKS_ASSET_NULL, count: 0, integer: 0, number: 0.0, data: ptr::null() };
        let array = |kind, count: usize, data| TksAssetValue { kind, count: count as u32, data, ..blank };
        self.values.push(match value.content() {
            Content::Null => blank,
            &Content::Bool(truth) => TksAssetValue { kind: TKS_ASSET_BOOL, integer: truth.into(), ..blank },
            &Content::Integer(integer) => TksAssetValue { kind: TKS_ASSET_INTEGER, integer, ..blank },
            &Content::Float(number) => TksAssetValue { kind: TKS_ASSET_FLOAT, number, ..blank },
            Content::Vector(parts) => array(TKS_ASSET_VECTOR, 0, parts.as_ptr().cast()),
            Content::Text(text) => array(TKS_ASSET_TEXT, text.len(), text.as_ptr().cast()),
            &Content::Asset(index) | &Content::Object(index) => TksAssetValue {
                integer: value.as_object().map_or(0, |object| object.id().0 as i64),
                ..array(TKS_ASSET_OBJECT, 0, self.object_at(index as usize).cast())
            },
            Content::List(cells) => {
                array(TKS_ASSET_LIST, cells.len(), self.value_at(cells.start as usize).cast())
            }
            Content::Map(cells) => {
                array(TKS_ASSET_MAP, cells.len() / 2, self.value_at(cells.start as usize).cast())
            }
        });
    }

    fn add_object(&mut self, object: Object<'_>) {
        let fields = self.value_at(object.first_field());
        let (asset_type, _) = self.types.entry(object.type_index()).or_insert_with(|| {
            let names = object.lineage().chain(object.fields().map(|(name, _)| name));
            let (names, own) = (names.map(TksText::new).collect::<Vec<_>>(), object.lineage().count());
            let (name_count, field_count) = (own as u32, (names.len() - own) as u32);
            let field_names = names[own..].as_ptr();
            (Box::new(TksAssetType { names: names.as_ptr(), field_names, name_count, field_count }), names)
        });
        self.objects.push(TksAssetObject {
            id: object.id().0,
            name: TksText::new(object.name()),
            file: TksText::new(object.file()),
            asset_type: &raw const **asset_type,
            fields,
            line: object.line(),
            reserved: 0,
        });
    }
}

pub(super) static ASSET_SETS: Handles<Arc<Exposed>> = Handles::new("set of assets", 11);
/// Threads that share a set take turns at its handle, so that none finds it busy.
static TURN: Mutex<()> = Mutex::new(());

pub(super) fn set_of(assets: TksAssets) -> Result<Arc<Exposed>> {
    let _turn = TURN.lock();
    ASSET_SETS.with(assets, |set| Ok(set.clone()))
}

pub(super) fn hand_out(assets: Assets) -> Result<TksAssets> {
    ASSET_SETS.insert(Arc::new(Exposed::new(assets)))
}

/// Destroys the handle of a set. Worlds that were given the set keep it.
#[unsafe(no_mangle)]
pub extern "C" fn tks_assets_destroy(assets: TksAssets) -> TksStatus {
    guard(|| {
        let turn = TURN.lock();
        let set = ASSET_SETS.remove(assets);
        drop(turn);
        set.map(drop)
    })
}

/// Describes a set, and lists its objects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_assets_info(assets: TksAssets, info: *mut TksAssetsInfo) -> TksStatus {
    guard(|| {
        let set = set_of(assets)?;
        let facts = TksAssetsInfo {
            size: 0,
            file_count: set.assets.file_count() as u32,
            hash: set.assets.hash(),
            objects: set.objects.as_ptr(),
            object_count: set.objects.len(),
        };
        unsafe { write_sized("info", info, facts) }
    })
}

/// The asset or nested object with an id, or else `TKS_ERROR_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_assets_get(
    assets: TksAssets,
    id: u64,
    object: *mut *const TksAssetObject,
) -> TksStatus {
    guard(|| {
        let (set, object) = (set_of(assets)?, unsafe { out("object", object) }?);
        object.write(set.object_at(set.assets.object(AssetId(id))?.index()));
        Ok(())
    })
}

/// The one asset with a name, or else `TKS_ERROR_NOT_FOUND`. Unless `type_name` is empty, only the type of that
/// full name and those derived from it count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_assets_find(
    assets: TksAssets,
    name: *const c_char,
    name_length: usize,
    type_name: *const c_char,
    type_name_length: usize,
    object: *mut *const TksAssetObject,
) -> TksStatus {
    guard(|| {
        let (set, object) = (set_of(assets)?, unsafe { out("object", object) }?);
        let name = unsafe { text("name", name, name_length) }?;
        let type_name =
            Some(unsafe { text("type_name", type_name, type_name_length) }?).filter(|it| !it.is_empty());
        object.write(set.object_at(set.assets.find(name, type_name)?.index()));
        Ok(())
    })
}

/// The value that a way such as `Cost` or `Steps[2].Delay` leads to from an asset or nested object, or else
/// `TKS_ERROR_NOT_FOUND`. The way may pass through references.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_assets_value(
    assets: TksAssets,
    id: u64,
    field: *const c_char,
    field_length: usize,
    value: *mut *const TksAssetValue,
) -> TksStatus {
    guard(|| {
        let (set, value) = (set_of(assets)?, unsafe { out("value", value) }?);
        let (object, field) =
            (set.assets.object(AssetId(id))?, unsafe { text("field", field, field_length) }?);
        let found = object.get(field).ok_or_else(|| error!(NotFound, "the {object:?} has no '{field}'"))?;
        value.write(set.value_at(found.index()));
        Ok(())
    })
}

/// Replaces a world's assets, between frames. Zero is the empty set, which a world starts with. A server admits
/// only clients that have the same assets.
#[unsafe(no_mangle)]
pub extern "C" fn tks_world_set_assets(world: TksWorld, assets: TksAssets) -> TksStatus {
    with_world(world, |world| {
        world.set_assets(if assets == 0 { Assets::default() } else { set_of(assets)?.assets.clone() })
    })
}
