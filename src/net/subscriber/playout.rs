//! Decides which moment of the server's past a client shows, and finds the poses of that moment.
//!
//! Each time that a newer snapshot arrives, the one before it is as far as the view could have got without running
//! dry. The view trails nearly the worst of those moments, so it adapts to latency, jitter, loss and the send rate.

use std::collections::VecDeque;
use std::time::Duration;

use super::{KEPT, Track, Tracks};
use crate::ecs::{ComponentId, Entity, World};
use crate::net::DisplayPose;
use crate::net::exchange::Moment;
use crate::net::protocol::{number_of, tick_of};
use crate::schema::{Quat, Vec3};
use crate::snapshot::{Layout, Member, Row, Schema, Spot};

/// How many arrivals the delay follows. Of every `ARRIVALS_PER_OUTLIER`, the worst is ignored.
const WINDOW: usize = 128;
const ARRIVALS_PER_OUTLIER: usize = 50;
/// A longer wait for a snapshot is an outage, which no sensible delay would cover.
const MAX_GAP_SECONDS: f64 = 0.25;
const SAFETY_TICKS: f64 = 0.25;
/// The view runs at most this much faster or slower than time, unless it is more than `JUMP_SECONDS` out.
const MAX_SLEW: f64 = 0.1;
const JUMP_SECONDS: f64 = 0.5;

/// The members of one replicator that make up a pose.
#[derive(Debug, Clone, Copy)]
struct Parts {
    position: Option<usize>,
    rotation: Option<usize>,
    teleport: Option<usize>,
}

#[derive(Debug)]
pub(in crate::net) struct Playout {
    rate: f64,
    pub send_interval: u32,
    extra_delay: f64,
    /// Each is what a view that just held out would have read when the client's time was zero.
    limits: VecDeque<Moment>,
    /// The newest tick, and when it came.
    newest: Option<(u64, Duration)>,
    target: Option<Moment>,
    /// The moment that is shown.
    pub view: Option<Moment>,
    /// By replicator.
    parts: Vec<Parts>,
    /// The tracks that have had a row within the kept snapshots.
    moving: Vec<Spot>,
    /// The server's poses, while the entities hold others.
    put_aside: Vec<(Entity, DisplayPose)>,
}

impl Playout {
    pub fn new(schema: &Schema, tick_rate: u32, extra_delay: Duration) -> Self {
        let parts = schema.layouts.iter().map(|layout| {
            let find = |component| {
                layout.members.iter().position(|member| member.component == component && !member.is_hosted())
            };
            Parts {
                position: find(ComponentId::POSITION),
                rotation: find(ComponentId::ROTATION),
                teleport: find(ComponentId::TELEPORT),
            }
        });
        Self {
            rate: tick_rate.into(),
            send_interval: 1,
            extra_delay: extra_delay.as_secs_f64() * f64::from(tick_rate),
            limits: VecDeque::with_capacity(WINDOW),
            newest: None,
            target: None,
            view: None,
            parts: parts.collect(),
            moving: Vec::new(),
            put_aside: Vec::new(),
        }
    }

    /// Whether the poses of a replicator's remote entities come from here.
    pub fn shows(&self, replicator: u32) -> bool {
        let parts = self.parts[replicator as usize];
        parts.position.is_some() || parts.rotation.is_some()
    }

    /// Moves the view on by a frame of `elapsed` seconds. `newest` is the newest tick that has arrived.
    pub fn advance(&mut self, now: Duration, elapsed: f64, newest: u64) {
        let ticks_so_far = now.as_secs_f64() * self.rate;
        if self.newest.is_none_or(|(known, _)| newest > known) {
            let interval = f64::from(self.send_interval);
            let patience = MAX_GAP_SECONDS + interval / self.rate;
            let last = self
                .newest
                .replace((newest, now))
                .filter(|(_, came)| (now - *came).as_secs_f64() <= patience);
            let limit = last.map_or(Moment::new(newest, -interval), |(tick, _)| Moment::new(tick, 0.0));
            // The view ran dry only if the frame before this one needed more.
            self.note(limit.plus((elapsed * self.rate).min(interval) / 2.0 - ticks_so_far));
        }
        let Some(target) =
            self.target.map(|target| target.plus(ticks_so_far - SAFETY_TICKS - self.extra_delay))
        else {
            return;
        };
        let step = elapsed * self.rate;
        let error = self.view.map(|view| (view, target.since(view) - step));
        let view = match error.filter(|(_, error)| error.abs() < JUMP_SECONDS * self.rate + 2.0) {
            Some((view, error)) => view.plus(step + error.clamp(-MAX_SLEW * step, MAX_SLEW * step)),
            None => target,
        };
        self.view = Some(view);
    }

