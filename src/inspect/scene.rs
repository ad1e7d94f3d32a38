//! What the 3D view draws: the scene, which changes with each tick, and the level, which seldom does.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use base64::Engine;
use bytemuck::Pod;
use serde_json::{Value, json};

use super::Subject;
use super::request::{Reply, Request};
use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::error::ensure;
use crate::geometry::DebugLines;
use crate::schema::Vec3;

/// The layers that this build of the library has. `level` and `navmesh` belong to the level.
pub(super) const LAYERS: &[&str] = &[
    "entities",
    #[cfg(feature = "physics")]
    "level",
    #[cfg(feature = "nav")]
    "navmesh",
    #[cfg(feature = "nav")]
    "paths",
    #[cfg(feature = "nav")]
    "agents",
    #[cfg(feature = "physics")]
    "colliders",
    #[cfg(feature = "physics")]
    "contacts",
    "projectiles",
    "interest",
];

const INTEREST_COLOR: u32 = 0xB49C_FF90;
const PROJECTILE_COLOR: u32 = 0xFF9A_4AFF;
/// A projectile's trail is as long as its flight in this time.
const TRAIL_SECONDS: f32 = 0.15;
const RING_SIDES: u32 = 64;

/// Lines that are drawn later, on another thread.
type Drawing = Box<dyn FnOnce() -> DebugLines + Send>;

fn packed<T: Pod>(items: &[T]) -> Value {
    base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice::<T, u8>(items)).into()
}

/// The tables that have a position and hold no prefabs.
fn placed_tables(world: &World) -> impl Iterator<Item = crate::ecs::storage::TableId> {
    let has = |component: ComponentId, table| world.stores[component].column(table).is_some();
    let tables = world.tables.occupied().into_iter();
    tables.filter(move |&table| has(ComponentId::POSITION, table) && !has(ComponentId::PREFAB, table))
}

/// Each placed entity that has a component of Table storage, with its position.
fn placed_with(world: &World, component: ComponentId) -> impl Iterator<Item = (Entity, Vec3)> {
    placed_tables(world)
        .filter(move |&table| world.stores[component].column(table).is_some())
        .flat_map(|table| &world.tables[table].entities)
        .filter_map(|&entity| Some((entity, world.read(entity, ComponentId::POSITION)?)))
}

#[derive(Default)]
struct Group {
    entities: Vec<Entity>,
    positions: Vec<Vec3>,
}

fn groups(subject: &Subject<'_>) -> Vec<(Option<String>, Group)> {
    let (world, mut groups) = (&*subject.world, BTreeMap::<Option<ComponentId>, Group>::new());
    for table in placed_tables(world) {
        let (entities, kind) = (&world.tables[table].entities, subject.kind_of_table(table));
        let positions: &[Vec3] =
            bytemuck::cast_slice(world.stores[ComponentId::POSITION].rows(table, entities.len()));
        // A table that tells what its entities are is copied in one piece.
        let run = if kind.is_some() { entities.len() } else { 1 };
        for (entities, positions) in entities.chunks(run).zip(positions.chunks(run)) {
            let group = groups.entry(subject.kind_within(kind, entities[0])).or_default();
            group.entities.extend_from_slice(entities);
            group.positions.extend_from_slice(positions);
        }
    }
    groups
        .into_iter()
        .map(|(kind, group)| (kind.map(|kind| subject.name_of(kind).to_owned()), group))
        .collect()
}

fn draw_interest(subject: &Subject<'_>, lines: &mut DebugLines) {
    let (world, usual) = (&*subject.world, subject.context.view_distance);
    for (entity, centre) in placed_with(world, ComponentId::VIEWER) {
        if usual > 0.0 && world.has_by_id(entity, ComponentId::OWNER) {
            let radius =
                world.read(entity, ComponentId::VIEWER).filter(|&own: &f32| own > 0.0).unwrap_or(usual);
            let corner = |side: u32| {
                let (sin, cos) = libm::sincosf(side as f32 * TAU / RING_SIDES as f32);
                centre + Vec3::new(cos, 0.0, sin) * radius
            };
            (0..RING_SIDES).for_each(|side| lines.add(corner(side), corner(side + 1), INTEREST_COLOR));
        }
    }
}

fn draw_projectiles(world: &World, lines: &mut DebugLines) {
    for (entity, position) in placed_with(world, ComponentId::PROJECTILE_STATE) {
        let velocity = world.read(entity, ComponentId::VELOCITY).unwrap_or(Vec3::ZERO);
        lines.add(position - velocity * TRAIL_SECONDS, position, PROJECTILE_COLOR);
    }
}

/// The corners of the line that an entity means to walk.
#[cfg_attr(not(feature = "nav"), allow(unused_variables))]
pub(super) fn path_of(world: &World, entity: Entity) -> Vec<Vec3> {
    #[cfg(feature = "nav")]
    if let Ok(corners) = world.nav_corners(entity) {
        return corners;
    }
    Vec::new()
}

