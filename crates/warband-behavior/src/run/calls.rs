//! Starting, running and stopping calls of handlers.

use warband_core::{Entity, Name, Schedule, Tick};
use warband_expr::{Context, Scope};
use warband_world::{Action, Channel, FailureTexts, NewFailureTexts, Status, SystemId, Ticket, WorldReader};

use super::blame::Blame;
use super::{BehaviorRun, RunMode, Turn, nested};
use crate::behavior::node::Lasts;
use crate::failures::LeafFailure;
use crate::tracker::{ActiveCall, Blackboard, stop_call};
use crate::{ActionTracker, AnyHandlers, CallStart, CallUpdate, Choice, HandlerCall, Intents, Outbox, Signal};

/// One run of a call's handler.
pub(super) struct HandlerRun<'a> {
    pub(super) agent: Entity,
    pub(super) channel: Channel,
    pub(super) choice: &'a Choice,
    pub(super) call: &'a HandlerCall,
    pub(super) leaf: &'a ActiveCall,
    pub(super) is_pending: bool,
}

pub(super) struct HandlerResult {
    pub(super) status: Status,
    pub(super) progressed: bool,
    /// Whether it wrote an id to the blackboard.
    pub(super) stored_id: bool,
    wanted: Option<Tick>,
    has_reason: bool,
}

impl HandlerRun<'_> {
    #[inline(always)]
    pub(super) fn run(
        self,
        blackboard: &mut Blackboard,
        (reader, handlers): (&WorldReader<'_>, &[&dyn AnyHandlers]),
        (intents, signals, updates): (&mut Intents, &mut Vec<Signal>, &mut Vec<CallUpdate>),
        failure_texts: &mut NewFailureTexts,
    ) -> HandlerResult {
        let Self { agent, channel, choice, call, leaf, is_pending } = self;
        let address = call.handler.address;
        let ticket = Ticket { agent, serial: leaf.serial, channel };
        let mut view = ActionTracker {
            reader,
            call,
            ticket,
            leaf,
            choice,
            blackboard,
            is_pending,
            progressed: false,
            stored_id: false,
            wanted: None,
            updates,
            failure_texts,
            has_reason: false,
            issued: 0..0,
        };
        let status = handlers[usize::from(address.source)].run(address.index, &mut view, intents);
        for at in view.issued {
            signals.push(Signal::Issued(ticket, at));
        }
        let ActionTracker { progressed, stored_id, wanted, has_reason, .. } = view;
        HandlerResult { status, progressed, stored_id, wanted, has_reason }
    }
}

impl HandlerResult {
    /// The reason for which the handler has just failed.
    #[cold]
    pub(super) fn why(&self, written: &mut NewFailureTexts, known: &FailureTexts) -> Name {
        if self.has_reason { written.name_last_written(known) } else { Name::new(FailureTexts::NO_REASON) }
    }

    /// When the handler is next to be run.
    #[inline(always)]
    pub(super) fn due(&self, now: Tick, action: &Action) -> Tick {
        self.wanted.unwrap_or(now.saturating_add(action.period))
    }
}

impl BehaviorRun<'_, '_> {
    /// Starts the call at this index of the behaviour, or goes on with it.
    #[inline(always)]
    pub(super) fn call(&mut self, index: u32, context: &Context) -> Status {
        let call = &self.behavior.calls[index as usize];
        let Some((at, leaf)) = self.leaves.iter().enumerate().find(|(_, leaf)| leaf.call == index) else {
            if self.mode == RunMode::Normal {
                return self.start(index, call, context);
            }
            self.has_refused_call = true;
            return Status::Running;
        };
        self.has_passed_call = true;
        let ActiveCall { mut status, mut due, .. } = *leaf;
        if status == Status::Running
            && (due <= self.now || self.is_overdue)
            && self.mode == RunMode::Normal
            && !self.has_lost_target
        {
            (status, due) = self.handle(call, *leaf, false);
            let leaf = &mut self.leaves.as_mut_slice()[at];
            (leaf.status, leaf.due) = (status, due);
        }
        if status == Status::Running {
            // A steady run reads this from the call itself.
            self.due = self.due.min(due);
        } else {
            // A step that took time and is done is progress, so that a long list of steps does not time out.
            self.progressed |= status == Status::Done;
            self.end_leaf(at);
            if status == Status::Failed {
                self.blame_call();
            }
        }
        status
    }

    #[inline]
    fn blame_call(&mut self) {
        self.blame = Blame::Call;
        self.has_failed_call = true;
    }

    #[cold]
    fn fail_call(&mut self, index: u32, why: Name) -> Status {
        self.turn.failures.note(self.choice.template, LeafFailure::of_call(index, why), self.now);
        self.blame_call();
        Status::Failed
    }

