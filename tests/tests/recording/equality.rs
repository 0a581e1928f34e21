//! A recording's engine is the game's at every tick, and its explanations are the game's wherever they are known.

use std::path::Path;

use serde_json::{Value as Json, json};
use warband::explain::{Candidate, Cause, Explanation, Standing};
use warband::recording::{Playback, Recording};
use warband::{Engine, Entity, Random, Specs};
use warband_sim::{Options, Scenario, Simulation};
use warband_tests::skirmish::{SPECS, Skirmish, registry};

use crate::{checksums, keep_all, play, recorded};

const ACTIONS: [&str; 6] = ["shoot", "mock", "hide", "sleep", "dig", "march"];

/// What the game's own engine said of an agent.
struct Asked {
    tick: u32,
    is_for_all: bool,
    action: &'static str,
    explanation: Explanation,
    cause: Cause,
}

/// Plays a game, and asks about some of those who think in each tick and some who do not.
fn ask(game: &mut Skirmish, ticks: u32) -> Vec<Asked> {
    let mut all = Vec::new();
    for tick in 0..ticks {
        game.prepare();
        let explained = game.engine.entities().filter_map(|agent| game.engine.explain(&game.units, agent).ok());
        let chosen = explained.filter(|it| it.thinks || Random::new(it.agent.0).with(tick.into()).below(8) == 0);
        let action = ACTIONS[tick as usize % ACTIONS.len()];
        let asked: Vec<_> =
            chosen.map(|it| (game.engine.why_not(&game.units, it.agent, action).unwrap(), it)).collect();
        let is_for_all = game.tick();
        all.extend(asked.into_iter().map(|(cause, explanation)| Asked {
            tick,
            is_for_all,
            action,
            explanation,
            cause,
        }));
    }
    all
}

/// How many explanations were known whole, and how many in part.
fn compare(seed: u64, ticks: u32, is_thorough: bool) -> [usize; 2] {
    let recorder = if is_thorough { keep_all().thorough() } else { keep_all() };
    let mut game = recorded(seed, &recorder);
    game.units.has_armour_for_all = is_thorough;
    let asked = ask(&mut game, ticks);
    let mut playback = Playback::new(Recording::from_bytes(&recorder.to_bytes().unwrap()).unwrap()).unwrap();
    let mut counts = [0; 2];
    for Asked { tick, is_for_all, action, explanation: live, cause } in asked {
        playback.seek(tick).unwrap();
        let place = format!("seed {seed}, tick {tick}, agent {}", live.agent);
        let ours = playback.engine().explain(playback.world(), live.agent).unwrap();
        let our_cause = playback.engine().why_not(playback.world(), live.agent, action).unwrap();
        counts[usize::from(!ours.unknown.is_empty())] += 1;
        if ours.unknown.is_empty() {
            assert_eq!(json!(ours), json!(live), "{place}");
            assert!(matches!(our_cause, Cause::Unknown(_)) || json!(our_cause) == json!(cause), "{place}");
        } else {
            assert_guesses_nothing(&ours, &live, is_for_all, &place);
        }
    }
    counts
}

fn assert_guesses_nothing(ours: &Explanation, live: &Explanation, is_for_all: bool, place: &str) {
    let state = |it: &Explanation| json!([it.thinks, it.orders, it.superiors, it.active]);
    assert_eq!(state(ours), state(live), "{place}");
    for (name, part) in ours.parts.iter().filter(|(_, part)| *part != "unknown") {
        assert!(!live.thinks || Some(part) == live.parts.get(name), "{place}: {name}");
    }
    let is_same =
        |a: &Candidate, b: &Candidate| (&a.action, a.context, a.offered_by) == (&b.action, b.context, b.offered_by);
    for contest in &ours.contests {
        let theirs = live.contests.iter().find(|it| (&it.channel, it.depth) == (&contest.channel, contest.depth));
        let theirs = theirs.unwrap_or_else(|| panic!("{place}: no channel {}", contest.channel));
        let was_made = live.thinks && is_for_all;
        if was_made || contest.winner().is_some() {
            let winners = [contest, theirs].map(|it| it.winner().map(|winner| (&winner.action, winner.context)));
            assert_eq!(winners[0], winners[1], "{place}");
        }
        for candidate in &contest.candidates {
            match theirs.candidates.iter().find(|other| is_same(candidate, other)) {
                Some(other) => assert_known_parts_equal(candidate, other, place),
                None => panic!("{place}: {candidate} was no candidate"),
            }
        }
    }
    if live.thinks && is_for_all {
        let plans = |it: &Explanation| it.goals.iter().map(|goal| goal.plan.clone()).collect::<Vec<_>>();
        assert_eq!(plans(ours), plans(live), "{place}");
    }
}

