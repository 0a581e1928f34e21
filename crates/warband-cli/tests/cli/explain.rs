//! `explain`, on a small village and on the shipped scenarios.

use serde_json::{Value, json};
use tempfile::TempDir;
use warband::Event;
use warband_sim::{Options, Scenario, Simulation};

use crate::{Run, warband};

pub(crate) const VILLAGE: &str = r#"{
  "define": {
    "facts": {"lit": "self.lit", "has_match": "self.matches > 0"},
    "goals": {"warm": {"wants": {"lit": true}}},
    "orders": {"watch": {"actions": ["guard"], "priority": 3, "forbid": ["sing"]}, "parade": {"actions": ["march"]}},
    "kit": {"bow": {}},
    "actions": {
      "hunt": {"priority": 7, "requires": "bow", "do": "wait"},
      "idle": {"do": "wait"}, "fly": {"do": "wait"}, "march": {"do": "wait"},
      "guard": {"do": {"states": {"alert": {"states": {"looking": {"do": "wait"}}}}}},
      "sing": {"priority": 5, "do": "wait"},
      "blink": {"priority": 9, "do": {"wait": 0.1}, "cooldown": 10},
      "flee": {"priority": 16, "considerations": ["self.afraid"], "do": "wait"},
      "greet": {"contexts": {"fetch": "within", "range": 0.1}, "do": "wait"},
      "sleep": {"priority": 20, "claims": "bed", "considerations": ["self.tired"], "do": "wait"},
      "find_match": {"effects": {"has_match": true}, "do": "wait"},
      "light": {"preconditions": {"has_match": true}, "effects": {"lit": true}, "do": "wait"}
    },
    "brains": {"villager": {"actions": ["idle", "hunt", "sing", "blink", "flee", "greet", "light"], "goals": ["warm"]}},
    "objects": {"bed": {"adverts": {"actions": "sleep"}}, "box": {"adverts": {"actions": "find_match"}}}
  },
  "duration": 6,
  "kinds": {"villager": {"attributes": {"lit": false, "matches": 0, "afraid": false, "tired": false}}},
  "spawns": [
    {"kind": "villager", "name": "ann", "at": [5, 5], "orders": "watch"},
    {"kind": "villager", "name": "bob", "at": [9, 5], "attributes": {"tired": true}},
    {"kind": "bed", "name": "cot", "at": [7, 5]}
  ],
  "events": [
    {"at": 1, "do": {"set": {"who": "ann", "attributes": {"tired": true}}}},
    {"at": 2, "do": {"spawn": {"kind": "box", "at": [7, 7]}}},
    {"at": 5.5, "do": {"kill": "cot"}}
  ]
}"#;

fn explain(flags: &str) -> Run {
    explain_in(VILLAGE, flags)
}

fn explain_in(scenario: &str, flags: &str) -> Run {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("village.json");
    std::fs::write(&path, scenario).unwrap();
    warband(["explain", path.to_str().unwrap()].into_iter().chain(flags.split(' ')))
}

fn answer(run: Run) -> String {
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    run.stdout
}

#[test]
fn why_not_names_each_kind_of_cause() {
    let causes = [
        ("fly", "not offered: it is not among the brain's actions"),
        ("march", "not offered: it has not been given the order `parade`"),
        ("greet", "no context"),
        ("flee", "flee is vetoed by `self.afraid`, which is 0"),
        ("hunt", "hunt is vetoed by a condition that does not hold: has `bow`"),
        ("idle", "idle is outscored: 1.000 against 3.000 for guard"),
        ("blink", "blink is cooling down"),
        ("sing", "sing is forbidden: the order `watch` forbids it"),
        // Ann is made tired by an event of this very tick.
        ("sleep", "sleep(target cot) cannot claim `bed`: it is claimed by bob"),
        ("light", "no plan for `warm`: `lit = true` comes from `light`, which needs `has_match = true`"),
        ("light", "`find_match` is not on offer: nothing that advertises it is present"),
    ];
    for (action, cause) in causes {
        let text = answer(explain(&format!("--agent ann --tick 30 --why-not {action}")));
        assert!(text.contains(cause), "{text}");
    }
}

