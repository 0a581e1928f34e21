//! Goals taking turns, and fallbacks.

use warband::Entity;
use warband::explain::GoalStanding;
use warband_tests::Trial;

use crate::{report, started};

/// Three goals that never end. Each entity with `a` above 0 is a task of `first`, of that urgency.
pub(crate) const CHORES: &str = r#"{
    "facts": {"mended": "false", "swept": "false", "read": "false"},
    "actions": {
        "mend": {"effects": {"mended": true}, "do": "work"},
        "sweep": {"effects": {"swept": true}, "do": "work"},
        "read": {"effects": {"read": true}, "do": "work"}
    },
    "goals": {
        "first": {"priority": 100, "contexts": "everyone", "considerations": ["target.a"], "wants": {"mended": true},
                  "boredom": {"after": 2, "per_task": 4}},
        "second": {"priority": 5, "wants": {"swept": true}, "boredom": {"after": 5, "per_task": 0}},
        "third": {"priority": 1, "wants": {"read": true}, "boredom": {"after": 1, "per_task": 0}}
    },
    "brains": {"unit": {"think": 0, "actions": ["mend", "sweep", "read"], "goals": ["first", "second", "third"]}},
    "objects": {"job": {}}
}"#;

fn with_jobs(json: &str, urgencies: &[f32]) -> (Trial, Entity) {
    let mut trial = Trial::new(json);
    let unit = trial.spawn("unit", [0.0, 0.0]);
    for &urgency in urgencies {
        let job = trial.spawn("job", [0.0, 0.0]);
        trial.field.set(job, "a", urgency);
    }
    (trial, unit)
}

#[test]
fn more_and_more_urgent_tasks_hold_attention_for_longer() {
    for (urgencies, seconds) in [(&[0.25][..], 3), (&[1.0], 6), (&[1.0, 0.5, 0.0], 8)] {
        let (mut trial, unit) = with_jobs(CHORES, urgencies);
        trial.run(seconds * 30 + 1);
        assert_eq!(trial.starts(unit), [(0, "mend"), (seconds * 30, "sweep")]);
        let first = report(&trial, unit, "first");
        assert_eq!((first.standing, first.exhaustion.unwrap().1), (GoalStanding::Bored, seconds as f32));
    }
}

#[test]
fn no_goal_starves_however_much_the_others_have_to_do() {
    for jobs in [1, 3, 10] {
        let (mut trial, unit) = with_jobs(CHORES, &vec![1.0; jobs]);
        let mut ticks = [0; 3];
        for _ in 0..30_000 {
            trial.tick();
            let doing = trial.doing(unit);
            ticks
                .iter_mut()
                .zip(["mend", "sweep", "read"])
                .for_each(|(ticks, name)| *ticks += u32::from(doing == [name]));
        }
        assert!(ticks.iter().all(|ticks| (3_000..11_500).contains(ticks)), "{jobs} jobs: {ticks:?}");
    }
}

#[test]
fn a_new_emergency_ends_a_goals_rest() {
    let (mut trial, unit) = with_jobs(CHORES, &[0.25]);
    trial.run(100);
    assert_eq!(trial.doing(unit), ["sweep"]);
    let fire = trial.spawn("job", [0.0, 0.0]);
    trial.field.set(fire, "a", 1.0);
    trial.tick();
    assert_eq!(trial.engine.running(unit).next().unwrap().context.target, fire);
}

#[test]
fn fallbacks_take_turns_and_give_way_to_any_task() {
    let (mut trial, unit) = with_jobs(
        r#"{
        "facts": {"mended": "target.a == 0"},
        "actions": {"mend": {"effects": {"mended": true}, "do": "work"}, "patrol": {"do": "work"}, "hum": {"do": "work"},
                    "fly": {"considerations": ["false"], "do": "work"}},
        "goals": {
            "dream": {"priority": 9, "fallback": "fly"},
            "safety": {"priority": 3, "fallback": "patrol", "boredom": {"after": 2, "recovery": 1}},
            "upkeep": {"priority": 1, "contexts": "everyone", "wants": {"mended": true}, "grace": 0, "fallback": "hum"}
        },
        "brains": {"unit": {"think": 0, "actions": ["mend"], "goals": ["dream", "safety", "upkeep"]}},
        "objects": {"job": {}}
    }"#,
        &[0.0],
    );
    trial.run(130);
    assert_eq!(trial.starts(unit), [(0, "patrol"), (60, "hum"), (120, "patrol")]);
    trial.field.set(Entity(1), "a", 1.0);
    trial.run(5);
    trial.field.set(Entity(1), "a", 0.0);
    trial.run(5);
    assert_eq!(started(&trial, unit)[3..], ["mend", "patrol"]);
}
