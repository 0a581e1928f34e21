//! The batch scorer against plain exhaustive scoring.

use std::ops::Range;

use serde_json::{Value as Json, json};
use warband_core::{Entity, Random, Type};
use warband_expr::{Context, Contexts, Key, Reader, Scope};
use warband_utility::{ActionSet, ChosenAction, Exclusion, ExtraCandidate, Round, Scorer, TargetTables, TemplateId};

use crate::arena::{Arena, ArenaGame, agents};
use crate::random_specs::SpecRng;

#[test]
fn the_batch_scorer_equals_plain_scoring_to_the_bit() {
    compare(0..250);
}

#[test]
#[ignore = "slow suite"]
fn the_batch_scorer_equals_plain_scoring_over_thousands_of_specs() {
    compare(250..10_000);
}

#[test]
fn five_thousand_templates_score_as_they_do_plainly() {
    let mut rng = SpecRng(Random::new(1));
    let mut template = |index| {
        let mut def = rng.template(index % 8 > 0, &[2.0, 4.0, 4.0 + index as f32 / 5000.0]);
        def["considerations"].as_array_mut().unwrap().push(json!({"input": format!("(self.a * {index}) % 1")}));
        def
    };
    let arena = Arena::new(ArenaGame::random(40, Random::new(2)), (0..5000).map(&mut template).collect());
    assert!(check(&arena, &arena.set(0.0), Round::of(&agents(40)), &mut Scorer::default(), 0) > 20);
}

#[test]
fn the_best_of_a_million_contexts_is_found_wherever_it_is() {
    let mut game = ArenaGame::with(&[]);
    game.numbers[0] = vec![0.5; 1_000_000];
    game.numbers[0][777_777] = 0.75;
    game.numbers[0][999_999] = 0.75;
    let arena = Arena::new(game, json!([{"contexts": "million", "considerations": ["target.a"]}]));
    assert_eq!(arena.decide(0.0, Round::of(&agents(1)))[0].unwrap().context.target, Entity(777_777));
    check(&arena, &arena.set(0.5), Round::of(&agents(1)), &mut Scorer::default(), 0);
}

#[test]
#[should_panic(expected = "another set or tick")]
fn tables_of_an_earlier_tick_are_refused() {
    let arena = Arena::new(ArenaGame::with(&[0.5; 100]), json!([{"contexts": "near", "considerations": ["target.a"]}]));
    let set = arena.set(0.0);
    let mut tables = TargetTables::default();
    arena.read(|reader| {
        tables.prepare(&set, reader, 100);
        let later = Reader { now: reader.now + 1, ..*reader };
        Scorer::default().decide_with(&tables, &set, &arena.templates, &later, Round::of(&agents(1)));
    });
}

/// One scorer serves all the cases, so that anything stale in its buffers shows.
fn compare(seeds: Range<u64>) {
    let mut scorer = Scorer::default();
    let mut chosen = 0;
    let mut asked = 0;
    for seed in seeds {
        let mut rng = SpecRng(Random::new(seed));
        let count = rng.pick(&[0, 1, 2, 3, 7, 9, 63, 64, 65, 130, 130, 200, 513, 1100, 2100]);
        let arena = random_arena(count + rng.pick(&[1, 50, 900]), &mut rng);
        let agents: Vec<_> = match rng.below(3) {
            0 => (0..count).map(|_| Entity(rng.below(arena.game.flags.len() + 2) as u64)).collect(),
            first => (0..count).map(|row| Entity((first + row) as u64)).collect(),
        };
        let ids: Vec<_> = (0..arena.templates.len() as u32).rev().filter(|_| !rng.one_in(6)).map(TemplateId).collect();
        let set = ActionSet::new(&arena.templates, &arena.program, &ids, rng.pick(&[0.0, 0.0, 0.0, 0.0, 0.2, 1.0]));
        let (bars, extras) = bars_and_extras(&arena, &set, &agents, &mut rng);
        chosen += check(&arena, &set, Round { agents: &agents, bars: &bars, extras: &extras }, &mut scorer, seed);
        asked += count;
    }
    assert!((asked / 2..asked).contains(&chosen), "{chosen} of {asked} chose, so the cases show little");
}

