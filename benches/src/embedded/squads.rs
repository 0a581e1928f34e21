//! Squads of ten that a player orders about every five seconds. Each member heads for its place in a line, and stops to
//! shoot at an enemy that comes close.

use warband::prelude::*;

use super::grid::Grid;
use super::host::Host;
use super::world::Game;
use super::{Embedded, THINK, Twin};

const SPECS: &str = r#"{
  "orders": {
    "advance": {"actions": ["send_members"], "done": false},
    "go": {"actions": ["walk"], "done": false, "context": {"place": "formation('line', rank, owner.size, place, place - owner.position)"}}
  },
  "actions": {
    "send_members": {"timeout": 1000, "do": {"handler": "order", "args": {"order": "go"}}},
    "walk": {"timeout": 1000, "do": "act"},
    "shoot": {"priority": 8, "contexts": {"fetch": "strangers", "range": 3, "nearest": 1}, "timeout": 1000,
              "considerations": ["self.ammo > 0.3", "distance(target) < 3"], "do": "act"}
  },
  "brains": {"rifleman": {"actions": ["shoot"]}, "section": {"command": {}}}
}"#;

const SQUAD: usize = 10;
/// Ticks between two orders to one squad.
const ORDER_EVERY: usize = 150;

/// The squads that the player orders in a tick, each with its place.
fn orders(game: &Game, tick: usize) -> impl Iterator<Item = (usize, Vec2)> + use<> {
    let size = game.size;
    (tick % ORDER_EVERY..game.agents / SQUAD).step_by(ORDER_EVERY).map(move |squad| {
        let draw = warband::Random::new(tick as u64).with(squad as u64);
        (squad, Vec2::new(draw.between(0.0, size), draw.with(1).between(0.0, size)))
    })
}

pub(super) struct Squads(Vec<Entity>);

impl<H: Host> Embedded<H> for Squads {
    const SPECS: &str = SPECS;
    const KIND: &str = "rifleman";
    type Twin = ByHand;

    fn new(game: &Game, host: &mut H) -> Self {
        let agents: Vec<_> = (0..game.agents as u64).map(Entity).collect();
        Self(agents.chunks(SQUAD).map(|members| host.form_squad("section", members)).collect())
    }

    fn tick(&mut self, game: &mut Game, host: &mut H, tick: usize) -> usize {
        orders(game, tick).for_each(|(squad, place)| host.order(self.0[squad], "advance", place));
        host.tick(game, |_, _, _| {})
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Nothing,
    Walk(Vec2),
    Shoot(u32),
}

pub(super) struct ByHand {
    grid: Grid,
    /// What each has been ordered to do, and what it does.
    units: Vec<(Doing, Doing)>,
    started: Vec<(u32, Doing)>,
}

impl ByHand {
    fn think(&mut self, game: &Game, agent: usize) {
        let me = &game.units[agent];
        let (ordered, doing) = &mut self.units[agent];
        let next = match *doing {
            _ if me.ammo <= 0.3 => *ordered,
            Doing::Shoot(target) if me.at.distance(game.units[target as usize].at) < 3.0 => return,
            _ => self.grid.nearest(me.at, |_, side| side != me.side as u32).map_or(*ordered, |it| Doing::Shoot(it.0)),
        };
        if std::mem::replace(doing, next) != next && next != Doing::Nothing {
            self.started.push((agent as u32, next));
        }
    }
}

impl Twin for ByHand {
    fn new(game: &Game) -> Self {
        Self { grid: Grid::default(), units: vec![(Doing::Nothing, Doing::Nothing); game.agents], started: Vec::new() }
    }

    fn tick(&mut self, game: &mut Game, tick: usize) -> usize {
        self.grid.fill(game, 0..game.agents, 3.0);
        self.started.clear();
        for (squad, place) in orders(game, tick) {
            let members = squad * SQUAD..(squad + 1) * SQUAD;
            let centre = game.units[members.clone()].iter().fold(Vec2::ZERO, |sum, unit| sum + unit.at) / SQUAD as f32;
            let across = (place - centre).perpendicular() / place.distance(centre);
            for (rank, agent) in members.enumerate() {
                self.units[agent].0 = Doing::Walk(place + across * (rank as f32 - 4.5));
                self.think(game, agent);
            }
        }
        (tick % THINK..game.agents).step_by(THINK).for_each(|agent| self.think(game, agent));
        self.started.len()
    }
}
