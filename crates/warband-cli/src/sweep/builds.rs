//! Keeps apart the runs of builds of the command that behave differently. A version number does not tell them apart.

use warband::Problem;

use super::plan::Sweep;
use super::results::{RunRecord, SweepResults};
use crate::error::{CliError, print_to_stderr};
use crate::table::counted;

/// Makes again the runs that are not known to be from `build`, and fails at the first that ends differently.
///
/// Another build may be of the same source, for another machine or profile, so its runs are not simply refused.
pub(super) fn verify_runs(sweep: &Sweep, results: &mut SweepResults, build: Option<String>) -> Result<(), CliError> {
    if build.is_some() && results.build == build {
        return Ok(());
    }
    results.reference = None;
    if results.len() > 0 {
        let jobs: Vec<_> = results.runs().map(RunRecord::job).collect();
        let runs = counted(jobs.len() as u64, "run");
        print_to_stderr(format_args!("another build of Warband wrote this file: checking its {runs}"));
        let stale = |cause| Problem::new(cause).help("delete the --out file, or name another");
        sweep.run_all(&jobs, jobs.len(), |run| Ok(results.add(run).map_err(stale)?))?;
    }
    results.build = build;
    Ok(())
}

/// Has a shard make the sweep's first run too, so that `merge` can compare any two shards on one run.
pub(super) fn add_reference(sweep: &Sweep, results: &mut SweepResults) -> Result<(), CliError> {
    let first = sweep.plan.first_job();
    if results.checksum_of(first).is_some() {
        return Ok(());
    }
    sweep.run_all(&[first], 1, |run| {
        results.reference = Some(run);
        Ok(())
    })
}
