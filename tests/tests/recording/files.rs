//! Files that are cut short, damaged, of another format, or stored by an earlier version.

use std::path::{Path, PathBuf};

use warband::prelude::*;
use warband::recording::{Playback, Recorder, Recording};

use crate::{checksums, keep_all, play, recorded};

#[test]
fn a_file_that_was_never_closed_opens_up_to_its_last_whole_tick() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.wbr");
    let recorder = Recorder::to_file(&path).unwrap();
    let mut game = recorded(0, &recorder);
    let mut live = Vec::new();
    let mut ends = Vec::new();
    for _ in 0..8 {
        live.extend(play(&mut game, 1));
        ends.push(path.metadata().unwrap().len() as usize);
    }
    let bytes = std::fs::read(&path).unwrap();
    for length in (0..=bytes.len()).step_by(7).chain(ends.iter().flat_map(|&end| [end - 1, end])) {
        let whole = ends.iter().filter(|&&end| end <= length).count();
        match Recording::from_bytes(&bytes[..length]) {
            Ok(recording) => assert!(recording.is_cut_short() && recording.ticks().count() == whole),
            Err(error) => assert!(whole == 0 && error.to_string().contains("cut short"), "{error}"),
        }
    }
    let unwritten = [&bytes[..ends[4]], &[0; 5000]].concat();
    assert_eq!(checksums(Recording::from_bytes(&unwritten).unwrap()), live[..5]);
    drop((game, recorder));
    assert!(!Recording::open(&path).unwrap().is_cut_short());
}

#[test]
fn a_change_to_any_byte_is_an_error() {
    let recorder = keep_all();
    play(&mut recorded(0, &recorder), 3);
    let mut bytes = recorder.to_bytes().unwrap();
    for at in 0..bytes.len() {
        bytes[at] ^= 1 << (at % 8);
        let error = Recording::from_bytes(&bytes).unwrap_err().to_string();
        let expected = ["not a Warband recording", "not a Warband recording", "it has format"].get(at / 4);
        assert!(error.contains(expected.unwrap_or(&"it is damaged")), "byte {at}: {error}");
        bytes[at] ^= 1 << (at % 8);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_that_names_the_file() {
    assert!(Recorder::to_file("/dev/full").unwrap_err().to_string().starts_with("cannot write /dev/full"));
}

/// The game of the stored file. It uses little but scoring, whose results are promised to the bit.
fn record_guards(path: &Path) {
    let mut registry = Registry::<Vec<Vec2>>::new();
    registry.positions(|guards| guards);
    registry.attribute("health", |guards, id| guards[id].x / 10.0);
    registry.relation("sees", |guards, from, to| guards[from].y < guards[to].y);
    registry.input("dusk", |_, _| 0.5);
    registry.curve("cube", |x| x * x * x);
    registry.fetcher("others", |_, agent, _, out| out.extend((0..3).map(Entity).filter(|&id| id != agent)));
    registry.handler("stare", |_, tracker, _| {
        tracker.set("last", tracker.elapsed());
        if tracker.elapsed() > 0.3 { Status::Done } else { Status::Running }
    });
    let specs = r#"{"actions": {"watch": {"contexts": "others", "do": "stare",
        "considerations": ["dusk", "sees(target)", {"input": "target.health", "curve": "cube"}]}},
        "brains": {"guard": {"actions": ["watch"]}}}"#;
    let mut engine = Engine::new(Specs::parse(specs, &registry).unwrap(), Config::default());
    engine.record(&Recorder::to_file(path).unwrap()).unwrap();
    (0..2).for_each(|id| engine.spawn(Entity(id), "guard").unwrap());
    for tick in 0..40 {
        if tick == 20 {
            engine.spawn(Entity(2), "guard").and_then(|()| engine.set_name(Entity(2), "Cy")).unwrap();
            engine.mark(Vec2::new(3.0, 4.0), "gate").unwrap();
        }
        let x = tick as f32 * 0.25;
        engine.tick(&vec![Vec2::new(x, 2.0), Vec2::new(2.0, 1.0), Vec2::new(8.0, 0.0)]);
    }
}

fn assert_has_the_guards(path: &Path) {
    let mut playback = Playback::new(Recording::open(path).unwrap()).unwrap();
    playback.seek(20).unwrap();
    let explanation = playback.engine().explain(playback.world(), Entity(2)).unwrap();
    let winner = explanation.contests[0].winner().unwrap();
    assert_eq!((winner.context.target, winner.breakdown.score), (Entity(0), 0.5 * 0.125));
    assert_eq!((playback.name(Entity(2)), &*playback.recording().notes()[0].text), (Some("Cy"), "gate"));
    playback.seek(39).and_then(|()| playback.step()).unwrap();
    assert_eq!(playback.attribute("position", &[Entity(0)]), [Some(Vec2::new(9.75, 2.0).into())]);
}

/// `format-1.wbr` is a copy of the new file. Once a release can have written it, never copy it again: it stands for the
/// recordings that users keep.
#[test]
fn a_stored_file_of_format_1_holds_what_a_new_one_does() {
    let new = Path::new(env!("CARGO_TARGET_TMPDIR")).join("guards.wbr");
    record_guards(&new);
    assert_has_the_guards(&new);
    assert_has_the_guards(&PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/recording/format-1.wbr"));
}
