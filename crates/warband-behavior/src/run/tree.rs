//! Running and halting a node. One that is not running has no running descendant.

use warband_core::{Name, Random, Tick};
use warband_expr::Context;
use warband_world::{Event, Notice, SystemId, VariableWrite};

use super::BehaviorRun;
use super::blame::Blame;
use super::find::without_despawned;
use super::retime::RESTART_WAIT;
use crate::behavior::node::{Destination, Flow, Lasts, Loop, NodeId, Op, StoreOp, Switch, TimeSpan, WordId};

impl BehaviorRun<'_, '_> {
    #[inline(always)]
    pub(super) fn node(&mut self, at: NodeId, context: &Context) -> Flow {
        self.guarded(at, context).unwrap_or(Flow::Failed)
    }

    /// Runs a node, unless its guards refuse.
    #[inline(always)]
    fn guarded(&mut self, at: NodeId, context: &Context) -> Option<Flow> {
        let node = &self.behavior.nodes[at];
        let was_running = self.is_running(at);
        if !(node.tests.is_empty() || was_running && node.latched || self.passes(&node.tests, context)) {
            if was_running {
                self.halt(at, context);
            }
            self.blame = Blame::Guard(at as u32);
            return None;
        }
        let flow = match node.op {
            Op::Succeed => return Some(Flow::Done),
            Op::Call(index) => Some(self.call(index, context).into()),
            Op::Chain { go_on, memory } => Some(self.chain(at, go_on, memory, was_running, context)),
            _ => self.operate(at, was_running, context),
        };
        self.note_answer(at, flow == Some(Flow::Running), was_running);
        flow
    }

    #[inline(always)]
    pub(super) fn note_answer(&mut self, at: NodeId, is_running: bool, was_running: bool) {
        if is_running != was_running {
            self.set_running(at, is_running);
        }
        if is_running && self.behavior.nodes[at].is_guarded_throughout() {
            self.recheck();
        }
    }

    #[inline(never)]
    fn operate(&mut self, at: NodeId, was_running: bool, context: &Context) -> Option<Flow> {
        let first = at + 1;
        self.blame = Blame::Node(at as u32);
        Some(match &self.behavior.nodes[at].op {
            Op::Succeed | Op::Call(_) | Op::Chain { .. } => unreachable!("the commonest nodes are run in place"),
            Op::Find(find) => return self.find(first, find, was_running, context),
            Op::LookAhead if !was_running && !self.is_viable(first, context) => Flow::Failed,
            Op::Pass | Op::LookAhead => self.child(first, context),
            Op::Either { memory } => self.either(first, *memory, context),
            Op::Not { .. } => {
                let flow = self.child(first, context);
                self.invert(at, flow)
            }
            Op::Assert(name) => self.assert(first, *name, context),
            Op::Try => self.attempt(first, context),
            Op::Switch(switch) => self.switch(at, switch, context),
            Op::Quota(quota) => self.quota(quota, was_running, context),
            Op::Parallel(parallel) => self.parallel(at, *parallel, was_running, context),
            Op::Pushdown(words) => self.pushdown(at, *words, context),
            Op::Loop(rounds) => self.repeat(first, rounds, was_running, context),
            Op::Wait(None, _) => Flow::Running,
            Op::Wait(Some(span), word) => self.wait(span, *word, was_running, context),
            Op::Store(store) => self.store(store, context),
            Op::Goto(words, state) => self.goto(*words, *state),
            Op::ResumingSteps(words) => self.resuming_steps(at, *words, was_running, context),
            Op::ResumingPath(words) => self.resuming_path(at, *words, was_running, context),
            Op::Machine(machine) => self.machine(at, machine, was_running, context),
        })
    }

    /// Like [`node`](Self::node), where speed matters less than the size of the code.
    #[inline(never)]
    pub(super) fn child(&mut self, at: NodeId, context: &Context) -> Flow {
        self.node(at, context)
    }

