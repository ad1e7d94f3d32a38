//! Numbers, truth values, enums, vectors and ids. Each error is a message.

use std::ops::RangeInclusive;

use super::document::{Node, items, word};
use crate::asset::describe::{AssetEnum, AssetField};
use crate::asset::names::{excerpt, fold, listed, nearest, same};
use crate::asset::value::Content;
use crate::schema::Scalar;

/// What a serialiser adds to one of Unity's or .NET's vectors, folded.
const DERIVED_PARTS: [&str; 10] = [
    "normalized",
    "magnitude",
    "sqrmagnitude",
    "eulerangles",
    "isidentity",
    "grayscale",
    "linear",
    "gamma",
    "maxcolorcomponent",
    "hideflags",
];

pub(super) fn expected(wanted: &str, node: &Node<'_>) -> String {
    let found = match node {
        Node::StringLit(text) => format!("the text \"{}\"", excerpt(&text.value)),
        Node::NumberLit(number) => excerpt(number.value),
        Node::BooleanLit(truth) => truth.value.to_string(),
        Node::Object(_) => "an object".to_owned(),
        Node::Array(_) => "a list".to_owned(),
        Node::NullKeyword(_) => "null".to_owned(),
    };
    format!("expected {wanted}, but found {found}")
}

pub(in crate::asset) fn integer_range(scalar: Scalar) -> RangeInclusive<i128> {
    let span = 1_i128 << (8 * scalar.size());
    if scalar.is_signed() { -span / 2..=span / 2 - 1 } else { 0..=span - 1 }
}

/// Every digit is kept. Quotes are allowed, as tools that fear for long numbers add them.
fn integer(node: &Node<'_>) -> Result<i128, String> {
    /// Above this, a float may stand for any of several integers.
    const EXACT: f64 = (1_u64 << 53) as f64;
    let text = word(node).ok_or_else(|| expected("a whole number", node))?.trim();
    text.parse().or_else(|_| match text.parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && number.abs() < EXACT => Ok(number as i128),
        Ok(number) if number.fract() == 0.0 && text.contains(['.', 'e', 'E']) => {
            Err(format!("{} may have lost digits as a float; write every digit", excerpt(text)))
        }
        Ok(number) if number.fract() == 0.0 => Err(format!("{} has too many digits", excerpt(text))),
        _ => Err(expected("a whole number", node)),
    })
}

/// Signed or not, as .NET's `long` and `ulong` are written.
pub(super) fn guid(node: &Node<'_>) -> Result<u64, String> {
    let number = integer(node)?;
    let bits = u64::try_from(number).or(i64::try_from(number).map(|signed| signed as u64));
    bits.map_err(|_| format!("{number} does not fit in the 64 bits of a Guid"))
}

fn in_range(number: f64, round: fn(f64) -> f64, node: &Node<'_>, field: &AssetField) -> Result<(), String> {
    let is_inside =
        field.min.is_none_or(|min| number >= round(min)) && field.max.is_none_or(|max| number <= round(max));
    let rule = match (field.min, field.max) {
        (Some(min), Some(max)) if !is_inside => format!("from {min} to {max}"),
        (Some(min), None) if !is_inside => format!("at least {min}"),
        (None, Some(max)) if !is_inside => format!("at most {max}"),
        _ => return Ok(()),
    };
    Err(format!("it is {}, but must be {rule}", excerpt(word(node).unwrap_or_default())))
}

fn float(node: &Node<'_>, scalar: Scalar, field: &AssetField) -> Result<f64, String> {
    let text = word(node).unwrap_or_default().trim();
    let (number, round): (_, fn(f64) -> f64) = match scalar {
        Scalar::F32 => (text.parse::<f32>().map(f64::from), |bound| f64::from(bound as f32)),
        _ => (text.parse::<f64>(), |bound| bound),
    };
    let number = number.map_err(|_| expected("a number", node))?;
    if !number.is_finite() {
        return Err(expected(&format!("a finite number that fits in {} bits", 8 * scalar.size()), node));
    }
    // The sum makes zero of a negative zero, which would hash differently.
    in_range(number, round, node, field).map(|()| number + 0.0)
}

