//! The Unity package, and the forms that it is installed from: a tarball, a git branch, and zips for `Assets/`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::branch::Branch;
use super::library::Grade;
use super::managed::Assemblies;
use super::{Bundle, Platform, VERSION, lint, meta};
use crate::{unity_package, workspace};

const NAME: &str = "com.tickstone.core";
pub(crate) const BRANCH: &str = "upm";
pub(crate) const MANIFEST: &str = "package.json";
pub(crate) const GENERATOR: &str = "Runtime/Core/Tickstone.Generator.dll";
pub(super) const PLUGINS: &str = "Runtime/Plugins/";
pub(super) const SAMPLES: &str = "Samples~";
/// The folder that the tarball's files are in.
pub(crate) const TARBALL_FOLDER: &str = "package";
/// The folder that the zip makes in `Assets/`.
pub(crate) const ASSETS_FOLDER: &str = "Tickstone";

/// Where a platform's library goes. Unity's desktop player for Linux has no arm64 build.
pub(crate) fn plugin_path(platform: Platform) -> Option<String> {
    let folder = match platform {
        Platform::LinuxX64 => "Linux/x86_64",
        Platform::LinuxArm64 => return None,
        Platform::Windows => "Windows/x86_64",
        Platform::Macos => "macOS",
        Platform::Ios => "iOS",
        Platform::Android => "Android/arm64-v8a",
    };
    Some(format!("{PLUGINS}{folder}/{}", platform.library()))
}

pub(crate) fn tarball_name() -> String {
    format!("{NAME}-{VERSION}.tgz")
}

pub(crate) fn zip_name() -> String {
    format!("tickstone-{VERSION}-unity.zip")
}

fn sample_zip_name(sample: &str) -> String {
    format!("tickstone-{VERSION}-unity-{}.zip", sample.to_lowercase())
}

pub(super) fn archive_names() -> Vec<String> {
    let samples = workspace::entries(&workspace::root().join("unity-package").join(SAMPLES));
    let samples = samples.iter().map(|folder| sample_zip_name(&workspace::stem(folder)));
    samples.chain([tarball_name(), zip_name()]).collect()
}

/// The part of the package that is not built.
pub(super) fn sources() -> Result<Bundle> {
    let mut bundle = Bundle::default();
    for (file, path) in unity_package::sources() {
        bundle.add_file(&path, &file)?;
    }
    check_manifest(&bundle).context("unity-package/package.json is wrong")?;
    Ok(bundle)
}

fn check_manifest(package: &Bundle) -> Result<()> {
    let manifest: serde_json::Value = serde_json::from_slice(package.get(MANIFEST).context("it is absent")?)?;
    let (name, version) = (&manifest["name"], &manifest["version"]);
    ensure!(name == NAME, "its name is {name}, not \"{NAME}\"");
    ensure!(version == VERSION, "its version is {version}, but Cargo.toml has \"{VERSION}\"");
    let samples = manifest["samples"].as_array().into_iter().flatten();
    let mut listed: Vec<_> = samples.map(|sample| sample["path"].as_str().unwrap_or_default()).collect();
    listed.sort_unstable();
    let present: Vec<_> = sample_names(package).iter().map(|name| format!("{SAMPLES}/{name}")).collect();
    ensure!(listed == present, "it lists the samples {listed:?}, but the package has {present:?}");
    Ok(())
}

fn sample_names(package: &Bundle) -> Vec<&str> {
    let inside = package.folders().into_iter().filter_map(|it| it.strip_prefix(SAMPLES)?.strip_prefix('/'));
    inside.filter(|name| !name.contains('/')).collect()
}

pub(crate) fn package(
    assemblies: &Assemblies,
    libraries: &[(Platform, PathBuf)],
    legal: &Bundle,
) -> Result<Bundle> {
    let mut bundle = sources()?;
    bundle.add_all(legal)?;
    bundle.add_file(GENERATOR, &assemblies.generator)?;
    for (platform, file) in libraries {
        if let Some(path) = plugin_path(*platform) {
            bundle.add_file(&path, file)?;
        }
    }
    meta::add_all(&mut bundle)?;
    Ok(bundle)
}

/// Writes the tarball and the zips, and lints what a user will unpack from them.
pub(crate) fn write_archives(package: &Bundle, grade: Grade, folder: &Path) -> Result<()> {
    let write = |name: String, root: &str, files: &Bundle| {
        let file = folder.join(name);
        files.inside(root).write_archive(&file)?;
        Bundle::read_archive(&file).map(|unpacked| unpacked.below(root))
    };
    lint::package(&write(tarball_name(), TARBALL_FOLDER, package)?, grade)?;

    // Unity hides `Samples~`, and only its package manager can import from there. A sample that is not hidden
    // adds its systems to every world, so each one is a zip of its own.
    let is_for_packages = |path: &str| path.starts_with(SAMPLES) || path.starts_with(MANIFEST);
    let assets = package.select(|path| (!is_for_packages(path)).then(|| path.to_owned()));
    lint::package(&write(zip_name(), ASSETS_FOLDER, &assets)?, grade)?;
    for name in sample_names(package) {
        let files = package.below(&format!("{SAMPLES}/{name}"));
        lint::assets(&write(sample_zip_name(name), &format!("{ASSETS_FOLDER} {name}"), &files)?)?;
    }
    Ok(())
}

/// Returns a line that says what happened.
pub(super) fn commit(package: &Bundle, branch: &Branch) -> Result<String> {
    let mut files = package.clone();
    // Whatever the user's settings, a clone must neither convert a file nor send it through LFS.
    files.add(".gitattributes", "* -text -filter\n")?;
    Ok(match branch.commit(&files, &format!("Release {NAME} {VERSION}"))? {
        Some(commit) => format!("committed  {commit} to {branch}"),
        None => format!("unchanged  {branch}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(version: &str, sample: &str) -> Result<()> {
        let manifest =
            serde_json::json!({ "name": NAME, "version": version, "samples": [{ "path": sample }] });
        check_manifest(&Bundle::of(&[(MANIFEST, &manifest.to_string()), ("Samples~/Bees/Game/Bee.cs", "")]))
    }

    #[test]
    fn the_manifest_must_agree_with_cargo_and_with_the_samples() {
        check(VERSION, "Samples~/Bees").unwrap();
        let error = check("0.0.1", "Samples~/Bees").unwrap_err().to_string();
        assert_eq!(error, format!("its version is \"0.0.1\", but Cargo.toml has \"{VERSION}\""));
        let error = check(VERSION, "Samples~/Wasps").unwrap_err().to_string();
        assert!(error.contains("Samples~/Wasps") && error.contains("Samples~/Bees"), "{error}");
    }
}
