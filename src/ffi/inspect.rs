//! The inspector: a debug page that a world serves on loopback.

use super::args::{TksText, check_flags, optional_desc, or_default, seconds, write_sized};
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::error::error;
use crate::inspect::InspectorOptions;

/// The page may change values.
pub const TKS_INSPECTOR_ALLOW_EDITING: u32 = 1;
/// The URL is not printed on standard error.
pub const TKS_INSPECTOR_QUIET: u32 = 2;

/// How an inspector runs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksInspectorDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_INSPECTOR_` flags.
    pub flags: u32,
    /// What the page calls the world.
    pub title: TksText,
    /// The TCP port on 127.0.0.1. The default is any that is free.
    pub port: u32,
    /// How many seconds back the page can scrub. The default is 10, and a negative number keeps no history.
    pub history: f32,
    /// The most memory that the history takes. The default is 256 MiB.
    pub history_bytes: u64,
    /// The seconds after the last request at which the page counts as closed, which also ends a pause. The default is 5.
    pub idle_timeout: f32,
    /// Zero.
    pub reserved: u32,
}

/// What a world's inspector is doing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksInspectorStatus {
    /// The size of this struct, set by the caller.
    pub size: u32,
    /// 1 if the world has an inspector. Otherwise all else is zero too.
    pub is_running: u8,
    /// 1 if a page was open at the end of the last frame.
    pub is_watched: u8,
    /// 1 if a page has paused the world, so that frames run no ticks.
    pub is_paused: u8,
    /// Zero.
    pub reserved: u8,
    /// The page's address, with its token. It lasts until the inspector stops.
    pub url: TksText,
}

/// Serves the inspector's page until the world is destroyed, and prints its URL. `desc` may be null. Not during a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_inspector_start(world: TksWorld, desc: *const TksInspectorDesc) -> TksStatus {
    with_world(world, |world| {
        let (desc, defaults) = (unsafe { optional_desc("desc", desc) }?, InspectorOptions::default());
        check_flags("desc.flags", desc.flags, TKS_INSPECTOR_ALLOW_EDITING | TKS_INSPECTOR_QUIET)?;
        let port = u16::try_from(desc.port);
        let options = InspectorOptions {
            port: port
                .map_err(|_| error!(InvalidArgument, "`desc.port` is {}, which is no port", desc.port))?,
            title: unsafe { desc.title.read("desc.title") }?.to_owned(),
            allow_editing: desc.flags & TKS_INSPECTOR_ALLOW_EDITING != 0,
            quiet: desc.flags & TKS_INSPECTOR_QUIET != 0,
            history: seconds("desc.history", desc.history, defaults.history)?,
            history_bytes: or_default(
                desc.history_bytes.try_into().unwrap_or(usize::MAX),
                defaults.history_bytes,
            ),
            idle_timeout: seconds("desc.idle_timeout", desc.idle_timeout, defaults.idle_timeout)?,
        };
        world.start_inspector(options).map(drop)
    })
}

/// Closes the inspector's port and ends its threads and its pause, if there is one. Not during a frame.
#[unsafe(no_mangle)]
pub extern "C" fn tks_inspector_stop(world: TksWorld) -> TksStatus {
    with_world(world, |world| world.stop_inspector())
}

/// Answers the page now, for a host that seldom runs a frame. Each frame does so by itself. An edit from the page
/// may be a structural change.
#[unsafe(no_mangle)]
pub extern "C" fn tks_inspector_poll(world: TksWorld) -> TksStatus {
    with_world(world, |world| world.poll_inspector())
}

/// Fills `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_inspector_status(world: TksWorld, status: *mut TksInspectorStatus) -> TksStatus {
    with_world(world, |world| {
        let inspector = world.inspector();
        let value = TksInspectorStatus {
            size: 0,
            is_running: inspector.is_some().into(),
            is_watched: inspector.is_some_and(|it| it.is_watched).into(),
            is_paused: inspector.is_some_and(|it| it.is_paused).into(),
            reserved: 0,
            url: TksText::new(inspector.map_or("", |it| it.url)),
        };
        unsafe { write_sized("status", status, value) }
    })
}
