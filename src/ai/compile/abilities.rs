//! The abilities, attributes and tags that a tree names.

use super::keys::{NUMBER, PLACE};
use super::{At, Compiler};
use crate::ability::{Ability, NameKey, Tag};
use crate::ai::assets::AiValue;
use crate::ai::program::Usage;
use crate::asset::Ref;
use crate::asset::names::{excerpt, nearest};

impl Compiler<'_, '_> {
    pub(super) fn attribute(&mut self, name: &str, at: At<'_>) -> Option<NameKey> {
        if self.attributes.contains(name) {
            return Some(NameKey::of(name));
        }
        let hint = nearest(name, self.attributes.iter().map(String::as_str));
        self.fault(at, format_args!("no AttributeSet has the attribute '{}'{hint}", excerpt(name)))
    }

    pub(super) fn tag(&mut self, tag: &Tag, at: At<'_>) -> Option<NameKey> {
        tag.fault().map_or(Some(NameKey::of(tag.as_str())), |fault| self.fault(at, fault))
    }

    pub(super) fn usage(
        &mut self,
        ability: Ref<Ability>,
        target: Option<&AiValue>,
        value: &AiValue,
    ) -> Option<Usage> {
        let target = match target {
            Some(target) => Some(self.operand(target, PLACE)?),
            None => None,
        };
        Some(Usage { ability: ability.id(), target, value: self.operand(value, NUMBER)? })
    }
}
