use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use warband::space::Grid;
use warband::{Config, Entity, Random, Value, Vec2};
use warband_tests::{Field, Trial};

use crate::{ask, assert_refused, enlist, noticed, reload, remembered, sensed};

fn watcher(sense: &str) -> String {
    format!(
        r#"{{"senses": {{"it": {sense}}}, "sides": {{"red": {{"hostile": ["blue"]}}, "blue": {{}}, "green": {{}}}},
            "actions": {{"idle": {{"do": "work"}}}},
            "brains": {{"watcher": {{"senses": ["it"], "think": 100, "actions": ["idle"], "memory": {{"capacity": 200}}}}}},
            "objects": {{"wolf": {{"tags": ["beast"]}}, "deer": {{"tags": ["beast"]}}, "rock": {{}}}}}}"#
    )
}

#[test]
fn sight_agrees_with_measuring_everyone() {
    for seed in 0..60 {
        let dice = |key: u64| Random::new(seed).with(key);
        let (range, degrees) = (dice(0).between(3.0, 25.0), [360.0, 90.0, 200.0][dice(1).below(3) as usize]);
        let only = ["any", "strangers", "hostile"][dice(2).below(3) as usize];
        let tags = [&[][..], &["beast"], &["rock", "deer"]][dice(3).below(3) as usize];
        let nearest = [200, 1, 5][dice(4).below(3) as usize];
        let sense = format!(
            r#"{{"range": {range}, "field_of_view": {degrees}, "only": "{only}", "tags": {tags:?}, "nearest": {nearest}}}"#
        );
        let mut registry = Field::registry();
        let heading = |entity: Entity| Vec2::from_angle(entity.0 as f32);
        registry.attribute("facing", move |_, entity| heading(entity));
        let mut trial = Trial::with(&watcher(&sense), &registry, Config::default());
        let cell = |x: u64, y: u64| if dice(5).with(x).with(y).below(12) == 0 { '#' } else { '.' };
        let rows: Vec<String> = (0..40).map(|y| (0..40).map(|x| cell(x, y)).collect()).collect();
        trial.engine.set_map(Grid::from_rows(&rows).unwrap()).unwrap();
        for index in 0..150 {
            let dice = |key| dice(6).with(index).with(key);
            let kind = ["watcher", "wolf", "deer", "rock"][dice(0).below(4) as usize];
            let entity = trial.spawn(kind, [dice(1).between(0.0, 40.0), dice(2).between(0.0, 40.0)]);
            let side = ["red", "blue", "green"].get(dice(3).below(4) as usize);
            trial.field.sides[entity] = side.map_or(Entity::NONE, |side| Entity::named(side));
        }
        trial.tick();
        let (field, engine) = (&trial.field, &trial.engine);
        for me in field.entities().filter(|&entity| engine.kind(entity) == Some("watcher")) {
            let offset = |other: Entity| field.positions[other] - field.positions[me];
            let sees = |&other: &Entity| {
                let (kind, sides) = (engine.kind(other).unwrap(), [field.sides[me], field.sides[other]]);
                let at_war = [Entity::named("red"), Entity::named("blue")].iter().all(|side| sides.contains(side));
                let angle = f64::from(offset(other).normalized().dot(heading(me))).clamp(-1.0, 1.0).acos();
                other != me
                    && offset(other).length() <= range
                    && angle.to_degrees() <= degrees / 2.0
                    && engine.map().unwrap().in_sight(field.positions[me], field.positions[other])
                    && (tags.is_empty()
                        || tags.contains(&kind)
                        || tags == ["beast"] && ["wolf", "deer"].contains(&kind))
                    && (only != "strangers" || sides[1] != Entity::NONE && sides[0] != sides[1])
                    && (only != "hostile" || at_war)
            };
            let mut expected: Vec<Entity> = field.entities().filter(sees).collect();
            expected.sort_by(|&a, &b| offset(a).length().total_cmp(&offset(b).length()));
            expected.truncate(nearest);
            expected.sort();
            assert_eq!(sensed(&trial, me), expected, "seed {seed}, {sense}");
        }
    }
}

