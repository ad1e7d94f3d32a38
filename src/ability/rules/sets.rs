//! Flattens an attribute set, and orders it so that each attribute follows its limits.

use std::collections::{BTreeMap, BTreeSet};

use crate::ability::components::MAX_ATTRIBUTES;
use crate::ability::{AttributeRule, AttributeSet, Bound, BoundKind, NameKey};
use crate::asset::{Problems, nearest};

#[derive(Clone, Copy)]
pub(in crate::ability) enum Limit {
    Number(f32),
    Attribute(NameKey),
}

pub(in crate::ability) struct Rule {
    pub(in crate::ability) key: NameKey,
    pub(in crate::ability) value: f32,
    pub(in crate::ability) limits: [Limit; 2],
}

pub(in crate::ability) struct AttributeRules(pub(in crate::ability) Vec<Rule>);

fn limit(bound: Option<&Bound>, none: f32) -> Limit {
    match bound.map(|bound| &bound.kind) {
        Some(&BoundKind::Constant { value }) => Limit::Number(value),
        Some(BoundKind::Attribute { attribute }) => Limit::Attribute(attribute.key),
        _ => Limit::Number(none),
    }
}

/// A set's own attributes win, and then those of its later includes.
fn flatten<'a>(set: &'a AttributeSet, all: &'a [AttributeSet]) -> BTreeMap<&'a str, &'a AttributeRule> {
    let (mut rules, mut waiting, mut seen) = (BTreeMap::new(), vec![set], BTreeSet::new());
    while let Some(set) = waiting.pop() {
        if seen.insert(set.id.0) {
            set.attributes.iter().for_each(|(name, rule)| _ = rules.entry(name.as_str()).or_insert(rule));
            waiting.extend(set.includes.iter().map(|included| &all[included.index()]));
        }
    }
    rules
}

/// Reports each limit that names an attribute outside the set.
fn lacks_limit(flat: &BTreeMap<&str, &AttributeRule>, problems: &mut Problems<'_>) -> bool {
    let mut lacks = false;
    for rule in flat.values() {
        for (field, bound) in [("Min", &rule.min), ("Max", &rule.max)] {
            if let Some(BoundKind::Attribute { attribute }) = bound.as_ref().map(|bound| &bound.kind)
                && flat.keys().all(|name| NameKey::of(name) != attribute.key)
            {
                let hint = nearest(attribute.as_str(), flat.keys().copied());
                problems.add(rule.id, field, format_args!("the set has no attribute '{attribute}'{hint}"));
                lacks = true;
            }
        }
    }
    lacks
}

impl AttributeRules {
    pub(super) fn compile(set: &AttributeSet, all: &[AttributeSet], problems: &mut Problems<'_>) -> Self {
        let flat = flatten(set, all);
        if flat.len() > MAX_ATTRIBUTES {
            problems.add(
                set.id,
                "Attributes",
                format_args!(
                    "it has {} attributes with its includes, and the most is {MAX_ATTRIBUTES}",
                    flat.len()
                ),
            );
            return Self(Vec::new());
        }
        let mut waiting: Vec<_> = flat
            .iter()
            .map(|(&name, &rule)| {
                let limits = [limit(rule.min.as_ref(), -f32::MAX), limit(rule.max.as_ref(), f32::MAX)];
                if matches!(limits, [Limit::Number(min), Limit::Number(max)] if min > max) {
                    problems.add(rule.id, "Min", "it is greater than Max");
                }
                (name, rule, Rule { key: NameKey::of(name), value: rule.value, limits })
            })
            .collect();
        let mut ordered: Vec<Rule> = Vec::new();
        while let Some(ready) = waiting.iter().position(|(_, _, rule)| {
            rule.limits.iter().all(|limit| !matches!(*limit, Limit::Attribute(key) if ordered.iter().all(|known| known.key != key)))
        }) {
            ordered.push(waiting.remove(ready).2);
        }
        let mut stuck = waiting.iter().map(|&(name, rule, _)| (name, rule));
        if let Some((name, rule)) = stuck.next().filter(|_| !lacks_limit(&flat, problems)) {
            problems.add(rule.id, "", format_args!("the limits of '{name}' lead round in a circle"));
        }
        Self(ordered)
    }
}
