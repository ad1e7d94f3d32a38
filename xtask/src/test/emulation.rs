//! Runs the shipped libraries of three platforms on Linux for x64: natively, under qemu and under Wine.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::Report;
use super::consumers::{self, User};
use crate::dist::Platform;
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace;

/// Each platform, the name of its check, Zig's name for it, and the instruction sets that it may scan with.
const PLATFORMS: [(Platform, &str, &str, &[&str]); 3] = [
    (Platform::LinuxX64, "on Linux x64", "x86_64-linux-gnu.2.28", &["avx2", "sse2"]),
    (Platform::LinuxArm64, "on arm64 under qemu", "aarch64-linux-gnu.2.28", &["neon"]),
    (Platform::Windows, "with the Windows DLL under Wine", "x86_64-windows-gnu", &["avx2", "sse2"]),
];

pub(super) fn test(tools: &Tools, report: &mut Report, packages: &Path) {
    for (platform, place, target, instruction_sets) in PLATFORMS {
        report.check(&format!("The pinned hash, and a world over UDP, {place}"), || {
            let user = User::new(tools, platform, packages)?;
            let prefix = user.unpack_c_archive()?;
            let build = |source: &Path| build(tools, platform, target, &prefix, source);

            // The scene fails by itself if its hash is not the pinned one.
            let scene = build(&workspace::root().join("tests/cpp/determinism.cpp"))?;
            let printed = emulated(tools, platform, &scene, consumers::start)?;
            let has_simd = instruction_sets.iter().any(|name| printed.contains(name));
            ensure!(has_simd, "the library did not scan with {}", instruction_sets.join(" or "));
            for source in ["tests/cpp/crowd_determinism.cpp", "tests/cpp/physics_determinism.cpp"] {
                emulated(tools, platform, &build(&workspace::root().join(source))?, consumers::start)?;
            }
            emulated(tools, platform, &build(&consumers::source("replicate.cpp"))?, consumers::replicates)
        });
    }
}

/// Links a program to the shared library, and puts it beside that.
fn build(tools: &Tools, platform: Platform, target: &str, prefix: &Path, source: &Path) -> Result<PathBuf> {
    let library = prefix.join(platform.library_path());
    let program = library.with_file_name(workspace::stem(source)).with_extension("exe");
    let mut compiler = tools.zig()?.command();
    compiler
        .args(["c++", "-target", target, "-std=c++17", "-O1", "-I"])
        .arg(prefix.join("include"))
        .arg(source);
    match platform {
        Platform::Windows => compiler.arg(prefix.join("lib/tickstone.dll.lib")),
        _ => compiler.arg(&library).arg("-Wl,-rpath,$ORIGIN"),
    };
    compiler.arg("-o").arg(&program).read()?;
    Ok(program)
}

fn emulated<T>(
    tools: &Tools,
    platform: Platform,
    program: &Path,
    run: fn(&mut Command) -> Result<T>,
) -> Result<T> {
    match platform {
        Platform::LinuxArm64 => run(&mut tools.qemu()?.command(program)),
        Platform::Windows => {
            let wine = tools.wine()?;
            let outcome = run(&mut wine.command(program));
            wine.wait_for_server()?;
            outcome
        }
        _ => run(&mut Command::new(program)),
    }
}
