//! Descriptions of types, as every host gives them.

use std::fmt;

use super::names::pascal_case;
use crate::schema::Scalar;

/// What a field of an asset holds.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum AssetKind {
    /// A number or truth value.
    Scalar(Scalar),
    /// UTF-8 of any length.
    Text,
    /// From two to four `f32`.
    Vector(usize),
    /// A rotation.
    Quat,
    /// A reference to an asset of any type.
    AnyAsset,
    /// By what has this full name: a reference to an asset, a nested object, or a value of an enum.
    Named(String),
    /// That, or null.
    Optional(Box<AssetKind>),
    /// Any number of those.
    List(Box<AssetKind>),
    /// Any number of those, each under a key of text.
    Map(Box<AssetKind>),
    /// Any JSON, kept as its text.
    Json,
}

impl AssetKind {
    const WORDS: [(&str, Self); 18] = [
        ("bool", Self::Scalar(Scalar::Bool)),
        ("i8", Self::Scalar(Scalar::I8)),
        ("u8", Self::Scalar(Scalar::U8)),
        ("i16", Self::Scalar(Scalar::I16)),
        ("u16", Self::Scalar(Scalar::U16)),
        ("i32", Self::Scalar(Scalar::I32)),
        ("u32", Self::Scalar(Scalar::U32)),
        ("i64", Self::Scalar(Scalar::I64)),
        ("u64", Self::Scalar(Scalar::U64)),
        ("f32", Self::Scalar(Scalar::F32)),
        ("f64", Self::Scalar(Scalar::F64)),
        ("text", Self::Text),
        ("vec2", Self::Vector(2)),
        ("vec3", Self::Vector(3)),
        ("vec4", Self::Vector(4)),
        ("quat", Self::Quat),
        ("asset", Self::AnyAsset),
        ("json", Self::Json),
    ];

    /// Reads what `Display` writes. The caller bounds the text's length, and so the recursion.
    pub(super) fn parse(text: &str) -> Self {
        let text = text.trim();
        let inner = |suffix| text.strip_suffix(suffix).map(|rest| Box::new(Self::parse(rest)));
        (inner("?").map(Self::Optional))
            .or_else(|| inner("[]").map(Self::List))
            .or_else(|| inner("{}").map(Self::Map))
            .or_else(|| Self::WORDS.into_iter().find(|(word, _)| *word == text).map(|(_, kind)| kind))
            .unwrap_or_else(|| Self::Named(text.to_owned()))
    }

    pub(super) fn words<'a>() -> impl Iterator<Item = &'a str> {
        Self::WORDS.into_iter().map(|(word, _)| word)
    }
}

/// The spelling in a types file, such as `f32`, `Card?` or `text[]`.
impl fmt::Display for AssetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Optional(inner) => write!(f, "{inner}?"),
            Self::List(inner) => write!(f, "{inner}[]"),
            Self::Map(inner) => write!(f, "{inner}{{}}"),
            _ => f.write_str(Self::WORDS.iter().find(|(_, kind)| kind == self).map_or("?", |(word, _)| word)),
        }
    }
}

/// The description of a field. Its methods are the options of a field in [`asset_types!`](crate::asset_types).
#[derive(Debug, Clone, PartialEq)]
pub struct AssetField {
    pub(super) name: String,
    pub(super) kind: AssetKind,
    pub(super) doc: String,
    pub(super) default: Option<String>,
    pub(super) min: Option<f64>,
    pub(super) max: Option<f64>,
    pub(super) min_length: Option<u32>,
    pub(super) max_length: Option<u32>,
    pub(super) is_shorthand: bool,
    pub(super) former_names: Vec<String>,
}

impl AssetField {
    /// A field with no default. Messages and the JSON Schema spell `max_speed` as `MaxSpeed`.
    pub fn new(name: &str, kind: AssetKind) -> Self {
        Self {
            name: pascal_case(name),
            kind,
            doc: String::new(),
            default: None,
            min: None,
            max: None,
            min_length: None,
            max_length: None,
            is_shorthand: false,
            former_names: Vec::new(),
        }
    }

