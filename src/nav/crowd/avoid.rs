//! Keeps agents apart: they steer round those ahead, and then those that still overlap are pushed apart.

use glam::Vec2;

use super::walker::Heading;
use crate::nav::mesh::bytes_of;
use crate::nav::plane::{length, limited, saturate};

/// How many others an agent attends to.
const NEIGHBOURS: usize = 8;

/// How far it looks for them, in radii of the largest agent.
const SIGHT: f32 = 5.0;
/// It swerves for what it would hit within this many seconds.
const HORIZON: f32 = 1.0;
/// How far it favours passing oncoming agents on the right, as a share of their reach.
const HANDEDNESS: f32 = 0.3;
/// The share of making way that falls to a walking agent when it meets a standing one.
const WALKER_SHARE: f32 = 0.2;
/// How fast an agent's strain rises while it makes under half its way, and falls otherwise, each second.
const STRAIN_RATES: [f32; 2] = [2.0, -0.7];
/// The strain that it bears before it squeezes. Setting off and turning round stay below it.
const PATIENCE: f32 = 0.35;
/// The share of their reach that two agents give up at most.
const MAX_SQUEEZE: f32 = 0.7;

/// An agent, as other agents see it during a tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Body {
    pub(super) point: Vec2,
    pub(super) height: f32,
    pub(super) radius: f32,
    /// How it moved in the last tick.
    pub(super) velocity: Vec2,
    pub(super) heading: Heading,
    pub(super) speed: f32,
    /// How much it has been held up of late, from 0 to 1.
    pub(super) strain: f32,
    /// A hash of its goal.
    pub(super) group: u32,
    pub(super) has_arrived: bool,
    pub(super) priority: u8,
    pub(super) is_solid: bool,
}

impl Body {
    #[inline]
    fn is_standing(&self) -> bool {
        self.heading.velocity == Vec2::ZERO
    }

    #[inline]
    pub(super) fn squeeze(&self) -> f32 {
        (self.strain - PATIENCE).max(0.0) * (1.0 - PATIENCE).recip()
    }

    /// How far apart two bodies keep. Equals that hold each other up make themselves thin, so that a jam clears.
    #[inline]
    fn reach(&self, other: &Self) -> f32 {
        let squeeze = if self.priority == other.priority { self.squeeze().max(other.squeeze()) } else { 0.0 };
        (self.radius + other.radius) * (1.0 - MAX_SQUEEZE * squeeze)
    }

    /// Its strain after a tick in which it moved by `step`.
    #[inline]
    pub(super) fn strain_after(&self, step: Vec2, seconds: f32) -> f32 {
        let wanted = self.heading.velocity;
        let is_held_up = step.dot(wanted) < 0.5 * wanted.length_squared() * seconds;
        saturate(self.strain + seconds * STRAIN_RATES[usize::from(!is_held_up)])
    }

