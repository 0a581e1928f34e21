//! A search's report as a page.

use maud::{Markup, html};

use super::held_out::Comparison;
use super::plan::TuneAim;
use super::report::TuneReport;
use crate::experiment::chart::{self, PlotArea, Scale};
use crate::experiment::estimate::Estimate;
use crate::experiment::page::{ReportPage, change_class, figure_cells, label_cell, plotted_heading, plotted_row};

/// The most generations whose candidates are drawn for each parameter.
const DRAWN_GENERATIONS: usize = 60;

pub(super) fn render(report: &TuneReport<'_>) -> String {
    let key = "A dot is a rate or a mean, and its line or band is the 95% confidence interval.";
    let page = ReportPage {
        subcommand: "tune",
        title: &report.title(),
        description: report.description,
        verdict: &report.verdict(),
        facts: &report.facts(),
        footer: &format!("{key} Warband {}.", env!("CARGO_PKG_VERSION")),
    };
    page.around(html! { (parameters(report)) (test(report)) (failures(report)) (course(report)) })
}

fn parameters(report: &TuneReport<'_>) -> Markup {
    let effects = &report.test.effects;
    let has_effects = effects.iter().any(Option::is_some);
    let scale = Scale::around_zero(effects.iter().flatten().copied(), report.test.is_rate);
    html! { section id="parameters" {
        h2 { "Parameters" }
        @if has_effects { p.note { "A parameter's effect is what is lost if it alone is put back to its start." } }
        table.plotted {
            thead { tr {
                th {} th.number { "start" } th.number { "tuned" } th { "range" }
                @if has_effects { th.number { "effect" } th { "95% interval" } th.plot { (chart::ruler(scale)) } }
            } }
            tbody { @for at in report.ranked_parameters() { @let range = &report.plan.ranges[at]; tr {
                (label_cell(&range.name))
                td.number { (report.plan.start[at]) }
                td.number.value { (report.search.best[at]) }
                td.range { (range.low) " to " (range.high) }
                @if has_effects {
                    (figure_cells(report.show_change(effects[at]), ""))
                    td.plot { (chart::interval(scale, effects[at], &[], change_class(effects[at], report.more_is_better()))) }
                }
            } } }
        }
    } }
}

fn test(report: &TuneReport<'_>) -> Markup {
    let comparisons = report.comparisons();
    let is_rate = report.test.is_rate;
    let levels = comparisons.iter().flat_map(|(_, it)| [it.start, it.tuned]).flatten();
    let scale = scale_of(report, levels);
    let changes = Scale::around_zero(comparisons.iter().filter_map(|(_, it)| it.change), is_rate);
    let level = |label: &str, name: &str, estimate, class| {
        plotted_row(
            &format!("{label}, {name}"),
            estimate,
            report.show_value(estimate),
            chart::interval(scale, estimate, &[], class),
        )
    };
    html! { section id="test" {
        h2 { (report.plan.subject.measure) span.kind { "on unseen seeds" } }
        table.plotted {
            (plotted_heading(if is_rate { "rate" } else { "mean" }, scale))
            tbody { @for (label, Comparison { start, tuned, .. }) in &comparisons {
                (level(label, "start", *start, "c1")) (level(label, "tuned", *tuned, "c0"))
            } }
        }
        table.plotted {
            (plotted_heading("change", changes))
            tbody { @for (label, Comparison { change, .. }) in &comparisons {
                @let plot = chart::interval(changes, *change, &[], change_class(*change, report.more_is_better()));
                (plotted_row(label, *change, report.show_change(*change), plot))
            } }
        }
    } }
}

fn failures(report: &TuneReport<'_>) -> Markup {
    let (failures, unmet) = (report.failures(), report.unmet());
    html! { @if !failures.is_empty() || !unmet.is_empty() { section id="failures" {
        h2 { "Failures" }
        @if !failures.is_empty() { table {
            thead { tr { th {} th.number { "runs" } th { "the first" } } }
            tbody { @for failure in &failures { tr {
                th.range { (failure.kind.words()) }
                td.number { (failure.runs) }
                td { (failure.detail) div.muted { "seed " (failure.seed) ", " (failure.params) } }
            } } }
        } }
        @if !unmet.is_empty() { table {
            thead { tr { th { "expectations that failed in the test" } th.number { "start" } th.number { "tuned" } } }
            tbody { @for (name, runs) in &unmet { tr { th { (name) } @for count in runs { td.number { (count) } } } } }
        } }
    } } }
}

/// How the search went: the measure of each generation, and where its candidates lay.
fn course(report: &TuneReport<'_>) -> Markup {
    let generations = &report.search.generations;
    let stops: Vec<_> = (1..=generations.len()).map(|number| (number as f64, number.to_string())).collect();
    let samples = generations.iter().zip(&stops);
    let points: Vec<_> =
        samples.filter_map(|(it, stop)| Some((stop.0, Estimate::of(&it.sample, report.test.is_rate)?))).collect();
    let area = PlotArea::new(stops.clone(), scale_of(report, points.iter().map(|point| point.1)));
    let target = if let TuneAim::Target(value) = report.plan.aim {
        area.level(value)
    } else {
        html! {}
    };
    html! { section id="search" {
        h2 { "The search" }
        p.note { "The mean of " (report.plan.subject.measure) " over all of a generation's candidates. Each generation has seeds and settings of its own." }
        (area.draw(&report.plan.subject.measure, "generation", html! { (target) g.c0 { (area.series(&points, report.figures())) } }))
        @for at in report.ranked_parameters() { (candidates(report, at, &stops)) }
    } }
}

fn candidates(report: &TuneReport<'_>, at: usize, stops: &[(f64, String)]) -> Markup {
    let range = &report.plan.ranges[at];
    let area = PlotArea::new(stops.to_vec(), Scale::over([range.low, range.high].into_iter(), false));
    let drawn = report.search.generations.iter().zip(stops).step_by(stops.len().div_ceil(DRAWN_GENERATIONS));
    let dots = html! {
        (area.level(report.search.best[at]))
        @for (generation, (x, _)) in drawn { @for (rank, places) in generation.places.iter().enumerate().rev() {
            @let [cx, cy] = area.at(*x, range.at(places[at]));
            circle class=(if rank < generation.places.len() / 2 { "c0" } else { "none faint" }) cx=(cx) cy=(cy) r="3.5" {}
        } }
    };
    html! { details {
        summary { "The values of " (range.name) " that were tried" }
        p.note { "The better half of each generation is blue, and the dashed line is the tuned value." }
        (area.draw(&range.name, "generation", dots))
    } }
}

fn scale_of(report: &TuneReport<'_>, estimates: impl Iterator<Item = Estimate>) -> Scale {
    let target = if let TuneAim::Target(value) = report.plan.aim { Some(value) } else { None };
    if report.test.is_rate { Scale::RATE } else { Scale::over(estimates.flat_map(|it| it.ends()).chain(target), false) }
}