fn random_arena(entities: usize, rng: &mut SpecRng) -> Arena {
    let plain = rng.one_in(2);
    let priorities = rng.pick(&[&[1.0][..], &[1.0, 2.0], &[0.0, 1.0, 1.5, 2.0, 4.0]]);
    let mut defs: Json = (0..rng.pick(&[1, 2, 4, 8, 24])).map(|_| rng.template(plain, priorities)).collect();
    if rng.one_in(3) {
        // Templates over one list are scored together.
        defs.as_array_mut().unwrap().iter_mut().for_each(|def| def["contexts"] = json!("near"));
    }
    let mut arena = Arena::new(ArenaGame::random(entities, rng.0), defs);
    arena.has_groups = rng.one_in(4);
    let gate = arena.program.parse(rng.pick(&["self.flag", "target.flag", "sees(target)"]), Type::Bool).unwrap();
    if rng.one_in(4) {
        arena.templates.add_gate(TemplateId(0), "gate", gate, &arena.program);
    }
    arena
}

/// The bars are on what would otherwise be chosen, so that they matter.
fn bars_and_extras(
    arena: &Arena,
    set: &ActionSet,
    agents: &[Entity],
    rng: &mut SpecRng,
) -> (Vec<Exclusion>, Vec<ExtraCandidate>) {
    let mut bars = Vec::new();
    let mut extras = Vec::new();
    let [with_bars, with_extras] = [3, 3].map(|odds| rng.one_in(odds));
    for row in 0..agents.len() as u32 {
        while with_extras && rng.one_in(2) {
            let template = TemplateId(rng.below(arena.templates.len()) as u32);
            let context = Context::from(Entity(rng.below(9) as u64)).with(Key::Amount, rng.pick(&[f32::NAN, 0.5]));
            extras.push(ExtraCandidate {
                row,
                template,
                priority: rng.pick(&[0.0, 0.5, 1.0, 1.0, 1.75, 2.0, 6.0]),
                context,
            });
        }
        while with_bars && rng.one_in(2) {
            let round = Round { agents, bars: &bars, extras: &extras };
            let choice = arena.read(|reader| set.decide_plainly(&arena.templates, reader, round, row as usize));
            let Some(ChosenAction { template, context, .. }) = choice else { break };
            bars.push(Exclusion { row, template, context: rng.one_in(2).then_some(context) });
        }
    }
    (bars, extras)
}

/// Returns how many agents chose something.
fn check(arena: &Arena, set: &ActionSet, round: Round<'_>, scorer: &mut Scorer, seed: u64) -> usize {
    arena.read(|reader| {
        let serial: Vec<_> = scorer.decide(set, &arena.templates, reader, round).iter().collect();
        // Preparing for this many agents forces tables to be built, whatever the size of the round.
        let mut tables = TargetTables::default();
        tables.prepare(set, reader, 100_000);
        let tabled: Vec<_> = scorer.decide_with(&tables, set, &arena.templates, reader, round).iter().collect();
        assert_eq!(tabled, serial, "with tables: seed {seed}");
        let parallel = scorer.decide_in_parallel(set, &arena.templates, reader, round);
        assert_eq!(serial.len(), round.agents.len());
        for (row, &choice) in serial.iter().enumerate() {
            assert_eq!(choice, set.decide_plainly(&arena.templates, reader, round, row), "seed {seed}, row {row}");
            assert_eq!(choice, parallel.get(row), "in parallel: seed {seed}, row {row}");
        }
        check_offers(arena, set, reader, round, scorer, seed);
        serial.iter().flatten().count()
    })
}

/// As an offer, an extra is chosen as it would be if each context that its fetchers make were an extra.
fn check_offers(arena: &Arena, set: &ActionSet, reader: &Reader<'_>, round: Round<'_>, scorer: &mut Scorer, seed: u64) {
    let (mut fetched, mut offers) = (Vec::new(), Vec::new());
    for (index, &offer) in (0..).zip(round.extras) {
        let mut contexts = Contexts::default();
        let scope = Scope::new(round.agents[offer.row as usize], offer.context);
        arena.templates.fetch(offer.template, reader, &scope, &mut contexts);
        fetched.extend(contexts.iter().map(|it| ExtraCandidate { context: it.or(&offer.context), ..offer }));
        offers.resize(fetched.len(), index);
    }
    for (row, choice) in scorer.decide_among_offers(None, set, &arena.templates, reader, round).iter().enumerate() {
        let plain = set.decide_plainly(&arena.templates, reader, Round { extras: &fetched, ..round }, row);
        let plain = plain.map(|it| ChosenAction { extra: it.extra.map(|at| offers[at as usize]), ..it });
        assert_eq!(choice, plain, "among offers: seed {seed}, row {row}");
    }
}
