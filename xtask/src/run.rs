//! The commands that start a program for the user: `demo`, `bench` and `exec`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};

use crate::csharp::{self, Runtime};
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace::{self, Profile};

const DEFAULT_DEMO: &str = "arena";

/// Runs in the user's own folder, so that relative paths mean what they typed.
pub(crate) fn demo(tools: &Tools, arguments: &[OsString]) -> Result<ExitCode> {
    let (name, arguments) = split_demo_name(arguments);
    let Some(project) = example(&name) else {
        let names: Vec<_> = examples().into_iter().map(|(name, _)| name).collect();
        bail!("there is no demo `{name}`; name one of these before its arguments: {}", names.join(", "));
    };
    let names_postgres =
        |it: &OsString| ["postgres://", "postgresql://"].iter().any(|url| it.to_string_lossy().contains(url));
    let native = if arguments.iter().any(names_postgres) { Profile::Server } else { Profile::Release };
    csharp::release_program(tools, &project, Runtime::Dotnet, native)?.args(arguments).hand_over()
}

fn split_demo_name(arguments: &[OsString]) -> (String, &[OsString]) {
    match arguments.split_first() {
        Some((name, rest)) if !name.as_encoded_bytes().starts_with(b"-") => {
            (name.to_string_lossy().into_owned(), rest)
        }
        _ => (DEFAULT_DEMO.to_owned(), arguments),
    }
}

/// Each folder of examples/ that has a C# project directly in it: its name and that project.
fn examples() -> Vec<(String, PathBuf)> {
    let with_project = |folder: PathBuf| {
        let project = workspace::entries(&folder).into_iter().find(|f| workspace::has_extension(f, "csproj"));
        Some((workspace::stem(&folder), project?))
    };
    workspace::entries(&workspace::root().join("examples")).into_iter().filter_map(with_project).collect()
}

fn example(name: &str) -> Option<PathBuf> {
    examples().into_iter().find_map(|(found, project)| (found == name).then_some(project))
}

/// A benchmark is a binary of benches/, or the example of that name run with `--bench`.
pub(crate) fn bench(tools: &Tools, arguments: &[OsString]) -> Result<ExitCode> {
    let (name, arguments) = arguments.split_first().context("name a benchmark: cargo xtask bench NAME")?;
    let root = workspace::root();
    workspace::create_folder(&root.join("target").join("bench"))?;

    let Some(project) = example(&name.to_string_lossy()) else {
        let mut cargo = workspace::cargo();
        cargo.args(["run", "--release", "--manifest-path", "benches/Cargo.toml", "--bin"]).arg(name);
        return cargo.arg("--").args(arguments).hand_over();
    };
    let mut outcome = ExitCode::SUCCESS;
    for runtime in [Runtime::Dotnet, Runtime::Mono] {
        let mut program = csharp::release_program(tools, &project, runtime, Profile::Release)?;
        let code = program.current_dir(&root).arg("--bench").args(arguments).hand_over()?;
        if code != ExitCode::SUCCESS {
            outcome = code;
        }
    }
    Ok(outcome)
}

/// Only .NET is required: the command may have no use for the tools that the tests need.
pub(crate) fn exec(tools: &Tools, arguments: &[OsString]) -> Result<ExitCode> {
    let (program, arguments) = arguments.split_first().context("name a command: cargo xtask exec COMMAND")?;
    let sdk = csharp::sdk(tools)?;
    let mut folders = vec![tools.dotnet()?.folder().to_owned()];
    match tools.mono() {
        Ok(mono) => folders.push(mono.folder().to_owned()),
        Err(error) => eprintln!("note: {error:#}"),
    }
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let path = env::join_paths(folders)?;
    let found = which::which_in(program, Some(&path), env::current_dir()?)
        .with_context(|| format!("cannot find `{}`", program.display()))?;

    let mut command = Command::new(found);
    command.envs(sdk.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.envs(tools.nunit().environment()).env("PATH", path).args(arguments).hand_over()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_without_a_name_go_to_the_default_demo() {
        let arguments = ["--json".into()];
        assert_eq!(split_demo_name(&arguments), (DEFAULT_DEMO.to_owned(), &arguments[..]));
        assert_eq!(split_demo_name(&[]).0, DEFAULT_DEMO);
    }

    #[test]
    fn the_first_word_names_the_demo() {
        let arguments = ["bees".into(), "field.png".into()];
        assert_eq!(split_demo_name(&arguments), ("bees".to_owned(), &arguments[1..]));
    }
}
