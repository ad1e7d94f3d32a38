//! Declaring keys, binding parameters, and the values that nodes take.

use std::collections::BTreeMap;

use super::{At, Compiler, MAX_KEYS, Scope};
use crate::ai::assets::{AiKey, AiValue, AiValueKind, BehaviourTree, KeyType};
use crate::ai::blackboard::{KeyId, KeyValue};
use crate::ai::program::{Key, KeyIndex, Mirror, Operand};
use crate::asset::names::{excerpt, nearest};
use crate::schema::AssetId;

pub(super) const NUMBER: &[KeyType] = &[KeyType::Float, KeyType::Int];
pub(super) const SCALAR: &[KeyType] = &[KeyType::Float, KeyType::Int, KeyType::Bool];
pub(super) const PLACE: &[KeyType] = &[KeyType::Vector, KeyType::Entity];
pub(super) const ENTITY: &[KeyType] = &[KeyType::Entity];
pub(super) const ANY: &[KeyType] =
    &[KeyType::Float, KeyType::Int, KeyType::Bool, KeyType::Vector, KeyType::Entity];

/// The values that a Subtree node gives, and that node.
pub(super) type Arguments<'a> = (&'a BTreeMap<String, AiValue>, AssetId);

pub(super) fn number(value: f64) -> KeyValue {
    if f64::from(value as i32) == value { KeyValue::Int(value as i32) } else { KeyValue::Float(value as f32) }
}

fn constant(value: &AiValue) -> Option<KeyValue> {
    match value.kind {
        AiValueKind::Truth { value } => Some(value.into()),
        AiValueKind::Number { value } => Some(number(value)),
        AiValueKind::Point { value } => Some(value.into()),
        _ => None,
    }
}

/// The types whose values fit a key of one.
pub(super) fn fitting(kind: &KeyType) -> &[KeyType] {
    if *kind == KeyType::Float { NUMBER } else { std::slice::from_ref(kind) }
}

