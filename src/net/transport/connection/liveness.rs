//! Whether the other side is still there, and when to ask.

use std::time::Duration;

use crate::net::transport::{Disconnect, DisconnectKind};

const MAX_PING_INTERVAL: Duration = Duration::from_millis(500);

/// The client learns of its session from the server's first packet, so that one is repeated sooner.
const FIRST_PING_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(crate) enum Change {
    Interrupted,
    Resumed,
    Ended(Disconnect),
}

pub struct Liveness {
    timeout: Duration,
    grace: Duration,
    heard: Duration,
    ever_heard: bool,
    /// When an ack last brought news.
    acked: Duration,
    /// When the wait for an ack began. Silence is judged by itself, so it restarts this.
    awaiting_ack: Duration,
    pinged: Option<Duration>,
    interrupted: bool,
}

impl Liveness {
    pub fn new(now: Duration) -> Self {
        Self {
            timeout: Duration::MAX,
            grace: Duration::ZERO,
            heard: now,
            ever_heard: false,
            acked: now,
            awaiting_ack: now,
            pinged: None,
            interrupted: false,
        }
    }

    pub fn set_timeouts(&mut self, timeout: Duration, grace: Duration) {
        (self.timeout, self.grace) = (timeout, grace);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted
    }

    pub fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.heard)
    }

    pub fn on_heard(&mut self, now: Duration) {
        if self.silence(now) > self.timeout / 2 {
            self.awaiting_ack = now;
        }
        (self.heard, self.ever_heard) = (now, true);
    }

    pub fn on_acked(&mut self, now: Duration) {
        (self.acked, self.awaiting_ack) = (now, now);
    }

    fn ping_interval(&self) -> Duration {
        if self.ever_heard { MAX_PING_INTERVAL.min(self.timeout / 8) } else { FIRST_PING_INTERVAL }
    }

    /// Whether to send a ping now. None is needed while acks keep coming.
    pub fn take_ping(&mut self, now: Duration) -> bool {
        let due = self.pinged.is_none_or(|pinged| now - pinged.max(self.acked) >= self.ping_interval());
        if due {
            self.pinged = Some(now);
        }
        due
    }

    /// Whether several pings in a row went unanswered, so that sending more than pings is a waste.
    pub fn is_stalled(&self, now: Duration, ack_patience: Duration) -> bool {
        let asked = self.pinged.unwrap_or_default().saturating_sub(self.acked);
        self.interrupted
            || asked.min(now - self.acked) > MAX_PING_INTERVAL * 3 + ack_patience && self.ever_heard
    }

    pub fn poll(&mut self, now: Duration) -> Option<Change> {
        let limit = self.timeout.saturating_add(self.grace);
        let silent = self.silence(now) > self.timeout;
        let ended = |kind, what| Some(Change::Ended(Disconnect::new(kind, format!("{what} for {limit:?}"))));
        if self.silence(now) > limit {
            ended(DisconnectKind::TimedOut, "nothing arrived")
        } else if self.heard.saturating_sub(self.awaiting_ack) > limit {
            ended(DisconnectKind::Unresponsive, "packets arrived, but no ack")
        } else if silent != std::mem::replace(&mut self.interrupted, silent) {
            Some(if silent { Change::Interrupted } else { Change::Resumed })
        } else {
            None
        }
    }
}
