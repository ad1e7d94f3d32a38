//! Judging hits, and hearing ability events.

use std::ffi::c_char;

use super::args::{TksText, check_flags, mirrors, one, out, text};
use super::component::TksVec3;
use super::entity::TksEntity;
use super::status::{TksStatus, guard};
use super::world::{TksWorld, with_world};
use crate::ability::{AbilityEvent, AbilityEventKind, EffectHit, Item, NameKey};
use crate::ecs::Entity;

/// A hash of the name of an attribute, tag, cue or signal. Zero is no name.
pub type TksNameKey = u32;

/// The current value of the attribute `name` went from `old` to `value`. `asset` is the effect or ability, if any.
pub const TKS_ON_ATTRIBUTE_CHANGED: u32 = 1;
/// An effect was applied. `value` is its stacks.
pub const TKS_ON_EFFECT_APPLIED: u32 = 2;
/// It was not: the tag `name` forbade it or, without one, it was vetoed or there was no room.
pub const TKS_ON_EFFECT_REFUSED: u32 = 3;
/// A lasting effect was removed or dispelled.
pub const TKS_ON_EFFECT_REMOVED: u32 = 4;
/// It ran out.
pub const TKS_ON_EFFECT_EXPIRED: u32 = 5;
/// An ability was activated. For it and for clips, `entity` is the caster and `other` its target.
pub const TKS_ON_ABILITY_ACTIVATED: u32 = 6;
/// It finished.
pub const TKS_ON_ABILITY_ENDED: u32 = 7;
/// It was cancelled or interrupted.
pub const TKS_ON_ABILITY_CANCELLED: u32 = 8;
/// A projectile from `other` hit a target or a wall at `point`.
pub const TKS_ON_PROJECTILE_HIT: u32 = 9;
/// The signal `name` was raised with `value`.
pub const TKS_ON_SIGNAL: u32 = 10;
/// The entity's motion raised the cue `name`. It comes before `Update`, on every peer that has the entity.
pub const TKS_ON_CUE: u32 = 11;
/// A cue was predicted that the server did not raise.
pub const TKS_ON_CUE_CANCELLED: u32 = 12;
/// A clip of the game's own, whose id is `asset`, started. For clips, `point` is the aim.
pub const TKS_ON_CLIP_STARTED: u32 = 13;
/// It went from `old` to `value` of its length. This comes at least once, in each tick that it runs.
pub const TKS_ON_CLIP_ADVANCED: u32 = 14;
/// It ended.
pub const TKS_ON_CLIP_ENDED: u32 = 15;
/// Its ability was cancelled while it ran.
pub const TKS_ON_CLIP_CANCELLED: u32 = 16;
/// A trigger ran an action of the game's own, whose id is `asset`, on the entity.
pub const TKS_ON_ACTION: u32 = 17;

const _: () = assert!(
    TKS_ON_ATTRIBUTE_CHANGED == AbilityEventKind::ATTRIBUTE_CHANGED.0
        && TKS_ON_EFFECT_APPLIED == AbilityEventKind::EFFECT_APPLIED.0
        && TKS_ON_EFFECT_REFUSED == AbilityEventKind::EFFECT_REFUSED.0
        && TKS_ON_EFFECT_REMOVED == AbilityEventKind::EFFECT_REMOVED.0
        && TKS_ON_EFFECT_EXPIRED == AbilityEventKind::EFFECT_EXPIRED.0
        && TKS_ON_ABILITY_ACTIVATED == AbilityEventKind::ABILITY_ACTIVATED.0
        && TKS_ON_ABILITY_ENDED == AbilityEventKind::ABILITY_ENDED.0
        && TKS_ON_ABILITY_CANCELLED == AbilityEventKind::ABILITY_CANCELLED.0
        && TKS_ON_PROJECTILE_HIT == AbilityEventKind::PROJECTILE_HIT.0
        && TKS_ON_SIGNAL == AbilityEventKind::SIGNAL.0
        && TKS_ON_CUE == AbilityEventKind::CUE.0
        && TKS_ON_CUE_CANCELLED == AbilityEventKind::CUE_CANCELLED.0
        && TKS_ON_CLIP_STARTED == AbilityEventKind::CLIP_STARTED.0
        && TKS_ON_CLIP_ADVANCED == AbilityEventKind::CLIP_ADVANCED.0
        && TKS_ON_CLIP_ENDED == AbilityEventKind::CLIP_ENDED.0
        && TKS_ON_CLIP_CANCELLED == AbilityEventKind::CLIP_CANCELLED.0
        && TKS_ON_ACTION == AbilityEventKind::ACTION.0
);

