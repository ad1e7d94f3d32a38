//! One waking of one brain: a walk from the root down its running nodes.
//!
//! A walk that finds nothing new changes nothing, so a wake needs no reason. Each node that waits names its tick again
//! on every walk, which is why an aborted node leaves no timer behind. A node that needs an answer of the host's stays
//! `Running`, and the answer wakes the brain in the same tick.

mod casting;
mod leaves;
mod questions;
mod utility;
#[cfg(feature = "nav")]
mod walking;

use super::assets::ParallelRule;
use super::blackboard::KeyValue;
use super::brains::Brains;
use super::memory::{self, Abort, LAST_ABORT, PROGRAM, ROOT, Reason};
use super::program::{Gate, KeyIndex, Library, Node, NodeIndex, Op, Operand, Program};
use crate::ecs::{Entity, RandomStream, World};

/// How many times the loops of one walk may go round.
const MAX_LAPS: u32 = 256;
/// Keeps the draws of brains apart from those of systems, which use low channels.
const CHANNELS: u32 = 0xA100_0000;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Success,
    Failure,
    Running,
}

impl From<bool> for Status {
    fn from(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }
}

pub(super) struct Run<'a> {
    world: &'a mut World,
    brains: &'a mut Brains,
    library: &'a Library,
    program: &'a Program,
    entity: Entity,
    words: &'a mut [u64],
    now: u64,
    /// The earliest tick that a node waits for.
    alarm: Option<u64>,
    laps_left: u32,
    /// How many nodes of this walk wait for the host to answer.
    unanswered: i32,
    /// The target that is being scored, and the key that stands for it.
    candidate: Option<(KeyIndex, Entity)>,
}

impl<'a> Run<'a> {
    pub fn new(
        world: &'a mut World,
        brains: &'a mut Brains,
        library: &'a Library,
        program: &'a Program,
        entity: Entity,
        words: &'a mut [u64],
    ) -> Self {
        let now = world.time.tick;
        Self {
            world,
            brains,
            library,
            program,
            entity,
            words,
            now,
            alarm: None,
            laps_left: MAX_LAPS,
            unanswered: 0,
            candidate: None,
        }
    }

    /// The tick at which the brain must wake, or zero.
    pub fn alarm(&self) -> u64 {
        self.alarm.unwrap_or(0) & !memory::AWAKE
    }

    pub fn think(&mut self) {
        if memory::is_running(self.words) && self.run(0, false) == Status::Running {
            return;
        }
        self.words[ROOT] &= !1;
        if self.words[ROOT] >> 1 != self.now {
            self.words[ROOT] = self.now << 1 | u64::from(self.run(0, true) == Status::Running);
        }
        if !memory::is_running(self.words) {
            self.sleep_until(self.now + 1);
        }
    }

    pub fn stop_all(&mut self) {
        if memory::is_running(self.words) {
            self.stop(0);
            self.words[ROOT] &= !1;
        }
    }

    fn sleep_until(&mut self, tick: u64) -> Status {
        self.alarm = Some(self.alarm.map_or(tick, |alarm| alarm.min(tick)));
        Status::Running
    }

    /// The nearest number of ticks, and at least 1 for any time at all.
    fn ticks(&self, seconds: f64) -> u64 {
        let ticks = libm::round(seconds * f64::from(self.world.time.tick_rate)) as u32;
        u64::from(ticks).max((seconds > 0.0).into())
    }

    fn deadline(&self, seconds: Operand) -> u64 {
        self.now + self.ticks(self.value(seconds).number())
    }

    /// The next tick of a recurring task. Entities take turns, so that a crowd's work is spread over the interval.
    fn next_beat(&self, interval: f32) -> u64 {
        let ticks = self.ticks(interval.into()).max(1);
        self.now + ticks - (self.now + u64::from(self.entity.index())) % ticks
    }

    fn next_serial(&mut self) -> u32 {
        self.words[PROGRAM] = self.words[PROGRAM].wrapping_add(1 << 32);
        (self.words[PROGRAM] >> 32) as u32
    }

    fn dice(&mut self) -> RandomStream {
        let serial = self.next_serial();
        self.world.random(self.entity, CHANNELS | serial & 0xFF_FFFF)
    }

    /// The place of one weight, by chance in proportion to it. At least one is above zero.
    fn pick(&mut self, weights: impl Iterator<Item = f32> + Clone) -> usize {
        let mut rest = self.dice().next_f32() * weights.clone().sum::<f32>();
        let mut picked = 0;
        for (place, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
            if rest >= 0.0 {
                picked = place;
            }
            rest -= weight;
        }
        picked
    }

    #[inline]
    fn value(&self, operand: Operand) -> KeyValue {
        match (operand, self.candidate) {
            (Operand::Constant(value), _) => value,
            (Operand::Itself, _) => self.entity.into(),
            (Operand::Key(key), Some((stand_in, target))) if key == stand_in => target.into(),
            (Operand::Key(key), _) => self.brains.read_key(self.world, self.entity, &self.program.keys[key]),
        }
    }

