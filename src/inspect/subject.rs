//! A world that is being looked at, and what to call its entities.

use super::history::Record;
use super::request::{Call, Reply, Request, ready};
use super::{details, entities, scene, values};
use crate::Result;
use crate::ecs::storage::TableId;
use crate::ecs::{ComponentId, Entity, World};
use crate::schema::Storage;
use crate::snapshot::Replicators;

/// The built-in components that say what an entity is when none of the game's does, the most telling first.
const TELLING: [&str; 8] = [
    "Tickstone.ProjectileState",
    "Tickstone.CharacterMotor",
    "Tickstone.Brain",
    "Tickstone.NavAgent",
    "Tickstone.PhysicsBody",
    "Tickstone.NavObstacle",
    "Tickstone.PhysicsCollider",
    "Tickstone.TriggerState",
];

/// What is needed of the network, which a restored world does not have.
#[derive(PartialEq)]
pub(super) struct Context {
    /// Those of the replicators.
    pub markers: Vec<ComponentId>,
    /// Zero unless this is a server that has one.
    pub view_distance: f32,
}

impl Context {
    pub fn of(world: &World) -> Self {
        let markers = Replicators::schema(world).layouts.iter().map(|layout| layout.marker).collect();
        Self { markers, view_distance: world.view_distance() }
    }
}

pub(super) struct Subject<'a> {
    pub world: &'a mut World,
    pub context: &'a Context,
    /// What the world was restored from, unless it is the game's own.
    pub past: Option<&'a Record>,
}

impl Subject<'_> {
    pub fn answer(&mut self, request: &Request) -> Result<Reply> {
        match request.call {
            Call::Entities => entities::list(self, request).map(ready),
            Call::Entity => details::describe(self, request.entity(self.world)?).map(ready),
            Call::Scene => scene::moving(self, request),
            Call::Level => scene::level(self, request),
            call => unreachable!("{call:?} is not about a subject"),
        }
    }

    pub fn name_of(&self, component: ComponentId) -> &str {
        &self.world.stores[component].desc.name
    }

    /// The component that best says what an entity is: its replicator, or else a tag or any component of the game's own.
    fn most_telling(&self, components: impl Iterator<Item = ComponentId>) -> Option<ComponentId> {
        let rank = |component: ComponentId| {
            let desc = &self.world.stores[component].desc;
            Some(match desc.name.starts_with("Tickstone.") {
                _ if self.context.markers.contains(&component) => (0, 0),
                false => (1, usize::from(desc.size > 0)),
                true => (2, TELLING.iter().position(|name| *name == desc.name)?),
            })
        };
        components.filter_map(|component| Some((rank(component)?, component))).min().map(|best| best.1)
    }

    /// What every entity of a table is, if its columns tell.
    pub fn kind_of_table(&self, table: TableId) -> Option<ComponentId> {
        let components = self.world.tables[table].components.iter().copied();
        self.most_telling(components.filter(|&id| self.world.stores[id].storage != Storage::Toggle))
    }

    /// What a living entity is, given what its table says.
    pub fn kind_within(&self, of_table: Option<ComponentId>, entity: Entity) -> Option<ComponentId> {
        of_table.or_else(|| {
            self.world.slots.get(entity).filter(|slot| slot.sparse_groups != 0)?;
            self.most_telling(self.world.components_of(entity).ok()?)
        })
    }

    pub fn kind_of(&self, entity: Entity) -> Option<&str> {
        let of_table = self.kind_of_table(self.world.slots.get(entity)?.table);
        self.kind_within(of_table, entity).map(|kind| self.name_of(kind))
    }

    /// The text of a string field that is called `Name`, or that is the first of a component called so.
    pub fn label_of(&self, entity: Entity) -> Option<String> {
        self.world.components_of(entity).ok()?.find_map(|component| {
            let desc = &self.world.stores[component].desc;
            desc.fields.iter().find_map(|field| {
                let (offset, capacity) = values::string_in(field)?;
                let is_name = field.name.eq_ignore_ascii_case("name") || desc.name.ends_with("Name");
                let value =
                    self.world.get_bytes(entity, component).ok().filter(|_| is_name && !desc.buffer)?;
                Some(values::text(value, offset, capacity).into_owned()).filter(|text| !text.is_empty())
            })
        })
    }
}
