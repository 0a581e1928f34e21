//! Squads, factions and orders, through the public API.

mod bodiless;
mod knowledge;
mod orders;
mod ownership;
mod recruiting;
mod roles;
mod upheaval;
mod waiting;

use warband::{Context, Entity, Event, Issue, Value};
use warband_tests::Trial;

/// A row of new units, a unit apart, from `x` onwards.
fn enrol(trial: &mut Trial, kind: &str, count: usize, x: f32, owner: Entity) -> Vec<Entity> {
    let enrol = |index| {
        let unit = trial.spawn(kind, [x + index as f32, 0.0]);
        trial.engine.set_owner(unit, Some(owner)).unwrap();
        unit
    };
    (0..count).map(enrol).collect()
}

/// The value of one of the specs' `expressions`.
fn value(trial: &Trial, name: &str, agent: Entity) -> Value {
    trial.engine.evaluate(&trial.field, name, agent).unwrap()
}

/// A player's order with a context.
fn about(context: impl Into<Context>) -> Issue {
    Issue { context: context.into(), ..Issue::default() }
}

/// What has happened to an agent's orders, such as `go accepted`.
fn history(trial: &Trial, agent: Entity) -> Vec<String> {
    let line = |(_, event): &(_, Event)| match event {
        Event::Notice(notice) if notice.agent == agent => {
            Some(format!("{} {}", trial.engine.text(notice.subject), notice.what.strip_prefix("order_")?))
        }
        _ => None,
    };
    trial.events.iter().filter_map(line).collect()
}

fn of_kind(trial: &Trial, kind: &str) -> Vec<Entity> {
    trial.engine.entities().filter(|&entity| trial.engine.kind(entity) == Some(kind)).collect()
}

fn sorted(entities: &[Entity]) -> Vec<Entity> {
    let mut entities = entities.to_vec();
    entities.sort();
    entities
}
