//! One match's engine: it is kept in step with the game, and its commands become unit actions.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use warband::space::{Grid, Terrain};
use warband::{Command, Config, Engine, Entity, Specs, TickRate};

use crate::Result;
use crate::game::{Game, PLAYERS, UnitOrder};
use crate::protocol::{State, UnitAction, UnitType, WAIT};
use crate::registry::FRAME_RATE;

pub(crate) struct Bot {
    engine: Engine<Game, UnitOrder>,
    game: Game,
    /// The player that it acts for, from the first frame on.
    player: Option<i8>,
    /// The units that are in the engine.
    spawned: BTreeSet<Entity>,
}

impl Bot {
    pub(crate) fn new(specs: Specs<Game, UnitOrder>, types: Vec<UnitType>) -> Self {
        let engine = Engine::new(specs, Config { rate: TickRate(FRAME_RATE.into()), ..Config::default() });
        Self { engine, game: Game::new(types), player: None, spawned: BTreeSet::new() }
    }

    pub(crate) fn plays(&self, player: i8) -> bool {
        self.player == Some(player)
    }

    /// Runs one tick, and returns an action for each of the player's idle units.
    pub(crate) fn act(&mut self, player: i8, state: State) -> Result<Value> {
        self.game.update(state)?;
        if self.player.is_none() {
            self.start(player)?;
        } else if !self.plays(player) {
            return Err(format!("the bot is asked to change sides, to player {player}").into());
        }
        self.update_population(player)?;
        let own = self.game.units.iter().filter(|(_, unit)| unit.state.player == player);
        let idle: Vec<_> = own.filter(|(_, unit)| unit.action.is_none()).map(|(&id, _)| id).collect();
        self.tick();
        let assign = |id| {
            let unit = &self.game.units[id];
            // The game would have a unit that is left out wait for ten frames.
            let wait = UnitAction { r#type: WAIT, parameter: 1, ..UnitAction::default() };
            json!({"unitID": unit.state.id, "unitAction": unit.action.as_ref().unwrap_or(&wait)})
        };
        Ok(idle.iter().map(assign).collect())
    }

    fn start(&mut self, player: i8) -> Result {
        let (width, height) = self.game.size;
        let terrain = |cell| if self.game.is_ground(cell) { Terrain::Ground } else { Terrain::Wall };
        self.engine.set_map(Grid::from_fn(width.into(), height.into(), terrain)?)?;
        self.player = Some(player);
        Ok(self.engine.spawn(PLAYERS[player as usize], "Player")?)
    }

    fn update_population(&mut self, player: i8) -> Result {
        for id in self.spawned.extract_if(.., |id| !self.game.units.contains_key(id)) {
            self.engine.despawn(id)?;
        }
        for (&id, unit) in self.game.units.iter().filter(|&(&id, _)| self.spawned.insert(id)) {
            let is_own = unit.state.player == player;
            self.engine.spawn(id, if is_own || unit.side().is_none() { &unit.state.r#type } else { "Enemy" })?;
            self.engine.set_owner(id, unit.side().filter(|_| is_own))?;
        }
        Ok(())
    }

    fn tick(&mut self) {
        for command in self.engine.tick(&self.game).commands() {
            match command {
                Command::Issued(ticket, order) if !self.game.try_begin(order) => {
                    // The ticket is stale only if its action has been displaced, and then there is nothing to fail.
                    self.engine.reject(ticket).ok();
                }
                // A step that cannot be taken yet is asked for again in the next tick.
                Command::Steer(steer) => _ = self.game.step(steer).is_some_and(|order| self.game.try_begin(&order)),
                _ => {}
            }
        }
    }
}
