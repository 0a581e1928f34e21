//! The inputs and handlers that the game offers its specs.

use warband::space::Cell;
use warband::{Datum, Entity, Registry, Status, Type, Vec2};

use crate::game::{Game, PLAYERS, UnitOrder};
use crate::protocol::{ATTACK, HARVEST, MOVE, PRODUCE, RETURN, Unit, UnitType};

/// The frames that specs count as one second.
pub(crate) const FRAME_RATE: f32 = 10.0;

type GameRegistry = Registry<Game, UnitOrder>;

pub(crate) fn registry() -> GameRegistry {
    let mut registry = Registry::new();
    add_inputs(&mut registry);
    let verbs = [("step", MOVE), ("harvest", HARVEST), ("deliver", RETURN), ("produce", PRODUCE), ("attack", ATTACK)];
    verbs.into_iter().for_each(|(name, verb)| add_handler(&mut registry, name, verb));
    registry
}

/// A handler that waits until its unit is idle, and then gives it an action, or fails if that is not legal.
fn add_handler(registry: &mut GameRegistry, name: &str, verb: u8) {
    registry.handler(name, move |game, tracker, commands| {
        if game.units.get(&tracker.agent()).is_some_and(|unit| unit.action.is_some()) {
            tracker.progress();
            tracker.run_in_ticks(1);
            return Status::Running;
        }
        let context = tracker.context();
        let target = game.units.get(&context.target).filter(|_| !matches!(verb, MOVE | PRODUCE));
        let order = UnitOrder(tracker.agent(), verb, target.map_or(Cell::at(context.place), Unit::cell), context.item);
        if game.action(&order).is_none() {
            return tracker.fail("the unit cannot do that to its target or place now");
        }
        commands.push(order);
        Status::Done
    });
}

fn add_inputs(registry: &mut GameRegistry) {
    registry.attribute("side", |game, id| game.units.get(&id).map_or(PLAYERS.contains(&id).then_some(id), Unit::side));
    registry.attribute("resources", |game, id| {
        game.units.get(&id).map(|unit| unit.resources).or(game.funds.get(id.0 as usize).copied())
    });
    of_unit(registry, "position", |unit| unit.cell().centre());
    of_unit(registry, "type", |unit| Entity::named(&unit.r#type));
    of_unit(registry, "health", |unit| unit.hitpoints);
    of_unit(registry, "busy_frames", |unit| unit.action.as_ref().map_or(0.0, |&(_, frames)| frames as f32));
    of_unit(registry, "moving", |unit| unit.doing(MOVE).is_some());
    of_unit(registry, "entering", |unit| unit.entering().map(Cell::centre));
    of_unit(registry, "making", |unit| unit.doing(PRODUCE).map(|action| Entity::named(&action.unit_type)));

    of_type(registry, "max_health", |it| it.hp.into());
    of_type(registry, "damage", |it| if it.can_attack { it.min_damage.into() } else { 0.0 });
    of_type(registry, "reach", |it| if it.can_attack { it.attack_range.into() } else { 0.0 });
    of_type(registry, "speed", |it| if it.can_move { FRAME_RATE / f32::from(it.move_time) } else { 0.0 });
    of_type(registry, "attack_frames", |it| it.attack_time.into());

    registry.input("map_size", |game, _| game.map.as_ref().map(|it| Vec2::new(it.width() as f32, it.height() as f32)));
    registry.input("free", |game, args| game.is_free(Cell::at(args[0].position()))).param("place", Type::Position);
}

fn of_unit<T: Datum>(registry: &mut GameRegistry, name: &str, read: fn(&Unit) -> T) {
    registry.attribute(name, move |game, id| game.units.get(&id).map(read));
}

/// An attribute that a unit has from its type.
fn of_type(registry: &mut GameRegistry, name: &str, read: fn(&UnitType) -> f32) {
    registry.attribute(name, move |game, id| game.type_of(id).map(read));
}
