//! What a sweep is to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use warband::{Problem, Tick};
use warband_sim::{Options, Scenario};

use super::report::Measure;
use super::results::RunRecord;
use super::{SweepArguments, baseline};
use crate::error::{CliError, print_to_stderr};
use crate::experiment::axis::{self, SweepAxis};
use crate::experiment::{MAX_RUNS, MAX_SETTINGS, fingerprint, workers};
use crate::table::counted;

/// All that the results depend on, and all that a report needs besides them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SweepPlan {
    pub(super) warband: String,
    /// The hash of Warband's source. Files of 0.1.0 have none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    source: String,
    /// The file's name without its folder, which differs between machines.
    pub(super) scenario: String,
    pub(super) description: String,
    /// A hash of the files, and of the worlds that they make.
    pub(super) fingerprint: String,
    pub(super) first_seed: u64,
    pub(super) seeds: u64,
    pub(super) ticks: Option<Tick>,
    pub(super) sets: Vec<(String, String)>,
    pub(super) axes: Vec<SweepAxis>,
    pub(super) compares: bool,
    /// What `--against` named. Files of 0.1.0 do not say.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) baseline: String,
    /// The measures of which more is better, and less.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) maximize: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) minimize: Vec<String>,
    pub(super) outcomes: IndexSet<String>,
    pub(super) metrics: IndexSet<String>,
    pub(super) has_expectations: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SpecsVersion {
    Current,
    Baseline,
}

impl SpecsVersion {
    pub(super) fn name(self) -> &'static str {
        ["current", "baseline"][self as usize]
    }
}

/// One run to make. Seeds come first, so that a sweep that is cut short has tried every setting alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SweepJob {
    pub(super) seed: u64,
    pub(super) setting: usize,
    pub(super) version: SpecsVersion,
}

impl SweepPlan {
    pub(super) fn settings(&self) -> usize {
        axis::settings(&self.axes)
    }

