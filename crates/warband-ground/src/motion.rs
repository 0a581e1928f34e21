//! Stock motions: handlers that set an agent moving or looking, which then goes on every tick in the background.

mod def;
mod handlers;
mod mover;

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use warband_behavior::{
    Census, Config, Intents, Numbered, Part, Phase, Post, Renumbering, Steer, Ticket, decode, encode,
};
use warband_core::{BySlot, Entity, Schedule, Scratch, Slot, Type, Value, Vec2, lengthen, parallel};
use warband_expr::{Reader, Signature, Source, Vocabulary, Word};
use warband_space::{Navigator, Requests, Trip, Way};

pub use self::def::MotionDef;
use self::def::Profile;
use self::handlers::Intent;
use self::mover::{Mover, Stride, Strides, Stub};
use crate::{Land, Nearby};

const VELOCITY: u32 = 0;
const FACING: u32 = 1;

/// The fewest movers that are worth a thread.
const LEAST_SHARE: usize = 256;

/// How many movers ahead they are asked for from memory.
const AHEAD: usize = 6;
/// A tick may do `route_work` for each so many movers, so that in a larger army nobody waits longer.
const MOVERS_PER_BUDGET: usize = 16_384;

/// The part that steers agents along routes, round each other and round walls.
#[derive(Clone, Default)]
pub struct Motion {
    /// By kind.
    profiles: Arc<Vec<Profile>>,
    paths: Arc<def::Paths>,
    /// The input `velocity`, which may be the game's.
    velocity: Option<warband_expr::Address>,
    state: State,
    /// Movers that have anything to do are always due, and the others never.
    busy: Schedule,
    busy_count: usize,
    due: Scratch<Vec<Slot>>,
    /// Whether movers are sure to advance before the tick ends, so that what they are told can wait until then.
    is_about_to_advance: bool,
    /// What movers have been told meanwhile, in order of slot. Each obeys on the thread that advances it.
    waiting: Scratch<Vec<(Slot, Stub, Intent)>>,
    strides: Scratch<Vec<Strides>>,
}

#[derive(Clone, Default, Serialize)]
struct State {
    movers: BySlot<Mover>,
    navigator: Navigator,
}

impl Motion {
    /// Adds the motions' handlers, and the inputs `velocity` and `facing`.
    pub fn declare<'a>(paths: impl IntoIterator<Item = &'a str>, vocabulary: &mut Vocabulary) {
        for (name, index) in [("velocity", VELOCITY), ("facing", FACING)] {
            vocabulary.stock(Word::Input, name, Signature::attribute(Self::SOURCE, index, Type::Position), |_| {});
        }
        vocabulary.list("path", paths);
        handlers::declare(vocabulary);
    }

    /// Forgets every route, as when the map is replaced.
    pub fn forget_routes(&mut self) {
        self.state.navigator = Navigator::default();
        self.state.movers.iter_mut().for_each(|(_, mover)| mover.trip = Trip::default());
    }

    /// The points by which an agent at `from` is heading for its destination, as far as its route is known.
    pub fn route(&self, slot: Slot, mut from: Vec2, census: &Census, land: &Land) -> Vec<Vec2> {
        const MAX_POINTS: usize = 256;
        let Some(to) = self.state.movers[slot].destination() else { return Vec::new() };
        let Some(grid) = land.grid() else { return vec![to] };
        let (class, requests) = (land.class(census.kind_id(slot)), &mut Requests::default());
        let next = || match self.state.navigator.way(grid, class, from, to, requests) {
            Way::Go { waypoint, .. } if waypoint != from => Some(waypoint).inspect(|&waypoint| from = waypoint),
            _ => None,
        };
        std::iter::from_fn(next).take(MAX_POINTS).collect()
    }

    fn mover(&self, agent: Entity, census: &Census) -> Option<&Mover> {
        Some(&self.state.movers[census.slot(agent)?])
    }

    fn set_busy(&mut self, slot: Slot, is_busy: bool) {
        self.busy_count = self.busy_count + usize::from(is_busy) - usize::from(self.busy.get(slot) == 0);
        self.busy.set(slot, if is_busy { 0 } else { Schedule::NEVER });
    }

    fn advance(&mut self, post: &mut Post<'_>) {
        let mut steering = std::mem::take(&mut post.mail.stale_steering);
        let (land, State { movers, navigator }) = (post.get::<Land>(), &mut self.state);
        let index = post.get::<Nearby>().built_index().expect("its study has built the index");
        let Config { rate, route_work, .. } = post.rules().config;
        let stride = Stride {
            census: post.census,
            land,
            index,
            navigator,
            profiles: &self.profiles,
            now: post.now,
            rate,
            seconds: rate.seconds(1),
            seed: post.seed,
        };
        self.busy.due(0, &mut self.due);
        let shares = parallel::shares(self.due.len(), LEAST_SHARE);
        steering.truncate(self.due.len());
        let mut all = std::mem::take(&mut *self.strides);
        all.resize_with(shares.max(all.len()), Strides::default);
        lengthen(
            &mut steering,
            self.due.len(),
            Steer { agent: Entity::NONE, velocity: Vec2::ZERO, facing: Vec2::ZERO },
        );
        let (mut rest, waiting) = (steering.as_mut_slice(), self.waiting.as_slice());
        let jobs = movers.split(&self.due, shares).zip(&mut all).map(|((slots, movers), strides)| {
            (slots, movers, strides, rest.split_off_mut(..slots.len()).expect("each mover has a place"))
        });
        parallel::each(jobs, |(slots, movers, strides, steering)| {
            let mut waiting = &waiting[waiting.partition_point(|(slot, ..)| Some(slot) < slots.first())..];
            for (index, (&slot, steer)) in slots.iter().zip(&mut **steering).enumerate() {
                slots.get(index + AHEAD).inspect(|&&later| movers.prefetch(later));
                let mover = movers.at(slot);
                while let Some((&(_, ticket, intent), later)) = waiting.split_first().filter(|(it, _)| it.0 == slot) {
                    mover.obey(ticket, intent, stride.now);
                    waiting = later;
                }
                *steer = mover.advance(slot, &stride, strides);
            }
        });
        self.waiting.clear();
        if let Some(grid) = land.grid() {
            navigator.set_budget(route_work.saturating_mul((self.busy_count / MOVERS_PER_BUDGET).max(1) as u32));
            navigator.update(grid, all.iter_mut().map(|strides| &mut strides.routes));
        }
        post.mail.steering = steering;
        for strides in &mut all {
            post.mail.requests.append(&mut strides.requests);
            strides.resting.drain(..).for_each(|slot| self.set_busy(slot, false));
        }
        *self.strides = all;
    }
}

