//! What a recording knows of closures that its ticks did not call, and how it says that it does not.

use std::time::{Duration, Instant};

use warband::explain::Standing;
use warband::prelude::*;
use warband::recording::{Playback, Recorder};

use crate::keep_all;

const SPECS: &str = r#"{
  "actions": {
    "flee": {"priority": 9, "considerations": ["self.fear"], "do": "wait"},
    "spy": {"contexts": "others", "considerations": ["sees(target)"], "do": "wait"}
  },
  "brains": {"scout": {"actions": ["flee", "spy"]}}
}"#;

/// Two scouts, who think in tick 0. Their fear is the world.
fn scouts(recorder: &Recorder, fear: f32, cost: Duration, ticks: u32) -> Playback {
    let mut registry = Registry::<f32>::new();
    registry.attribute("fear", move |&fear, _| {
        let start = Instant::now();
        while start.elapsed() < cost {}
        fear
    });
    registry.relation("sees", |_, _, _| 0.5);
    registry.fetcher("others", |_, agent, _, out| out.push(Entity(1 - agent.0)));
    let mut engine = Engine::new(Specs::parse(SPECS, &registry).unwrap(), Config::default());
    (0..2).for_each(|id| engine.spawn(Entity(id), "scout").unwrap());
    engine.record(recorder).unwrap();
    (0..ticks).for_each(|_| drop(engine.tick(&fear)));
    let mut playback = Playback::new(recorder.recording().unwrap()).unwrap();
    playback.seek(ticks).unwrap();
    playback
}

#[test]
fn an_agent_that_does_not_think_has_its_attributes_and_an_unknown_decision() {
    let playback = scouts(&keep_all(), 0.0, Duration::ZERO, 6);
    let explanation = playback.engine().explain(playback.world(), Entity(0)).unwrap();
    let [flee, spy] =
        ["flee", "spy"].map(|name| explanation.contests[0].candidates.iter().find(|it| it.action == name));
    assert_eq!((&flee.unwrap().standing, flee.unwrap().breakdown.factors[0].input), (&Standing::Vetoed(0), Some(0.0)));
    assert!(spy.unwrap().standing == Standing::Unknown && spy.unwrap().breakdown.score.is_nan());
    let text = explanation.to_string();
    for expected in ["in this tick: sees(#0, #1), others(#0)", "channel main: unknown", "sees(target) is unknown"] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn why_not_does_not_take_a_list_that_was_never_fetched_for_an_empty_one() {
    let [plain, thorough] = [keep_all(), keep_all().thorough()].map(|recorder| {
        let playback = scouts(&recorder, 1.0, Duration::ZERO, 6);
        playback.engine().why_not(playback.world(), Entity(0), "spy").unwrap().to_string()
    });
    assert_eq!(plain, "unknown: the recording lacks others(#0)");
    assert_eq!(thorough, "spy(target #1) is outscored: 0.500 against 9.000 for flee");
}

#[test]
fn a_costly_attribute_is_soon_read_only_when_the_engine_needs_it() {
    let fear = |cost| scouts(&keep_all(), 1.0, cost, 70).attribute("fear", &[Entity(0)]);
    assert_eq!((fear(Duration::ZERO), fear(Duration::from_millis(5))), (vec![Some(1.0.into())], vec![None]));
}
