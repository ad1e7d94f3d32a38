//! A loaded set of assets.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::names::{excerpt, listed, nearest};
use super::problems::AssetProblem;
use super::typed::AssetData;
use super::value::{Object, Table, Value, steps};
use crate::Result;
use crate::ecs::manifest::Manifest;
use crate::error::{ensure, error};
use crate::schema::AssetId;

pub(super) type Compiled = Arc<dyn Any + Send + Sync>;

/// Finds records.
#[derive(Default)]
pub(super) struct Index {
    pub by_id: FxHashMap<AssetId, u32>,
    /// The assets, in order of `Guid`.
    pub assets: Vec<u32>,
    /// The assets, in order of name.
    pub by_name: Vec<u32>,
    /// For each type, its objects and those of the types derived from it, in order of id.
    pub by_type: Vec<Vec<u32>>,
}

impl Index {
    fn namesakes(&self, table: &Table, name: &str) -> &[u32] {
        let name_of = |index: &u32| &*table.records[*index as usize].name;
        let rest = &self.by_name[self.by_name.partition_point(|index| name_of(index) < name)..];
        &rest[..rest.partition_point(|index| name_of(index) == name)]
    }

    pub fn has_name(&self, table: &Table, name: &str) -> bool {
        !self.namesakes(table, name).is_empty()
    }

    /// The one asset of this name that is a `kind`. The error is a message.
    pub fn find(
        &self,
        table: &Table,
        catalog: &Catalog,
        name: &str,
        kind: Option<usize>,
    ) -> Result<u32, String> {
        let record = |index: &u32| &table.records[*index as usize];
        let namesakes = self.namesakes(table, name);
        let mut fitting =
            namesakes.iter().filter(|it| kind.is_none_or(|kind| catalog.is_a(record(it).kind, kind)));
        let noun = kind.map_or("asset", |kind| catalog.types[kind].short_name());
        match (fitting.next(), fitting.next()) {
            (Some(&only), None) => Ok(only),
            (Some(first), Some(second)) => Err(format!(
                "more than one {noun} is named '{name}', at {} and {}; rename one, or use its Guid",
                table.place(record(first)),
                table.place(record(second))
            )),
            _ if namesakes.is_empty() => {
                let candidates = kind.map_or(&self.assets, |kind| &self.by_type[kind]);
                let hint = nearest(name, candidates.iter().map(|index| &*record(index).name));
                Err(format!("no {noun} is named '{}'{hint}", excerpt(name)))
            }
            _ => {
                let types = listed(namesakes.iter().map(|it| catalog.types[record(it).kind].short_name()));
                Err(format!("'{name}' has the type {types}, which is no kind of {noun}"))
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Set {
    pub catalog: Arc<Catalog>,
    pub table: Table,
    pub index: Index,
    pub manifest: Arc<Manifest>,
    pub rust_types: FxHashMap<TypeId, usize>,
    /// One for each compiler, set in order while the set is loaded.
    pub compiled: Vec<(TypeId, OnceLock<Compiled>)>,
}

/// An immutable set of assets. A clone is the same set, and any number of worlds and threads can share it.
#[derive(Clone, Default)]
pub struct Assets(pub(super) Arc<Set>);

impl Assets {
    pub(super) fn table(&self) -> &Table {
        &self.0.table
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    pub(crate) fn manifest(&self) -> &Arc<Manifest> {
        &self.0.manifest
    }

    fn at(&self, index: u32) -> Object<'_> {
        Object { assets: self, index }
    }

    /// Whether both came from one load.
    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// A hash of every asset's id, name, type and values. How files are named, ordered and spelt does not matter.
    pub fn hash(&self) -> u64 {
        self.0.manifest.hash
    }

    /// How many files were read.
    pub fn file_count(&self) -> usize {
        self.0.table.files.len()
    }

    /// Every asset, in order of `Guid`.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Object<'_>> {
        self.0.index.assets.iter().map(|&index| self.at(index))
    }

    /// Every asset and nested object, in the order of the table.
    pub(crate) fn objects(&self) -> impl ExactSizeIterator<Item = Object<'_>> {
        (0..self.0.table.records.len() as u32).map(|index| self.at(index))
    }

    /// Every value, in the order of the table.
    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        (0..self.0.table.cells.len() as u32).map(|cell| Value { assets: self, cell })
    }

    /// The asset or nested object with this id.
    pub fn object(&self, id: AssetId) -> Result<Object<'_>> {
        let index = self.0.index.by_id.get(&id);
        index.map(|&index| self.at(index)).ok_or_else(|| error!(NotFound, "no asset has the Guid {}", id.0))
    }

