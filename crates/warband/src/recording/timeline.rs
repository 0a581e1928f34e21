//! A recording's records, sorted into the ticks that it shows.

use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Schedule, Tick, Vec2};

use super::file::{self, Record, RecordKind, take};
use crate::Error;

/// What a game has noted, or marked on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// The tick that it came before.
    pub tick: Tick,
    /// Whom it is about.
    pub about: Option<Entity>,
    /// Where, if it is a mark.
    pub place: Option<Vec2>,
    /// What it says.
    pub text: String,
}

/// A recording whose checksums hold, ready for a [`Playback`](super::Playback). Cheap to clone.
///
/// Where the game went back to an earlier tick, it shows what happened the last time.
#[derive(Clone)]
pub struct Recording {
    timeline: Arc<Timeline>,
    pub(super) is_trusted: bool,
}

struct Timeline {
    /// In order of tick. There is at least one, and each has a tick.
    segments: Vec<Segment>,
    notes: Vec<Note>,
    is_cut_short: bool,
}

/// A keyframe, and the unbroken run of ticks from it on.
pub(super) struct Segment {
    pub(super) setup: Record,
    pub(super) keyframe: Record,
    pub(super) ticks: Vec<Record>,
}

impl Segment {
    /// The tick after its last.
    pub(super) fn end(&self) -> Tick {
        self.keyframe.tick + self.ticks.len() as Tick
    }
}

impl Recording {
    /// Reads a file, which may be a stranger's, or still being written.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = File::open(&path).map_err(|error| format!("it cannot be read: {error}"));
        file.and_then(|file| Self::read(BufReader::new(file))).map_err(|why| unreadable(&why))
    }

    /// The same for a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes).map_err(|why| unreadable(&why))
    }

    /// Lets it be played although its game had budgets far above the defaults. A stranger's could then take any time.
    #[must_use]
    pub fn trusted(self) -> Self {
        Self { is_trusted: true, ..self }
    }

    /// Whether a file is meant as a recording: its name ends in `.wbr`, or it begins as one does.
    pub fn is_one(path: impl AsRef<Path>) -> bool {
        if path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wbr")) {
            return true;
        }
        let mut start = [0; file::MAGIC.len()];
        // Reading a pipe would take its start from whoever reads it next.
        let is_read = path.as_ref().is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
        is_read && start == *file::MAGIC
    }

    /// Its first and last tick. Ticks between them are lacking only where the game restored a later state.
    pub fn ticks(&self) -> RangeInclusive<Tick> {
        let segments = self.segments();
        segments[0].keyframe.tick..=segments[segments.len() - 1].end() - 1
    }

    /// The first tick that it has from `tick` on, or else its last.
    pub fn nearest_tick(&self, tick: Tick) -> Tick {
        let segment = &self.segments()[self.segment_for(tick)];
        tick.clamp(segment.keyframe.tick, segment.end() - 1)
    }

    /// The game's notes and marks, in order.
    pub fn notes(&self) -> &[Note] {
        &self.timeline.notes
    }

    /// Whether its recorder was never stopped: the game crashed or is still running, or the end of the file is lost.
    pub fn is_cut_short(&self) -> bool {
        self.timeline.is_cut_short
    }

    pub(super) fn segments(&self) -> &[Segment] {
        &self.timeline.segments
    }

    /// The index of the segment that has the [nearest tick](Self::nearest_tick).
    pub(super) fn segment_for(&self, tick: Tick) -> usize {
        self.segments().partition_point(|segment| segment.end() <= tick).min(self.segments().len() - 1)
    }

    fn read(file: impl Read) -> Result<Self, String> {
        Self::from_records(file::read(file)?)
    }

    pub(super) fn from_records(records: Vec<Record>) -> Result<Self, String> {
        let mut timeline = Timeline { segments: Vec::new(), notes: Vec::new(), is_cut_short: true };
        let mut setup = None;
        // It counts only once its tick has come.
        let mut keyframe = None;
        for record in records {
            let tick = record.tick;
            let misplaced = || format!("it is damaged: a record of tick {tick} is out of place");
            match record.kind {
                _ if !timeline.is_cut_short || tick >= Schedule::NEVER - 1 => return Err(misplaced()),
                RecordKind::Setup => setup = Some(record),
                RecordKind::Keyframe => keyframe = Some((setup.clone().ok_or_else(misplaced)?, record)),
                RecordKind::Tick => {
                    keyframe.take().into_iter().for_each(|(setup, keyframe)| timeline.begin_segment(setup, keyframe));
                    let segment = timeline.segments.last_mut().filter(|segment| segment.end() == tick);
                    segment.ok_or_else(misplaced)?.ticks.push(record);
                }
                RecordKind::Note => {
                    let note = take(&mut record.body()).map_err(|why| format!("a note is damaged: {why}"))?;
                    timeline.notes.push(note);
                }
                RecordKind::End => timeline.is_cut_short = false,
            }
        }
        if timeline.segments.is_empty() {
            let why = if timeline.is_cut_short { "it is cut short before its first tick" } else { "it has no tick" };
            return Err(why.to_owned());
        }
        timeline.notes.sort_by_key(|note| note.tick);
        Ok(Self { timeline: Arc::new(timeline), is_trusted: false })
    }
}

impl Timeline {
    /// Whatever was recorded of this tick and later ones is superseded.
    fn begin_segment(&mut self, setup: Record, keyframe: Record) {
        let tick = keyframe.tick;
        while self.segments.pop_if(|last| last.keyframe.tick >= tick).is_some() {}
        if let Some(last) = self.segments.last_mut() {
            last.ticks.truncate((tick - last.keyframe.tick) as usize);
        }
        let current = self.notes.len() - self.notes.iter().rev().take_while(|note| note.tick == tick).count();
        let superseded = self.notes[..current].iter().rev().take_while(|note| note.tick > tick).count();
        self.notes.drain(current - superseded..current);
        self.segments.push(Segment { setup, keyframe, ticks: Vec::new() });
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recording").field("ticks", &self.ticks()).finish_non_exhaustive()
    }
}

fn unreadable(why: &str) -> Error {
    Error::Recording(format!("the recording cannot be opened: {why}"))
}
