//! What a search found, from which each form of output is made.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::held_out::{Comparison, HeldOutTest, TuneFinding};
use super::plan::{FailureKind, Method, RunResult, TuneAim, TunePlan, TuneRun};
use super::search::SearchResult;
use crate::experiment::axis;
use crate::experiment::estimate::Estimate;
use crate::experiment::figures::{Figures, in_words};
use crate::table::{counted, grouped, plain, table};

pub(super) struct TuneReport<'a> {
    pub(super) plan: &'a TunePlan,
    pub(super) description: &'a str,
    pub(super) search: SearchResult,
    pub(super) test: HeldOutTest,
    /// Those of the search and of the test, each once.
    pub(super) runs: Vec<TuneRun>,
}

/// The runs that failed in one way.
#[derive(Serialize)]
pub(super) struct FailedRuns<'a> {
    pub(super) kind: FailureKind,
    pub(super) runs: u64,
    /// The seed, parameters and message of the first.
    pub(super) seed: u64,
    pub(super) params: String,
    pub(super) detail: &'a str,
}

impl TuneReport<'_> {
    /// The tuned values, or the starting ones if those did as well.
    pub(super) fn kept_values(&self) -> &[f64] {
        if self.test.is_better(self.plan.aim) { &self.search.best } else { &self.plan.start }
    }

    pub(super) fn has_succeeded(&self) -> bool {
        let [start, tuned] = self.failed_in_test();
        matches!(self.test.finding(self.plan.aim), TuneFinding::Gain | TuneFinding::OnTarget) && tuned <= start
    }

    pub(super) fn title(&self) -> String {
        self.plan.subject.evaluator.join(" ")
    }

    pub(super) fn figures(&self) -> Figures {
        let Comparison { start, tuned, change } = self.test.overall();
        Figures::new(self.test.is_rate, start.into_iter().chain(tuned), change.into_iter())
    }

    /// Whether a higher measure than the start's is better.
    pub(super) fn more_is_better(&self) -> Option<bool> {
        match self.plan.aim {
            TuneAim::Maximize => Some(true),
            TuneAim::Minimize => Some(false),
            TuneAim::Target(_) => None,
        }
    }

    pub(super) fn facts(&self) -> Vec<String> {
        let plan = self.plan;
        let (all, survey) = (self.search.generations.len(), self.search.survey);
        let generations = |count: usize| counted(count as u64, "generation");
        let stages = match plan.method {
            Method::Random => format!("{} of random search", generations(all)),
            Method::Guided if survey == all => format!("{} of survey", generations(all)),
            Method::Guided => format!("{} of survey and {} of CMA-ES", generations(survey), all - survey),
        };
        let search = format!("{} in {stages}", counted(self.search.runs as u64, "run"));
        let [first, last] = [0, plan.test_runs - 1].map(|trial| plan.test_job(&[], trial).seed);
        ([search, format!("tested on seeds {first} to {last}")].into_iter())
            .chain((plan.settings() > 1).then(|| counted(plan.settings() as u64, "setting")))
            .chain(plan.subject.ticks.map(|ticks| format!("up to tick {}", grouped(ticks.into()))))
            .chain(plan.subject.sets.iter().map(|(name, value)| format!("{name}={value}")))
            .collect()
    }

    /// The sentences with which the report opens.
    pub(super) fn verdict(&self) -> Vec<String> {
        let [start, tuned] = self.failed_in_test();
        let failed: u64 = self.failures().iter().map(|failure| failure.runs).sum();
        let mut values = self.runs.iter().filter_map(|run| run.result.number());
        let is_flat = values.next().is_some_and(|first| values.all(|value| value == first));
        let notes = [
            self.leading_parameters(),
            is_flat.then(|| "Every run gave the same value, so the search had nothing to follow: try a finer measure.".to_owned()),
            (!self.test.is_better(self.plan.aim)).then(|| "The tuned values did no better, so the starting values are kept.".to_owned()),
            (failed > 0).then(|| {
                let all = counted(self.runs.len() as u64, "run");
                format!("{failed} of {all} failed. In the test, {start} of the starting values' did, and {tuned} of the tuned values'.")
            }),
        ];
        [self.answer()].into_iter().chain(notes.into_iter().flatten()).collect()
    }

    /// The whole test, and then each setting if there are several.
    pub(super) fn comparisons(&self) -> Vec<(String, Comparison)> {
        let settings = self.plan.settings();
        let label = |setting| axis::label(axis::params(&self.plan.subject.axes, setting));
        let each = (0..settings).filter(|_| settings > 1).map(|it| (label(it), self.test.in_setting(it, settings)));
        [("in all".to_owned(), self.test.overall())].into_iter().chain(each).collect()
    }

    /// The parameters, with the one whose change matters most first.
    pub(super) fn ranked_parameters(&self) -> Vec<usize> {
        let size = |&at: &usize| self.test.effects[at].map_or(-1.0, |effect| effect.value.abs());
        let mut order: Vec<_> = (0..self.plan.ranges.len()).collect();
        order.sort_by(|a, b| size(b).total_cmp(&size(a)));
        order
    }

    pub(super) fn failures(&self) -> Vec<FailedRuns<'_>> {
        let mut counts = BTreeMap::new();
        for (TuneRun { job, .. }, failure) in
            self.runs.iter().filter_map(|run| Some((run, run.result.failure.as_ref()?)))
        {
            let first = || {
                let params =
                    axis::label(self.plan.subject.sets_of(job).iter().map(|(name, value)| (&**name, &**value)));
                FailedRuns { kind: failure.kind, runs: 0, seed: job.seed, params, detail: &failure.detail }
            };
            counts.entry(failure.kind).or_insert_with(first).runs += 1;
        }
        counts.into_values().collect()
    }

    /// For each expectation that failed in the test, in how many runs of the starting and of the tuned values.
    pub(super) fn unmet(&self) -> BTreeMap<&str, [u64; 2]> {
        let mut counts = BTreeMap::<_, [u64; 2]>::new();
        for (side, results) in [&self.test.start, &self.test.tuned].into_iter().enumerate() {
            results
                .iter()
                .flat_map(|result| &result.unmet)
                .for_each(|name| counts.entry(name.as_str()).or_default()[side] += 1);
        }
        counts
    }

    pub(super) fn show_value(&self, estimate: Option<Estimate>) -> [String; 2] {
        estimate.map_or_else(|| ["no value".to_owned(), String::new()], |it| self.figures().value(it))
    }

    pub(super) fn show_change(&self, estimate: Option<Estimate>) -> [String; 2] {
        estimate.map_or_else(Default::default, |it| self.figures().change(it))
    }

    pub(super) fn text(&self) -> String {
        let mut text = plain(&format!("{}: {}", self.title(), self.facts().join(", "))) + "\n\n";
        text.extend(self.verdict().iter().map(|sentence| plain(sentence) + "\n"));
        let star = |change: Option<Estimate>| change.filter(Estimate::is_clear).map(|_| "*".to_owned());
        let parameters = self.ranked_parameters().into_iter().map(|at| {
            let (range, effect) = (&self.plan.ranges[at], self.test.effects[at]);
            let values = [self.plan.start[at], self.search.best[at]].map(|value| value.to_string());
            let first = [range.name.clone(), format!("{} to {}", range.low, range.high)];
            [first, values, self.show_change(effect)].concat().into_iter().chain(star(effect)).collect()
        });
        let columns = if self.test.effects.iter().any(Option::is_some) { 6 } else { 4 };
        text += &table(&["parameter", "range", "start", "tuned", "its effect", "95% interval"][..columns], parameters);
        let comparisons = self.comparisons().into_iter().map(|(label, Comparison { start, tuned, change })| {
            let figures = [self.show_value(start), self.show_value(tuned), self.show_change(change)].concat();
            [label].into_iter().chain(figures).chain(star(change)).collect()
        });
        let interval = "95% interval";
        text += &table(
            &[&self.plan.subject.measure, "start", interval, "tuned", interval, "change", interval],
            comparisons,
        );
        text += "\n* The interval leaves out 0.\n";
        let unmet = self.unmet().into_iter().map(|(name, runs)| [&[name.to_owned()], &runs.map(grouped)[..]].concat());
        text += &table(&["expectations that failed in the test", "start", "tuned"], unmet);
        for FailedRuns { kind, runs, seed, params, detail } in self.failures() {
            let count = format!("FAILED  {} {}", counted(runs, "run"), kind.words());
            text +=
                &format!("\n{count}, the first on seed {seed} with {}\n        {}\n", plain(&params), plain(detail));
        }
        text.trim_end().to_owned()
    }

    pub(super) fn json(&self) -> Value {
        let TunePlan { subject, start, ranges, .. } = self.plan;
        let settings = self.plan.settings();
        let setting = |setting| {
            let mut object = json!(self.test.in_setting(setting, settings));
            object["params"] =
                axis::params(&subject.axes, setting).map(|(name, value)| (name, axis::typed(value))).collect();
            object
        };
        let parameter = |at: usize| json!({"name": ranges[at].name, "start": start[at], "tuned": self.search.best[at], "effect": self.test.effects[at]});
        json!({
            "tune": self.plan,
            "verdict": self.verdict(),
            "finding": self.test.finding(self.plan.aim),
            "values": subject.named(self.kept_values()),
            "parameters": self.ranked_parameters().into_iter().map(parameter).collect::<Vec<_>>(),
            "test": self.test.overall(),
            "settings": (0..settings).map(setting).collect::<Vec<_>>(),
            "runs": {"search": self.search.runs, "all": self.runs.len()},
            "failures": self.failures(),
            "unmet": self.unmet(),
        })
    }

    /// Of the starting values and of the tuned ones.
    fn failed_in_test(&self) -> [usize; 2] {
        let count = |results: &Vec<RunResult>| results.iter().filter(|result| result.failure.is_some()).count();
        [&self.test.start, &self.test.tuned].map(count)
    }

    fn answer(&self) -> String {
        let (measure, aim) = (&self.plan.subject.measure, self.plan.aim);
        let Comparison { start, tuned, change: change @ Some(_) } = self.test.overall() else {
            return "There is no gain to report: on no seed of the test did both sets of values give a result."
                .to_owned();
        };
        let [from, to] = [start, tuned].map(|estimate| self.show_value(estimate)[0].clone());
        let moved = format!("on unseen seeds, `{measure}` went from {from} to {to}");
        let change = in_words(self.show_change(change));
        let TuneAim::Target(value) = aim else {
            let opening = if self.test.finding(aim) == TuneFinding::Gain {
                "The gain is clear"
            } else {
                "There is no clear gain"
            };
            return format!("{opening}: {moved}, a change of {change}.");
        };
        let target = &self.show_value(Some(Estimate { value, interval: None, runs: 0 }))[0];
        let state = if self.test.finding(aim) == TuneFinding::OnTarget { "met" } else { "missed" };
        let kept = in_words(self.show_value(self.test.kept(aim)));
        format!(
            "The target of {target} is {state}: on unseen seeds, `{measure}` is {kept}. It was {from} at the start."
        )
    }

    fn leading_parameters(&self) -> Option<String> {
        self.test.effects.iter().flatten().next()?;
        let clear =
            self.ranked_parameters().into_iter().filter(|&at| self.test.effects[at].is_some_and(|it| it.is_clear()));
        Some(match &clear.map(|at| format!("`{}`", self.plan.ranges[at].name)).collect::<Vec<_>>()[..] {
            [] => "No one parameter makes a clear difference alone.".to_owned(),
            names => format!("What clearly matters, with the most first: {}.", names.join(", ")),
        })
    }
}
