//! Random expressions against a reference that shares no code with the crate.
//!
//! Each expression is made together with its value, and is written with only the parentheses that the documented
//! precedence needs, so that the parser is tested too.

use std::ops::Range;

use warband_core::{Entity, Random, Type};
use warband_expr::{Batch, Contexts, Memo, Rows, Scope};

use crate::village::{ARMED, FRIEND, HEALTH, PLACE, Village};

#[test]
fn random_expressions_have_the_values_of_a_plain_reference() {
    compare(0..4_000);
}

#[test]
#[ignore = "slow suite"]
fn half_a_million_random_expressions_have_the_values_of_a_plain_reference() {
    compare(4_000..500_000);
}

/// Every agent with every target, one of which has no row in any column.
fn pairs() -> impl Iterator<Item = (u64, u64)> {
    (0..6).flat_map(|agent| (0..7).map(move |target| (agent, target)))
}

fn compare(seeds: Range<u64>) {
    let mut batch = Batch::default();
    let mut memo = Memo::default();
    let mut contexts = Contexts::default();
    contexts.extend(pairs().map(|(_, target)| Entity(target)));
    let agents = [0, 1, 2, 3, 4, 5].map(Entity);
    let ends = [7, 14, 21, 28, 35, 42];
    let mut known = 0;
    let total = seeds.clone().count() * 42;
    for seed in seeds {
        let make = |(agent, target)| ExprGenerator { random: Random::new(seed), agent, target }.number(1 + seed % 5);
        let text = make((0, 0)).text;
        let mut village = Village::new();
        let expr = village.program.parse(&text, Type::Number).unwrap_or_else(|problem| panic!("{text}: {problem}"));
        memo.clear();
        village.read(|reader| {
            let mut evaluation = batch.over(reader, Rows::pairs(&agents, &ends, &contexts, 0));
            for (pair, &batched) in pairs().zip(evaluation.numbers(expr)) {
                let scope = Scope::new(Entity(pair.0), Entity(pair.1).into());
                let expected = make(pair).value;
                let found = [reader.number(expr, &scope), batched, memo.number(reader, expr, &scope)];
                assert_eq!(found.map(present), [expected; 3], "{text} for {pair:?}");
                known += usize::from(expected.is_some());
            }
        });
    }
    assert!((total / 3..total).contains(&known), "{known} of {total} values are known");
}

fn present(number: f32) -> Option<f32> {
    (!number.is_nan()).then_some(number)
}

/// How tightly an expression's last operator binds, from loosest to tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Default,
    Sum,
    Product,
    Negation,
    Atom,
}

struct Generated<T> {
    text: String,
    binds: Precedence,
    value: Option<T>,
}

impl<T> Generated<T> {
    fn atom(text: impl Into<String>, value: Option<T>) -> Self {
        Self { text: text.into(), binds: Precedence::Atom, value }
    }

    fn bracketed_if(&self, needed: bool) -> String {
        if needed { format!("({})", self.text) } else { self.text.clone() }
    }

    fn prefix(&self, operator: &str, binds: Precedence, value: Option<T>) -> Self {
        Self { text: format!("{operator}{}", self.bracketed_if(self.binds < binds)), binds, value }
    }

    fn infix<R>(&self, operator: &str, binds: Precedence, right: &Self, value: Option<R>) -> Generated<R> {
        let left = self.bracketed_if(self.binds < binds || (self.binds == binds && binds == Precedence::Comparison));
        Generated { text: format!("{left} {operator} {}", right.bracketed_if(right.binds <= binds)), binds, value }
    }

    fn dot<R>(&self, name: &str, value: Option<R>) -> Generated<R> {
        Generated::atom(format!("{}.{name}", self.bracketed_if(self.binds < Precedence::Atom)), value)
    }
}

struct ExprGenerator {
    random: Random,
    agent: u64,
    target: u64,
}

impl ExprGenerator {
    /// One of the first `leaves` choices at depth 0, and otherwise one of `all`.
    fn choose(&mut self, depth: u64, leaves: u32, all: u32) -> u32 {
        self.random = self.random.with(0);
        self.random.below(if depth == 0 { leaves } else { all })
    }

    fn id(&mut self, depth: u64) -> Generated<u64> {
        match self.choose(depth, 2, 4) {
            0 => Generated::atom("self", Some(self.agent)),
            1 => Generated::atom("target", Some(self.target)),
            2 => {
                let of = self.id(depth - 1);
                of.dot("friend", of.value.and_then(|of| Some(FRIEND.get(of as usize)?.0)).filter(|&id| id != u64::MAX))
            }
            _ => self.either(depth - 1, Self::id),
        }
    }

    /// An `if` or a `??`.
    fn either<T: Copy>(&mut self, depth: u64, side: fn(&mut Self, u64) -> Generated<T>) -> Generated<T> {
        let (a, b) = (side(self, depth), side(self, depth));
        if self.choose(0, 2, 2) == 0 {
            return a.infix("??", Precedence::Default, &b, a.value.or(b.value));
        }
        let test = self.boolean(depth);
        let value = test.value.and_then(|holds| if holds { a.value } else { b.value });
        Generated::atom(format!("if({}, {}, {})", test.text, a.text, b.text), value)
    }

