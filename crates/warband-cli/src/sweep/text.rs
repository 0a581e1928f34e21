//! A sweep's report as tables for a terminal.

use super::report::{MeasureSection, SweepReport};
use super::verdict;
use crate::table::{counted, plain, table};

pub(super) fn tables(report: &SweepReport<'_>) -> String {
    let SweepReport { plan, sections, failures, .. } = report;
    let mut text = plain(&format!("{}: {}", plan.scenario, report.facts().join(", "))) + "\n\n";
    text.extend(verdict::sentences(report).iter().map(|sentence| plain(sentence) + "\n"));
    let columns: &[_] = match plan.compares {
        true => &["current", "95% interval", "baseline", "95% interval", "change", "95% interval", ""],
        false => &["", "95% interval"],
    };
    let line = |label: String, section, setting| [vec![label], cells(report, section, setting)].concat();
    if plan.axes.is_empty() {
        text +=
            &table(&[&["measure"], columns].concat(), sections.iter().map(|it| line(report.title(it.measure), it, 0)));
    } else {
        for section in sections {
            let rows = (0..plan.settings()).map(|setting| line(plan.label(setting, 0), section, setting));
            text += &table(&[&[report.title(section.measure).as_str()], columns].concat(), rows);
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

fn cells(report: &SweepReport<'_>, section: &MeasureSection<'_>, setting: usize) -> Vec<String> {
    let versions = report.plan.versions().iter();
    let mut cells: Vec<_> = versions.flat_map(|&version| report.show(section, (setting, version))).collect();
    if report.plan.compares {
        cells.extend(section.show_change(setting));
        cells.extend(section.rows[setting].change.filter(|change| change.is_clear()).map(|_| "*".to_owned()));
    }
    cells
}
