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

/// The text for the greatest number of levels that loads. Every deeper one, up to far past the limits, is refused.
fn deepest(text: impl Fn(usize) -> String, at_least: usize) -> String {
    let loads = |levels| Specs::parse(&text(levels), &Field::registry()).is_ok();
    assert!(!loads(1000) && !loads(250), "{}", text(1));
    text(
        (at_least..)
            .take_while(|&levels| loads(levels))
            .last()
            .unwrap_or_else(|| panic!("{}", Trial::errors(&text(at_least)))),
    )
}

fn exercise(text: &str, agents: usize) {
    let mut trial = Trial::new(text);
    let all: Vec<_> = (0..agents).map(|_| trial.spawn("agent", [0.0, 0.0])).collect();
    all.iter().for_each(|&agent| trial.field.set(agent, "a", 1.0));
    trial.run_beside_restored(10, |_| {});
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
            exercise(&deepest(text, at_least), 3);
        }
    });
}

#[test]
fn expressions_at_the_limit_for_many_agents() {
    let wide = format!("max({}", "b,".repeat(63));
    on_small_stacks(|| {
        for (before, after) in [("abs(", ")"), ("a + ", ""), ("a ^ ", ""), ("if(true, ", ", 0)"), (&*wide, ")")] {
            let text = |levels| {
                let number = nest(levels, before, "a", after);
                let action = format!(r#""considerations": ["{number}"], "do": {{"wait": "{number}"}}"#);
                specs(&action, &format!(r#", "expressions": {{"e": "{number}"}}"#)).replace("b,", "a,")
            };
            exercise(&deepest(text, 98), 260);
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
        let trees = format!(r#", "trees": {{{} "t{levels}": "hold"}}"#, chain(levels, r#"{"not": {"use": "@"}}"#));
        specs(r#""do": {"use": "trees.t0"}"#, &trees)
    };
    let params = |levels| {
        let params = format!(r#", "params": {{{} "t{levels}": "a"}}"#, chain(levels, r#""${@}""#));
        specs(r#""considerations": ["$t0"], "do": "hold""#, &params)
    };
    on_small_stacks(|| {
        [deepest(each, 123), deepest(uses, 123), deepest(params, 120)].iter().for_each(|text| exercise(text, 3))
    });
}

#[test]
fn deep_trees_that_choose_one_another() {
    let action = |level: usize| {
        let innermost = if level < 8 { format!(r#"{{"choose": "a{}"}}"#, level + 1) } else { r#""hold""#.to_owned() };
        let body = nest(120, r#"{"if": "a > 0", "find": "self", "else": "fail", "try": "#, &innermost, "}");
        format!(r#""{}": {{"do": {body}}}"#, if level == 0 { "main".to_owned() } else { format!("a{level}") })
    };
    let actions = (0..=8).map(action).collect::<Vec<_>>().join(",");
    let text = format!(r#"{{"actions": {{{actions}}}, "brains": {{"agent": {{"actions": ["main"]}}}}}}"#);
    on_small_stacks(|| exercise(&text, 3));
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
