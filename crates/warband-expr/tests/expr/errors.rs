//! What is said of an expression that is wrong, and where.

use crate::village::{problem, value};

/// In each text, `«` and `»` enclose what the problem must point at.
fn assert_problems(cases: &[(&str, &str)]) {
    for &(marked, message) in cases {
        let text = marked.replace(['«', '»'], "");
        let found = problem(&text);
        let at = found.within.clone().unwrap_or_else(|| panic!("{marked}: no place"));
        let pointed = format!("{}«{}»{}", &text[..at.start], &text[at.clone()], &text[at.end..]);
        assert_eq!((pointed.as_str(), found.to_string().as_str()), (marked, message));
    }
}

#[test]
fn bad_syntax_is_pointed_at() {
    assert_problems(&[
        ("«»", "expected a value, but the expression ends"),
        ("1 + «»", "expected a value, but the expression ends"),
        ("(1 + 2«»", "expected `)`, but the expression ends"),
        ("1 «health»", "expected an operator, found `health`"),
        ("min(1 «2»)", "expected `,` or `)`, found `2`"),
        ("self.«3»", "expected a name, found `3`"),
        ("«1.2.3»", "`1.2.3` is not a number"),
        ("«1e99»", "this number is too large"),
        ("stock(«'»wood)", "this quote is never closed"),
        ("0 < age «<» 9", "comparisons cannot be chained (join them with `and`)"),
        ("armed «&»& armed", "expected an operator, found `&` (did you mean `and`?)"),
        ("age «=» 1", "expected an operator, found `=` (did you mean `==`?)"),
        ("«!»armed", "expected a value, found `!` (did you mean `not`?)"),
    ]);
}

#[test]
fn an_unknown_name_gets_the_nearest_known_one() {
    assert_problems(&[
        ("1 + target.«helth»", "unknown input `helth` (did you mean `health`?)"),
        ("«Health»", "unknown input `Health` (did you mean `health`?)"),
        ("«distnace»(target)", "unknown input `distnace` (did you mean `distance`?)"),
        ("«taget».age", "unknown input `taget` (did you mean `target`?)"),
        ("count(«eldres»)", "unknown fetcher `eldres` (did you mean `elders`?)"),
        ("stock(«'wod'»)", "unknown good `wod` (did you mean `wood`?)"),
        ("«héalth»", "unknown input `héalth` (did you mean `health`?)"),
    ]);
}

#[test]
fn wrong_types_and_arguments_are_pointed_at() {
    assert_problems(&[
        ("armed and «age»", "expected a boolean, found a number (compare it, as in `… > 0`)"),
        ("1 + «target»", "expected a number, found an id"),
        ("«target» * 2", "expected a number, found an id"),
        ("position + «1»", "expected a position, found a number"),
        ("if(armed, 1, «self»)", "expected a number, found an id"),
        ("«age».health", "expected an id, found a number"),
        ("«abs»(1, 2)", "wrong number of arguments: `abs` takes one"),
        ("«stock»()", "wrong number of arguments: write `stock(of)`"),
        ("«it».age", "`it` is only known inside an aggregate (as in `mean(members, it.health)`)"),
        ("«sum»(elders)", "say what to combine, as in `sum(members, it.health)`"),
        ("sum(elders, sum(elders, «count»(elders)))", "aggregates may nest at most 2 deep"),
    ]);
}

#[test]
fn size_and_depth_have_stated_limits() {
    for deep in ["(".repeat(5000), "-".repeat(5000), "1+".repeat(5000), "2^".repeat(5000), "abs(".repeat(4000)] {
        assert_eq!(problem(&(deep + "1")).message, "an expression may nest at most 100 deep");
    }
    assert_eq!(problem(&"1".repeat(20_000)).message, "an expression may be at most 16384 bytes long");
    assert_eq!(value(&("health + ".repeat(98) + "1")).number(), 981.0);
    assert_eq!(value(&format!("max({}1)", "age, ".repeat(3000))).number(), 1.0);
}
