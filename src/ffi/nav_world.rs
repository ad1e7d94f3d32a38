//! A world's navigation mesh, and the components and events of its agents.

use super::args::{copy_out, lend, mirrors, out, write_sized};
use super::component::TksVec3;
use super::entity::TksEntity;
use super::nav_mesh::{TksNavMesh, insert, shared};
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::ecs::Entity;
use crate::error::error;
use crate::nav::{
    NavAgent, NavEvent, NavEventKind, NavGoal, NavLink, NavObstacle, NavSettings, NavShape, NavStatus,
};

/// The agent stands, and makes way for others.
pub const TKS_NAV_GOAL_NONE: u32 = 0;
/// It goes to its `destination`.
pub const TKS_NAV_GOAL_DESTINATION: u32 = 1;
/// It keeps up with its `target`.
pub const TKS_NAV_GOAL_FOLLOW: u32 = 2;

/// The agent has no goal.
pub const TKS_NAV_STATUS_IDLE: u32 = 0;
/// It waits for a path.
pub const TKS_NAV_STATUS_PLANNING: u32 = 1;
/// It is on its way.
pub const TKS_NAV_STATUS_MOVING: u32 = 2;
/// It has reached its goal.
pub const TKS_NAV_STATUS_ARRIVED: u32 = 3;
/// It has hardly moved for some time, and keeps trying.
pub const TKS_NAV_STATUS_STUCK: u32 = 4;
/// Nothing leads to its goal. It tries again when the goal or the mesh changes.
pub const TKS_NAV_STATUS_NO_PATH: u32 = 5;
/// It is crossing an off-mesh link.
pub const TKS_NAV_STATUS_ON_LINK: u32 = 6;
/// It is too far from the mesh, or one of its numbers is negative or not finite.
pub const TKS_NAV_STATUS_OFF_MESH: u32 = 7;

/// A box, turned by the entity's rotation.
pub const TKS_NAV_SHAPE_BOX: u32 = 0;
/// An upright cylinder, whose radius is the half size along x.
pub const TKS_NAV_SHAPE_CYLINDER: u32 = 1;

/// The agent has reached its goal.
pub const TKS_NAV_EVENT_ARRIVED: u32 = 1;
/// It has hardly moved for some time.
pub const TKS_NAV_EVENT_STUCK: u32 = 2;
/// Nothing leads to its goal, or it has come as near as it can.
pub const TKS_NAV_EVENT_NO_PATH: u32 = 3;
/// It has reached a link, and starts to cross.
pub const TKS_NAV_EVENT_LINK_STARTED: u32 = 4;
/// It has crossed a link.
pub const TKS_NAV_EVENT_LINK_ENDED: u32 = 5;
/// It cannot be put on the mesh.
pub const TKS_NAV_EVENT_OFF_MESH: u32 = 6;

/// The component that `tks_component_find` knows as "Tickstone.NavAgent". It moves the entity's position over the
/// world's mesh, at the end of each tick.
#[repr(C)]
pub struct TksNavAgent {
    /// The entity to follow.
    pub target: TksEntity,
    /// The point to go to.
    pub destination: TksVec3,
    /// Its top speed. With zero it stands still.
    pub speed: f32,
    /// How fast its velocity can change; zero for 8 times its speed each second.
    pub acceleration: f32,
    /// How fast its rotation turns to face the way, in radians a second; zero leaves that alone.
    pub turn_speed: f32,
    /// The room that it takes among other agents; zero for the mesh's radius.
    pub radius: f32,
    /// How near to its goal it stops.
    pub stopping_distance: f32,
    /// A bit for each area type that it does not enter.
    pub excluded_areas: u32,
    /// How it moved in the last tick, in units a second. The library writes it.
    pub velocity: TksVec3,
    /// A `TKS_NAV_GOAL_` value.
    pub goal: u8,
    /// A `TKS_NAV_STATUS_` value, which the library writes. Set it to `TKS_NAV_STATUS_PLANNING` with a new goal.
    pub status: u8,
    /// An agent makes way for those of a higher priority, and they do not for it.
    pub priority: u8,
    /// Whether it goes as near as it can to a goal that it cannot reach.
    pub accepts_partial: u8,
    /// Whether the game moves it over links. A crossing then ends when its position is at the link's far end.
    pub manual_links: u8,
    /// Whether it and other agents pass through each other.
    pub ignores_agents: u8,
    /// Zero.
    pub reserved: u16,
}

