//! Replicated types, and what replication tells a host.

use std::ffi::c_void;

use super::args::{self, TksText, check_flags, descs, or_default, slice};
use super::component::TksComponent;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::view::same_layout;
use super::world::{TksWorld, with_world};
use crate::ecs::ComponentId;
use crate::error::error;
use crate::snapshot::{Change, ChangeKind, FormatJob, ReplicatorDesc, Setting};

/// Owners predict its entities. The networked fields of one that has an owner are rounded after each tick.
pub const TKS_REPLICATOR_PREDICTED: u32 = 1;
/// Its entities are sent at any distance.
pub const TKS_REPLICATOR_ALWAYS_RELEVANT: u32 = 2;

/// Sends the field at `value` steps per unit, or with zero exactly.
pub const TKS_OVERRIDE_ACCURACY: u32 = 1;
/// Sends the field only to the entity's owner.
pub const TKS_OVERRIDE_OWNER_ONLY: u32 = 2;
/// Leaves the field out.
pub const TKS_OVERRIDE_OMIT: u32 = 3;
/// Sends the whole component as `value` words, which the host writes for each `TksFormatJob` and reads from each
/// `TksChange`. Such a component is neither predicted nor interpolated.
pub const TKS_OVERRIDE_FORMAT: u32 = 4;

/// One way in which a replicator departs from a component's description.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksOverride {
    /// The size of this struct.
    pub size: u32,
    /// A `TKS_OVERRIDE_` value.
    pub kind: u32,
    pub component: TksComponent,
    pub value: u32,
    /// The name of one of the component's networked fields.
    pub field: TksText,
}

/// A replicated type: which entities are sent, and which of their components.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksReplicatorDesc {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_REPLICATOR_` flags.
    pub flags: u32,
    /// The component that its entities hold, which names it and is sent too: a tag, or a singleton.
    pub marker: TksComponent,
    /// How fast its entities gain priority while a budget holds them back, up to 255. The default is 1.
    pub priority: u32,
    /// They are sent for as long as an entity has them.
    pub components: *const TksComponent,
    pub component_count: usize,
    /// How many entities to make room for at first.
    pub capacity: usize,
    pub overrides: *const TksOverride,
    pub override_count: usize,
}

/// The entity appeared: it was spawned, or came into view.
pub const TKS_CHANGE_SPAWNED: u32 = 1;
/// The entity was destroyed, or went out of view.
pub const TKS_CHANGE_DESPAWNED: u32 = 2;
/// The entity gained a component, or appeared with it. The old value is the component's default.
pub const TKS_CHANGE_ADDED: u32 = 3;
/// The entity lost a component, or went with it. The old value is the last one.
pub const TKS_CHANGE_REMOVED: u32 = 4;
/// A component's value changed.
pub const TKS_CHANGE_CHANGED: u32 = 5;

const _: () = assert!(
    TKS_CHANGE_SPAWNED == ChangeKind::Spawned as u32
        && TKS_CHANGE_DESPAWNED == ChangeKind::Despawned as u32
        && TKS_CHANGE_ADDED == ChangeKind::Added as u32
        && TKS_CHANGE_REMOVED == ChangeKind::Removed as u32
        && TKS_CHANGE_CHANGED == ChangeKind::Changed as u32
);

/// One thing that replication or prediction did to a client. All of a frame's are applied before any is told.
#[repr(C)]
pub struct TksChange {
    /// It may be gone by now.
    pub entity: TksEntity,
    /// The tick that the new state belongs to.
    pub tick: u64,
    /// A bit for each of the component's fields that differs from the old value. The last stands for all after it too.
    pub fields: u64,
    /// The marker of the entity's replicator.
    pub replicator: TksComponent,
    /// For a spawn or despawn, the marker.
    pub component: TksComponent,
    /// A `TKS_CHANGE_` value.
    pub kind: u32,
    /// The bytes at `old_value`.
    pub old_size: u32,
    /// Aligned to 16. Null for a spawn, a despawn or a tag.
    pub old_value: *const c_void,
    /// For a component with `TKS_OVERRIDE_FORMAT`, the words that the host must now read into its value.
    pub words: *const u32,
}
same_layout!(TksChange = Change: entity, tick, fields, replicator, component, kind, old_size);

/// A value with `TKS_OVERRIDE_FORMAT` that may have changed since the last snapshot.
#[repr(C)]
pub struct TksFormatJob {
    pub entity: TksEntity,
    /// The marker of the entity's replicator.
    pub replicator: TksComponent,
    pub component: TksComponent,
    pub value: *const c_void,
    /// Zeros, for the host to fill. Equal values must give equal words.
    pub words: *mut u32,
}
same_layout!(TksFormatJob = FormatJob: entity, replicator, component);

/// Registers a replicator. Peers need the same ones, in any order, before their server or client starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_replicator_register(
    world: TksWorld,
    desc: *const TksReplicatorDesc,
) -> TksStatus {
    with_world(world, |world| unsafe {
        let desc = args::desc("desc", desc)?;
        check_flags("desc.flags", desc.flags, TKS_REPLICATOR_PREDICTED | TKS_REPLICATOR_ALWAYS_RELEVANT)?;
        let priority = u8::try_from(or_default(desc.priority, 1));
        let mut replicator = ReplicatorDesc::new(ComponentId(desc.marker))
            .components(
                slice("desc.components", desc.components.cast(), desc.component_count)?.iter().copied(),
            )
            .capacity(desc.capacity)
            .priority(priority.map_err(|_| {
                error!(InvalidArgument, "`desc.priority` is {}, and the most is 255", desc.priority)
            })?);
        if desc.flags & TKS_REPLICATOR_PREDICTED != 0 {
            replicator = replicator.predicted();
        }
        if desc.flags & TKS_REPLICATOR_ALWAYS_RELEVANT != 0 {
            replicator = replicator.always_relevant();
        }
        for TksOverride { kind, component, value, field, .. } in
            descs("desc.overrides", desc.overrides, desc.override_count)?
        {
            let (component, field) = (ComponentId(component), field.read("field")?);
            replicator = match kind {
                TKS_OVERRIDE_ACCURACY => replicator.setting(component, field, Setting::Accuracy(value)),
                TKS_OVERRIDE_OWNER_ONLY => replicator.setting(component, field, Setting::OwnerOnly),
                TKS_OVERRIDE_OMIT => replicator.setting(component, field, Setting::Omitted),
                TKS_OVERRIDE_FORMAT => replicator.format(component, value as usize, None),
                _ => {
                    return Err(error!(
                        InvalidArgument,
                        "an override's kind is {kind}, which is no TKS_OVERRIDE_ value"
                    ));
                }
            };
        }
        world.register_replicator(replicator)
    })
}

/// Has a client list a component's changes in `TKS_STEP_REPLICATED`. Spawns and despawns are always listed.
#[unsafe(no_mangle)]
pub extern "C" fn tks_watch_changes(world: TksWorld, component: TksComponent) -> TksStatus {
    with_world(world, |world| world.watch_changes(ComponentId(component)))
}
