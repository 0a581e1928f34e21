//! Where a tick's time goes.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use warband_core::{Entity, Value};
use warband_expr::{Address, Column, Contexts, Filtered, Lane, Queries, Query, Reader, RowIndex, Source, Word, World};

use crate::state::GameAccess;
use crate::{Engine, Report};

/// The time that [profiled ticks](Engine::tick_profiled) took.
///
/// Half of the ticks time the phases, and the others the inputs and fetchers, so that the clock's many readings in
/// those do not swell the phases.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    phases: CostTable,
    inputs: CostTable,
    fetchers: CostTable,
    ticks: u32,
    total: Duration,
}

/// What one phase, input or fetcher costs in a mean tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Cost {
    /// Its name. A part's turn in a phase is `phase: part`.
    pub name: String,
    /// Its time, with all that it calls. That of an input or fetcher is summed over the threads.
    pub time: Duration,
    /// How often it is called. A batch is one call.
    pub calls: f64,
}

#[derive(Clone, Debug, Default)]
struct CostTable {
    ticks: u32,
    spent: BTreeMap<String, (Duration, u64)>,
}

impl Profile {
    /// The phases of a tick, the dearest first.
    pub fn phases(&self) -> Vec<Cost> {
        self.phases.costs()
    }

    /// The inputs, the dearest first. Columns that the scorer reads in place are no calls, and are left out.
    pub fn inputs(&self) -> Vec<Cost> {
        self.inputs.costs()
    }

    /// The ContextFetchers, the dearest first.
    pub fn fetchers(&self) -> Vec<Cost> {
        self.fetchers.costs()
    }

    /// The time of all the ticks, with that of the profiling.
    pub fn total(&self) -> Duration {
        self.total
    }
}

impl CostTable {
    fn add_tick(&mut self, spent: impl Iterator<Item = (String, Duration, u64)>) {
        self.ticks += 1;
        for (name, time, calls) in spent {
            let sum = self.spent.entry(name).or_default();
            *sum = (sum.0 + time, sum.1 + calls);
        }
    }

    fn costs(&self) -> Vec<Cost> {
        let cost = |(name, &(time, calls)): (&String, &(Duration, u64))| Cost {
            name: name.clone(),
            time: time / self.ticks,
            calls: calls as f64 / f64::from(self.ticks),
        };
        let mut costs: Vec<_> = self.spent.iter().map(cost).collect();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.time));
        costs
    }
}

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// The same as [`tick`](Self::tick), and adds what it took to `profile`. The target must have a clock.
    pub fn tick_profiled(&mut self, world: &W::View<'_>, profile: &mut Profile) -> Report<C> {
        let start = Instant::now();
        let rules = self.state.entities.rules().clone();
        // Unlike the last bit, the parity of all the bits falls evenly on work of any period.
        let probe = match profile.ticks.count_ones() % 2 {
            0 => ProfileProbe::Phases(Mutex::default()),
            _ => ProfileProbe::Calls([Word::Input, Word::Fetcher].map(|word| {
                Meters::new(rules.program.vocabulary().all(word).map(|(name, signature)| (signature.address, name)))
            })),
        };
        let report = self.tick_for(world, None, Some(&probe));
        match probe {
            ProfileProbe::Phases(laps) => {
                let laps = laps.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
                profile.phases.add_tick(laps.map(|(name, time)| (name.to_owned(), time, 1)));
            }
            ProfileProbe::Calls([inputs, fetchers]) => {
                let overhead = clock_overhead();
                profile.inputs.add_tick(inputs.readings(overhead));
                profile.fetchers.add_tick(fetchers.readings(overhead));
            }
        }
        profile.ticks = profile.ticks.wrapping_add(1);
        profile.total += start.elapsed();
        report
    }
}

/// What it takes to time nothing.
fn clock_overhead() -> Duration {
    let mut samples: [_; 15] = std::array::from_fn(|_| Instant::now().elapsed());
    samples.sort();
    samples[samples.len() / 2]
}

/// The name and time of each phase.
type Laps = Mutex<Vec<(&'static str, Duration)>>;

/// What one tick measures.
pub(crate) enum ProfileProbe {
    Phases(Laps),
    /// Inputs, then fetchers.
    Calls([Meters; 2]),
}

/// Times a phase, or one system's turn in a phase, until it is dropped.
pub(crate) struct PhaseTimer<'a>(Option<(&'a Laps, &'static str, Instant)>);

impl Drop for PhaseTimer<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((laps, name, start)) = self.0 {
            laps.lock().unwrap_or_else(PoisonError::into_inner).push((name, start.elapsed()));
        }
    }
}

