//! An engine's side of recording: turns its calls and ticks into records, and hands them to its recorders.

use std::collections::BTreeMap;
use std::sync::Arc;

use warband_core::Entity;
use warband_world::Event;

use super::answers::AnswerLog;
use super::file::{self, Record, RecordKind, put, put_bytes};
use super::handler_runs::TappedHandlers;
use super::recorder::Lease;
use super::samples::{Samples, timed};
use super::setup::{Setup, SpecsView};
use super::tap::{Numbering, TappedSource};
use super::{Call, Note};
use crate::report::TickOutput;
use crate::state::{EngineState, GameAccess};
use crate::tick::TickBuffers;

/// The names that a game has given its entities.
pub(super) type EntityNames = BTreeMap<Entity, String>;

#[derive(Default)]
pub(crate) struct Capture {
    recorders: Vec<Lease>,
    /// Made in the first tick under the present specs.
    reading: Option<WorldReading>,
    /// Whether the state has changed in a way that the calls do not show, so that a keyframe must come next.
    is_broken_off: bool,
    /// Those since the last tick.
    calls: Vec<u8>,
    names: EntityNames,
    record: Vec<u8>,
}

/// What is needed to record the world under one set of specs.
struct WorldReading {
    setup: Record,
    numbering: Numbering,
    samples: Samples,
    log: Arc<AnswerLog>,
    is_thorough: bool,
}

impl Capture {
    pub(super) fn add(&mut self, recorder: Lease) {
        self.recorders.retain(Lease::is_valid);
        self.recorders.push(recorder);
        self.break_off(true);
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.recorders.iter().any(Lease::is_valid)
    }

    /// The engine has taken on another state.
    pub(crate) fn break_off(&mut self, has_other_specs: bool) {
        self.is_broken_off = true;
        self.reading.take_if(|_| has_other_specs);
    }

    pub(super) fn log(&mut self, call: &Call<'_>) {
        match *call {
            Call::SetName(entity, name) => _ = self.names.insert(entity, name.to_owned()),
            Call::Despawn(entity) => _ = self.names.remove(&entity),
            Call::Spawn(..) => self.reading.iter_mut().for_each(|reading| reading.samples.is_stale = true),
            _ => {}
        }
        put(&mut self.calls, call);
    }

    pub(super) fn note(&mut self, note: &Note) {
        self.send(Record::new(RecordKind::Note, note.tick, note), None);
    }

