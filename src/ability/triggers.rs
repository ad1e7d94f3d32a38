//! Runs trigger maps, on the authority.

use bytemuck::Zeroable;

use super::components::{Memo, TriggerState, add_memo, memos, part};
use super::events::{AbilityEvent, AbilityEventKind as Kind};
use super::magnitude::Context;
use super::rules::Rules;
use super::tags::has_tag;
use super::{
    Cast, Combat, Comparison, Occasion, Trigger, TriggerAction, TriggerActionKind, TriggerCondition,
    TriggerConditionKind, ticks_in,
};
use crate::Result;
use crate::ecs::{Entity, RandomStream, World};
use crate::error::ensure;
use crate::schema::AssetId;

fn occasion_of(kind: Kind) -> Option<Occasion> {
    Some(match kind {
        Kind::SIGNAL => Occasion::Signal,
        Kind::ATTRIBUTE_CHANGED => Occasion::AttributeChanged,
        Kind::EFFECT_APPLIED => Occasion::EffectApplied,
        Kind::EFFECT_REMOVED => Occasion::EffectRemoved,
        Kind::EFFECT_EXPIRED => Occasion::EffectExpired,
        Kind::ABILITY_ACTIVATED => Occasion::AbilityActivated,
        Kind::ABILITY_ENDED => Occasion::AbilityEnded,
        Kind::ABILITY_CANCELLED => Occasion::AbilityCancelled,
        Kind::PROJECTILE_HIT => Occasion::ProjectileHit,
        _ => return None,
    })
}

impl TriggerCondition {
    fn holds(&self, world: &World, rules: &Rules, context: &Context, random: &mut RandomStream) -> bool {
        self.not
            != match &self.kind {
                TriggerConditionKind::HasTag { tag, of } => {
                    has_tag(world, rules, context.entity(*of), tag.name.key)
                }
                TriggerConditionKind::Compare { value, is, to } => {
                    let (value, to) = (value.evaluate(world, context), to.evaluate(world, context));
                    match is {
                        Comparison::Below => value < to,
                        Comparison::AtMost => value <= to,
                        Comparison::Equal => value == to,
                        Comparison::AtLeast => value >= to,
                        Comparison::Above => value > to,
                    }
                }
                TriggerConditionKind::Chance { probability } => random.next_f32() < *probability,
                TriggerConditionKind::Any { conditions } => {
                    conditions.iter().any(|any| any.holds(world, rules, context, random))
                }
                TriggerConditionKind::Host => false,
            }
    }
}

