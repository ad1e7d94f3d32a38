//! The checks of the Rust code.

use super::Report;
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, cargo};

/// The benchmarks are a workspace of their own, so that their peers stay out of the library's lock file.
const WORKSPACES: [(&str, &str); 2] = [("library", "Cargo.toml"), ("benchmarks", "benches/Cargo.toml")];

pub(super) fn lint(report: &mut Report) {
    for (name, manifest) in WORKSPACES.into_iter().filter(|(_, file)| workspace::root().join(file).exists()) {
        report.check(&format!("rustfmt ({name})"), || {
            cargo().args(["fmt", "--all", "--check", "--manifest-path", manifest]).run()
        });
        report.check(&format!("clippy ({name})"), || {
            let mut clippy = cargo();
            clippy.args(["clippy", "--quiet", "--workspace", "--all-targets", "--manifest-path", manifest]);
            // The peers are default features, and take minutes to build.
            clippy.args((name == "benchmarks").then_some("--no-default-features"));
            clippy.args(["--", "--deny", "warnings"]).run()
        });
    }
}

pub(super) fn test(_: &Tools, report: &mut Report) {
    report.check("Rust tests", || cargo().args(["test", "--quiet", "--workspace", "--no-fail-fast"]).run());
}
