//! What if: the changes that are foretold are those that the game's engine makes under the edited specs.

use std::collections::BTreeSet;

use warband::recording::Playback;
use warband::{Entity, Event, SpecSet, Specs};
use warband_tests::skirmish::{SPECS, registry};

use crate::{keep_all, recorded};

const EDIT: &str = r#"{"actions": {"idle": {"priority": 4.5, "do": "work"}}}"#;

#[test]
fn the_changes_are_those_that_a_reload_would_make() {
    let edited = SPECS.replace(r#""priority": 0.5"#, r#""priority": 4.5"#);
    let edited = Specs::parse(&edited, &registry()).unwrap();
    let (mut changes, mut unknown) = (0, 0);
    for seed in 0..2 {
        let recorder = keep_all();
        let mut game = recorded(seed, &recorder);
        let mut expected = Vec::new();
        for tick in 0..40 {
            game.prepare();
            let mut reloaded = game.engine.clone();
            reloaded.reload(edited.clone()).unwrap();
            let [was, would_be] = [game.engine.clone(), reloaded].map(|mut engine| {
                let report = engine.tick(&game.units);
                let starts =
                    report.events().filter_map(|event| if let Event::Started(it) = event { Some(it) } else { None });
                starts.map(|it| (it.agent, it.action, it.context.target, it.context.item)).collect::<BTreeSet<_>>()
            });
            let agents: BTreeSet<Entity> = was.symmetric_difference(&would_be).map(|start| start.0).collect();
            if game.tick() {
                expected.push((tick, agents));
            }
        }
        let mut playback = Playback::new(recorder.recording().unwrap()).unwrap();
        for (tick, mut agents) in expected {
            playback.seek(tick).unwrap();
            let what_if = playback.what_if(&playback.with_edits(&[SpecSet::new().text("edit", EDIT).load()]).unwrap());
            agents.retain(|agent| !what_if.unknown.contains(agent));
            let foretold: BTreeSet<_> = what_if.changes.iter().filter(|it| it.thinks).map(|it| it.agent).collect();
            assert_eq!(foretold, agents, "seed {seed}, tick {tick}");
            assert!(
                playback.what_if(&playback.with_edits(&[]).unwrap()).changes.is_empty(),
                "seed {seed}, tick {tick}"
            );
            changes += foretold.len();
            unknown += what_if.unknown.len();
        }
    }
    assert!(changes > 3 && unknown > 0, "{changes} changes, {unknown} unknown");
}

#[test]
fn an_edit_with_an_error_is_refused_with_its_place() {
    let recorder = keep_all();
    recorded(0, &recorder).tick();
    let playback = Playback::new(recorder.recording().unwrap()).unwrap();
    let edit =
        SpecSet::new().text("edit.json", r#"{"actions": {"idle": {"considerations": ["helth"], "do": "work"}}}"#);
    let errors = playback.with_edits(&[edit.load()]).err().unwrap().to_string();
    assert!(errors.contains("edit.json:1:43") && errors.contains("health"), "{errors}");
}
