//! The sentences with which a sweep's report opens.

use super::plan::SpecsVersion::Current;
use super::report::{Measure, MeasureSection, SettingEstimates, SweepReport};
use crate::experiment::estimate::Estimate;
use crate::experiment::figures::in_words;
use crate::table::counted;

pub(super) fn sentences(report: &SweepReport<'_>) -> Vec<String> {
    let plan = report.plan;
    let section = main_section(report);
    let answers = match (plan.settings(), plan.compares) {
        _ if report.results.len() == 0 => vec!["There are no runs yet.".to_owned()],
        (1, false) => vec![level(section)],
        (1, true) => vec![change(report, section)],
        (_, false) => vec![leader(report, section)],
        (_, true) => vec![leader(report, section), changes(report, section)],
    };
    let count = |number: usize, noun| (number > 0).then(|| counted(number as u64, noun));
    let failed = report.results.runs().filter(|run| run.job().version == Current && !run.failed.is_empty()).count();
    let caveats = [
        count(failed, "run").map(|runs| format!("An expectation failed in {runs}.")),
        count(report.skipped().len(), "expectation").map(|some| format!("--ticks left {some} unchecked.")),
        count(report.settings_without_runs(), "setting").map(|some| format!("There are no runs of {some} yet.")),
    ];
    answers.into_iter().chain(caveats.into_iter().flatten()).collect()
}

/// The measure that the user named, or else the commonest outcome or the first metric that differs between runs.
///
/// It is not the one that differs most, since that would make chance differences look clear.
fn main_section<'r, 'a>(report: &'r SweepReport<'a>) -> &'r MeasureSection<'a> {
    let SweepReport { plan, results, sections, .. } = report;
    let named = plan.maximize.iter().chain(&plan.minimize).next();
    let varying = || sections.iter().filter(|section| report.constant(section.measure).is_none());
    let outcomes = varying().filter(|section| matches!(section.measure, Measure::Outcome(Some(_))));
    let times =
        |section: &&MeasureSection<'_>| results.runs().filter(|run| section.measure.of(run) == Some(1.0)).count();
    (sections.iter().find(|section| named.is_some_and(|name| name == section.measure.name())))
        .or_else(|| outcomes.rev().max_by_key(times))
        .or_else(|| varying().find(|section| !section.measure.is_rate()))
        .or_else(|| sections.iter().find(|section| section.measure.is_rate() && times(section) > 0))
        .unwrap_or(&sections[0])
}

fn level(section: &MeasureSection<'_>) -> String {
    let name = section.measure.name();
    match section.rows[0].versions[0] {
        Some(estimate) => format!("`{name}` is {}.", in_words(section.figures.value(estimate))),
        None => format!("No run has a value for `{name}`."),
    }
}

fn leader(report: &SweepReport<'_>, section: &MeasureSection<'_>) -> String {
    let name = section.measure.name();
    let sign = if section.more_is_better == Some(false) { -1.0 } else { 1.0 };
    let rows = section.rows.iter().enumerate();
    let mut ranked: Vec<_> = rows.filter_map(|(setting, row)| Some((setting, row.versions[0]?))).collect();
    ranked.sort_by(|(_, a), (_, b)| (sign * b.value).total_cmp(&(sign * a.value)));
    let label = |setting| report.plan.label(setting, 0);
    let value = |estimate| section.figures.value(estimate)[0].clone();
    let [(first, best), (second, next), ..] = ranked[..] else {
        return format!("No setting leads: fewer than two have a value for `{name}`.");
    };
    let tied = ranked.iter().take_while(|(_, other)| other.value == best.value).count();
    if tied == ranked.len() {
        return format!("No setting leads: `{name}` is {} in each of the {tied} that have it.", value(best));
    } else if tied > 1 {
        return format!(
            "No setting leads: `{}` ties on `{name}` with {}, at {}.",
            label(first),
            counted(tied as u64 - 1, "other"),
            value(best)
        );
    }
    let leads =
        if section.more_is_better.is_some() || section.measure.is_rate() { "leads on" } else { "has the highest" };
    let gap = section.measure.difference(report.results, (first, Current), (second, Current));
    let figures = format!("{}, against {} for {}", value(best), value(next), label(second));
    format!("`{}` {leads} `{name}`: {figures}. {}", label(first), clarity("gap", section, gap))
}

fn change(report: &SweepReport<'_>, section: &MeasureSection<'_>) -> String {
    let (name, baseline) = (section.measure.name(), report.plan.baseline_name());
    let SettingEstimates { versions: [Some(now), Some(before)], change } = section.rows[0] else {
        return format!("`{name}` cannot be compared with {baseline}: one version has no value for it.");
    };
    let [now, before] = [now, before].map(|estimate| section.figures.value(estimate)[0].clone());
    let noun = match change.filter(Estimate::is_clear).zip(section.more_is_better) {
        Some((change, more)) if (change.value > 0.0) == more => "improvement",
        Some(_) => "regression",
        None => "change",
    };
    format!("`{name}` is {now}, against {before} for {baseline}. {}", clarity(noun, section, change))
}

fn changes(report: &SweepReport<'_>, section: &MeasureSection<'_>) -> String {
    let clear = section.rows.iter().filter_map(|row| row.change).filter(Estimate::is_clear);
    let [higher, lower] = [1.0, -1.0].map(|sign| clear.clone().filter(|change| change.value * sign > 0.0).count());
    let (name, baseline) = (section.measure.name(), report.plan.baseline_name());
    format!(
        "Against {baseline}, `{name}` is clearly higher in {} and lower in {lower}.",
        counted(higher as u64, "setting")
    )
}

fn clarity(noun: &str, section: &MeasureSection<'_>, difference: Option<Estimate>) -> String {
    match difference.filter(|difference| difference.interval.is_some()) {
        Some(it) if it.is_clear() => format!("The {noun} is clear: {}.", in_words(section.figures.change(it))),
        Some(it) => format!("The {noun} is not clear: {}.", in_words(section.figures.change(it))),
        None => format!("There are too few seeds to tell whether the {noun} is clear."),
    }
}
