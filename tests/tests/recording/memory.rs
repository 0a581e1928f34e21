//! A recorder that keeps the last seconds, and what a game adds to a recording.

use warband::recording::{Playback, Recorder, Recording};
use warband::{Config, Engine, Entity, Specs, Vec2};
use warband_tests::skirmish::{Skirmish, registry};

use crate::{checksums, keep_all, play, recorded};

#[test]
fn it_keeps_the_last_seconds_and_little_more() {
    let recorder = Recorder::last_seconds(2.0).unwrap();
    let mut game = recorded(2, &recorder);
    let mut live = play(&mut game, 60);
    for _ in 0..12 {
        live.extend(play(&mut game, 17));
        let recording = Recording::from_bytes(&recorder.to_bytes().unwrap()).unwrap();
        let (first, last) = recording.ticks().into_inner();
        assert!(last as usize == live.len() - 1 && (60..=90).contains(&(last + 1 - first)), "{first} to {last}");
        for (tick, played) in (first as usize..).zip(checksums(recording)) {
            assert_eq!(played, live[tick], "tick {tick}");
        }
    }
}

#[test]
fn it_stays_within_its_bytes() {
    const BYTES: usize = 100_000;
    let recorder = Recorder::last_seconds_within(1000.0, BYTES).unwrap();
    let mut game = recorded(3, &recorder);
    for _ in 0..60 {
        play(&mut game, 10);
        assert!(recorder.to_bytes().unwrap().len() <= BYTES);
    }
    let (first, last) = recorder.recording().unwrap().ticks().into_inner();
    assert!(first > 0 && last == 599 && last - first > 20, "{first} to {last}");
}

#[test]
fn names_outlast_the_ticks_that_gave_them_and_end_with_their_entities() {
    let recorder = Recorder::last_seconds(1.0).unwrap();
    let mut game = recorded(0, &recorder);
    let [sentry, bed] = [Entity(2), Entity(3)];
    game.engine.set_name(sentry, "Ann").and_then(|()| game.engine.set_name(bed, "cot")).unwrap();
    game.engine.note(sentry, "too old to be kept").unwrap();
    play(&mut game, 100);
    game.engine.despawn(bed).unwrap();
    game.engine.mark(Vec2::new(1.0, 2.0), "here").unwrap();
    play(&mut game, 1);
    game.engine.note(sentry, "the player pressed F8").unwrap();

    let mut playback = Playback::new(recorder.recording().unwrap()).unwrap();
    assert_eq!([sentry, bed].map(|it| playback.name(it)), [Some("Ann"), Some("cot")]);
    playback.seek(100).unwrap();
    assert_eq!([sentry, bed].map(|it| playback.name(it)), [Some("Ann"), None]);
    let notes: Vec<_> =
        playback.recording().notes().iter().map(|it| (it.tick, it.about, it.place, &*it.text)).collect();
    assert_eq!(
        notes,
        [(100, None, Some(Vec2::new(1.0, 2.0)), "here"), (101, Some(sentry), None, "the player pressed F8")]
    );
}

#[test]
fn recorders_come_and_go_while_others_record() {
    let (first, second) = (keep_all(), keep_all());
    let mut game = recorded(4, &first);
    let mut live = play(&mut game, 10);
    game.engine.record(&second).unwrap();
    live.extend(play(&mut game, 10));
    first.stop().unwrap();
    live.extend(play(&mut game, 10));
    assert!(game.engine.is_recording() && !game.engine.clone().is_recording());
    assert_eq!(checksums(first.recording().unwrap()), live[..20]);
    assert_eq!(checksums(second.recording().unwrap()), live[10..]);
    Skirmish::new(5).engine.record(&second).unwrap();
    assert!(!game.engine.is_recording());
}

#[test]
fn misuse_is_refused() {
    let refusal = |result: Result<(), warband::Error>| result.unwrap_err().to_string();
    let recorder = keep_all();
    let mut game = recorded(0, &recorder);
    assert!(refusal(recorder.recording().map(drop)).contains("no tick"));
    assert!(refusal(Recorder::last_seconds(f32::NAN).map(drop)).contains("seconds"));
    assert!(refusal(game.engine.note(Entity::NONE, &"x".repeat(4097))).contains("4096 bytes"));
    assert!(refusal(game.engine.mark(Vec2::MISSING, "")).contains("finite"));
    recorder.stop().unwrap();
    assert!(refusal(game.engine.record(&recorder)).contains("stopped"));
    let mut built = Engine::new(Specs::new(Default::default(), &registry()).unwrap(), Config::default());
    assert!(refusal(built.record(&keep_all())).contains("built in Rust"));
}
