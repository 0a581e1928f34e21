//! The engine and the game in one file.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use warband::{Difference, Entity, Error};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{ScriptProgress, Simulation};
use crate::game::{RowlessScopes, WorldState};
use crate::{Options, Scenario};

const MAGIC: &[u8; 12] = b"WARBAND RUN\n";
const VERSION: u32 = 2;
const WORLD: &str = "world";

/// A saved [`Simulation`].
#[derive(Serialize, Deserialize)]
pub struct Save {
    options: Options,
    hashes: ScenarioHashes,
    /// The name of each kind that rows refer to by number.
    kinds: Vec<String>,
    world: WorldState,
    progress: ScriptProgress,
    engine: Vec<u8>,
    /// Format 1 ends before this.
    rowless: Option<RowlessScopes>,
}

/// Hashes of what a run started from. Its specs are left out, since they may be patched.
#[derive(Serialize, Deserialize)]
struct ScenarioHashes {
    map: u64,
    script: u64,
}

impl ScenarioHashes {
    fn of(scenario: &Scenario) -> Self {
        let loaded = &scenario.loaded;
        Self { map: xxh3_64(&encode(&loaded.ground)), script: loaded.fingerprint.hash }
    }
}

impl Save {
    /// Reads what [`Simulation::save`] gave.
    pub fn open(bytes: &[u8]) -> Result<Self, Error> {
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| refusal("it is not a saved run"))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        let body = match u32::from_le_bytes(*version) {
            1..=VERSION if u64::from_le_bytes(*checksum) != xxh3_64(body) => return Err(damaged()),
            1 => Cow::from([body, &encode(&None::<RowlessScopes>)].concat()),
            VERSION => Cow::from(body),
            version => {
                return Err(refusal(&format!(
                    "it has format {version}, and this Warband reads formats 1 to {VERSION}"
                )));
            }
        };
        postcard::from_bytes(&body).map_err(|_| damaged())
    }

    /// Whether it is of this scenario, with these parameters and on this map.
    pub fn is_of(&self, scenario: &Scenario) -> bool {
        self.hashes.map == ScenarioHashes::of(scenario).map && scenario.loaded.fingerprint.matches(self.hashes.script)
    }

    /// The parameters, seed and map with which to load the scenario again.
    pub fn options(&self) -> &Options {
        &self.options
    }
}

impl Simulation {
    /// The whole state, in bytes that are the same on every target.
    pub fn save(&self) -> Vec<u8> {
        let body = encode(&Save {
            options: Options { seed: Some(self.scenario.config.seed), ..self.scenario.loaded.options.clone() },
            hashes: ScenarioHashes::of(&self.scenario),
            kinds: self.scenario.loaded.symbols.kinds.values().cloned().collect(),
            world: self.world.state.clone(),
            progress: self.progress.clone(),
            engine: self.engine.save(),
            rowless: Some(self.world.rowless.clone()),
        });
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// Carries on from a save. The scenario must be the one that it started from, but its specs may have changed.
    pub fn resume(scenario: &Scenario, save: Save) -> Result<Self, Error> {
        let hashes = ScenarioHashes::of(scenario);
        if !save.is_of(scenario) {
            let what = if hashes.map == save.hashes.map { "scenario" } else { "map or scenario" };
            return Err(refusal(&format!("it was saved from another {what}, or with other parameters")));
        }
        if let Some(seed) = save.options.seed.filter(|&seed| seed != scenario.config.seed) {
            return Err(refusal(&format!("it was saved with seed {seed}, not {}", scenario.config.seed)));
        }
        let mut simulation = Self::empty(scenario);
        let lengths = |progress: &ScriptProgress| (progress.events.len(), progress.expectations.len());
        (lengths(&save.progress) == lengths(&simulation.progress)).then_some(()).ok_or_else(damaged)?;
        simulation.progress = save.progress;
        let is_format_1 = save.rowless.is_none();
        simulation.world.restore(save.world, save.rowless.unwrap_or_default(), &save.kinds).ok_or_else(damaged)?;
        simulation.apply_mobilities()?;
        simulation.engine.restore(&save.engine)?;
        if is_format_1 {
            simulation.engine.entities().collect::<Vec<_>>().into_iter().for_each(|it| simulation.track_squad(it));
        }
        Ok(simulation)
    }

    /// A hash of the engine and the world together.
    pub fn checksum(&self) -> u64 {
        self.own_checksums()
            .into_iter()
            .fold(self.engine.checksum(), |whole, (_, own)| xxh3_64_with_seed(&own.to_le_bytes(), whole))
    }

    /// The name and hash of each part of the engine, then of the `world` and of the scenario's `script`.
    pub fn checksums(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.engine.checksums().chain(self.own_checksums())
    }

    /// Where it differs from another run of the same scenario.
    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        let own = self.own_checksums().into_iter().zip(other.own_checksums()).filter(|(ours, theirs)| ours != theirs);
        let own = own.map(|((part, _), _)| match part {
            WORLD => Difference::between(part, self.entity_checksums(), other.entity_checksums()),
            _ => Difference { part, entities: Vec::new() },
        });
        self.engine.differences(&other.engine).into_iter().chain(own).collect()
    }

    fn own_checksums(&self) -> [(&'static str, u64); 2] {
        [
            (WORLD, xxh3_64(&encode(&(&self.world.state, &self.world.rowless)))),
            ("script", xxh3_64(&encode(&self.progress))),
        ]
    }

    fn entity_checksums(&self) -> impl Iterator<Item = (Entity, u64)> {
        let world = &self.world;
        let values = |entity| world.attributes().map(|(name, _)| world.attribute(entity, name)).collect::<Vec<_>>();
        world.entities().map(move |entity| (entity, xxh3_64(&encode(&values(entity)))))
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("all state can be written")
}

fn refusal(reason: &str) -> Error {
    Error::Snapshot(reason.to_owned())
}

fn damaged() -> Error {
    refusal("it is damaged or cut short")
}
