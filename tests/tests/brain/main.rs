//! Senses, memory, needs, relations, messages and pace, through the engine's public API.

mod attention;
mod inbox;
mod limits;
mod memory;
mod needs;
mod relations;
mod senses;
mod whole;

use warband::{Entity, Event, Specs, Tick, Value, Vec2};
use warband_tests::{Field, Trial};

/// The value of an expression for an agent, between ticks.
fn ask(trial: &Trial, agent: Entity, expression: &str) -> Value {
    let (mut def, mut engine) = (trial.engine.specs().definitions().clone(), trial.engine.clone());
    def.expressions.insert("asked".to_owned(), expression.into());
    engine.reload(Specs::new(def, &Field::registry()).unwrap_or_else(|errors| panic!("{errors}"))).unwrap();
    engine.evaluate(&trial.field, "asked", agent).unwrap()
}

fn reload(trial: &mut Trial, json: &str) {
    trial.engine.reload(Specs::parse(json, &Field::registry()).unwrap_or_else(|errors| panic!("{errors}"))).unwrap();
}

/// Spawns an entity on a named side.
fn enlist(trial: &mut Trial, kind: &str, side: &str, at: impl Into<Vec2>) -> Entity {
    let entity = trial.spawn(kind, at);
    trial.field.sides[entity] = Entity::named(side);
    entity
}

/// Those whom an agent's senses perceive.
fn sensed(trial: &Trial, agent: Entity) -> Vec<Entity> {
    trial.engine.memories(agent).unwrap().filter(|memory| memory.is_sensed).map(|memory| memory.entity).collect()
}

fn remembered(trial: &Trial, agent: Entity) -> Vec<Entity> {
    trial.engine.memories(agent).unwrap().map(|memory| memory.entity).collect()
}

/// The ticks of an agent's notices of one kind.
fn noticed(trial: &Trial, agent: Entity, what: &str) -> Vec<Tick> {
    let is_it = |event: &Event| matches!(event, Event::Notice(it) if it.agent == agent && it.what == what);
    trial.events.iter().filter(|(_, event)| is_it(event)).map(|&(tick, _)| tick).collect()
}

#[track_caller]
fn assert_refused(json: &str, cause: &str) {
    let errors = Trial::errors(json);
    assert!(errors.contains(cause), "{errors}");
}
