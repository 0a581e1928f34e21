//! The JSON Lines file of a sweep: its plan, and then a line for each run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use warband::Diagnostics;

use super::lock::WriterLock;
use super::plan::SweepPlan;
use super::results::{RunRecord, SweepResults};
use crate::destination::{self, cannot_save};
use crate::error::{CliError, in_file};

#[derive(Serialize, Deserialize)]
struct JournalHeader {
    sweep: SweepPlan,
    #[serde(skip_serializing_if = "Option::is_none")]
    build: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<RunRecord>,
}

/// A file that runs are added to as they end, so that whatever stops a sweep loses only those under way.
pub(super) struct RunJournal<'a> {
    path: &'a Path,
    file: File,
    _lock: WriterLock,
}

impl<'a> RunJournal<'a> {
    /// Adds the runs that the file already has to `results`. The file is left as it is unless `check` accepts them.
    pub(super) fn open(
        path: &'a Path,
        results: &mut SweepResults,
        check: impl FnOnce(&mut SweepResults) -> Result<(), CliError>,
    ) -> Result<Self, CliError> {
        let lock = WriterLock::take(path)?;
        if fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0) {
            let absorbed = results.absorb(read(path)?);
            absorbed.map_err(|cause| in_file(path, format!("{cause}: delete it, or name another file")))?;
        }
        check(results)?;
        write(path, results)?;
        let file = File::options().append(true).open(path).map_err(|error| cannot_save(path, error))?;
        Ok(Self { path, file, _lock: lock })
    }

    pub(super) fn append(&mut self, run: &RunRecord) -> Result<(), CliError> {
        write_line(&mut self.file, run).map_err(|error| cannot_save(self.path, error))
    }

    /// Puts the runs in order, so that the file is the same however they were shared out.
    pub(super) fn close(self, results: &SweepResults) -> Result<(), CliError> {
        drop(self.file);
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
    let bytes = fs::read(path).map_err(|error| in_file(path, format!("cannot read the file: {error}")))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let mut lines =
        bytes.split_inclusive(|&byte| byte == b'\n').zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty());
    let head = lines.next().and_then(|(line, _)| serde_json::from_slice::<JournalHeader>(line).ok());
    let JournalHeader { sweep: plan, build, reference } =
        head.ok_or_else(|| in_file(path, "this is not a file that `warband sweep --out` wrote"))?;
    plan.check_size().map_err(|cause| in_file(path, cause))?;
    let mut results = SweepResults::new(plan);
    results.build = build;
    results.reference = reference;
    for (line, number) in lines {
        let added = match serde_json::from_slice(line) {
            Ok(run) => results.add(run),
            // The sweep was stopped as it wrote this one.
            Err(error) if error.is_eof() && !line.ends_with(b"\n") => Ok(()),
            Err(_) => Err("this line is damaged: delete it, and its run will be made again".to_owned()),
        };
        added.map_err(|cause| Diagnostics::in_text(&path.display().to_string(), "", number, 1, cause))?;
    }
    Ok(results)
}

fn write(path: &Path, results: &SweepResults) -> Result<(), CliError> {
    let reference = results.reference.clone().filter(|run| !results.has(run.job()));
    let header = JournalHeader { sweep: results.plan.clone(), build: results.build.clone(), reference };
    destination::replace(path, |file| {
        write_line(file, &header)?;
        results.runs().try_for_each(|run| write_line(file, run))
    })
}

fn write_line(file: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    file.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}
