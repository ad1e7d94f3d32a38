//! The quick checks of packaging, which need no cross toolchain.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Report;
use super::consumers::{self, User};
use crate::dist::library::Grade;
use crate::dist::managed::Assemblies;
use crate::dist::{self, Platform, notices, unity};
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, Profile};

pub(super) fn lint(tools: &Tools, report: &mut Report) {
    report.check("actionlint", || {
        let workflows = workspace::files(&workspace::root().join(".github/workflows"), "yml");
        Command::new(tools.actionlint()?).args(workflows).run()
    });
    report.check("rustfmt (consumers)", || {
        Command::new("rustfmt")
            .args(["--check", "--edition", "2024"])
            .arg(consumers::source("replicate.rs"))
            .run()
    });
}

/// Makes the Unity package around this machine's development library.
pub(super) fn test(tools: &Tools, report: &mut Report) {
    const LINT: &str = "Unity package lint";
    const RUN: &str = "The Unity tarball under Mono, with a development library";
    let Some(host) = consumers::unity_host() else {
        return report.skip(LINT, consumers::NO_UNITY);
    };
    let packages = dist::work_folder().join("development");
    if report.check(LINT, || pack(tools, host, &packages)) {
        report.check(RUN, || User::new(tools, host, &packages)?.unity_tarball());
    } else {
        report.skip(RUN, "it was not built");
    }
}

fn pack(tools: &Tools, host: Platform, folder: &Path) -> Result<()> {
    workspace::build_native_library(Profile::Debug)?;
    let libraries = [(host, Profile::Debug.native_library())];
    let package = unity::package(&Assemblies::build(tools)?, &libraries, &notices::legal_files()?)?;
    workspace::reset_folder(folder)?;
    unity::write_archives(&package, Grade::Development, folder)
}
