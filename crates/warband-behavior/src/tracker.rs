use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::{Entity, Name, Schedule, Tick, Value, math};
use warband_expr::{Context, Locals};
use warband_utility::TemplateId;
use warband_world::{Channel, Event, Failure, Handler, Origin, Outcome, Reason, Started, Status, TargetStatus, Ticket};

use crate::{AnyHandlers, CallStop, Choice, Outbox, Signal, TrackerState};

/// An action's own variables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blackboard(pub(crate) ThinVec<(Name, Value)>);

impl Blackboard {
    /// The name of an entry that no spec can write, which is there while the action is to start no further round.
    pub(crate) const LAST_ROUND: Name = Name::new("\0last round");

    #[inline]
    pub(crate) fn is_last_round(&self) -> bool {
        self.0.iter().any(|&(name, _)| name == Self::LAST_ROUND)
    }

    pub(crate) fn set(&mut self, name: Name, value: Value) {
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, stored)) => *stored = value,
            None => {
                self.0.reserve_exact(1);
                self.0.push((name, value));
            }
        }
    }
}

impl Locals for Blackboard {
    fn get(&self, name: Name) -> Value {
        self.0.iter().find(|(known, _)| *known == name).map_or(Value::Missing, |&(_, value)| value)
    }
}

/// A call of a handler that has started and not stopped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ActiveCall {
    /// Which of the behaviour's calls it is.
    pub(crate) call: u32,
    pub(crate) serial: u32,
    pub(crate) started: Tick,
    /// When its handler is next to be run.
    pub(crate) due: Tick,
    /// How it was finished from outside, or `Running`.
    pub(crate) status: Status,
    pub(crate) context: Context,
}

/// The latest action on one channel of one agent. Its buffers serve the next one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// What every decision reads comes first, to share a cache line.
#[repr(C)]
pub struct Tracker {
    pub(crate) channel: Channel,
    pub(crate) state: TrackerState,
    /// Of the target, and of the item.
    pub(crate) targets: [TargetStatus; 2],
    /// Why the game has asked for it to stop.
    pub(crate) stop_reason: Option<Reason>,
    pub(crate) choice: Choice,
    pub(crate) started: Tick,
    pub(crate) deadline: Tick,
    pub(crate) due: Tick,
    /// The serial of its first call.
    pub(crate) first_serial: u32,
    pub(crate) latched: ThinVec<f32>,
    /// What the behaviour's nodes keep between runs.
    pub(crate) words: SmallVec<[u32; 4]>,
    pub(crate) leaves: SmallVec<[ActiveCall; 1]>,
    pub(crate) blackboard: Blackboard,
}

impl Tracker {
    pub(crate) fn new(channel: Channel, choice: Choice) -> Self {
        Self {
            channel,
            state: TrackerState::Cancelled,
            targets: Default::default(),
            stop_reason: None,
            choice,
            started: 0,
            deadline: Schedule::NEVER,
            due: Schedule::NEVER,
            first_serial: 0,
            latched: ThinVec::new(),
            words: SmallVec::new(),
            leaves: SmallVec::new(),
            blackboard: Blackboard::default(),
        }
    }

    /// Its channel.
    #[inline]
    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// Where it is in its life.
    #[inline]
    pub fn state(&self) -> TrackerState {
        self.state
    }

    /// Whether it has yet to stop.
    #[inline]
    pub fn is_live(&self) -> bool {
        matches!(self.state, TrackerState::Pending | TrackerState::Running)
    }

    /// The action.
    #[inline]
    pub fn template(&self) -> TemplateId {
        self.choice.template
    }