    /// Stops whatever is running in a node, from the inside out.
    pub(super) fn halt(&mut self, at: NodeId, context: &Context) {
        if !self.is_running(at) {
            return;
        }
        match &self.behavior.nodes[at].op {
            Op::Call(index) => self.cancel(*index),
            Op::Find(find) => self.halt(at + 1, &without_despawned(find.kept(self.words))),
            Op::Machine(machine) => self.leave_all(at, machine, context),
            _ => self.halt_children(at, context),
        }
        self.set_running(at, false);
    }

    pub(super) fn halt_children(&mut self, at: NodeId, context: &Context) {
        let mut next = at + 1;
        while let Some(child) = self.first_running(next, self.behavior.nodes[at].end) {
            self.halt(child, context);
            next = self.behavior.nodes[child].end;
        }
    }

    /// Runs one child of a node, after halting any other.
    pub(super) fn only(&mut self, at: NodeId, chosen: Option<NodeId>, context: &Context) -> Flow {
        if let Some(other) = self.running_child(at).filter(|&running| Some(running) != chosen) {
            self.halt(other, context);
        }
        chosen.map_or(Flow::Failed, |child| self.child(child, context))
    }

    #[inline]
    pub(super) fn is_running(&self, at: NodeId) -> bool {
        self.behavior.is_running(at, self.words)
    }

    /// The first of a node's children that is running.
    #[inline]
    pub(super) fn running_child(&self, at: NodeId) -> Option<NodeId> {
        self.first_running(at + 1, self.behavior.nodes[at].end)
    }

    #[inline]
    pub(super) fn first_running(&self, mut next: NodeId, end: NodeId) -> Option<NodeId> {
        while next < end {
            match self.words[self.behavior.bits + next / 32] >> (next % 32) {
                0 => next = (next | 31) + 1,
                bits => return Some(next + bits.trailing_zeros() as usize).filter(|&child| child < end),
            }
        }
        None
    }

    #[inline]
    fn set_running(&mut self, at: NodeId, is_running: bool) {
        let bits = &mut self.words[self.behavior.bits + at / 32];
        *bits = *bits & !(1 << (at % 32)) | u32::from(is_running) << (at % 32);
    }

    pub(super) fn notify(&mut self, what: &'static str, subject: Name, context: &Context) {
        self.mark_unsteady();
        let notice = Notice::new(self.turn.agent, what, subject.id(), *context);
        self.turn.outbox.events.push(Event::Notice(notice));
    }

    /// The random number of this agent and purpose at a tick.
    pub(super) fn random(&self, tick: Tick, purpose: u64) -> Random {
        self.turn.env.reader.seed.with(self.turn.agent.0).with(tick.into()).with(purpose)
    }

    /// When a time that began at `since` is over, unless its length is missing.
    pub(super) fn end_of(&self, span: &TimeSpan, since: Tick, context: &Context) -> Option<Tick> {
        if !span.is_constant {
            self.mark_unsteady();
        }
        self.read_steadily(context, |reader, scope| {
            let spread =
                |variance| reader.number(variance, scope) * self.random(since, span.purpose).between(-1.0, 1.0);
            let seconds = reader.number(span.seconds, scope) + span.variance.map_or(0.0, spread);
            (!seconds.is_nan()).then(|| since.saturating_add(reader.rate.ticks(seconds)))
        })
    }

    fn either(&mut self, first: NodeId, memory: bool, context: &Context) -> Flow {
        let second = self.behavior.nodes[first].end;
        let mark = self.mark();
        let was_second = self.is_running(second);
        if let Some(flow) = if memory && was_second { None } else { self.guarded(first, context) } {
            if was_second {
                self.displace(second, context, mark);
            }
            return flow;
        }
        if !memory {
            self.recheck();
        }
        self.child(second, context)
    }

    fn assert(&mut self, child: NodeId, name: Name, context: &Context) -> Flow {
        let flow = self.child(child, context);
        if flow != Flow::Failed {
            return flow;
        }
        self.notify("assertion_failed", name, context);
        Flow::Error
    }

