//! A sweep's report as a page.

use maud::{Markup, html};

use super::plan::SpecsVersion;
use super::report::{Measure, MeasureSection, SweepReport};
use super::{trend, verdict};
use crate::experiment::chart::{self, COLOURS, Scale};
use crate::experiment::page::{ReportPage, change_class, figure_cells, label_cell, plotted_heading, plotted_row};

/// The least share of a bar that has room for its figure.
const LABELLED_SHARE: f64 = 0.07;

pub(super) fn render(report: &SweepReport<'_>) -> String {
    let plan = report.plan;
    let key =
        "A dot is a rate or a mean, and its line or band is the 95% confidence interval. The pale bars count runs.";
    let page = ReportPage {
        subcommand: "sweep",
        title: &plan.scenario,
        description: &plan.description,
        verdict: &verdict::sentences(report),
        facts: &report.facts(),
        footer: &format!("{key} Warband {}, fingerprint {}.", plan.warband, plan.fingerprint),
    };
    page.around(html! {
        (changes(report))
        (outcomes(report))
        (failures(report))
        (skipped(report))
        @for section in &report.sections { (measure(report, section)) }
    })
}

/// The answer to a comparison, before the detail.
fn changes(report: &SweepReport<'_>) -> Markup {
    let Some(alike) = report.pairs_alike() else { return html! {} };
    let rows =
        report.sections.iter().flat_map(|section| section.rows.iter().enumerate().map(move |row| (section, row)));
    let clear: Vec<_> = rows.filter(|(_, (_, row))| row.change.is_some_and(|change| change.is_clear())).collect();
    html! { section id="changes" {
        h2 { "What changed from " (report.plan.baseline_name()) }
        p.note {
            @if clear.is_empty() { "No change has an interval that leaves out 0. " }
            @else { "These changes have intervals that leave out 0. Of measures that did not change, 1 in 20 does so by chance. " }
            (alike)
        }
        @if !clear.is_empty() { table {
            thead { tr { th { "measure" } th {} th.number { "baseline" } th.number { "current" } th.number { "change" } th { "95% interval" } } }
            tbody { @for (section, (setting, row)) in clear { tr {
                (label_cell(&report.title(section.measure)))
                (label_cell(&report.plan.label(setting, 0)))
                @for version in [SpecsVersion::Baseline, SpecsVersion::Current] { td.number { (report.show(section, (setting, version))[0]) } }
                (figure_cells(section.show_change(setting), change_class(row.change, section.more_is_better)))
            } } }
        } }
    } }
}

fn outcomes(report: &SweepReport<'_>) -> Markup {
    let sections = report.sections.iter().filter(|section| matches!(section.measure, Measure::Outcome(_)));
    let sections: Vec<_> = sections.collect();
    let classes = outcome_classes(&sections.iter().map(|section| section.measure).collect::<Vec<_>>());
    let sections: Vec<_> = classes.into_iter().zip(sections).collect();
    html! { @if !sections.is_empty() { section id="outcomes" {
        h2 { "Outcomes" }
        (chart::legend(sections.iter().map(|(class, section)| (class.clone(), section.measure.name().to_owned()))))
        table { tbody { @for (setting, version) in report.plan.cells() { tr {
            (label_cell(&report.plan.cell_label((setting, version), 0)))
            td.wide { div.shares { @if report.results.of_cell((setting, version)).next().is_none() { i.muted { "no runs" } } @for (class, section) in &sections {
                @if let Some(share) = section.rows[setting].versions[version as usize].filter(|share| share.value > 0.0) {
                    @let [value, _] = section.figures.value(share);
                    span class=(class) style={ "width:" (value) } title={ (section.measure.name()) ": " (value) } {
                        @if share.value >= LABELLED_SHARE { (value) }
                    }
                }
            } } }
        } } } }
    } } }
}

