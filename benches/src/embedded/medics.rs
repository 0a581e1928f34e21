//! Medics that tend the wounded of their own side, and retreat when they are hurt and outnumbered. Some die in every
//! second, and others take their places.

use warband::prelude::*;

use super::grid::Grid;
use super::host::Host;
use super::world::{Game, Unit};
use super::{Embedded, THINK, Twin};

const SPECS: &str = r#"{
  "actions": {
    "retreat": {"priority": 16, "timeout": 1000, "do": "act",
      "considerations": ["self.health < 0.4", {"input": "count(strangers(6))", "hi_mark": 8, "curve": "logistic"}]},
    "tend": {"priority": 8, "timeout": 1000, "do": "act",
      "contexts": {"fetch": "within", "range": "3 + 3 * self.ammo", "where": "target.side == self.side and target.health < 0.5"},
      "considerations": [{"input": "target.health", "hi_mark": 0.5, "curve": "logistic", "invert": true},
                         {"input": "distance(target)", "hi_mark": 8, "curve": "antilinear"}]},
    "idle": {"priority": 1, "timeout": 1000, "do": "act"}
  },
  "brains": {"medic": {"actions": ["retreat", "tend", "idle"]}}
}"#;
/// The ticks that a medic lives.
const LIFE: usize = 1800;

/// Those who die in a tick. Each is replaced by a newcomer with the same id and record.
fn deaths(game: &Game, tick: usize) -> impl Iterator<Item = usize> + use<> {
    (tick * 7 % LIFE..game.agents).step_by(LIFE)
}

pub(super) struct Medics;

impl<H: Host> Embedded<H> for Medics {
    const SPECS: &str = SPECS;
    const KIND: &str = "medic";
    type Twin = ByHand;

    fn new(_: &Game, _: &mut H) -> Self {
        Self
    }

    fn tick(&mut self, game: &mut Game, host: &mut H, tick: usize) -> usize {
        for agent in deaths(game, tick) {
            host.despawn(Entity(agent as u64));
            host.spawn(agent..agent + 1, "medic");
        }
        host.tick(game, |_, _, _| {})
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Nothing,
    Retreat,
    Tend(u32),
    Idle,
}

pub(super) struct ByHand {
    grid: Grid,
    doing: Vec<Doing>,
    started: Vec<(u32, Doing)>,
}

#[expect(clippy::disallowed_methods, reason = "the baseline uses the standard maths, as hand-written AI would")]
fn logistic(x: f32) -> f32 {
    const AT_ZERO: f32 = 0.006_692_851;
    (1.0 / (1.0 + (5.0 - 10.0 * x.min(1.0)).exp()) - AT_ZERO) / (1.0 - 2.0 * AT_ZERO)
}

fn tending(me: &Unit, patient: &Unit) -> f32 {
    let nearness = 1.0 - me.at.distance(patient.at) / 8.0;
    if patient.health < 0.5 && nearness > 0.0 { 8.0 * (1.0 - logistic(patient.health * 2.0)) * nearness } else { 0.0 }
}

impl ByHand {
    fn think(&mut self, game: &Game, agent: usize) {
        let me = &game.units[agent];
        let mut retreat = 0.0;
        if me.health < 0.4 {
            let mut enemies = 0;
            self.grid
                .around(me.at, |_, side, squared| enemies += u8::from((side != me.side as u32) & (squared <= 36.0)));
            retreat = 16.0 * logistic(f32::from(enemies) / 8.0);
        }
        let held = match self.doing[agent] {
            Doing::Nothing => 0.0,
            Doing::Retreat => retreat,
            Doing::Tend(patient) => tending(me, &game.units[patient as usize]),
            Doing::Idle => 1.0,
        };
        let mut best = (held * 1.25, self.doing[agent]);
        let offer = |best: &mut (f32, Doing), score, doing| *best = if score > best.0 { (score, doing) } else { *best };
        offer(&mut best, retreat, Doing::Retreat);
        offer(&mut best, 1.0, Doing::Idle);
        if best.0 < 8.0 {
            let range = 3.0 + 3.0 * me.ammo;
            self.grid.around(me.at, |id, side, squared| {
                if (side == me.side as u32) & (squared <= range * range) && id as usize != agent {
                    offer(&mut best, tending(me, &game.units[id as usize]), Doing::Tend(id));
                }
            });
        }
        if std::mem::replace(&mut self.doing[agent], best.1) != best.1 {
            self.started.push((agent as u32, best.1));
        }
    }
}

impl Twin for ByHand {
    fn new(game: &Game) -> Self {
        Self { grid: Grid::default(), doing: vec![Doing::Nothing; game.agents], started: Vec::new() }
    }

    fn tick(&mut self, game: &mut Game, tick: usize) -> usize {
        self.grid.fill(game, 0..game.agents, 6.0);
        self.started.clear();
        for agent in deaths(game, tick) {
            self.doing[agent] = Doing::Nothing;
            self.think(game, agent);
        }
        (tick % THINK..game.agents).step_by(THINK).for_each(|agent| self.think(game, agent));
        self.started.len()
    }
}
