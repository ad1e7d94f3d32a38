//! Modules import only what the table in docs/architecture.md allows, and only modules that stand above them in it.

use std::collections::BTreeSet;

use crate::{path, read, rust_files};

#[test]
fn imports_run_only_downward() {
    let page = read(path("docs/architecture.md"));
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| In `src/`"))
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split('|').map(|cell| cell.trim()).collect()).collect();
    let modules: Vec<_> = rows.iter().map(|row| row[1].trim_matches('`')).collect();

    let folders = std::fs::read_dir(path("src"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|entry| entry.is_dir());
    let folders: BTreeSet<_> =
        folders.map(|folder| folder.file_name().unwrap().to_str().unwrap().to_owned()).collect();
    assert_eq!(folders, modules.iter().map(|&module| module.to_owned()).collect());

    let mut breaches = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let may_import = |other: usize| {
            other == index
                || other < index
                    && (modules[other] == "schema"
                        || row[3] == "Any"
                        || row[3].contains(&format!("`{}`", modules[other])))
        };
        for file in rust_files(&format!("src/{}", modules[index])) {
            let source = read(&file);
            let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let imported =
                (0..modules.len()).filter(|&other| code.contains(&format!("crate::{}", modules[other])));
            breaches.extend(
                imported
                    .filter(|&other| !may_import(other))
                    .map(|other| format!("{} imports {}", file.display(), modules[other])),
            );
        }
    }
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}
