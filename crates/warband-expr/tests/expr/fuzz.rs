//! No text makes the parser, the checker or an evaluator panic, hang or point outside the text.

use std::ops::Range;

use warband_core::{Entity, Random, Type};
use warband_expr::{Accepts, Batch, Rows, Scope};

use crate::village::Village;

const TOKENS: &str = "( ( ) ) , . . + - * / % ^ < <= == != ?? and or not 0 1 2.5 1e 1e-3 .5 'wood' ' \" self target item \
    place amount it time true known health armed friend position age outranks stock elders newest distance roll exists if \
    clamp min max abs sqrt point x unit rotate count sum mean centre any best nearest é 漢 \u{301} \u{a0} \0 \n & ! = # [";

const SEEDS: [&str; 6] = [
    "if ( armed and not target . armed , health / 2 , - age ^ 2 )",
    "distance ( centre ( self . elders ) , place ?? position ) <= 3",
    "mean ( elders , count ( it . elders , it . health > roll ( target ) ) )",
    "rotate ( unit ( position - friend ) , 90 ) . x * stock ( 'wood' )",
    "outranks ( best ( elders , it . age ) ) or exists ( item )",
    "min ( 1 , clamp ( amount , 0 , 1 ) , time )",
];

#[test]
fn mangled_expressions_are_refused_or_evaluated() {
    fuzz(0..20_000);
}

#[test]
#[ignore = "slow suite"]
fn millions_of_mangled_expressions_are_refused_or_evaluated() {
    fuzz(20_000..3_000_000);
}

fn mangled(tokens: &[&str], mut random: Random) -> String {
    let mut below = |count: usize| {
        random = random.with(0);
        random.below(count as u32) as usize
    };
    let mut words: Vec<&str> = SEEDS[below(SEEDS.len())].split(' ').collect();
    for _ in 0..[1, 1, 2, 3, 30][below(5)] {
        let at = below(words.len());
        let token = tokens[below(tokens.len())];
        match below(5) {
            0 => words.insert(at, token),
            1 if words.len() > 1 => _ = words.remove(at),
            _ => words[at] = token,
        }
    }
    words.join([" ", " ", ""][below(3)])
}

fn fuzz(seeds: Range<u64>) {
    let mut village = Village::new();
    let mut batch = Batch::default();
    let mut accepted = 0;
    let (tokens, agents): (Vec<_>, _) = (TOKENS.split(' ').collect(), [Entity(0), Entity(3), Entity::NONE]);
    for text in seeds.clone().map(|seed| mangled(&tokens, Random::new(seed))) {
        match village.program.parse(&text, Accepts::Any) {
            Err(problem) => assert!(problem.within.and_then(|at| text.get(at)).is_some(), "{text:?}"),
            Ok(expr) => village.read(|reader| {
                accepted += 1;
                let ty = reader.program.type_of(expr);
                for (agent, &batched) in agents.into_iter().zip(batch.over(reader, Rows::of(&agents)).numbers(expr)) {
                    let value = reader.value(expr, &Scope::of(agent));
                    assert!(value.type_of().is_none_or(|found: Type| found == ty), "{text:?}");
                    assert!(value.number() == batched || (value.number().is_nan() && batched.is_nan()), "{text:?}");
                }
            }),
        }
    }
    assert!(accepted > seeds.count() / 100, "only {accepted} got past the checker");
}
