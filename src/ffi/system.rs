//! Systems, and what their functions can reach.

use std::cell::Cell;
use std::ffi::{c_char, c_void};

use super::args::{self, TksText, check_flags, out, slice, text, texts};
use super::component::TksComponent;
use super::entity::TksEntity;
use super::frame::TksTickTime;
use super::query::{TksBatch, TksQuery, TksQueryDesc, read_options};
use super::status::{TksStatus, guard};
use super::value::{lend_value, state_of};
use super::world::{TksWorld, with_world};
use crate::Result;
use crate::ecs::query::{Batch, QueryId};
use crate::ecs::system::BatchRun;
use crate::ecs::{ComponentId, Entity, Peers, Phase, SystemContext, SystemDesc, SystemId};
use crate::error::{ensure, error};

/// A system of one world, from 1.
pub type TksSystem = u32;

/// Once for each fixed tick: the simulation.
pub const TKS_PHASE_FIXED_UPDATE: u32 = 0;
/// Once for each frame, after its ticks: the presentation.
pub const TKS_PHASE_UPDATE: u32 = 1;

/// The system never runs beside another.
pub const TKS_SYSTEM_EXCLUSIVE: u32 = 1;
/// Its function is called for several batches at once, on the world's threads.
pub const TKS_SYSTEM_PARALLEL: u32 = 2;
/// Clients run it too, ahead of the server and again after a rollback. There, its queries that write anything or
/// need an input visit only the entities that the client predicts.
pub const TKS_SYSTEM_PREDICTED: u32 = 4;
/// It runs on the server, which a host and an offline world are too. With neither this flag nor the next, a system
/// of FixedUpdate runs there, and one of Update everywhere.
pub const TKS_SYSTEM_ON_SERVER: u32 = 8;
/// It runs wherever there is a player: everywhere but on a dedicated server.
pub const TKS_SYSTEM_ON_PLAYERS: u32 = 16;

/// A system.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksSystemDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_SYSTEM_` flags.
    pub flags: u32,
    /// Unique in its world.
    pub name: TksText,
    /// A `TKS_PHASE_` value.
    pub phase: u32,
    /// Lower numbers run first, unless `before` or `after` says otherwise. Ties run in the order added.
    pub order: i32,
    /// The names of systems that must run later. One that the phase does not have is ignored.
    pub before: *const TksText,
    pub before_count: usize,
    /// The names of systems that must run earlier.
    pub after: *const TksText,
    pub after_count: usize,
    /// What it reads and writes, besides the terms of `query`. Systems that do not conflict run together.
    pub reads: *const TksComponent,
    pub read_count: usize,
    pub writes: *const TksComponent,
    pub write_count: usize,
    /// Null for a system that the host runs in a `TKS_STEP_SYSTEMS` step. Otherwise it is called for each batch of
    /// `query`, on any of the world's threads, and returns zero or fails the step. It must not throw. The world is
    /// busy meanwhile: use `TKS_COMMANDS_OF_SYSTEM`, `tks_in_system_get`, `tks_in_system_has` and `tks_in_system_random`.
    pub run: Option<
        unsafe extern "C" fn(context: *mut c_void, batch: *const TksBatch, time: *const TksTickTime) -> i32,
    >,
    /// Passed to `run`. It must last as long as the system.
    pub context: *mut c_void,
    /// The size of `run`'s batches and a shared value to filter on. It may be null.
    pub query_desc: *const TksQueryDesc,
    /// What `run` visits.
    pub query: TksQuery,
    /// Zero.
    pub reserved: u32,
}

thread_local! {
    /// The context of the system function that this thread is in.
    static CONTEXT: Cell<*mut SystemContext<'static>> = const { Cell::new(std::ptr::null_mut()) };
}

