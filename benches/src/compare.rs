//! Times two sides in turns and prints their ratio as a line of JSON.

use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The cases asked for on the command line: those whose name starts with the first plain argument. If that ends with `$`,
/// it is a whole name.
pub struct Filter(String);

impl Filter {
    /// Reads the filter from the process's arguments.
    pub fn from_args() -> Self {
        Self(std::env::args().skip(1).find(|arg| !arg.starts_with("--")).unwrap_or_default())
    }

    /// The filter that asks for every case.
    pub fn all() -> Self {
        Self(String::new())
    }

    /// Whether this case was asked for.
    pub fn wants(&self, case: &str) -> bool {
        self.0.strip_suffix('$').map_or_else(|| case.starts_with(&self.0), |whole| case == whole)
    }

    /// Whether any case whose name starts with `family` may have been asked for.
    pub fn wants_some(&self, family: &str) -> bool {
        self.wants(family) || self.0.starts_with(family)
    }
}

/// The folder of outside maps and planning problems, if `WARBAND_CORPUS` names one.
pub fn corpus() -> Option<PathBuf> {
    std::env::var_os("WARBAND_CORPUS").map(PathBuf::from)
}

/// Runs `work` on a pool of one thread.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started").install(work)
}

/// Runs both sides in turns for about a second, and gives the median nanoseconds per call of each.
pub fn interleave(mut ours: impl FnMut(), mut theirs: impl FnMut()) -> (f64, f64) {
    let (our_calls, their_calls) = (calls_per_turn(&mut ours), calls_per_turn(&mut theirs));
    let (mut our_times, mut their_times) = (Vec::new(), Vec::new());
    let started = Instant::now();
    while our_times.len() < 3 || started.elapsed() < Duration::from_secs(1) {
        our_times.push(time(our_calls, &mut ours));
        their_times.push(time(their_calls, &mut theirs));
    }
    (median(our_times), median(their_times))
}

/// Times both sides, each of which does `items` units of work a call, and prints the comparison.
pub fn compare(case: &str, against: &str, items: usize, ours: impl FnMut(), theirs: impl FnMut()) {
    let (ours_ns, theirs_ns) = interleave(ours, theirs);
    println!("{}", line(case, against, ours_ns / items as f64, theirs_ns / items as f64));
}

/// One comparison in the form that is printed.
pub fn line(case: &str, against: &str, ours_ns: f64, theirs_ns: f64) -> serde_json::Value {
    let rounded = |x: f64| (x * 100.0).round() / 100.0;
    serde_json::json!({
        "case": case,
        "against": against,
        "ours_ns": rounded(ours_ns),
        "theirs_ns": rounded(theirs_ns),
        "ratio": rounded(theirs_ns / ours_ns),
    })
}

/// Warms a side up, and finds how many calls fill a turn of about two milliseconds.
fn calls_per_turn(side: &mut impl FnMut()) -> u32 {
    const TURN_NS: f64 = 2e6;
    let cold = time(1, side);
    if cold > 50.0 * TURN_NS { 1 } else { (TURN_NS / time(1, side)).clamp(1.0, 1e6) as u32 }
}

fn time(calls: u32, side: &mut impl FnMut()) -> f64 {
    let started = Instant::now();
    (0..calls).for_each(|_| side());
    started.elapsed().as_nanos() as f64 / f64::from(calls)
}

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
