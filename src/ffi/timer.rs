//! Setting timers, and taking those that are due.

use std::ffi::c_void;

use super::args::{self, check_flags, optional_out, out, slice};
use super::component::TksComponent;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::ecs::{ComponentId, Entity};
use crate::error::ensure;
use crate::timer::{DueTimer, TimerDesc, TimerId};

/// A timer of one world. Zero is none, and once a timer has ended its handle names no other. A component can hold
/// one as a `TKS_KIND_U64`.
pub type TksTimer = u64;

/// The timer fires again after each interval, until it is cancelled.
pub const TKS_TIMER_LOOPING: u32 = 1;
/// The timer is first due on the present tick.
pub const TKS_TIMER_AT_ONCE: u32 = 2;
/// Saves, hashes and rollbacks leave the timer out, and a restore cancels it. For one whose `data` names something
/// outside the world, such as a callback.
pub const TKS_TIMER_TRANSIENT: u32 = 4;

/// When a timer fires, and what it carries.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksTimerDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_TIMER_` flags.
    pub flags: u32,
    /// The ticks until it fires, and between its rounds. At least 1.
    pub interval: u32,
    /// The type of its payload, or zero for none.
    pub component: TksComponent,
    /// The entity that it dies with, or zero.
    pub owner: TksEntity,
    /// Any number, which comes back when it fires.
    pub data: u64,
    /// A value of `component`, which is copied.
    pub payload: *const c_void,
    /// Zero gives the component's default.
    pub payload_size: usize,
}

/// A timer that has fired.
#[repr(C)]
pub struct TksDueTimer {
    /// Zero if no more timers are due. It is still active only if it is looping.
    pub timer: TksTimer,
    /// Its owner, which is alive, or zero.
    pub owner: TksEntity,
    /// The number that it was set with.
    pub data: u64,
    /// `TKS_TIMER_LOOPING` and `TKS_TIMER_TRANSIENT`.
    pub flags: u32,
    /// The type of its payload, or zero.
    pub component: TksComponent,
    /// An aligned copy of the payload, which lasts until the next timer fires.
    pub payload: *const c_void,
    /// In bytes.
    pub payload_size: usize,
}

impl TksDueTimer {
    const NONE: Self = Self {
        timer: 0,
        owner: 0,
        data: 0,
        flags: 0,
        component: 0,
        payload: std::ptr::null(),
        payload_size: 0,
    };

    fn new(due: DueTimer, payload: &[u8]) -> Self {
        Self {
            timer: due.timer.to_bits(),
            owner: due.owner.to_bits(),
            data: due.data,
            flags: (u32::from(due.looping) * TKS_TIMER_LOOPING)
                | (u32::from(due.transient) * TKS_TIMER_TRANSIENT),
            component: due.component.map_or(0, |component| component.0),
            payload: payload.as_ptr().cast(),
            payload_size: payload.len(),
        }
    }
}

/// Sets a timer. To receive it, ask for `TKS_STEP_TIMERS` with `tks_want_steps`. `timer` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_timer_set(
    world: TksWorld,
    desc: *const TksTimerDesc,
    timer: *mut TksTimer,
) -> TksStatus {
    with_world(world, |world| {
        let desc = unsafe { args::desc("desc", desc) }?;
        check_flags("desc.flags", desc.flags, TKS_TIMER_LOOPING | TKS_TIMER_AT_ONCE | TKS_TIMER_TRANSIENT)?;
        let payload = unsafe { slice("desc.payload", desc.payload.cast::<u8>(), desc.payload_size) }?;
        let timing = TimerDesc {
            interval: desc.interval,
            looping: desc.flags & TKS_TIMER_LOOPING != 0,
            at_once: desc.flags & TKS_TIMER_AT_ONCE != 0,
            transient: desc.flags & TKS_TIMER_TRANSIENT != 0,
            owner: Entity::from_bits(desc.owner),
            data: desc.data,
        };
        let id = if desc.component == 0 {
            ensure!(payload.is_empty(), InvalidArgument, "`desc.payload` needs its type in `desc.component`");
            world.set_timer(timing)?
        } else {
            world.set_timer_with_bytes(timing, ComponentId(desc.component), payload)?
        };
        unsafe { optional_out(timer) }.write(id.to_bits());
        Ok(())
    })
}

/// Ends a timer, even one that is due and has not yet fired. It is no error if it has ended already. `was_active`,
/// which may be null, receives 1 or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_timer_cancel(
    world: TksWorld,
    timer: TksTimer,
    was_active: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { optional_out(was_active) }.write(world.cancel_timer(TimerId::from_bits(timer)).into());
        Ok(())
    })
}

