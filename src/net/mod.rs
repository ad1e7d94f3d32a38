//! Servers and clients.
//!
//! A world becomes one with [`World::start_server`] or [`World::start_client`], and from then on does its networking
//! inside its own frames. This module imports `ecs`, `codec` and `snapshot`, and no other knows that it exists.
//!
//! | Part | Owns |
//! |---|---|
//! | [`transport`], `carrier` | Encrypted connections, and how their datagrams travel |
//! | `publisher`, `subscriber` | The two halves of replication, which share `protocol` |
//! | `exchange` | RPCs, cues, input and the clock |
//! | `prediction`, `display` | Rollback, and the poses to draw |
//! | `levels`, `replay` | Levels and recordings |
//! | `server`, `client`, `session` | The order of all that in a frame |
//! | `api` | What a game calls |

mod api;
mod carrier;
mod client;
mod components;
mod display;
mod events;
mod exchange;
mod levels;
mod manifest;
mod options;
mod prediction;
mod protocol;
mod publisher;
mod replay;
mod server;
mod session;
mod subscriber;
mod terms;
mod traffic;
pub mod transport;

pub use api::{InputStatus, NetRole, NetStats};
pub use components::{DisplayPose, Remote, Viewer};
pub use events::NetEvent;
pub use exchange::{InputDesc, RpcCall, RpcCalls, RpcDesc, RpcSenders, RpcTarget};
pub use levels::level_id;
pub use options::{ClientOptions, ServerOptions};
pub use publisher::Visibility;
pub use replay::ReplayInfo;
pub use traffic::FieldTraffic;

use crate::Result;
use crate::ecs::{ComponentId, World};
use crate::snapshot::{InLevel, Owner, Teleport};

pub(crate) fn install(world: &mut World) -> Result<()> {
    assert_eq!(world.register::<Owner>()?, ComponentId::OWNER);
    assert_eq!(world.register::<InLevel>()?, ComponentId::IN_LEVEL);
    assert_eq!(world.register::<Teleport>()?, ComponentId::TELEPORT);
    assert_eq!(world.register::<Viewer>()?, ComponentId::VIEWER);
    assert_eq!(world.register::<Remote>()?, ComponentId::REMOTE);
    assert_eq!(world.register::<DisplayPose>()?, ComponentId::DISPLAY_POSE);
    world.install(session::Network::default());
    Ok(())
}