    /// The one asset with this name. With the full name of a type, only that type and those derived from it count.
    pub fn find(&self, name: &str, type_name: Option<&str>) -> Result<Object<'_>> {
        let kind = type_name.map(|wanted| {
            self.catalog().named(wanted).ok_or_else(|| {
                error!(NotFound, "no asset is named '{name}', since these assets lack the type '{wanted}'")
            })
        });
        self.find_among(name, kind.transpose()?)
    }

    fn find_among(&self, name: &str, kind: Option<usize>) -> Result<Object<'_>> {
        let found = self.0.index.find(self.table(), self.catalog(), name, kind);
        found.map(|index| self.at(index)).map_err(|message| error!(NotFound, "{message}"))
    }

    fn kind_of<T: AssetData>(&self) -> Result<usize> {
        let kind = self.0.rust_types.get(&TypeId::of::<T>()).copied();
        kind.ok_or_else(|| {
            error!(NotFound, "these assets were not loaded with the type {}", type_name::<T>())
        })
    }

    fn members<T: AssetData>(&self) -> &[u32] {
        self.0.rust_types.get(&TypeId::of::<T>()).map_or(&[], |&kind| &self.0.index.by_type[kind])
    }

    /// A copy of an asset or nested object, as a `T`. It allocates, so keep what a tick needs in a compiled table.
    pub fn get<T: AssetData>(&self, id: AssetId) -> Result<T> {
        let object = self.object(id)?;
        let is_one = self.catalog().is_a(object.record().kind, self.kind_of::<T>()?);
        ensure!(is_one, InvalidArgument, "{object:?} is no kind of {}", T::NAME);
        Ok(T::from_object(object))
    }

    /// A copy of the one `T` with this name.
    pub fn named<T: AssetData>(&self, name: &str) -> Result<T> {
        self.find_among(name, Some(self.kind_of::<T>()?)).map(T::from_object)
    }

    /// A copy of each `T`, derived types included, in order of id. It works for nested objects too.
    pub fn all<T: AssetData>(&self) -> impl ExactSizeIterator<Item = T> {
        self.members::<T>().iter().map(|&index| T::from_object(self.at(index)))
    }

    /// The place of an object in [`all`](Self::all), if it is a `T`.
    pub fn index_of<T: AssetData>(&self, id: AssetId) -> Option<usize> {
        self.members::<T>().binary_search_by_key(&id.0, |&index| self.at(index).id().0).ok()
    }

    /// What the [compiler](super::AssetTypes::compile) for `T` made of this set. A world's first, empty set has none.
    #[inline]
    pub fn compiled<T: Any + Send + Sync>(&self) -> Option<&T> {
        self.0.compiled.iter().find(|(kind, _)| *kind == TypeId::of::<T>())?.1.get()?.downcast_ref()
    }

    /// Places a message at a value, given as for [`Problems::add`](super::Problems::add), or as near to it as the
    /// way leads.
    pub fn problem(&self, object: AssetId, field: &str, message: impl fmt::Display) -> AssetProblem {
        let Ok(object) = self.object(object) else {
            return AssetProblem::in_file("", 0, message.to_string());
        };
        let mut value = object.as_value();
        for step in steps(field) {
            let Some(next) = value.step(step) else { break };
            value = next;
        }
        self.table().problem(self.catalog(), value.cell, message.to_string())
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Assets({} with the hash {:016x})", self.iter().len(), self.hash())
    }
}