    /// Cancels a call, if it is running.
    pub(super) fn cancel(&mut self, index: u32) {
        if let Some(at) = self.leaves.iter().position(|leaf| leaf.call == index) {
            self.end_leaf(at);
        }
    }

    #[inline(never)]
    fn end_leaf(&mut self, at: usize) {
        let leaf = self.leaves.remove(at);
        self.stop(&self.behavior.calls[leaf.call as usize], &leaf);
    }

    #[inline(never)]
    pub(super) fn start(&mut self, index: u32, call: &HandlerCall, context: &Context) -> Status {
        self.mark_unsteady();
        if self.has_lost_target && call.handler.address.source == 0 {
            return Status::Running;
        }
        let bound = if call.rebinds() {
            self.read(context, |reader, scope| call.context(reader, scope))
        } else {
            Some(*context)
        };
        let Some(context) = bound else {
            let why = self.turn.name("a key of its `on` is missing");
            return self.fail_call(index, why);
        };
        let serial = *self.turn.serial;
        let status = Status::Running;
        let mut leaf = ActiveCall { call: index, serial, started: self.now, due: Schedule::NEVER, status, context };
        *self.turn.serial = serial.wrapping_add(1);
        self.effects += 1;
        if call.handler.address.source == 0 {
            self.announce(call, &leaf);
        }
        (leaf.status, leaf.due) = self.handle(call, leaf, true);
        if leaf.status == Status::Running {
            self.run_by(leaf.due);
            self.leaves.push(leaf);
        } else {
            self.stop(call, &leaf);
        }
        leaf.status
    }

    /// Tells the game that one of its handlers is called.
    #[inline(always)]
    fn announce(&mut self, call: &HandlerCall, leaf: &ActiveCall) {
        let ticket = self.ticket(leaf);
        let count = call.args.exprs().len();
        let Turn { agent, env, outbox: Outbox { signals, starts, values, scratch, .. }, .. } = &mut *self.turn;
        let template = self.choice.template;
        let first = values.len() as u32;
        signals.push(Signal::Start(ticket, starts.len() as u32));
        starts.push(CallStart { template, call: leaf.call, context: leaf.context, values: first });
        if count > 0 {
            let scope = Scope { locals: &*self.blackboard, ..Scope::new(*agent, leaf.context) };
            let evaluate = |reader: &WorldReader<'_>| values.extend((0..count).map(|at| call.arg(at, reader, &scope)));
            scratch.written.over(env.reader, *agent, evaluate);
        }
    }

    /// Runs a handler. Gives its answer, and when it is next to be run.
    #[inline(always)]
    fn handle(&mut self, call: &HandlerCall, leaf: ActiveCall, is_pending: bool) -> (Status, Tick) {
        let Turn { agent, env, outbox: Outbox { signals, updates, intents, failure_texts, scratch, .. }, .. } =
            &mut *self.turn;
        let intents = &mut intents[usize::from(call.handler.address.source)];
        scratch.journal.note(call.handler.address.source, intents);
        let run =
            HandlerRun { agent: *agent, channel: self.channel, choice: self.choice, call, leaf: &leaf, is_pending };
        let answer = scratch.written.over(
            env.reader,
            *agent,
            #[inline(always)]
            |reader| run.run(self.blackboard, (reader, env.handlers), (intents, signals, updates), failure_texts),
        );
        if answer.status == Status::Failed {
            let why = answer.why(failure_texts, env.failure_texts);
            self.fail_call(leaf.call, why);
        }
        self.progressed |= answer.progressed;
        if !self.blackboard.0.is_empty() {
            self.forget(Lasts::Blackboard);
        }
        (answer.status, answer.due(self.now, self.action))
    }

    #[inline(always)]
    pub(super) fn stop(&mut self, call: &HandlerCall, leaf: &ActiveCall) {
        self.mark_unsteady();
        let source = call.handler.address.source;
        let serial = leaf.serial;
        let opened = move |tracker: &crate::Tracker| {
            let origin = tracker.origin();
            origin.source == source && (source != SystemId::BehaviorStates.source() || origin.key == u64::from(serial))
        };
        if source != 0 && nested(self.channel, self.later).is_some_and(opened) {
            self.turn.withdraw(self.later);
        }
        let ticket = self.ticket(leaf);
        let outcome = leaf.outcome_or(self.outcome);
        stop_call(call.handler, ticket, outcome, self.turn.env.handlers, self.turn.outbox);
    }

    #[inline]
    fn ticket(&self, leaf: &ActiveCall) -> Ticket {
        Ticket { agent: self.turn.agent, serial: leaf.serial, channel: self.channel }
    }
}
