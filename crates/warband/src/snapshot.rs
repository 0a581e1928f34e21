//! Saving, restoring and reloading, which are one mechanism.

mod format;
mod restore;
mod upgrade;

use warband_core::Config;
use warband_expr::World;
use warband_world::{SavedNames, System, SystemId, decode, encode};

use self::format::{Section, Sections};
use crate::state::EngineState;
use crate::{Engine, Error, Specs};

/// The sections that the engine writes itself, which every snapshot has.
pub(crate) const CONFIG: &str = "config";
pub(crate) const NAMES: &str = "names";
pub(crate) const ENTITIES: &str = SystemId::Entities.name();
pub(crate) const TRACKERS: &str = "trackers";
const OWN_LAYOUT: u32 = 1;

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// The engine's whole state, in bytes that are the same on every target.
    pub fn save(&self) -> Vec<u8> {
        self.state.save()
    }

    /// Takes on a saved state, its configuration included. The specs may have changed since: definitions are matched
    /// by name, and what is gone is stopped and reported. After an error the engine is as it was.
    ///
    /// A snapshot cannot raise a budget far above its default, unless this engine was made with one as large.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), Error> {
        self.state = self.restored(saved, &self.specs).map_err(Error::Snapshot)?;
        self.capture.iter_mut().for_each(|capture| capture.break_off(false));
        Ok(())
    }

    /// Swaps in new specs, as if the engine had been saved and then restored under them.
    pub fn reload(&mut self, specs: Specs<W, C>) -> Result<(), Error> {
        self.state = self.restored(&self.save(), &specs).map_err(Error::Snapshot)?;
        self.specs = specs;
        self.capture.iter_mut().for_each(|capture| capture.break_off(true));
        Ok(())
    }

    fn restored(&self, saved: &[u8], specs: &Specs<W, C>) -> Result<EngineState, String> {
        let mut sections = Sections::read(saved)?;
        let config = sections.config()?;
        let catalogue: SavedNames = sections.versioned(NAMES, SavedNames::LAYOUT, SavedNames::upgrade, decode)?;
        config.check_budgets(&self.state.config)?;
        let channels = catalogue.channels().map_err(|reason| format::damaged(NAMES, reason))?;
        let present = &self.state;
        let is_as_now = config == present.config && channels == present.entities.rules().channels;
        let compiled = if is_as_now && std::ptr::eq(specs, &self.specs) {
            present.compiled.clone()
        } else {
            specs.compiled_after(channels, &config).map_err(|problem| problem.message)?
        };
        let mut state = EngineState::new(compiled, config);
        state.isolated(|state| state.restore(sections, &catalogue))?;
        Ok(state)
    }
}

impl EngineState {
    pub(crate) fn save(&self) -> Vec<u8> {
        format::write(self.settings().chain(self.sections()))
    }

    /// What the state was made under.
    pub(crate) fn settings(&self) -> impl Iterator<Item = Section> {
        let names = encode(&SavedNames::of(self.entities.rules()));
        [own((CONFIG, encode(&self.config))), Section { name: NAMES, layout: SavedNames::LAYOUT, bytes: names }]
            .into_iter()
    }

    /// All that ticks change.
    pub(crate) fn sections(&self) -> impl Iterator<Item = Section> {
        let parts = self.systems.all().into_iter().map(|it| Section {
            name: it.id().name(),
            layout: it.layout(),
            bytes: it.save(),
        });
        let trackers = encode(&(&self.trackers, &self.trackers.agents, &self.trackers.paces));
        let entities = Section { name: ENTITIES, layout: self.entities.layout(), bytes: self.entities.save() };
        [entities, Section { name: TRACKERS, layout: upgrade::TRACKERS_LAYOUT, bytes: trackers }]
            .into_iter()
            .chain(parts)
    }
}

/// The configuration that a snapshot was saved under.
pub(crate) fn config_of(saved: &[u8]) -> Result<Config, String> {
    Sections::read(saved)?.config()
}

fn own((name, bytes): (&'static str, Vec<u8>)) -> Section {
    Section { name, layout: OWN_LAYOUT, bytes }
}

impl Sections<'_> {
    fn config(&mut self) -> Result<Config, String> {
        let config: Config = self.own(CONFIG, decode)?;
        (1..=1000).contains(&config.rate.0).then_some(config).ok_or_else(|| "its tick rate is out of range".to_owned())
    }

    /// Reads one of the engine's own sections.
    fn own<T>(&mut self, name: &str, read: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T, String> {
        self.versioned(name, OWN_LAYOUT, |layout, _| Err(format!("there never was a layout {layout}")), read)
    }

    /// The same, for one that has had earlier layouts.
    fn versioned<T>(
        &mut self,
        name: &str,
        layout: u32,
        upgrade: impl Fn(u32, &[u8]) -> Result<Vec<u8>, String>,
        read: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<T, String> {
        let saved = self.take(name, layout, upgrade)?;
        read(&saved.ok_or_else(|| format!("it lacks the part `{name}`"))?)
            .map_err(|reason| format::damaged(name, &reason))
    }
}
