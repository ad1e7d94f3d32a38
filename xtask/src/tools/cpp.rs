//! CMake, GoogleTest, Cppcheck and pkg-config. The C++ compiler is taken as given, since Rust links with one.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Found;
use super::cache::Cache;
use super::packages::{self, Source, program_since};
use crate::process::CommandExt;
use crate::workspace;

const CMAKE_SOURCES: [Source; 4] =
    [Source::Conda("cmake"), Source::Apt("cmake"), Source::Brew("cmake"), Source::Winget("Kitware.CMake")];
const COMPILER_SOURCES: [Source; 1] = [Source::Apt("build-essential")];
/// The system's package comes first: it was built for the system's C++ library.
const GOOGLETEST_SOURCES: [Source; 3] =
    [Source::Apt("libgtest-dev"), Source::Brew("googletest"), Source::Conda("gtest")];
const CPPCHECK_SOURCES: [Source; 4] = [
    Source::Apt("cppcheck"),
    Source::Brew("cppcheck"),
    Source::Conda("cppcheck"),
    Source::Winget("Cppcheck.Cppcheck"),
];

pub(crate) struct Cmake {
    program: PathBuf,
    /// The conda environment that holds GoogleTest, unless the system does.
    googletest: Option<PathBuf>,
}

impl Cmake {
    pub(super) fn find(cache: &Cache) -> Result<Self> {
        let program = packages::provide(cache, "CMake 3.20 or newer", &CMAKE_SOURCES, |environment| {
            program_since("cmake", (3, 20), environment)
        })?;
        let with = |environment: Option<&Path>| Self {
            program: program.clone(),
            googletest: environment.map(Path::to_owned),
        };
        let find_googletest = |environment: Option<&Path>| {
            Some(with(environment))
                .filter(|cmake| cmake.can_configure("find_package(GTest REQUIRED)").is_ok())
        };
        if let Some(cmake) = find_googletest(None) {
            return Ok(cmake);
        }
        packages::provide(cache, "a C++17 compiler", &COMPILER_SOURCES, |_| {
            with(None).can_configure("").ok()
        })?;
        Ok(packages::provide(cache, "GoogleTest", &GOOGLETEST_SOURCES, find_googletest)?)
    }

    fn can_configure(&self, script: &str) -> Result<()> {
        let folder = workspace::target().join("cmake-probe");
        workspace::reset_folder(&folder)?;
        let project = format!("cmake_minimum_required(VERSION 3.20)\nproject(probe CXX)\n{script}\n");
        workspace::write(&folder.join("CMakeLists.txt"), &project)?;
        self.command().arg("-S").arg(&folder).arg("-B").arg(&folder).read().map(drop)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        if let Some(environment) = &self.googletest {
            let prefix = if cfg!(windows) { environment.join("Library") } else { environment.clone() };
            command.env("CMAKE_PREFIX_PATH", prefix);
        }
        command
    }
}

pub(super) fn cppcheck(cache: &Cache) -> Found<PathBuf> {
    packages::provide(cache, "Cppcheck 2.7 or newer", &CPPCHECK_SOURCES, |environment| {
        program_since("cppcheck", (2, 7), environment)
    })
}

pub(super) fn pkg_config(cache: &Cache) -> Found<PathBuf> {
    let sources = [Source::Apt("pkg-config"), Source::Brew("pkgconf"), Source::Conda("pkg-config")];
    packages::provide(cache, "pkg-config", &sources, |environment| {
        packages::program("pkg-config", environment)
    })
}