/// Gives an active timer a new interval in ticks, and starts its wait again.
#[unsafe(no_mangle)]
pub extern "C" fn tks_timer_set_interval(world: TksWorld, timer: TksTimer, interval: u32) -> TksStatus {
    with_world(world, |world| world.set_timer_interval(TimerId::from_bits(timer), interval))
}

/// Sets `active` to 1 if a timer has yet to fire, and otherwise to 0. `ticks_left`, which may be null, receives the
/// ticks until it fires: zero if it is due or has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_timer_state(
    world: TksWorld,
    timer: TksTimer,
    active: *mut u8,
    ticks_left: *mut u64,
) -> TksStatus {
    with_world(world, |world| {
        let left = world.timer_ticks_left(TimerId::from_bits(timer));
        unsafe { out("active", active) }?.write(left.is_some().into());
        unsafe { optional_out(ticks_left) }.write(left.unwrap_or(0));
        Ok(())
    })
}

/// The number of active timers. It looks at every one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_timer_count(world: TksWorld, count: *mut usize) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("count", count) }?.write(world.timer_count());
        Ok(())
    })
}

/// Fires the next due timer during a `TKS_STEP_TIMERS`. Call it until `due.timer` is zero. Timers come one at a
/// time, in the order set, so that handling one can cancel the next. Not while a query is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_timer_next_due(world: TksWorld, due: *mut TksDueTimer) -> TksStatus {
    with_world(world, |world| {
        let out = unsafe { out("due", due) }?;
        let next = world.next_due_timer()?;
        out.write(next.map_or(TksDueTimer::NONE, |next| TksDueTimer::new(next, world.due_payload_bytes())));
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use super::*;
    use crate::ffi::frame::{TKS_STEP_TIMERS, TksStep, tks_begin_ticks, tks_next_step, tks_want_steps};
    use crate::ffi::status::{TKS_ERROR_INVALID_ARGUMENT, TKS_ERROR_INVALID_HANDLE, TKS_OK};
    use crate::ffi::world::{tks_world_create, tks_world_destroy};

    #[test]
    fn a_host_sets_a_timer_and_takes_it_with_its_payload() {
        let (mut world, mut timer, mut active, mut left) = (0, 0, 0, 0);
        let point = [1f32, 2.0, 3.0];
        let desc = TksTimerDesc {
            size: size_of::<TksTimerDesc>() as u32,
            flags: TKS_TIMER_LOOPING,
            interval: 9,
            component: ComponentId::POSITION.0,
            owner: 0,
            data: 5,
            payload: point.as_ptr().cast(),
            payload_size: size_of_val(&point),
        };
        unsafe {
            assert_eq!(tks_world_create(null(), &mut world), TKS_OK);
            for bad in [TksTimerDesc { flags: 8, ..desc }, TksTimerDesc { component: 0, ..desc }] {
                assert_eq!(tks_timer_set(world, &bad, &mut timer), TKS_ERROR_INVALID_ARGUMENT);
            }
            let unknown = TksTimerDesc { component: (1 << 16) + 1, ..desc };
            assert_eq!(tks_timer_set(world, &unknown, &mut timer), TKS_ERROR_INVALID_HANDLE);
            assert_eq!(tks_timer_set(world, &desc, &mut timer), TKS_OK);
            assert_eq!(tks_timer_set_interval(world, timer, 2), TKS_OK);
            assert_eq!((tks_timer_state(world, timer, &mut active, &mut left), active, left), (TKS_OK, 1, 2));

            let (mut step, mut due) = (std::mem::zeroed::<TksStep>(), TksDueTimer::NONE);
            assert_eq!([tks_want_steps(world, TKS_STEP_TIMERS, 1), tks_begin_ticks(world, 2)], [TKS_OK; 2]);
            assert_eq!((tks_next_step(world, &mut step), step.kind), (TKS_OK, TKS_STEP_TIMERS));
            assert_eq!(tks_timer_next_due(world, null_mut()), TKS_ERROR_INVALID_ARGUMENT);
            assert_eq!(tks_timer_next_due(world, &mut due), TKS_OK);
            assert_eq!((due.timer, due.data, due.flags), (timer, 5, TKS_TIMER_LOOPING));
            assert_eq!((due.payload_size, *due.payload.cast::<[f32; 3]>()), (12, point));
            assert_eq!((tks_timer_next_due(world, &mut due), due.timer), (TKS_OK, 0));
            for expected in [1, 0] {
                assert_eq!((tks_timer_cancel(world, timer, &mut active), active), (TKS_OK, expected));
            }
        }
        assert_eq!(tks_world_destroy(world), TKS_OK);
    }
}
