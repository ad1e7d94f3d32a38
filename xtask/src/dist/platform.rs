//! The platforms that the library is shipped for.

use anyhow::{Context, Result};

/// The newest glibc that the Linux libraries may need: that of Debian 10 and RHEL 8.
pub(crate) const GLIBC: (u32, u32) = (2, 28);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Platform {
    LinuxX64,
    LinuxArm64,
    Windows,
    Macos,
    Ios,
    Android,
}

/// Which of the service's databases a library has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edition {
    /// None, so that it needs no C compiler, and cannot clash with an app's own SQLite.
    Phone,
    /// SQLite.
    Client,
    /// SQLite and PostgreSQL.
    Server,
}

impl Platform {
    pub(crate) const ALL: [Self; 6] =
        [Self::LinuxX64, Self::LinuxArm64, Self::Windows, Self::Macos, Self::Ios, Self::Android];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::LinuxX64 => "linux-x64",
            Self::LinuxArm64 => "linux-arm64",
            Self::Windows => "windows-x64",
            Self::Macos => "macos",
            Self::Ios => "ios",
            Self::Android => "android-arm64",
        }
    }

    pub(super) fn named(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|platform| platform.name() == name).with_context(|| {
            format!(
                "there is no platform `{name}`; the platforms are {}",
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }

    /// The one that this program runs on.
    pub(crate) fn host() -> Option<Self> {
        match (std::env::consts::OS, std::env::consts::ARCH) {
            ("linux", "x86_64") => Some(Self::LinuxX64),
            ("linux", "aarch64") => Some(Self::LinuxArm64),
            ("windows", "x86_64") => Some(Self::Windows),
            ("macos", _) => Some(Self::Macos),
            _ => None,
        }
    }

    /// Rust's targets for it. Microsoft's linker is only to be had on Windows.
    pub(super) fn targets(self) -> &'static [&'static str] {
        match self {
            Self::LinuxX64 => &["x86_64-unknown-linux-gnu"],
            Self::LinuxArm64 => &["aarch64-unknown-linux-gnu"],
            Self::Windows if cfg!(windows) => &["x86_64-pc-windows-msvc"],
            Self::Windows => &["x86_64-pc-windows-gnu"],
            Self::Macos => &["x86_64-apple-darwin", "aarch64-apple-darwin"],
            Self::Ios => &["aarch64-apple-ios"],
            Self::Android => &["aarch64-linux-android"],
        }
    }

    /// That of the library in its C archive and in the NuGet package.
    pub(super) fn edition(self) -> Edition {
        match self {
            Self::LinuxX64 | Self::LinuxArm64 => Edition::Server,
            Self::Windows | Self::Macos => Edition::Client,
            Self::Ios | Self::Android => Edition::Phone,
        }
    }

    /// Whether Unity gets a client's library of its own.
    pub(super) fn has_two_editions(self) -> bool {
        self.edition() == Edition::Server && super::unity::plugin_path(self).is_some()
    }

    /// The file that C# calls into. Only on iOS is it a static library.
    pub(crate) fn library(self) -> &'static str {
        match self {
            Self::LinuxX64 | Self::LinuxArm64 | Self::Android => "libtickstone.so",
            Self::Windows => "tickstone.dll",
            Self::Macos => "libtickstone.dylib",
            Self::Ios => "libtickstone.a",
        }
    }

    /// Where `library` is installed, below a prefix.
    pub(crate) fn library_path(self) -> String {
        format!("{}/{}", if self == Self::Windows { "bin" } else { "lib" }, self.library())
    }
}
