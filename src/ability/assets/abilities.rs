//! Abilities, motions and projectiles.

use std::collections::BTreeMap;

use super::{Effect, Magnitude, Subject};
use crate::ability::{Name, Tag};
use crate::asset::Ref;
use crate::schema::Vec3;

crate::asset_types! {
    /// Which entities count as targets.
    pub object TargetRule {
        /// A target has all of these.
        requires: Vec<Tag> [shorthand],
        /// It has none of these.
        blocked_by: Vec<Tag>,
    }

    /// Something that an entity can do.
    pub asset Ability {
        /// How much it takes from the base value of each attribute. The caster must have that much.
        cost: BTreeMap<String, Magnitude>,
        /// How long a charge takes to return.
        cooldown: Magnitude = 0,
        /// How many uses it stores.
        charges: u32 [range(1, 1000)] = 1,
        /// The least time between two uses.
        interval: f32 [range(0, 1000000)] = 0,
        /// What it is, for `Cancels` and `Blocks`.
        tags: Vec<Tag>,
        /// The caster has these while its motion runs.
        grants: Vec<Tag>,
        /// The caster must have all of these.
        requires: Vec<Tag>,
        /// The caster must have none of these.
        blocked_by: Vec<Tag>,
        /// It is interrupted when the caster has any of these.
        cancelled_by: Vec<Tag>,
        /// It interrupts the caster's abilities that have any of these in `Tags`.
        cancels: Vec<Tag>,
        /// While it runs, the abilities that have any of these in `Tags` are refused.
        blocks: Vec<Tag>,
        /// With this, it needs such a target.
        target: Option<TargetRule>,
        /// With this, it needs a target that is no farther away.
        range: Option<f32> [min(0)],
        /// Applied to the caster at once.
        effects: Vec<Ref<Effect>>,
        /// Applied to the target at once. With these, it needs one.
        target_effects: Vec<Ref<Effect>>,
        /// What it does over time. Without one, it ends at once.
        motion: Option<Ref<Motion>>,
    }

    /// A timeline that an ability plays.
    pub asset Motion {
        /// By default, until its last clip ends.
        length: Option<f32> [range(0, 3600)],
        /// How many times it plays. Zero is until it is cancelled.
        loops: u32 = 1,
        /// How fast it plays, as of its start: from 0.001 to 1,000.
        speed: Magnitude = 1,
        /// Its tracks, which all play together.
        tracks: Vec<Track> [length(0, 64)],
    }

    /// A row of clips.
    pub object Track {
        /// For the designer.
        label: String = "",
        /// They may overlap.
        clips: Vec<Clip> [shorthand, length(0, 256)],
    }

    /// One thing that a motion does. A game adds its own kinds by deriving from it.
    pub object Clip {
        /// When it starts.
        start: f32 [range(0, 3600)] = 0,
        /// How long it lasts.
        length: f32 [range(0, 3600)] = 0,
    } => ClipKind {
        /// Applies an effect. If the clip has a length, its end removes the effect again.
        ApplyEffect {
            /// The effect.
            effect: Ref<Effect>,
            /// The caster, or its target.
            to: Subject = "Source",
        },
        /// Gives the caster tags while it lasts.
        GrantTags {
            /// The tags.
            tags: Vec<Tag>,
        },
        /// Applies effects once to each target that a shape touches while it lasts.
        HitWindow {
            /// What it applies.
            effects: Vec<Ref<Effect>>,
            /// Its centre, from the caster, with z along the aim.
            offset: Vec3 [range(-10000, 10000)] = [0, 0, 0],
            /// The radius of a sphere.
            radius: f32 [range(0.001, 10000)] = 1,
            /// The sides of a box, in place of the sphere.
            size: Option<Vec3> [range(0.001, 10000)],
            /// The layers that it sees. None means all.
            layers: Vec<u32> [range(0, 31)],
            /// Whom it hits.
            targets: Option<TargetRule>,
        },
        /// Moves the caster evenly. A character stops at walls.
        Move {
            /// How far, with z along the aim.
            by: Vec3 [range(-10000, 10000)],
        },
        /// Fires projectiles along the aim.
        Fire {
            /// What it fires.
            projectile: Ref<Projectile>,
            /// Where they start, from the caster, with z along the aim.
            offset: Vec3 [range(-10000, 10000)] = [0, 0, 0],
            /// How many.
            count: u32 [range(1, 256)] = 1,
            /// The degrees between two of them, about the vertical.
            spread: f32 [range(0, 360)] = 0,
        },
        /// Tells every player who sees the caster, once.
        Cue {
            /// What they are told.
            cue: Name [shorthand],
        },
    }

    /// Something that flies, and applies effects to what it hits.
    pub asset Projectile {
        /// In units per second.
        speed: f32 [range(0, 100000)],
        /// How long it flies.
        lifetime: f32 [range(0, 3600)] = 5,
        /// Zero is a ray.
        radius: f32 [range(0, 1000)] = 0,
        /// Its acceleration downwards.
        gravity: f32 [range(-100000, 100000)] = 0,
        /// How many degrees a second it turns towards its target.
        homing: f32 [range(0, 100000)] = 0,
        /// Where it aims, from the target's position.
        homing_offset: Vec3 [range(-10000, 10000)] = [0, 0, 0],
        /// How many targets it passes through.
        pierce: u32 [range(0, 15)] = 0,
        /// How many times it bounces off walls.
        bounces: u32 = 0,
        /// The share of its speed that a bounce keeps.
        restitution: f32 [range(0, 1)] = 1,
        /// Applied to each target that it hits.
        effects: Vec<Ref<Effect>>,
        /// The radius of its burst, where it ends.
        area: f32 [range(0, 10000)] = 0,
        /// Applied to each target in that.
        area_effects: Vec<Ref<Effect>>,
        /// The layers that it sees. None means all.
        layers: Vec<u32> [range(0, 31)],
        /// Whom it hits. It passes through other targets.
        targets: Option<TargetRule>,
        /// The names of components that its entity gets, such as a replicator.
        components: Vec<String> [length(0, 16)],
    }
}
