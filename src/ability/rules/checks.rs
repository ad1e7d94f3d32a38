//! Refuses assets that would do nothing, or not what they seem to say.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::ability::*;
use crate::asset::{Assets, Problems, nearest};
use crate::schema::AssetId;

/// A looping motion is no shorter, so that one tick plays a bounded number of clips.
const SHORTEST_LOOP: f32 = 0.01;

pub(super) fn length_of(motion: &Motion) -> f32 {
    let ends = motion.tracks.iter().flat_map(|track| &track.clips).map(|clip| clip.start + clip.length);
    motion.length.unwrap_or_else(|| ends.fold(0.0, f32::max))
}

struct Checker<'a, 'b> {
    problems: &'a mut Problems<'b>,
    names: FxHashMap<NameKey, Name>,
    attributes: BTreeSet<String>,
}

/// Returns every name that the assets use.
pub(super) fn check(assets: &Assets, problems: &mut Problems<'_>) -> FxHashMap<NameKey, Name> {
    let mut checker = Checker { problems, names: FxHashMap::default(), attributes: BTreeSet::new() };
    for set in assets.all::<AttributeSet>() {
        set.attributes.keys().for_each(|name| checker.name(set.id, "Attributes", &Name::new(name)));
        checker.attributes.extend(set.attributes.into_keys());
    }
    for bound in assets.all::<Bound>() {
        checker.expect(bound.kind != BoundKind::Host, bound.id, "", "a game cannot add kinds of Bound");
    }
    assets.all().for_each(|magnitude| checker.magnitude(&magnitude));
    assets.all().for_each(|effect| checker.effect(&effect));
    assets.all().for_each(|ability| checker.ability(&ability));
    assets.all().for_each(|motion| checker.motion(&motion));
    assets.all().for_each(|projectile| checker.projectile(&projectile));
    assets.all().for_each(|trigger| checker.trigger(&trigger));
    for rule in assets.all::<TargetRule>() {
        checker.tags(rule.id, &[("Requires", &rule.requires), ("BlockedBy", &rule.blocked_by)]);
    }
    for TriggerCondition { id, kind, .. } in assets.all() {
        match kind {
            TriggerConditionKind::HasTag { tag, .. } => checker.tags(id, &[("Tag", &[tag])]),
            kind => checker.expect(
                kind != TriggerConditionKind::Host,
                id,
                "",
                "a game cannot add kinds of condition; use a tag or an attribute",
            ),
        }
    }
    checker.names
}

impl Checker<'_, '_> {
    fn expect(&mut self, holds: bool, object: AssetId, field: &str, otherwise: &str) {
        if !holds {
            self.problems.add(object, field, otherwise);
        }
    }

    fn name(&mut self, object: AssetId, field: &str, name: &Name) {
        self.expect(!name.as_str().is_empty(), object, field, "a name cannot be empty");
        let known = self.names.entry(name.key).or_insert_with(|| name.clone());
        if known != name {
            self.problems.add(
                object,
                field,
                format_args!("'{name}' and '{known}' happen to have the same hash; rename one"),
            );
        }
    }

    fn attribute(&mut self, object: AssetId, field: &str, name: &str) {
        if !self.attributes.contains(name) {
            let hint = nearest(name, self.attributes.iter().map(String::as_str));
            self.problems.add(
                object,
                field,
                format_args!("no AttributeSet has the attribute '{name}'{hint}"),
            );
        }
    }

    fn tags(&mut self, object: AssetId, lists: &[(&str, &[Tag])]) {
        for (field, tag) in lists.iter().flat_map(|&(field, tags)| tags.iter().map(move |tag| (field, tag))) {
            match tag.fault() {
                Some(fault) => self.problems.add(object, field, fault),
                None => self.name(object, field, &tag.name),
            }
        }
    }

    fn needs_physics(&mut self, object: AssetId) {
        self.expect(
            cfg!(feature = "physics"),
            object,
            "",
            "it needs the `physics` feature, which this build of the library lacks",
        );
    }

    fn magnitude(&mut self, &Magnitude { id, ref kind, .. }: &Magnitude) {
        match kind {
            MagnitudeKind::Curve { points } => {
                self.expect(points.is_sorted_by(|a, b| a.x < b.x), id, "Points", "the levels must rise")
            }
            MagnitudeKind::Attribute { attribute, .. } => self.attribute(id, "Attribute", attribute.as_str()),
            kind => self.expect(
                *kind != MagnitudeKind::Host,
                id,
                "",
                "a game cannot add kinds of Magnitude; use Caller, or change the hit",
            ),
        }
    }