impl Numbered for Motion {
    const NAME: &'static str = "motion";
    const SOURCE: u8 = 7;
}

impl Source for Motion {
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        let Some(slot) = Census::of(reader).slot(of) else { return Value::Missing };
        let mover = &self.state.movers[slot];
        if index == VELOCITY { mover.velocity.into() } else { mover.facing.into() }
    }
}

impl Part for Motion {
    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        let (movers, navigator) = decode(saved)?;
        let mut movers = BySlot::<Mover>::restore(movers, post.census.roster())?;
        for (slot, mover) in movers.iter_mut() {
            mover.renumber(renumbering);
            self.set_busy(slot, mover.is_busy());
        }
        self.state = State { movers, navigator };
        Ok(())
    }

    fn save_one(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.state.movers[slot])
    }

    fn inspect(&self, slot: Slot, _: Entity, _: &Reader<'_>) -> serde_json::Value {
        let mover = Some(&self.state.movers[slot]).filter(|mover| mover.is_busy());
        mover
            .map(
                |mover| json!({"destination": mover.destination(), "velocity": mover.velocity, "facing": mover.facing}),
            )
            .into()
    }

    fn is_active(&self) -> bool {
        self.busy_count > 0
    }

    fn despawned(&mut self, slot: Slot, _: Entity, _: &mut Post<'_>) {
        if self.busy.get(slot) == 0 {
            self.waiting.retain(|waiting| waiting.0 != slot);
        }
        self.state.movers.take(slot);
        self.set_busy(slot, false);
    }

    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {
        if matches!(phase, Phase::Conclude) {
            Nearby::of(reader).index(reader);
        }
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        self.is_about_to_advance = matches!(phase, Phase::Deliberate(_));
        if matches!(phase, Phase::Conclude) {
            self.advance(post);
        }
    }

    fn tick_ended(&mut self) {
        self.is_about_to_advance = false;
    }

    fn shed(&mut self) {
        self.waiting.shed();
        self.strides.shed();
    }

    fn obey(&mut self, intents: &mut Intents, post: &mut Post<'_>) {
        for (ticket, intent) in intents.list::<(Ticket, Intent)>().drain(..) {
            let Some(slot) = post.census.slot(ticket.agent) else { continue };
            if self.is_about_to_advance && (self.busy.get(slot) == 0 || !matches!(intent, Intent::Stop)) {
                self.set_busy(slot, true);
                let place = self.waiting.iter().rposition(|waiting| waiting.0 <= slot).map_or(0, |last| last + 1);
                self.waiting.insert(place, (slot, ticket.into(), intent));
                continue;
            }
            let mover = &mut self.state.movers[slot];
            mover.obey(ticket.into(), intent, post.now);
            let is_busy = mover.is_busy();
            self.set_busy(slot, is_busy);
        }
    }
}
