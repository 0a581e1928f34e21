//! Each node's truth table, and what interrupting it does.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use warband::Status::{self, Done, Failed, Running};
use warband::{Config, Entity};
use warband_tests::{Field, Trial};

use crate::{ME, Puppet, assert_refused, specs};

type Truth = fn([Status; 3]) -> Status;

fn first_but(skipped: Status, all: [Status; 3]) -> Status {
    all.into_iter().find(|&status| status != skipped).unwrap_or(skipped)
}

/// The first of `order` that any child answers.
fn strongest(order: [Status; 3], all: [Status; 3]) -> Status {
    order.into_iter().find(|status| all.contains(status)).unwrap()
}

fn count(status: Status, all: [Status; 3]) -> usize {
    all.iter().filter(|&&other| other == status).count()
}

const NODES: [(&str, Truth); 24] = [
    (r#"["x", "y", "z"]"#, |all| first_but(Done, all)),
    (r#"{"sequence": ["x", "y", "z"]}"#, |all| first_but(Done, all)),
    (r#"{"priority": ["x", "y", "z"]}"#, |all| first_but(Failed, all)),
    (r#"{"priority": ["x", "y", "z"], "memory": true}"#, |all| first_but(Failed, all)),
    (r#"{"steps": ["x", "y", "z"], "need": 2}"#, |all| match all {
        [Running, ..] | [_, Running, _] => Running,
        [x, y, z] => [z, x][usize::from(x == y)],
    }),
    (r#"{"random": ["x", "y", "z"], "weights": [1, 1e-20, 0]}"#, |[x, y, _]| first_but(Failed, [x, y, Failed])),
    (r#"{"do_all": ["x", "y", "z"]}"#, |all| strongest([Running, Failed, Done], all)),
    (r#"{"return_all": ["x", "y", "z"]}"#, |all| strongest([Failed, Running, Done], all)),
    (r#"{"do_any": ["x", "y", "z"]}"#, |all| strongest([Done, Running, Failed], all)),
    (r#"{"return_any": ["x", "y", "z"]}"#, |all| strongest([Running, Done, Failed], all)),
    (r#"{"do_any": ["x", "y", "z"], "need": 2}"#, |all| {
        [Done, Failed].into_iter().find(|&status| count(status, all) >= 2).unwrap_or(Running)
    }),
    (r#"{"race": ["x", "y", "z"]}"#, |all| first_but(Running, all)),
    (r#"{"not": "x"}"#, |[x, ..]| [Running, Failed, Done][x as usize]),
    (r#"{"assert": "x"}"#, |[x, ..]| x),
    (r#"{"priority": [{"assert": "x"}, "y"]}"#, |[x, ..]| x),
    (r#"{"try": {"not": {"assert": "x"}}, "catch": "y"}"#, |[x, y, _]| if x == Running { x } else { y }),
    (r#"{"try": "x", "catch": "y"}"#, |[x, y, _]| if x == Failed { y } else { x }),
    (r#"{"if": "a == 1", "then": "y", "else": "z"}"#, |[x, y, z]| if x == Done { y } else { z }),
    (r#"{"if": "a >= 1", "then": "y"}"#, |[x, y, _]| if x == Running { Failed } else { y }),
    (r#"{"switch": "a", "cases": {"0": "y", "1": "z"}}"#, |[x, y, z]| [y, z, Failed][x as usize]),
    (r#"{"pushdown": ["y", {"if": "a > 1", "then": "z"}]}"#, |[x, y, z]| if x == Failed { z } else { y }),
    (r#"{"loop": "x", "times": 2}"#, |[x, ..]| if x == Failed { x } else { Running }),
    (r#"{"loop": "y", "while": "a < 1"}"#, |[x, y, _]| match (x, y) {
        (Running, Failed) => Failed,
        (Running, _) => Running,
        _ => Done,
    }),
    (r#"{"retry": "x"}"#, |[x, ..]| if x == Done { x } else { Running }),
];

#[test]
fn every_node_follows_its_truth_table() {
    for (node, truth) in NODES {
        let fresh = Puppet::doing(node).0;
        for case in 0..27 {
            let (mut puppet, digits) = (Puppet(fresh.clone()), [case % 3, case / 3 % 3, case / 9]);
            puppet.set("a", digits[0]).set("b", digits[1]).set("c", digits[2]).tick();
            let children = digits.map(|digit| [Running, Done, Failed][usize::from(digit)]);
            assert_eq!(puppet.status(), truth(children), "{node} with {children:?}");
            assert!(puppet.0.open.is_empty() || truth(children) == Running, "{node} left a call open");
        }
    }
}

#[test]
fn every_node_stops_its_calls_before_what_interrupts_it_starts_and_then_begins_afresh() {
    for (node, _) in NODES.into_iter().filter(|(_, truth)| truth([Running; 3]) == Running) {
        let mut puppet = Puppet::doing(&format!(r#"{{"priority": [{{"if": "d == 1", "handler": "run"}}, {node}]}}"#));
        let starts = puppet.tick();
        assert_eq!(puppet.tick(), "", "{node}");
        assert_eq!(puppet.set("d", 1).tick(), format!("{} +run", starts.replace('+', "-")), "{node}");
        assert_eq!(puppet.set("d", 0).tick(), format!("-run {starts}"), "{node}");
        puppet.0.engine.cancel(ME).unwrap();
        assert_eq!(puppet.tick(), starts.replace('+', "-"), "{node}");
    }
}

#[test]
fn memory_decides_whether_finished_children_are_run_again() {
    for (node, again) in [(r#"["x", "y"]"#, ""), (r#"{"sequence": ["x", "y"]}"#, "+x x.")] {
        let mut puppet = Puppet::doing(node);
        assert_eq!([puppet.set("a", 1).tick(), puppet.tick()], ["+x x. +y", again]);
    }
    for (memory, later) in [(true, ""), (false, "-y +x")] {
        let mut puppet = Puppet::doing(&format!(r#"{{"priority": ["x", "y"], "memory": {memory}}}"#));
        assert_eq!([puppet.set("a", 2).tick(), puppet.set("a", 0).tick()], ["+x x! +y", later]);
    }
}

#[test]
fn pushdown_runs_the_latest_viable_child_and_returns_to_the_one_before() {
    let mut puppet =
        Puppet::doing(r#"{"pushdown": ["x", {"if": "d > 0", "then": "y"}, {"if": "health > 0", "then": "z"}]}"#);
    assert_eq!(puppet.tick(), "+x");
    assert_eq!(puppet.set("health", 1).tick(), "-x +z");
    assert_eq!(puppet.set("d", 1).tick(), "-z +y");
    assert_eq!(puppet.set("d", 0).tick(), "-y +z");
    assert_eq!(puppet.set("health", 0).tick(), "-z +x");
}

#[test]
fn random_picks_in_proportion_to_the_weights() {
    let mut puppet = Puppet::doing(r#"{"loop": {"random": [{"store": {"n": "n + 1"}}, "done"], "weights": [1, 3]}}"#);
    puppet.0.run(4000);
    assert!((puppet.number("n") - 1000.0).abs() < 110.0, "{}", puppet.number("n"));
}

#[test]
fn a_loop_begins_one_round_a_tick_and_an_agent_reads_its_own_writes_at_once() {
    let round = r#"[{"store": {"n": "n + 1", "tries": "n"}}, {"store": {"n": "n + 1"}}, {"if": "tries == n - 1"}]"#;
    let mut puppet = Puppet::doing(&format!(r#"{{"loop": {round}, "times": 3}}"#));
    puppet.0.run(2);
    assert_eq!((puppet.number("n"), puppet.status()), (4.0, Running));
    puppet.0.run(1);
    assert_eq!((puppet.number("n"), puppet.status()), (6.0, Done));
}

#[test]
fn a_missing_sense_makes_a_branch_unviable_before_any_of_it_runs() {
    let body = r#"{"priority": [{"look_ahead": ["done", {"requires": "sight", "handler": "x"}]}, "y"]}"#;
    let mut puppet = Puppet::doing(body);
    assert_eq!(puppet.tick(), "+y");
    puppet.0.engine.grant(ME, "sight", 1, None).unwrap();
    assert_eq!(puppet.tick(), "-y +done done. +x");
}

/// How often the input `asked` is read in so many ticks.
fn askings(action: &str, ticks: u32) -> u32 {
    let (mut registry, count) = (Field::registry(), Arc::new(AtomicU32::new(0)));
    let counter = count.clone();
    registry.attribute("asked", move |_, _| counter.fetch_add(1, Ordering::Relaxed) == u32::MAX);
    let json = format!(r#"{{"actions": {{"act": {action}}}, "brains": {{"puppet": {{"actions": ["act"]}}}}}}"#);
    let mut trial = Trial::with(&json, &registry, Config::default());
    trial.spawn("puppet", [0.0, 0.0]);
    trial.run(ticks);
    count.load(Ordering::Relaxed)
}

#[test]
fn a_condition_is_asked_once_a_tick_if_it_is_reactive_and_no_more_if_it_is_not() {
    let twice = r#"[{"look_ahead": {"if": "asked"}}, {"if": "asked", "then": "run"}, "wait"]"#;
    assert_eq!(askings(&format!(r#"{{"do": {{"priority": {twice}}}}}"#), 20), 20);
    assert_eq!(askings(&format!(r#"{{"do": {{"priority": {twice}}}, "period": 0.5}}"#), 20), 2);
    assert_eq!(askings(&format!(r#"{{"do": {{"priority": {twice}, "memory": true}}}}"#), 20), 1);
}

#[test]
fn wait_ends_on_time() {
    let mut puppet = Puppet::doing(r#"[{"wait": 1}, {"handler": "wait", "args": {"seconds": 0.5}}]"#);
    puppet.0.run(60);
    assert_eq!(puppet.0.stops(ME)[0].0, 45);
}

#[test]
fn find_keeps_its_context_while_that_is_listed_and_starts_over_with_another() {
    let mut puppet = Puppet::doing(r#"{"find": "everyone", "if": "target.health > 0", "then": "x", "else": "y"}"#);
    let [first, second] = [(); 2].map(|()| puppet.0.field.add([1.0, 0.0].into()));
    let mut with = |entity: Entity, health| {
        puppet.0.field.set(entity, "health", health);
        puppet.tick()
    };
    assert_eq!(
        [with(first, 0.0), with(second, 1.0), with(first, 1.0), with(second, 0.0)],
        ["+y", "-y +x", "", "-x +x"]
    );
}

#[test]
fn a_rejected_call_fails_only_its_leaf() {
    let mut puppet = Puppet::doing(r#"{"try": "hold", "catch": "x"}"#);
    puppet.tick();
    puppet.0.engine.reject(puppet.0.open[0]).unwrap();
    assert_eq!(puppet.tick(), "hold! +x");
}

#[test]
fn choose_runs_the_best_of_a_set_and_is_interrupted_from_the_inside_out() {
    let mut puppet = Puppet::of(
        r#"{"actions": {"low": {"considerations": ["health"], "do": "x"},
                        "high": {"priority": 2, "considerations": ["health"], "do": "y"}},
            "sets": {"both": ["low", "high"]},
            "brains": {"puppet": {"do": {"priority": [{"if": "d > 0", "then": "run"}, [{"choose": "both"}, "hold"], "z"]}}}}"#,
    );
    assert_eq!([puppet.tick(), puppet.tick()], ["+z", ""]);
    assert_eq!([puppet.set("health", 1).tick(), puppet.tick()], ["-z", "+y"]);
    assert_eq!(puppet.set("d", 1).tick(), "-y +run");
    assert_eq!([puppet.set("d", 0).tick(), puppet.tick()], ["-run", "+y"]);
    let rest: String = (0..20).map(|_| puppet.set("b", 1).tick()).collect();
    assert_eq!(rest, "y.+hold");
}

#[test]
fn a_subtree_takes_parameters() {
    let tree = r#""trees": {"add": {"abstract": true, "params": {"by": 1}, "store": {"n": "n + $by"}}}, "kit""#;
    let mut puppet = Puppet::of(
        &specs(r#"[{"use": "trees.add"}, {"use": "trees.add", "with": {"by": 5}}]"#).replace(r#""kit""#, tree),
    );
    puppet.tick();
    assert_eq!(puppet.number("n"), 6.0);
}

#[test]
fn keys_that_would_be_ignored_are_refused() {
    assert_refused(r#"{"handler": "run", "wait": 1}"#, "cannot be both `handler` and `wait`");
    assert_refused(r#"{"handler": "run", "times": 2}"#, "`times` goes with `loop` or `retry`");
    assert_refused("{}", "does nothing");
    assert_refused("[]", "from 1 to 4096");
    assert_refused(r#"{"steps": ["run"], "need": 2}"#, "`need` must be from 1 to 1");
    assert_refused(r#"{"store": {"m": 1}}"#, "unknown variable `m`");
    assert_refused(r#"{"grant": "sihgt"}"#, "did you mean `sight`?");
    assert_refused(r#"{"wait": -1}"#, "`wait` must be from 0");
}
