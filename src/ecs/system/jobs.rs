//! Running the batches of several queries at once.
//!
//! Every job records into a command buffer of its own. The buffers play in the order of the queries and their
//! batches, so the result does not depend on which thread took which job.

use std::any::type_name;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::BatchFn;
use crate::ecs::query::{Opened, QueryId, QueryOptions, Term};
use crate::ecs::{Commands, ComponentId, Entity, RandomStream, TickTime, World};
use crate::error::{ensure, error};
use crate::schema::Component;
use crate::{Error, Result};

/// A query, and what to do with each of its batches.
pub(crate) struct BatchRun<'a> {
    pub(crate) query: QueryId,
    /// Afterwards, its `changed_since` is the one for the next run.
    pub(crate) options: QueryOptions<'a>,
    /// What it may read of other entities; `None` for whatever it does not write.
    pub(crate) reads: Option<&'a [ComponentId]>,
    pub(crate) run: &'a BatchFn<'a>,
}

impl BatchRun<'_> {
    /// Enough rows that handing out a batch costs next to nothing, and few enough to share work evenly.
    pub(crate) const DEFAULT_ROWS: usize = 2048;
}

#[derive(Default)]
struct Output {
    commands: Commands,
    failure: Option<Error>,
    /// Zero unless frames are timed.
    took: Duration,
}

/// The memory of past runs.
#[derive(Default)]
pub(in crate::ecs) struct Jobs {
    opened: Vec<Opened>,
    /// For each job, its run and which of that run's batches it takes.
    jobs: Vec<(usize, Range<usize>)>,
    outputs: Vec<Mutex<Output>>,
}

impl Jobs {
    /// How long the threads together spent on one of the last runs.
    pub(super) fn work_of(&self, run: usize) -> Duration {
        let own = self.jobs.iter().zip(&self.outputs).filter(|(job, _)| job.0 == run);
        own.map(|(_, output)| output.lock().took).sum()
    }
}

/// What a system can reach while it runs beside others.
pub struct SystemContext<'a> {
    /// Changes to play when the system and those beside it have finished.
    pub commands: &'a mut Commands,
    /// Only its structure may be read: other threads are writing values.
    pub(crate) world: &'a World,
    terms: &'a [Term],
    reads: Option<&'a [ComponentId]>,
}

impl<'a> SystemContext<'a> {
    /// The tick number and the time.
    #[inline]
    pub fn time(&self) -> TickTime {
        self.world.time
    }

    /// An entity's random stream for this tick.
    #[inline]
    pub fn random(&self, entity: Entity, channel: u32) -> RandomStream {
        self.world.random(entity, channel)
    }

    /// Whether the entity exists.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.world.is_alive(entity)
    }

    /// Whether the entity is alive and has the component, enabled.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.world.has::<T>(entity)
    }

    /// Any entity's value of a component that the system declares it reads, and does not write.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Result<&'a T> {
        self.readable::<T>()?.get(entity)
    }

    /// Any entity's buffer, on the terms of [`SystemContext::get`].
    pub fn buffer<T: Component>(&self, entity: Entity) -> Result<&'a [T]> {
        self.readable::<T>()?.buffer(entity)
    }

    /// A singleton's value, on the terms of [`SystemContext::get`].
    pub fn singleton<T: Component>(&self) -> Result<&'a T> {
        self.readable::<T>()?.singleton()
    }

    #[inline]
    fn readable<T: Component>(&self) -> Result<&'a World> {
        let component = self.world.component_id::<T>();
        self.world_for_reading(
            component.ok_or_else(|| error!(NotFound, "no entity has a {}", type_name::<T>()))?,
        )
    }

    /// The world, for reading values of this one component.
    #[inline]
    pub(crate) fn world_for_reading(&self, component: ComponentId) -> Result<&'a World> {
        let name = &self.world.stores.get(component)?.desc.name;
        let is_written = self.terms.iter().any(|term| term.component == component && term.has(Term::WRITE));
        ensure!(
            !is_written,
            InvalidArgument,
            "the system writes '{name}', so it cannot read it of other entities"
        );
        let is_declared = self.reads.is_none_or(|reads| reads.contains(&component));
        ensure!(is_declared, InvalidArgument, "the system does not declare that it reads '{name}'");
        Ok(self.world)
    }
}

/// What the threads share.
struct Shared<'a> {
    world: &'a World,
    runs: &'a [BatchRun<'a>],
    jobs: &'a Jobs,
}

// SAFETY: jobs only read the world's own fields. They write values through their batches, which do not overlap,
// and read other values only of components that no run writes. Buffers grow under their store's lock.
unsafe impl Sync for Shared<'_> {}

impl Shared<'_> {
    fn run(&self, job: usize) {
        let (index, ref batches) = self.jobs.jobs[job];
        let (run, world) = (&self.runs[index], self.world);
        let Output { commands, failure, took } = &mut *self.jobs.outputs[job].lock();
        let start = world.frame.profile.is_some().then(Instant::now);
        let terms = world.query_terms(run.query).expect("the query is open");
        let mut context = SystemContext { commands, world, terms, reads: run.reads };
        // SAFETY: the query stays open until every job has finished.
        let all = unsafe { &*self.jobs.opened[index].batches };
        *failure = all[batches.clone()].iter().try_for_each(|batch| (run.run)(&mut context, batch)).err();
        *took = start.map_or(Duration::ZERO, |start| start.elapsed());
    }
}

impl World {
    /// Runs queries that do not conflict, then plays their commands. Returns the first failure, if any.
    pub(crate) fn run_batches(&mut self, runs: &mut [BatchRun<'_>]) -> Result<()> {
        let mut jobs = std::mem::take(&mut self.jobs);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.run_jobs(runs, &mut jobs)));
        for opened in jobs.opened.drain(..) {
            self.end_query(opened.version).expect("the query is open");
        }
        let mut outcome = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        for output in &mut jobs.outputs[..jobs.jobs.len()] {
            let Output { commands, failure, .. } = output.get_mut();
            outcome = outcome.and(failure.take().map_or(Ok(()), Err));
            if !commands.is_empty() {
                outcome = outcome.and(self.play(commands).map(drop));
                commands.clear();
            }
        }
        self.jobs = jobs;
        outcome
    }

    fn run_jobs(&mut self, runs: &mut [BatchRun<'_>], jobs: &mut Jobs) -> Result<()> {
        jobs.jobs.clear();
        for run in &mut *runs {
            let opened = self.begin_query(run.query, &run.options)?;
            run.options.changed_since = opened.version;
            jobs.opened.push(opened);
        }
        for (index, (run, opened)) in runs.iter().zip(&jobs.opened).enumerate() {
            let count = opened.batches.len();
            let step = if run.options.batch_rows == 0 { count.max(1) } else { 1 };
            jobs.jobs.extend((0..count).step_by(step).map(|first| (index, first..first + step)));
        }
        if jobs.outputs.len() < jobs.jobs.len() {
            jobs.outputs.resize_with(jobs.jobs.len(), Mutex::default);
        }
        if jobs.jobs.len() > 1 {
            self.workers.start();
        }
        let shared = Shared { world: self, runs, jobs };
        self.workers.run(jobs.jobs.len(), |job| shared.run(job));
        Ok(())
    }
}
