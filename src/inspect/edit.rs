//! Changing one value of one entity. A request that is refused changes nothing.

use serde_json::Value;

use super::request::{Request, find_component, read_entity};
use crate::Result;
use crate::asset::names::nearest;
use crate::ecs::save::Number;
use crate::ecs::{ComponentId, Entity, World};
use crate::error::{ensure, error};
use crate::schema::{Elements, FieldKind, Scalar, length_at};

pub(super) fn apply(world: &mut World, request: &Request) -> Result<()> {
    let entity = request.entity(world)?;
    if request.arguments.contains_key("attribute") {
        let base = request.optional("value", "a number")?;
        let base = base.ok_or_else(|| error!(InvalidArgument, "'value' is missing"))?;
        return world.set_attribute(entity, request.text("attribute"), base);
    }
    request.value("component")?;
    let component = find_component(world, request.text("component"))?;
    match request.flag("enabled")? {
        Some(enabled) => world.set_enabled_by_id(entity, component, enabled),
        None => set_field(world, (entity, component), request)
            .map_err(|cause| cause.within(format_args!("'{}'", request.text("component")))),
    }
}

fn set_field(world: &mut World, (entity, component): (Entity, ComponentId), request: &Request) -> Result<()> {
    let (desc, mut bytes) = (world.component_desc(component)?, world.get_bytes(entity, component)?.to_vec());
    ensure!(!desc.host_saved, InvalidState, "its values belong to the host, as those of a C# class do");
    let path = request.value("path")?.as_array();
    let path =
        path.ok_or_else(|| error!(InvalidArgument, "'path' must be a list of field names and indices"))?;
    let mut whole = FieldKind::Struct(desc.fields.clone());
    if desc.buffer {
        let elements =
            Elements { kind: whole, first: 0, stride: desc.size, capacity: bytes.len() / desc.size };
        whole = FieldKind::Array(Box::new(elements));
    }
    let (kind, offset) = path.iter().try_fold((&whole, 0), |(kind, offset), step| {
        let inner = descend(kind, &bytes[offset..], step);
        let (kind, within) = inner.ok_or_else(|| {
            let fields = if let FieldKind::Struct(fields) = kind { &fields[..] } else { &[] };
            let hint = nearest(step.as_str().unwrap_or(""), fields.iter().map(|field| &*field.name));
            error!(NotFound, "the path has no {step}{hint}")
        })?;
        Result::<_>::Ok((kind, offset + within))
    })?;
    write(world, kind, request.value("value")?, &mut bytes[offset..])?;
    world.set_bytes(entity, component, &bytes)
}

/// The kind and offset of one part of the value that `bytes` start with.
fn descend<'a>(kind: &'a FieldKind, bytes: &[u8], step: &Value) -> Option<(&'a FieldKind, usize)> {
    let index_below =
        |count: usize| step.as_u64().filter(|&index| index < count as u64).map(|index| index as usize);
    let element = |elements: &'a Elements, count| {
        index_below(count).map(|index| (&elements.kind, elements.first + index * elements.stride))
    };
    match kind {
        FieldKind::Struct(fields) => {
            fields.iter().find(|field| step == field.name.as_str()).map(|field| (&field.kind, field.offset))
        }
        FieldKind::Vec2 | FieldKind::Vec3 | FieldKind::Vec4 | FieldKind::Quat => {
            index_below(kind.extent() / 4).map(|index| (&FieldKind::Scalar(Scalar::F32), index * 4))
        }
        FieldKind::List(elements) => element(elements, length_at(bytes, 0, elements.capacity)),
        FieldKind::Array(elements) => element(elements, elements.capacity),
        _ => None,
    }
}

fn write(world: &World, kind: &FieldKind, value: &Value, out: &mut [u8]) -> Result<()> {
    match kind {
        FieldKind::Scalar(scalar) | FieldKind::Enum(scalar) => write_scalar(*scalar, value, out)?,
        FieldKind::Vec2 | FieldKind::Vec3 | FieldKind::Vec4 | FieldKind::Quat => {
            let count = kind.extent() / 4;
            let parts = value.as_array().filter(|parts| parts.len() == count);
            let parts =
                parts.ok_or_else(|| error!(InvalidArgument, "{value} is no list of {count} numbers"))?;
            parts
                .iter()
                .zip(out.chunks_mut(4))
                .try_for_each(|(part, out)| write_scalar(Scalar::F32, part, out))?;
        }
        FieldKind::Entity | FieldKind::Asset => {
            let bits = match kind {
                _ if value.is_null() => 0,
                FieldKind::Entity => read_entity(world, value)?.to_bits(),
                _ => find_asset(world, value)?,
            };
            out[..8].copy_from_slice(&bits.to_le_bytes());
        }
        FieldKind::String(capacity) => {
            let text = value.as_str().ok_or_else(|| error!(InvalidArgument, "{value} is no text"))?;
            let length = text.len();
            ensure!(
                length <= *capacity,
                InvalidArgument,
                "the text has {length} bytes, and there is room for {capacity}"
            );
            out[..4].copy_from_slice(&(length as u32).to_le_bytes());
            out[4..4 + capacity].fill(0);
            out[4..4 + length].copy_from_slice(text.as_bytes());
        }
        _ => {
            return Err(error!(
                InvalidArgument,
                "the path must lead to one value, and not to a struct or a list"
            ));
        }
    }
    Ok(())
}

/// By name, or else by id.
fn find_asset(world: &World, value: &Value) -> Result<u64> {
    let text =
        value.as_str().ok_or_else(|| error!(InvalidArgument, "{value} is no name or id of an asset"))?;
    world
        .assets()
        .find(text, None)
        .map(|asset| asset.id().0)
        .or_else(|unknown| text.parse().map_err(|_| unknown))
}

/// A number may come as text, which is how one of 64 bits stays exact.
fn write_scalar(scalar: Scalar, value: &Value, out: &mut [u8]) -> Result<()> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let number = match scalar {
        Scalar::Bool => text.parse::<bool>().ok().map(|truth| Number::Integer(truth.into())),
        _ if scalar.is_float() => {
            text.parse().ok().filter(|float: &f64| float.is_finite()).map(Number::Float)
        }
        _ => text.parse().ok().map(Number::Integer),
    };
    let name = format!("{scalar:?}").to_lowercase();
    ensure!(
        number.is_some_and(|number| number.write(scalar, out)),
        InvalidArgument,
        "{value} does not fit the type {name}"
    );
    Ok(())
}
