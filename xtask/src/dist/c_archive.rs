//! A platform's archive for C and C++: an installation prefix that works wherever it is unpacked.

use std::path::Path;

use anyhow::Result;

use super::binaries::{Binaries, MSVC_STATIC_LIBRARY, STATIC_LIBRARY};
use super::{Bundle, Platform, VERSION, template};
use crate::workspace;

/// The folder that the archive unpacks to.
pub(crate) fn folder_name(platform: Platform) -> String {
    format!("tickstone-{VERSION}-{}", platform.name())
}

pub(crate) fn file_name(platform: Platform) -> String {
    format!("{}.{}", folder_name(platform), if platform == Platform::Windows { "zip" } else { "tar.gz" })
}

pub(super) fn write(binaries: &Binaries, legal: &Bundle, output: &Path) -> Result<()> {
    let platform = binaries.platform;
    let mut files = binaries.installed()?;
    files.add_folder("include", &workspace::root().join("include"))?;
    files.add_all(legal)?;

    let is_msvc = files.get(&format!("lib/{MSVC_STATIC_LIBRARY}")).is_some();
    let shared = if platform == Platform::Ios { String::new() } else { platform.library_path() };
    let values = [
        ("PLATFORM", platform.name()),
        ("SHARED", &shared),
        ("STATIC", if is_msvc { MSVC_STATIC_LIBRARY } else { STATIC_LIBRARY }),
        ("SYSTEM_LIBRARIES", &binaries.system_libraries()?),
    ];
    for (name, place) in [
        ("README.md", ""),
        ("tickstone-config.cmake", "lib/cmake/tickstone/"),
        ("tickstone-config-version.cmake", "lib/cmake/tickstone/"),
        ("tickstone.pc", "lib/pkgconfig/"),
        ("tickstone-static.pc", "lib/pkgconfig/"),
    ] {
        files.add(&format!("{place}{name}"), template(&format!("c/{name}"), &values)?)?;
    }
    files.inside(&folder_name(platform)).write_archive(&output.join(file_name(platform)))
}
