//! The leaves that give orders to an entity's `NavAgent`. Navigation's events wake them.

use std::f32::consts::FRAC_PI_4;

use super::{Run, Status};
use crate::ai::blackboard::KeyValue;
use crate::ai::program::{Node, Walk, WalkKind};
use crate::ai::senses::position;
use crate::nav::{NavAgent, NavFilter, NavGoal, NavStatus};
use crate::schema::{Quat, Vec3};

/// The seconds after which a walker notices that the game has changed or removed its agent.
const CHECK_INTERVAL: f32 = 1.0;

impl Run<'_> {
    pub(super) fn walk(&mut self, node: &Node, walk: &Walk, starts: bool) -> Status {
        let can_walk = self.world.nav_mesh().is_some() && self.world.has::<NavAgent>(self.entity);
        let Some(Ok(&before)) = can_walk.then(|| self.world.get::<NavAgent>(self.entity)) else {
            return Status::Failure;
        };
        let mut agent = before;
        if starts {
            self.words[node.state] = agent.stopping_distance.to_bits().into();
            agent.stopping_distance = walk.within.unwrap_or(agent.stopping_distance);
            agent.stop();
        }
        let has_goal = self.order(&mut agent, walk, starts).is_some();
        let status = match agent.status {
            _ if !has_goal => Status::Failure,
            NavStatus::NO_PATH | NavStatus::OFF_MESH => Status::Failure,
            NavStatus::ARRIVED if walk.kind != WalkKind::Follow => Status::Success,
            NavStatus::STUCK if walk.kind != WalkKind::Follow => Status::Failure,
            _ => self.sleep_until(self.next_beat(CHECK_INTERVAL)),
        };
        if status != Status::Running {
            self.stop_walking(node);
        } else if agent != before && self.world.set(self.entity, agent).is_err() {
            return Status::Failure;
        }
        status
    }

    /// Gives the agent its goal, if there is one.
    fn order(&mut self, agent: &mut NavAgent, walk: &Walk, starts: bool) -> Option<()> {
        let (place, filter) =
            (self.point(walk.place), NavFilter::default().exclude_areas(agent.excluded_areas));
        match (walk.kind, self.value(walk.place)) {
            (WalkKind::To | WalkKind::Follow, KeyValue::Entity(target)) => {
                place.map(|_| agent.follow(target))
            }
            (WalkKind::To | WalkKind::Follow, _) => place.map(|point| agent.move_to(point)),
            _ if !starts => (agent.goal == NavGoal::DESTINATION).then_some(()),
            (WalkKind::Wander(radius), _) => {
                let mut dice = self.dice();
                let point = self.world.nav_mesh()?.random_point_near(place?, radius, &mut dice, &filter);
                point.map(|point| agent.move_to(point.position))
            }
            (WalkKind::Flee(distance), _) => {
                self.refuge(place?, distance, &filter).map(|it| agent.move_to(it))
            }
        }
    }

    /// Of the straight walks in seven directions, the end that is furthest from a threat, if that is a gain.
    fn refuge(&self, threat: Vec3, distance: f32, filter: &NavFilter) -> Option<Vec3> {
        let (mesh, here) = (self.world.nav_mesh()?, position(self.world, self.entity)?);
        let away = Vec3 { y: 0.0, ..here - threat };
        let away = if away.length() > 1e-3 { away * (1.0 / away.length()) } else { Vec3::new(0.0, 0.0, 1.0) };
        let ends = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0].into_iter().filter_map(|eighths| {
            let turn = Quat::from_axis_angle(Vec3::new(0.0, 1.0, 0.0), eighths * FRAC_PI_4);
            Some(mesh.raycast(here, here + turn * away * distance, filter)?.position)
        });
        let gap = |point: &Vec3| (*point - threat).length();
        ends.max_by(|a, b| gap(a).total_cmp(&gap(b))).filter(|end| gap(end) > gap(&here) + 0.01 * distance)
    }

    pub(super) fn stop_walking(&mut self, node: &Node) {
        if let Ok(agent) = self.world.get_mut::<NavAgent>(self.entity) {
            agent.stop();
            agent.stopping_distance = f32::from_bits(self.words[node.state] as u32);
        }
    }
}
