//! Finds an entity by what a user calls it, and names the entities in JSON output.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use warband::explain::Names;
use warband::{Entity, Problem};

use crate::Game;

/// The entity that a name, an id, a label such as `worker #7`, or a kind stands for.
pub fn find_agent(game: &impl Game, who: &str) -> Result<Entity, Problem> {
    let engine = game.engine();
    let tick = game.now();
    let is_of_kind = |&entity: &Entity| game.kind(entity) == Some(who) || engine.kind(entity) == Some(who);
    let found = (game.named(who))
        .or_else(|| who.rsplit('#').next()?.trim().parse().ok())
        .or_else(|| engine.entities().find(is_of_kind))
        .ok_or_else(|| unknown(game, who))?;
    match engine.kind(found) {
        Some(_) => Ok(found),
        None if game.contains(found) => Err(Problem::new(format!("`{who}` has no brain, so it decides nothing"))),
        None if game.name(found).is_some() => Err(Problem::new(format!("`{who}` is gone by tick {tick}"))),
        None => Err(Problem::new(format!("nobody has the id {found} at tick {tick}"))),
    }
}

fn unknown(game: &impl Game, who: &str) -> Problem {
    let engine = game.engine();
    let names = engine.entities().flat_map(|entity| [game.name(entity), game.kind(entity), engine.kind(entity)]);
    let problem = Problem::unknown("agent", who, names.flatten().collect::<BTreeSet<_>>());
    Problem { message: format!("{} at tick {}", problem.message, game.now()), ..problem }
}

/// Adds `names` to a JSON object: what each entity that it mentions is called, by id.
pub fn with_names(game: &impl Game, mut json: Json) -> Json {
    json["names"] = json!(Names(&|entity| game.describe(entity.into())).mentioned(&json));
    json
}
