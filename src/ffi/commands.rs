//! Command buffers.

use std::ffi::c_void;

use super::args::{TksText, optional_out, out, slice};
use super::component::TksComponent;
use super::entity::TksEntity;
use super::handles::Handles;
use super::status::{TksStatus, guard};
use super::view::same_layout;
use super::world::{TksWorld, with_world};
use crate::ecs::commands::{Header, Op};
use crate::ecs::{Commands, ComponentId, Entity};

/// Changes recorded now, on any one thread, and played on a world later.
pub type TksCommands = u64;

/// In a system's function, names the buffer that plays when the system has finished.
pub const TKS_COMMANDS_OF_SYSTEM: u64 = 1;

/// Spawns an entity; `entity` is zero. It gets a placeholder, which later commands of that buffer can use as an entity,
/// also in the fields of their values. In a stream the n-th spawn has the placeholder n, or each may give its own as
/// `entity`, counting up from any 32-bit number.
pub const TKS_OP_SPAWN: u32 = 1;
/// Like `TKS_OP_SPAWN`; the value is the `TksEntity` to copy.
pub const TKS_OP_INSTANTIATE: u32 = 2;
/// As `tks_destroy`.
pub const TKS_OP_DESTROY: u32 = 3;
/// As `tks_add`.
pub const TKS_OP_ADD: u32 = 4;
/// As `tks_set`.
pub const TKS_OP_SET: u32 = 5;
/// As `tks_remove`.
pub const TKS_OP_REMOVE: u32 = 6;
/// As `tks_set_enabled` with 1.
pub const TKS_OP_ENABLE: u32 = 7;
/// As `tks_set_enabled` with 0.
pub const TKS_OP_DISABLE: u32 = 8;
/// As `tks_append`.
pub const TKS_OP_APPEND: u32 = 9;
/// In a stream, starts placeholders from 1 again, so that streams can be joined.
pub const TKS_OP_RESTART: u32 = 10;
/// Sends the value as an RPC or raises it as a cue, tied to `entity` unless that is zero.
pub const TKS_OP_SEND: u32 = 11;

const _: () = assert!(
    TKS_OP_SPAWN == Op::Spawn as u32
        && TKS_OP_INSTANTIATE == Op::Instantiate as u32
        && TKS_OP_DESTROY == Op::Destroy as u32
        && TKS_OP_ADD == Op::Add as u32
        && TKS_OP_SET == Op::Set as u32
        && TKS_OP_REMOVE == Op::Remove as u32
        && TKS_OP_ENABLE == Op::Enable as u32
        && TKS_OP_DISABLE == Op::Disable as u32
        && TKS_OP_APPEND == Op::Append as u32
        && TKS_OP_RESTART == Op::Restart as u32
        && TKS_OP_SEND == Op::Send as u32
);

/// A command in a stream that a host writes itself. Its value follows, then padding to a multiple of 8 bytes.
#[repr(C)]
pub struct TksCommand {
    pub entity: TksEntity,
    /// The bytes in the value.
    pub size: u32,
    pub component: u16,
    /// A `TKS_OP_` value.
    pub op: u16,
}
same_layout!(TksCommand = Header: entity, size, component, op);

/// The entities that playing spawned, in order; zero for one that failed. They last until the world next plays
/// commands or ticks. Inside a query there are none, because the commands wait.
#[repr(C)]
pub struct TksSpawned {
    pub entities: *const TksEntity,
    pub count: usize,
}

impl TksSpawned {
    fn new(entities: &[Entity]) -> Self {
        Self { entities: entities.as_ptr().cast(), count: entities.len() }
    }
}

pub(super) static COMMANDS: Handles<Commands> = Handles::new("command buffer", 2);

/// Creates an empty command buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_commands_create(commands: *mut TksCommands) -> TksStatus {
    guard(|| {
        unsafe { out("commands", commands) }?.write(COMMANDS.insert(Commands::new())?);
        Ok(())
    })
}

/// Destroys a command buffer.
#[unsafe(no_mangle)]
pub extern "C" fn tks_commands_destroy(commands: TksCommands) -> TksStatus {
    guard(|| COMMANDS.remove(commands).map(drop))
}

/// Forgets everything recorded.
#[unsafe(no_mangle)]
pub extern "C" fn tks_commands_clear(commands: TksCommands) -> TksStatus {
    guard(|| {
        COMMANDS.with(commands, |commands| {
            commands.clear();
            Ok(())
        })
    })
}

/// Records a `TKS_OP_` command. For a spawn, `placeholder`, which may be null, receives the new entity's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_commands_record(
    commands: TksCommands,
    op: u32,
    entity: TksEntity,
    component: TksComponent,
    value: *const c_void,
    size: usize,
    placeholder: *mut TksEntity,
) -> TksStatus {
    guard(|| {
        let (op, value) = (Op::from_code(op)?, unsafe { slice("value", value.cast(), size) }?);
        let record = |commands: &mut Commands| {
            commands.push_checked(op, Entity::from_bits(entity), ComponentId(component), value)
        };
        let named = match commands {
            TKS_COMMANDS_OF_SYSTEM => super::system::with_context(|context| record(context.commands)),
            handle => COMMANDS.with(handle, record),
        }?;
        unsafe { optional_out(placeholder) }.write(named.to_bits());
        Ok(())
    })
}

/// Plays and clears a buffer. A command whose entity is gone, or that cannot be carried out, is dropped and
/// counted. A buffer with a malformed command is refused whole. `spawned` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_commands_play(
    commands: TksCommands,
    world: TksWorld,
    spawned: *mut TksSpawned,
) -> TksStatus {
    with_world(world, |world| {
        let entities = COMMANDS.with(commands, |commands| world.play(commands).map(TksSpawned::new))?;
        unsafe { optional_out(spawned) }.write(entities);
        Ok(())
    })
}

/// Plays `size` bytes of `TksCommand`s, as `tks_commands_play` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_play_stream(
    world: TksWorld,
    stream: *const c_void,
    size: usize,
    spawned: *mut TksSpawned,
) -> TksStatus {
    with_world(world, |world| unsafe {
        optional_out(spawned).write(TksSpawned::new(world.play_stream(slice(
            "stream",
            stream.cast(),
            size,
        )?)?));
        Ok(())
    })
}

/// Why the last command was dropped that named a living entity, or empty text. It lasts until commands next play.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_last_command_failure(world: TksWorld, reason: *mut TksText) -> TksStatus {
    with_world(world, |world| {
        unsafe { out("reason", reason) }?
            .write(TksText::new(world.last_command_failure().map_or("", |error| error.message())));
        Ok(())
    })
}
