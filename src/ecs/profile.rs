//! Where the time of frames goes. It is measured only while somebody looks, and nothing in a frame depends on it.
#![cfg_attr(not(feature = "inspect"), allow(dead_code))]

use std::time::{Duration, Instant};

use super::SystemId;

#[derive(Debug, Clone, Copy)]
pub(super) enum Activity {
    /// A part of the library, with the steps that it gives the host.
    Module(&'static str),
    System(SystemId),
}

#[derive(Default)]
pub(crate) struct Profile {
    current: Option<(Activity, Instant)>,
    systems: Vec<Duration>,
    pub(crate) modules: Vec<(&'static str, Duration)>,
    pub(crate) total: Duration,
}

impl Profile {
    /// Charges the time since the last call to what began then.
    pub(super) fn begin(&mut self, next: Option<Activity>) {
        let now = Instant::now();
        if let Some((activity, start)) = std::mem::replace(&mut self.current, next.map(|next| (next, now))) {
            self.charge(activity, now - start);
        }
    }

    /// Ends systems that ran together, and shares their time out by the work that each did.
    pub(super) fn share(&mut self, work: impl Iterator<Item = (SystemId, Duration)> + Clone) {
        let Some((_, start)) = self.current.take() else { return };
        let (time, sum) = (start.elapsed(), work.clone().map(|(_, work)| work).sum::<Duration>());
        for (system, work) in work.filter(|(_, work)| !work.is_zero()) {
            self.charge(Activity::System(system), time.mul_f64(work.div_duration_f64(sum)));
        }
    }

    pub(crate) fn time_of(&self, system: SystemId) -> Duration {
        self.systems.get(system.index()).copied().unwrap_or_default()
    }

    fn charge(&mut self, activity: Activity, time: Duration) {
        self.total += time;
        match activity {
            Activity::System(system) => {
                self.systems.resize(self.systems.len().max(system.index() + 1), Duration::ZERO);
                self.systems[system.index()] += time;
            }
            Activity::Module(name) => match self.modules.iter_mut().find(|(known, _)| *known == name) {
                Some((_, sum)) => *sum += time,
                None => self.modules.push((name, time)),
            },
        }
    }
}
