//! The checks of the Rust code.

use super::Report;
use crate::process::CommandExt;
use crate::tools::{POSTGRES_VARIABLE, Tools};
use crate::workspace::{self, SERVER_FEATURES, cargo};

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
            clippy.arg(if name == "benchmarks" { "--no-default-features" } else { SERVER_FEATURES });
            clippy.args(["--", "--deny", "warnings"]).run()
        });
    }
}

pub(super) fn test(tools: &Tools, report: &mut Report) {
    const POSTGRES: &str = "PostgreSQL for the service's tests";
    let mut tests = cargo();
    tests.args(["test", "--quiet", "--workspace", "--no-fail-fast"]);
    if cfg!(windows) {
        report.skip(POSTGRES, "they start their clusters only on Unix");
    } else {
        report.check(POSTGRES, || {
            tests.env(POSTGRES_VARIABLE, tools.postgres()?).arg(SERVER_FEATURES);
            Ok(())
        });
    }
    report.check("Rust tests", || tests.run());
}
