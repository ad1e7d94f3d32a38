//! Round-trip time, and how long to wait for an ack.

use std::time::Duration;

/// The guess before the first sample.
const INITIAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Rtt {
    latest: Option<Duration>,
    /// The round trip, without the time for which the other side held its ack.
    pub smoothed: Duration,
    /// The mean difference between one sample and the next.
    pub jitter: Duration,
    /// The whole wait for an ack, and its mean deviation.
    wait: Duration,
    wait_deviation: Duration,
}

impl Rtt {
    /// Takes the time from a packet to its ack, of which the other side held the ack for `held`.
    pub fn sample(&mut self, wait: Duration, held: Duration) -> Duration {
        let rtt = wait.saturating_sub(held);
        match self.latest.replace(rtt) {
            None => (self.smoothed, self.wait, self.wait_deviation) = (rtt, wait, wait / 2),
            Some(previous) => {
                self.smoothed = (self.smoothed * 7 + rtt) / 8;
                self.jitter = (self.jitter * 15 + rtt.abs_diff(previous)) / 16;
                self.wait_deviation = (self.wait_deviation * 7 + wait.abs_diff(self.wait)) / 8;
                self.wait = (self.wait * 7 + wait) / 8;
            }
        }
        rtt
    }

    /// How old a packet may get once a later one has been acknowledged. The wait is measured on the newest
    /// packet of each ack, which is the quickest, so the margin is generous.
    pub fn reordering_patience(&self) -> Duration {
        self.wait + (self.wait_deviation * 6).max(self.wait / 8) + Duration::from_millis(2)
    }

    /// How old a packet may get while no later one has been acknowledged.
    pub fn silence_patience(&self) -> Duration {
        let wait = if self.latest.is_some() { self.wait } else { INITIAL };
        wait * 2 + self.wait_deviation * 6 + Duration::from_millis(150)
    }
}
