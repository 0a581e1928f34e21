//! Shares a sweep's runs among threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use indicatif::{ProgressBar, ProgressStyle};
use warband::Problem;

use super::plan::{Sweep, SweepJob};
use super::results::RunRecord;
use crate::error::{CliError, print_to_stderr};
use crate::setup::thread_pool;
use crate::table::counted;

/// Hands each run to `keep` as it ends. `share` counts those that were made earlier too.
pub(super) fn run_all(
    sweep: &Sweep,
    jobs: &[SweepJob],
    share: usize,
    mut keep: impl FnMut(RunRecord) -> Result<(), CliError>,
) -> Result<(), CliError> {
    // A pool for each worker: in a shared one, a thread that waits within a tick would start another whole run.
    let threads = rayon::current_num_threads();
    let workers = threads.min(jobs.len());
    let pools = (0..workers).map(|_| thread_pool(threads / workers)).collect::<Result<Vec<_>, _>>()?;
    let next = &AtomicUsize::new(0);
    let bar = progress(share - jobs.len(), share);
    let ended = std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for pool in &pools {
            let sender = sender.clone();
            let mut mine = std::iter::from_fn(move || jobs.get(next.fetch_add(1, Relaxed)).copied());
            let work = move || mine.try_for_each(|job| sender.send((job, RunRecord::make(sweep, job))).ok());
            scope.spawn(move || pool.install(work));
        }
        drop(sender);
        receiver.into_iter().try_for_each(|(job, run)| {
            bar.inc(1);
            keep(run.map_err(|error| Problem::new(format!("{}: {error}", sweep.plan.describe(job))))?)
        })
    });
    bar.finish_and_clear();
    ended
}

/// The bar is drawn only if stderr is a terminal.
fn progress(done: usize, share: usize) -> ProgressBar {
    if done > 0 {
        print_to_stderr(format_args!("resuming: {done} of {} are there already", counted(share as u64, "run")));
    }
    let style = ProgressStyle::with_template("{bar:40} run {pos}/{len}, {eta} left").expect("the template is sound");
    let bar = ProgressBar::new(share as u64).with_style(style).with_position(done as u64);
    bar.reset_eta();
    bar.tick();
    bar
}
