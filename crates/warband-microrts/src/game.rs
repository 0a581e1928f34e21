//! One frame of a match, as the engine reads it, and the game's rules for which actions are legal.

use std::collections::BTreeMap;

use warband::Entity;
use warband::space::{Cell, Grid, Terrain};

use crate::Result;
use crate::protocol::{ATTACK, HARVEST, MOVE, PRODUCE, RETURN, State, Unit, UnitAction, UnitType, WAIT};

/// Up, right, down and left, as the protocol numbers them.
const DIRECTIONS: [(i32, i32); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];

/// The game numbers players and units separately, so in the engine the units' ids come after these.
pub(crate) const PLAYERS: [Entity; 2] = [Entity(0), Entity(1)];

#[derive(Default)]
pub(crate) struct Game {
    /// The unit types, by their names' ids.
    pub(crate) types: BTreeMap<Entity, UnitType>,
    pub(crate) units: BTreeMap<Entity, Unit>,
    /// Each player's resources, less the cost of what it is producing, which the game takes only at the end.
    pub(crate) funds: [i32; 2],
    /// The terrain of the first frame. The game's walls hide nothing, so they are water here.
    pub(crate) map: Option<Grid>,
    /// The unit that stands in each cell, is moving to it, or is producing in it.
    holders: BTreeMap<Cell, Entity>,
    /// Whether the game has shown a unit that is out of sight, and so has no fog of war.
    is_clear: bool,
}

/// What a handler or a motion tells a unit to do: the type of the action, its cell, and the name of any product.
pub(crate) struct UnitOrder(pub(crate) Entity, pub(crate) u8, pub(crate) Cell, pub(crate) Entity);

fn unit_entity(id: u32) -> Entity {
    Entity(u64::from(id) + PLAYERS.len() as u64)
}

impl Unit {
    pub(crate) fn side(&self) -> Option<Entity> {
        PLAYERS.get(self.player as usize).copied()
    }

    pub(crate) fn cell(&self) -> Cell {
        Cell::new(self.x.into(), self.y.into())
    }