    pub(super) fn versions(&self) -> &'static [SpecsVersion] {
        &[SpecsVersion::Current, SpecsVersion::Baseline][..1 + usize::from(self.compares)]
    }

    pub(super) fn runs(&self) -> u64 {
        self.seeds.saturating_mul(self.settings() as u64).saturating_mul(self.versions().len() as u64)
    }

    pub(super) fn seed_range(&self) -> std::ops::RangeInclusive<u64> {
        self.first_seed..=self.first_seed + (self.seeds - 1)
    }

    pub(super) fn jobs(&self) -> impl Iterator<Item = SweepJob> {
        self.seed_range()
            .flat_map(move |seed| self.cells().map(move |(setting, version)| SweepJob { seed, setting, version }))
    }

    /// Each setting in each version.
    pub(super) fn cells(&self) -> impl Iterator<Item = (usize, SpecsVersion)> {
        (0..self.settings()).flat_map(move |setting| self.versions().iter().map(move |&version| (setting, version)))
    }

    pub(super) fn has(&self, job: SweepJob) -> bool {
        self.seed_range().contains(&job.seed) && job.setting < self.settings() && self.versions().contains(&job.version)
    }

    /// The name and value of each varied parameter. The last varies fastest.
    pub(super) fn params(&self, setting: usize) -> impl Iterator<Item = (&str, &str)> {
        axis::params(&self.axes, setting)
    }

    /// As in `gold=100, soldiers=8`, without the first `skip`.
    pub(super) fn label(&self, setting: usize, skip: usize) -> String {
        axis::label(self.params(setting).skip(skip))
    }

    pub(super) fn baseline_name(&self) -> String {
        format!("the baseline {}", self.baseline).trim_end().to_owned()
    }

    /// The same with the version, if there are two. That comes first, where a long value cannot push it out of view.
    pub(super) fn cell_label(&self, (setting, version): (usize, SpecsVersion), skip: usize) -> String {
        match (self.label(setting, skip), self.compares) {
            (label, false) => label,
            (label, true) if label.is_empty() => version.name().to_owned(),
            (label, true) => format!("{}, {label}", version.name()),
        }
    }

    pub(super) fn describe(&self, SweepJob { seed, setting, version }: SweepJob) -> String {
        match self.cell_label((setting, version), 0) {
            label if label.is_empty() => format!("seed {seed}"),
            label => format!("seed {seed} ({label})"),
        }
    }

    pub(super) fn check_size(&self) -> Result<(), String> {
        if !(1..=MAX_SETTINGS).contains(&self.settings()) || !(1..=MAX_RUNS).contains(&self.runs()) {
            return Err(format!("a sweep has at most {MAX_SETTINGS} settings and {MAX_RUNS} runs"));
        }
        self.first_seed.checked_add(self.seeds - 1).map(drop).ok_or_else(|| format!("no seed is above {}", u64::MAX))
    }

    fn check_aims(&self) -> Result<(), Problem> {
        let known = || Measure::all(self).map(Measure::name);
        if let Some(name) = self.maximize.iter().find(|name| self.minimize.contains(name)) {
            return Err(Problem::new(format!("`{name}` is given to both --maximize and --minimize")));
        }
        let unknown = self.maximize.iter().chain(&self.minimize).find(|name| known().all(|known| known != *name));
        unknown.map_or(Ok(()), |name| Err(Problem::unknown("outcome or metric", name, known())))
    }

    /// Why runs of `other` are not runs of this.
    pub(super) fn mismatch(&self, other: &Self) -> Option<&'static str> {
        let seeds = self.seed_range();
        let others = other.seed_range();
        let causes = [
            (self.warband != other.warband, "another version of Warband"),
            (self.source != other.source, fingerprint::OTHER_SOURCE),
            (self.sets != other.sets || self.axes != other.axes, "other parameters"),
            (self.ticks != other.ticks, "another --ticks"),
            (self.compares != other.compares, "another --against"),
            (self.fingerprint != other.fingerprint, "other specs, or another scenario or map"),
            (!seeds.contains(others.start()) || !seeds.contains(others.end()), "seeds that this sweep leaves out"),
        ];
        causes.into_iter().find_map(|(differs, cause)| differs.then_some(cause))
    }

    fn cell(&self, job: SweepJob) -> usize {
        job.setting * self.versions().len() + job.version as usize
    }
}

/// A plan with its scenarios loaded.
pub(super) struct Sweep {
    pub(super) plan: SweepPlan,
    /// In the order of [`SweepPlan::cells`].
    scenarios: Vec<Scenario>,
}

impl Sweep {
    pub(super) fn load(arguments: &SweepArguments) -> Result<Self, CliError> {
        let options = arguments.setup.options(Options::default())?;
        let mut plan = outline(arguments, &options)?;
        let SweepArguments { against, setup, .. } = arguments;
        let path = &setup.scenario;
        let load = |setting| {
            let mut options = options.clone();
            options.sets.extend(plan.params(setting).map(|(name, value)| (name.to_owned(), value.to_owned())));
            let current = Scenario::load(path, &options)?;
            let print = fingerprint::of_scenario(path, &current)?;
            let baseline = plan.compares.then(|| baseline::load(against, path, &current, &options));
            Ok(((current, print), baseline))
        };
        let loaded: Vec<Result<_, CliError>> = (0..plan.settings()).into_par_iter().map(load).collect();
        let mut versions = Vec::new();
        for (current, baseline) in loaded.into_iter().collect::<Result<Vec<_>, _>>()? {
            versions.push(current);
            if let Some(baseline) = baseline.transpose().map_err(|errors| baseline::blame(against, path, errors))? {
                let print = fingerprint::of_scenario(Path::new(&plan.baseline_name()), &baseline)?;
                versions.push((baseline, print));
            }
        }
        let (scenarios, prints): (Vec<_>, Vec<_>) = versions.into_iter().unzip();

        let whole = fingerprint::combined(prints);
        let definitions = scenarios.iter().map(Scenario::definition);
        plan.fingerprint = format!("{whole:016x}");
        plan.first_seed = scenarios[0].config().seed;
        plan.description.clone_from(&scenarios[0].definition().description);
        plan.outcomes = definitions.clone().flat_map(|def| def.end.keys().cloned()).collect();
        plan.metrics = definitions.clone().flat_map(|def| def.metrics.keys().cloned()).collect();
        plan.has_expectations = definitions.clone().any(|def| !def.expect.is_empty());
        plan.check_size().map_err(Problem::new)?;
        plan.check_aims()?;
        Ok(Self { plan, scenarios })
    }

