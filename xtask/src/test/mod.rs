//! `cargo xtask test`: runs the checks of the chosen parts, goes on after a failure, and ends with a summary.
//!
//! Each language's file holds its checks. They get their tools from `Tools` and write only build output.

mod consumers;
mod cpp;
mod csharp;
mod dist;
mod emulation;
mod package;
mod page;
mod report;
mod rust;
mod unity;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};

use self::report::Report;
use crate::tools::Tools;

type Part = fn(&Tools, &mut Report);

const PARTS: &[(&str, Part)] = &[
    ("lint", lint),
    ("rust", rust::test),
    ("page", page::test),
    ("cpp", cpp::test),
    ("csharp", csharp::test),
    ("package", package::test),
    (SLOW_PART, dist::test),
];

/// It runs only when it is named, or with `--all`.
const SLOW_PART: &str = "dist";
const ALL: &str = "--all";

pub(crate) fn run(tools: &Tools, chosen: &[OsString]) -> Result<ExitCode> {
    if let Some(unknown) =
        chosen.iter().find(|&name| name != ALL && PARTS.iter().all(|(part, _)| name != part))
    {
        let names = PARTS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        bail!("there is no part `{}`; the parts are {names}, and {ALL} runs them all", unknown.display());
    }
    let under_ci = env::var("CI").is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"));
    let mut report = Report::new(under_ci);
    for &(name, part) in PARTS {
        let by_default = chosen.is_empty() && name != SLOW_PART;
        if by_default || chosen.iter().any(|choice| choice == name || choice == ALL) {
            part(tools, &mut report);
        }
    }
    print!("\n{report}");
    Ok(if report.failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn lint(tools: &Tools, report: &mut Report) {
    rust::lint(report);
    page::lint(tools, report);
    cpp::lint(tools, report);
    csharp::lint(tools, report);
    package::lint(tools, report);
}
