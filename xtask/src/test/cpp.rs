//! The checks of the C header and the C++ wrapper.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;
use std::thread;

use anyhow::Result;

use super::Report;
use crate::csharp::{self, Runtime};
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, Profile};

pub(super) fn lint(tools: &Tools, report: &mut Report) {
    report.check("Cppcheck", || {
        let mut cppcheck = Command::new(tools.cppcheck()?);
        cppcheck.current_dir(workspace::root());
        cppcheck.args(["--quiet", "--error-exitcode=1", "--std=c++17", "--library=googletest"]);
        cppcheck.args(["--enable=warning,performance,portability", "--inline-suppr", "-j", &cores()]);
        cppcheck.args(["-I", "include", "tests/cpp", "packaging/consumers"]).run()
    });
}

pub(super) fn test(tools: &Tools, report: &mut Report) {
    const CROSS_PLAY: &str = "A C++ client against a C# server";
    if report.check("C99 and C++17 tests", || build_and_run(tools)) {
        report.check(CROSS_PLAY, || cross_play(tools));
    } else {
        report.skip(CROSS_PLAY, "it was not built");
    }
}

fn cross_play(tools: &Tools) -> Result<()> {
    let server = workspace::root().join("bindings/csharp/Tickstone.CrossPlay/Tickstone.CrossPlay.csproj");
    csharp::build_command(tools, &server, Profile::Debug)?.run()?;
    let mut command =
        Runtime::Dotnet.command(tools, &csharp::output(&server, Runtime::Dotnet.framework()))?;
    command.arg(build_folder().join(format!("cross_play{EXE_SUFFIX}"))).run()
}

fn build_folder() -> PathBuf {
    workspace::target().join("cpp")
}

fn build_and_run(tools: &Tools) -> Result<()> {
    let cmake = tools.cmake()?;
    workspace::build_native_library(Profile::Debug)?;
    // On Windows a debug build would need a GoogleTest built for the debug C runtime.
    let configuration = if cfg!(windows) { Profile::Release } else { Profile::Debug }.configuration();
    let folder = build_folder();

    let mut configure = cmake.command();
    configure.arg("-S").arg(workspace::root().join("tests/cpp")).arg("-B").arg(&folder);
    configure.arg(format!("-DCMAKE_BUILD_TYPE={configuration}"));
    configure.arg(format!("-DTICKSTONE_SANITIZE={}", cfg!(target_os = "linux")));
    configure.arg(format!("-DTICKSTONE_LIBRARY={}", Profile::Debug.native_library().display())).read()?;

    let mut build = cmake.command();
    build.arg("--build").arg(&folder).args(["--config", configuration, "--parallel", &cores()]);
    build.args(["--target", "check"]).run()
}

fn cores() -> String {
    thread::available_parallelism().map_or(1, usize::from).to_string()
}
