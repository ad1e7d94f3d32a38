//! Abilities, projectiles and trigger maps. An asset is named by its id.

use super::ability_events::TksNameKey;
use super::args::{check_flags, copy_out, optional_desc, optional_out, out};
use super::component::TksVec3;
use super::entity::TksEntity;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::ability::{Cast, RefusalKind};
use crate::ecs::Entity;
use crate::schema::{AssetId, Vec3};

/// The caster does not have it.
pub const TKS_REFUSED_NOT_GRANTED: u32 = 1;
/// The caster is a prefab, or this is a client that does not predict it.
pub const TKS_REFUSED_NOT_SIMULATED: u32 = 2;
/// Its motion is still running.
pub const TKS_REFUSED_RUNNING: u32 = 3;
/// The caster lacks the tag `name`.
pub const TKS_REFUSED_MISSING_TAG: u32 = 4;
/// The caster has the tag `name`, or a running ability blocks that tag of this one.
pub const TKS_REFUSED_BLOCKED: u32 = 5;
/// It has no charge, or its interval has not passed.
pub const TKS_REFUSED_COOLDOWN: u32 = 6;
/// The caster has too little of the attribute `name`.
pub const TKS_REFUSED_COST: u32 = 7;
/// It needs a target and has none, or one that the tag `name` rules out.
pub const TKS_REFUSED_BAD_TARGET: u32 = 8;
/// The target is too far away.
pub const TKS_REFUSED_OUT_OF_RANGE: u32 = 9;
/// Too long a chain of reactions has led to this.
pub const TKS_REFUSED_CHAIN_TOO_LONG: u32 = 10;

const _: () = assert!(
    TKS_REFUSED_NOT_GRANTED == RefusalKind::NOT_GRANTED.0
        && TKS_REFUSED_NOT_SIMULATED == RefusalKind::NOT_SIMULATED.0
        && TKS_REFUSED_RUNNING == RefusalKind::RUNNING.0
        && TKS_REFUSED_MISSING_TAG == RefusalKind::MISSING_TAG.0
        && TKS_REFUSED_BLOCKED == RefusalKind::BLOCKED.0
        && TKS_REFUSED_COOLDOWN == RefusalKind::COOLDOWN.0
        && TKS_REFUSED_COST == RefusalKind::COST.0
        && TKS_REFUSED_BAD_TARGET == RefusalKind::BAD_TARGET.0
        && TKS_REFUSED_OUT_OF_RANGE == RefusalKind::OUT_OF_RANGE.0
        && TKS_REFUSED_CHAIN_TOO_LONG == RefusalKind::CHAIN_TOO_LONG.0
);

/// Why an ability cannot be used.
#[repr(C)]
pub struct TksRefusal {
    /// A `TKS_REFUSED_` constant, or zero if it can be.
    pub kind: u32,
    pub name: TksNameKey,
}

/// Only finds out whether the ability could be used.
pub const TKS_CAST_TEST: u32 = 1;

/// How an ability is used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksCast {
    /// The size of this struct.
    pub size: u32,
    /// `TKS_CAST_` flags.
    pub flags: u32,
    /// On whom, or zero.
    pub target: TksEntity,
    /// A direction of any length. Zero means towards the target, or else the caster's +z.
    pub aim: TksVec3,
    /// The value of Caller magnitudes.
    pub value: f32,
}

impl TksCast {
    fn to_own(self) -> Cast {
        Cast {
            target: Entity::from_bits(self.target),
            aim: Vec3::new(self.aim.x, self.aim.y, self.aim.z),
            value: self.value,
        }
    }
}

/// How one of an entity's abilities stands.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksAbilityStatus {
    pub ability: u64,
    pub level: f32,
    /// How many uses it has stored.
    pub charges: u32,
    /// The ticks until cooldown and interval allow a use.
    pub ticks_until_ready: u32,
    /// The ticks that a charge takes to return.
    pub cooldown: u32,
    /// How far its motion has come in this loop, in seconds.
    pub motion_time: f32,
    /// 1 while its motion runs.
    pub is_running: u32,
}

