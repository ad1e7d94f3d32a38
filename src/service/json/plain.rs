//! Structs to and from JSON, by their description. A stored value that no longer fits is an error, never cut.

use serde_json::{Map, Value};

use super::{ASSET, write_all, write_asset, write_scalar, write_text};
use crate::Result;
use crate::ecs::save::number::Number;
use crate::error::{ensure, error};
use crate::schema::{ComponentDesc, Field, FieldKind, Scalar, length_at};

const F32: &FieldKind = &FieldKind::Scalar(Scalar::F32);

pub(crate) fn check_fields(fields: &[Field]) -> Result<()> {
    for field in fields.iter().filter(|field| !field.transient) {
        let mut kind = &field.kind;
        while let FieldKind::List(elements) | FieldKind::Array(elements) = kind {
            kind = &elements.kind;
        }
        ensure!(
            *kind != FieldKind::Entity,
            InvalidArgument,
            "field '{}' is an entity, which means nothing outside its world; store a key, or make it transient",
            field.name
        );
        if let FieldKind::Struct(nested) = kind {
            check_fields(nested)?;
        }
    }
    Ok(())
}

/// The kind, first offset, stride and capacity of the elements of a vector, list or array.
fn elements(kind: &FieldKind) -> (&FieldKind, usize, usize, usize) {
    match kind {
        FieldKind::List(it) | FieldKind::Array(it) => (&it.kind, it.first, it.stride, it.capacity),
        vector => (F32, 0, 4, vector.extent() / 4),
    }
}

pub(super) fn encode(desc: &ComponentDesc, value: &[u8], out: &mut String) -> Result<()> {
    let write = |value, out: &mut String| write_fields(&desc.fields, value, out);
    if desc.buffer { write_all(['[', ']'], value.chunks(desc.size), out, write) } else { write(value, out) }
}

fn write_fields(fields: &[Field], value: &[u8], out: &mut String) -> Result<()> {
    write_all(['{', '}'], fields.iter().filter(|field| !field.transient), out, |field, out| {
        write_text(field.name.as_bytes(), out)?;
        out.push(':');
        write(&field.kind, &value[field.offset..], out)
            .map_err(|it| it.within(format_args!("field '{}'", field.name)))
    })
}

fn write(kind: &FieldKind, value: &[u8], out: &mut String) -> Result<()> {
    match kind {
        FieldKind::Scalar(scalar) | FieldKind::Enum(scalar) => write_scalar(*scalar, value, out),
        FieldKind::Asset => write_asset(value, out),
        FieldKind::Struct(fields) => write_fields(fields, value, out),
        FieldKind::String(capacity) => write_text(&value[4..][..length_at(value, 0, *capacity)], out),
        _ => {
            let (element, first, stride, capacity) = elements(kind);
            let count = if let FieldKind::List(_) = kind { length_at(value, 0, capacity) } else { capacity };
            write_all(['[', ']'], 0..count, out, |index, out| {
                write(element, &value[first + index * stride..], out)
            })
        }
    }
}

pub(super) fn decode(desc: &ComponentDesc, json: &Value) -> Result<Vec<u8>> {
    let items = match json {
        Value::Array(items) if desc.buffer => items,
        _ if desc.buffer => return Err(mismatch(json)),
        _ => std::slice::from_ref(json),
    };
    let mut value = desc.default.repeat(items.len());
    for (index, item) in items.iter().enumerate() {
        read_fields(
            &desc.fields,
            item.as_object().ok_or_else(|| mismatch(item))?,
            &mut value[index * desc.size..],
        )?;
    }
    Ok(value)
}

fn mismatch(json: &Value) -> crate::Error {
    let noun = match json {
        Value::Null => "null",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    };
    error!(Incompatible, "it is stored as {noun}, which its type cannot take")
}

fn read_fields(fields: &[Field], members: &Map<String, Value>, value: &mut [u8]) -> Result<()> {
    // When A became B and a new A was added, a value without a B holds the old A.
    let is_taken = |name: &String| {
        fields.iter().any(|it| it.former_names.contains(name) && !members.contains_key(&it.name))
    };
    for field in fields.iter().filter(|field| !field.transient) {
        let own = members.get(&field.name).filter(|_| !is_taken(&field.name));
        if let Some(json) = own.or_else(|| field.former_names.iter().find_map(|name| members.get(name))) {
            read(&field.kind, json, &mut value[field.offset..])
                .map_err(|error| error.within(format_args!("field '{}'", field.name)))?;
        }
    }
    Ok(())
}

fn read(kind: &FieldKind, json: &Value, value: &mut [u8]) -> Result<()> {
    use FieldKind::{Array, Asset, Enum, List, Quat, Struct, Vec2, Vec3, Vec4};
    let fit = |length: usize, capacity: usize| {
        ensure!(length <= capacity, Incompatible, "it has a length of {length}, and room for {capacity}");
        Ok((length as u32).to_le_bytes())
    };
    match (kind, json) {
        (_, Value::Null) => {}
        (FieldKind::Scalar(scalar) | Enum(scalar), Value::Number(_) | Value::Bool(_)) => {
            let integer = json.as_number().and_then(|it| it.as_i128()).or(json.as_bool().map(i128::from));
            let number = integer.map_or_else(|| Number::Float(json.as_f64().unwrap_or(0.0)), Number::Integer);
            ensure!(
                number.write(*scalar, value),
                Incompatible,
                "it is {number}, which {scalar:?} cannot hold"
            );
        }
        (Asset, Value::Object(_)) => {
            value[..8].copy_from_slice(&json[ASSET].as_u64().ok_or_else(|| mismatch(json))?.to_le_bytes());
        }
        (Struct(fields), Value::Object(members)) => read_fields(fields, members, value)?,
        (FieldKind::String(capacity), Value::String(text)) => {
            value[..4].copy_from_slice(&fit(text.len(), *capacity)?);
            value[4..][..*capacity].fill(0);
            value[4..][..text.len()].copy_from_slice(text.as_bytes());
        }
        (Vec2 | Vec3 | Vec4 | Quat | List(_) | Array(_), Value::Array(items)) => {
            let (element, first, stride, capacity) = elements(kind);
            let count = fit(items.len(), capacity)?;
            if let List(_) = kind {
                value[..4].copy_from_slice(&count);
            }
            for (index, item) in items.iter().enumerate() {
                read(element, item, &mut value[first + index * stride..])?;
            }
        }
        _ => return Err(mismatch(json)),
    }
    Ok(())
}