    /// What an editor shows for it.
    pub fn doc(self, doc: &str) -> Self {
        Self { doc: tidy(doc), ..self }
    }

    /// The JSON that stands for it where a file leaves it out.
    pub fn default(self, json: &str) -> Self {
        Self { default: Some(json.to_owned()), ..self }
    }

    /// The least that its number, or each of its numbers, may be.
    pub fn min(self, min: impl Into<f64>) -> Self {
        Self { min: Some(min.into()), ..self }
    }

    /// The most that its number, or each of its numbers, may be.
    pub fn max(self, max: impl Into<f64>) -> Self {
        Self { max: Some(max.into()), ..self }
    }

    /// Both `min` and `max`.
    pub fn range(self, min: impl Into<f64>, max: impl Into<f64>) -> Self {
        self.min(min).max(max)
    }

    /// How many items its list or map may have, or how many bytes its text.
    pub fn length(self, min: u32, max: u32) -> Self {
        Self { min_length: Some(min), max_length: Some(max), ..self }
    }

    /// Lets this field's value be written alone for the whole object. Among the types of one base, the first whose
    /// shorthand has that form (a number, text, truth value or list) is taken.
    pub fn shorthand(self) -> Self {
        Self { is_shorthand: true, ..self }
    }

    /// Another key that files may use.
    pub fn formerly(mut self, name: &str) -> Self {
        self.former_names.push(name.to_owned());
        self
    }
}

/// The description of a type of asset or of nested object.
#[derive(Debug, Clone, PartialEq)]
pub struct AssetType {
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) is_asset: bool,
    pub(super) is_abstract: bool,
    pub(super) base: Option<String>,
    pub(super) fields: Vec<AssetField>,
    /// Other defaults for fields of its bases, as names and JSON.
    pub(super) defaults: Vec<(String, String)>,
    pub(super) former_names: Vec<String>,
}

impl AssetType {
    /// A type whose objects have a `Guid` and a `name`. Dots part its full name, as in `Game.Card`.
    pub fn asset(name: &str) -> Self {
        Self { is_asset: true, ..Self::object(name) }
    }

    /// A type whose objects are written inside others.
    pub fn object(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            doc: String::new(),
            is_asset: false,
            is_abstract: false,
            base: None,
            fields: Vec::new(),
            defaults: Vec::new(),
            former_names: Vec::new(),
        }
    }

    /// What an editor shows for it.
    pub fn doc(self, doc: &str) -> Self {
        Self { doc: tidy(doc), ..self }
    }

    /// Gives it the fields of the type with this full name, and lets it stand wherever that one can.
    pub fn base(self, base: &str) -> Self {
        Self { base: Some(base.to_owned()), ..self }
    }

    /// Makes it a base only: files must name a type derived from it.
    pub fn only_base(self) -> Self {
        Self { is_abstract: true, ..self }
    }

    /// Adds a field.
    pub fn field(mut self, field: AssetField) -> Self {
        self.fields.push(field);
        self
    }
}

/// The description of an enum. Files give a value by its name or its number.
#[derive(Debug, Clone, PartialEq)]
pub struct AssetEnum {
    pub(super) name: String,
    pub(super) is_flags: bool,
    pub(super) values: Vec<EnumValue>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct EnumValue {
    pub name: String,
    pub number: i64,
    pub doc: String,
}

impl AssetEnum {
    /// An enum with no values yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), is_flags: false, values: Vec::new() }
    }

    /// Lets values be combined, as in `"Fire, Frost"`.
    pub fn flags(self) -> Self {
        Self { is_flags: true, ..self }
    }

    /// Adds a value.
    pub fn value(mut self, name: &str, number: i64, doc: &str) -> Self {
        self.values.push(EnumValue { name: name.to_owned(), number, doc: tidy(doc) });
        self
    }
}

/// The lines of a comment as one paragraph.
fn tidy(doc: &str) -> String {
    doc.split_whitespace().collect::<Vec<_>>().join(" ")
}
