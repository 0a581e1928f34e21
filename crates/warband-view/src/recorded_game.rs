//! A recording as the viewer shows it: one from a file, or the latest that a running game has made.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Value as Json, json};
use warband::recording::{Playback, RecordedWorld, Recorder};
use warband::space::Grid;
use warband::{Engine, Entity, Error, Report, Tick, Value, Vec2};

use crate::details::LOOK_BACK;
use crate::{Game, Rehearsal};

/// How many seconds of a running game are played through for the timeline's sake. Further back, it would lag.
const LIVE_LOOK_BACK: Tick = 5;

/// A recording of any game, at one tick.
pub struct RecordedGame {
    name: String,
    playback: Playback,
    /// Where later ticks come from, while the game runs.
    feed: Option<Recorder>,
    /// A tick that could not be run, and why.
    fault: Option<(Tick, String)>,
    /// Everyone's position and side in this tick. They are read together, which is far quicker.
    whereabouts: OnceCell<HashMap<Entity, (Vec2, Entity)>>,
}

impl RecordedGame {
    /// `name` is the page's title.
    pub fn new(name: &str, playback: Playback) -> Self {
        Self { name: name.to_owned(), playback, feed: None, fault: None, whereabouts: OnceCell::new() }
    }

    pub(crate) fn live(recorder: &Recorder) -> Result<Self, Error> {
        let playback = Playback::at_keyframe(recorder.recording()?, Tick::MAX)?;
        Ok(Self { feed: Some(recorder.clone()), ..Self::new("Running game", playback) })
    }

    /// The recording at this tick.
    pub fn playback(&self) -> &Playback {
        &self.playback
    }

    /// Why it cannot go on from this tick, if it has tried and failed.
    pub(crate) fn fault(&self) -> Option<&str> {
        self.fault.as_ref().filter(|(tick, _)| *tick == self.now()).map(|(_, why)| why.as_str())
    }

    /// A running game's older ticks are let go only when a later one is wanted, so that a paused page keeps its own.
    fn catch_up(&mut self, tick: Tick) -> Result<(), Error> {
        let Some(feed) = self.feed.as_ref().filter(|_| tick > *self.playback.recording().ticks().end()) else {
            return Ok(());
        };
        self.playback.update(feed.recording()?)
    }

    /// The tick from which to run to `tick`, so that the timeline before it is whole.
    fn lead_in(&self, tick: Tick, known: Range<Tick>) -> Tick {
        let seconds = if self.feed.is_some() { LIVE_LOOK_BACK } else { LOOK_BACK };
        let earliest = tick.saturating_sub(seconds * self.engine().config().rate.0 as Tick);
        let earliest = earliest.max(*self.playback.recording().ticks().start());
        let past_fault = self.fault.as_ref().is_some_and(|(at, _)| *at < tick);
        match known {
            _ if past_fault || (known.start..=known.end).contains(&tick) => tick,
            _ if known.contains(&earliest) => known.end,
            _ => earliest,
        }
    }

    fn whereabouts(&self, of: Entity) -> (Vec2, Entity) {
        let read = |entities: &[Entity]| {
            let [positions, sides] = ["position", "side"].map(|name| self.playback.attribute(name, entities));
            let known = |value: Option<Value>| value.unwrap_or(Value::Missing);
            positions.into_iter().zip(sides).map(move |(at, side)| (known(at).position(), known(side).id()))
        };
        let everyone = self.whereabouts.get_or_init(|| {
            let entities = self.entities();
            entities.iter().copied().zip(read(&entities)).collect()
        });
        let outsider = || of.is_games().then(|| read(&[of]).next()).flatten();
        everyone.get(&of).copied().or_else(outsider).unwrap_or((Vec2::MISSING, Entity::NONE))
    }
}

impl Game for RecordedGame {
    type World = RecordedWorld;
    type Command = ();

    fn engine(&self) -> &Engine<RecordedWorld> {
        self.playback.engine()
    }

    fn world(&self) -> &RecordedWorld {
        self.playback.world()
    }

