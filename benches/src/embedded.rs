//! The `embedded/*` cases: a whole tick as a game would embed it, beside the same AI written by hand over a uniform grid.
//!
//! The game keeps its units as records, registers closures and uses the stock fetchers. Each agent thinks twice a
//! second. Both AIs watch one world, which ignores their decisions.

use std::time::Instant;

use warband::prelude::*;

use crate::compare::{Filter, line, median};

const SPECS: &str = r#"{
  "actions": {
    "flee": {"priority": 16, "contexts": {"fetch": "strangers", "range": 6, "nearest": 1}, "timeout": 1000,
             "considerations": ["self.health < 0.25", {"input": "distance(target)", "hi_mark": 12, "curve": "antilinear"}], "do": "act"},
    "shoot": {"priority": 8, "contexts": {"fetch": "strangers", "range": 6, "nearest": 4}, "timeout": 1000,
              "considerations": ["self.ammo > 0.1", {"input": "distance(target)", "hi_mark": 6, "curve": "antilinear"},
                                 {"input": "target.health", "curve": {"linear": {"from": 1, "to": 0.5}}}], "do": "act"},
    "reload": {"priority": 4, "considerations": [{"input": "self.ammo", "curve": "antilinear"}], "timeout": 1000, "do": "act"},
    "rest": {"priority": 2, "considerations": [{"input": "self.health", "curve": "antilinear"}], "timeout": 1000, "do": "act"},
    "idle": {"priority": 1, "timeout": 1000, "do": "act"}
  },
  "brains": {"soldier": {"actions": ["flee", "shoot", "reload", "rest", "idle"]}}
}"#;

const TICKS: usize = 360;
/// The first ticks are not timed, since buffers are still growing in them.
const WARM_UP_TICKS: usize = 60;

struct Unit {
    at: Vec2,
    heading: Vec2,
    health: f32,
    ammo: f32,
    side: u64,
    /// Spreads the units out in memory, as the other fields of a real game would.
    _rest_of_the_game: [u64; 8],
}

pub(crate) struct Game {
    units: Vec<Unit>,
    size: f32,
}

/// A number from 0 up to 1, from a linear congruential generator.
fn random(state: &mut u64) -> f32 {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*state >> 40) as f32 / (1 << 24) as f32
}

impl Game {
    pub(crate) fn new(count: usize) -> Self {
        let (size, mut s) = ((count as f32).sqrt() * 4.0, 7);
        let unit = |i| Unit {
            at: Vec2::new(random(&mut s) * size, random(&mut s) * size),
            heading: Vec2::new(random(&mut s) - 0.5, random(&mut s) - 0.5),
            health: random(&mut s),
            ammo: random(&mut s),
            side: i as u64 % 2,
            _rest_of_the_game: [0; 8],
        };
        Self { units: (0..count).map(unit).collect(), size }
    }

    pub(crate) fn step(&mut self) {
        for u in &mut self.units {
            u.at = Vec2::new(
                (u.at.x + u.heading.x * 0.1).rem_euclid(self.size),
                (u.at.y + u.heading.y * 0.1).rem_euclid(self.size),
            );
            (u.health, u.ammo) = ((u.health + 0.001).fract(), (u.ammo + 0.0017).fract());
        }
    }
}

/// The AI of `SPECS`, written by hand. Actions are numbered in the order in which the brain lists them.
#[derive(Default)]
struct ByHand {
    /// Where each cell of the grid begins in `entries`.
    starts: Vec<u32>,
    /// The position, index and side of each unit, sorted by cell.
    entries: Vec<(Vec2, u32, u32)>,
    /// Each unit's action and target.
    running: Vec<(u8, u32)>,
    /// The unit, action and target of each start in this tick.
    started: Vec<(u32, u8, u32)>,
}

#[expect(clippy::disallowed_methods, reason = "the baseline uses the standard maths, as hand-written AI would")]
impl ByHand {
    fn score(game: &Game, me: &Unit, (action, target): (u8, u32)) -> f32 {
        let other = &game.units[target as usize];
        match action {
            0 if me.health < 0.25 => 16.0 * (1.0 - me.at.distance(other.at) / 12.0).max(0.0),
            1 if me.ammo > 0.1 => 8.0 * (1.0 - me.at.distance(other.at) / 6.0).max(0.0) * (1.0 - 0.5 * other.health),
            2 => 4.0 * (1.0 - me.ammo),
            3 => 2.0 * (1.0 - me.health),
            4 => 1.0,
            _ => 0.0,
        }
    }

