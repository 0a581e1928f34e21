//! The `build-order/*` cases: how long the planner takes to match the finishing times that BOSS finds.

use std::hint::black_box;
use std::path::Path;

use warband_goap::build_order::{BuildRequest, BuildRules, BuildSearch};
use warband_spec::BuildOrderFile;

use crate::compare::{Filter, interleave};

/// The work between two looks at the best order.
const SLICE: u64 = 200;
/// The work after which the best order is reported, and by which BOSS's must have been matched.
const FULL_WORK: u64 = 20_000_000;

/// Searches from nothing until an order finishes by `finish`. Panics if none does.
fn match_finish(rules: &BuildRules, request: &BuildRequest, finish: u32) -> BuildSearch {
    let mut search = BuildSearch::new(rules, black_box(request).clone()).expect("checked at load");
    while search.finish().is_none_or(|found| found > finish) {
        assert!(search.work_granted() < FULL_WORK, "no order for {:?} finishes by {finish}", request.goal);
        search.advance(SLICE);
    }
    search
}

/// Prints a line for each goal that the filter asks for.
pub fn run(filter: &Filter) {
    for race in ["protoss", "terran", "zerg"].into_iter().filter(|_| filter.wants_some("build-order/")) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("build-orders").join(race);
        let file = BuildOrderFile::load(path.with_extension("json")).unwrap_or_else(|errors| panic!("{errors}"));
        let finishes = std::fs::read_to_string(path.with_extension("finishes")).expect("finishes beside the file");
        for (request, finish) in file.requests().zip(finishes.lines()) {
            let goal: Vec<String> = request.goal.iter().map(|(name, count)| format!("{count}-{name}")).collect();
            let case = format!("build-order/{race}/{}", goal.join("-"));
            if filter.wants(&case) {
                println!("{}", measure(&case, &file.rules, &request, finish.parse().expect("a frame")));
            }
        }
    }
}

fn measure(case: &str, rules: &BuildRules, request: &BuildRequest, finish: u32) -> serde_json::Value {
    let (ours_ns, _) = interleave(|| drop(match_finish(rules, request, finish)), || ());
    let mut search = match_finish(rules, request, finish);
    let work = search.work();
    search.advance(FULL_WORK - search.work_granted());
    serde_json::json!({
        "case": case,
        "boss_finish": finish,
        "ours_ns": ours_ns.round(),
        "work": work,
        "best_finish": search.finish(),
    })
}