/// The component "Tickstone.NavObstacle". It cuts a hole in the world's mesh around the entity's position.
#[repr(C)]
pub struct TksNavObstacle {
    /// Half of its size along each axis.
    pub half_size: TksVec3,
    /// A `TKS_NAV_SHAPE_` value.
    pub shape: u8,
    /// Zero.
    pub reserved: [u8; 3],
}

/// The component "Tickstone.NavLink": a way between two points of the mesh that is not walked.
#[repr(C)]
pub struct TksNavLink {
    /// In world space.
    pub start: TksVec3,
    pub end: TksVec3,
    /// Its area type, which gives its cost and who may use it.
    pub area: u8,
    /// Whether it also leads from the end to the start.
    pub two_way: u8,
    /// Zero.
    pub reserved: u16,
}

/// What agents pay for a unit of length in one area type.
#[repr(C)]
pub struct TksNavAreaCost {
    pub area: u32,
    /// From 0.001 to 1,000,000.
    pub cost: f32,
}

/// The singleton "Tickstone.NavSettings", with the options of all agents. Zero selects each default.
#[repr(C)]
pub struct TksNavSettings {
    /// No more searches start in a tick once they have expanded this many polygons. The default is 8,192.
    pub search_budget: u32,
    /// How long an agent makes no headway before it is stuck. The default is 3.
    pub stuck_seconds: f32,
    pub area_cost_count: u32,
    /// An area type that is not listed costs 1.
    pub area_costs: [TksNavAreaCost; 64],
}

/// Something that happened to an agent.
#[repr(C)]
pub struct TksNavEvent {
    pub agent: TksEntity,
    /// The link, or zero.
    pub link: TksEntity,
    /// The far end of the link, or else where the agent is.
    pub point: TksVec3,
    /// A `TKS_NAV_EVENT_` value.
    pub kind: u32,
}

/// What navigation has done since the world was given its mesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksNavStats {
    /// The size of this struct, set by the caller.
    pub size: u32,
    /// The agents in the last tick.
    pub agents: u32,
    /// Those of them whose search the budget put off.
    pub waiting: u32,
    /// The obstacles and links that are invalid, off the mesh or over the limit.
    pub ignored: u32,
    /// The searches that agents have needed.
    pub searches: u64,
    /// The polygons that those expanded.
    pub polygons_searched: u64,
    /// How many times a baked polygon has been cut around obstacles.
    pub polygons_cut: u64,
}

mirrors! {
    TksNavAgent = NavAgent {
        target, destination, speed, acceleration, turn_speed, radius, stopping_distance, excluded_areas, velocity, goal, status,
        priority, accepts_partial, manual_links, ignores_agents
    }
    TksNavObstacle = NavObstacle { half_size, shape }
    TksNavLink = NavLink { start, end, area, two_way }
    TksNavSettings = NavSettings { search_budget, stuck_seconds }
}

