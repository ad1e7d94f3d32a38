//! The names of attributes, tags, cues and signals, and the keys that state holds in their place.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use crate::Result;
use crate::asset::{AssetKind, AssetTypes, AssetValue, Value};
use crate::schema::{FieldKind, FieldType, Scalar};

/// A hash of a name. Zero is no name. Saves hold these, so the function never changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct NameKey(pub(crate) u32);

impl NameKey {
    /// The key of a name. Letter case counts.
    pub fn of(name: &str) -> Self {
        Self((xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32).max(1))
    }
}

impl FieldType for NameKey {
    fn kind() -> FieldKind {
        FieldKind::Scalar(Scalar::U32)
    }
}

/// A name in an asset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pub(super) key: NameKey,
    text: Box<str>,
}

impl Name {
    pub(super) fn new(text: &str) -> Self {
        Self { key: NameKey::of(text), text: text.into() }
    }

    /// As it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// A name whose parts are joined by dots. Whatever has `State.Stunned` also counts as having `State`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tag {
    pub(super) name: Name,
    /// The keys of its ancestors, and last its own.
    pub(super) lineage: SmallVec<[NameKey; 4]>,
}

impl Tag {
    pub(super) fn new(text: &str) -> Self {
        let ends = text.match_indices('.').map(|(dot, _)| dot).chain([text.len()]);
        Self { name: Name::new(text), lineage: ends.map(|end| NameKey::of(&text[..end])).collect() }
    }

    /// As it was written.
    pub fn as_str(&self) -> &str {
        self.name.as_str()
    }

    /// Why it is no tag, if it is none.
    pub(crate) fn fault(&self) -> Option<String> {
        let is_broken = self.as_str().split('.').any(|part| part.is_empty() || part.trim() != part);
        is_broken.then(|| {
            format!("'{}' is no tag: it has a part that is empty, or starts or ends with a space", self.name)
        })
    }
}

/// Whether one of `tags` is `wanted`, or below it.
pub(super) fn any_is(tags: &[Tag], wanted: NameKey) -> bool {
    tags.iter().any(|tag| tag.lineage.contains(&wanted))
}

/// Whether one of `tags` is one of `wanted`, or below it.
pub(super) fn any_match(tags: &[Tag], wanted: &[Tag]) -> bool {
    wanted.iter().any(|wanted| any_is(tags, wanted.name.key))
}

macro_rules! text_values {
    ($($type:ty)*) => {$(
        impl AssetValue for $type {
            fn kind(_: &mut AssetTypes) -> Result<AssetKind> {
                Ok(AssetKind::Text)
            }

            fn from_value(value: Value<'_>) -> Self {
                Self::new(value.as_text().unwrap_or_default())
            }
        }
    )*};
}
text_values!(Name Tag);
