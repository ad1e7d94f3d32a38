//! PostgreSQL's server, from which the service's tests make clusters of their own.

use std::path::{Path, PathBuf};

use super::Found;
use super::cache::{Cache, variable};
use super::packages::{self, Source};
use crate::workspace;

const SOURCES: [Source; 3] =
    [Source::Apt("postgresql"), Source::Conda("postgresql"), Source::Brew("postgresql@17")];

/// The variable through which the tests find the programs.
pub(crate) const VARIABLE: &str = "TICKSTONE_POSTGRES";

/// The folder of `initdb` and `pg_ctl`.
pub(super) fn find(cache: &Cache) -> Found<PathBuf> {
    packages::provide(cache, "PostgreSQL's server", &SOURCES, |environment| {
        let on_path = packages::programs("initdb", environment).into_iter();
        // Debian and Homebrew keep them off PATH.
        let mut versions = workspace::entries(Path::new("/usr/lib/postgresql"));
        versions
            .extend(["/opt/homebrew", "/usr/local"].map(|root| Path::new(root).join("opt/postgresql@17")));
        let folders =
            variable(VARIABLE).into_iter().chain(on_path.filter_map(|it| Some(it.parent()?.to_owned())));
        folders.chain(versions.iter().map(|it| it.join("bin"))).find(|folder| folder.join("pg_ctl").exists())
    })
}
