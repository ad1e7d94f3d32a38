//! A level's rules.

use super::{Ability, Effect, Magnitude, Subject};
use crate::ability::{Name, Tag};
use crate::asset::Ref;
use crate::schema::AssetId;

crate::asset_types! {
    /// What a trigger waits for. Most are kinds of ability event.
    pub enum Occasion {
        /// The map has been in force for `After`, and then for each `Every` more.
        Time,
        /// Game code or an action has raised a signal.
        Signal,
        /// The event's entity has entered its other, a trigger collider.
        ZoneEntered,
        /// It has left.
        ZoneLeft,
        /// An attribute's current value has changed.
        AttributeChanged,
        /// An effect has been applied.
        EffectApplied,
        /// A lasting effect has been removed.
        EffectRemoved,
        /// It has run out.
        EffectExpired,
        /// An ability has been activated.
        AbilityActivated,
        /// It has finished.
        AbilityEnded,
        /// It has been cancelled.
        AbilityCancelled,
        /// A projectile has hit the event's entity.
        ProjectileHit,
    }

    /// How two numbers compare.
    pub enum Comparison {
        /// The first is less.
        Below,
        /// It is less or the same.
        AtMost,
        /// It is the same.
        Equal,
        /// It is greater or the same.
        AtLeast,
        /// It is greater.
        Above,
    }

    /// Something that must hold for a trigger to run.
    pub object TriggerCondition {
        /// Whether it must not hold instead.
        not: bool = false,
    } => TriggerConditionKind {
        /// An entity has a tag.
        HasTag {
            /// The tag.
            tag: Tag [shorthand],
            /// The entity.
            of: Subject = "Target",
        },
        /// Two numbers compare.
        Compare {
            /// The first.
            value: Magnitude,
            /// How.
            is: Comparison,
            /// The second.
            to: Magnitude,
        },
        /// The world's random numbers allow it.
        Chance {
            /// From 0 for never to 1 for always.
            probability: f32 [shorthand, range(0, 1)],
        },
        /// At least one of several holds.
        Any {
            /// Those.
            conditions: Vec<TriggerCondition>,
        },
    }

    /// Something that a trigger does. A game adds its own kinds by deriving from it.
    pub object TriggerAction {
        /// The entity that it is done to.
        to: Subject = "Target",
    } => TriggerActionKind {
        /// Applies an effect, whose source is the map's entity and whose caller's value is the event's.
        ApplyEffect {
            /// The effect.
            effect: Ref<Effect> [shorthand],
        },
        /// Has the entity use an ability, if it can.
        Activate {
            /// The ability.
            ability: Ref<Ability>,
            /// On whom.
            at: Subject = "Source",
        },
        /// Gives a tag.
        AddTag {
            /// The tag.
            tag: Tag,
        },
        /// Takes a given tag away.
        RemoveTag {
            /// The tag.
            tag: Tag,
        },
        /// Raises a signal, for triggers and game code.
        Signal {
            /// Its name.
            signal: Name,
            /// Its value.
            value: Magnitude = 0,
        },
        /// Destroys the entity.
        Destroy {},
    }

    /// One rule of a level: on an event, if the conditions hold, do the actions.
    pub asset Trigger {
        /// The event.
        on: Occasion = "Time",
        /// Only for this attribute or signal.
        named: Option<Name>,
        /// Only for this effect, ability or projectile.
        asset: Option<AssetId>,
        /// For `Time`, the wait before its first run.
        after: f32 [range(0, 1000000)] = 0,
        /// For `Time`, the wait between runs. Zero is once.
        every: f32 [range(0, 1000000)] = 0,
        /// The most times that it runs. Zero is no limit.
        limit: u32 = 0,
        /// All must hold.
        conditions: Vec<TriggerCondition>,
        /// They are done in order.
        actions: Vec<TriggerAction>,
    }

    /// A level's rules.
    pub asset TriggerMap {
        /// The rules, in the order in which they are tried.
        triggers: Vec<Ref<Trigger>>,
        /// The attributes of the map's entity, which serve as the level's variables.
        attributes: Option<Ref<super::AttributeSet>>,
    }
}