    /// How much of making way for each other falls to this body.
    #[inline]
    fn share(&self, other: &Self) -> f32 {
        let give = |body: &Self| if body.is_standing() { 1.0 - WALKER_SHARE } else { WALKER_SHARE };
        match self.priority.cmp(&other.priority) {
            std::cmp::Ordering::Less => 1.0,
            std::cmp::Ordering::Greater => 0.0,
            std::cmp::Ordering::Equal => give(self) / (give(self) + give(other)),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Near {
    bodies: [u32; NEIGHBOURS],
    count: u32,
}

/// Two bodies that may overlap by the end of the tick.
struct Contact {
    bodies: [u32; 2],
    reach: f32,
    /// The first body's share.
    share: f32,
}

#[derive(Default)]
pub(super) struct Avoidance {
    /// Each solid body's square, as its row above its column, above the body's index.
    order: Vec<u64>,
    /// The points and heights of the bodies, in that order.
    places: Vec<(Vec2, f32)>,
    near: Vec<Near>,
    contacts: Vec<Contact>,
}

impl Avoidance {
    /// Finds the nearest others that are on the same floor.
    pub(super) fn find_neighbours(&mut self, bodies: &[Body], agent_height: f32) {
        const SQUARES: u32 = (1 << 16) - 3;
        const ROW: u64 = 1 << 16;
        let solid = || bodies.iter().enumerate().filter(|(_, body)| body.is_solid);
        let sight = SIGHT * solid().fold(0.0, |most, (_, body)| body.radius.max(most));
        let square = |point: Vec2| (point / sight).as_uvec2().min(glam::UVec2::splat(SQUARES)) + 1;
        self.order.clear();
        self.order.extend(
            solid().map(|(index, body)| (square(body.point), index)).map(|(square, index)| {
                (u64::from(square.y) * ROW + u64::from(square.x)) << 32 | index as u64
            }),
        );
        self.order.sort_unstable();
        self.places.clear();
        self.places.extend(
            self.order.iter().map(|&key| &bodies[key as u32 as usize]).map(|body| (body.point, body.height)),
        );
        self.near.clear();
        self.near.resize(bodies.len(), Near::default());

        // The bodies of three squares in a row are consecutive, and each such range only moves forwards.
        let mut rows = [0..0, 0..0, 0..0];
        for (rank, (&key, &(point, height))) in self.order.iter().zip(&self.places).enumerate() {
            let mut nearest = [u64::MAX; NEIGHBOURS];
            let mut limit = sight * sight;
            for (row, offset) in rows.iter_mut().zip([ROW, 0, 2 * ROW]) {
                let first = (key >> 32) + offset - ROW - 1;
                let skip = |index: &mut usize, square| {
                    *index += self.order[*index..].iter().take_while(|&&key| key >> 32 < square).count()
                };
                skip(&mut row.start, first);
                skip(&mut row.end, first + 3);
                for (other, &(other_point, other_height)) in row.clone().zip(&self.places[row.clone()]) {
                    let squared = other_point.distance_squared(point);
                    if (squared < limit) & ((other_height - height).abs() < agent_height) & (other != rank) {
                        let mut entry = u64::from(squared.to_bits()) << 32 | other as u64;
                        for held in &mut nearest {
                            (*held, entry) = (entry.min(*held), entry.max(*held));
                        }
                        limit = limit.min(f32::from_bits((nearest[NEIGHBOURS - 1] >> 32) as u32));
                    }
                }
            }
            let near = &mut self.near[key as u32 as usize];
            for entry in nearest.into_iter().take_while(|&entry| entry != u64::MAX) {
                near.bodies[near.count as usize] = self.order[entry as u32 as usize] as u32;
                near.count += 1;
            }
        }
    }

    #[inline]
    pub(super) fn neighbours(&self, body: usize) -> &[u32] {
        &self.near[body].bodies[..self.near[body].count as usize]
    }

    /// The velocity with which a body gets on and passes its neighbours. `is_open` says whether it could walk straight to a
    /// point.
    pub(super) fn steer(&self, bodies: &[Body], index: usize, is_open: impl Fn(Vec2) -> bool) -> Vec2 {
        let (body, neighbours) = (&bodies[index], self.neighbours(index));
        let (mut wanted, speed) = (body.heading.velocity, length(body.heading.velocity));
        if speed == 0.0 || neighbours.is_empty() {
            return wanted;
        }
        // In company, agents keep right at corners, so that two streams do not make for one point.
        let crowding = neighbours.len() as f32 / NEIGHBOURS as f32;
        let berth = crowding * body.radius * body.heading.side.max(0.0);
        wanted = limited(wanted - wanted.perp() * (berth / body.heading.distance).min(0.8), speed);

        let (ahead, mut swerve) = (wanted / speed, 0.0f32);
        for other in neighbours.iter().map(|&other| &bodies[other as usize]) {
            let (offset, closing) = (other.point - body.point, wanted - other.velocity);
            let (reach, approach) = (body.reach(other), offset.dot(closing));
            if approach <= 0.0 || offset.dot(ahead) <= 0.0 {
                continue;
            }
            // Going round one that is at or past the goal, or has arrived there, would only circle the goal.
            let to_goal = body.heading.velocity * (body.heading.distance / speed);
            let is_at_goal =
                offset.dot(ahead) > body.heading.distance || offset.distance_squared(to_goal) < reach * reach;
            if body.heading.side == 0.0 && is_at_goal || other.has_arrived && other.group == body.group {
                continue;
            }
            let closing_speed = length(closing);
            // How far to the left the other would pass.
            let miss = closing.perp_dot(offset) / closing_speed;
            if miss.abs() >= reach {
                continue;
            }
            let seconds =
                ((approach / closing_speed - (reach * reach - miss * miss).sqrt()) / closing_speed).max(0.0);
            let urgency =
                (1.0 - seconds / HORIZON).max(0.0) * if other.priority < body.priority { 0.25 } else { 1.0 };
            let is_oncoming = other.heading.velocity.dot(ahead) < 0.0;
            let mut side = ahead.perp_dot(offset) + if is_oncoming { HANDEDNESS * reach } else { 0.0 };
            let mut depth = 1.0 - miss.abs() / reach;
            // A wall may leave no room on the nearer side of one that stands.
            let aside = ahead.perp() * reach.copysign(side);
            if urgency > 0.0
                && other.is_standing()
                && !is_open(other.point - aside)
                && is_open(other.point + aside)
            {
                (side, depth) = (-side, 1.0);
            }
            swerve -= urgency * depth.sqrt().copysign(side);
        }
        // One that squeezes through goes straight.
        let swerve = (1.0 - body.squeeze()) * swerve.clamp(-1.5, 1.5);
        limited(ahead + ahead.perp() * swerve, 1.0) * speed
    }

    /// Lists the pairs that could touch after `seconds`.
    pub(super) fn find_contacts(&mut self, bodies: &[Body], seconds: f32) {
        let mut contacts = std::mem::take(&mut self.contacts);
        contacts.clear();
        for (index, body) in (0..).zip(bodies) {
            for &other_index in self.neighbours(index as usize) {
                let other = &bodies[other_index as usize];
                let reach = body.reach(other);
                let watched = 1.1 * reach + (body.speed + other.speed) * seconds;
                if body.point.distance_squared(other.point) < watched * watched
                    && (index < other_index || !self.neighbours(other_index as usize).contains(&index))
                {
                    contacts.push(Contact { bodies: [index, other_index], reach, share: body.share(other) });
                }
            }
        }
        self.contacts = contacts;
    }

    /// Pushes overlapping pairs apart, one pair after another.
    pub(super) fn separate(&self, points: &mut [Vec2]) {
        for &Contact { bodies: [a, b], reach, share } in &self.contacts {
            let offset = points[b as usize] - points[a as usize];
            let squared = offset.length_squared();
            // A slight overlap is left alone, so that a crowd comes to rest.
            if squared < 0.998 * reach * reach {
                let apart = squared.sqrt();
                let push = if apart > 1e-3 * reach {
                    offset * ((reach - apart) / apart)
                } else {
                    any_direction(a, b) * (0.5 * reach)
                };
                points[a as usize] -= push * share;
                points[b as usize] += push * (1.0 - share);
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        bytes_of(&self.order) + bytes_of(&self.places) + bytes_of(&self.near) + bytes_of(&self.contacts)
    }
}

/// A way to part two bodies that are at one point.
#[cold]
fn any_direction(a: u32, b: u32) -> Vec2 {
    let bits = crate::ecs::random::mix(u64::from(a) << 32 | u64::from(b));
    let direction = Vec2::new(f32::from(bits as i16) + 0.5, f32::from((bits >> 16) as i16) + 0.5);
    direction / length(direction)
}
