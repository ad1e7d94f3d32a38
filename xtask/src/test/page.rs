//! The checks of the inspector's page.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use super::Report;
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, Profile, cargo};

fn folder() -> PathBuf {
    workspace::root().join("tests").join("page")
}

pub(super) fn lint(tools: &Tools, report: &mut Report) {
    for (name, script, arguments) in [
        ("Biome", "@biomejs/biome/bin/biome", ["ci", "--error-on-warnings"]),
        ("tsc --checkJs", "typescript/bin/tsc", ["--project", "tests/page"]),
    ] {
        let script = folder().join("node_modules").join(script);
        report.check(name, || tools.node(&folder())?.command().arg(script).args(arguments).run());
    }
}

pub(super) fn test(tools: &Tools, report: &mut Report) {
    report.check("The inspector's page in Chromium", || {
        let (mut node, chromium) = (tools.node(&folder())?.command(), tools.chromium()?);
        cargo().args(["build", "--workspace", "--example", "inspected", "--bin", "tickstone"]).run()?;
        let program = |name: &str| Profile::Debug.native_folder().join(format!("{name}{EXE_SUFFIX}"));
        let pictures = workspace::target().join("page");
        workspace::reset_folder(&pictures)?;
        node.env("TICKSTONE_CHROMIUM", chromium).env("TICKSTONE_PICTURES", pictures);
        node.env("TICKSTONE_GAME", program("examples/inspected")).env("TICKSTONE_TOOL", program("tickstone"));
        node.args(["--test", "--test-reporter=spec"]).arg(folder().join("page.test.js")).run()
    });
}
