//! A Rust toolchain that has the standard library of a given target.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::cache::Cache;
use super::{Found, Missing, packages};
use crate::process::CommandExt;
use crate::workspace;

/// The newest release for which conda-forge has every standard library below.
const CONDA_VERSION: &str = "1.93.1";
const CONDA_TARGETS: [&str; 6] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "aarch64-apple-ios",
    "aarch64-linux-android",
];

pub(crate) struct Rust {
    /// The conda environment that holds it, unless it is the user's own.
    environment: Option<PathBuf>,
    builds_std: bool,
}

impl Rust {
    pub(super) fn find(cache: &Cache, target: &str) -> Found<Self> {
        let own = Self { environment: None, builds_std: false };
        if own.has_std(target) {
            return Ok(own);
        }
        let mut attempts = Vec::new();
        match cfg!(target_os = "linux").then(|| from_conda(cache)).flatten() {
            Some(Ok(environment)) => {
                let rust = Self { environment: Some(environment), builds_std: false };
                return Ok(Self { builds_std: !rust.has_std(target), ..rust });
            }
            Some(Err(error)) => attempts.push(format!("{error:#}")),
            None => {}
        }
        match Command::new("rustup").args(["target", "add", target]).read() {
            Ok(_) if own.has_std(target) => return Ok(own),
            Ok(_) => attempts.push(format!("rustup added {target}, but not to the Rust in use")),
            Err(error) => attempts.push(format!("{error:#}")),
        }
        Err(Missing { tool: "Rust's standard library for the target", attempts })
    }

    fn has_std(&self, target: &str) -> bool {
        let folder = self.rustc().args(["--print", "target-libdir", "--target", target]).read();
        folder.is_ok_and(|folder| !workspace::files(Path::new(folder.trim()), "rlib").is_empty())
    }

    pub(crate) fn builds_std(&self) -> bool {
        self.builds_std
    }

    pub(crate) fn rustc(&self) -> Command {
        Command::new(self.environment.as_ref().map_or("rustc".into(), |folder| folder.join("bin/rustc")))
    }

    /// `cargo rustc` with this toolchain. A `driver` is a program that takes Cargo's place.
    pub(crate) fn cargo_rustc(&self, driver: Option<Command>) -> Command {
        let cargo = self.environment.as_ref().map(|folder| folder.join("bin/cargo"));
        let mut command =
            driver.or_else(|| cargo.as_ref().map(Command::new)).unwrap_or_else(workspace::cargo);
        command.current_dir(workspace::root()).arg("rustc");
        if let Some(cargo) = cargo {
            command.env("RUSTC", cargo.with_file_name("rustc")).env("CARGO", cargo);
        }
        if self.builds_std {
            command.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std");
        }
        command
    }
}

/// With the standard library's source, from which Cargo builds it for the targets that conda-forge lacks.
fn from_conda(cache: &Cache) -> Option<anyhow::Result<PathBuf>> {
    let libraries = CONDA_TARGETS.map(|target| format!("rust-std-{target}={CONDA_VERSION}"));
    let source = format!("rust-src={CONDA_VERSION}");
    let mut options = vec!["--no-deps", &source];
    options.extend(libraries.iter().map(String::as_str));
    packages::conda(cache, &format!("rust={CONDA_VERSION}"), &options)
}