const _: () = assert!(
    size_of::<TksNavEvent>() == size_of::<NavEvent>()
        && TKS_NAV_GOAL_NONE == NavGoal::NONE.0 as u32
        && TKS_NAV_GOAL_DESTINATION == NavGoal::DESTINATION.0 as u32
        && TKS_NAV_GOAL_FOLLOW == NavGoal::FOLLOW.0 as u32
        && TKS_NAV_STATUS_IDLE == NavStatus::IDLE.0 as u32
        && TKS_NAV_STATUS_PLANNING == NavStatus::PLANNING.0 as u32
        && TKS_NAV_STATUS_MOVING == NavStatus::MOVING.0 as u32
        && TKS_NAV_STATUS_ARRIVED == NavStatus::ARRIVED.0 as u32
        && TKS_NAV_STATUS_STUCK == NavStatus::STUCK.0 as u32
        && TKS_NAV_STATUS_NO_PATH == NavStatus::NO_PATH.0 as u32
        && TKS_NAV_STATUS_ON_LINK == NavStatus::ON_LINK.0 as u32
        && TKS_NAV_STATUS_OFF_MESH == NavStatus::OFF_MESH.0 as u32
        && TKS_NAV_SHAPE_BOX == NavShape::BOX.0 as u32
        && TKS_NAV_SHAPE_CYLINDER == NavShape::CYLINDER.0 as u32
        && TKS_NAV_EVENT_ARRIVED == NavEventKind::Arrived as u32
        && TKS_NAV_EVENT_STUCK == NavEventKind::Stuck as u32
        && TKS_NAV_EVENT_NO_PATH == NavEventKind::NoPath as u32
        && TKS_NAV_EVENT_LINK_STARTED == NavEventKind::LinkStarted as u32
        && TKS_NAV_EVENT_LINK_ENDED == NavEventKind::LinkEnded as u32
        && TKS_NAV_EVENT_OFF_MESH == NavEventKind::OffMesh as u32
);

/// Gives a world the mesh that its agents walk on, or with zero takes it away. The world keeps the mesh alive, and a
/// save does not hold it. Not while a query is open.
#[unsafe(no_mangle)]
pub extern "C" fn tks_nav_set_mesh(world: TksWorld, mesh: TksNavMesh) -> TksStatus {
    with_world(world, |world| {
        let mesh = (mesh != 0).then(|| shared(mesh)).transpose()?;
        world.set_nav_mesh(mesh.map(|shared| shared.mesh()).as_ref())
    })
}

/// Makes a new handle, for the caller to destroy, to a world's mesh with its obstacles and links. It keeps up with
/// them until the world is given another mesh, and can be asked from any thread while the world ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_world_mesh(world: TksWorld, mesh: *mut TksNavMesh) -> TksStatus {
    with_world(world, |world| {
        let published =
            world.published_nav_mesh().ok_or_else(|| error!(NotFound, "the world has no navmesh"))?;
        unsafe { out("mesh", mesh) }?.write(insert(published)?);
        Ok(())
    })
}

/// Applies changes to obstacles and links now, which otherwise wait for the tick. Not while a query is open.
#[unsafe(no_mangle)]
pub extern "C" fn tks_nav_update_mesh(world: TksWorld) -> TksStatus {
    with_world(world, |world| world.update_nav_mesh())
}

/// Points `events` at those of the tick before, in a fixed update, and otherwise at those of all ticks of the latest
/// frame. They last until the next step, restore or change of mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_events(
    world: TksWorld,
    events: *mut *const TksNavEvent,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| {
        unsafe { lend("events", events.cast(), count) }.map(|lend| lend(world.nav_events()))
    })
}

/// Writes the line that an agent means to walk, up to its goal, its next link or about 40 polygons ahead. It has at
/// most 48 corners.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_corners(
    world: TksWorld,
    agent: TksEntity,
    corners: *mut TksVec3,
    capacity: usize,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |world| unsafe {
        copy_out("corners", &world.nav_corners(Entity::from_bits(agent))?, corners.cast(), capacity, count)
    })
}

/// Fills `stats`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_nav_stats(world: TksWorld, stats: *mut TksNavStats) -> TksStatus {
    with_world(world, |world| {
        let crate::nav::NavStats { agents, waiting, ignored, searches, polygons_searched, polygons_cut } =
            world.nav_stats();
        unsafe {
            write_sized(
                "stats",
                stats,
                TksNavStats { size: 0, agents, waiting, ignored, searches, polygons_searched, polygons_cut },
            )
        }
    })
}
