//! Which files of the repository make up the Unity package, and where each one goes in it.

use std::path::{Path, PathBuf};

use crate::workspace;

/// The folder of the engine-free assembly. Unity applies a generator to the assembly whose folder holds it.
pub(crate) const CORE: &str = "Runtime/Core";

/// What the package takes from other folders: the folder, the files' extension, and their place.
const SHARED: [(&str, &str, &str); 4] = [
    ("bindings/csharp/Tickstone", "cs", CORE),
    ("examples/bees/Game", "cs", "Samples~/Bees/Game"),
    ("examples/arena/Game", "cs", "Samples~/Arena/Game"),
    ("examples/arena/Game/Assets", "json", "Samples~/Arena/Resources/Arena"),
];

/// Each text file of the package: its source, and its path in the package, with forward slashes.
///
/// The generator, the native libraries, the licences and the `.meta` files are not listed: they are built.
pub(crate) fn sources() -> Vec<(PathBuf, String)> {
    let root = workspace::root();
    let committed = root.join("unity-package");
    let mut files: Vec<_> = workspace::all_files(&committed)
        .into_iter()
        .map(|file| placed(file, &committed, ""))
        // Unity writes these into a package that a project links to, and file managers leave hidden files.
        .filter(|(_, path)| !path.ends_with(".meta") && !path.split('/').any(|part| part.starts_with('.')))
        .collect();
    for (folder, extension, place) in SHARED {
        let folder = root.join(folder);
        let shared = workspace::files(&folder, extension).into_iter();
        files.extend(shared.map(|file| placed(file, &folder, &format!("{place}/"))));
    }
    files.push((root.join("examples/quickstart/Game.cs"), "Samples~/Quickstart/Game/Game.cs".to_owned()));
    files
}

fn placed(file: PathBuf, folder: &Path, prefix: &str) -> (PathBuf, String) {
    let path = format!("{prefix}{}", workspace::relative(&file, folder));
    (file, path)
}
