//! Debug lines for a mesh, its agents and their paths.

use super::crowd::{NavRoute, corners_of};
use super::plane::sides;
use super::{NavAgent, NavMesh, NavStatus};
use crate::ecs::{Position, World};
use crate::geometry::DebugLines;
use crate::schema::Vec3;

const WALL_COLOR: u32 = 0x00C0_FFFF;
const INNER_COLOR: u32 = 0x00C0_FF50;
const AREA_COLOR: u32 = 0xFFA0_40A0;
const LINK_COLOR: u32 = 0xFF40_FFFF;
const PATH_COLOR: u32 = 0xFFE0_40FF;
const AGENT_COLOR: u32 = 0x40FF_80FF;
const TROUBLE_COLOR: u32 = 0xFF40_40FF;

impl NavMesh {
    /// Adds a line for each link, and for each edge within `reach` of `centre` on every axis.
    pub fn draw(&self, lines: &mut DebugLines, centre: Vec3, reach: f32) {
        let (graph, centre) = (&*self.graph, self.to_local(centre));
        let is_near =
            |a: glam::Vec3, b: glam::Vec3| (a.min(b) - centre).max(centre - a.max(b)).max_element() <= reach;
        let is_plain = |polygon: u32| graph.polygons[polygon as usize].area == 0;
        for polygon in graph.whole_polygons_from(0) {
            // A wall counts as the highest polygon, so each edge is drawn once.
            for (a, b, other) in
                graph.sides(polygon).filter(|&(a, b, other)| other > polygon && is_near(a, b))
            {
                let color = match other {
                    super::mesh::WALL => WALL_COLOR,
                    _ if is_plain(polygon) && is_plain(other) => INNER_COLOR,
                    _ => AREA_COLOR,
                };
                lines.add(self.to_world(a), self.to_world(b), color);
            }
        }
        for jump in &graph.jumps {
            lines.add(self.to_world(jump.from.point), self.to_world(jump.to.point), LINK_COLOR);
        }
    }
}

impl World {
    /// Adds the line that each agent means to walk.
    pub fn draw_nav_paths(&self, lines: &mut DebugLines) {
        let Some(mesh) = self.nav_mesh() else { return };
        for route in self.nav_agents().iter().filter_map(|&agent| self.get::<NavRoute>(agent).ok()) {
            corners_of(mesh, route).windows(2).for_each(|pair| lines.add(pair[0], pair[1], PATH_COLOR));
        }
    }

    /// Adds a ring and a velocity for each agent. One that is stuck, without a path or off the mesh is red.
    pub fn draw_nav_agents(&self, lines: &mut DebugLines) {
        const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;
        let Some(mesh) = self.nav_mesh() else { return };
        for &entity in self.nav_agents() {
            let (Ok(agent), Ok(&Position { value: centre })) =
                (self.get::<NavAgent>(entity), self.get(entity))
            else {
                continue;
            };
            let is_troubled =
                [NavStatus::STUCK, NavStatus::NO_PATH, NavStatus::OFF_MESH].contains(&agent.status);
            let color = if is_troubled { TROUBLE_COLOR } else { AGENT_COLOR };
            let half = [(1.0, 0.0), (DIAGONAL, DIAGONAL), (0.0, 1.0), (-DIAGONAL, DIAGONAL)];
            let ring = [1.0, -1.0].map(|sign| {
                half.map(|(x, z)| centre + Vec3::new(x, 0.0, z) * (sign * agent.radius_on(mesh)))
            });
            sides(ring.as_flattened()).for_each(|(a, b)| lines.add(a, b, color));
            lines.add(centre, centre + agent.velocity * 0.5, color);
        }
    }
}
