//! Expensive work is done only where it can change the choice.

use serde_json::{Value as Json, json};
use warband_expr::Context;
use warband_utility::{ActionSet, ExtraCandidate, Round, Scorer, TemplateId};

use crate::arena::{Arena, ArenaGame, agents};

/// How often the game's fetcher and its line of sight are called when 100 agents, with `a` from 0 to 0.99, decide.
fn calls(defs: Json) -> (usize, usize) {
    let arena = Arena::new(ArenaGame::with(&Vec::from_iter((0..100).map(|a| a as f32 / 100.0))), defs);
    arena.decide(0.0, Round::of(&agents(100)));
    (arena.game.fetches.into_inner(), arena.game.looks.into_inner())
}

#[test]
fn nothing_is_fetched_for_an_agent_whose_template_cannot_win() {
    let defs = json!([{"priority": 0.75}, {"contexts": "near", "considerations": ["target.a", "self.a"]}]);
    assert_eq!(calls(defs).0, 24);
}

#[test]
fn nothing_is_fetched_for_an_offer_that_cannot_win() {
    let defs = json!([{"priority": 0.75}, {"contexts": "near", "considerations": ["target.a", "self.a"]}]);
    let arena = Arena::new(ArenaGame::with(&[0.0, 0.5, 0.8, 1.0]), defs);
    let set = ActionSet::new(&arena.templates, &arena.program, &[TemplateId(0)], 0.0);
    let offer = |row| ExtraCandidate { row, template: TemplateId(1), priority: 1.0, context: Context::EMPTY };
    let round = Round { agents: &agents(4), bars: &[], extras: &[0, 1, 2, 3].map(offer) };
    arena.read(|reader| {
        let mut scorer = Scorer::default();
        let choices = scorer.decide_among_offers(None, &set, &arena.templates, reader, round);
        assert_eq!(Vec::from_iter(choices.iter().map(|it| it.unwrap().extra)), [None, None, Some(2), Some(3)]);
    });
    assert_eq!(arena.game.fetches.into_inner(), 2);
}

#[test]
fn a_higher_priority_that_wins_spares_the_fetches_of_a_lower() {
    let defs = json!([{"contexts": "near"}, {"priority": 8, "contexts": "self", "considerations": ["self.a >= 0.1"]}]);
    assert_eq!(calls(defs).0, 10);
}

#[test]
fn templates_with_equal_contexts_share_one_list_whatever_their_priorities() {
    let template = |priority| json!({"priority": priority, "contexts": "near", "considerations": ["target.a / 100"]});
    assert_eq!(calls([8, 8, 4, 2, 1].map(template).into_iter().collect()).0, 100);
}

#[test]
fn line_of_sight_is_checked_from_the_best_context_down_until_one_is_seen() {
    let (_, looks) = calls(json!([{"contexts": "near", "considerations": ["sees(target)", "target.a"]}]));
    // A third of the agents cannot see their best target, and try one more.
    assert!((130..=136).contains(&looks), "{looks} of 9,900 pairs");
}

#[test]
fn an_aggregate_is_computed_once_for_all_templates_and_only_for_agents_still_in_the_running() {
    let template = |input| json!({"considerations": [input, "self.a >= 0.5"]});
    assert_eq!(calls(["count(near) > 500", "count(near) < 3"].map(template).into_iter().collect()).0, 50);
}

#[test]
fn an_aggregate_of_the_target_is_computed_once_for_all_agents() {
    let defs = json!([{"contexts": {"fetch": "first", "count": 4}, "considerations": ["count(target.near) / 200"]}]);
    assert_eq!(calls(defs).0, 5);
}
