//! Where records go: to a file as they come, or to memory that keeps only the latest.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use warband_core::{Tick, TickRate};

use super::Recording;
use super::file::{self, Record, RecordKind};
use crate::Error;
use crate::error::within;

/// Seconds between keyframes, at most. To go to a tick, a playback runs from the keyframe before it.
const KEYFRAME_SECONDS: f32 = 10.0;
/// What [`Recorder::last_seconds`] may keep, in bytes, unless it is told otherwise.
const DEFAULT_MEMORY: usize = 256 << 20;

/// Where [`Engine::record`](crate::Engine::record) puts a recording. Its clones are the same recorder, and work on any
/// thread, so a panic hook can keep one and [save](Self::save) it.
#[derive(Clone)]
pub struct Recorder(Arc<Mutex<RecorderState>>);

struct RecorderState {
    destination: Destination,
    is_thorough: bool,
    /// Counts the engines that it has been given to. Only the last may write.
    leases: u64,
    is_stopped: bool,
    /// Why it has stopped by itself.
    failure: Option<String>,
    /// The tick of the last keyframe.
    keyframe: Tick,
    rate: TickRate,
}

enum Destination {
    File { file: Option<File>, path: PathBuf, setup: Option<Record> },
    Memory(RecentRecords),
}

struct RecentRecords {
    seconds: f32,
    most_bytes: usize,
    /// Each from its setup and keyframe on, but for notes that came before the first.
    segments: VecDeque<RecentSegment>,
}

#[derive(Default)]
struct RecentSegment {
    /// The tick of its keyframe, once it has one.
    start: Option<Tick>,
    records: Vec<Record>,
    bytes: usize,
}

impl Recorder {
    /// Writes each tick to a new file as it ends. If the game crashes, the file opens up to its last whole tick.
    pub fn to_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let file = File::create(&path).and_then(|mut file| file.write_all(&file::header()).map(|()| file));
        let file = Some(file.map_err(|error| Error::Recording(cannot_write(&path, &error)))?);
        Ok(Self::new(Destination::File { file, path, setup: None }))
    }

    /// Keeps at least this many of the last seconds in memory, from 0.001 to 1,000,000, as far as 256 MiB can hold them.
    pub fn last_seconds(seconds: f32) -> Result<Self, Error> {
        Self::last_seconds_within(seconds, DEFAULT_MEMORY)
    }

    /// The same within `bytes` of memory. The latest keyframe and tick are kept even if they need more.
    pub fn last_seconds_within(seconds: f32, bytes: usize) -> Result<Self, Error> {
        let seconds = within("the seconds to keep", seconds, 0.001, 1e6)?;
        Ok(Self::new(Destination::Memory(RecentRecords { seconds, most_bytes: bytes, segments: VecDeque::new() })))
    }

    /// Also records what the explanation of every agent would read in every tick, and every attribute of everyone, so
    /// that next to nothing is unknown. A tick then costs as much as those explanations, and the closure of each
    /// attribute must take any entity that is in the engine. Call it before `record`.
    #[must_use]
    pub fn thorough(self) -> Self {
        self.lock().is_thorough = true;
        self
    }

    /// What it has kept in memory so far, which is [trusted](Recording::trusted). It goes on recording.
    pub fn recording(&self) -> Result<Recording, Error> {
        Recording::from_records(self.records()?).map(Recording::trusted).map_err(Error::Recording)
    }

    /// Writes that to a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let records = self.records()?;
        let written = File::create(&path).and_then(|file| write_all(&records, BufWriter::new(file)));
        written.map_err(|error| Error::Recording(cannot_write(path.as_ref(), &error)))
    }

    /// The bytes of that file, to send with a bug report.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        write_all(&self.records()?, &mut bytes).map_err(|error| Error::Recording(error.to_string()))?;
        Ok(bytes)
    }

    /// Whether all is well. A recorder that cannot write, as when the disk is full, stops, and the game goes on.
    pub fn check(&self) -> Result<(), Error> {
        self.lock().failure.clone().map_or(Ok(()), |failure| Err(Error::Recording(failure)))
    }

    /// Ends the recording, closes its file, and [checks](Self::check) it. Dropping the engine and every clone ends it too.
    pub fn stop(&self) -> Result<(), Error> {
        self.lock().stop();
        self.check()
    }

    pub(super) fn lease(&self) -> Result<Lease, Error> {
        let mut state = self.lock();
        if state.is_stopped {
            return Err(Error::Recording("this recorder has stopped: make another".to_owned()));
        }
        state.leases += 1;
        Ok(Lease { recorder: self.clone(), number: state.leases })
    }

    fn new(destination: Destination) -> Self {
        let (is_thorough, leases, is_stopped, failure, keyframe, rate) = Default::default();
        let state = RecorderState { destination, is_thorough, leases, is_stopped, failure, keyframe, rate };
        Self(Arc::new(Mutex::new(state)))
    }

    fn lock(&self) -> MutexGuard<'_, RecorderState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn records(&self) -> Result<Vec<Record>, Error> {
        self.check()?;
        let mut records: Vec<_> = match &self.lock().destination {
            Destination::Memory(recent) => recent.segments.iter().flat_map(|it| &it.records).cloned().collect(),
            Destination::File { path, .. } => {
                return Err(Error::Recording(format!("this recorder keeps nothing: it writes to {}", path.display())));
            }
        };
        if !records.iter().any(|record| record.kind == RecordKind::Tick) {
            return Err(Error::Recording("no tick has been recorded yet".to_owned()));
        }
        let mut setup: Option<Record> = None;
        records.retain(|it| it.kind != RecordKind::Setup || !setup.replace(it.clone()).is_some_and(|last| last.is(it)));
        records.push(end());
        Ok(records)
    }
}

