//! One match's engine: it is kept in step with the game, and its commands become unit actions.

use std::collections::BTreeMap;

use warband::def::OneOrMany;
use warband::space::{Cell, Terrain};
use warband::{Command, Config, Engine, Entity, Recipe, Specs, Steer, TickRate};

use crate::Result;
use crate::game::{Game, PLAYERS, UnitOrder};
use crate::protocol::{Assignment, MOVE, State, UnitAction, UnitType, WAIT};
use crate::registry::FRAME_RATE;

pub(crate) struct Bot {
    pub(crate) engine: Engine<Game, UnitOrder>,
    game: Game,
    /// The player that it acts for, from the first frame on.
    pub(crate) player: Option<i8>,
    /// The units that are in the engine, and for a pile of resources the cell that it closes.
    spawned: BTreeMap<Entity, Option<Cell>>,
}

impl Bot {
    pub(crate) fn new(specs: &Specs<Game, UnitOrder>, types: Vec<UnitType>) -> Result<Self> {
        let mut engine = Engine::new(specs.clone(), Config { rate: TickRate(FRAME_RATE as u32), ..Config::default() });
        for it in types.iter().filter(|it| specs.definitions().products.contains_key(&it.name)) {
            let (cost, maker) = ([("resources".into(), it.cost.into())].into(), OneOrMany(it.produced_by.clone()));
            let time = f32::from(it.produce_time) / FRAME_RATE;
            engine.set_product(&it.name, &Recipe { cost, time, maker, ..Recipe::default() })?;
        }
        let mut game = Game::default();
        game.types.extend(types.into_iter().map(|it| (Entity::named(&it.name), it)));
        Ok(Self { engine, game, player: None, spawned: BTreeMap::new() })
    }

    /// Runs one tick, and returns an action for each of the player's idle units.
    pub(crate) fn act(&mut self, player: i8, state: State) -> Result<Vec<Assignment>> {
        self.game.update(player, state)?;
        if let (None, Some(map)) = (self.player, &self.game.map) {
            self.engine.set_map(map.clone())?;
            self.engine.spawn(PLAYERS[player as usize], "Player")?;
            self.engine.set_name(PLAYERS[1 - player as usize], "Opponent")?;
        }
        if *self.player.get_or_insert(player) != player {
            return Err(format!("the bot is asked to change sides, to player {player}").into());
        }
        self.update_population(player)?;
        let idle = self.game.units.iter().filter(|(_, unit)| unit.player == player && unit.action.is_none());
        let idle: Vec<_> = idle.map(|(&id, _)| id).collect();
        // Only an idle unit can be given an action, so the specs need not have a busy one think.
        idle.iter().try_for_each(|&id| self.engine.interrupt(id))?;
        self.tick();
        // The game would have a unit that is left out wait for ten frames.
        let wait = (UnitAction { r#type: WAIT, parameter: 1, ..UnitAction::default() }, 1);
        let units = idle.iter().map(|id| &self.game.units[id]);
        Ok(units.map(|it| Assignment { id: it.id, action: it.action.as_ref().unwrap_or(&wait).0.clone() }).collect())
    }

    fn update_population(&mut self, player: i8) -> Result {
        for (id, pile) in self.spawned.extract_if(.., |id, _| !self.game.units.contains_key(id)) {
            self.engine.despawn(id)?;
            pile.map_or(Ok(()), |cell| self.engine.set_terrain(cell, Terrain::Ground))?;
        }
        for (&id, unit) in &self.game.units {
            let pile = unit.side().is_none().then(|| unit.cell());
            if self.spawned.insert(id, pile).is_none() {
                let is_own = unit.player == player;
                let prefix = if is_own || pile.is_some() { "" } else { "Enemy" };
                self.engine.spawn(id, &format!("{prefix}{}", unit.r#type))?;
                self.engine.set_owner(id, unit.side().filter(|_| is_own))?;
                pile.map_or(Ok(()), |cell| self.engine.set_terrain(cell, Terrain::Water))?;
            }
        }
        Ok(())
    }

    fn tick(&mut self) {
        for command in self.engine.tick(&self.game).commands() {
            match command {
                // The ticket is stale only if its action has ended, and then there is nothing to fail.
                Command::Issued(ticket, order) if self.obey(order).is_none() => _ = self.engine.reject(ticket),
                // A step that cannot be taken yet is asked for again in the next tick.
                Command::Steer(Steer { agent, velocity, .. }) if self.game.units.contains_key(&agent) => {
                    let cell = Cell::at(self.game.units[&agent].cell().centre() + velocity.normalized());
                    self.obey(&UnitOrder(agent, MOVE, cell, Entity::NONE));
                }
                _ => {}
            }
        }
    }

    /// Begins an order, unless an earlier one of this frame has taken its unit, its cell or its funds.
    fn obey(&mut self, order: &UnitOrder) -> Option<()> {
        self.game.begin(order.0, self.game.action(order)?, 0)
    }
}
