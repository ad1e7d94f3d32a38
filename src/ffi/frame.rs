//! Running frames.

use std::ffi::c_void;

use super::args::out;
use super::status::TksStatus;
use super::view::same_layout;
use super::world::{TksWorld, with_world};
use crate::ecs::{StepKind, TickTime};
use crate::error::error;

/// The frame has finished.
pub const TKS_STEP_DONE: u32 = 0;
/// Run the systems whose `TksSystem`s are the items, in that order or together: none conflicts with another.
pub const TKS_STEP_SYSTEMS: u32 = 1;
/// Timers are due. There are no items: call `tks_timer_next_due` until it finds none.
pub const TKS_STEP_TIMERS: u32 = 2;

/// A server or client has events. There are no items: call `tks_net_events`.
pub const TKS_STEP_NET_EVENTS: u32 = 3;
/// A client has applied what the server sent. The items are `TksChange`s. It comes once, before Update.
pub const TKS_STEP_REPLICATED: u32 = 4;
/// A server is about to take a snapshot. The items, if there are any, are `TksFormatJob`s.
pub const TKS_STEP_PRE_WRITE: u32 = 5;
/// A server has taken a snapshot, and written it for its clients. There are no items.
pub const TKS_STEP_POST_WRITE: u32 = 6;
/// RPCs or cues have arrived. The items are `TksRpcCall`s.
pub const TKS_STEP_RPCS: u32 = 7;
/// Abilities have work to resolve. There are no items: call `tks_abilities_next` until it finds none.
pub const TKS_STEP_ABILITIES: u32 = 8;
/// Brains call the game's own actions, conditions and inputs. The items are `TksAiCall`s, for `tks_ai_answer`.
pub const TKS_STEP_AI: u32 = 9;

const _: () = assert!(
    TKS_STEP_SYSTEMS == StepKind::Systems as u32
        && TKS_STEP_TIMERS == StepKind::Timers as u32
        && TKS_STEP_NET_EVENTS == StepKind::NetEvents as u32
        && TKS_STEP_REPLICATED == StepKind::Replicated as u32
        && TKS_STEP_PRE_WRITE == StepKind::PreWrite as u32
        && TKS_STEP_POST_WRITE == StepKind::PostWrite as u32
        && TKS_STEP_RPCS == StepKind::Rpcs as u32
        && TKS_STEP_ABILITIES == StepKind::Abilities as u32
        && TKS_STEP_AI == StepKind::Ai as u32
);

/// The tick has run before, and is running again after a rollback.
pub const TKS_TIME_RERUN: u32 = 1;

const _: () = assert!(TKS_TIME_RERUN == TickTime::RERUN);

/// The time of the pass that is running, or between frames of the last one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksTickTime {
    /// The fixed tick that is running; in Update, the last one that ran.
    pub tick: u64,
    /// The ticks so far, and in Update the fraction of the next one, in seconds.
    pub seconds: f64,
    /// The length of a tick in seconds; in Update, that of the frame.
    pub delta: f32,
    /// In Update, how far the next tick has come, from 0 to 1. Zero in FixedUpdate.
    pub alpha: f32,
    /// `TKS_TIME_` flags.
    pub flags: u32,
    /// Fixed ticks per second.
    pub tick_rate: u32,
}
same_layout!(TksTickTime = TickTime: tick, seconds, delta, alpha, flags, tick_rate);

/// A point at which a frame waits for the host.
#[repr(C)]
pub struct TksStep {
    /// A `TKS_STEP_` value, which says what the items are.
    pub kind: u32,
    pub reserved: u32,
    /// They last until the frame goes on.
    pub items: *const c_void,
    pub count: usize,
}

/// Starts a frame of `elapsed` seconds: as many fixed ticks as have come due, then Update. Call `tks_next_step`
/// until it is done.
#[unsafe(no_mangle)]
pub extern "C" fn tks_begin_frame(world: TksWorld, elapsed: f64) -> TksStatus {
    with_world(world, |world| world.begin_frame(elapsed))
}

/// Starts a frame of exactly `count` fixed ticks, then Update.
#[unsafe(no_mangle)]
pub extern "C" fn tks_begin_ticks(world: TksWorld, count: u32) -> TksStatus {
    with_world(world, |world| world.begin_ticks(count))
}

/// Runs the frame until it needs the host, or is done. After a failure inside the frame, such as a system's, the
/// frame is still under way and the next call goes on with it; `tks_is_in_frame` tells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_next_step(world: TksWorld, step: *mut TksStep) -> TksStatus {
    with_world(world, |world| {
        let out = unsafe { out("step", step) }?;
        out.write(match world.next_step()? {
            Some(step) => {
                TksStep { kind: step.kind() as u32, reserved: 0, items: step.items.cast(), count: step.count }
            }
            None => TksStep { kind: TKS_STEP_DONE, reserved: 0, items: std::ptr::null(), count: 0 },
        });
        Ok(())
    })
}

/// Sets `in_frame` to 1 if a frame has begun and not finished, and otherwise to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_is_in_frame(world: TksWorld, in_frame: *mut u8) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("in_frame", in_frame) }?.write(world.is_in_frame().into());
        Ok(())
    })
}

/// Chooses whether frames stop for a `TKS_STEP_` kind. At first they stop only for the host's systems.
#[unsafe(no_mangle)]
pub extern "C" fn tks_want_steps(world: TksWorld, kind: u32, wanted: u8) -> TksStatus {
    with_world(world, |world| {
        let known = StepKind::ALL.iter().find(|&&known| known as u32 == kind);
        world.want_steps(
            *known.ok_or_else(|| error!(InvalidArgument, "{kind} is no TKS_STEP_ value to stop for"))?,
            wanted != 0,
        );
        Ok(())
    })
}

/// Runs a whole frame of `elapsed` seconds, passing over any steps for the host.
#[unsafe(no_mangle)]
pub extern "C" fn tks_update(world: TksWorld, elapsed: f64) -> TksStatus {
    with_world(world, |world| world.update(elapsed))
}

/// Runs a whole frame of exactly one fixed tick, passing over any steps for the host.
#[unsafe(no_mangle)]
pub extern "C" fn tks_tick(world: TksWorld) -> TksStatus {
    with_world(world, |world| world.tick())
}

/// The tick number and the time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_time(world: TksWorld, time: *mut TksTickTime) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("time", time.cast()) }?.write(world.time());
        Ok(())
    })
}
