//! The faults in a Unity package that would otherwise first show in a user's editor or on a device.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::library::{self, Grade};
use super::{Bundle, Platform, meta, notices, unity};

const REQUIRED: [&str; 6] = [
    "README.md",
    "CHANGELOG.md",
    notices::LICENCE,
    notices::NOTICES,
    unity::GENERATOR,
    "Runtime/Core/Tickstone.Runtime.asmdef",
];

/// Lints the whole package.
pub(crate) fn package(files: &Bundle, grade: Grade) -> Result<()> {
    let absent = REQUIRED.into_iter().filter(|path| files.get(path).is_none());
    let absent = absent.map(|path| format!("{path} is absent"));
    conclude(absent.chain(asset_faults(files)).chain(plugin_faults(files, grade)).collect())
}

/// Lints any folder of assets.
pub(super) fn assets(files: &Bundle) -> Result<()> {
    conclude(asset_faults(files))
}

fn conclude(faults: Vec<String>) -> Result<()> {
    ensure!(faults.is_empty(), "the Unity package is faulty:\n  {}", faults.join("\n  "));
    Ok(())
}

fn asset_faults(files: &Bundle) -> Vec<String> {
    let paths: BTreeSet<_> = files.files().map(|(path, _)| path).chain(files.folders()).collect();
    let (mut faults, mut guids, mut spellings) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    for &path in &paths {
        let Some(asset) = path.strip_suffix(meta::SUFFIX) else {
            if meta::is_asset(path) && files.get(&format!("{path}{}", meta::SUFFIX)).is_none() {
                faults.push(format!("{path} has no .meta"));
            }
            if let Some(other) = spellings.insert(path.to_lowercase(), path) {
                faults.push(format!("{path} and {other} are one name on Windows and macOS"));
            }
            continue;
        };
        if !paths.contains(asset) || !meta::is_asset(asset) {
            faults.push(format!("{path} belongs to no asset"));
        }
        match files.get(path).and_then(guid_in).map(|guid| guids.insert(guid, path)) {
            None => faults.push(format!("{path} does not start with a version and a GUID")),
            Some(Some(other)) => faults.push(format!("{path} has the GUID of {other}")),
            Some(None) => {}
        }
    }
    faults
}

fn guid_in(meta: &[u8]) -> Option<u128> {
    let digits = str::from_utf8(meta).ok()?.strip_prefix(meta::START)?.lines().next()?;
    u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 32)
}

fn plugin_faults(files: &Bundle, grade: Grade) -> Vec<String> {
    let plugins = files.files().filter(|(path, _)| path.starts_with(unity::PLUGINS) && meta::is_asset(path));
    let plugins: Vec<_> = plugins.collect();
    if plugins.is_empty() {
        return vec!["there is no native library".to_owned()];
    }
    let fault = |(path, bytes): (&str, &[u8])| match Platform::ALL
        .into_iter()
        .find(|&it| unity::plugin_path(it).is_some_and(|own| own == path))
    {
        Some(platform) => {
            library::check(platform, bytes, grade).err().map(|error| format!("{path}: {error:#}"))
        }
        None => Some(format!("{path} is the library of no platform")),
    };
    plugins.into_iter().filter_map(fault).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound() -> Bundle {
        let mut files = Bundle::of(&[("Runtime/A.cs", ""), ("Samples~/Bees/Bee.cs", "")]);
        meta::add_all(&mut files).unwrap();
        files
    }

    fn without(gone: &str) -> Bundle {
        sound().select(|path| (path != gone).then(|| path.to_owned()))
    }

    fn with(additions: &[(&str, &str)]) -> Bundle {
        let mut files = sound();
        files.add_all(&Bundle::of(additions)).unwrap();
        files
    }

    #[test]
    fn every_asset_needs_a_meta() {
        assert_eq!(asset_faults(&sound()), [""; 0]);
        for asset in ["Runtime", "Runtime/A.cs", "Samples~/Bees/Bee.cs"] {
            assert_eq!(asset_faults(&without(&format!("{asset}.meta"))), [format!("{asset} has no .meta")]);
        }
    }

    #[test]
    fn every_meta_needs_an_asset() {
        assert_eq!(asset_faults(&without("Runtime/A.cs")), ["Runtime/A.cs.meta belongs to no asset"]);
        let meta = format!("{}{:032}\n", meta::START, 1);
        assert_eq!(asset_faults(&with(&[("Samples~.meta", &meta)])), ["Samples~.meta belongs to no asset"]);
    }

    #[test]
    fn guids_are_whole_and_names_and_guids_are_distinct() {
        let copy = String::from_utf8(sound().get("Runtime/A.cs.meta").unwrap().into()).unwrap();
        assert_eq!(
            asset_faults(&with(&[("Runtime/a.cs", ""), ("Runtime/a.cs.meta", &copy)])),
            [
                "Runtime/a.cs and Runtime/A.cs are one name on Windows and macOS",
                "Runtime/a.cs.meta has the GUID of Runtime/A.cs.meta"
            ]
        );
        let short = format!("{}abc\n", meta::START);
        let faults = asset_faults(&with(&[("B.cs", ""), ("B.cs.meta", &short)]));
        assert_eq!(faults, ["B.cs.meta does not start with a version and a GUID"]);
    }

    #[test]
    fn a_package_needs_its_documents_and_a_real_library() {
        let error = package(&sound(), Grade::Release).unwrap_err().to_string();
        assert!(error.contains("LICENSE.md is absent") && error.contains("no native library"), "{error}");
        let files =
            Bundle::of(&[("Runtime/Plugins/macOS/libtickstone.dylib", ""), ("Runtime/Plugins/x.dll", "")]);
        assert_eq!(
            plugin_faults(&files, Grade::Release)[0].split(": ").take(2).collect::<Vec<_>>(),
            ["Runtime/Plugins/macOS/libtickstone.dylib", "it is not a library"]
        );
        assert_eq!(
            plugin_faults(&files, Grade::Release)[1],
            "Runtime/Plugins/x.dll is the library of no platform"
        );
    }
}
