//! Game AI: behaviour trees that sleep until something happens, and utility choices inside them.
//!
//! `assets` declares what designers write, and `compile` turns each tree into a flat `program` while a set loads. An
//! entity with a [`Brain`] gets a `memory` of a few words, and keeps its keys in a buffer. Those
//! are all the state: `brains` only indexes who is awake and who waits for which tick, and is rebuilt after a restore.
//!
//! After the systems of each tick, `senses` refreshes mirrored keys, and `turn` goes round: it has `run` take each
//! waking brain down its active path, gives the host one batch of the calls that arose, and `answers` wakes those
//! that were answered. Only a server or an offline world thinks.
//! This module imports `asset`, `ability`, `nav` and `physics`.
//!
//! ```
//! use tickstone::ai::{AiCallKind, AiNode, AiStatus, BehaviourTree, Brain};
//! use tickstone::asset::AssetTypes;
//! use tickstone::ecs::{World, WorldOptions};
//!
//! tickstone::asset_types! {
//!     pub object Bark: AiNode { times: i32 }
//! }
//!
//! let file = r#"{"$type": "BehaviourTree", "name": "dog", "Keys": {"alarmed": "Bool", "barks": "Int"},
//!     "Root": {"$type": "Selector", "Children": [
//!         {"$type": "Condition", "If": "alarmed", "Aborts": "Both", "Child": {"$type": "Bark", "Times": 3}},
//!         {"$type": "Idle"}]}}"#;
//! let mut world = World::new(WorldOptions::default())?;
//! world.set_assets(AssetTypes::new().add::<Bark>()?.load_memory([("dog.json", file)])?)?;
//! world.on_ai_action(|world, bark: &Bark, call| {
//!     if call.kind == AiCallKind::Start {
//!         world.set_key(call.entity, "barks", bark.times)?;
//!     }
//!     Ok(AiStatus::Waiting)
//! })?;
//!
//! let dog = world.spawn((Brain::new(world.assets().named::<BehaviourTree>("dog")?.id),))?;
//! world.tick()?;
//! world.set_key(dog, "alarmed", true)?;
//! world.tick()?;
//! assert_eq!(world.key(dog, "barks")?, 3.into());
//! # Ok::<(), tickstone::Error>(())
//! ```

mod answers;
mod assets;
mod blackboard;
mod brains;
mod calls;
mod compile;
mod memory;
mod program;
mod run;
mod senses;
mod trace;
mod turn;

pub use assets::{AiCondition, AiInput, AiNode, AiValue, BehaviourTree, KeyType};
pub use blackboard::KeyValue;
pub use brains::{AiStats, Brain};
pub use calls::{AiAnswer, AiCall, AiCallKind, AiRun, AiStatus};
pub use trace::{AiTrace, AiTraceKind, AiTraceLine};

use crate::Result;
use crate::asset::AssetTypes;
use crate::ecs::World;

/// Brains take their turn before the modules that carry out their orders, so this comes before those are installed.
pub(crate) fn install(world: &mut World) {
    world.install(turn::Turn::default());
}

/// Adds the components, after those whose ids are fixed.
pub(crate) fn register(world: &mut World) -> Result<()> {
    let brains = brains::Brains::new(world)?;
    world.install(brains);
    Ok(())
}

pub(crate) fn add_types(types: &mut AssetTypes) -> Result<()> {
    types.add::<BehaviourTree>()?.compile(compile::library);
    Ok(())
}
