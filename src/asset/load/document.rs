//! One file: its text, its syntax, and the `$id` marks that Newtonsoft's serialiser leaves in it.

use std::borrow::Cow;

use jsonc_parser::ast::{Object, ObjectProp};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use rustc_hash::FxHashMap;

use crate::asset::MAX_DEPTH;
use crate::asset::names::excerpt;

pub(super) type Node<'a> = jsonc_parser::ast::Value<'a>;
/// A line and a message.
pub(super) type Fault = (u32, String);

pub(super) fn too_deep() -> String {
    format!("objects and lists may nest at most {MAX_DEPTH} deep")
}

/// The text of UTF-8 or UTF-16, with every line ending as `\n`.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        let (units, rest) = bytes.as_chunks();
        let text = char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<String, _>>();
        let text = text.ok().filter(|text| rest.is_empty() && !text.contains('\0'));
        text.map(Cow::Owned).ok_or((0, "it is neither UTF-8 nor whole UTF-16; save it as UTF-8".to_owned()))
    };
    // JSON starts with an ASCII letter, so UTF-16 shows even without a byte order mark.
    let text = match bytes {
        [0xff, 0xfe, ..] | [_, 0, ..] => wide(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, _, ..] => wide(u16::from_be_bytes)?,
        _ => Cow::Borrowed(str::from_utf8(bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count() + 1;
            (line as u32, "this line is not UTF-8; save the file as UTF-8".to_owned())
        })?),
    };
    Ok(match text.starts_with('\u{feff}') || text.contains('\r') {
        true => text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text,
    })
}

pub(super) fn parse(text: &str) -> Result<Node<'_>, Fault> {
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        ..ParseOptions::default()
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
        let message = match error.kind() {
            ParseErrorKind::NestingDepthExceeded => too_deep(),
            ParseErrorKind::MultipleRootJsonValues => {
                "more follows the first value; put several assets in a list, as [{...}, {...}]".to_owned()
            }
            other => {
                format!("not JSON, at column {}: {}", error.column_display(), excerpt(&other.to_string()))
            }
        };
        (error.line_display() as u32, message)
    })?;
    parsed.value.ok_or((0, "it is empty; write [] for a file with no assets".to_owned()))
}

/// The value of a key that starts with `$`.
pub(super) fn mark<'n, 'a>(object: &'n Object<'a>, key: &str) -> Option<&'n Node<'a>> {
    let is_it = |property: &&ObjectProp<'_>| property.name.as_str().eq_ignore_ascii_case(key);
    object.properties.iter().find(is_it).map(|property| &property.value)
}

/// A string, or the digits of a number.
pub(super) fn word<'n>(node: &'n Node<'_>) -> Option<&'n str> {
    match node {
        Node::StringLit(text) => Some(&text.value),
        Node::NumberLit(number) => Some(number.value),
        _ => None,
    }
}

/// The items of a list, which may be wrapped as `{"$values": [...]}`.
pub(super) fn items<'n, 'a>(node: &'n Node<'a>) -> Option<&'n [Node<'a>]> {
    let list = node.as_object().and_then(|object| mark(object, "$values")).unwrap_or(node);
    list.as_array().map(|array| &*array.elements)
}

#[derive(Default)]
pub(super) struct Document<'a> {
    pub text: &'a str,
    /// Where each line but the first starts.
    lines: Vec<usize>,
    marked: FxHashMap<&'a str, &'a Node<'a>>,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str, root: &'a Node<'a>) -> Result<Self, Fault> {
        let lines = text.match_indices('\n').map(|(offset, _)| offset + 1).collect();
        let mut document = Self { text, lines, marked: FxHashMap::default() };
        document.find_marks(root, 0)?;
        Ok(document)
    }

    fn find_marks(&mut self, node: &'a Node<'a>, depth: usize) -> Result<(), Fault> {
        match node {
            Node::Array(_) | Node::Object(_) if depth == MAX_DEPTH => Err((self.line(node), too_deep())),
            Node::Array(array) => array.elements.iter().try_for_each(|item| self.find_marks(item, depth + 1)),
            Node::Object(object) => {
                if let Some(id) = mark(object, "$id").and_then(word)
                    && let Some(first) = self.marked.insert(id, node)
                {
                    let message = format!("the $id '{}' is on line {} too", excerpt(id), self.line(first));
                    return Err((self.line(node), message));
                }
                object.properties.iter().try_for_each(|it| self.find_marks(&it.value, depth + 1))
            }
            _ => Ok(()),
        }
    }

    pub fn line(&self, node: &impl Ranged) -> u32 {
        self.lines.partition_point(|&start| start <= node.start()) as u32 + 1
    }

    /// What a node stands for, if it is a `{"$ref": id}`. The error is a message.
    pub fn target(&self, node: &Node<'_>) -> Result<Option<&'a Node<'a>>, String> {
        let Some((object, id)) = node.as_object().and_then(|it| Some((it, mark(it, "$ref")?))) else {
            return Ok(None);
        };
        if let Some(other) = object.properties.iter().find(|it| !it.name.as_str().starts_with('$')) {
            return Err(format!("'{}' cannot stand beside '$ref'", excerpt(other.name.as_str())));
        }
        let id = word(id).unwrap_or_default();
        let target = self.marked.get(id).copied();
        target.map(Some).ok_or_else(|| format!("nothing in this file has the $id '{}'", excerpt(id)))
    }
}
