//! Finds an entity by what a user calls it, and names the entities in JSON output.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use warband::explain::Names;
use warband::{Entity, Problem};
use warband_sim::Simulation;

/// The entity that a name, an id, a label such as `worker #7`, or a kind stands for.
pub(crate) fn find(simulation: &Simulation, who: &str) -> Result<Entity, Problem> {
    let engine = simulation.engine();
    let world = simulation.world();
    let tick = simulation.now();
    let is_of_kind = |&entity: &Entity| world.kind(entity) == Some(who) || engine.kind(entity) == Some(who);
    let found = (world.named(who))
        .or_else(|| who.rsplit('#').next()?.trim().parse().ok())
        .or_else(|| engine.entities().find(is_of_kind))
        .ok_or_else(|| unknown(simulation, who))?;
    match engine.kind(found) {
        Some(_) => Ok(found),
        None if world.contains(found) => Err(Problem::new(format!("`{who}` has no brain, so it decides nothing"))),
        None if world.name(found).is_some() => Err(Problem::new(format!("`{who}` is gone by tick {tick}"))),
        None => Err(Problem::new(format!("nobody has the id {found} at tick {tick}"))),
    }
}

fn unknown(simulation: &Simulation, who: &str) -> Problem {
    let engine = simulation.engine();
    let world = simulation.world();
    let names = engine.entities().flat_map(|entity| [world.name(entity), world.kind(entity), engine.kind(entity)]);
    let problem = Problem::unknown("agent", who, names.flatten().collect::<BTreeSet<_>>());
    Problem { message: format!("{} at tick {}", problem.message, simulation.now()), ..problem }
}

/// Adds `names` to a JSON object: what each entity that it mentions is called, by id.
pub(crate) fn with_names(simulation: &Simulation, mut json: Json) -> Json {
    json["names"] = json!(Names(&|entity| simulation.describe(entity.into())).mentioned(&json));
    json
}
