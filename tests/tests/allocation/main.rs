//! A warm tick takes nothing from the heap. Counting replaces the allocator, so this is a binary of its own.

use warband::{Config, Engine, Event, Random, Specs};
use warband_tests::{Field, on_threads};

const AGENTS: usize = 300;
/// The world repeats after this many ticks, so that every buffer comes to its full size.
const CYCLE: u32 = 8;

/// Runs brains of the kind `agent` until they are warm, and then counts allocations, starts and stops.
fn assert_warm_ticks_do_not_allocate(json: &str) {
    let specs = Specs::parse(json, &Field::registry()).unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
    let (mut engine, mut field) = (Engine::new(specs, Config::default()), Field::default());
    (0..AGENTS).for_each(|_| engine.spawn(field.add([0.0, 0.0].into()), "agent").unwrap());
    let (mut starts, mut stops) = (0, 0);
    let mut run = |cycles: u32| {
        (starts, stops) = (0, 0);
        for _ in 0..cycles * CYCLE {
            for (agent, name) in field.entities().flat_map(|agent| ["a", "b", "c"].map(|name| (agent, name))) {
                let random = Random::new((engine.now() % CYCLE).into()).with(agent.0);
                field.set(agent, name, random.with(name.as_bytes()[0].into()).unit());
            }
            let report = engine.tick(&field);
            starts += report.events().filter(|event| matches!(event, Event::Started(_))).count();
            stops += report.events().filter(|event| matches!(event, Event::Stopped(_))).count();
        }
    };
    let allocations = on_threads(1, || {
        run(12);
        allocation_counter::measure(|| run(3)).count_total
    });
    assert!(starts > AGENTS && stops > AGENTS, "only {starts} actions started and {stops} stopped");
    assert_eq!(allocations, 0);
}

#[test]
fn scoring_and_switching_actions_allocate_nothing() {
    assert_warm_ticks_do_not_allocate(
        r#"{"actions": {
            "work": {"considerations": [{"input": "a", "latch": true}], "do": "work", "cooldown": 0.1},
            "help": {"contexts": "self", "considerations": ["target.b"], "period": 0,
                     "do": {"handler": "add", "args": {"to": "d", "times": 2}}},
            "err": {"considerations": ["c", "c"], "do": "fail", "backoff": 0},
            "wave": {"channel": "arms", "considerations": ["a > b"], "do": "hold"}},
          "brains": {"agent": {"think": 0, "actions": ["work", "help", "err", "wave"]}}}"#,
    );
}

#[test]
fn running_trees_and_machines_allocates_nothing() {
    assert_warm_ticks_do_not_allocate(
        r#"{"actions": {
            "tree": {"considerations": ["c < 0.7"], "period": 0, "do": {"priority": [
                {"sequence": [{"if": "a < 0.3"}, "done", "run"]},
                {"if": "a < b", "do_all": ["work", "hold", {"wait": 0.1}]},
                {"random": ["fail", "done"]}]}},
            "machine": {"considerations": ["c >= 0.7"], "period": 0, "do": {"states": {
                "one": {"do": "work", "exit": "done", "transitions": [{"to": "two", "if": "a < 0.5"}]},
                "two": {"do": "hold", "transitions": [{"to": "one", "if": "b < 0.5"}]}}}}},
          "brains": {"agent": {"think": 0, "actions": ["tree", "machine"]}}}"#,
    );
}