impl<'a> GameAccess<'a> {
    /// Starts a timer, which does nothing unless this tick's phases are being profiled.
    #[inline]
    pub(crate) fn time(&self, name: &'static str) -> PhaseTimer<'a> {
        PhaseTimer(if let Some(ProfileProbe::Phases(laps)) = self.probe {
            Some((laps, name, Instant::now()))
        } else {
            None
        })
    }

    /// The same, for the turn of a system that may have no work.
    #[inline]
    pub(crate) fn time_if(&self, has_work: bool, name: &'static str) -> Option<PhaseTimer<'a>> {
        has_work.then(|| self.time(name))
    }
}

/// In order of key.
pub(crate) struct Meters(Vec<Meter>);

struct Meter {
    key: (u8, u32),
    name: String,
    nanos: AtomicU64,
    calls: AtomicU64,
}

impl Meters {
    fn new<'a>(names: impl Iterator<Item = (Address, &'a str)>) -> Self {
        let meter = |(Address { source, index }, name): (Address, &str)| Meter {
            key: (source, index),
            name: name.to_owned(),
            nanos: AtomicU64::new(0),
            calls: AtomicU64::new(0),
        };
        let mut meters: Vec<_> = names.map(meter).collect();
        meters.sort_by_key(|meter| meter.key);
        meters.dedup_by_key(|meter| meter.key);
        Self(meters)
    }

    fn time<T>(&self, key: (u8, u32), call: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = call();
        let nanos = start.elapsed().as_nanos() as u64;
        if let Ok(place) = self.0.binary_search_by_key(&key, |meter| meter.key) {
            self.0[place].nanos.fetch_add(nanos, Relaxed);
            self.0[place].calls.fetch_add(1, Relaxed);
        }
        result
    }

    fn readings(self, overhead: Duration) -> impl Iterator<Item = (String, Duration, u64)> {
        self.0.into_iter().filter_map(move |Meter { name, nanos, calls, .. }| {
            let calls = calls.into_inner();
            let nanos = nanos.into_inner().saturating_sub(overhead.as_nanos() as u64 * calls);
            (calls > 0).then(|| (name, Duration::from_nanos(nanos), calls))
        })
    }
}

/// A source whose every call is timed.
pub(crate) struct Timed<'a> {
    source: &'a dyn Source,
    number: u8,
    inputs: &'a Meters,
    fetchers: &'a Meters,
}

impl<'a> Timed<'a> {
    pub(crate) fn all(sources: &[&'a dyn Source], [inputs, fetchers]: &'a [Meters; 2]) -> Vec<Self> {
        sources.iter().zip(0..).map(|(&source, number)| Self { source, number, inputs, fetchers }).collect()
    }
}

impl Source for Timed<'_> {
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        self.inputs.time((self.number, index), || self.source.attribute(index, of, reader))
    }

    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        self.inputs.time((self.number, index), || self.source.input(index, args, reader))
    }

    fn stand_in(&self, attribute: Address, of: Entity, reader: &Reader<'_>) -> Value {
        self.source.stand_in(attribute, of, reader)
    }

    fn fetch(&self, index: u32, query: &Query<'_>, out: &mut Contexts) -> Filtered {
        self.fetchers.time((self.number, index), || self.source.fetch(index, query, out))
    }

    fn fetch_each(&self, index: u32, queries: Queries<'_>) {
        self.fetchers.time((self.number, index), || self.source.fetch_each(index, queries));
    }

    fn column(&self, index: u32) -> Option<Column<'_>> {
        self.source.column(index)
    }

    fn row_ids(&self) -> Option<&[Entity]> {
        self.source.row_ids()
    }

    fn row_index(&self) -> Option<&RowIndex> {
        self.source.row_index()
    }

    fn attributes(&self, index: u32, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        self.inputs.time((self.number, index), || self.source.attributes(index, of, reader, out));
    }

    fn relations(&self, index: u32, from: &[Entity], to: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        self.inputs.time((self.number, index), || self.source.relations(index, from, to, reader, out));
    }
}
