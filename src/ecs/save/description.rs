//! A component's description as a save holds it: the names and kinds of its saved fields, in packed order.
//!
//! Offsets are not saved, so those of a description that was read back are zero.

use super::bytes::{Reader, Writer, expect, malformed};
use crate::Result;
use crate::schema::field::MAX_DEPTH;
use crate::schema::{ComponentDesc, Elements, Field, FieldKind, MAX_COMPONENT_SIZE, Scalar};

/// A scalar's code is its place in this list.
const SCALARS: [Scalar; 11] = {
    use Scalar::*;
    [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64]
};

// What an entity has of a component.
const ONE_VALUE: u8 = 0;
const BUFFER: u8 = 1;
const HOST_SAVED: u8 = 2;

const SCALAR: u8 = 1;
const ENUM: u8 = 2;
const VEC2: u8 = 3;
const VEC3: u8 = 4;
const VEC4: u8 = 5;
const QUAT: u8 = 6;
const ENTITY: u8 = 7;
const ASSET: u8 = 8;
const STRUCT: u8 = 9;
const STRING: u8 = 10;
const LIST: u8 = 11;
const ARRAY: u8 = 12;

pub(super) struct SavedDesc<'a> {
    pub(super) name: &'a str,
    pub(super) buffer: bool,
    pub(super) host_saved: bool,
    pub(super) fields: Vec<Field>,
}

pub(crate) fn write_description(desc: &ComponentDesc, out: &mut Vec<u8>) {
    out.text(&desc.name);
    out.push(match (desc.buffer, desc.host_saved) {
        (true, _) => BUFFER,
        (_, true) => HOST_SAVED,
        _ => ONE_VALUE,
    });
    write_fields(desc.saved_fields(), out);
}

fn write_fields(fields: &[Field], out: &mut Vec<u8>) {
    let saved = fields.iter().filter(|field| !field.transient);
    out.count(saved.clone().count());
    for field in saved {
        out.text(&field.name);
        write_kind(&field.kind, out);
    }
}

fn write_kind(kind: &FieldKind, out: &mut Vec<u8>) {
    let code =
        |scalar| SCALARS.iter().position(|known| known == scalar).expect("every scalar is listed") as u8;
    match kind {
        FieldKind::Scalar(scalar) => out.extend([SCALAR, code(scalar)]),
        FieldKind::Enum(scalar) => out.extend([ENUM, code(scalar)]),
        FieldKind::Vec2 => out.push(VEC2),
        FieldKind::Vec3 => out.push(VEC3),
        FieldKind::Vec4 => out.push(VEC4),
        FieldKind::Quat => out.push(QUAT),
        FieldKind::Entity => out.push(ENTITY),
        FieldKind::Asset => out.push(ASSET),
        FieldKind::Struct(fields) => {
            out.push(STRUCT);
            write_fields(fields, out);
        }
        FieldKind::String(capacity) => {
            out.push(STRING);
            out.count(*capacity);
        }
        FieldKind::List(elements) | FieldKind::Array(elements) => {
            out.push(if matches!(kind, FieldKind::List(_)) { LIST } else { ARRAY });
            out.count(elements.capacity);
            write_kind(&elements.kind, out);
        }
    }
}

pub(super) fn read_description<'a>(input: &mut Reader<'a>) -> Result<SavedDesc<'a>> {
    let (name, form, fields) = (input.text()?, input.byte()?, read_fields(input, 0, 1)?);
    expect(form < HOST_SAVED || form == HOST_SAVED && fields.is_empty(), "a component has an unknown form")?;
    Ok(SavedDesc { name, buffer: form == BUFFER, host_saved: form == HOST_SAVED, fields })
}

/// `repeats` is the product of the capacities around the fields, which no component's size can be less than.
fn read_fields(input: &mut Reader<'_>, depth: usize, repeats: usize) -> Result<Vec<Field>> {
    let count = input.count()?;
    (0..count).map(|_| Ok(Field::new(input.text()?, read_kind(input, depth, repeats)?, 0))).collect()
}

fn read_kind(input: &mut Reader<'_>, depth: usize, repeats: usize) -> Result<FieldKind> {
    expect(depth <= MAX_DEPTH, "fields nest too deeply")?;
    let scalar =
        |code: u8| SCALARS.get(usize::from(code)).copied().ok_or_else(|| malformed("a scalar is unknown"));
    let capacity = |input: &mut Reader<'_>| {
        let capacity: usize = input.number()?;
        expect(capacity > 0 && capacity <= MAX_COMPONENT_SIZE / repeats, "a capacity is impossible")
            .map(|()| capacity)
    };
    Ok(match input.byte()? {
        SCALAR => FieldKind::Scalar(scalar(input.byte()?)?),
        ENUM => FieldKind::Enum(scalar(input.byte()?)?),
        VEC2 => FieldKind::Vec2,
        VEC3 => FieldKind::Vec3,
        VEC4 => FieldKind::Vec4,
        QUAT => FieldKind::Quat,
        ENTITY => FieldKind::Entity,
        ASSET => FieldKind::Asset,
        STRUCT => FieldKind::Struct(read_fields(input, depth + 1, repeats)?),
        STRING => FieldKind::String(capacity(input)?),
        code @ (LIST | ARRAY) => {
            let capacity = capacity(input)?;
            let kind = read_kind(input, depth + 1, repeats * capacity)?;
            let elements = Box::new(Elements { kind, first: 0, stride: 0, capacity });
            if code == LIST { FieldKind::List(elements) } else { FieldKind::Array(elements) }
        }
        code => return Err(malformed(format_args!("{code} is no kind of field"))),
    })
}
