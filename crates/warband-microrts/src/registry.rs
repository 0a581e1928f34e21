//! The inputs and handlers that the game offers its specs.

use warband::space::Cell;
use warband::{ActionTracker, Commands, Datum, Entity, Registry, Status, Type};

use crate::game::{Game, PLAYERS, Unit, UnitOrder};
use crate::protocol::{ATTACK, HARVEST, MOVE, PRODUCE, RETURN, UnitAction, UnitType};

/// The frames that specs count as one second.
pub(crate) const FRAME_RATE: u16 = 10;

type GameRegistry = Registry<Game, UnitOrder>;

pub(crate) fn registry() -> GameRegistry {
    let mut registry = Registry::new();
    add_inputs(&mut registry);
    for (name, verb) in [("attack", ATTACK), ("harvest", HARVEST), ("deliver", RETURN)] {
        registry.handler(name, move |game, tracker, commands| {
            issue(game, tracker, commands, game.action_on(tracker.agent(), verb, tracker.target()))
        });
    }
    let produce = registry.handler("produce", |game, tracker, commands| {
        let action = game.production(tracker.agent(), tracker.arg("item").id(), tracker.arg("place").position());
        issue(game, tracker, commands, action)
    });
    produce.param("item", Type::Id).param("place", Type::Position);
    registry
}

/// Waits until the unit is idle, and then gives it the action, or fails if there is none.
fn issue(
    game: &Game,
    tracker: &mut ActionTracker,
    commands: &mut Commands<UnitOrder>,
    action: Option<UnitAction>,
) -> Status {
    if game.units.get(&tracker.agent()).is_some_and(|unit| unit.action.is_some()) {
        tracker.progress();
        tracker.run_in_ticks(1);
        return Status::Running;
    }
    let Some(action) = action else { return Status::Failed };
    commands.push(UnitOrder(tracker.agent(), action));
    Status::Done
}

fn add_inputs(registry: &mut GameRegistry) {
    registry.attribute("side", |game, id| game.units.get(&id).map_or(PLAYERS.contains(&id).then_some(id), Unit::side));
    registry.attribute("resources", |game, id| match PLAYERS.iter().position(|&player| player == id) {
        Some(player) => Some(game.funds[player]),
        None => game.units.get(&id).map(|unit| unit.state.resources),
    });
    of_unit(registry, "position", |unit| unit.cell.centre());
    of_unit(registry, "type", |unit| unit.unit_type);
    of_unit(registry, "health", |unit| unit.state.hitpoints);
    of_unit(registry, "busy", |unit| unit.action.is_some());
    of_unit(registry, "moving", |unit| unit.action.as_ref().is_some_and(|action| action.r#type == MOVE));
    of_unit(registry, "entering", |unit| unit.entering().map(Cell::centre));
    of_unit(registry, "making", |unit| {
        unit.action.as_ref().filter(|it| it.r#type == PRODUCE).map(|it| Entity::named(&it.unit_type))
    });

    of_type(registry, "cost", |it| f32::from(it.cost));
    of_type(registry, "build_time", |it| f32::from(it.produce_time) / f32::from(FRAME_RATE));
    of_type(registry, "max_health", |it| f32::from(it.hp));
    of_type(registry, "damage", |it| if it.can_attack { f32::from(it.min_damage) } else { 0.0 });
    of_type(registry, "range", |it| if it.can_attack { f32::from(it.attack_range) } else { 0.0 });
    of_type(registry, "speed", |it| if it.can_move { f32::from(FRAME_RATE) / f32::from(it.move_time) } else { 0.0 });

    registry.input("map_width", |game, _| f32::from(game.size.0));
    registry.input("map_height", |game, _| f32::from(game.size.1));
    let free = registry.input("free", |game, args| game.is_free(Cell::at(args[0].position())));
    free.param("place", Type::Position);
}

fn of_unit<T: Datum>(registry: &mut GameRegistry, name: &str, read: fn(&Unit) -> T) {
    registry.attribute(name, move |game, id| game.units.get(&id).map(read));
}

/// An input that specs read of a unit, as `target.cost`, or of a type's name, as `cost('Light')`.
fn of_type<T: Datum>(registry: &mut GameRegistry, name: &str, read: fn(&UnitType) -> T) {
    registry.input(name, move |game, args| game.type_of(args[0].id()).map(read)).param("of", Type::Id);
}
