//! The `ipc/*` cases: the corpus's competition tasks, against the best of three of Fast Downward's optimal searches.
//!
//! `FAST_DOWNWARD` names its `downward` program, and `WARBAND_CORPUS` the corpus.

use std::ffi::OsStr;
use std::fs::File;
use std::process::Command;
use std::time::Duration;

use warband_benches::compare::{Filter, corpus};
use warband_benches::planning::{PlanningCase, TIME_LIMIT};

use crate::child::output_within;

const HEURISTICS: [&str; 3] = ["lmcut", "ipdb", "blind"];
const FAMILY: &str = "ipc/";

/// Prints the comparisons that the filter asks for, and then their geometric mean to stderr.
pub fn run(filter: &Filter) {
    if !filter.wants_some(FAMILY) {
        return;
    }
    let (Some(program), Some(corpus)) = (std::env::var_os("FAST_DOWNWARD"), corpus()) else {
        return eprintln!("skipped {FAMILY}*: set FAST_DOWNWARD and WARBAND_CORPUS");
    };
    let mut logarithms = Vec::new();
    for case in PlanningCase::in_folder(&corpus.join("planning/ipc"), FAMILY, filter) {
        let best = fastest(&program, &case);
        let mut line =
            case.against_one_run("fast-downward", 1.0, best.map_or(TIME_LIMIT, |(time, _)| time), best.is_none());
        line["their_heuristic"] = best.map(|(_, heuristic)| heuristic).into();
        logarithms.extend(line["ratio"].as_f64().map(f64::ln));
        println!("{line}");
    }
    eprintln!("geometric mean: {:.2}", (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp());
}

/// The least total time that Fast Downward reports, and the heuristic that gave it.
fn fastest(program: &OsStr, case: &PlanningCase) -> Option<(Duration, &'static str)> {
    HEURISTICS.into_iter().fold(None, |best: Option<(Duration, _)>, heuristic| {
        // A search that has taken well over the best time cannot be the best.
        let patience = best.map_or(TIME_LIMIT, |(time, _)| time * 2 + Duration::from_millis(200));
        best.into_iter().chain(total_time(program, case, heuristic, patience).map(|time| (time, heuristic))).min()
    })
}

fn total_time(program: &OsStr, case: &PlanningCase, heuristic: &str, patience: Duration) -> Option<Duration> {
    let task = File::open(case.path.with_extension("sas")).expect("the task in Fast Downward's format");
    let plan = tempfile::NamedTempFile::new().expect("a temporary file");
    let mut command = Command::new(program);
    command
        .stdin(task)
        .arg("--search")
        .arg(format!("astar({heuristic}())"))
        .arg("--internal-plan-file")
        .arg(plan.path());
    let log = output_within(&mut command, patience)?;
    let figure =
        |label: &str| log.split(label).nth(1)?.lines().next()?.trim().trim_end_matches('s').parse::<f64>().ok();
    assert_eq!(figure("Plan cost:"), case.costs[0], "Fast Downward disagrees on {}", case.name);
    Some(Duration::from_secs_f64(figure("Total time:").expect("a total time")))
}
