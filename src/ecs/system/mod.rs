//! Systems: what they declare, the order they run in, and the threads they run on.
//!
//! The `Schedule` sorts each phase's systems and groups neighbours that do not conflict into stages. A stage is
//! handed to the host as a step, or is one system with the world to itself, or is a set of queries whose batches
//! `jobs` spreads over the `Workers`.

mod desc;
mod jobs;
mod order;
mod role;
mod workers;

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use smallvec::SmallVec;

pub use desc::{SystemDesc, SystemId};
pub(crate) use jobs::BatchRun;
pub(super) use jobs::Jobs;
pub use jobs::SystemContext;
pub use role::Peers;
pub(crate) use role::{Focus, Role};
pub(super) use workers::Workers;

use super::frame::Pass;
use super::profile::Activity;
use super::query::{Batch, QueryId, QueryOptions, Term, each_row};
use super::{ComponentId, Filter, Phase, Query, QueryData, Step, StepKind, World};
use crate::Result;
use crate::error::{ensure, error};
use crate::schema::field::validate_name;

pub(crate) type BatchFn<'a> = dyn Fn(&mut SystemContext<'_>, &Batch) -> Result<()> + Sync + 'a;
type OwnedBatchFn = Box<dyn Fn(&mut SystemContext<'_>, &Batch) -> Result<()> + Send + Sync>;
type WorldFn = Box<dyn FnMut(&mut World) -> Result<()> + Send>;

enum Body {
    Host,
    /// Empty while it runs.
    World(Option<WorldFn>),
    Batches {
        query: QueryId,
        changed_since: u64,
        shared: Option<(ComponentId, Vec<u8>)>,
        run: OwnedBatchFn,
    },
}

struct System {
    desc: SystemDesc,
    body: Body,
    is_enabled: bool,
}

#[derive(Default)]
pub(super) struct Schedule {
    /// By id. A removed system leaves a gap.
    systems: Vec<Option<System>>,
    /// The stages of each phase, as of the start of the frame.
    stages: [Vec<Vec<SystemId>>; 2],
    is_stale: bool,
    /// The systems of the stage that is running.
    due: Vec<SystemId>,
    /// Those of them that the last step gave the host.
    handed_out: Range<usize>,
    /// Whether the stage is predicted, and a client runs it.
    is_predicting: bool,
}

impl Schedule {
    pub(super) fn plan(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            for phase in [Phase::FixedUpdate, Phase::Update] {
                let sorted =
                    order::sort(&self.systems, phase).expect("a system that closes a cycle is refused");
                self.stages[phase as usize] = order::group(&self.systems, &sorted);
            }
        }
    }

    pub(super) fn stage_count(&self, phase: Phase) -> usize {
        self.stages[phase as usize].len()
    }

    pub(super) fn has_more_for_host(&self) -> bool {
        self.handed_out.end < self.due.len()
    }

    fn get_mut(&mut self, system: SystemId) -> Result<&mut System> {
        let found = self.systems.get_mut(system.index()).and_then(Option::as_mut);
        found.ok_or_else(|| {
            error!(InvalidHandle, "system {} was removed, or is not one of this world's", system.0)
        })
    }
}

impl System {
    fn batch_run(&self) -> Option<BatchRun<'_>> {
        let Body::Batches { query, changed_since, shared, run } = &self.body else { return None };
        let options = QueryOptions {
            changed_since: *changed_since,
            batch_rows: self.desc.batch_rows,
            shared: shared.as_ref().map(|(component, value)| (*component, &value[..])),
            read_only: false,
        };
        Some(BatchRun { query: *query, options, reads: Some(&self.desc.reads), run: &**run })
    }
}

impl World {
    /// Adds a system that has the world to itself. It starts with the next frame, as all systems do.
    pub fn add_system(
        &mut self,
        desc: SystemDesc,
        run: impl FnMut(&mut World) -> Result<()> + Send + 'static,
    ) -> Result<SystemId> {
        self.add_body(desc.exclusive(), Body::World(Some(Box::new(run))))
    }

