//! What makes a search's runs: threads here, or a driver that has workers elsewhere.

use std::io::{self, BufRead};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warband::Problem;

use super::TuneArguments;
use super::command::{GameProgram, check_interrupted};
use super::plan::{Job, RunResult, Subject, TunePlan, TuneRun};
use super::scenario::TunedScenario;
use crate::error::CliError;
use crate::experiment::json_lines::write_line;
use crate::experiment::workers;

pub(super) struct Evaluator {
    pub(super) scenario: Option<TunedScenario>,
    /// Only if the command is run here.
    command: Option<GameProgram>,
    is_driven: bool,
}

/// A line that a search prints for its driver, and that the driver hands on to a worker with some of the jobs.
#[derive(Serialize, Deserialize)]
struct JobBatch {
    subject: Subject,
    jobs: Vec<Job>,
}

impl Evaluator {
    pub(super) fn new(arguments: &TuneArguments, plan: &mut TunePlan) -> Result<Self, CliError> {
        let scenario =
            arguments.scenario.as_ref().map(|path| TunedScenario::load(path, arguments, plan)).transpose()?;
        let timeout = Duration::from_secs_f64(arguments.timeout);
        let command = (scenario.is_none() && !arguments.driven).then(|| GameProgram::new(timeout)).transpose()?;
        Ok(Self { scenario, command, is_driven: arguments.driven })
    }

    /// Hands each run to `keep` as it ends.
    pub(super) fn run_all(
        &self,
        subject: &Subject,
        jobs: &[Job],
        mut keep: impl FnMut(TuneRun) -> Result<(), CliError>,
    ) -> Result<(), CliError> {
        if self.is_driven {
            return ask_driver(subject, jobs, keep);
        }
        check_interrupted()?;
        workers::run_all(
            jobs,
            |job| self.run(subject, job),
            |job, result| keep(TuneRun { job: job.clone(), result: result? }),
        )
    }

    /// Makes the runs of a batch from stdin, and prints a line for each.
    pub(super) fn serve(&self, subject: &Subject) -> Result<(), CliError> {
        let batch: JobBatch = serde_json::from_str(&read_line()?)
            .map_err(|error| Problem::new(format!("stdin is not a batch: {error}")))?;
        let is_whole = |job: &Job| job.values.len() == subject.parameters.len();
        match subject.mismatch(&batch.subject) {
            Some(cause) => {
                Err(Problem::new(format!("this worker does not fit the search, which is run with {cause}")).into())
            }
            None if !batch.jobs.iter().all(is_whole) => {
                Err(Problem::new("a job lacks a value for each parameter").into())
            }
            None => self.run_all(subject, &batch.jobs, |run| Ok(write_line(&mut io::stdout(), &run)?)),
        }
    }

    fn run(&self, subject: &Subject, job: &Job) -> Result<RunResult, Problem> {
        match (&self.scenario, &self.command) {
            (Some(scenario), _) => scenario.run(subject, job),
            (None, command) => command.as_ref().expect("only a driven search has neither").run(subject, job),
        }
    }
}

fn ask_driver(
    subject: &Subject,
    jobs: &[Job],
    mut keep: impl FnMut(TuneRun) -> Result<(), CliError>,
) -> Result<(), CliError> {
    let mut waiting: hashbrown::HashSet<_> = jobs.iter().map(Job::key).collect();
    if !waiting.is_empty() {
        write_line(&mut io::stdout(), &JobBatch { subject: subject.clone(), jobs: jobs.to_vec() })?;
    }
    while !waiting.is_empty() {
        let run = serde_json::from_str(&read_line()?).ok().filter(|run: &TuneRun| waiting.remove(&run.job.key()));
        keep(run.ok_or_else(|| Problem::new("the driver sent a line that is not a run of the batch"))?)?;
    }
    Ok(())
}

fn read_line() -> Result<String, Problem> {
    let line = io::stdin().lock().lines().next().ok_or_else(|| Problem::new("the driver has stopped"))?;
    line.map_err(|error| Problem::new(format!("cannot read stdin: {error}")))
}
