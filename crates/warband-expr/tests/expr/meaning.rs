//! What expressions mean, against values worked out on paper.

use warband_core::{Entity, Type, Value, Vec2};
use warband_expr::{Reads, Scope};

use crate::village::{Village, value};

fn assert_numbers(cases: &[(&str, f32)]) {
    for &(text, expected) in cases {
        let found = value(text).number();
        assert!((found - expected).abs() < 1e-5, "{text} is {found}, not {expected}");
    }
}

#[test]
fn operators_bind_as_in_mathematics() {
    assert_numbers(&[
        ("1 + 2 * 3", 7.0),
        ("10 - 4 - 3", 3.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("-2 ^ 2", -4.0),
        ("2 ^ -1 * 4", 2.0),
        ("-7 % 3", 2.0),
        ("1e2 + .5 + 2.5e-1", 100.75),
        ("(1 < 2) + true", 2.0),
        ("NOT false AND True", 1.0),
    ]);
}

#[test]
fn functions_work_in_degrees_and_can_follow_a_dot() {
    assert_numbers(&[
        ("sin(30) + cos(60)", 1.0),
        ("clamp(health, 0, 4)", 4.0),
        ("min(5, 3, 4) + max(1, 2, 0)", 5.0),
        ("round(-2.5)", -3.0),
        ("distance(target)", 5.0),
        ("target.distance(point(3, 0))", 4.0),
        ("(target.position * 2 - point(1, 1)).x", 5.0),
        ("unit(target).y", 0.8),
        ("dot(target, -point(1, 1))", -7.0),
        ("angle(rotate(point(1, 0), 135))", 135.0),
        ("length(target.position / 5)", 1.0),
        ("stock('wood') - stock(\"stone\")", 1.0),
    ]);
}

#[test]
fn aggregates_leave_out_members_whose_value_is_missing() {
    assert_numbers(&[
        ("count(elders)", 5.0),
        ("count(elders, it.health >= 0)", 3.0),
        ("mean(elders, it.health)", 2.125),
        ("min(elders, it.health) * max(elders, it.health)", -40.0),
        ("all(elders, it.health > -5) + any(elders, it.health > 10)", 1.0),
        ("sum(elders, count(it.elders))", 10.0),
    ]);
    assert_eq!(value("centre(elders)"), Value::Position(Vec2::new(2.5, 2.75)));
    assert_eq!([value("best(elders, it.health)"), value("nearest(elders)")], [5, 2].map(|id| Value::Id(Entity(id))));
}

#[test]
fn over_an_empty_list_only_counts_sums_and_tests_have_a_value() {
    assert_numbers(&[("count(newest) + sum(newest, 1) + any(newest)", 0.0), ("all(newest, false)", 1.0)]);
    for text in ["mean(newest, 1)", "min(newest, 1)", "centre(newest)", "best(newest, 1)", "nearest(newest)"] {
        assert_eq!(value(text), Value::Missing, "{text}");
    }
}

#[test]
fn a_missing_value_spreads_until_something_settles_it() {
    for text in
        ["amount + 1", "amount ^ 0", "not amount > 1", "item == item", "item.health", "distance(place)", "0 / 0"]
    {
        assert_eq!(value(text), Value::Missing, "{text}");
    }
    assert_numbers(&[
        ("amount ?? 3", 3.0),
        ("amount > 1 or true", 1.0),
        ("amount > 1 and false", 0.0),
        ("exists(item)", 0.0),
    ]);
}

#[test]
fn rolls_are_even_and_apart_from_each_other() {
    let mut village = Village::new();
    let both = village.program.parse("roll() < 0.5 and roll() < 0.5", Type::Bool).unwrap();
    let count = village.read(|reader| (0..8000).filter(|&agent| reader.holds(both, &Scope::of(Entity(agent)))).count());
    assert!(count.abs_diff(2000) < 150, "{count}");
}

#[test]
fn an_expression_reads_only_what_it_shows() {
    let mut program = Village::new().program;
    let cases = [
        ("stock('wood')", Reads::NOTHING),
        ("count(elders)", Reads::AGENT),
        ("count(target.elders)", Reads::TARGET),
        ("roll(target)", Reads::AGENT | Reads::TARGET),
        ("item.age", Reads::OTHER_KEYS),
    ];
    for (text, reads) in cases {
        let expr = program.parse(text, Type::Number).unwrap();
        assert_eq!(program.reads(expr), reads, "{text}");
    }
    assert_eq!(value("count(echo)"), Value::Number(0.0), "an aggregate's fetcher must not see the context");
}

#[test]
fn long_sums_do_not_drift() {
    let mut inputs = warband_expr::Inputs::<()>::new();
    inputs.fetcher("crowd", |_, _, _, out| out.extend((0..1_000_000).map(warband_core::Entity)));
    let mut program = warband_expr::Program::new(inputs.vocabulary().clone());
    let text =
        "sum(crowd, 0.1) == 100000 and mean(crowd, 0.1) == 0.1 and centre(crowd, point(0.1, 999)) == point(0.1, 999)";
    let exact = program.parse(text, warband_core::Type::Bool).unwrap();
    let scope = warband_expr::Scope::of(warband_core::Entity(0));
    assert!(warband_expr::Reader::new(&program, &[&inputs.over(&())]).holds(exact, &scope));
}
