//! Compiles the Unity package as Unity would for each platform, against stand-ins for Unity's own assemblies.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::CommandExt;
use crate::tools::Tools;
use crate::{csharp, unity_package, workspace};

const CORE: &str = "Tickstone.Runtime";

struct Platform {
    name: &'static str,
    defines: &'static str,
    /// What the bindings must call the native library.
    library: &'static str,
    /// Only the core differs from an earlier platform.
    core_only: bool,
}

const PLATFORMS: [Platform; 6] = [
    Platform {
        name: "editor",
        defines: "UNITY_EDITOR;UNITY_STANDALONE;ENABLE_UNITY_COLLECTIONS_CHECKS;ENABLE_INPUT_SYSTEM;HAS_INPUT_SYSTEM",
        library: "tickstone",
        core_only: false,
    },
    Platform {
        name: "standalone",
        defines: "UNITY_STANDALONE;ENABLE_MONO",
        library: "tickstone",
        core_only: false,
    },
    Platform { name: "ios", defines: "UNITY_IOS;ENABLE_IL2CPP", library: "__Internal", core_only: false },
    Platform {
        name: "android",
        defines: "UNITY_ANDROID;ENABLE_IL2CPP",
        library: "tickstone",
        core_only: false,
    },
    Platform { name: "editor-ios", defines: "UNITY_EDITOR;UNITY_IOS", library: "tickstone", core_only: true },
    Platform {
        name: "editor-android",
        defines: "UNITY_EDITOR;UNITY_ANDROID",
        library: "tickstone",
        core_only: true,
    },
];

/// An `.asmdef`, and the scripts that belong to it.
struct Assembly {
    name: String,
    folder: String,
    definition: Value,
    scripts: Vec<PathBuf>,
}

impl Assembly {
    fn list(&self, key: &str) -> Vec<&str> {
        self.definition[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }
}

/// The C# projects must have been built.
pub(super) fn compile_package(tools: &Tools) -> Result<()> {
    let (assemblies, compiler) = (assemblies()?, tools.unity_compiler()?);
    let nunit = csharp::output(&check_project(), "").with_file_name("nunit.framework.dll");
    let compile = |platform: &Platform| {
        compile_for(platform, &assemblies, &nunit, || compiler.command())
            .with_context(|| format!("for {}", platform.name))
    };
    thread::scope(|scope| {
        let runs = PLATFORMS.each_ref().map(|platform| scope.spawn(|| compile(platform)));
        runs.into_iter()
            .try_for_each(|run| run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn check_project() -> PathBuf {
    workspace::root().join("bindings/csharp/Tickstone.UnityCheck/Tickstone.UnityCheck.csproj")
}

/// In an order in which each comes after those that it references.
fn assemblies() -> Result<Vec<Assembly>> {
    let sources = unity_package::sources();
    let mut found = Vec::new();
    for (file, path) in sources.iter().filter(|(_, path)| path.ends_with(".asmdef")) {
        let definition: Value = serde_json::from_slice(&fs::read(file)?).with_context(|| path.clone())?;
        let name = definition["name"].as_str().with_context(|| format!("{path} has no name"))?.to_owned();
        let folder = path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
        found.push(Assembly { name, folder, definition, scripts: Vec::new() });
    }
    for (file, path) in sources.iter().filter(|(_, path)| path.ends_with(".cs")) {
        let above = found.iter_mut().filter(|assembly| path.starts_with(&assembly.folder));
        let nearest = above.max_by_key(|assembly| assembly.folder.len());
        nearest.with_context(|| format!("{path} belongs to no assembly"))?.scripts.push(file.clone());
    }
    let mut ordered = Vec::new();
    while !found.is_empty() {
        let waits = |assembly: &Assembly| {
            found.iter().any(|other| assembly.list("references").contains(&&*other.name))
        };
        let ready =
            found.iter().position(|assembly| !waits(assembly)).context("assemblies reference each other")?;
        ordered.push(found.remove(ready));
    }
    Ok(ordered)
}

fn compile_for(
    platform: &Platform,
    assemblies: &[Assembly],
    nunit: &Path,
    compiler: impl Fn() -> std::process::Command,
) -> Result<()> {
    let folder = workspace::target().join("csharp").join("platforms").join(platform.name);
    workspace::reset_folder(&folder)?;
    let compile = |name: &str, references: &[&str]| {
        let mut command = compiler();
        // Unity leaves nullable checks off, so each script must turn them on itself.
        command.current_dir(&folder).args([
            "-target:library",
            "-nullable:disable",
            &format!("-out:{name}.dll"),
        ]);
        command.arg(format!("-define:UNITY_5_3_OR_NEWER;{}", platform.defines));
        command.args(references.iter().map(|name| format!("-reference:{name}.dll")));
        command
    };
    let is_editor = platform.defines.contains("UNITY_EDITOR");
    let engine = &["UnityEngine", "UnityEditor"][..1 + usize::from(is_editor)];
    let packages = &["Unity.InputSystem"][..usize::from(platform.defines.contains("HAS_INPUT_SYSTEM"))];
    for (index, name) in engine.iter().chain(packages).enumerate().filter(|_| !platform.core_only) {
        let source = check_project().with_file_name("StandIns").join(format!("{name}.cs"));
        compile(name, &engine[..index.min(1)]).arg("-unsafe").arg(source).read()?;
    }

    let generator = workspace::root().join("bindings/csharp/Tickstone.Generator/Tickstone.Generator.csproj");
    for assembly in assemblies.iter().filter(|assembly| assembly.name == CORE || !platform.core_only) {
        if !is_editor && assembly.list("includePlatforms") == ["Editor"] {
            continue;
        }
        // Unity passes over a reference to an assembly that the project lacks.
        let mut references = assembly.list("references");
        references.retain(|name| folder.join(format!("{name}.dll")).exists());
        references.extend(engine.iter().filter(|_| assembly.definition["noEngineReferences"] != true));
        let mut command = compile(&assembly.name, &references);
        command.arg(format!("-analyzer:{}", csharp::output(&generator, "").display()));
        command.args((assembly.definition["allowUnsafeCode"] == true).then_some("-unsafe"));
        if assembly.list("precompiledReferences").contains(&"nunit.framework.dll") {
            command.arg(format!("-reference:{}", nunit.display()));
        }
        command.args(&assembly.scripts).read().with_context(|| assembly.name.clone())?;
    }

    // A library's name is a terminated string in the metadata.
    let core = fs::read(folder.join(format!("{CORE}.dll")))?;
    let names = |library: &str| {
        core.windows(library.len() + 1).any(|bytes| bytes.strip_suffix(&[0]) == Some(library.as_bytes()))
    };
    let found = ["tickstone", "__Internal"].map(|library| names(library).then_some(library));
    ensure!(found.iter().flatten().eq([&platform.library]), "the bindings import from {found:?}");
    Ok(())
}
