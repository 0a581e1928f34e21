//! `march/MOVERS/PLACES`: movers all over a map are sent to some places, through the engine.
//!
//! The case times setting out: on our side every tick until all have a route, and on the other finding the routes.
//! `march/MOVERS/PLACES/whole` adds the steering of every later tick, until all have arrived.

use std::hint::black_box;
use std::time::Instant;

use warband::prelude::*;
use warband_core::Random;
use warband_space::{Cell, Grid, Landscape, Surface};

use crate::compare::{Filter, line, on_one_thread};
use crate::routes::PlainGrid;

const SPECS: &str = r#"{
  "actions": {"march": {"considerations": [{"input": "distance(self.position, self.goal) > 1", "latch": true}],
                        "do": {"handler": "move", "args": {"to": "self.goal"}}}},
  "brains": {"mover": {"actions": ["march"], "motion": {"speed": 6}}}
}"#;
/// Cells a tick.
const STEP: f32 = 6.0 / 30.0;
/// A* is timed for this many movers, and that time is scaled to all.
const SAMPLED_MOVERS: usize = 40;

#[derive(Clone)]
struct Army {
    positions: Vec<Vec2>,
    goals: Vec<Vec2>,
}

/// What a march took, in nanoseconds, and how far all its movers walked.
#[derive(Default)]
struct March {
    setting_out: f64,
    whole: f64,
    length: f64,
}

/// Prints the comparisons that `filter` asks for.
pub fn run(filter: &Filter) {
    for (movers, places) in [1_000, 10_000].into_iter().flat_map(|movers| [1, 20, 500].map(|it| (movers, it))) {
        let case = format!("march/{movers}/{places}");
        if filter.wants(&case) {
            let (grid, army) = muster(512, movers, places);
            let ours = on_one_thread(|| through_the_engine(&grid, army.clone()));
            let (against, theirs) = by_hand(grid.foot(), &army, places);
            let each = |nanoseconds: f64| nanoseconds / movers as f64;
            let mut first = line(&case, against, each(ours.setting_out), each(theirs.setting_out));
            first["length"] = ((ours.length / theirs.length * 1e3).round() / 1e3).into();
            println!("{first}\n{}", line(&format!("{case}/whole"), against, each(ours.whole), each(theirs.whole)));
        }
    }
}

/// A square map, and movers of which the first `places` each have a goal of their own.
fn muster(side: u32, movers: usize, places: usize) -> (Grid, Army) {
    let landscape = Landscape { width: side, height: side, obstacles: 0.3, feature_size: 20, ..Landscape::default() };
    let grid = Grid::generate(&landscape).expect("the landscape is valid");
    let spot = |purpose: u64, number: usize| {
        let draw = Random::new(purpose).with(number as u64);
        let point = Vec2::new(draw.unit(), draw.with(0).unit()) * side as f32;
        Cell::at(grid.foot().snap(point).expect("some ground is open")).centre()
    };
    let positions = (0..movers).map(|mover| spot(0, mover)).collect();
    let goals = (0..movers).map(|mover| spot(1, mover % places)).collect();
    (grid, Army { positions, goals })
}

fn through_the_engine(grid: &Grid, mut army: Army) -> March {
    const MAX_TICKS: usize = 20_000;
    let mut registry = Registry::<Army>::new();
    registry.positions(|army| &army.positions);
    registry.column("goal", |army| &army.goals);
    let mut engine = Engine::new(Specs::parse(SPECS, &registry).expect("the specs are sound"), Config::default());
    engine.set_map(grid.clone()).expect("the map is valid");
    let starts = army.positions.clone();
    (0..starts.len() as u64).for_each(|id| engine.spawn(Entity(id), "mover").expect("each mover is new"));
    let has_arrived = |army: &Army, mover: usize| army.positions[mover].distance(army.goals[mover]) <= 1.0;
    let mut march = March::default();
    let mut waiting: Vec<_> = (0..starts.len()).collect();
    for _ in 0..MAX_TICKS {
        let (report, time) = timed(|| engine.tick(&army));
        march.whole += time;
        march.setting_out += if waiting.is_empty() { 0.0 } else { time };
        for steer in report.steering() {
            let position = &mut army.positions[steer.agent.index()];
            let next = engine.step(steer, *position);
            march.length += f64::from(std::mem::replace(position, next).distance(next));
        }
        waiting.retain(|&mover| army.positions[mover] == starts[mover] && !has_arrived(&army, mover));
        if (0..starts.len()).all(|mover| has_arrived(&army, mover)) {
            return march;
        }
    }
    panic!("some movers never arrive");
}

/// The name of the faster baseline, and its march. Both give a shortest route over cells, and follow it alike.
fn by_hand(surface: &Surface, army: &Army, places: usize) -> (&'static str, March) {
    let plain = PlainGrid::new(surface);
    let (fields, flooding) = timed(|| army.goals[..places].iter().map(|&it| plain.flow_field(Cell::at(it))).collect());
    let sample = army.positions.iter().zip(&army.goals).take(SAMPLED_MOVERS);
    let (_, searching) =
        timed(|| black_box(sample.map(|(&a, &b)| plain.cost((Cell::at(a), Cell::at(b)))).sum::<f64>()));
    let searching = searching * army.positions.len() as f64 / SAMPLED_MOVERS as f64;
    let fields: Vec<_> = fields;
    let (steering, length) = follow(&plain, &fields, army);
    let (against, setting_out) =
        if flooding < searching { ("flow-fields", flooding) } else { ("plain-astar", searching) };
    (against, March { setting_out, whole: setting_out + steering, length })
}

/// Steers each mover towards the next cell of its field until it arrives. Gives the time, and the length of all walks.
fn follow(plain: &PlainGrid, fields: &[Vec<u8>], army: &Army) -> (f64, f64) {
    let field = |mover: usize| &fields[mover % fields.len()][..];
    let mut movers: Vec<_> = (0..army.goals.len()).map(|it| (army.positions[it], army.goals[it], field(it))).collect();
    let mut steps = Vec::new();
    let (mut time, mut length) = (0.0, 0.0);
    while !movers.is_empty() {
        let step = |&(at, _, field): &(Vec2, _, _)| (plain.next(field, Cell::at(at)).centre() - at).normalized() * STEP;
        time += timed(|| steps.extend(movers.iter().map(step))).1;
        length += f64::from(STEP) * movers.len() as f64;
        movers.iter_mut().zip(steps.drain(..)).for_each(|((at, ..), step)| *at += step);
        movers.retain(|&(at, goal, _)| at.distance(goal) > 1.0);
    }
    (time, length)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_nanos() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_arrive_by_routes_at_most_a_twentieth_longer_than_a_flow_field_gives() {
        let (grid, army) = muster(96, 60, 5);
        let ratio = through_the_engine(&grid, army.clone()).length / by_hand(grid.foot(), &army, 5).1.length;
        assert!((0.9..1.05).contains(&ratio), "{ratio}");
    }
}
