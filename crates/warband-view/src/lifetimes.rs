//! Everyone who has been in a run: what to call them once they are gone, and how to find them in another run.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde::Serialize;
use warband::{Entity, Tick};

use crate::Game;
use crate::entity_names::label;

/// How many entities are remembered, at about 200 bytes each. Later ones go by their ids once they are gone.
const CAPACITY: usize = 1 << 20;

pub(crate) struct Lifetime {
    pub(crate) label: String,
    /// Tells it from all others without its id: its name, or else its kind and when and where it appeared.
    pub(crate) key: String,
    /// The first tick that it is there for, and the last so far.
    pub(crate) first: Tick,
    pub(crate) last: Tick,
}

/// Words in the order of their first appearance, which is the same for every tab. The page gives out colours and
/// shapes in this order.
#[derive(Default, Serialize)]
pub(crate) struct FirstSeen {
    sides: IndexSet<String>,
    agents: IndexSet<String>,
    objects: IndexSet<String>,
}

#[derive(Default)]
pub(crate) struct Lifetimes {
    by_id: HashMap<Entity, Lifetime>,
    /// Those who share a key are told apart by their place in this list.
    by_key: HashMap<String, Vec<Entity>>,
    pub(crate) first_seen: FirstSeen,
}

impl Lifetimes {
    /// Takes note of who is there. It must see each tick once, in order.
    pub(crate) fn record(&mut self, game: &impl Game) {
        let groups = game.engine().entities().filter(|entity| entity.is_made());
        for entity in game.entities().into_iter().chain(groups) {
            if let Some(known) = self.by_id.get_mut(&entity) {
                known.last = game.now();
            } else if self.by_id.len() < CAPACITY {
                self.add(entity, game);
            }
        }
    }

    pub(crate) fn get(&self, entity: Entity) -> Option<&Lifetime> {
        self.by_id.get(&entity)
    }

    /// The entity that has a [key](Lifetime::key), which may come from another version of the run.
    pub(crate) fn find(&self, key: &str) -> Option<Entity> {
        let numbered = || {
            let (shared, place) = key.rsplit_once('~')?;
            self.by_key.get(shared)?.get(place.parse::<usize>().ok()?)
        };
        self.by_key.get(key).and_then(|all| all.first()).or_else(numbered).copied()
    }

    fn add(&mut self, entity: Entity, game: &impl Game) {
        let engine = game.engine();
        let now = game.now();
        let kind = game.kind(entity).or(engine.kind(entity)).unwrap_or_default();
        let at = game.position(entity);
        let shared = game.name(entity).map_or_else(|| format!("{kind}@{now}@{},{}", at.x, at.y), str::to_owned);
        let alike = self.by_key.entry(shared.clone()).or_default();
        let key = if alike.is_empty() { shared } else { format!("{shared}~{}", alike.len()) };
        alike.push(entity);
        self.by_id.insert(entity, Lifetime { label: label(game, entity), key, first: now, last: now });

        let FirstSeen { sides, agents, objects } = &mut self.first_seen;
        sides.extend(game.name(game.side(entity)).map(str::to_owned));
        if !at.is_missing() {
            let is_agent = engine.kind(entity).is_some_and(|it| engine.specs().definitions().brains.contains_key(it));
            (if is_agent { agents } else { objects }).insert(kind.to_owned());
        }
    }
}
