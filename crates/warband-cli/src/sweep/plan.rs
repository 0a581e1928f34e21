//! What a sweep is to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use warband::{Problem, Tick};
use warband_sim::{Options, Scenario, Simulation};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::SweepArguments;
use super::axis::SweepAxis;
use crate::check::is_scenario;
use crate::error::{CliError, in_file};

/// The most combinations of parameters. Each keeps its scenario in memory, so that files may change meanwhile.
pub(super) const MAX_SETTINGS: usize = 2000;
pub(super) const MAX_RUNS: u64 = 1_000_000;

/// All that the results depend on, and all that a report needs besides them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SweepPlan {
    pub(super) warband: String,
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
        self.axes.iter().fold(1, |count, axis| count.saturating_mul(axis.values.len()))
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

    pub(super) fn first_job(&self) -> SweepJob {
        SweepJob { seed: self.first_seed, setting: 0, version: SpecsVersion::Current }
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
        self.axes.iter().scan(self.settings(), move |stride, axis| {
            *stride /= axis.values.len();
            Some((axis.name.as_str(), axis.values[setting / *stride % axis.values.len()].as_str()))
        })
    }

    /// As in `gold=100, soldiers=8`, without the first `skip`.
    pub(super) fn label(&self, setting: usize, skip: usize) -> String {
        self.params(setting).skip(skip).map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
    }

    /// The same with the version, if there are two.
    pub(super) fn cell_label(&self, (setting, version): (usize, SpecsVersion), skip: usize) -> String {
        match (self.label(setting, skip), self.compares) {
            (label, false) => label,
            (label, true) if label.is_empty() => version.name().to_owned(),
            (label, true) => format!("{label}, {}", version.name()),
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

    /// Why runs of `other` are not runs of this.
    pub(super) fn mismatch(&self, other: &Self) -> Option<&'static str> {
        let seeds = self.seed_range();
        let others = other.seed_range();
        let causes = [
            (self.warband != other.warband, "another version of Warband"),
            (self.sets != other.sets || self.axes != other.axes, "other parameters"),
            (self.ticks != other.ticks, "another --ticks"),
            (self.compares != other.compares, "another --against"),
            (self.fingerprint != other.fingerprint, "other specs, or another scenario, map or build of Warband"),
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
        let load = |(setting, version)| {
            let mut options = options.clone();
            options.sets.extend(plan.params(setting).map(|(name, value)| (name.to_owned(), value.to_owned())));
            let path = match (version, &arguments.against[..]) {
                (SpecsVersion::Current, _) => &arguments.setup.scenario,
                (SpecsVersion::Baseline, [scenario]) if is_scenario(scenario) => scenario,
                (SpecsVersion::Baseline, specs) => {
                    options.specs = Some(specs.to_vec());
                    &arguments.setup.scenario
                }
            };
            let scenario = Scenario::load(path, &options)?;
            fingerprint(path, &scenario).map(|fingerprint| (scenario, fingerprint))
        };
        let loaded: Vec<Result<_, CliError>> = plan.cells().collect::<Vec<_>>().into_par_iter().map(load).collect();
        let (scenarios, prints): (Vec<_>, Vec<_>) = loaded.into_iter().collect::<Result<_, _>>()?;

        let whole = prints.iter().fold(0, |hash, print: &u64| xxh3_64_with_seed(&print.to_le_bytes(), hash));
        let definitions = scenarios.iter().map(Scenario::definition);
        plan.fingerprint = format!("{whole:016x}");
        plan.first_seed = scenarios[0].config().seed;
        plan.description.clone_from(&scenarios[0].definition().description);
        plan.outcomes = definitions.clone().flat_map(|def| def.end.keys().cloned()).collect();
        plan.metrics = definitions.clone().flat_map(|def| def.metrics.keys().cloned()).collect();
        plan.has_expectations = definitions.clone().any(|def| !def.expect.is_empty());
        plan.check_size().map_err(Problem::new)?;
        Ok(Self { plan, scenarios })
    }

    pub(super) fn scenario(&self, job: SweepJob) -> Scenario {
        self.scenarios[self.plan.cell(job)].with_seed(job.seed)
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
        scenario: arguments.setup.scenario.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        description: String::new(),
        fingerprint: String::new(),
        first_seed: 0,
        seeds: arguments.seeds,
        ticks: arguments.ticks,
        sets: sets.into_iter().collect(),
        axes: arguments.axes.clone(),
        compares: !arguments.against.is_empty(),
        outcomes: IndexSet::new(),
        metrics: IndexSet::new(),
        has_expectations: false,
    };
    plan.check_size().map(|()| plan).map_err(Problem::new)
}

fn fingerprint(path: &Path, scenario: &Scenario) -> Result<u64, CliError> {
    let start = Simulation::new(&scenario.with_seed(1)).map_err(|error| in_file(path, error))?;
    scenario.files().iter().try_fold(start.checksum(), |hash, file| {
        let mut bytes = std::fs::read(file).map_err(|error| in_file(file, format!("cannot read the file: {error}")))?;
        // Checkouts on different systems end their lines differently.
        bytes.retain(|&byte| byte != b'\r');
        Ok(xxh3_64_with_seed(&bytes, hash))
    })
}

/// One of several shares of a sweep. Each has as many runs of a setting as the next, to within one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shard {
    /// From 0.
    index: u64,
    count: u64,
}

impl Shard {
    pub(super) fn has(self, job: SweepJob, plan: &SweepPlan) -> bool {
        (plan.cell(job) as u64 * plan.seeds + (job.seed - plan.first_seed)) % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse::<u64>(), count.parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => Ok(Self { index: number - 1, count }),
            _ => Err("write K/N with K from 1 to N, as in 2/8"),
        }
    }
}
