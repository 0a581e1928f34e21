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
    /// No edit changes the ids of a recording, so there it is the id.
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
    /// In order of tick. A game may give an id to one entity after another.
    by_id: HashMap<Entity, Vec<Lifetime>>,
    count: usize,
    /// Those who share a key are told apart by their place in this list.
    by_key: HashMap<String, Vec<Entity>>,
    pub(crate) first_seen: FirstSeen,
}

impl Lifetimes {
    /// Takes note of who is there. Only if it has just seen the tick before does an absence there end a lifetime.
    pub(crate) fn record(&mut self, game: &impl Game, is_next_tick: bool) {
        let now = game.now();
        let groups = game.engine().entities().filter(|entity| entity.is_made());
        for entity in game.entities().into_iter().chain(groups) {
            let known = self.by_id.get_mut(&entity).map(|all| {
                let place = place_of(all, now);
                &mut all[place]
            });
            if let Some(known) = known.filter(|it| !is_next_tick || (it.first..=it.last + 1).contains(&now)) {
                (known.first, known.last) = (known.first.min(now), known.last.max(now));
                if let Some(name) = game.name(entity).filter(|&name| name != known.label) {
                    name.clone_into(&mut known.label);
                }
            } else if self.count < CAPACITY {
                self.add(entity, game);
            }
        }
    }

    /// The lifetime that an id is in at a tick, or else its last, or else its first.
    pub(crate) fn get(&self, entity: Entity, tick: Tick) -> Option<&Lifetime> {
        self.by_id.get(&entity).map(|all| &all[place_of(all, tick)])
    }

    /// What an entity is called, or was if it is gone.
    pub(crate) fn label(&self, game: &impl Game, entity: Entity) -> String {
        let is_present = game.contains(entity) || game.engine().kind(entity).is_some();
        self.get(entity, game.now()).filter(|_| !is_present).map_or_else(|| label(game, entity), |it| it.label.clone())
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
        let key = match game.name(entity) {
            _ if game.recorded().is_some() => entity.to_string(),
            Some(name) => self.new_key(name.to_owned(), entity),
            None => self.new_key(format!("{kind}@{now}@{},{}", at.x, at.y), entity),
        };
        let all = self.by_id.entry(entity).or_default();
        all.reserve_exact(1);
        let place = all.partition_point(|it| it.first <= now);
        all.insert(place, Lifetime { label: label(game, entity), key, first: now, last: now });
        self.count += 1;

        let FirstSeen { sides, agents, objects } = &mut self.first_seen;
        sides.extend(game.side(entity).some().map(|side| label(game, side)));
        if !at.is_missing() {
            let is_agent = engine.kind(entity).is_some_and(|it| engine.specs().definitions().brains.contains_key(it));
            (if is_agent { agents } else { objects }).insert(kind.to_owned());
        }
    }

    fn new_key(&mut self, shared: String, entity: Entity) -> String {
        let alike = self.by_key.entry(shared.clone()).or_default();
        alike.push(entity);
        if alike.len() == 1 { shared } else { format!("{shared}~{}", alike.len() - 1) }
    }
}

fn place_of(all: &[Lifetime], tick: Tick) -> usize {
    all.partition_point(|it| it.first <= tick).saturating_sub(1)
}
