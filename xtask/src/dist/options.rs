//! The command line of `dist`.

use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::platform::Platform;

pub(super) const USAGE: &str = "\
Usage: cargo xtask dist [OPTIONS]

  --platforms A,B      Only these, and fail if one cannot be built:
                       linux-x64, linux-arm64, windows-x64, macos, ios, android-arm64
  --upm-branch REPO    Also commit the Unity package to the branch `upm` of the git repository in that folder
  --binaries-to DIR    Only build the native libraries, into DIR/PLATFORM
  --binaries-from DIR  Pack the native libraries in DIR, such as those of other machines, and build none";

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Options {
    pub(crate) platforms: Option<Vec<Platform>>,
    pub(crate) upm_repository: Option<PathBuf>,
    pub(crate) binaries_to: Option<PathBuf>,
    pub(crate) binaries_from: Option<PathBuf>,
}

impl Options {
    pub(super) fn parse(arguments: &[OsString]) -> Result<Self> {
        let (mut options, mut arguments) = (Self::default(), arguments.iter());
        while let Some(name) = arguments.next() {
            let name = name.to_string_lossy();
            let value =
                arguments.next().filter(|it| !it.is_empty() && !it.as_encoded_bytes().starts_with(b"--"));
            let value = value.with_context(|| format!("{name} needs a value"));
            let was_set = match name.as_ref() {
                "--platforms" => options.platforms.replace(platforms(&value?.to_string_lossy())?).is_some(),
                "--upm-branch" => options.upm_repository.replace(path::absolute(value?)?).is_some(),
                "--binaries-to" => options.binaries_to.replace(path::absolute(value?)?).is_some(),
                "--binaries-from" => options.binaries_from.replace(path::absolute(value?)?).is_some(),
                _ => bail!("there is no option `{name}`\n\n{USAGE}"),
            };
            ensure!(!was_set, "{name} is given twice");
        }
        let packs = options.upm_repository.is_some() || options.binaries_from.is_some();
        ensure!(
            !(packs && options.binaries_to.is_some()),
            "--binaries-to packs nothing, so it goes only with --platforms"
        );
        Ok(options)
    }
}

fn platforms(list: &str) -> Result<Vec<Platform>> {
    let mut platforms =
        list.split(',').map(|name| Platform::named(name.trim())).collect::<Result<Vec<_>>>()?;
    platforms.sort();
    platforms.dedup();
    Ok(platforms)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options> {
        Options::parse(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn platforms_count_once_and_folders_are_the_users() {
        let options = parse("--platforms ios,macos,ios --upm-branch here").unwrap();
        assert_eq!(options.platforms.unwrap(), [Platform::Macos, Platform::Ios]);
        assert_eq!(options.upm_repository.unwrap(), std::env::current_dir().unwrap().join("here"));
    }

    #[test]
    fn a_mistake_is_named() {
        for (line, reason) in [
            ("--platforms linux", "there is no platform `linux`; the platforms are linux-x64, "),
            ("--upm-branch", "--upm-branch needs a value"),
            ("--upm-branch --platforms ios", "--upm-branch needs a value"),
            ("--upm", "there is no option `--upm`"),
            ("--platforms ios --platforms macos", "--platforms is given twice"),
            ("--binaries-to a --upm-branch b", "--binaries-to packs nothing"),
        ] {
            let error = parse(line).unwrap_err().to_string();
            assert!(error.starts_with(reason), "{line}: {error}");
        }
    }
}