    /// Runs `read`, which is part of a call between ticks that reads the world.
    pub(crate) fn read<T>(
        &mut self,
        state: &EngineState,
        game: GameAccess<'_>,
        read: impl FnOnce(GameAccess<'_>) -> T,
    ) -> T {
        // If a keyframe comes next, it will hold what the call did.
        let Some(reading) = self.reading.as_mut().filter(|_| !self.is_broken_off) else { return read(game) };
        reading.begin(state, game);
        let result = read(GameAccess { source: &reading.tap(game), ..game });
        self.record.clear();
        reading.end(state, game, &mut self.record);
        put(&mut self.calls, &Call::World(&self.record));
        result
    }

    /// Runs a tick, and records it.
    pub(crate) fn tick(
        &mut self,
        (state, output): (&mut EngineState, &mut TickOutput),
        (specs, game): (SpecsView<'_>, GameAccess<'_>),
        only: Option<&[Entity]>,
        buffers: &mut TickBuffers,
    ) {
        let tick = state.trackers.now;
        self.prepare(state, specs, game);
        let Some(reading) = &mut self.reading else { return state.tick(game, only, buffers, output) };
        reading.begin(state, game);
        let tapped = GameAccess { source: &reading.tap(game), handlers: &TappedHandlers(game.handlers), ..game };
        if reading.is_thorough {
            state.rehearse_explanations(GameAccess { probe: None, oversize_lists: None, ..tapped });
        }
        let ((), time) = timed(|| state.tick(tapped, only, buffers, output));

        let record = &mut self.record;
        file::begin(record);
        put_bytes(record, &self.calls);
        self.calls.clear();
        put(record, &(only, fingerprint(output), output.outboxes.len()));
        for outbox in &mut output.outboxes {
            let (last, runs) = &mut outbox.intents[0].recorded;
            put_bytes(record, runs);
            runs.clear();
            *last = 0;
        }
        reading.end(state, game, record);
        reading.samples.review(time);
        match file::seal(record, RecordKind::Tick, tick) {
            Ok(()) => self.recorders.iter().for_each(|recorder| recorder.add_tick(tick, record)),
            Err(error) => self.send(Err(error), None),
        }
    }

    /// Writes a keyframe, if one is needed or due.
    fn prepare(&mut self, state: &EngineState, specs: SpecsView<'_>, game: GameAccess<'_>) {
        let tick = state.trackers.now;
        let is_due = |recorder: &Lease| recorder.wants_keyframe(tick, state.config.rate);
        if self.reading.is_some() && !self.is_broken_off && !self.recorders.iter().any(is_due) {
            return;
        }
        if self.reading.is_none() {
            let is_thorough = self.recorders.iter().any(Lease::is_thorough);
            match WorldReading::new(state, specs, game, is_thorough) {
                Ok(reading) => self.reading = Some(reading),
                Err(error) => self.send(Err(error), None),
            }
        }
        let Some(reading) = &mut self.reading else { return };
        reading.samples.reset();
        let setup = reading.setup.clone();
        self.is_broken_off = false;
        self.calls.clear();
        self.names.retain(|&entity, _| !entity.is_made() || state.entities.slot(entity).is_some());
        self.send(Record::new(RecordKind::Keyframe, tick, &(&self.names, Bytes(&state.save()))), Some(&setup));
    }

    /// `setup` goes with a keyframe.
    fn send(&self, record: Result<Record, String>, setup: Option<&Record>) {
        self.recorders.iter().for_each(|recorder| recorder.add(record.as_ref(), setup));
    }
}

/// Bytes that are written in one copy, and read as a `&[u8]`.
struct Bytes<'a>(&'a [u8]);

impl serde::Serialize for Bytes<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl WorldReading {
    fn new(state: &EngineState, specs: SpecsView<'_>, game: GameAccess<'_>, is_thorough: bool) -> Result<Self, String> {
        let setup = Setup::new(specs, game.source)?;
        let log = Arc::default();
        (0..).zip(specs.curves).for_each(|(number, curve)| curve.watch(&log, number));
        Ok(Self {
            numbering: Numbering::new(specs.vocabulary),
            samples: Samples::new(&setup, state.entities.rules().kinds.len(), is_thorough),
            setup: Record::new(RecordKind::Setup, state.trackers.now, &setup)?,
            log,
            is_thorough,
        })
    }

    fn begin(&mut self, state: &EngineState, game: GameAccess<'_>) {
        self.log.open();
        state.read(game, |_, reader| self.samples.begin(&state.entities, game.source, reader));
    }

    fn tap<'a>(&'a self, game: GameAccess<'a>) -> TappedSource<'a> {
        TappedSource { source: game.source, numbering: &self.numbering, samples: &self.samples, log: &self.log }
    }

    /// Writes the world: its columns, and then the answers.
    fn end(&mut self, state: &EngineState, game: GameAccess<'_>, out: &mut Vec<u8>) {
        state.read(game, |_, reader| self.samples.end(game.source, reader, &self.log, out));
        self.log.close(out);
    }
}

/// A hash of what a tick produced, by which a playback knows that it has produced the same.
pub(super) fn fingerprint(output: &TickOutput) -> u64 {
    let mix = |hash: u64, bits: u64| (hash.rotate_left(23) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let acted = output.outboxes.iter().flat_map(|outbox| &outbox.events);
    let events = output.early_events.iter().chain(acted).chain(&output.late_events).map(|event| match event {
        Event::Started(it) => mix(it.agent.0 ^ it.action.0, it.context.target.0 ^ u64::from(it.score.to_bits())),
        Event::Stopped(it) => it.agent.0 ^ it.action.0 ^ (it.reason.outcome() as u64) << 32,
        Event::Notice(it) => it.agent.0 ^ it.subject.0,
    });
    let velocities = output.steering.iter().map(|it| it.velocity.x.to_bits() ^ it.velocity.y.to_bits().rotate_left(16));
    events.fold(mix(output.decisions as u64, velocities.fold(0, u32::wrapping_add).into()), mix)
}
