//! A sweep's runs as CSV.

use std::io::{self, Write};

use super::results::SweepResults;
use crate::experiment::axis::number;

const FIXED: [&str; 6] = ["seed", "version", "outcome", "ticks", "failed", "checksum"];

pub(super) fn write(results: &SweepResults, file: &mut dyn Write) -> io::Result<()> {
    let plan = &results.plan;
    let mut sheet = csv::Writer::from_writer(file);
    // The prefixes keep a metric that is named `seed` apart from the seed.
    let params = plan.axes.iter().map(|axis| format!("param.{}", axis.name));
    let metrics = plan.metrics.iter().map(|name| format!("metric.{name}"));
    sheet.write_record(FIXED.map(str::to_owned).into_iter().chain(params).chain(metrics))?;
    for run in results.runs() {
        let job = run.job();
        let fixed = [
            job.seed.to_string(),
            job.version.name().to_owned(),
            escape_formula(run.outcome.as_deref().unwrap_or_default()),
            run.ticks.to_string(),
            escape_formula(&run.failed.join("; ")),
            // Without the prefix, a spreadsheet would take some checksums for numbers, and round them.
            format!("0x{}", run.checksum),
        ];
        let params = plan.params(job.setting).map(|(_, value)| escape_formula(value));
        let metrics = plan.metrics.iter().map(|name| run.metric(name).map(|it| it.to_string()).unwrap_or_default());
        sheet.write_record(fixed.into_iter().chain(params).chain(metrics))?;
    }
    sheet.flush()
}

/// A text that no spreadsheet takes for a formula.
fn escape_formula(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula && number(text).is_none() { format!("'{text}") } else { text.to_owned() }
}