    /// Adds a system that visits each entity of a query, on the world's threads and beside other such systems.
    ///
    /// The query declares what it reads and writes. Add to `desc` what it reads of other entities.
    pub fn add_each_system<D: QueryData, F: Filter>(
        &mut self,
        desc: SystemDesc,
        query: Query<D, F>,
        visit: impl Fn(&mut SystemContext<'_>, D::Item<'_>) + Send + Sync + 'static,
    ) -> Result<SystemId> {
        query.check_world(self)?;
        let run = move |context: &mut SystemContext<'_>, batch: &Batch| {
            // SAFETY: the query is open, no two threads get one batch, nothing else in the stage touches what
            // it writes, and the context refuses that too.
            unsafe { each_row::<D>(batch, |item| visit(context, item)) };
            Ok(())
        };
        self.add_batch_system(desc, query.id, query.shared, Box::new(run))
    }

    pub(crate) fn add_batch_system(
        &mut self,
        mut desc: SystemDesc,
        query: QueryId,
        shared: Option<(ComponentId, Vec<u8>)>,
        run: OwnedBatchFn,
    ) -> Result<SystemId> {
        let filter = shared.as_ref().map(|(component, value)| (*component, &value[..]));
        QueryOptions { shared: filter, ..QueryOptions::default() }.validate(&self.stores)?;
        for term in self.query_terms(query)?.iter().filter(|term| !term.has(Term::WITHOUT)) {
            if term.has(Term::WRITE) { &mut desc.writes } else { &mut desc.reads }.push(term.component);
        }
        self.add_body(desc, Body::Batches { query, changed_since: 0, shared, run })
    }

    /// Adds a system that the host runs: frames stop with a [`StepKind::Systems`] step when it is due.
    pub fn add_host_system(&mut self, desc: SystemDesc) -> Result<SystemId> {
        self.add_body(desc, Body::Host)
    }

    fn add_body(&mut self, desc: SystemDesc, body: Body) -> Result<SystemId> {
        let name = &desc.name;
        validate_name(name).map_err(|error| error.within("the system"))?;
        ensure!(self.find_system(name).is_none(), InvalidArgument, "a system is already named '{name}'");
        ensure!(
            !desc.predicted
                || desc.phase == Phase::FixedUpdate && matches!(desc.peers, Peers::Default | Peers::All),
            InvalidArgument,
            "system '{name}' is predicted, so it must run in FixedUpdate, on both the server and clients"
        );
        for &component in desc.reads.iter().chain(&desc.writes) {
            self.stores.get(component).map_err(|error| error.within(format_args!("system '{name}'")))?;
        }
        let (phase, systems) = (desc.phase, &mut self.schedule.systems);
        systems.push(Some(System { desc, body, is_enabled: true }));
        if let Err(error) = order::sort(systems, phase) {
            systems.pop();
            return Err(error);
        }
        self.schedule.is_stale = true;
        Ok(SystemId(systems.len() as u32))
    }

    /// The system with this name.
    pub fn find_system(&self, name: &str) -> Option<SystemId> {
        let is_it = |system: &Option<System>| system.as_ref().is_some_and(|system| system.desc.name == name);
        self.schedule.systems.iter().position(is_it).map(|index| SystemId(index as u32 + 1))
    }

    /// Pauses or resumes a system, from its next turn.
    pub fn set_system_enabled(&mut self, system: SystemId, enabled: bool) -> Result<()> {
        self.schedule.get_mut(system).map(|system| system.is_enabled = enabled)
    }

    /// Removes a system. It does not run again.
    pub fn remove_system(&mut self, system: SystemId) -> Result<()> {
        self.schedule.get_mut(system)?;
        self.schedule.systems[system.index()] = None;
        self.schedule.is_stale = true;
        Ok(())
    }

    /// During a [`StepKind::Systems`] step, the systems to run, in order. None of them conflicts with another.
    pub fn due_systems(&self) -> &[SystemId] {
        &self.schedule.due[self.schedule.handed_out.clone()]
    }

    /// Every system, in the order added.
    #[cfg(feature = "inspect")]
    pub(crate) fn system_descs(&self) -> impl Iterator<Item = (SystemId, &SystemDesc)> {
        (1..)
            .map(SystemId)
            .zip(&self.schedule.systems)
            .filter_map(|(id, system)| Some((id, &system.as_ref()?.desc)))
    }

    /// A step with the rest of the stage or, while frames are timed, with its next system alone.
    pub(super) fn hand_out_systems(&mut self) -> Step {
        let Schedule { due, handed_out, is_predicting, .. } = &mut self.schedule;
        let first = handed_out.end;
        *handed_out = first..if self.frame.profile.is_some() { first + 1 } else { due.len() };
        self.role.is_predicting = *is_predicting;
        let activity = Activity::System(due[first]);
        self.begin_activity(Some(activity));
        Step::new(StepKind::Systems, self.due_systems())
    }

    pub(super) fn run_stage(&mut self, pass: Pass, stage: usize) -> Result<Option<Step>> {
        let Schedule { systems, stages, due, handed_out, .. } = &mut self.schedule;
        let (role, is_rerun) = (&self.role, self.time.is_rerun());
        let runs = |id: &&SystemId| {
            systems[id.index()]
                .as_ref()
                .is_some_and(|system| system.is_enabled && role.runs(&system.desc, is_rerun))
        };
        due.clear();
        due.extend(stages[pass.phase as usize][stage].iter().filter(runs));
        *handed_out = 0..due.len();
        let Some(&first) = due.first() else { return Ok(None) };
        self.begin_activity(Some(Activity::System(first)));
        let system = self.schedule.get_mut(first)?;
        self.role.is_predicting = system.desc.predicted && self.role.focus.is_some();
        match &mut system.body {
            Body::Host => {
                (self.schedule.handed_out, self.schedule.is_predicting) = (0..0, self.role.is_predicting);
                Ok(Some(self.hand_out_systems()))
            }
            Body::World(run) => {
                let run = run.take().expect("a system does not run inside itself");
                self.run_alone(first, run).map(|()| None)
            }
            Body::Batches { .. } => self.run_together().map(|()| None),
        }
    }

    fn run_alone(&mut self, id: SystemId, mut run: WorldFn) -> Result<()> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| run(self)));
        let mut system = self.schedule.get_mut(id).ok();
        system.iter_mut().zip([run]).for_each(|(system, run)| system.body = Body::World(Some(run)));
        let outcome = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        outcome.map_err(|error| match system {
            Some(system) => error.within(format_args!("system '{}'", system.desc.name)),
            None => error,
        })
    }

    /// Runs the due systems, which all visit batches.
    fn run_together(&mut self) -> Result<()> {
        // Their bodies cannot reach the schedule, so it can leave the world while they borrow from it.
        let mut schedule = std::mem::take(&mut self.schedule);
        const INLINE_RUNS: usize = 16;
        let mut runs: SmallVec<[BatchRun<'_>; INLINE_RUNS]> =
            schedule.due.iter().filter_map(|id| schedule.systems[id.index()].as_ref()?.batch_run()).collect();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.run_batches(&mut runs)));
        if let Some(profile) = &mut self.frame.profile {
            let work = |(run, &id)| (id, self.jobs.work_of(run));
            profile.share(schedule.due.iter().enumerate().map(work));
        }
        let versions: SmallVec<[u64; INLINE_RUNS]> =
            runs.into_iter().map(|run| run.options.changed_since).collect();
        for (id, version) in schedule.due.iter().zip(versions) {
            if let Some(System { body: Body::Batches { changed_since, .. }, .. }) =
                &mut schedule.systems[id.index()]
            {
                *changed_since = version;
            }
        }
        self.schedule = schedule;
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}
