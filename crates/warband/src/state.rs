//! Everything that the engine's future depends on, and the ways to read and change it.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_behavior::{
    Agent, Census, Config, Departures, Digest, Event, Handlers, Mail, Numbered, Outbox, Part, Post, SOURCES, Signal,
    Stage, Stop,
};
use warband_core::{BySlot, Entity, Random, Schedule, Scratch, Tick};
use warband_expr::{Reader, Source};
use warband_hierarchy::Membership;
use warband_spec::Compiled;

use crate::profile::{Probe, Timed};

pub(crate) struct State {
    pub(crate) compiled: Arc<Compiled>,
    pub(crate) config: Config,
    pub(crate) census: Census,
    pub(crate) trackers: Trackers,
    pub(crate) parts: Vec<Box<dyn Part>>,
    pub(crate) mail: Scratch<Mail>,
    /// What stopping actions outside Act produces.
    pub(crate) outbox: Scratch<Option<Box<Outbox>>>,
}

/// The engine's own share of the state.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Trackers {
    /// The tick that is running, or else the next to run.
    pub(crate) now: Tick,
    /// These two are saved after the rest, and checked against the census before they are given room.
    #[serde(skip)]
    pub(crate) agents: BySlot<Agent>,
    #[serde(skip)]
    pub(crate) paces: BySlot<Pace>,
    /// These two only spare work.
    #[serde(skip)]
    pub(crate) digests: BySlot<Digest>,
    #[serde(skip)]
    pub(crate) departures: Departures,
    pub(crate) thinks: Schedule,
    pub(crate) acts: Schedule,
    /// Past every serial of a despawned agent, so that an id that is spawned again reuses no ticket.
    pub(crate) first_serial: u32,
    /// Commands and events that the next report will carry.
    pub(crate) stops: Vec<Stop>,
    pub(crate) events: Vec<Event>,
    /// Names that earlier specs had, which those commands and events may use.
    pub(crate) old_names: Arc<BTreeMap<Entity, String>>,
}

/// What an agent's think period is multiplied by.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pace {
    /// By its own stress or calm.
    pub(crate) mood: f32,
    /// By the game's level of detail.
    pub(crate) detail: f32,
}

impl Pace {
    /// The ticks between the decisions of an agent whose kind has this `think`.
    #[inline]
    pub(crate) fn period(self, think: Option<Tick>) -> Tick {
        let period = think.unwrap_or(Schedule::NEVER);
        let is_usual = period == Schedule::NEVER || self.mood * self.detail == 1.0;
        if is_usual { period } else { (period as f32 * self.mood * self.detail).round() as Tick }
    }
}

impl Default for Pace {
    fn default() -> Self {
        Self { mood: 1.0, detail: 1.0 }
    }
}

/// The game's side of one tick.
#[derive(Clone, Copy)]
pub(crate) struct Game<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) handlers: &'a dyn Handlers,
    /// What is being timed, if anything.
    pub(crate) probe: Option<&'a Probe>,
}

/// Stands at the numbers that no part has.
struct Vacant;

impl Source for Vacant {}

impl Handlers for Vacant {}

impl State {
    pub(crate) fn new(compiled: Arc<Compiled>, config: Config) -> Self {
        Self {
            census: Census::new(compiled.rules.clone()),
            parts: compiled.parts.iter().map(|part| part.copy()).collect(),
            trackers: Trackers::default(),
            mail: Scratch::default(),
            outbox: Scratch::default(),
            compiled,
            config,
        }
    }

    pub(crate) fn seed(&self) -> Random {
        Random::new(self.config.seed)
    }

