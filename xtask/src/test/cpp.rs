//! The checks of the C header and the C++ wrapper.

use std::process::Command;
use std::thread;

use anyhow::Result;

use super::Report;
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, Profile};

pub(super) fn lint(tools: &Tools, report: &mut Report) {
    if !workspace::root().join("tests/cpp").exists() {
        return;
    }
    report.check("Cppcheck", || {
        let mut cppcheck = Command::new(tools.cppcheck()?);
        cppcheck.current_dir(workspace::root());
        cppcheck.args(["--quiet", "--error-exitcode=1", "--std=c++17", "--library=googletest"]);
        cppcheck.args(["--enable=warning,performance,portability", "--inline-suppr", "-j", &cores()]);
        cppcheck.args(["-I", "include", "tests/cpp"]).run()
    });
}

pub(super) fn test(tools: &Tools, report: &mut Report) {
    if !workspace::root().join("tests/cpp").exists() {
        return;
    }
    report.check("C99 and C++17 tests", || build_and_run(tools));
}

fn build_and_run(tools: &Tools) -> Result<()> {
    let cmake = tools.cmake()?;
    workspace::build_native_library(Profile::Debug)?;
    // On Windows a debug build would need a GoogleTest built for the debug C runtime.
    let configuration = if cfg!(windows) { Profile::Release } else { Profile::Debug }.configuration();
    let folder = workspace::target().join("cpp");

    let mut configure = cmake.command();
    configure.arg("-S").arg(workspace::root().join("tests/cpp")).arg("-B").arg(&folder);
    configure.arg(format!("-DCMAKE_BUILD_TYPE={configuration}"));
    configure.arg(format!("-DTICKSTONE_LIBRARY={}", Profile::Debug.native_library().display())).read()?;

    let mut build = cmake.command();
    build.arg("--build").arg(&folder).args(["--config", configuration, "--parallel", &cores()]);
    build.args(["--target", "check"]).run()
}

fn cores() -> String {
    thread::available_parallelism().map_or(1, usize::from).to_string()
}
