//! The JSON Lines file of a sweep: its plan, and then a line for each run.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::SweepPlan;
use super::results::{RunRecord, SweepResults};
use crate::error::{CliError, in_file};
use crate::experiment::json_lines;
use crate::experiment::lock::WriterLock;

#[derive(Serialize, Deserialize)]
struct JournalHeader {
    sweep: SweepPlan,
}

/// A file that runs are added to as they end, so that whatever stops a sweep loses only those under way.
pub(super) struct RunJournal<'a> {
    path: &'a Path,
    _lock: WriterLock,
}

impl<'a> RunJournal<'a> {
    /// Adds the runs that the file already has to `results`.
    pub(super) fn open(path: &'a Path, results: &mut SweepResults) -> Result<Self, CliError> {
        let lock = WriterLock::take(path)?;
        if json_lines::has_content(path) {
            let absorbed = results.absorb(read(path)?);
            absorbed.map_err(|cause| in_file(path, format!("{cause}: delete it, or name another file")))?;
        }
        write(path, results)?;
        Ok(Self { path, _lock: lock })
    }

    pub(super) fn append(&self, run: &RunRecord) -> Result<(), CliError> {
        json_lines::append(self.path, run)
    }

    /// Puts the runs in order, so that the file is the same however they were shared out.
    pub(super) fn close(self, results: &SweepResults) -> Result<(), CliError> {
        write(self.path, results)
    }
}

/// The runs of files of one sweep, under the plan that has the most seeds.
pub(super) fn read_all(paths: &[PathBuf]) -> Result<SweepResults, CliError> {
    let parts = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    let widest = parts.iter().rev().max_by_key(|part| part.plan.seeds).expect("a file is required");
    let mut results = SweepResults::new(widest.plan.clone());
    for (path, part) in paths.iter().zip(parts) {
        results.absorb(part).map_err(|cause| in_file(path, cause))?;
    }
    Ok(results)
}

fn read(path: &Path) -> Result<SweepResults, CliError> {
    let begin = |JournalHeader { sweep: plan }| {
        plan.check_size()?;
        Ok(SweepResults::new(plan))
    };
    json_lines::read(path, "sweep", begin, SweepResults::add)
}

fn write(path: &Path, results: &SweepResults) -> Result<(), CliError> {
    json_lines::write(path, &JournalHeader { sweep: results.plan.clone() }, results.runs())
}
