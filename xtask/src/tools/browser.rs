//! Node.js with the packages that check the inspector's page, and a browser to show it in.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Found;
use super::cache::{Cache, variable};
use super::packages::{self, Source};
use crate::process::CommandExt;
use crate::workspace;

const NODE_SOURCES: [Source; 3] =
    [Source::Conda("nodejs"), Source::Brew("node"), Source::Winget("OpenJS.NodeJS.LTS")];
const CHROMIUM_SOURCES: [Source; 3] =
    [Source::Apt("chromium"), Source::Brew("google-chrome"), Source::Winget("Google.Chrome")];

pub(crate) struct Node {
    program: PathBuf,
    /// With the program's folder first, for the scripts that start `node` themselves.
    path: OsString,
}

impl Node {
    /// Also installs what the lock file in `folder` names, unless that has been done.
    pub(super) fn find(cache: &Cache, folder: &Path) -> Result<Self> {
        let program = packages::provide(cache, "Node.js 20 or newer", &NODE_SOURCES, |environment| {
            packages::program_since("node", (20, 0), environment)
        })?;
        let others = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(
            program.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&others)),
        )?;
        let node = Self { program, path };

        let lock = workspace::read(&folder.join("package-lock.json"))?;
        let installed = folder.join("node_modules").join(".installed");
        if workspace::read(&installed).ok().as_ref() != Some(&lock) {
            eprintln!("Installing the packages of {}", folder.display());
            let npm = which::which_in("npm", Some(&node.path), folder).context("Node.js came without npm")?;
            Command::new(npm)
                .current_dir(folder)
                .env("PATH", &node.path)
                .args(["ci", "--ignore-scripts"])
                .read()?;
            workspace::write(&installed, &lock)?;
        }
        Ok(node)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(workspace::root()).env("PATH", &self.path);
        command
    }
}

pub(super) fn chromium(cache: &Cache) -> Found<PathBuf> {
    packages::provide(cache, "Chromium or Chrome", &CHROMIUM_SOURCES, |_| {
        let on_path =
            ["chromium", "google-chrome", "chromium-browser"].map(|name| packages::program(name, None));
        let on_windows =
            variable("ProgramFiles").map(|root| root.join(r"Google\Chrome\Application\chrome.exe"));
        let on_macos = Some("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome".into());
        let mut known = on_path.into_iter().chain([on_windows, on_macos]).flatten();
        variable("TICKSTONE_CHROMIUM").or_else(|| known.find(|path: &PathBuf| path.is_file()))
    })
}
