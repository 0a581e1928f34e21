//! The `plan/*` cases against planning crates. A peer's plan may be dearer than the cheapest: such plans are counted.

use std::process::Command;
use std::time::{Duration, Instant};

use warband_benches::compare::Filter;
use warband_benches::planning::{PlanningCase, TIME_LIMIT};
use warband_goap::{ByName, FactDef, FactValue};

use crate::child::output_within;

/// Solves a translated file: the cost of the plan for each query, if there is one.
pub type Solver = Box<dyn Fn() -> Vec<Option<f64>>>;

/// Translates a file, if the peer can express it.
type Translate = fn(&PlanningCase) -> Option<Solver>;

const PEERS: [(&str, Translate); 2] = [("goap", crate::goap::translate), ("dogoap", crate::dogoap::translate)];
const SERVE: &str = "--serve=";

/// Prints the comparisons that the filter asks for.
pub fn run(filter: &Filter) {
    for case in PlanningCase::games(filter) {
        for (peer, _) in PEERS.iter().filter(|(_, translate)| translate(&case).is_some()) {
            let mut command = Command::new(std::env::current_exe().expect("this program's path"));
            let Some(report) = output_within(command.arg(&case.name).arg(format!("{SERVE}{peer}")), TIME_LIMIT) else {
                println!("{}", case.against_one_run(peer, 1.0, TIME_LIMIT, true));
                continue;
            };
            let numbers: Vec<u64> = report.split_whitespace().map(|number| number.parse().expect("a number")).collect();
            let mut line = case.against_one_run(peer, 1.0, Duration::from_nanos(numbers[0]), false);
            line["their_dearer_plans"] = numbers[1].into();
            println!("{line}");
        }
    }
}

/// The peer that this process was started to run, if it was.
pub fn asked_of_this_process() -> Option<String> {
    std::env::args().find_map(|argument| argument.strip_prefix(SERVE).map(str::to_owned))
}

/// Runs a peer on the first case of the filter, and prints its nanoseconds and its number of dearer plans.
pub fn serve(peer: &str, filter: &Filter) {
    let case = PlanningCase::games(filter).into_iter().min_by_key(|case| case.name.len()).expect("a case");
    let solve =
        PEERS.iter().find(|(name, _)| *name == peer).and_then(|(_, translate)| translate(&case)).expect("a peer");
    let started = Instant::now();
    let costs = solve();
    let nanoseconds = started.elapsed().as_nanos();
    let answers = || costs.iter().zip(&case.costs);
    assert!(answers().all(|(theirs, best)| theirs.is_some() == best.is_some() && theirs >= best), "{peer} is wrong");
    println!("{nanoseconds} {}", answers().filter(|(theirs, best)| theirs > best).count());
}

/// Every fact with its value at a start, since the peers have no defaults.
pub fn whole_start<'a>(
    facts: &'a ByName<FactDef>,
    start: &'a ByName<FactValue>,
) -> impl Iterator<Item = (&'a str, FactValue)> {
    facts.iter().map(|(name, fact)| {
        let given = start.iter().find(|(given, _)| given == name).map(|(_, value)| value.clone());
        let value = given.unwrap_or_else(|| match fact {
            FactDef::Flag => false.into(),
            FactDef::Symbol(names) => names[0].as_str().into(),
            &FactDef::Counter { min, max, .. } => FactValue::Number(0.clamp(min, max)),
        });
        (name.as_str(), value)
    })
}