    /// Rebuilds the grid, and decides for the fifteenth of the units that are due. Gives the number of actions started.
    fn tick(&mut self, game: &Game, tick: usize) -> usize {
        let width = (game.size / 6.0) as usize + 1;
        let cell = |at: Vec2| (at.y / 6.0) as usize * width + (at.x / 6.0) as usize;
        self.starts.clear();
        self.starts.resize(width * width + 2, 0);
        self.entries.resize(game.units.len(), (Vec2::new(0.0, 0.0), 0, 0));
        self.running.resize(game.units.len(), (9, 0));
        game.units.iter().for_each(|u| self.starts[cell(u.at) + 2] += 1);
        (1..self.starts.len()).for_each(|i| self.starts[i] += self.starts[i - 1]);
        for (i, u) in game.units.iter().enumerate() {
            let next = &mut self.starts[cell(u.at) + 1];
            self.entries[*next as usize] = (u.at, i as u32, u.side as u32);
            *next += 1;
        }
        self.started.clear();
        let mut near = Vec::new();
        for i in (tick % 15..game.units.len()).step_by(15) {
            let me = &game.units[i];
            let (x, y) = (cell(me.at) % width, cell(me.at) / width);
            near.clear();
            for row in y.saturating_sub(1)..=(y + 1).min(width - 1) {
                let cells =
                    self.starts[row * width + x.saturating_sub(1)]..self.starts[row * width + (x + 2).min(width)];
                for &(at, id, side) in &self.entries[cells.start as usize..cells.end as usize] {
                    let squared = (at.x - me.at.x).powi(2) + (at.y - me.at.y).powi(2);
                    if side != me.side as u32 && squared <= 36.0 {
                        near.push((squared.to_bits(), id));
                    }
                }
            }
            near.sort_unstable();
            let targeted = near.iter().take(1).map(|n| (0, n.1)).chain(near.iter().take(4).map(|n| (1, n.1)));
            let mut best = (Self::score(game, me, self.running[i]) * 1.25, self.running[i]);
            for option in targeted.chain([(2, 0), (3, 0), (4, 0)]) {
                let score = Self::score(game, me, option);
                if score > best.0 {
                    best = (score, option);
                }
            }
            if best.1 != self.running[i] {
                self.running[i] = best.1;
                self.started.push((i as u32, best.1.0, best.1.1));
            }
        }
        self.started.len()
    }
}

/// The time of each of one AI's ticks, and how many actions it started in all of them.
#[derive(Default)]
struct Timings {
    nanoseconds: Vec<f64>,
    starts: usize,
}

impl Timings {
    /// Runs `work`, which gives the number of actions that it started, and records it unless it is part of the warm-up.
    fn measure(&mut self, tick: usize, work: impl FnOnce() -> usize) {
        let began = Instant::now();
        let starts = work();
        let elapsed = began.elapsed();
        if tick >= WARM_UP_TICKS {
            self.nanoseconds.push(elapsed.as_nanos() as f64);
            self.starts += starts;
        }
    }
}

pub(crate) fn engine(agents: usize) -> Engine<Game, ()> {
    let mut registry = Registry::<Game, ()>::new();
    registry.attribute("position", |game, id| game.units[id].at);
    registry.attribute("health", |game, id| game.units[id].health);
    registry.attribute("ammo", |game, id| game.units[id].ammo);
    registry.attribute("side", |game, id| Entity(game.units[id].side));
    registry.declare_handler("act");
    let mut engine = Engine::new(Specs::parse(SPECS, &registry).expect("the specs are sound"), Config::default());
    (0..agents as u64).for_each(|id| engine.spawn(Entity(id), "soldier").expect("each agent is new"));
    engine
}

/// The median nanoseconds per agent and tick of Warband, and of the hand-written AI.
fn measure(agents: usize) -> [f64; 2] {
    let mut game = Game::new(agents);
    let mut engine = engine(agents);
    let mut by_hand = ByHand::default();
    let (mut ours, mut theirs) = (Timings::default(), Timings::default());
    for tick in 0..TICKS {
        // The world is stepped before each side, so that neither finds more of it in the cache than the other.
        game.step();
        ours.measure(tick, || engine.tick(&game).commands().filter(|it| matches!(it, Command::Start(_))).count());
        game.step();
        theirs.measure(tick, || by_hand.tick(&game, tick));
    }
    // The two see the world one step apart, so their decisions are alike and not equal.
    let starts = [ours.starts, theirs.starts];
    assert!(ours.starts.abs_diff(theirs.starts) * 8 < theirs.starts, "the two started {starts:?} actions");
    [ours, theirs].map(|timings| median(timings.nanoseconds) / agents as f64)
}

/// Prints the comparisons that were asked for, each measured on one thread.
pub fn run(filter: &Filter) {
    for agents in [100, 1_000, 10_000, 100_000] {
        let case = format!("embedded/{agents}");
        if filter.wants(&case) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
            let [ours_ns, theirs_ns] = pool.install(|| measure(agents));
            println!("{}", line(&case, "hand-written", ours_ns, theirs_ns));
        }
    }
}
