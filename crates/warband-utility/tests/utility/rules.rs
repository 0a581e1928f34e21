//! The rules of scoring, against values worked out on paper.

use serde_json::json;
use warband_core::{Entity, Type};
use warband_expr::{Context, Scope};
use warband_utility::{Exclusion, ExtraCandidate, Group, Missing, Round, Scorer, TemplateId};

use crate::arena::{Arena, ArenaGame, agents};

const FIRST: TemplateId = TemplateId(0);

/// The template, score and target that each of the first agents chooses.
fn chosen(arena: &Arena, round: Round<'_>) -> Vec<Option<(u32, f32, u64)>> {
    let choices = arena.decide(0.0, round).into_iter();
    choices.map(|choice| choice.map(|choice| (choice.template.0, choice.score, choice.context.target.0))).collect()
}

const NO_TARGET: u64 = Entity::NONE.0;

#[test]
fn priority_multiplies_the_factors_and_ties_go_to_the_earlier_template() {
    let defs = json!([{"priority": 1}, {"priority": 8, "considerations": ["self.a", "self.c"]}, {"priority": 2, "considerations": ["self.a == 0.5"]}]);
    let arena = Arena::new(ArenaGame::with(&[0.25, 0.5, 1.0]), defs);
    let expected = [(0, 1.0, NO_TARGET), (1, 2.0, NO_TARGET), (1, 8.0, NO_TARGET)];
    assert_eq!(chosen(&arena, Round::of(&agents(3))), expected.map(Some));
}

#[test]
fn ties_between_contexts_go_to_the_earlier() {
    let arena = Arena::new(
        ArenaGame::with(&[0.25, 0.5, 0.5, 0.5]),
        json!([{"contexts": "near", "considerations": ["target.a"]}]),
    );
    assert_eq!(chosen(&arena, Round::of(&agents(3))), [(0, 0.5, 1), (0, 0.5, 2), (0, 0.5, 1)].map(Some));
}

#[test]
fn zero_never_wins_and_a_missing_input_scores_zero_despite_a_floor() {
    let defs = json!([{"considerations": ["self.a"]}, {"considerations": [{"input": "1 / self.a * 0", "floor": 0.5}]}]);
    let arena = Arena::new(ArenaGame::with(&[0.0, f32::NAN, 0.25]), defs);
    assert_eq!(chosen(&arena, Round::of(&agents(3))), [None, None, Some((1, 0.5, NO_TARGET))]);
}

#[test]
fn missing_inputs_are_reported_by_their_place_in_the_definition() {
    let mut a = vec![0.5; 100];
    a[7] = f32::NAN;
    let defs = json!([{"considerations": ["self.b", "self.a"]}, {"contexts": "near", "considerations": ["target.a", "self.b"]}]);
    let arena = Arena::new(ArenaGame::with(&a), defs);
    let mut scorer = Scorer::default();
    arena.read(|reader| _ = scorer.decide(&arena.set(0.0), &arena.templates, reader, Round::of(&agents(100))));
    let missing = scorer.take_missing();
    assert_eq!(missing[0], Missing { template: FIRST, consideration: 1, count: 1 });
    assert_eq!((missing.len(), missing[1].template, missing[1].consideration), (2, TemplateId(1), 0));
    assert_eq!(scorer.take_missing(), []);
}

#[test]
fn a_bar_rules_out_a_template_or_one_context_for_one_agent() {
    let defs = json!([{"contexts": "near", "considerations": ["target.a"]}, {"priority": 0.125}]);
    let arena = Arena::new(ArenaGame::with(&[0.25, 0.25, 0.5, 1.0]), defs);
    let bars = [
        Exclusion { row: 0, template: FIRST, context: Some(Entity(3).into()) },
        Exclusion { row: 1, template: FIRST, context: None },
    ];
    let round = Round { agents: &agents(3), bars: &bars, extras: &[] };
    assert_eq!(chosen(&arena, round), [(0, 0.5, 2), (1, 0.125, NO_TARGET), (0, 1.0, 3)].map(Some));
}

