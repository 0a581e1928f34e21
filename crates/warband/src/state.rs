//! Everything that the engine's future depends on, and the ways to read and change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_behavior::{Agent, AnyHandlers, CallStop, Digest, Outbox, Signal, SteadyRun};
use warband_core::{BySlot, Config, Entity, Random, Schedule, Scratch, Tick, host};
use warband_expr::{OversizeLists, Reader, RowOwners, Source};
use warband_hierarchy::{OrderCommit, Orders, SquadCommit, Squads};
use warband_world::{
    Commit, Entities, Event, FailureTexts, ProximityIndex, ReferenceIndex, RequestBuffer, SystemId, WorldReader,
};

use crate::compile::Compiled;
use crate::profile::{ProfileProbe, Timed};
use crate::systems::Systems;

#[derive(Clone)]
pub(crate) struct EngineState {
    pub(crate) compiled: Arc<Compiled>,
    pub(crate) config: Config,
    pub(crate) entities: Entities,
    pub(crate) trackers: Trackers,
    pub(crate) systems: Systems,
    pub(crate) references: ReferenceIndex,
    pub(crate) pending: Scratch<RequestBuffer>,
    /// What stopping actions outside Act produces.
    pub(crate) outbox: Scratch<Option<Box<Outbox>>>,
}

/// The engine's own share of the state.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Trackers {
    /// The tick that is running, or else the next to run.
    pub(crate) now: Tick,
    /// These two are saved after the rest, and checked against the entities before memory is allocated for them.
    #[serde(skip)]
    pub(crate) agents: BySlot<Agent>,
    #[serde(skip)]
    pub(crate) paces: BySlot<ThinkRate>,
    /// A cache, which a restore builds again.
    #[serde(skip)]
    pub(crate) digests: BySlot<Digest>,
    /// Another, which a restore leaves empty.
    #[serde(skip)]
    pub(crate) steady_runs: BySlot<SteadyRun>,
    /// No later than when each agent may have an action to [stop before deciding](EngineState::stop_ended).
    #[serde(skip)]
    pub(crate) ends: Schedule,
    pub(crate) thinks: Schedule,
    pub(crate) acts: Schedule,
    /// Past every serial of a despawned agent, so that an id that is spawned again reuses no ticket.
    pub(crate) first_serial: u32,
    /// Commands and events that the next report will carry.
    pub(crate) stops: Vec<CallStop>,
    pub(crate) events: Vec<Event>,
    /// Names that earlier specs had, which those commands and events may use.
    pub(crate) old_names: Arc<BTreeMap<Entity, String>>,
    pub(crate) failure_texts: FailureTexts,
}

/// What an agent's think period is multiplied by.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct ThinkRate {
    /// By its own stress or calm.
    pub(crate) mood: f32,
    /// By the game's level of detail.
    pub(crate) detail: f32,
}

impl ThinkRate {
    /// The ticks between the decisions of an agent whose kind has this `think`.
    #[inline]
    pub(crate) fn period(self, think: Option<Tick>) -> Tick {
        let period = think.unwrap_or(Schedule::NEVER);
        let is_usual = period == Schedule::NEVER || self.mood * self.detail == 1.0;
        if is_usual { period } else { (period as f32 * self.mood * self.detail).round() as Tick }
    }
}

impl Default for ThinkRate {
    fn default() -> Self {
        Self { mood: 1.0, detail: 1.0 }
    }
}

/// The game's side of one tick.
#[derive(Clone, Copy)]
pub(crate) struct GameAccess<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) handlers: &'a dyn AnyHandlers,
    /// Between ticks, where the spatial index of this one question is kept.
    pub(crate) index: Option<&'a ProximityIndex>,
    /// What is being timed, if anything.
    pub(crate) probe: Option<&'a ProfileProbe>,
    /// Where a tick notes the lists of contexts that were too long.
    pub(crate) oversize_lists: Option<&'a OversizeLists>,
}

impl<'a> GameAccess<'a> {
    pub(crate) fn between_ticks(source: &'a dyn Source, handlers: &'a dyn AnyHandlers) -> Self {
        Self { source, handlers, index: None, probe: None, oversize_lists: None }
    }
}

impl EngineState {
    pub(crate) fn new(compiled: Arc<Compiled>, config: Config) -> Self {
        Self {
            entities: Entities::new(compiled.rules.clone()),
            systems: compiled.systems.clone(),
            trackers: Trackers::default(),
            references: ReferenceIndex::default(),
            pending: Scratch::default(),
            outbox: Scratch::default(),
            compiled,
            config,
        }
    }

