//! The rates, means and failures of a sweep, from which each form of output is made.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::estimate::Estimate;
use super::plan::{SpecsVersion, SweepJob, SweepPlan};
use super::results::{RunRecord, SweepResults, typed_params};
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
}

/// One measure in every setting.
pub(super) struct MeasureSection<'a> {
    pub(super) measure: Measure<'a>,
    pub(super) rows: Vec<SettingEstimates>,
    /// Enough to show the widest of its values to three figures.
    decimals: usize,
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
                if measure.is_rate() { Estimate::rate(&values) } else { Estimate::mean(&values) }
            };
            let baseline =
                |run: &RunRecord| measure.of(results.get(SweepJob { version: SpecsVersion::Baseline, ..run.job() })?);
            let current = results.of_cell((setting, SpecsVersion::Current));
            let changes: Vec<_> = current.filter_map(|run| Some(measure.of(run)? - baseline(run)?)).collect();
            let change = if measure.is_rate() { Estimate::rate_change(&changes) } else { Estimate::mean(&changes) };
            SettingEstimates { versions: [SpecsVersion::Current, SpecsVersion::Baseline].map(estimate), change }
        };
        let rows: Vec<_> = (0..results.plan.settings()).map(row).collect();
        let widest = rows.iter().flat_map(|row| row.versions).flatten().map(|it| it.value.abs()).fold(0.0, f64::max);
        let decimals = if widest > 0.0 { (2.0 - widest.log10().floor()).clamp(1.0, 12.0) as usize } else { 1 };
        Self { measure, rows, decimals }
    }

    /// A value and its interval, as people read them.
    pub(super) fn show(&self, estimate: Option<Estimate>, is_change: bool) -> [String; 2] {
        let Some(Estimate { value, interval, .. }) = estimate else { return ["none".to_owned(), String::new()] };
        let (scale, decimals) = if self.measure.is_rate() { (100.0, 1) } else { (1.0, self.decimals) };
        let number = |value: f64| match is_change {
            true => format!("{:+.decimals$}", value * scale),
            false => format!("{:.decimals$}", value * scale),
        };
        let unit = if !self.measure.is_rate() {
            ""
        } else if is_change {
            " pt"
        } else {
            "%"
        };
        let interval = interval.map(|[low, high]| format!("{} to {}", number(low), number(high)));
        [number(value) + unit, interval.unwrap_or_default()]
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
        let has_undecided = !plan.outcomes.is_empty() && results.runs().any(|run| run.outcome.is_none());
        let measures = (plan.outcomes.iter().map(|name| Measure::Outcome(Some(name))))
            .chain(has_undecided.then_some(Measure::Outcome(None)))
            .chain(plan.has_expectations.then_some(Measure::Passed))
            .chain(plan.metrics.iter().map(|name| Measure::Metric(name)))
            .chain([Measure::Ticks]);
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
        ([runs, seeds].into_iter())
            .chain((plan.settings() > 1).then(|| counted(plan.settings() as u64, "setting")))
            .chain(plan.compares.then(|| "against a baseline".to_owned()))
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
            "runs": self.results.len(),
            "planned": self.plan.runs(),
            "settings": (0..self.plan.settings()).map(setting).collect::<Vec<_>>(),
            "skipped": self.skipped(),
            "failures": self.failures.iter().map(failure).collect::<Vec<_>>(),
        })
    }
}
