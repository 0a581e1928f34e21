//! In random domains, the step that runs is the one that a plain simulation of the plan says is next.

use warband::Random;
use warband::explain::GoalStanding;
use warband_tests::Trial;

const NUMBERS: [&str; 3] = ["a", "b", "c"];
const MAX: i64 = 5;

/// For each counter, the range that a step needs and what it does: `Ok` adds and `Err` sets.
struct Step([((i64, i64), Result<i64, i64>); 3]);

struct Case {
    steps: Vec<Step>,
    clamps: [bool; 3],
    wants: [(i64, i64); 3],
}

impl Case {
    fn new(random: Random) -> Self {
        let roll = |key: u64, count: i64| i64::from(random.with(key).below(count as u32));
        let range = |key: u64| match roll(key, 5) {
            0 => (roll(key + 1, MAX), MAX),
            1 => (0, 1 + roll(key + 1, MAX)),
            _ => (0, MAX),
        };
        let effect = |key: u64| if roll(key, 5) == 0 { Err(roll(key + 1, MAX + 1)) } else { Ok(roll(key + 1, 5) - 2) };
        let step = |step: u64| Step([0, 10, 20].map(|fact| (range(step * 100 + fact), effect(step * 100 + fact + 2))));
        let wants = [(4, MAX), (roll(3, 3), 3), range(4)];
        Self { steps: (1..7).map(step).collect(), clamps: [0, 1, 2].map(|fact| roll(fact, 2) == 0), wants }
    }

    fn json(&self) -> String {
        let object = |entries: [String; 3]| {
            NUMBERS.iter().zip(entries).map(|(n, e)| format!(r#""{n}": {e},"#)).collect::<String>()
        };
        let ranges =
            |ranges: [(i64, i64); 3]| object(ranges.map(|(min, max)| format!(r#"{{"min": {min}, "max": {max}}}"#)));
        let facts = object(
            [0, 1, 2].map(|i| format!(r#"{{"is": "{}", "max": {MAX}, "clamp": {}}}"#, NUMBERS[i], self.clamps[i])),
        );
        let action = |(index, Step(parts)): (usize, &Step)| {
            let effects = object(
                parts.map(|part| part.1.map_or_else(|set| set.to_string(), |add| format!(r#"{{"add": {add}}}"#))),
            );
            format!(
                r#""{index}": {{"preconditions": {{{}}}, "effects": {{{effects}}}, "do": "work"}},"#,
                ranges(parts.map(|p| p.0))
            )
        };
        format!(
            r#"{{"facts": {{{facts}}}, "goals": {{"g": {{"wants": {{{}}}}}}},
            "actions": {{{} "busy": {{"priority": 8, "do": "work"}}}},
            "brains": {{"unit": {{"think": 0, "goals": ["g"], "actions": ["0", "1", "2", "3", "4", "5", "busy"]}}}}}}"#,
            ranges(self.wants),
            self.steps.iter().enumerate().map(action).collect::<String>(),
        )
    }

    fn reaches(&self, plan: &[String], mut state: [i64; 3]) -> bool {
        for step in plan {
            for (fact, ((min, max), effect)) in self.steps[step.parse::<usize>().unwrap()].0.into_iter().enumerate() {
                let after = effect.map_or_else(|set| set, |add| state[fact] + add);
                if !(min..=max).contains(&state[fact]) || !(self.clamps[fact] || (0..=MAX).contains(&after)) {
                    return false;
                }
                state[fact] = after.clamp(0, MAX);
            }
        }
        state.iter().zip(self.wants).all(|(value, (min, max))| (min..=max).contains(value))
    }
}

#[test]
fn the_next_step_is_the_latest_from_which_the_plan_reaches_the_goal() {
    let (mut kept, mut made) = (0, 0);
    for seed in 0..150 {
        let (case, random) = (Case::new(Random::new(seed)), Random::new(!seed));
        let mut trial = Trial::new(&case.json());
        let (unit, mut plan) = (trial.spawn("unit", [0.0, 0.0]), Vec::new());
        for tick in 0..60 {
            let raw = [0, 1, 2].map(|fact| i64::from(random.with(tick).with(fact).below(8)) - 1);
            NUMBERS.iter().zip(raw).for_each(|(name, value)| trial.field.set(unit, name, value as f32 + 0.5));
            trial.tick();
            let (state, report) = (raw.map(|value| value.clamp(0, MAX)), crate::report(&trial, unit, "g"));
            match (0..=plan.len()).rev().find(|&first| case.reaches(&plan[first..], state)) {
                Some(next) if next == plan.len() => assert_eq!(report.standing, GoalStanding::Holds),
                Some(next) => {
                    assert_eq!((&report.plan, report.step), (&plan, Some(next)), "seed {seed}, tick {tick}");
                    kept += 1;
                }
                None if report.standing == GoalStanding::Pursued => {
                    assert!(report.step == Some(0) && case.reaches(&report.plan, state), "seed {seed}, tick {tick}");
                    made += 1;
                }
                None => assert_eq!(report.standing, GoalStanding::Unreachable, "seed {seed}, tick {tick}"),
            }
            plan = report.plan;
        }
    }
    assert!(kept > 500 && made > 500, "{kept} plans kept, {made} made");
}
