//! A service's counters.

use std::time::Duration;

/// What a service has done since it was opened, and holds now.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ServiceStats {
    /// Requests that have ended.
    pub requests: u64,
    /// Requests that were turned away as busy.
    pub busy: u64,
    /// Components that a request found in memory.
    pub hits: u64,
    /// Components that were asked of the database or the host. Requests that wait for one load count once.
    pub loads: u64,
    /// Components that were dropped for their age or the budget.
    pub evictions: u64,
    /// Database transactions, each for a group of requests.
    pub commits: u64,
    /// Times that a request ran again because another process had changed a component.
    pub conflicts: u64,
    /// Requests that are under way.
    pub queue_depth: u64,
    /// Components in memory.
    pub resident: u64,
    /// What they count against the budget.
    pub resident_bytes: u64,
    /// The median time from a request to its reply, rounded up by at most an eighth.
    pub latency_median: Duration,
    /// The time that 99% of requests stayed under, likewise.
    pub latency_p99: Duration,
}

/// Counts microseconds in eight buckets for each power of two.
pub(super) struct Histogram([u64; 512]);

impl Histogram {
    pub(super) fn new() -> Self {
        Self([0; _])
    }

    pub(super) fn add(&mut self, time: Duration) {
        let micros = time.as_micros().min(1 << 48) as u64;
        let shift = (micros | 8).ilog2() - 3;
        self.0[8 * shift as usize + (micros >> shift) as usize] += 1;
    }

    pub(super) fn percentile(&self, percent: u64) -> Duration {
        let (rank, mut seen) = ((self.0.iter().sum::<u64>() * percent).div_ceil(100), 0);
        let bucket = self.0.iter().position(|count| {
            seen += count;
            seen >= rank.max(1)
        });
        bucket.map_or(Duration::ZERO, |bucket| {
            let shift = (bucket / 8).saturating_sub(1);
            Duration::from_micros(((bucket - 8 * shift + 1) as u64) << shift)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_rounded_up_by_at_most_an_eighth() {
        let mut histogram = Histogram::new();
        assert_eq!(histogram.percentile(50), Duration::ZERO);
        (1..=10_000).for_each(|micros| histogram.add(Duration::from_micros(micros)));
        assert!((5_000..=5_625).contains(&histogram.percentile(50).as_micros()));
        assert!((9_900..=11_138).contains(&histogram.percentile(99).as_micros()));
    }
}
