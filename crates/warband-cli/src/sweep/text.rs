//! A sweep's report as tables for a terminal.

use super::report::{MeasureSection, SettingEstimates, SweepReport};
use crate::table::{counted, plain, table};

pub(super) fn tables(report: &SweepReport<'_>) -> String {
    let SweepReport { plan, sections, failures, .. } = report;
    let mut text = plain(&format!("{}: {}", plan.scenario, report.facts().join(", "))) + "\n";
    let columns: &[_] = match plan.compares {
        true => &["current", "95% interval", "baseline", "95% interval", "change", "95% interval", ""],
        false => &["", "95% interval"],
    };
    let head = |title| [&[title], columns].concat();
    let line = |label: String, section, row| [vec![label], cells(section, row, plan.compares)].concat();
    if plan.axes.is_empty() {
        text += &table(&head("measure"), sections.iter().map(|it| line(it.measure.name().to_owned(), it, &it.rows[0])));
    } else {
        for section in sections {
            let rows = section.rows.iter().enumerate().map(|(setting, row)| line(plan.label(setting, 0), section, row));
            text += &table(&head(section.measure.name()), rows);
        }
    }
    if let Some(alike) = report.pairs_alike() {
        text += &format!("\n* The change's interval leaves out 0.\n{alike}\n");
    }
    let skipped = report.skipped().into_iter().map(|(name, runs)| vec![name.to_owned(), counted(runs, "run")]);
    text += &table(&["not checked, since --ticks stopped the run", ""], skipped);
    let failures = failures.iter().map(|failure| {
        let runs = counted(failure.seeds.len() as u64, "run");
        let seeds = failure.some_seeds();
        vec![failure.expectation.to_owned(), plan.cell_label(failure.cell, 0), runs, seeds]
    });
    (text + &table(&["FAILED", "", "", "seeds"], failures)).trim_end().to_owned()
}

fn cells(
    section: &MeasureSection<'_>,
    &SettingEstimates { versions: [current, baseline], change }: &SettingEstimates,
    compares: bool,
) -> Vec<String> {
    let mut cells = section.show(current, false).to_vec();
    if compares {
        cells.extend(section.show(baseline, false).into_iter().chain(section.show(change, true)));
        cells.extend(change.filter(|change| change.is_clear()).map(|_| "*".to_owned()));
    }
    cells
}
