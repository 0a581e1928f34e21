//! The rates, means and failures of a sweep, from which each form of output is made.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::plan::{SpecsVersion, SweepJob, SweepPlan};
use super::results::{RunRecord, SweepResults, typed_params};
use super::verdict;
use crate::experiment::estimate::Estimate;
use crate::experiment::figures::Figures;
use crate::table::{counted, grouped};

/// How many of the seeds on which an expectation failed are shown to people.
const SHOWN_SEEDS: usize = 5;

/// A number that each run gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure<'a> {
    Outcome(Option<&'a str>),
    Passed,
    Metric(&'a str),
    Ticks,
}

impl<'a> Measure<'a> {
    pub(super) fn all(plan: &'a SweepPlan) -> impl Iterator<Item = Self> {
        (plan.outcomes.iter().map(|name| Self::Outcome(Some(name))))
            .chain((!plan.outcomes.is_empty()).then_some(Self::Outcome(None)))
            .chain(plan.has_expectations.then_some(Self::Passed))
            .chain(plan.metrics.iter().map(|name| Self::Metric(name)))
            .chain([Self::Ticks])
    }

    pub(super) fn name(self) -> &'a str {
        match self {
            Self::Outcome(Some(name)) | Self::Metric(name) => name,
            Self::Outcome(None) => "no outcome",
            Self::Passed => "no expectation failed",
            Self::Ticks => "ticks",
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Outcome(_) => "outcome",
            Self::Passed => "expectations",
            Self::Metric(_) => "metric",
            Self::Ticks => "length",
        }
    }

    pub(super) fn is_rate(self) -> bool {
        matches!(self, Self::Outcome(_) | Self::Passed)
    }

    pub(super) fn of(self, run: &RunRecord) -> Option<f64> {
        match self {
            Self::Outcome(name) => Some((run.outcome.as_deref() == name).into()),
            Self::Passed => (!run.all_skipped).then(|| run.failed.is_empty().into()),
            Self::Metric(name) => run.metric(name).map(f64::from),
            Self::Ticks => Some(run.ticks.into()),
        }
    }

    /// Its value in one setting and version less that in another, seed by seed.
    pub(super) fn difference(
        self,
        results: &SweepResults,
        cell: (usize, SpecsVersion),
        (setting, version): (usize, SpecsVersion),
    ) -> Option<Estimate> {
        let other = |run: &RunRecord| self.of(results.get(SweepJob { setting, version, ..run.job() })?);
        let differences: Vec<_> = results.of_cell(cell).filter_map(|run| Some(self.of(run)? - other(run)?)).collect();
        Estimate::of_change(&differences, self.is_rate())
    }
}

/// One measure in every setting.
pub(super) struct MeasureSection<'a> {
    pub(super) measure: Measure<'a>,
    pub(super) rows: Vec<SettingEstimates>,
    pub(super) figures: Figures,
    /// `None` unless the user has said, since the command cannot tell whose win is good.
    pub(super) more_is_better: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct SettingEstimates {
    /// By [`SpecsVersion`].
    pub(super) versions: [Option<Estimate>; 2],
    /// The current less the baseline, seed by seed.
    pub(super) change: Option<Estimate>,
}

impl<'a> MeasureSection<'a> {
    fn new(measure: Measure<'a>, results: &SweepResults) -> Self {
        let row = |setting| {
            let estimate = |version| {
                let values: Vec<_> = results.of_cell((setting, version)).filter_map(|run| measure.of(run)).collect();
                Estimate::of(&values, measure.is_rate())
            };
            let change =
                measure.difference(results, (setting, SpecsVersion::Current), (setting, SpecsVersion::Baseline));
            SettingEstimates { versions: [SpecsVersion::Current, SpecsVersion::Baseline].map(estimate), change }
        };
        let plan = &results.plan;
        let rows: Vec<_> = (0..plan.settings()).map(row).collect();
        let values = rows.iter().flat_map(|row| row.versions).flatten();
        let figures = Figures::new(measure.is_rate(), values, rows.iter().filter_map(|row| row.change));
        let [more, less] =
            [&plan.maximize, &plan.minimize].map(|names| names.iter().any(|name| name == measure.name()));
        let more_is_better = (more || less || measure == Measure::Passed).then_some(!less);
        Self { measure, rows, figures, more_is_better }
    }

    /// The change in a setting and its interval, as people read them.
    pub(super) fn show_change(&self, setting: usize) -> [String; 2] {
        self.rows[setting].change.map_or_else(|| ["no pairs".to_owned(), String::new()], |it| self.figures.change(it))
    }
}

/// An expectation that failed in one setting and version.
pub(super) struct FailedExpectation<'a> {
    pub(super) expectation: &'a str,
    pub(super) cell: (usize, SpecsVersion),
    pub(super) seeds: Vec<u64>,
}

impl FailedExpectation<'_> {
    pub(super) fn some_seeds(&self) -> String {
        let shown: Vec<_> = self.seeds.iter().take(SHOWN_SEEDS).map(u64::to_string).collect();
        shown.join(", ") + if self.seeds.len() > SHOWN_SEEDS { ", …" } else { "" }
    }
}

pub(super) struct SweepReport<'a> {
    pub(super) plan: &'a SweepPlan,
    pub(super) results: &'a SweepResults,
    pub(super) sections: Vec<MeasureSection<'a>>,
    pub(super) failures: Vec<FailedExpectation<'a>>,
}

