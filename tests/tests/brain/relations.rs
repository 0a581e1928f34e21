use warband::{Attitude, Entity, Specs};
use warband_tests::{Field, Trial};

use crate::{ask, assert_refused, enlist, reload};

const SPECS: &str = r#"{
    "sides": {"red": {"hostile": ["blue"], "friendly": ["green"]}, "blue": {}, "green": {"neutral": ["red"]}, "grey": {}},
    "brains": {
        "guard": {"attitudes": {"hostile": ["beast", "guard"], "friendly": ["dog"]}},
        "raider": {"attitudes": {"other_sides": "hostile"}},
        "farmer": {}, "wolf": {"tags": ["beast"]}, "dog": {"tags": ["beast"]}}}"#;

fn attitude(trial: &Trial, of: Entity, to: Entity) -> Attitude {
    Attitude::of(trial.engine.attitude(&trial.field, of, to))
}

#[test]
fn sides_come_before_tags_and_a_stranger_is_neutral() {
    use Attitude::{Friendly, Hostile, Neutral};
    let cases = [
        (("farmer", "red"), ("farmer", "blue"), Hostile),
        (("farmer", "blue"), ("farmer", "red"), Hostile),
        (("farmer", "red"), ("farmer", "green"), Friendly),
        (("guard", "green"), ("guard", "red"), Neutral),
        (("farmer", "red"), ("farmer", "grey"), Neutral),
        (("farmer", ""), ("farmer", ""), Neutral),
        (("guard", "red"), ("guard", "red"), Friendly),
        (("guard", "red"), ("guard", "grey"), Hostile),
        (("guard", "red"), ("wolf", ""), Hostile),
        (("guard", "red"), ("dog", ""), Friendly),
        (("wolf", ""), ("guard", "red"), Neutral),
        (("raider", "red"), ("farmer", "grey"), Hostile),
        (("raider", "red"), ("farmer", ""), Neutral),
        (("raider", "red"), ("farmer", "green"), Friendly),
    ];
    for (me, other, expected) in cases {
        let mut trial = Trial::new(SPECS);
        let [a, b] = [me, other].map(|(kind, side)| match side {
            "" => trial.spawn(kind, [0.0, 0.0]),
            _ => enlist(&mut trial, kind, side, [0.0, 0.0]),
        });
        assert_eq!(attitude(&trial, a, b), expected, "{me:?} to {other:?}");
        let read = ["any(everyone, hostile(it))", "any(everyone, friendly(it))", "sum(everyone, attitude(it))"];
        let values = [(expected == Hostile).into(), (expected == Friendly).into(), f32::from(expected).into()];
        assert_eq!(read.map(|it| ask(&trial, a, it)), values);
    }
}

#[test]
fn an_override_is_one_agents_own_and_ends_with_its_time_or_its_subject() {
    let mut trial = Trial::new(SPECS);
    let [me, comrade] = [(); 2].map(|()| enlist(&mut trial, "farmer", "red", [0.0, 0.0]));
    let [spared, foe] = [(); 2].map(|()| enlist(&mut trial, "farmer", "blue", [0.0, 0.0]));
    trial.engine.set_attitude(me, Entity::named("blue"), Attitude::Neutral, Some(1.0)).unwrap();
    trial.engine.set_attitude(me, spared, 0.75, None).unwrap();
    let views = |trial: &Trial| {
        [(me, spared), (me, foe), (comrade, spared), (spared, me)]
            .map(|(a, b)| trial.engine.attitude(&trial.field, a, b))
    };
    trial.run(30);
    assert_eq!(views(&trial), [0.75, 0.0, -1.0, -1.0]);
    trial.tick();
    assert_eq!(views(&trial), [0.75, -1.0, -1.0, -1.0]);
    trial.engine.despawn(spared).unwrap();
    trial.engine.spawn(spared, "farmer").unwrap();
    assert_eq!(views(&trial), [-1.0; 4]);
    assert!(trial.engine.set_attitude(me, foe, 2.0, None).is_err());
}

