//! Brains, and their calls of a game's own actions, conditions and inputs.

use super::args::{optional_out, out, slice, write_sized};
use super::asset_set::{TksAssets, hand_out};
use super::entity::TksEntity;
use super::status::TksStatus;
use super::view::same_layout;
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ai::{AiAnswer, AiCall, AiCallKind, AiRun, AiStatus, Brain};
use crate::ecs::Entity;
use crate::error::error;
use crate::schema::AssetId;

/// The component "Tickstone.Brain", which makes an entity think. Changing its asset or removing it aborts what is
/// running, and leaves the keys.
#[repr(C)]
pub struct TksBrain {
    /// The id of a BehaviourTree.
    pub asset: u64,
    /// The entity that holds its shared keys, or zero to hold them itself.
    pub squad: TksEntity,
}
same_layout!(TksBrain = Brain: asset, squad);

/// An action starts. Answer with a status.
pub const TKS_AI_CALL_START: u32 = 1;
/// An action answered `TKS_AI_RUNNING` in the tick before. Answer with a status.
pub const TKS_AI_CALL_UPDATE: u32 = 2;
/// An action that has not ended must stop. Its entity may be gone. It takes no answer.
pub const TKS_AI_CALL_ABORT: u32 = 3;
/// Answer whether a condition holds, with a value of 1 or 0.
pub const TKS_AI_CALL_CONDITION: u32 = 4;
/// Answer with the value of an input.
pub const TKS_AI_CALL_INPUT: u32 = 5;

const _: () = assert!(
    TKS_AI_CALL_START == AiCallKind::Start as u32
        && TKS_AI_CALL_UPDATE == AiCallKind::Update as u32
        && TKS_AI_CALL_ABORT == AiCallKind::Abort as u32
        && TKS_AI_CALL_CONDITION == AiCallKind::Condition as u32
        && TKS_AI_CALL_INPUT == AiCallKind::Input as u32
);

/// One call of a game's own action, condition or input.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksAiCall {
    /// The entity that thinks. The handling of an earlier call may have destroyed it.
    pub entity: TksEntity,
    /// The id of the action, condition or input.
    pub object: u64,
    /// Inside a utility option that has targets, the one that is scored or was chosen. Otherwise zero.
    pub target: TksEntity,
    /// For an action, what tells this run from others.
    pub run: u64,
    /// A `TKS_AI_CALL_` constant.
    pub kind: u32,
    /// For `tks_ai_assets`: the world's set has the object, or for an abort after a reload the set before.
    pub asset_set: u32,
    /// For the library.
    pub site: u32,
    /// Zero.
    pub reserved: u32,
}
same_layout!(TksAiCall = AiCall: entity, object, target, run, kind, asset_set, site, reserved);

/// A caller's copy of a call, checked.
pub(super) unsafe fn call_at(call: *const TksAiCall) -> Result<AiCall> {
    use AiCallKind::{Abort, Condition, Input, Start, Update};
    let TksAiCall { entity, object, target, run, kind, asset_set, site, .. } =
        unsafe { slice("call", call, 1) }?[0];
    let known = [Start, Update, Abort, Condition, Input].into_iter().find(|&it| it as u32 == kind);
    let kind = known
        .ok_or_else(|| error!(InvalidArgument, "`call.kind` is {kind}, which is no TKS_AI_CALL_ constant"))?;
    let (entity, target) = (Entity::from_bits(entity), Entity::from_bits(target));
    Ok(AiCall {
        entity,
        object: AssetId(object),
        target,
        run: AiRun(run),
        kind,
        asset_set,
        site,
        reserved: 0,
    })
}

/// The action has ended well.
pub const TKS_AI_SUCCESS: u32 = 1;
/// It has ended badly.
pub const TKS_AI_FAILURE: u32 = 2;
/// It goes on, and is called again in the next tick.
pub const TKS_AI_RUNNING: u32 = 3;
/// It goes on without calls, until `tks_ai_finish`.
pub const TKS_AI_WAITING: u32 = 4;

