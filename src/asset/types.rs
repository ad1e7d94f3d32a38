//! The types that files can name, and loading with them.

use std::any::{Any, TypeId};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::catalog::Catalog;
use super::describe::{AssetEnum, AssetKind, AssetType};
use super::files::{self, Listing};
use super::load::{self, Loader};
use super::problems::{AssetProblems, Problems};
use super::set::{Assets, Compiled, Set};
use super::typed::AssetData;
use super::{hash, json_schema, names};
use crate::Result;
use crate::error::ensure;

/// Types and enums together.
const MAX_TYPES: usize = 4096;
/// The longest name of a type or an asset, in bytes.
pub(super) const MAX_NAME_BYTES: usize = 256;

type Check = Arc<dyn Fn(&mut Problems<'_>) + Send + Sync>;
type Compiler = Arc<dyn Fn(&mut Problems<'_>) -> Compiled + Send + Sync>;

/// The types that asset files can name, with the checks and compilers that run in each load.
///
/// Types can be added in any order: the names that they mention are resolved by a load.
#[derive(Clone)]
pub struct AssetTypes {
    pub(super) types: Vec<AssetType>,
    pub(super) enums: Vec<AssetEnum>,
    /// How many of the types and of the enums are the library's own.
    pub(super) built_in: (usize, usize),
    withheld: Vec<(String, String)>,
    rust_types: Vec<(TypeId, &'static str)>,
    checks: Vec<Check>,
    compilers: Vec<(TypeId, Compiler)>,
}

impl AssetTypes {
    /// The types that `register` adds, which are then the built-in ones.
    pub(crate) fn with_built_in(register: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut types = Self {
            types: Vec::new(),
            enums: Vec::new(),
            built_in: (0, 0),
            withheld: Vec::new(),
            rust_types: Vec::new(),
            checks: Vec::new(),
            compilers: Vec::new(),
        };
        register(&mut types).expect("the built-in types are sound");
        types.built_in = (types.types.len(), types.enums.len());
        types
    }

    /// Adds a Rust type, and every type that it mentions. Adding one again does nothing.
    pub fn add<T: AssetData>(&mut self) -> Result<&mut Self> {
        let entry = (TypeId::of::<T>(), T::NAME);
        if !self.rust_types.contains(&entry) {
            let before = (self.rust_types.len(), self.types.len());
            // It is listed first, since its fields may lead back to it.
            self.rust_types.push(entry);
            T::describe(self).inspect_err(|_| {
                self.rust_types.truncate(before.0);
                self.types.truncate(before.1);
            })?;
        }
        Ok(self)
    }

    /// Adds a type by its description. Adding the same one again does nothing.
    pub fn add_type(&mut self, desc: AssetType) -> Result<&mut Self> {
        if !self.types.contains(&desc) {
            self.ensure_free(&desc.name)?;
            self.types.push(desc);
        }
        Ok(self)
    }

    /// Adds an enum by its description. Adding the same one again does nothing.
    pub fn add_enum(&mut self, desc: AssetEnum) -> Result<&mut Self> {
        if !self.enums.contains(&desc) {
            self.ensure_free(&desc.name)?;
            ensure!(!desc.values.is_empty(), InvalidArgument, "the enum '{}' has no values", desc.name);
            self.enums.push(desc);
        }
        Ok(self)
    }

    fn ensure_free(&self, name: &str) -> Result<()> {
        let is_part =
            |part: &str| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || it == '_');
        ensure!(
            name.len() <= MAX_NAME_BYTES
                && name.split('.').all(is_part)
                && AssetKind::words().all(|it| it != name),
            InvalidArgument,
            "'{}' cannot be the name of a type; use up to {MAX_NAME_BYTES} letters and digits, with dots between parts",
            names::excerpt(name)
        );
        let mut taken = self.types.iter().map(|it| &it.name).chain(self.enums.iter().map(|it| &it.name));
        ensure!(
            taken.all(|other| other != name),
            InvalidArgument,
            "a different type is already registered as '{name}'; give this one another name or a namespace"
        );
        ensure!(
            self.types.len() + self.enums.len() < MAX_TYPES,
            LimitReached,
            "there are {MAX_TYPES} types already"
        );
        Ok(())
    }

    /// Says that a type exists only in builds with a Cargo feature, so that a file which names it is told so.
    /// `name` is the last part of the type's name.
    #[doc(hidden)]
    pub fn withhold(&mut self, name: &str, feature: &str) -> &mut Self {
        self.withheld.push((name.to_owned(), feature.to_owned()));
        self
    }

    /// Adds `T`, and has every load call `check` for each `T` once the files have been read without a problem.
    pub fn check<T: AssetData>(
        &mut self,
        check: impl Fn(&T, &mut Problems<'_>) + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        self.add::<T>()?;
        self.checks.push(Arc::new(move |problems| problems.assets.all().for_each(|it| check(&it, problems))));
        Ok(self)
    }

    /// Has every load call `compile` once the checks and the earlier compilers have found no problem. The set keeps
    /// the result as [`Assets::compiled`].
    pub fn compile<T: Any + Send + Sync>(
        &mut self,
        compile: impl Fn(&Assets, &mut Problems<'_>) -> T + Send + Sync + 'static,
    ) -> &mut Self {
        self.compilers.retain(|(kind, _)| *kind != TypeId::of::<T>());
        let compiler: Compiler = Arc::new(move |problems| Arc::new(compile(problems.assets, problems)));
        self.compilers.push((TypeId::of::<T>(), compiler));
        self
    }

    /// Loads a file, or every `.json` and `.jsonc` file in a folder and the folders inside it. It passes over
    /// hidden files and folders, `*.types.json` and `*.schema.json`.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Assets, AssetProblems> {
        self.load_paths(&[path])
    }

    /// Loads several files or folders as one set.
    pub fn load_paths(&self, paths: &[impl AsRef<Path>]) -> Result<Assets, AssetProblems> {
        self.load_memory(Listing::of(paths)?.read()?)
    }

    /// Loads files from memory. Each has a name, which only messages use, and its bytes.
    pub fn load_memory(
        &self,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Assets, AssetProblems> {
        self.load_as(None, files)
    }

    /// `root` is the type of each file's one object, which is then no asset.
    pub(super) fn load_as(
        &self,
        root: Option<&str>,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Assets, AssetProblems> {
        let catalog = Arc::new(self.catalog()?);
        let mut loader = Loader::new(&catalog, root.and_then(|name| catalog.named(name)));
        let mut total = 0;
        for (count, (name, bytes)) in files.into_iter().enumerate() {
            files::ensure_room(name.as_ref(), count, bytes.as_ref().len() as u64, &mut total)?;
            loader.read(name.as_ref(), bytes.as_ref());
        }
        let (table, index) = loader.link()?;
        let rust_types = self.rust_types.iter().filter_map(|&(id, name)| Some((id, catalog.named(name)?)));
        let assets = Assets(Arc::new(Set {
            manifest: Arc::new(hash::manifest(&table, &catalog, &index.assets)),
            rust_types: rust_types.collect(),
            compiled: self.compilers.iter().map(|(kind, _)| (*kind, OnceLock::new())).collect(),
            catalog,
            table,
            index,
        }));

        let mut problems = Problems { assets: &assets, found: Vec::new() };
        self.checks.iter().for_each(|check| check(&mut problems));
        for ((_, compile), (_, result)) in self.compilers.iter().zip(&assets.0.compiled) {
            if problems.is_empty() {
                result.get_or_init(|| compile(&mut problems));
            }
        }
        AssetProblems::refuse(problems.found)?;
        Ok(assets)
    }

    /// A JSON Schema (draft 7) of asset files, by which an editor completes and checks them.
    pub fn json_schema(&self) -> Result<String> {
        Ok(format!("{:#}", json_schema::of(&self.catalog()?)))
    }

    fn catalog(&self) -> Result<Catalog> {
        let catalog = Catalog::new(&self.types, &self.enums, &self.withheld)?;
        load::check_defaults(&catalog)?;
        Ok(catalog)
    }
}