#[test]
fn a_truce_ends_a_fight_and_outlasts_a_reload() {
    let json = SPECS.replace(r#""farmer": {}"#, r#""farmer": {"actions": ["fight"]}"#).replace(
        r#""brains""#,
        r#""actions": {"fight": {"contexts": "everyone", "considerations": ["hostile(target)"], "do": "work"}}, "brains""#,
    );
    let mut trial = Trial::new(&json);
    let [red, _, blue] = ["red", "red", "blue"].map(|side| enlist(&mut trial, "farmer", side, [0.0, 0.0]));
    trial.tick();
    assert_eq!(trial.engine.running(red).next().unwrap().context.target, blue);
    trial.engine.set_sides(Entity::named("blue"), Entity::named("red"), Attitude::Neutral).unwrap();
    reload(&mut trial, &json);
    trial.run(15);
    assert!(trial.doing(red).is_empty() && trial.doing(blue).is_empty());
    trial.engine.reset_sides(Entity::named("red"), Entity::named("blue"));
    trial.run(15);
    assert_eq!(trial.doing(blue), ["fight"]);
}

#[test]
fn a_faction_without_a_side_of_its_own_shares_its_units_relations() {
    let mut trial = Trial::new(SPECS);
    let [ours, theirs, unit, other, outlaw] = [(); 5].map(|()| trial.spawn("farmer", [0.0, 0.0]));
    (trial.field.sides[unit], trial.field.sides[other]) = (ours, theirs);
    trial.engine.set_sides(ours, theirs, Attitude::Hostile).unwrap();
    trial.engine.set_attitude(ours, outlaw, Attitude::Hostile, None).unwrap();
    for (of, to) in [(ours, theirs), (ours, other), (unit, other), (unit, theirs), (unit, outlaw)] {
        assert_eq!(attitude(&trial, of, to), Attitude::Hostile);
    }
    assert_eq!([attitude(&trial, ours, unit), attitude(&trial, unit, ours)], [Attitude::Friendly; 2]);
}

#[test]
fn regard_changes_one_view_or_two_sides_and_shifts_in_one_tick_add_up() {
    let cases = [
        (r#""as": "hostile""#, [-1.0, 0.0, 0.0]),
        (r#""shift": 0.25, "scope": "its_side""#, [0.25, 0.25, 0.0]),
        (r#""shift": -0.25, "scope": "both_sides""#, [-0.5, -0.5, -0.5]),
    ];
    for (args, expected) in cases {
        let mut trial = Trial::new(&format!(
            r#"{{"actions": {{"judge": {{"contexts": {{"fetch": "by_tag", "tag": "envoy"}}, "cooldown": 99,
                                       "do": {{"handler": "regard", "args": {{{args}}}}}}}}},
                "brains": {{"judge_": {{"actions": ["judge"]}}, "envoy": {{}}}}}}"#
        ));
        let [me, _] = [(); 2].map(|()| enlist(&mut trial, "judge_", "red", [0.0, 0.0]));
        let [envoy, second] = [(); 2].map(|()| enlist(&mut trial, "envoy", "blue", [0.0, 0.0]));
        trial.run(3);
        let views = [(me, envoy), (me, second), (envoy, me)].map(|(a, b)| trial.engine.attitude(&trial.field, a, b));
        assert_eq!(views, expected, "{args}");
    }
}

#[test]
fn faults_in_relations_are_named() {
    assert_refused(&SPECS.replace(r#"["blue"]"#, r#"["bleu"]"#), "did you mean `blue`?");
    assert_refused(&SPECS.replace(r#"["dog"]"#, r#"["beast"]"#), "`beast` is also listed as hostile");
    let sideless = Specs::parse(r#"{"sides": {"red": {}}}"#, &warband::Registry::<Field>::new());
    assert!(sideless.unwrap_err().to_string().contains("the id attribute `side`"));
}

#[test]
fn an_attitude_between_sides_with_a_term_is_refused_at_load() {
    let specs = |scope| {
        format!(
            r#"{{"actions": {{"snub": {{"do": ["wait", {{"handler": "regard", "args": {{"as": "hostile", "seconds": 5, "scope": "{scope}"}}}}]}}}}}}"#
        )
    };
    Trial::new(&specs("its_side"));
    crate::assert_refused(&specs("both_sides"), "takes no `seconds`");
}