    fn effect(&mut self, effect: &Effect) {
        let (id, lasts) = (effect.id, effect.infinite || effect.duration.is_some());
        effect
            .modifiers
            .iter()
            .for_each(|modifier| self.attribute(modifier.id, "Attribute", modifier.attribute.as_str()));
        self.tags(
            id,
            &[
                ("Tags", &effect.tags),
                ("Grants", &effect.grants),
                ("Requires", &effect.requires),
                ("BlockedBy", &effect.blocked_by),
                ("Blocks", &effect.blocks),
                ("Dispels", &effect.dispels),
            ],
        );
        self.expect(
            !effect.infinite || effect.duration.is_none(),
            id,
            "Duration",
            "an infinite effect has no duration",
        );
        if let Some(MagnitudeKind::Constant { value }) =
            effect.duration.as_ref().map(|duration| &duration.kind)
        {
            self.expect(
                *value > 0.0,
                id,
                "Duration",
                "it must be above zero; leave it out for an instant effect, or set Infinite",
            );
            let is_plain = effect.stacking.is_none()
                && effect.duration.as_ref().is_some_and(|it| (it.times, it.plus) == (1.0, 0.0));
            self.expect(
                !is_plain || effect.fires_at_once || effect.period <= *value,
                id,
                "Period",
                "it is longer than the Duration, so the effect would never fire",
            );
        }
        self.expect(effect.period > 0.0 || !effect.fires_at_once, id, "FiresAtOnce", "it needs a Period");
        self.expect(
            effect.duration.is_some() || effect.on_expiry.is_empty(),
            id,
            "OnExpiry",
            "it needs a Duration",
        );
        let lasting = [
            ("Period", effect.period > 0.0),
            ("Grants", !effect.grants.is_empty()),
            ("Blocks", !effect.blocks.is_empty()),
            ("Stacking", effect.stacking.is_some()),
        ];
        for (field, is_set) in lasting {
            self.expect(
                lasts || !is_set,
                id,
                field,
                "an instant effect cannot have it; set Duration or Infinite",
            );
        }
    }

    fn ability(&mut self, ability: &Ability) {
        let id = ability.id;
        ability.cost.keys().for_each(|name| self.attribute(id, &format!("Cost[{name}]"), name));
        let running: [(_, &[_]); 3] = [
            ("Grants", &ability.grants),
            ("CancelledBy", &ability.cancelled_by),
            ("Blocks", &ability.blocks),
        ];
        self.tags(id, &running);
        self.tags(
            id,
            &[
                ("Tags", &ability.tags),
                ("Requires", &ability.requires),
                ("BlockedBy", &ability.blocked_by),
                ("Cancels", &ability.cancels),
            ],
        );
        for (field, tags) in running {
            self.expect(
                tags.is_empty() || ability.motion.is_some(),
                id,
                field,
                "it needs a Motion, since an ability without one ends at once",
            );
        }
    }

    fn motion(&mut self, motion: &Motion) {
        let length = length_of(motion);
        self.expect(
            motion.loops == 1 || length >= SHORTEST_LOOP,
            motion.id,
            "Loops",
            "a motion that loops must last at least 0.01 s",
        );
        self.expect(length <= 3600.0, motion.id, "Tracks", "a motion lasts at most an hour");
        for &Clip { id, start, length: own, ref kind } in motion.tracks.iter().flat_map(|track| &track.clips)
        {
            self.expect(start + own <= length + 1e-4, id, "Start", "the clip ends after the motion's Length");
            match kind {
                ClipKind::ApplyEffect { to, .. } => {
                    self.expect(*to != Subject::Level, id, "To", "only a trigger has a Level")
                }
                ClipKind::GrantTags { tags } => {
                    self.tags(id, &[("Tags", tags)]);
                    self.expect(own > 0.0, id, "Length", "tags need a Length to be granted for");
                }
                ClipKind::HitWindow { .. } => self.needs_physics(id),
                ClipKind::Cue { cue } => self.name(id, "Cue", cue),
                _ => {}
            }
        }
    }

    fn projectile(&mut self, projectile: &Projectile) {
        self.needs_physics(projectile.id);
        self.expect(
            projectile.area > 0.0 || projectile.area_effects.is_empty(),
            projectile.id,
            "AreaEffects",
            "they need an Area",
        );
    }

    fn trigger(&mut self, trigger: &Trigger) {
        let id = trigger.id;
        match (trigger.on, &trigger.named) {
            (Occasion::AttributeChanged, Some(name)) => self.attribute(id, "Named", name.as_str()),
            (Occasion::Signal, Some(name)) => self.name(id, "Named", name),
            (Occasion::ZoneEntered | Occasion::ZoneLeft, None) => self.needs_physics(id),
            (_, name) => self.expect(
                name.is_none(),
                id,
                "Named",
                "only signals and changes of attributes have a name; use Asset, or a condition",
            ),
        }
        self.expect(
            trigger.on == Occasion::Time || trigger.after + trigger.every == 0.0,
            id,
            "On",
            "After and Every are only for Time",
        );
        for action in &trigger.actions {
            match &action.kind {
                TriggerActionKind::AddTag { tag } | TriggerActionKind::RemoveTag { tag } => {
                    self.tags(action.id, &[("Tag", std::slice::from_ref(tag))])
                }
                TriggerActionKind::Signal { signal, .. } => self.name(action.id, "Signal", signal),
                _ => {}
            }
        }
    }
}
