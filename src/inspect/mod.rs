//! The inspector: a debug page that a world serves on loopback, and the JSON interface that it uses.
//!
//! This module may import any other, and none imports it. A request passes through it like this:
//!
//! 1. `http` reads it on a thread of its connection, and `guard` checks its token, `Host` and `Origin`.
//! 2. `routes` answers with a file of the `page`, or from the `history`, or else leaves it in the `mailbox`.
//! 3. At the end of a frame the `driver` empties the mailbox on the game's thread. It only copies what is asked for.
//! 4. The connection's thread turns the copy into JSON and writes it, however long the page takes to read.
//!
//! `entities`, `details` and `scene` read a [`Subject`], which is the world itself or a copy of it at an earlier tick.
//!
//! ```
//! use tickstone::ecs::{World, WorldOptions};
//! use tickstone::inspect::InspectorOptions;
//!
//! let mut world = World::new(WorldOptions::default())?;
//! let url = world.start_inspector(InspectorOptions::default())?;
//! assert!(url.starts_with("http://127.0.0.1:"));
//! world.tick()?;
//! # Ok::<(), tickstone::Error>(())
//! ```

mod details;
mod driver;
mod edit;
mod entities;
mod guard;
mod history;
mod http;
mod mailbox;
mod request;
mod routes;
mod scene;
mod stats;
mod subject;
mod values;

use std::io::Write;
use std::time::Duration;

use self::driver::Driver;
use self::subject::Subject;
use crate::Result;
use crate::ecs::World;
use crate::error::{ensure, error};

/// How an inspector runs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct InspectorOptions {
    /// The TCP port on 127.0.0.1. Zero, the default, takes any that is free.
    pub port: u16,
    /// What the page calls the world.
    pub title: String,
    /// Whether the page may change values.
    pub allow_editing: bool,
    /// Whether the URL is kept off standard error.
    pub quiet: bool,
    /// How far back the page can scrub. The default is 10 seconds, and zero keeps no history.
    pub history: Duration,
    /// The most memory that the history takes. The default is 256 MiB.
    pub history_bytes: usize,
    /// How long after the last request the page counts as closed, which also ends a pause. The default is 5 seconds.
    pub idle_timeout: Duration,
}

impl Default for InspectorOptions {
    fn default() -> Self {
        Self {
            port: 0,
            title: String::new(),
            allow_editing: false,
            quiet: false,
            history: Duration::from_secs(10),
            history_bytes: 256 << 20,
            idle_timeout: Duration::from_secs(5),
        }
    }
}

/// What a world's inspector is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct InspectorStatus<'a> {
    /// The page's address, with its token.
    pub url: &'a str,
    /// Whether a page was open at the end of the last frame.
    pub is_watched: bool,
    /// Whether a page has paused the world, so that frames run no ticks.
    pub is_paused: bool,
}

impl World {
    /// Serves the inspector's page until the world is dropped, and prints and returns its URL. Not during a frame.
    pub fn start_inspector(&mut self, options: InspectorOptions) -> Result<String> {
        self.ensure_between_frames("start the inspector")?;
        ensure!(
            self.module::<Driver>().is_none(),
            InvalidState,
            "this world has an inspector already; stop that first"
        );
        ensure!(!options.idle_timeout.is_zero(), InvalidArgument, "idle_timeout must be more than zero");
        let (is_quiet, driver) = (options.quiet, Driver::start(options)?);
        let url = driver.status().url.to_owned();
        // So that it is the last at the end of a frame, and no packet waits for it.
        self.install_first(driver);
        if !is_quiet {
            // A host may have no standard error.
            _ = writeln!(std::io::stderr(), "Tickstone inspector: {url}");
        }
        Ok(url)
    }

    /// Closes the inspector's port and ends its threads and its pause, if there is one. Not during a frame.
    pub fn stop_inspector(&mut self) -> Result<()> {
        self.ensure_between_frames("stop the inspector")?;
        if self.uninstall::<Driver>().is_some() {
            self.frame.profile = None;
        }
        Ok(())
    }

    /// Answers the page now, for a host that seldom runs a frame. Each frame does so by itself.
    pub fn poll_inspector(&mut self) -> Result<()> {
        self.ensure_between_frames("answer the inspector")?;
        self.with_module(|driver: &mut Driver, world| driver.serve(world, Duration::MAX))
            .ok_or_else(|| error!(InvalidState, "this world has no inspector; start one first"))
    }

    /// What the inspector is doing, if the world has one.
    pub fn inspector(&self) -> Option<InspectorStatus<'_>> {
        self.module::<Driver>().map(Driver::status)
    }
}