    pub(crate) fn seed(&self) -> Random {
        Random::new(self.config.seed)
    }

    /// Runs `read` over the game and every system.
    pub(crate) fn read<T>(&self, game: GameAccess<'_>, read: impl FnOnce(&Systems, &WorldReader<'_>) -> T) -> T {
        let mut read = Some(read);
        let mut result = None;
        self.with_reader(game, &mut |reader| result = read.take().map(|read| read(&self.systems, reader)));
        result.expect("the reader is lent once")
    }

    /// The same between ticks, when the world may have moved since it was last indexed.
    pub(crate) fn read_between_ticks<T>(&self, game: GameAccess<'_>, read: impl FnOnce(&WorldReader<'_>) -> T) -> T {
        let proximity = &self.systems.proximity;
        proximity.with_own_index(|index| self.read(GameAccess { index: Some(index), ..game }, |_, reader| read(reader)))
    }

    /// The part of [`read`](Self::read) that is the same for every caller, so that it is compiled only once.
    fn with_reader(&self, game: GameAccess<'_>, read: &mut dyn FnMut(&WorldReader<'_>)) {
        let world = self.systems.world(&self.entities, game.index.unwrap_or(self.systems.proximity.tick_index()));
        self.systems.with_sources(&world, game.source, |sources| {
            let timed;
            let sources = match game.probe {
                Some(ProfileProbe::Calls(meters)) => {
                    timed = Timed::all(sources, meters);
                    &std::array::from_fn(|number| &timed[number] as &dyn Source)
                }
                _ => sources,
            };
            let plain = Reader::new(&self.entities.rules().program, sources);
            let roster = self.entities.roster();
            read(&world.reader(&Reader {
                row_owners: match plain.row_owners {
                    RowOwners::Unchecked if roster.has_wide_ids() => RowOwners::Spawned(roster),
                    owners => owners,
                },
                stand_in: self.systems.membership.has_made_any().then(|| sources[SystemId::Membership as usize]),
                oversize_lists: game.oversize_lists,
                now: self.trackers.now,
                rate: self.config.rate,
                seed: self.seed(),
                ..plain
            }));
        });
    }

    /// Changes systems, and then does what they asked for.
    pub(crate) fn commit<T>(&mut self, change: impl FnOnce(&mut Systems, &mut Commit<'_>) -> T) -> T {
        self.isolated(|state| {
            let (systems, commit) = &mut state.begin_commit();
            let result = change(systems, commit);
            state.deliver();
            result
        })
    }

    /// Runs `change` so that the calling thread's floating-point mode and stack make no difference. Every call of the
    /// game's that does arithmetic or runs a behaviour goes through this, or through `commit` or `Engine::read`.
    pub(crate) fn isolated<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        host::isolated(self.compiled.levels, || change(self))
    }

    pub(crate) fn commit_orders<T>(&mut self, change: impl FnOnce(&mut Orders, &mut OrderCommit<'_>) -> T) -> T {
        self.commit(|all, commit| all.with_orders(commit, change))
    }

    pub(crate) fn commit_squads<T>(&mut self, change: impl FnOnce(&mut Squads, &mut SquadCommit<'_>) -> T) -> T {
        self.commit(|all, commit| all.with_squads(commit, change))
    }

    /// The systems, to change. [`deliver`](Self::deliver) must follow.
    pub(crate) fn begin_commit(&mut self) -> (&mut Systems, Commit<'_>) {
        let commit =
            Commit { seed: self.seed(), entities: &self.entities, now: self.trackers.now, buffer: &mut self.pending };
        (&mut self.systems, commit)
    }

    /// Frees what a burst of work made the buffers take.
    pub(crate) fn shed(&mut self) {
        self.pending.shed();
        self.trackers.stops.shrink_to_fit();
        self.trackers.events.shrink_to_fit();
        self.systems.shed();
    }

    /// Passes on what stopping actions outside Act put in an outbox: to the systems now, and to the game in the next
    /// report.
    pub(crate) fn pass_on(&mut self, outbox: &mut Box<Outbox>) {
        let stops = outbox
            .signals
            .drain(..)
            .filter_map(|signal| if let Signal::Stop(stop) = signal { Some(stop) } else { None });
        self.trackers.stops.extend(stops);
        self.follow_up(std::slice::from_mut(outbox));
        self.trackers.events.append(&mut outbox.events);
    }
}
