//! The inspector's JSON interface, over real connections to worlds that the tests run. tests/page has the browser's side.
#![cfg(all(feature = "inspect", feature = "nav", feature = "physics"))]

mod access;
mod editing;
mod game;
mod reading;
mod replays;
mod support;
mod time;
