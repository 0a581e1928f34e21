//! Running a state machine. It takes at most one transition in a run, so every state is seen for a tick.

use smallvec::SmallVec;
use warband_core::{Name, Schedule, Value};
use warband_expr::{Address, Context};
use warband_world::{Channel, SystemId};

use super::{BehaviorRun, RunMode};
use crate::behavior::node::{Flow, Lasts, Machine, MachineState, NodeId, Transition, WordId};
use crate::states::{ActiveState, StateLevel, StateUpdate};
use crate::{BehaviorStates, StateIntent};

/// The words of a stay in a state: when it began, how its body ended, when that may start over, and its colour.
const SINCE: usize = 0;
const ENDED: usize = 1;
pub(super) const NEXT: usize = 2;
const COLOUR: usize = 3;

type Path = SmallVec<[usize; 4]>;

/// A machine that is being run.
#[derive(Clone, Copy)]
struct MachineRun<'m> {
    at: NodeId,
    machine: &'m Machine,
    context: &'m Context,
}

impl MachineRun<'_> {
    /// The states from the machine itself in to this one.
    fn path(&self, to: usize) -> Path {
        let mut path: Path = self.machine.outwards(to).collect();
        path.reverse();
        path
    }
}

impl BehaviorRun<'_, '_> {
    pub(super) fn machine(&mut self, at: NodeId, machine: &Machine, was_running: bool, context: &Context) -> Flow {
        let this = MachineRun { at, machine, context };
        let requested = self.turn.env.states.requested(self.turn.agent).and_then(|name| machine.find(name));
        let sent = (std::mem::take(&mut self.words[machine.words + 1]) as usize).checked_sub(1);
        let present = machine.present(self.words);
        if self.mode == RunMode::Displaced {
            return if was_running { Flow::Running } else { self.defer(this) };
        }
        if !was_running {
            self.enter(this, 0, requested.unwrap_or(0));
        } else if let Some(to) =
            requested.or(sent).filter(|&to| to < machine.states.len() && !machine.contains(to, present))
        {
            self.go(this, to, None);
        } else {
            self.take_transition(this);
        }
        let flow = machine.states[machine.present(self.words)].ends.unwrap_or_else(|| self.stay(this));
        if flow != Flow::Running {
            self.leave_all(at, machine, context);
        }
        flow
    }

    pub(super) fn goto(&mut self, machine: WordId, state: usize) -> Flow {
        self.words[machine + 1] = state as u32 + 1;
        self.run_by(self.now.saturating_add(1));
        Flow::Done
    }

    pub(super) fn leave_all(&mut self, at: NodeId, machine: &Machine, context: &Context) {
        self.leave(MachineRun { at, machine, context }, 0);
    }

    /// Puts a machine whose action is about to stop in none of its states, so that none is entered or left.
    fn defer(&mut self, this: MachineRun<'_>) -> Flow {
        self.words[this.machine.words] = 0;
        Flow::Running
    }

    fn take_transition(&mut self, this: MachineRun<'_>) {
        let present = this.machine.present(self.words);
        for from in this.path(present) {
            let state = &this.machine.states[from];
            for transition in &state.transitions {
                // A transition from any state does not lead to the one that the machine is in.
                let is_idle = from == 0 && this.machine.contains(transition.to, present);
                let holds = !is_idle && self.is_open(this, state, transition);
                if let Some(to) = self.draw_chance(this, transition, holds) {
                    let label = state.labels.iter().find(|label| label.0 == to).map_or(Name::NONE, |label| label.1);
                    self.notify("transition", label, this.context);
                    return self.go(this, to, transition.body);
                }
            }
        }
    }

