//! Attribute sets, magnitudes and effects.

use std::collections::BTreeMap;

use crate::ability::{Name, Tag};
use crate::asset::Ref;
use crate::schema::Vec2;

crate::asset_types! {
    /// The numbers that describe one kind of entity.
    pub asset AttributeSet {
        /// Sets whose attributes it has too, unless it names them again.
        includes: Vec<Ref<AttributeSet>>,
        /// Its attributes, by name.
        attributes: BTreeMap<String, AttributeRule>,
    }

    /// One attribute.
    pub object AttributeRule {
        /// The base value that it starts with.
        value: f32 [shorthand] = 0,
        /// The least that it can be.
        min: Option<Bound>,
        /// The most that it can be.
        max: Option<Bound>,
    }

    /// A limit of an attribute: a number, or the name of another attribute.
    pub object Bound {} => BoundKind {
        /// A number.
        Constant {
            /// The limit.
            value: f32 [shorthand],
        },
        /// The current value of another attribute of the set.
        Attribute {
            /// Its name.
            attribute: Name [shorthand],
        },
    }

    /// Whom something is about.
    pub enum Subject {
        /// Who applies the effect or uses the ability. In a trigger, the event's other entity.
        Source,
        /// Who receives it. In a trigger, the event's entity.
        Target,
        /// In a trigger, the entity that holds the map.
        Level,
    }

    /// A number that is worked out when it is needed: its kind's value, times `Times`, plus `Plus`.
    pub object Magnitude {
        /// Multiplies the value.
        times: f32 = 1,
        /// Is added last.
        plus: f32 = 0,
    } => MagnitudeKind {
        /// A number.
        Constant {
            /// The number.
            value: f32 [shorthand],
        },
        /// Depends on the level, in straight lines between points.
        Curve {
            /// Each a level and a value, with the levels rising.
            points: Vec<Vec2> [shorthand, length(1, 256)],
        },
        /// An attribute. It is zero if the entity lacks it.
        Attribute {
            /// Its name.
            attribute: Name [shorthand],
            /// Whose it is.
            of: Subject = "Source",
            /// Whether to take the base value, and not the current one.
            base: bool = false,
        },
        /// The value that the caller gave. In a trigger, the event's value.
        Caller {},
        /// Several, added.
        Sum {
            /// The terms.
            parts: Vec<Magnitude> [length(1, 16)],
        },
        /// Several, multiplied.
        Product {
            /// The factors.
            parts: Vec<Magnitude> [length(1, 16)],
        },
    }

    /// What a modifier does.
    pub enum Operation {
        /// Adds its magnitude.
        Add,
        /// Takes its magnitude away.
        Subtract,
        /// Multiplies by it.
        Multiply,
        /// Replaces the value with it.
        Override,
    }

    /// One change of an attribute.
    pub object Modifier {
        /// The target's attribute. A target without it is not changed.
        attribute: Name,
        /// What it does.
        op: Operation = "Add",
        /// By how much, for each stack.
        by: Magnitude,
        /// Of lasting overrides, the highest priority wins, and then the greatest value.
        priority: i32 = 0,
    }

    /// Which applications of an effect share their stacks.
    pub enum StackBy {
        /// All on one target.
        Target,
        /// Those from one source on one target.
        Source,
    }

    /// How an effect adds to itself.
    pub object Stacking {
        /// Which applications share their stacks.
        by: StackBy = "Target",
        /// The most stacks.
        limit: u32 [shorthand, range(1, 1000000)] = 1,
        /// Whether each application starts the duration again.
        refresh: bool = true,
        /// Whether running out takes one stack and starts again, and not all.
        expires_singly: bool = false,
        /// Applied by an application beyond the limit.
        overflow: Vec<Ref<Effect>>,
        /// Whether such an application removes all stacks.
        clears_on_overflow: bool = false,
    }

    /// Something that happens to an entity, at once or for a while.
    pub asset Effect {
        /// How long it lasts. Without this or `Infinite`, it is instant and changes base values.
        duration: Option<Magnitude>,
        /// Whether it lasts until it is removed.
        infinite: bool = false,
        /// With this, its modifiers change base values each period. Without, they change current ones while it lasts.
        period: f32 [range(0, 1000000)] = 0,
        /// Whether a periodic effect also fires as it is applied.
        fires_at_once: bool = false,
        /// What it does to attributes.
        modifiers: Vec<Modifier> [length(0, 4)],
        /// What it is, for dispels, immunities and game code.
        tags: Vec<Tag>,
        /// The target has these while it lasts.
        grants: Vec<Tag>,
        /// It is refused unless the target has all of these.
        requires: Vec<Tag>,
        /// It is refused if the target has any of these.
        blocked_by: Vec<Tag>,
        /// While it lasts, effects that have any of these in `Tags` are refused.
        blocks: Vec<Tag>,
        /// It removes the effects that have any of these in `Tags` or `Grants`.
        dispels: Vec<Tag>,
        /// Without it, each application lasts by itself.
        stacking: Option<Stacking>,
        /// Applied after it, unless it is refused.
        then: Vec<Ref<Effect>>,
        /// Applied when it runs out, and not when it is removed.
        on_expiry: Vec<Ref<Effect>>,
    }
}
