//! Soldiers that score five actions twice a second, over the nearest enemies.

use warband::prelude::*;

use super::host::Host;
use super::world::{Game, Unit};
use super::{Embedded, Twin};

pub(super) const SPECS: &str = r#"{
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

pub(super) struct Soldiers;

impl<H: Host> Embedded<H> for Soldiers {
    const SPECS: &str = SPECS;
    const KIND: &str = "soldier";
    type Twin = ByHand;

    fn new(_: &Game, _: &mut H) -> Self {
        Self
    }
}

impl Twin for ByHand {
    fn new(_: &Game) -> Self {
        Self::default()
    }

    fn tick(&mut self, game: &mut Game, tick: usize) -> usize {
        Self::tick(self, game, tick)
    }
}

#[derive(Default)]
pub(super) struct ByHand {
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
