//! Explanations tell the truth.

use warband::Event;
use warband::explain::Standing;
use warband_tests::Trial;

use crate::churn::{meddle, populated};

#[test]
fn an_explanations_winner_and_score_are_the_engines() {
    let mut compared = 0;
    for seed in 0..4 {
        let (mut trial, mut unasked) = (populated(seed, 20), populated(seed, 20));
        for _ in 0..80 {
            meddle(&mut trial);
            meddle(&mut unasked);
            let explanations: Vec<_> =
                trial.engine.entities().map(|agent| trial.engine.explain(&trial.field, agent).unwrap()).collect();
            let (report, _) = (trial.tick(), unasked.tick());
            for explanation in explanations {
                let started = report.events().filter_map(|event| match event {
                    Event::Started(it) if it.agent == explanation.agent => {
                        Some((report.text(it.action), it.context, it.score))
                    }
                    _ => None,
                });
                let winners = explanation.contests.iter().filter(|_| explanation.thinks).filter_map(|contest| {
                    let winner = contest.winner().filter(|winner| winner.standing == Standing::Starts)?;
                    let in_the_running = contest
                        .candidates
                        .iter()
                        .filter(|it| matches!(it.standing, Standing::Outscored | Standing::NotDrawn));
                    assert!(
                        in_the_running.into_iter().all(|it| it.breakdown.score <= winner.breakdown.score),
                        "{explanation}"
                    );
                    Some((winner.action.as_str(), winner.context, winner.breakdown.score))
                });
                let winners: Vec<_> = winners.collect();
                assert_eq!(started.collect::<Vec<_>>(), winners, "{explanation}");
                compared += winners.len();
            }
        }
        assert_eq!(trial.engine.checksum(), unasked.engine.checksum());
    }
    assert!(compared > 300, "only {compared} starts were compared");
}

#[test]
fn why_not_names_the_real_cause() {
    let mut trial = Trial::new(
        r#"{"actions": {
                "blink": {"priority": 9, "do": "done", "cooldown": 10},
                "idle": {"do": "work"}, "fidget": {"priority": 0.5, "do": "work"}, "fly": {"do": "work"},
                "hum": {"priority": 1.1, "considerations": ["b"], "do": "work"},
                "shoot": {"priority": 8, "considerations": ["1", "self.a > 0"], "do": "work"},
                "greet": {"contexts": {"fetch": "within", "range": 0.1}, "do": "work"},
                "sleep": {"priority": 2, "claims": "bed", "considerations": ["c"], "do": "work"},
                "drink": {"do": "work"}, "pray": {"do": "work"}},
            "brains": {"unit": {"think": 0, "actions": ["blink", "idle", "fidget", "hum", "shoot", "greet"]}},
            "objects": {"bed": {"adverts": [{"actions": "sleep"}, {"actions": "drink", "range": 2}, {"actions": "pray", "when": "d > 0"}]}}}"#,
    );
    let (unit, sleeper, _) =
        (trial.spawn("unit", [0.0, 0.0]), trial.spawn("unit", [1.0, 0.0]), trial.spawn("bed", [5.0, 0.0]));
    trial.field.set(sleeper, "c", 1.0);
    trial.run(3);
    trial.field.set(unit, "b", 1.0);
    trial.field.set(unit, "c", 1.0);
    let expected = [
        ("idle", "idle goes on, since tick 1"),
        ("blink", "blink is cooling down or backing off until tick 300"),
        ("fidget", "fidget is outscored: 0.500 against 1.000 for idle"),
        ("hum", "hum does not beat the running action by its margin: 1.100 against 1.000 for idle"),
        ("shoot", "shoot is vetoed by `self.a > 0`, which is 0"),
        ("greet", "no context: its fetchers list nothing"),
        ("sleep", "sleep(target #2) cannot claim `bed`: it is claimed by #1"),
        ("fly", "not offered: it is not among the brain's actions, and nothing offers it"),
        ("drink", "not offered: the nearest thing that advertises it, #2, is 5.0 away, and the range is 2"),
        ("pray", "not offered: #2 advertises it, but the advert's `when` does not hold: `d > 0`"),
    ];
    for (action, cause) in expected {
        assert_eq!(trial.engine.why_not(&trial.field, unit, action).unwrap().to_string(), cause);
    }
    assert!(
        trial.engine.why_not(&trial.field, unit, "shot").unwrap_err().to_string().contains("did you mean `shoot`?")
    );
}
