//! Finding and reading the files of a set.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::problems::{AssetProblem, AssetProblems};
use super::{MAX_ASSETS, MAX_FILE_BYTES, MAX_TOTAL_BYTES, TYPES_FILE_SUFFIX};
use crate::ErrorKind;

/// Checks that a set of `count` files and `total` bytes has room for another file, and adds its size.
pub(super) fn ensure_room(name: &str, count: usize, size: u64, total: &mut u64) -> Result<(), AssetProblems> {
    *total = total.saturating_add(size);
    let message = if size > MAX_FILE_BYTES as u64 {
        format!("a file may have at most {} MiB; split it", MAX_FILE_BYTES >> 20)
    } else if *total > MAX_TOTAL_BYTES as u64 {
        format!("the files of a set may have at most {} MiB in all", MAX_TOTAL_BYTES >> 20)
    } else if count >= MAX_ASSETS {
        format!("a set may have at most {MAX_ASSETS} files")
    } else {
        return Ok(());
    };
    Err(AssetProblems::one(ErrorKind::LimitReached, AssetProblem::in_file(name, 0, message)))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> AssetProblems {
    let problem = AssetProblem::in_file(&path.to_string_lossy(), 0, format!("cannot be read: {cause}"));
    AssetProblems::one(ErrorKind::Io, problem)
}

fn is_asset_file(name: &str) -> bool {
    let name = name.to_lowercase();
    let ends_with = |suffixes: [&str; 2]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    ends_with([".json", ".jsonc"]) && !ends_with([TYPES_FILE_SUFFIX, ".schema.json"])
}

/// The files that [`AssetTypes::load`](super::AssetTypes::load) would read, in order. It is for tools that pack them.
pub fn asset_files(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, AssetProblems> {
    Ok(Listing::of(&[path])?.paths().map(Path::to_owned).collect())
}

/// The path, size and time of change of each file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Listing(Vec<(PathBuf, u64, Option<SystemTime>)>);

impl Listing {
    pub fn of(paths: &[impl AsRef<Path>]) -> Result<Self, AssetProblems> {
        let (mut files, mut total) = (Vec::new(), 0);
        for root in paths {
            let refuse = |error: walkdir::Error| {
                let path = error.path().unwrap_or(root.as_ref());
                error.io_error().map_or_else(|| unreadable(path, &error), |cause| unreadable(path, cause))
            };
            let mut walk = WalkDir::new(root).follow_links(true).into_iter();
            let is_hidden = |path: &Path| path.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
            while let Some(entry) = walk.next() {
                let entry = match entry {
                    // Some editors lock a file with a hidden link that leads nowhere.
                    Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
                    other => other.map_err(refuse)?,
                };
                let (path, kind) = (entry.path(), entry.file_type());
                if entry.depth() > 0 && is_hidden(path) {
                    kind.is_dir().then(|| walk.skip_current_dir());
                } else if entry.depth() == 0 && !kind.is_dir()
                    || kind.is_file() && is_asset_file(&entry.file_name().to_string_lossy())
                {
                    let facts = entry.metadata().map_err(refuse)?;
                    ensure_room(&path.to_string_lossy(), files.len(), facts.len(), &mut total)?;
                    files.push((entry.into_path(), facts.len(), facts.modified().ok()));
                }
            }
        }
        files.sort();
        files.dedup();
        Ok(Self(files))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(path, ..)| &**path)
    }

    /// Whether every file is known to have last changed before then.
    pub fn is_older_than(&self, time: SystemTime) -> bool {
        self.0.iter().all(|(.., changed)| changed.is_some_and(|changed| changed < time))
    }

    /// The name and bytes of each.
    pub fn read(&self) -> Result<Vec<(String, Vec<u8>)>, AssetProblems> {
        let mut total = 0;
        let read = |(path, ..): &(PathBuf, _, _)| {
            let (name, mut bytes) = (path.to_string_lossy().into_owned(), Vec::new());
            // A file may have grown since it was listed.
            let outcome =
                File::open(path).and_then(|it| it.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
            ensure_room(&name, 0, outcome.map_err(|cause| unreadable(path, cause))? as u64, &mut total)?;
            Ok((name, bytes))
        };
        self.0.iter().map(read).collect()
    }
}
