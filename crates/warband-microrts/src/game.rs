//! One frame of a match, as the engine reads it, and the game's rules for which actions are legal.

use std::collections::{BTreeMap, BTreeSet};

use warband::space::{Area, Cell};
use warband::{Entity, Steer, Vec2};

use crate::Result;
use crate::protocol::{ATTACK, HARVEST, MOVE, PRODUCE, RETURN, State, UnitAction, UnitState, UnitType};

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
    pub(crate) size: (u16, u16),
    pub(crate) terrain: String,
    /// The cells that units stand in, are moving to, or are producing in.
    taken: BTreeSet<Cell>,
}

pub(crate) struct Unit {
    pub(crate) state: UnitState,
    pub(crate) unit_type: Entity,
    pub(crate) cell: Cell,
    pub(crate) action: Option<UnitAction>,
}

/// What a handler or a motion tells a unit to do.
pub(crate) struct UnitOrder(pub(crate) Entity, pub(crate) UnitAction);

fn unit_entity(id: u32) -> Entity {
    Entity(u64::from(id) + PLAYERS.len() as u64)
}

impl Unit {
    pub(crate) fn side(&self) -> Option<Entity> {
        PLAYERS.get(self.state.player as usize).copied()
    }

    /// The cell that it is moving to or producing in.
    pub(crate) fn entering(&self) -> Option<Cell> {
        self.cell_reserved_by(self.action.as_ref()?)
    }

    fn cell_reserved_by(&self, action: &UnitAction) -> Option<Cell> {
        let direction = DIRECTIONS.get(action.parameter as usize).filter(|_| matches!(action.r#type, MOVE | PRODUCE));
        Some(self.cell.offset(*direction?))
    }

    /// An action on a neighbouring cell.
    fn towards(&self, verb: u8, cell: Cell) -> Option<UnitAction> {
        let direction = DIRECTIONS.iter().position(|&step| self.cell.offset(step) == cell)?;
        Some(UnitAction { r#type: verb, parameter: direction as i32, ..UnitAction::default() })
    }
}

impl Game {
    pub(crate) fn new(types: Vec<UnitType>) -> Self {
        Self { types: types.into_iter().map(|it| (Entity::named(&it.name), it)).collect(), ..Self::default() }
    }

    pub(crate) fn update(&mut self, State { pgs: board, actions, .. }: State) -> Result {
        let size = (board.width, board.height);
        if board.terrain.len() != usize::from(board.width) * usize::from(board.height) {
            return Err(format!("the terrain has {} cells, in a map of {size:?}", board.terrain.len()).into());
        }
        self.size = size;
        self.terrain = board.terrain;
        self.funds = board.players.map(|player| player.resources);
        self.units.clear();
        self.taken.clear();
        for state in board.units {
            let unit_type = Entity::named(&state.r#type);
            let cell = Cell::new(state.x.into(), state.y.into());
            let id = state.id;
            if !self.types.contains_key(&unit_type) {
                return Err(format!("unit {id} is a {:?}, which is not in the table of types", state.r#type).into());
            }
            if !self.is_ground(cell) {
                return Err(format!("unit {id} is in a wall or off the map").into());
            }
            self.taken.insert(cell);
            if self.units.insert(unit_entity(id), Unit { state, unit_type, cell, action: None }).is_some() {
                return Err(format!("two units have the id {id}").into());
            }
        }
        // Under fog of war, the game also lists the actions of units that are not seen.
        actions.into_iter().for_each(|it| self.begin(unit_entity(it.id), it.action));
        Ok(())
    }

    /// The type of a unit, or the type of that name.
    pub(crate) fn type_of(&self, id: Entity) -> Option<&UnitType> {
        self.types.get(&self.units.get(&id).map_or(id, |unit| unit.unit_type))
    }

    pub(crate) fn is_ground(&self, cell: Cell) -> bool {
        let (width, height) = self.size;
        Area::new(Cell::new(0, 0), width.into(), height.into()).contains(cell)
            && self.terrain.as_bytes()[cell.y as usize * usize::from(width) + cell.x as usize] == b'0'
    }

    pub(crate) fn is_free(&self, cell: Cell) -> bool {
        self.is_ground(cell) && !self.taken.contains(&cell)
    }

    /// The action by which a unit attacks, harvests or returns its load to a target, if it can from where it stands.
    pub(crate) fn action_on(&self, agent: Entity, verb: u8, target: Entity) -> Option<UnitAction> {
        let [unit, other] = [self.units.get(&agent)?, self.units.get(&target)?];
        let [own, its] = [self.type_of(agent)?, self.type_of(target)?];
        let is_loaded = unit.state.resources > 0;
        match verb {
            HARVEST if own.can_harvest && its.is_resource && !is_loaded => unit.towards(verb, other.cell),
            RETURN if its.is_stockpile && other.side() == unit.side() && is_loaded => unit.towards(verb, other.cell),
            ATTACK if own.can_attack && other.side().is_some() && other.side() != unit.side() => {
                let is_in_range = unit.cell.centre().distance(other.cell.centre()) <= own.attack_range.into();
                let Cell { x, y } = other.cell;
                is_in_range.then(|| UnitAction { r#type: verb, x, y, ..UnitAction::default() })
            }
            _ => None,
        }
    }

    /// The action by which a unit produces another in a neighbouring cell, if its type can.
    pub(crate) fn production(&self, agent: Entity, product: Entity, place: Vec2) -> Option<UnitAction> {
        let product = self.type_of(agent)?.produces.iter().find(|name| Entity::named(name) == product)?;
        let action = self.units.get(&agent)?.towards(PRODUCE, Cell::at(place))?;
        Some(UnitAction { unit_type: product.clone(), ..action })
    }

    /// The move to the neighbouring cell that a stock motion steers for.
    pub(crate) fn step(&self, Steer { agent, velocity, .. }: Steer) -> Option<UnitOrder> {
        let unit = self.units.get(&agent).filter(|unit| self.types[&unit.unit_type].can_move)?;
        Some(UnitOrder(agent, unit.towards(MOVE, Cell::at(unit.cell.centre() + velocity.normalized()))?))
    }

    /// Begins an order if the unit is idle, and the cell and the funds that it needs are still there.
    pub(crate) fn try_begin(&mut self, UnitOrder(agent, action): &UnitOrder) -> bool {
        let is_allowed = self.units.get(agent).is_some_and(|unit| {
            let can_pay = |cost| self.funds.get(unit.state.player as usize).is_some_and(|&funds| funds >= cost);
            unit.action.is_none()
                && unit.cell_reserved_by(action).is_none_or(|cell| self.is_free(cell))
                && self.cost(action).is_none_or(can_pay)
        });
        if is_allowed {
            self.begin(*agent, action.clone());
        }
        is_allowed
    }

    /// Marks a unit as busy, and reserves the cell and the funds that its action needs.
    fn begin(&mut self, agent: Entity, action: UnitAction) {
        let cost = self.cost(&action).unwrap_or(0);
        let Some(unit) = self.units.get_mut(&agent) else { return };
        unit.action = Some(action);
        self.taken.extend(unit.entering());
        if let Some(funds) = self.funds.get_mut(unit.state.player as usize) {
            *funds = funds.saturating_sub(cost);
        }
    }

    fn cost(&self, action: &UnitAction) -> Option<i32> {
        Some(self.types.get(&Entity::named(&action.unit_type))?.cost.into())
    }
}
