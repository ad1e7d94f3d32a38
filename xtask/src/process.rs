//! Running other programs, with errors that show the command.

use std::io::{self, Seek, Write};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

/// How much of a long command line an error repeats.
const SHOWN_ARGUMENTS: usize = 8;

pub(crate) trait CommandExt {
    /// Runs a build step, with all of its output on standard error.
    fn run(&mut self) -> Result<()>;

    /// Runs silently and returns standard output. The error of a failed command holds all that it printed.
    fn read(&mut self) -> Result<String>;

    /// As `read`, with this text on standard input.
    fn read_after(&mut self, input: &str) -> Result<String>;

    /// Runs a program that the user asked for, on our own streams, and returns its exit code.
    fn hand_over(&mut self) -> Result<ExitCode>;
}

impl CommandExt for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.stdout(io::stderr()).status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", describe(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        capture(self.stdin(Stdio::null()))
    }

    fn read_after(&mut self, input: &str) -> Result<String> {
        // A file, unlike a pipe, cannot fill up while the program waits for us to read.
        let mut file = tempfile::tempfile().context("cannot create a temporary file")?;
        file.write_all(input.as_bytes())?;
        file.rewind()?;
        capture(self.stdin(file))
    }

    fn hand_over(&mut self) -> Result<ExitCode> {
        let status = self.status().with_context(|| cannot_start(self))?;
        let code = status.code().with_context(|| format!("`{}` was stopped ({status})", describe(self)))?;
        Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
    }
}

fn capture(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| cannot_start(command))?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(
        output.status.success(),
        "`{}` failed ({})\n{}",
        describe(command),
        output.status,
        (printed + &String::from_utf8_lossy(&output.stderr)).trim()
    );
    Ok(printed)
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().display())
}

fn describe(command: &Command) -> String {
    let mut words = vec![command.get_program().to_string_lossy()];
    words.extend(command.get_args().take(SHOWN_ARGUMENTS).map(|argument| argument.to_string_lossy()));
    if command.get_args().len() > SHOWN_ARGUMENTS {
        words.push("...".into());
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_command_is_reported_with_its_arguments_and_output() {
        let error = Command::new(env!("CARGO")).arg("--no-such-flag").read().unwrap_err().to_string();
        assert!(error.contains("--no-such-flag` failed"), "{error}");
        assert!(error.contains("unexpected argument"), "{error}");
    }

    #[test]
    fn an_absent_program_is_named() {
        let error = Command::new("tickstone-no-such-program").run().unwrap_err();
        assert_eq!(error.to_string(), "cannot start `tickstone-no-such-program`");
    }
}
