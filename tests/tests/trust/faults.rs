//! What the game gets wrong has a defined result.

use warband::space::Grid;
use warband::{Config, Context, Entity, Error, Issue, Random, Reason, Vec2};
use warband_tests::{Field, Trial};

/// Reads positions and numbers wherever a part can.
const GULLIBLE: &str = r#"{
    "senses": {"eyes": {"range": "8 + self.a", "field_of_view": 200, "period": 0.1}, "ears": {"type": "hearing"}, "pain": {"type": "damage"}},
    "needs": {"thirst": {"rate": "self.b", "marks": [0.5]}},
    "variables": {"n": "number", "spot": "position"},
    "kit": {"buff": {}},
    "influence": {"threat": {"from": "unit", "amount": "self.c", "block": 4, "period": 0.1}},
    "facts": {"wealth": {"is": "self.d", "min": 0, "max": 5}},
    "goals": {"prosper": {"considerations": ["self.a"], "wants": {"wealth": {"min": 3}}, "retry": 0.1}},
    "orders": {"advance": {"actions": ["march"], "refresh": 0.1, "expires": 0.5, "context": {"place": "formation('wedge', rank, owner.size, place, place - owner.position, self.b)"}}},
    "brains": {
        "faction": {"command": {"raises": ["squad"]}, "diplomacy": {"drift": "self.a - target.a"}},
        "squad": {"think": 0.1, "actions": ["lead"], "command": {
            "composition": [{"tag": "unit", "count": 4, "least": 1, "considerations": ["self.health ?? 1"]}], "period": 0.1,
            "leader": {"considerations": ["self.a"]}, "roles": {"point": {"count": "mean(members, it.b)", "considerations": ["self.c"]}},
            "targets": {"contexts": "everyone", "need": "target.d", "power": "self.a", "considerations": ["target.b"]}
        }},
        "unit": {
            "think": 0.1, "near_best": 0.5, "goals": ["prosper"], "senses": ["eyes", "ears", "pain"], "needs": ["thirst"],
            "actions": ["chase", "run", "roam", "orbit", "hide", "aim", "earn", "meddle"],
            "pace": {"stress": "self.b"}, "impulses": {"actions": ["roam"], "every": 0.3, "weight": "self.c"},
            "motion": {"speed": "3 + self.a", "separation": 1, "acceleration": 30, "turn_rate": 400, "head_turn_rate": 400}
        }
    },
    "actions": {
        "lead": {"contexts": {"fetch": "strangers", "range": 50, "nearest": 1}, "do": {"handler": "order", "args": {"order": "advance", "to": "members", "by": "it.a", "best": 3}, "on": {"place": "target.position"}}},
        "march": {"do": "move", "timeout": 0.3},
        "chase": {"contexts": "seen", "considerations": [{"input": "known(target).a", "latch": true}], "claims": {"name": "prey", "amount": "self.b", "capacity": "target.c"}, "do": {"handler": "move", "args": {"stop_distance": "self.c", "slow_down_distance": "self.d"}}, "timeout": 0.3},
        "run": {"contexts": "remembered", "considerations": ["self.b"], "do": {"race": [{"handler": "flee", "args": {"safe_distance": "self.d * 9"}}, {"wait": 0.3}]}},
        "roam": {"considerations": ["self.c"], "do": {"race": [{"handler": "wander", "args": {"radius": "self.d"}}, {"wait": 0.3}]}},
        "orbit": {"contexts": {"fetch": "everyone", "nearest": 2, "within": "self.a * 20"}, "do": {"race": [{"handler": "maintain_distance", "args": {"min": "self.a", "max": "self.b * 5", "strafe": "self.c"}}, {"wait": 0.3}]}},
        "hide": {"contexts": [{"fetch": "cover", "from": "nearest(seen)", "range": "self.a * 3"}, {"fetch": "front", "influence": "threat"}], "considerations": ["total_influence('threat', place)"], "do": "move", "timeout": 0.3},
        "aim": {"channel": "head", "contexts": "everyone", "considerations": ["target.a"], "do": {"race": [{"handler": "aim", "args": {"shot_speed": "self.b"}}, {"wait": 0.2}]}},
        "earn": {"effects": {"wealth": {"add": 1}}, "do": {"handler": "wait", "args": {"seconds": "self.a"}}},
        "meddle": {"channel": "voice", "period": 0.1, "contexts": {"fetch": "everyone", "amount": "self.a", "nearest": 1}, "timeout": 0.3, "do": {"do_all": [
            {"store": {"n": "self.a - self.b", "spot": "target.position - self.position"}},
            {"try": {"grant": "buff", "seconds": "self.b", "count": "self.c"}},
            {"try": {"handler": "noise", "args": {"name": "cry", "range": "self.d * 9"}}},
            {"try": {"handler": "hurt", "args": {"by": "self.a"}}},
            {"try": {"handler": "regard", "args": {"shift": "self.b", "seconds": "self.c"}}},
            {"try": {"handler": "satisfy", "args": {"need": "thirst", "by": "self.d"}}},
            {"try": {"handler": "send", "args": {"topic": "news", "within": "self.a * 9", "only": "any"}}}
        ]}}
    }
}"#;

