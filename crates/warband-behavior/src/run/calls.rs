//! Starting, running and stopping calls of handlers.

use crate::{ActionTracker, AnyHandlers, Call, Choice, Intents, Outbox, Particulars, Signal};
use warband_core::{Entity, Schedule, Tick};
use warband_expr::{Context, Scope};
use warband_world::{Action, Channel, Status, SystemId, Ticket, WorldReader};

use super::{Run, Turn, nested};
use crate::body::node::Lasts;
use crate::tracker::{Blackboard, Leaf, stop_call};

/// One run of a call's handler.
pub(super) struct Errand<'a> {
    pub(super) agent: Entity,
    pub(super) channel: Channel,
    pub(super) choice: &'a Choice,
    pub(super) call: &'a Call,
    pub(super) leaf: &'a Leaf,
    pub(super) is_pending: bool,
}

pub(super) struct Answer {
    pub(super) verdict: Status,
    pub(super) progressed: bool,
    wanted: Option<Tick>,
}

impl Errand<'_> {
    #[inline(always)]
    pub(super) fn run(
        self,
        blackboard: &mut Blackboard,
        (reader, handlers): (&WorldReader<'_>, &[&dyn AnyHandlers]),
        (intents, signals): (&mut Intents, &mut Vec<Signal>),
    ) -> Answer {
        let Self { agent, channel, choice, call, leaf, is_pending } = self;
        let (address, ticket) = (call.handler.address, Ticket { agent, serial: leaf.serial, channel });
        let mut view = ActionTracker {
            reader,
            call,
            ticket,
            leaf,
            choice,
            blackboard,
            is_pending,
            progressed: false,
            wanted: None,
            issued: 0..0,
        };
        let verdict = handlers[usize::from(address.source)].run(address.index, &mut view, intents);
        for at in view.issued {
            signals.push(Signal::Issued(ticket, at));
        }
        Answer { verdict, progressed: view.progressed, wanted: view.wanted }
    }
}

impl Answer {
    /// When the handler is next to be run.
    #[inline(always)]
    pub(super) fn due(&self, now: Tick, action: &Action) -> Tick {
        self.wanted.unwrap_or(now.saturating_add(action.period))
    }
}

impl Run<'_, '_> {
    /// Starts the call at this index of the body, or goes on with it.
    #[inline(always)]
    pub(super) fn call(&mut self, index: u32, context: &Context) -> Status {
        let call = &self.body.calls[index as usize];
        let Some((at, leaf)) = self.leaves.iter().enumerate().find(|(_, leaf)| leaf.call == index) else {
            return if self.is_displaced { Status::Running } else { self.start(index, call, context) };
        };
        let Leaf { mut verdict, mut due, .. } = *leaf;
        if verdict == Status::Running && (due <= self.now || self.is_overdue) && !self.is_displaced {
            (verdict, due) = self.handle(call, *leaf, false);
            let leaf = &mut self.leaves.as_mut_slice()[at];
            (leaf.verdict, leaf.due) = (verdict, due);
        }
        if verdict == Status::Running {
            self.run_by(due);
        } else {
            // A step that took time and is done is progress, so that a long list of steps does not time out.
            self.progressed |= verdict == Status::Done;
            self.end_leaf(at);
        }
        verdict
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
        self.stop(&self.body.calls[leaf.call as usize], &leaf);
    }

    #[inline(never)]
    pub(super) fn start(&mut self, index: u32, call: &Call, context: &Context) -> Status {
        let bound = if call.rebinds() {
            self.read(context, |reader, scope| call.context(reader, scope))
        } else {
            Some(*context)
        };
        let Some(context) = bound else { return Status::Failed };
        let (serial, verdict) = (*self.turn.serial, Status::Running);
        let mut leaf = Leaf { call: index, serial, started: self.now, due: Schedule::NEVER, verdict, context };
        *self.turn.serial = serial.wrapping_add(1);
        self.deeds += 1;
        if call.handler.address.source == 0 {
            self.announce(call, &leaf);
        }
        (leaf.verdict, leaf.due) = self.handle(call, leaf, true);
        if leaf.verdict == Status::Running {
            self.run_by(leaf.due);
            self.leaves.push(leaf);
        } else {
            self.stop(call, &leaf);
        }
        leaf.verdict
    }

    /// Tells the game that one of its handlers is called.
    #[inline(always)]
    fn announce(&mut self, call: &Call, leaf: &Leaf) {
        let (ticket, count) = (self.ticket(leaf), call.args.exprs().len());
        let Turn { agent, env, outbox: Outbox { signals, starts, values, desk, .. }, .. } = &mut *self.turn;
        let (template, first) = (self.choice.template, values.len() as u32);
        signals.push(Signal::Start(ticket, starts.len() as u32));
        starts.push(Particulars { template, call: leaf.call, context: leaf.context, values: first });
        if count > 0 {
            let scope = Scope { locals: &*self.blackboard, ..Scope::new(*agent, leaf.context) };
            let evaluate = |reader: &WorldReader<'_>| values.extend((0..count).map(|at| call.arg(at, reader, &scope)));
            desk.written.over(env.reader, *agent, evaluate);
        }
    }

    /// Runs a handler. Gives its answer, and when it is next to be run.
    #[inline(always)]
    fn handle(&mut self, call: &Call, leaf: Leaf, is_pending: bool) -> (Status, Tick) {
        let Turn { agent, env, outbox: Outbox { signals, intents, desk, .. }, .. } = &mut *self.turn;
        let intents = &mut intents[usize::from(call.handler.address.source)];
        desk.journal.note(call.handler.address.source, intents);
        let errand =
            Errand { agent: *agent, channel: self.channel, choice: self.choice, call, leaf: &leaf, is_pending };
        let answer = desk.written.over(
            env.reader,
            *agent,
            #[inline(always)]
            |reader| errand.run(self.blackboard, (reader, env.handlers), (intents, signals)),
        );
        self.progressed |= answer.progressed;
        if !self.blackboard.0.is_empty() {
            self.forget(Lasts::Blackboard);
        }
        (answer.verdict, answer.due(self.now, self.action))
    }

    #[inline(always)]
    pub(super) fn stop(&mut self, call: &Call, leaf: &Leaf) {
        let source = call.handler.address.source;
        let serial = leaf.serial;
        let opened = move |tracker: &crate::Tracker| {
            let origin = tracker.origin();
            origin.source == source && (source != SystemId::BehaviorStates.source() || origin.key == u64::from(serial))
        };
        if source != 0 && nested(self.channel, self.later).is_some_and(opened) {
            self.turn.withdraw(self.later);
        }
        let (ticket, outcome) = (self.ticket(leaf), leaf.outcome_or(self.outcome));
        stop_call(call.handler, ticket, outcome, self.turn.env.handlers, self.turn.outbox);
    }

    #[inline]
    fn ticket(&self, leaf: &Leaf) -> Ticket {
        Ticket { agent: self.turn.agent, serial: leaf.serial, channel: self.channel }
    }
}