/// `red wins` must not be drawn in blue, so an outcome that names a colour has it, and the rest share the others.
fn outcome_classes(outcomes: &[Measure<'_>]) -> Vec<String> {
    let mut free: Vec<_> = (0..COLOURS.len()).collect();
    let mut take_named = |outcome: &Measure<'_>| {
        let is_named =
            |&colour: &usize| outcome.name().split([' ', '_']).any(|word| word.eq_ignore_ascii_case(COLOURS[colour]));
        Some(free.remove(free.iter().position(is_named)?))
    };
    let named: Vec<_> = outcomes.iter().map(&mut take_named).collect();
    let mut others = free.into_iter().cycle();
    let class = |(&outcome, named): (&Measure<'_>, Option<usize>)| {
        let colour = named.or_else(|| others.next()).filter(|_| outcome != Measure::Outcome(None));
        colour.map_or_else(|| "none".to_owned(), |colour| format!("c{colour}"))
    };
    outcomes.iter().zip(named).map(class).collect()
}

fn failures(report: &SweepReport<'_>) -> Markup {
    html! { @if !report.failures.is_empty() { section id="failures" {
        h2 { "Failed expectations" }
        table {
            thead { tr { th { "expectation" } th {} th.number { "runs" } th { "seeds" } } }
            tbody { @for failure in &report.failures { tr {
                th { (failure.expectation) }
                (label_cell(&report.plan.cell_label(failure.cell, 0)))
                td.number { (failure.seeds.len()) }
                td.range { (failure.some_seeds()) }
            } } }
        }
    } } }
}

fn skipped(report: &SweepReport<'_>) -> Markup {
    let skipped = report.skipped();
    html! { @if !skipped.is_empty() { section id="skipped" {
        h2 { "Expectations that were not checked" }
        p.note { "--ticks stopped these runs before they were due." }
        table {
            thead { tr { th { "expectation" } th.number { "runs" } } }
            tbody { @for (name, runs) in skipped { tr { th { (name) } td.number { (runs) } } } }
        }
    } } }
}

/// The tables are folded away under a chart that shows the same, or where every run gave one value.
fn measure(report: &SweepReport<'_>, section: &MeasureSection<'_>) -> Markup {
    let plan = report.plan;
    let measure = section.measure;
    let has_every_cell = plan.cells().all(|cell| report.results.of_cell(cell).next().is_some());
    let is_constant = plan.cells().count() > 1 && has_every_cell && report.constant(measure).is_some();
    let trend = trend::chart(plan, section).filter(|_| !is_constant);
    let tables = html! { (value_table(report, section)) @if plan.compares { (change_table(report, section)) } };
    html! { section.measure {
        h2 { (report.title(measure)) span.kind { (measure.kind()) } }
        @if let Some(trend) = trend {
            (trend)
            details { summary { "Figures" } (tables) }
        } @else if is_constant {
            details { summary { (report.show(section, (0, SpecsVersion::Current))[0]) " in every setting" } (tables) }
        } @else {
            (tables)
        }
    } }
}

fn value_table(report: &SweepReport<'_>, section: &MeasureSection<'_>) -> Markup {
    let SweepReport { plan, results, .. } = report;
    let measure = section.measure;
    let values = |cell| results.of_cell(cell).filter(|_| !measure.is_rate()).filter_map(move |run| measure.of(run));
    let scale = if measure.is_rate() { Scale::RATE } else { Scale::over(plan.cells().flat_map(values), false) };
    html! {
        table.plotted {
            (plotted_heading(if measure.is_rate() { "rate" } else { "mean" }, scale))
            tbody { @for cell @ (setting, version) in plan.cells() {
                @let estimate = section.rows[setting].versions[version as usize];
                @let plot = chart::interval(scale, estimate, &values(cell).collect::<Vec<_>>(), &format!("c{}", version as usize));
                (plotted_row(&plan.cell_label(cell, 0), estimate, report.show(section, cell), plot))
            } }
        }
    }
}

fn change_table(report: &SweepReport<'_>, section: &MeasureSection<'_>) -> Markup {
    let scale = Scale::around_zero(section.rows.iter().filter_map(|row| row.change), section.measure.is_rate());
    html! { table.plotted {
        (plotted_heading("change", scale))
        tbody { @for (setting, row) in section.rows.iter().enumerate() {
            @let label = if report.plan.axes.is_empty() { "current less baseline".to_owned() } else { report.plan.label(setting, 0) };
            @let plot = chart::interval(scale, row.change, &[], change_class(row.change, section.more_is_better));
            (plotted_row(&label, row.change, section.show_change(setting), plot))
        } }
    } }
}
