//! A recording that is damaged behind right checksums is refused, or else plays without a panic.

use warband::recording::{Playback, Recorder, Recording};
use warband::{Entity, Error};
use warband_tests::skirmish::Skirmish;
use xxhash_rust::xxh3::xxh3_64;

use crate::fuzz::{Dice, check};
use crate::fuzz_snapshots::damage;
use crate::{advance, every_part};

const HEADER: usize = 12;

/// A record's kind and tick, and its body.
type Record = (Vec<u8>, Vec<u8>);

fn split(file: &[u8]) -> Vec<Record> {
    let mut rest = &file[HEADER..];
    let next = || {
        let frame = rest.split_off(..21)?;
        let body = rest.split_off(..u32::from_le_bytes(frame[5..9].try_into().unwrap()) as usize)?;
        Some((frame[..5].to_vec(), body.to_vec()))
    };
    std::iter::from_fn(next).collect()
}

fn join(header: &[u8], records: &[Record]) -> Vec<u8> {
    let framed = records.iter().flat_map(|(start, body)| {
        let frame = [start, &(body.len() as u32).to_le_bytes()[..], &xxh3_64(body).to_le_bytes()].concat();
        [&frame, &(xxh3_64(&frame) as u32).to_le_bytes()[..], body].concat()
    });
    header.iter().copied().chain(framed).collect()
}

fn recordings() -> [Vec<u8>; 2] {
    let recorders = [(); 2].map(|()| Recorder::last_seconds(10.0).unwrap());
    let mut game = Skirmish::new(1);
    game.engine.record(&recorders[0]).unwrap();
    for call in 0..Skirmish::CALLS {
        game.call(call);
        if call % 8 == 7 {
            game.engine.set_name(Entity(0), "Ann").and_then(|()| game.engine.note(Entity(0), "hello")).unwrap();
            game.prepare();
            game.tick();
        }
    }
    let mut simulation = warband_sim::Simulation::new(&every_part()).unwrap();
    advance(&mut simulation, 30);
    simulation.engine_mut().0.record(&recorders[1]).unwrap();
    advance(&mut simulation, 4);
    recorders.map(|recorder| recorder.to_bytes().unwrap())
}

/// Uses a recording in every way that the viewer does.
fn exercise(file: &[u8], dice: &mut Dice) -> Result<(), Error> {
    let recording = Recording::from_bytes(file)?;
    let mut playback = Playback::new(recording.clone())?;
    while playback.now() < *recording.ticks().end() {
        let entities: Vec<_> = playback.engine().entities().collect();
        playback.world().attributes().for_each(|name| drop(playback.attribute(name, &entities)));
        let agent = entities.get(dice.below(entities.len())).copied().unwrap_or_default();
        drop(playback.engine().explain(playback.world(), agent).map(|it| it.to_string()));
        playback.step()?;
    }
    drop(playback.with_edits(&[]).map(|edited| playback.what_if(&edited)));
    playback.step().map(drop)
}

fn check_recordings(seeds: u64) {
    let files = recordings();
    check(seeds, |dice| {
        let file = &files[usize::from(dice.below(4) == 0)];
        let mut records = split(file);
        let [at, other] = [(); 2].map(|()| dice.below(records.len()));
        match dice.below(16) {
            0 => drop(records.remove(at)),
            1 => records.insert(at, records[other].clone()),
            2 => records[at].1 = records[other].1.clone(),
            3 => records[at].0[dice.below(5)] = *dice.pick(&[0, 1, 2, 3, 4, 5, 255]),
            _ => (0..=dice.below(2)).for_each(|_| damage(&mut records[at].1, dice)),
        }
        exercise(&join(&file[..HEADER], &records), dice).is_ok()
    });
}

#[test]
fn damaged_recordings_are_refused_or_play() {
    check_recordings(120);
}

#[test]
#[ignore = "slow suite"]
fn many_damaged_recordings_are_refused_or_play() {
    check_recordings(10_000);
}
