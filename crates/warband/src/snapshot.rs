//! Saving, restoring and reloading, which are one mechanism.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_behavior::{Catalogue, Census, Config, Outbox, Renumbering, decode, encode};
use warband_core::{Entity, Schedule};
use warband_expr::World;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::state::{State, Trackers, handlers};
use crate::{Engine, Error, Specs};

const MAGIC: &[u8; 8] = b"WARBAND\n";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    config: Config,
    catalogue: Catalogue,
    /// Each part's state, by name.
    parts: BTreeMap<String, Vec<u8>>,
}

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// The engine's whole state, in bytes that are the same on every target.
    pub fn save(&self) -> Vec<u8> {
        let body = encode(&self.state.snapshot());
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// Takes on a saved state, its configuration included. The specs may have changed since: definitions are matched
    /// by name, and what is gone is stopped and reported. After an error the engine is as it was.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), Error> {
        self.take_on(open(saved).map_err(Error::Snapshot)?, self.specs.clone())
    }

    /// Swaps in new specs, as if the engine had been saved and then restored under them.
    pub fn reload(&mut self, specs: Specs<W, C>) -> Result<(), Error> {
        self.take_on(self.state.snapshot(), specs)
    }

    /// A hash of the whole state, which peers in lockstep can compare.
    pub fn checksum(&self) -> u64 {
        let mut hasher = Xxh3::new();
        self.state.saved_parts().for_each(|(_, bytes)| hasher.update(&bytes));
        hasher.digest()
    }

    fn take_on(&mut self, snapshot: Snapshot, specs: Specs<W, C>) -> Result<(), Error> {
        if !(1..=1000).contains(&snapshot.config.rate.0) {
            return Err(Error::Snapshot("its tick rate is out of range".to_owned()));
        }
        let mut state = State::new(specs.compiled(&snapshot.config), snapshot.config.clone());
        state.restore(&snapshot).map_err(Error::Snapshot)?;
        (self.state, self.specs) = (state, specs);
        Ok(())
    }
}

fn open(saved: &[u8]) -> Result<Snapshot, String> {
    let rest = saved.strip_prefix(MAGIC).ok_or("it is not a Warband snapshot")?;
    let (version, rest) = rest.split_first_chunk().ok_or("it is cut short")?;
    let (checksum, body) = rest.split_first_chunk().ok_or("it is cut short")?;
    match u32::from_le_bytes(*version) {
        VERSION if u64::from_le_bytes(*checksum) == xxh3_64(body) => decode(body),
        VERSION => Err("it is damaged or cut short".to_owned()),
        version => Err(format!("it has format {version}, and this Warband reads format {VERSION}")),
    }
}

impl State {
    pub(crate) fn saved_parts(&self) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
        let own = [("census", self.census.save()), ("trackers", encode(&self.trackers))];
        own.into_iter().chain(self.parts.iter().map(|part| (part.name(), part.save())))
    }

    fn snapshot(&self) -> Snapshot {
        let parts = self.saved_parts().map(|(name, bytes)| (name.to_owned(), bytes)).collect();
        Snapshot { config: self.config.clone(), catalogue: Catalogue::of(self.census.rules()), parts }
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), String> {
        let rules = self.census.rules().clone();
        let renumbering = Renumbering::new(&snapshot.catalogue, &rules);
        self.census = snapshot.part("census", |saved| Census::restore(rules.clone(), saved, &renumbering))?;
        self.trackers = snapshot.part("trackers", decode::<Trackers>)?;
        let slots = self.census.roster().entities().len();
        let Trackers { agents, paces, thinks, acts, .. } = &self.trackers;
        if agents.len() != slots || paces.len() != slots || thinks.slots().max(acts.slots()) > slots {
            return Err("its trackers do not match its census".to_owned());
        }
        let gone = snapshot.catalogue.names().filter(|name| rules.program.text(Entity::named(name)).is_none());
        Arc::make_mut(&mut self.trackers.old_names).extend(gone.map(|name| (Entity::named(name), name.clone())));

        let mut post = self.post();
        for index in 0..post.earlier.len() {
            post.at(index, |part, post| snapshot.part(part.name(), |saved| part.restore(saved, &renumbering, post)))?;
        }
        self.refit_agents(&renumbering)?;
        self.deliver();
        Ok(())
    }

    /// Stops the actions that the rules in force no longer have, and has their agents think.
    fn refit_agents(&mut self, renumbering: &Renumbering) -> Result<(), String> {
        let (rules, mut outbox) = (self.census.rules().clone(), Box::<Outbox>::default());
        for (slot, entity) in self.census.roster().iter().collect::<Vec<_>>() {
            let (agent, stopped) = (&mut self.trackers.agents[slot.index()], outbox.events.len());
            agent.renumber(entity, self.census.kind(slot), renumbering, &rules, &handlers(&self.parts), &mut outbox)?;
            if outbox.events.len() > stopped {
                self.trackers.acts.set(slot, self.trackers.now);
                self.wake(slot);
            }
            if self.trackers.thinks.get(slot) == Schedule::NEVER && self.next_think(slot) != Schedule::NEVER {
                self.wake(slot);
            }
        }
        self.pass_on(&mut outbox);
        Ok(())
    }
}

impl Snapshot {
    fn part<T>(&self, name: &str, restore: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T, String> {
        let saved = self.parts.get(name).ok_or_else(|| format!("it lacks the part `{name}`"))?;
        restore(saved).map_err(|reason| format!("its part `{name}` is damaged: {reason}"))
    }
}
