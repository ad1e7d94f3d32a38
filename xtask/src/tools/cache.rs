//! The per-user folder that keeps installed tools between runs and between checkouts.

use std::env;
use std::fs::File;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use crate::workspace;

/// Written last, so that an interrupted install is redone and never used.
const COMPLETE: &str = ".complete";

pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub(super) fn locate() -> Result<Self> {
        let folder = variable("TICKSTONE_TOOLS")
            .or_else(|| Some(platform_cache()?.join("tickstone")))
            .context("there is no home folder to keep tools in: set TICKSTONE_TOOLS to a folder")?;
        Ok(Self { folder: path::absolute(folder)? })
    }

    /// The folder of an entry that is completely installed.
    pub(super) fn get(&self, name: &str) -> Option<PathBuf> {
        let folder = self.folder.join(name);
        folder.join(COMPLETE).exists().then_some(folder)
    }

    /// The folder of an entry, which `fill` first installs into if need be. Other processes wait meanwhile.
    pub(super) fn get_or_fill(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if let Some(folder) = self.get(name) {
            return Ok(folder);
        }
        workspace::create_folder(&self.folder)?;
        let lock = File::create(self.folder.join(format!("{name}.lock")))
            .with_context(|| format!("cannot write in {}: set TICKSTONE_TOOLS", self.folder.display()))?;
        lock.lock()?;

        let folder = self.folder.join(name);
        if self.get(name).is_none() {
            eprintln!("Setting up {} (once)", folder.display());
            workspace::reset_folder(&folder)?;
            fill(&folder)?;
            workspace::write(&folder.join(COMPLETE), "")?;
        }
        Ok(folder)
    }
}

fn platform_cache() -> Option<PathBuf> {
    if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(env::home_dir()?.join("Library/Caches"))
    } else {
        variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))
    }
}

/// The path in an environment variable. An empty variable counts as unset.
pub(super) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn an_interrupted_install_is_redone_from_nothing_and_a_finished_one_is_kept() {
        let cache = Cache { folder: env::temp_dir().join(format!("tickstone-cache-{}", std::process::id())) };
        let interrupted = cache.get_or_fill("tool", |folder| {
            workspace::write(&folder.join("half"), "")?;
            bail!("no network")
        });
        assert!(interrupted.is_err());
        assert_eq!(cache.get("tool"), None);

        let folder = cache.get_or_fill("tool", |folder| workspace::write(&folder.join("whole"), "")).unwrap();
        assert!(folder.join("whole").exists() && !folder.join("half").exists());
        assert_eq!(cache.get_or_fill("tool", |_| bail!("installed twice")).unwrap(), folder);
        std::fs::remove_dir_all(&cache.folder).unwrap();
    }
}
