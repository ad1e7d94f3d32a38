//! Finding, building and starting the C# projects.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, Profile};

#[derive(Clone, Copy)]
pub(crate) enum Runtime {
    Dotnet,
    Mono,
}

impl Runtime {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dotnet => ".NET",
            Self::Mono => "Mono",
        }
    }

    /// The target framework whose output this runtime runs.
    pub(crate) fn framework(self) -> &'static str {
        match self {
            Self::Dotnet => "net10.0",
            Self::Mono => "netstandard2.1",
        }
    }

    /// A command that runs a built program.
    pub(crate) fn command(self, tools: &Tools, assembly: &Path) -> Result<Command> {
        let is_web = || mentions(&assembly.with_extension("runtimeconfig.json"), "Microsoft.AspNetCore.App");
        let mut command = match self {
            Self::Dotnet if is_web() => tools.aspnet()?.command(),
            Self::Dotnet => tools.dotnet()?.command(),
            Self::Mono => tools.mono()?.command(),
        };
        command.arg(assembly);
        Ok(command)
    }
}

/// Every C# project in the repository.
pub(crate) fn projects() -> Vec<PathBuf> {
    ["bindings", "examples"]
        .iter()
        .flat_map(|folder| workspace::files(&workspace::root().join(folder), "csproj"))
        .collect()
}

/// Writes a solution of every project, so that one MSBuild process serves them all.
pub(crate) fn solution() -> Result<PathBuf> {
    let folder = workspace::target().join("csharp");
    workspace::create_folder(&folder)?;
    let mut text = String::from("<Solution>\n");
    for project in projects() {
        let path = project.to_string_lossy().replace('&', "&amp;").replace('"', "&quot;");
        text += &format!("  <Project Path=\"{path}\" />\n");
    }
    let file = folder.join("Tickstone.slnx");
    workspace::write(&file, &(text + "</Solution>\n"))?;
    Ok(file)
}

/// `dotnet`, with the settings that the projects read.
pub(crate) fn sdk(tools: &Tools) -> Result<Command> {
    let mut command = tools.dotnet()?.command();
    command.current_dir(workspace::root()).envs(tools.references()?.environment());
    Ok(command)
}

/// A command that builds a project or a solution. The native library that it needs is built at once.
///
/// C# is always optimised: tests that count allocations hold only for such code.
pub(crate) fn build_command(tools: &Tools, project: &Path, native: Profile) -> Result<Command> {
    let mut command = sdk(tools)?;
    workspace::build_native_library(native)?;
    command.env("TICKSTONE_NATIVE_DIR", native.native_folder());
    command.arg("build").arg(project).args(["--configuration", "Release"]);
    command.args(["--verbosity", "quiet", "--tl:off"]);
    Ok(command)
}

/// Builds a program against the optimised native library, and returns the command that starts it.
pub(crate) fn release_program(
    tools: &Tools,
    project: &Path,
    runtime: Runtime,
    native: Profile,
) -> Result<Command> {
    let mut build = build_command(tools, project, native)?;
    eprintln!("Building {} for {}", workspace::stem(project), runtime.name());
    build.args(["--framework", runtime.framework()]).read()?;
    runtime.command(tools, &output(project, runtime.framework()))
}

/// The assembly that a project builds for a target framework.
pub(crate) fn output(project: &Path, framework: &str) -> PathBuf {
    let name = workspace::stem(project);
    // The SDK adds the framework to the folder's name only for a project that lists several.
    let several = mentions(project, "<TargetFrameworks>");
    let folder = if several { format!("release_{framework}") } else { "release".to_owned() };
    workspace::root().join("target/dotnet/bin").join(&name).join(folder).join(name + ".dll")
}

pub(crate) fn targets(project: &Path, runtime: Runtime) -> bool {
    mentions(project, runtime.framework())
}

fn mentions(project: &Path, text: &str) -> bool {
    fs::read_to_string(project).is_ok_and(|content| content.contains(text))
}