    fn write(&mut self, key: KeyIndex, value: KeyValue) -> Status {
        let key = &self.program.keys[key];
        self.brains.write_key(self.world, self.library, self.entity, key, value).is_ok().into()
    }

    /// Starts a node, or goes on with one that is running.
    fn run(&mut self, index: NodeIndex, starts: bool) -> Status {
        let node = self.program.node(index);
        let (state, child) = (node.state, node.children.first().copied().unwrap_or(0));
        match &node.op {
            Op::Sequence => self.sequence(node, starts),
            Op::Selector { watched } => self.selector(node, watched, starts),
            Op::Parallel(rule) => self.parallel(index, *rule, starts),
            Op::Random(weights) => {
                if starts {
                    self.words[state] = self.pick(weights.iter().copied()) as u64;
                }
                node.children
                    .get(self.words[state] as usize)
                    .map_or(Status::Failure, |&it| self.run(it, starts))
            }
            Op::Utility(utility) => self.utility(index, utility, starts),
            Op::Condition(gate) => self.condition(index, gate, starts),
            Op::Invert | Op::Try => match (self.run(child, starts), &node.op) {
                (Status::Failure, _) => Status::Success,
                (Status::Success, Op::Invert) => Status::Failure,
                (status, _) => status,
            },
            Op::Loop { times, after_success } => self.repeat(index, *times, (*after_success).into(), starts),
            Op::Cooldown { kept, .. } if starts && self.now < self.words[self.program.kept + kept] => {
                Status::Failure
            }
            Op::Cooldown { .. } | Op::Subtree => {
                let status = self.run(child, starts);
                if status != Status::Running {
                    self.leave(index);
                }
                status
            }
            Op::TimeLimit(seconds) => {
                if starts {
                    self.words[state] = self.deadline(*seconds).max(self.now + 1);
                } else if self.now >= self.words[state] {
                    self.abort(child, Reason::TimeLimit, index);
                    return Status::Failure;
                }
                match self.run(child, starts) {
                    Status::Running => self.sleep_until(self.words[state]),
                    status => status,
                }
            }
            Op::Service { interval } => self.service(node, *interval, starts),
            _ => self.leaf(index, starts),
        }
    }

    fn sequence(&mut self, node: &Node, mut starts: bool) -> Status {
        let first = if starts { 0 } else { self.words[node.state] as usize };
        for (place, &child) in node.children.iter().enumerate().skip(first) {
            self.words[node.state] = place as u64;
            match self.run(child, starts) {
                Status::Success => starts = true,
                status => return status,
            }
        }
        Status::Success
    }

    fn selector(&mut self, node: &Node, watched: &[usize], mut starts: bool) -> Status {
        let word = if starts { 0 } else { self.words[node.state] };
        let (mut first, mut open) = (word as u16 as usize, word >> 16);
        let Some(&running) = node.children.get(first) else { return Status::Failure };
        for (bit, &place) in watched.iter().enumerate() {
            if place >= first {
                break;
            }
            let Some(is_open) = self.is_open(node.children[place]) else {
                self.words[node.state] = open << 16 | first as u64;
                return Status::Running;
            };
            let was_open = open >> bit & 1 != 0;
            open = open & !(1 << bit) | u64::from(is_open) << bit;
            if is_open && !was_open {
                self.abort(running, Reason::HigherPriority, node.children[place]);
                (first, starts) = (place, true);
            }
        }
        for (place, &child) in node.children.iter().enumerate().skip(first) {
            self.words[node.state] = open << 16 | place as u64;
            match self.run(child, starts) {
                Status::Failure => starts = true,
                status => return status,
            }
            // Only a change interrupts, so a branch that fails behind open gates is not tried without end.
            if let Ok(bit) = watched.binary_search(&place) {
                open = open & !(1 << bit) | u64::from(self.is_open(child).unwrap_or(true)) << bit;
            }
        }
        Status::Failure
    }

    /// Whether all the gates at the top of a branch are open. The brain wakes when that may have changed.
    fn is_open(&mut self, branch: NodeIndex) -> Option<bool> {
        for index in self.program.gates(branch) {
            let is_open = match &self.program.node(index).op {
                Op::Condition(gate) => self.watch(gate)?,
                Op::Cooldown { kept, .. } => {
                    let ready = self.words[self.program.kept + kept];
                    if self.now < ready {
                        self.sleep_until(ready);
                    }
                    self.now >= ready
                }
                _ => true,
            };
            if !is_open {
                return Some(false);
            }
        }
        Some(true)
    }

    fn watch(&mut self, gate: &Gate) -> Option<bool> {
        if let Some(interval) = gate.interval {
            self.sleep_until(self.next_beat(interval));
        }
        self.holds(&gate.test)
    }

