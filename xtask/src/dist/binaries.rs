//! One platform's built libraries, in a folder that can travel between machines.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::bundle::Bundle;
use super::library::{self, Grade};
use super::platform::Platform;
use crate::workspace;

pub(super) const STATIC_LIBRARY: &str = "libtickstone.a";
pub(super) const MSVC_STATIC_LIBRARY: &str = "tickstone.lib";
pub(super) const IMPORT_LIBRARY: &str = "tickstone.dll.lib";
/// The folder of the library for Unity, where that is not the one that is installed.
pub(super) const PLUGIN: &str = "plugin";
pub(super) const SYMBOLS: &str = "symbols";
/// What rustc says that the static library must be linked with.
pub(super) const SYSTEM_LIBRARIES: &str = "system-libraries.txt";
/// Marks the folder as ours. It is empty until all else is written, so an interrupted build is never packed.
const VERSION_FILE: &str = "tickstone-version.txt";

/// The folder holds `lib/` and `bin/` as they are installed, and the files named above.
pub(super) struct Binaries {
    pub(super) platform: Platform,
    folder: PathBuf,
}

impl Binaries {
    /// Has `fill` write into the folder, which it empties first, unless someone else's files are there.
    pub(super) fn create(
        platform: Platform,
        folder: PathBuf,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Self> {
        let marker = folder.join(VERSION_FILE);
        let is_ours = marker.exists() || workspace::entries(&folder).is_empty();
        ensure!(is_ours, "{} holds files that `dist` did not write; choose another folder", folder.display());
        workspace::reset_folder(&folder)?;
        workspace::write(&marker, "")?;
        fill(&folder)?;
        workspace::write(&marker, super::VERSION)?;
        Self::open(platform, folder)
    }

    /// Refuses libraries that are unfit to ship with this checkout.
    pub(super) fn open(platform: Platform, folder: PathBuf) -> Result<Self> {
        let (found, wanted) = (workspace::read_text(&folder.join(VERSION_FILE))?, super::VERSION);
        ensure!(!found.is_empty(), "{} is from a build that did not finish", folder.display());
        ensure!(found == wanted, "{} holds version {found}, but this is {wanted}", folder.display());
        let binaries = Self { platform, folder };
        for file in [binaries.library(), binaries.plugin()] {
            library::check(platform, &workspace::read(&file)?, Grade::Release)
                .with_context(|| format!("{} is unfit to ship", file.display()))?;
        }
        Ok(binaries)
    }

    /// The platforms that a folder has binaries for.
    pub(super) fn platforms_in(parent: &Path) -> Result<Vec<Platform>> {
        let found: Vec<_> = Platform::ALL.into_iter().filter(|it| parent.join(it.name()).is_dir()).collect();
        ensure!(
            !found.is_empty(),
            "{} has no folder that is named after a platform; `dist --binaries-to` makes them",
            parent.display()
        );
        Ok(found)
    }

    /// The file that C# calls into.
    pub(super) fn library(&self) -> PathBuf {
        self.folder.join(self.platform.library_path())
    }

    /// The same for Unity.
    pub(super) fn plugin(&self) -> PathBuf {
        if self.platform.has_two_editions() {
            self.folder.join(PLUGIN).join(self.platform.library())
        } else {
            self.library()
        }
    }

    /// Every library, at its path below a prefix.
    pub(super) fn installed(&self) -> Result<Bundle> {
        let mut bundle = Bundle::default();
        for place in ["bin", "lib"] {
            bundle.add_folder(place, &self.folder.join(place))?;
        }
        Ok(bundle)
    }

    pub(super) fn symbols(&self) -> PathBuf {
        self.folder.join(SYMBOLS)
    }

    /// The linker's arguments for what the static library needs. The user's compiler chooses the C runtime.
    pub(super) fn system_libraries(&self) -> Result<String> {
        let text = workspace::read_text(&self.folder.join(SYSTEM_LIBRARIES))?;
        let needed = text.split_whitespace().filter(|word| !word.starts_with("/defaultlib:"));
        Ok(needed.collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    fn refusal(outcome: Result<Binaries>) -> String {
        outcome.err().unwrap().to_string()
    }

    #[test]
    fn a_folder_of_other_files_is_never_emptied() {
        let folder = tempfile::tempdir().unwrap();
        let precious = folder.path().join("Info.plist");
        workspace::write(&precious, "precious").unwrap();
        let outcome = Binaries::create(Platform::Ios, folder.path().into(), |_| Ok(()));
        assert!(refusal(outcome).contains("holds files that `dist` did not write"));
        assert_eq!(workspace::read_text(&precious).unwrap(), "precious");
    }

    #[test]
    fn an_interrupted_build_and_another_version_are_not_packed() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Binaries::open(Platform::Ios, folder.path().into());
        assert_eq!(refusal(Binaries::create(Platform::Ios, folder.path().into(), |_| bail!("full"))), "full");
        assert!(refusal(open()).ends_with("is from a build that did not finish"));
        workspace::write(&folder.path().join(VERSION_FILE), "0.0.1").unwrap();
        assert!(refusal(open()).contains("holds version 0.0.1, but this is"));
    }
}
