//! Random spawns, despawns, interruptions and changes to the world.

use warband::{Context, Entity, Random, Status};
use warband_tests::Trial;

use crate::{boredom, budget, imposed, objects, plans};

/// Specs, with their kinds and goals.
pub(crate) const WORLDS: [(&str, &[&str], &[&str]); 4] = [
    (plans::CHAIN, &["unit"], &["finish"]),
    (objects::DOORS, &["unit", "unit", "tool", "door", "hatch"], &["enter"]),
    (imposed::ERRANDS, &["hero", "recruit", "servant", "wall"], &["win", "armed", "mark"]),
    (boredom::CHORES, &["unit", "job"], &["first", "third"]),
];

/// Does one random thing, which the engine may refuse.
pub(crate) fn meddle(trial: &mut Trial, seed: u64, kinds: &[&str], goals: &[&str]) {
    let random = Random::new(seed).with(trial.engine.now().into());
    let pick = |key, count: usize| random.with(key).below(count as u32) as usize;
    let present: Vec<Entity> = trial.engine.entities().collect();
    if present.len() < 8 {
        trial.spawn(kinds[pick(0, kinds.len())], [pick(1, 20) as f32, 0.0]);
        return;
    }
    let (one, other, ticket) = (present[pick(2, 8)], present[pick(3, 8)], trial.open.get(pick(4, 6)).copied());
    match (pick(5, 24), ticket) {
        (0, _) => trial.engine.despawn(one).unwrap(),
        (1, _) => trial.engine.cancel(one).unwrap(),
        (2, _) => _ = trial.engine.set_goal(one, goals[pick(6, goals.len())], other, None),
        (3, _) => _ = trial.engine.set_goal(one, goals[pick(6, goals.len())], Context::EMPTY, Some(9.0)),
        (4..=6, _) => _ = trial.engine.clear_goal(one),
        (7 | 8, Some(ticket)) => _ = trial.engine.finish(ticket, Status::Done),
        (9, Some(ticket)) => _ = trial.engine.finish(ticket, Status::Failed),
        _ => trial.field.set(one, ["a", "b", "c", "d", "health"][pick(7, 5)], pick(8, 2) as f32),
    }
}

fn restored_equals_unbroken(seeds: u64) {
    for (json, kinds, goals) in WORLDS {
        let mut plans = 0;
        for seed in 0..seeds {
            let mut trial = Trial::new(json);
            trial.run_beside_restored(500, |trial| meddle(trial, seed, kinds, goals));
            plans += trial.notices("plan_found") as u64;
        }
        assert!(plans > 3 * seeds);
    }
}

#[test]
fn a_run_restored_at_every_tick_equals_the_unbroken_one() {
    restored_equals_unbroken(1);
}

#[test]
#[ignore = "slow suite"]
fn a_run_restored_at_every_tick_equals_the_unbroken_one_on_many_seeds() {
    restored_equals_unbroken(200);
}

#[test]
fn after_any_history_an_agent_that_is_left_in_peace_goes_back_to_its_plan() {
    let (json, kinds, goals) = WORLDS[0];
    let json = json.replace(r#""wants""#, r#""retry": 0.1, "wants""#).replace(r#""do""#, r#""timeout": 99, "do""#);
    for seed in 0..40 {
        let mut trial = Trial::new(&json);
        for _ in 0..300 {
            meddle(&mut trial, seed, kinds, goals);
            trial.tick();
        }
        let units: Vec<_> = trial.engine.entities().collect();
        units
            .iter()
            .for_each(|&unit| ["a", "b", "c", "d"].into_iter().for_each(|name| trial.field.set(unit, name, 0.0)));
        trial.run(850);
        units.iter().for_each(|&unit| assert_eq!(trial.doing(unit), ["first"], "seed {seed}"));
    }
}

/// Changes every `stride`th byte of the goals' part, behind a checksum that is made to match.
fn damage_is_refused_or_harmless(stride: usize) {
    let mut searching = budget::with_budget(4_000, 9_000);
    (0..3).for_each(|start| _ = budget::solver(&mut searching, start));
    searching.run(3);
    let churned = WORLDS.map(|(json, kinds, goals)| {
        let mut trial = Trial::new(json);
        for _ in 0..150 {
            meddle(&mut trial, 1, kinds, goals);
            trial.tick();
        }
        trial
    });
    let mut accepted = 0;
    for trial in churned.into_iter().chain([searching]) {
        let saved = warband_tests::sections::split(&trial.engine.save());
        let part = saved.iter().position(|(name, ..)| name == "goals").unwrap();
        for (at, byte) in (0..saved[part].2.len()).flat_map(|at| [0, 1, 3, 0x7F].map(|byte| (at, byte))).step_by(stride)
        {
            let (mut damaged, mut engine) = (saved.clone(), trial.engine.clone());
            damaged[part].2[at] = byte;
            if engine.restore(&warband_tests::sections::join(&damaged)).is_ok() {
                engine.entities().collect::<Vec<_>>().into_iter().for_each(|agent| engine.interrupt(agent).unwrap());
                (0..3).for_each(|_| drop(engine.tick(&trial.field)));
                engine.entities().for_each(|agent| drop(engine.goals(&trial.field, agent)));
                accepted += 1;
            }
        }
    }
    assert!(accepted * stride > 2_000, "{accepted}");
}

#[test]
fn a_damaged_snapshot_is_refused_or_runs_without_a_panic() {
    damage_is_refused_or_harmless(31);
}

#[test]
#[ignore = "slow suite"]
fn a_snapshot_damaged_at_any_byte_is_refused_or_runs_without_a_panic() {
    damage_is_refused_or_harmless(1);
}