    fn about(&self) -> Json {
        let latest = self.feed.as_ref().and_then(|feed| feed.recording().ok());
        let recording = latest.as_ref().unwrap_or(self.playback.recording());
        let (first, last) = recording.ticks().into_inner();
        let (source, description) = match (&self.feed, recording.is_cut_short()) {
            (Some(_), _) => ("live", String::new()),
            (None, true) => ("recording", format!("Ticks {first} to {last}, where it is cut short")),
            (None, false) => ("recording", format!("Ticks {first} to {last}")),
        };
        json!({"name": self.name, "description": description, "source": source, "ticks": last, "places": []})
    }

    fn area(&self) -> Option<[Vec2; 2]> {
        let size = self.grid().map(|grid| Vec2::new(grid.width() as f32, grid.height() as f32))?;
        Some([Vec2::ZERO, size].map(|corner| self.engine().map_transform().to_world(corner)))
    }

    fn entities(&self) -> Vec<Entity> {
        self.engine().entities().filter(|entity| !entity.is_made()).collect()
    }

    fn contains(&self, entity: Entity) -> bool {
        self.engine().kind(entity).is_some()
    }

    fn name(&self, of: Entity) -> Option<&str> {
        let text = || (!of.is_games()).then(|| self.engine().text(of)).filter(|text| !text.is_empty());
        self.playback.name(of).or_else(text)
    }

    fn named(&self, name: &str) -> Option<Entity> {
        self.playback.names().find(|&(_, given)| given == name).map(|(entity, _)| entity)
    }

    fn kind(&self, of: Entity) -> Option<&str> {
        self.engine().kind(of)
    }

    fn side(&self, of: Entity) -> Entity {
        let first_members = std::iter::successors(Some(of), |&squad| self.engine().members(squad).first().copied());
        first_members.filter(|it| !it.is_made()).map(|it| self.whereabouts(it).1).next().unwrap_or(Entity::NONE)
    }

    fn position(&self, of: Entity) -> Vec2 {
        self.whereabouts(of).0
    }

    fn attributes(&self) -> Vec<&str> {
        self.world().attributes().collect()
    }

    fn attribute(&self, name: &str, of: &[Entity]) -> Vec<Option<Value>> {
        self.playback.attribute(name, of)
    }

    fn grid(&self) -> Option<&Grid> {
        self.engine().map()
    }

    fn describe(&self, value: Value) -> String {
        self.name(value.id()).map_or_else(|| value.to_string(), str::to_owned)
    }

    fn step(&mut self) -> Result<Report, Error> {
        self.whereabouts.take();
        self.playback.step().inspect_err(|error| self.fault = Some((self.now(), error.to_string())))
    }

    fn rehearse(&self) -> Option<Rehearsal<Self>> {
        self.playback.rehearse().ok()
    }

    fn preview<T>(&self, ask: impl FnOnce(&Self) -> T) -> Result<T, Error> {
        Ok(ask(self))
    }

    fn is_over(&self) -> bool {
        self.feed.is_none() && self.now() == *self.playback.recording().ticks().end()
    }

    fn outcome(&self) -> Option<&str> {
        None
    }

    fn save(&self) -> Vec<u8> {
        self.now().to_le_bytes().to_vec()
    }

    fn resume(&self, saved: Option<&[u8]>) -> Result<Self, Error> {
        let tick = saved.and_then(|bytes| bytes.try_into().ok()).map_or(0, Tick::from_le_bytes);
        let mut playback = Playback::at_keyframe(self.playback.recording().clone(), tick)?;
        playback.seek(tick)?;
        Ok(Self { feed: self.feed.clone(), fault: self.fault.clone(), ..Self::new(&self.name, playback) })
    }

    fn start_towards(&mut self, tick: Tick, known: Range<Tick>) -> Result<Option<Tick>, Error> {
        self.whereabouts.take();
        self.catch_up(tick)?;
        let tick = self.playback.recording().nearest_tick(tick);
        if self.fault().is_some() && self.playback.is_on_the_way_to(tick) {
            return Ok(Some(self.now()));
        }
        let from = self.lead_in(tick, known);
        if !((from..=tick).contains(&self.now()) || self.playback.is_on_the_way_to(from)) {
            self.playback = Playback::at_keyframe(self.playback.recording().clone(), from)?;
        }
        Ok(Some(tick))
    }

    fn recorded(&self) -> Option<&RecordedGame> {
        Some(self)
    }
}
