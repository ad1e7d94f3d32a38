//! Checks of the repository itself.

mod cpp_surface;
mod generated;
mod layers;
mod surface;

use std::path::{Path, PathBuf};

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn read(file: impl AsRef<Path>) -> String {
    std::fs::read_to_string(file).unwrap_or_default().replace("\r\n", "\n")
}

fn rust_files(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let files = walkdir::WalkDir::new(path(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rs"))
}

/// `cargo xtask generate` sets it.
fn is_generating() -> bool {
    std::env::var_os("TICKSTONE_BLESS").is_some()
}
