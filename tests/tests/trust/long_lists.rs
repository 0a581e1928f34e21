//! `each` gives the whole of a list, or none of it and a notice.

use warband::{Entity, Event};
use warband_tests::{Trial, on_threads};

fn crowd(contexts: &str, agents: usize, things: usize) -> Trial {
    let mut trial = Trial::new(&format!(
        r#"{{"actions": {{"pair": {{"priority": 2, "contexts": {contexts}, "considerations": ["target.a", "item.a ?? 1"], "do": "hold"}},
            "idle": {{"do": "hold"}}}}, "brains": {{"agent": {{"actions": ["pair", "idle"]}}}}, "objects": {{"thing": {{}}}}}}"#
    ));
    for index in 0..agents + things {
        let entity = trial.spawn(if index < agents { "agent" } else { "thing" }, [0.0, 0.0]);
        trial.field.set(entity, "a", f32::from(index + 1 == agents + things));
    }
    trial
}

#[test]
fn the_last_of_over_a_million_combinations_can_win() {
    let mut trial = crowd(r#"{"fetch": "everyone", "as": "item", "each": "everyone"}"#, 1, 1100);
    trial.tick();
    let context = trial.engine.running(Entity(0)).next().unwrap().context;
    assert_eq!((context.item, context.target, trial.notices("too_many_contexts")), (Entity(1100), Entity(1100), 0));
}

#[test]
fn a_list_past_the_limit_is_empty_and_gives_each_agent_a_notice() {
    for (levels, innermost) in [(2, r#""everyone""#), (6, r#"{"fetch": "everyone", "where": "false"}"#)] {
        let contexts = r#"{"fetch": "everyone", "each": "#.repeat(levels) + innermost + &"}".repeat(levels);
        let [alone, shared] = [1, 3].map(|threads| {
            let mut trial = crowd(&contexts, 260, 0);
            on_threads(threads, || drop(trial.tick()));
            trial
        });
        assert_eq!(alone.events, shared.events);
        assert_eq!((alone.doing(Entity(0)), alone.notices("too_many_contexts")), (vec!["idle"], 260));
        assert!(
            matches!(&alone.events.last().unwrap().1, Event::Notice(it) if alone.engine.text(it.subject) == "pair")
        );
    }
}