#[test]
fn an_extra_must_beat_the_set_and_earlier_extras() {
    let arena = Arena::new(ArenaGame::with(&[1.0; 2]), json!([{}]));
    let extra = |row, priority| ExtraCandidate { row, template: FIRST, priority, context: Context::EMPTY };
    let round = Round { agents: &agents(2), bars: &[], extras: &[extra(0, 1.0), extra(1, 6.0), extra(1, 6.0)] };
    let extras: Vec<_> = arena.decide(0.0, round).into_iter().map(|choice| choice.unwrap().extra).collect();
    assert_eq!(extras, [None, Some(1)]);
}

#[test]
fn weighted_choice_draws_among_the_near_best_in_proportion_to_score() {
    let arena = Arena::new(ArenaGame::default(), json!([{"priority": 6}, {"priority": 4}, {"priority": 2.9}]));
    let mut counts = [0usize; 3];
    arena
        .decide(0.5, Round::of(&agents(20_000)))
        .iter()
        .for_each(|choice| counts[choice.unwrap().template.index()] += 1);
    assert!(counts[0].abs_diff(12_000) < 250 && counts[2] == 0, "{counts:?}");
}

#[test]
fn noise_takes_off_at_most_its_share() {
    let arena = Arena::new(ArenaGame::default(), json!([{"priority": 2, "noise": 0.25}]));
    let scores: Vec<f32> =
        arena.decide(0.0, Round::of(&agents(4000))).iter().map(|choice| choice.unwrap().score).collect();
    assert!(scores.iter().all(|score| (1.5..=2.0).contains(score)));
    assert!(scores.iter().filter(|&&score| score < 1.625).count().abs_diff(1000) < 100);
}

#[test]
fn compensation_counts_considerations_and_not_gates() {
    let mut arena =
        Arena::new(ArenaGame::with(&[0.5]), json!([{"compensate": true, "considerations": ["self.a", "self.c"]}]));
    let gate = arena.program.parse("self.a > 0", Type::Bool).unwrap();
    arena.templates.add_gate(FIRST, "free", gate, &arena.program);
    assert_eq!(chosen(&arena, Round::of(&agents(1))), [Some((0, 0.625 * 0.625, NO_TARGET))]);
}

#[test]
fn a_latched_factor_keeps_its_starting_value_and_the_others_do_not() {
    let mut arena = Arena::new(
        ArenaGame::with(&[0.5]),
        json!([{"considerations": ["self.b", {"input": "self.a", "latch": true}]}]),
    );
    let scope = Scope::of(Entity(0));
    let mut latched = Vec::new();
    arena.read(|reader| arena.templates.latch(FIRST, reader, &scope, &mut latched));
    (arena.game.numbers[0][0], arena.game.numbers[1][0]) = (0.0, 0.25);
    let score = |latched| arena.read(|reader| arena.templates.score(FIRST, 4.0, reader, &scope, latched));
    assert_eq!((score(&latched), score(&[])), (0.5, 0.0));
}

#[test]
fn a_breakdown_lists_the_factors_as_they_are_multiplied() {
    let distance = json!({"input": "distance(target)", "hi_mark": 4, "curve": "antilinear"});
    let arena =
        Arena::new(ArenaGame::with(&[0.5, 0.25]), json!([{"considerations": [distance, "target.a", "self.a"]}]));
    let scope = Scope::new(Entity(0), Entity(1).into());
    let breakdown = arena.read(|reader| arena.templates.breakdown(FIRST, 8.0, reader, &scope, &[]));
    let rows: Vec<_> =
        breakdown.factors.iter().map(|f| (f.text.as_str(), f.group, f.input, f.output, f.running)).collect();
    let expected = [
        ("self.a", Group::Agent, Some(0.5), 0.5, 4.0),
        ("target.a", Group::Target, Some(0.25), 0.25, 1.0),
        ("distance(target)", Group::Pair, Some(1.0), 0.75, 0.75),
    ];
    assert_eq!((&rows[..], breakdown.score), (&expected[..], 0.75));
    assert_eq!(breakdown.factors[2].sample(3), [1.0, 0.5, 0.0]);
}
