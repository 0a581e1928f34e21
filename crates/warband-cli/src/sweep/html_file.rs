//! A sweep's report as one HTML file, with no script and nothing to fetch.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::{self, COLOURS, Scale};
use super::estimate::Estimate;
use super::plan::SpecsVersion;
use super::report::{Measure, MeasureSection, SweepReport};

const STYLE: &str = include_str!("report.css");
/// The least share of a bar that has room for its figure.
const LABELLED_SHARE: f64 = 0.07;

pub(super) fn render(report: &SweepReport<'_>) -> String {
    let plan = report.plan;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (plan.scenario) " · Warband sweep" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.kind { "Warband sweep" }
                    h1 { (plan.scenario) }
                    p { (plan.description) }
                    ul.facts { @for fact in report.facts() { li { (fact) } } }
                }
                main {
                    (changes(report))
                    (outcomes(report))
                    (failures(report))
                    (skipped(report))
                    @for section in &report.sections { (measure(report, section)) }
                }
                footer {
                    "A dot is a rate or a mean, and its line or band is the 95% confidence interval. The pale bars count runs. "
                    "Warband " (plan.warband) ", fingerprint " (plan.fingerprint) "."
                }
            }
        }
    };
    page.into_string()
}

/// The answer to a comparison, before the detail.
fn changes(report: &SweepReport<'_>) -> Markup {
    let Some(alike) = report.pairs_alike() else { return html! {} };
    let rows =
        report.sections.iter().flat_map(|section| section.rows.iter().enumerate().map(move |row| (section, row)));
    let clear: Vec<_> = rows.filter(|(_, (_, row))| row.change.is_some_and(|change| change.is_clear())).collect();
    html! { section id="changes" {
        h2 { "What changed" }
        p.note {
            @if clear.is_empty() { "No change has an interval that leaves out 0. " }
            @else { "These changes have intervals that leave out 0. Of measures that did not change, 1 in 20 does so by chance. " }
            (alike)
        }
        @if !clear.is_empty() { table {
            thead { tr { th { "measure" } th {} th.number { "baseline" } th.number { "current" } th.number { "change" } th { "95% interval" } } }
            tbody { @for (section, (setting, row)) in clear { tr {
                th { (section.measure.name()) }
                td { (report.plan.label(setting, 0)) }
                @for version in [SpecsVersion::Baseline, SpecsVersion::Current] { td.number { (section.show(row.versions[version as usize], false)[0]) } }
                (figures(section, row.change, true))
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
            th { (report.plan.cell_label((setting, version), 0)) }
            td.wide { div.shares { @for (class, section) in &sections {
                @if let Some(share) = section.rows[setting].versions[version as usize].filter(|share| share.value > 0.0) {
                    @let [value, _] = section.show(Some(share), false);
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
                td { (report.plan.cell_label(failure.cell, 0)) }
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
    let SweepReport { plan, results, .. } = report;
    let measure = section.measure;
    let first = results.runs().next().and_then(|run| measure.of(run));
    let is_constant = plan.cells().count() > 1 && results.runs().all(|run| measure.of(run) == first);
    let trend = chart::trend(plan, section).filter(|_| !is_constant);
    let tables = html! { (value_table(report, section)) @if plan.compares { (change_table(report, section)) } };
    html! { section.measure {
        h2 { (measure.name()) span.kind { (measure.kind()) } }
        @if let Some(trend) = trend {
            (trend)
            details { summary { "Figures" } (tables) }
        } @else if is_constant {
            details { summary { (section.show(section.rows[0].versions[0], false)[0]) " in every setting" } (tables) }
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
            (heading(if measure.is_rate() { "rate" } else { "mean" }, scale))
            tbody { @for cell @ (setting, version) in plan.cells() {
                @let estimate = section.rows[setting].versions[version as usize];
                tr {
                    th { (plan.cell_label(cell, 0)) }
                    td.number.muted { (estimate.map_or(0, |estimate| estimate.runs)) }
                    (figures(section, estimate, false))
                    td { (chart::interval(scale, estimate, &values(cell).collect::<Vec<_>>(), &format!("c{}", version as usize))) }
                }
            } }
        }
    }
}

fn change_table(report: &SweepReport<'_>, section: &MeasureSection<'_>) -> Markup {
    let ends = section.rows.iter().filter_map(|row| row.change).flat_map(|change| change.ends());
    let scale = Scale::over(ends.flat_map(|end| [end, -end]), section.measure.is_rate());
    html! { table.plotted {
        (heading("change", scale))
        tbody { @for (setting, row) in section.rows.iter().enumerate() { tr {
            th { @if report.plan.axes.is_empty() { "current less baseline" } (report.plan.label(setting, 0)) }
            td.number.muted { (row.change.map_or(0, |change| change.runs)) }
            (figures(section, row.change, true))
            td { (chart::interval(scale, row.change, &[], if row.change.is_some_and(|it| it.is_clear()) { "c2" } else { "none" })) }
        } } }
    } }
}

fn heading(title: &str, scale: Scale) -> Markup {
    html! { thead { tr { th {} th.number { "runs" } th.number { (title) } th { "95% interval" } th { (chart::ruler(scale)) } } } }
}

fn figures(section: &MeasureSection<'_>, estimate: Option<Estimate>, is_change: bool) -> Markup {
    let [value, interval] = section.show(estimate, is_change);
    html! { td.number.value { (value) } td.range { (interval) } }
}