    /// Its action, if that is of this type.
    pub(crate) fn doing(&self, verb: u8) -> Option<&UnitAction> {
        self.action.as_ref().map(|(action, _)| action).filter(|action| action.r#type == verb)
    }

    /// The cell that it is moving to or producing in.
    pub(crate) fn entering(&self) -> Option<Cell> {
        Some(self.cell().offset(*DIRECTIONS.get(self.doing(MOVE).or(self.doing(PRODUCE))?.parameter as usize)?))
    }
}

impl Game {
    pub(crate) fn update(&mut self, player: i8, State { time, pgs: board, actions }: State) -> Result {
        let (width, height, digits) = (u32::from(board.width), u32::from(board.height), board.terrain.as_bytes());
        if digits.len() != (width * height) as usize {
            return Err(format!("the terrain has {} cells, in a map of {width} by {height}", digits.len()).into());
        }
        if self.map.is_none() {
            let is_ground = |cell: Cell| digits[cell.y as usize * width as usize + cell.x as usize] == b'0';
            let terrain = |cell| if is_ground(cell) { Terrain::Ground } else { Terrain::Water };
            self.map = Some(Grid::from_fn(width, height, terrain)?);
        }
        self.funds = board.players.map(|player| player.resources);
        let earlier = std::mem::take(&mut self.units);
        self.holders.clear();
        for unit in board.units {
            let id = unit.id;
            if !self.types.contains_key(&Entity::named(&unit.r#type)) {
                return Err(format!("unit {id} is a {:?}, which is not in the table of types", unit.r#type).into());
            } else if !self.is_free(unit.cell()) {
                return Err(format!("unit {id} is in a wall, on another unit or off the map").into());
            }
            self.holders.insert(unit.cell(), unit_entity(id));
            if self.units.insert(unit_entity(id), unit).is_some() {
                return Err(format!("two units have the id {id}").into());
            }
        }
        self.is_clear = self.is_clear || self.units.values().any(|unit| !self.sees(player, unit.cell()));
        // Under fog of war, piles and buildings stay as they were last seen, until their cells are in sight again.
        for (id, unit) in earlier {
            let is_hidden = !self.is_clear && unit.player != player && !self.sees(player, unit.cell());
            if is_hidden && self.types.get(&Entity::named(&unit.r#type)).is_some_and(|it| !it.can_move) {
                self.units.insert(id, Unit { action: None, ..unit });
            }
        }
        // Under fog of war, the game also lists the actions of units that are not seen.
        actions.into_iter().for_each(|it| _ = self.begin(unit_entity(it.id), it.action, time.saturating_sub(it.time)));
        Ok(())
    }

    fn sees(&self, player: i8, cell: Cell) -> bool {
        let sight = |id| self.type_of(id).map_or(0.0, |it| it.sight_radius.into());
        self.units
            .iter()
            .any(|(&id, it)| it.player == player && it.cell().centre().distance(cell.centre()) <= sight(id))
    }

    /// The type of a unit, or the type of that name.
    pub(crate) fn type_of(&self, id: Entity) -> Option<&UnitType> {
        self.types.get(&self.units.get(&id).map_or(id, |unit| Entity::named(&unit.r#type)))
    }

    pub(crate) fn is_free(&self, cell: Cell) -> bool {
        self.map.as_ref().is_some_and(|map| map.terrain(cell) == Terrain::Ground) && !self.holders.contains_key(&cell)
    }

    /// The action that carries out an order, if it is legal now.
    pub(crate) fn action(&self, &UnitOrder(agent, verb, cell, product): &UnitOrder) -> Option<UnitAction> {
        let unit = self.units.get(&agent).filter(|unit| unit.action.is_none())?;
        let own = self.type_of(agent)?;
        let other = self.holders.get(&cell).map(|id| &self.units[id]).filter(|other| other.cell() == cell);
        let its = || self.type_of(unit_entity(other?.id));
        let product = self.types.get(&product).filter(|it| verb == PRODUCE && it.produced_by.contains(&own.name));
        let is_legal = match verb {
            MOVE => own.can_move && self.is_free(cell),
            PRODUCE => self.is_free(cell) && *self.funds.get(unit.player as usize)? >= product?.cost.into(),
            HARVEST => own.can_harvest && unit.resources == 0 && its()?.is_resource,
            RETURN => unit.resources > 0 && other?.side() == unit.side() && its()?.is_stockpile,
            _ => own.can_attack && other?.side()? != unit.side()?,
        };
        let direction = DIRECTIONS.iter().position(|&step| unit.cell().offset(step) == cell);
        let is_in_range = verb == ATTACK && unit.cell().centre().distance(cell.centre()) <= own.attack_range.into();
        let parameter = direction.or(is_in_range.then_some(0))? as i32;
        let unit_type = product.map(|it| it.name.clone()).unwrap_or_default();
        is_legal.then_some(UnitAction { r#type: verb, parameter, unit_type, x: cell.x, y: cell.y })
    }

    /// Marks a unit as busy with an action that began some frames ago, and reserves the cell and the funds that it needs.
    pub(crate) fn begin(&mut self, agent: Entity, action: UnitAction, age: u32) -> Option<()> {
        let (own, product) = (self.type_of(agent)?, self.types.get(&Entity::named(&action.unit_type)));
        let (frames, cost) = match action.r#type {
            WAIT => (action.parameter as u16, 0),
            HARVEST => (own.harvest_time, 0),
            ATTACK => (own.attack_time, 0),
            PRODUCE => (product?.produce_time, product?.cost),
            _ => (own.move_time, 0),
        };
        let unit = self.units.get_mut(&agent)?;
        unit.action = Some((action, u32::from(frames).saturating_sub(age)));
        self.holders.extend(unit.entering().map(|cell| (cell, agent)));
        self.funds.get_mut(unit.player as usize).map(|funds| *funds = funds.saturating_sub(cost.into()))
    }
}