    fn note(&mut self, limit: Moment) {
        // After the latency or the server's clock has jumped, what came before says nothing.
        if self.limits.back().is_some_and(|&last| {
            limit.since(last).abs() > JUMP_SECONDS * self.rate + f64::from(self.send_interval)
        }) {
            self.limits.clear();
        }
        if self.limits.len() == WINDOW {
            self.limits.pop_front();
        }
        self.limits.push_back(limit);
        let sorted = &mut [0.0; WINDOW][..self.limits.len()];
        sorted.iter_mut().zip(&self.limits).for_each(|(ticks, other)| *ticks = other.since(limit));
        let outliers = sorted.len() / ARRIVALS_PER_OUTLIER;
        self.target = Some(limit.plus(*sorted.select_nth_unstable_by(outliers, f64::total_cmp).1));
    }

    /// The view, held back to what has arrived.
    pub fn shown(&self) -> Option<Moment> {
        let newest = self.newest.map(|(tick, _)| Moment::new(tick, 0.0));
        self.view.map(|view| newest.filter(|&newest| view.since(newest) > 0.0).unwrap_or(view))
    }

    pub fn follow(&mut self, tracks: &mut Tracks, written: &[Spot]) {
        for &spot in written {
            if self.shows(spot.replicator) && !std::mem::replace(&mut tracks[spot].is_moving, true) {
                self.moving.push(spot);
            }
        }
    }

    /// Sets the [`DisplayPose`] of the remote entities that may have moved.
    pub fn show(&mut self, world: &mut World, schema: &Schema, tracks: &mut Tracks) {
        let Some(view) = self.view else { return };
        let oldest = number_of(view.tick.max(0).cast_unsigned(), self.send_interval) - KEPT;
        let mut moving = std::mem::take(&mut self.moving);
        moving.retain(|&spot| {
            let track = &mut tracks[spot];
            if let Some(pose) = self.pose(world, schema, (spot, track), view) {
                world.settle(track.entity, ComponentId::DISPLAY_POSE, Some(pose));
            }
            track.is_moving = track.newest().0 >= oldest;
            track.is_moving
        });
        self.moving = moving;
    }

    /// Moves the remote entities to where they were shown at `view`, until [`Self::put_back`].
    pub fn stage(&mut self, world: &mut World, schema: &Schema, tracks: &Tracks, view: Moment) {
        let is_first = self.put_aside.is_empty();
        for &spot in &self.moving {
            let track = &tracks[spot];
            if let Some(pose) = self.pose(world, schema, (spot, track), view) {
                self.put_aside.extend(is_first.then(|| (track.entity, DisplayPose::of(world, track.entity))));
                pose.place(world, track.entity);
            }
        }
    }

    pub fn put_back(&mut self, world: &mut World) {
        self.put_aside.drain(..).for_each(|(entity, pose)| pose.place(world, entity));
    }

    /// `None` unless the track has a remote entity.
    #[inline]
    fn pose(
        &self,
        world: &World,
        schema: &Schema,
        (spot, track): (Spot, &Track),
        view: Moment,
    ) -> Option<DisplayPose> {
        if track.id == 0 || track.is_predicted {
            return None;
        }
        let (layout, parts) =
            (&schema.layouts[spot.replicator as usize], self.parts[spot.replicator as usize]);
        let mut number = number_of(view.tick.max(0).cast_unsigned(), self.send_interval);
        let (from, to) = loop {
            match track.around(number) {
                [Some(from), to] if Row(from.1).id() == track.id => break (from, to),
                // The entity came after the view, and waits at its first pose.
                [_, next] => number = next?.0,
            }
        };
        let continues = |to: &(u64, &[u32])| {
            let count = |row: &[u32]| parts.teleport.map(|member| row[layout.members[member].words.start]);
            Row(to.1).id() == track.id && count(from.1) == count(to.1)
        };
        let mut pose = DisplayPose::of(world, track.entity);
        read_pose(layout, parts, from.1, &mut pose);
        let Some(to) = to.filter(continues) else { return Some(pose.blend(pose, 0.0)) };
        let mut next = pose;
        read_pose(layout, parts, to.1, &mut next);
        let (start, end) = (tick_of(from.0, self.send_interval), tick_of(to.0, self.send_interval));
        // A row that follows a long rest without saying so is approached only at the end.
        let length = ((end - start) as f64).min(self.rate.max(self.send_interval.into()));
        Some(pose.blend(next, (1.0 + view.since(Moment::new(end, 0.0)) / length).clamp(0.0, 1.0) as f32))
    }
}

#[inline]
fn read_pose(layout: &Layout, parts: Parts, row: &[u32], pose: &mut DisplayPose) {
    let held = |part: Option<usize>| {
        part.map(|index| &layout.members[index]).filter(|member| member.state(row).held)
    };
    let read =
        |member: &Member, value: &mut [u8]| member.unpack(&row[member.words.clone()], value, &mut |_| 0);
    held(parts.position).inspect(|member| read(member, bytemuck::bytes_of_mut::<Vec3>(&mut pose.position)));
    held(parts.rotation).inspect(|member| read(member, bytemuck::bytes_of_mut::<Quat>(&mut pose.rotation)));
}
