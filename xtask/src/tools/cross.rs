//! The linkers and binary tools that build the library for other platforms.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::cache::{Cache, variable};
use super::packages::{self, Source};
use super::{Found, Missing, version_in};
use crate::process::CommandExt;
use crate::workspace;

const ZIG_SOURCES: [Source; 3] =
    [Source::Conda("zig=0.15.2"), Source::Brew("zig"), Source::Winget("zig.zig")];
const ZIGBUILD_VERSION: &str = "0.24.1";
const LLVM_SOURCES: [Source; 2] = [Source::Conda("llvm-tools"), Source::Apt("llvm")];
const MINGW_SOURCES: [Source; 2] = [Source::Apt("gcc-mingw-w64-x86-64-win32"), Source::Brew("mingw-w64")];

const NDK_VARIABLES: [&str; 2] = ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT"];
/// The oldest that Unity 2022.3 builds for.
const ANDROID_API: u32 = 22;

/// Zig, which links for an old glibc, and cargo-zigbuild, which makes Cargo use it.
pub(crate) struct Zig {
    program: PathBuf,
    zigbuild: PathBuf,
}

impl Zig {
    pub(super) fn find(cache: &Cache) -> Found<Self> {
        let is_suitable = |program: &PathBuf| {
            let printed = Command::new(program).arg("version").read().unwrap_or_default();
            version_in(&printed).is_some_and(|version| version >= (0, 15))
        };
        let program = packages::provide(cache, "Zig 0.15 or newer", &ZIG_SOURCES, |environment| {
            packages::programs("zig", environment).into_iter().find(is_suitable)
        })?;
        let zigbuild = packages::program_since("cargo-zigbuild", (0, 24), None);
        let zigbuild = zigbuild.map_or_else(|| install_zigbuild(cache), Ok);
        Ok(Self { program, zigbuild: zigbuild.map_err(|error| Missing::after("cargo-zigbuild", &error))? })
    }

    pub(crate) fn command(&self) -> Command {
        Command::new(&self.program)
    }

    /// As much of an SDK for macOS as a linker needs, from Zig's list of what the system's library exports.
    pub(super) fn macos_sdk(&self, cache: &Cache) -> Result<PathBuf> {
        const SDK: &str = "MacOSX.sdk";
        let entry = cache.get_or_fill("macos-stubs", |folder| {
            let settings = self.command().arg("env").read()?;
            let library =
                settings.lines().find(|line| line.contains("lib_dir")).and_then(|it| it.rsplit('"').nth(1));
            let library = Path::new(library.context("`zig env` names no lib_dir")?);
            let stub = workspace::read(&library.join("libc/darwin/libSystem.tbd"))?;
            let stubs = folder.join(SDK).join("usr/lib");
            workspace::create_folder(&stubs)?;
            // Rust names all four, but calls only the first.
            let write = |name| workspace::write(&stubs.join(format!("lib{name}.tbd")), &stub);
            ["System", "c", "m", "iconv"].into_iter().try_for_each(write)
        })?;
        Ok(entry.join(SDK))
    }

    /// A program that takes Cargo's place.
    pub(crate) fn cargo(&self) -> Command {
        let mut command = Command::new(&self.zigbuild);
        command.env("CARGO_ZIGBUILD_ZIG_PATH", &self.program);
        command
    }
}

fn install_zigbuild(cache: &Cache) -> Result<PathBuf> {
    let folder = cache.get_or_fill(&format!("cargo-zigbuild-{ZIGBUILD_VERSION}"), |folder| {
        // It only starts other programs, so optimising it would cost more time than it saves.
        let mut cargo = workspace::cargo();
        cargo.args(["install", "cargo-zigbuild", "--version", ZIGBUILD_VERSION, "--locked", "--debug"]);
        cargo.arg("--root").arg(folder).read().map(drop)
    })?;
    Ok(folder.join("bin").join("cargo-zigbuild"))
}

/// LLVM's tools for object files, which read those of every platform.
pub(crate) struct Llvm {
    folder: PathBuf,
}

impl Llvm {
    pub(super) fn find(cache: &Cache) -> Found<Self> {
        // Older releases break the signature of a macOS library that they strip.
        packages::provide(cache, "the tools of LLVM 14 or newer", &LLVM_SOURCES, |environment| {
            let objcopy = packages::program_since("llvm-objcopy", (14, 0), environment)?;
            // Debian links only some of the tools into PATH.
            let folder = objcopy.canonicalize().ok()?.parent()?.to_owned();
            which::which_in("llvm-lipo", Some(&folder), Path::new(".")).is_ok().then_some(Self { folder })
        })
    }

    pub(crate) fn command(&self, tool: &str) -> Command {
        Command::new(self.folder.join(tool))
    }
}

pub(super) fn mingw(cache: &Cache) -> Found<PathBuf> {
    packages::provide(cache, "MinGW-w64", &MINGW_SOURCES, |_| {
        packages::program("x86_64-w64-mingw32-gcc", None)
    })
}

/// The NDK's compiler for arm64. The NDK is never installed, since its licence has to be accepted.
pub(crate) fn android_linker() -> Result<PathBuf> {
    let ndk = NDK_VARIABLES.into_iter().find_map(|name| Some((name, variable(name)?)));
    let Some((name, ndk)) = ndk else {
        return Err(Missing { tool: "the Android NDK (ANDROID_NDK_HOME)", attempts: Vec::new() }.into());
    };
    let suffix = if cfg!(windows) { ".cmd" } else { "" };
    let compiler = format!("bin/aarch64-linux-android{ANDROID_API}-clang{suffix}");
    let hosts = workspace::entries(&ndk.join("toolchains/llvm/prebuilt"));
    hosts.iter().map(|host| host.join(&compiler)).find(|file| file.exists()).ok_or_else(|| {
        anyhow::anyhow!("{name} is {}, which has no toolchains/llvm/prebuilt/*/{compiler}", ndk.display())
    })
}