impl Combat<'_> {
    /// Runs the triggers that wait for a time, or for a zone.
    pub(super) fn run_level_triggers(&mut self) -> Result<()> {
        if self.state.index.holders.is_empty() {
            return Ok(());
        }
        let outcome = self.run_matching(Occasion::Time, &AbilityEvent::zeroed());
        #[cfg(feature = "physics")]
        let outcome = outcome.and(self.run_zone_triggers());
        outcome
    }

    #[cfg(feature = "physics")]
    fn run_zone_triggers(&mut self) -> Result<()> {
        use crate::physics::PhysicsEventKind;

        (0..self.world.physics_events().len()).try_for_each(|index| {
            let touch = self.world.physics_events()[index];
            let occasion = match touch.kind {
                PhysicsEventKind::TRIGGER_ENTER => Occasion::ZoneEntered,
                PhysicsEventKind::TRIGGER_EXIT => Occasion::ZoneLeft,
                _ => return Ok(()),
            };
            let entity = super::projectiles::target_of(self.world, touch.second).unwrap_or(touch.second);
            self.run_matching(
                occasion,
                &AbilityEvent { entity, other: touch.first, ..AbilityEvent::zeroed() },
            )
        })
    }

    pub(super) fn run_triggers(&mut self, event: &AbilityEvent) -> Result<()> {
        occasion_of(event.kind).map_or(Ok(()), |occasion| self.run_matching(occasion, event))
    }

    fn run_matching(&mut self, occasion: Occasion, event: &AbilityEvent) -> Result<()> {
        let (rules, mut outcome) = (self.rules, Ok(()));
        let holders: smallvec::SmallVec<[_; 8]> = self.state.index.holders.iter().copied().collect();
        for holder in holders {
            let Some(&TriggerState { map, started }) = part(self.world, holder) else { continue };
            let age = self.world.time.tick.checked_sub(started);
            for trigger in rules
                .maps
                .get(map)
                .into_iter()
                .flat_map(|map| &map.triggers)
                .map(|&trigger| rules.triggers.at(trigger))
            {
                let is_time = || {
                    let (after, every) =
                        (ticks_in(self.world, trigger.after), ticks_in(self.world, trigger.every).max(1));
                    age.and_then(|age| age.checked_sub(after))
                        .is_some_and(|late| late == 0 || trigger.every > 0.0 && late % every == 0)
                };
                if trigger.on == occasion
                    && trigger.named.as_ref().is_none_or(|name| name.key == event.name)
                    && trigger.asset.is_none_or(|asset| asset == event.asset)
                    && (occasion != Occasion::Time || is_time())
                {
                    outcome = outcome.and(self.run_trigger(holder, trigger, event));
                }
            }
        }
        outcome
    }

    fn run_trigger(&mut self, holder: Entity, trigger: &Trigger, event: &AbilityEvent) -> Result<()> {
        let target = if event.entity.is_null() { holder } else { event.entity };
        let context = Context { source: event.other, target, holder, level: 1.0, value: event.value };
        let runs = memos(self.world, holder).iter().position(|memo| memo.of == trigger.id);
        let has_run_out = trigger.limit > 0
            && runs.is_some_and(|index| memos(self.world, holder)[index].count >= trigger.limit.into());
        // Equal events of one resolution differ in how much is still queued behind them.
        let key =
            xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(event), trigger.id.0 ^ holder.to_bits());
        let mut random =
            RandomStream::new(self.world.seed, self.world.time.tick, key, self.state.queue.backlog());
        if has_run_out
            || !self.world.is_alive(holder)
            || !trigger
                .conditions
                .iter()
                .all(|condition| condition.holds(self.world, self.rules, &context, &mut random))
        {
            return Ok(());
        }
        match runs {
            Some(index) => self.world.buffer_mut::<Memo>(holder)?[index].count += 1,
            None if trigger.limit > 0 => {
                add_memo(self.world, holder, Memo { of: trigger.id, count: 1, ..Memo::zeroed() })?
            }
            None => {}
        }
        trigger.actions.iter().map(|action| self.act(action, &context)).fold(Ok(()), Result::and)
    }

    fn act(&mut self, action: &TriggerAction, context: &Context) -> Result<()> {
        let entity = context.entity(action.to);
        let told = |kind, value| AbilityEvent {
            value,
            ..AbilityEvent::new(kind, entity, context.source, action.id)
        };
        match &action.kind {
            TriggerActionKind::Signal { signal, value } => self.signal(AbilityEvent {
                name: signal.key,
                ..told(Kind::SIGNAL, value.evaluate(self.world, context))
            }),
            TriggerActionKind::Host => self.signal(told(Kind::ACTION, context.value)),
            _ if !self.world.is_alive(entity) => {}
            TriggerActionKind::ApplyEffect { effect } => {
                self.apply_all(&[*effect], &Context { source: context.holder, target: entity, ..*context })
            }
            TriggerActionKind::Activate { ability, at } => {
                self.activate(
                    entity,
                    self.rules.abilities.at(*ability),
                    &Cast { value: context.value, ..Cast::at(context.entity(*at)) },
                );
            }
            TriggerActionKind::AddTag { tag } => self.add_tag(entity, tag)?,
            TriggerActionKind::RemoveTag { tag } => self.remove_tag(entity, tag),
            TriggerActionKind::Destroy {} => self.world.destroy(entity)?,
        }
        Ok(())
    }
}

impl World {
    /// Spawns an entity that keeps a [`TriggerMap`](super::TriggerMap) in force until it is destroyed. Its time starts
    /// with the next tick. Not on a client, or while a query is open.
    pub fn start_triggers(&mut self, map: AssetId) -> Result<Entity> {
        self.ensure_no_open_query("start a trigger map")?;
        ensure!(
            self.role.focus.is_none(),
            InvalidState,
            "a trigger map runs on the server, and this is a client"
        );
        let attributes = Rules::of(self.assets()).maps.require(self.assets(), map, "TriggerMap")?.attributes;
        let holder = self.spawn((TriggerState { map, started: self.time.tick + 1 },))?;
        attributes.map_or(Ok(()), |set| self.give_attributes(holder, set.id()))?;
        self.with_combat(|combat| combat.follow_arrivals()).map(|()| holder)
    }
}