#[test]
fn a_sense_runs_once_a_period_however_many_ask_and_agents_take_turns() {
    let (mut registry, calls) = (Field::registry(), Arc::new(AtomicUsize::new(0)));
    let counter = calls.clone();
    registry.fetcher("radar", move |_, _, _, out| {
        counter.fetch_add(1, Ordering::Relaxed);
        out.push(Entity(0));
    });
    let json = r#"{"senses": {"radar": {"type": "fetcher", "contexts": "radar", "period": 1}},
        "actions": {"one": {"contexts": "seen", "do": "work"}, "two": {"contexts": "remembered", "do": "work"},
                    "three": {"considerations": ["any(seen)"], "do": "work"}},
        "brains": {"ship": {"senses": ["radar"], "think": 0, "actions": ["one", "two", "three"]}}}"#;
    let mut trial = Trial::with(json, &registry, Config::default());
    let ships: Vec<_> = (0..60).map(|_| trial.spawn("ship", [0.0, 0.0])).collect();
    trial.tick();
    assert_eq!((calls.swap(0, Ordering::Relaxed), trial.doing(ships[7])), (60, vec!["one"]));
    for _ in 0..90 {
        trial.tick();
        assert_eq!(calls.swap(0, Ordering::Relaxed), 2);
    }
}

