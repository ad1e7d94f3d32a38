//! Keeps a client's tick just far enough ahead of the server's for its input to arrive in time.
//!
//! A client stamps each input message with its own time. The server's [`Gauge`] pairs each arrival with the
//! stamp of the message *before* it, because the oldest tick that a message brings came due just after that.
//! So latency, jitter, lost packets and slow frames all show in one figure, and the worst of each period goes
//! back as a [`Report`]. The client's [`Clock`] aims at nearly the worst of recent reports.
//!
//! No report depends on how far ahead the client runs, so there is no feedback loop that could oscillate.

use std::collections::VecDeque;
use std::time::Duration;

use crate::Result;
use crate::ecs::World;
use crate::ecs::world::MAX_TICK;
use crate::error::ensure;
use crate::net::transport::wire::{Reader, put_number};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);

/// How many reports the lead follows. Of every `REPORTS_PER_OUTLIER`, the worst is ignored.
const WINDOW: usize = 64;
const REPORTS_PER_OUTLIER: usize = 24;

/// When this many reports in a row ask for `SHIFT_SECONDS` less, the older ones are out of date.
const SHIFT_REPORTS: usize = 5;
const SHIFT_SECONDS: f64 = 0.12;

/// A longer gap between two messages is an outage, which no sensible lead would cover.
const MAX_GAP_SECONDS: f64 = 0.2;

/// Added to what the reports ask for, so that one lost packet costs no input even on a clean link.
const SAFETY_TICKS: f64 = 1.25;

/// Added to the round trip while there is no report, for the frames of both sides.
const GUESS_SECONDS: f64 = 0.05;

/// A smaller error is left alone, so that frames of one tick keep running exactly one.
const DEAD_BAND_TICKS: f64 = 0.1;
const SETTLING_SECONDS: f64 = 0.15;

/// Beyond these errors the clock jumps. Going back undoes more, so it is the rarer.
const JUMP_FORWARD_SECONDS: f64 = 0.25;
const JUMP_BACK_SECONDS: f64 = 1.0;

/// A tick and a fraction of the next. Ticks outgrow a double, so only differences are floats.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::net) struct Moment {
    /// A [`Clock`] holds moments before tick zero.
    pub tick: i64,
    pub fraction: f64,
}

impl Moment {
    pub fn new(tick: u64, fraction: f64) -> Self {
        Self { tick: tick.cast_signed(), fraction }
    }

    /// Where a world stands.
    pub fn of(world: &World) -> Self {
        Self::new(world.time.tick, world.frame.fraction)
    }

    /// Makes the frame that is starting end here. After a `jump` it runs only the tick that it lands on.
    pub fn end_frame_at(self, world: &mut World, jump: bool) {
        if jump {
            world.set_tick((self.tick - 1).max(0).cast_unsigned());
        }
        let rate = f64::from(world.options.tick_rate);
        // The cap keeps the sum below exact.
        let elapsed = world.frame.elapsed.min(1e6 / rate);
        let ahead = self.since(Self::new(world.time.tick, 0.0)).max(0.0);
        (world.frame.exact_ticks, world.frame.elapsed, world.frame.fraction) =
            (None, elapsed, ahead - elapsed * rate);
    }

    pub fn since(self, earlier: Self) -> f64 {
        self.tick.saturating_sub(earlier.tick) as f64 + (self.fraction - earlier.fraction)
    }

    pub fn plus(self, ticks: f64) -> Self {
        // As in a frame, what is a hair short of a tick counts as that tick.
        let whole = (self.fraction + ticks + 1e-4).floor();
        Self { tick: self.tick.saturating_add(whole as i64), fraction: self.fraction + ticks - whole }
    }
}

/// A client's time in milliseconds, which wraps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp(pub u16);

impl Stamp {
    pub fn at(now: Duration) -> Self {
        Self(now.as_millis() as u16)
    }

    fn seconds_since(self, earlier: Self) -> f64 {
        f64::from(self.0.wrapping_sub(earlier.0).cast_signed()) / 1000.0
    }
}

/// "I am at `server`, and what came due for you at `stamp` may reach me only now."
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Report {
    server: Moment,
    stamp: Stamp,
}

impl Report {
    pub fn write(self, out: &mut Vec<u8>) {
        put_number(out, self.server.tick.cast_unsigned());
        out.push((self.server.fraction * 256.0) as u8);
        out.extend(self.stamp.0.to_le_bytes());
    }

    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let tick = reader.number()?;
        ensure!(tick < MAX_TICK + MAX_TICK / 2, Corrupt, "the server's tick, {tick}, is out of range");
        let server = Moment::new(tick, f64::from(reader.u8()?) / 256.0);
        Ok(Self { server, stamp: Stamp(reader.u16()?) })
    }
}

/// The server's measurement of how late one client's messages come.
#[derive(Debug, Default)]
pub(super) struct Gauge {
    newest: Option<(Stamp, Duration)>,
    worst: Option<Report>,
    next_report: Duration,
}

impl Gauge {
    /// Notes a message, and returns whether it is the newest so far.
    pub fn observe(&mut self, now: Duration, server: Moment, rate: f64, stamp: Stamp) -> bool {
        // After a long silence a stamp may have wrapped, and would look old.
        let previous = self.newest.filter(|(_, arrived)| now - *arrived < Duration::from_secs(1));
        let previous = previous.map_or(stamp, |(previous, _)| previous);
        let gap = stamp.seconds_since(previous);
        if gap < 0.0 {
            return false;
        }
        self.newest = Some((stamp, now));
        let stamp = if gap <= MAX_GAP_SECONDS { previous } else { stamp };
        if self.worst.is_none_or(|worst| server.since(worst.server) > stamp.seconds_since(worst.stamp) * rate)
        {
            self.worst = Some(Report { server, stamp });
        }
        true
    }

