//! The `.meta` file that Unity wants beside every asset: its GUID, and how to import it.

use std::fmt::Write;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

use super::{Bundle, Platform, unity};

pub(super) const SUFFIX: &str = ".meta";
/// What precedes the GUID.
pub(super) const START: &str = "fileFormatVersion: 2\nguid: ";

const CLOSING: &str = "  userData: \n  assetBundleName: \n  assetBundleVariant: \n";
const SCRIPT_SETTINGS: &str =
    "  serializedVersion: 2\n  defaultReferences: []\n  executionOrder: 0\n  icon: {instanceID: 0}\n";
const PLUGIN_SETTINGS: &str = "  serializedVersion: 2
  iconMap: {}
  executionOrder: {}
  defineConstraints: []
  isPreloaded: 0
  isOverridable: 0
  isExplicitlyReferenced: 0
  validateReferences: 0
  platformData:
";

/// One of Unity's build targets, with the settings of our library for it.
struct Player {
    platform: Platform,
    item: &'static str,
    settings: &'static [&'static str],
    /// The settings for the editor, on a platform that has one.
    editor: Option<&'static [&'static str]>,
}

const PLAYERS: [Player; 5] = [
    Player {
        platform: Platform::Android,
        item: "Android: Android",
        settings: &["CPU: ARM64", "Is16KbAligned: true"],
        editor: None,
    },
    Player {
        platform: Platform::LinuxX64,
        item: "Standalone: Linux64",
        settings: &["CPU: AnyCPU"],
        editor: Some(&["CPU: x86_64", "OS: Linux"]),
    },
    Player {
        platform: Platform::Macos,
        item: "Standalone: OSXUniversal",
        settings: &["CPU: AnyCPU"],
        editor: Some(&["CPU: AnyCPU", "OS: OSX"]),
    },
    Player {
        platform: Platform::Windows,
        item: "Standalone: Win64",
        settings: &["CPU: x86_64"],
        editor: Some(&["CPU: x86_64", "OS: Windows"]),
    },
    Player {
        platform: Platform::Ios,
        item: "iPhone: iOS",
        settings: &["AddToEmbeddedBinaries: false", "CPU: ARM64"],
        editor: None,
    },
];

pub(super) fn add_all(package: &mut Bundle) -> Result<()> {
    let folders = package.folders().into_iter().map(|path| (path, true));
    let assets =
        folders.chain(package.files().map(|(path, _)| (path, false))).filter(|(path, _)| is_asset(path));
    let metas: Vec<_> =
        assets.map(|(path, is_folder)| (format!("{path}{SUFFIX}"), text(path, is_folder))).collect();
    metas.into_iter().try_for_each(|(path, text)| package.add(&path, text))
}

/// Whether Unity imports a file or folder. It imports a sample's once they are copied into a project.
pub(super) fn is_asset(path: &str) -> bool {
    let path = path.strip_prefix(unity::SAMPLES).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path);
    !path.ends_with(SUFFIX) && !path.split('/').any(|name| name.starts_with('.') || name.ends_with('~'))
}

/// Users' scenes refer to our scripts by this, so neither the formula nor a released script's path may change.
fn guid(path: &str) -> String {
    format!("{:032x}", xxh3_128(format!("com.tickstone.core/{path}").as_bytes()))
}

fn text(path: &str, is_folder: bool) -> String {
    let start = format!("{START}{}\n", guid(path));
    let (flags, importer, settings) = match path.rsplit_once('.').map_or("", |(_, extension)| extension) {
        _ if is_folder => ("folderAsset: yes\n", "Default", String::new()),
        _ if path == unity::MANIFEST => ("", "PackageManifest", String::new()),
        _ if path == unity::GENERATOR => ("labels:\n- RoslynAnalyzer\n", "Plugin", plugin_settings(path)),
        _ if path.starts_with(unity::PLUGINS) => ("", "Plugin", plugin_settings(path)),
        "cs" => ("", "Mono", SCRIPT_SETTINGS.to_owned()),
        "asmdef" => ("", "AssemblyDefinition", String::new()),
        "md" | "txt" | "json" | "xml" => ("", "TextScript", String::new()),
        // Unity chooses the importer, with its default settings.
        _ => return start,
    };
    format!("{start}{flags}{importer}Importer:\n  externalObjects: {{}}\n{settings}{CLOSING}")
}

/// Enables a library for its own platform alone, and any other file for none.
fn plugin_settings(path: &str) -> String {
    let is_own = |player: &Player| unity::plugin_path(player.platform).is_some_and(|own| own == path);
    let editor = PLAYERS.iter().find(|player| is_own(player)).and_then(|player| player.editor);
    let editor_settings = [&["DefaultValueInitialized: true"], editor.unwrap_or_default()].concat();

    let mut text = PLUGIN_SETTINGS.to_owned();
    text += &item("Any: ", false, &[]);
    text += &item("Editor: Editor", editor.is_some(), &editor_settings);
    for player in &PLAYERS {
        text += &item(player.item, is_own(player), if is_own(player) { player.settings } else { &[] });
    }
    text
}

fn item(name: &str, is_enabled: bool, settings: &[&str]) -> String {
    let enabled = u8::from(is_enabled);
    let mut text =
        format!("  - first:\n      {name}\n    second:\n      enabled: {enabled}\n      settings:");
    text += if settings.is_empty() { " {}\n" } else { "\n" };
    for setting in settings {
        let _ = writeln!(text, "        {setting}");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn enabled_items(path: &str) -> Vec<String> {
        let text = text(path, false);
        let items = text.split("  - first:\n").skip(1).filter(|item| item.contains("enabled: 1"));
        items.map(|item| item.lines().next().unwrap().trim().to_owned()).collect()
    }

    #[test]
    fn a_guid_is_the_same_in_every_release() {
        assert_eq!(guid("Runtime/Core/World/World.cs"), "8e4b60b0936b75a3c11517b7f3b7b841");
    }

    #[test]
    fn a_library_is_enabled_only_where_it_runs() {
        let items = |platform| enabled_items(&unity::plugin_path(platform).unwrap());
        assert_eq!(items(Platform::Windows), ["Editor: Editor", "Standalone: Win64"]);
        assert_eq!(items(Platform::LinuxX64), ["Editor: Editor", "Standalone: Linux64"]);
        assert_eq!(items(Platform::Macos), ["Editor: Editor", "Standalone: OSXUniversal"]);
        assert_eq!(items(Platform::Android), ["Android: Android"]);
        assert_eq!(items(Platform::Ios), ["iPhone: iOS"]);
        assert_eq!(enabled_items(unity::GENERATOR), [""; 0]);
    }

    #[test]
    fn samples_have_meta_files_and_what_unity_ignores_has_none() {
        let mut package =
            Bundle::of(&[("Samples~/Bees/Bee.cs", ""), ("Documentation~/a.md", ""), (".keep", "")]);
        add_all(&mut package).unwrap();
        let metas: Vec<_> =
            package.files().map(|(path, _)| path).filter(|path| path.ends_with(SUFFIX)).collect();
        assert_eq!(metas, ["Samples~/Bees.meta", "Samples~/Bees/Bee.cs.meta"]);
    }
}
