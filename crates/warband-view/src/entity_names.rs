//! Finds an entity by what a user calls it, and names the entities in JSON output.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use warband::explain::Names;
use warband::{Entity, Problem};

use crate::Game;

/// What people call an entity: its name, or else its kind and number. `page/frame.js` does the same.
///
/// An id's high half usually counts how often its row has been reused, so `1 << 32 | 628` reads as `#628v1`.
pub fn label(game: &impl Game, id: Entity) -> String {
    if let Some(name) = game.name(id) {
        return name.to_owned();
    }
    let kind = game.kind(id).or(game.engine().kind(id));
    match (id.0 >> 32, id.0 as u32) {
        _ if id.is_made() => format!("{} {}", kind.unwrap_or("squad"), id.0 - Entity::made(0).0),
        _ if !id.is_games() => game.describe(id.into()),
        (reuses @ 1..0x20_0000, row) => format!("{} #{row}v{reuses}", kind.unwrap_or("entity")),
        _ => format!("{} #{id}", kind.unwrap_or("entity")),
    }
}

/// The id in a text such as `7`, `worker #7` or `#628v1`.
fn id_in(text: &str) -> Option<Entity> {
    let number = text.rsplit('#').next()?.trim();
    let reused = || {
        let (row, reuses) = number.split_once('v')?;
        Some(Entity(u64::from(reuses.parse::<u32>().ok()?) << 32 | u64::from(row.parse::<u32>().ok()?)))
    };
    number.parse().ok().or_else(reused)
}

/// The entity that a name, an id, a label such as `worker #7`, or a kind stands for.
pub fn find_agent(game: &impl Game, who: &str) -> Result<Entity, Problem> {
    let engine = game.engine();
    let tick = game.now();
    let is_of_kind = |&entity: &Entity| game.kind(entity) == Some(who) || engine.kind(entity) == Some(who);
    let found = (game.named(who))
        .or_else(|| id_in(who))
        .or_else(|| engine.entities().find(is_of_kind))
        .or_else(|| engine.entities().find(|&entity| entity.is_made() && label(game, entity) == who))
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
    json["names"] = json!(Names(&|entity| label(game, entity)).mentioned(&json));
    json
}
