//! One run of an action's body: starting, running and stopping its calls.

use std::ops::Range;

use warband_core::{Entity, Tick};
use warband_expr::{Context, Scope};

use crate::tracker::{Leaf, stop_call};
use crate::{ActionTracker, Call, Outbox, Outcome, Signal, Stage, Status, Ticket, Tracker};

pub(crate) struct Run<'a> {
    pub(crate) stage: &'a Stage<'a>,
    pub(crate) calls: &'a [Call],
    pub(crate) agent: Entity,
    pub(crate) tracker: &'a mut Tracker,
    /// The serial of the agent's next call.
    pub(crate) serial: &'a mut u32,
    pub(crate) outbox: &'a mut Outbox,
    /// Whether the timeout is to be renewed.
    pub(crate) progressed: bool,
    /// The soonest that a handler has asked to be run again.
    pub(crate) wanted: Option<Tick>,
}

impl Run<'_> {
    /// What expressions in the body see.
    pub(crate) fn scope(&self, context: Context) -> Scope<'_> {
        Scope { locals: &self.tracker.blackboard, ..Scope::new(self.agent, context) }
    }

    /// Starts the call at this index of the body, or goes on with it.
    pub(crate) fn call(&mut self, index: u32, context: Context) -> Status {
        let running = self.tracker.leaves.iter().position(|leaf| leaf.call == index);
        let Some(mut leaf) = running.map(|at| self.tracker.leaves[at]).or_else(|| self.start(index, context)) else {
            return Status::Failed;
        };
        if leaf.verdict == Status::Running {
            leaf.verdict = self.handle(&leaf, running.is_none());
        }
        match (leaf.verdict, running) {
            (Status::Running, Some(_)) => {}
            (Status::Running, None) => self.tracker.leaves.push(leaf),
            (_, running) => {
                running.map(|at| self.tracker.leaves.remove(at));
                self.stop(&leaf);
            }
        }
        leaf.verdict
    }

    /// Cancels whichever of these calls are running.
    pub(crate) fn halt(&mut self, calls: Range<u32>) {
        while let Some(at) = self.tracker.leaves.iter().position(|leaf| calls.contains(&leaf.call)) {
            let leaf = self.tracker.leaves.remove(at);
            self.stop(&leaf);
        }
    }

    fn start(&mut self, index: u32, context: Context) -> Option<Leaf> {
        let (call, reader) = (&self.calls[index as usize], self.stage.reader);
        let context = call.context(reader, &self.scope(context))?;
        let leaf = Leaf { call: index, serial: *self.serial, started: reader.now, verdict: Status::Running, context };
        *self.serial = self.serial.wrapping_add(1);
        if call.handler.address.source == 0 {
            let (ticket, values) = (self.ticket(&leaf), self.outbox.values.len() as u32);
            let scope = Scope { locals: &self.tracker.blackboard, ..Scope::new(self.agent, context) };
            self.outbox.values.extend((0..call.args.exprs().len()).map(|at| call.arg(at, reader, &scope)));
            self.outbox.signals.push(Signal::Start {
                ticket,
                template: self.tracker.template(),
                call: index,
                context,
                values,
            });
        }
        Some(leaf)
    }

    fn handle(&mut self, leaf: &Leaf, is_pending: bool) -> Status {
        let (call, ticket) = (&self.calls[leaf.call as usize], self.ticket(leaf));
        let (source, index) = (usize::from(call.handler.address.source), call.handler.address.index);
        let mut view = ActionTracker {
            reader: self.stage.reader,
            call,
            ticket,
            context: leaf.context,
            origin: self.tracker.origin(),
            priority: self.tracker.priority(),
            blackboard: &mut self.tracker.blackboard,
            started: leaf.started,
            is_pending,
            progressed: false,
            wanted: None,
            issued: 0..0,
        };
        let status = self.stage.handlers[source].handle(index, &mut view, &mut self.outbox.intents[source]);
        self.outbox.signals.extend(view.issued.map(|at| Signal::Issued(ticket, at)));
        self.progressed |= view.progressed;
        if status == Status::Running {
            self.wanted = self.wanted.into_iter().chain(view.wanted).min();
        }
        status
    }

    fn stop(&mut self, leaf: &Leaf) {
        let (handler, ticket) = (self.calls[leaf.call as usize].handler, self.ticket(leaf));
        stop_call(handler, ticket, leaf.outcome_or(Outcome::Cancelled), self.stage.handlers, self.outbox);
    }

    fn ticket(&self, leaf: &Leaf) -> Ticket {
        Ticket { agent: self.agent, serial: leaf.serial, channel: self.tracker.channel }
    }
}
