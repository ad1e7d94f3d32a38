//! Values and their types as JSON.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::asset::Assets;
use crate::ecs::Entity;
use crate::ecs::save::Number;
use crate::schema::{AssetId, ComponentDesc, Field, FieldKind, Scalar, Vec3, bytes_at, length_at};

/// Lists, arrays and buffers are cut short once one component has given this many elements.
const MAX_ELEMENTS: usize = 1024;

pub(super) fn text(value: &[u8], offset: usize, capacity: usize) -> Cow<'_, str> {
    String::from_utf8_lossy(&value[offset + 4..][..length_at(value, offset, capacity)])
}

/// The offset and capacity of a field's string. That of a C# class comes after a flag for null.
pub(super) fn string_in(field: &Field) -> Option<(usize, usize)> {
    match &field.kind {
        FieldKind::String(capacity) => Some((field.offset, *capacity)),
        FieldKind::Struct(parts) if parts.len() == 2 && parts[0].name == "HasValue" => {
            string_in(&parts[1]).map(|(offset, capacity)| (field.offset + offset, capacity))
        }
        _ => None,
    }
}

/// With the digits that a single float has. JSON has no number for what is not finite.
pub(super) fn float(value: f32) -> Value {
    double(value.to_string().parse().expect("a float prints as one"))
}

fn double(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}

pub(super) fn vector(Vec3 { x, y, z }: Vec3) -> Value {
    [x, y, z].map(float).into()
}

pub(super) fn entity(entity: Entity) -> Value {
    (!entity.is_null()).then(|| entity.to_string()).into()
}

/// Its name, or else its id.
pub(super) fn asset(assets: &Assets, id: AssetId) -> Value {
    let name = assets.object(id).ok().map(|object| object.name()).filter(|name| !name.is_empty());
    (id.0 != 0).then(|| name.map_or_else(|| id.0.to_string(), str::to_owned)).into()
}

fn scalar(kind: Scalar, bytes: &[u8]) -> Value {
    match Number::read(kind, &bytes[..kind.size()]) {
        Number::Float(value) if kind == Scalar::F32 => float(value as f32),
        Number::Float(value) => double(value),
        Number::Integer(value) if kind == Scalar::Bool => (value != 0).into(),
        // A double cannot hold every one of these.
        Number::Integer(value) if kind.size() == 8 => value.to_string().into(),
        Number::Integer(value) => (value as i64).into(),
    }
}

/// Reads the values of one component.
pub(super) struct Reader<'a> {
    assets: &'a Assets,
    /// Whether the value comes from a save, which has no transient fields.
    is_restored: bool,
    room: usize,
    /// Whether elements were left out.
    pub is_cut: bool,
}

impl<'a> Reader<'a> {
    pub fn new(assets: &'a Assets, is_restored: bool) -> Self {
        Self { assets, is_restored, room: MAX_ELEMENTS, is_cut: false }
    }

    /// An object of these of its fields or, for a buffer, an array of those.
    pub fn component(&mut self, desc: &ComponentDesc, fields: &[Field], bytes: &[u8]) -> Value {
        if !desc.buffer {
            return self.fields(fields, bytes);
        }
        self.elements(bytes.len() / desc.size, |reader, index| {
            reader.fields(fields, &bytes[index * desc.size..])
        })
    }

    fn fields(&mut self, fields: &[Field], bytes: &[u8]) -> Value {
        let is_restored = self.is_restored;
        let kept = fields.iter().filter(|field| !(field.transient && is_restored));
        kept.map(|field| (field.name.as_str(), self.value(&field.kind, &bytes[field.offset..]))).collect()
    }

    fn elements(&mut self, count: usize, mut read: impl FnMut(&mut Self, usize) -> Value) -> Value {
        let mut items = Vec::new();
        while items.len() < count && self.room > 0 {
            self.room -= 1;
            items.push(read(self, items.len()));
        }
        self.is_cut |= items.len() < count;
        items.into()
    }

    /// `bytes` start with the value.
    fn value(&mut self, kind: &FieldKind, bytes: &[u8]) -> Value {
        match kind {
            FieldKind::Scalar(stored) | FieldKind::Enum(stored) => scalar(*stored, bytes),
            FieldKind::Vec2 | FieldKind::Vec3 | FieldKind::Vec4 | FieldKind::Quat => {
                bytes[..kind.extent()].chunks_exact(4).map(|part| scalar(Scalar::F32, part)).collect()
            }
            FieldKind::Entity => entity(Entity::from_bits(u64::from_le_bytes(bytes_at(bytes, 0)))),
            FieldKind::Asset => asset(self.assets, AssetId(u64::from_le_bytes(bytes_at(bytes, 0)))),
            FieldKind::Struct(fields) => self.fields(fields, bytes),
            FieldKind::String(capacity) => text(bytes, 0, *capacity).into(),
            FieldKind::List(elements) | FieldKind::Array(elements) => {
                let is_list = matches!(kind, FieldKind::List(_));
                let count = if is_list { length_at(bytes, 0, elements.capacity) } else { elements.capacity };
                self.elements(count, |reader, index| {
                    reader.value(&elements.kind, &bytes[elements.first + index * elements.stride..])
                })
            }
        }
    }
}

pub(super) fn describe_fields(fields: &[Field]) -> Value {
    let describe = |field: &Field| {
        let mut described = describe_kind(&field.kind);
        described["name"] = field.name.as_str().into();
        described["networked"] = field.networked.into();
        described
    };
    fields.iter().map(describe).collect()
}

fn describe_kind(kind: &FieldKind) -> Value {
    match kind {
        FieldKind::Scalar(scalar) | FieldKind::Enum(scalar) => {
            json!({ "type": format!("{scalar:?}").to_lowercase() })
        }
        FieldKind::Struct(fields) => json!({ "type": "struct", "fields": describe_fields(fields) }),
        FieldKind::String(capacity) => json!({ "type": "string", "capacity": capacity }),
        FieldKind::List(elements) | FieldKind::Array(elements) => json!({
            "type": if matches!(kind, FieldKind::List(_)) { "list" } else { "array" },
            "capacity": elements.capacity,
            "element": describe_kind(&elements.kind),
        }),
        _ => json!({ "type": format!("{kind:?}").to_lowercase() }),
    }
}
