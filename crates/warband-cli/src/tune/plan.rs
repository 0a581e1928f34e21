//! What a search is to do, and the runs that it is made of.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use warband::{Problem, Random, Tick};

use super::TuneArguments;
use super::range::{ParameterRange, to_json};
use crate::experiment::axis::{self, SweepAxis, number};
use crate::experiment::{MAX_RUNS, MAX_SETTINGS, fingerprint};

const MAX_PARAMETERS: usize = 100;
/// How far the seeds of the test lie above those of the search, which uses fewer than this.
const TEST_SEEDS: u64 = MAX_RUNS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TuneAim {
    Maximize,
    Minimize,
    Target(f64),
}

impl TuneAim {
    /// How bad a mean is. Less is better.
    pub(super) fn loss(self, mean: f64) -> f64 {
        match self {
            Self::Maximize => -mean,
            Self::Minimize => mean,
            Self::Target(target) => (mean - target).abs(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Method {
    /// A survey that a model of the results leads, and then CMA-ES
    Guided,
    /// Evenly from the ranges, to compare with
    Random,
}

/// All that the result of a run depends on besides its job. Searches that agree on this can share their runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Subject {
    /// The scenario's file name without its folder, or the command and its arguments.
    pub(super) evaluator: Vec<String>,
    /// Of the scenario. A command has none.
    pub(super) fingerprint: Option<String>,
    /// The hash of the source of the Warband that plays the scenario.
    pub(super) source: Option<String>,
    pub(super) measure: String,
    pub(super) parameters: Vec<String>,
    pub(super) sets: BTreeMap<String, String>,
    pub(super) axes: Vec<SweepAxis>,
    pub(super) ticks: Option<Tick>,
}

impl Subject {
    /// Why runs of `other` are not runs of this.
    pub(super) fn mismatch(&self, other: &Self) -> Option<&'static str> {
        let causes = [
            (self.evaluator != other.evaluator, "another scenario or command"),
            (self.source != other.source, fingerprint::OTHER_SOURCE),
            (self.measure != other.measure, "another measure"),
            (
                self.parameters != other.parameters || self.sets != other.sets || self.axes != other.axes,
                "other parameters",
            ),
            (self.ticks != other.ticks, "another --ticks"),
            (self.fingerprint != other.fingerprint, "other specs, or another scenario or map"),
        ];
        causes.into_iter().find_map(|(differs, cause)| differs.then_some(cause))
    }

    /// Every parameter that a run is given, as `--set` would take it.
    pub(super) fn sets_of(&self, job: &Job) -> Vec<(String, String)> {
        let varied = axis::params(&self.axes, job.setting).map(|(name, value)| (name.to_owned(), value.to_owned()));
        let tuned = self.parameters.iter().cloned().zip(job.values.iter().map(|&value| to_json(value).to_string()));
        self.sets.clone().into_iter().chain(varied).chain(tuned).collect()
    }

    pub(super) fn named(&self, values: &[f64]) -> IndexMap<&str, Value> {
        self.parameters.iter().map(String::as_str).zip(values.iter().copied().map(to_json)).collect()
    }
}

#[derive(Serialize)]
pub(super) struct TunePlan {
    #[serde(flatten)]
    pub(super) subject: Subject,
    pub(super) aim: TuneAim,
    pub(super) ranges: Vec<ParameterRange>,
    /// The values before tuning. They may lie outside the ranges.
    pub(super) start: Vec<f64>,
    pub(super) method: Method,
    pub(super) first_seed: u64,
    /// The most runs of the search.
    pub(super) budget: usize,
    /// The runs of the starting values in the test, and as many of the tuned ones.
    pub(super) test_runs: usize,
}

impl TunePlan {
    /// The part that the arguments give. A parameter that `--set` does not name starts in the middle of its range.
    pub(super) fn outline(arguments: &TuneArguments) -> Result<Self, Problem> {
        let TuneArguments { ranges, axes, aim, .. } = arguments;
        let mut sets: BTreeMap<_, _> = arguments.sets.iter().cloned().collect();
        let start = ranges.iter().map(|range| match sets.remove(&range.name) {
            Some(text) => number(&text)
                .ok_or_else(|| Problem::new(format!("`{}` is tuned, so it must start at a number", range.name))),
            None => Ok(range.at(0.5)),
        });
        let start = start.collect::<Result<_, _>>()?;
        let mut seen: BTreeSet<_> = sets.keys().collect();
        let mut names = ranges.iter().map(|range| &range.name).chain(axes.iter().map(|axis| &axis.name));
        if let Some(name) = names.find(|name| !seen.insert(name)) {
            return Err(Problem::new(format!("`{name}` is given twice, by --param, --vary or --set")));
        }
        let settings = axis::settings(axes);
        if ranges.len() > MAX_PARAMETERS || settings > MAX_SETTINGS {
            return Err(Problem::new(format!(
                "a search has at most {MAX_PARAMETERS} parameters and {MAX_SETTINGS} settings"
            )));
        }
        let (measure, aim) = aim.chosen();
        let parameters = ranges.iter().map(|range| range.name.clone()).collect();
        let evaluator = arguments.command.clone();
        Ok(Self {
            subject: Subject {
                evaluator,
                fingerprint: None,
                source: None,
                measure,
                parameters,
                sets,
                axes: axes.clone(),
                ticks: arguments.ticks,
            },
            aim,
            ranges: ranges.clone(),
            start,
            method: arguments.method,
            first_seed: arguments.seed.unwrap_or(1),
            budget: arguments.runs as usize,
            test_runs: (arguments.test_runs as usize).next_multiple_of(settings),
        })
    }

    pub(super) fn check_seeds(&self) -> Result<(), Problem> {
        let last = self.first_seed.checked_add(TEST_SEEDS + self.test_runs as u64);
        last.map(drop).ok_or_else(|| {
            Problem::new(format!(
                "no seed is above {}, and the test needs those from {TEST_SEEDS} above the first",
                u64::MAX
            ))
        })
    }

    pub(super) fn settings(&self) -> usize {
        axis::settings(&self.subject.axes)
    }

    pub(super) fn start_places(&self) -> Vec<f64> {
        self.ranges.iter().zip(&self.start).map(|(range, &value)| range.place(value)).collect()
    }

    pub(super) fn values_at(&self, places: &[f64]) -> Vec<f64> {
        self.ranges.iter().zip(places).map(|(range, &place)| range.at(place)).collect()
    }

    /// The search's trial of this number. Each has its own seed, and each round of the settings is in a new order.
    pub(super) fn search_job(&self, values: &[f64], trial: usize) -> Job {
        let round = Random::new(self.first_seed).with((trial / self.settings()) as u64);
        let mut order: Vec<_> = (0..self.settings()).collect();
        order.sort_by_cached_key(|&setting| round.with(setting as u64).bits());
        Job { seed: self.first_seed + trial as u64, setting: order[trial % order.len()], values: values.to_vec() }
    }

    pub(super) fn test_job(&self, values: &[f64], trial: usize) -> Job {
        Job {
            seed: self.first_seed + TEST_SEEDS + trial as u64,
            setting: trial % self.settings(),
            values: values.to_vec(),
        }
    }
}

/// One run to make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Job {
    pub(super) seed: u64,
    pub(super) setting: usize,
    /// Of the tuned parameters, in order.
    pub(super) values: Vec<f64>,
}

pub(super) type JobKey = (u64, usize, Vec<u64>);

impl Job {
    pub(super) fn key(&self) -> JobKey {
        (self.seed, self.setting, self.values.iter().map(|value| value.to_bits()).collect())
    }
}

/// A job and what came of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TuneRun {
    #[serde(flatten)]
    pub(super) job: Job,
    #[serde(flatten)]
    pub(super) result: RunResult,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RunResult {
    /// The measure: a number, or a boolean if it is a rate. A run that failed has none.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub(super) value: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failure: Option<RunFailure>,
    /// The expectations of a scenario that did not hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) unmet: Vec<String>,
}

impl RunResult {
    pub(super) fn failed(kind: FailureKind, detail: impl ToString) -> Self {
        Self { failure: Some(RunFailure { kind, detail: detail.to_string() }), ..Self::default() }
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.value.as_f64().or(self.value.as_bool().map(f64::from))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RunFailure {
    pub(super) kind: FailureKind,
    pub(super) detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FailureKind {
    Crashed,
    TimedOut,
    NoValue,
    DidNotLoad,
}

impl FailureKind {
    pub(super) fn words(self) -> &'static str {
        ["crashed", "timed out", "gave no value", "did not load"][self as usize]
    }
}