/// A recorder equals its clones, and no other.
impl PartialEq for Recorder {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Recorder {}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}

fn end() -> Record {
    Record::new(RecordKind::End, 0, &()).expect("it is short")
}

fn write_all(records: &[Record], mut out: impl Write) -> io::Result<()> {
    out.write_all(&file::header())?;
    records.iter().try_for_each(|record| out.write_all(&record.bytes))?;
    out.flush()
}

fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

/// One engine's right to write to a recorder.
pub(super) struct Lease {
    recorder: Recorder,
    number: u64,
}

impl Lease {
    pub(super) fn is_valid(&self) -> bool {
        self.state().is_some()
    }

    pub(super) fn is_thorough(&self) -> bool {
        self.state().is_some_and(|state| state.is_thorough)
    }

    pub(super) fn wants_keyframe(&self, tick: Tick, rate: TickRate) -> bool {
        let Some(mut state) = self.state() else { return false };
        state.rate = rate;
        let (seconds, is_full) = match &state.destination {
            Destination::File { .. } => (KEYFRAME_SECONDS, false),
            Destination::Memory(recent) => {
                let bytes = recent.segments.back().map_or(0, |segment| segment.bytes);
                ((recent.seconds / 2.0).clamp(1.0, KEYFRAME_SECONDS), bytes > recent.most_bytes / 3)
            }
        };
        is_full || tick.saturating_sub(state.keyframe) >= rate.ticks(seconds)
    }

    /// Takes a note, or a keyframe with its setup, or the reason why it could not be made.
    pub(super) fn add(&self, record: Result<&Record, &String>, setup: Option<&Record>) {
        let Some(mut state) = self.state() else { return };
        match record {
            Ok(record) => {
                setup.into_iter().for_each(|setup| state.begin_segment(setup, record.tick));
                state.add(record.tick, &record.bytes, || record.clone());
            }
            Err(failure) => state.fail(failure.clone()),
        }
    }

    pub(super) fn add_tick(&self, tick: Tick, bytes: &[u8]) {
        if let Some(mut state) = self.state() {
            state.add(tick, bytes, || Record { kind: RecordKind::Tick, tick, bytes: bytes.into() });
        }
    }

    fn state(&self) -> Option<MutexGuard<'_, RecorderState>> {
        Some(self.recorder.lock()).filter(|state| state.leases == self.number && !state.is_stopped)
    }
}

impl RecorderState {
    fn begin_segment(&mut self, setup: &Record, tick: Tick) {
        self.keyframe = tick;
        match &mut self.destination {
            Destination::File { setup: written, .. } => {
                if written.replace(setup.clone()).is_some_and(|written| written.is(setup)) {
                    return;
                }
            }
            Destination::Memory(RecentRecords { segments, .. }) => match segments.back_mut() {
                Some(RecentSegment { start: start @ None, .. }) => *start = Some(tick),
                _ => segments.push_back(RecentSegment { start: Some(tick), ..RecentSegment::default() }),
            },
        }
        self.add(tick, &setup.bytes, || setup.clone());
    }

    /// `keep` gives the same bytes as a record.
    fn add(&mut self, tick: Tick, bytes: &[u8], keep: impl FnOnce() -> Record) {
        match &mut self.destination {
            Destination::File { file, path, .. } => {
                if let Some(Err(error)) = file.as_mut().map(|file| file.write_all(bytes)) {
                    let failure = cannot_write(path, &error);
                    self.fail(failure);
                }
            }
            Destination::Memory(recent) => recent.add(keep(), tick, self.rate),
        }
    }

    fn fail(&mut self, failure: String) {
        self.failure.get_or_insert(failure);
        self.close();
    }

    fn stop(&mut self) {
        if matches!(self.destination, Destination::File { .. }) {
            self.add(0, &end().bytes, end);
        }
        self.close();
    }

    fn close(&mut self) {
        self.is_stopped = true;
        if let Destination::File { file, .. } = &mut self.destination {
            *file = None;
        }
    }
}

impl Drop for RecorderState {
    fn drop(&mut self) {
        self.stop();
    }
}

impl RecentRecords {
    fn add(&mut self, record: Record, now: Tick, rate: TickRate) {
        if self.segments.is_empty() {
            self.segments.push_back(RecentSegment::default());
        }
        let is_tick = record.kind == RecordKind::Tick;
        if let Some(segment) = self.segments.back_mut() {
            segment.bytes += record.bytes.len() + size_of::<Record>();
            segment.records.push(record);
        }
        // A new keyframe is of no use until it has a tick, so the old ones stay until then.
        while is_tick && self.can_drop_oldest(now, rate) {
            self.segments.pop_front();
        }
    }

    fn can_drop_oldest(&self, now: Tick, rate: TickRate) -> bool {
        let start = |index| self.segments.get(index).and_then(|segment: &RecentSegment| segment.start);
        let (Some(oldest), Some(next)) = (start(0), start(1)) else { return false };
        let is_rolled_back = next <= oldest || now < oldest;
        is_rolled_back
            || next.saturating_add(rate.ticks(self.seconds)) <= now.saturating_add(1)
            || self.segments.iter().map(|segment| segment.bytes).sum::<usize>() > self.most_bytes
    }
}
