//! Recordings: that they replay what the engine did, and survive what happens to files and memory.

mod equality;
mod files;
mod memory;
mod unknown;
mod what_if;

use warband::recording::{Playback, Recorder, Recording};
use warband_tests::skirmish::Skirmish;

/// Each part's, so that a mismatch names its part.
type Checksums = Vec<(&'static str, u64)>;

/// Plays on, and gives the engine's checksum as each tick began.
fn play(game: &mut Skirmish, ticks: u32) -> Vec<Checksums> {
    let tick = |_| {
        game.prepare();
        let checksum = game.engine.checksums().collect();
        game.tick();
        checksum
    };
    (0..ticks).map(tick).collect()
}

/// A game that is being recorded.
fn recorded(seed: u64, recorder: &Recorder) -> Skirmish {
    let mut game = Skirmish::new(seed);
    game.engine.record(recorder).unwrap();
    game
}

/// The checksum at each tick of a recording.
fn checksums(recording: Recording) -> Vec<Checksums> {
    let ticks = recording.ticks();
    let mut playback = Playback::new(recording).unwrap();
    let checksum = |tick| {
        playback.seek(tick).unwrap();
        playback.engine().checksums().collect()
    };
    ticks.map(checksum).collect()
}

fn keep_all() -> Recorder {
    Recorder::last_seconds(1e6).unwrap()
}
