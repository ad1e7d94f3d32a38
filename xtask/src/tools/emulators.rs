//! qemu and Wine, which run the arm64 and Windows libraries on Linux for x64.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Found;
use super::cache::Cache;
use super::packages::{self, Source};
use crate::process::CommandExt;

/// Where Debian keeps the C library for arm64.
const ARM64_ROOT: &str = "/usr/aarch64-linux-gnu";

pub(crate) struct Qemu {
    program: PathBuf,
}

impl Qemu {
    pub(super) fn find(cache: &Cache) -> Found<Self> {
        packages::provide(cache, "glibc for arm64", &[Source::Apt("libc6-arm64-cross")], |_| {
            Path::new(ARM64_ROOT).join("lib/libc.so.6").exists().then_some(())
        })?;
        packages::provide(cache, "qemu-user", &[Source::Apt("qemu-user")], |_| {
            Some(Self { program: packages::program("qemu-aarch64", None)? })
        })
    }

    pub(crate) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["-L", ARM64_ROOT]).arg(program);
        command
    }
}

/// Wine, with a prefix of its own in the cache.
pub(crate) struct Wine {
    program: PathBuf,
    prefix: PathBuf,
}

impl Wine {
    pub(super) fn find(cache: &Cache, mingw: &Path) -> Result<Self> {
        let program =
            packages::provide(cache, "Wine", &[Source::Apt("wine")], |_| packages::program("wine", None))?;
        let prefix = cache.get_or_fill("wine-prefix", |prefix| {
            let wine = Self { program: program.clone(), prefix: prefix.to_owned() };
            wine.command(Path::new("wineboot")).arg("--init").read()?;
            wine.wait_for_server()?;
            let library = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
            if !library.exists() {
                let mut gcc = Command::new(mingw);
                gcc.args(["-shared", "-x", "c", "-", "-ladvapi32", "-o"]).arg(library);
                gcc.read_after(include_str!("ProcessPrng.c"))?;
            }
            Ok(())
        })?;
        Ok(Self { program, prefix })
    }

    pub(crate) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.env("WINEPREFIX", &self.prefix).env("WINEDEBUG", "-all,err+module");
        // Otherwise Wine offers to download Mono and Gecko, and adds entries to the user's menus.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=").arg(program);
        command
    }

    /// The prefix's server ends by itself, a few seconds after its last program.
    pub(crate) fn wait_for_server(&self) -> Result<()> {
        let mut server = Command::new(self.program.with_file_name("wineserver"));
        server.env("WINEPREFIX", &self.prefix).arg("--wait").read().map(drop)
    }
}
