//! Runs an engine through a recording again, with no game.

use std::sync::Arc;

use warband_core::{Config, Entity, Tick, Value};
use warband_expr::{Unknowns, Word};
use warband_spec::{Diagnostics, Document};

use super::capture::{EntityNames, fingerprint};
use super::file::{Record, take};
use super::handler_runs::HandlerRuns;
use super::setup::Setup;
use super::timeline::Segment;
use super::{Call, RecordedWorld, Recording};
use crate::{Engine, Error, Report, Specs, snapshot};

const OVER_BUDGET: &str = "the recording's game had budgets far above the defaults, so it may take very long to play; \
                           if you trust it, open it with `--trust`, or in Rust with `Recording::trusted`";

/// A recording at one of its ticks: an engine that is as the game's was just before that tick, and the world that the
/// tick read. Ask it anything, as in `playback.engine().explain(playback.world(), agent)`.
///
/// Each tick that it runs is checked against what the game's engine produced, so it never shows what did not happen.
pub struct Playback {
    recording: Recording,
    /// The setup and the keyframe that it has come from.
    setup_record: Record,
    keyframe: Record,
    setup: Setup,
    engine: Engine<RecordedWorld>,
    world: RecordedWorld,
    unknowns: Arc<Unknowns>,
    names: EntityNames,
    /// Those who were chosen, if the tick is one of [`Engine::think`].
    only: Option<Vec<Entity>>,
    fingerprint: u64,
}

impl Playback {
    /// A recording at its first tick.
    pub fn new(recording: Recording) -> Result<Self, Error> {
        Self::at_keyframe(recording, 0)
    }

    /// The same recording at the latest keyframe from which `tick` can be reached.
    pub fn at_keyframe(recording: Recording, tick: Tick) -> Result<Self, Error> {
        let index = recording.segment_for(tick);
        let Segment { setup: setup_record, keyframe, .. } = &recording.segments()[index];
        let damaged = |why: String| damaged(keyframe.tick, &why);
        let setup: Setup = take(&mut setup_record.body()).map_err(damaged)?;
        let world = RecordedWorld::new(&setup);
        let unknowns = Arc::<Unknowns>::default();
        let specs = recorded_specs(&setup)
            .and_then(|mut document| Specs::from_document(&mut document, &world.registry(&setup, &unknowns)))
            .map_err(|errors| damaged(format!("its specs have errors:\n{errors}")))?;
        let (_, snapshot): (EntityNames, &[u8]) = take(&mut keyframe.body()).map_err(damaged)?;
        let config = snapshot::config_of(snapshot).map_err(damaged)?;
        if !recording.is_trusted && config.check_budgets(&Config::default()).is_err() {
            return Err(Error::Recording(OVER_BUDGET.to_owned()));
        }
        let mut playback = Self {
            setup_record: setup_record.clone(),
            keyframe: keyframe.clone(),
            recording,
            setup,
            engine: Engine::new(specs, config),
            world,
            unknowns,
            names: EntityNames::new(),
            only: None,
            fingerprint: 0,
        };
        playback.enter_segment(index).map(|()| playback)
    }

    /// What it plays.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// The engine, whose next tick is [`now`](Self::now).
    pub fn engine(&self) -> &Engine<RecordedWorld> {
        &self.engine
    }

    /// What that tick read.
    pub fn world(&self) -> &RecordedWorld {
        &self.world
    }

    /// The tick that it is at.
    pub fn now(&self) -> Tick {
        self.engine.now()
    }

    /// The specs in force at this tick, as JSON with all includes, inheritance and parameters resolved.
    pub fn specs(&self) -> &str {
        &self.setup.specs
    }

    /// The same on many lines, for a person to edit.
    pub fn specs_for_editing(&self) -> String {
        recorded_specs(&self.setup).ok().and_then(|specs| specs.json_at(&[])).unwrap_or_default()
    }

    /// The names that the game has given, in order of id.
    pub fn names(&self) -> impl Iterator<Item = (Entity, &str)> {
        self.names.iter().map(|(&entity, name)| (entity, name.as_str()))
    }

    /// The name that the game has given an entity.
    pub fn name(&self, of: Entity) -> Option<&str> {
        self.names.get(&of).map(String::as_str)
    }

    /// One of the game's attributes of each of some entities: `None` where it is not known, and missing if the game has
    /// no such attribute.
    pub fn attribute(&self, name: &str, of: &[Entity]) -> Vec<Option<Value>> {
        let signature = self.engine.specs().registry().vocabulary().get(Word::Input, name);
        let Some(signature) = signature.filter(|_| self.world.attributes().any(|known| known == name)) else {
            return vec![Some(Value::Missing); of.len()];
        };
        self.engine.read(&self.world, |_, reader| {
            let read = |&entity: &Entity| {
                let (value, is_known) = self.unknowns.during(|| reader.attribute(signature.address, entity));
                is_known.then_some(value)
            };
            of.iter().map(read).collect()
        })
    }

    /// Goes to a tick, or to the [nearest](Recording::nearest_tick) that was recorded.
    pub fn seek(&mut self, tick: Tick) -> Result<(), Error> {
        let tick = self.recording.nearest_tick(tick);
        if !self.is_on_the_way_to(tick) {
            self.enter_segment(self.recording.segment_for(tick))?;
        }
        while self.now() < tick {
            self.step()?;
        }
        Ok(())
    }

    /// Whether `tick` lies ahead with no keyframe between, so that stepping is the quickest way there.
    pub fn is_on_the_way_to(&self, tick: Tick) -> bool {
        self.now() <= tick && self.recording.segments()[self.recording.segment_for(tick)].keyframe.is(&self.keyframe)
    }