impl Compiler<'_, '_> {
    /// The names of a tree. Its arguments are read in the present scope.
    pub(super) fn scope_of(
        &mut self,
        tree: &BehaviourTree,
        arguments: Option<Arguments<'_>>,
    ) -> Option<Scope> {
        self.depend_on(tree.id);
        let mut scope = Scope { names: BTreeMap::new(), target: self.scope.target };
        let blackboards = self.blackboards;
        let included = tree.blackboards.iter().map(|it| &blackboards[it.index()]);
        included.clone().for_each(|blackboard| self.depend_on(blackboard.id));
        let parameters = tree.parameters.iter().filter(|_| arguments.is_none());
        let mut is_sound = true;
        for (name, key) in tree.keys.iter().chain(included.flat_map(|it| &it.keys)).chain(parameters) {
            let index = self.declare(name, key);
            is_sound &= index.is_some();
            scope.names.extend(index.map(|index| (name.clone(), Operand::Key(index))));
        }
        let Some((given, node)) = arguments else { return is_sound.then_some(scope) };
        for (name, value) in given.iter().filter(|(name, _)| !tree.parameters.contains_key(*name)) {
            let hint = nearest(name, tree.parameters.keys().map(String::as_str));
            self.fault::<()>(
                At(value.id, ""),
                format_args!("the tree has no parameter '{}'{hint}", excerpt(name)),
            );
            is_sound = false;
        }
        for (name, parameter) in tree.parameters.iter().filter(|_| is_sound) {
            let operand = match given.get(name).or(parameter.default.as_ref()) {
                Some(value) => self.operand(value, fitting(&parameter.r#type)),
                None => self.fault(At(node, "With"), format_args!("the parameter '{name}' needs a value")),
            };
            scope.names.insert(name.clone(), operand?);
        }
        is_sound.then_some(scope)
    }

    /// Adds a key to the program. Of two declarations, the first gives the default.
    fn declare(&mut self, name: &str, key: &AiKey) -> Option<KeyIndex> {
        let (at, kind) = (At(key.id, ""), key.r#type);
        let is_name = name.starts_with(|it: char| it.is_alphabetic() || it == '_')
            && name.chars().all(|it| it.is_alphanumeric() || it == '_')
            && !["self", "true", "false"].contains(&name);
        let rule = "a key's name is made of letters, digits and '_', and is not self, true or false";
        self.require(is_name, at, rule)?;
        let default =
            key.default.as_ref().map_or(Some(KeyValue::zero(kind)), |it| constant(it)?.as_kind(kind));
        let default = default.or_else(|| {
            self.fault(At(key.id, "Default"), format_args!("it must be a value of the type {kind:?}"))
        })?;
        let mirror = match (&key.field, &key.attribute, &key.tag) {
            (None, None, None) => None,
            (Some(field), None, None) => {
                Some(Mirror::Field(self.path(field, Some(kind), At(key.id, "Field"))?))
            }
            (None, Some(attribute), None) => {
                self.require(
                    SCALAR.contains(&kind),
                    at,
                    "the mirror of an attribute is a Float, Int or Bool",
                )?;
                Some(Mirror::Attribute(self.attribute(attribute, At(key.id, "Attribute"))?))
            }
            (None, None, Some(tag)) => {
                self.require(kind == KeyType::Bool, at, "the mirror of a tag is a Bool")?;
                Some(Mirror::Tag(self.tag(tag, At(key.id, "Tag"))?))
            }
            _ => return self.fault(at, "a key has at most one of Field, Attribute and Tag"),
        };
        self.require(mirror.is_none() || !key.shared, at, "a mirror cannot be shared")?;
        let id = KeyId::named(name).of_type(kind);
        let Some(index) = self.program.keys.iter().position(|other| other.id.has_name_of(id)) else {
            self.require(
                self.program.keys.len() < MAX_KEYS,
                at,
                format_args!("a tree has at most {MAX_KEYS} keys"),
            )?;
            let (name, is_shared) = (name.to_owned(), key.shared);
            self.program.keys.push(Key { name, id, default, is_shared, is_observed: false, mirror });
            return Some(self.program.keys.len() - 1);
        };
        let (first, tree) = (&self.program.keys[index], &self.program.name);
        let difference = match () {
            () if first.id != id => format!("the type {:?}", first.default.kind()),
            () if first.is_shared != key.shared => format!("Shared set to {}", first.is_shared),
            () if mirror.is_some() && first.mirror != mirror => "another mirror, or none".to_owned(),
            () => return Some(index),
        };
        let message = format!("the tree '{tree}' already has the key '{name}' with {difference}");
        self.fault(at, message)
    }

    pub(super) fn type_of(&self, operand: Operand) -> KeyType {
        match operand {
            Operand::Constant(value) => value.kind(),
            Operand::Key(key) => self.program.keys[key].default.kind(),
            Operand::Itself => KeyType::Entity,
        }
    }

    fn typed(&mut self, operand: Operand, shown: &str, wanted: &[KeyType], at: At<'_>) -> Option<Operand> {
        let kind = self.type_of(operand);
        if wanted.contains(&kind) {
            return Some(operand);
        }
        let wanted: Vec<_> = wanted.iter().map(|kind| format!("{kind:?}")).collect();
        self.fault(at, format_args!("'{shown}' has the type {kind:?}, but {} is needed", wanted.join(" or ")))
    }

    pub(super) fn named(&mut self, name: &str, wanted: &[KeyType], at: At<'_>) -> Option<Operand> {
        let found = if name == "self" { Some(Operand::Itself) } else { self.scope.names.get(name).copied() };
        let operand = found.or_else(|| {
            let hint = nearest(name, self.scope.names.keys().map(String::as_str));
            self.fault(at, format_args!("unknown key '{}'{hint}", excerpt(name)))
        })?;
        self.typed(operand, name, wanted, at)
    }

    /// A name, a number, `true` or `false`.
    pub(super) fn word(&mut self, word: &str, wanted: &[KeyType], at: At<'_>) -> Option<Operand> {
        let parsed = word.parse().ok().filter(|it: &f64| (*it as f32).is_finite());
        match parsed.map(number).or(word.parse::<bool>().ok().map(KeyValue::from)) {
            Some(value) => self.typed(Operand::Constant(value), word, wanted, at),
            None => self.named(word, wanted, at),
        }
    }

    pub(super) fn operand(&mut self, value: &AiValue, wanted: &[KeyType]) -> Option<Operand> {
        let at = At(value.id, "");
        match (constant(value), &value.kind) {
            (Some(value), _) => self.typed(Operand::Constant(value), &value.to_string(), wanted, at),
            (_, AiValueKind::Key { name }) => self.word(name.trim(), wanted, at),
            _ => self.fault(at, "only the built-in kinds of value can stand here"),
        }
    }

    /// A time or a distance.
    pub(super) fn amount(&mut self, value: &AiValue) -> Option<Operand> {
        let operand = self.operand(value, NUMBER)?;
        let is_negative = matches!(operand, Operand::Constant(value) if value.number() < 0.0);
        self.require(!is_negative, At(value.id, ""), "it must be at least 0").map(|()| operand)
    }

    pub(super) fn writable(&mut self, name: &str, wanted: &[KeyType], at: At<'_>) -> Option<KeyIndex> {
        match self.named(name, wanted, at)? {
            Operand::Key(key) if self.program.keys[key].mirror.is_none() => Some(key),
            Operand::Key(_) => self.fault(at, format_args!("'{name}' is a mirror, so it cannot be written")),
            _ => {
                let message = format!(
                    "'{name}' is no key in the tree '{}', so it cannot be written",
                    self.program.name
                );
                self.fault(at, message)
            }
        }
    }

    pub(super) fn observe(keys: &mut [Key], operand: Operand) {
        if let Operand::Key(key) = operand {
            keys[key].is_observed = true;
        }
    }
}
