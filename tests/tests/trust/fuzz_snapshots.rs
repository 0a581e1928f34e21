//! A snapshot that is damaged behind a right checksum is refused, or else runs on without a panic.

use warband_sim::{Save, Simulation};

use crate::fuzz::{Dice, check};
use crate::{advance, every_part};
use warband_tests::sections::{join, seal, split};

const NUMBERS: [f32; 8] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 0.0, -1.0, 1e-40];
const WHOLE_NUMBERS: [u64; 8] = [0, 1, 255, 65_535, i32::MAX as u64, u32::MAX as u64 - 1, u32::MAX as u64, u64::MAX];

/// Most changes keep what follows them in place, so that it still decodes.
pub(crate) fn damage(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let Some(last) = bytes.len().checked_sub(1) else { return bytes.push(1) };
    let at = dice.below(last + 1);
    let varint = at..=(at..last).find(|&end| bytes[end] < 0x80).unwrap_or(last);
    let looks_like_a_float = (at + 3..=last).find(|&end| (0x3D..0x43).contains(&(bytes[end] & 0x7F)));
    match (dice.below(8), looks_like_a_float) {
        (0 | 1, Some(end)) => bytes[end - 3..=end].copy_from_slice(&dice.pick(&NUMBERS).to_le_bytes()),
        (2 | 3, _) => drop(bytes.splice(varint, postcard::to_stdvec(dice.pick(&WHOLE_NUMBERS)).unwrap())),
        (4 | 5, _) => bytes[at] = dice.below(32) as u8,
        (6, _) => bytes[at] = bytes[at].wrapping_add(*dice.pick(&[1, 255])),
        _ => bytes[at] ^= 1 << dice.below(8),
    }
}

fn moments() -> Vec<Simulation> {
    let mut simulation = Simulation::new(&every_part()).unwrap();
    [1, 6, 30, 41, 72].map(|ticks| (advance(&mut simulation, ticks), simulation.clone()).1).into()
}

/// Uses an engine in every way that reads restored state.
fn exercise(mut simulation: Simulation, ticks: u32, dice: &mut Dice) {
    let (engine, world) = simulation.engine_mut();
    let entities: Vec<_> = engine.entities().collect();
    for &entity in entities.iter().skip(dice.below(8)).step_by(8) {
        drop((engine.inspect(world, entity), engine.explain(world, entity), engine.active(entity)));
        drop(engine.route(entity, world.position(entity)));
    }
    // An event may find that the engine no longer knows the world's entities.
    (0..ticks).for_each(|_| drop(simulation.step()));
    let (engine, world) = simulation.engine_mut();
    drop(engine.clone().restore(&engine.save()));
    entities.iter().for_each(|&entity| drop(engine.despawn(entity)));
    engine.tick(world);
}

fn check_snapshots(seeds: u64, ticks: u32) {
    let moments = moments();
    let snapshots: Vec<_> = moments.iter().map(|moment| split(&moment.engine().save())).collect();
    check(seeds, |dice| {
        let moment = dice.below(moments.len());
        let (mut simulation, mut sections) = (moments[moment].clone(), snapshots[moment].clone());
        let part = if dice.below(4) == 0 { 3 } else { dice.below(sections.len()) };
        match dice.below(16) {
            0 => drop(sections.remove(part)),
            1 | 2 => sections[part] = dice.pick(&snapshots)[part].clone(),
            _ => (0..=dice.below(2)).for_each(|_| damage(&mut sections[part].2, dice)),
        }
        simulation.engine_mut().0.restore(&join(&sections)).map(|()| exercise(simulation, ticks, dice)).is_ok()
    });
}

fn check_saves(seeds: u64, ticks: u32) {
    const MAGIC: &[u8] = b"WARBAND RUN\n";
    let moments = moments();
    check(seeds, |dice| {
        let moment = dice.pick(&moments);
        let saved = moment.save();
        let (game, engine) =
            saved[MAGIC.len() + 12..].split_at(saved.len() - MAGIC.len() - 12 - moment.engine().save().len());
        let mut game = game.to_vec();
        damage(&mut game, dice);
        let save = Save::open(&seal(MAGIC, &[&game, engine].concat()));
        let resumed = save.and_then(|save| Simulation::resume(moment.scenario(), save));
        resumed.map(|simulation| (simulation.verdicts(), exercise(simulation, ticks, dice))).is_ok()
    });
}

#[test]
fn damaged_snapshots_are_refused_or_run_on() {
    check_snapshots(200, 6);
}

#[test]
#[ignore = "slow suite"]
fn many_damaged_snapshots_are_refused_or_run_on() {
    check_snapshots(40_000, 35);
}

#[test]
fn damaged_saves_of_the_game_are_refused_or_run_on() {
    check_saves(60, 6);
}

#[test]
#[ignore = "slow suite"]
fn many_damaged_saves_of_the_game_are_refused_or_run_on() {
    check_saves(8000, 35);
}
