//! The repository's folders, and building the native library.

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::CommandExt;

/// Folders of build output, which no search enters.
const OUTPUT_FOLDERS: [&str; 4] = ["bin", "node_modules", "obj", "target"];

/// What Cargo adds to the default features for a server.
pub(crate) const SERVER_FEATURES: &str = "--features=tickstone/postgres";

#[derive(Clone, Copy)]
pub(crate) enum Profile {
    Debug,
    Release,
    /// Release, with PostgreSQL.
    Server,
}

impl Profile {
    /// The name that MSBuild and CMake give to the profile.
    pub(crate) fn configuration(self) -> &'static str {
        match self {
            Self::Debug => "Debug",
            Self::Release | Self::Server => "Release",
        }
    }

    /// The folder into which Cargo builds the native library.
    pub(crate) fn native_folder(self) -> PathBuf {
        target().join(self.configuration().to_lowercase())
    }

    /// The shared library's file.
    pub(crate) fn native_library(self) -> PathBuf {
        self.native_folder().join(format!("{}tickstone{}", consts::DLL_PREFIX, consts::DLL_SUFFIX))
    }
}

pub(crate) fn root() -> PathBuf {
    // The value at run time comes first: a moved checkout may reuse the binary that was built before the move.
    let mut folder =
        PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into()));
    folder.pop();
    folder
}

/// Cargo's target folder, wherever the user's settings put it: this program is in it.
pub(crate) fn target() -> PathBuf {
    let beside_us = env::current_exe().ok().and_then(|program| Some(program.parent()?.parent()?.to_owned()));
    beside_us.unwrap_or_else(|| root().join("target"))
}

pub(crate) fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

pub(crate) fn build_native_library(profile: Profile) -> Result<()> {
    let name = match profile {
        Profile::Debug => "dev",
        Profile::Release | Profile::Server => "release",
    };
    let features = matches!(profile, Profile::Server).then_some(SERVER_FEATURES);
    cargo().args(["build", "--package", "tickstone", "--lib", "--profile", name]).args(features).run()
}

/// What is directly in a folder, sorted. An absent folder is empty.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}

/// The files in a folder and below it, apart from build output.
pub(crate) fn all_files(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in entries(folder) {
        if !path.is_dir() {
            found.push(path);
        } else if !OUTPUT_FOLDERS.iter().any(|name| path.ends_with(name)) {
            found.extend(all_files(&path));
        }
    }
    found
}

/// Those of `all_files` that have an extension.
pub(crate) fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    all_files(folder).into_iter().filter(|path| has_extension(path, extension)).collect()
}

/// A path as seen from a folder above it, with forward slashes on every system.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual == extension)
}

/// The last part of a path, without its extension.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Makes sure that a folder exists and is empty.
pub(crate) fn reset_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    create_folder(folder)
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

pub(crate) fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

pub(crate) fn read_text(file: &Path) -> Result<String> {
    String::from_utf8(read(file)?).with_context(|| format!("{} is not UTF-8", file.display()))
}

pub(crate) fn write(file: &Path, content: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    fs::write(file, content).with_context(|| format!("cannot write {}", file.display()))
}

/// Copies a file, or a folder with all that it holds, into a folder. Returns the copy's path.
pub(crate) fn copy_into(source: &Path, folder: &Path) -> Result<PathBuf> {
    let copy = folder.join(source.file_name().unwrap_or_default());
    create_folder(folder)?;
    if source.is_dir() {
        for entry in entries(source) {
            copy_into(&entry, &copy)?;
        }
    } else {
        fs::copy(source, &copy)
            .with_context(|| format!("cannot copy {} to {}", source.display(), folder.display()))?;
    }
    Ok(copy)
}
