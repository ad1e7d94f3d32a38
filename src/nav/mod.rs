//! Navigation meshes, paths and crowds.
//!
//! `bake` turns triangles into a [`NavMesh`], which `mesh` stores and `query` answers questions about. A mesh never
//! changes, and belongs to no world. A world that is given one keeps a version with its own obstacles and links
//! (`changes`), and after the systems of each tick `crowd` moves its agents over that.
//!
//! Agents, obstacles and links are components, and all else follows from those and the baked mesh. So this module has no
//! section in a save. It imports only `schema`, `geometry` and `ecs`.

mod bake;
mod changes;
mod components;
mod crowd;
mod draw;
mod mesh;
mod plane;
mod query;
mod world;

pub use bake::{AreaVolume, BakeProgress, BakeSettings};
pub use components::{
    NavAgent, NavAreaCost, NavGoal, NavLink, NavObstacle, NavSettings, NavShape, NavStatus,
};
pub use mesh::{AREA_TYPES, NavMesh, NavMeshInfo, NavPolygon};
pub use query::{NavFilter, NavPath, NavPoint, NavRay, PathStatus};
pub(crate) use world::install;
pub use world::{NavEvent, NavEventKind, NavStats};