    /// What it applies to.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.choice.context
    }

    /// What offered it.
    #[inline]
    pub fn origin(&self) -> Origin {
        self.choice.origin
    }

    /// The priority that it runs at.
    #[inline]
    pub fn priority(&self) -> f32 {
        self.choice.priority
    }

    /// The tick in which it started.
    pub fn started(&self) -> Tick {
        self.started
    }

    /// The starting values of its latched considerations.
    #[inline]
    pub fn latched(&self) -> &[f32] {
        &self.latched
    }

    /// The names and values on its blackboard.
    pub fn blackboard(&self) -> impl Iterator<Item = &(Name, Value)> {
        self.blackboard.0.iter().filter(|(name, _)| *name != Blackboard::LAST_ROUND)
    }

    /// Whether its target or its item has been despawned since it started.
    #[inline(always)]
    pub fn has_lost_its_target(&self) -> bool {
        self.targets[0].is_gone() | self.targets[1].is_gone()
    }

    /// Makes a despawned target or item missing in its context. Gives the context as it was, which events name.
    pub(crate) fn hide_lost_targets(&mut self) -> Context {
        let chosen = self.choice.context;
        let Context { target, item, .. } = &mut self.choice.context;
        for (id, _) in [target, item].into_iter().zip(self.targets).filter(|(_, status)| status.is_gone()) {
            *id = Entity::NONE;
        }
        chosen
    }

    /// Whether one of its calls has been finished from outside.
    pub(crate) fn has_finished_call(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.status != Status::Running)
    }

    /// When the first of its calls is next to be run.
    #[inline(always)]
    pub(crate) fn calls_due(&self) -> Tick {
        match self.leaves.as_slice() {
            [only] => only.due,
            all => all.iter().map(|leaf| leaf.due).min().unwrap_or(Schedule::NEVER),
        }
    }

    /// Whether a restored tracker, of a behaviour with this many calls, is one that running could have left.
    pub(crate) fn is_sound(&self, calls: usize) -> bool {
        let is_cleared = self.leaves.is_empty() && self.words.is_empty() && self.latched.is_empty();
        let is_over = is_cleared && self.due.min(self.deadline) == Schedule::NEVER;
        (self.is_live() || is_over)
            && self.leaves.iter().all(|leaf| (leaf.call as usize) < calls)
            && (self.choice.priority >= 0.0 && self.choice.score >= 0.0)
    }

    /// Sets when it is next run. The next tick is kept as 0, so that a run in every tick need not write it again.
    #[inline(always)]
    pub(crate) fn run_again_at(&mut self, due: Tick, now: Tick) {
        self.due = if due.saturating_sub(1) > now { due } else { 0 };
    }

    pub(crate) fn keep_latched(&mut self, values: &[f32]) {
        self.latched.reserve_exact(values.len());
        values.iter().for_each(|&value| self.latched.push(math::canonical(value)));
    }

    /// Stops every call and then the action.
    pub(crate) fn close(&mut self, cause: StopCause<'_>, handler_of: impl Fn(u32) -> Handler, outbox: &mut Outbox) {
        let StopCause { agent, action, reason, failure, handlers } = cause;
        let channel = self.channel;
        let outcome = reason.outcome();
        for leaf in &self.leaves {
            let ticket = Ticket { agent, serial: leaf.serial, channel };
            stop_call(handler_of(leaf.call), ticket, leaf.outcome_or(outcome), handlers, outbox);
        }
        let Choice { context, origin, score, .. } = self.choice;
        let start = Started::new(agent, action.id(), channel, context, origin, score);
        outbox.events.push(Event::Stopped(start.stopped(self.started, reason, failure)));
        self.state = match outcome {
            Outcome::Done => TrackerState::Done,
            Outcome::Failed => TrackerState::Failed,
            Outcome::Cancelled => TrackerState::Cancelled,
        };
        (self.due, self.deadline, self.stop_reason) = (Schedule::NEVER, Schedule::NEVER, None);
        self.leaves.clear();
        self.latched.clear();
        self.words.clear();
        self.blackboard.0.clear();
    }
}

/// Whose action is stopping, and why.
#[derive(Clone, Copy)]
pub(crate) struct StopCause<'a> {
    pub(crate) agent: Entity,
    pub(crate) action: Name,
    pub(crate) reason: Reason,
    pub(crate) failure: Option<Failure>,
    pub(crate) handlers: &'a [&'a dyn AnyHandlers],
}

impl ActiveCall {
    /// How it was finished from outside, if it was.
    #[inline]
    pub(crate) fn outcome_or(&self, otherwise: Outcome) -> Outcome {
        match self.status {
            Status::Done => Outcome::Done,
            Status::Failed => Outcome::Failed,
            Status::Running => otherwise,
        }
    }
}

/// Tells whoever runs a handler that one call of it has ended.
#[inline(always)]
pub(crate) fn stop_call(
    handler: Handler,
    ticket: Ticket,
    outcome: Outcome,
    handlers: &[&dyn AnyHandlers],
    outbox: &mut Outbox,
) {
    // Building the stop in each arm writes it straight into the buffer. Building it once and copying it is slower.
    let stop = || CallStop { ticket, handler: handler.name, outcome };
    match usize::from(handler.address.source) {
        0 => {
            outbox.signals.push(Signal::Stop(stop()));
            // The game reads updates after the commands, so a call that has stopped must have none.
            let mut own = outbox.updates.iter().rev().take_while(|update| update.ticket.agent == ticket.agent);
            if let Some(from_end) = own.position(|update| update.ticket == ticket) {
                outbox.updates.remove(outbox.updates.len() - 1 - from_end);
            }
        }
        source => handlers[source].end(&stop(), &mut outbox.intents[source]),
    }
}
