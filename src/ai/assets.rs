//! What designers write.

use std::collections::BTreeMap;

use crate::Result;
use crate::ability::{Ability, Tag};
use crate::asset::{AssetEnum, AssetKind, AssetTypes, AssetValue, Ref, Value};
use crate::schema::{Vec2, Vec3};

crate::asset_types! {
    /// A brain, which any number of entities share.
    pub asset BehaviourTree {
        /// The keys of its blackboard, by name.
        keys: BTreeMap<String, AiKey>,
        /// Blackboards whose keys it has too.
        blackboards: Vec<Ref<Blackboard>>,
        /// What a Subtree node can bind to a key or a value. A tree that runs by itself has them as keys.
        parameters: BTreeMap<String, AiKey>,
        /// The top node. It starts again whenever it ends, at most once in a tick.
        root: AiNode,
    }

    /// Keys for several trees.
    pub asset Blackboard {
        /// The keys, by name.
        keys: BTreeMap<String, AiKey>,
    }

    /// What a key holds.
    pub enum KeyType {
        /// True or false.
        Bool = 1,
        /// A whole number of 32 bits.
        Int = 2,
        /// A number.
        Float = 3,
        /// A point or a direction.
        Vector = 4,
        /// An entity. The key is cleared when that is destroyed.
        Entity = 5,
    }

    /// One key of a blackboard.
    pub object AiKey {
        /// What it holds.
        r#type: KeyType [shorthand],
        /// Its value until it is set. Otherwise that is zero.
        default: Option<AiValue>,
        /// Whether the brain's squad holds it, for all its members.
        shared: bool = false,
        /// The field that it mirrors, as in "Health.Value".
        field: Option<String>,
        /// The attribute whose current value it mirrors.
        attribute: Option<String>,
        /// For a Bool, the tag that it mirrors.
        tag: Option<Tag>,
    }

    /// A value, or the name of a key. "self" is the entity that thinks.
    pub object AiValue {} => AiValueKind {
        /// True or false.
        Truth {
            /// The value.
            value: bool [shorthand],
        },
        /// A number.
        Number {
            /// The value.
            value: f64 [shorthand, range(-3e38, 3e38)],
        },
        /// A point or a direction.
        Point {
            /// The value.
            value: Vec3 [shorthand],
        },
        /// What a key holds.
        Key {
            /// The key.
            name: String [shorthand],
        },
    }

    /// When a Parallel node ends.
    pub enum ParallelRule {
        /// It succeeds once all children have, and fails as soon as one does.
        All,
        /// It succeeds as soon as one child does, and fails once all have.
        Any,
        /// It ends as the first child to end does.
        First,
    }

    /// A node of a tree. A game's own actions derive from it.
    pub object AiNode {
        /// Its name in traces.
        label: String = "",
        /// What runs at intervals while the node is active.
        services: Vec<AiService> [length(0, 16)],
    } => AiNodeKind {
        /// Runs its children in order until one fails.
        Sequence {
            /// The steps.
            children: Vec<AiNode> [length(1, 1024)],
        },
        /// Runs its children in order until one succeeds.
        Selector {
            /// The highest priority first.
            children: Vec<AiNode> [length(1, 1024)],
        },
        /// Runs its children together, and aborts those that are left when it ends.
        Parallel {
            /// They take their turns in this order.
            children: Vec<AiNode> [length(1, 64)],
            /// When it ends.
            until: ParallelRule = "All",
        },
        /// Runs one child, picked by chance.
        Random {
            /// The choices.
            children: Vec<AiNode> [length(1, 1024)],
            /// One for each child. Without any, all are as likely.
            weights: Vec<f32> [range(0, 1e9)],
        },
        /// Runs the option that scores best, and fails if none scores.
        Utility {
            /// The choices.
            options: Vec<AiOption> [length(1, 256)],
            /// The seconds between evaluations.
            interval: f32 [range(0, 1e6)] = 0.25,
            /// The share that is added to the running option's score.
            momentum: f32 [range(0, 100)] = 0.25,
            /// Options within this share of the best score are picked by chance, in proportion to their scores.
            spread: f32 [range(0, 1)] = 0,
        },
        /// Fails unless a condition holds. Otherwise it runs its child, or succeeds if it has none.
        Condition {
            /// The condition.
            r#if: AiCondition,
            /// What it interrupts when its result changes.
            aborts: Aborts = "None",
            /// The most seconds between checks for an abort, if the condition depends on more than keys.
            interval: f32 [range(0, 1e6)] = 0.2,
            /// What it guards.
            child: Option<Box<AiNode>>,
        },
        /// Swaps its child's success and failure.
        Invert {
            /// The child.
            child: Box<AiNode>,
        },
        /// Succeeds however its child ends.
        Try {
            /// The child.
            child: Box<AiNode>,
        },
        /// Runs its child again after each success.
        Repeat {
            /// The most runs; zero for no limit.
            times: u32 = 0,
            /// The child.
            child: Box<AiNode>,
        },
        /// Runs its child again after each failure.
        Retry {
            /// The most runs; zero for no limit.
            times: u32 = 0,
            /// The child.
            child: Box<AiNode>,
        },
        /// Fails for some time after its child has ended or been aborted.
        Cooldown {
            /// How long.
            seconds: AiValue,
            /// With LowerPriority, it interrupts later branches of its selector when the time is over.
            aborts: Aborts = "None",
            /// The child.
            child: Box<AiNode>,
        },
        /// Aborts its child and fails, if that takes too long.
        TimeLimit {
            /// How long it may take.
            seconds: AiValue,
            /// The child.
            child: Box<AiNode>,
        },
        /// Runs another tree, on the same blackboard.
        Subtree {
            /// The tree.
            tree: Ref<BehaviourTree>,
            /// A key or a value for each of its parameters that has no default.
            with: BTreeMap<String, AiValue>,
        },
        /// Succeeds after some time.
        Wait {
            /// How long.
            seconds: AiValue,
            /// Up to this many seconds more, by chance.
            extra: f32 [range(0, 1e6)] = 0,
        },
        /// Runs until it is aborted, and costs nothing meanwhile.
        Idle {},
        /// Writes a key.
        Set {
            /// The key.
            key: String,
            /// Its new value. For a Vector key, an entity gives its position.
            value: AiValue,
        },
        /// Gives a key its default again.
        Clear {
            /// The key.
            key: String,
        },
        /// Adds to a number.
        Add {
            /// The key.
            key: String,
            /// How much.
            amount: AiValue = 1,
        },
        /// Writes an input to a Float, Int or Bool key.
        Store {
            /// The key.
            key: String,
            /// The input.
            input: AiInput,
        },
        /// Writes the nearest target to a key. If there is none, it clears the key and fails.
        FindNearest {
            /// An Entity key.
            key: String,
            /// Which entities count.
            among: AiTargets,
        },
        /// Walks to a point or an entity. It fails if there is no way, or if the agent is stuck.
        MoveTo {
            /// The goal.
            to: AiValue,
            /// How near is enough. By default, the agent's stopping distance.
            within: Option<f32> [range(0, 1e6)],
        },
        /// Keeps up with an entity until it is aborted. It fails if there is no way.
        Follow {
            /// The entity.
            target: AiValue,
            /// How near is enough. By default, the agent's stopping distance.
            within: Option<f32> [range(0, 1e6)],
        },
        /// Walks to one random point.
        Wander {
            /// The point or entity in the middle.
            around: AiValue = "self",
            /// How far from there.
            radius: f32 [range(0, 1e6)],
        },
        /// Walks away from a point or an entity, along the straight line that ends furthest from it.
        Flee {
            /// The threat.
            from: AiValue,
            /// The longest walk.
            distance: f32 [range(0, 1e6)],
        },
        /// Uses an ability, and succeeds when that ends. It fails if the ability is refused or interrupted.
        UseAbility {
            /// The ability, which the entity must have been granted.
            ability: Ref<Ability>,
            /// An entity to use it on, or a point to aim at.
            target: Option<AiValue>,
            /// The value of its Caller magnitudes.
            value: AiValue = 0,
            /// Whether aborting the node cancels the ability.
            cancels: bool = true,
        },
    }

    /// Work that goes on beside a node.
    pub object AiService {
        /// The seconds between its runs. The first is when the node starts.
        interval: f32 [range(0, 1e6)],
        /// What runs. Its result is ignored, and it does not start again while it is running.
        run: AiNode,
    }

    /// Something that holds or does not. A game's own conditions derive from it.
    pub object AiCondition {} => AiConditionKind {
        /// A test of keys.
        Keys {
            /// Such as "target", "!alarmed" or "health <= low".
            test: String [shorthand],
        },
        /// Every one holds.
        All {
            /// The conditions.
            of: Vec<AiCondition> [shorthand],
        },
        /// At least one holds.
        Any {
            /// The conditions.
            of: Vec<AiCondition>,
        },
        /// Another does not hold.
        Not {
            /// The condition.
            r#if: Box<AiCondition>,
        },
        /// A point or an entity is near.
        Near {
            /// The point or entity.
            to: AiValue,
            /// The greatest distance.
            within: AiValue,
        },
        /// A point or an entity is in the line of sight.
        CanSee {
            /// The point or entity.
            target: AiValue,
            /// How the entity sees.
            sight: Option<AiSight>,
        },
        /// An ability could be used now.
        CanUse {
            /// The ability.
            ability: Ref<Ability>,
            /// An entity to use it on, or a point to aim at.
            target: Option<AiValue>,
            /// The value of its Caller magnitudes.
            value: AiValue = 0,
        },
        /// An entity has a tag, or one below it.
        HasTag {
            /// The tag.
            tag: Tag,
            /// The entity.
            of: AiValue = "self",
        },
    }

    /// How an entity sees.
    pub object AiSight {
        /// The line runs this far above the positions at both its ends.
        height: f32 [range(-1e6, 1e6)] = 1,
        /// The field of view in degrees, around the +z of the entity's Rotation.
        angle: f32 [range(0, 360)] = 360,
        /// A bit for each layer that blocks the line; zero for all.
        layers: u32 = 0,
    }

    /// Which other entities are targets.
    pub object AiTargets {
        /// The component that they have besides a Position.
        with: String,
        /// The greatest distance.
        radius: AiValue,
        /// They have all of these tags.
        requires: Vec<Tag>,
        /// They have none of these tags.
        blocked_by: Vec<Tag>,
        /// If given, only those in the line of sight.
        sight: Option<AiSight>,
    }

    /// A number to consider. A game's own inputs derive from it.
    pub object AiInput {} => AiInputKind {
        /// A Float, Int or Bool key.
        Key {
            /// The key.
            name: String [shorthand],
        },
        /// How far a point or an entity is. Without a position, as far as can be.
        Distance {
            /// The point or entity.
            to: AiValue,
        },
        /// A number in a component, or zero.
        Field {
            /// Such as "Health.Value".
            name: String,
            /// The entity that has it.
            of: AiValue = "self",
        },
        /// The current value of an attribute, or zero.
        Attribute {
            /// The attribute.
            name: String,
            /// The entity that has it.
            of: AiValue = "self",
        },
        /// 1 if a condition holds, and otherwise 0.
        Test {
            /// The condition.
            r#if: AiCondition,
        },
    }

    /// One choice of a Utility node.
    pub object AiOption {
        /// Its name in traces.
        label: String = "",
        /// Multiplies its score.
        weight: f32 [range(0, 1e6)] = 1,
        /// Their scores are multiplied. One of zero vetoes the option, and the rest are then not scored.
        considerations: Vec<AiConsideration> [length(0, 32)],
        /// The seconds for which it is passed over after it has ended or been aborted.
        cooldown: f32 [range(0, 1e6)] = 0,
        /// If given, it is scored for each of these.
        targets: Option<AiTargets>,
        /// How many of the nearest targets are scored.
        most_targets: u32 [range(1, 256)] = 8,
        /// The Entity key that stands for each target while it is scored, and that is given the chosen one.
        target_key: Option<String>,
        /// What it does.
        run: AiNode,
    }

    /// Turns an input into a score from 0 to 1.
    pub object AiConsideration {
        /// Its name in traces.
        label: String = "",
        /// The input.
        input: AiInput,
        /// The input at which the curve starts.
        from: f32 = 0,
        /// The input at which the curve ends. It may be the lower one.
        to: f32 = 1,
        /// By default, a straight line from 0 to 1.
        curve: Option<AiCurve>,
    }

    /// A response curve. Both x and the score are kept from 0 to 1.
    pub object AiCurve {} => AiCurveKind {
        /// Slope * x + Offset.
        Linear {
            /// The rise.
            slope: f32 = 1,
            /// The score at 0.
            offset: f32 = 0,
        },
        /// x to a power.
        Power {
            /// The power.
            exponent: f32 [range(0, 100)] = 2,
        },
        /// An S-shaped step.
        Logistic {
            /// How sharp the step is. A negative one falls.
            steepness: f32 = 10,
            /// The x at which the score is a half.
            middle: f32 = 0.5,
        },
        /// Straight lines between points.
        Points {
            /// Each is [x, score], in order of x.
            points: Vec<Vec2> [shorthand, length(1, 64), range(0, 1)],
        },
    }
}

/// What a condition interrupts. It is written by hand, since no Rust variant can be called `Self`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Aborts {
    pub(super) itself: bool,
    pub(super) lower_priority: bool,
}

impl AssetValue for Aborts {
    fn kind(types: &mut AssetTypes) -> Result<AssetKind> {
        let desc = AssetEnum::new("Aborts")
            .value("None", 0, "It is checked only on entry.")
            .value("Self", 1, "Its own branch, when it no longer holds.")
            .value("LowerPriority", 2, "Later branches of its selector, when it comes to hold.")
            .value("Both", 3, "Its own branch and later ones.");
        types.add_enum(desc).map(|_| AssetKind::Named("Aborts".into()))
    }

    fn from_value(value: Value<'_>) -> Self {
        let bits = value.as_integer().unwrap_or(0);
        Self { itself: bits & 1 != 0, lower_priority: bits & 2 != 0 }
    }
}
