//! All about one entity.

use serde_json::{Value, json};

use super::values::{self, Reader, float};
use super::{Subject, scene};
use crate::Result;
use crate::ai::{AiTraceKind, AiTraceLine, Brain};
use crate::ecs::{ComponentId, Entity, World};
use crate::schema::Vec3;

/// The most children and timers that are listed.
const MAX_LISTED: usize = 100;

pub(super) fn describe(subject: &Subject<'_>, entity: Entity) -> Result<Value> {
    let (world, is_past) = (&*subject.world, subject.past.is_some());
    let components = world.components_of(entity)?.map(|id| component(world, (entity, id), is_past));
    let network = world.network_id(entity).map(|id| {
        let seen_by = world.clients().filter(|&client| world.is_visible(entity, client));
        json!({ "id": id, "seen_by": seen_by.map(|client| client.to_string()).collect::<Value>() })
    });
    Ok(json!({
        "tick": world.time.tick,
        "entity": entity.to_string(),
        "kind": subject.kind_of(entity),
        "label": subject.label_of(entity),
        "position": world.read::<Vec3>(entity, ComponentId::POSITION).map(values::vector),
        "path": scene::path_of(world, entity).into_iter().map(values::vector).collect::<Value>(),
        "children": world.children(entity)?.take(MAX_LISTED).map(values::entity).collect::<Value>(),
        "network": network,
        "components": components.collect::<Result<Value>>()?,
        "attributes": attributes(world, entity),
        "tags": world.tag_names_of(entity),
        "effects": effects(world, entity),
        "abilities": abilities(world, entity),
        "timers": timers(world, entity),
        "brain": brain(world, entity),
    }))
}

fn component(world: &World, (entity, id): (Entity, ComponentId), is_past: bool) -> Result<Value> {
    let (desc, mut reader) = (world.component_desc(id)?, Reader::new(world.assets(), is_past));
    let bytes = world.get_bytes(entity, id)?;
    // Besides the copies of its networked fields, a host's value has only the host's own bookkeeping.
    let fields: Vec<_> =
        desc.fields.iter().filter(|field| field.networked || !desc.host_saved).cloned().collect();
    // The save that the past comes from does not have what the host keeps.
    let value = (!(is_past && desc.host_saved)).then(|| reader.component(desc, &fields, bytes));
    Ok(json!({
        "name": desc.name,
        "storage": format!("{:?}", desc.storage).to_lowercase(),
        "buffer": desc.buffer,
        "hosted": desc.host_saved,
        "enabled": world.has_by_id(entity, id),
        "fields": values::describe_fields(&fields),
        "value": value,
        "cut": reader.is_cut,
    }))
}

fn attributes(world: &World, entity: Entity) -> Value {
    let describe = |(name, reading, max): (String, crate::ability::AttributeReading, Option<f32>)| json!({ "name": name, "base": float(reading.base), "current": float(reading.current), "max": max.map(float) });
    world.attributes_of(entity).map(describe).collect()
}

fn effects(world: &World, entity: Entity) -> Value {
    let describe = |status: crate::ability::EffectStatus| {
        json!({
            "effect": values::asset(world.assets(), status.effect),
            "source": values::entity(status.source),
            "stacks": status.stacks,
            "ticks_left": status.ticks_left,
            "duration": status.duration,
        })
    };
    world.effects_on(entity).map(describe).collect()
}

fn abilities(world: &World, entity: Entity) -> Value {
    let describe = |status: crate::ability::AbilityStatus| {
        json!({
            "ability": values::asset(world.assets(), status.ability),
            "charges": status.charges,
            "ticks_until_ready": status.ticks_until_ready,
            "cooldown": status.cooldown,
            "running": status.motion_time.is_some(),
        })
    };
    world.abilities_of(entity).map(describe).collect()
}

fn timers(world: &World, entity: Entity) -> Value {
    let describe = |(desc, ticks_left, payload): (crate::timer::TimerDesc, u64, Option<ComponentId>)| {
        json!({
            "payload": payload.map(|component| &world.stores[component].desc.name),
            "data": desc.data.to_string(),
            "ticks_left": ticks_left,
            "interval": desc.interval,
            "looping": desc.looping,
        })
    };
    world.timers_of(entity).take(MAX_LISTED).map(describe).collect()
}

fn brain(world: &World, entity: Entity) -> Option<Value> {
    let describe = |AiTraceLine { kind, depth, text, value, .. }| {
        let kind = match kind {
            AiTraceKind::Node => "active",
            AiTraceKind::InactiveNode => "inactive",
            AiTraceKind::Abort => "abort",
            AiTraceKind::Option => "option",
            AiTraceKind::Consideration => "consideration",
            AiTraceKind::Key => "key",
            AiTraceKind::Problem => "problem",
        };
        json!({ "kind": kind, "depth": depth, "text": text, "value": value })
    };
    world.get::<Brain>(entity).ok()?;
    Some(match world.ai_outline(entity) {
        Ok(outline) => outline.lines.into_iter().map(describe).collect(),
        Err(cause) => json!([{ "kind": "problem", "depth": 0, "text": cause.message(), "value": null }]),
    })
}
