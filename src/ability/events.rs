//! What the game is told, and what it may judge.

use bytemuck::{Pod, Zeroable};

use super::NameKey;
use crate::ecs::Entity;
use crate::schema::{AssetId, Vec3, open_enum};

open_enum! {
    /// What an [`AbilityEvent`] tells.
    AbilityEventKind {
        /// The current value of the attribute `name` went from `old` to `value`. `asset` is the effect or ability, if any.
        ATTRIBUTE_CHANGED = 1,
        /// An effect was applied. `value` is its stacks.
        EFFECT_APPLIED = 2,
        /// It was not: the tag `name` forbade it or, without one, it was vetoed or there was no room.
        EFFECT_REFUSED = 3,
        /// A lasting effect was removed or dispelled.
        EFFECT_REMOVED = 4,
        /// It ran out.
        EFFECT_EXPIRED = 5,
        /// An ability was activated. For it and for clips, `entity` is the caster and `other` its target.
        ABILITY_ACTIVATED = 6,
        /// It finished.
        ABILITY_ENDED = 7,
        /// It was cancelled or interrupted.
        ABILITY_CANCELLED = 8,
        /// A projectile from `other` hit a target or a wall at `point`.
        PROJECTILE_HIT = 9,
        /// The signal `name` was raised with `value`.
        SIGNAL = 10,
        /// The entity's motion raised the cue `name`. It comes before `Update`, on every peer that has the entity.
        CUE = 11,
        /// A cue was predicted that the server did not raise.
        CUE_CANCELLED = 12,
        /// A clip of the game's own, whose id is `asset`, started. For clips, `point` is the aim.
        CLIP_STARTED = 13,
        /// It went from `old` to `value` of its length. This comes at least once, in each tick that it runs.
        CLIP_ADVANCED = 14,
        /// It ended.
        CLIP_ENDED = 15,
        /// Its ability was cancelled while it ran.
        CLIP_CANCELLED = 16,
        /// A trigger ran an action of the game's own, whose id is `asset`, on the entity.
        ACTION = 17,
    }
}

impl AbilityEventKind {
    pub(crate) const fn bit(self) -> u32 {
        1u32.wrapping_shl(self.0)
    }
}

/// Something that has happened.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct AbilityEvent {
    /// Whom it happened to. It may have been destroyed since.
    pub entity: Entity,
    /// Who caused it, or null.
    pub other: Entity,
    /// The effect, ability, projectile, clip or action.
    pub asset: AssetId,
    /// What happened, which says what the rest means.
    pub kind: AbilityEventKind,
    /// See [`World::name_of`](crate::ecs::World::name_of).
    pub name: NameKey,
    /// A number.
    pub value: f32,
    /// That number before.
    pub old: f32,
    /// A place or a direction.
    pub point: Vec3,
    /// How many reactions led to it.
    pub depth: u32,
}

impl AbilityEvent {
    pub(super) fn new(kind: AbilityEventKind, entity: Entity, other: Entity, asset: AssetId) -> Self {
        Self { kind, entity, other, asset, ..Self::zeroed() }
    }
}

/// An effect that is about to be applied, or to fire. A judge may change its `amounts`, or veto it.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct EffectHit {
    /// Who receives it.
    pub target: Entity,
    /// Who applies it, or null.
    pub source: Entity,
    /// The effect.
    pub effect: AssetId,
    /// The magnitude of each modifier in order: for one stack, or for all if it is periodic.
    pub amounts: [f32; 4],
    /// The attribute of each modifier, or zero.
    pub attributes: [NameKey; 4],
    /// The level that it was applied at.
    pub level: f32,
    /// The caller's value.
    pub value: f32,
    /// How many reactions led to it.
    pub depth: u32,
    pub(crate) flags: u32,
}

impl EffectHit {
    pub(crate) const PERIODIC: u32 = 1;
    pub(crate) const VETOED: u32 = 2;

    /// Whether it is one firing of a periodic effect.
    pub fn is_periodic(&self) -> bool {
        self.flags & Self::PERIODIC != 0
    }

    /// Keeps it from happening.
    pub fn veto(&mut self) {
        self.flags |= Self::VETOED;
    }

    /// The magnitude of its first modifier of an attribute.
    pub fn amount_mut(&mut self, attribute: &str) -> Option<&mut f32> {
        let key = NameKey::of(attribute);
        self.attributes.iter().position(|&own| own == key).map(|index| &mut self.amounts[index])
    }
}
