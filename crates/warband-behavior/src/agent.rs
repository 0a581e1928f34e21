//! One agent's trackers, through the life of each action.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_core::{Entity, Name, Schedule, Slot, Tick};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::{
    Channel, Event, FailureTexts, Origin, Outcome, Reason, Renumbering, Rules, Started, Status, Ticket, WorldReader,
};

use crate::cooldown::Cooldowns;
use crate::failures::{FailedLeaf, FailureRecord, Failures, LeafFailure};
use crate::run::{SteadyRun, Turn, continue_call};
use crate::tracker::{Blackboard, StopCause};
use crate::{AnyHandlers, BehaviorStates, Behaviors, Outbox, Tracker, TrackerState};

/// An action that has won.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Choice {
    /// The action.
    pub template: TemplateId,
    /// The priority that it was scored at.
    pub priority: f32,
    /// What it applies to.
    pub context: Context,
    /// What offered it.
    pub origin: Origin,
    /// Its score.
    pub score: f32,
}

/// What a decision changes on one channel of one agent.
#[derive(Clone, Debug)]
pub struct ActionChange {
    /// The agent.
    pub slot: Slot,
    /// The channel.
    pub channel: Channel,
    /// Why the running action stops, if there is one.
    pub stop: Reason,
    /// What starts.
    pub start: Option<Choice>,
    /// The starting values of its latched considerations.
    pub latched: SmallVec<[f32; 4]>,
}

/// What trackers run against.
pub struct Environment<'a> {
    /// The world.
    pub reader: &'a WorldReader<'a>,
    /// What each action runs.
    pub behaviors: &'a Behaviors,
    /// The states that the game has set.
    pub states: &'a BehaviorStates,
    /// Who runs handlers, by source.
    pub handlers: &'a [&'a dyn AnyHandlers],
    /// The numbers of each of [`Behaviors::columns`], as far as they are at hand.
    pub columns: &'a [&'a [f32]],
    /// The texts of failures that the engine has already.
    pub failure_texts: &'a FailureTexts,
}

/// An agent's trackers, one for each channel that it has used, and its cooldowns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Agent {
    pub(crate) cooldowns: Cooldowns,
    /// In order of channel.
    pub(crate) trackers: SmallVec<[Tracker; 1]>,
    /// The serial of its next call.
    serial: u32,
    pub(crate) failures: Failures,
}

/// An [`Agent`] as snapshots held it before it kept its failures.
#[derive(Deserialize)]
pub struct AgentWithoutFailures(Cooldowns, SmallVec<[Tracker; 1]>, u32);

impl AgentWithoutFailures {
    /// The same agent, in which nothing has failed.
    pub fn upgraded(self) -> Agent {
        Agent { cooldowns: self.0, trackers: self.1, serial: self.2, ..Agent::default() }
    }
}

impl Agent {
    /// An agent whose tickets begin at this serial.
    pub fn new(serial: u32) -> Self {
        Self { serial, ..Self::default() }
    }

    /// The serial of its next ticket.
    pub fn serial(&self) -> u32 {
        self.serial
    }

    /// The latest tracker of each channel, live or not.
    #[inline]
    pub fn trackers(&self) -> &[Tracker] {
        &self.trackers
    }

    /// The action that is running on a channel.
    #[inline]
    pub fn running(&self, channel: Channel) -> Option<&Tracker> {
        self.trackers.iter().find(|tracker| tracker.channel == channel && tracker.is_live())
    }

