//! A set of files in memory, and the archives that it is written as.
//!
//! The same files always give the same archive: entries are sorted, and have no owner and a fixed date.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::workspace;

/// 1 January 2000. Some tools take a date of zero for damage.
const DATE: u64 = 946_684_800;

/// Paths are relative, with forward slashes.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Bundle {
    files: BTreeMap<String, Vec<u8>>,
}

impl Bundle {
    pub(crate) fn add(&mut self, path: &str, content: impl Into<Vec<u8>>) -> Result<()> {
        ensure!(self.files.insert(path.to_owned(), content.into()).is_none(), "two files would be {path}");
        Ok(())
    }

    pub(crate) fn add_file(&mut self, path: &str, file: &Path) -> Result<()> {
        self.add(path, workspace::read(file)?)
    }

    pub(super) fn add_all(&mut self, other: &Self) -> Result<()> {
        other.files().try_for_each(|(path, content)| self.add(path, content))
    }

    pub(super) fn add_folder(&mut self, place: &str, folder: &Path) -> Result<()> {
        for file in workspace::all_files(folder) {
            self.add_file(&format!("{place}/{}", workspace::relative(&file, folder)), &file)?;
        }
        Ok(())
    }

    pub(crate) fn get(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(Vec::as_slice)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, content)| (path.as_str(), content.as_slice()))
    }

    /// Every folder that has a file in it or below it.
    pub(super) fn folders(&self) -> BTreeSet<&str> {
        self.files.keys().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect()
    }

    /// The files for which `place` gives a path, at that path.
    pub(super) fn select(&self, place: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            files: self.files().filter_map(|(path, content)| Some((place(path)?, content.into()))).collect(),
        }
    }

    /// The same files, inside a folder.
    pub(super) fn inside(&self, folder: &str) -> Self {
        self.select(|path| Some(format!("{folder}/{path}")))
    }

    /// What is inside a folder.
    pub(crate) fn below(&self, folder: &str) -> Self {
        self.select(|path| Some(path.strip_prefix(folder)?.strip_prefix('/')?.to_owned()))
    }

    pub(crate) fn write_folder(&self, folder: &Path) -> Result<()> {
        for (path, content) in self.files() {
            let file = folder.join(path);
            workspace::create_folder(file.parent().unwrap_or(folder))?;
            workspace::write(&file, content)?;
        }
        Ok(())
    }

    /// Writes a zip if the file's name says so, and otherwise a gzipped tar.
    pub(super) fn write_archive(&self, file: &Path) -> Result<()> {
        workspace::write(file, &if is_zip(file) { self.zip()? } else { self.tar()? })
    }

    pub(crate) fn read_archive(file: &Path) -> Result<Self> {
        let bytes = workspace::read(file)?;
        let read = if is_zip(file) { Self::from_zip } else { Self::from_tar };
        read(&bytes).with_context(|| format!("cannot unpack {}", file.display()))
    }

    fn tar(&self) -> Result<Vec<u8>> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        for (path, content) in self.files() {
            let mut header = tar::Header::new_ustar();
            header.set_size(content.len() as u64);
            header.set_mode(0o644);
            header.set_uid(0);
            header.set_gid(0);
            header.set_mtime(DATE);
            archive.append_data(&mut header, path, content)?;
        }
        Ok(archive.into_inner()?.finish()?)
    }

    fn zip(&self) -> Result<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, content) in self.files() {
            archive.start_file(path, SimpleFileOptions::default())?;
            archive.write_all(content)?;
        }
        Ok(archive.finish()?.into_inner())
    }

    fn from_tar(bytes: &[u8]) -> Result<Self> {
        let mut bundle = Self::default();
        for entry in tar::Archive::new(GzDecoder::new(bytes)).entries()? {
            let entry = entry?;
            bundle.add_entry(String::from_utf8(entry.path_bytes().into_owned())?, entry)?;
        }
        Ok(bundle)
    }

    fn from_zip(bytes: &[u8]) -> Result<Self> {
        let (mut bundle, mut archive) = (Self::default(), ZipArchive::new(Cursor::new(bytes))?);
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            bundle.add_entry(entry.name()?.into_owned(), entry)?;
        }
        Ok(bundle)
    }

    fn add_entry(&mut self, path: String, mut entry: impl Read) -> Result<()> {
        let mut content = Vec::new();
        entry.read_to_end(&mut content)?;
        self.add(&path, content)
    }
}

fn is_zip(file: &Path) -> bool {
    workspace::has_extension(file, "zip")
}

#[cfg(test)]
impl Bundle {
    pub(super) fn of(files: &[(&str, &str)]) -> Self {
        Self { files: files.iter().map(|&(path, text)| (path.to_owned(), text.into())).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_archive_keep_long_and_unusual_names() {
        let long = format!("{}/Zoë {}.cs", "folder".repeat(20), "name".repeat(20));
        let bundle = Bundle::of(&[("Samples~/Third Party.md", "one\r\n"), (&long, ""), ("a", "\0")]);
        let folder = tempfile::tempdir().unwrap();
        for name in ["files.zip", "files.tgz"] {
            let file = folder.path().join(name);
            bundle.write_archive(&file).unwrap();
            assert!(Bundle::read_archive(&file).unwrap() == bundle, "{name}");
        }
    }

    #[test]
    fn one_file_never_replaces_another() {
        let error = Bundle::of(&[("Runtime/A.cs", "")]).add("Runtime/A.cs", "").unwrap_err();
        assert_eq!(error.to_string(), "two files would be Runtime/A.cs");
    }
}
