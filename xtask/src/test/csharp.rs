//! The checks of the C# code: on .NET, on Mono, and as near to Unity as one gets without it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Report;
use crate::csharp::{self, Runtime};
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, Profile};

const LIBRARY: &str = "Tickstone";
const LIBRARY_ASSEMBLY: &str = "Tickstone.Runtime";
const RUNNER: &str = "Tickstone.TestRunner";
const GENERATOR: &str = "Tickstone.Generator";
/// The end-to-end program.
const AOT_CHECK: &str = "Tickstone.AotCheck";

pub(super) fn lint(tools: &Tools, report: &mut Report) {
    report.check("dotnet format", || {
        // Without a built generator, the formatter would judge code that lacks its generated half.
        build_all(tools)?;
        let mut format = csharp::sdk(tools)?;
        format.envs(tools.nunit().environment()).env("Configuration", "Release");
        format.arg("format").arg(csharp::solution()?).args(["--verify-no-changes", "--no-restore"]).run()
    });
}

pub(super) fn test(tools: &Tools, report: &mut Report) {
    if !report.check("C# build and analyzers", || build_all(tools)) {
        report.skip("C# tests", "they were not built");
        return;
    }
    for runtime in [Runtime::Dotnet, Runtime::Mono] {
        report.check(&format!("C# tests on {}", runtime.name()), || run_suites(tools, runtime));
    }

    // It fails by itself if an answer is not the one that it expects.
    report.check("The lobby demo", || {
        let lobby = csharp::output(&workspace::root().join("examples/lobby/Lobby.csproj"), "net10.0");
        Runtime::Dotnet.command(tools, &lobby)?.read().map(drop)
    });

    report.check("Unity package for each platform", || super::unity::compile_package(tools));

    const AOT: &str = "End-to-end program under Mono full AOT";
    let folder = workspace::target().join("csharp").join("unity");
    if !report.check("Bindings and generator under Roslyn 4.3", || compile_as_unity(tools, &folder)) {
        report.skip(AOT, "it was not built");
    } else if cfg!(windows) {
        report.skip(AOT, "Mono cannot link ahead-of-time code on Windows without further tools");
    } else {
        report.check(AOT, || run_without_jit(tools, &folder));
    }
}

fn build_all(tools: &Tools) -> Result<()> {
    let mut build = csharp::build_command(tools, &csharp::solution()?, Profile::Debug)?;
    build.envs(tools.nunit().environment()).arg("-warnaserror").run()
}

/// Runs every `*.Tests` project. .NET can load them all, and Mono those that target .NET Standard.
fn run_suites(tools: &Tools, runtime: Runtime) -> Result<()> {
    let runner = csharp::output(&project(RUNNER), runtime.framework());
    let mut failed = Vec::new();
    for suite in csharp::projects().iter().filter(|path| workspace::stem(path).ends_with(".Tests")) {
        let Some(target) = [runtime, Runtime::Mono].into_iter().find(|&it| csharp::targets(suite, it)) else {
            continue;
        };
        eprintln!("-- {}", workspace::stem(suite));
        let mut command = runtime.command(tools, &runner)?;
        command.current_dir(workspace::root()).arg(csharp::output(suite, target.framework()));
        failed.extend(command.run().err().map(|error| format!("{error:#}")));
    }
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}

/// Compiles the bindings from source, and then a user's program without `unsafe`, as Unity does.
fn compile_as_unity(tools: &Tools, folder: &Path) -> Result<()> {
    let compiler = tools.unity_compiler()?;
    workspace::reset_folder(folder)?;
    let generator = csharp::output(&project(GENERATOR), "netstandard2.0");
    let compile = |name: &str, assembly: &str| {
        let mut command = compiler.command();
        command.current_dir(folder).arg(format!("-out:{assembly}.dll"));
        command.arg(format!("-analyzer:{}", generator.display()));
        command.args(workspace::files(&project_folder(name), "cs"));
        command
    };
    compile(LIBRARY, LIBRARY_ASSEMBLY).args(["-target:library", "-unsafe"]).run()?;
    compile(AOT_CHECK, AOT_CHECK).args(["-target:exe", &format!("-reference:{LIBRARY_ASSEMBLY}.dll")]).run()
}

fn run_without_jit(tools: &Tools, folder: &Path) -> Result<()> {
    let (mono, libraries) = (tools.mono()?, tools.mono_aot_libraries()?);
    let assembly = |name: &str| folder.join(format!("{name}.dll"));
    mono.compile_ahead(&assembly(LIBRARY_ASSEMBLY), &libraries)?;
    mono.compile_ahead(&assembly(AOT_CHECK), &libraries)?;
    workspace::copy_into(&Profile::Debug.native_library(), folder)?;
    mono.command().env("MONO_PATH", libraries).arg("--full-aot").arg(assembly(AOT_CHECK)).run()
}

fn project_folder(name: &str) -> PathBuf {
    workspace::root().join("bindings").join("csharp").join(name)
}

fn project(name: &str) -> PathBuf {
    project_folder(name).join(format!("{name}.csproj"))
}