    /// The actions that it may not choose now, each with the one context that this is limited to, and until when.
    #[inline]
    pub fn cooldowns(&self, now: Tick) -> impl Iterator<Item = (TemplateId, Option<Context>, Tick)> + '_ {
        self.cooldowns.in_force(now)
    }

    /// The latest failure in each action that has not been done since.
    pub fn failures(&self) -> &[FailureRecord] {
        &self.failures.0
    }

    /// When a tracker is next to be run.
    #[inline]
    pub fn due(&self) -> Tick {
        let mut due = Schedule::NEVER;
        for tracker in self.trackers() {
            due = due.min(tracker.due.min(tracker.deadline));
        }
        due
    }

    /// Does what [`act`](Self::act) does with no changes, if that is only to go on with its one action as it is.
    /// Gives when it is then next [due](Self::due). Otherwise the agent has yet to act.
    #[inline(always)]
    pub fn continue_call(
        &mut self,
        me: Entity,
        steady: &mut SteadyRun,
        env: &Environment<'_>,
        outbox: &mut Outbox,
    ) -> Option<Tick> {
        let [tracker] = &mut *self.trackers else { return None };
        if tracker.due > env.reader.now || !continue_call(tracker, steady, me, &mut self.failures, env, outbox) {
            return None;
        }
        Some(tracker.due.min(tracker.deadline))
    }

    /// Applies decisions and runs the trackers that are due. Gives whether an action ended with none to follow it.
    #[inline]
    pub fn act(
        &mut self,
        me: Entity,
        changes: &[ActionChange],
        steady: &mut SteadyRun,
        env: &Environment<'_>,
        outbox: &mut Outbox,
    ) -> bool {
        if !changes.is_empty() {
            self.change(me, changes, env, outbox);
        }
        let mut is_idle = false;
        let Self { cooldowns, trackers, serial, failures } = self;
        let now = env.reader.now;
        let mut trackers = &mut **trackers;
        let has_tried = changes.is_empty() && trackers.len() == 1;
        while let [tracker, ..] = trackers {
            if tracker.due.min(tracker.deadline) <= now
                && (has_tried
                    || tracker.state == TrackerState::Pending
                    || !outbox.scratch.has_no_writes()
                    || !continue_call(tracker, &mut SteadyRun::default(), me, failures, env, outbox))
            {
                is_idle |= Turn { agent: me, env, serial, cooldowns, failures, outbox, next_decision: now + 1 }
                    .run_or_stop(trackers);
            }
            trackers = &mut trackers[1..];
        }
        let last_run = std::mem::take(&mut outbox.scratch.steady);
        *steady = if has_tried { last_run } else { SteadyRun::default() };
        steady.look_ahead(self, env);
        outbox.scratch.end_turn();
        is_idle
    }

    /// The first tick in which [`stop_ended`](Self::stop_ended) may find something to stop.
    #[inline]
    pub fn may_end_at(&self, behaviors: &Behaviors) -> Tick {
        self.trackers.iter().map(|tracker| tracker.may_end_at(behaviors)).min().unwrap_or(Schedule::NEVER)
    }

    /// Stops, before the tick's decisions, the actions that are over without running any handler. Gives whether there
    /// were any.
    pub fn stop_ended(&mut self, me: Entity, env: &Environment<'_>, outbox: &mut Outbox) -> bool {
        let Self { cooldowns, trackers, serial, failures } = self;
        let now = env.reader.now;
        let mut has_stopped = false;
        for at in 0..trackers.len() {
            if trackers[at].is_live() && trackers[at].may_end_at(env.behaviors) <= now {
                let mut turn = Turn { agent: me, env, serial, cooldowns, failures, outbox, next_decision: now };
                has_stopped |= turn.stop_if_over(&mut trackers[at..]);
                outbox.scratch.end_turn();
            }
        }
        has_stopped
    }

    /// Finishes a call from outside, or with `Running` reports its progress. Gives whether the ticket is open.
    pub fn finish(&mut self, ticket: Ticket, status: Status, rules: &Rules, now: Tick) -> bool {
        match status {
            Status::Failed => self.fail(ticket, None, Name::new(FailureTexts::NO_REASON), rules, now),
            _ => self.set_status(ticket, status, rules, now).is_some(),
        }
    }

    /// Fails a call from outside. `leaf` is what failed inside it, if anything. Gives whether the ticket is open.
    pub fn fail(&mut self, ticket: Ticket, leaf: Option<Name>, why: Name, rules: &Rules, now: Tick) -> bool {
        let Some((template, call)) = self.set_status(ticket, Status::Failed, rules, now) else { return false };
        let leaf = leaf.map_or(FailedLeaf::Call(call), FailedLeaf::Named);
        self.failures.note(template, LeafFailure { leaf, why }, now);
        true
    }

    /// Gives the action and the index of the call, if the ticket is open.
    fn set_status(&mut self, ticket: Ticket, status: Status, rules: &Rules, now: Tick) -> Option<(TemplateId, u32)> {
        let tracker = self.live(ticket.channel).map(|at| &mut self.trackers[at])?;
        let is_open =
            |leaf: &&mut crate::tracker::ActiveCall| leaf.serial == ticket.serial && leaf.status == Status::Running;
        let leaf = tracker.leaves.iter_mut().find(is_open)?;
        leaf.status = status;
        let call = leaf.call;
        tracker.deadline = now.saturating_add(rules.action(tracker.template()).timeout);
        if status != Status::Running {
            tracker.due = now;
        }
        Some((tracker.template(), call))
    }

    /// Fails a running call of a tree, or else the action that made the call. One that has just ended as done backs
    /// off. Gives whether the ticket is of the channel's latest action.
    pub fn reject(&mut self, ticket: Ticket, why: Name, rules: &Rules, behaviors: &Behaviors, now: Tick) -> bool {
        let is_its = |tracker: &&mut Tracker| {
            let since_first = |serial: u32| serial.wrapping_sub(tracker.first_serial);
            tracker.channel == ticket.channel && since_first(ticket.serial) < since_first(self.serial)
        };
        let Some(tracker) = self.trackers.iter_mut().find(is_its) else { return false };
        let is_tree = behaviors.get(tracker.template()).nodes.len() > 1;
        let call = tracker.leaves.iter().find(|leaf| leaf.serial == ticket.serial).map(|leaf| leaf.call);
        let only_call = (behaviors.get(tracker.template()).calls.len() == 1).then_some(0);
        let failure = LeafFailure { leaf: call.or(only_call).map_or(FailedLeaf::Unknown, FailedLeaf::Call), why };
        if tracker.is_live() || tracker.state == TrackerState::Done {
            self.failures.note(tracker.template(), failure, now);
        }
        if let Some(leaf) = tracker.leaves.iter_mut().find(|leaf| is_tree && leaf.serial == ticket.serial) {
            (leaf.status, tracker.due) = (Status::Failed, now);
        } else if tracker.is_live() {
            (tracker.stop_reason, tracker.due) = (Some(Reason::Rejected), now);
        } else if tracker.state == TrackerState::Done {
            tracker.state = TrackerState::Failed;
            self.failures.close(tracker.template(), Outcome::Failed);
            self.cooldowns.note(tracker, rules.action(tracker.template()), Outcome::Failed, now, now + 1);
        }
        true
    }

    /// Has every live tracker run at `now`, and stop then if there is a `stop_reason`.
    pub fn run_now(&mut self, stop_reason: Option<Reason>, now: Tick) {
        for tracker in self.trackers.iter_mut().filter(|tracker| tracker.is_live()) {
            (tracker.stop_reason, tracker.due) = (tracker.stop_reason.or(stop_reason), now);
            tracker.leaves.iter_mut().for_each(|leaf| leaf.due = now);
        }
    }

    /// Has the action on a channel end with its present round: it does not `repeat`, and nor does any endless loop in it.
    pub fn end_after_round(&mut self, channel: Channel) {
        if let Some(at) = self.live(channel) {
            self.trackers[at].blackboard.set(Blackboard::LAST_ROUND, true.into());
        }
    }

    /// Stops every action of an agent that is being despawned.
    pub fn stop_all(&mut self, me: Entity, rules: &Rules, handlers: &[&dyn AnyHandlers], outbox: &mut Outbox) {
        for tracker in self.trackers.iter_mut().rev().filter(|tracker| tracker.is_live()) {
            let action = rules.action(tracker.template());
            let cause =
                StopCause { agent: me, action: action.name, reason: Reason::Despawned, failure: None, handlers };
            tracker.close(cause, |call| action.handlers[call as usize], outbox);
        }
    }

    /// Fits a restored agent to the rules in force, stopping the actions that cannot go on.
    pub fn renumber(
        &mut self,
        me: Entity,
        kind: &warband_world::Kind,
        renumbering: &Renumbering,
        behaviors: &Behaviors,
        handlers: &[&dyn AnyHandlers],
        outbox: &mut Outbox,
    ) -> Result<(), String> {
        if !self.trackers.is_sorted_by(|a, b| a.channel < b.channel) {
            return Err("an agent's channels are out of order".to_owned());
        }
        self.cooldowns.renumber(renumbering);
        self.failures.renumber(renumbering);
        for mut tracker in std::mem::take(&mut self.trackers) {
            let old = renumbering.action(tracker.template()).ok_or("a tracker names no action")?;
            if !tracker.is_sound(old.handlers.len()) {
                return Err("a tracker contradicts itself".to_owned());
            }
            let channel = renumbering.channel(tracker.channel);
            let may_run = |template| {
                kind.think.is_some() && (tracker.origin() != Origin::OWN || kind.actions.contains(&template))
            };
            let suits = |template| old.carries_on && may_run(template) && behaviors.get(template).suits(&tracker);
            if tracker.is_live() && !(channel.is_some() && old.template.is_some_and(suits)) {
                let cause =
                    StopCause { agent: me, action: old.name, reason: Reason::Redefined, failure: None, handlers };
                tracker.close(cause, |call| old.handlers[call as usize], outbox);
                old.template.inspect(|&template| self.failures.close(template, Outcome::Cancelled));
            }
            if let (Some(channel), Some(template)) = (channel, old.template) {
                (tracker.channel, tracker.choice.template) = (channel, template);
                self.trackers.push(tracker);
            }
        }
        self.trackers.sort_by_key(|tracker| tracker.channel);
        Ok(())
    }

    /// Cuts short each time that a [renumbered](Self::renumber) agent is waiting for, if the rules in force have
    /// shortened it.
    pub fn retime(&mut self, rules: &Rules, renumbering: &Renumbering, behaviors: &Behaviors, now: Tick) {
        self.cooldowns.retime(rules, now);
        for tracker in self.trackers.iter_mut().filter(|tracker| tracker.is_live()) {
            tracker.retime(behaviors.get(tracker.template()), rules, renumbering, now);
        }
    }

    fn live(&self, channel: Channel) -> Option<usize> {
        self.trackers.iter().position(|tracker| tracker.channel == channel && tracker.is_live())
    }

    #[inline]
    fn turn<'a>(
        &'a mut self,
        agent: Entity,
        env: &'a Environment<'a>,
        outbox: &'a mut Outbox,
    ) -> (Turn<'a>, &'a mut [Tracker]) {
        let Self { cooldowns, trackers, serial, failures } = self;
        (Turn { agent, env, serial, cooldowns, failures, outbox, next_decision: env.reader.now + 1 }, trackers)
    }

    fn change(&mut self, me: Entity, changes: &[ActionChange], env: &Environment<'_>, outbox: &mut Outbox) {
        for change in changes {
            if let Some(at) = self.live(change.channel) {
                let (mut turn, trackers) = self.turn(me, env, outbox);
                // An action that the game has already finished ends as the game said.
                let was_finished = trackers[at].stop_reason.is_some() || trackers[at].has_finished_call();
                let ended = if was_finished { turn.run_displaced(&mut trackers[at..]) } else { None };
                turn.stop(&mut trackers[at..], ended.unwrap_or(change.stop));
            }
        }
        for change in changes {
            self.start(me, change, env, outbox);
        }
    }

    fn start(&mut self, me: Entity, change: &ActionChange, env: &Environment<'_>, outbox: &mut Outbox) {
        let (Some(choice), channel) = (change.start, change.channel) else { return };
        // What was chosen for an action that has stopped since is stopped before it runs.
        let is_open = |depth| {
            self.running(Channel { depth, ..channel }).is_some_and(|outer| outer.state == TrackerState::Running)
        };
        let stop_reason = channel.depth.checked_sub(1).filter(|&outer| !is_open(outer)).map(|_| Reason::Withdrawn);
        let at = self.trackers.binary_search_by_key(&channel, |tracker| tracker.channel).unwrap_or_else(|at| {
            self.trackers.reserve_exact(1);
            self.trackers.insert(at, Tracker::new(channel, choice));
            at
        });
        let tracker = &mut self.trackers[at];
        let action = env.reader.entities.rules().action(choice.template);
        let now = env.reader.now;
        let Choice { context, origin, score, .. } = choice;
        (tracker.choice, tracker.state, tracker.first_serial) = (choice, TrackerState::Pending, self.serial);
        (tracker.started, tracker.due, tracker.deadline) = (now, now, now.saturating_add(action.timeout));
        tracker.targets = Default::default();
        tracker.stop_reason = stop_reason;
        tracker.keep_latched(&change.latched);
        outbox.events.push(Event::Started(Started::new(me, action.name.id(), channel, context, origin, score)));
    }
}
