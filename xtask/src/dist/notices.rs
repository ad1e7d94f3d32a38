//! Tickstone's licence, and the notices of every crate that is compiled into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Bundle, Platform, template};
use crate::process::CommandExt;
use crate::workspace;

pub(super) const LICENCE: &str = "LICENSE.md";
pub(super) const NOTICES: &str = "Third Party Notices.md";

/// How the names of the files start in which crates keep their terms.
const NOTICE_NAMES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

struct Crate {
    /// Its name and version.
    title: String,
    licence: String,
    texts: Vec<String>,
}

/// The two files that every package has.
pub(crate) fn legal_files() -> Result<Bundle> {
    let own = |name| workspace::read_text(&workspace::root().join(name)).map(|text| quoted(&text));
    let mut files = Bundle::default();
    let licences = [("MIT", &*own("LICENSE-MIT")?), ("APACHE", &*own("LICENSE-APACHE")?)];
    files.add(LICENCE, template("LICENSE.md", &licences)?)?;
    let crates = shipped_crates()?;
    files
        .add(NOTICES, template("notices.md", &[("CRATES", &table(&crates)), ("TEXTS", &texts(&crates))])?)?;
    Ok(files)
}

/// Those of any platform, without the ones that only run during the build.
fn shipped_crates() -> Result<Vec<Crate>> {
    let targets = || Platform::ALL.into_iter().flat_map(Platform::targets);
    let mut tree = workspace::cargo();
    tree.args(["tree", "--locked", "--package", "tickstone", "--edges", "normal,no-proc-macro"]);
    let tree = tree
        .args(["--prefix", "none", workspace::SERVER_FEATURES])
        .args(targets().map(|it| format!("--target={it}")))
        .read()?;
    let shipped: BTreeSet<_> = tree.lines().filter_map(|line| line.split(" (").next()).collect();

    let mut metadata = workspace::cargo();
    metadata.args(["metadata", "--locked", "--format-version", "1", workspace::SERVER_FEATURES]);
    metadata.args(targets().map(|target| format!("--filter-platform={target}")));
    let metadata: Value = serde_json::from_str(&metadata.read()?)?;

    let mut crates = Vec::new();
    for package in metadata["packages"].as_array().context("Cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let title = format!("{} v{}", field("name"), field("version"));
        if shipped.contains(title.as_str()) && !field("source").is_empty() {
            let folder = Path::new(field("manifest_path")).parent().context("a manifest has no folder")?;
            let texts = notice_texts(field("name"), field("license"), folder)?;
            crates.push(Crate { title, licence: field("license").to_owned(), texts });
        }
    }
    Ok(crates)
}

fn notice_texts(name: &str, licence: &str, folder: &Path) -> Result<Vec<String>> {
    let is_notice = |file: &PathBuf| {
        let name = workspace::stem(file).to_uppercase();
        file.is_file() && NOTICE_NAMES.iter().any(|start| name.starts_with(start))
    };
    let supplement = workspace::root().join("packaging/notices").join(name);
    let mut files: Vec<_> =
        [folder, &supplement].into_iter().flat_map(workspace::entries).filter(is_notice).collect();
    // Unlike the MIT licence, this one has no line for its holder, so the standard text is the crate's.
    if files.is_empty() && licence.split(" OR ").any(|choice| choice == "Apache-2.0") {
        files.push(workspace::root().join("LICENSE-APACHE"));
    }
    ensure!(
        !files.is_empty(),
        "the crate {name} has no licence file: put a LICENSE in {}",
        supplement.display()
    );
    files.iter().map(|file| Ok(quoted(&workspace::read_text(file)?))).collect()
}

fn table(crates: &[Crate]) -> String {
    crates.iter().map(|it| format!("| {} | {} |", it.title, it.licence)).collect::<Vec<_>>().join("\n")
}

/// Each text once, under the crates that have it.
fn texts(crates: &[Crate]) -> String {
    let mut holders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for Crate { title, texts, .. } in crates {
        texts.iter().for_each(|text| holders.entry(text).or_default().push(title));
    }
    let mut sections: Vec<_> =
        holders.iter().map(|(text, of)| format!("### {}\n\n{text}", of.join(", "))).collect();
    sections.sort();
    sections.join("\n\n")
}

/// As a block of Markdown that is shown as it is.
fn quoted(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    format!("````text\n{}\n````", lines.join("\n").trim_matches('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notices_cover_what_is_linked_on_any_platform_and_no_build_tool() {
        let files = legal_files().unwrap();
        let notices = str::from_utf8(files.get(NOTICES).unwrap()).unwrap();
        for (name, is_linked) in
            [("rayon-core", true), ("libc", true), ("windows-sys", true), ("cbindgen", false), ("syn", false)]
        {
            assert_eq!(notices.contains(&format!("| {name} v")), is_linked, "{name}");
        }
        assert!(notices.contains("Permission is hereby granted"));
    }

    #[test]
    fn a_crate_with_no_licence_file_stops_the_release() {
        let error = notice_texts("bare", "MIT", tempfile::tempdir().unwrap().path()).unwrap_err();
        assert!(error.to_string().starts_with("the crate bare has no licence file"), "{error}");
    }
}
