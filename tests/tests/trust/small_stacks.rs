//! Whatever loads also runs, explains, saves, restores, clones and drops on threads with 256 kB of stack.

use warband::{Entity, Specs};
use warband_tests::{Field, Trial};

fn on_small_stacks(work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(256 << 10).build().unwrap().install(work);
}

fn nest(levels: usize, before: &str, innermost: &str, after: &str) -> String {
    before.repeat(levels) + innermost + &after.repeat(levels)
}

/// Specs with the action `main`, given without its braces, and further sections.
fn specs(main: &str, sections: &str) -> String {
    format!(r#"{{"actions": {{"main": {{{main}}}}}, "brains": {{"agent": {{"actions": ["main"]}}}} {sections}}}"#)
}

/// Exercises the text for the most levels that load, which are `at_least` so many, and for fewer levels around the
/// point where the engine begins to ask for more stack. Far deeper texts must be refused.
fn exercise_depths(text: impl Fn(usize) -> String, at_least: usize, agents: usize) {
    let loads = |levels| Specs::parse(&text(levels), &Field::registry()).is_ok();
    assert!(!loads(1000) && !loads(250), "{}", text(1));
    let deepest = (at_least..).take_while(|&levels| loads(levels)).last().unwrap_or(at_least);
    let fewer = if cfg!(debug_assertions) { vec![1, 3, 20] } else { (1..deepest).collect() };
    fewer
        .into_iter()
        .filter(|&levels| levels < deepest)
        .chain([deepest])
        .for_each(|levels| exercise(&text(levels), agents));
}

fn exercise(text: &str, agents: usize) {
    let mut trial = Trial::new(text);
    let all: Vec<_> = (0..agents).map(|_| trial.spawn("agent", [0.0, 0.0])).collect();
    all.iter().for_each(|&agent| trial.field.set(agent, "a", 1.0));
    trial.run_beside_restored(3, |_| {});
    assert_eq!(trial.starts(all[0])[0].1, "main");
    assert!(trial.engine.explain(&trial.field, all[0]).unwrap().to_string().contains("main"));
    drop((trial.engine.active(all[0]), trial.engine.specs().warnings(), trial.engine.specs().definitions().clone()));
    trial.engine.reload(Specs::parse(text, &Field::registry()).unwrap()).unwrap();
    trial.engine.despawn(all[0]).unwrap();
    trial.tick();
}

#[test]
fn trees_and_state_machines_at_the_limit() {
    on_small_stacks(|| {
        for (before, after, at_least) in [
            (r#"{"not": "#, "}", 124),
            ("[", "]", 124),
            (r#"{"if": "a > 0", "find": "self", "on": {"amount": 1}, "else": "fail", "look_ahead": "#, "}", 123),
            (r#"{"do_all": ["hold", "#, "]}", 61),
            (r#"{"states": {"s": "#, "}}", 0),
            (r#"{"states": {"s": {"do": "#, "}}}", 40),
            (r#"{"instructions": [{"do": "#, "}]}", 40),
        ] {
            let (innermost, at_least) = if at_least == 0 { (r#"{"do": "hold"}"#, 60) } else { (r#""hold""#, at_least) };
            let text = |levels| specs(&format!(r#""do": {}"#, nest(levels, before, innermost, after)), "");
            exercise_depths(text, at_least, 3);
        }
    });
}

#[test]
fn expressions_at_the_limit_for_many_agents() {
    let wide = format!("max({}", "a,".repeat(63));
    on_small_stacks(|| {
        for (before, after) in [("abs(", ")"), ("a + ", ""), ("a ^ ", ""), ("if(true, ", ", 0)"), (&*wide, ")")] {
            let text = |levels| {
                let number = nest(levels, before, "a", after);
                let action = format!(r#""considerations": ["{number}"], "do": {{"wait": "{number}"}}"#);
                specs(&action, &format!(r#", "expressions": {{"e": "{number}"}}"#))
            };
            exercise_depths(text, 98, 260);
        }
        let link = |n: usize| format!(r#", "e{}": "{}""#, n + 1, nest(30, "abs(", &format!("e{n}"), ")"));
        let named = format!(r#", "expressions": {{"e0": "a" {}}}"#, (0..31).map(link).collect::<String>());
        exercise(&specs(r#""considerations": ["e31"], "do": "hold""#, &named), 260);
    });
}

#[test]
fn lists_uses_and_parameters_at_the_limit() {
    let each = |levels| {
        let contexts = nest(levels, r#"{"fetch": "self", "each": "#, r#""self""#, "}");
        specs(&format!(r#""contexts": {contexts}, "do": "hold""#), "")
    };
    let chain = |levels, link: &str| {
        (0..levels)
            .map(|n: usize| format!(r#""t{n}": {}, "#, link.replace('@', &format!("t{}", n + 1))))
            .collect::<String>()
    };
    let uses = |levels| {
        let trees = format!(
            r#", "trees": {{{} "t{levels}": "hold"}}"#,
            chain(levels, r#"{"abstract": true, "not": {"use": "@"}}"#)
        );
        specs(r#""do": {"use": "trees.t0"}"#, &trees)
    };
    let params = |levels| {
        let params = format!(r#", "params": {{{} "t{levels}": "a"}}"#, chain(levels, r#""${@}""#));
        specs(r#""considerations": ["$t0"], "do": "hold""#, &params)
    };
    on_small_stacks(|| {
        exercise_depths(each, 123, 3);
        exercise_depths(uses, 123, 3);
        exercise_depths(params, 120, 3);
    });
}

#[test]
fn deep_trees_that_choose_one_another() {
    let text = |levels| {
        let action = |level: usize| {
            let innermost =
                if level < 8 { format!(r#"{{"choose": "a{}"}}"#, level + 1) } else { r#""hold""#.to_owned() };
            let body = nest(levels, r#"{"if": "a > 0", "find": "self", "else": "fail", "try": "#, &innermost, "}");
            format!(r#""{}": {{"do": {body}}}"#, if level == 0 { "main".to_owned() } else { format!("a{level}") })
        };
        let actions = (0..=8).map(action).collect::<Vec<_>>().join(",");
        format!(r#"{{"actions": {{{actions}}}, "brains": {{"agent": {{"actions": ["main"]}}}}}}"#)
    };
    on_small_stacks(|| {
        exercise_depths(text, 123, 3);
        let mut trial = Trial::new(&text(123));
        let agent = trial.spawn("agent", [0.0, 0.0]);
        trial.field.set(agent, "a", 1.0);
        trial.run(20);
        assert_eq!(trial.doing(agent).last(), Some(&"a8"));
    });
}

#[test]
fn a_long_chain_of_owners() {
    on_small_stacks(|| {
        let mut trial = Trial::new(
            r#"{"actions": {"main": {"do": "hold"}}, "brains": {"agent": {"actions": ["main"]}, "group": {"command": {}}}}"#,
        );
        let unit = trial.spawn("agent", [0.0, 0.0]);
        let top = (0..2000).fold(unit, |member, _| trial.engine.form_squad("group", None, &[member]).unwrap());
        trial.run_beside_restored(2, |_| {});
        assert_eq!(trial.engine.explain(&trial.field, unit).unwrap().superiors.last(), Some(&top));
        trial.engine.despawn(unit).unwrap();
        trial.run(3);
        assert_eq!(trial.doing(Entity(0)), [""; 0]);
    });
}

#[test]
fn the_scenario_that_uses_every_system() {
    on_small_stacks(|| {
        let simulation = crate::run_for(&crate::every_part(), 150);
        let engine = simulation.engine();
        assert!(engine.entities().filter(|&agent| engine.explain(simulation.world(), agent).is_ok()).count() > 0);
    });
}

/// Optimised frames differ from those of a debug build, and the slow suite is the one that is built with them.
#[test]
#[ignore = "slow"]
fn every_depth_in_a_release_build() {
    trees_and_state_machines_at_the_limit();
    expressions_at_the_limit_for_many_agents();
    lists_uses_and_parameters_at_the_limit();
    deep_trees_that_choose_one_another();
    a_long_chain_of_owners();
    the_scenario_that_uses_every_system();
}
