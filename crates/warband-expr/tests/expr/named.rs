//! Named expressions, against the same expressions written out.

use warband_core::{Entity, Problem, Problems, Type};
use warband_expr::{Accepts, Batch, NamedExpression, Names, Rows, Scope};

use crate::village::Village;

type Definition<'a> = (&'a str, &'a [(&'a str, Type)], &'a str);

const DEFINITIONS: [Definition<'_>; 10] = [
    ("frail", &[], "below(5) and not armed"),
    ("below", &[("limit", Type::Number)], "health < limit"),
    ("gap", &[("a", Type::Position), ("b", Type::Position)], "distance(a, b) - distance(a)"),
    ("has", &[("good", Type::Id)], "stock(good) > 0"),
    ("in_range", &[], "distance(target) < 6"),
    ("older", &[], "count(elders, it.age > age + 3)"),
    ("closest", &[], "nearest(elders, it.health > 0)"),
    ("spread", &[("n", Type::Number)], "n - n"),
    ("luck", &[], "roll()"),
    ("health", &[], "self.health * 2"),
];

/// A village with these definitions, and what is wrong with them.
fn village_with(definitions: &[Definition<'_>]) -> (Village, Vec<Problem>) {
    let mut village = Village::new();
    let mut problems = Problems::default();
    for &(name, args, value) in definitions {
        let args = args.iter().map(|&(arg, ty)| (arg.to_owned(), ty)).collect();
        village.program.define(name, NamedExpression { value: value.into(), args, ty: None, path: vec![name.into()] });
    }
    definitions.iter().for_each(|(name, ..)| _ = village.program.compile_named(name, &mut problems));
    (village, problems.into_vec())
}

fn messages(definitions: &[Definition<'_>]) -> Vec<String> {
    village_with(definitions).1.iter().map(Problem::to_string).collect()
}

#[test]
fn a_use_is_the_same_node_as_the_text_written_out() {
    let (mut village, problems) = village_with(&DEFINITIONS);
    assert_eq!(problems, []);
    for (short, long) in [
        ("frail", "health < 5 and not armed"),
        ("target.frail", "target.health < 5 and not target.armed"),
        ("count(elders, frail(it))", "count(elders, it.health < 5 and not it.armed)"),
        ("friend.below(age + 1)", "friend.health < age + 1"),
        ("2 * gap(target, friend)", "2 * (distance(target, friend) - distance(target))"),
        ("target.gap(friend)", "distance(target, friend) - distance(target)"),
        ("'wood'.has or in_range", "stock('wood') > 0 or distance(target) < 6"),
        ("self.older", "count(elders, it.age > age + 3)"),
        ("health", "self.health"),
    ] {
        let [short, long] = [short, long].map(|text| village.program.parse(text, Accepts::Any).expect(text));
        assert_eq!(short, long);
    }
}

#[test]
fn another_entity_as_self_gets_the_value_that_it_would_get_as_the_agent() {
    let (mut village, _) = village_with(&DEFINITIONS);
    let texts = ["older", "closest.age ?? -1", "sum(elders, it.older)", "sum(elders, it.closest.age ?? -1)"];
    let [older, closest, sums @ ..] = texts.map(|text| village.program.parse(text, Type::Number).expect(text));
    let agents = [0, 1, 2, 3, 4, 5].map(Entity);
    village.read(|reader| {
        for (own, sum) in [older, closest].into_iter().zip(sums) {
            let alone = agents.map(|agent| reader.number(own, &Scope::of(agent)));
            let expected: Vec<f32> = (1..=6).map(|first| alone[first..].iter().sum()).collect();
            assert_ne!(expected[0], 0.0);
            assert_eq!(Batch::default().over(reader, Rows::of(&agents)).numbers(sum), expected);
        }
    });
}

#[test]
fn an_argument_is_rolled_once_and_each_use_and_subject_anew() {
    let (mut village, _) = village_with(&DEFINITIONS);
    for text in ["spread(roll()) == 0", "luck != luck", "min(elders, it.luck) < max(elders, it.luck)"] {
        let expr = village.program.parse(text, Type::Bool).unwrap();
        assert!(village.read(|reader| reader.holds(expr, &Scope::of(Entity(0)))), "{text}");
    }
}

#[test]
fn a_wrong_use_is_pointed_at() {
    let (mut village, _) = village_with(&DEFINITIONS);
    for (text, place, words) in [
        ("1 + frial", "frial", "did you mean `frail`?"),
        ("1 + below", "below", "write `below(limit)`"),
        ("below(point(1, 2))", "point", "expected a number, found a position"),
        ("1 + has('wod')", "has", "in `has`: unknown good `wod`"),
        ("1 + in_range", "in_range", "in `in_range`: `target` is a key of a context"),
        ("sum(elders, sum(elders, older))", "older", "aggregates may nest at most 2 deep"),
        ("sum(elders, best(elders, it.age).older)", "older", "aggregates may nest at most 2 deep"),
        ("below(limit)", "limit", "unknown input `limit`"),
    ] {
        let mut problems = Problems::default();
        village.program.compile("", &text.into(), Accepts::Any, Names::AGENT, &mut problems);
        let [problem] = &problems.into_vec()[..] else { panic!("{text}") };
        assert_eq!(&text[problem.within.clone().unwrap()], place);
        assert!(problem.to_string().contains(words), "{problem}");
    }
}

#[test]
fn a_wrong_definition_is_reported_once_in_its_own_text() {
    let (_, problems) = village_with(&[("user", &[], "slip + slip"), ("slip", &[], "1 + helth")]);
    assert_eq!(problems.len(), 1);
    assert_eq!((&problems[0].path[0], problems[0].within.clone()), (&"slip".into(), Some(4..9)));
    let cycle = messages(&[("a", &[], "b + 1"), ("b", &[], "c"), ("c", &[], "a"), ("user", &[], "b")]);
    assert_eq!(cycle, ["c.value: named expressions go round in a cycle: a → b → c → a"]);
    assert!(
        messages(&[("a", &[], "count(elders, b)"), ("b", &[], "it.armed")])[0].starts_with("b.value: `it` is only")
    );
    assert!(messages(&[("age", &[("n", Type::Number)], "n")])[0].contains("cannot name an expression"));
    assert!(messages(&[("f", &[("self", Type::Id)], "1")])[0].contains("cannot name an argument"));
}

#[test]
fn expressions_that_grow_without_bound_are_refused() {
    let chain = |links: usize, link: &str| {
        let names: Vec<_> = (0..links).map(|index| format!("e{index}")).collect();
        let texts: Vec<_> = ["n".to_owned()].into_iter().chain(names.iter().map(|it| link.replace('@', it))).collect();
        let args = &[("n", Type::Number)][..];
        messages(&names.iter().zip(&texts).map(|(name, text)| (&**name, args, &**text)).collect::<Vec<_>>())
    };
    assert_eq!(chain(32, "@(n) + 1"), [""; 0]);
    for (links, link, words) in [
        (1000, "@(n) + 1", "nest at most 32 deep"),
        (30, "@(n) + @(n)", "more than 65536 bytes"),
        (30, "@(n + n)", "more than 65536 bytes"),
        (30, &format!("@(n){}", " + 1".repeat(90)), "more than 1000 deep"),
    ] {
        let messages = chain(links, link);
        assert!(messages.len() == 1 && messages[0].contains(words), "{link}: {messages:?}");
    }
}