/// The colliders of the level, or all the others. One with no body is still no wall if it walks, flies or is sent.
#[cfg(feature = "physics")]
fn colliders(subject: &mut Subject<'_>, of_level: bool) -> Result<crate::physics::Sketch> {
    let agent = subject.world.find_component("Tickstone.NavAgent");
    let moving: Vec<_> =
        subject.context.markers.iter().copied().chain(agent).chain([ComponentId::VELOCITY]).collect();
    subject.world.sketch_colliders(|world, entity, is_static| {
        of_level == (is_static && !moving.iter().any(|&component| world.has_by_id(entity, component)))
    })
}

fn draw(subject: &mut Subject<'_>, layer: &str) -> Result<Drawing> {
    let mut lines = DebugLines::default();
    match layer {
        #[cfg(feature = "physics")]
        "colliders" => {
            let sketch = colliders(subject, false)?;
            return Ok(Box::new(move || sketch.outlines()));
        }
        #[cfg(feature = "physics")]
        "contacts" if subject.past.is_none() => subject.world.draw_contacts(&mut lines),
        "contacts" => lines = subject.past.map_or(lines, |record| record.contacts.clone()),
        #[cfg(feature = "nav")]
        "paths" => subject.world.draw_nav_paths(&mut lines),
        #[cfg(feature = "nav")]
        "agents" => subject.world.draw_nav_agents(&mut lines),
        "projectiles" => draw_projectiles(subject.world, &mut lines),
        "interest" => draw_interest(subject, &mut lines),
        _ => unreachable!("'{layer}' is no layer of lines"),
    }
    Ok(Box::new(|| lines))
}

pub(super) fn moving(subject: &mut Subject<'_>, request: &Request) -> Result<Reply> {
    let known: Vec<_> =
        LAYERS.iter().copied().filter(|layer| !["level", "navmesh"].contains(layer)).collect();
    for layer in request.list("layers") {
        ensure!(
            known.contains(&layer),
            InvalidArgument,
            "the scene has no layer '{layer}'; it has {}",
            known.join(", ")
        );
    }
    let (mut points, mut drawings) = (Vec::new(), Vec::new());
    for layer in known.into_iter().filter(|&layer| request.list("layers").any(|wanted| wanted == layer)) {
        match layer {
            "entities" => points = groups(subject),
            _ => drawings.push((layer, draw(subject, layer)?)),
        }
    }
    let tick = subject.world.time.tick;
    Ok(Box::new(move || {
        let group = |(kind, Group { entities, positions })| {
            Value::from_iter([
                ("kind", Value::from(kind)),
                ("count", entities.len().into()),
                ("entities", packed(&entities)),
                ("positions", packed(&positions)),
            ])
        };
        let lines = drawings.into_iter().map(|(layer, drawing)| (layer, packed(drawing().as_slice())));
        Value::from_iter([
            ("tick", tick.into()),
            ("groups", points.into_iter().map(group).collect::<Value>()),
            ("lines", lines.collect()),
        ])
    }))
}

/// One part of the level: a number that changes when it does, and its triangles and lines if the page lacks them.
#[cfg(any(feature = "nav", feature = "physics"))]
fn part(version: u64, known: &str, shape: impl FnOnce() -> (Vec<[Vec3; 3]>, DebugLines)) -> Value {
    let mut part = json!({ "version": version.to_string() });
    if part["version"] != known {
        let (triangles, lines) = shape();
        (part["triangles"], part["lines"]) = (packed(&triangles), packed(lines.as_slice()));
    }
    part
}

#[cfg(feature = "nav")]
fn shape_of_mesh(mesh: &crate::nav::NavMesh) -> (Vec<[Vec3; 3]>, DebugLines) {
    let (mut triangles, mut lines) = (Vec::new(), DebugLines::default());
    for polygon in mesh.polygons() {
        let mut sides = polygon.sides().map(|(ends, _)| ends);
        let Some([first, _]) = sides.next() else { continue };
        triangles.extend(sides.filter(|&[_, end]| end != first).map(|[start, end]| [first, start, end]));
    }
    mesh.draw(&mut lines, Vec3::ZERO, f32::INFINITY);
    (triangles, lines)
}

#[cfg_attr(not(any(feature = "nav", feature = "physics")), allow(unused_variables, unused_mut))]
pub(super) fn level(subject: &mut Subject<'_>, request: &Request) -> Result<Reply> {
    #[cfg(feature = "physics")]
    let (sketch, known_level) = (colliders(subject, true)?, request.text("level").to_owned());
    #[cfg(feature = "nav")]
    let (mesh, known_mesh) = (subject.world.nav_mesh().cloned(), request.text("navmesh").to_owned());
    Ok(Box::new(move || {
        let mut level = json!({ "level": null, "navmesh": null });
        #[cfg(feature = "physics")]
        if !sketch.is_empty() {
            level["level"] = part(sketch.version(), &known_level, || sketch.solids());
        }
        #[cfg(feature = "nav")]
        if let Some(mesh) = mesh {
            level["navmesh"] = part(mesh.version(), &known_mesh, || shape_of_mesh(&mesh));
        }
        level
    }))
}
