//! Granting, activating and cancelling abilities.

use bytemuck::Zeroable;

use super::attributes::{Cause, slot_of};
use super::components::{AbilitySlot, AbilityState, EffectState, MAX_ABILITIES, part, part_mut, part_or_add};
use super::events::{AbilityEvent, AbilityEventKind as Kind};
use super::magnitude::{Context, finite};
use super::motion::{PARTS_OF_A_TICK, Timeline};
use super::names::{any_is, any_match};
use super::rules::{AbilityRules, Rules};
use super::tags::first_where;
use super::{Ability, Combat, NameKey, is_simulated, ticks_in};
use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::error::ensure;
use crate::geometry::check_vector;
use crate::schema::{AssetId, Vec3, open_enum};

open_enum! {
    /// Why an ability cannot be used. They are tested in this order.
    RefusalKind {
        /// The caster does not have it.
        NOT_GRANTED = 1,
        /// The caster is a prefab, or this is a client that does not predict it.
        NOT_SIMULATED = 2,
        /// Its motion is still running.
        RUNNING = 3,
        /// The caster lacks the tag `name`.
        MISSING_TAG = 4,
        /// The caster has the tag `name`, or a running ability blocks that tag of this one.
        BLOCKED = 5,
        /// It has no charge, or its interval has not passed.
        COOLDOWN = 6,
        /// The caster has too little of the attribute `name`.
        COST = 7,
        /// It needs a target and has none, or one that the tag `name` rules out.
        BAD_TARGET = 8,
        /// The target is too far away.
        OUT_OF_RANGE = 9,
        /// Too long a chain of reactions has led to this.
        CHAIN_TOO_LONG = 10,
    }
}

/// Why an ability cannot be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The reason.
    pub kind: RefusalKind,
    /// The tag or attribute that it is about, or zero. See [`World::name_of`].
    pub name: NameKey,
}

/// How an ability is used.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Cast {
    /// On whom, or null.
    pub target: Entity,
    /// A direction of any length. Zero means towards the target, or else the caster's +z.
    pub aim: Vec3,
    /// The value of `Caller` magnitudes.
    pub value: f32,
}

impl Cast {
    /// On a target.
    pub fn at(target: Entity) -> Self {
        Self { target, ..Self::default() }
    }

    /// In a direction.
    pub fn towards(aim: Vec3) -> Self {
        Self { aim, ..Self::default() }
    }
}

/// How one of an entity's abilities stands.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AbilityStatus {
    /// Its asset.
    pub ability: AssetId,
    /// What it was granted at.
    pub level: f32,
    /// How many uses it has stored.
    pub charges: u32,
    /// The ticks until cooldown and interval allow a use.
    pub ticks_until_ready: u32,
    /// The ticks that a charge takes to return.
    pub cooldown: u32,
    /// How far its motion has come in this loop, in seconds, if it is running.
    pub motion_time: Option<f32>,
}

impl AbilityState {
    pub(super) fn is_running(&self) -> bool {
        self.slots.iter().any(|slot| slot.is_running.into())
    }
}

impl AbilitySlot {
    /// The tick from which it has a charge, and its interval has passed.
    fn ready_at(&self, charges: u32) -> u64 {
        self.full_at.saturating_sub(u64::from(charges - 1) * u64::from(self.cooldown)).max(self.free_at)
    }

    pub(super) fn context(&self, caster: Entity) -> Context {
        Context::new(caster, self.target, self.level, self.value)
    }
}

fn find_slot(world: &World, caster: Entity, ability: AssetId) -> Option<(usize, AbilitySlot)> {
    part::<AbilityState>(world, caster)?
        .slots
        .iter()
        .copied()
        .enumerate()
        .find(|(_, slot)| slot.ability == ability)
}

fn running<'a>(
    world: &'a World,
    rules: &'a Rules,
    caster: Entity,
) -> impl Iterator<Item = (usize, &'a Ability)> {
    let slots =
        part::<AbilityState>(world, caster).into_iter().flat_map(|state| state.slots.iter().enumerate());
    slots
        .filter(|(_, slot)| slot.is_running.into())
        .filter_map(|(index, slot)| Some((index, &rules.abilities.get(slot.ability)?.asset)))
}

