//! The send rate, and the allowance that follows from it.
//!
//! Random loss, as on a radio link, says nothing about capacity. So the signal is delay: a link is congested
//! when even the quickest round trip of a period takes clearly longer than the quickest of late. Loss counts
//! only when it takes most packets.

use std::time::Duration;

use super::rtt::Rtt;
use crate::net::transport::Limits;
use crate::net::transport::config::MIN_RATE;

const MIN_PERIOD: Duration = Duration::from_millis(100);
const MIN_SAMPLES: u32 = 4;
const TOLERATED_QUEUE: Duration = Duration::from_millis(40);
const BASE_RTT_LIFETIME: Duration = Duration::from_secs(30);

/// Unused allowance is kept for this many seconds, which covers a frame at 10 Hz.
const BURST_SECONDS: f64 = 0.1;

/// When this many back-offs in a row shorten no delay, the route has become longer and there is no queue.
const FUTILE_BACK_OFFS: u32 = 5;

/// Bytes that accrue at a rate, up to a capacity. The balance may go below zero.
pub struct Bucket {
    pub balance: f64,
    filled: Duration,
}

impl Bucket {
    pub fn new(balance: f64, now: Duration) -> Self {
        Self { balance, filled: now }
    }

    pub fn fill(&mut self, now: Duration, rate: f64, capacity: f64) {
        self.balance = (self.balance + rate * (now - self.filled).as_secs_f64()).min(capacity);
        self.filled = now;
    }
}

/// What was measured since the rate was last judged.
#[derive(Default)]
struct Period {
    start: Duration,
    quickest: Option<Duration>,
    samples: u32,
    sent_bytes: usize,
    acked_bytes: usize,
    acked: u32,
    lost: u32,
}

/// A stretch of congested periods.
struct Episode {
    rate_before: f64,
    quickest: Duration,
    futile: u32,
    /// When the rate was last lowered. Only packets sent since can show what came of that.
    backed_off: Duration,
}

pub struct Congestion {
    rate: f64,
    initial_rate: f64,
    max_rate: f64,
    credit: Bucket,
    period: Period,
    /// The quickest round trip in this half of its lifetime, and in the half before.
    base_rtt: [Duration; 2],
    base_rotated: Duration,
    episode: Option<Episode>,
    ever_congested: bool,
}

impl Congestion {
    pub fn new(limits: &Limits, now: Duration) -> Self {
        let rate = limits.initial_send_rate.min(limits.max_send_rate) as f64;
        Self {
            rate,
            initial_rate: rate,
            max_rate: limits.max_send_rate as f64,
            credit: Bucket::new(rate * BURST_SECONDS, now),
            period: Period { start: now, ..Period::default() },
            base_rtt: [Duration::MAX; 2],
            base_rotated: now,
            episode: None,
            ever_congested: false,
        }
    }

    pub fn rate(&self) -> u64 {
        self.rate as u64
    }

    pub fn is_congested(&self) -> bool {
        self.episode.is_some()
    }

    pub fn cap(&mut self, rate: u64) {
        self.max_rate = self.max_rate.min(rate.max(MIN_RATE / 2) as f64);
        self.rate = self.rate.min(self.max_rate);
    }

    /// The bytes that may go on the wire now.
    pub fn credit(&mut self, now: Duration) -> usize {
        self.credit.fill(now, self.rate, (self.rate * BURST_SECONDS).max(1500.0));
        self.credit.balance as usize
    }

    pub fn on_sent(&mut self, wire_bytes: usize) {
        // A caller that ignores its allowance owes at most a second, so that it is not silenced for long.
        self.credit.balance = (self.credit.balance - wire_bytes as f64).max(-self.rate);
        self.period.sent_bytes += wire_bytes;
    }

    pub fn on_acked(&mut self, wire_bytes: usize) {
        self.period.acked += 1;
        self.period.acked_bytes += wire_bytes;
    }

    /// A packet was lost while later ones got through. An outage is not that, and leaves the rate alone.
    pub fn on_overtaken(&mut self) {
        self.period.lost += 1;
    }

    pub fn on_rtt_sample(&mut self, now: Duration, sample: Duration, rtt: &Rtt) {
        if now - self.base_rotated > BASE_RTT_LIFETIME / 2 && self.episode.is_none() {
            (self.base_rtt, self.base_rotated) = ([sample, self.base_rtt[0]], now);
        }
        self.base_rtt[0] = self.base_rtt[0].min(sample);
        if self.episode.as_ref().is_some_and(|episode| now.saturating_sub(sample) < episode.backed_off) {
            self.period = Period { start: now, ..Period::default() };
            return;
        }
        let quickest = self.period.quickest.map_or(sample, |quickest| quickest.min(sample));
        self.period.quickest = Some(quickest);
        self.period.samples += 1;
        if self.period.samples >= MIN_SAMPLES && now - self.period.start >= self.base().max(MIN_PERIOD) {
            let period = std::mem::replace(&mut self.period, Period { start: now, ..Period::default() });
            self.judge(&period, (now - period.start).as_secs_f64(), quickest, rtt);
            self.rate = self.rate.max(MIN_RATE as f64).min(self.max_rate);
        }
    }

    fn base(&self) -> Duration {
        self.base_rtt[0].min(self.base_rtt[1])
    }

    fn judge(&mut self, period: &Period, seconds: f64, quickest: Duration, rtt: &Rtt) {
        let queued = quickest.saturating_sub(self.base()) > TOLERATED_QUEUE + rtt.jitter * 2;
        let swamped = period.lost > period.acked + 20;
        let (sent, delivered) = (period.sent_bytes as f64 / seconds, period.acked_bytes as f64 / seconds);
        if !queued && !swamped {
            self.episode = None;
            if sent > self.rate * 0.7 || self.rate < self.initial_rate.min(sent * 4.0) {
                self.rate *= if self.ever_congested { 1.1 } else { 1.5 };
            }
            return;
        }
        let episode = self.episode.get_or_insert(Episode {
            rate_before: self.rate,
            quickest,
            futile: 0,
            backed_off: Duration::ZERO,
        });
        // A link that takes all that is sent, with a delay that does not fall, has no queue to drain.
        let draining = quickest + Duration::from_millis(5) < episode.quickest;
        let futile = !swamped && !draining && sent <= self.rate * 1.5 && delivered >= sent * 0.6;
        episode.futile = if futile { episode.futile + 1 } else { 0 };
        episode.quickest = quickest;
        if episode.futile >= FUTILE_BACK_OFFS {
            self.rate = episode.rate_before;
            self.base_rtt = [quickest; 2];
            self.episode = None;
        } else if !draining || swamped {
            self.rate = (delivered * 0.8).clamp(self.rate.min(sent) * 0.1, self.rate * 0.85);
            episode.backed_off = self.period.start;
            self.ever_congested = true;
        }
    }
}
