//! Runs the built tool as a user would.

mod assets;
mod level;
mod nav;
mod replay;
mod token;

use std::path::{Path, PathBuf};
use std::process::Command;

/// An empty folder of the test's own.
fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli").join(name);
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// What the tool printed: its output if it succeeded, and its complaint if not.
fn tickstone(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickstone"));
    command.current_dir(folder).env_remove("TICKSTONE_KEY").args(arguments.split_whitespace());
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}