/// The index of the slot, if the ability can be used.
fn test(
    world: &World,
    rules: &Rules,
    caster: Entity,
    own: &AbilityRules,
    cast: &Cast,
) -> Result<usize, Refusal> {
    let forbid = |kind, name: Option<NameKey>| name.map_or(Ok(()), |name| Err(Refusal { kind, name }));
    let require = |kind, holds: bool| forbid(kind, (!holds).then(NameKey::default));
    let (ability, target) = (&own.asset, cast.target);
    let (index, slot) = find_slot(world, caster, ability.id)
        .ok_or(Refusal { kind: RefusalKind::NOT_GRANTED, name: NameKey(0) })?;
    require(RefusalKind::NOT_SIMULATED, is_simulated(world, caster))?;
    require(RefusalKind::RUNNING, !bool::from(slot.is_running))?;
    forbid(RefusalKind::MISSING_TAG, first_where(world, rules, caster, &ability.requires, false))?;
    forbid(RefusalKind::BLOCKED, first_where(world, rules, caster, &ability.blocked_by, true))?;
    forbid(RefusalKind::BLOCKED, first_where(world, rules, caster, &ability.cancelled_by, true))?;
    let mut blocked =
        running(world, rules, caster).flat_map(|(_, other)| &other.blocks).map(|tag| tag.name.key);
    forbid(RefusalKind::BLOCKED, blocked.find(|&tag| any_is(&ability.tags, tag)))?;
    require(RefusalKind::COOLDOWN, slot.ready_at(ability.charges) <= world.time.tick)?;
    let context = Context::new(caster, target, slot.level, cast.value);
    let lacking = own.cost.iter().find(|(key, cost)| {
        slot_of(world, caster, *key).is_none_or(|held| held.current < cost.evaluate(world, &context))
    });
    forbid(RefusalKind::COST, lacking.map(|&(key, _)| key))?;
    let needs_target =
        ability.target.is_some() || ability.range.is_some() || !ability.target_effects.is_empty();
    require(RefusalKind::BAD_TARGET, !needs_target || world.is_alive(target))?;
    let is_receptive = part::<EffectState>(world, target).is_some() || world.role.focus.is_some();
    require(RefusalKind::BAD_TARGET, ability.target_effects.is_empty() || is_receptive)?;
    forbid(
        RefusalKind::BAD_TARGET,
        ability.target.as_ref().and_then(|rule| rule.objection(world, rules, target)),
    )?;
    let [from, to] =
        [caster, target].map(|entity| world.read::<Vec3>(entity, ComponentId::POSITION).unwrap_or_default());
    require(RefusalKind::OUT_OF_RANGE, ability.range.is_none_or(|range| (to - from).length() <= range))?;
    Ok(index)
}

