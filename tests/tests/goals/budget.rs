//! How searches share the work of a tick.

use warband::explain::GoalStanding;
use warband::{Config, Entity, PlanningConfig, Random};
use warband_tests::{Field, Trial, on_threads};

use crate::{report, started};

/// Jugs of 97, 89 and 83 that must come to hold exact amounts, which takes a long search. `d` starts it.
pub(crate) fn puzzle() -> String {
    let (mut actions, mut names) = (String::new(), String::new());
    for (index, (x, y, z)) in
        [(7, -3, 1), (-5, 11, 2), (3, 2, -13), (-2, -7, 5), (13, -1, -4), (-11, 5, 9)].iter().enumerate()
    {
        actions += &format!(
            r#""pour{index}": {{"effects": {{"x": {{"add": {x}}}, "y": {{"add": {y}}}, "z": {{"add": {z}}}}}, "do": "work"}},"#
        );
        names += &format!(r#""pour{index}","#);
    }
    format!(
        r#"{{
        "facts": {{"x": {{"is": "a", "max": 97}}, "y": {{"is": "b", "max": 89}}, "z": {{"is": "c", "max": 83}}, "fed": "false"}},
        "actions": {{{actions} "eat": {{"effects": {{"fed": true}}, "do": "work"}}}},
        "goals": {{
            "solve": {{"priority": 9, "considerations": ["d > 0"], "wants": {{"x": 50, "y": 40, "z": 45}}}},
            "lunch": {{"wants": {{"fed": true}}}}
        }},
        "brains": {{"unit": {{"actions": [{names} "eat"], "goals": ["solve", "lunch"]}}}}
    }}"#
    )
}

pub(crate) fn with_budget(work: u32, search_limit: u32) -> Trial {
    let planning = PlanningConfig { work, work_per_entity: 0, search_limit, ..PlanningConfig::default() };
    Trial::with(&puzzle(), &Field::registry(), Config { planning, ..Config::default() })
}

pub(crate) fn solver(trial: &mut Trial, start: u32) -> Entity {
    let unit = trial.spawn("unit", [0.0, 0.0]);
    for (name, value) in [("a", 20 + start % 10), ("b", 20 + start / 10), ("c", 20), ("d", 1)] {
        trial.field.set(unit, name, value as f32);
    }
    unit
}

#[test]
fn an_agent_keeps_to_its_old_plan_while_the_new_one_is_searched_for() {
    let mut trial = with_budget(2_000, 10_000_000);
    let unit = solver(&mut trial, 0);
    trial.field.set(unit, "d", 0.0);
    trial.tick();
    trial.field.set(unit, "d", 1.0);
    trial.run(18);
    assert_eq!((report(&trial, unit, "solve").standing, trial.doing(unit)), (GoalStanding::Searching, vec!["eat"]));
    while trial.notices("plan_found") < 2 {
        assert!(trial.engine.now() < 5_000 && started(&trial, unit) == ["eat"]);
        trial.tick();
    }
    trial.tick();
    assert!(trial.doing(unit)[0].starts_with("pour"));
}

#[test]
fn hard_searches_keep_to_the_budget_and_hold_up_no_easy_one() {
    let mut trial = with_budget(40_000, 10_000_000);
    (0..100).for_each(|start| _ = solver(&mut trial, start));
    trial.run(20);
    let easy = trial.spawn("unit", [0.0, 0.0]);
    trial.tick();
    assert_eq!(trial.doing(easy), ["eat"]);
    let stats = trial.engine.planning();
    assert!(stats.unfinished > 64 && (21 * 40_000..21 * 60_000).contains(&stats.work), "{stats:?}");
}

#[test]
fn agents_that_ask_the_same_share_one_search_and_then_the_cache() {
    let mut trial = with_budget(10_000_000, 10_000_000);
    for _ in 0..2 {
        (0..50).for_each(|_| _ = solver(&mut trial, 0));
        trial.tick();
    }
    let stats = trial.engine.planning();
    assert_eq!((stats.searches, stats.shared, stats.from_cache, stats.found, stats.wait(1.0)), (1, 49, 50, 100, 0));
}

#[test]
fn a_search_that_gives_up_says_so_and_lets_the_next_goal_run() {
    let mut trial = with_budget(40_000, 1_000);
    let unit = solver(&mut trial, 0);
    trial.run(1_000);
    assert_eq!((trial.notices("goal_out_of_budget"), started(&trial, unit)), (1, vec!["eat"]));
    assert_eq!(report(&trial, unit, "solve").why, ["the search reached its limit"]);
    assert_eq!(trial.engine.planning().searches, 2);
}

#[test]
fn a_save_in_the_middle_of_searches_restores_exactly() {
    let mut trial = with_budget(12_000, 12_000);
    (0..70).for_each(|start| _ = solver(&mut trial, start % 68));
    trial.run(12);
    assert!(trial.engine.planning().unfinished > 64);
    trial.run_beside_restored(70, |_| {});
    assert!(trial.engine.planning().unfinished < 60);
}