/// Gives an entity an ability, or changes the level of one that it has.
#[unsafe(no_mangle)]
pub extern "C" fn tks_ability_grant(
    world: TksWorld,
    entity: TksEntity,
    ability: u64,
    level: f32,
) -> TksStatus {
    with_world(world, |world| world.grant_ability(Entity::from_bits(entity), AssetId(ability), level))
}

/// Cancels an ability and takes it away, if the entity has it.
#[unsafe(no_mangle)]
pub extern "C" fn tks_ability_revoke(world: TksWorld, entity: TksEntity, ability: u64) -> TksStatus {
    with_world(world, |world| world.revoke_ability(Entity::from_bits(entity), AssetId(ability)))
}

/// Uses an ability, or says why not; a refusal is no failure. Its cost and charge go at once, its effects are queued,
/// and its motion starts after the tick's systems. `cast` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ability_activate(
    world: TksWorld,
    caster: TksEntity,
    ability: u64,
    cast: *const TksCast,
    refusal: *mut TksRefusal,
) -> TksStatus {
    with_world(world, |world| {
        let (cast, out) = unsafe { (optional_desc("cast", cast)?, out("refusal", refusal)?) };
        check_flags("cast.flags", cast.flags, TKS_CAST_TEST)?;
        let (caster, ability, own) = (Entity::from_bits(caster), AssetId(ability), &cast.to_own());
        let refusal = if cast.flags & TKS_CAST_TEST != 0 {
            world.refusal_of(caster, ability, own)
        } else {
            world.activate(caster, ability, own)
        }?;
        out.write(refusal.map_or(TksRefusal { kind: 0, name: 0 }, |own| TksRefusal {
            kind: own.kind.0,
            name: own.name.0,
        }));
        Ok(())
    })
}

/// Cancels an ability, or with zero all. Nothing is refunded. `was_running`, which may be null, receives 1 or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ability_cancel(
    world: TksWorld,
    caster: TksEntity,
    ability: u64,
    was_running: *mut u8,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { optional_out(was_running) }
            .write(world.cancel_ability(Entity::from_bits(caster), AssetId(ability))?.into());
        Ok(())
    })
}

/// An entity's abilities, in the order granted. There are at most 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_abilities_of(
    world: TksWorld,
    entity: TksEntity,
    abilities: *mut TksAbilityStatus,
    capacity: usize,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        let all = world.abilities_of(Entity::from_bits(entity)).map(|own| TksAbilityStatus {
            ability: own.ability.0,
            level: own.level,
            charges: own.charges,
            ticks_until_ready: own.ticks_until_ready,
            cooldown: own.cooldown,
            motion_time: own.motion_time.unwrap_or(0.0),
            is_running: own.motion_time.is_some().into(),
        });
        unsafe {
            copy_out("abilities", &all.collect::<smallvec::SmallVec<[_; 16]>>(), abilities, capacity, count)
        }
    })
}

/// Fires a projectile without an ability, along the aim of `cast`. `source` may be zero, and `entity` null. On a
/// client that cannot predict it, there is none and `entity` receives zero.
#[cfg(feature = "physics")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_projectile_fire(
    world: TksWorld,
    projectile: u64,
    source: TksEntity,
    origin: *const TksVec3,
    cast: *const TksCast,
    level: f32,
    entity: *mut TksEntity,
) -> TksStatus {
    with_world(world, |world| {
        let (origin, cast) =
            unsafe { (super::args::one("origin", origin)?, super::args::desc("cast", cast)?) };
        check_flags("cast.flags", cast.flags, 0)?;
        let Cast { target, aim, value } = cast.to_own();
        let by = crate::ability::Application { source: Entity::from_bits(source), level, value };
        unsafe { optional_out(entity) }
            .write(world.fire_projectile(AssetId(projectile), (origin, aim), target, by)?.to_bits());
        Ok(())
    })
}

/// Spawns an entity that keeps a TriggerMap in force until it is destroyed. `entity` may be null. Not on a client, or
/// while a query is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_triggers_start(world: TksWorld, map: u64, entity: *mut TksEntity) -> TksStatus {
    with_world(world, |world| {
        unsafe { optional_out(entity) }.write(world.start_triggers(AssetId(map))?.to_bits());
        Ok(())
    })
}
