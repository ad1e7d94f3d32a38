//! `cargo xtask`: the one entry point for building, testing and running Tickstone.
//!
//! `tools` finds or installs the .NET, Mono and C++ tools; `workspace` and `csharp` build the project with
//! them; `test`, `run` and `dist` are the commands. Builds and installs print to standard error, so standard
//! output belongs to the program that was asked for.

mod csharp;
mod dist;
mod process;
mod run;
mod test;
mod tools;
mod unity_package;
mod workspace;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::process::CommandExt;
use crate::tools::Tools;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo [NAME] [ARGS...]   Build and run examples/NAME (default: arena)
  test [PART...]          Run the checks, or only these parts: lint, rust, page, cpp, csharp, package
  test --all              Also run the slow part, dist: build every package and use it
  dist [OPTIONS]          Write the packages for every platform into dist/ (see dist --help)
  bench NAME [ARGS...]    Run one benchmark and write target/bench/NAME.json
  generate                Rewrite include/tickstone.h and the P/Invoke declarations, and add to api/
  exec COMMAND [ARGS...]  Run a command with dotnet, mono and their settings in its environment

Missing tools are installed into the folder that TICKSTONE_TOOLS names (default: the user's cache).";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    dispatch(&arguments).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn dispatch(arguments: &[OsString]) -> Result<ExitCode> {
    let Some((command, rest)) = arguments.split_first() else { bail!("name a command\n\n{USAGE}") };
    match command.to_string_lossy().as_ref() {
        "demo" => run::demo(&Tools::new()?, rest),
        "test" => test::run(&Tools::new()?, rest),
        "dist" => dist::run(&Tools::new()?, rest),
        "bench" => run::bench(&Tools::new()?, rest),
        "exec" => run::exec(&Tools::new()?, rest),
        "generate" => generate(),
        "help" | "--help" | "-h" => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        other => bail!("there is no command `{other}`\n\n{USAGE}"),
    }
}

/// The test that finds stale generated files also knows how to rewrite them.
fn generate() -> Result<ExitCode> {
    workspace::cargo().args(["test", "--quiet", "--test", "project"]).env("TICKSTONE_BLESS", "1").run()?;
    Ok(ExitCode::SUCCESS)
}
