//! An entity's attributes and tags by name, for somebody who does not know which it has.

use super::components::{AttributeState, TagState, part};
use super::rules::{Limit, Rules};
use super::{AttributeReading, NameKey};
use crate::ecs::{Entity, World};

/// State holds only keys, so a name that no asset has is shown as its key.
fn name_of(rules: &Rules, key: NameKey) -> String {
    rules.names.get(&key).map_or_else(|| format!("#{:08x}", key.0), ToString::to_string)
}

impl World {
    /// Each attribute with its maximum, if it has one.
    pub(crate) fn attributes_of(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = (String, AttributeReading, Option<f32>)> {
        let rules = Rules::of(self.assets());
        part::<AttributeState>(self, entity).into_iter().flat_map(move |state| {
            state.values.iter().map(move |slot| {
                let rule =
                    rules.sets.get(state.set).and_then(|set| set.0.iter().find(|rule| rule.key == slot.key));
                let max = rule.and_then(|rule| match rule.limits[1] {
                    Limit::Number(number) => (number < f32::MAX).then_some(number),
                    Limit::Attribute(key) => self.find_attribute(entity, key).map(|other| other.current),
                });
                (name_of(rules, slot.key), AttributeReading { base: slot.base, current: slot.current }, max)
            })
        })
    }

    /// The tags that it was given, and those of the assets that it has from any source, in order of name.
    pub(crate) fn tag_names_of(&self, entity: Entity) -> Vec<String> {
        let rules = Rules::of(self.assets());
        let counts = part::<TagState>(self, entity).into_iter().flat_map(|state| state.tags.iter());
        let given = counts.filter(|count| count.is_given.into()).map(|count| count.key);
        let known = rules.names.keys().copied().filter(|&key| self.has_tag_by_key(entity, key));
        let mut names: Vec<_> = given.chain(known).map(|key| name_of(rules, key)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
