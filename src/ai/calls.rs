//! What brains ask of the host, and what it answers.

use super::program::NodeIndex;
use crate::ecs::Entity;
use crate::schema::AssetId;

/// Why the host is called.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum AiCallKind {
    /// An action starts. Answer with a status.
    Start = 1,
    /// An action answered [`AiStatus::Running`] in an earlier tick. Answer with a status.
    Update = 2,
    /// An action that has not ended must stop. Its entity may be gone. It takes no answer.
    Abort = 3,
    /// Answer whether a condition holds, with 1 or 0.
    Condition = 4,
    /// Answer with the value of an input.
    Input = 5,
}

impl AiCallKind {
    pub(super) fn is_question(self) -> bool {
        matches!(self, Self::Condition | Self::Input)
    }
}

/// How an action is getting on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum AiStatus {
    /// It has ended well.
    Success = 1,
    /// It has ended badly.
    Failure = 2,
    /// It goes on, and is called again in the next tick.
    Running = 3,
    /// It goes on without calls, until [`World::finish_ai_action`](crate::ecs::World::finish_ai_action).
    Waiting = 4,
}

impl AiStatus {
    pub(super) fn has_ended(self) -> bool {
        matches!(self, Self::Success | Self::Failure)
    }
}

/// The host's answer to a call.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum AiAnswer {
    /// For an action.
    Status(AiStatus),
    /// For a condition or an input.
    Value(f32),
}

/// One run of an action on one entity. It is plain data, so a component can hold its bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct AiRun(pub u64);

impl AiRun {
    pub(super) fn new(node: NodeIndex, serial: u32) -> Self {
        Self((u64::from(node) + 1) << 32 | u64::from(serial))
    }

    pub(super) fn node(self) -> Option<NodeIndex> {
        (self.0 >> 32).checked_sub(1)?.try_into().ok()
    }

    pub(super) fn serial(self) -> u32 {
        self.0 as u32
    }
}

/// One call of a game's own action, condition or input.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct AiCall {
    /// The entity that thinks.
    pub entity: Entity,
    /// The action, condition or input, among [`World::ai_call_assets`](crate::ecs::World::ai_call_assets).
    pub object: AssetId,
    /// Inside a utility option that has targets, the one that is scored or was chosen. Otherwise null.
    pub target: Entity,
    /// For an action, what tells this run from others.
    pub run: AiRun,
    /// Why it is called.
    pub kind: AiCallKind,
    /// The number of the set of assets that has the object. It grows with each reload.
    pub(crate) asset_set: u32,
    /// Which use of the object it is, among that set's sites.
    pub(crate) site: u32,
    pub(crate) reserved: u32,
}
