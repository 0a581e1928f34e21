//! The runs of a search, each made once and kept in its journal.
//!
//! A search is a function of its plan and its runs' results, so it resumes by starting again with these at hand.

use std::path::Path;

use indexmap::IndexMap;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use warband::Problem;

use super::evaluator::Evaluator;
use super::plan::{Job, JobKey, RunResult, Subject, TuneAim, TunePlan, TuneRun};
use crate::error::{CliError, print_to_stderr};
use crate::experiment::lock::WriterLock;
use crate::experiment::{json_lines, workers};
use crate::table::{counted, plain};

/// How many runs show whether a command works at all, and whether it still gives the results of a journal.
const PROBES: usize = 3;

#[derive(Serialize, Deserialize)]
struct TuneHeader {
    tune: Subject,
}

pub(super) struct TuneRuns<'a> {
    evaluator: &'a Evaluator,
    header: TuneHeader,
    journal: Option<(&'a Path, WriterLock)>,
    known: IndexMap<JobKey, TuneRun>,
    /// The runs that this search has asked for, in order. A journal may have others.
    asked: indexmap::IndexSet<JobKey>,
    pub(super) bar: ProgressBar,
}

impl<'a> TuneRuns<'a> {
    pub(super) fn open(plan: &TunePlan, evaluator: &'a Evaluator, path: Option<&'a Path>) -> Result<Self, CliError> {
        let journal = path.map(|path| WriterLock::take(path).map(|lock| (path, lock))).transpose()?;
        let header = TuneHeader { tune: plan.subject.clone() };
        let (known, asked) = Default::default();
        let mut runs = Self { evaluator, header, journal, known, asked, bar: ProgressBar::hidden() };
        if let Some(path) = path.filter(|path| json_lines::has_content(path)) {
            runs.resume(path)?;
        }
        if runs.known.is_empty() {
            runs.probe(plan)?;
        }
        runs.check_target(plan.aim)?;
        runs.save()?;
        runs.bar = workers::progress("run", 0, plan.budget + 2 * plan.test_runs);
        Ok(runs)
    }

    /// The results of some jobs, in order. Only those that are not yet known are run.
    pub(super) fn evaluate(&mut self, stage: &str, jobs: &[Job]) -> Result<Vec<RunResult>, CliError> {
        let Self { evaluator, header, journal, known, asked, bar } = self;
        let missing = jobs.iter().filter(|job| asked.insert(job.key()) && !known.contains_key(&job.key()));
        let missing: Vec<_> = missing.cloned().collect();
        // A log cannot show the bar, so it gets a line for each stage that has runs to make.
        if bar.is_hidden() && !missing.is_empty() && bar.message() != stage {
            print_to_stderr(format_args!("run {}/{} {stage}", bar.position(), bar.length().unwrap_or_default()));
        }
        bar.set_message(stage.to_owned());
        bar.inc((jobs.len() - missing.len()) as u64);
        if missing.is_empty() {
            bar.reset_eta();
        }
        evaluator.run_all(&header.tune, &missing, |run| {
            bar.inc(1);
            journal.as_ref().map_or(Ok(()), |(path, _)| json_lines::append(path, &run))?;
            known.insert(run.job.key(), run);
            Ok(())
        })?;
        Ok(jobs.iter().map(|job| known[&job.key()].result.clone()).collect())
    }

    /// Puts the journal in order, so that it is the same however the runs were shared out. Gives this search's runs.
    pub(super) fn close(mut self) -> Result<Vec<TuneRun>, CliError> {
        self.known.sort_keys();
        self.save()?;
        Ok(self.asked.iter().map(|key| self.known[key].clone()).collect())
    }

    /// Only a result tells whether a command's measure is a rate.
    fn check_target(&self, aim: TuneAim) -> Result<(), Problem> {
        let is_rate = self.known.values().any(|run| run.result.value.is_boolean());
        match aim {
            TuneAim::Target(value) if is_rate && !(0.0..=1.0).contains(&value) => {
                let measure = &self.header.tune.measure;
                let problem = Problem::new(format!("`{measure}` is a rate, so its target must be between 0 and 1"));
                Err(problem.help("write a rate as 0.3 or as 30%"))
            }
            _ => Ok(()),
        }
    }

    fn save(&self) -> Result<(), CliError> {
        self.journal.as_ref().map_or(Ok(()), |(path, _)| json_lines::write(path, &self.header, self.known.values()))
    }

    fn resume(&mut self, path: &Path) -> Result<(), CliError> {
        let subject = &self.header.tune;
        let begin = |stored: TuneHeader| match subject.mismatch(&stored.tune) {
            Some(cause) => {
                Err(format!("this holds another search, which was run with {cause}: delete it, or name another file"))
            }
            None => Ok(IndexMap::new()),
        };
        let add = |known: &mut IndexMap<_, _>, run: TuneRun| {
            let is_whole = run.job.values.len() == subject.parameters.len()
                && run.result.number().is_some() != run.result.failure.is_some();
            is_whole
                .then(|| drop(known.insert(run.job.key(), run)))
                .ok_or("this is not one of the search's runs".to_owned())
        };
        self.known = json_lines::read(path, "tune", begin, add)?;
        print_to_stderr(format_args!("resuming: the file has {}", counted(self.known.len() as u64, "run")));
        // A game need not be deterministic, so this is no proof that it has changed.
        if self.evaluator.scenario.is_none() && self.ends_differently()? {
            print_to_stderr(
                "warning: the command no longer gives the results in the file; if the game has changed, delete the file",
            );
        }
        Ok(())
    }

    /// Makes again a few of the known runs that gave a value.
    fn ends_differently(&self) -> Result<bool, CliError> {
        let given = self.known.values().filter(|run| run.result.failure.is_none());
        let jobs: Vec<_> = given.take(PROBES).map(|run| run.job.clone()).collect();
        let bar = workers::progress("run", 0, jobs.len());
        let mut differs = false;
        self.evaluator.run_all(&self.header.tune, &jobs, |run| {
            bar.inc(1);
            differs |= run.result != self.known[&run.job.key()].result;
            Ok(())
        })?;
        Ok(differs)
    }

    /// Makes the test's first runs of the starting values, so that a broken command does not cost a whole search.
    fn probe(&mut self, plan: &TunePlan) -> Result<(), CliError> {
        let jobs: Vec<_> = (0..PROBES).map(|trial| plan.test_job(&plan.start, trial)).collect();
        self.evaluator.run_all(&plan.subject, &jobs, |run| {
            self.known.insert(run.job.key(), run);
            Ok(())
        })?;
        let failures: Option<Vec<_>> = jobs.iter().map(|job| self.known[&job.key()].result.failure.as_ref()).collect();
        failures.map_or(Ok(()), |failures| {
            let first = format!("{}: {}", failures[0].kind.words(), plain(&failures[0].detail));
            let problem = Problem::new(format!("all {PROBES} runs of the starting values failed; the first {first}"));
            Err(problem.help("mend that, or start from other values with --set").into())
        })
    }
}
