//! Conditions, inputs, targets and utility options.

use super::keys::{ANY, ENTITY, NUMBER, PLACE, SCALAR};
use super::{At, Compiler};
use crate::ai::assets::{
    AiCondition, AiConditionKind, AiConsideration, AiCurveKind, AiInput, AiInputKind, AiOption, AiService,
    AiTargets, AiValue, KeyType,
};
use crate::ai::program::{
    Choice, Comparison, Consideration, Hosted, Input, Key, Sight, Site, Targets, Test, Usage,
};
use crate::asset::names::excerpt;
use crate::asset::{AssetData, Value};
use crate::schema::AssetId;

/// The longer signs come first.
const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

/// Like `collect`, but it goes on after a fault, so that all are reported.
pub(super) fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let items: Vec<_> = items.collect();
    items.into_iter().collect()
}

/// Gathers the `AiValue`s in a field of a game's own object. A service's belong to its own nodes.
fn values_in(value: Value<'_>, found: &mut Vec<AiValue>) {
    let nested = value.as_object().filter(|object| object.name().is_empty());
    match nested {
        Some(object) if object.lineage().any(|it| it == AiValue::NAME) => {
            found.push(AiValue::from_object(object))
        }
        Some(object) if object.lineage().any(|it| it == AiService::NAME) => {}
        Some(object) => object.fields().for_each(|(_, field)| values_in(field, found)),
        None => value.items().chain(value.entries().map(|it| it.1)).for_each(|item| values_in(item, found)),
    }
}

impl Compiler<'_, '_> {
    pub(super) fn hosted(&mut self, object: AssetId) -> Option<Hosted> {
        let (assets, mut values) = (self.assets, Vec::new());
        assets.object(object).ok()?.fields().for_each(|(_, field)| values_in(field, &mut values));
        let values = values.into_iter().map(|it| Some((it.id, self.operand(&it, ANY)?)));
        let site = Site { values: all(values)?, program: self.program.index, target: self.scope.target };
        self.sites.push(site);
        Some(Hosted { object, site: self.sites.len() as u32 - 1 })
    }

    pub(super) fn test(&mut self, condition: &AiCondition) -> Option<Test> {
        Some(match &condition.kind {
            AiConditionKind::Keys { test } => self.expression(test, At(condition.id, ""))?,
            AiConditionKind::All { of } => Test::All(all(of.iter().map(|it| self.test(it)))?),
            AiConditionKind::Any { of } => Test::Any(all(of.iter().map(|it| self.test(it)))?),
            AiConditionKind::Not { r#if } => Test::Not(Box::new(self.test(r#if)?)),
            AiConditionKind::Near { to, within } => {
                Test::Near(self.operand(to, PLACE)?, self.amount(within)?)
            }
            AiConditionKind::CanSee { target, sight } => {
                self.needs(cfg!(feature = "physics"), "physics", condition.id)?;
                Test::CanSee(self.operand(target, PLACE)?, Sight::new(sight.as_ref()))
            }
            AiConditionKind::CanUse { ability, target, value } => {
                Test::CanUse(self.usage(*ability, target.as_ref(), value)?)
            }
            AiConditionKind::HasTag { tag, of } => {
                Test::HasTag(self.tag(tag, At(condition.id, "Tag"))?, self.operand(of, ENTITY)?)
            }
            AiConditionKind::Host => Test::Host(self.hosted(condition.id)?),
        })
    }

    fn expression(&mut self, text: &str, at: At<'_>) -> Option<Test> {
        let split = COMPARISONS.iter().find_map(|(sign, it)| text.split_once(sign).map(|sides| (sides, *it)));
        let words = match split {
            Some(((left, right), _)) => [left, right],
            None => [text.trim().strip_prefix('!').unwrap_or(text); 2],
        };
        let [left, right] = words.map(str::trim);
        let is_word =
            |it: &str| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || "_.+-".contains(it));
        self.require(
            is_word(left) && is_word(right),
            at,
            format_args!(
                "'{}' is no test; write 'key', '!key' or one comparison by == != < <= > >=, and a list for several",
                excerpt(text)
            ),
        )?;
        let Some((_, comparison)) = split else {
            let test = Test::IsSet(self.word(left, ANY, at)?);
            return Some(if text.trim().starts_with('!') { Test::Not(Box::new(test)) } else { test });
        };
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        let left = self.word(left, if is_equality { ANY } else { NUMBER }, at)?;
        let kind = [self.type_of(left)];
        let right = self.word(right, if NUMBER.contains(&kind[0]) { NUMBER } else { &kind }, at)?;
        Some(Test::Compare(left, comparison, right))
    }

