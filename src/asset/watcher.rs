//! Hot reload.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64;

use super::files::Listing;
use super::{AssetProblems, AssetTypes, Assets, hash};

/// File systems keep times coarsely, so a file that changed this lately may change again and keep its time.
const TIME_STEP: Duration = Duration::from_secs(3);

/// Loads a file or folder again whenever it has changed. It starts no thread: the host polls it.
pub struct AssetWatcher {
    types: AssetTypes,
    path: PathBuf,
    /// The files at the last poll, if their times can be trusted to show a change.
    settled: Option<Listing>,
    /// The hash of what the last poll read, or why it could not.
    last: Option<Result<u64, AssetProblems>>,
}

impl AssetWatcher {
    /// Reads nothing yet: the first poll loads the files.
    pub fn new(types: AssetTypes, path: impl Into<PathBuf>) -> Self {
        Self { types, path: path.into(), settled: None, last: None }
    }

    /// A new set, if the files differ from those of the last poll. A bad edit is reported once and gives no set, so
    /// the old one stays in use. While nothing changes, a poll costs one look at each file's size and time.
    pub fn poll(&mut self) -> Result<Option<Assets>, AssetProblems> {
        let lately = SystemTime::now() - TIME_STEP;
        let listing = Listing::of(&[&self.path]);
        if self.settled.is_some() && listing.as_ref().ok() == self.settled.as_ref() {
            return Ok(None);
        }
        let files = listing.as_ref().map_err(Clone::clone).and_then(Listing::read);
        self.settled = listing.ok().filter(|listing| files.is_ok() && listing.is_older_than(lately));

        let add = |sum, (name, bytes): &(String, Vec<u8>)| hash::step(sum ^ xxh3_64(bytes), name.as_bytes());
        let outcome = files.as_ref().map(|files| files.iter().fold(0, add)).map_err(Clone::clone);
        if self.last.replace(outcome) == self.last {
            return Ok(None);
        }
        self.types.load_memory(files?).map(Some)
    }
}