/// A NaN that only the game could have made, so that it is known wherever it turns up.
const MARKED_NAN: f32 = f32::from_bits(0x7FC5_A5A5);
/// What x86-64 makes of `inf - inf`. Other targets make other bits, so it must never be saved.
const NATIVE_NAN: f32 = f32::from_bits(0xFFC0_0000);
const ODD: [f32; 7] = [MARKED_NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, -0.0, 1e-42];

fn gullible(seed: u64) -> Trial {
    let mut trial = Trial::with(GULLIBLE, &Field::registry(), Config { seed, ..Config::default() });
    if !seed.is_multiple_of(3) {
        trial
            .engine
            .set_map(Grid::from_rows(&[".........", "....#....", "....#....", "....#....", "........."]).unwrap())
            .unwrap();
    }
    for side in 0..2 {
        let faction = trial.spawn("faction", Vec2::MISSING);
        trial.field.sides[faction] = faction;
        for row in 0..4 {
            let unit = trial.spawn("unit", [2.5 + side as f32 * 4.0, row as f32 + 0.5]);
            trial.field.sides[unit] = faction;
            trial.engine.set_owner(unit, Some(faction)).unwrap();
        }
    }
    trial
}

/// Gives everyone sound numbers, and then a few of them odd ones.
fn corrupt(trial: &mut Trial) {
    for entity in trial.field.entities() {
        let dice = Random::new(trial.engine.config().seed).with(entity.0).with((trial.engine.now() / 3).into());
        let draw = |key: u64, sound: f32| ODD.get(dice.with(key).below(40) as usize).copied().unwrap_or(sound);
        let share = |key: u64| dice.with(key).with(1).below(100) as f32 / 100.0;
        (0..)
            .zip(["a", "b", "c", "d", "health"])
            .for_each(|(key, name)| trial.field.set(entity, name, draw(key, share(key))));
        trial.field.positions[entity] = Vec2::new(draw(8, share(8) * 9.0), draw(9, share(9) * 5.0));
    }
}

fn check_odd_numbers(seeds: impl IntoIterator<Item = u64>) {
    let mut faults = std::collections::BTreeMap::new();
    for seed in seeds {
        let mut trial = gullible(seed);
        for _ in 0..40 {
            corrupt(&mut trial);
            let report = trial.tick();
            let is_finite = |at: Vec2| at.x.is_finite() && at.y.is_finite();
            if !report.steering().iter().all(|steer| is_finite(steer.velocity) && is_finite(steer.facing)) {
                faults.entry("steering".to_owned()).or_insert((seed, report.tick()));
            }
            for (part, _, bytes) in warband_tests::sections::split(&trial.engine.save()) {
                if bytes.windows(4).any(|word| [MARKED_NAN, NATIVE_NAN].iter().any(|nan| word == nan.to_le_bytes())) {
                    faults.entry(part).or_insert((seed, report.tick()));
                }
            }
        }
        trial.run_beside_restored(4, corrupt);
        assert!(trial.events.len() > 300, "little happened");
    }
    assert!(faults.is_empty(), "NaN got into these, with seed and tick: {faults:?}");
}