    /// Has a change to any key of a test wake the brain.
    pub(super) fn observe_test(keys: &mut [Key], test: &Test) {
        test.each_leaf(&mut |leaf| match *leaf {
            Test::IsSet(a)
            | Test::CanSee(a, _)
            | Test::HasTag(_, a)
            | Test::CanUse(Usage { target: Some(a), .. }) => Self::observe(keys, a),
            Test::Compare(a, _, b) | Test::Near(a, b) => {
                [a, b].into_iter().for_each(|it| Self::observe(keys, it))
            }
            _ => {}
        });
    }

    pub(super) fn input(&mut self, input: &AiInput) -> Option<Input> {
        Some(match &input.kind {
            AiInputKind::Key { name } => Input::Value(self.named(name, SCALAR, At(input.id, ""))?),
            AiInputKind::Distance { to } => Input::Distance(self.operand(to, PLACE)?),
            AiInputKind::Field { name, of } => Input::Field(
                self.path(name, Some(KeyType::Float), At(input.id, "Name"))?,
                self.operand(of, ENTITY)?,
            ),
            AiInputKind::Test { r#if } => Input::Test(self.test(r#if)?),
            AiInputKind::Attribute { name, of } => {
                Input::Attribute(self.attribute(name, At(input.id, "Name"))?, self.operand(of, ENTITY)?)
            }
            AiInputKind::Host => Input::Host(self.hosted(input.id)?),
        })
    }

    pub(super) fn targets(&mut self, targets: &AiTargets) -> Option<Targets> {
        if let Some(sight) = &targets.sight {
            self.needs(cfg!(feature = "physics"), "physics", sight.id)?;
        }
        let required = targets.requires.iter().map(|tag| (tag, "Requires", true));
        let tags = required.chain(targets.blocked_by.iter().map(|tag| (tag, "BlockedBy", false)));
        Some(Targets {
            tags: all(tags.map(|(tag, field, has)| Some((self.tag(tag, At(targets.id, field))?, has))))?,
            with: self.path(&targets.with, None, At(targets.id, "With"))?,
            radius: self.amount(&targets.radius)?,
            sight: targets.sight.as_ref().map(|sight| Sight::new(Some(sight))),
        })
    }

    /// Leaves the option's target in the scope, for what it runs.
    pub(super) fn choice(&mut self, option: &AiOption) -> Option<Choice> {
        let at = At(option.id, "TargetKey");
        let targets = match (&option.targets, &option.target_key) {
            (Some(targets), Some(key)) => {
                Some((self.targets(targets)?, self.writable(key, ENTITY, at)?, option.most_targets as usize))
            }
            (None, None) => None,
            _ => return self.fault(at, "Targets and TargetKey must be given together"),
        };
        self.scope.target = targets.as_ref().map(|(_, key, _)| *key).or(self.scope.target);
        let considerations = all(option.considerations.iter().map(|it| self.consideration(it)))?;
        let kept = self.keep(1 + (1 + considerations.len()).div_ceil(2));
        let label =
            if option.label.is_empty() { self.label(&option.run) } else { option.label.as_str().into() };
        let AiOption { id: object, weight, cooldown, .. } = *option;
        Some(Choice { object, label, weight, cooldown, considerations, targets, kept })
    }

    fn consideration(&mut self, it: &AiConsideration) -> Option<Consideration> {
        self.require(it.from != it.to, At(it.id, "To"), "From and To must differ")?;
        match it.curve.as_ref().map(|curve| &curve.kind) {
            Some(AiCurveKind::Points { points }) => {
                let is_sorted = points.is_sorted_by(|a, b| a.x < b.x);
                self.require(is_sorted, At(it.id, "Curve"), "each point's x must be above the one before")?;
            }
            Some(AiCurveKind::Host) => {
                return self.fault(At(it.id, "Curve"), "only built-in curves can stand here");
            }
            _ => {}
        }
        let label = match &it.input.kind {
            _ if !it.label.is_empty() => &it.label,
            AiInputKind::Key { name }
            | AiInputKind::Field { name, .. }
            | AiInputKind::Attribute { name, .. } => name,
            _ => self.type_name(it.input.id),
        };
        let (label, curve) = (label.into(), it.curve.as_ref().map(|curve| curve.kind.clone()));
        Some(Consideration {
            object: it.id,
            label,
            input: self.input(&it.input)?,
            from: it.from,
            to: it.to,
            curve,
        })
    }
}