    fn attempt(&mut self, first: NodeId, context: &Context) -> Flow {
        let catch = self.behavior.nodes[first].end;
        match if self.is_running(catch) { Flow::Failed } else { self.child(first, context) } {
            Flow::Failed | Flow::Error => self.child(catch, context),
            flow => flow,
        }
    }

    fn switch(&mut self, at: NodeId, switch: &Switch, context: &Context) -> Flow {
        if !switch.memory {
            self.recheck();
        }
        let chosen = self.running_child(at).filter(|_| switch.memory).or_else(|| self.case(switch, context));
        self.only(at, chosen, context)
    }

    pub(super) fn case(&self, switch: &Switch, context: &Context) -> Option<NodeId> {
        let value = self.read(context, |reader, scope| reader.value(switch.value, scope));
        switch.cases.iter().find(|case| case.0 == value).map(|case| case.1).or(switch.otherwise)
    }

    /// A run begins at most one round, so no loop can hold up a tick.
    fn repeat(&mut self, child: NodeId, rounds: &Loop, was_running: bool, context: &Context) -> Flow {
        let count = rounds.words;
        let next = rounds.words + 1;
        if !was_running {
            (self.words[count], self.words[next]) = (0, 0);
        }
        let spent = if rounds.ends_on == Some(Flow::Done) { Flow::Failed } else { Flow::Done };
        let mut has_begun = false;
        loop {
            let is_new = !self.is_running(child);
            let effects = self.effects;
            if is_new {
                let ended = self.words[count] as f32;
                let has_more = |times| self.read(context, |reader, scope| ended < reader.number(times, scope));
                if !(rounds.times.is_none_or(has_more)
                    && rounds.condition.is_none_or(|test| self.holds(&test, context)))
                {
                    return spent;
                }
                if rounds.times.is_none() && rounds.condition.is_none() && self.blackboard.is_last_round() {
                    return spent;
                }
                if has_begun || self.now < self.words[next] {
                    self.run_by(self.words[next]);
                    return Flow::Running;
                }
                has_begun = true;
            }
            match self.child(child, context) {
                flow @ (Flow::Running | Flow::Error) => return flow,
                flow if Some(flow) == rounds.ends_on => return flow,
                _ => self.words[count] = self.words[count].saturating_add(1),
            }
            self.words[next] = if is_new { self.next_round(effects) } else { self.now };
        }
    }

    fn wait(&mut self, span: &TimeSpan, word: WordId, was_running: bool, context: &Context) -> Flow {
        if !was_running || self.words[word] == RESTART_WAIT {
            let Some(end) = self.end_of(span, self.now, context) else { return Flow::Failed };
            self.words[word] = end;
        }
        if self.words[word] <= self.now {
            return Flow::Done;
        }
        // A wait that has an end cannot hang, so it does not time out.
        let has_end = self.words[word] != warband_core::Schedule::NEVER;
        self.progressed |= has_end;
        self.steady.waits |= has_end;
        self.run_by(self.words[word]);
        Flow::Running
    }

    fn store(&mut self, store: &StoreOp, context: &Context) -> Flow {
        let agent = self.turn.agent;
        let of = store.of.map_or(agent, |of| self.read(context, |reader, scope| reader.id(of, scope)));
        if self.turn.env.reader.entities.slot(of).is_none() {
            return Flow::Failed;
        }
        for &(destination, expr) in &store.writes {
            let value = self.read(context, |reader, scope| reader.value(expr, scope));
            match destination {
                Destination::Blackboard(name) => self.blackboard.set(name, value),
                Destination::Variable(address) => {
                    self.push_intent(
                        SystemId::Variables.source(),
                        VariableWrite { of, variable: address.index, value },
                    );
                    if of == agent {
                        self.turn.outbox.scratch.written.set(address, value);
                    }
                }
            }
        }
        self.effects += 1;
        self.forget(Lasts::Run);
        Flow::Done
    }
}
