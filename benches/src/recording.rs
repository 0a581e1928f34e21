//! The `recording/*` cases: ticks while recording, keyframes included, beside the same ticks without.

use std::path::Path;
use std::time::Instant;

use warband::recording::Recorder;

use crate::compare::{Filter, line};
use crate::embedded;
use crate::tick::border_war;

const WARM_UP_TICKS: usize = 150;
/// Twenty seconds, which hold two keyframes.
const TICKS: usize = 600;
const TICKS_A_MINUTE: u64 = 1800;
/// Each side is run this many times, and a tick's time is the least that it took.
const ROUNDS: usize = 3;

/// Plays a game, recorded after the warm-up if there is a recorder. Gives the nanoseconds of each tick from then on.
type Play = fn(agents: u32, recorder: Option<&Recorder>) -> Vec<f64>;

/// Runs the `recording/GAME/DESTINATION/AGENTS` cases, on one thread. Times are per agent and tick.
pub fn run(filter: &Filter) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    for (game, play) in [("embedded", play_embedded as Play), ("border-war", play_border_war)] {
        for (destination, agents) in [("memory", 1_000), ("memory", 10_000), ("file", 1_000), ("file", 10_000)] {
            let case = format!("recording/{game}/{destination}/{agents}");
            if filter.wants(&case) {
                let folder = tempfile::tempdir().expect("a folder can be made");
                let file = (destination == "file").then(|| folder.path().join("game.wbr"));
                pool.install(|| compare(&case, play, agents, file.as_deref()));
            }
        }
    }
}

fn compare(case: &str, play: Play, agents: u32, file: Option<&Path>) {
    let mut least = [[f64::INFINITY; TICKS]; 2];
    let mut bytes = 0;
    for _ in 0..ROUNDS {
        let recorder = file.map_or_else(|| Recorder::last_seconds(30.0), Recorder::to_file).expect("it can be made");
        for (least, recorder) in least.iter_mut().zip([Some(&recorder), None]) {
            least.iter_mut().zip(play(agents, recorder)).for_each(|(least, time)| *least = least.min(time));
        }
        recorder.stop().expect("all was recorded");
        bytes = match file {
            Some(file) => file.metadata().expect("it was written").len(),
            None => recorder.to_bytes().expect("it has ticks").len() as u64,
        };
    }
    let [with, without] = least.map(|times| times.iter().sum::<f64>() / TICKS as f64 / f64::from(agents));
    let mut line = line(case, "not-recording", with, without);
    line["bytes_a_minute"] = (bytes * TICKS_A_MINUTE / TICKS as u64).into();
    println!("{line}");
}

fn play_embedded(agents: u32, recorder: Option<&Recorder>) -> Vec<f64> {
    let (mut game, mut engine) = embedded::soldiers(agents as usize);
    let tick = |tick| {
        if let (WARM_UP_TICKS, Some(recorder)) = (tick, recorder) {
            engine.record(recorder).expect("it records");
        }
        game.step();
        timed(|| drop(engine.tick(&game)))
    };
    (0..WARM_UP_TICKS + TICKS).map(tick).collect::<Vec<_>>().split_off(WARM_UP_TICKS)
}

/// The game's calls between ticks are recorded too, so the whole step is timed.
fn play_border_war(agents: u32, recorder: Option<&Recorder>) -> Vec<f64> {
    let mut simulation = border_war(agents);
    (0..WARM_UP_TICKS).for_each(|_| drop(simulation.step().expect("it runs")));
    recorder.into_iter().for_each(|recorder| simulation.record(recorder).expect("it records"));
    (0..TICKS).map(|_| timed(|| drop(simulation.step().expect("it runs")))).collect()
}

fn timed(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_nanos() as f64
}
