//! Shares whole runs among threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use warband::{Error, Tick};
use warband_sim::{Scenario, Simulation};

use crate::error::CliError;
use crate::setup::thread_pool;

/// Does `work` for each job on as many threads as the current pool has, and hands each result to `keep` as it ends.
pub(crate) fn run_all<Job: Sync, Done: Send>(
    jobs: &[Job],
    work: impl Fn(&Job) -> Done + Sync,
    mut keep: impl FnMut(&Job, Done) -> Result<(), CliError>,
) -> Result<(), CliError> {
    // A pool for each worker: in a shared one, a thread that waits within a tick would start another whole run.
    let threads = rayon::current_num_threads();
    let workers = threads.min(jobs.len());
    let pools = (0..workers).map(|_| thread_pool(threads / workers)).collect::<Result<Vec<_>, _>>()?;
    let next = &AtomicUsize::new(0);
    let work = &work;
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for pool in &pools {
            let sender = sender.clone();
            let mut mine = std::iter::from_fn(move || jobs.get(next.fetch_add(1, Relaxed)));
            scope.spawn(move || pool.install(move || mine.try_for_each(|job| sender.send((job, work(job))).ok())));
        }
        drop(sender);
        receiver.into_iter().try_for_each(|(job, done)| keep(job, done))
    })
}

/// Runs a scenario to an outcome, or else to `ticks` or its own end.
pub(crate) fn play(scenario: &Scenario, ticks: Option<Tick>) -> Result<Simulation, Error> {
    let mut simulation = Simulation::new(scenario)?;
    while simulation.now() < ticks.unwrap_or(scenario.ticks()) && simulation.outcome().is_none() {
        simulation.step()?;
    }
    Ok(simulation)
}

/// A bar that counts `noun`s, and goes when it is dropped. It is drawn only if stderr is a terminal.
pub(crate) fn progress(noun: &str, done: usize, all: usize) -> ProgressBar {
    let template = format!("{{bar:40}} {noun} {{pos}}/{{len}}, {{eta}} left {{msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is sound");
    let bar = ProgressBar::new(all as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.set_position(done as u64);
    bar.reset_eta();
    bar.tick();
    bar
}
