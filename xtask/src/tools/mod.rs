//! Finds each outside tool, installing it when it is absent.
//!
//! A suitable tool on PATH always wins. Otherwise `packages` asks the package managers at hand, and `cache`
//! keeps what they deliver. A tool is looked for once, when a command first needs it, so the demo never
//! installs what only the tests use. Only npm writes into the repository, in a folder that Git ignores.

mod browser;
mod cache;
mod cpp;
mod cross;
mod dotnet;
mod emulators;
mod mono;
mod packages;
mod postgres;
mod rust;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{error, fmt};

use anyhow::Result;

pub(crate) use self::browser::Node;
use self::cache::Cache;
pub(crate) use self::cpp::Cmake;
pub(crate) use self::cross::{Llvm, Zig, android_linker};
pub(crate) use self::dotnet::{Dotnet, Nunit, References, UnityCompiler};
pub(crate) use self::emulators::{Qemu, Wine};
pub(crate) use self::mono::Mono;
pub(crate) use self::postgres::VARIABLE as POSTGRES_VARIABLE;
pub(crate) use self::rust::Rust;

/// A tool is absent and could not be installed. Outside CI, the checks that need it are skipped.
#[derive(Clone, Debug)]
pub(crate) struct Missing {
    /// The one thing to install.
    pub(crate) tool: &'static str,
    /// What each package manager that was tried answered.
    pub(crate) attempts: Vec<String>,
}

impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is missing: install it, then run this again", self.tool)?;
        self.attempts.iter().try_for_each(|attempt| write!(formatter, "\n  {attempt}"))
    }
}

impl Missing {
    fn after(tool: &'static str, error: &anyhow::Error) -> Self {
        Self { tool, attempts: vec![format!("{error:#}")] }
    }
}

impl error::Error for Missing {}

type Found<T> = Result<T, Missing>;

pub(crate) struct Tools {
    cache: Cache,
    dotnet: OnceCell<Found<Dotnet>>,
    references: OnceCell<Found<References>>,
    mono: OnceCell<Found<Mono>>,
    nunit: OnceCell<Nunit>,
    llvm: OnceCell<Found<Llvm>>,
    zig: OnceCell<Found<Zig>>,
}

impl Tools {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self {
            cache: Cache::locate()?,
            dotnet: OnceCell::new(),
            references: OnceCell::new(),
            mono: OnceCell::new(),
            nunit: OnceCell::new(),
            llvm: OnceCell::new(),
            zig: OnceCell::new(),
        })
    }

    pub(crate) fn dotnet(&self) -> Result<&Dotnet> {
        remembered(&self.dotnet, || Dotnet::find(&self.cache))
    }

    /// A .NET that can run ASP.NET Core programs, which conda-forge's SDK can only build.
    pub(crate) fn aspnet(&self) -> Result<Dotnet> {
        Ok(Dotnet::with_aspnet(&self.cache)?)
    }

    /// The folder of PostgreSQL's server programs.
    pub(crate) fn postgres(&self) -> Result<PathBuf> {
        Ok(postgres::find(&self.cache)?)
    }

    pub(crate) fn references(&self) -> Result<&References> {
        let dotnet = self.dotnet()?;
        remembered(&self.references, || References::find(&self.cache, dotnet))
    }

    pub(crate) fn unity_compiler(&self) -> Result<UnityCompiler<'_>> {
        Ok(self.references()?.unity_compiler(&self.cache, self.dotnet()?)?)
    }

    pub(crate) fn nunit(&self) -> &Nunit {
        self.nunit.get_or_init(|| Nunit::find(&self.cache))
    }

    pub(crate) fn mono(&self) -> Result<&Mono> {
        remembered(&self.mono, || Mono::find(&self.cache))
    }

    /// The folder of Mono's class libraries, compiled ahead of time.
    pub(crate) fn mono_aot_libraries(&self) -> Result<PathBuf> {
        self.mono()?.aot_libraries(&self.cache)
    }

    /// CMake, with a C++ compiler and GoogleTest.
    pub(crate) fn cmake(&self) -> Result<Cmake> {
        Cmake::find(&self.cache)
    }

    /// Node.js, with the packages that a folder's lock file names.
    pub(crate) fn node(&self, folder: &Path) -> Result<Node> {
        Node::find(&self.cache, folder)
    }

    pub(crate) fn chromium(&self) -> Result<PathBuf> {
        Ok(browser::chromium(&self.cache)?)
    }

    pub(crate) fn cppcheck(&self) -> Result<PathBuf> {
        Ok(cpp::cppcheck(&self.cache)?)
    }

    pub(crate) fn pkg_config(&self) -> Result<PathBuf> {
        Ok(cpp::pkg_config(&self.cache)?)
    }

    pub(crate) fn actionlint(&self) -> Result<PathBuf> {
        use packages::Source::{Brew, Conda, Winget};
        let sources = [Conda("actionlint"), Brew("actionlint"), Winget("rhysd.actionlint")];
        let look = |environment: Option<&_>| packages::program_since("actionlint", (1, 7), environment);
        Ok(packages::provide(&self.cache, "actionlint 1.7 or newer", &sources, look)?)
    }

    /// A Rust that can compile for a target.
    pub(crate) fn rust(&self, target: &str) -> Result<Rust> {
        Ok(Rust::find(&self.cache, target)?)
    }

    pub(crate) fn zig(&self) -> Result<&Zig> {
        remembered(&self.zig, || Zig::find(&self.cache))
    }

    pub(crate) fn macos_sdk(&self) -> Result<PathBuf> {
        self.zig()?.macos_sdk(&self.cache)
    }

    pub(crate) fn llvm(&self) -> Result<&Llvm> {
        remembered(&self.llvm, || Llvm::find(&self.cache))
    }

    /// MinGW-w64's C compiler, which links for Windows.
    pub(crate) fn mingw(&self) -> Result<PathBuf> {
        Ok(cross::mingw(&self.cache)?)
    }

    pub(crate) fn qemu(&self) -> Result<Qemu> {
        Ok(Qemu::find(&self.cache)?)
    }

    pub(crate) fn wine(&self) -> Result<Wine> {
        Wine::find(&self.cache, &self.mingw()?)
    }
}

/// Remembers failure too, so that a hopeless install is tried once in a run.
fn remembered<T>(cell: &OnceCell<Found<T>>, find: impl FnOnce() -> Found<T>) -> Result<&T> {
    cell.get_or_init(find).as_ref().map_err(|missing| missing.clone().into())
}

/// The first dotted number in a program's output, as its major and minor parts.
fn version_in(text: &str) -> Option<(u32, u32)> {
    text.split_whitespace().find_map(|word| {
        let mut parts = word.trim_start_matches('v').split('.');
        Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_from_what_the_tools_print() {
        assert_eq!(version_in("Mono JIT compiler version 6.8.0.105 (Debian 6.8.0.105+dfsg)"), Some((6, 8)));
        assert_eq!(version_in("cmake version 3.25.1\n"), Some((3, 25)));
        assert_eq!(version_in("10.0.401 [/usr/lib/dotnet/sdk]"), Some((10, 0)));
        assert_eq!(version_in("v20.20.2\n"), Some((20, 20)));
        assert_eq!(version_in("No SDKs were found."), None);
    }
}