    /// Runs this tick, and goes to the next. At the last tick, or after an error, it stays where it is.
    pub fn step(&mut self) -> Result<Report, Error> {
        let tick = self.now();
        let report = self.run_tick()?;
        let moved_on = if fingerprint(&report.output) != self.fingerprint || !self.world.handler_runs.are_all_played() {
            Err(self.difference(tick))
        } else if tick >= *self.recording.ticks().end() {
            self.return_to(tick)
        } else if self.is_on_the_way_to(tick + 1) {
            self.enter_tick()
        } else {
            self.enter_segment(self.recording.segment_for(tick + 1))
        };
        moved_on.map(|()| report).or_else(|error| self.return_to(tick).and(Err(error)))
    }

    /// Runs this tick on a copy of the engine, and gives the copy and its report. The playback stays where it is.
    pub fn rehearse(&self) -> Result<(Engine<RecordedWorld>, Report), Error> {
        let mut engine = self.engine.clone();
        let report = run_tick(&mut engine, &self.world, self.only());
        self.world.handler_runs.rewind();
        Ok((engine, report?))
    }

    /// Goes on with a later state of the same recording, such as that of a game that is running.
    pub fn update(&mut self, recording: Recording) -> Result<(), Error> {
        self.recording = recording;
        self.seek(self.now())
    }

    /// The recorded specs with `edits` on top, for a registry of this recording's.
    pub(super) fn edited_specs(&self, edits: &[Document]) -> Result<Specs<RecordedWorld>, Diagnostics> {
        let mut document = recorded_specs(&self.setup)?;
        edits.iter().for_each(|edit| document.overlay(edit));
        Specs::from_document(&mut document, &self.world.registry(&self.setup, &Arc::new(Unknowns::for_edited_specs())))
    }

    pub(super) fn only(&self) -> Option<&[Entity]> {
        self.only.as_deref()
    }

    fn run_tick(&mut self) -> Result<Report, Error> {
        run_tick(&mut self.engine, &self.world, self.only.as_deref())
    }

    /// Comes to a tick that has been reached before, from its keyframe.
    fn return_to(&mut self, tick: Tick) -> Result<(), Error> {
        self.enter_segment(self.recording.segment_for(tick))?;
        while self.now() < tick {
            self.run_tick()?;
            self.enter_tick()?;
        }
        Ok(())
    }

    fn enter_segment(&mut self, index: usize) -> Result<(), Error> {
        let Segment { setup, keyframe, .. } = &self.recording.segments()[index];
        let tick = keyframe.tick;
        if !setup.is(&self.setup_record) {
            return Self::at_keyframe(self.recording.clone(), tick).map(|playback| *self = playback);
        }
        self.keyframe = keyframe.clone();
        let snapshot: &[u8];
        (self.names, snapshot) = take(&mut keyframe.body()).map_err(|why| damaged(tick, &why))?;
        self.engine.restore(snapshot).map_err(|error| damaged(tick, &error.to_string()))?;
        if self.now() != tick {
            return Err(damaged(tick, "its keyframe is of another tick"));
        }
        self.world.reset();
        self.enter_tick()
    }

    /// Makes the calls that came before the engine's next tick, and takes on the world that it read.
    fn enter_tick(&mut self) -> Result<(), Error> {
        let tick = self.now();
        let segment = &self.recording.segments()[self.recording.segment_for(tick)];
        let record = tick.checked_sub(segment.keyframe.tick).and_then(|index| segment.ticks.get(index as usize));
        let record = record.ok_or_else(|| damaged(tick, "it is lacking"))?.clone();
        self.read_tick(record.body()).map_err(|why| damaged(tick, &why))
    }

    fn read_tick(&mut self, mut bytes: &[u8]) -> Result<(), String> {
        let mut calls: &[u8] = take(&mut bytes)?;
        while !calls.is_empty() {
            let call = take(&mut calls)?;
            match call {
                Call::World(world) => self.world.read(world)?,
                Call::SetName(entity, name) => _ = self.names.insert(entity, name.to_owned()),
                Call::Despawn(entity) => _ = self.names.remove(&entity),
                _ => {}
            }
            // The game's call was refused in the same way.
            let _ = call.repeat(&mut self.engine, &self.world);
        }
        let shares: Vec<&[u8]>;
        (self.only, self.fingerprint, shares) = take(&mut bytes)?;
        self.unknowns.set_turn_based(self.only.is_some());
        self.world.handler_runs = HandlerRuns::default();
        shares.into_iter().try_for_each(|runs| self.world.handler_runs.read(runs))?;
        self.world.read(bytes)
    }

    fn difference(&self, tick: Tick) -> Error {
        let (theirs, ours) = (&self.setup.version, env!("CARGO_PKG_VERSION"));
        let cause = if theirs == ours {
            "Either one of the game's closures gave two answers to one question in a tick, or the game has another \
             build of Warband"
                .to_owned()
        } else {
            format!("It was recorded with Warband {theirs:?}, and this is {ours}: open it with that version")
        };
        Error::Recording(format!("tick {tick} of the recording does not run as it did in the game. {cause}"))
    }
}

fn run_tick(
    engine: &mut Engine<RecordedWorld>,
    world: &RecordedWorld,
    only: Option<&[Entity]>,
) -> Result<Report, Error> {
    let tick = engine.now();
    match only {
        Some(chosen) => engine.think(world, chosen).map_err(|error| damaged(tick, &error.to_string())),
        None => Ok(engine.tick(world)),
    }
}

fn recorded_specs(setup: &Setup) -> Result<Document, Diagnostics> {
    Document::parse("the recorded specs", &setup.specs)
}

fn damaged(tick: Tick, why: &str) -> Error {
    Error::Recording(format!("the recording is damaged at tick {tick}: {why}"))
}