pub(super) fn with_context<R>(work: impl FnOnce(&mut SystemContext<'_>) -> Result<R>) -> Result<R> {
    // It is set only while the function runs, and the function is not given it.
    let context = unsafe { CONTEXT.get().as_mut() };
    work(context.ok_or_else(|| error!(InvalidState, "this thread is not in a system's function"))?)
}

/// A caller's pointer, which it has promised that any thread may be given.
pub(super) struct UserData(pub(super) *mut c_void);

unsafe impl Send for UserData {}
unsafe impl Sync for UserData {}

impl UserData {
    pub(super) fn get(&self) -> *mut c_void {
        self.0
    }
}

unsafe fn read_system(desc: &TksSystemDesc) -> Result<SystemDesc> {
    let network = TKS_SYSTEM_PREDICTED | TKS_SYSTEM_ON_SERVER | TKS_SYSTEM_ON_PLAYERS;
    check_flags("desc.flags", desc.flags, TKS_SYSTEM_EXCLUSIVE | TKS_SYSTEM_PARALLEL | network)?;
    let phase = match desc.phase {
        TKS_PHASE_FIXED_UPDATE => Phase::FixedUpdate,
        TKS_PHASE_UPDATE => Phase::Update,
        phase => {
            return Err(error!(InvalidArgument, "`desc.phase` is {phase}, which is no TKS_PHASE_ value"));
        }
    };
    let mut system = SystemDesc::new(unsafe { desc.name.read("desc.name") }?, phase).order(desc.order);
    system.exclusive = desc.flags & TKS_SYSTEM_EXCLUSIVE != 0;
    system.predicted = desc.flags & TKS_SYSTEM_PREDICTED != 0;
    system.peers = match desc.flags & (TKS_SYSTEM_ON_SERVER | TKS_SYSTEM_ON_PLAYERS) {
        0 => Peers::Default,
        TKS_SYSTEM_ON_SERVER => Peers::Server,
        TKS_SYSTEM_ON_PLAYERS => Peers::Players,
        _ => Peers::All,
    };
    unsafe {
        system.before = texts("desc.before", desc.before, desc.before_count)?;
        system.after = texts("desc.after", desc.after, desc.after_count)?;
        system.reads = slice("desc.reads", desc.reads.cast(), desc.read_count)?.to_vec();
        system.writes = slice("desc.writes", desc.writes.cast(), desc.write_count)?.to_vec();
    }
    Ok(if desc.flags & TKS_SYSTEM_PARALLEL != 0 { system.parallel() } else { system })
}

/// Wraps a caller's function so that the `tks_system_` calls work inside it. `owner` names it in errors.
fn batch_function(
    owner: String,
    function: unsafe extern "C" fn(*mut c_void, *const TksBatch, *const TksTickTime) -> i32,
    user: UserData,
) -> impl Fn(&mut SystemContext<'_>, &Batch) -> Result<()> + Send + Sync {
    move |context, batch| {
        let time = context.time();
        let outer = CONTEXT.replace((&raw mut *context).cast());
        let code = unsafe { function(user.get(), (&raw const *batch).cast(), (&raw const time).cast()) };
        CONTEXT.set(outer);
        ensure!(code == 0, InvalidState, "{owner} failed with code {code}");
        Ok(())
    }
}

/// Runs a query now on the world's threads, then plays its commands in the order of the entities. `run` works as
/// a parallel system's function does, and may read any component that the query does not write. `desc` may be
/// null; its batches default to 2,048 rows. `version`, which may be null, receives the next `changed_since`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_query_run(
    world: TksWorld,
    query: TksQuery,
    desc: *const TksQueryDesc,
    run: Option<
        unsafe extern "C" fn(context: *mut c_void, batch: *const TksBatch, time: *const TksTickTime) -> i32,
    >,
    context: *mut c_void,
    version: *mut u64,
) -> TksStatus {
    with_world(world, |world| {
        let function = run.ok_or_else(|| error!(InvalidArgument, "`run` is null"))?;
        let mut options = unsafe { read_options(desc) }?;
        options.batch_rows = args::or_default(options.batch_rows, BatchRun::DEFAULT_ROWS);
        let run = batch_function("the query's function".to_owned(), function, UserData(context));
        let mut runs = [BatchRun { query: QueryId(query), options, reads: None, run: &run }];
        world.run_batches(&mut runs)?;
        unsafe { args::optional_out(version) }.write(runs[0].options.changed_since);
        Ok(())
    })
}

/// Adds a system, which starts with the next frame. One that would close a cycle is refused, naming the members.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_system_add(
    world: TksWorld,
    desc: *const TksSystemDesc,
    system: *mut TksSystem,
) -> TksStatus {
    with_world(world, |world| {
        let (desc, out) = unsafe { (args::desc("desc", desc)?, out("system", system)?) };
        let mut system = unsafe { read_system(&desc) }?;
        let Some(function) = desc.run else { return world.add_host_system(system).map(|id| out.write(id.0)) };

        let options = unsafe { read_options(desc.query_desc) }?;
        if system.batch_rows != 0 {
            system.batch_rows = args::or_default(options.batch_rows, system.batch_rows);
        }
        let run = batch_function(format!("system '{}'", system.name), function, UserData(desc.context));
        let shared = options.shared.map(|(component, value)| (component, value.to_vec()));
        world.add_batch_system(system, QueryId(desc.query), shared, Box::new(run)).map(|id| out.write(id.0))
    })
}

/// Finds the system with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_system_find(
    world: TksWorld,
    name: *const c_char,
    length: usize,
    system: *mut TksSystem,
) -> TksStatus {
    with_world(world, |world| {
        let (name, out) = unsafe { (text("name", name, length)?, out("system", system)?) };
        out.write(world.find_system(name).ok_or_else(|| error!(NotFound, "no system is named '{name}'"))?.0);
        Ok(())
    })
}

/// Resumes a system, or with zero pauses it, from its next turn.
#[unsafe(no_mangle)]
pub extern "C" fn tks_system_set_enabled(world: TksWorld, system: TksSystem, enabled: u8) -> TksStatus {
    with_world(world, |world| world.set_system_enabled(SystemId(system), enabled != 0))
}

/// Removes a system. It does not run again.
#[unsafe(no_mangle)]
pub extern "C" fn tks_system_remove(world: TksWorld, system: TksSystem) -> TksStatus {
    with_world(world, |world| world.remove_system(SystemId(system)))
}

/// In a system's function, `tks_get` for a component that the system declares it reads, and does not write.
/// For a singleton, `entity` may be zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_in_system_get(
    entity: TksEntity,
    component: TksComponent,
    value: *mut *const c_void,
    size: *mut usize,
) -> TksStatus {
    guard(|| {
        with_context(|context| {
            let world = context.world_for_reading(ComponentId(component))?;
            let holder =
                (entity == 0).then(|| world.singleton_entity(ComponentId(component)).ok()?).flatten();
            unsafe { lend_value(world, holder.map_or(entity, Entity::to_bits), component, value, size) }
        })
    })
}

/// In a system's function, `tks_has`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_in_system_has(
    entity: TksEntity,
    component: TksComponent,
    state: *mut u32,
) -> TksStatus {
    guard(|| {
        let out = unsafe { out("state", state) }?;
        with_context(|context| state_of(context.world, entity, component)).map(|found| out.write(found))
    })
}

/// In a system's function, `tks_random`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_in_system_random(entity: TksEntity, channel: u32, state: *mut u64) -> TksStatus {
    guard(|| {
        let out = unsafe { out("state", state) }?;
        with_context(|context| Ok(context.random(Entity::from_bits(entity), channel)))
            .map(|stream| out.write(stream.state))
    })
}