    /// Whether all that a transition asks for holds, apart from its `chance`.
    fn is_open(&mut self, this: MachineRun<'_>, state: &MachineState, transition: &Transition) -> bool {
        let stay = this.machine.stay(state.level.max(1));
        transition.when.is_none_or(|when| self.words[stay + ENDED] == when as u32)
            && transition.after.as_ref().is_none_or(|after| {
                self.end_of(after, self.words[stay + SINCE], this.context).is_some_and(|end| end <= self.now)
            })
            && transition.condition.is_none_or(|condition| self.holds(&condition, this.context))
    }

    /// Where a transition leads now, if anywhere.
    fn draw_chance(&mut self, this: MachineRun<'_>, transition: &Transition, holds: bool) -> Option<usize> {
        let Some(chance) = &transition.chance else { return holds.then_some(transition.to) };
        let was_drawn = std::mem::replace(&mut self.words[chance.word], holds.into()) != 0;
        if !holds || was_drawn {
            return None;
        }
        let probability = self.read(this.context, |reader, scope| reader.number(chance.probability, scope));
        if self.random(self.now, chance.purpose).unit() < probability { Some(transition.to) } else { chance.otherwise }
    }

    /// Leaves states as far out as is needed, and enters `to` afresh.
    fn go(&mut self, this: MachineRun<'_>, to: usize, between: Option<NodeId>) {
        let machine = this.machine;
        let present = this.machine.present(self.words);
        let shared = machine.outwards(to).skip(1).find(|&outer| machine.contains(outer, present)).unwrap_or(0);
        let level = machine.states[shared].level + 1;
        self.leave(this, level);
        self.once(between, this.context);
        self.enter(this, level, to);
        self.progressed = true;
    }

    /// Leaves the states at this level and within it.
    fn leave(&mut self, this: MachineRun<'_>, level: usize) {
        let states = this.machine.outwards(this.machine.present(self.words)).map(|at| &this.machine.states[at]);
        for state in states.take_while(|state| state.level >= level) {
            state.body.inspect(|&body| self.halt(body, this.context));
            self.once(state.exit, this.context);
        }
        self.push_intent(
            SystemId::BehaviorStates.source(),
            StateIntent(StateUpdate::Leave(self.turn.agent, self.place(this, level))),
        );
    }

    /// Enters the states from this level in to `to`, and then the sub-states that it starts in.
    fn enter(&mut self, this: MachineRun<'_>, level: usize, to: usize) {
        let states = &this.machine.states;
        let innermost = std::iter::successors(Some(to), |&at| states[at].start).last().unwrap_or(to);
        self.words[this.machine.words] = innermost as u32;
        for state in this.path(innermost).into_iter().skip(level).map(|at| &states[at]) {
            let stay = this.machine.stay(state.level);
            self.words[stay..stay + Machine::STAY_WORDS].copy_from_slice(&[self.now, Flow::Running as u32, 0, 0]);
            state
                .transitions
                .iter()
                .filter_map(|way| way.chance.as_ref())
                .for_each(|chance| self.words[chance.word] = 0);
            if state.level > 0 {
                self.publish_state(this, state);
                self.notify("state_entered", state.path, this.context);
            }
            self.once(state.enter, this.context);
        }
    }

    fn publish_state(&mut self, this: MachineRun<'_>, state: &MachineState) {
        let place = self.place(this, state.level);
        let action = self.action.name;
        let active = ActiveState { place, action, name: state.name, since: self.now, colour: Name::NONE };
        self.push_intent(SystemId::BehaviorStates.source(), StateIntent(StateUpdate::Enter(self.turn.agent, active)));
        if state.level == 1 && this.machine.is_outermost && self.channel == Channel::MAIN {
            for (index, value) in
                [(BehaviorStates::STATE, state.name.into()), (BehaviorStates::STATE_TIME, Value::Number(0.0))]
            {
                self.turn
                    .outbox
                    .scratch
                    .written
                    .set(Address { source: SystemId::BehaviorStates.source(), index }, value);
            }
            self.forget(Lasts::Run);
        }
    }

