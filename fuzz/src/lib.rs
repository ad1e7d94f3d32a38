//! Feeds arbitrary bytes to each parser, and then uses what it accepted. A panic, a hang or a huge allocation is a finding.
//!
//! Checksums are mended first, since they stop accidents and not forgeries.

pub mod abi;
mod files;
mod game;
#[path = "../../tests/common/hex.rs"]
mod hex;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/net/support.rs"]
mod network;
#[cfg(fuzzing)]
mod packets;

/// One way into the library.
#[derive(Clone, Copy)]
pub struct Target {
    /// What `TICKSTONE_FUZZ` calls it.
    pub name: &'static str,
    /// Returns whether the library accepted the input.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that it accepts.
    pub samples: fn() -> Vec<Vec<u8>>,
}

/// Packets can be changed inside their encryption only in a build for fuzzing.
pub const TARGETS: [Target; if cfg!(fuzzing) { 9 } else { 7 }] = [
    Target { name: "abi", run: abi::sequence, samples: || vec![(0..=255).collect()] },
    Target { name: "assets", run: files::assets, samples: || vec![game::ASSETS.into()] },
    Target { name: "delta", run: files::delta, samples: files::delta_samples },
    Target { name: "level", run: files::level, samples: || vec![game::level()] },
    Target { name: "navmesh", run: files::navmesh, samples: || vec![game::navmesh()] },
    Target { name: "replay", run: files::replay, samples: files::replay_samples },
    Target { name: "save", run: files::save, samples: || vec![game::SAVE.0.clone()] },
    #[cfg(fuzzing)]
    Target { name: "to-client", run: packets::to_client, samples: || vec![vec![0; 8]] },
    #[cfg(fuzzing)]
    Target { name: "to-server", run: packets::to_server, samples: || vec![vec![0; 8]] },
];
