//! Writing domains, and reading states and plans.

use serde_json::json;
use warband_goap::{ActionDef, Domain, DomainDef, FactDef, Planner, Request};

pub(crate) fn domain(definition: serde_json::Value) -> Domain {
    Domain::new(&serde_json::from_value(definition).unwrap()).unwrap()
}

fn steps(domain: &Domain, request: &Request) -> Vec<String> {
    Planner::new(domain)
        .plan(request)
        .plan()
        .unwrap()
        .steps()
        .iter()
        .map(|&step| domain.action_name(step).into())
        .collect()
}

#[test]
fn every_fault_of_a_definition_is_named_at_once() {
    let definition = DomainDef::default()
        .fact("at", FactDef::symbol(["camp", "camp"]))
        .fact("wood", FactDef::counter(0, 5))
        .fact("wood", FactDef::counter(3, 1))
        .action(ActionDef::new("chop").cost(-1.0).needs("at", "cmap").adds("wod", 1).sets("wood", 9))
        .action(ActionDef::new("chop").adds("at", 1).needs("wood", 1).needs("wood", 2))
        .action(ActionDef::new("go").for_each("place", "at"));
    let expected = [
        "facts.at[1]: `camp` is listed twice",
        "facts.wood: the fact `wood` is declared twice",
        "facts.wood: `min` (3) is above `max` (1)",
        "actions[0].cost: a cost must be a finite number from 0 up, not -1",
        "actions[0].preconditions.at: unknown symbol `cmap` (did you mean `camp`?)",
        "actions[0].effects.wod: unknown fact `wod` (did you mean `wood`?)",
        "actions[0].effects.wood: 9 is out of range: `wood` runs from 0 to 5",
        "actions[1].name: two actions are named `chop`",
        "actions[1].preconditions.wood: `wood` is given twice",
        "actions[1].effects.at: `at` is a symbol, so it takes one of its names",
        "actions[2].parameters.place: the action's name must contain `<place>`, to tell its actions apart",
    ];
    assert_eq!(Domain::new(&definition).unwrap_err().to_string(), expected.join("\n"));
}

#[test]
fn parameters_fill_names_facts_and_symbols_and_skip_contradictions() {
    let domain = domain(json!({
        "facts": {"at": ["hut", "well"], "full_jug": "bool", "full_pot": "bool"},
        "actions": [
            {"name": "go to <place>", "parameters": {"place": "at"}, "effects": {"at": "<place>"}},
            {"name": "pour <a> into <b>", "parameters": {"a": ["jug", "pot"], "b": ["jug", "pot"]},
             "preconditions": {"full_<a>": true}, "effects": {"full_<a>": false, "full_<b>": true}},
        ],
    }));
    let made: Vec<_> = domain.actions().map(|action| (domain.action_name(action), domain.source(action))).collect();
    assert_eq!(made, [("go to hut", 0), ("go to well", 0), ("pour jug into pot", 1), ("pour pot into jug", 1)]);
    let request = Request::new(domain.state([("full_jug", true)]).unwrap(), domain.goal([("full_pot", true)]).unwrap());
    assert_eq!(steps(&domain, &request), ["pour jug into pot"]);
}

#[test]
fn parameters_that_make_too_many_actions_are_refused_before_any_is_made() {
    let action = ActionDef::new("<a><b><c>").for_each("a", "cell").for_each("b", "cell").for_each("c", "cell");
    let definition =
        DomainDef::default().fact("cell", FactDef::symbol((0..5000).map(|n| n.to_string()))).action(action);
    assert_eq!(
        Domain::new(&definition).unwrap_err().to_string(),
        "actions[0].parameters: these make more than 1000000 actions"
    );
}

#[test]
fn grounding_is_refused_by_its_size_before_anything_is_made() {
    for (padding, length) in [(3000, 2), (0, 1000)] {
        let action = ActionDef::new(format!("<a><b><c>{}", "x".repeat(padding)));
        let action = action.for_each("a", "cell").for_each("b", "cell").for_each("c", "cell");
        let cells = FactDef::symbol((0..100).map(|value| format!("{value:0length$}")));
        let error = Domain::new(&DomainDef::default().fact("cell", cells).action(action)).unwrap_err().to_string();
        assert!(error.starts_with("actions[0].parameters: these make more than 256 MiB of actions"), "{error}");
    }
}

bitflags::bitflags! { #[derive(Clone, Copy, Debug, PartialEq)] struct Soldier: u8 {
        const READY = 0b011;
        const ARMED = 0b001;
        const LOADED = 0b010;
        const WON = 0b100;
        const VICTORIOUS = 0b100;
    }
}

#[test]
fn a_bitflags_type_serves_as_the_facts() {
    let none = Soldier::empty();
    let definition = DomainDef::default()
        .flags::<Soldier>()
        .action(ActionDef::new("load").needs_flags(Soldier::ARMED, Soldier::LOADED).sets_flags(Soldier::LOADED, none))
        .action(ActionDef::new("fire").needs_flags(Soldier::READY, none).sets_flags(Soldier::WON, Soldier::LOADED));
    let domain = Domain::new(&definition).unwrap();
    assert_eq!(domain.facts().map(|fact| domain.fact_name(fact)).collect::<Vec<_>>(), ["ARMED", "LOADED", "WON"]);
    let mut state = domain.state_of_flags(Soldier::ARMED).unwrap();
    assert_eq!(
        steps(&domain, &Request::new(state.clone(), domain.goal_of_flags(Soldier::WON, none).unwrap())),
        ["load", "fire"]
    );
    domain.actions().for_each(|action| domain.apply(action, &mut state));
    assert_eq!(domain.flags::<Soldier>(&state), Soldier::ARMED | Soldier::WON);
}

#[test]
fn the_next_step_skips_what_is_done_and_returns_to_what_is_undone() {
    let domain = domain(json!({
        "facts": {"key": "bool", "open": "bool", "inside": "bool", "welded": "bool", "raining": "bool"},
        "actions": [
            {"name": "take", "effects": {"key": true}},
            {"name": "unlock", "preconditions": {"key": true, "welded": false}, "effects": {"open": true}},
            {"name": "enter", "preconditions": {"open": true}, "effects": {"inside": true}},
        ],
    }));
    let (plan, goal): (Vec<_>, _) = (domain.actions().collect(), domain.goal([("inside", true)]).unwrap());
    let next = |fact| domain.next_step(&plan, &goal, &domain.state([(fact, true)]).unwrap());
    assert_eq!(["raining", "key", "open", "inside", "welded"].map(next), [Some(0), Some(1), Some(2), Some(3), None]);
    let all_but_rain: Vec<_> = domain.facts().filter(|&fact| domain.fact_name(fact) != "raining").collect();
    assert_eq!(domain.facts_that_matter(&goal), all_but_rain);
}
