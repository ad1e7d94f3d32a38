//! `tickstone replay`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use tickstone::net::ReplayInfo;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Check a replay and describe it
    Info {
        /// The replay
        file: PathBuf,
    },
}

pub(crate) fn run(Arguments { action: Action::Info { file } }: Arguments) -> Result<String> {
    let bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let info = ReplayInfo::read(&bytes).with_context(|| file.display().to_string())?;
    let seconds = (info.last_tick - info.first_tick) as f64 / f64::from(info.tick_rate);
    let state =
        if info.is_complete { "complete" } else { "cut short or damaged; it plays up to its last tick" };
    let rows = [
        ("format", format!("version {}, {} bytes, {state}", info.version, bytes.len())),
        ("game version", info.game_version.to_string()),
        (
            "length",
            format!(
                "{seconds:.1} s: ticks {} to {} at {} Hz",
                info.first_tick, info.last_tick, info.tick_rate
            ),
        ),
        ("snapshots", format!("{}, at a send interval of {}", info.snapshots, info.send_interval)),
        ("RPCs and cues", info.calls.to_string()),
        // The names come from the file, and must not reach a terminal as control codes.
        ("replicators", info.replicators.join(", ").escape_debug().to_string()),
    ];
    Ok(rows.map(|(name, value)| format!("{name:<14}{value}")).join("\n"))
}
