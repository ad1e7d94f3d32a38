//! Questions to a mesh. All take `&self`, so threads can ask at once.
//!
//! A path is found in three steps: `locate` puts both ends on polygons, `search` finds a corridor of polygons between
//! them, and `funnel` pulls a line tight through it.

mod filter;
mod funnel;
mod locate;
mod search;
mod walk;

pub(super) use filter::COSTS;
pub use filter::NavFilter;
pub(super) use funnel::{Funnel, next_corner};
pub(super) use search::Search;
pub use walk::NavRay;

use super::NavMesh;
use crate::ecs::Entity;
use crate::schema::Vec3;

/// A point on the mesh.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct NavPoint {
    /// Where it is.
    pub position: Vec3,
    /// The area type of the ground there.
    pub area: u8,
}

/// Whether a path leads to its goal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum PathStatus {
    /// There is no path: an end is off the mesh, or nothing leads from one to the other.
    #[default]
    Impossible = 0,
    /// The path leads as near to the goal as it can. See [`NavFilter::accept_partial`].
    Partial = 1,
    /// The path leads to the point of the mesh that is nearest to the goal.
    Complete = 2,
}

/// A path, and the memory for finding one. Use it again, and [`NavMesh::find_path`] allocates nothing.
#[derive(Debug, Default)]
pub struct NavPath {
    status: PathStatus,
    corners: Vec<Vec3>,
    links: Vec<(usize, Entity)>,
    search: Search,
    funnel: Funnel,
}

impl NavPath {
    /// Whether it leads to its goal.
    pub fn status(&self) -> PathStatus {
        self.status
    }

    /// The start, each bend and the end; none if the path is impossible.
    pub fn corners(&self) -> &[Vec3] {
        &self.corners
    }

    /// Each off-mesh link that the path takes, with the index of the corner at which it starts.
    pub fn links(&self) -> &[(usize, Entity)] {
        &self.links
    }

    /// The sum of the straight lines between its corners.
    pub fn length(&self) -> f32 {
        self.corners.windows(2).fold(0.0, |sum, pair| sum + (pair[1] - pair[0]).length())
    }

    /// How many polygons the search expanded. Zero if the goal was in sight, or plainly out of reach.
    pub fn polygons_searched(&self) -> u32 {
        self.search.expanded
    }
}

impl NavMesh {
    /// Replaces `path` with a short, cheap way between the points of the mesh that are nearest to `start` and `goal`.
    pub fn find_path(&self, start: Vec3, goal: Vec3, filter: &NavFilter, path: &mut NavPath) -> PathStatus {
        let NavPath { status, corners, links, search, funnel } = path;
        corners.clear();
        links.clear();
        search.expanded = 0;
        let goal = self.to_local(goal);
        *status = self.locate(self.to_local(start), filter).map_or(PathStatus::Impossible, |start| {
            search.run(self, start, goal, self.locate(goal, filter), filter)
        });
        for (leg, corridor) in search.legs().filter(|_| *status != PathStatus::Impossible) {
            corners.push(self.to_world(leg.start));
            if !search.is_direct {
                funnel.corridor.clear();
                funnel.corridor.extend_from_slice(corridor);
                funnel.pull(self, leg.start.truncate(), leg.end.truncate(), filter);
                corners.extend(funnel.corners.iter().map(|corner| self.to_world(corner.point)));
            }
            links.extend(leg.jump.map(|jump| (corners.len(), self.graph.jumps[jump as usize].link)));
            corners.push(self.to_world(leg.end));
        }
        *status
    }

    /// Whether any way leads from one point to another, whatever the area types along it. It takes no search.
    pub fn is_reachable(&self, start: Vec3, goal: Vec3, filter: &NavFilter) -> bool {
        let [start, goal] = [start, goal].map(|point| self.locate(self.to_local(point), filter));
        start.zip(goal).is_some_and(|(start, goal)| self.graph.connects(start.polygon, goal.polygon))
    }
}
