use bevy_ecs::prelude::*;
use warband_bevy::FlightRecorder;
use warband_bevy::prelude::*;
use warband_bevy::warband::recording::{Playback, Recorder};

use crate::{app_with, failing_step, step, warband};

const SPECS: &str = r#"{"actions": {"eat": {"considerations": ["self.hunger"], "do": "work"}},
                        "brains": {"child": {"actions": ["eat"]}, "adult": {"actions": ["eat"]}}}"#;

#[derive(Component)]
struct Hunger(f32);

fn app() -> bevy_app::App {
    app_with(WarbandPlugin::default().input("hunger", |hunger: &Hunger| hunger.0), SPECS)
}

#[test]
fn a_recording_explains_an_entity_and_follows_its_name() {
    let mut app = app();
    let ann = app.world_mut().spawn((Brain::new("child"), WarbandId(3), Hunger(0.75), Name::new("Ann"))).id();
    step(&mut app);
    let recorder = Recorder::last_seconds(30.0).unwrap();
    app.insert_resource(FlightRecorder(recorder.clone()));
    step(&mut app);
    app.world_mut().entity_mut(ann).insert((Brain::new("adult"), Hunger(0.5)));
    step(&mut app);
    app.world_mut().entity_mut(ann).insert(Name::new("Anne"));
    warband(&mut app).note(3.into(), "she grew up").unwrap();
    step(&mut app);

    let mut playback = Playback::new(recorder.recording().unwrap()).unwrap();
    assert_eq!(playback.recording().notes()[0].text, "she grew up");
    for (tick, name, score) in [(1, "Ann", 0.75), (2, "Ann", 0.5), (3, "Anne", 0.5)] {
        playback.seek(tick).unwrap();
        let explanation = playback.engine().explain(playback.world(), 3.into()).unwrap();
        let ours = (playback.now(), playback.name(3.into()), explanation.contests[0].candidates[0].breakdown.score);
        assert_eq!(ours, (tick, Some(name), score));
    }
}

#[test]
fn a_recorder_that_cannot_record_is_a_fault_once() {
    let mut app = app();
    let recorder = Recorder::last_seconds(1.0).unwrap();
    recorder.stop().unwrap();
    app.insert_resource(FlightRecorder(recorder));
    assert!(failing_step(&mut app).concat().contains("stopped"));
    step(&mut app);
}

#[test]
fn replacing_or_removing_the_resource_ends_its_recording() {
    let mut app = app();
    let [first, second] = [(); 2].map(|()| Recorder::last_seconds(30.0).unwrap());
    for recorder in [&first, &first, &second] {
        app.insert_resource(FlightRecorder(recorder.clone()));
        step(&mut app);
    }
    app.world_mut().remove_resource::<FlightRecorder>();
    step(&mut app);
    assert_eq!([first, second].map(|it| it.recording().unwrap().ticks()), [0..=1, 2..=2]);
    assert!(!warband(&mut app).is_recording());
}