impl<'a> SweepReport<'a> {
    pub(super) fn of(results: &'a SweepResults) -> Self {
        let plan = &results.plan;
        let is_named = |name| plan.maximize.iter().chain(&plan.minimize).any(|it| it == name);
        let has_undecided = results.runs().any(|run| run.outcome.is_none());
        let measures =
            Measure::all(plan).filter(|&it| it != Measure::Outcome(None) || has_undecided || is_named(it.name()));
        let mut failures = BTreeMap::<_, Vec<_>>::new();
        for run in results.runs() {
            let SweepJob { seed, setting, version } = run.job();
            run.failed
                .iter()
                .for_each(|name| failures.entry((name.as_str(), (setting, version))).or_default().push(seed));
        }
        let failures = failures
            .into_iter()
            .map(|((expectation, cell), seeds)| FailedExpectation { expectation, cell, seeds })
            .collect();
        Self {
            plan,
            results,
            sections: measures.map(|measure| MeasureSection::new(measure, results)).collect(),
            failures,
        }
    }

    /// A value and its interval as people read them, or why there is none.
    pub(super) fn show(&self, section: &MeasureSection<'_>, (setting, version): (usize, SpecsVersion)) -> [String; 2] {
        let lack = match section.rows[setting].versions[version as usize] {
            Some(estimate) => return section.figures.value(estimate),
            None if self.results.of_cell((setting, version)).next().is_none() => "no runs",
            None if section.measure == Measure::Passed => "not checked",
            None => "no value",
        };
        [lack.to_owned(), String::new()]
    }

    /// A measure's name, with a warning if it may seem to cover expectations that were skipped.
    pub(super) fn title(&self, measure: Measure<'_>) -> String {
        match if measure == Measure::Passed { self.skipped().len() } else { 0 } {
            0 => measure.name().to_owned(),
            skipped => format!("{} ({skipped} not checked)", measure.name()),
        }
    }

    /// What every run gave for a measure, if they agree.
    pub(super) fn constant(&self, measure: Measure<'_>) -> Option<Option<f64>> {
        let first = self.results.runs().next().and_then(|run| measure.of(run));
        self.results.runs().all(|run| measure.of(run) == first).then_some(first)
    }

    pub(super) fn settings_without_runs(&self) -> usize {
        let with_runs: BTreeSet<_> = self.results.runs().map(|run| run.job().setting).collect();
        self.plan.settings() - with_runs.len()
    }

    /// Failures of the baseline do not count, since the current version may have mended them.
    pub(super) fn has_failed(&self) -> bool {
        self.failures.iter().any(|failure| failure.cell.1 == SpecsVersion::Current)
    }

    /// For each expectation that some run stopped too soon to check, the number of such runs.
    pub(super) fn skipped(&self) -> BTreeMap<&str, u64> {
        let mut counts = BTreeMap::new();
        self.results
            .runs()
            .flat_map(|run| &run.skipped)
            .for_each(|name| *counts.entry(name.as_str()).or_default() += 1);
        counts
    }

    /// What was run, in a few words each.
    pub(super) fn facts(&self) -> Vec<String> {
        let plan = self.plan;
        let made = self.results.len() as u64;
        let runs = counted(plan.runs(), "run");
        let runs = if made < plan.runs() { format!("only {} of {runs}", grouped(made)) } else { runs };
        let seeds = format!("seeds {} to {}", plan.first_seed, plan.seed_range().end());
        let settings = counted(plan.settings() as u64, "setting");
        let settings = match self.settings_without_runs() {
            0 => settings,
            without => format!("only {} of {settings}", plan.settings() - without),
        };
        ([runs, seeds].into_iter())
            .chain((plan.settings() > 1).then_some(settings))
            .chain(plan.compares.then(|| format!("against {}", plan.baseline_name())))
            .chain(plan.ticks.map(|ticks| format!("up to tick {}", grouped(ticks.into()))))
            .chain(plan.sets.iter().map(|(name, value)| format!("{name}={value}")))
            .collect()
    }

    /// How many pairs of runs had the same outcome, length and metrics in both versions, if there are two.
    pub(super) fn pairs_alike(&self) -> Option<String> {
        let baselines = self.results.runs().filter(|run| run.job().version == SpecsVersion::Baseline);
        let pairs = baselines
            .filter_map(|run| Some((run, self.results.get(SweepJob { version: SpecsVersion::Current, ..run.job() })?)));
        let is_alike =
            |a: &RunRecord, b: &RunRecord| (&a.outcome, a.ticks, &a.metrics) == (&b.outcome, b.ticks, &b.metrics);
        let (alike, all) = pairs.fold((0, 0), |(alike, all), (a, b)| (alike + usize::from(is_alike(a, b)), all + 1));
        (all > 0).then(|| format!("{alike} of {all} pairs of runs had the same outcome, length and metrics."))
    }

    pub(super) fn json(&self) -> Value {
        let measure = |section: &MeasureSection<'_>, setting: usize| {
            let SettingEstimates { versions: [current, baseline], change } = section.rows[setting];
            let kind = section.measure.kind();
            let name = section.measure.name();
            json!({"kind": kind, "name": name, "current": current, "baseline": baseline, "change": change})
        };
        let setting = |setting| {
            let measures: Vec<_> = self.sections.iter().map(|section| measure(section, setting)).collect();
            json!({"params": typed_params(self.plan, setting), "measures": measures})
        };
        let failure = |FailedExpectation { expectation, cell: (setting, version), seeds }: &FailedExpectation<'_>| json!({"expectation": expectation, "setting": setting, "version": version, "seeds": seeds});
        json!({
            "sweep": self.plan,
            "verdict": verdict::sentences(self),
            "runs": self.results.len(),
            "planned": self.plan.runs(),
            "settings": (0..self.plan.settings()).map(setting).collect::<Vec<_>>(),
            "skipped": self.skipped(),
            "failures": self.failures.iter().map(failure).collect::<Vec<_>>(),
        })
    }
}