#[test]
fn nan_and_infinity_reach_neither_the_steering_nor_the_state() {
    // On seed 45 a mover's distance to its target is infinite twice running.
    check_odd_numbers([0, 1, 2, 45]);
}

#[test]
#[ignore = "slow suite"]
fn nan_and_infinity_reach_neither_the_steering_nor_the_state_on_many_seeds() {
    check_odd_numbers(0..400);
}

#[test]
fn a_nan_input_scores_0_and_an_infinite_one_counts_as_its_nearer_mark() {
    let mut trial = Trial::new(
        r#"{"actions": {"eager": {"priority": 2, "considerations": ["self.a"], "do": "run"}, "idle": {"do": "run"}},
            "brains": {"b": {"actions": ["eager", "idle"]}}}"#,
    );
    let agents = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(|a| {
        let agent = trial.spawn("b", [0.0, 0.0]);
        trial.field.set(agent, "a", a);
        agent
    });
    trial.tick();
    assert_eq!(agents.map(|agent| trial.doing(agent)), [["idle"], ["eager"], ["idle"]]);
}

#[test]
fn every_one_of_a_million_contexts_is_scored_in_the_memory_of_one_list() {
    let mut registry = Field::registry();
    registry.fetcher("million", |_, _, _, out| out.extend((0..1_000_000).map(Entity)));
    registry.attribute("worth", |_, of: Entity| if of.0 == 999_998 { 1.0f32 } else { 0.5 });
    let specs = r#"{"actions": {"pick": {"contexts": "million", "considerations": ["target.worth"], "do": "run"}},
                    "brains": {"b": {"actions": ["pick"]}}}"#;
    let mut trial = Trial::with(specs, &registry, Config::default());
    let agents = [(); 3].map(|()| trial.spawn("b", [0.0, 0.0]));
    let heap = allocation_counter::measure(|| trial.run(1));
    let chosen = agents.map(|agent| trial.engine.running(agent).next().unwrap().context.target);
    assert_eq!(chosen, [Entity(999_998); 3]);
    assert!(heap.bytes_max < 20_000_000 && trial.engine.save().len() < 2000, "{} bytes", heap.bytes_max);
}

#[test]
fn a_stale_id_is_an_error_that_changes_nothing() {
    let mut trial = gullible(1);
    let (gone, live) = (Entity(1), Entity(2));
    trial.run(5);
    trial.engine.despawn(gone).unwrap();
    let (engine, before) = (&mut trial.engine.clone(), trial.engine.save());
    let results = [
        engine.despawn(gone),
        engine.interrupt(gone),
        engine.cancel(gone),
        engine.set_detail(gone, 2.0),
        engine.set_variable(gone, "n", 1.0),
        engine.grant(gone, "buff", 1, None),
        engine.set_need(gone, "thirst", 0.5),
        engine.startle(gone, 0.5),
        engine.share_memories(gone, live),
        engine.set_goal(gone, "prosper", Context::EMPTY, None),
        engine.set_owner(live, Some(gone)),
        engine.form_squad("squad", None, &[live, gone]).map(drop),
        engine.order(&[live, gone], "advance", Issue::default()).map(drop),
        engine.think(&trial.field, &[live, gone]).map(drop),
        engine.explain(&trial.field, gone).map(drop),
    ];
    assert_eq!(results, [(); 15].map(|()| Err(Error::NotSpawned(gone))));
    assert!(engine.save() == before);
}

#[test]
fn a_target_that_leaves_the_world_but_not_the_engine_fails_the_move_towards_it() {
    let mut trial = Trial::new(
        r#"{"actions": {"chase": {"contexts": "everyone", "do": "move"}}, "brains": {"b": {"actions": ["chase"]}}, "objects": {"o": {}}}"#,
    );
    let (agent, target) = (trial.spawn("b", [0.0, 0.0]), trial.spawn("o", [50.0, 0.0]));
    trial.run(3);
    trial.field.positions.truncate(target.index());
    trial.run(3);
    assert_eq!(trial.stops(agent), [(4, "chase", Reason::Failed)]);
}