    fn number(&mut self, depth: u64) -> Generated<f32> {
        let choice = self.choose(depth, 3, 12);
        let below = depth.saturating_sub(1);
        if choice == 0 {
            let constant = self.choose(0, 9, 9) as f32 / 2.0;
            return Generated::atom(constant.to_string(), Some(constant));
        }
        let of = self.id(below);
        let health = |of: u64| HEALTH.get(of as usize).copied().and_then(present);
        match choice {
            1 => of.dot("health", of.value.and_then(health)),
            2 => of.dot("age", of.value.map(|of| of as f32 * 3.0)),
            3 => self.either(below, Self::number),
            4 => {
                let from = PLACE[self.agent as usize];
                let to = of.value.and_then(|of| PLACE.get(of as usize));
                let distance =
                    to.map(|to| ((from.x - to.x) * (from.x - to.x) + (from.y - to.y) * (from.y - to.y)).sqrt());
                Generated::atom(format!("distance({})", of.text), distance.and_then(present))
            }
            5 => {
                let members = of.value.into_iter().flat_map(|of| of + 1..6).filter_map(health);
                Generated::atom(
                    format!("sum({}, it.health)", of.dot::<()>("elders", None).text),
                    Some(members.fold(0.0, |a, b| a + b)),
                )
            }
            6 => self.function(below),
            _ => self.arithmetic(below),
        }
    }

    fn function(&mut self, depth: u64) -> Generated<f32> {
        type ReferenceFunction = (&'static str, fn(f32) -> f32);
        let functions: [ReferenceFunction; 5] =
            [("abs", f32::abs), ("floor", f32::floor), ("ceil", f32::ceil), ("round", f32::round), ("sqrt", f32::sqrt)];
        let x = self.number(depth);
        match functions.get(self.choose(0, 7, 7) as usize) {
            Some((name, function)) => {
                Generated::atom(format!("{name}({})", x.text), x.value.map(function).and_then(present))
            }
            None => x.prefix("-", Precedence::Negation, x.value.map(|x| -x)),
        }
    }

    fn arithmetic(&mut self, depth: u64) -> Generated<f32> {
        let (a, b) = (self.number(depth), self.number(depth));
        let of = |result: fn(f32, f32) -> f32| a.value.zip(b.value).and_then(|(a, b)| present(result(a, b)));
        match self.choose(0, 7, 7) {
            0 => a.infix("+", Precedence::Sum, &b, of(|a, b| a + b)),
            1 => a.infix("-", Precedence::Sum, &b, of(|a, b| a - b)),
            2 => a.infix("*", Precedence::Product, &b, of(|a, b| a * b)),
            3 => a.infix("/", Precedence::Product, &b, of(|a, b| a / b)),
            4 => a.infix("%", Precedence::Product, &b, of(|a, b| a - b * (a / b).floor())),
            5 => Generated::atom(format!("min({}, {})", a.text, b.text), of(|a, b| if a < b { a } else { b })),
            _ => Generated::atom(format!("max({}, {})", a.text, b.text), of(|a, b| if a > b { a } else { b })),
        }
    }

    fn boolean(&mut self, depth: u64) -> Generated<bool> {
        let choice = self.choose(depth, 4, 9);
        let below = depth.saturating_sub(1);
        let (a, b) = (self.id(below), self.id(below));
        match choice {
            0 => a.dot("armed", a.value.and_then(|of| ARMED.get(of as usize).copied())),
            1 => a.infix("!=", Precedence::Comparison, &b, a.value.zip(b.value).map(|(a, b)| a != b)),
            2 => Generated::atom(format!("outranks({}, {})", a.text, b.text), a.value.zip(b.value).map(|(a, b)| a > b)),
            3 => Generated::atom(format!("exists({})", a.text), Some(a.value.is_some())),
            4 => self.either(below, Self::boolean),
            5 | 6 => self.comparison(below),
            _ => self.logic(below),
        }
    }

    fn comparison(&mut self, depth: u64) -> Generated<bool> {
        type ReferenceComparison = (&'static str, fn(&f32, &f32) -> bool);
        let tests: [ReferenceComparison; 6] =
            [("<", f32::lt), ("<=", f32::le), (">", f32::gt), (">=", f32::ge), ("==", f32::eq), ("!=", f32::ne)];
        let (a, b, (operator, test)) = (self.number(depth), self.number(depth), tests[self.choose(0, 6, 6) as usize]);
        a.infix(operator, Precedence::Comparison, &b, a.value.zip(b.value).map(|(a, b)| test(&a, &b)))
    }

    /// Kleene's logic, in which a missing value is one that might be either.
    fn logic(&mut self, depth: u64) -> Generated<bool> {
        let (a, b) = (self.boolean(depth), self.boolean(depth));
        let settled_by =
            |side| if [a.value, b.value].contains(&Some(side)) { Some(side) } else { a.value.and(b.value) };
        match self.choose(0, 3, 3) {
            0 => a.infix("and", Precedence::And, &b, settled_by(false)),
            1 => a.infix("or", Precedence::Or, &b, settled_by(true)),
            _ => a.prefix("not ", Precedence::Not, a.value.map(|holds| !holds)),
        }
    }
}