fn assert_known_parts_equal(ours: &Candidate, live: &Candidate, place: &str) {
    let agree = |a: f32, b: f32| a.is_nan() || a == b;
    assert!(agree(ours.breakdown.score, live.breakdown.score), "{place}:\n{ours}{live}");
    for (a, b) in ours.breakdown.factors.iter().zip(&live.breakdown.factors) {
        let is_input_right = a.input == b.input || (a.unknown && a.input.is_none());
        assert!(is_input_right && agree(a.output, b.output) && agree(a.running, b.running), "{place}:\n{ours}{live}");
        assert!(a.sample(41).into_iter().zip(b.sample(41)).all(|(a, b)| (a - b).abs() < 0.002), "{place}");
    }
    match ours.standing {
        Standing::Unknown => {}
        Standing::Vetoed(factor) => assert_eq!(live.breakdown.factors[factor].output, 0.0, "{place}"),
        _ => assert_eq!(ours.standing, live.standing, "{place}:\n{ours}{live}"),
    }
}

fn check_explanations(seeds: std::ops::Range<u64>, ticks: u32) {
    let total = |is_thorough: bool| {
        let counts = seeds.clone().map(|seed| compare(seed, ticks, is_thorough));
        counts.fold([0; 2], |sum, counts| [sum[0] + counts[0], sum[1] + counts[1]])
    };
    let ([whole, partial], [thorough_whole, thorough_partial]) = (total(false), total(true));
    println!("{whole} whole and {partial} in part; thorough, {thorough_whole} whole and {thorough_partial} in part");
    assert!(whole > 0 && partial > 0 && thorough_partial * 50 <= thorough_whole);
}

#[test]
fn explanations_equal_the_live_engines_wherever_they_are_known() {
    check_explanations(0..4, 45);
}

#[test]
#[ignore = "slow suite"]
fn explanations_of_many_games_equal_the_live_engines() {
    check_explanations(4..100, 330);
}

#[test]
fn recording_changes_no_result_and_replays_every_call_to_the_bit() {
    for seed in 0..6 {
        let recorder = keep_all();
        let live = play(&mut recorded(seed, &recorder), 330);
        assert_eq!(live, play(&mut Skirmish::new(seed), 330));
        assert_eq!(live, checksums(recorder.recording().unwrap()), "seed {seed}");
    }
}

/// A keyframe may fall between any calls and any tick.
#[test]
fn a_restored_engine_is_the_saved_one_after_any_call() {
    for seed in 0..3 {
        let mut game = Skirmish::new(seed);
        for tick in 0..150 {
            game.prepare();
            let mut restored = game.engine.clone();
            restored.restore(&game.engine.save()).unwrap();
            assert_eq!(restored.differences(&game.engine), [], "seed {seed}, tick {tick}");
            game.tick();
        }
    }
}

fn sources(path: &Path) -> Vec<String> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read_to_string(path).unwrap()],
    }
}

/// A method that is missed here would make recordings run differently from their games.
#[test]
fn every_method_that_changes_an_engine_is_recorded() {
    const TICKS: [&str; 3] = ["tick", "tick_profiled", "think"];
    const KEYFRAMES: [&str; 2] = ["restore", "reload"];
    const NO_STATE: [&str; 4] = ["take_missing_inputs", "record", "note", "mark"];
    let skirmish = include_str!("../../src/skirmish.rs");
    let mut count = 0;
    for text in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/warband/src")) {
        let blocks = text.split("\nimpl").skip(1).filter(|block| block.split('{').next().unwrap().contains(" Engine<"));
        for method in blocks.flat_map(|block| block.split("\n}").next().unwrap().split("\n    pub fn ").skip(1)) {
            let method = method.split("\n    }").next().unwrap();
            let name = method.split(['(', '<']).next().unwrap();
            if !method.contains("&mut self,") && !method.contains("(&mut self)") {
                continue;
            } else if TICKS.contains(&name) || NO_STATE.contains(&name) || KEYFRAMES.contains(&name) {
                assert_eq!(KEYFRAMES.contains(&name), method.contains("capture.break_off("), "`Engine::{name}`");
                continue;
            }
            let is_recorded = method.contains("self.log(") || method.contains("self.reject_because(");
            assert!(is_recorded, "`Engine::{name}` must begin with `self.log(|| Call::…)`");
            assert!(skirmish.contains(&format!(".{name}(")), "`Skirmish::call` must call `Engine::{name}`");
            count += 1;
        }
    }
    assert!(count >= Skirmish::CALLS);
}