    /// Runs `read` over the game and every part.
    pub(crate) fn read<T>(&self, game: Game<'_>, read: impl FnOnce(&Stage<'_>) -> T) -> T {
        let mut sources: [&dyn Source; SOURCES] = [&Vacant; SOURCES];
        let mut concrete: [&(dyn Any + Sync); SOURCES] = [&Vacant; SOURCES];
        let mut handlers = handlers(&self.parts);
        (sources[0], handlers[0]) = (game.source, game.handlers);
        (sources[usize::from(Census::SOURCE)], concrete[usize::from(Census::SOURCE)]) = (&self.census, &self.census);
        concrete[0] = &self.parts;
        for part in &self.parts {
            let part = &**part;
            let number = usize::from(part.number());
            (sources[number], concrete[number]) = (part, part);
        }
        let timed;
        if let Some(Probe::Calls(meters)) = game.probe {
            timed = Timed::all(&sources, meters);
            sources = std::array::from_fn(|number| &timed[number] as &dyn Source);
        }
        let (program, rate) = (&self.census.rules().program, self.config.rate);
        let membership = (concrete[usize::from(Membership::SOURCE)] as &dyn Any).downcast_ref::<Membership>();
        let reader = Reader {
            concrete: &concrete,
            stand_in: membership.filter(|membership| membership.has_made_any()).map(|membership| membership as _),
            now: self.trackers.now,
            rate,
            seed: self.seed(),
            ..Reader::new(program, &sources)
        };
        read(&Stage { reader: &reader, census: &self.census, handlers: &handlers, columns: &[] })
    }

    /// A part, to read.
    pub(crate) fn part<P: Numbered>(&self) -> &P {
        let found = self.parts.iter().find_map(|part| (&**part as &dyn Any).downcast_ref());
        found.expect("an engine has every part")
    }

    /// Changes a part, and then does what it asked for.
    pub(crate) fn change<P: Numbered, T>(&mut self, change: impl FnOnce(&mut P, &mut Post<'_>) -> T) -> T {
        let result = self.post().with(change);
        self.deliver();
        result
    }

    /// The way to change parts. [`deliver`](Self::deliver) must follow.
    pub(crate) fn post(&mut self) -> Post<'_> {
        Post {
            seed: self.seed(),
            census: &self.census,
            now: self.trackers.now,
            mail: &mut self.mail,
            earlier: &mut self.parts,
        }
    }

    /// Frees what a burst of work made the buffers take.
    pub(crate) fn shed(&mut self) {
        self.mail.shed();
        self.trackers.stops.shrink_to_fit();
        self.trackers.events.shrink_to_fit();
        self.parts.iter_mut().for_each(|part| part.shed());
    }

    /// Has each part obey all its handlers' intents and then hear of all the events, so that the way in which agents
    /// were shared among the outboxes makes no difference.
    pub(crate) fn follow_up(&mut self, outboxes: &mut [Box<Outbox>]) {
        let mut post = self.post();
        for index in 0..post.earlier.len() {
            post.at(index, |part, post| {
                let number = usize::from(part.number());
                for intents in
                    outboxes.iter_mut().map(|outbox| &mut outbox.intents[number]).filter(|intents| intents.is_used())
                {
                    part.obey(intents, post);
                }
                if part.is_active() {
                    outboxes.iter().for_each(|outbox| part.hear(&outbox.events, post));
                }
            });
        }
    }

    /// Passes on what stopping actions outside Act put in an outbox: to the parts now, and to the game in the next report.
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

/// Who runs handlers, by source. The game is left out.
pub(crate) fn handlers(parts: &[Box<dyn Part>]) -> [&dyn Handlers; SOURCES] {
    let mut handlers: [&dyn Handlers; SOURCES] = [&Vacant; SOURCES];
    for part in parts {
        handlers[usize::from(part.number())] = &**part;
    }
    handlers
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self {
            compiled: self.compiled.clone(),
            config: self.config.clone(),
            census: self.census.clone(),
            trackers: self.trackers.clone(),
            parts: self.parts.iter().map(|part| part.copy()).collect(),
            mail: Scratch::default(),
            outbox: Scratch::default(),
        }
    }
}