impl Combat<'_> {
    pub(super) fn activate(&mut self, caster: Entity, own: &AbilityRules, cast: &Cast) -> Option<Refusal> {
        let (rules, ability, now) = (self.rules, &own.asset, self.world.time.tick);
        let index = match test(self.world, rules, caster, own, cast) {
            Ok(_) if !self.state.queue.allows_reaction() => {
                return Some(Refusal { kind: RefusalKind::CHAIN_TOO_LONG, name: NameKey(0) });
            }
            Ok(index) => index,
            Err(refusal) => return Some(refusal),
        };
        self.cancel_where(caster, |_, other| any_match(&other.tags, &ability.cancels));
        let mut slot = AbilitySlot {
            target: cast.target,
            aim: cast.aim,
            value: cast.value,
            was_cancelled: false.into(),
            ..part::<AbilityState>(self.world, caster)?.slots[index]
        };
        let (world, context) = (&*self.world, slot.context(caster));
        let cooldown = ticks_in(world, ability.cooldown.evaluate(world, &context));
        (slot.full_at, slot.cooldown) = (slot.full_at.max(now).saturating_add(cooldown), cooldown as u32);
        slot.free_at = now + ticks_in(world, ability.interval);
        if let Some(motion) = ability.motion {
            let speed = rules.motions.at(motion).speed.evaluate(world, &context).clamp(0.001, 1000.0);
            (slot.is_running, slot.time, slot.loops, slot.step) =
                (true.into(), 0, 0, (speed * PARTS_OF_A_TICK as f32).round() as u32);
            self.state.index.casters.insert(caster);
        }
        let costs: smallvec::SmallVec<[_; 4]> =
            own.cost.iter().map(|(key, cost)| (*key, cost.evaluate(world, &context))).collect();
        part_mut::<AbilityState>(self.world, caster)?.slots[index] =
            if ability.motion.is_some() { slot } else { slot.at_rest() };

        let told = |kind| AbilityEvent {
            point: cast.aim,
            value: cast.value,
            ..AbilityEvent::new(kind, caster, cast.target, ability.id)
        };
        self.state.queue.tell(told(Kind::ABILITY_ACTIVATED));
        if !costs.is_empty() {
            self.change_attributes(caster, Cause { source: caster, asset: ability.id }, |slots| {
                for (key, cost) in costs {
                    slots
                        .iter_mut()
                        .filter(|slot| slot.key == key)
                        .for_each(|slot| slot.base = finite(f64::from(slot.base) - f64::from(cost)));
                }
            });
        }
        self.apply_all(&ability.effects, &Context { target: caster, ..context });
        self.apply_all(&ability.target_effects, &context);
        if ability.motion.is_none() {
            self.state.queue.tell(told(Kind::ABILITY_ENDED));
        }
        self.interrupt(caster);
        None
    }

    /// Cancels the running abilities that a tag of the caster's interrupts.
    pub(super) fn interrupt(&mut self, caster: Entity) {
        let rules = self.rules;
        self.cancel_where(caster, |world, ability| {
            first_where(world, rules, caster, &ability.cancelled_by, true).is_some()
        });
    }

    /// Returns whether it cancelled any.
    fn cancel_where(&mut self, caster: Entity, is_meant: impl Fn(&World, &Ability) -> bool) -> bool {
        let meant =
            running(self.world, self.rules, caster).filter(|(_, ability)| is_meant(self.world, ability));
        let meant: smallvec::SmallVec<[usize; 4]> = meant.map(|(index, _)| index).collect();
        meant.iter().for_each(|&index| self.stop(caster, index, Kind::ABILITY_CANCELLED));
        !meant.is_empty()
    }

    /// Ends a running ability, and the clips that are open.
    pub(super) fn stop(&mut self, caster: Entity, index: usize, kind: Kind) {
        let (rules, Some(state)) = (self.rules, part_mut::<AbilityState>(self.world, caster)) else { return };
        let slot = state.slots[index];
        state.slots[index] =
            AbilitySlot { was_cancelled: (kind == Kind::ABILITY_CANCELLED).into(), ..slot.at_rest() };
        if let Some(motion) = rules.abilities.get(slot.ability).and_then(|own| own.asset.motion) {
            for clip in Timeline::new(self.world, rules.motions.at(motion)).open_at(slot.time.into()) {
                self.end_clip(caster, &slot, clip, Kind::CLIP_CANCELLED);
            }
        }
        self.state.queue.tell(AbilityEvent::new(kind, caster, slot.target, slot.ability));
    }
}

impl AbilitySlot {
    /// Without what only a running motion needs.
    fn at_rest(&self) -> Self {
        let &Self { ability, full_at, free_at, cooldown, level, .. } = self;
        Self { ability, full_at, free_at, cooldown, level, ..Self::zeroed() }
    }
}

