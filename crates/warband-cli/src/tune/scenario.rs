//! A scenario as the evaluator.

use std::path::{Path, PathBuf};

use serde_json::Value;
use warband::{Diagnostics, Problem};
use warband_sim::{Options, Scenario, Simulation, Standing};

use super::TuneArguments;
use super::plan::{FailureKind, Job, RunResult, Subject, TunePlan};
use crate::error::{CliError, print_diagnostics};
use crate::experiment::{fingerprint, workers};

/// Places in a range at which a parameter is tried before the search. None is likely to give a round number.
const PROBES: [f64; 3] = [0.2371, 0.5113, 0.7639];

pub(super) struct TunedScenario {
    pub(super) path: PathBuf,
    /// With the map, and the parameters of the first setting that are not tuned.
    pub(super) options: Options,
    pub(super) description: String,
    /// Those of every setting.
    pub(super) files: Vec<PathBuf>,
    files_hash: u64,
}

impl TunedScenario {
    /// Fills in what the plan takes from the scenario, and refuses a search that could not work.
    pub(super) fn load(path: &Path, arguments: &TuneArguments, plan: &mut TunePlan) -> Result<Self, CliError> {
        let mut options = Options {
            sets: plan.subject.sets_of(&Job { seed: 0, setting: 0, values: Vec::new() }),
            ..Options::default()
        };
        arguments.map.as_ref().map_or(Ok(()), |map| options.load_map(map))?;
        let untuned = Scenario::load(path, &options)?;
        let declared = Scenario::spec_document(path, &options)?.params();
        for (range, start) in plan.ranges.iter().zip(&mut plan.start) {
            let name = &range.name;
            declared.file(name).ok_or_else(|| Problem::unknown("parameter", name, declared.names()))?;
            if arguments.sets.iter().all(|(given, _)| given != name) {
                *start = declared
                    .number(name)
                    .ok_or_else(|| Problem::new(format!("`{name}` is not a number, so it cannot be tuned")))?;
            }
        }
        let description = untuned.definition().description.clone();
        let mut tuned = Self { path: path.to_owned(), options, description, files: Vec::new(), files_hash: 0 };
        let mut prints = Vec::new();
        for setting in 0..plan.settings() {
            let scenario = tuned.with(&plan.subject, &Job { seed: 0, setting, values: plan.start.clone() })?;
            check_measure(&scenario, &plan.subject.measure)?;
            tuned.files.extend(
                scenario.files().iter().filter(|file| !tuned.files.contains(file)).cloned().collect::<Vec<_>>(),
            );
            // The starting values are left out, so that a search from others can use the same runs.
            let untuned = tuned.with(&plan.subject, &Job { seed: 0, setting, values: Vec::new() })?;
            prints.push(fingerprint::of_scenario(path, &untuned)?);
        }
        tuned.files_hash = fingerprint::of_files(&tuned.files)?;
        if !arguments.worker {
            tuned.check_ranges(plan)?;
        }
        plan.subject.evaluator = vec![path.file_name().unwrap_or_default().to_string_lossy().into_owned()];
        plan.subject.fingerprint = Some(format!("{:016x}", fingerprint::combined(prints)));
        plan.subject.source = Some(fingerprint::SOURCE.to_owned());
        plan.first_seed = arguments.seed.unwrap_or(untuned.config().seed);
        Ok(tuned)
    }

    /// Fails if a file has been edited, since each run reads them again.
    pub(super) fn run(&self, subject: &Subject, job: &Job) -> Result<RunResult, Problem> {
        let loaded = self.with(subject, job);
        if fingerprint::of_files(&self.files).ok() != Some(self.files_hash) {
            return Err(Problem::new("the scenario or its specs were changed during the search")
                .help("tune a copy of files that you mean to edit"));
        }
        Ok(match loaded.map(|scenario| workers::play(&scenario, subject.ticks)) {
            Ok(Ok(simulation)) => result(&simulation, &subject.measure),
            Ok(Err(error)) => RunResult::failed(FailureKind::Crashed, error),
            Err(errors) => {
                RunResult::failed(FailureKind::DidNotLoad, errors.iter().next().map_or("", |first| first.message()))
            }
        })
    }

    fn with(&self, subject: &Subject, job: &Job) -> Result<Scenario, Diagnostics> {
        Scenario::load(
            &self.path,
            &Options { sets: subject.sets_of(job), seed: Some(job.seed), ..self.options.clone() },
        )
    }

    /// Refuses a range of which nothing loads, as when a count is given fractions.
    fn check_ranges(&self, plan: &TunePlan) -> Result<(), Problem> {
        for (at, range) in plan.ranges.iter().enumerate() {
            let errors_at = |&place: &f64| {
                let mut values = plan.start.clone();
                values[at] = range.at(place);
                self.with(&plan.subject, &Job { seed: 0, setting: 0, values }).err()
            };
            if let Some(all) = PROBES.iter().map(errors_at).collect::<Option<Vec<_>>>() {
                print_diagnostics(&all[0]);
                let problem = Problem::new(format!("the scenario does not load with `{}` in its range", range.name));
                return Err(problem.help("narrow the range, or give a whole number a step, as in size=4..20:1"));
            }
        }
        Ok(())
    }
}

fn check_measure(scenario: &Scenario, measure: &str) -> Result<(), Problem> {
    let def = scenario.definition();
    let known = || def.end.keys().chain(def.metrics.keys()).map(String::as_str).chain(["ticks"]);
    known()
        .find(|&name| name == measure)
        .map(drop)
        .ok_or_else(|| Problem::unknown("outcome or metric", measure, known()))
}

fn result(simulation: &Simulation, measure: &str) -> RunResult {
    let value = match simulation.metrics().find(|&(name, _)| name == measure) {
        _ if simulation.scenario().definition().end.contains_key(measure) => {
            (simulation.outcome() == Some(measure)).into()
        }
        Some((_, value)) => Value::from(value.map(f64::from)),
        None => simulation.now().into(),
    };
    if value.is_null() {
        return RunResult::failed(FailureKind::NoValue, format!("`{measure}` was missing at the end"));
    }
    let unmet = simulation.verdicts().into_iter().filter(|verdict| verdict.standing == Standing::Failed);
    RunResult { value, failure: None, unmet: unmet.map(|verdict| verdict.name).collect() }
}