    fn condition(&mut self, index: NodeIndex, gate: &Gate, starts: bool) -> Status {
        let node = self.program.node(index);
        let starts = starts || gate.asks_host && self.words[node.state] != 0;
        let holds = match (gate.aborts_itself, starts) {
            (true, _) => self.watch(gate),
            (false, true) => self.holds(&gate.test),
            (false, false) => Some(true),
        };
        if gate.asks_host {
            self.words[node.state] = (starts && holds.is_none()).into();
        }
        match (holds, node.children.first()) {
            (None, _) => Status::Running,
            (Some(true), Some(&child)) => self.run(child, starts),
            (Some(false), Some(&child)) if !starts => {
                self.abort(child, Reason::ConditionFailed, index);
                Status::Failure
            }
            (Some(holds), _) => holds.into(),
        }
    }

    fn parallel(&mut self, index: NodeIndex, rule: ParallelRule, starts: bool) -> Status {
        let node = self.program.node(index);
        let mut running = if starts { 0 } else { self.words[node.state] };
        for (place, &child) in node.children.iter().enumerate() {
            if !starts && running >> place & 1 == 0 {
                continue;
            }
            let status = self.run(child, starts);
            running = running & !(1 << place) | u64::from(status == Status::Running) << place;
            match (status, rule) {
                (Status::Running, _)
                | (Status::Success, ParallelRule::All)
                | (Status::Failure, ParallelRule::Any) => {}
                _ => {
                    self.words[node.state] = running;
                    for other in self.program.running_children(index, self.words) {
                        self.abort(other, Reason::ParallelEnded, index);
                    }
                    return status;
                }
            }
        }
        self.words[node.state] = running;
        if running == 0 { (rule == ParallelRule::All).into() } else { Status::Running }
    }

    fn repeat(&mut self, index: NodeIndex, times: u32, again: Status, mut starts: bool) -> Status {
        let node = self.program.node(index);
        let (laps, pause) = (node.state, node.state + 1);
        if starts {
            (self.words[laps], self.words[pause]) = (0, 0);
        } else if self.now < self.words[pause] {
            return self.sleep_until(self.words[pause]);
        }
        starts |= std::mem::take(&mut self.words[pause]) != 0;
        loop {
            let status = self.run(node.children[0], starts);
            if status != again {
                return status;
            }
            self.words[laps] = self.words[laps].saturating_add(1);
            if self.words[laps] == u64::from(times) {
                return status;
            }
            let Some(left) = self.laps_left.checked_sub(1) else {
                self.note(index, Reason::Runaway, index);
                self.brains.count_runaway(self.program, index, self.entity);
                self.words[pause] = self.now + 1;
                return self.sleep_until(self.now + 1);
            };
            (self.laps_left, starts) = (left, true);
        }
    }

    fn service(&mut self, node: &Node, interval: f32, starts: bool) -> Status {
        let (due, task) = (node.state, node.children[1]);
        let (unanswered, opening) = (self.unanswered, self.now << 2 | Op::OPENING);
        let before = if starts { opening } else { self.words[due + 1] };
        let mut is_busy = !starts && before != 0 && self.run(task, false) == Status::Running;
        if starts || self.now >= self.words[due] {
            self.words[due] = self.next_beat(interval);
            is_busy = is_busy || self.run(task, true) == Status::Running;
        }
        // The owner sees what the first run writes, even if that takes the host's answers.
        if before == opening && is_busy && self.unanswered > unanswered {
            self.words[due + 1] = opening;
            self.brains.wake(self.world, self.entity);
            return Status::Running;
        }
        self.words[due + 1] = is_busy.into();
        let status = self.run(node.children[0], before & Op::OPENING != 0);
        if status == Status::Running {
            self.sleep_until(self.words[due]);
        } else if is_busy {
            self.stop(task);
        }
        status
    }

    fn note(&mut self, victim: NodeIndex, reason: Reason, cause: NodeIndex) {
        self.words[LAST_ABORT] = Abort { reason, victim, cause, tick: self.now }.word();
    }

    fn abort(&mut self, victim: NodeIndex, reason: Reason, cause: NodeIndex) {
        self.brains.stats.aborts += 1;
        self.note(victim, reason, cause);
        self.stop(victim);
    }

    /// Ends a running node, after those under it.
    fn stop(&mut self, index: NodeIndex) {
        for child in self.program.running_children(index, self.words) {
            self.stop(child);
        }
        self.leave(index);
    }

    /// What a node does however it ends.
    fn leave(&mut self, index: NodeIndex) {
        let node = self.program.node(index);
        match &node.op {
            Op::Cooldown { seconds, kept, .. } => {
                self.words[self.program.kept + kept] = self.deadline(*seconds)
            }
            Op::Utility(utility) => self.leave_option(node, utility),
            Op::UseAbility { usage, cancels } => self.stop_casting(usage, *cancels),
            Op::Host(hosted) => self.abort_action(index, *hosted),
            #[cfg(feature = "nav")]
            Op::Walk(_) => self.stop_walking(node),
            _ => {}
        }
    }
}