impl World {
    /// Gives an entity an ability, or changes the level of one that it has.
    pub fn grant_ability(&mut self, entity: Entity, ability: AssetId, level: f32) -> Result<()> {
        ensure!(level.is_finite(), InvalidArgument, "the level is {level}, but must be finite");
        Rules::of(self.assets()).abilities.require(self.assets(), ability, "Ability")?;
        let slots = &mut part_or_add::<AbilityState>(self, entity, "grant an ability")?.slots;
        match slots.iter().position(|slot| slot.ability == ability) {
            Some(index) => slots[index].level = level,
            None => ensure!(
                slots.push(AbilitySlot { ability, level, ..AbilitySlot::zeroed() }),
                LimitReached,
                "entity {entity} has {MAX_ABILITIES} abilities already"
            ),
        }
        Ok(())
    }

    /// Cancels an ability and takes it away, if the entity has it.
    pub fn revoke_ability(&mut self, entity: Entity, ability: AssetId) -> Result<()> {
        self.cancel_ability(entity, ability)?;
        if let Some(((index, _), state)) =
            find_slot(self, entity, ability).zip(part_mut::<AbilityState>(self, entity))
        {
            state.slots.remove(index);
        }
        Ok(())
    }

    fn check_cast(&self, caster: Entity, cast: &Cast) -> Result<()> {
        self.slot(caster)?;
        ensure!(
            cast.value.is_finite(),
            InvalidArgument,
            "the cast's value is {}, but must be finite",
            cast.value
        );
        check_vector("the aim", cast.aim)
    }

    /// Why an ability could not be used now, if it could not.
    pub fn refusal_of(&self, caster: Entity, ability: AssetId, cast: &Cast) -> Result<Option<Refusal>> {
        self.check_cast(caster, cast)?;
        let rules = Rules::of(self.assets());
        Ok(test(self, rules, caster, rules.abilities.require(self.assets(), ability, "Ability")?, cast).err())
    }

    /// Uses an ability, or says why not. Its cost and charge go at once, its effects are queued, and its motion starts
    /// after the tick's systems.
    pub fn activate(&mut self, caster: Entity, ability: AssetId, cast: &Cast) -> Result<Option<Refusal>> {
        self.check_cast(caster, cast)?;
        self.with_combat(|combat| {
            let own = combat.rules.abilities.require(combat.world.assets(), ability, "Ability")?;
            Ok(combat.activate(caster, own, cast))
        })
    }

    /// Cancels an ability, or with a zero id all. Returns whether any was running. Nothing is refunded.
    pub fn cancel_ability(&mut self, caster: Entity, ability: AssetId) -> Result<bool> {
        self.slot(caster)?;
        self.with_combat(|combat| {
            Ok(combat.cancel_where(caster, |_, running| ability.0 == 0 || running.id == ability))
        })
    }

    /// An entity's abilities, in the order granted.
    pub fn abilities_of(&self, entity: Entity) -> impl Iterator<Item = AbilityStatus> + '_ {
        let (rules, now) = (Rules::of(self.assets()), self.time.tick);
        part::<AbilityState>(self, entity).into_iter().flat_map(|state| state.slots.iter()).map(move |slot| {
            let most = rules.abilities.get(slot.ability).map_or(1, |own| own.asset.charges);
            let spent = slot.full_at.saturating_sub(now).div_ceil(slot.cooldown.max(1).into());
            AbilityStatus {
                ability: slot.ability,
                level: slot.level,
                charges: most.saturating_sub(spent.min(most.into()) as u32),
                ticks_until_ready: slot.ready_at(most).saturating_sub(now).min(u32::MAX.into()) as u32,
                cooldown: slot.cooldown,
                motion_time: bool::from(slot.is_running)
                    .then(|| slot.time as f32 / (PARTS_OF_A_TICK * self.options.tick_rate) as f32),
            }
        })
    }

    /// Nothing while an ability runs, and then whether it ran to its end.
    pub(crate) fn ability_outcome(&self, caster: Entity, ability: AssetId) -> Option<bool> {
        let Some((_, slot)) = find_slot(self, caster, ability) else { return Some(false) };
        (!bool::from(slot.is_running)).then(|| !bool::from(slot.was_cancelled))
    }

    /// One of them.
    pub fn ability_status(&self, entity: Entity, ability: AssetId) -> Option<AbilityStatus> {
        self.abilities_of(entity).find(|status| status.ability == ability)
    }
}
