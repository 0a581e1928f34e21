//! Squads march over a generated map while buildings rise, and the time of each part of a tick is printed.
//!
//! `cargo run --release -p warband-space --example march -- [AGENTS]`

use std::error::Error;
use std::time::Instant;

use warband_core::{Entity, Random, Vec2};
use warband_space::{
    Area, Body, Class, Grid, InfluenceMap, Landscape, Limits, Navigator, Neighbours, Requests, Separation, Spread,
    Terrain, Trip, Way,
};

const TICKS: u64 = 300;
const SQUAD: u64 = 25;
/// The ticks in which every agent looks for targets and stamps its influence once.
const PERIOD: usize = 15;

struct Marcher {
    body: Body,
    goal: Vec2,
    trip: Trip,
    wish: Vec2,
}

/// The milliseconds that each part took on each tick.
#[derive(Default)]
struct MarchTimings(std::collections::BTreeMap<&'static str, Vec<f64>>);

impl MarchTimings {
    fn time<T>(&mut self, part: &'static str, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.0.entry(part).or_default().push(started.elapsed().as_secs_f64() * 1e3);
        result
    }

    fn print(self) {
        for (part, mut times) in self.0 {
            times.sort_by(f64::total_cmp);
            let [median, p99, worst] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
            println!("{part:>16}: median {median:7.3} ms, p99 {p99:7.3} ms, worst {worst:7.3} ms");
        }
    }
}

fn spot(grid: &Grid, key: Random) -> Vec2 {
    Vec2::new(key.unit(), key.with(0).unit()) * grid.width() as f32
}

/// One squad in five runs short errands. The others each go to a place of their own, anywhere on the map.
fn recruit(grid: &Grid, id: u64) -> Option<Marcher> {
    let squad = Random::new(1).with(id / SQUAD);
    let own = Random::new(2).with(id);
    let around = |centre: Vec2, key: Random, reach| {
        centre + Vec2::from_angle(key.between(0.0, 6.3)) * key.with(0).between(0.0, reach)
    };
    let start = grid.foot().snap(around(spot(grid, squad), own, 5.0))?;
    let goal = if squad.with(2).below(5) == 0 { around(start, own.with(1), 40.0) } else { spot(grid, squad.with(1)) };
    Some(Marcher { body: Body::at(start), goal: grid.foot().snap(goal)?, trip: Trip::default(), wish: Vec2::ZERO })
}

fn main() -> Result<(), Box<dyn Error>> {
    let count: u64 = std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?;
    let side = count.saturating_mul(42).isqrt().clamp(32, 4096) as u32;
    let mut timings = MarchTimings::default();
    let landscape = Landscape { width: side, height: side, ..Landscape::default() };
    let mut grid = timings.time("generate", || Grid::generate(&landscape))?;
    let mut agents: Vec<Marcher> = (0..count).filter_map(|id| recruit(&grid, id)).collect();
    let mut navigator = Navigator::default();
    let mut requests = Requests::default();
    let mut index = Neighbours::new();
    let mut near = Vec::new();
    let mut busy_ticks = 0;
    let mut influence = InfluenceMap::new(grid.foot(), 8, PERIOD as u32);
    let presence = influence.add_layer("presence", Spread::default());

    for tick in 0..TICKS {
        timings.time("build a house", || grid.set(Area::around(spot(&grid, Random::new(tick)), 3, 3), Terrain::Wall));
        timings.time("index", || index.rebuild((0..).zip(&agents).map(|(id, it)| (Entity(id), it.body.position, 1))));
        timings.time("ask the way", || {
            for Marcher { body, goal, trip, wish } in &mut agents {
                let way = trip.way(&navigator, &grid, Class::FOOT, body.position, *goal, &mut requests);
                *wish = if let Way::Go { direction, .. } = way { direction } else { Vec2::ZERO };
            }
        });
        timings.time("separate", || {
            for (id, Marcher { body, wish, .. }) in (0..).zip(&mut agents) {
                *wish = Separation::default().steer_among(Entity(id), body.position, *wish, &index, 1);
            }
        });
        timings.time("find targets", || {
            let due = agents.iter().skip(tick as usize % PERIOD).step_by(PERIOD);
            due.for_each(|it| index.nearest(it.body.position, 12.0, 8, 1, |_| true, &mut near));
        });
        timings.time("move", || {
            agents
                .iter_mut()
                .for_each(|it| it.body.advance(it.wish, &Limits::default(), Some(grid.foot()), 1.0 / 30.0));
        });
        timings.time("find routes", || navigator.update(&grid, [&mut requests]));
        timings.time("influence", || {
            let due = agents.iter().skip(tick as usize % PERIOD).step_by(PERIOD);
            due.for_each(|it| influence.stamp(presence, it.body.position, 1.0));
            influence.update(grid.foot());
        });
        busy_ticks += u32::from(navigator.waiting() > 0);
    }
    timings.time("clone navigator", || navigator.clone());
    println!(
        "{count} agents on {side} by {side}: {} steps of route, a queue on {busy_ticks} of {TICKS} ticks",
        navigator.steps()
    );
    timings.print();
    Ok(())
}
