//! The package managers, and the search that falls back on them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::cache::{Cache, variable};
use super::{Found, Missing, version_in};
use crate::process::CommandExt;
use crate::workspace;

/// One way to install a tool.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A conda-forge package, installed into the cache.
    Conda(&'static str),
    Apt(&'static str),
    Brew(&'static str),
    Winget(&'static str),
}

/// Where programs are in a conda environment, on Unix and on Windows.
const CONDA_FOLDERS: [&str; 4] = ["lib/dotnet", "dotnet", "bin", "Library/bin"];

/// Where Windows installers put programs. This process does not see what they add to PATH.
const PROGRAM_FILES_FOLDERS: [&str; 5] = ["dotnet", r"Mono\bin", r"CMake\bin", "Cppcheck", "nodejs"];

impl Source {
    /// The environment that an earlier run installed from this source.
    fn cached(self, cache: &Cache) -> Option<PathBuf> {
        let Self::Conda(package) = self else { return None };
        cache.get(&entry_name(package))
    }

    /// Returns the new environment, if the source makes one. `None` means that the manager is not at hand.
    fn install(self, cache: &Cache) -> Option<Result<Option<PathBuf>>> {
        let mut command = match self {
            Self::Conda(package) => return Some(conda(cache, package, &[])?.map(Some)),
            Self::Apt(package) => {
                // A stale index is worth a try even when it cannot be refreshed.
                let _ = apt_as_root()?.arg("update").read();
                let mut apt = apt_as_root()?;
                apt.args(["install", "--yes", "--no-install-recommends", package]);
                apt
            }
            Self::Brew(package) => {
                let mut brew = Command::new(which::which("brew").ok()?);
                brew.args(["install", package]);
                brew
            }
            Self::Winget(package) => {
                let mut winget = Command::new(which::which("winget").ok()?);
                winget.args(["install", "--exact", "--silent", "--source", "winget", "--id", package]);
                winget
            }
        };
        eprintln!("Installing {}", command.get_args().last().unwrap_or_default().display());
        Some(command.read().map(|_| None))
    }
}

/// Looks for a tool on the system, then in the cache, and then installs it from each source in turn.
///
/// `look` is given a conda environment to search, or `None` for the system.
pub(super) fn provide<T>(
    cache: &Cache,
    tool: &'static str,
    sources: &[Source],
    look: impl Fn(Option<&Path>) -> Option<T>,
) -> Found<T> {
    let in_cache = || sources.iter().filter_map(|source| source.cached(cache)).find_map(|e| look(Some(&e)));
    if let Some(found) = look(None).or_else(in_cache) {
        return Ok(found);
    }
    let mut attempts = Vec::new();
    for installed in sources.iter().filter_map(|source| source.install(cache)) {
        match installed.map(|environment| look(environment.as_deref())) {
            Ok(Some(found)) => return Ok(found),
            Ok(None) => {
                attempts.push("a package was installed, but it is too old or does not start".to_owned())
            }
            Err(error) => attempts.push(format!("{error:#}")),
        }
    }
    Err(Missing { tool, attempts })
}

/// Every copy of a program in a conda environment, or on the system.
pub(super) fn programs(name: &str, environment: Option<&Path>) -> Vec<PathBuf> {
    let folders: Vec<PathBuf> = match environment {
        Some(environment) => CONDA_FOLDERS.iter().map(|folder| environment.join(folder)).collect(),
        None => {
            let installed = variable("ProgramFiles").map(|root| PROGRAM_FILES_FOLDERS.map(|f| root.join(f)));
            let path = env::var_os("PATH").unwrap_or_default();
            env::split_paths(&path).chain(installed.into_iter().flatten()).collect()
        }
    };
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    folders.iter().map(|folder| folder.join(&file)).filter(|path| path.is_file()).collect()
}

/// The first copy of a program.
pub(super) fn program(name: &str, environment: Option<&Path>) -> Option<PathBuf> {
    programs(name, environment).into_iter().next()
}

/// The first copy of a program whose `--version` is new enough.
pub(super) fn program_since(name: &str, oldest: (u32, u32), environment: Option<&Path>) -> Option<PathBuf> {
    programs(name, environment).into_iter().find(|program| {
        let printed = Command::new(program).arg("--version").read().unwrap_or_default();
        version_in(&printed).is_some_and(|version| version >= oldest)
    })
}

/// Installs a conda-forge package into an environment of its own. `None` means that there is no conda.
pub(super) fn conda(cache: &Cache, package: &str, options: &[&str]) -> Option<Result<PathBuf>> {
    let name = entry_name(package);
    if let Some(environment) = cache.get(&name) {
        return Some(Ok(environment));
    }
    let on_path = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
    let manager = on_path.or_else(|| variable("MAMBA_EXE")).or_else(|| variable("CONDA_EXE"))?;
    Some(cache.get_or_fill(&name, |environment| {
        // These managers refuse a folder that they did not create.
        fs::remove_dir(environment)?;
        let mut command = Command::new(manager);
        command.args([
            "create",
            package,
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        command.arg("--prefix").arg(environment).args(options).read().map(drop)
    }))
}

fn entry_name(conda_package: &str) -> String {
    conda_package.replace('=', "-")
}

/// Unpacks one Debian package into the cache, without its dependencies. `None` means that there is no apt.
pub(super) fn unpack_debian(cache: &Cache, package: &str) -> Option<Result<PathBuf>> {
    let apt = which::which("apt-get").ok()?;
    Some(cache.get_or_fill(package, |folder| {
        let download = || Command::new(&apt).current_dir(folder).args(["download", package]).read();
        download().or_else(|error| {
            apt_as_root().ok_or(error)?.arg("update").read()?;
            download()
        })?;
        let archive = workspace::files(folder, "deb").pop().context("apt-get downloaded nothing")?;
        Command::new("dpkg-deb").arg("--extract").arg(archive).arg(folder).read().map(drop)
    }))
}

/// apt-get, if it can change the system without asking for a password.
fn apt_as_root() -> Option<Command> {
    let apt = which::which("apt-get").ok()?;
    let mut command = if Command::new("id").arg("-u").read().ok()?.trim() == "0" {
        Command::new("env")
    } else {
        Command::new("sudo").args(["-n", "true"]).read().ok()?;
        let mut sudo = Command::new("sudo");
        sudo.args(["-n", "env"]);
        sudo
    };
    command.arg("DEBIAN_FRONTEND=noninteractive").arg(apt).arg("--quiet");
    Some(command)
}