#[test]
fn the_number_of_threads_makes_no_difference() {
    let run = || {
        let mut trial = with_budget(200_000, 60_000);
        (0..600).for_each(|start| _ = solver(&mut trial, start % 90));
        trial.run(40);
        (trial.engine.checksum(), trial.engine.planning().clone(), trial.events)
    };
    assert_eq!(on_threads(1, run), on_threads(3, run));
}

#[test]
fn a_rush_for_plans_is_spread_over_ticks_and_nobody_is_left_out() {
    let run = || {
        let mut trial = with_budget(40_000, 60_000);
        let units: Vec<_> = (0..4_000).map(|_| trial.spawn("unit", [0.0, 0.0])).collect();
        // Only a few of so many newcomers think in their first tick, so the rest are woken together.
        trial.tick();
        units.iter().for_each(|&unit| trial.engine.interrupt(unit).unwrap());
        let early = trial.engine.planning().requests;
        let mut asked = Vec::new();
        for _ in 0..4 {
            trial.run_beside_restored(1, |_| {});
            asked.push(trial.engine.planning().requests);
        }
        assert!(
            (1_000..1_100).contains(&(asked[0] - early)) && asked[1] == asked[0] + 1_024 && asked[3] == 4_000,
            "{asked:?}"
        );
        assert!(units.iter().all(|&unit| trial.doing(unit) == ["eat"]));
        assert_eq!(trial.engine.planning().wait(1.0), 3);
        trial.engine.checksum()
    };
    assert_eq!(on_threads(1, run), on_threads(3, run));
}

/// Crafting with costs that differ from agent to agent. Most steps take a second or two.
const WORKSHOP: &str = r#"{
    "facts": {"ore": {"is": "a", "max": 6}, "bars": {"is": "b", "max": 4}, "sword": "c > 0", "sold": "bool"},
    "actions": {
        "dig": {"effects": {"ore": {"add": 1}}, "cost": "1 + self.position.x / 40", "period": 1,
                "do": {"handler": "add", "args": {"to": "a", "by": 0.5, "times": 2}}},
        "blast": {"effects": {"ore": {"add": 2}}, "cost": "2 + self.position.y / 20", "period": 2,
                  "do": {"handler": "add", "args": {"to": "a", "times": 2}}},
        "smelt": {"preconditions": {"ore": {"min": 3}}, "effects": {"bars": {"add": 1}}, "period": 2,
                  "cost": "1 + health", "do": {"handler": "add", "args": {"to": "b", "by": 0.5, "times": 2}}},
        "forge": {"preconditions": {"bars": {"min": 2}}, "effects": {"sword": true},
                  "do": {"handler": "add", "args": {"to": "c"}}},
        "sell": {"preconditions": {"sword": true}, "effects": {"sold": true}, "period": 2,
                 "do": {"handler": "add", "args": {"to": "d", "times": 2}}},
        "idle": {"do": "work", "period": 5}
    },
    "goals": {"trade": {"considerations": ["d < 2"], "wants": {"sold": true}}},
    "brains": {"smith": {"actions": ["dig", "blast", "smelt", "forge", "sell", "idle"], "goals": ["trade"]},
               "idler": {"actions": ["idle"]}}
}"#;

#[test]
#[ignore = "slow suite"]
fn among_a_hundred_thousand_agents_plans_come_within_fifteen_ticks() {
    let mut trial = Trial::new(WORKSHOP);
    for index in 0..100_000 {
        let roll = |key| Random::new(index).with(key).unit();
        let unit = trial.spawn(if index % 2 == 0 { "smith" } else { "idler" }, [roll(0) * 1000.0, roll(1) * 1000.0]);
        trial.field.set(unit, "a", (roll(2) * 3.0).floor());
        trial.field.set(unit, "health", roll(3) * 10.0);
    }
    trial.run(45);
    let stats = trial.engine.planning();
    assert!(stats.found >= 50_000 && stats.searches > 5_000 && stats.wait(0.99) <= 15, "{stats:?}");
}

#[test]
fn a_snapshot_cannot_raise_a_budget_far_past_what_the_game_chose() {
    type Raise = fn(&mut Config);
    let raises: [(&str, Raise); 5] = [
        ("route_work", |config| config.route_work = u32::MAX),
        ("planning.work", |config| config.planning.work = u32::MAX),
        ("planning.work_per_entity", |config| config.planning.work_per_entity = u32::MAX),
        ("planning.search_limit", |config| config.planning.search_limit = u32::MAX),
        ("planning.cache", |config| config.planning.cache = u32::MAX),
    ];
    for (name, raise) in raises {
        let mut config = Config::default();
        raise(&mut config);
        let mut generous = Trial::with(&puzzle(), &Field::registry(), config);
        let saved = generous.engine.save();
        let error = Trial::new(&puzzle()).engine.restore(&saved).unwrap_err().to_string();
        assert!(error.contains(&format!("`{name}` is 4294967295")), "{error}");
        generous.engine.restore(&saved).unwrap();
    }
}
