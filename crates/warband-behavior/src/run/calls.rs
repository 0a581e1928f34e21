//! Starting, running and stopping calls of handlers.

use warband_core::Schedule;
use warband_expr::{Context, Scope};

use super::{Run, Turn, nested};
use crate::body::node::Lasts;
use crate::tracker::{Leaf, stop_call};
use crate::{ActionTracker, Bodies, Call, Numbered, Outbox, Signal, Status, Ticket};

impl Run<'_, '_> {
    /// Starts the call at this index of the body, or goes on with it.
    #[inline]
    pub(super) fn call(&mut self, index: u32, context: &Context) -> Status {
        let call = &self.body.calls[index as usize];
        let Some(at) = self.leaves.iter().position(|leaf| leaf.call == index) else {
            return if self.is_displaced { Status::Running } else { self.start(index, call, context) };
        };
        let Leaf { verdict, due, .. } = self.leaves[at];
        if verdict == Status::Running && (due <= self.now || self.is_overdue) && !self.is_displaced {
            let mut leaf = self.leaves[at];
            self.handle(call, &mut leaf, false);
            self.leaves[at] = leaf;
        }
        let Leaf { verdict, due, .. } = self.leaves[at];
        if verdict == Status::Running {
            self.run_by(due);
        } else {
            // A step that took time and is done is progress, so that a long list of steps does not time out.
            self.progressed |= verdict == Status::Done;
            let leaf = self.leaves.remove(at);
            self.stop(call, &leaf);
        }
        verdict
    }

    /// Cancels a call, if it is running.
    pub(super) fn cancel(&mut self, index: u32) {
        if let Some(at) = self.leaves.iter().position(|leaf| leaf.call == index) {
            let leaf = self.leaves.remove(at);
            self.stop(&self.body.calls[index as usize], &leaf);
        }
    }

    #[inline]
    fn start(&mut self, index: u32, call: &Call, context: &Context) -> Status {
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
        self.handle(call, &mut leaf, true);
        if leaf.verdict == Status::Running {
            self.run_by(leaf.due);
            self.leaves.push(leaf);
        } else {
            self.stop(call, &leaf);
        }
        leaf.verdict
    }

    /// Tells the game that one of its handlers is called.
    #[inline]
    fn announce(&mut self, call: &Call, leaf: &Leaf) {
        let (ticket, count) = (self.ticket(leaf), call.args.exprs().len());
        let Turn { agent, stage, outbox: Outbox { signals, values, desk, .. }, .. } = &mut *self.turn;
        let (template, first) = (self.choice.template, values.len() as u32);
        signals.push(Signal::Start { ticket, template, call: leaf.call, context: leaf.context, values: first });
        if count > 0 {
            let scope = Scope { locals: &*self.blackboard, ..Scope::new(*agent, leaf.context) };
            let evaluate =
                |reader: &warband_expr::Reader<'_>| values.extend((0..count).map(|at| call.arg(at, reader, &scope)));
            desk.written.over(stage.reader, *agent, evaluate);
        }
    }

    #[inline(always)]
    fn handle(&mut self, call: &Call, leaf: &mut Leaf, is_pending: bool) {
        let (ticket, address) = (self.ticket(leaf), call.handler.address);
        let Turn { agent, stage, outbox: Outbox { signals, intents, desk, .. }, .. } = &mut *self.turn;
        let intents = &mut intents[usize::from(address.source)];
        desk.journal.note(address.source, intents);
        let (verdict, wanted) = desk.written.over(stage.reader, *agent, |reader| {
            let mut view = ActionTracker {
                reader,
                call,
                ticket,
                context: leaf.context,
                origin: self.choice.origin,
                priority: self.choice.priority,
                blackboard: self.blackboard,
                started: leaf.started,
                is_pending,
                progressed: false,
                wanted: None,
                issued: 0..0,
            };
            let verdict = stage.handlers[usize::from(address.source)].handle(address.index, &mut view, intents);
            view.issued.for_each(|at| signals.push(Signal::Issued(ticket, at)));
            self.progressed |= view.progressed;
            (verdict, view.wanted)
        });
        (leaf.verdict, leaf.due) = (verdict, wanted.unwrap_or(self.now.saturating_add(self.action.period)));
        if !self.blackboard.0.is_empty() {
            self.forget(Lasts::Blackboard);
        }
    }

    #[inline(always)]
    fn stop(&mut self, call: &Call, leaf: &Leaf) {
        let source = call.handler.address.source;
        let opened = |tracker: &crate::Tracker| {
            let origin = tracker.origin();
            origin.source == source && (source != Bodies::SOURCE || origin.key == u64::from(leaf.serial))
        };
        if source != 0 && nested(self.channel, self.later).is_some_and(opened) {
            self.turn.withdraw(self.later);
        }
        let (ticket, outcome) = (self.ticket(leaf), leaf.outcome_or(self.outcome));
        stop_call(call.handler, ticket, outcome, self.turn.stage.handlers, self.turn.outbox);
    }

    #[inline]
    fn ticket(&self, leaf: &Leaf) -> Ticket {
        Ticket { agent: self.turn.agent, serial: leaf.serial, channel: self.channel }
    }
}