const _: () = assert!(
    TKS_AI_SUCCESS == AiStatus::Success as u32
        && TKS_AI_FAILURE == AiStatus::Failure as u32
        && TKS_AI_RUNNING == AiStatus::Running as u32
        && TKS_AI_WAITING == AiStatus::Waiting as u32
);

/// The answer is the `value` of a condition or an input.
pub const TKS_AI_VALUE: u32 = 5;

/// The answer to one call.
#[repr(C)]
pub struct TksAiAnswer {
    /// From `TKS_AI_SUCCESS` to `TKS_AI_VALUE`, or zero for none: an action then fails, and a value is zero.
    pub kind: u32,
    pub value: f32,
}

impl TksAiAnswer {
    fn read(&self) -> Result<Option<AiAnswer>> {
        Ok(Some(match self.kind {
            0 => return Ok(None),
            TKS_AI_SUCCESS => AiAnswer::Status(AiStatus::Success),
            TKS_AI_FAILURE => AiAnswer::Status(AiStatus::Failure),
            TKS_AI_RUNNING => AiAnswer::Status(AiStatus::Running),
            TKS_AI_WAITING => AiAnswer::Status(AiStatus::Waiting),
            TKS_AI_VALUE => AiAnswer::Value(self.value),
            other => {
                return Err(error!(
                    InvalidArgument,
                    "an answer's `kind` is {other}, which is no TKS_AI_ constant"
                ));
            }
        }))
    }
}

/// What brains have done since the world was made.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksAiStats {
    /// The size of this struct, set by the caller.
    pub size: u32,
    /// The number of the set that brains run by. It changes in the first tick after a reload, and in a restore.
    pub asset_set: u32,
    /// How many times one has woken.
    pub runs: u64,
    /// The branches that were interrupted.
    pub aborts: u64,
    /// The calls of the game's own actions, conditions and inputs.
    pub calls: u64,
    /// Those of them that got no answer.
    pub unanswered: u64,
    /// How many times a loop that never waits was put off until the next tick.
    pub runaways: u64,
}

/// In a `TKS_STEP_AI`, answers `count` of its calls from the one at `first` on. If any answer is refused, none is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_answer(
    world: TksWorld,
    first: usize,
    answers: *const TksAiAnswer,
    count: usize,
) -> TksStatus {
    with_world(world, |world| {
        world.answer_ai_calls(
            first,
            unsafe { slice("answers", answers, count) }?.iter().map(TksAiAnswer::read),
        )
    })
}

/// Ends an action from outside its calls. `was_open`, which may be null, receives 0 if that run had ended or been
/// aborted already, and otherwise 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_finish(
    world: TksWorld,
    entity: TksEntity,
    run: u64,
    succeeded: u8,
    was_open: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        let finished = world.finish_ai_action(Entity::from_bits(entity), AiRun(run), succeeded != 0)?;
        unsafe { optional_out(was_open) }.write(finished.into());
        Ok(())
    })
}

/// A new handle, which the caller destroys, to the set that the calls with this `asset_set` are about. Keep it for as
/// long as calls have that number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_assets(world: TksWorld, asset_set: u32, assets: *mut TksAssets) -> TksStatus {
    with_world(world, |world| {
        let (out, found) = (unsafe { out("assets", assets) }?, world.ai_assets_numbered(asset_set));
        let found = found
            .ok_or_else(|| error!(NotFound, "brains no longer use a set with the number {asset_set}"))?;
        out.write(hand_out(found.clone())?);
        Ok(())
    })
}

/// Counts of what brains have done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_stats(world: TksWorld, stats: *mut TksAiStats) -> TksStatus {
    with_world(world, |world| {
        let crate::ai::AiStats { runs, aborts, calls, unanswered, runaways } = world.ai_stats();
        let counts = TksAiStats {
            size: 0,
            asset_set: world.ai_assets_number()?,
            runs,
            aborts,
            calls,
            unanswered,
            runaways,
        };
        unsafe { write_sized("stats", stats, counts) }
    })
}
