//! Creatures whose whole brain is a tree with a state machine in it. Its conditions are asked in every tick.

use super::grid::Grid;
use super::host::Host;
use super::world::Game;
use super::{Embedded, Twin};

const SPECS: &str = r#"{
  "brains": {"creature": {"do": {"priority": [
    {"if": "self.health < 0.15", "handler": "act"},
    {"if": "self.ammo * 2 + self.health < 0.8", "then": {"find": {"fetch": "strangers", "range": 6, "nearest": 1}, "handler": "act"}},
    {"states": {
      "graze": {"do": "act", "transitions": [{"to": "drink", "if": "self.ammo > 0.9"}, {"to": "rest", "after": 4}]},
      "drink": {"do": "act", "transitions": [{"to": "graze", "if": "self.ammo < 0.9"}]},
      "rest": {"do": "act", "transitions": [{"to": "graze", "after": 2}]}
    }}
  ]}}}
}"#;

pub(super) struct Creatures;

impl<H: Host> Embedded<H> for Creatures {
    const SPECS: &str = SPECS;
    const KIND: &str = "creature";
    type Twin = ByHand;

    fn new(_: &Game, _: &mut H) -> Self {
        Self
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Nothing,
    Flee,
    Hunt(u32),
    Graze,
    Drink,
    Rest,
}

pub(super) struct ByHand {
    grid: Grid,
    /// What each does, and since when.
    doing: Vec<(Doing, u32)>,
    started: Vec<(u32, Doing)>,
}

impl Twin for ByHand {
    fn new(game: &Game) -> Self {
        Self { grid: Grid::default(), doing: vec![(Doing::Nothing, 0); game.agents], started: Vec::new() }
    }

    fn tick(&mut self, game: &mut Game, tick: usize) -> usize {
        self.grid.fill(game, 0..game.agents, 6.0);
        self.started.clear();
        for (agent, (me, (doing, since))) in (0..).zip(game.units.iter().zip(&mut self.doing)) {
            let is_hungry = me.ammo * 2.0 + me.health < 0.8;
            let prey = || self.grid.nearest(me.at, |_, side| side != me.side as u32);
            let elapsed = tick as u32 - *since;
            let next = match *doing {
                _ if me.health < 0.15 => Doing::Flee,
                _ if is_hungry && let Some((prey, _)) = prey() => Doing::Hunt(prey),
                Doing::Graze if me.ammo > 0.9 => Doing::Drink,
                Doing::Graze if elapsed >= 120 => Doing::Rest,
                Doing::Drink if me.ammo >= 0.9 => Doing::Drink,
                Doing::Rest if elapsed < 60 => Doing::Rest,
                _ => Doing::Graze,
            };
            if next != *doing {
                (*doing, *since) = (next, tick as u32);
                self.started.push((agent, next));
            }
        }
        self.started.len()
    }
}