/// Something that has happened.
#[repr(C)]
pub struct TksAbilityEvent {
    /// Whom it happened to. It may have been destroyed since.
    pub entity: TksEntity,
    /// Who caused it, or zero.
    pub other: TksEntity,
    /// The id of the effect, ability, projectile, clip or action.
    pub asset: u64,
    /// A `TKS_ON_` constant, which says what the rest means.
    pub kind: u32,
    pub name: TksNameKey,
    pub value: f32,
    pub old: f32,
    pub point: TksVec3,
    /// How many reactions led to it.
    pub depth: u32,
}

/// It is one firing of a periodic effect.
pub const TKS_HIT_PERIODIC: u32 = 1;
/// Set it to keep the hit from happening.
pub const TKS_HIT_VETOED: u32 = 2;

const _: () = assert!(TKS_HIT_PERIODIC == EffectHit::PERIODIC && TKS_HIT_VETOED == EffectHit::VETOED);

/// An effect that is about to be applied, or to fire.
#[repr(C)]
pub struct TksEffectHit {
    pub target: TksEntity,
    /// Who applies it, or zero.
    pub source: TksEntity,
    pub effect: u64,
    /// The magnitude of each modifier in order: for one stack, or for all if it is periodic.
    pub amounts: [f32; 4],
    /// The attribute of each modifier, or zero.
    pub attributes: [u32; 4],
    pub level: f32,
    /// The caller's value.
    pub value: f32,
    /// How many reactions led to it.
    pub depth: u32,
    /// `TKS_HIT_` flags.
    pub flags: u32,
}

mirrors! {
    TksAbilityEvent = AbilityEvent { entity, other, asset, kind, name, value, old, point, depth }
    TksEffectHit = EffectHit { target, source, effect, amounts, attributes, level, value, depth, flags }
}

/// Nothing is left to resolve.
pub const TKS_NEXT_NONE: u32 = 0;
/// `hit` has been set. It lands in the next call; before that, `tks_abilities_judge` can change it.
pub const TKS_NEXT_HIT: u32 = 1;
/// `event` has been set.
pub const TKS_NEXT_EVENT: u32 = 2;

/// Chooses what frames stop for with a `TKS_STEP_ABILITIES`: `1 << kind` for each `TKS_ON_` kind, and 1 for hits.
#[unsafe(no_mangle)]
pub extern "C" fn tks_abilities_listen(world: TksWorld, wanted: u32) -> TksStatus {
    with_world(world, |world| {
        check_flags("wanted", wanted, (2 << TKS_ON_ACTION) - 1)?;
        world.listen_to_abilities(wanted);
        Ok(())
    })
}

/// Resolves what is queued, up to the next thing that the host listens to, and sets `found` to a `TKS_NEXT_` constant.
/// Call it until there is none: in a `TKS_STEP_ABILITIES`, or at any other time that no query is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_abilities_next(
    world: TksWorld,
    found: *mut u32,
    hit: *mut TksEffectHit,
    event: *mut TksAbilityEvent,
) -> TksStatus {
    with_world(world, |world| {
        let (found, hit, event) =
            unsafe { (out("found", found)?, out("hit", hit.cast())?, out("event", event.cast())?) };
        found.write(match world.next_ability_item()? {
            Some(Item::EffectHit(next)) => {
                hit.write(next);
                TKS_NEXT_HIT
            }
            Some(Item::Event(next)) => {
                event.write(next);
                TKS_NEXT_EVENT
            }
            None => TKS_NEXT_NONE,
        });
        Ok(())
    })
}

/// Takes the amounts and the veto of the hit that `tks_abilities_next` last gave from `hit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_abilities_judge(world: TksWorld, hit: *const TksEffectHit) -> TksStatus {
    with_world(world, |world| world.judge_hit(&unsafe { one("hit", hit) }?))
}

/// Raises a signal for triggers and listeners. `entity` and `other` may be zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_signal(
    world: TksWorld,
    name: *const c_char,
    length: usize,
    entity: TksEntity,
    other: TksEntity,
    value: f32,
) -> TksStatus {
    with_world(world, |world| {
        world.signal(
            unsafe { text("name", name, length) }?,
            Entity::from_bits(entity),
            Entity::from_bits(other),
            value,
        )
    })
}

/// The key of a name. Letter case counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_name_key(name: *const c_char, length: usize, key: *mut TksNameKey) -> TksStatus {
    guard(|| {
        unsafe { out("key", key)?.write(NameKey::of(text("name", name, length)?).0) };
        Ok(())
    })
}

/// The text of a name that the world's assets have, or that a signal was raised with. It is empty for any other, and
/// lasts until the world's assets change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_name_text(world: TksWorld, key: TksNameKey, name: *mut TksText) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("name", name) }?.write(TksText::new(world.name_of(NameKey(key)).unwrap_or_default()));
        Ok(())
    })
}
