//! Mono, which stands in for Unity's editor, and its full AOT mode, which stands in for IL2CPP.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::cache::Cache;
use super::packages::{self, Source};
use super::{Found, version_in};
use crate::process::CommandExt;
use crate::workspace;

/// Older releases, such as the one in Debian 12, cannot load .NET Standard 2.1.
const OLDEST: (u32, u32) = (6, 12);
const SOURCES: [Source; 4] = [
    Source::Conda("mono=6.12"),
    Source::Apt("mono-devel"),
    Source::Brew("mono"),
    Source::Winget("Mono.Mono"),
];

/// The class libraries that a .NET Standard program loads.
const CLASS_LIBRARIES: [&str; 9] = [
    "mscorlib",
    "System",
    "System.Configuration",
    "System.Core",
    "System.Numerics",
    "System.Security",
    "System.Xml",
    "Mono.Security",
    "Facades/netstandard",
];

pub(crate) struct Mono {
    program: PathBuf,
    /// What `mono --version` prints.
    description: String,
}

impl Mono {
    pub(super) fn find(cache: &Cache) -> Found<Self> {
        packages::provide(cache, "Mono 6.12 or newer", &SOURCES, |environment| {
            packages::programs("mono", environment).into_iter().find_map(Self::if_suitable)
        })
    }

    fn if_suitable(program: PathBuf) -> Option<Self> {
        let description = Command::new(&program).arg("--version").read().ok()?;
        let mono = Self { program, description };
        (version_in(&mono.description)? >= OLDEST && mono.class_library_folder().is_some()).then_some(mono)
    }

    fn class_library_folder(&self) -> Option<PathBuf> {
        let prefix = fs::canonicalize(&self.program).ok()?.parent()?.parent()?.to_owned();
        let folder = prefix.join("lib").join("mono").join("4.5");
        folder.join("Facades").join("netstandard.dll").exists().then_some(folder)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.program.parent().unwrap_or(&self.program)
    }

    pub(crate) fn command(&self) -> Command {
        Command::new(&self.program)
    }

    /// Compiles an assembly ahead of time, against the class libraries in a folder.
    pub(crate) fn compile_ahead(&self, assembly: &Path, libraries: &Path) -> Result<()> {
        self.command().env("MONO_PATH", libraries).arg("--aot=full").arg(assembly).read().map(drop)
    }

    pub(super) fn aot_libraries(&self, cache: &Cache) -> Result<PathBuf> {
        let source = self.class_library_folder().context("Mono's class libraries have gone")?;
        // Compiled code suits only the build of Mono that made it.
        let build = self.description.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31) ^ u32::from(byte));
        cache.get_or_fill(&format!("mono-aot-{build:08x}"), |folder| {
            let copy = |name| workspace::copy_into(&source.join(format!("{name}.dll")), folder);
            let copies = CLASS_LIBRARIES.into_iter().map(copy).collect::<Result<Vec<_>>>()?;
            copies.iter().try_for_each(|assembly| self.compile_ahead(assembly, folder))
        })
    }
}