    /// The report that is due, if any.
    pub fn report(&mut self, now: Duration, server: Moment, rate: f64) -> Option<Report> {
        let worst = self.worst.take_if(|_| now >= self.next_report)?;
        self.next_report = now + REPORT_INTERVAL;
        let since = (server.since(worst.server) / rate * 1000.0).round() as i16;
        Some(Report { server, stamp: Stamp(worst.stamp.0.wrapping_add_signed(since)) })
    }
}

/// A client's clock. Each moment in it is what some clock would have read when the client's time was zero.
#[derive(Debug)]
pub(in crate::net) struct Clock {
    rate: f64,
    /// What each recent report asks for, oldest first. Until one comes, these are guesses from snapshots.
    wishes: VecDeque<Moment>,
    has_report: bool,
    next_guess: Duration,
    target: Option<Moment>,
    /// By how many ticks the target exceeds the least wish.
    spread: f64,
    server: Option<Moment>,
    is_set: bool,
    pub jumps: u64,
}

impl Clock {
    pub fn new(tick_rate: u32) -> Self {
        Self {
            rate: tick_rate.into(),
            wishes: VecDeque::with_capacity(WINDOW),
            has_report: false,
            next_guess: Duration::ZERO,
            target: None,
            spread: 0.0,
            server: None,
            is_set: false,
            jumps: 0,
        }
    }

    /// Whether the client's ticks are the server's yet.
    pub fn is_set(&self) -> bool {
        self.is_set
    }

    /// For about how many ticks after its own an input can still arrive in time.
    pub fn slack(&self) -> f64 {
        self.spread + SAFETY_TICKS
    }

    /// Where the server is thought to be now.
    pub fn server(&self, now: Duration) -> Option<Moment> {
        Some(self.server?.plus(self.ticks(now)))
    }

    /// Notes that the state of a new tick has arrived.
    pub fn on_snapshot(&mut self, now: Duration, tick: u64, rtt: Duration) {
        if !self.has_report && now >= self.next_guess {
            self.next_guess = now + REPORT_INTERVAL;
            let server = Moment::new(tick, 0.0);
            self.follow_server(now, server, rtt);
            self.wish(server, self.ticks(rtt) + GUESS_SECONDS * self.rate + 1.0 - self.ticks(now));
        }
    }

    pub(super) fn on_report(&mut self, now: Duration, report: Report, rtt: Duration) {
        if !std::mem::replace(&mut self.has_report, true) {
            // The guess stands in for the reports that have yet to show the link's jitter.
            self.wishes.drain(..self.wishes.len().saturating_sub(1));
        }
        self.follow_server(now, report.server, rtt);
        let age = Stamp::at(now).seconds_since(report.stamp);
        self.wish(report.server, age * self.rate - self.ticks(now));
    }

    /// Where a client that stands at `from` should be after a frame of `elapsed` seconds, which ends `now`.
    pub fn advance(
        &mut self,
        now: Duration,
        from: Moment,
        elapsed: f64,
        max_catch_up: u32,
    ) -> Option<Moment> {
        let target = self.target?.plus(self.ticks(now) + SAFETY_TICKS);
        let step = elapsed * self.rate;
        let error = target.since(from) - step;
        let tolerated = -JUMP_BACK_SECONDS * self.rate - 2.0..JUMP_FORWARD_SECONDS * self.rate + 2.0;
        // The input of the ticks that a stall has passed over is too late already.
        let has_stalled = elapsed > MAX_GAP_SECONDS && step > f64::from(max_catch_up);
        if !std::mem::replace(&mut self.is_set, true) || has_stalled || !tolerated.contains(&error) {
            self.jumps += 1;
            return Some(target);
        }
        // Being behind loses input, and being ahead only delays it.
        let slowing = if error < -JUMP_FORWARD_SECONDS * self.rate { 0.5 } else { 0.05 };
        let correction = (error * (elapsed / SETTLING_SECONDS).min(1.0)).clamp(-slowing * step, 0.5 * step);
        Some(from.plus(if error.abs() < DEAD_BAND_TICKS { step } else { step + correction }))
    }

    fn ticks(&self, time: Duration) -> f64 {
        time.as_secs_f64() * self.rate
    }

    fn follow_server(&mut self, now: Duration, sent: Moment, rtt: Duration) {
        let seen = sent.plus(self.ticks(rtt) / 2.0 - self.ticks(now));
        let known = self.server.filter(|&known| seen.since(known).abs() < JUMP_FORWARD_SECONDS * self.rate);
        self.server = Some(known.map_or(seen, |known| known.plus(seen.since(known) / 8.0)));
    }

    fn wish(&mut self, server: Moment, ticks: f64) {
        let newest = server.plus(ticks);
        if self.wishes.len() == WINDOW {
            self.wishes.pop_front();
        }
        self.wishes.push_back(newest);
        if let Some(target) = self.target {
            let is_far_less = |wish: &&Moment| target.since(**wish) > SHIFT_SECONDS * self.rate + 1.0;
            if self.wishes.iter().rev().take_while(is_far_less).count() >= SHIFT_REPORTS {
                self.wishes.drain(..self.wishes.len() - SHIFT_REPORTS);
            }
        }
        let sorted = &mut [0.0; WINDOW][..self.wishes.len()];
        sorted.iter_mut().zip(&self.wishes).for_each(|(ticks, wish)| *ticks = wish.since(newest));
        sorted.sort_unstable_by(f64::total_cmp);
        let chosen = sorted[sorted.len() - 1 - sorted.len() / REPORTS_PER_OUTLIER];
        (self.target, self.spread) = (Some(newest.plus(chosen)), chosen - sorted[0]);
    }
}