    pub(super) fn scenario(&self, job: SweepJob) -> Scenario {
        self.scenarios[self.plan.cell(job)].with_seed(job.seed)
    }

    /// Hands each run to `keep` as it ends. `share` counts those that were made earlier too.
    pub(super) fn run_all(
        &self,
        jobs: &[SweepJob],
        share: usize,
        mut keep: impl FnMut(RunRecord) -> Result<(), CliError>,
    ) -> Result<(), CliError> {
        let done = share - jobs.len();
        if done > 0 {
            print_to_stderr(format_args!("resuming: {done} of {} are there already", counted(share as u64, "run")));
        }
        let bar = workers::progress("run", done, share);
        workers::run_all(
            jobs,
            |&job| RunRecord::make(self, job),
            |&job, run| {
                bar.inc(1);
                keep(run.map_err(|error| Problem::new(format!("{}: {error}", self.plan.describe(job))))?)
            },
        )
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.scenarios.iter().flat_map(Scenario::files).map(PathBuf::as_path).collect::<BTreeSet<_>>().into_iter()
    }
}

/// The part of the plan that the arguments give, before any scenario is loaded.
fn outline(arguments: &SweepArguments, options: &Options) -> Result<SweepPlan, Problem> {
    let mut names: BTreeSet<_> = options.sets.iter().map(|(name, _)| name).collect();
    if let Some(axis) = arguments.axes.iter().find(|axis| !names.insert(&axis.name)) {
        return Err(Problem::new(format!("`{}` is given twice, by --vary or --set", axis.name)));
    }
    // Sorted by name, so that the order of the flags does not matter. Of two with one name, the last counts.
    let sets: std::collections::BTreeMap<_, _> = options.sets.iter().cloned().collect();
    let plan = SweepPlan {
        warband: env!("CARGO_PKG_VERSION").to_owned(),
        source: fingerprint::SOURCE.to_owned(),
        scenario: arguments.setup.scenario.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        description: String::new(),
        fingerprint: String::new(),
        first_seed: 0,
        seeds: arguments.seeds,
        ticks: arguments.ticks,
        sets: sets.into_iter().collect(),
        axes: arguments.axes.clone(),
        compares: !arguments.against.is_empty(),
        baseline: baseline::name(&arguments.against),
        maximize: arguments.maximize.clone(),
        minimize: arguments.minimize.clone(),
        outcomes: IndexSet::new(),
        metrics: IndexSet::new(),
        has_expectations: false,
    };
    plan.check_size().map(|()| plan).map_err(Problem::new)
}

/// One of several shares of a sweep. Each has as many runs of a setting as the next, to within one.
#[derive(Clone, Copy, Debug)]
pub(super) struct SweepShard {
    /// From 0.
    index: u64,
    count: u64,
}

impl SweepShard {
    pub(super) fn has(self, job: SweepJob, plan: &SweepPlan) -> bool {
        (plan.cell(job) as u64 * plan.seeds + (job.seed - plan.first_seed)) % self.count == self.index
    }
}

impl FromStr for SweepShard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse::<u64>(), count.parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => Ok(Self { index: number - 1, count }),
            _ => Err("write K/N with K from 1 to N, as in 2/8"),
        }
    }
}