    /// Runs the bodies of the states that it is in, from the outside in.
    fn stay(&mut self, this: MachineRun<'_>) -> Flow {
        for state in this.path(this.machine.present(self.words)).into_iter().map(|at| &this.machine.states[at]) {
            if state.body.is_some_and(|body| self.run_state(this, state, body) == Flow::Error) {
                return Flow::Error;
            }
            self.update_colour(this, state);
        }
        for at in this.machine.outwards(this.machine.present(self.words)) {
            let state = &this.machine.states[at];
            state.transitions.iter().for_each(|transition| self.schedule_check(this, state, transition));
        }
        Flow::Running
    }

    fn run_state(&mut self, this: MachineRun<'_>, state: &MachineState, body: NodeId) -> Flow {
        let stay = this.machine.stay(state.level);
        let is_new = !self.is_running(body);
        let effects = self.effects;
        if is_new && self.now < self.words[stay + NEXT] {
            self.run_by(self.words[stay + NEXT]);
            return Flow::Running;
        }
        let flow = self.child(body, this.context);
        if flow != Flow::Running {
            let from_any = this.machine.states[0].transitions.iter().filter(|_| state.level == 1);
            let is_awaited = state.level > 0 && from_any.chain(&state.transitions).any(|way| way.when == Some(flow));
            let next = if is_new { self.next_round(effects) } else { self.now.saturating_add(1) };
            (self.words[stay + ENDED], self.words[stay + NEXT]) =
                (flow as u32, if is_awaited { Schedule::NEVER } else { next });
            self.run_by(if is_awaited { self.now.saturating_add(1) } else { next });
        }
        flow
    }

    /// Has the behaviour run again by when a transition could come to hold.
    fn schedule_check(&mut self, this: MachineRun<'_>, state: &MachineState, transition: &Transition) {
        let stay = this.machine.stay(state.level.max(1));
        if self.is_overdue
            && let Some(after) = &transition.after
        {
            // Waiting for a time that has an end cannot hang, so it does not time out.
            let end = self.end_of(after, self.words[stay + SINCE], this.context);
            self.progressed |= end.is_some_and(|end| self.now < end && end != Schedule::NEVER);
        }
        if transition.when.is_some_and(|when| self.words[stay + ENDED] != when as u32) {
            return;
        }
        let fixed = transition.after.as_ref().filter(|after| after.is_constant);
        match fixed.and_then(|after| self.end_of(after, self.words[stay + SINCE], this.context)) {
            Some(end) if end > self.now => self.run_by(end),
            _ => self.recheck(),
        }
    }

    fn update_colour(&mut self, this: MachineRun<'_>, state: &MachineState) {
        let Some(expr) = state.colour else { return };
        let colour = self.read_steadily(this.context, |reader, scope| Name::from_id(reader.id(expr, scope)));
        let word = this.machine.stay(state.level) + COLOUR;
        let digest = !colour.key() as u32;
        if std::mem::replace(&mut self.words[word], digest) != digest {
            self.push_intent(
                SystemId::BehaviorStates.source(),
                StateIntent(StateUpdate::SetColour(self.turn.agent, self.place(this, state.level), colour)),
            );
        }
        if self.turn.env.reader.program.as_constant(expr).is_none() {
            self.mark_unsteady();
            self.recheck();
        }
    }

    /// Runs an entry or exit action.
    fn once(&mut self, node: Option<NodeId>, context: &Context) {
        let Some(node) = node else { return };
        // It runs even when its action is being displaced, which is one way of leaving a state.
        let mode = self.mode;
        if mode == RunMode::Displaced {
            self.mode = RunMode::Normal;
        }
        self.blameless(|run| {
            run.child(node, context);
            run.halt(node, context);
        });
        self.mode = mode;
    }

    fn place(&self, this: MachineRun<'_>, level: usize) -> StateLevel {
        StateLevel { channel: self.channel, node: this.at as u32, level: level as u8 }
    }
}
