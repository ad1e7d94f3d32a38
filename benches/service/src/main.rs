//! The service against a classic actor, on SQLite files with the same tables, JSON and settings.
//!
//! Every key has ten components of 256 bytes. Nothing is evicted, and both sides sync each commit to the disk that
//! holds this program. After a race, their replies and their databases must agree.
//!
//! - `hot_key`: ten callers, one for each component of one key, make requests of 200 µs that write it. In
//!   `hot_key_reads` they only read, so that the disk plays no part.
//! - `memory`: two components of each of 100,000 keys are read. Each side has a process of its own, and the figure
//!   is the growth of what the system counts as resident.
//! - `writes`: 64 callers, each with a key, write without computing. In `blocking_writes` each is a thread.

mod actor;
mod game;
mod ours;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use harness::{Report, Target, best_of, is_wanted, time};

use crate::actor::Actors;
use crate::game::{COMPONENTS, Task};
use crate::ours::{Callers, Ours};

const MEMORY_KEYS: usize = 100_000;
const MEASURE_MEMORY: &str = "--measure-memory";
const READ: Task = Task { rounds: 0, writes: false };

fn main() -> std::io::Result<()> {
    if let [_, flag, side, file] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == MEASURE_MEMORY
    {
        print!("{}", resident_growth(side, Path::new(file)));
        return Ok(());
    }
    // The system's temporary folder may be in memory, where a sync costs nothing.
    let folder = tempfile::tempdir_in(std::env::current_exe()?.parent().expect("a program is in a folder"))?;
    let mut bench = Bench { report: Report::new("service"), folder: folder.path().to_owned() };

    let (one_key, own_key) = (|number| (0, number % COMPONENTS), |number| (number as i64 % 64, 0));
    let (slow, write) =
        (|writes| Task::lasting(Duration::from_micros(200), writes), Task { rounds: 0, writes: true });
    bench.race(
        "hot_key_vs_actor",
        Target::AtMost(0.6),
        slow(true),
        Callers::Tasks(COMPONENTS),
        1000,
        one_key,
    );
    bench.race(
        "hot_key_reads_vs_actor",
        Target::None,
        slow(false),
        Callers::Tasks(COMPONENTS),
        1000,
        one_key,
    );
    bench.race("writes_vs_commit_each", Target::AtMost(0.2), write, Callers::Tasks(64), 3200, own_key);
    bench.race("blocking_writes_vs_commit_each", Target::None, write, Callers::Threads(64), 3200, own_key);
    bench.memory("memory_vs_actor")?;
    bench.report.finish()
}

struct Bench {
    report: Report,
    folder: PathBuf,
}

impl Bench {
    fn database(&self, name: &str, keys: usize) -> PathBuf {
        let file = self.folder.join(name);
        drop(Ours::open(&file, READ));
        Actors::open(&file).populate(keys as i64);
        file
    }

    fn race(
        &mut self,
        key: &str,
        target: Target,
        task: Task,
        callers: Callers,
        count: usize,
        aim: fn(usize) -> (i64, usize),
    ) {
        if !is_wanted(key) {
            return;
        }
        let files = ["ours", "actor"].map(|side| self.database(&format!("{key}-{side}.db"), 64));
        let (ours, mut actors, mut sums) = (Ours::open(&files[0], task), Actors::open(&files[1]), (0, 0));
        let [our_time, their_time] = best_of([
            &mut || {
                let (taken, sum) = ours.run(callers, count, aim);
                sums.0 += sum;
                taken
            },
            &mut || {
                time(|| {
                    (0..count)
                        .map(aim)
                        .for_each(|(key, component)| sums.1 += actors.request(key, component, task))
                })
            },
        ]);
        assert!(sums.0 == sums.1 && Actors::open(&files[0]).contents() == actors.contents());
        self.report.ratio(key, our_time, their_time, count, target);
        let stats = ours.service.stats();
        if task.writes {
            let group = stats.requests as f64 / stats.commits as f64;
            self.report.figure(
                &format!("{}_group", key.split("_vs_").next().unwrap_or(key)),
                group,
                Target::None,
                "requests in a commit",
            );
        }
    }

    fn memory(&mut self, key: &str) -> std::io::Result<()> {
        if is_wanted(key) {
            let (file, program) = (self.database("memory.db", MEMORY_KEYS), std::env::current_exe()?);
            let [ours, actor] = ["ours", "actor"].map(|side| {
                let output = Command::new(&program).args([MEASURE_MEMORY, side]).arg(&file).output().unwrap();
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                String::from_utf8_lossy(&output.stdout).parse::<f64>().unwrap() / MEMORY_KEYS as f64
            });
            self.report.figure(
                key,
                ours / actor,
                Target::AtMost(0.3),
                &format!("{ours:.0} / {actor:.0} bytes for a key"),
            );
        }
        Ok(())
    }
}

fn resident_growth(side: &str, file: &Path) -> usize {
    let resident = || memory_stats::memory_stats().expect("the system tells").physical_mem;
    let (before, count, aim) = (resident(), 2 * MEMORY_KEYS, |number| (number as i64 / 2, number % 2));
    if side == "ours" {
        let ours = Ours::open(file, READ);
        ours.run(Callers::Tasks(64), count, aim);
        assert_eq!(ours.service.stats().resident, count as u64);
        resident() - before
    } else {
        let mut actors = Actors::open(file);
        assert!((0..count).map(aim).all(|(key, component)| actors.request(key, component, READ) == 0));
        resident() - before
    }
}