#[test]
fn only_a_new_enemy_interrupts_and_it_does_so_in_the_tick_that_it_is_seen() {
    let mut trial = Trial::new(&watcher(r#"{"range": 10, "period": 0}"#));
    let me = enlist(&mut trial, "watcher", "red", [0.0, 0.0]);
    let [enemy, stranger] = ["blue", "green"].map(|side| enlist(&mut trial, "wolf", side, [50.0, 0.0]));
    trial.run(5);
    trial.field.positions[stranger].x = 5.0;
    assert_eq!(trial.tick().decisions(), 0);
    trial.field.positions[enemy].x = 5.0;
    assert_eq!([trial.tick().decisions(), trial.tick().decisions()], [1, 0]);
    trial.engine.set_sides(Entity::named("red"), Entity::named("green"), -1.0).unwrap();
    trial.tick();
    trial.field.positions[enemy].x = 50.0;
    trial.tick();
    trial.field.positions[enemy].x = 5.0;
    trial.tick();
    assert_eq!(noticed(&trial, me, "alerted"), [6, 8, 10]);
}

#[test]
fn a_crowd_of_friends_never_hides_an_enemy() {
    let mut trial = Trial::new(&watcher(r#"{"range": 50}"#).replace("200", "3"));
    let me = enlist(&mut trial, "watcher", "red", [0.0, 0.0]);
    let friends: Vec<_> = (1..40).map(|x| enlist(&mut trial, "deer", "red", [x as f32, 0.0])).collect();
    let enemy = enlist(&mut trial, "wolf", "blue", [45.0, 0.0]);
    trial.tick();
    assert_eq!(sensed(&trial, me), [friends[0], friends[1], enemy]);
}

#[test]
fn a_grudge_against_a_comrade_shows_to_a_sense_for_enemies() {
    let mut trial = Trial::new(&watcher(r#"{"range": 10, "only": "hostile"}"#));
    let [me, traitor, _] = [0.0, 1.0, 2.0].map(|x| enlist(&mut trial, "watcher", "red", [x, 0.0]));
    trial.engine.set_attitude(me, traitor, -1.0, None).unwrap();
    trial.tick();
    assert_eq!((sensed(&trial, me), sensed(&trial, traitor)), (vec![traitor], vec![]));
}

#[test]
fn two_senses_keep_their_own_views_of_one_entity() {
    let json = r#"{"senses": {"eyes": {"range": 5, "period": 0}, "nose": {"range": "self.a", "period": 1}},
        "brains": {"dog": {"senses": ["eyes", "nose"]}}, "objects": {"bone": {}}}"#;
    let mut trial = Trial::new(json);
    let (dog, bone) = (trial.spawn("dog", [0.0, 0.0]), trial.spawn("bone", [3.0, 0.0]));
    trial.field.set(dog, "a", 10.0);
    let views = |trial: &Trial| {
        ["eyes", "nose"].map(|it| ask(trial, dog, &format!("any(seen('any', 'bone', '{it}'))")).holds())
    };
    trial.tick();
    assert_eq!(views(&trial), [true, true]);
    trial.field.positions[bone].x = 20.0;
    trial.tick();
    assert_eq!((views(&trial), sensed(&trial, dog)), ([false, true], vec![bone]));
    trial.run(30);
    assert_eq!((sensed(&trial, dog), remembered(&trial, dog)), (vec![], vec![bone]));
}

#[test]
fn a_noise_is_heard_in_the_next_tick_as_far_as_it_carries_and_lasts_one_period() {
    let json = watcher(r#"{"type": "hearing", "range": 15}"#).replacen('{', r#"{"noises": {"howl": {}}, "#, 1);
    let mut trial = Trial::new(&json);
    let [near, far, farther] = [5.0, 12.0, 18.0].map(|x| trial.spawn("watcher", [x, 0.0]));
    let wolf = trial.spawn("wolf", [0.0, 0.0]);
    trial.run(3);
    trial.engine.noise("howl", wolf, Vec2::ZERO, 10.0).unwrap();
    assert_eq!(trial.tick().decisions(), 1);
    assert_eq!(ask(&trial, near, "nearest(heard('howl'))"), wolf.into());
    assert!((ask(&trial, near, "confidence(nearest(heard))").number() - 0.5).abs() < 0.01);
    assert_eq!([near, far].map(|it| remembered(&trial, it)), [vec![wolf], vec![]]);
    trial.engine.noise("howl", wolf, Vec2::ZERO, 100.0).unwrap();
    trial.tick();
    assert_eq!([near, far, farther].map(|it| noticed(&trial, it, "alerted")), [vec![3], vec![4], vec![]]);
    trial.run(29);
    assert_eq!(ask(&trial, near, "count(heard)"), 1.0.into());
    trial.tick();
    assert_eq!(ask(&trial, near, "count(heard)"), 0.0.into());
    assert!(trial.engine.noise("howl", wolf, Vec2::MISSING, 1.0).is_err());
}

#[test]
fn handlers_make_noises_and_wounds_that_others_act_on() {
    let json = r#"{"senses": {"ears": {"type": "hearing"}, "pain": {"type": "damage"}},
        "actions": {
          "bite": {"contexts": {"fetch": "by_tag", "tag": "sheep"}, "cooldown": 99, "do": {"handler": "hurt", "args": {"by": 4}}},
          "bleat": {"contexts": "attackers", "considerations": ["amount == 4"], "cooldown": 99,
                    "do": {"handler": "noise", "args": {"name": "bleat", "range": 20}}},
          "come": {"contexts": {"fetch": "heard", "noise": "bleat"}, "do": "hold"}},
        "brains": {"wolf": {"actions": ["bite"]}, "sheep": {"senses": ["pain"], "think": 50, "actions": ["bleat"]},
                   "shepherd": {"senses": ["ears"], "think": 50, "actions": ["come"]}}}"#;
    let mut trial = Trial::new(json);
    let [_, sheep, shepherd] =
        [("wolf", 0.0), ("sheep", 1.0), ("shepherd", 6.0)].map(|(it, x)| trial.spawn(it, [x, 0.0]));
    trial.run(4);
    assert_eq!((trial.starts(sheep), trial.starts(shepherd)), (vec![(1, "bleat")], vec![(2, "come")]));
    let context = trial.engine.running(shepherd).next().unwrap().context;
    assert_eq!((context.target, context.place, context.amount), (sheep, Vec2::new(1.0, 0.0), 0.75));
}

#[test]
fn damage_adds_up_names_its_latest_cause_and_tells_where_but_not_what() {
    let json = watcher(r#"{"type": "damage"}"#).replace(r#""capacity""#, r#""record": ["health"], "capacity""#);
    let mut trial = Trial::new(&json);
    let [me, first, second] = [0.0, 30.0, 60.0].map(|x| trial.spawn("watcher", [x, 0.0]));
    trial.tick();
    for (attacker, amount) in [(first, 1.0), (first, 2.0), (second, 4.0), (Entity::NONE, 8.0)] {
        trial.engine.hurt(me, attacker, amount).unwrap();
        assert_eq!(trial.tick().decisions(), 1);
    }
    let read = ["damage_taken", "attacker", "x(known(attacker).position)", "known(attacker).health"];
    assert_eq!(read.map(|it| ask(&trial, me, it)), [15.0.into(), second.into(), 60.0.into(), Value::Missing]);
    trial.run(30);
    assert_eq!(["damage_taken", "attacker"].map(|it| ask(&trial, me, it)), [0.0.into(), Value::Missing]);
    assert!(trial.engine.hurt(me, first, f32::NAN).is_err() && trial.engine.hurt(Entity(9), first, 1.0).is_err());
}

#[test]
fn reloading_gives_and_takes_senses() {
    let (seeing, blind) = (watcher(r#"{"range": 10}"#), r#"{"brains": {"watcher": {}}, "objects": {"rock": {}}}"#);
    let mut trial = Trial::new(blind);
    let (me, rock) = (trial.spawn("watcher", [0.0, 0.0]), trial.spawn("rock", [1.0, 0.0]));
    trial.run(3);
    reload(&mut trial, &seeing);
    trial.tick();
    assert_eq!(sensed(&trial, me), [rock]);
    reload(&mut trial, blind);
    trial.tick();
    assert_eq!((sensed(&trial, me), remembered(&trial, me)), (vec![], vec![rock]));
}

#[test]
fn a_kit_gives_and_blocks_senses_from_the_next_tick() {
    let json = r#"{"senses": {"eyes": {"range": 5, "period": 9}, "scope": {"range": 50, "period": 9}},
        "kit": {"blinded": {"blocks": ["eyes", "scope"]}, "spyglass": {"gives": ["scope"]}},
        "brains": {"scout": {"senses": ["eyes"]}, "lookout": {"kit": {"spyglass": 1}}}, "objects": {"rock": {}},
        "actions": {
          "equip": {"do": {"grant": "spyglass"}}, "blind": {"do": {"grant": "blinded", "seconds": 1}}}}"#;
    for (action, during, after) in [("equip", 2, 2), ("blind", 0, 1)] {
        let own = format!(r#""senses": ["eyes"], "actions": ["{action}"]"#);
        let json = json.replace(r#""senses": ["eyes"]"#, &own).replace(r#""do""#, r#""cooldown": 99, "do""#);
        let mut trial = Trial::new(&json);
        let [me, _, lookout] =
            [("scout", 0.0), ("rock", 3.0), ("lookout", 30.0)].map(|(it, x)| trial.spawn(it, [x, 0.0]));
        trial.tick();
        assert_eq!([me, lookout].map(|agent| sensed(&trial, agent).len()), [1, 2]);
        trial.tick();
        assert_eq!(sensed(&trial, me).len(), during);
        trial.run_beside_restored(40, |_| {});
        assert_eq!(sensed(&trial, me).len(), after);
    }
}

#[test]
fn faults_in_senses_are_named() {
    assert_refused(&watcher("{}"), "sight needs a `range`");
    assert_refused(&watcher(r#"{"range": -1}"#), "`range` must be 0 or more");
    assert_refused(&watcher(r#"{"range": 1, "field_of_view": 400}"#), "from 0 to 360");
    assert_refused(&watcher(r#"{"range": 1, "tags": "baest"}"#), "did you mean `beast`?");
    assert_refused(&watcher(r#"{"contexts": "everyone"}"#), r#"add `"type": "fetcher"`"#);
    assert_refused(&watcher(r#"{"type": "fetcher"}"#), "name this sense's fetcher");
    assert_refused(
        r#"{"senses": {"eyes": {"range": 1}}, "brains": {"a": {"senses": ["eye"]}}}"#,
        "did you mean `eyes`?",
    );
}

#[test]
fn a_noise_or_topic_that_specs_wait_for_must_be_made_by_them_or_listed() {
    let cases = [
        ("heard", "noises", r#""noise", "args": {"range": 9, "name""#),
        ("inbox", "topics", r#""send", "args": {"topic""#),
    ];
    for (fetcher, section, call) in cases {
        let specs = |made: &str, more: &str| {
            format!(
                r#"{{"actions": {{"come": {{"considerations": ["any({fetcher}('howl'))"], "do": "hold"}},
                "cry": {{"do": {{"states": {{"a": {{"enter": {{"handler": {call}: "{made}"}}}}}}}}}}}}}}{more}}}"#
            )
        };
        Trial::new(&specs("howl", ""));
        assert_refused(&specs("hawl", ""), "did you mean `hawl`?");
        assert_refused(&specs("bark", ""), &format!("list it in the section `{section}`"));
        Trial::new(&specs("bark", &format!(r#", "{section}": {{"bark": {{}}, "howl": {{}}}}"#)));
        assert_refused(&specs("bark", &format!(r#", "{section}": {{"howl": {{}}}}"#)), "`bark`");
    }
}

#[test]
fn a_sense_that_is_granted_past_the_limit_is_reported() {
    let senses: serde_json::Map<_, _> =
        (0..17).map(|index| (format!("eye{index:02}"), serde_json::json!({"range": 5}))).collect();
    let own: Vec<_> = senses.keys().take(16).collect();
    let mut trial =
        Trial::new(&serde_json::json!({"senses": senses, "brains": {"spider": {"senses": own}}}).to_string());
    let spider = trial.spawn("spider", [0.0, 0.0]);
    trial.run(3);
    trial.engine.grant(spider, "eye16", 1, None).unwrap();
    trial.run(40);
    assert_eq!(noticed(&trial, spider, "sense_unused"), [3]);
}