#[test]
fn a_step_that_failed_at_one_place_is_not_said_to_lose_on_score() {
    let wells = r#"{
      "define": {
        "facts": {"wet": "self.water > 0"},
        "goals": {"drink": {"wants": {"wet": true}}},
        "actions": {"draw": {
          "effects": {"wet": true},
          "backoff": 0,
          "considerations": [{"input": "distance(target)", "hi_mark": 20, "curve": "antilinear"}],
          "do": {"handler": "use", "args": {"range": 20, "time": 0.5, "target.water": -1, "self.water": 1}}
        }},
        "brains": {"ox": {"goals": ["drink"]}},
        "objects": {"well": {"adverts": {"actions": "draw"}}}
      },
      "spawns": [
        {"kind": "ox", "at": [5, 5], "attributes": {"water": 0}},
        {"kind": "well", "name": "dry", "at": [6, 5], "attributes": {"water": 0}},
        {"kind": "well", "name": "full", "at": [15, 5], "attributes": {"water": 9}}
      ]
    }"#;
    let text = answer(explain_in(wells, "--agent ox --tick 16"));
    assert!(text.contains("draw(target full) starts"), "{text}");
    assert!(text.contains("draw(target dry) is forbidden: it has failed lately"), "{text}");
}

#[test]
fn an_explanation_shows_the_order_the_state_path_and_the_plans_step() {
    let early = answer(explain("--agent ann --tick 30"));
    assert!(early.contains("order: watch from the game, in force"), "{early}");
    assert!(early.contains("running: guard > alert.looking > wait"), "{early}");
    let late = answer(explain("--agent ann --tick 160"));
    assert!(late.contains("plan: [find_match], light (step 1 of 2, cost 2)"), "{late}");
    let json: Value = serde_json::from_str(&answer(explain("--agent #0 --tick 160 --json"))).unwrap();
    assert_eq!((&json["goals"][0]["plan"], &json["goals"][0]["step"]), (&json!(["find_match", "light"]), &json!(0)));
    assert_eq!((&json["orders"][0]["order"], &json["names"]["1"]), (&json!("watch"), &json!("bob")));
}

#[test]
fn a_question_that_has_no_answer_is_bad_input_and_says_why() {
    let complaints = [
        ("--agent anne", "did you mean `ann`?"),
        ("--agent 99", "nobody has the id 99 at tick 0"),
        ("--agent cot --tick 170", "`cot` is gone by tick 170"),
        ("--agent ann --tick 181", "the run ends at tick 180"),
        ("--agent ann --why-not slep", "did you mean `sleep`?"),
    ];
    for (flags, complaint) in complaints {
        let run = explain(flags);
        assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains(complaint), "{flags}: {}", run.stderr);
    }
}

/// With every layer on, and with scenario events that change the world in the tick that is explained.
#[test]
fn every_start_in_the_shipped_scenarios_is_the_one_explained() {
    let mut compared = 0;
    for name in ["sealed-door", "lumber-camp", "squad-drill", "village-day"] {
        let path = format!("{}/../../scenarios/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let mut simulation = Simulation::new(&Scenario::load(path, &Options::default()).unwrap()).unwrap();
        for _ in 0..400 {
            let before = simulation.clone();
            let report = simulation.step().unwrap();
            for event in report.events() {
                let Event::Started(started) = event else { continue };
                let explanation = before.preview(|it| it.engine().explain(it.world(), started.agent)).unwrap().unwrap();
                let channel = (simulation.engine().channel_name(started.channel), started.channel.depth);
                let contest = explanation.contests.iter().find(|it| (it.channel.as_str(), it.depth) == channel);
                let winner =
                    contest.and_then(|it| it.winner()).map(|it| (it.action.as_str(), it.context, it.breakdown.score));
                assert_eq!(
                    winner,
                    Some((report.text(started.action), started.context, started.score)),
                    "{name}: {explanation}"
                );
                assert!(explanation.thinks, "{name}: {explanation}");
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "only {compared} starts were compared");
}
