//! The runs of a sweep.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use warband::{Error, Tick};
use warband_sim::Standing;

use super::plan::{SpecsVersion, Sweep, SweepJob, SweepPlan};
use crate::experiment::axis::typed;
use crate::experiment::workers::play;

/// The results of one run. Nothing in it depends on the machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RunRecord {
    seed: u64,
    setting: usize,
    params: IndexMap<String, Value>,
    version: SpecsVersion,
    pub(super) outcome: Option<String>,
    pub(super) ticks: Tick,
    pub(super) metrics: IndexMap<String, Option<f32>>,
    /// The names of the expectations that failed.
    pub(super) failed: Vec<String>,
    /// The names of those that were not yet due when `--ticks` stopped the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) skipped: Vec<String>,
    /// Whether that was all of them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) all_skipped: bool,
    pub(super) checksum: String,
}

impl RunRecord {
    pub(super) fn make(sweep: &Sweep, job: SweepJob) -> Result<Self, Error> {
        let simulation = play(&sweep.scenario(job), sweep.plan.ticks)?;
        let metric = |(name, value): (&str, Option<f32>)| (name.to_owned(), value.filter(|value| value.is_finite()));
        let verdicts = simulation.verdicts();
        let names_of = |standing| -> Vec<_> {
            verdicts.iter().filter(|verdict| verdict.standing == standing).map(|verdict| verdict.name.clone()).collect()
        };
        let skipped = names_of(Standing::Skipped);
        Ok(Self {
            seed: job.seed,
            setting: job.setting,
            params: typed_params(&sweep.plan, job.setting),
            version: job.version,
            outcome: simulation.outcome().map(str::to_owned),
            ticks: simulation.now(),
            metrics: simulation.metrics().map(metric).collect(),
            failed: names_of(Standing::Failed),
            all_skipped: !skipped.is_empty() && skipped.len() == verdicts.len(),
            skipped,
            checksum: format!("{:016x}", simulation.checksum()),
        })
    }

    pub(super) fn job(&self) -> SweepJob {
        SweepJob { seed: self.seed, setting: self.setting, version: self.version }
    }

    pub(super) fn metric(&self, name: &str) -> Option<f32> {
        *self.metrics.get(name)?
    }
}

/// The varied parameters, with numbers as numbers.
pub(super) fn typed_params(plan: &SweepPlan, setting: usize) -> IndexMap<String, Value> {
    plan.params(setting).map(|(name, value)| (name.to_owned(), typed(value))).collect()
}

pub(super) struct SweepResults {
    pub(super) plan: SweepPlan,
    runs: BTreeMap<SweepJob, RunRecord>,
}

impl SweepResults {
    pub(super) fn new(plan: SweepPlan) -> Self {
        Self { plan, runs: BTreeMap::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.runs.len()
    }

    pub(super) fn has(&self, job: SweepJob) -> bool {
        self.runs.contains_key(&job)
    }

    pub(super) fn get(&self, job: SweepJob) -> Option<&RunRecord> {
        self.runs.get(&job)
    }

    /// In order of job.
    pub(super) fn runs(&self) -> impl Iterator<Item = &RunRecord> {
        self.runs.values()
    }

    /// Those of one setting and version, in order of seed.
    pub(super) fn of_cell(&self, (setting, version): (usize, SpecsVersion)) -> impl Iterator<Item = &RunRecord> {
        self.plan.seed_range().filter_map(move |seed| self.get(SweepJob { seed, setting, version }))
    }

    /// Adds a run. If the results have it already, its checksum must be the same.
    pub(super) fn add(&mut self, run: RunRecord) -> Result<(), String> {
        if !self.plan.has(run.job()) {
            return Err("this is not one of the sweep's runs".to_owned());
        }
        if self.get(run.job()).is_some_and(|known| known.checksum != run.checksum) {
            return Err(format!(
                "{} ended in two ways, so two builds of Warband ran it",
                self.plan.describe(run.job())
            ));
        }
        self.runs.entry(run.job()).or_insert(run);
        Ok(())
    }

    /// Adds the runs of another sweep, which must be the same except that it may have fewer seeds.
    pub(super) fn absorb(&mut self, other: Self) -> Result<(), String> {
        if let Some(cause) = self.plan.mismatch(&other.plan) {
            return Err(format!("this holds another sweep, which was run with {cause}"));
        }
        other.runs.into_values().try_for_each(|run| self.add(run))
    }
}
