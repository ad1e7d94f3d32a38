//! The NuGet package: the runtime, the generator and a native library for each runtime identifier.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::managed::Assemblies;
use super::{Bundle, Platform, VERSION, template, work_folder};
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace;

pub(super) fn file_name() -> String {
    format!("Tickstone.{VERSION}.nupkg")
}

/// iOS links statically, for which the bindings have to be compiled with another library name.
fn runtime_identifier(platform: Platform) -> Option<&'static str> {
    match platform {
        Platform::LinuxX64 | Platform::LinuxArm64 | Platform::Android => Some(platform.name()),
        Platform::Windows => Some("win-x64"),
        Platform::Macos => Some("osx"),
        Platform::Ios => None,
    }
}

/// Returns false if there is no library that it could hold.
pub(super) fn pack(
    tools: &Tools,
    assemblies: &Assemblies,
    libraries: &[(Platform, PathBuf)],
    legal: &Bundle,
    output: &Path,
) -> Result<bool> {
    let mut files = Bundle::default();
    for (platform, file) in libraries {
        if let Some(runtime) = runtime_identifier(*platform) {
            files.add_file(&format!("runtimes/{runtime}/native/{}", platform.library()), file)?;
        }
    }
    if files.files().next().is_none() {
        return Ok(false);
    }
    files.add_file("lib/netstandard2.1/Tickstone.Runtime.dll", &assemblies.runtime)?;
    files.add_file("lib/netstandard2.1/Tickstone.Runtime.xml", &assemblies.runtime.with_extension("xml"))?;
    files.add_file("analyzers/dotnet/cs/Tickstone.Generator.dll", &assemblies.generator)?;
    // NuGet would write the spaces in a name as %20.
    files.add_all(&legal.select(|path| Some(path.replace(' ', "-"))))?;
    files.add("README.md", template("nuget/README.md", &[])?)?;
    // With no list of files in it, the specification takes all that are beside it.
    files.add("Tickstone.nuspec", template("nuget/Tickstone.nuspec", &[])?)?;

    let folder = work_folder().join("nuget");
    workspace::reset_folder(&folder)?;
    files.write_folder(&folder)?;
    let mut pack = tools.dotnet()?.command();
    pack.current_dir(&folder).args(["pack", "Tickstone.nuspec", "--output"]).arg(output).read()?;
    Ok(true)
}
