//! A world's own threads. They start when first needed and are joined with the world.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

pub(in crate::ecs) struct Workers {
    /// How many threads work besides the caller; `None` until the cores have been counted.
    helpers: Option<usize>,
    pool: Option<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// `threads` includes the caller's; zero means one for each core.
    pub(in crate::ecs) fn new(threads: u32) -> Self {
        Self { helpers: (threads as usize).checked_sub(1), pool: None, threads: Vec::new() }
    }

    /// Starts the threads if that is still to do. If the system refuses them, the caller works alone.
    pub(super) fn start(&mut self) {
        let helpers = *self
            .helpers
            .get_or_insert_with(|| thread::available_parallelism().map_or(0, |cores| cores.get() - 1));
        if helpers == 0 || self.pool.is_some() {
            return;
        }
        let builder = ThreadPoolBuilder::new().num_threads(helpers).spawn_handler(|worker| {
            let name = format!("tickstone-{}", worker.index());
            self.threads.push(thread::Builder::new().name(name).spawn(|| worker.run())?);
            Ok(())
        });
        self.pool = builder.build().ok();
        if self.pool.is_none() {
            self.helpers = Some(0);
        }
    }

    /// Calls `work` once with each number below `count`, and returns when all have finished.
    pub(super) fn run(&self, count: usize, work: impl Fn(usize) + Sync) {
        let Some(pool) = self.pool.as_ref().filter(|_| count > 1) else { return (0..count).for_each(work) };
        let next = AtomicUsize::new(0);
        let take_turns = || {
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&job| job < count)
                .for_each(&work);
        };
        pool.in_place_scope(|scope| {
            for _ in 0..pool.current_num_threads().min(count - 1) {
                scope.spawn(|_| take_turns());
            }
            take_turns();
        });
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.pool = None;
        for thread in self.threads.drain(..) {
            // A worker cannot have panicked: rayon passes a job's panic to the caller.
            let _ = thread.join();
        }
    }
}
