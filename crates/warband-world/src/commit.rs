//! How a system reaches the engine while it changes its own state.

use warband_core::{Entity, Name, Random, Slot, Tick};
use warband_expr::Context;

use crate::{Entities, Event, Failure, KindId, Notice, Rules, Status, Ticket};

/// What a system asks of the engine. It is done as soon as the system's call returns, and a stale id is ignored.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    /// Have an agent think at the next chance.
    Wake(Entity),
    /// Have an agent's trackers run at the next chance.
    RunTrackers(Entity),
    /// Have an agent's action on this channel end with its present round, instead of repeating.
    EndAfterRound(Entity, crate::Channel),
    /// Multiply an agent's think period by this, in place of the last such factor.
    Pace(Entity, f32),
    /// End a call of a handler, or with `Running` report its progress.
    Finish(Ticket, Status),
    /// Fail a call of a handler, for a reason that a designer can read.
    Fail(Ticket, &'static str),
    /// Fail a call of a handler, because an action that ran inside it has failed so.
    FailAs(Ticket, Failure),
    /// Fail a call of a handler, because a receiver has failed an order for a reason that the specs' program names.
    FailForReceiver {
        /// The call.
        ticket: Ticket,
        /// The receiver.
        receiver: Entity,
        /// The order's name.
        order: Name,
        /// The reason.
        why: Name,
    },
    /// Add an entity, such as a squad.
    Spawn(Entity, KindId),
    /// Remove one.
    Despawn(Entity),
}

impl Request {
    /// Ends a call as done, or as failed for a reason.
    pub fn end(ticket: Ticket, result: Result<(), &'static str>) -> Self {
        result.map_or_else(|why| Self::Fail(ticket, why), |()| Self::Finish(ticket, Status::Done))
    }
}

/// What systems have asked and reported, each in order.
#[derive(Debug, Default)]
pub struct RequestBuffer {
    /// What they ask.
    pub requests: Vec<Request>,
    /// What they report.
    pub events: Vec<Event>,
    /// The ids that they have stored for agents.
    pub references: Vec<(Slot, Entity)>,
}

/// What a system has while it changes its own state, on one thread. It cannot evaluate expressions then. A system that
/// reads or changes any other takes it as a further argument.
pub struct Commit<'a> {
    /// Who is present.
    pub entities: &'a Entities,
    /// The tick that is running, or else the next to run.
    pub now: Tick,
    /// The root of all random numbers.
    pub seed: Random,
    /// Where requests and events go.
    pub buffer: &'a mut RequestBuffer,
}

impl<'a> Commit<'a> {
    /// The definitions in force.
    pub fn rules(&self) -> &'a Rules {
        self.entities.rules()
    }

    /// The same commit for a shorter time, to be held beside other borrows.
    pub fn reborrow(&mut self) -> Commit<'_> {
        Commit { buffer: self.buffer, ..*self }
    }

    /// Asks something of the engine.
    pub fn request(&mut self, request: Request) {
        self.buffer.requests.push(request);
    }

    /// Has an agent think at the next chance.
    pub fn wake(&mut self, agent: Entity) {
        self.request(Request::Wake(agent));
    }

    /// Says that ids have been stored for an agent, so that the agent is [scanned](crate::ReferenceScan) when one of them
    /// is despawned. Every system that keeps another entity's id from tick to tick must call this.
    #[inline]
    pub fn refer(&mut self, agent: Slot, ids: impl IntoIterator<Item = Entity>) {
        let entities = ids.into_iter().filter(|id| id.is_games() || id.is_made());
        self.buffer.references.extend(entities.map(|id| (agent, id)));
    }

    /// Reports a [`Notice`].
    pub fn notify(&mut self, agent: Entity, what: &'static str, subject: Name, context: Context) {
        self.buffer.events.push(Event::Notice(Notice::new(agent, what, subject.id(), context)));
    }
}