pub(super) fn scalar(node: &Node<'_>, scalar: Scalar, field: &AssetField) -> Result<Content, String> {
    if scalar == Scalar::Bool {
        let quoted = || word(node)?.trim().to_ascii_lowercase().parse().ok();
        let truth = node.as_boolean_lit().map(|truth| truth.value).or_else(quoted);
        return truth.map(Content::Bool).ok_or_else(|| expected("true or false", node));
    }
    if scalar.is_float() {
        return float(node, scalar, field).map(Content::Float);
    }
    let (number, range) = (integer(node)?, integer_range(scalar));
    in_range(number as f64, |bound| bound, node, field)?;
    match range.contains(&number) {
        true => Ok(Content::Integer(number as i64)),
        false => Err(format!("it is {number}, but must be from {} to {}", range.start(), range.end())),
    }
}

/// `[1, 2, 3]`, or `{"x": 1, "z": 3}` with zero for what is left out. Four parts may be a colour's.
pub(super) fn vector(node: &Node<'_>, parts: usize, field: &AssetField) -> Result<[f32; 4], String> {
    let mut vector = [None; 4];
    match (node, items(node)) {
        (_, Some(items)) if items.len() == parts => {
            vector.iter_mut().zip(items).for_each(|(to, it)| *to = Some(it))
        }
        (_, Some(items)) => return Err(format!("expected {parts} numbers, but found {}", items.len())),
        (Node::Object(object), _) => {
            for property in &object.properties {
                let key = fold(property.name.as_str());
                let among = |axes: [&str; 4]| axes[..parts].iter().position(|axis| *axis == key);
                match among(["x", "y", "z", "w"]).or(among(["r", "g", "b", "a"]).filter(|_| parts == 4)) {
                    Some(axis) if vector[axis].is_none() => vector[axis] = Some(&property.value),
                    Some(_) => return Err(format!("'{key}' is given twice")),
                    None if key.starts_with('$') || DERIVED_PARTS.contains(&&*key) => {}
                    None => return Err(format!("a vector of {parts} numbers has no '{}'", excerpt(&key))),
                }
            }
        }
        _ => return Err(expected(&format!("a list of {parts} numbers"), node)),
    }
    let mut numbers = [0.0; 4];
    for (number, node) in numbers.iter_mut().zip(vector) {
        *number = node.map_or(Ok(0.0), |node| float(node, Scalar::F32, field))? as f32;
    }
    Ok(numbers)
}

pub(super) fn enumeration(node: &Node<'_>, desc: &AssetEnum) -> Result<i64, String> {
    let names = || desc.values.iter().map(|value| &*value.name);
    let by_name = |name: &str| {
        let exact = desc.values.iter().find(|value| value.name == name);
        let found = exact.or_else(|| desc.values.iter().find(|value| same(&value.name, name)));
        found.map(|value| value.number).ok_or_else(|| {
            format!("'{}' is not one of {}{}", excerpt(name), listed(names()), nearest(name, names()))
        })
    };
    if let Ok(number) = guid(node).map(|bits| bits as i64) {
        let is_known = match desc.is_flags {
            true => number & !desc.values.iter().fold(0, |all, value| all | value.number) == 0,
            false => desc.values.iter().any(|value| value.number == number),
        };
        return is_known
            .then_some(number)
            .ok_or_else(|| format!("{number} is not one of {}", listed(names())));
    }
    let union = |all, name: &str| Ok(all | by_name(name.trim())?);
    match node {
        Node::StringLit(text) if desc.is_flags => text.value.split([',', '|']).try_fold(0, union),
        Node::StringLit(text) => by_name(&text.value),
        Node::Array(list) if desc.is_flags => list.elements.iter().try_fold(0, |all, item| {
            union(all, word(item).ok_or_else(|| expected("the name of a flag", item))?)
        }),
        _ => Err(expected(&format!("one of {}", listed(names())), node)),
    }
}