#[test]
fn a_rollback_shows_what_happened_last_and_a_reload_its_own_specs() {
    let recorder = keep_all();
    let mut game = recorded(1, &recorder);
    let mut live = play(&mut game, 20);
    let (saved, copy, units) = (game.engine.save(), game.engine.clone(), game.units.clone());
    for restores in [true, false] {
        play(&mut game, 5);
        game.engine.note(Entity::NONE, "undone").unwrap();
        play(&mut game, 2);
        if restores {
            game.engine.restore(&saved).unwrap()
        } else {
            game.engine.clone_from(&copy)
        }
        game.units = units.clone();
    }
    game.engine.note(Entity::NONE, "kept").unwrap();
    live.extend(play(&mut game, 10));
    game.engine
        .reload(Specs::parse(&SPECS.replace(r#""priority": 0.5"#, r#""priority": 50"#), &registry()).unwrap())
        .unwrap();
    live.extend(play(&mut game, 10));

    let recording = recorder.recording().unwrap();
    assert_eq!(recording.notes().iter().map(|note| (note.tick, &*note.text)).collect::<Vec<_>>(), [(20, "kept")]);
    assert_eq!(checksums(recording.clone()), live);
    let mut playback = Playback::new(recording).unwrap();
    for (tick, priority) in [(35, 50.0), (29, 0.5)] {
        playback.seek(tick).unwrap();
        assert_eq!(serde_json::from_str::<Json>(playback.specs()).unwrap()["actions"]["idle"]["priority"], priority);
    }
}

#[test]
fn a_closure_that_changes_its_answer_within_a_tick_is_an_error_and_no_guess() {
    use std::sync::atomic::{AtomicU32, Ordering};
    let mut registry = warband::Registry::<AtomicU32>::new();
    registry
        .input("luck", |calls, _| 1.0 / calls.fetch_add(1, Ordering::Relaxed) as f32)
        .param("x", warband::Type::Number);
    let specs = r#"{"actions": {"try": {"considerations": ["luck(1)"], "do": "wait"}}, "brains": {"a": {"actions": ["try"]}, "b": {"actions": ["try"]}}}"#;
    let mut engine = Engine::new(Specs::parse(specs, &registry).unwrap(), Default::default());
    let recorder = keep_all();
    engine.record(&recorder).unwrap();
    ["a", "b"].into_iter().zip(0..).for_each(|(kind, id)| engine.spawn(Entity(id), kind).unwrap());
    let calls = AtomicU32::new(2);
    (0..2).for_each(|_| drop(engine.tick(&calls)));
    let mut playback = Playback::new(recorder.recording().unwrap()).unwrap();
    let error = playback.seek(1).unwrap_err().to_string();
    assert!(error.starts_with("tick 0 of the recording does not run as it did") && playback.now() == 0, "{error}");
}

fn check_scenario(path: &Path, ticks: u32) {
    let scenario = Scenario::load(path, &Options::default()).unwrap_or_else(|errors| panic!("{errors}"));
    let mut simulation = Simulation::new(&scenario).unwrap();
    let recorder = keep_all();
    simulation.engine_mut().0.record(&recorder).unwrap();
    let mut live = Vec::new();
    while !simulation.is_over() && simulation.now() < ticks {
        live.push(simulation.preview(|it| it.engine().checksums().collect::<Vec<_>>()).unwrap());
        simulation.step().unwrap();
    }
    // Threads share out the work differently, and so skip other reads.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(pool.install(|| checksums(recorder.recording().unwrap())) == live, "{}", path.display());
}

#[test]
fn a_scenario_that_uses_every_part_replays_to_the_bit() {
    check_scenario(&Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/every-part.json"), 150);
}

#[test]
#[ignore = "slow suite"]
fn every_shipped_scenario_replays_to_the_bit() {
    let scenarios = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenarios").read_dir().unwrap();
    scenarios.map(|entry| entry.unwrap().path()).filter(|it| it.is_file()).for_each(|path| check_scenario(&path, 700));
}
