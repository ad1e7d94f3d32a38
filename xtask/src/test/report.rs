//! The outcome of each check, and the closing summary.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::tools::Missing;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

struct Check {
    name: String,
    outcome: Outcome,
    time: Duration,
    reason: String,
}

pub(super) struct Report {
    missing_tools_fail: bool,
    checks: Vec<Check>,
}

impl Report {
    pub(super) fn new(missing_tools_fail: bool) -> Self {
        Self { missing_tools_fail, checks: Vec::new() }
    }

    /// Runs a check, and returns whether it passed.
    pub(super) fn check(&mut self, name: &str, check: impl FnOnce() -> Result<()>) -> bool {
        eprintln!("\n== {name}");
        let start = Instant::now();
        let (outcome, reason) = match check() {
            Ok(()) => (Outcome::Passed, String::new()),
            Err(error) => {
                eprintln!("{error:#}");
                match error.downcast_ref::<Missing>() {
                    Some(missing) if self.missing_tools_fail => (Outcome::Failed, install(missing)),
                    Some(missing) => (Outcome::Skipped, install(missing)),
                    None => (Outcome::Failed, String::new()),
                }
            }
        };
        self.checks.push(Check { name: name.to_owned(), outcome, time: start.elapsed(), reason });
        outcome == Outcome::Passed
    }

    /// Records a check that cannot run, whatever is installed.
    pub(super) fn skip(&mut self, name: &str, reason: &str) {
        let (name, reason) = (name.to_owned(), reason.to_owned());
        self.checks.push(Check { name, outcome: Outcome::Skipped, time: Duration::ZERO, reason });
    }

    pub(super) fn failed(&self) -> bool {
        self.count(Outcome::Failed) > 0
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.checks.iter().filter(|check| check.outcome == outcome).count()
    }
}

fn install(missing: &Missing) -> String {
    format!("install {}", missing.tool)
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Check { name, outcome, time, reason } in &self.checks {
            let outcome = match outcome {
                Outcome::Passed => "ok",
                Outcome::Failed => "FAILED",
                Outcome::Skipped => "SKIPPED",
            };
            let separator = if reason.is_empty() { "" } else { ": " };
            writeln!(formatter, "{outcome:<8}{:>4} s  {name}{separator}{reason}", time.as_secs())?;
        }
        let total: Duration = self.checks.iter().map(|check| check.time).sum();
        let [passed, failed, skipped] =
            [Outcome::Passed, Outcome::Failed, Outcome::Skipped].map(|outcome| self.count(outcome));
        writeln!(formatter, "{passed} passed, {failed} failed, {skipped} skipped in {} s", total.as_secs())
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    fn without_mono(under_ci: bool) -> Report {
        let mut report = Report::new(under_ci);
        assert!(report.check("first", || Ok(())));
        assert!(!report.check("second", || Err(Missing { tool: "Mono", attempts: Vec::new() }.into())));
        report
    }

    #[test]
    fn a_missing_tool_is_a_reported_skip_on_a_desktop() {
        let report = without_mono(false);
        assert!(!report.failed());
        assert!(report.to_string().contains("second: install Mono\n1 passed, 0 failed, 1 skipped"));
    }

    #[test]
    fn a_missing_tool_is_a_failure_under_ci() {
        assert!(without_mono(true).failed());
    }

    #[test]
    fn one_failed_check_fails_the_run() {
        let mut report = Report::new(false);
        report.check("first", || bail!("broken"));
        report.check("second", || Ok(()));
        assert!(report.failed());
    }
}
